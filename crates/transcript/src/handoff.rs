//! A note to resume the work from.

use std::io;

use super::Conversation;
use super::document::{Document, ESSENTIAL, Worth};
use super::facts::{Facts, questions, without_notes};
use super::failures::Failure;
use super::model::{Body, Kind, Outcome};
use super::quotes::{REQUEST, quote};
use super::statements::Class;
use super::text::{code, headline, turns};
use super::words::{Phrases, Words, sentences};

/// A note's first and last line, by which it is known when it turns up in a later conversation.
pub(super) const NOTE_TITLE: &str = "# Hand-off note";
pub(super) const NOTE_END: &str = "<!-- end of hand-off note -->";

/// How the assistant says that it chose something, and that it gave something up.
static CHOICE: Phrases = Phrases::new(
    "i decided|we decided|i chose|i opted|going with|go with|went with|ill use|i will use|settled on",
);
static RETREAT: Phrases = Phrases::new(
    "didnt work|did not work|didnt help|did not help|wont work|reverting|reverted|dead end|\
    different approach|another approach|ruled out|giving up|abandoning",
);

const MAX_NEXT_ACTIONS: usize = 3;
/// The most recent failed approaches and lessons from commands that a note lists.
const MAX_LISTED: usize = 10;
const ERROR_TOKENS: usize = 300;
const HEADLINE_BYTES: usize = 200;

/// The state of the project's git repository, where it could be read.
#[derive(Default)]
pub struct Repository {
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
    /// The whole note, as markdown.
    pub fn text(&self) -> String {
        format!("{}\n{NOTE_END}\n", self.0.text())
    }

    /// As much as fits in `limit` by `measure`, with the user's constraints and task the last to go.
    pub fn text_within(mut self, limit: usize, measure: fn(&str) -> usize) -> String {
        const REST: &str = "[... `squeeze handoff` prints what was cut]\n";
        if measure(&self.text()) > limit {
            self.0.head += REST;
            self.0.fit(limit.saturating_sub(measure(NOTE_END) + 2), Worth::INFINITY, measure);
        }
        self.text()
    }

    /// Each section's heading and its items.
    pub fn sections(&self) -> Vec<(&'static str, Vec<&str>)> {
        self.0.sections()
    }
}

impl Conversation {
    /// Writes the note. All that it says is quoted or counted.
    pub fn handoff(&self, repository: &Repository) -> io::Result<Note> {
        let (facts, mut note) = (Facts::of(self)?, Document::default());
        note.head = format!("{NOTE_TITLE}\n");

        note.section("Active state");
        note.current_task(&facts);
        if let Some((turn, plan)) = self.accepted_plan()? {
            note.item(REQUEST - 1.0, &quote("Accepted plan", turn, &plan));
        }
        if let Some(reply) = &facts.last_reply {
            note.item(50.0, &quote("Last reply", reply.turn, &headline(&reply.what, 2 * HEADLINE_BYTES)));
        }
        self.repository(repository, &mut note);
        self.cite_notes(&facts, &mut note);

        note.section("Decisions made");
        self.decisions(&facts, &mut note)?;

        note.section("Files touched");
        self.changed_files(&facts).for_each(|file| note.item(100.0, &file));

        note.section("Open questions");
        for failure in facts.unresolved() {
            note.item(ESSENTIAL + 1.0, &self.unresolved_error(failure, ERROR_TOKENS, &mut |_| None)?);
        }
        if let Some(reply) = &facts.last_reply {
            questions(&reply.what)
                .for_each(|asked| note.item(REQUEST, &quote("The assistant asked", reply.turn, asked)));
        }

        note.section("Next actions");
        self.next_actions(&facts).iter().take(MAX_NEXT_ACTIONS).for_each(|action| note.item(REQUEST, action));

        note.section("Discarded as noise");
        for failure in latest(facts.failures.iter().filter(|failure| is_dead_end(failure))) {
            let lead = if failure.is_unresolved() { "Retrying did not help: " } else { "" };
            note.item(10.0, &format!("{lead}{}: {}", self.failure_line(failure), self.last_words(failure)?));
        }
        self.quote_replies(&RETREAT, &mut note)?;

        note.section("Proposed [LEARN] entries");
        for said in facts.statements.iter().filter(|said| said.what.corrects && said.turn > 1) {
            note.item(20.0, &format!("[LEARN] {}", quote("The user corrected", said.turn, &said.what.text)));
        }
        latest(facts.failures.iter().filter_map(|failure| self.lesson(failure, &facts)))
            .for_each(|lesson| note.item(15.0, &lesson));
        Ok(Note(note))
    }

    fn decisions(&self, facts: &Facts<'_>, note: &mut Document) -> io::Result<()> {
        for (label, class) in [
            ("Constraint", Class::Constraint),
            ("Decision and constraint", Class::BindingDecision),
            ("Decision", Class::Decision),
            ("Also said", Class::Remark),
        ] {
            let is_new = |entry| class != Class::Remark || facts.task.iter().all(|task| task.entry != entry);
            let said = facts.statements.iter().filter(|said| said.what.class == class && is_new(said.entry));
            said.for_each(|said| note.statement(label, said));
        }
        self.quote_replies(&CHOICE, note)
    }

    /// Quotes the assistant's latest sentences that hold one of `phrases`.
    fn quote_replies(&self, phrases: &Phrases, note: &mut Document) -> io::Result<()> {
        let mut found = Vec::new();
        for (at, entry) in self.history.entries.iter().enumerate().rev() {
            if matches!(entry.body, Body::Reply(_)) && found.len() < MAX_LISTED {
                let reply = self.text(at)?;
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
        found.iter().take(MAX_LISTED).rev().for_each(|sentence| note.item(12.0, sentence));
        Ok(())
    }

    fn repository(&self, repository: &Repository, note: &mut Document) {
        const MAX_NAMED_CHANGES: usize = 10;
        let tree = repository.changes.as_ref().map(|changes| match changes.len() {
            0 => "clean".to_owned(),
            count => {
                let named: Vec<String> =
                    changes.iter().take(MAX_NAMED_CHANGES).map(|change| code(change.trim())).collect();
                named.join(", ")
                    + &if count > named.len() {
                        format!(" and {} more", count - named.len())
                    } else {
                        String::new()
                    }
            }
        });
        let branch = repository.branch.as_ref().or(self.history.branch.as_ref()).map(|branch| code(branch));
        for (label, value) in
            [("Branch", branch), ("Last commit", repository.last_commit.clone()), ("Working tree", tree)]
        {
            value.inspect(|value| note.item(REQUEST, &format!("{label}: {value}")));
        }
    }

    fn next_actions(&self, facts: &Facts<'_>) -> Vec<String> {
        let steps = |started| {
            let steps = facts.open_tasks.iter().filter(move |step| step.what.is_started() == started);
            steps.map(|step| format!("{} (turn {})", step.what.text, step.turn))
        };
        // The user has seen older failures, and has moved on.
        let since = facts.task.first().map_or(0, |task| task.entry);
        let repairs = facts.unresolved().filter(|failure| failure.last.entry > since).map(|failure| {
            format!(
                "Resolve {} (turn {})",
                code(&headline(&self.attempted(failure.last), HEADLINE_BYTES)),
                failure.last.turn
            )
        });
        let last_call = self.calls().last().map(|(at, _)| at);
        let is_answered = facts.last_reply.as_ref().is_some_and(|reply| Some(reply.entry) > last_call);
        let task = facts.task.last().filter(|_| !is_answered);
        let task =
            task.map(|task| quote("Finish the task", task.turn, &headline(&task.what, HEADLINE_BYTES)));
        steps(true).chain(repairs).chain(steps(false)).chain(task).collect()
    }

    /// The line of a failure's output that most likely names the cause.
    fn last_words(&self, failure: &Failure<'_>) -> io::Result<String> {
        let output = self.text(failure.last.entry)?;
        let lines = || output.lines().filter(|line| !line.trim().is_empty());
        let line =
            lines().find(|line| line.to_ascii_lowercase().contains("error")).or_else(|| lines().next_back());
        Ok(code(&headline(line.unwrap_or("no output"), HEADLINE_BYTES)))
    }

    /// What it took to make a failed command work.
    fn lesson(&self, failure: &Failure<'_>, facts: &Facts<'_>) -> Option<String> {
        let (failed, fix) =
            (failure.last, failure.fix.filter(|_| failure.last.action.kind == Kind::Command)?);
        let [old, new] =
            [failed, fix].map(|attempt| code(&headline(&attempt.action.subject, HEADLINE_BYTES)));
        let is_between = |turn: &usize| (failed.turn..=fix.turn).contains(turn);
        let edited = facts.files.iter().filter(|(_, turns)| turns.iter().any(is_between));
        let edited: Vec<String> = edited.take(MAX_LISTED).map(|(path, _)| code(self.shown(path))).collect();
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

/// An approach not to try again: refused, tried over and over, or given up for another.
fn is_dead_end(failure: &Failure<'_>) -> bool {
    let action = failure.last.action;
    let was_replaced = failure.fix.is_some_and(|fix| fix.action.key != action.key);
    let was_left = failure.fix.is_none() && (failure.turns.len() > 1 || !failure.is_unresolved());
    was_replaced || was_left
}

fn latest<T>(all: impl Iterator<Item = T>) -> impl Iterator<Item = T> {
    let all: Vec<T> = all.collect();
    let older = all.len().saturating_sub(MAX_LISTED);
    all.into_iter().skip(older)
}
