//! JSON documents: all keys, the errors and odd records, and the ends of long arrays.
//!
//! Markers stand bare, so that no program takes a cut document for the original.
//!
//! As bytes arrive, they are [`parse`]d to [`build`] a flat [`tree`]. When that grows large, and at the end, it is
//! [`prune`]d, with the help of the [`counts`] of the values so far.

mod build;
mod counts;
mod parse;
mod prune;
mod tree;

use build::Builder;
use parse::Parser;
use prune::Detail;

use super::{Document, Fed};
use crate::budget::ceiling::{Size, most_that_fit};
use crate::options::{Level, Options};
use crate::render::marker::{self, Closing};
use crate::types::Type;

pub(super) struct Json {
    parser: Parser,
    level: Level,
    fills_budget: bool,
    /// The document has been written, so whatever follows is other text.
    is_written: bool,
}

impl Json {
    pub fn new(options: &Options) -> Json {
        let budget = options.budget.filter(|_| options.level != Level::Hard);
        let parser = Parser::new(Builder::new(options.keep.clone(), budget));
        Json { parser, level: options.level, fills_budget: budget.is_some(), is_written: false }
    }

    /// The tokens that arrays and strings may take, and that keys may take before they are cut too.
    fn allowances(&self) -> (usize, usize) {
        match self.level {
            Level::Light => (20_000, 50_000),
            Level::Normal => (2_000, 12_000),
            Level::Hard => (500, 1_000),
        }
    }

    /// The document with this much detail, and whether it has markers.
    fn print(&self, detail: Detail) -> (Vec<u8>, bool) {
        let (builder, mut text) = (&self.parser.builder, Vec::new());
        let is_cut = prune::pruned(&builder.tree, &builder.counts, detail).print(&mut text);
        text.push(b'\n');
        if !self.parser.is_complete() {
            marker::write(&mut text, format_args!("the JSON breaks off here"));
            text.push(b'\n');
        }
        (text, is_cut)
    }

    /// The most detail that the level allows and `room` holds.
    fn detail_for_level(&self, room: Size) -> Detail {
        let (for_values, for_keys) = self.allowances();
        // The first step keeps a share of each array, which means nothing once the middle of one is gone.
        let steps = &Detail::STEPS[self.parser.builder.has_pruned.into()..];
        let fitting = steps.windows(2).find(|pair| {
            let tokens = if pair[1].keeps_all_keys() { for_values } else { for_keys };
            Size { tokens: tokens.min(room.tokens), ..room }.holds(&self.print(pair[0]).0)
        });
        fitting.map_or(Detail::NONE, |pair| pair[0])
    }

    /// The first step that `room` holds, with as much more of each kind of detail as then fits.
    fn detail_to_fill(&self, room: Size) -> Detail {
        let fits = |detail: Detail| room.holds(&self.print(detail).0);
        let step = Detail::STEPS[1..].iter().copied().find(|&step| fits(step)).unwrap_or(Detail::NONE);
        let most = room.tokens.saturating_mul(8).min(self.parser.builder.tree.size());
        Detail::WIDENINGS
            .iter()
            .fold(step, |detail, widen| widen(detail, most_that_fit(most, |more| fits(widen(detail, more)))))
    }
}

impl Document for Json {
    fn content_type(&self) -> Type {
        Type::JSON
    }

    fn feed(&mut self, input: &[u8]) -> Fed {
        self.parser.feed(input).map_or(Fed::All, Fed::Foreign)
    }

    fn end(&mut self) -> Option<Vec<u8>> {
        (!self.parser.is_complete()).then(Vec::new)
    }

    fn is_certain(&self) -> bool {
        self.parser.builder.tree.nodes.len() > 2 || self.is_written
    }

    fn can_be_written(&self) -> bool {
        self.parser.is_complete() && !self.is_written
    }

    fn write(&mut self, room: Option<Size>, out: &mut Vec<u8>) -> Closing {
        if std::mem::replace(&mut self.is_written, true) {
            return Closing::default();
        }
        self.parser.builder.measure_open_containers();
        let room = room.unwrap_or(Size { bytes: usize::MAX, tokens: usize::MAX });
        let detail = if self.fills_budget { self.detail_to_fill(room) } else { self.detail_for_level(room) };
        let (text, is_cut) = self.print(detail);
        let fits = room.holds(&text);
        out.extend_from_slice(if fits { &text } else { &[] });
        Closing { trimmed: is_cut || !fits || !self.parser.is_complete(), ..Closing::default() }
    }
}
