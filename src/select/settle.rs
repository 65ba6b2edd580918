//! Settles the store: chooses, writes, and lets go.

use super::block::Plan;
use super::choose::{choose, keep_headings, keep_last_neighbours, through_last_kept};
use super::parts;
use super::store::{Item, Tie};
use super::{Allowance, Ceiling, CiStep, Rank, Select, Size};

impl Select {
    /// Writes the held lines up to the last one that is kept, while the input is still open.
    pub(super) fn settle(&mut self, out: &mut Vec<u8>) {
        if self.is_holding_back {
            return;
        }
        let offered = if self.step.is_some() { self.allowance } else { self.allowance.for_now() };
        let unspent = self.mark(offered);
        let count = through_last_kept(&self.store.items);
        if !self.fits_for_now(&self.store.items[..count]) {
            self.is_holding_back = true;
            return;
        }
        self.writer.write(&self.store.items[..count], &self.store, &self.counts, out);
        self.store.release(count);
        self.test_output.clear();
        if self.store.items.len() > 16 {
            self.store.thin(0);
        }
        let offset = self.writer.offset();
        self.allowance = self.allowance.carried_over(
            &offered,
            &unspent,
            &self.full_allowance,
            offset.saturating_sub(self.refilled_at),
        );
        self.refilled_at = offset;
        self.step.iter_mut().for_each(|step| step.index = 0);
    }

    /// Marks the items that `allowance` pays for, and returns what is left of it.
    pub(super) fn mark(&mut self, allowance: Allowance) -> Allowance {
        let mut items = std::mem::take(&mut self.store.items);
        let unspent = choose(&mut items, &self.store, allowance);
        keep_headings(&mut items, false);
        self.store.items = items;
        unspent
    }

    /// Shows a waiting reader every held line that could still be kept, and an open block. If
    /// `through_all`, an unfinished line is to follow, so no line may stay behind.
    pub fn preview(&mut self, through_all: bool, out: &mut Vec<u8>) -> bool {
        if self.step.is_some() || self.is_holding_back {
            return false;
        }
        let mut items = self.store.items[..self.hunk.unwrap_or(self.store.items.len())].to_vec();
        if let Some(block) = self.block {
            parts::apply(
                Plan::whole(Rank::First, Rank::Whole),
                block.start,
                &mut items[block.index..],
                &self.store,
            );
            parts::keep_lead_in(&mut items, block.index, Rank::Detail);
            items
                .last_mut()
                .into_iter()
                .filter(|last| through_all && last.part.is_some())
                .for_each(|last| last.floor = Rank::Detail);
        }
        items
            .iter_mut()
            .filter(|item| item.tie == Tie::TestOutput)
            .for_each(|item| item.floor = Rank::Detail);
        choose(&mut items, &self.store, self.allowance.for_the_end(&self.full_allowance));
        let count = if through_all { items.len() } else { through_last_kept(&items) };
        keep_last_neighbours(&mut items, super::ending::LAST_LINES - usize::from(through_all));
        keep_headings(&mut items[..count], through_all);
        let fits = self.fits_for_now(&items[..count]);
        if fits {
            self.writer.write(&items[..count], &self.store, &self.counts, out);
        }
        if fits && through_all {
            self.store.seal();
        }
        fits
    }

    fn fits_for_now(&self, items: &[Item]) -> bool {
        self.room(Ceiling::room_for_now).is_none_or(|room| self.fits(items, room))
    }

    pub(super) fn fits(&self, items: &[Item], room: Size) -> bool {
        let least_bytes =
            items.iter().filter(|item| item.keep && item.first > self.writer.shown_through()).count();
        least_bytes <= room.bytes.min(room.tokens)
            && room.holds(&self.writer.trial(items, &self.store, &self.counts))
    }

    /// Whether this is a diff or a git log, rather than the log of something that may have failed.
    pub(super) fn is_content(&self) -> bool {
        self.has_content && !self.has_errors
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
        if self.store.load() > self.store_limit / 2 {
            self.thin();
        }
        if self.store.load() > self.store_limit / 2 {
            self.settle(out);
        }
        if self.store.load() > self.store_limit / 2 {
            self.mark(self.allowance.for_the_end(&self.full_allowance));
            self.fit_to_ceiling();
            self.thin_marked();
        }
    }

    fn thin(&mut self) {
        self.mark(self.allowance.for_the_end(&self.full_allowance));
        self.thin_marked();
    }

    fn thin_marked(&mut self) {
        let first_of_step =
            self.step.and_then(|step| self.store.items.get(step.index)).map_or(u64::MAX, |item| item.first);
        self.store.thin(0);
        let index = self.store.items.partition_point(|item| item.first < first_of_step);
        self.step.iter_mut().for_each(|step| step.index = index);
    }

    /// Writes a CI step that failed. Of one that passed, only errors and summaries stay, at a low rank.
    pub(super) fn end_step(&mut self, out: &mut Vec<u8>) {
        let Some(step) = self.step else { return };
        self.test_output.clear();
        if step.has_failed {
            self.settle(out);
            self.allowance = self.allowance.for_the_end(&self.full_allowance);
        } else {
            for (position, item) in self.store.items.iter_mut().skip(step.index).enumerate() {
                let is_title = position == 0 && item.part.is_none();
                (item.rank, item.order) = match item.rank {
                    Rank::End => (Rank::End, 0),
                    Rank::First | Rank::Summary if !is_title && !step.any_has_failed => (Rank::Aside, 0),
                    Rank::Passed if !step.any_has_failed => (Rank::Tally, 1),
                    rank => (rank.min(Rank::Cut), 0),
                };
                item.floor = if item.floor == Rank::Wanted { Rank::Wanted } else { Rank::Cut };
                (item.keep, item.tie) = (
                    item.rank.max(item.floor) > Rank::Cut,
                    if item.tie == Tie::Unwanted { item.tie } else { Tie::None },
                );
            }
            self.store.thin(step.index);
            self.judge.forget();
        }
        self.store.seal();
        let any_has_failed = step.any_has_failed || step.has_failed;
        self.step = Some(CiStep { index: self.store.items.len(), has_failed: false, any_has_failed });
    }
}
