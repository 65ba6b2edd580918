//! Turns the bytes of whole lines into [`Line`]s, one by one or many at once.

use super::scan::LineEnd;
use super::unwrap::{Unwrapped, Unwrapper};
use super::{Line, Stamp, prefix};
use crate::text::Text;

#[derive(Default)]
pub(super) struct Reader {
    pub number: u64,
    pub offset: u64,
    unwrapper: Unwrapper,
    prefixes: prefix::Prefixes,
}

impl Reader {
    pub fn after(number: u64, offset: u64) -> Reader {
        Reader { number, offset, ..Reader::default() }
    }

    /// Reads a line that stands for `len` bytes of input.
    #[inline(always)]
    pub fn read<'a>(&'a mut self, raw: &'a [u8], len: u64, end: LineEnd) -> Line<'a> {
        self.number += 1;
        self.offset += len;
        let Unwrapped { shown, mut own, stamp } = self.unwrapper.unwrap(raw, end);
        let mut source = 0;
        if self.prefixes.may_start(own, end.is_odd()) {
            let prefix_len;
            (source, prefix_len) = self.prefixes.peel_all(own, end.is_odd(), self.number);
            own = &own[prefix_len..];
        }
        let unindented = own.unindented();
        let (text, indent) = (unindented.trim_ascii_end(), own.len() - unindented.len());
        Line {
            number: self.number,
            end: self.offset,
            raw,
            shown,
            own,
            text,
            indent,
            source,
            stamp,
            clipped: false,
        }
    }
}

/// Whole lines that lie side by side in the input.
pub(crate) struct Batch<'a> {
    pub(super) text: &'a [u8],
    /// The lines that are still to be read.
    pub(super) ends: &'a [u32],
    /// Where the first of them starts.
    pub(super) start: usize,
    pub(super) reader: &'a mut Reader,
}

/// Lines that are taken at once.
#[derive(Clone, Copy)]
pub(crate) struct Run<'a> {
    pub count: u64,
    /// The number of its last line, and the offset in the input just past it.
    pub last: u64,
    pub end: u64,
    /// The bytes as they came.
    pub raw: &'a [u8],
    /// Their size in the output.
    pub shown_len: usize,
}

/// The lines that are left of a batch, known by their first bytes.
pub(crate) struct Margin<'a> {
    text: &'a [u8],
    ends: &'a [u32],
    start: usize,
}

impl Margin<'_> {
    #[inline(always)]
    pub fn peek(&self) -> Option<u8> {
        self.text.get(self.start).copied()
    }

    /// Takes up to `most` lines that start with `mark` and have nothing to strip. Gives their count and bytes.
    #[inline(always)]
    pub fn take(&mut self, mark: u8, most: u32) -> (u32, u32) {
        let (first, mut count) = (self.start, 0);
        for end in self.ends.iter().take(most as usize).map(|&end| LineEnd(end)) {
            if self.peek() != Some(mark) || end.has_codes() {
                break;
            }
            (self.start, count) = (end.at() + 1, count + 1);
        }
        self.ends = &self.ends[count..];
        (count as u32, (self.start - first) as u32)
    }
}

impl<'a> Batch<'a> {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    #[inline(always)]
    pub fn next_line(&mut self) -> Line<'_> {
        let end = LineEnd(self.ends[0]);
        let raw = &self.text[self.start..end.at()];
        (self.ends, self.start) = (&self.ends[1..], end.at() + 1);
        self.reader.read(raw, raw.len() as u64 + 1, end)
    }

    #[inline(never)]
    pub fn for_each(&mut self, mut each: impl FnMut(&Line)) {
        while !self.is_empty() {
            each(&self.next_line());
        }
    }

    /// Whether a line's first word is enough to tell that it has no prefix.
    #[inline]
    pub fn can_be_skimmed(&self) -> bool {
        !self.is_empty() && !self.reader.prefixes.may_be_anywhere()
    }

    /// Passes the lines whose own text `test` accepts, if they come to `least` bytes without the last.
    /// That one is left to be read.
    #[inline(always)]
    pub fn skim_all_but_last(
        &mut self,
        least: usize,
        mut test: impl FnMut(&[u8], Stamp) -> bool,
    ) -> Option<Run<'a>> {
        let (text, unwrapper, mut ends) = (self.text, &mut self.reader.unwrapper, self.ends);
        let (mut start, mut shown_len, mut last_len) = (self.start, 0, 0);
        while let [end, later @ ..] = ends {
            let end = LineEnd(*end);
            let line = unwrapper.unwrap(&text[start..end.at()], end);
            if !test(line.own, line.stamp) {
                break;
            }
            (ends, start, shown_len, last_len) =
                (later, end.at() + 1, shown_len + last_len, line.shown.len() + 1);
        }
        let count = (self.ends.len() - ends.len()).checked_sub(1).filter(|_| shown_len >= least)?;
        Some(Run { shown_len, ..self.pass(count) })
    }

    /// Lets `read` go through the lines by their first bytes, and passes those that it took.
    #[inline(always)]
    pub fn skim_verbatim(&mut self, read: impl FnOnce(&mut Margin)) -> Run<'a> {
        let mut margin = Margin { text: self.text, ends: self.ends, start: self.start };
        read(&mut margin);
        self.pass(self.ends.len() - margin.ends.len())
    }

    #[inline(always)]
    pub fn is_at_empty_line(&self) -> bool {
        self.ends.first().is_some_and(|&end| LineEnd(end).at() == self.start)
    }

    #[inline(always)]
    fn pass(&mut self, count: usize) -> Run<'a> {
        let (passed, rest) = self.ends.split_at(count);
        let raw = &self.text[self.start..passed.last().map_or(self.start, |&end| LineEnd(end).at() + 1)];
        (self.ends, self.start) = (rest, self.start + raw.len());
        self.reader.number += count as u64;
        self.reader.offset += raw.len() as u64;
        Run {
            count: count as u64,
            last: self.reader.number,
            end: self.reader.offset,
            raw,
            shown_len: raw.len(),
        }
    }
}
