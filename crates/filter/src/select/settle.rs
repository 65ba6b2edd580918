//! Settles the store: chooses, writes, and lets go.

use super::choose::{choose, keep_free, keep_headings, keep_last_neighbours, keep_paid, through_last_kept};
use super::store::{Item, Tie};
use super::{Rank, Select};
use crate::ceiling::Size;

/// If more items than this follow the last that was written, those that are cut give up their text.
const MAX_LEFT_OVER: usize = 16;

impl Select {
    /// Writes the held lines up to the last one that is kept, while the input is still open.
    pub(super) fn settle(&mut self, out: &mut Vec<u8>) {
        if self.is_holding_back {
            return;
        }
        let bidders = keep_free(&mut self.store.items, self.purse.left());
        let mut bill = None;
        if !bidders.is_empty() {
            let offered = if self.step.is_some() { *self.purse.left() } else { self.purse.for_now() };
            let (_, unspent) = bill.insert((offered, offered));
            keep_paid(&mut self.store.items, bidders, &self.store.texts, unspent);
        }
        keep_headings(&mut self.store.items, false);
        let count = through_last_kept(&self.store.items);
        if !self.fits_for_now(&self.store.items[..count]) {
            self.is_holding_back = true;
            return;
        }
        self.writer.write(&self.store.items[..count], &self.store.texts, &self.counts, out);
        self.store.forget(count);
        self.test_output.clear();
        if self.store.items.len() > MAX_LEFT_OVER {
            self.store.thin(0);
        }
        if let Some((offered, unspent)) = &bill {
            self.purse.pay(offered, unspent);
        }
        self.purse.refill(self.writer.books().offset);
        if let Some(step) = &mut self.step {
            step.index = 0;
        }
    }

    /// Marks the items that the end of the input would keep.
    pub(super) fn mark_for_the_end(&mut self) {
        choose(&mut self.store.items, &self.store.texts, self.purse.for_the_end());
        keep_headings(&mut self.store.items, false);
    }

    /// Shows a waiting reader every held line that could still be kept, and an open block. If
    /// `through_all`, an unfinished line is to follow, so no line may stay behind.
    pub fn preview(&mut self, through_all: bool, out: &mut Vec<u8>) -> bool {
        if self.step.is_some() || self.is_holding_back {
            return false;
        }
        let mut items = self.store.items[..self.hunk.unwrap_or(self.store.items.len())].to_vec();
        if let Some(block) = self.block {
            block.rank_as_new(&mut items, &self.store.texts);
            if let Some(last) = items.last_mut().filter(|last| through_all && last.part.is_some()) {
                last.floor = Rank::Detail;
            }
        }
        for item in items.iter_mut().filter(|item| item.tie == Tie::TestOutput) {
            item.floor = Rank::Detail;
        }
        choose(&mut items, &self.store.texts, self.purse.for_the_end());
        let count = if through_all { items.len() } else { through_last_kept(&items) };
        keep_last_neighbours(&mut items, super::ending::LAST_LINES - usize::from(through_all));
        keep_headings(&mut items[..count], through_all);
        let fits = self.fits_for_now(&items[..count]);
        if fits {
            self.writer.write(&items[..count], &self.store.texts, &self.counts, out);
        }
        if fits && through_all {
            self.store.seal();
        }
        fits
    }

    fn fits_for_now(&self, items: &[Item]) -> bool {
        self.room_for_now().is_none_or(|room| self.fits(items, room))
    }

    pub(super) fn fits(&self, items: &[Item], room: Size) -> bool {
        let least_bytes =
            items.iter().filter(|item| item.keep && item.first > self.writer.books().shown_through).count();
        least_bytes <= room.bytes.min(room.tokens)
            && room.holds(&self.writer.trial(items, &self.store.texts, &self.counts))
    }

    /// Whether this is a diff or a git log, rather than the log of something that may have failed.
    pub(super) fn is_content(&self) -> bool {
        self.seen.has_content && !self.seen.has_errors
    }

    /// Empties a full store by writing if it may, and by forgetting the lowest ranks if it may not.
    pub fn make_room(&mut self, out: &mut Vec<u8>) {
        let is_overfull = self.store.load() > 2 * self.store_limit;
        if self.hunk.is_some() && self.store.load() > self.store_limit && !is_overfull {
            return;
        }
        self.close_hunk(false);
        self.close_block(out);
        self.test_output.clear();
        if self.step.is_none() {
            self.settle(out);
        }
        // What may not be written yet first gives up the lines that would be cut. Then it is written after all.
        // If a ceiling forbids even that, it is cut down to what the ceiling has room for.
        if self.is_half_full() {
            self.mark_for_the_end();
            self.thin_marked();
        }
        if self.is_half_full() {
            self.settle(out);
        }
        if self.is_half_full() {
            self.mark_for_the_end();
            self.fit_to_ceiling();
            self.thin_marked();
        }
    }

    fn is_half_full(&self) -> bool {
        self.store.load() > self.store_limit / 2
    }

    fn thin_marked(&mut self) {
        let first_of_step =
            self.step.and_then(|step| self.store.items.get(step.index)).map_or(u64::MAX, |item| item.first);
        self.store.thin(0);
        if let Some(step) = &mut self.step {
            step.index = self.store.items.partition_point(|item| item.first < first_of_step);
        }
    }
}
