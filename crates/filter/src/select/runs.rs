//! Takes many lines at once, where they would all meet one fate.

use super::Select;
use crate::lines::Run;

/// More than the lines of one batch, in `HunkLines::MAX_STRETCHES` items, add to the store.
const MAX_RUN_LOAD: usize = 64 << 10;

impl Select {
    /// Whether a run of lines would come out just as its lines would, one by one.
    #[inline]
    pub fn can_skim(&self) -> bool {
        self.block.is_none() && self.store.load() + MAX_RUN_LOAD < 2 * self.store_limit
    }

    /// How many more bytes of cut lines would make a gap, which needs no text.
    #[inline]
    pub fn bytes_to_a_gap(&self) -> Option<usize> {
        self.hunk.is_none().then(|| self.store.bytes_to_a_gap())
    }

    #[inline]
    pub fn is_in_hunk(&self) -> bool {
        self.hunk.is_some() && !self.store.joins_sparingly
            || self.seen.has_hunks && self.store.bytes_to_a_gap() == 0
    }

    /// Counts a template once more, if it has come before.
    #[inline]
    pub fn count_repeat(&mut self, template: u64) -> bool {
        self.counts.get_mut(template).map(|count| *count = count.saturating_add(1)).is_some()
    }

    #[inline]
    pub fn push_noise_run(&mut self, run: Run) {
        if run.count > 0 {
            self.store.cut_run(run);
        }
    }
}
