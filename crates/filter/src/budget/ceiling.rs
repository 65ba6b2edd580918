//! Hard limits on the output: `--budget`, and an agent client's.

use crate::options::{ClientLimits, Options};
use crate::render::marker::Closing;
use crate::text::tokens::estimate_tokens;

/// An amount of output.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Size {
    pub bytes: usize,
    pub tokens: usize,
}

impl Size {
    pub fn of(text: &[u8]) -> Size {
        Size { bytes: text.len(), tokens: estimate_tokens(text) }
    }

    pub fn holds(self, text: &[u8]) -> bool {
        text.len() <= self.bytes && (self.tokens >= 2 * text.len() || estimate_tokens(text) <= self.tokens)
    }

    pub fn plus(self, other: Size) -> Size {
        Size { bytes: self.bytes + other.bytes, tokens: self.tokens + other.tokens }
    }

    fn minus(self, other: Size) -> Size {
        Size {
            bytes: self.bytes.saturating_sub(other.bytes),
            tokens: self.tokens.saturating_sub(other.tokens),
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Ceiling {
    budget: Option<usize>,
    client: Option<ClientLimits>,
}

impl Ceiling {
    pub fn new(options: &Options) -> Option<Ceiling> {
        let Options { budget, client, .. } = *options;
        (budget.is_some() || client.is_some()).then_some(Ceiling { budget, client })
    }

    /// All that may still be written. Content is held to the client's limit for a command that succeeds.
    fn room(self, spent: Size, is_content: bool) -> Size {
        let limit = self.limit(is_content);
        let room = limit.minus(spent);
        // What passed raw before the input proved to be a log must not crowd out the log's end.
        Size { bytes: room.bytes.max(limit.bytes / 2), ..room }
    }

    /// What may be written last but for the closing line.
    pub fn room_at_the_end(self, spent: Size, is_content: bool) -> Size {
        self.room(spent, is_content).minus(Size { bytes: Closing::MAX_BYTES, tokens: Closing::MAX_TOKENS })
    }

    /// What may be written while the input is still open.
    pub fn room_for_now(self, spent: Size, is_content: bool) -> Size {
        let limit = self.limit(is_content);
        // Under a small budget, the closing line and a summary need all of it.
        let tokens = (limit.tokens / 2).min(limit.tokens.saturating_sub(3 * Closing::MAX_TOKENS));
        Size { bytes: limit.bytes / 2, tokens }.minus(spent)
    }

    /// No output within the ceiling has more bytes than about this.
    pub fn most_bytes(self) -> usize {
        let limit = self.limit(true);
        limit.bytes.min(limit.tokens.saturating_mul(8))
    }

    fn limit(self, is_content: bool) -> Size {
        // The client adds a few words of its own, such as the exit code.
        let bytes =
            self.client.map(|client| if is_content { client.success_bytes } else { client.failure_bytes });
        Size {
            bytes: bytes.map_or(usize::MAX, |bytes| bytes - bytes / 50),
            tokens: self.budget.unwrap_or(usize::MAX),
        }
    }
}

/// The largest count up to `most` that `fits`, given that fewer always do.
pub(crate) fn most_that_fit(most: usize, mut fits: impl FnMut(usize) -> bool) -> usize {
    let (mut fitting, mut too_many) = (0, most + 1);
    while too_many - fitting > 1 {
        let middle = if too_many > most { most } else { fitting.midpoint(too_many) };
        if fits(middle) { fitting = middle } else { too_many = middle }
    }
    fitting
}
