//! Turns the bytes of whole lines into [`Line`]s, one by one or many at once.

use super::scan::{LineEnd, StripColours};
use super::{BOM, Line, Stamp, escapes, prefix};
use crate::text::Text;
use crate::vector::{Vectors, WIDTH};

#[derive(Default)]
pub(super) struct Reader {
    pub number: u64,
    pub offset: u64,
    pub vectors: Vectors,
    uncoloured: Scratch,
    uncareted: Scratch,
    prefixes: prefix::Prefixes,
    /// One of the first lines had a prefix inside a stamp or an indent, so the others may too.
    is_nested: bool,
}

/// A line without its colour and its stamp.
struct Unwrapped<'a> {
    shown: &'a [u8],
    own: &'a [u8],
    stamp: Stamp,
}

impl Reader {
    pub fn after(number: u64, offset: u64) -> Reader {
        Reader { number, offset, ..Reader::default() }
    }

    /// Reads a line that stands for `len` bytes of input.
    #[inline(always)]
    pub fn read<'a>(&'a mut self, raw: &'a [u8], len: u64, is_odd: bool) -> Line<'a> {
        self.number += 1;
        self.offset += len;
        let Unwrapped { shown, mut own, stamp } =
            unwrap(raw, is_odd, self.vectors, &mut self.uncoloured, &mut self.uncareted);
        let (mut source, prefix_len) = self.prefixes.peel(own, is_odd);
        own = &own[prefix_len..];
        if source != 0 || self.is_nested || self.number <= 4 && !matches!(own, [b' ', b'!'..=b'~', ..]) {
            let (inner, len) = self.prefixes.peel_nested(own);
            self.is_nested |= source == 0 && (len > 0 || self.prefixes.expects_more());
            (source, own) = (source.wrapping_add(inner.rotate_left(7)), &own[len..]);
        }
        let unindented = own.trim_ascii_start();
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

#[inline(always)]
fn unwrap<'a>(
    raw: &'a [u8],
    is_odd: bool,
    vectors: Vectors,
    uncoloured: &'a mut Scratch,
    uncareted: &'a mut Scratch,
) -> Unwrapped<'a> {
    let mut shown = raw.strip_prefix(BOM).unwrap_or(raw);
    shown = shown.strip_suffix(b"\r").unwrap_or(shown);
    if is_odd && has_codes(shown) {
        shown = uncoloured.strip(shown, false, vectors);
    }
    let (stamp, stamp_len) = prefix::stamp(shown, is_odd);
    let own = &shown[stamp_len..];
    match stamp {
        Stamp::Ci if is_odd && (own.starts("^[[") || own.has("^[[")) => {
            Unwrapped { shown: escapes::trim_carets(own), own: uncareted.strip(own, true, vectors), stamp }
        }
        Stamp::Ci => Unwrapped { shown: own, own, stamp },
        _ => Unwrapped { shown, own, stamp },
    }
}

#[inline(always)]
fn has_codes(line: &[u8]) -> bool {
    line.first() == Some(&escapes::ESC) || memchr::memchr2(escapes::ESC, b'\r', line).is_some()
}

#[derive(Default)]
struct Scratch(Vec<u8>);

impl Scratch {
    #[inline]
    fn strip(&mut self, text: &[u8], has_carets: bool, vectors: Vectors) -> &[u8] {
        if self.0.len() < text.len() + WIDTH {
            self.0.resize(text.len() + WIDTH, 0);
        }
        let len = vectors.run(StripColours { text, has_carets, out: &mut self.0 }).unwrap_or_else(|| {
            self.0.clear();
            if has_carets {
                escapes::strip_carets(text, &mut self.0)
            } else {
                escapes::resolve(text, &mut self.0)
            }
            self.0.len()
        });
        &self.0[..len]
    }
}

/// Whole lines that lie side by side in the input.
pub(crate) struct Batch<'a> {
    pub(super) text: &'a [u8],
    /// The lines that are still to be read.
    pub(super) ends: &'a [LineEnd],
    /// Where the first of them starts.
    pub(super) start: usize,
    pub(super) reader: &'a mut Reader,
    /// Of the lines that were skimmed last: their count, their bytes, and their size in the output.
    pub(super) skimmed: (usize, usize, usize),
}

/// Lines that were skimmed, rather than read one by one.
#[derive(Clone, Copy)]
pub(crate) struct Run<'a> {
    pub count: u64,
    /// The number of its last line, and the offset in the input just past it.
    pub last: u64,
    pub end: u64,
    /// The bytes as they came, line feeds included.
    pub raw: &'a [u8],
    /// Their size in the output.
    pub shown_len: usize,
}

impl<'a> Batch<'a> {
    #[inline(always)]
    pub fn next_line(&mut self) -> Option<Line<'_>> {
        let (end, rest) = self.ends.split_first()?;
        let raw = &self.text[self.start..end.at()];
        (self.ends, self.start) = (rest, end.at() + 1);
        Some(self.reader.read(raw, raw.len() as u64 + 1, end.is_odd()))
    }

    /// Whether a line's first word is enough to tell that it has no prefix.
    #[inline]
    pub fn can_be_skimmed(&self) -> bool {
        !self.ends.is_empty()
            && self.reader.number >= 4
            && !self.reader.is_nested
            && !self.reader.prefixes.expects_more()
    }

    /// Passes the lines whose own text `test` accepts, all but the last. That one is left to be read.
    /// Says whether there is one.
    #[inline(always)]
    pub fn skim_all_but_last(&mut self, mut test: impl FnMut(&[u8], Stamp) -> bool) -> bool {
        let Reader { vectors, uncoloured, uncareted, .. } = &mut *self.reader;
        let (mut start, mut count, mut shown_len, mut last_len) = (self.start, 0usize, 0, 0);
        for end in self.ends {
            let line = unwrap(&self.text[start..end.at()], end.is_odd(), *vectors, uncoloured, uncareted);
            if !test(line.own, line.stamp) {
                break;
            }
            (start, count, shown_len, last_len) =
                (end.at() + 1, count + 1, shown_len + last_len, line.shown.len() + 1);
        }
        self.pass(count.saturating_sub(1), Some(shown_len));
        count > 0
    }

    /// Passes the lines that `test` accepts, as long as they have nothing to strip, and counts them.
    #[inline(always)]
    pub fn skim_verbatim(&mut self, mut test: impl FnMut(&[u8]) -> bool) -> usize {
        let mut start = self.start;
        let is_next = |end: &&LineEnd| {
            let raw = &self.text[std::mem::replace(&mut start, end.at() + 1)..end.at()];
            (!end.is_odd() || !has_codes(raw)) && test(raw)
        };
        let count = self.ends.iter().take_while(is_next).count();
        self.pass(count, None);
        count
    }

    /// The first byte of the next line.
    #[inline(always)]
    pub fn peek(&self) -> Option<u8> {
        self.ends.first().map(|_| self.text[self.start])
    }

    /// The lines that were just skimmed.
    #[inline(always)]
    pub fn skimmed(&self) -> Run<'a> {
        let (count, len, shown_len) = self.skimmed;
        let raw = &self.text[self.start - len..self.start];
        Run { count: count as u64, last: self.reader.number, end: self.reader.offset, raw, shown_len }
    }

    #[inline(always)]
    fn pass(&mut self, count: usize, shown_len: Option<usize>) {
        let (passed, rest) = self.ends.split_at(count);
        let len = passed.last().map_or(0, |end| end.at() + 1 - self.start);
        (self.ends, self.start, self.skimmed) =
            (rest, self.start + len, (count, len, shown_len.unwrap_or(len)));
        self.reader.number += count as u64;
        self.reader.offset += len as u64;
    }
}
