//! The third stage: compares each record with those before it, and with the baseline.

mod lines;
mod problems;
mod unchanged;

pub(crate) use unchanged::is_unchanged;

use crate::text::BoundedMap;

/// Remembers the records so far, by their hashes.
#[derive(Default)]
pub(crate) struct Deduper {
    lines: BoundedMap<lines::Seen>,
    /// How often each problem has come, and each family of lines or of problems.
    counts: BoundedMap<u32>,
    /// The title of the first test to fail in each way.
    titles: BoundedMap<u32>,
    title_texts: Vec<Box<[u8]>>,
    /// Each CI step shows its own lines, whatever an earlier one had.
    step: u64,
    /// Lines that differ in a word are never taken for one kind.
    keeps_variants: bool,
    /// Nor are they in a CI step, of which little but the end is shown.
    pub is_in_step: bool,
}

impl Deduper {
    pub fn new(keeps_variants: bool) -> Deduper {
        Deduper { keeps_variants, ..Deduper::default() }
    }

    /// How many records have come with this key.
    pub fn count(&self, key: u64) -> u32 {
        self.lines.get(key).map(|seen| seen.count).or(self.counts.get(key).copied()).unwrap_or(1)
    }

    /// The first test that failed as the record with this key did.
    pub fn first_title(&self, key: u64) -> Option<&[u8]> {
        Some(&self.title_texts[*self.titles.get(key)? as usize])
    }

    pub fn start_step(&mut self) {
        self.lines.clear();
        self.step += 1;
    }
}
