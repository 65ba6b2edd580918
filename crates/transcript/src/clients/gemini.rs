//! Gemini CLI: a message is written again whenever it changes, and other lines patch the list.
//! Older versions write one document that holds the whole list.

use std::collections::HashMap;

use super::reader::{Reader, call_named, non_empty, set_outcome, starts_with_any};
use super::tools;
use crate::model::{Body, Call, Entry, History, Outcome, Usage};
use crate::source::Record;
use crate::source::json::{Json, Object};
use crate::text::fingerprint;

/// How the client starts the text that it sends in the user's name.
const NOT_TYPED: &str = "<session_context>|<hook_context>|System: |Here is the user's editor context|\
    Here is a summary of changes in the user's editor context";
const SUMMARY_START: &str = "<state_snapshot>";

pub(crate) fn wrote(record: &Object<'_>) -> bool {
    record.get("sessionId").is_present() && record.get("projectHash").is_present()
        || record.string("type") == "gemini" && record.get("id").is_present()
}

/// Splits a shell result into the output and the lines that the client puts after it.
fn split_tail(result: &str) -> (&str, &str) {
    let inner = result.strip_prefix("<untrusted_context>\n").unwrap_or(result);
    let Some(inner) = inner.strip_prefix("Output: ") else { return (result, "") };
    let trailer = "</untrusted_context>|Process Group PGID: |Background PIDs: |Signal: |Exit Code: ";
    let tail = inner.split_inclusive('\n').rev().take_while(|line| starts_with_any(line, trailer));
    inner.split_at(inner.len() - tail.map(str::len).sum::<usize>())
}

pub(crate) fn command_output(result: &str) -> &str {
    split_tail(result).0
}

#[derive(Default)]
struct Message {
    entries: Vec<Entry>,
    /// A compression took it out of the context.
    is_removed: bool,
}

#[derive(Default)]
pub(crate) struct Session {
    history: History,
    messages: Vec<Message>,
    by_id: HashMap<u64, usize>,
}

impl Reader for Session {
    fn read(&mut self, record: &Record<'_>) {
        let fields = &record.fields;
        self.message(record, fields);

        let list = fields.object("$set").get("messages").or(fields.get("messages"));
        if list.is_array() {
            self.messages.iter_mut().for_each(|message| message.is_removed = true);
            list.items().iter().for_each(|message| self.message(record, &message.object()));
        }
        let patch = fields.object("$patch");
        for update in patch.get("updates").items() {
            self.replace_results(record, update.object().get("content"));
        }
        for id in patch.get("removeIds").items() {
            if let Some(at) = self.place_of(id) {
                self.messages[at].is_removed = true;
            }
        }
        if let Some(at) = self.place_of(fields.get("$rewindTo")) {
            let dropped = self.messages.drain(at..).flat_map(|message| message.entries);
            self.history.abandoned_calls += dropped.filter(|entry| entry.call().is_some()).count();
            self.by_id.retain(|_, place| *place < at);
        }
    }

    fn finish(self: Box<Self>) -> History {
        let mut history = self.history;
        for message in self.messages {
            for entry in message.entries {
                history.compactions += usize::from(matches!(entry.body, Body::Summary(_)));
                history.entries.push(Entry { in_context: !message.is_removed, ..entry });
            }
        }
        history
    }
}

impl Session {
    fn place_of(&self, id: Json<'_>) -> Option<usize> {
        self.by_id.get(&fingerprint(id.string())).copied().filter(|_| id.is_present())
    }

    fn message(&mut self, record: &Record<'_>, message: &Object<'_>) {
        let entries = match &*message.string("type") {
            "user" => self.user(record, message),
            "gemini" => self.response(record, message),
            _ => return,
        };
        let new = Message { entries: entries.into_iter().map(Entry::new).collect(), is_removed: false };
        match self.place_of(message.get("id")) {
            Some(at) => self.messages[at] = new,
            None => {
                self.by_id.insert(fingerprint(message.string("id")), self.messages.len());
                self.messages.push(new);
            }
        }
    }

    fn user(&mut self, record: &Record<'_>, message: &Object<'_>) -> Vec<Body> {
        // `content` also holds the files that the prompt named with @.
        let content = message.get("displayContent").or(message.get("content"));
        let (mut bodies, mut is_attached) = (Vec::new(), false);
        for part in text_parts(content) {
            let (span, text) = (record.span(part), part.string());
            is_attached |= starts_with_any(&text, "--- Content from referenced files ---");
            if text.starts_with("<session_context>") && self.history.directory.is_none() {
                let listed =
                    text.split_once("Workspace Directories").and_then(|(_, rest)| rest.lines().nth(1));
                self.history.directory =
                    listed.and_then(|line| non_empty(line.trim_start_matches([' ', '-'])));
            }
            bodies.push(match text {
                _ if text.trim_start().starts_with(SUMMARY_START) => Body::Summary(span),
                _ if is_attached || starts_with_any(&text, NOT_TYPED) => Body::Injected(span),
                _ => Body::Prompt(span),
            });
        }
        bodies
    }

    fn response(&self, record: &Record<'_>, message: &Object<'_>) -> Vec<Body> {
        let usage = message.object("tokens");
        let [input, output] = ["input", "output"].map(|key| usage.get(key).count().unwrap_or(0));
        let mut bodies = vec![Body::Response(Usage { input, output })];
        bodies.extend(text_parts(message.get("content")).map(|text| Body::Reply(record.span(text))));
        for call in message.get("toolCalls").items() {
            let call = call.object();
            let (tool, input, result) =
                (call.string("name").into_owned(), call.get("args"), call.get("result"));
            let mut action =
                tools::action(&tool, input, self.history.directory.as_deref().unwrap_or_default());
            let text = if tool == "run_shell_command" { result.content().text } else { String::new() };
            let status =
                split_tail(&text).1.lines().find_map(|line| line.strip_prefix("Exit Code: ")?.parse().ok());
            let outcome = match &*call.string("status") {
                "cancelled" => Outcome::Denied,
                "error" if result.0.contains("denied by policy") => Outcome::Denied,
                "error" => Outcome::Failed(status),
                _ if status.is_some_and(|status| status != 0) => Outcome::Failed(status),
                _ => Outcome::Done,
            };
            // The client writes "(empty)" for no output.
            set_outcome(&mut action, outcome, || command_output(&text).replacen("(empty)", "", 1));
            let call = Call::new(call.string("id").into_owned(), tool, record.span(input), action);
            let result = result.is_present().then(|| record.span(result));
            bodies.push(Body::Call(Box::new(Call { result, ..call })));
        }
        bodies
    }

    /// The client shortens old results in place.
    fn replace_results(&mut self, record: &Record<'_>, content: Json<'_>) {
        for part in content.items() {
            let id = part.object().object("functionResponse").string("id");
            let mut messages = self.messages.iter_mut().rev();
            if !id.is_empty()
                && let Some(call) = messages.find_map(|message| call_named(&mut message.entries, &id))
            {
                call.result = Some(record.span(part));
            }
        }
    }
}

/// The strings of a message's content that are text for a reader.
fn text_parts(content: Json<'_>) -> impl Iterator<Item = Json<'_>> {
    let parts = if content.is_array() { content.items() } else { vec![content] };
    let texts = parts.into_iter().filter_map(|part| {
        let fields = part.object();
        (!fields.get("thought").is_true()).then(|| fields.get("text").or(part))
    });
    texts.filter(|text| text.0.starts_with('"') && text.0.len() > 2)
}
