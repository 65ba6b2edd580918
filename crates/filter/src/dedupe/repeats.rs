//! Knows a repeated line again without parsing it, by a hash of all but its digits.

use std::ops::Range;

use crate::text::{hash_onto, simd};

const ENTRIES: usize = 4096;
/// A line with more numbers that matter is parsed each time.
const MAX_RANGES: usize = 6;

#[derive(Default)]
pub(crate) struct Repeats(Vec<Entry>);

#[derive(Clone, Copy, Default)]
struct Entry {
    tag: u64,
    repeat: Repeat,
    /// The hash of the digits that matter, which lie in `ranges`.
    values: u64,
    ranges: [(u16, u16); MAX_RANGES],
    count: u8,
}

/// What reading the line came to.
#[derive(Clone, Copy, Default)]
pub(crate) struct Repeat {
    /// What it is counted under.
    pub key: u64,
    pub stamp: u16,
    pub prefix: u16,
    pub is_logged: bool,
}

impl Entry {
    fn values_in(&self, raw: &[u8]) -> u64 {
        let ranges = self.ranges[..self.count.into()].iter();
        ranges.fold(0, |hash, &(start, end)| {
            hash_onto(hash, raw.get(start.into()..end.into()).unwrap_or_default())
        })
    }
}

impl Repeats {
    /// A line that differs from a learnt one only in digits that do not matter.
    #[inline]
    pub fn find(&self, raw: &[u8]) -> Option<Repeat> {
        let tag = simd::hash_without_digits(raw);
        let entry = self.0.get(tag as usize % ENTRIES)?;
        (entry.tag == tag && entry.values == entry.values_in(raw)).then_some(entry.repeat)
    }

    pub fn learn(
        &mut self,
        raw: &[u8],
        repeat: Repeat,
        mattering: impl Iterator<Item = Range<usize>>,
    ) -> Option<()> {
        let mut entry = Entry { tag: simd::hash_without_digits(raw), repeat, ..Entry::default() };
        for range in mattering {
            *entry.ranges.get_mut(usize::from(entry.count))? =
                (range.start.try_into().ok()?, range.end.try_into().ok()?);
            entry.count += 1;
        }
        self.0.resize(ENTRIES, Entry::default());
        self.0[entry.tag as usize % ENTRIES] = Entry { values: entry.values_in(raw), ..entry };
        Some(())
    }
}
