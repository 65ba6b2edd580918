//! A diff's hunks, which are held to their end.

use super::store::Item;
use super::{Rank, Select};
use crate::formats::{Hunk, HunkLine};
use crate::lines::{Line, Run};

impl Select {
    #[inline]
    pub(super) fn take_hunk_line(&mut self, line: &Line, hunk: Hunk) {
        match hunk.line {
            HunkLine::Header | HunkLine::BulkHeader => {
                (self.seen.has_content, self.seen.has_hunks) = (true, true);
                self.store.hold_content(line, Rank::Content);
                self.store.end_content();
                self.hunk = (hunk.line == HunkLine::Header).then_some(self.store.items.len());
            }
            HunkLine::Context if self.hunk.is_some() => self.store.hold_content(line, Rank::Context),
            HunkLine::Context | HunkLine::Change => self.store.hold_content(line, Rank::Content),
            HunkLine::Bulk { added, removed } => count_changes(self.store.cut(line), added, removed, 1),
        }
        if hunk.is_last {
            self.seen.last_verdict = line.number;
            self.close_hunk(true);
        }
    }

    /// A hunk that agreed with its counts loses its context. Any other stays whole.
    pub(super) fn close_hunk(&mut self, has_agreed: bool) {
        let Some(index) = self.hunk.take() else { return };
        let items = &mut self.store.items[index..];
        let first_change = items.iter().position(|item| item.rank == Rank::Content);
        let last_change = items.iter().rposition(|item| item.rank == Rank::Content);
        for (position, item) in items.iter_mut().enumerate().filter(|(_, item)| item.rank == Rank::Context) {
            item.rank = match first_change {
                Some(_) if has_agreed && self.rules.keeps_context => Rank::Context,
                Some(first) if has_agreed && position > first && Some(position) < last_change => Rank::Cut,
                Some(_) if has_agreed => Rank::Furniture,
                _ => Rank::Content,
            };
        }
    }

    #[inline(always)]
    pub fn push_hunk_run(&mut self, run: Run, hunk: Hunk, out: &mut Vec<u8>) {
        match hunk.line {
            HunkLine::Bulk { added, removed } => {
                count_changes(self.store.cut_run(run), added, removed, run.count as u32)
            }
            HunkLine::Context if self.hunk.is_some() => self.store.hold_content_run(run, Rank::Context),
            _ => self.store.hold_content_run(run, Rank::Content),
        }
        if hunk.is_last {
            self.seen.last_verdict = run.last;
            self.close_hunk(true);
            self.make_room_if_full(out);
        }
    }
}

fn count_changes(gap: &mut Item, added: bool, removed: bool, lines: u32) {
    gap.changes.0 = gap.changes.0.saturating_add(if added { lines } else { 0 });
    gap.changes.1 = gap.changes.1.saturating_add(if removed { lines } else { 0 });
}
