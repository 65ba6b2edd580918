//! Ties the calls that poll a background command to that command.

use std::collections::HashMap;

use super::reader::call_named;
use crate::model::{Call, Entry, Kind, Outcome};

/// How many of a command's earlier results a poll refers to.
const MAX_EARLIER_RESULTS: usize = 32;

#[derive(Default)]
pub(super) struct Polls {
    /// For each of the client's process ids, the latest call that gave output of it.
    latest: HashMap<String, String>,
}

impl Polls {
    pub fn started(&mut self, process: &str, call_id: &str) {
        self.latest.insert(process.to_owned(), call_id.to_owned());
    }

    /// The call that speaks for `process`.
    pub fn latest<'a>(&self, entries: &'a mut [Entry], process: &str) -> Option<&'a mut Call> {
        call_named(entries, self.latest.get(process)?)
    }

    /// Makes the call `poll_id` stand for the command behind `process`, if that is known.
    pub fn tie(&mut self, entries: &mut [Entry], process: &str, poll_id: &str) -> Option<()> {
        let previous = self.latest(entries, process)?;
        let mut action = previous.actions[0].clone();
        let skipped = previous.earlier_results.len().saturating_sub(MAX_EARLIER_RESULTS);
        let results = previous.earlier_results[skipped..].iter().copied().chain(previous.result).collect();
        previous.actions[0].outcome = Outcome::Polled;

        if action.kind == Kind::Read {
            (action.kind, action.reads) = (Kind::Command, Vec::new());
        }
        let poll = call_named(entries, poll_id)?;
        (poll.actions, poll.earlier_results) = (vec![action], results);
        self.started(process, poll_id);
        Some(())
    }
}
