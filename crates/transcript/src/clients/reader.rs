//! What the readers of all clients share.

use crate::commands::purpose::{ran_nothing, shows_failure};
use crate::model::{Action, Body, Call, Entry, History, Kind, Lookup, Outcome};
use crate::source::Record;

/// The shell's statuses after SIGINT and SIGTERM.
const STOPPED: [i64; 2] = [130, 143];

/// Takes the records of one client's transcript, in file order.
pub(crate) trait Reader {
    fn read(&mut self, record: &Record<'_>);
    fn finish(self: Box<Self>) -> History;
}

/// Records how an action ended, given what the client reported. `output` is seldom called.
pub(super) fn set_outcome(action: &mut Action, reported: Outcome, output: impl Fn() -> String) {
    action.outcome = match (reported, action.lookup) {
        // grep's way of saying that nothing matched.
        (Outcome::Failed(Some(1)), _) if action.kind == Kind::Search => Outcome::Done,
        (Outcome::Failed(Some(status)), _) if STOPPED.contains(&status) => Outcome::Inconclusive,
        (Outcome::Failed(Some(1 | 2)), Lookup::Certain)
            if action.kind == Kind::Command && !(action.status_hidden && shows_failure(&output())) =>
        {
            Outcome::Inconclusive
        }
        (Outcome::Failed(Some(1)), Lookup::Possible) if output().trim().is_empty() => Outcome::Inconclusive,
        (Outcome::Done, _) if action.status_hidden && shows_failure(&output()) => Outcome::Failed(None),
        (Outcome::Done, _) if action.is_check() && ran_nothing(&output(), action.status_hidden) => {
            Outcome::Inconclusive
        }
        _ => reported,
    };
}

pub(super) fn from_status(status: i64) -> Outcome {
    if status == 0 { Outcome::Done } else { Outcome::Failed(Some(status)) }
}

/// The latest call with this id among `entries`.
pub(super) fn call_named<'a>(entries: &'a mut [Entry], id: &str) -> Option<&'a mut Call> {
    /// A result follows its call closely, so a stray one does not cost a search of everything.
    const REACH: usize = 2_000;
    entries.iter_mut().rev().take(REACH).find_map(|entry| match &mut entry.body {
        Body::Call(call) if call.id == id => Some(&mut **call),
        _ => None,
    })
}

/// `starts` are separated by `|`.
pub(super) fn starts_with_any(text: &str, starts: &str) -> bool {
    starts.split('|').any(|start| text.trim_start().starts_with(start))
}

pub(super) fn non_empty(text: impl Into<String>) -> Option<String> {
    Some(text.into()).filter(|text| !text.is_empty())
}
