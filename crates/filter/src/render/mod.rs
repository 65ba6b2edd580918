//! The last stage: copies out the rows that were chosen, and marks the gaps between them.

pub(crate) mod clip;
mod counts;
mod gaps;
mod groups;
mod line;
pub(crate) mod marker;
mod prompt;

use std::ops::Range;

use counts::Counts;

use crate::budget::Selection;
use crate::budget::ceiling::Size;
use crate::dedupe::Deduper;
use crate::records::Reason;
use crate::records::Window;
use crate::render::marker::Closing;
use crate::text::tokens::estimate_tokens;

/// What is to be written.
#[derive(Clone, Copy)]
pub(crate) struct Page<'a> {
    pub window: &'a Window,
    pub selection: &'a Selection,
    pub deduper: &'a Deduper,
    /// Rows from this one on wait.
    pub end: usize,
    pub style: Style,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Style {
    Usual,
    /// Room is short, so long lines are clipped harder.
    Tight,
    /// Too little has been saved to pay for notes, or for a marker that is longer than its gap.
    NoNotes,
}

#[derive(Clone, Default)]
pub(crate) struct Renderer {
    /// Every line up to this one has been written, or passed by a marker.
    pub shown_through: u64,
    /// All output, with what came before this log. Tokens are only counted where there is a ceiling.
    pub written: Size,
    pub counts_tokens: bool,
    /// The log is a CI service's, so its stamps are furniture.
    pub is_ci: bool,
    pub closing: Closing,
    /// Errors of earlier windows whose gap has had no room for a marker yet.
    pub errors_unmarked: u64,
    /// How near the closing line's example lies to a failure.
    example_rank: u8,
    counts: Counts,
    /// What has been shown of a line that has not ended.
    unfinished: Option<Vec<u8>>,
}

impl Renderer {
    /// Everything so far went out some other way: `lines` lines, in `written`.
    pub fn start_after(&mut self, lines: u64, written: Size, unfinished: Option<Vec<u8>>) {
        let Renderer { counts_tokens, is_ci, .. } = *self;
        *self = Renderer {
            shown_through: lines,
            written,
            counts_tokens,
            is_ci,
            unfinished,
            ..Renderer::default()
        };
    }

    /// The first row that has not been written in full.
    pub fn next_row(&self, window: &Window) -> usize {
        window.rows.partition_point(|row| row.last <= self.shown_through)
    }

    /// Writes the page. `filled` hears of the rows that are shown though they were not chosen.
    pub fn write(&mut self, page: Page, out: &mut Vec<u8>, mut filled: impl FnMut(Range<usize>)) {
        let (start, reasons) = (out.len(), &page.selection.reasons[..page.end]);
        let (shown, errors) = (
            counts::shown_by_key(page),
            page.selection.errors_cut(page.window, page.style != Style::NoNotes),
        );
        let mut index = self.next_row(page.window);
        // The markers of a group wait for the lines of its example that are shown only to spare a gap.
        let mut example = None;
        let list = |example: &mut Option<usize>, next: Option<usize>, out: &mut Vec<u8>| {
            let record = |index: usize| page.window.rows[index].record;
            if let Some(last) = example.take_if(|last| next.is_none_or(|next| record(next) != record(*last)))
            {
                groups::write(page, last, out);
            }
        };
        while index < page.end {
            let gap = index..index + reasons[index..].iter().take_while(|reason| !reason.keeps()).count();
            if gap.is_empty() {
                list(&mut example, Some(index), out);
                self.write_row(page, index, out);
                self.write_notes(page, index, &shown, out);
                example = (page.style != Style::NoNotes).then_some(index);
                index += 1;
            } else {
                if self.is_small(page, gap.clone()) {
                    for index in gap.clone().filter(|&index| reasons[index] != Reason::Furniture) {
                        list(&mut example, Some(index), out);
                        self.write_row(page, index, out);
                    }
                    filled(gap.clone());
                } else {
                    list(&mut example, None, out);
                    let before = |end| errors.partition_point(|&row| row < end);
                    self.write_gap(page, gap.clone(), (before(gap.end) - before(gap.start)) as u64, out);
                }
                groups::write_unchanged(page, gap.clone(), out);
                self.closing.trimmed |= reasons[gap.clone()].contains(&Reason::Furniture);
                index = gap.end;
            }
            self.shown_through = page.window.rows[index - 1].last;
        }
        list(&mut example, None, out);
        self.count_written(&out[start..]);
    }

    /// What `write` would write.
    pub fn trial(&self, page: Page) -> Vec<u8> {
        let mut out = Vec::new();
        let Renderer { shown_through, is_ci, errors_unmarked, .. } = *self;
        Renderer { shown_through, is_ci, errors_unmarked, ..Renderer::default() }.write(
            page,
            &mut out,
            |_| (),
        );
        out
    }

    /// Writes a line of squeeze's own, if there is room. Says whether there was.
    pub fn write_note(&mut self, note: &[u8], room: Size, out: &mut Vec<u8>) -> bool {
        let line = [note, b"\n"].concat();
        let fits = room.holds(&line) && self.unfinished.is_none();
        if fits {
            out.extend_from_slice(&line);
            self.count_written(&line);
        }
        fits
    }

    fn count_written(&mut self, text: &[u8]) {
        let tokens = if self.counts_tokens { estimate_tokens(text) } else { 0 };
        self.written = self.written.plus(Size { bytes: text.len(), tokens });
    }
}
