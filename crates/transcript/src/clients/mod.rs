//! Reads each client's records into a [`History`].

mod claude;
mod codex;
mod gemini;
mod polls;
mod queue;
mod reader;
mod tools;

use std::borrow::Cow;

use self::reader::Reader;
use crate::model::Client;
use crate::source::json::Object;

/// The client that writes records like this one, and a reader for them.
pub(crate) fn recognise(record: &Object<'_>) -> Option<(Client, Box<dyn Reader>)> {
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
pub(crate) fn command_output(client: Client, result: &str) -> Cow<'_, str> {
    match client {
        Client::Claude => claude::command_output(result).into(),
        Client::Codex => codex::command_output(result),
        Client::Gemini => gemini::command_output(result).into(),
    }
}

/// The human's own words in a prompt, without what the client wraps around them.
pub(crate) fn typed_text(client: Client, prompt: String) -> String {
    match client {
        Client::Claude => claude::typed_text(prompt),
        Client::Codex => codex::typed_text(prompt),
        Client::Gemini => prompt,
    }
}
