//! Whole lines for the documents that are read line by line.

use crate::text::Text;
use crate::text::tokens::hundredths;

/// The rest of a longer line is not read.
const MAX_LINE_BYTES: usize = 4096;
/// A listing or a search of up to this many tokens is an answer that gets read. A longer one is oversize.
pub(super) const ORDINARY_TOKENS: usize = 2000;

#[derive(Default)]
pub(super) struct Lines {
    unfinished: Vec<u8>,
    /// The line that has not ended is too long, and its start has been handed out.
    is_skipping: bool,
    /// Counted only until the input is oversize.
    hundredths: usize,
}

impl Lines {
    /// Takes a `piece` with at most one line feed, at its end. Gives the line, once there is no more of it to read.
    pub fn push(&mut self, piece: &[u8], line: &mut Vec<u8>) -> bool {
        let is_ended = piece.ends("\n");
        if self.is_skipping {
            self.is_skipping = !is_ended;
            return false;
        }
        self.unfinished.extend_from_slice(piece.head(MAX_LINE_BYTES - self.unfinished.len()));
        let is_ready = is_ended || self.unfinished.len() == MAX_LINE_BYTES;
        self.is_skipping = is_ready && !is_ended;
        is_ready && self.take(line)
    }

    /// Gives what there is of the last line, if anything.
    pub fn take(&mut self, line: &mut Vec<u8>) -> bool {
        line.clear();
        std::mem::swap(line, &mut self.unfinished);
        if !self.is_oversize() {
            self.hundredths += hundredths(line);
        }
        !line.is_empty()
    }

    /// How much is held of a line that has not ended.
    pub fn held(&self) -> usize {
        self.unfinished.len()
    }

    pub fn is_oversize(&self) -> bool {
        self.hundredths > 100 * ORDINARY_TOKENS
    }
}

/// Whether [`Lines`] left out the end of this line.
pub(super) fn is_cut_short(line: &[u8]) -> bool {
    line.len() == MAX_LINE_BYTES && !line.ends("\n")
}
