//! Sets of bytes, searched for a window at a time.

use std::ops::Range;

use super::{Kernel, Lanes, WIDTH};

/// Any ASCII bytes, with all of the other bytes or none.
#[derive(Clone, Copy)]
pub(crate) struct ByteSet {
    /// For each low half of an ASCII byte, a bit for each high half.
    pub(super) rows: [u8; 16],
    /// All ones if the bytes past ASCII are in it.
    pub(super) wide: u64,
    members: [bool; 256],
}

impl ByteSet {
    pub const DIGITS: ByteSet = ByteSet::of("0123456789");
    pub const LETTERS: ByteSet = ByteSet::of("abcdefghijklmnopqrstuvwxyz").and("ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    pub const ALPHANUMERIC: ByteSet = ByteSet::LETTERS.and("0123456789");

    pub const fn of(ascii: &str) -> ByteSet {
        ByteSet { rows: [0; 16], wide: 0, members: [false; 256] }.and(ascii)
    }

    pub const fn and(mut self, ascii: &str) -> ByteSet {
        let mut rest = ascii.as_bytes();
        while let [byte, later @ ..] = rest {
            self.rows[*byte as usize % 16] |= 1 << (*byte / 16);
            (self.members[*byte as usize], rest) = (true, later);
        }
        self
    }

    pub const fn and_wide(mut self) -> ByteSet {
        let mut byte = 128;
        while byte < 256 {
            (self.members[byte], byte) = (true, byte + 1);
        }
        ByteSet { wide: u64::MAX, ..self }
    }

    /// The set of all other bytes.
    pub const fn others(mut self) -> ByteSet {
        let mut byte = 0;
        while byte < 256 {
            (self.members[byte], byte) = (!self.members[byte], byte + 1);
        }
        ByteSet { rows: (!u128::from_le_bytes(self.rows)).to_le_bytes(), wide: !self.wide, ..self }
    }

    /// For one byte, a table is quickest.
    #[inline(always)]
    pub fn has(&self, byte: u8) -> bool {
        self.members[usize::from(byte)]
    }

    /// A bit for each member among the first `WIDTH` bytes of `text`.
    #[inline(always)]
    pub fn bits(&self, text: &[u8]) -> u64 {
        Members(self, text).run_best()
    }

    /// Where the first member is, or else the end of `text`.
    #[inline(always)]
    pub fn first_in(&self, text: &[u8]) -> usize {
        FirstMember(self, text).run_best().min(text.len())
    }

    #[inline(always)]
    pub fn is_in(&self, text: &[u8]) -> bool {
        self.first_in(text) < text.len()
    }

    /// Where each member is.
    #[inline(always)]
    pub fn positions<'a>(&'a self, text: &'a [u8]) -> impl Iterator<Item = usize> {
        let (mut offset, mut bits) = (0, self.bits(text));
        std::iter::from_fn(move || {
            while bits == 0 {
                offset += WIDTH;
                bits = self.bits(text.get(offset..)?);
            }
            Some(offset + take_lowest(&mut bits))
        })
    }

    /// Where each run of members lies.
    #[inline(always)]
    pub fn runs<'a>(&'a self, text: &'a [u8]) -> Runs<'a> {
        let bits = self.bits(text);
        Runs { set: self, text, offset: 0, edges: bits ^ bits << 1, last_bit: bits >> 63 }
    }
}

pub(crate) struct Runs<'a> {
    set: &'a ByteSet,
    text: &'a [u8],
    offset: usize,
    /// Where runs start and end in the window at `offset`, as far as they are still to come.
    edges: u64,
    last_bit: u64,
}

impl Runs<'_> {
    #[inline(always)]
    fn next_edge(&mut self) -> Option<usize> {
        while self.edges == 0 {
            self.offset += WIDTH;
            let bits = self.set.bits(self.text.get(self.offset..)?);
            (self.edges, self.last_bit) = (bits ^ (bits << 1 | self.last_bit), bits >> 63);
        }
        Some(self.offset + take_lowest(&mut self.edges))
    }
}

impl Iterator for Runs<'_> {
    type Item = Range<usize>;

    #[inline(always)]
    fn next(&mut self) -> Option<Range<usize>> {
        Some(self.next_edge()?..self.next_edge()?)
    }
}

#[inline(always)]
fn take_lowest(bits: &mut u64) -> usize {
    std::mem::replace(bits, *bits & (*bits - 1)).trailing_zeros() as usize
}

struct Members<'a>(&'a ByteSet, &'a [u8]);

impl Kernel for Members<'_> {
    type Output = u64;

    #[inline(always)]
    fn run(self, lanes: impl Lanes) -> u64 {
        lanes.among(self.1, self.0)
    }
}

struct FirstMember<'a>(&'a ByteSet, &'a [u8]);

impl Kernel for FirstMember<'_> {
    type Output = usize;

    #[inline(always)]
    fn run(self, lanes: impl Lanes) -> usize {
        let FirstMember(set, text) = self;
        let mut rest = text;
        while let Some((window, later @ [_, ..])) = rest.split_first_chunk::<WIDTH>()
            && lanes.among(window, set) == 0
        {
            rest = later;
        }
        text.len() - rest.len() + lanes.among(rest, set).trailing_zeros() as usize
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::vector::Vectors;

    proptest! {
        #![proptest_config(crate::seeded(300))]

        #[test]
        fn every_version_agrees_with_a_plain_search(
            ascii in "[\0-\x7f]{0,40}",
            (has_wide, is_inverted) in any::<(bool, bool)>(),
            stretches in prop::collection::vec((any::<u8>(), prop_oneof![9 => 1..3usize, 1 => 60..70usize]), 0..40),
        ) {
            let set = if has_wide { ByteSet::of(&ascii).and_wide() } else { ByteSet::of(&ascii) };
            let set = if is_inverted { set.others() } else { set };
            let is_member = |byte: u8| (ascii.as_bytes().contains(&byte) || has_wide && byte >= 128) != is_inverted;
            let text: Vec<u8> = stretches.iter().flat_map(|&(byte, len)| vec![byte; len]).collect();
            let plain: Vec<usize> = (0..text.len()).filter(|&at| is_member(text[at])).collect();
            for vectors in Vectors::all() {
                let bits: u64 = plain.iter().filter(|&&at| at < WIDTH).map(|at| 1 << at).sum();
                prop_assert_eq!(vectors.run(Members(&set, &text)), bits);
                let first = vectors.run(FirstMember(&set, &text)).min(text.len());
                prop_assert_eq!(first, plain.first().copied().unwrap_or(text.len()));
            }
            prop_assert_eq!(&set.positions(&text).collect::<Vec<_>>(), &plain);
            let runs = plain.chunk_by(|a, b| a + 1 == *b).map(|run| run[0]..run[0] + run.len());
            prop_assert_eq!(set.runs(&text).collect::<Vec<_>>(), runs.collect::<Vec<_>>());
        }
    }
}
