//! Gaps, and which of them earn a marker.

use std::ops::Range;

use super::{Page, Renderer, Style};
use crate::budget::Policy;
use crate::records::Row;
use crate::records::{Kind, Part, Reason};
use crate::render::marker;
use crate::text::tokens::hundredths;

/// No marker of a gap is longer.
const MAX_MARKER_BYTES: usize = 40;

impl Renderer {
    /// Whether the gap's own lines serve the reader better than a marker.
    pub(crate) fn is_small(&self, page: Page, gap: Range<usize>) -> bool {
        let (mut bytes, mut is_unwanted) = (0, false);
        for (row, reason) in lines_of(page, gap.clone()) {
            bytes += self.text(page, row).len();
            is_unwanted |= reason.drops()
                || matches!(
                    reason,
                    Reason::OverLimit | Reason::Generated | Reason::Grouped | Reason::Tallied
                );
            if row.len == 0 || bytes > Policy::GAP_BYTES {
                return false;
            }
        }
        if is_unwanted || page.style == Style::Tight {
            return bytes == 0
                || bytes <= MAX_MARKER_BYTES && page.style == Style::NoNotes
                || !is_unwanted && bytes <= MAX_MARKER_BYTES / 2;
        }
        // No token of code is as long as this, so the estimate would only confirm it.
        if bytes > 4 * Policy::GAP_TOKENS
            && lines_of(page, gap.clone()).all(|(_, reason)| reason == Reason::Context)
        {
            return false;
        }
        let cost = |(row, reason): (&Row, Reason)| {
            let is_known = matches!(
                reason,
                Reason::Noise
                    | Reason::Boilerplate
                    | Reason::LibraryFrame
                    | Reason::Context
                    | Reason::ShownElsewhere
                    | Reason::Unchanged
            ) || row.part == Part::Source;
            hundredths(self.text(page, row)) << u8::from(is_known)
        };
        bytes <= MAX_MARKER_BYTES / 2
            || lines_of(page, gap).map(cost).sum::<usize>() <= 100 * Policy::GAP_TOKENS
    }

    pub(super) fn write_gap(&mut self, page: Page, gap: Range<usize>, errors: u64, out: &mut Vec<u8>) {
        let mut lines = lines_of(page, gap.clone()).map(|(row, _)| row);
        let Some(first) = lines.next() else { return };
        let (first, last) =
            (first.first.max(self.shown_through + 1), lines.next_back().unwrap_or(first).last);
        let changes = &page.window.changes;
        let within = &changes[changes.partition_point(|change| change.0 < first)..];
        let within = within.iter().take_while(|change| change.0 <= last);
        let mut note = match within.fold((0, 0), |sum, change| (sum.0 + change.1, sum.1 + change.2)) {
            (0, 0) => String::new(),
            (added, removed) => format!(": +{added} -{removed}"),
        };
        let errors = errors + std::mem::take(&mut self.errors_unmarked);
        if errors > 0 {
            note = format!("{note}{} {}", if note.is_empty() { ":" } else { "," }, marker::errors(errors));
        }
        marker::gap(out, first, last, &note);
        self.closing.errors_cut += errors;
        self.closing.has_shared_cut |= page.selection.reasons[gap.clone()].contains(&Reason::SharedDropRule);
        out.push(b'\n');
        self.count_gap(first, last, nearness(page, gap));
    }

    /// Counts lines as cut, and offers them as the closing line's example.
    pub(crate) fn count_gap(&mut self, first: u64, last: u64, rank: u8) {
        self.closing.errors_cut += std::mem::take(&mut self.errors_unmarked);
        self.closing.lines_cut += last - first + 1;
        let best = self.closing.example_gap.map(|(from, to)| (self.example_rank, to - from));
        if best < Some((rank, last - first)) {
            (self.closing.example_gap, self.example_rank) = (Some((first, last)), rank);
        }
    }
}

/// The gap's rows, furniture aside.
fn lines_of(page: Page<'_>, gap: Range<usize>) -> impl DoubleEndedIterator<Item = (&Row, Reason)> {
    let reasons = page.selection.reasons[gap.clone()].iter().copied();
    page.window.rows[gap].iter().zip(reasons).filter(|&(_, reason)| reason != Reason::Furniture)
}

/// How likely a reader is to want the gap: most if it holds part of a failure, least if it is far from any.
fn nearness(page: Page, gap: Range<usize>) -> u8 {
    let (window, rows) = (page.window, &page.window.rows[gap.clone()]);
    let is_failure = |row: &Row| {
        window.record_of(row).is_some_and(|record| record.kind == Kind::Failure && !record.is_bare)
    };
    let is_beside = [gap.start.wrapping_sub(1), gap.end]
        .iter()
        .any(|&index| window.rows.get(index).is_some_and(is_failure));
    if rows.iter().any(|row| is_failure(row) && row.part != Part::Boilerplate) {
        4
    } else if is_beside
        && rows.iter().any(|row| window.record_of(row).is_some_and(|record| record.kind.is_unknown()))
    {
        3
    } else if rows.iter().any(is_failure) {
        2
    } else {
        is_beside.into()
    }
}
