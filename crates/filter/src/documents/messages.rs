//! What a tool says of its own troubles amid its results. They are set apart, and shown before any result is.

use crate::render::marker;

/// Past this many, a message is held only if its cause is new. Past twice this, all are only counted.
const MAX_MESSAGES: usize = 25;

#[derive(Default)]
pub(super) struct Messages {
    held: Vec<Message>,
    counted: u64,
}

struct Message {
    text: Vec<u8>,
    /// An earlier one has the same cause.
    is_repeat: bool,
}

/// The `Permission denied` of `grep: ./a: Permission denied`.
fn cause(text: &[u8]) -> &[u8] {
    memchr::memmem::rfind(text, b": ").map_or(text, |at| &text[at..])
}

impl Messages {
    pub fn add(&mut self, text: &[u8]) {
        let is_repeat = self.held.iter().any(|message| cause(&message.text) == cause(text));
        if self.held.len() < MAX_MESSAGES * if is_repeat { 1 } else { 2 } {
            self.held.push(Message { text: text.to_vec(), is_repeat });
        } else {
            self.counted += 1;
        }
    }

    pub fn len(&self) -> usize {
        self.held.len()
    }

    /// Writes `count` of them, one of each cause before any repeat, and the number of the others.
    pub fn write(&self, count: usize, out: &mut Vec<u8>) {
        let causes = self.held.iter().filter(|message| !message.is_repeat).count().min(count);
        let mut left = [causes, count - causes];
        for Message { text, is_repeat } in &self.held {
            let left = &mut left[usize::from(*is_repeat)];
            if *left > 0 {
                *left -= 1;
                out.extend_from_slice(text);
                out.push(b'\n');
            }
        }
        let more = self.counted + (self.held.len() - count) as u64;
        if more > 0 {
            marker::write(out, format_args!("{more} more messages"));
            out.push(b'\n');
        }
    }
}
