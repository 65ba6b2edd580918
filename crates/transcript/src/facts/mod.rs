//! What must outlive any compaction. It is gathered from the whole live branch, in context or not.

pub(crate) mod earlier_notes;
pub(crate) mod failures;
mod progress;

use std::collections::{HashMap, HashSet};
use std::io;
use std::ops::Range;
use std::path::Path;

use self::earlier_notes::{may_hold_note, without_notes};
use self::failures::{Failure, Standing};
use crate::conversation::Conversation;
use crate::model::{Body, Outcome, Task, TaskChange};
use crate::prompts::answers::{SHORT_WORDS, question, users_answer};
use crate::prompts::statements::{Class, Prompt, Statement, is_filler};
use crate::text::words::{Phrases, Words, sentences};
use crate::text::{fingerprint, relative};

/// The active task is its first prompt, and at most this many of those that follow up on it.
const MAX_FOLLOW_UPS: usize = 3;

/// Something said, and where.
pub(crate) struct Quote<T> {
    pub entry: usize,
    pub turn: usize,
    pub what: T,
}

/// What the user said at one time, and what came back.
#[derive(Default)]
pub(crate) struct Request {
    pub entry: usize,
    pub turn: usize,
    /// As typed, with each long paste cited, and an answer with its question.
    pub text: String,
    /// The entries of the model's last words before the next request.
    pub reply: Range<usize>,
    /// No call came after those words.
    pub is_answered: bool,
}

pub(crate) struct ChangedFile<'a> {
    pub path: &'a str,
    pub turns: Vec<usize>,
    pub is_deleted: bool,
}

#[derive(Default)]
pub(crate) struct Facts<'a> {
    pub requests: Vec<Request>,
    /// The user's sentences. One that was repeated stands once, at its last place.
    pub statements: Vec<Quote<Statement>>,
    /// Which of the requests make up the active task.
    pub task: Vec<usize>,
    /// The latest document that was pasted, or else the summary that the transcript begins with.
    pub document: Option<Quote<String>>,
    pub open_tasks: Vec<Quote<Task>>,
    /// In the order of first change.
    pub files: Vec<ChangedFile<'a>>,
    pub failures: Vec<Failure<'a>>,
    /// The entries that hold an earlier hand-off note.
    pub notes: Vec<usize>,
}

impl<'a> Facts<'a> {
    pub fn of(conversation: &'a Conversation) -> io::Result<Facts<'a>> {
        let mut facts = Facts::default();
        let mut last_reply = String::new();
        for (at, entry) in conversation.history.entries.iter().enumerate() {
            let mut text = match &entry.body {
                Body::Response(_) => continue,
                Body::Call(call) if !may_hold_note(call) => users_answer(conversation, call)?,
                _ => conversation.text(at)?,
            };
            if let Some(rest) = without_notes(&text) {
                facts.notes.push(at);
                text = rest;
            }
            match (&entry.body, facts.requests.last_mut()) {
                (Body::Reply(_), Some(request)) if !text.trim().is_empty() => {
                    let is_same_response = request.is_answered && request.reply.end == at;
                    request.reply = if is_same_response { request.reply.start } else { at }..at + 1;
                    (request.is_answered, last_reply) = (true, text);
                    continue;
                }
                (Body::Call(_), Some(request)) => request.is_answered = false,
                _ => {}
            }
            let said = Quote { entry: at, turn: entry.turn, what: text.trim() };
            let line = conversation.line(at);
            match &entry.body {
                _ if said.what.is_empty() => {}
                Body::Prompt(_) => {
                    facts.add_request(&said, line, question(said.what, &std::mem::take(&mut last_reply)))
                }
                // A file may begin in the middle of a conversation.
                Body::Summary(_) if facts.requests.is_empty() => {
                    let text =
                        format!("[... see the summary of earlier turns at line {line} of the transcript]");
                    facts.task.push(0);
                    facts.requests.push(Request { entry: at, turn: entry.turn, text, ..Request::default() });
                    facts.document = Some(Quote { entry: at, turn: entry.turn, what: said.what.to_owned() });
                }
                Body::Call(call) if may_hold_note(call) => {}
                Body::Call(call) if call.succeeded() => facts.add_request(&said, line, Some(String::new())),
                Body::Call(_) => facts.add_request(&said, line, None),
                _ => {}
            }
        }
        let mut seen = HashSet::new();
        facts.statements.reverse();
        facts.statements.retain(|said| seen.insert(fingerprint(&said.what.text)));
        facts.statements.reverse();
        facts.track_work(conversation);
        facts.failures = conversation.failures(facts.task_start())?;
        Ok(facts)
    }

    /// The requests of the active task.
    pub fn task(&self) -> impl DoubleEndedIterator<Item = &Request> {
        self.task.iter().map(|at| &self.requests[*at])
    }

    /// The requests from this one on are the active task and the talk about it.
    pub fn first_active(&self) -> usize {
        self.task.first().copied().unwrap_or(0)
    }

    /// The entry at which the active task starts.
    pub fn task_start(&self) -> usize {
        self.task().next().map_or(0, |task| task.entry)
    }

    pub fn of_class(&self, class: Class) -> impl Iterator<Item = &Quote<Statement>> {
        self.statements.iter().filter(move |said| said.what.class == class)
    }

    pub fn unresolved(&self) -> impl Iterator<Item = &Failure<'a>> {
        self.failures.iter().filter(|failure| failure.standing >= Standing::Unresolved)
    }

    /// Whether the active task asks to look at the file with this path.
    pub fn is_under_review(&self, path: &str) -> bool {
        static REVIEWING: Phrases = Phrases::new(
            "review|reviewing|look at|looking at|look over|look through|go over|going over|\
            go through|going through|walk me through|walk through|show me|explain|reading|read through|inspect|\
            inspecting|examine|examining|audit|compare|comparing|checking|proofread|discuss|open",
        );
        let name = path.rsplit('/').next().unwrap_or(path);
        let names_it = |sentence: &&str| {
            let is_in_name = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-' | '.');
            sentence.split(|c| !is_in_name(c)).any(|word| word.trim_end_matches('.') == name)
        };
        let task = self.task().filter(|request| request.text.contains(name));
        let said = task.flat_map(|request| request.text.lines().flat_map(sentences));
        said.filter(names_it).any(|sentence| Words::of(sentence).has(&REVIEWING))
    }

    /// `asked` is there if the words are an answer, and is empty if they include the question.
    fn add_request(&mut self, said: &Quote<&str>, line: usize, asked: Option<String>) {
        let (entry, turn) = (said.entry, said.turn);
        let Prompt { mut text, mut statements, document } = Prompt::read(said.what, line);
        // A prompt that was sent again before any response stands once.
        if self.requests.pop_if(|last| last.turn == turn && text.starts_with(&last.text)).is_some() {
            self.task.retain(|at| *at < self.requests.len());
        }
        let first_lines = statements.iter().filter_map(|said| said.text.lines().next());
        let typed_words = first_lines.flat_map(str::split_whitespace).count();
        // "Try again", a bare log, an answer and a word put in during the work all lean on what came before.
        let follows_up = typed_words <= SHORT_WORDS && document.is_none()
            || asked.is_some()
            || self.requests.last().is_some_and(|last| !last.is_answered);
        let is_task = asked.is_some() || !is_filler(&text);
        if let Some(asked) = asked {
            if !asked.is_empty() {
                text += &format!(" [in answer to: {asked}]");
            }
            // A question in return decides nothing.
            if asked.is_empty() || !statements.first().is_some_and(|said| said.text.ends_with('?')) {
                statements.retain(|said| said.class == Class::Constraint && !asked.is_empty());
                statements.push(Statement { class: Class::Decision, text: text.clone(), corrects: false });
            }
        }
        self.statements.extend(statements.into_iter().map(|what| Quote { entry, turn, what }));

        if !follows_up {
            self.task.clear();
        } else if is_task && self.task.len() > MAX_FOLLOW_UPS {
            self.task.remove(1);
        }
        self.task.extend(is_task.then_some(self.requests.len()));
        self.document = document.map(|what| Quote { entry, turn, what }).or(self.document.take());
        self.requests.push(Request { entry, turn, text, ..Request::default() });
    }

    fn track_work(&mut self, conversation: &'a Conversation) {
        let mut places: HashMap<&str, usize> = HashMap::new();
        for attempt in conversation.attempts() {
            for write in attempt.action.written() {
                let place = *places.entry(&write.path).or_insert_with(|| {
                    self.files.push(ChangedFile { path: &write.path, turns: Vec::new(), is_deleted: false });
                    self.files.len() - 1
                });
                self.files[place].turns.push(attempt.turn);
                // A command that failed may not have got as far. A folder takes its files with it.
                let is_gone = write.deletes && attempt.action.outcome == Outcome::Done;
                self.files[place].is_deleted = is_gone;
                for file in self.files.iter_mut().take_while(|_| is_gone) {
                    file.is_deleted |= relative(&write.path, file.path) != file.path;
                }
            }
            let said = |task: &Task| Quote { entry: attempt.entry, turn: attempt.turn, what: task.clone() };
            match attempt.action.tasks.as_ref().filter(|_| attempt.action.outcome == Outcome::Done) {
                Some(TaskChange::Replace(tasks)) => self.open_tasks = tasks.iter().map(said).collect(),
                Some(TaskChange::Add(task)) => self.open_tasks.push(said(task)),
                Some(TaskChange::Update(change)) => {
                    if let Some(task) = self.open_tasks.iter_mut().rfind(|task| task.what.id == change.id) {
                        task.what.apply(change);
                        (task.entry, task.turn) = (attempt.entry, attempt.turn);
                    }
                }
                None => {}
            }
        }
        // A folder is back once a file in it is.
        let present = self.files.iter().filter(|file| !file.is_deleted).map(|file| Path::new(file.path));
        let present: HashSet<&Path> = present.flat_map(Path::ancestors).collect();
        self.files.retain(|file| !file.is_deleted || !present.contains(Path::new(file.path)));
        self.open_tasks.retain(|task| task.what.is_open());
    }
}
