//! The last stage: copies kept lines and markers out, and keeps the books on what that saved.

mod books;

use std::io::Write;

use books::Books;

use crate::ceiling::Size;
use crate::clip;
use crate::lines::{Line, Stamp, uncoloured};
use crate::marker::{self, Closing};
use crate::select::Rank;
use crate::select::store::{Gap, Item, Texts, Tie};
use crate::text::{Memory, Text};
use crate::tokens::{estimate_tokens, hundredths};
use crate::vector::{ByteSet, WIDTH};

/// Repeats are counted for this many written lines at most.
const MAX_COUNTED: usize = 200;
/// So many letters and digits surely cost more than a marker.
const DEARER_THAN_MARKER: u32 = 44;

#[derive(Default)]
pub(crate) struct Writer {
    books: Books,
    /// Tokens are only counted where there is a ceiling.
    counts_tokens: bool,
    pub closing: Closing,
    /// Written lines that may come again: line, key, and the count that was shown.
    counted: Vec<(u64, u64, u32)>,
    /// What has been shown of a line that has not ended.
    unfinished: Option<Vec<u8>>,
    /// For `--explain`: each kept range of lines, and its rank.
    pub kept: Option<Vec<(u64, u64, Rank)>>,
}

impl Writer {
    pub fn new(counts_tokens: bool, explains: bool) -> Writer {
        Writer { counts_tokens, kept: explains.then(Vec::new), ..Writer::default() }
    }

    pub fn books(&self) -> &Books {
        &self.books
    }

    /// The gate has opened, so what is written can no longer give way to the raw input.
    pub fn release(&mut self) {
        self.books.is_released = true;
    }

    /// Everything so far went out some other way: `lines` lines, which end at `offset`, in `spent`.
    pub fn start_after(&mut self, lines: u64, offset: u64, spent: Size, unfinished: Option<Vec<u8>>) {
        self.books =
            Books { shown_through: lines, offset, written: spent, had_saved_enough: false, ..self.books };
        self.closing = Closing::default();
        self.counted.clear();
        self.unfinished = unfinished;
    }

    /// Writes the kept items, and a marker for each run of the others.
    pub fn write(&mut self, items: &[Item], texts: &Texts, counts: &Memory<u32>, out: &mut Vec<u8>) {
        let items = &items[items.iter().take_while(|item| item.last <= self.books.shown_through).count()..];
        let before = out.len();
        for run in items.chunk_by(|a, b| !a.keep && !b.keep) {
            let start = out.len();
            match run {
                [item] if item.keep => self.write_line(item, texts, counts, out),
                _ => self.write_gap(run, texts, out),
            }
            let last = run[run.len() - 1];
            (self.books.shown_through, self.books.offset) = (last.last, last.end.max(self.books.offset));
            self.books.written.bytes += out.len() - start;
        }
        self.books.written.tokens += if self.counts_tokens { estimate_tokens(&out[before..]) } else { 0 };
        self.books.had_saved_enough = self.books.has_saved_enough(0);
    }

    /// What `write` would write.
    pub fn trial(&self, items: &[Item], texts: &Texts, counts: &Memory<u32>) -> Vec<u8> {
        let mut out = Vec::new();
        Writer { books: self.books, ..Writer::default() }.write(items, texts, counts, &mut out);
        out
    }

    /// Counts the items as cut, when there is no room even for a marker.
    pub fn skip(&mut self, items: &[Item]) {
        if let Some(last) = items.last().filter(|last| last.last > self.books.shown_through) {
            self.note_gap(self.books.shown_through + 1, last.last);
            self.books.offset = last.end;
        }
    }

    fn write_line(&mut self, item: &Item, texts: &Texts, counts: &Memory<u32>, out: &mut Vec<u8>) {
        self.write_text(item, texts, out);
        if item.key == 0 || item.tie == Tie::TestOutput {
            return;
        }
        let mut count = counts.get(item.key).copied().unwrap_or(1);
        let least = if item.rank <= Rank::Alarm && item.rank != Rank::Record { 3 } else { 2 };
        if count >= least && self.books.can_afford(24) {
            out.pop();
            out.push(b' ');
            marker::write(out, format_args!("x{count}"));
            out.push(b'\n');
        } else {
            count = 1;
        }
        if item.rank != Rank::Rare && item.rank > Rank::Cut && self.counted.len() < MAX_COUNTED {
            self.counted.push((item.first, item.key, count));
        }
    }

    #[inline(always)]
    fn write_text(&mut self, item: &Item, texts: &Texts, out: &mut Vec<u8>) {
        let mut text = texts.of(item);
        for _ in item.first..self.books.shown_through + 1 {
            text = text.past("\n").unwrap_or_default();
        }
        if item.limit > 0 && text.len() > usize::from(item.limit) {
            self.closing.trimmed |= clip::line(&text[..text.len() - 1], item.limit, out);
            out.push(b'\n');
        } else {
            self.closing.trimmed |= item.is_clipped;
            out.extend_from_slice(text);
        }
        if let Some(kept) = &mut self.kept {
            let rank = if item.keep { item.rank.max(item.floor) } else { Rank::Cut };
            kept.push((
                item.first,
                item.last,
                if item.keep && rank == Rank::Cut { Rank::Detail } else { rank },
            ));
        }
    }

    /// Writes a marker for the run, or the run itself if that is no dearer.
    fn write_gap(&mut self, run: &[Item], texts: &Texts, out: &mut Vec<u8>) {
        let lines = || run.iter().filter(|item| item.rank != Rank::Furniture);
        let gap = Gap::of(lines());
        self.closing.trimmed |= run.iter().any(|item| item.rank == Rank::Furniture);
        let Some(first) = lines().next().map(|item| item.first.max(self.books.shown_through + 1)) else {
            return;
        };
        let start = out.len();
        match gap.changes {
            (0, 0) => marker::gap(out, first, gap.last, ""),
            (added, removed) => marker::gap(out, first, gap.last, &format!(": +{added} -{removed}")),
        }
        out.push(b'\n');
        if gap.has_text()
            && self.is_cheaper_than_marker(&gap, lines().map(|item| texts.of(item)), out.len() - start)
        {
            out.truncate(start);
            lines().for_each(|item| self.write_text(item, texts, out));
        } else {
            self.note_gap(first, gap.last);
        }
    }

    /// A gap is cut only if that saves more than its marker costs.
    fn is_cheaper_than_marker<'a>(
        &self,
        gap: &Gap,
        lines: impl Iterator<Item = &'a [u8]> + Clone,
        marker_len: usize,
    ) -> bool {
        let is_shorter = gap.bytes as usize <= marker_len;
        if gap.is_unwanted {
            return is_shorter && self.books.is_released && !self.books.can_afford(marker_len);
        }
        let alphanumerics = |text: &[u8]| {
            text.chunks(WIDTH).map(|part| ByteSet::ALPHANUMERIC.bits(part).count_ones()).sum::<u32>()
        };
        is_shorter
            || lines.clone().map(alphanumerics).sum::<u32>() < DEARER_THAN_MARKER
                && lines.map(hundredths).sum::<usize>() <= 100 * (marker_len / 2 - 1)
    }

    fn note_gap(&mut self, first: u64, last: u64) {
        self.closing.lines_cut += last - first + 1;
        if self.closing.example_gap.is_none_or(|(from, to)| last - first > to - from) {
            self.closing.example_gap = Some((first, last));
        }
    }

    /// Writes a line of squeeze's own, if the savings and `room` allow.
    pub fn write_note(
        &mut self,
        note: &[u8],
        more_savings: u64,
        room: Option<Size>,
        out: &mut Vec<u8>,
    ) -> bool {
        let is_paid = self.books.pay_for(note.len(), more_savings);
        let fits = is_paid && room.is_none_or(|room| room.holds(note)) && self.unfinished.is_none();
        if fits {
            self.write_extra(note, out);
        }
        fits
    }

    fn write_extra(&mut self, text: &[u8], out: &mut Vec<u8>) {
        out.extend_from_slice(text);
        self.books.written = self.books.written.plus(Size::of(text));
    }

    /// Gives the counts that grew after their lines were written.
    pub fn write_late_counts(&mut self, counts: &Memory<u32>, room: Option<Size>, out: &mut Vec<u8>) {
        let mut list = Vec::new();
        for &(line, key, shown) in &self.counted {
            if let Some(count) = counts.get(key).filter(|&&count| count > shown) {
                let _ = write!(list, "{}{line} x{count}", if list.is_empty() { "" } else { ", " });
            }
        }
        if !list.is_empty() {
            let mut note = Vec::new();
            marker::write(
                &mut note,
                format_args!("repeats in all, by line: {}", String::from_utf8_lossy(&list)),
            );
            note.push(b'\n');
            self.write_note(&note, 0, room, out);
        }
    }

    pub fn is_mid_line(&self) -> bool {
        self.unfinished.is_some()
    }

    /// Shows a line that has not ended, such as a prompt, or what has been added to it.
    pub fn show_unfinished(&mut self, text: &[u8], room: Option<Size>, out: &mut Vec<u8>) {
        let shown = self.unfinished.as_deref().unwrap_or_default();
        if let Some(more) = text.strip_prefix(shown).filter(|more| room.is_none_or(|room| room.holds(more))) {
            self.write_extra(more, out);
            self.unfinished = Some(text.to_vec());
        }
    }

    /// Ends the line that was shown unfinished. If it was drawn over since, it counts as not shown.
    pub fn end_unfinished(&mut self, line: &Line, room: Option<Size>, out: &mut Vec<u8>) {
        let shown = self.unfinished.take().unwrap_or_default();
        let mut rest = Vec::new();
        // What was shown may since have turned out to be columns before a stamp.
        let whole = uncoloured(line.raw.strip_suffix(b"\r").unwrap_or(line.raw));
        let with_stamp = || whole.strip_prefix(&shown[..]).filter(|_| line.stamp == Stamp::Ci);
        if let Some(more) = line.shown.strip_prefix(&shown[..]).or_else(with_stamp) {
            self.closing.trimmed |= clip::line(more, clip::ERROR, &mut rest) || line.clipped;
            if !more.is_empty() && room.is_some_and(|room| !room.holds(&rest)) {
                rest.clear();
                marker::clip(&mut rest, more.len() as u64);
                self.closing.trimmed = true;
            }
            (self.books.shown_through, self.books.offset) = (line.number, line.end);
            if let Some(kept) = &mut self.kept {
                kept.push((line.number, line.number, Rank::End));
            }
        }
        rest.push(b'\n');
        self.write_extra(&rest, out);
    }
}
