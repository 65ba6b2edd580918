//! What must outlive any compaction. It is gathered from the whole live branch, in context or not.

use std::collections::{HashMap, HashSet};
use std::io;

use super::Conversation;
use super::failures::Failure;
use super::handoff::{NOTE_END, NOTE_TITLE};
use super::model::{Body, Call, Kind, Outcome, Task, TaskChange};
use super::statements::{Class, Statement, is_filler, statements};
use super::text::fingerprint;
use super::words::{Phrases, Words, sentences};

/// A longer prompt stands for the active task by its own sentences, without what was pasted into it.
const MAX_TASK_BYTES: usize = 2_000;

/// A prompt of at most this many words follows up on an earlier one, as the latest few may.
const FOLLOW_UP_WORDS: usize = 5;
const MAX_FOLLOW_UPS: usize = 2;

/// Something said, and where.
pub(super) struct Said<T> {
    pub entry: usize,
    pub turn: usize,
    pub what: T,
}

#[derive(Default)]
pub(super) struct Facts<'a> {
    /// The user's sentences. One that was repeated stands once, at its last place.
    pub statements: Vec<Said<Statement>>,
    /// The latest prompts that ask for something.
    pub task: Vec<Said<String>>,
    pub open_tasks: Vec<Said<Task>>,
    /// Each file that was changed, and when, in the order of first change.
    pub files: Vec<(&'a str, Vec<usize>)>,
    pub failures: Vec<Failure<'a>>,
    /// The entries that hold an earlier hand-off note.
    pub notes: Vec<usize>,
    /// The model's last words, if the user has not answered them.
    pub last_reply: Option<Said<String>>,
}

impl<'a> Facts<'a> {
    pub fn of(conversation: &'a Conversation) -> io::Result<Facts<'a>> {
        let mut facts = Facts { failures: conversation.failures(), ..Facts::default() };
        for (at, entry) in conversation.history.entries.iter().enumerate() {
            let text = match &entry.body {
                Body::Prompt(_) | Body::Reply(_) | Body::Injected(_) | Body::Summary(_) => {
                    conversation.text(at)?
                }
                Body::Call(call) if may_hold_note(call) => conversation.output(call)?,
                Body::Call(call) => users_answer(conversation, call)?,
                Body::Response(_) => continue,
            };
            let text = match without_notes(&text) {
                Some(rest) => {
                    facts.notes.push(at);
                    rest
                }
                None => text,
            };
            let said = Said { entry: at, turn: entry.turn, what: text };
            match &entry.body {
                Body::Prompt(_) => facts.hear(said),
                Body::Reply(_) => facts.last_reply = Some(said),
                Body::Call(call) if call.kind() == Kind::Ask && call.succeeded() => facts.decide(said),
                Body::Call(call) if call.failed() && !may_hold_note(call) => facts.sort(&said),
                _ => {}
            }
        }
        let mut seen = HashSet::new();
        facts.statements.reverse();
        facts.statements.retain(|said| seen.insert(fingerprint(&said.what.text)));
        facts.statements.reverse();
        facts.track_work(conversation);
        Ok(facts)
    }

    pub fn of_class(&self, class: Class) -> impl Iterator<Item = &Said<Statement>> {
        self.statements.iter().filter(move |said| said.what.class.is(class))
    }

    pub fn unresolved(&self) -> impl Iterator<Item = &Failure<'a>> {
        self.failures.iter().filter(|failure| failure.is_unresolved())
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
        let task = self.task.iter().filter(|said| said.what.contains(name));
        task.flat_map(|said| said.what.lines().flat_map(sentences))
            .filter(names_it)
            .any(|s| Words::of(s).has(&REVIEWING))
    }

    fn hear(&mut self, prompt: Said<String>) {
        let asked = self.last_reply.take().and_then(|reply| Some(questions(&reply.what).last()?.to_owned()));
        let answer = prompt.what.trim();
        // "Yes" or "the second one" decides something, and only the question says what.
        if let Some(question) =
            asked.filter(|_| !answer.is_empty() && answer.split_whitespace().count() <= FOLLOW_UP_WORDS)
        {
            self.decide(Said { what: format!("{answer} [in answer to: {question}]"), ..prompt });
        }
        if is_filler(answer) {
            return;
        }
        let first = self.statements.len();
        self.sort(&prompt);
        let own = self.statements[first..].iter().map(|said| said.what.text.as_str());
        let what = match answer.len() {
            ..=MAX_TASK_BYTES => answer.to_owned(),
            _ => own.chain(["[... any pasted text is cut]"]).collect::<Vec<_>>().join("\n"),
        };
        // "Try again" or a bare log says nothing without the prompt before it.
        let own_words: usize =
            self.statements[first..].iter().map(|said| said.what.text.split_whitespace().count()).sum();
        if own_words > FOLLOW_UP_WORDS {
            self.task.retain(|earlier| earlier.turn == prompt.turn);
        } else if self.task.len() > MAX_FOLLOW_UPS {
            self.task.remove(1);
        }
        self.task.push(Said { what, ..prompt });
    }

    fn sort(&mut self, said: &Said<String>) {
        let found = statements(&said.what).into_iter();
        self.statements.extend(found.map(|what| Said { entry: said.entry, turn: said.turn, what }));
    }

    fn decide(&mut self, Said { entry, turn, what }: Said<String>) {
        self.statements.push(Said {
            entry,
            turn,
            what: Statement { class: Class::Decision, text: what, corrects: false },
        });
    }

    fn track_work(&mut self, conversation: &'a Conversation) {
        let mut places: HashMap<&str, usize> = HashMap::new();
        for attempt in conversation.attempts() {
            for path in attempt.action.written() {
                let place = *places.entry(path).or_insert_with(|| {
                    self.files.push((path, Vec::new()));
                    self.files.len() - 1
                });
                self.files[place].1.push(attempt.turn);
            }
            let said = |task: &Task| Said { entry: attempt.entry, turn: attempt.turn, what: task.clone() };
            match attempt.action.tasks.as_ref().filter(|_| attempt.action.outcome == Outcome::Done) {
                Some(TaskChange::Replace(tasks)) => self.open_tasks = tasks.iter().map(said).collect(),
                Some(TaskChange::Add(task)) => self.open_tasks.push(said(task)),
                Some(TaskChange::Update(change)) => {
                    if let Some(task) = self.open_tasks.iter_mut().rfind(|task| task.what.id == change.id) {
                        task.what.apply(change);
                        task.turn = attempt.turn;
                    }
                }
                None => {}
            }
        }
        self.open_tasks.retain(|task| task.what.is_open());
    }
}

/// The sentences of `text` that ask something.
pub(super) fn questions(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(sentences).map(str::trim).filter(|sentence| sentence.ends_with('?'))
}

fn may_hold_note(call: &Call) -> bool {
    call.actions
        .iter()
        .any(|action| ["squeeze handoff", "_compression_"].iter().any(|sign| action.subject.contains(sign)))
}

/// The user's words inside a result: the answer to a question, or the reason for a refusal.
pub(super) fn users_answer(conversation: &Conversation, call: &Call) -> io::Result<String> {
    if call.kind() == Kind::Ask && call.succeeded() {
        return conversation.output(call);
    }
    if call.actions[0].outcome != Outcome::Denied {
        return Ok(String::new());
    }
    Ok(conversation.output(call)?.split_once("the user said:").map_or("", |(_, said)| said.trim()).to_owned())
}

/// `text` less the hand-off notes in it, if it has any.
pub(super) fn without_notes(text: &str) -> Option<String> {
    let mut parts = text.split(NOTE_TITLE);
    let before = parts.next().filter(|before| before.len() < text.len())?;
    let after = parts.map(|part| match part.split_once(NOTE_END) {
        Some((_, after)) => after,
        // Without its last line, a note reaches as far as its headings and lists do.
        None => {
            let is_inside = |line: &&str| line.starts_with(['#', '-', ' ', '\n', '\r', '[', '1', '2', '3']);
            &part[part.split_inclusive('\n').take_while(is_inside).map(str::len).sum()..]
        }
    });
    Some(std::iter::once(before).chain(after).collect())
}
