//! Reads each client's records into a [`History`].

mod claude;
mod codex;
mod gemini;
mod shell;
mod tools;

use std::borrow::Cow;

use memchr::memmem;

use super::json::Object;
use super::model::{Action, Body, Call, Client, Entry, History, Kind, Outcome};
use super::source::Record;

/// Takes the records of one client's transcript, in file order.
pub(super) trait Reader {
    fn read(&mut self, record: &Record<'_>);
    fn finish(self: Box<Self>) -> History;
}

/// The client that writes records like this one, and a reader for them.
pub(super) fn recognise(record: &Object<'_>) -> Option<(Client, Box<dyn Reader>)> {
    if claude::wrote(record) {
        Some((Client::Claude, Box::<claude::Tree>::default()))
    } else if codex::wrote(record) {
        Some((Client::Codex, Box::<codex::Rollout>::default()))
    } else if gemini::wrote(record) {
        Some((Client::Gemini, Box::<gemini::Session>::default()))
    } else {
        None
    }
}

/// A command's own output, without what the client wraps around it.
pub(super) fn command_output(client: Client, result: &str) -> Cow<'_, str> {
    match client {
        Client::Claude => claude::exit_status(result).map_or(result, |(_, output)| output).into(),
        Client::Codex => codex::command_output(result),
        Client::Gemini => gemini::command_output(result).into(),
    }
}

/// The human's own words in a prompt, without what the client wraps around them.
pub(super) fn typed_text(client: Client, prompt: String) -> String {
    match client {
        Client::Claude => claude::typed_text(prompt),
        Client::Codex | Client::Gemini => prompt,
    }
}

/// How a shell command or other call ended, given its status and its output as JSON source.
fn settle(action: &mut Action, reported: Outcome, output: &str) {
    action.outcome = match reported {
        // grep's way of saying that nothing matched.
        Outcome::Failed(Some(1)) if action.kind == Kind::Search => Outcome::Done,
        Outcome::Done if action.status_hidden && shows_failure(output) => Outcome::Failed(None),
        _ => reported,
    };
}

/// Whether `output`, which is JSON source, holds a tool's own verdict of failure.
fn shows_failure(output: &str) -> bool {
    const SIGNS: &str = "test result: FAILED|error[E|error: could not compile|Traceback (most recent call last)|\
        \\nFAIL|\"FAIL|npm error|npm ERR!|: error TS|: error: |: *** [";
    let places = |sign| memmem::find_iter(output.as_bytes(), sign);
    let is_counted =
        |at: usize| output[..at].bytes().rev().take_while(u8::is_ascii_digit).any(|digit| digit != b'0');
    SIGNS.split('|').any(|sign| places(sign).next().is_some())
        || [" failed,", " failed in ", " failed |", " failing\\n"]
            .into_iter()
            .flat_map(places)
            .any(is_counted)
}

/// The latest call with this id among `entries`.
fn call_named<'a>(entries: &'a mut [Entry], id: &str) -> Option<&'a mut Call> {
    /// A result follows its call closely, so a stray one does not cost a search of everything.
    const REACH: usize = 2_000;
    entries.iter_mut().rev().take(REACH).find_map(|entry| match &mut entry.body {
        Body::Call(call) if call.id == id => Some(&mut **call),
        _ => None,
    })
}

fn starts_with_any(text: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| text.trim_start().starts_with(start))
}

fn non_empty(text: impl Into<String>) -> Option<String> {
    Some(text.into()).filter(|text| !text.is_empty())
}
