//! Hard limits on the output: `--budget`, and an agent client's.

use std::cmp::Reverse;

use super::Rank;
use super::store::Item;
use crate::marker::Closing;
use crate::tokens::estimate_tokens;
use crate::write::clip;
use crate::{ClientLimits, Options};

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
    pub fn room(self, spent: Size, is_content: bool) -> Size {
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

/// Unmarks kept items, from the lowest rank up, until they `fit`. Returns the highest rank that went.
pub(super) fn fit(items: &mut [Item], room: Size, mut fits: impl FnMut(&[Item]) -> bool) -> Option<Rank> {
    let rank = |item: &Item| item.rank.max(item.floor);
    // One long line must not take all the room.
    let longest = room.tokens.min(room.bytes / 4).clamp(clip::BRIEF.into(), u16::MAX.into()) as u16;
    items.iter_mut().for_each(|item| item.limit = item.limit.min(longest));
    let mut kept: Vec<usize> = (0..items.len()).filter(|&index| items[index].keep).collect();
    // Of errors and content the first matter most, and of all else the last.
    let favours_last = |rank| {
        !matches!(
            rank,
            Rank::Context | Rank::Content | Rank::Headline | Rank::Whole | Rank::First | Rank::Warning
        )
    };
    kept.sort_by_key(|&index| {
        let item = &items[index];
        (Reverse(rank(item)), item.order, if favours_last(rank(item)) { !item.group } else { item.group })
    });
    let mut keep_only = |count: usize, items: &mut [Item]| {
        kept.iter().enumerate().for_each(|(position, &index)| items[index].keep = position < count);
        fits(items)
    };
    let fitting = most_that_fit(kept.len().min(room.bytes).min(room.tokens), |count| keep_only(count, items));
    keep_only(fitting, items);
    kept[fitting..].iter().map(|&index| items[index].rank).filter(|&rank| rank < Rank::End).max()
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
