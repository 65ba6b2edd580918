//! A note to resume the work from.

use std::collections::HashMap;
use std::io;

use crate::conversation::Conversation;
use crate::facts::earlier_notes::{NOTE_END, NOTE_TITLE, without_notes};
use crate::facts::failures::Failure;
use crate::facts::{Facts, Quote, Request};
use crate::model::{Body, Kind, Outcome};
use crate::output::cut::Cut;
use crate::output::document::{Document, Priority};
use crate::output::quotes::quote;
use crate::prompts::answers::questions;
use crate::prompts::statements::{Class, Statement};
use crate::text::words::{Phrases, Words, sentences};
use crate::text::{abridged, code, error_line, fenced, headline, turns};

/// What stays longest under the ceiling. A text that can be abridged has a priority for each size, in tokens.
type Sizes = &'static [(usize, Priority)];
const WHOLE: usize = usize::MAX / 2;
const TASK: Sizes = &[(100, 100.0), (600, 95.0), (WHOLE, 80.0)];
const LAST_REPLY: Sizes = &[(150, 97.0), (500, 92.0), (1_000, 84.0), (WHOLE, 65.0)];
const RULE: Priority = 96.0;
const STATE: Priority = 94.0;
const ERROR: Sizes = &[(0, 93.0), (300, 86.0), (1_200, 45.0)];
const EARLIER_REQUEST: Sizes = &[(60, 88.0), (WHOLE, 82.0)];
const RECORD: Priority = 78.0;
const CHECK: Sizes = &[(0, 85.0), (100, 60.0)];
const PLAN: Sizes = &[(100, 75.0), (600, 55.0), (WHOLE, 35.0)];
const EARLIER_REPLY: Sizes = &[(50, 70.0), (200, 58.0), (WHOLE, 40.0)];
/// A request in full, although its rules are quoted above.
const REPEATED: Priority = 50.0;
const DEAD_END: Priority = 42.0;
const PASTED_DOCUMENT: Sizes = &[(600, 38.0), (WHOLE, 30.0)];
const LESSON: Priority = 20.0;
/// An item with this many later ones in its list has half of its priority.
const HALF_LIFE: Priority = 100.0;

/// How the assistant says that it chose something, and that it gave something up.
static CHOICE: Phrases =
    Phrases::new("i decided|we decided|i chose|i opted|going with|went with|settled on|ill use|i will use");
static RETREAT: Phrases = Phrases::new(
    "didnt work|did not work|didnt help|did not help|wont work|reverting|reverted|dead end|\
    different approach|another approach|ruled out|giving up|abandoning",
);

const MAX_NEXT_ACTIONS: usize = 3;
const MAX_EXCERPTED_CHECKS: usize = 3;
/// The most recent checks, failed approaches and lessons that a note lists.
const MAX_LISTED: usize = 10;
const HEADLINE_BYTES: usize = 200;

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
            self.0.head = format!(
                "{NOTE_TITLE}\n[... `squeeze handoff` with a larger `--budget` prints what was cut]\n"
            );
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
        writer.decisions()?;
        writer.earlier_requests()?;
        writer.list("Commits", RECORD, self.commits()?);
        writer.checks()?;
        writer.list("Files touched", RECORD - 5.0, self.changed_files(writer.facts).collect());
        writer.open_questions()?;
        writer.list("Next actions", STATE, writer.next_actions());
        writer.list("Discarded as noise", DEAD_END, writer.dead_ends()?);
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

    /// The forms of a quote, one for each of `sizes`.
    fn forms(
        &self,
        label: &str,
        said: &Quote<String>,
        sizes: Sizes,
        weight: Priority,
    ) -> Vec<(Priority, String)> {
        let line = self.conversation.line(said.entry);
        let form = |&(size, priority): &(usize, Priority)| {
            (priority * weight, quote(label, said.turn, &abridged(&said.what, size, line)))
        };
        sizes.iter().map(form).collect()
    }

    fn quote(&mut self, label: &str, said: &Quote<String>, sizes: Sizes, weight: Priority) {
        self.note.forms(self.forms(label, said, sizes, weight));
    }

    /// The requests from this one on are the active task and the talk about it.
    fn first_active(&self) -> usize {
        self.facts.task.first().copied().unwrap_or(0)
    }

    fn active_state(&mut self, surroundings: &Surroundings) -> io::Result<()> {
        let (conversation, facts) = (self.conversation, self.facts);
        self.note.section("Active state");
        self.requests(self.first_active()..facts.requests.len())?;
        if let Some(document) = &facts.document {
            let is_for_task = facts.task().any(|request| request.entry == document.entry);
            self.quote(
                "Pasted document",
                document,
                if is_for_task { PASTED_DOCUMENT } else { &PASTED_DOCUMENT[..1] },
                1.0,
            );
        }
        if let Some(plan) = conversation.accepted_plan()? {
            self.quote("Accepted plan", &plan, PLAN, 1.0);
        }
        for (weight, step) in with_weights(facts.open_tasks.iter().rev().collect()).rev() {
            let label = if step.what.is_started() { "In progress" } else { "To do" };
            self.note.item(STATE * weight, &quote(label, step.turn, &step.what.text));
        }
        for attempt in latest(conversation.running()) {
            let command = code(&headline(&attempt.action.subject, HEADLINE_BYTES));
            self.note.item(RECORD, &quote("Left running", attempt.turn, &command));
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

    fn earlier_requests(&mut self) -> io::Result<()> {
        self.note.section("Earlier requests");
        self.requests(0..self.first_active())
    }

    /// Each of these requests, and then its reply.
    fn requests(&mut self, range: std::ops::Range<usize>) -> io::Result<()> {
        let facts = self.facts;
        let mut rules: HashMap<usize, Vec<&Statement>> = HashMap::new();
        for said in facts.statements.iter().filter(|said| said.what.class.is_rule()) {
            rules.entry(said.entry).or_default().push(&said.what);
        }
        // The reply to "thanks" does not replace the one before it.
        let last_answered = facts.task.iter().rfind(|at| facts.requests[**at].is_answered).copied();
        for at in range {
            let request = &facts.requests[at];
            let weight = weight(facts.requests.len() - 1 - at);
            let said = Quote { entry: request.entry, turn: request.turn, what: request.text.clone() };
            if facts.task.contains(&at) {
                self.quote("Task", &said, TASK, 1.0);
            } else {
                let what = without_rules(request, rules.get(&request.entry).map_or(&[], Vec::as_slice));
                let mut forms = self.forms("User", &Quote { what, ..said }, EARLIER_REQUEST, weight);
                forms.push((REPEATED * weight, quote("User", request.turn, &request.text)));
                self.note.forms(forms);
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

    fn decisions(&mut self) -> io::Result<()> {
        self.note.section("Decisions made");
        let rules = self.facts.statements.iter().filter(|said| said.what.class.is_rule());
        for (weight, said) in with_weights(rules.collect()) {
            let label = match said.what.class {
                Class::Constraint => "Constraint",
                Class::Decision => "Decision",
                _ => "Decision and constraint",
            };
            self.note.item(RULE * weight, &quote(label, said.turn, &said.what.text));
        }
        self.sentences_with(&CHOICE)?.iter().for_each(|choice| self.note.item(DEAD_END, choice));
        Ok(())
    }

    fn checks(&mut self) -> io::Result<()> {
        let (conversation, facts) = (self.conversation, self.facts);
        self.note.section("Tests and builds");
        let last_edit = facts.files.iter().filter_map(|(path, turns)| Some((*turns.last()?, *path))).max();
        // A failure that another command put right is no longer the verdict.
        let is_fixed =
            |entry| facts.failures.iter().any(|failure| failure.last.entry == entry && failure.fix.is_some());
        let checks: Vec<_> =
            latest(conversation.last_checks().into_iter().filter(|check| !is_fixed(check.entry))).collect();
        for (age, check) in checks.iter().rev().enumerate().rev() {
            let Some(call) = conversation.history.entries[check.entry].call() else { continue };
            let has_failed = check.action.outcome != Outcome::Done;
            let verdict = match (has_failed, check.action.status_hidden) {
                (true, _) => "failed",
                (false, true) => "ran, with its status hidden",
                (false, false) => "succeeded",
            };
            let since =
                last_edit.filter(|(turn, _)| *turn > check.turn).map_or(String::new(), |(turn, path)| {
                    format!(", before {} changed at turn {turn}", code(conversation.shown(path)))
                });
            let command = code(&headline(&check.action.subject, HEADLINE_BYTES));
            let line = format!("{command} {verdict}, turn {}{since}", check.turn);
            let [(_, bare), (size, full)] = [CHECK[0], CHECK[1]];
            // A failure's excerpt stands under the open questions, and a script's output is that of all its commands.
            let excerpt = match has_failed || age >= MAX_EXCERPTED_CHECKS || call.actions.len() > 1 {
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
        let facts = self.facts;
        let steps = |started| {
            let steps = facts.open_tasks.iter().filter(move |step| step.what.is_started() == started);
            steps.map(|step| format!("{} (turn {})", step.what.text, step.turn))
        };
        // The user has seen older failures, and has moved on.
        let since = facts.task().next().map_or(0, |task| task.entry);
        let repairs = facts.unresolved().filter(|failure| failure.last.entry > since).map(|failure| {
            let attempted = headline(&self.conversation.attempted(failure.last), HEADLINE_BYTES);
            format!("Resolve {} (turn {})", code(&attempted), failure.last.turn)
        });
        let task =
            facts.task().next_back().filter(|_| facts.requests.last().is_some_and(|last| !last.is_answered));
        let task =
            task.map(|task| quote("Finish the task", task.turn, &headline(&task.text, HEADLINE_BYTES)));
        steps(true).chain(repairs).chain(steps(false)).chain(task).take(MAX_NEXT_ACTIONS).collect()
    }

    fn dead_ends(&self) -> io::Result<Vec<String>> {
        let mut found = Vec::new();
        for failure in latest(self.facts.failures.iter().filter(|failure| is_dead_end(failure))) {
            let output = self.conversation.text(failure.last.entry)?;
            let cause =
                error_line(&output).or_else(|| output.trim().lines().next_back()).unwrap_or("no output");
            found.push(format!(
                "{}: {}",
                self.conversation.failure_line(failure),
                code(&headline(cause, HEADLINE_BYTES))
            ));
        }
        found.extend(self.sentences_with(&RETREAT)?);
        Ok(found)
    }

    fn lessons(&self) -> Vec<String> {
        let corrections = self.facts.statements.iter().filter(|said| said.what.corrects && said.turn > 1);
        let corrections = corrections
            .map(|said| format!("[LEARN] {}", quote("The user corrected", said.turn, &said.what.text)));
        latest(corrections)
            .chain(latest(self.facts.failures.iter().filter_map(|failure| self.lesson(failure))))
            .collect()
    }

    /// The assistant's latest sentences that hold one of `phrases`.
    fn sentences_with(&self, phrases: &Phrases) -> io::Result<Vec<String>> {
        let mut found = Vec::new();
        for (at, entry) in self.conversation.history.entries.iter().enumerate().rev() {
            if matches!(entry.body, Body::Reply(_)) && found.len() < MAX_LISTED {
                let reply = self.conversation.text(at)?;
                let reply = without_notes(&reply).unwrap_or(reply);
                let said = reply
                    .lines()
                    .flat_map(sentences)
                    .rev()
                    .filter(|sentence| Words::of(sentence).has(phrases));
                found.extend(
                    said.map(|sentence| {
                        quote("Assistant", entry.turn, &headline(sentence, 2 * HEADLINE_BYTES))
                    }),
                );
            }
        }
        Ok(found.into_iter().take(MAX_LISTED).rev().collect())
    }

    /// What it took to make a failed command work.
    fn lesson(&self, failure: &Failure<'_>) -> Option<String> {
        let (failed, fix) =
            (failure.last, failure.fix.filter(|_| failure.last.action.kind == Kind::Command)?);
        let [old, new] =
            [failed, fix].map(|attempt| code(&headline(&attempt.action.subject, HEADLINE_BYTES)));
        let is_between = |turn: &usize| (failed.turn..=fix.turn).contains(turn);
        let edited = self.facts.files.iter().filter(|(_, turns)| turns.iter().any(is_between));
        let edited: Vec<String> =
            edited.take(MAX_LISTED).map(|(path, _)| code(self.conversation.shown(path))).collect();
        let after = if edited.is_empty() {
            String::new()
        } else {
            format!(", after changes to {}", edited.join(", "))
        };
        let went = if fix.action.outcome == Outcome::Done { "worked" } else { "ran" };
        let what = if old == new { "then" } else { &format!("and {new}") };
        Some(format!(
            "[LEARN] {old} failed at {}, {what} {went} at turn {}{after}",
            turns(&failure.turns),
            fix.turn
        ))
    }
}

/// An approach not to try again: refused, or given up for another.
fn is_dead_end(failure: &Failure<'_>) -> bool {
    let action = failure.last.action;
    match failure.fix {
        Some(fix) => {
            action.kind == Kind::Command && fix.action.goals != action.goals && !action.is_check()
                || action.outcome == Outcome::Failed(Some(127))
        }
        None => action.outcome == Outcome::Denied && action.kind != Kind::Plan,
    }
}

/// A request with a marker in place of the sentences that the note quotes as rules.
fn without_rules(request: &Request, rules: &[&Statement]) -> String {
    const MARKER: &str = "[... rule]";
    let long = rules.iter().filter(|rule| rule.text.len() > 2 * MARKER.len());
    long.fold(request.text.clone(), |text, rule| text.replacen(&rule.text, MARKER, 1))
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
