//! Turns reads of any size into blocks of whole lines.

use super::huge::{self, HugeLine};

/// How much of the end of the input stays at hand, to compare an unfinished line with those before it.
const RECENT_BYTES: usize = 2 << 10;

/// Whole lines, each with its line feed.
pub(crate) struct Block<'a> {
    pub text: &'a [u8],
    /// Bytes of a huge line that `text` has only markers for.
    pub clipped: u64,
}

/// Blocks are lent from the caller's buffer. Only a line that straddles two reads is copied.
#[derive(Default)]
pub(crate) struct Splitter {
    /// The start of a line that has not ended yet.
    pub(super) unfinished: Vec<u8>,
    pub(super) huge: Option<HugeLine>,
    pub(super) recent: Vec<u8>,
}

impl Splitter {
    /// `input` must be shorter than a huge line, so that reads do not change which lines are huge.
    pub fn feed(&mut self, mut input: &[u8], mut each: impl FnMut(Block)) {
        if self.recent.len() > 4 * RECENT_BYTES {
            self.recent.drain(..self.recent.len() - RECENT_BYTES);
        }
        self.recent.extend_from_slice(&input[input.len().saturating_sub(RECENT_BYTES)..]);
        if !self.unfinished.is_empty()
            && let Some(len) = memchr::memchr(b'\n', input)
        {
            self.extend_unfinished(&input[..len]);
            self.finish(&mut each);
            input = &input[len + 1..];
        }
        let (text, rest) = input.split_at(memchr::memrchr(b'\n', input).map_or(0, |at| at + 1));
        if !text.is_empty() {
            each(Block { text, clipped: 0 });
        }
        self.extend_unfinished(rest);
    }

    /// Ends the line that has not ended, if there is one.
    pub fn finish(&mut self, mut each: impl FnMut(Block)) {
        if self.unfinished.is_empty() {
            return;
        }
        let mut clipped = 0;
        if let Some(huge) = self.huge.take() {
            let (text, earlier) = huge.finish(&self.unfinished);
            clipped = (earlier + self.unfinished.len() as u64).saturating_sub(text.len() as u64);
            self.unfinished = text;
        }
        self.unfinished.push(b'\n');
        each(Block { text: &self.unfinished, clipped });
        self.unfinished.clear();
    }

    /// Pieces start at fixed offsets in the line, so that reads do not change what is kept of it.
    fn extend_unfinished(&mut self, mut bytes: &[u8]) {
        while self.unfinished.len() + bytes.len() > huge::PIECE {
            let (now, later) = bytes.split_at(huge::PIECE - self.unfinished.len());
            self.unfinished.extend_from_slice(now);
            let used = self.huge.get_or_insert_default().take_piece(&self.unfinished);
            self.unfinished.drain(..used);
            bytes = later;
        }
        self.unfinished.extend_from_slice(bytes);
    }
}
