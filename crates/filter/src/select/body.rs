//! The lines under a block's headline, by their parts.

use super::store::{Item, Texts};
use crate::formats::Part;
use crate::text::place;

/// A set of parts.
#[derive(Clone, Copy, Default)]
pub(super) struct Parts(u16);

impl Parts {
    pub const fn of(mut parts: &[Part]) -> Parts {
        let mut bits = 0;
        while let [part, rest @ ..] = parts {
            (bits, parts) = (bits | 1 << *part as u16, rest);
        }
        Parts(bits)
    }

    #[inline(always)]
    pub fn add(&mut self, part: Part) {
        self.0 |= 1 << part as u16;
    }

    #[inline(always)]
    pub fn has(self, part: Part) -> bool {
        self.0 & 1 << part as u16 != 0
    }

    #[inline(always)]
    pub fn has_any(self, others: Parts) -> bool {
        self.0 & others.0 != 0
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }
}

#[derive(Clone, Copy)]
pub(super) struct Body<'a> {
    pub items: &'a [Item],
    pub texts: &'a Texts,
    /// The parts that its lines came as, which spares most searches.
    pub parts: Parts,
}

impl<'a> Body<'a> {
    pub fn text(self, index: usize) -> &'a [u8] {
        self.texts.own(&self.items[index])
    }

    /// The text of each line that is one of the `wanted` parts.
    #[inline(always)]
    pub fn texts_of(self, wanted: Parts) -> impl Iterator<Item = &'a [u8]> {
        let items = if self.parts.has_any(wanted) { self.items } else { &[] };
        items
            .iter()
            .filter(move |item| item.part.is_some_and(|part| wanted.has(part)))
            .map(|item| self.texts.own(item))
    }

    /// The line that best says where: the place itself, or else the user's innermost frame.
    #[inline]
    pub fn place(self) -> Option<usize> {
        let first = |part| self.items.iter().position(|item| item.part == Some(part));
        let last = |part| self.items.iter().rposition(|item| item.part == Some(part));
        let is_placed_message = |item: &Item| {
            matches!(item.part, Some(Part::Message | Part::Value))
                && place::leading(self.texts.own(item)).is_some()
        };
        match self.parts {
            parts if parts.is_empty() => None,
            parts if parts.has(Part::Place) => first(Part::Place),
            parts if parts.has(Part::Caller) => last(Part::Caller),
            parts if parts.has(Part::Frame) => first(Part::Frame),
            _ => self.items.iter().position(is_placed_message).or_else(|| last(Part::LibraryCaller)),
        }
    }
}
