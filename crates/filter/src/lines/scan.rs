//! Finds the lines in a block of text.

use wide::u8x16;

use super::escapes::ESC;
use crate::text::simd::{self, equal, within};

/// A line without its line feed.
#[derive(Clone, Copy)]
pub(crate) struct RawLine<'a> {
    pub bytes: &'a [u8],
    /// One word, since two flags that are written apart and read together stall the processor on each line.
    signs: usize,
}

impl RawLine<'_> {
    const CODES: usize = 1;
    const MARKS: usize = 2;

    pub fn new(bytes: &[u8]) -> RawLine<'_> {
        RawLine { bytes, signs: RawLine::CODES | RawLine::MARKS }
    }

    /// The same line, cut down to these of its bytes.
    pub fn with(self, bytes: &[u8]) -> RawLine<'_> {
        RawLine { bytes, signs: self.signs }
    }

    /// It may have an escape sequence or a redraw.
    pub fn has_codes(self) -> bool {
        self.signs & RawLine::CODES != 0
    }

    /// It may have a tab or a caret, as `gh`'s columns and colours do, the `$` that announces a prefix, or a garbled symbol.
    pub(super) fn has_marks(self) -> bool {
        self.signs & RawLine::MARKS != 0
    }
}

/// The lines of a block that ends in a line feed.
pub(crate) struct RawLines<'a> {
    block: &'a [u8],
    start: usize,
}

impl<'a> RawLines<'a> {
    pub fn new(block: &[u8]) -> RawLines<'_> {
        RawLines { block, start: 0 }
    }

    /// The bytes of the lines so far.
    pub fn used(&self) -> usize {
        self.start
    }

    pub fn rest(&self) -> &'a [u8] {
        &self.block[self.start..]
    }

    /// In most lines, the first byte that needs a second look is the end.
    #[inline(always)]
    pub fn peek(&self) -> Option<RawLine<'a>> {
        let rest = self.rest();
        let at = simd::position(rest, |bytes| within(bytes, 0, ESC) | signs(bytes))?;
        let len = match rest[at..] {
            [b'\n', ..] => at,
            [b'\r', b'\n', ..] => at + 1,
            _ => return marked(rest, at),
        };
        Some(RawLine { bytes: &rest[..len], signs: 0 })
    }

    /// Passes whole lines of this many bytes.
    #[inline]
    pub fn pass(&mut self, len: usize) {
        self.start += len;
    }
}

impl<'a> Iterator for RawLines<'a> {
    type Item = RawLine<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<RawLine<'a>> {
        self.peek().inspect(|line| self.pass(line.bytes.len() + 1))
    }
}

#[inline]
fn signs(bytes: u8x16) -> u8x16 {
    equal(bytes, b'$') | equal(bytes, b'^') | within(bytes, 0xc3, 0xce)
}

/// The first line of `text`, which has no code or mark before `from`.
fn marked(text: &[u8], mut from: usize) -> Option<RawLine<'_>> {
    let (mut has_codes, mut has_marks) = (false, false);
    while from < text.len() {
        let [ends, codes, marks] = simd::masks(&text[from..], |bytes| {
            [equal(bytes, b'\n'), equal(bytes, ESC) | equal(bytes, b'\r'), equal(bytes, b'\t') | signs(bytes)]
        });
        let (line, end) = (!ends & ends.wrapping_sub(1), from + ends.trailing_zeros() as usize);
        let is_ending = text[..text.len().min(end + 1)].ends_with(b"\r\n");
        has_codes |= codes & (line >> u8::from(is_ending)) != 0;
        has_marks |= marks & line != 0;
        if ends != 0 {
            return Some(RawLine {
                bytes: &text[..end],
                signs: usize::from(has_codes) * RawLine::CODES + usize::from(has_marks) * RawLine::MARKS,
            });
        }
        from += simd::WIDTH;
    }
    None
}

/// Where each line feed is.
#[inline]
pub(crate) fn line_ends(text: &[u8]) -> impl Iterator<Item = usize> {
    simd::positions(text, |bytes| equal(bytes, b'\n'))
}

/// The same, up to the first escape or carriage return.
#[inline]
pub(crate) fn plain_line_ends(text: &[u8]) -> impl Iterator<Item = usize> {
    simd::positions(text, |bytes| equal(bytes, b'\n') | equal(bytes, b'\r') | equal(bytes, ESC))
        .take_while(|&at| text[at] == b'\n')
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(300))]

        #[test]
        fn agrees_with_a_plain_split(lines in prop::collection::vec("a{0,90}[\x00\x1b\t\r]?b{0,70}[\x1b\t]?\r?", 0..9)) {
            let block: String = lines.iter().map(|line| format!("{line}\n")).collect();
            let found: Vec<RawLine> = RawLines::new(block.as_bytes()).collect();
            prop_assert!(found.iter().map(|line| line.bytes).eq(lines.iter().map(String::as_bytes)));
            for (found, line) in found.iter().zip(&lines) {
                let text = line.strip_suffix('\r').unwrap_or(line);
                prop_assert_eq!([found.has_codes(), found.has_marks()], [text.contains(['\x1b', '\r']), text.contains('\t')]);
            }
        }
    }
}
