//! The last settlement: the last lines stay, and a ceiling has its say.

use super::choose::keep_last_neighbours;
use super::fit::fit;
use super::store::{MIN_GAP_BYTES, Tie};
use super::{Rank, Select};
use crate::ceiling::Size;
use crate::lines::Line;

/// This many lines at the end stay if nothing is known of them. The very last stays in any case.
pub(super) const LAST_LINES: usize = 3;
/// This many stay when the command failed and no error says why.
const GENEROUS_LINES: usize = 40;
const SIGN_OFF_LINES: usize = 6;

impl Select {
    /// Ends the input. `recent` are its last lines that are not blank.
    pub fn finish(&mut self, recent: &[Line], has_failed: bool, out: &mut Vec<u8>) {
        self.close_hunk(false);
        self.close_block(out);
        match self.step {
            Some(step) if step.any_has_failed || step.has_failed => self.end_step(out),
            _ if has_failed && !self.seen.has_errors => self.keep_last_lines(recent, GENEROUS_LINES),
            _ => {
                keep_last_neighbours(&mut self.store.items, LAST_LINES);
                // Known noise after a verdict is only a sign-off. Otherwise it shows how far the work got.
                if recent.iter().rev().take(SIGN_OFF_LINES).all(|line| line.number > self.seen.last_verdict) {
                    self.keep_last_lines(recent, 1);
                }
            }
        }
        self.mark_for_the_end();
        let room = self.fit_to_ceiling();
        if room.is_none_or(|room| self.fits(&self.store.items, room)) {
            self.writer.write(&self.store.items, &self.store.texts, &self.counts, out);
        } else {
            self.writer.skip(&self.store.items);
        }
        let room = self.room_at_the_end();
        self.writer.write_late_counts(&self.counts, room, out);
    }

    /// Unmarks what the ceiling has no room for, and returns the room.
    pub(super) fn fit_to_ceiling(&mut self) -> Option<Size> {
        let room = self.room_at_the_end()?;
        let mut items = std::mem::take(&mut self.store.items);
        let lost = fit(&mut items, room, |items| self.fits(items, room));
        self.store.items = items;
        match lost {
            Some(rank) if rank >= Rank::Headline => self.writer.closing.overflowed = Some("errors"),
            Some(Rank::Content) => _ = self.writer.closing.overflowed.get_or_insert("content"),
            _ => {}
        }
        Some(room)
    }

    /// Keeps the last `count` lines whatever they are, and takes them out of gaps if need be.
    fn keep_last_lines(&mut self, recent: &[Line], count: usize) {
        let wanted = &recent[recent.len().saturating_sub(count)..];
        let Some(from) = wanted.first().map(|line| line.number) else { return };
        let size = |lines: &[Line]| lines.iter().map(|line| line.shown.len() as u64 + 1).sum::<u64>();
        if self.writer.books().is_released
            && !self.writer.books().pay_for(size(wanted) as usize, self.unmarked_savings())
        {
            return;
        }
        for index in (0..self.store.items.len()).rev() {
            let gap = self.store.items[index];
            if gap.last < from {
                break;
            }
            let within = |from: u64| {
                &recent[recent.partition_point(|line| line.number < from)
                    ..recent.partition_point(|line| line.number <= gap.last)]
            };
            if gap.is_gap && gap.tie != Tie::Unwanted && gap.changes == (0, 0) {
                let is_rest_a_gap =
                    u64::from(gap.bytes) >= size(within(from.max(gap.first))) + u64::from(MIN_GAP_BYTES);
                self.store
                    .restore(index, within(if is_rest_a_gap { from.max(gap.first) } else { gap.first }));
            }
        }
        for item in self.store.items.iter_mut().rev().take_while(|item| item.last >= from) {
            if !item.is_gap && item.tie != Tie::Unwanted && item.rank != Rank::Furniture {
                item.floor = item.floor.max(if count == 1 { Rank::End } else { Rank::Summary });
            }
        }
    }
}
