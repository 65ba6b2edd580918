//! A note to resume the work from.

use std::io;

use crate::conversation::Conversation;
use crate::facts::earlier_notes::{NOTE_END, NOTE_TITLE};
use crate::facts::failures::{Attempt, Failure, Standing};
use crate::facts::{Facts, Quote};
use crate::model::{Body, Kind, Outcome};
use crate::output::cut::Cut;
use crate::output::document::{Document, Priority};
use crate::output::quotes::quote;
use crate::prompts::answers::questions;
use crate::prompts::statements::Class;
use crate::text::{HEADLINE_BYTES, abridged, brief, code, error_line, fenced, headline, turns};

/// What stays longest under the ceiling. A text that can be abridged has a priority for each size, in tokens.
type Sizes = &'static [(usize, Priority)];
const WHOLE: usize = usize::MAX / 2;
const TASK: Sizes = &[(100, 100.0), (600, 95.0), (WHOLE, 80.0)];
const LAST_REPLY: Sizes = &[(150, 97.0), (500, 92.0), (1_000, 84.0), (WHOLE, 65.0)];
const RULE: Priority = 96.0;
const STATE: Priority = 94.0;
const ERROR: Sizes = &[(0, 93.0), (300, 86.0), (1_200, 45.0)];
const EARLIER_REQUEST: Sizes = &[(60, 88.0), (250, 82.0), (WHOLE, 56.0)];
const RECORD: Priority = 78.0;
const CHECK: Sizes = &[(0, 85.0), (100, 60.0)];
const DOCUMENT: Sizes = &[(100, 75.0), (600, 55.0), (WHOLE, 35.0)];
const EARLIER_REPLY: Sizes = &[(50, 70.0), (200, 58.0), (WHOLE, 40.0)];
const OTHER_FAILURE: Priority = 52.0;
const DEAD_END: Priority = 42.0;
const LESSON: Priority = 20.0;
/// An item with this many later ones in its list has half of its priority.
const HALF_LIFE: Priority = 100.0;

const MAX_NEXT_ACTIONS: usize = 3;
const MAX_EXCERPTED_CHECKS: usize = 3;
/// The most recent checks, failed approaches and lessons that a note lists.
const MAX_LISTED: usize = 10;

/// What the transcript does not tell, where it could be found out.
#[derive(Default)]
pub struct Surroundings {
    /// The transcript's path, for the lines that the note cites.
    pub transcript: Option<String>,
    /// The branch that is checked out.
    pub branch: Option<String>,
    /// Short hash and subject.
    pub last_commit: Option<String>,
    /// The lines of `git status --short`.
    pub changes: Option<Vec<String>>,
}

/// A hand-off note.
pub struct Note(Document);

impl Note {
    /// The note as markdown.
    pub fn text(&self) -> String {
        format!("{}\n{NOTE_END}\n", self.0.text())
    }

    /// Drops the oldest and least needed until it fits in `limit` by `measure`.
    pub fn fit(&mut self, limit: usize, measure: fn(&str) -> usize) {
        if measure(&self.text()) > limit {
            let advice = "[... `squeeze handoff` with a larger `--budget` prints what was cut]";
            self.0.head = format!("{NOTE_TITLE}\n{advice}\n");
            self.0.fit(limit.saturating_sub(measure(NOTE_END) + 2), Priority::INFINITY, measure);
        }
    }

    /// Each section's heading and its items.
    pub fn sections(&self) -> Vec<(&'static str, Vec<&str>)> {
        self.0.sections()
    }
}

impl Conversation {
    /// Writes the note. All that it says is quoted or counted.
    pub fn handoff(&self, surroundings: &Surroundings) -> io::Result<Note> {
        let mut writer = Writer { conversation: self, facts: &Facts::of(self)?, note: Document::default() };
        writer.note.head = format!("{NOTE_TITLE}\n");
        writer.active_state(surroundings)?;
        writer.decisions();
        writer.note.section("Earlier requests");
        writer.requests(0..writer.facts.first_active())?;
        writer.list("Commits", RECORD, self.commits()?);
        writer.checks()?;
        writer.list("Files touched", RECORD - 5.0, self.changed_files(writer.facts).collect());
        writer.open_questions()?;
        writer.list("Next actions", STATE, writer.next_actions());
        writer.other_failures()?;
        writer.list("Proposed [LEARN] entries", LESSON, writer.lessons());
        Ok(Note(writer.note))
    }
}

struct Writer<'a> {
    conversation: &'a Conversation,
    facts: &'a Facts<'a>,
    note: Document,
}

impl Writer<'_> {
    fn list(&mut self, heading: &'static str, priority: Priority, items: Vec<String>) {
        self.note.section(heading);
        with_weights(items).for_each(|(weight, item)| self.note.item(priority * weight, &item));
    }

    /// Adds a quote in a form for each of `sizes`.
    fn quote(&mut self, label: &str, said: &Quote<String>, sizes: Sizes, weight: Priority) {
        let line = self.conversation.line(said.entry);
        self.note.forms(sizes.iter().map(|&(size, priority)| {
            (priority * weight, quote(label, said.turn, &abridged(&said.what, size, line)))
        }));
    }

    fn active_state(&mut self, surroundings: &Surroundings) -> io::Result<()> {
        let (conversation, facts) = (self.conversation, self.facts);
        self.note.section("Active state");
        self.requests(facts.first_active()..facts.requests.len())?;
        let pasted = facts.document.iter().map(|said| match conversation.history.entries[said.entry].body {
            Body::Summary(_) => ("Summary of earlier turns", said),
            _ => ("Pasted document", said),
        });
        for (label, said) in pasted.chain(conversation.plans()?.iter().map(|(label, plan)| (*label, plan))) {
            // What an earlier task was given is only recalled.
            self.quote(
                label,
                said,
                if said.entry < facts.task_start() { &DOCUMENT[..1] } else { DOCUMENT },
                1.0,
            );
        }
        for (weight, step) in with_weights(facts.open_tasks.iter().rev().collect()).rev() {
            let label = if step.what.is_started() { "In progress" } else { "To do" };
            self.note.item(STATE * weight, &quote(label, step.turn, &step.what.text));
        }
        for attempt in latest(conversation.running(facts.task_start()).into_iter()) {
            self.note.item(RECORD, &quote("Left running", attempt.turn, &brief(&attempt.action.subject)));
        }
        let branch = surroundings.branch.as_ref().or(conversation.history.branch.as_ref());
        for (label, value) in [
            ("Branch", branch.map(|branch| code(branch))),
            ("Last commit", surroundings.last_commit.clone()),
            ("Working tree", surroundings.changes.as_deref().map(working_tree)),
            ("Transcript", surroundings.transcript.as_deref().map(code)),
        ] {
            value.inspect(|value| self.note.item(STATE, &format!("{label}: {value}")));
        }
        latest(conversation.cited_notes(facts)).for_each(|cited| self.note.item(RECORD, &cited));
        Ok(())
    }

    /// Each of these requests, and then its reply.
    fn requests(&mut self, range: std::ops::Range<usize>) -> io::Result<()> {
        let facts = self.facts;
        // The reply to "thanks" does not replace the one before it.
        let last_answered = facts.task.iter().rfind(|at| facts.requests[**at].is_answered).copied();
        for at in range {
            let request = &facts.requests[at];
            let weight = weight(facts.requests.len() - 1 - at);
            let said = Quote { entry: request.entry, turn: request.turn, what: request.text.clone() };
            match facts.task.contains(&at) {
                true => self.quote("Task", &said, TASK, 1.0),
                false => self.quote("User", &said, EARLIER_REQUEST, weight),
            }
            if let Some(reply) = self.conversation.reply_to(request)? {
                let is_last = at + 1 == facts.requests.len();
                let label = match (request.is_answered, is_last) {
                    (true, true) => "Last reply",
                    (true, false) => "Reply",
                    (false, _) => "Said while working",
                };
                let sizes = if is_last || Some(at) == last_answered { LAST_REPLY } else { EARLIER_REPLY };
                self.quote(label, &reply, sizes, weight);
            }
        }
        Ok(())
    }

    fn decisions(&mut self) {
        self.note.section("Decisions made");
        let rules = self.facts.statements.iter().filter(|said| said.what.class.is_rule());
        for (weight, said) in with_weights(rules.collect()) {
            let label = if said.what.class == Class::Constraint { "Constraint" } else { "Decision" };
            self.note.item(RULE * weight, &quote(label, said.turn, &said.what.text));
        }
    }

    fn checks(&mut self) -> io::Result<()> {
        let (conversation, facts) = (self.conversation, self.facts);
        self.note.section("Tests and builds");
        let last_edit = facts.files.iter().filter_map(|file| Some((*file.turns.last()?, file.path))).max();
        // A failure that another command put right is no longer the verdict.
        let is_fixed =
            |entry| facts.failures.iter().any(|failure| failure.last.entry == entry && failure.fix.is_some());
        let checks: Vec<_> =
            latest(conversation.last_checks().into_iter().filter(|check| !is_fixed(check.entry))).collect();
        for (age, check) in checks.iter().rev().enumerate().rev() {
            let Some(call) = conversation.history.entries[check.entry].call() else { continue };
            let verdict = match (check.action.outcome != Outcome::Done, check.action.status_hidden) {
                (true, _) => "failed",
                (false, true) => "ran, with its status hidden",
                (false, false) => "succeeded",
            };
            let since =
                last_edit.filter(|(turn, _)| *turn > check.turn).map_or(String::new(), |(turn, path)| {
                    format!(", before {} changed at turn {turn}", code(conversation.shown(path)))
                });
            let line = format!("{} {verdict}, turn {}{since}", brief(&check.action.subject), check.turn);
            let [(_, bare), (size, full)] = [CHECK[0], CHECK[1]];
            // An open failure is excerpted under the open questions, and a script's output is that of all its commands.
            let is_open = facts.unresolved().any(|failure| failure.last.entry == check.entry);
            let excerpt = match is_open || age >= MAX_EXCERPTED_CHECKS || call.actions.len() > 1 {
                true => String::new(),
                false => conversation.output_after(call, Some(&Cut::Excerpt(size)), &mut |_| None)?,
            };
            let with_excerpt =
                (!excerpt.trim().is_empty()).then(|| (full, format!("{line}:\n{}", fenced(&excerpt))));
            self.note.forms([(bare, line)].into_iter().chain(with_excerpt));
        }
        Ok(())
    }

    fn open_questions(&mut self) -> io::Result<()> {
        let conversation = self.conversation;
        self.note.section("Open questions");
        let failures: Vec<_> = self.facts.unresolved().collect();
        for (age, failure) in failures.iter().rev().enumerate().rev() {
            let mut forms = vec![(ERROR[0].1, format!("Unresolved: {}", conversation.failure_line(failure)))];
            for (size, priority) in ERROR[1..].iter().filter(|_| age < MAX_LISTED) {
                forms.push((*priority, conversation.unresolved_error(failure, *size, &mut |_| None)?));
            }
            // Each excerpt is long, so an older one gives way sooner than an older line of a list.
            self.note.forms(forms.into_iter().map(|(priority, text)| (priority * weight(age * 10), text)));
        }
        if let Some(request) = self.facts.requests.last().filter(|request| request.is_answered)
            && let Some(reply) = conversation.reply_to(request)?
        {
            latest(questions(&reply.what))
                .for_each(|asked| self.note.item(RECORD, &quote("The assistant asked", reply.turn, asked)));
        }
        Ok(())
    }

    fn next_actions(&self) -> Vec<String> {
        let (facts, since) = (self.facts, self.facts.task_start());
        let unanswered = facts.requests.last().filter(|last| !last.is_answered);
        if let Some((at, call)) = self.conversation.calls().last()
            && unanswered.is_some_and(|request| at > request.entry)
            && call.actions[0].outcome == Outcome::Denied
        {
            let what = if call.kind() == Kind::Plan { "plan" } else { "last call" };
            let turn = self.conversation.history.entries[at].turn;
            return vec![format!("Ask the user how to go on: the {what} was refused (turn {turn})")];
        }
        // A list that this task never touched may be out of date.
        let is_current = facts.open_tasks.iter().any(|step| step.entry > since);
        let steps = |started| {
            let steps =
                facts.open_tasks.iter().filter(move |step| is_current && step.what.is_started() == started);
            steps.map(|step| format!("{} (turn {})", step.what.text, step.turn))
        };
        let repairs = facts.unresolved().filter(|failure| failure.standing == Standing::Blocking);
        let repairs = repairs.map(|Failure { last, .. }| {
            format!("Resolve {} (turn {})", brief(&last.action.subject), last.turn)
        });
        let task = unanswered.and(facts.task().next_back());
        let task =
            task.map(|task| quote("Finish the task", task.turn, &headline(&task.text, HEADLINE_BYTES)));
        steps(true).chain(repairs).chain(steps(false)).chain(task).take(MAX_NEXT_ACTIONS).collect()
    }

    /// The failures that ask for no action, each with the line that names its cause.
    fn other_failures(&mut self) -> io::Result<()> {
        let (conversation, facts) = (self.conversation, self.facts);
        let with_cause = |failure: &Failure<'_>| {
            let (line, output) = (conversation.failure_line(failure), conversation.text(failure.last.entry)?);
            let cause = error_line(&output)
                .or_else(|| output.lines().rfind(|line| line.contains(char::is_alphanumeric)));
            Ok(match cause.filter(|_| failure.last.action.outcome != Outcome::Denied) {
                Some(cause) => format!("{line}: {}", brief(cause)),
                None => line,
            })
        };
        let unknown = facts.failures.iter().filter(|failure| failure.standing == Standing::Unknown);
        let unknown = latest(unknown.filter(|failure| !failure.last.action.is_check()));
        self.list("Other failures", OTHER_FAILURE, unknown.map(with_cause).collect::<io::Result<_>>()?);
        let dead_ends = latest(facts.failures.iter().filter(|failure| is_dead_end(failure, facts)));
        self.list("Discarded as noise", DEAD_END, dead_ends.map(with_cause).collect::<io::Result<_>>()?);
        Ok(())
    }

    fn lessons(&self) -> Vec<String> {
        let corrections = self.facts.statements.iter().filter(|said| said.what.corrects && said.turn > 1);
        let corrections = corrections.map(|said| quote("The user corrected", said.turn, &said.what.text));
        let retries = self.facts.failures.iter().filter(|failure| failure.standing == Standing::Corrected);
        let retries = retries.filter_map(|failure| {
            let (failed, fix) = (brief(&failure.last.action.subject), failure.fix?);
            let went = if fix.action.outcome == Outcome::Done { "worked" } else { "ran" };
            let (when, new) = (turns(&failure.turns), brief(&fix.action.subject));
            Some(format!("{failed} failed at {when}, and {new} {went} at turn {}", fix.turn))
        });
        latest(corrections).chain(latest(retries)).map(|lesson| format!("[LEARN] {lesson}")).collect()
    }
}

/// An approach not to try again: refused, given up for another, or come to nothing in the active task.
fn is_dead_end(failure: &Failure<'_>, facts: &Facts<'_>) -> bool {
    let Attempt { entry, action, .. } = failure.last;
    match (failure.standing, action.kind) {
        (Standing::DeadEnd, kind) if action.outcome == Outcome::Denied => kind != Kind::Plan,
        (Standing::DeadEnd, kind) => entry > facts.task_start() && !matches!(kind, Kind::Read | Kind::Search),
        (standing, _) => standing == Standing::Corrected,
    }
}

fn working_tree(changes: &[String]) -> String {
    let named: Vec<String> = changes.iter().take(MAX_LISTED).map(|change| code(change.trim())).collect();
    match changes.len() - named.len() {
        0 if named.is_empty() => "clean".to_owned(),
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    }
}

/// The share of its priority that an item keeps when `age` later ones follow it.
fn weight(age: usize) -> Priority {
    HALF_LIFE / (HALF_LIFE + age as Priority)
}

fn with_weights<T>(items: Vec<T>) -> impl DoubleEndedIterator<Item = (Priority, T)> {
    (0..items.len()).rev().map(weight).zip(items)
}

fn latest<T>(all: impl Iterator<Item = T>) -> impl Iterator<Item = T> {
    let all: Vec<T> = all.collect();
    let older = all.len().saturating_sub(MAX_LISTED);
    all.into_iter().skip(older)
}
