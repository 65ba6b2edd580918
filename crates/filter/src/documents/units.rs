//! Content as a row of scored lines or sentences.

use std::ops::Range;

/// The lowest score that `-t source` and `-t prose` keep at each level.
pub(super) const LIGHT: u8 = 30;
pub(super) const NORMAL: u8 = 50;
pub(super) const HARD: u8 = 80;

/// Units follow each other without a gap. A section may have a million, so each takes five bytes.
#[derive(Default)]
pub(super) struct Units {
    ends: Vec<u32>,
    /// From 1 up. 0 is for what the user wants cut.
    pub scores: Vec<u8>,
}

impl Units {
    /// Adds a unit that reaches from the last one to `end`.
    pub fn push(&mut self, end: usize, score: u8) {
        self.ends.push(end as u32);
        self.scores.push(score);
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Where the unit at `index` lies in the text.
    pub fn bytes(&self, index: usize) -> Range<usize> {
        let start = index.checked_sub(1).map_or(0, |previous| self.ends[previous]);
        start as usize..self.ends[index] as usize
    }
}

/// Where each line lies, with its line feed.
pub(super) fn lines(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    text.split_inclusive(|&b| b == b'\n')
        .scan(0, |at, line| Some(std::mem::replace(at, *at + line.len())..*at))
}
