//! Knows a line again that differs from a recent one only in its digits. That is far quicker than reading its template.

use std::ops::Range;

use crate::vector::{Lanes, WIDTH, each, low_bits};

/// Lines outside these lengths are not remembered.
const MIN_LEN: usize = 16;
const MAX_LEN: usize = 5 * WIDTH;
const PLACES: usize = 512;

/// Recent lines, each with a value.
pub(crate) struct Twins<V> {
    /// For each place that a line may fall on, 1 more than its index in `lines`, or 0.
    places: [u16; PLACES],
    lines: Vec<Twin<V>>,
}

struct Twin<V> {
    len: usize,
    value: V,
    /// A bit for each digit that may be any other.
    free: [u64; MAX_LEN / WIDTH],
    windows: [[u8; WIDTH]; MAX_LEN / WIDTH],
}

impl<V: Copy> Twins<V> {
    pub fn new() -> Twins<V> {
        Twins { places: [0; PLACES], lines: Vec::new() }
    }

    #[inline(always)]
    pub fn get(&self, lanes: impl Lanes, line: &[u8]) -> Option<V> {
        let twin = self.lines.get(usize::from(self.places[place(line)?]).wrapping_sub(1))?;
        if twin.len != line.len() {
            return None;
        }
        let mut differences = 0;
        for ((part, theirs), free) in line.chunks(WIDTH).zip(&twin.windows).zip(&twin.free) {
            let window = lanes.load(part);
            differences |= lanes.differ(window, lanes.load(&theirs[..part.len()]))
                & !(free & lanes.within(window, b'0', b'9'));
        }
        (differences == 0).then_some(twin.value)
    }

    /// Remembers `line`, in place of one that is like it. Its twins must have the same digits in the `fixed` ranges.
    #[inline(always)]
    pub fn insert(
        &mut self,
        lanes: impl Lanes,
        line: &[u8],
        fixed: impl Iterator<Item = Range<usize>>,
        value: V,
    ) {
        let Some(place) = place(line) else { return };
        if self.places[place] == 0 {
            self.lines.push(Twin { len: 0, value, free: [0; _], windows: [[0; WIDTH]; _] });
            self.places[place] = self.lines.len() as u16;
        }
        let twin = &mut self.lines[usize::from(self.places[place]) - 1];
        (twin.len, twin.value) = (line.len(), value);
        twin.windows.as_flattened_mut()[..line.len()].copy_from_slice(line);
        for (part, free) in line.chunks(WIDTH).zip(&mut twin.free) {
            *free = lanes.within(lanes.load(part), b'0', b'9');
        }
        for range in fixed {
            for (index, free) in
                twin.free.iter_mut().enumerate().take(range.end.div_ceil(WIDTH)).skip(range.start / WIDTH)
            {
                let within = |at: usize| low_bits(at.saturating_sub(index * WIDTH));
                *free &= within(range.start) | !within(range.end);
            }
        }
    }
}

/// Depends on the length and on a few bytes, but not on which digits those are.
#[inline(always)]
fn place(line: &[u8]) -> Option<usize> {
    if !(MIN_LEN..=MAX_LEN).contains(&line.len()) {
        return None;
    }
    let sample =
        |at: usize| line[at..].first_chunk().map_or(0, |&eight| u64::from_le_bytes(eight) & each(0xf0));
    let key = sample(line.len() - 8) ^ sample(line.len() / 2) >> 4 ^ line.len() as u64;
    Some((key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 55) as usize % PLACES)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::vector::{Kernel, Vectors};

    struct AreTwins<'a>(&'a [u8], Range<usize>, &'a [u8]);

    impl Kernel for AreTwins<'_> {
        type Output = bool;

        fn run(self, lanes: impl Lanes) -> bool {
            let mut twins = Twins::new();
            twins.insert(lanes, self.0, std::iter::once(self.1), ());
            twins.get(lanes, self.2).is_some()
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(1000))]

        #[test]
        fn every_version_agrees_with_a_plain_comparison(
            line in "[ab12:]{1,340}",
            (at, before, len) in (0..340usize, prop_oneof![0..9usize, 0..200usize], prop_oneof![0..9usize, 0..200usize]),
            byte in "[b27:]",
        ) {
            let (line, at, byte) = (line.as_bytes(), at % line.len(), byte.as_bytes()[0]);
            let fixed = at.saturating_sub(before)..at.saturating_sub(before) + len;
            let other = [&line[..at], &[byte], &line[at + 1..]].concat();
            let is_free = byte.is_ascii_digit() && line[at].is_ascii_digit() && !fixed.contains(&at);
            let plain = (MIN_LEN..=MAX_LEN).contains(&line.len()) && (byte == line[at] || is_free);
            for vectors in Vectors::all() {
                prop_assert_eq!(vectors.run(AreTwins(line, fixed.clone(), &other)), plain);
                prop_assert!(!vectors.run(AreTwins(line, 0..0, &line[1..])));
            }
        }
    }
}
