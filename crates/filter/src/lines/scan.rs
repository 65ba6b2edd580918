//! Finds the lines in a block of text.

use crate::text::simd::{self, WIDTH};

/// A line without its line feed.
#[derive(Clone, Copy)]
pub(crate) struct RawLine<'a> {
    pub bytes: &'a [u8],
    /// It may have an escape sequence, a redraw or a tab.
    pub(super) has_controls: bool,
}

impl RawLine<'_> {
    pub fn new(bytes: &[u8]) -> RawLine<'_> {
        RawLine { bytes, has_controls: true }
    }
}

/// The lines of a block that ends in a line feed.
pub(crate) struct RawLines<'a> {
    block: &'a [u8],
    start: usize,
    /// Where the bytes end that the masks stand for.
    scanned: usize,
    ends: u64,
    controls: u64,
}

impl<'a> RawLines<'a> {
    pub fn new(block: &[u8]) -> RawLines<'_> {
        RawLines { block, start: 0, scanned: 0, ends: 0, controls: 0 }
    }

    /// The bytes of the lines so far.
    pub fn used(&self) -> usize {
        self.start
    }
}

impl<'a> Iterator for RawLines<'a> {
    type Item = RawLine<'a>;

    #[inline]
    fn next(&mut self) -> Option<RawLine<'a>> {
        let mut controls = 0;
        while self.ends == 0 {
            controls |= self.controls;
            let [ends, returns, low] = simd::masks(self.block.get(self.scanned..)?, |bytes| {
                [simd::equal(bytes, b'\n'), simd::equal(bytes, b'\r'), simd::within(bytes, 1, 0x1b)]
            });
            (self.ends, self.controls) = (ends, low & !ends & !(returns & ends >> 1));
            self.scanned += WIDTH;
        }
        let through_end = self.ends ^ (self.ends - 1);
        let end = self.scanned - WIDTH + self.ends.trailing_zeros() as usize;
        let line = RawLine {
            bytes: &self.block[self.start..end],
            has_controls: controls | self.controls & through_end != 0,
        };
        (self.start, self.ends, self.controls) =
            (end + 1, self.ends & !through_end, self.controls & !through_end);
        Some(line)
    }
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
                prop_assert!(found.has_controls || !text.contains(char::is_control));
            }
        }
    }
}
