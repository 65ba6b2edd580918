//! What failed, and whether it was ever put right.

use std::collections::HashMap;
use std::io;

use crate::commands::retry::{corrects, may_correct};
use crate::conversation::Conversation;
use crate::model::{Action, Goal, Kind, Outcome};

/// How many later actions are searched for a corrected form of a failed command.
const RETRY_REACH: usize = 8;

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
}

impl Failure<'_> {
    /// A refusal is no error, and a path or pattern that was guessed wrong leaves nothing to mend.
    pub fn is_unresolved(&self) -> bool {
        let action = self.last.action;
        self.fix.is_none()
            && action.outcome != Outcome::Denied
            && !matches!(action.kind, Kind::Read | Kind::Search)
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

    /// In the order of their last attempts.
    pub(crate) fn failures(&self) -> io::Result<Vec<Failure<'_>>> {
        let has_verdict = |attempt: &Attempt<'_>| {
            matches!(attempt.action.outcome, Outcome::Done | Outcome::Failed(_) | Outcome::Denied)
        };
        let attempts: Vec<Attempt<'_>> = self.attempts().filter(has_verdict).collect();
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
                failures.push(Failure { last: *attempt, turns: Vec::new(), fix: fix.map(|at| attempts[at]) });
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
        if !later.iter().any(|later| may_correct(failed.action, later.action)) {
            return Ok(None);
        }
        let output = self.text(failed.entry)?;
        Ok(later.iter().position(|later| corrects(failed.action, &output, later.action)))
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
