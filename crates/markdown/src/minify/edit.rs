//! Edits by byte range.

use std::collections::BTreeMap;
use std::ops::Range;

/// The edits to a run of whole sections, which are made or taken back together.
pub(crate) struct Edits {
    pub scope: Range<usize>,
    /// The end and the new text, by start.
    changes: BTreeMap<usize, (usize, String)>,
    /// The target of the one link that these edits may add.
    pub added_link: Option<String>,
}

impl Edits {
    pub fn within(scope: Range<usize>) -> Self {
        Self { scope, changes: BTreeMap::new(), added_link: None }
    }

    pub fn delete(&mut self, range: Range<usize>) {
        self.replace(range, "");
    }

    /// An edit that overlaps an earlier one is left for the next round.
    pub fn replace(&mut self, range: Range<usize>, text: &str) {
        let previous = self.changes.range(..range.end.max(range.start + 1)).next_back();
        let overlaps = previous.is_some_and(|(&start, (end, _))| *end > range.start || start == range.start);
        let is_inside =
            self.scope.start <= range.start && range.start <= range.end && range.end <= self.scope.end;
        if is_inside && !overlaps && !(range.is_empty() && text.is_empty()) {
            self.changes.insert(range.start, (range.end, text.to_owned()));
        }
    }

    /// Takes back the edits that touch one of `ranges`, which are in order and do not overlap.
    pub fn spare(&mut self, ranges: &[Range<usize>]) {
        self.changes.retain(|start, (end, _)| is_outside(ranges, &(*start..*end)));
    }

    /// The text of the scope with the edits made.
    pub fn applied_to(&self, source: &str) -> String {
        let mut text = String::new();
        let mut copied = self.scope.start;
        for (&start, (end, new)) in &self.changes {
            text.extend([&source[copied..start], new]);
            copied = *end;
        }
        text + &source[copied..self.scope.end]
    }
}

/// Whether `range` touches none of `ranges`, which are in order and do not overlap.
pub(crate) fn is_outside(ranges: &[Range<usize>], range: &Range<usize>) -> bool {
    ranges.get(ranges.partition_point(|one| one.end <= range.start)).is_none_or(|one| one.start >= range.end)
}
