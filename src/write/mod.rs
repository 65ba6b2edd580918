//! The last stage: copies kept lines and markers out, and keeps the books on what that saved.

pub(crate) mod clip;

use std::io::Write;

use crate::lines::Line;
use crate::marker::{self, Closing};
use crate::select::store::{Item, MIN_GAP_BYTES, Texts, Tie, joined};
use crate::select::{Rank, Size};
use crate::text::{Memory, Text};
use crate::tokens::{estimate_tokens, hundredths};

/// Repeats are counted for this many written lines at most.
const MAX_COUNTED: usize = 200;
/// Savings that pay for the closing line, and for bringing back the last line of the input.
const RESERVE_BYTES: u64 = Closing::MAX_BYTES as u64 + 400;

#[derive(Default)]
pub(crate) struct Writer {
    books: Books,
    pub closing: Closing,
    /// Written lines that may come again: line, key, and the count that was shown.
    counted: Vec<(u64, u64, u32)>,
    /// What has been shown of a line that has not ended.
    unfinished: Option<Vec<u8>>,
    /// For `--explain`: each kept range of lines, and its rank.
    pub kept: Option<Vec<(u64, u64, Rank)>>,
}

#[derive(Clone, Copy, Default)]
struct Books {
    /// Every line up to this one has been written, or passed by a marker.
    shown_through: u64,
    /// The offset in the input just past that line.
    offset: u64,
    written: Size,
    /// Tokens are only counted where there is a ceiling.
    counts_tokens: bool,
    has_saved_enough: bool,
    is_released: bool,
}

impl Writer {
    pub fn new(counts_tokens: bool, explains: bool) -> Writer {
        Writer {
            books: Books { counts_tokens, ..Books::default() },
            kept: explains.then(Vec::new),
            ..Writer::default()
        }
    }

    pub fn shown_through(&self) -> u64 {
        self.books.shown_through
    }

    pub fn offset(&self) -> u64 {
        self.books.offset
    }

    pub fn spent(&self) -> Size {
        self.books.written
    }

    /// How much shorter the output is than the input that it stands for.
    pub fn savings(&self) -> u64 {
        self.books.offset.saturating_sub(self.books.written.bytes as u64)
    }

    /// Whether the savings, with `more` to come, have ever been worth a closing line.
    pub fn has_saved_enough(&self, more: u64) -> bool {
        self.books.has_saved_enough || self.savings() + more >= RESERVE_BYTES + self.books.offset / 50
    }

    /// The gate has opened, so what is written can no longer give way to the raw input.
    pub fn release(&mut self) {
        self.books.is_released = true;
    }

    pub fn has_been_released(&self) -> bool {
        self.books.is_released
    }

    /// Everything so far went out some other way: `lines` lines, which end at `offset`, in `spent`.
    pub fn start_after(&mut self, lines: u64, offset: u64, spent: Size, unfinished: Option<Vec<u8>>) {
        self.books =
            Books { shown_through: lines, offset, written: spent, has_saved_enough: false, ..self.books };
        self.closing = Closing::default();
        self.counted.clear();
        self.unfinished = unfinished;
    }

    /// Writes the kept items, and a marker for each run of the others.
    pub fn write(&mut self, items: &[Item], texts: &Texts, counts: &Memory<u32>, out: &mut Vec<u8>) {
        let items = &items[items.partition_point(|item| item.last <= self.books.shown_through)..];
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
        self.books.written.tokens +=
            if self.books.counts_tokens { estimate_tokens(&out[before..]) } else { 0 };
        self.books.has_saved_enough = self.has_saved_enough(0);
    }

    /// What `write` would write.
    pub fn trial(&self, items: &[Item], texts: &Texts, counts: &Memory<u32>) -> Vec<u8> {
        let mut out = Vec::new();
        Writer { books: Books { counts_tokens: false, ..self.books }, ..Writer::default() }
            .write(items, texts, counts, &mut out);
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
        if count > u32::from(item.rank <= Rank::Alarm && item.rank != Rank::Record) + 1 && self.can_afford(24)
        {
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

    #[inline]
    fn write_text(&mut self, item: &Item, texts: &Texts, out: &mut Vec<u8>) {
        let mut text = texts.of(item);
        for _ in item.first..=self.books.shown_through {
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
        self.closing.trimmed |= lines().count() < run.len();
        let Some(gap) = lines().copied().reduce(|gap, item| joined(gap, &item)) else { return };
        let (first, start) = (gap.first.max(self.books.shown_through + 1), out.len());
        let changes = if gap.changes == (0, 0) {
            String::new()
        } else {
            format!(": +{} -{}", gap.changes.0, gap.changes.1)
        };
        marker::gap(out, first, gap.last, &changes);
        out.push(b'\n');
        let marker = &out[start..];
        let is_dear = match gap.tie {
            _ if gap.is_gap || gap.bytes >= MIN_GAP_BYTES => false,
            Tie::Unwanted => {
                self.books.is_released && gap.bytes as usize <= marker.len() && !self.can_afford(marker.len())
            }
            _ if gap.bytes as usize <= marker.len() => true,
            // So many letters and digits surely cost more than a marker, which spares the estimate.
            _ if lines()
                .map(|item| texts.of(item).iter().filter(|b| b.is_ascii_alphanumeric()).count())
                .sum::<usize>()
                >= 44 =>
            {
                false
            }
            _ => {
                lines().map(|item| hundredths(texts.of(item))).sum::<usize>() <= 100 * (marker.len() / 2 - 1)
            }
        };
        if is_dear {
            out.truncate(start);
            lines().for_each(|item| self.write_text(item, texts, out));
        } else {
            self.note_gap(first, gap.last);
        }
    }

    fn note_gap(&mut self, first: u64, last: u64) {
        self.closing.lines_cut += last - first + 1;
        if self.closing.example_gap.is_none_or(|(from, to)| last - first > to - from) {
            self.closing.example_gap = Some((first, last));
        }
    }

    /// Whether this many more bytes would still leave the closing line paid for. Until the gate opens
    /// they do, as the output is weighed against the input first.
    fn can_afford(&self, bytes: usize) -> bool {
        self.savings() >= (Closing::MAX_BYTES + bytes) as u64
            || !self.books.has_saved_enough && !self.books.is_released
    }

    /// Writes a line of squeeze's own, if the savings and `room` allow.
    pub fn write_note(
        &mut self,
        note: &[u8],
        more_savings: u64,
        room: Option<Size>,
        out: &mut Vec<u8>,
    ) -> bool {
        let is_paid = self.savings() + more_savings >= (Closing::MAX_BYTES + note.len()) as u64;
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
        if let Some(more) = line.shown.strip_prefix(&shown[..]) {
            self.closing.trimmed |= clip::line(more, clip::ERROR, &mut rest) || line.clipped;
            if !more.is_empty() && room.is_some_and(|room| !room.holds(&rest)) {
                rest.clear();
                marker::clip(&mut rest, more.len() as u64);
                self.closing.trimmed = true;
            }
            (self.books.shown_through, self.books.offset) = (line.number, line.end);
            self.kept.iter_mut().for_each(|kept| kept.push((line.number, line.number, Rank::End)));
        }
        rest.push(b'\n');
        self.write_extra(&rest, out);
    }
}
