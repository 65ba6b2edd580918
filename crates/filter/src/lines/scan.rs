//! Finds the lines in a block of text.

use memchr::{memchr, memchr2};

use super::escapes::ESC;

/// A line without its line feed.
#[derive(Clone, Copy)]
pub(crate) struct RawLine<'a> {
    pub bytes: &'a [u8],
    /// It may have an escape sequence or a redraw.
    pub has_codes: bool,
    /// It may have a tab, as `gh`'s columns do, or the `$` that announces a prefix.
    pub(super) has_marks: bool,
}

impl RawLine<'_> {
    pub fn new(bytes: &[u8]) -> RawLine<'_> {
        RawLine { bytes, has_codes: true, has_marks: true }
    }
}

/// The lines of a block that ends in a line feed. Most logs have few codes and marks, so they are looked for across lines.
pub(crate) struct RawLines<'a> {
    block: &'a [u8],
    start: usize,
    /// Where the next escape or carriage return is, or the end.
    next_code: usize,
    next_mark: usize,
}

impl<'a> RawLines<'a> {
    pub fn new(block: &[u8]) -> RawLines<'_> {
        RawLines { block, start: 0, next_code: code_from(block, 0), next_mark: mark_from(block, 0) }
    }

    /// The bytes of the lines so far.
    pub fn used(&self) -> usize {
        self.start
    }

    pub fn rest(&self) -> &'a [u8] {
        &self.block[self.start..]
    }

    /// What is left up to the next escape or carriage return.
    pub fn uncoloured_rest(&self) -> &'a [u8] {
        &self.block[self.start..self.next_code]
    }

    #[inline]
    pub fn peek(&self) -> Option<RawLine<'a>> {
        let bytes = &self.rest()[..memchr(b'\n', self.rest())?];
        let end = self.start + bytes.len();
        let has_codes = self.next_code + usize::from(bytes.ends_with(b"\r")) < end;
        Some(RawLine { bytes, has_codes, has_marks: self.next_mark < end })
    }

    /// Passes whole lines of this many bytes.
    #[inline]
    pub fn pass(&mut self, len: usize) {
        self.start += len;
        if self.next_code < self.start {
            self.next_code = code_from(self.block, self.start);
        }
        if self.next_mark < self.start {
            self.next_mark = mark_from(self.block, self.start);
        }
    }
}

impl<'a> Iterator for RawLines<'a> {
    type Item = RawLine<'a>;

    #[inline]
    fn next(&mut self) -> Option<RawLine<'a>> {
        self.peek().inspect(|line| self.pass(line.bytes.len() + 1))
    }
}

fn code_from(block: &[u8], start: usize) -> usize {
    memchr2(ESC, b'\r', &block[start..]).map_or(block.len(), |at| start + at)
}

fn mark_from(block: &[u8], start: usize) -> usize {
    memchr2(b'\t', b'$', &block[start..]).map_or(block.len(), |at| start + at)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(300))]

        #[test]
        fn agrees_with_a_plain_split(lines in prop::collection::vec("a{0,90}[\x1b\t\r]?b{0,70}\r?", 0..9)) {
            let block: String = lines.iter().map(|line| format!("{line}\n")).collect();
            let found: Vec<RawLine> = RawLines::new(block.as_bytes()).collect();
            prop_assert!(found.iter().map(|line| line.bytes).eq(lines.iter().map(String::as_bytes)));
            for (found, line) in found.iter().zip(&lines) {
                let text = line.strip_suffix('\r').unwrap_or(line);
                prop_assert_eq!([found.has_codes, found.has_marks], [text.contains(['\x1b', '\r']), text.contains('\t')]);
            }
        }
    }
}
