//! The floor under the parser: a small, fixed search for lines that plainly state an error.
//!
//! It knows no tool and sees every line. Each distinct hit is shown or counted, whatever the parser made of it.

mod search;
mod stated;

pub(crate) use search::Search;
pub(crate) use stated::{Rank, is_passed, rank};

use crate::text::template::{Template, fixed_words};
use crate::text::{BoundedMap, Memo, hash_onto};

/// What is known of a line that states an error.
#[derive(Clone, Copy)]
pub(crate) struct Hit {
    /// The same for lines that differ only in times, ids and numbers.
    pub key: u32,
    /// The same for lines that start alike. One of each family is shown before a second of any.
    pub family: u16,
    pub rank: Rank,
    pub is_first: bool,
}

/// Remembers the errors so far.
#[derive(Default)]
pub(crate) struct Guard {
    /// For each, the last step that had it.
    seen: BoundedMap<u32>,
    step: u32,
    template: Template,
    ranks: Memo<Option<Rank>>,
}

impl Guard {
    /// How surely a line that has a needle states an error.
    pub fn rank(&mut self, text: &[u8]) -> Option<Rank> {
        self.ranks.of(text, stated::rank_of_drawings)
    }

    pub fn hit(&mut self, text: &[u8], rank: Rank) -> Hit {
        self.template.read(text);
        let key = self.template.hash;
        let mut is_first = false;
        let step = self.seen.entry(key, || {
            is_first = true;
            self.step
        });
        is_first |= std::mem::replace(step, self.step) != self.step;
        let family = if is_first { fixed_words(text).take(3).fold(0, hash_onto) } else { 0 };
        Hit { key: key as u32, family: family as u16, rank, is_first }
    }

    pub fn has_seen(&mut self, text: &[u8]) -> bool {
        self.template.read(text);
        self.seen.get(self.template.hash).is_some()
    }

    /// A step that may have failed shows its own errors, whatever an earlier one had.
    pub fn start_step(&mut self) {
        self.step += 1;
    }
}
