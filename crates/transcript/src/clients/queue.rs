//! What the user types into Claude Code while the model works.
//!
//! Every version records `enqueue`, and then `dequeue` or `remove` as the message is handed over. Only
//! some record the message itself again, so each is held here until it is clear that none will follow.

use crate::source::Span;
use crate::source::json::Object;

/// More than anyone types ahead. It bounds the searches.
const MAX_QUEUED: usize = 100;

struct Message {
    span: Span,
    text: String,
    is_delivered: bool,
}

#[derive(Default)]
pub(super) struct Queue(Vec<Message>);

impl Queue {
    /// Takes a `queue-operation` record, whose `content` lies at `span`.
    pub fn operate(&mut self, record: &Object<'_>, span: Span) {
        let text = record.get("content").content().text.trim().to_owned();
        let waiting = || (0..self.0.len()).filter(|&at| !self.0[at].is_delivered);
        let named = waiting().find(|&at| text.is_empty() || self.0[at].text == text);
        match (&*record.string("operation"), named) {
            ("enqueue", _) => self.0.push(Message { span, text, is_delivered: false }),
            // The user took it back, to edit or to drop it.
            ("popAll", _) => self.0.retain(|message| message.is_delivered),
            ("popOne", Some(_)) => _ = self.0.pop(),
            ("remove", Some(at)) if record.string("reason") == "pulled_back" => _ = self.0.remove(at),
            ("dequeue" | "remove", Some(at)) => self.0[at].is_delivered = true,
            _ => {}
        }
        self.0.truncate(MAX_QUEUED);
    }

    /// Forgets the messages that `text`, from a record of its own, repeats. It may join several, or be a part of one.
    pub fn recorded(&mut self, text: &str) {
        let text = text.trim();
        let overlaps = |queued: &str| text.contains(queued) || !text.is_empty() && queued.contains(text);
        self.0.retain(|message| message.text != text && !(message.is_delivered && overlaps(&message.text)));
    }

    /// Takes out the messages that the model has had or, at the end, all. Commands for the client go.
    pub fn take(&mut self, all: bool) -> Vec<(Span, String)> {
        let is_command = |text: &str| {
            let name = text.strip_prefix('/').and_then(|rest| rest.split_whitespace().next());
            text.starts_with('!') || name.is_some_and(|name| !name.contains(['/', '.']))
        };
        let taken = self.0.extract_if(.., |message| all || message.is_delivered);
        taken.filter(|it| !is_command(&it.text)).map(|it| (it.span, it.text)).collect()
    }
}
