//! What failed, whether it was ever put right, and where the model went round in circles.

use std::collections::HashMap;
use std::io;

use super::Conversation;
use super::model::{Action, Call, Goal, Kind, Outcome};
use super::text::fingerprint;

/// The shell's status for a program that is not there.
const NOT_FOUND: i64 = 127;
const LOOP_REPEATS: usize = 3;
const LOOP_TURNS: usize = 10;
/// How many later actions are searched for another spelling of a failed command.
const RESPELLING_REACH: usize = 3;

/// One action at its place in the conversation.
#[derive(Clone, Copy)]
pub(super) struct Attempt<'a> {
    pub entry: usize,
    pub turn: usize,
    pub action: &'a Action,
}

/// The failures of one goal, up to the success that ended them, if any did.
pub(super) struct Failure<'a> {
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

/// The same action with the same outcome, three times or more, each three within ten turns.
pub(super) struct Loop<'a> {
    pub call: &'a Call,
    pub turns: Vec<usize>,
}

impl Conversation {
    /// Every action that has a result, on the live branch.
    pub(super) fn attempts(&self) -> impl Iterator<Item = Attempt<'_>> {
        self.calls().filter(|(_, call)| call.result.is_some()).flat_map(|(entry, call)| {
            let turn = self.history.entries[entry].turn;
            call.actions.iter().map(move |action| Attempt { entry, turn, action })
        })
    }

    /// In the order of their last attempts.
    pub(super) fn failures(&self) -> Vec<Failure<'_>> {
        let attempts: Vec<Attempt<'_>> =
            self.attempts().filter(|attempt| attempt.action.outcome != Outcome::Running).collect();
        let mut failures: Vec<Failure<'_>> = Vec::new();
        let mut next_success: HashMap<u64, usize> = HashMap::new();
        let mut groups: HashMap<(&[Goal], Option<usize>, bool), usize> = HashMap::new();
        for (at, attempt) in attempts.iter().enumerate().rev() {
            let Action { goals, outcome, .. } = attempt.action;
            if *outcome == Outcome::Done {
                next_success.extend(goals.iter().map(|goal| (goal.exact, at)));
                continue;
            }
            let reached = |goal: &Goal| {
                [goal.exact, goal.wider].iter().filter_map(|g| next_success.get(g)).min().copied()
            };
            let all_reached =
                goals.iter().map(reached).collect::<Option<Vec<_>>>().and_then(|at| at.into_iter().max());
            let mut soon = (at + 1..attempts.len()).take(RESPELLING_REACH);
            let fix = soon.find(|&later| respells(attempt.action, attempts[later].action)).or(all_reached);
            let group = *groups.entry((goals, fix, *outcome == Outcome::Denied)).or_insert_with(|| {
                failures.push(Failure { last: *attempt, turns: Vec::new(), fix: fix.map(|at| attempts[at]) });
                failures.len() - 1
            });
            failures[group].turns.push(attempt.turn);
        }
        failures.iter_mut().for_each(|failure| failure.turns.reverse());
        failures.reverse();
        failures
    }

    /// Equal for two runs of a call that ended alike, apart from times, addresses and order of lines.
    pub(super) fn outcome_key(&self, call: &Call) -> io::Result<u64> {
        let mut steady = Vec::new();
        let output = self.output(call)?;
        let lines = output.lines().map(|line| fingerprint(without_clock(line.as_bytes(), &mut steady)));
        Ok(lines.fold(u64::from(call.failed()), u64::wrapping_add))
    }

    /// The loops among the calls that are in context.
    pub(super) fn loops(&self) -> io::Result<Vec<Loop<'_>>> {
        let mut by_action: HashMap<u64, Vec<(usize, &Call)>> = HashMap::new();
        for (at, call) in self.calls().filter(|(_, call)| call.result.is_some()) {
            let entry = &self.history.entries[at];
            if entry.in_context {
                by_action.entry(call.key()).or_default().push((entry.turn, call));
            }
        }
        let mut close: Vec<_> = by_action.values().flat_map(|runs| streaks(runs)).flatten().collect();
        // In file order, the results are read back in one pass.
        close.sort_by_key(|(_, call)| call.input.offset);
        let mut by_outcome: HashMap<(u64, u64), Vec<(usize, &Call)>> = HashMap::new();
        for &(turn, call) in close {
            by_outcome.entry((call.key(), self.outcome_key(call)?)).or_default().push((turn, call));
        }
        let as_loop =
            |runs: &[(usize, _)]| Loop { call: runs[0].1, turns: runs.iter().map(|run| run.0).collect() };
        let mut loops: Vec<Loop<'_>> =
            by_outcome.values().flat_map(|runs| streaks(runs)).map(as_loop).collect();
        loops.sort_by_key(|found| (found.turns[0], found.call.input.offset));
        Ok(loops)
    }
}

/// The stretches of `runs` in which every three in a row lie within ten turns.
fn streaks<T>(runs: &[(usize, T)]) -> Vec<&[(usize, T)]> {
    let mut found: Vec<std::ops::Range<usize>> = Vec::new();
    for (at, window) in runs.windows(LOOP_REPEATS).enumerate() {
        if window[LOOP_REPEATS - 1].0.saturating_sub(window[0].0) < LOOP_TURNS {
            match found.last_mut() {
                Some(last) if last.end > at => last.end = at + LOOP_REPEATS,
                _ => found.push(at..at + LOOP_REPEATS),
            }
        }
    }
    found.into_iter().map(|range| &runs[range]).collect()
}

/// `line` without the numbers that differ from run to run: `0.25s`, `12ms`, `10:04:31`, `0x7f3a`, ids.
fn without_clock<'a>(line: &[u8], steady: &'a mut Vec<u8>) -> &'a [u8] {
    steady.clear();
    let mut rest = line;
    while let Some(start) = rest.iter().position(u8::is_ascii_digit) {
        let is_hex = rest[start..].starts_with(b"0x");
        let is_part = |byte: &u8| {
            byte.is_ascii_digit() || b".:".contains(byte) || is_hex && byte.is_ascii_alphanumeric()
        };
        let end = start + rest[start..].iter().take_while(|byte| is_part(byte)).count();
        let (before, number, after) = (&rest[..start], &rest[start..end], &rest[end..]);
        let is_time = after.starts_with(b"s")
            || after.trim_ascii_start().starts_with(b"ms")
            || after.starts_with(b" sec");
        let is_clock = number.len() >= 8 && number[2] == b':' && number[5] == b':';
        let is_thread = before.ends_with(b"' (");
        steady.extend_from_slice(if is_hex || is_time || is_clock || is_thread {
            before
        } else {
            &rest[..end]
        });
        rest = after;
    }
    steady.extend_from_slice(rest);
    steady
}

/// Whether `later` is the command that `failed` was meant to be: under another program's name
/// (`python`, then `python3`), or with a flag that it lacked.
fn respells(failed: &Action, later: &Action) -> bool {
    let Outcome::Failed(status) = failed.outcome else { return false };
    if (failed.kind, later.kind) != (Kind::Command, Kind::Command) {
        return false;
    }
    let [old, new] = [failed, later].map(|action| action.subject.split_whitespace().collect::<Vec<_>>());
    let ran = !matches!(later.outcome, Outcome::Denied | Outcome::Failed(Some(NOT_FOUND)));
    let is_renamed = status == Some(NOT_FOUND)
        && ran
        && (old.len() > 1 && new.ends_with(&old[1..]) || new.ends_with(&old));
    // On a test run, a flag may select other tests than those that failed.
    let is_flagged = later.outcome == Outcome::Done
        && new.len() > old.len()
        && !failed.subject.contains("test")
        && new.iter().filter(|word| old.contains(word) || !word.starts_with('-')).eq(&old)
        && !new.iter().any(|word| matches!(*word, "-h" | "--help" | "--version" | "--dry-run"));
    is_renamed || is_flagged
}

#[cfg(test)]
mod tests {
    use super::*;

    fn steady(line: &str) -> Vec<u8> {
        without_clock(line.as_bytes(), &mut Vec::new()).to_vec()
    }

    #[test]
    fn times_do_not_tell_outcomes_apart_but_counts_and_places_do() {
        assert_eq!(
            steady("10:04:31 3 failed in 0.25s at 0x7f3a"),
            steady("10:05:02 3 failed in 1.5s at 0x11")
        );
        assert_eq!(steady("thread 'a' (96) panicked"), steady("thread 'a' (1204) panicked"));
        assert_ne!(steady("3 failed in 0.25s"), steady("2 failed in 0.25s"));
        assert_ne!(steady("a.rs:10:4: error"), steady("a.rs:11:4: error"));
    }

    #[test]
    fn a_streak_is_three_within_ten_turns() {
        let turns = |turns: &[usize]| -> Vec<usize> {
            let runs: Vec<_> = turns.iter().map(|turn| (*turn, ())).collect();
            streaks(&runs).iter().map(|streak| streak.len()).collect()
        };
        assert_eq!(turns(&[1, 5, 10]), [3]);
        assert_eq!(turns(&[1, 5, 11]), [0; 0]);
        assert_eq!(turns(&[1, 2, 3, 4, 40, 41, 42]), [4, 3]);
    }
}
