//! The facts as items of a document, worded alike in every layer and in the hand-off note.

use std::io;

use crate::conversation::Conversation;
use crate::facts::earlier_notes::without_notes;
use crate::facts::failures::{Attempt, Failure};
use crate::facts::{Facts, Quote, Request};
use crate::model::{Kind, Outcome};
use crate::output::cut::{Cut, Save};
use crate::output::document::{Document, ESSENTIAL, Priority};
use crate::prompts::statements::{Class, Statement};
use crate::text::{brief, code, fenced, turns};

/// The priority of the user's one-off requests, which only a budget drops, and last.
pub(crate) const REQUEST: Priority = 900.0;

impl Document {
    /// Quotes the user.
    pub(crate) fn statement(&mut self, label: &str, said: &Quote<Statement>) {
        let priority = match said.what.class {
            Class::Constraint => ESSENTIAL + 4.0,
            Class::Decision => ESSENTIAL + 3.0,
            Class::Remark => ESSENTIAL,
            Class::Request => REQUEST,
        };
        self.item(priority, &quote(label, said.turn, &said.what.text));
    }

    /// The task in the user's words, then its open steps, with the current one last.
    pub(crate) fn current_task(&mut self, facts: &Facts<'_>) {
        for request in facts.task() {
            self.item(ESSENTIAL + 2.0, &quote("Task", request.turn, &request.text));
        }
        for (label, started) in [("To do", false), ("In progress", true)] {
            for step in facts.open_tasks.iter().filter(|step| step.what.is_started() == started) {
                self.item(ESSENTIAL + 1.0, &quote(label, step.turn, &step.what.text));
            }
        }
    }
}

/// "Task, turn 3: text", or without a label, "Turn 3: text".
pub(crate) fn quote(label: &str, turn: usize, text: &str) -> String {
    let gap = if text.starts_with("```") { "\n" } else { " " };
    match label {
        "" => format!("Turn {turn}:{gap}{text}"),
        _ => format!("{label}, turn {turn}:{gap}{text}"),
    }
}

impl Conversation {
    /// The command, or else the tool and what it was used on.
    pub(crate) fn attempted(&self, attempt: Attempt<'_>) -> String {
        let (action, call) = (attempt.action, self.history.entries[attempt.entry].call());
        match call.filter(|_| !action.is_shell) {
            Some(call) => format!("{} {}", call.tool, self.shown(&action.subject)).trim_end().to_owned(),
            None => action.subject.clone(),
        }
    }

    /// "`make` failed with status 2, turns 3, 5".
    pub(crate) fn failure_line(&self, failure: &Failure<'_>) -> String {
        let how = match failure.last.action.outcome {
            Outcome::Denied => "was refused".to_owned(),
            Outcome::Failed(Some(status)) => format!("failed with status {status}"),
            _ => "failed".to_owned(),
        };
        format!("{} {how}, {}", brief(&self.attempted(failure.last)), turns(&failure.turns))
    }

    /// An unresolved failure with its error, word for word, in at most `budget` tokens.
    pub(crate) fn unresolved_error(
        &self,
        failure: &Failure<'_>,
        budget: usize,
        save: &mut Save<'_>,
    ) -> io::Result<String> {
        let line = format!("Unresolved: {}", self.failure_line(failure));
        let Some(call) = self.history.entries[failure.last.entry].call() else { return Ok(line) };
        let error = self.output_after(call, Some(&Cut::Excerpt(budget)), save)?;
        Ok(if error.trim().is_empty() { line } else { format!("{line}:\n{}", fenced(&error)) })
    }

    pub(crate) fn changed_files<'a>(&'a self, facts: &'a Facts<'_>) -> impl Iterator<Item = String> {
        facts.files.iter().map(|file| {
            let state = if file.is_deleted { " (deleted)" } else { "" };
            format!("{}{state}, {}", code(self.shown(file.path)), turns(&file.turns))
        })
    }

    /// Where the earlier notes are. What they say is not repeated, since it may no longer hold.
    pub(crate) fn cited_notes<'a>(&'a self, facts: &'a Facts<'_>) -> impl Iterator<Item = String> {
        facts.notes.iter().map(|at| {
            let (turn, line) = (self.history.entries[*at].turn, self.line(*at));
            format!("Earlier hand-off note, turn {turn}: see line {line} of the transcript")
        })
    }

    /// The model's last words on a request, and their turn.
    pub(crate) fn reply_to(&self, request: &Request) -> io::Result<Option<Quote<String>>> {
        let Some(entry) = request.reply.clone().next() else { return Ok(None) };
        let text = request.reply.clone().map(|at| self.text(at)).collect::<io::Result<Vec<_>>>()?.join("\n");
        let what = without_notes(&text).unwrap_or(text).trim().to_owned();
        Ok(Some(Quote { entry, turn: self.history.entries[entry].turn, what }))
    }

    /// The last plan that the user accepted, and the last of all if that is another, each with a label.
    pub(crate) fn plans(&self) -> io::Result<Vec<(&'static str, Quote<String>)>> {
        let mut plans = Vec::new();
        for (entry, call) in self.calls().filter(|(_, call)| call.kind() == Kind::Plan) {
            let label = match call.actions[0].outcome {
                _ if call.succeeded() => "Accepted plan",
                Outcome::Denied => "Plan that the user refused",
                _ => "Proposed plan",
            };
            let what =
                self.source.with_json(call.input, |input| input.object().string("plan").into_owned())?;
            plans.retain(|(earlier, _)| *earlier == "Accepted plan" && *earlier != label);
            plans.push((label, Quote { entry, turn: self.history.entries[entry].turn, what }));
        }
        plans.retain(|(_, plan)| !plan.what.is_empty());
        Ok(plans)
    }
}
