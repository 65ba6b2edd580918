//! Finds where lines end, and which of them need a closer look.

use crate::vector::{ByteSet, Kernel, Lanes, WIDTH};

/// Where a line ends, and what in it needs a closer look.
#[derive(Clone, Copy)]
pub(super) struct LineEnd(pub u32);

/// It has an escape or a carriage return, which may be that of a CRLF.
const HAS_CONTROL: u32 = 1;
const IS_ODD: u32 = 2;
const SPECIAL: &ByteSet = &ByteSet::of("\t\r\x1b^$");

impl LineEnd {
    /// For a line that is known to have nothing in it to strip.
    pub const PLAIN: LineEnd = LineEnd(0);

    /// For a line that was not scanned.
    pub fn of(line: &[u8]) -> LineEnd {
        LineEnd(if SPECIAL.is_in(line) { HAS_CONTROL | IS_ODD } else { 0 })
    }

    /// The offset of its line feed.
    #[inline(always)]
    pub fn at(self) -> usize {
        self.0 as usize >> 2
    }

    /// Whether the line may have codes, a `^` (`gh` prints colour as `^[[31m`), a tab (`gh` puts columns before a
    /// stamp) or a `$` (pnpm announces a prefix as `web test$`).
    #[inline(always)]
    pub fn is_odd(self) -> bool {
        self.0 & IS_ODD != 0
    }

    /// Whether it may have an escape or a redraw.
    #[inline(always)]
    pub fn has_codes(self) -> bool {
        self.0 & (HAS_CONTROL | IS_ODD) == HAS_CONTROL | IS_ODD
    }

    /// Whether it is not odd, and does not end in a carriage return.
    #[inline(always)]
    pub fn is_plain(self) -> bool {
        self.0 & (HAS_CONTROL | IS_ODD) == 0
    }
}

/// Writes each line's [`LineEnd`] to the front of `ends`, as far as there is room, and counts them.
pub(super) struct FindLineEnds<'a> {
    pub text: &'a [u8],
    /// At least a window long.
    pub ends: &'a mut [u32],
}

impl Kernel for FindLineEnds<'_> {
    type Output = usize;

    #[inline(always)]
    fn run(self, lanes: impl Lanes) -> usize {
        let mut found = Found { ends: self.ends, count: 0, has_control: false, is_odd: false };
        let (whole, rest) = self.text.as_chunks::<WIDTH>();
        for (index, bytes) in whole.iter().enumerate() {
            if found.add(lanes, bytes, index * WIDTH).is_none() {
                return found.count;
            }
        }
        found.add(lanes, rest, whole.len() * WIDTH);
        found.count
    }
}

struct Found<'a> {
    ends: &'a mut [u32],
    count: usize,
    /// Of the line that has not ended yet.
    has_control: bool,
    is_odd: bool,
}

impl Found<'_> {
    /// Adds the lines that end in a window, if there is room.
    #[inline(always)]
    fn add(&mut self, lanes: impl Lanes, bytes: &[u8], offset: usize) -> Option<()> {
        let window = lanes.load(bytes);
        let (feeds, special) = (lanes.equal(window, b'\n'), lanes.among(bytes, SPECIAL));
        let slots = self.ends.get_mut(self.count..self.count + WIDTH)?;
        self.count += feeds.count_ones() as usize;
        if special == 0 && !self.is_odd && !self.has_control {
            lanes.list(feeds, [0, 0], offset as u32, slots);
            return Some(());
        }
        let (controls, odd);
        let returns = lanes.equal(window, b'\r');
        // Such a byte sets off a carry that runs up to the next line feed.
        (controls, self.has_control) =
            (!feeds).carrying_add(returns | lanes.equal(window, 0x1b), self.has_control);
        (odd, self.is_odd) = (!feeds).carrying_add(special & !(returns & feeds >> 1), self.is_odd);
        lanes.list(feeds, [controls, odd], offset as u32, slots);
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::vector::Vectors;

    proptest! {
        #![proptest_config(crate::seeded(500))]

        #[test]
        fn line_ends_agree_with_a_plain_search(parts in prop::collection::vec("\n|\n{1,40}|[\t\r\x1b^$\0]|[a-c]{1,70}", 0..40)) {
            let text = parts.concat().into_bytes();
            let mut at = 0;
            let plain: Vec<_> = text.split_inclusive(|&b| b == b'\n').filter(|line| line.ends_with(b"\n")).map(|line| {
                at += line.len();
                let is_split = at % WIDTH == 1;
                let has = |text: &[u8], any: &[u8]| text.iter().any(|b| any.contains(b));
                let inner = line.strip_suffix(b"\r\n").filter(|_| !is_split).unwrap_or(line);
                let is_odd = has(inner, b"\r\x1b\t^$");
                (at - 1, is_odd, is_odd && has(line, b"\r\x1b"), !has(line, b"\r\x1b\t^$"))
            }).collect();
            for vectors in Vectors::all() {
                let mut ends = vec![0; text.len() + WIDTH];
                let count = vectors.run(FindLineEnds { text: &text, ends: &mut ends });
                ends.truncate(count);
                prop_assert_eq!(&ends.into_iter().map(LineEnd).map(|end| (end.at(), end.is_odd(), end.has_codes(), end.is_plain())).collect::<Vec<_>>(), &plain);
            }
        }
    }
}
