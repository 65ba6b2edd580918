//! Where the model went round in circles.

use std::collections::HashMap;
use std::io;

use crate::conversation::Conversation;
use crate::model::Call;
use crate::text::fingerprint;

const LOOP_REPEATS: usize = 3;
const LOOP_TURNS: usize = 10;

/// The same action with the same outcome, three times or more, each three within ten turns.
pub(crate) struct Loop<'a> {
    pub call: &'a Call,
    pub turns: Vec<usize>,
}

impl Conversation {
    /// Equal for two runs of a call that ended alike, apart from times, addresses and order of lines.
    pub(crate) fn outcome_key(&self, call: &Call) -> io::Result<u64> {
        let mut steady = Vec::new();
        let output = self.output(call)?;
        let lines = output.lines().map(|line| fingerprint(without_clock(line.as_bytes(), &mut steady)));
        Ok(lines.fold(u64::from(call.failed()), u64::wrapping_add))
    }

    /// The loops among the calls that are in context.
    pub(crate) fn loops(&self) -> io::Result<Vec<Loop<'_>>> {
        let mut by_action: HashMap<u64, Vec<(usize, &Call)>> = HashMap::new();
        for (at, call) in self.calls().filter(|(_, call)| call.result.is_some()) {
            let entry = &self.history.entries[at];
            // Waiting for a command is no loop.
            if entry.in_context && (call.failed() || !call.is_partial()) {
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
        let is_volatile = is_hex || is_time || is_clock || is_thread;
        steady.extend_from_slice(if is_volatile { before } else { &rest[..end] });
        rest = after;
    }
    steady.extend_from_slice(rest);
    steady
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
