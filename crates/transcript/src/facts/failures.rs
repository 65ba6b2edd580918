//! What failed, and whether it was ever put right.

use std::collections::HashMap;
use std::io;

use squeeze_shell::file_name;

use crate::commands::purpose::is_test_word;
use crate::commands::retry::{NOT_FOUND, corrects, may_correct};
use crate::conversation::Conversation;
use crate::model::{Action, Goal, Kind, Outcome, Write};

/// How many later actions are searched for a corrected form of a failed command.
const RETRY_REACH: usize = 8;
/// And how many for signs that the work went on.
const STANDING_REACH: usize = 1_000;
/// After more commands and edits than this, the agent has probably found another way.
const MAX_LATER_WORK: usize = 3;
/// The statuses with which `timeout` and Claude Code stop a command.
const TIMED_OUT: [i64; 2] = [124, 144];

/// One action at its place in the conversation.
#[derive(Clone, Copy)]
pub(crate) struct Attempt<'a> {
    pub entry: usize,
    pub turn: usize,
    pub action: &'a Action,
}

/// The failures of one goal, up to the success that ended them, if any did.
pub(crate) struct Failure<'a> {
    pub last: Attempt<'a>,
    pub turns: Vec<usize>,
    pub fix: Option<Attempt<'a>>,
    pub standing: Standing,
}

/// In order of urgency.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Standing {
    Fixed,
    /// It had to be given in another form.
    Corrected,
    /// It leaves nothing to mend: a refusal, a wrong guess, a throwaway script, a server that was stopped.
    DeadEnd,
    /// The work went on, and the transcript does not tell whether it still fails.
    Unknown,
    Unresolved,
    /// Unresolved, in the active task, and with no sign of a way round it.
    Blocking,
}

/// How a failure that nothing put right stands, given the `later` attempts and where the active task starts.
fn standing(failed: Attempt<'_>, later: &[Attempt<'_>], task: usize) -> Standing {
    let (action, is_in_task) = (failed.action, failed.entry > task);
    let is_stopped = matches!(action.outcome, Outcome::Failed(Some(status)) if TIMED_OUT.contains(&status));
    if action.kind != Kind::Command || action.outcome == Outcome::Denied {
        return Standing::DeadEnd;
    }
    if action.is_check() {
        let mut work = later.iter().map(|later| later.action).filter(|later| later.outcome == Outcome::Done);
        // Once files have changed, a check that passes may be this one in other words. A linter is no test, though.
        let is_test = |action: &Action| action.subject.split_whitespace().any(is_test_word);
        let is_alike = |later: &Action| later.is_check() && (is_test(later) || !is_test(action));
        let has_passed = work.clone().any(is_alike);
        let is_edited = work.any(|later| !later.writes.is_empty());
        return match (is_in_task, has_passed) {
            _ if is_edited && (!is_in_task || work.any(is_alike)) => Standing::Unknown,
            (true, false) => Standing::Blocking,
            _ => Standing::Unresolved,
        };
    }
    let work = later.iter().filter(|later| matches!(later.action.kind, Kind::Command | Kind::Edit));
    let work: Vec<&Action> = work.take(MAX_LATER_WORK + 1).map(|later| later.action).collect();
    let is_script = |write: &Write| write.deletes && action.subject.contains(file_name(&write.path));
    match work.len() {
        _ if action.is_throwaway || is_stopped => Standing::DeadEnd,
        _ if work.iter().flat_map(|later| &later.writes).any(is_script) => Standing::DeadEnd,
        0 if is_in_task => Standing::Blocking,
        0 => Standing::Unresolved,
        1..=MAX_LATER_WORK if is_in_task => Standing::Unresolved,
        _ => Standing::Unknown,
    }
}

impl Conversation {
    /// Every action that has a result, on the live branch.
    pub(crate) fn attempts(&self) -> impl Iterator<Item = Attempt<'_>> {
        self.calls().filter(|(_, call)| call.result.is_some()).flat_map(|(entry, call)| {
            let turn = self.history.entries[entry].turn;
            call.actions.iter().map(move |action| Attempt { entry, turn, action })
        })
    }

    /// In the order of their last attempts. `task` is the entry at which the active task starts.
    pub(crate) fn failures(&self, task: usize) -> io::Result<Vec<Failure<'_>>> {
        let has_verdict = |attempt: &Attempt<'_>| {
            matches!(attempt.action.outcome, Outcome::Done | Outcome::Failed(_) | Outcome::Denied)
        };
        let attempts: Vec<Attempt<'_>> = self.attempts().filter(has_verdict).collect();
        // A retry may have no result yet.
        let pending = self.calls().filter(|(_, call)| call.result.is_none());
        let pending: HashMap<&[Goal], usize> =
            pending.map(|(at, call)| (&*call.actions[0].goals, at)).collect();
        let mut failures: Vec<Failure<'_>> = Vec::new();
        let mut next_success: HashMap<u64, usize> = HashMap::new();
        let mut groups: HashMap<(&[Goal], Option<usize>, bool), usize> = HashMap::new();
        for (at, attempt) in attempts.iter().enumerate().rev() {
            let action = attempt.action;
            if action.outcome == Outcome::Done {
                next_success.extend(action.goals.iter().map(|goal| (goal.exact, at)));
                continue;
            }
            let goals = main_goals(action);
            let reached = |goal: &Goal| {
                goal.wider.iter().chain([&goal.exact]).filter_map(|key| next_success.get(key)).min().copied()
            };
            let all_reached =
                goals.iter().map(reached).collect::<Option<Vec<_>>>().and_then(|at| at.into_iter().max());
            let soon = &attempts[at + 1..all_reached.unwrap_or(attempts.len()).min(at + 1 + RETRY_REACH)];
            let corrected = self.correction(*attempt, soon)?.map(|later| at + 1 + later);
            let (fix, is_denied) = (corrected.or(all_reached), action.outcome == Outcome::Denied);
            let group = *groups.entry((goals, fix, is_denied)).or_insert_with(|| {
                let later = &attempts[at + 1..attempts.len().min(at + STANDING_REACH)];
                let standing = match fix {
                    None if pending.get(&*action.goals) > Some(&attempt.entry) => Standing::Unknown,
                    None => standing(*attempt, later, task),
                    Some(_) if corrected.is_some() || action.outcome == Outcome::Failed(Some(NOT_FOUND)) => {
                        Standing::Corrected
                    }
                    Some(_) => Standing::Fixed,
                };
                let (last, fix) = (*attempt, fix.map(|at| attempts[at]));
                failures.push(Failure { last, turns: Vec::new(), fix, standing });
                failures.len() - 1
            });
            // A correction also ends the earlier tries, which may be out of its reach.
            groups.entry((goals, all_reached, is_denied)).or_insert(group);
            failures[group].turns.push(attempt.turn);
        }
        failures.iter_mut().for_each(|failure| failure.turns.reverse());
        failures.reverse();
        Ok(failures)
    }

    /// Which of `later` is the command that `failed` was meant to be.
    fn correction(&self, failed: Attempt<'_>, later: &[Attempt<'_>]) -> io::Result<Option<usize>> {
        let is_near = |later: &Attempt<'_>| may_correct(failed.action, later.action);
        let output = if later.iter().any(is_near) { self.text(failed.entry)? } else { String::new() };
        Ok(later.iter().position(|later| is_near(later) && corrects(failed.action, &output, later.action)))
    }
}

/// The goals that a later success has to reach. In `npm ci && npm test`, the first only prepares the second.
fn main_goals(action: &Action) -> &[Goal] {
    let goals = &action.goals[..];
    match action.kind {
        Kind::Command => {
            &goals[goals.iter().position(|goal| goal.is_check).unwrap_or(goals.len().saturating_sub(1))..]
        }
        _ => goals,
    }
}
