//! The two loops of this stage that see every byte: finding line ends, and stripping colour.

use crate::vector::{ByteSet, Kernel, Lanes, WIDTH, low_bits};

/// Where a line ends, and what in it needs a closer look.
#[derive(Clone, Copy)]
pub(super) struct LineEnd(pub u32);

/// It has an escape or a carriage return, which may be that of a CRLF.
const HAS_CONTROL: u32 = 1;
const IS_ODD: u32 = 2;

impl LineEnd {
    /// For a line that was not scanned.
    pub const UNKNOWN: LineEnd = LineEnd(HAS_CONTROL | IS_ODD);
    /// For a line that is known to have nothing in it to strip.
    pub const PLAIN: LineEnd = LineEnd(0);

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

/// Writes each line's [`LineEnd`] to the front of `ends`, and counts them.
pub(super) struct FindLineEnds<'a> {
    pub text: &'a [u8],
    /// At least a window longer than `text`.
    pub ends: &'a mut [u32],
}

impl Kernel for FindLineEnds<'_> {
    type Output = usize;

    #[inline(always)]
    fn run(self, lanes: impl Lanes) -> usize {
        let mut found = Found { ends: self.ends, count: 0, has_control: false, is_odd: false };
        let (whole, rest) = self.text.as_chunks::<WIDTH>();
        for (index, bytes) in whole.iter().enumerate() {
            found.add(lanes, bytes, index * WIDTH);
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
    #[inline(always)]
    fn add(&mut self, lanes: impl Lanes, bytes: &[u8], offset: usize) {
        const SPECIAL: &ByteSet = &ByteSet::of("\t\r\x1b^$");
        let window = lanes.load(bytes);
        let (feeds, special) = (lanes.equal(window, b'\n'), lanes.among(bytes, SPECIAL));
        let slots = &mut self.ends[self.count..self.count + WIDTH];
        self.count += feeds.count_ones() as usize;
        if special == 0 && !self.is_odd && !self.has_control {
            return lanes.list(feeds, [0, 0], offset as u32, slots);
        }
        let (controls, odd);
        let returns = lanes.equal(window, b'\r');
        // Such a byte sets off a carry that runs up to the next line feed.
        (controls, self.has_control) =
            (!feeds).carrying_add(returns | lanes.equal(window, 0x1b), self.has_control);
        (odd, self.is_odd) = (!feeds).carrying_add(special & !(returns & feeds >> 1), self.is_odd);
        lanes.list(feeds, [controls, odd], offset as u32, slots);
    }
}

/// Copies `text` less its colour codes, and gives the length. Gives `None` for any other sequence.
pub(super) struct StripColours<'a> {
    pub text: &'a [u8],
    /// The codes start with `^[[` instead of an escape and `[`.
    pub has_carets: bool,
    /// At least a window longer than `text`.
    pub out: &'a mut [u8],
}

impl Kernel for StripColours<'_> {
    type Output = Option<usize>;

    #[inline(always)]
    fn run(self, lanes: impl Lanes) -> Option<usize> {
        let (mut offset, mut len) = (0, 0);
        while offset < self.text.len() {
            let window = lanes.load(&self.text[offset..]);
            let brackets = lanes.equal(window, b'[');
            let (leads, opener) =
                if self.has_carets { (lanes.equal(window, b'^'), 3) } else { (lanes.equal(window, 0x1b), 2) };
            // A code that starts near the end of the window is left to the next one.
            let late = leads & !low_bits(WIDTH - 24);
            let used = if offset + WIDTH < self.text.len() && late != 0 {
                63 - late.leading_zeros() as usize
            } else {
                WIDTH
            };
            let inside = low_bits(used.min(self.text.len() - offset));
            let starts = if self.has_carets { leads & brackets >> 1 & brackets >> 2 } else { leads } & inside;
            let parameters = lanes.within(window, b'0', b';');
            // gcc and grep follow each colour with a bare `K`, which wipes nothing that was written.
            let finals = lanes.equal(window, b'm') | lanes.equal(window, b'K') & starts << opener;
            let ends = parameters.wrapping_add(starts << opener) & !parameters & finals;
            let is_redrawn = !self.has_carets && lanes.equal(window, b'\r') != 0;
            if is_redrawn || starts << 1 & !brackets != 0 || ends.count_ones() != starts.count_ones() {
                return None;
            }
            len += lanes.gather(
                &self.text[offset..],
                inside & !(ends << 1).wrapping_sub(starts),
                &mut self.out[len..],
            );
            offset += used;
        }
        Some(len)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::lines::escapes;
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

        #[test]
        fn stripping_agrees_with_the_plain_version(
            parts in prop::collection::vec("~\\[[0-9;]{0,9}m|~\\[[0-9;]{0,9}m|~\\[K|[am1;\\[^]{1,30}|[am1;\\[^]{1,3}", 0..20),
            other in "|||~|~\\[2K|~\\[[0-9]{30}m|\r",
            has_carets: bool,
        ) {
            let text = (parts.concat() + &other + "x").replace('~', if has_carets { "^[" } else { "\x1b" }).into_bytes();
            let mut plain = Vec::new();
            if has_carets { escapes::strip_carets(&text, &mut plain) } else { escapes::resolve(&text, &mut plain) }
            for vectors in Vectors::all() {
                let mut out = vec![0; text.len() + WIDTH];
                match vectors.run(StripColours { text: &text, has_carets, out: &mut out }) {
                    Some(len) => prop_assert_eq!(&out[..len], &plain[..]),
                    None => prop_assert!(!other.is_empty() || has_carets),
                }
            }
        }
    }
}
