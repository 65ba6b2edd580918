//! The facts as items of a document, worded alike in every layer and in the hand-off note.

use std::io;

use super::Conversation;
use super::cut::{Cut, Save};
use super::document::{Document, ESSENTIAL, Worth};
use super::facts::{Facts, Said};
use super::failures::{Attempt, Failure};
use super::model::{Body, Kind, Outcome, Task};
use super::statements::{Class, Statement};
use super::text::{code, fenced, turns};

/// Worth of the user's one-off requests, which only a budget drops, and last.
pub(super) const REQUEST: Worth = 900.0;

impl Document {
    /// Quotes the user.
    pub(super) fn statement(&mut self, label: &str, said: &Said<Statement>) {
        let worth = match said.what.class {
            Class::Constraint | Class::BindingDecision => ESSENTIAL + 4.0,
            Class::Decision => ESSENTIAL + 3.0,
            Class::Remark => ESSENTIAL,
            Class::Request | Class::Question => REQUEST,
        };
        self.item(worth, &quote(label, said.turn, &said.what.text));
    }

    /// The task in the user's words, then its open steps, with the current one last.
    pub(super) fn current_task(&mut self, facts: &Facts<'_>) {
        for said in &facts.task {
            self.item(ESSENTIAL + 2.0, &quote("Task", said.turn, &said.what));
        }
        let (started, waiting): (Vec<&Said<Task>>, _) =
            facts.open_tasks.iter().partition(|said| said.what.is_started());
        for (label, steps) in [("To do", waiting), ("In progress", started)] {
            steps
                .iter()
                .for_each(|step| self.item(ESSENTIAL + 1.0, &quote(label, step.turn, &step.what.text)));
        }
    }
}

/// "Task, turn 3: text", or without a label, "Turn 3: text".
pub(super) fn quote(label: &str, turn: usize, text: &str) -> String {
    let gap = if text.starts_with("```") { "\n" } else { " " };
    match label {
        "" => format!("Turn {turn}:{gap}{text}"),
        _ => format!("{label}, turn {turn}:{gap}{text}"),
    }
}

impl Conversation {
    /// The command, or else the tool and what it was used on.
    pub(super) fn attempted(&self, attempt: Attempt<'_>) -> String {
        let (action, call) = (attempt.action, self.history.entries[attempt.entry].call());
        match call.filter(|_| !action.is_shell) {
            Some(call) => format!("{} {}", call.tool, self.shown(&action.subject)).trim_end().to_owned(),
            None => action.subject.clone(),
        }
    }

    /// "`make` failed with status 2, turns 3, 5".
    pub(super) fn failure_line(&self, failure: &Failure<'_>) -> String {
        let how = match failure.last.action.outcome {
            Outcome::Denied => "was refused".to_owned(),
            Outcome::Failed(Some(status)) => format!("failed with status {status}"),
            _ => "failed".to_owned(),
        };
        let attempted = self.attempted(failure.last);
        let attempted = if attempted.contains('\n') {
            format!("The command\n{}\n", fenced(&attempted))
        } else {
            code(&attempted) + " "
        };
        format!("{attempted}{how}, {}", turns(&failure.turns))
    }

    /// An unresolved failure with its error, word for word, in at most `budget` tokens.
    pub(super) fn unresolved_error(
        &self,
        failure: &Failure<'_>,
        budget: usize,
        save: &mut Save<'_>,
    ) -> io::Result<String> {
        let line = format!("Unresolved: {}", self.failure_line(failure));
        let Some(call) = self.history.entries[failure.last.entry].call() else { return Ok(line) };
        let error = self.output_after(call, Some(&Cut::within(budget)), save)?;
        Ok(if error.trim().is_empty() { line } else { format!("{line}:\n{}", fenced(&error)) })
    }

    pub(super) fn changed_files<'a>(&'a self, facts: &'a Facts<'_>) -> impl Iterator<Item = String> {
        facts.files.iter().map(|(path, when)| format!("{}, {}", code(self.shown(path)), turns(when)))
    }

    /// Where the earlier notes are. What they say is not repeated, since it may no longer hold.
    pub(super) fn cite_notes(&self, facts: &Facts<'_>, document: &mut Document) {
        for entry in facts.notes.iter().map(|at| &self.history.entries[*at]) {
            let place = match &entry.body {
                Body::Prompt(span) | Body::Reply(span) | Body::Summary(span) | Body::Injected(span) => *span,
                Body::Call(call) => call.result.unwrap_or_default(),
                Body::Response(_) => continue,
            };
            let text = format!(
                "Earlier hand-off note, turn {}: see line {} of the transcript",
                entry.turn, place.line
            );
            document.item(REQUEST, &text);
        }
    }

    /// The last plan that the user accepted, and its turn.
    pub(super) fn accepted_plan(&self) -> io::Result<Option<(usize, String)>> {
        let plans = self.calls().filter(|(_, call)| call.kind() == Kind::Plan && call.succeeded());
        let Some((at, call)) = plans.last() else { return Ok(None) };
        let plan = self.source.with_json(call.input, |input| input.object().string("plan").into_owned())?;
        Ok((!plan.is_empty()).then(|| (self.history.entries[at].turn, plan)))
    }
}
