//! Runners list a failed test, report on it, and list it again. It is one problem.

use std::collections::VecDeque;

use super::Problem;
use crate::text::{BoundedMap, hash, hash_onto};

/// This many tests wait for their reports. Past that, the oldest is given as it is.
const MAX_WAITING: usize = 2000;
/// Reports come in the order of the list, so only this many of its first names are compared in part.
const REACH: usize = 50;

#[derive(Default)]
pub(super) struct Listed {
    /// The tests that have only been listed so far, each with the parser's hash of its name, or 0.
    waiting: VecDeque<(u64, Problem)>,
    reported: BoundedMap<u32>,
}

impl Listed {
    /// Takes an entry of a list. Gives back one that has waited too long.
    pub fn list(&mut self, key: u64, entry: Problem) -> Option<Problem> {
        if key != 0 && self.reported.get(key).is_some() {
            return None;
        }
        let earlier = self.take(key).filter(|_| entry.message.is_empty());
        self.waiting.push_back((key, earlier.unwrap_or(entry)));
        (self.waiting.len() > MAX_WAITING).then(|| self.waiting.pop_front()).flatten().map(|(_, entry)| entry)
    }

    /// Takes note of a report, which stands for its entry. Says whether it has been given before.
    pub fn report(&mut self, key: u64, report: &Problem) -> bool {
        let Some(name) = &report.name else { return false };
        let names = |waiting: &VecDeque<(u64, Problem)>, is_it: &dyn Fn(&str) -> bool| {
            waiting.iter().take(REACH).position(|(_, entry)| entry.name.as_deref().is_some_and(is_it))
        };
        // A list leaves out the names of the groups around a test.
        let is_own =
            |entry: &str| name.strip_suffix(entry).is_some_and(|rest| rest.is_empty() || rest.ends_with(' '));
        if self.take(key).is_none() {
            names(&self.waiting, &is_own).map(|at| self.waiting.remove(at));
        }
        // A Go test fails because its subtest has.
        let is_parent = |entry: &str| name.strip_prefix(entry).is_some_and(|rest| rest.starts_with('/'));
        names(&self.waiting, &is_parent).map(|at| self.waiting.remove(at));
        for (at, _) in name.match_indices('/') {
            self.reported.bump(hash(&name.as_bytes()[..at]));
        }
        self.reported.bump(key);
        self.reported
            .bump(hash_onto(hash(name.as_bytes()) ^ report.line.unwrap_or(0), report.message.as_bytes()))
            > 1
    }

    /// Whether a test of this name waits for its report.
    pub fn has(&self, name: &[u8]) -> bool {
        self.waiting
            .iter()
            .take(REACH)
            .any(|(_, entry)| entry.name.as_ref().is_some_and(|own| own.as_bytes() == name))
    }

    /// The tests on which no report came.
    pub fn rest(&mut self) -> impl Iterator<Item = Problem> + use<> {
        std::mem::take(&mut self.waiting).into_iter().map(|(_, entry)| entry)
    }

    fn take(&mut self, key: u64) -> Option<Problem> {
        let at = self.waiting.iter().position(|(waiting, _)| key != 0 && *waiting == key)?;
        self.waiting.remove(at).map(|(_, entry)| entry)
    }
}
