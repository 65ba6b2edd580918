//! A diff's hunks, which are held to their end.

use super::store::Item;
use super::{Rank, Select};
use crate::formats::{Hunk, HunkLine, HunkLines, Stretch};
use crate::lines::Line;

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
            HunkLine::Bulk { .. } => count_changes(self.store.cut(line), hunk.line, 1),
            _ => self.store.hold_content(line, rank_of(hunk.line, self.hunk.is_some())),
        }
        if hunk.is_last {
            self.end_hunk(line.number);
        }
    }

    /// Takes many lines as `take_hunk_line` takes one.
    #[inline]
    pub fn push_hunk_lines(&mut self, HunkLines { run, stretches, is_last }: HunkLines, out: &mut Vec<u8>) {
        if let [Stretch { line: HunkLine::Bulk { .. }, .. }, ..] = stretches {
            let gap = self.store.cut_run(run);
            stretches.iter().for_each(|stretch| count_changes(gap, stretch.line, stretch.count));
        } else {
            let is_open = self.hunk.is_some();
            self.store.hold_content_run(
                run,
                stretches
                    .iter()
                    .map(|stretch| (rank_of(stretch.line, is_open), stretch.count, stretch.bytes)),
            );
        }
        if is_last {
            self.end_hunk(run.last);
            self.make_room_if_full(out);
        }
    }

    fn end_hunk(&mut self, last_line: u64) {
        self.seen.last_verdict = last_line;
        self.close_hunk(true);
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
}

/// Context can only be cut from a hunk that is still held whole.
#[inline(always)]
fn rank_of(line: HunkLine, is_open: bool) -> Rank {
    if line == HunkLine::Context && is_open { Rank::Context } else { Rank::Content }
}

fn count_changes(gap: &mut Item, line: HunkLine, count: u32) {
    if let HunkLine::Bulk { added, removed } = line {
        gap.changes.0 = gap.changes.0.saturating_add(if added { count } else { 0 });
        gap.changes.1 = gap.changes.1.saturating_add(if removed { count } else { 0 });
    }
}
