//! Holds the lines of an error or a warning until it ends, and then gives them their ranks.

use super::body::{Body, Parts};
use super::judge::{Ended, Plan};
use super::store::{Item, Texts};
use super::{Rank, Select, parts};
use crate::clip;
use crate::formats::{Class, Part, Start};
use crate::lines::Line;
use crate::text::words;

/// The block that is being read. Its headline is the store's item at `index`.
#[derive(Clone, Copy)]
pub(super) struct Block {
    pub start: Start,
    pub index: usize,
    pub source: u32,
    pub parts: Parts,
}

impl Block {
    #[inline(always)]
    fn body<'a>(&self, items: &'a [Item], texts: &'a Texts) -> Body<'a> {
        Body { items: &items[self.index + 1..], texts, parts: self.parts }
    }

    /// Ranks its lines so far as those of a first error, for a reader who is waiting.
    pub fn rank_as_new(&self, items: &mut [Item], texts: &Texts) {
        let place = self.body(items, texts).place();
        parts::apply(
            Plan::whole(Rank::First, Rank::Whole),
            self.start,
            place,
            &mut items[self.index..],
            texts,
        );
        parts::keep_lead_in(items, self.index);
    }
}

impl Select {
    pub(super) fn open_block(&mut self, line: &Line, start: Start) {
        if start.class == Class::Failure && start.key != 0 {
            self.resolve_test_output(start.key, true);
        }
        self.block = Some(Block {
            start,
            index: self.store.items.len(),
            source: line.source,
            parts: Parts::default(),
        });
        self.store.hold(
            line,
            Rank::Cut,
            if start.class == Class::Warning { clip::PLAIN } else { clip::ERROR },
        );
    }

    /// The first line of an error that is being read, of which nobody knows yet whether it is new.
    pub fn open_error(&self) -> Option<u64> {
        let block = self.block.filter(|block| block.start.class != Class::Warning && self.step.is_none())?;
        Some(self.store.items[block.index].first)
    }

    #[inline(always)]
    pub(super) fn take_body(&mut self, line: &Line, part: Part) {
        match (&mut self.block, part) {
            (_, Part::Noise) => _ = self.store.cut(line),
            (Some(block), _) => {
                block.parts.add(part);
                // A line of code is only known to be one when its caret comes.
                if let (Part::Caret, Some(above)) = (part, self.store.items.last_mut())
                    && above.part == Some(Part::Detail)
                    && words::is_drawing(line.text)
                {
                    above.part = Some(Part::Source);
                }
                let limit =
                    if matches!(part, Part::Message | Part::Value) { clip::ERROR } else { clip::PLAIN };
                self.store.hold(line, Rank::Cut, limit).part = Some(part);
            }
            // Another stream, or a full store, broke into this block. What is left of it stands alone.
            (None, Part::LibraryFrame | Part::LibraryCaller | Part::Trail | Part::Lead) => {
                _ = self.store.cut(line)
            }
            (None, _) => self.open_block(line, Start::new(Class::Error, line.number)),
        }
    }

    pub(super) fn close_block(&mut self, out: &mut Vec<u8>) {
        let Some(block) = self.block.take() else { return };
        let (Block { start, index, .. }, items, texts) = (block, &mut self.store.items, &self.store.texts);
        let body = block.body(items, texts);
        let place = body.place();
        let ended = Ended { start, headline: texts.own(&items[index]), body, place };
        let (plan, key) = self.judge.plan(&ended, &mut self.counts);
        parts::apply(plan, start, place, &mut items[index..], texts);
        items[index].key = key;
        if start.class != Class::Warning && plan.headline > Rank::Cut {
            self.seen.last_verdict = items[items.len() - 1].last;
        }
        if plan.rest >= Rank::Warning && !start.fenced && start.class != Class::Logged && self.step.is_none()
        {
            parts::keep_lead_in(items, index);
        }
        if plan.headline >= Rank::Headline {
            (self.seen.has_errors, self.seen.last_trouble) = (true, items[index].first);
            if self.step.is_none() && self.test_output.is_empty() {
                self.settle(out);
            }
        }
    }
}
