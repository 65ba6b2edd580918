//! Finds the few lines of a block that may state an error or start a report on one.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::packed::{Config, Searcher};

use crate::text::Text;

/// Every such line holds one of these. The vector search needs four bytes of each, and takes 64 at most.
const NEEDLES: &[&str] = &[
    "rror",
    "RROR",
    "ERR!",
    "ERR ",
    "[crit]",
    "atal",
    "ATAL",
    "anic",
    "CRITICAL",
    "SEVERE",
    "xception",
    "FAIL",
    "ailed",
    "ailure",
    "not ",
    "n't ",
    "denied",
    "refused",
    "such ",
    "pace left",
    "f memory",
    "dumped",
    "n fault",
    "illed",
    "borted",
    "med out",
    "ble to ",
    "ed reference",
    "n reset",
    "ss already",
    "unreachable",
    "Broken p",
    "Too many",
    "unbound v",
    "exceeded",
    "throwing an",
    "overflowed",
    "Illegal i",
    "CONFLICT",
    "[rejected",
    ": ***",
    "curl: (",
    "✗ ",
    "✖ ",
    "✘ ",
    "❌ ",
    "● ",
    "Traceback (",
];

/// It picks AVX2, SSSE3 or NEON at run time. Other processors have none.
static SEARCHER: LazyLock<Option<Searcher>> =
    LazyLock::new(|| Config::new().builder().extend(NEEDLES).build());

/// A search of one block, which goes no further than it is asked to.
#[derive(Default)]
pub(crate) struct Search {
    /// No needle starts between the last line that was asked about and here.
    clear_to: usize,
}

impl Search {
    /// Lines may be skimmed before they are asked about, so the search runs only this far ahead.
    const AHEAD: usize = 512;
    const LONGEST_NEEDLE: usize = 16;

    /// Where the first needle starts.
    pub fn first(text: &[u8]) -> Option<usize> {
        SEARCHER
            .as_ref()
            .map_or_else(|| plain(text), |searcher| searcher.find(text).map(|found| found.start()))
    }

    /// Whether this line of `block` has a needle. Lines are asked about in order.
    #[inline]
    pub fn is_in(&mut self, block: &[u8], line: Range<usize>) -> bool {
        if self.clear_to < line.end {
            let (from, to) = (self.clear_to.max(line.start), line.end + Search::AHEAD);
            let found = Search::first(&block.head(to + Search::LONGEST_NEEDLE)[from..]);
            self.clear_to = found.map_or(to, |at| from + at);
        }
        self.clear_to < line.end
    }
}

fn plain(text: &[u8]) -> Option<usize> {
    (0..text.len()).find(|&at| NEEDLES.iter().any(|needle| text[at..].starts(needle)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_lines_that_a_plain_search_does() {
        let (logs, mut search, mut start, mut found) = (crate::sample_logs(), Search::default(), 0, 0);
        for line in logs.split(|&b| b == b'\n') {
            let is_in = search.is_in(&logs, start..start + line.len());
            assert_eq!(is_in, plain(line).is_some(), "{}", line.escape_ascii());
            (start, found) = (start + line.len() + 1, found + usize::from(is_in));
        }
        assert!(
            found > 100 && NEEDLES.iter().all(|needle| (4..=Search::LONGEST_NEEDLE).contains(&needle.len()))
        );
    }
}
