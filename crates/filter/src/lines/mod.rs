//! The first stage: bytes in, lines out.
//!
//! Lines are lent from the caller's own buffer. Only a line that straddles two reads, or that has
//! colour codes or redraws in it, is copied.

mod colours;
mod escapes;
mod huge;
mod prefix;
mod prompt;
mod reader;
mod scan;
mod stamp;
mod unwrap;

use std::borrow::Cow;

use huge::HugeLine;
pub(crate) use prefix::is_at_margin;
use reader::Reader;
pub(crate) use reader::{Batch, Run};
use scan::{FindLineEnds, LineEnd};
pub(crate) use stamp::Stamp;

use crate::text::Text;
use crate::vector::Kernel;

/// One line of input, as the later stages see it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Line<'a> {
    /// Counted from 1, by line feeds.
    pub number: u64,
    /// The offset in the input just past this line.
    pub end: u64,
    /// The bytes as they came, without the line feed. A huge line is already clipped.
    pub raw: &'a [u8],
    /// What the output has if the line is kept: no colour, no CI time stamp.
    pub shown: &'a [u8],
    /// The tool's own text: no prefix either.
    pub own: &'a [u8],
    /// `own` without the whitespace around it.
    pub text: &'a [u8],
    /// Bytes of whitespace before `text`.
    pub indent: usize,
    /// Tells interleaved streams apart. 0 for a line without a prefix.
    pub source: u32,
    pub stamp: Stamp,
    /// The line was too long to hold, so `shown` has markers in it.
    pub clipped: bool,
}

pub(crate) enum Lent<'a, 'b> {
    One(&'a Line<'b>),
    Many(&'a mut Batch<'b>),
}

/// How much of the end of the input stays at hand, whatever became of its lines.
const RECENT_BYTES: usize = 8 << 10;
/// Lines are found in this much at a time, so that it is still in the nearest cache when they are read.
const BATCH_BYTES: usize = 16 << 10;
const BATCH_LINES: usize = 1 << 10;

/// Splits a stream into lines.
#[derive(Default)]
pub(crate) struct Lines {
    /// The start of a line that has not ended yet.
    unfinished: Vec<u8>,
    huge: Option<HugeLine>,
    recent: Vec<u8>,
    reader: Reader,
    ends: Vec<u32>,
}

impl Lines {
    /// Lines that follow `lines` lines and `offset` bytes which were dealt with elsewhere.
    pub fn after(lines: u64, offset: u64) -> Lines {
        Lines { reader: Reader::after(lines, offset), ..Lines::default() }
    }

    /// Lines read to their end.
    pub fn count(&self) -> u64 {
        self.reader.number
    }

    /// Bytes in those lines.
    pub fn offset(&self) -> u64 {
        self.reader.offset
    }

    pub fn feed(&mut self, input: &[u8], mut each: impl FnMut(&Line)) {
        self.feed_batches(input, |lines| match lines {
            Lent::One(line) => each(line),
            Lent::Many(batch) => batch.for_each(&mut each),
        });
    }

    /// `each` must read every line of a batch.
    #[inline]
    pub fn feed_batches(&mut self, input: &[u8], mut each: impl FnMut(Lent)) {
        self.remember(input);
        let mut rest = input;
        while !rest.is_empty() {
            let text = rest.head(if self.unfinished.is_empty() { BATCH_BYTES } else { 0 });
            self.ends.resize(BATCH_LINES, 0);
            let count = FindLineEnds { text, ends: &mut self.ends }.run_best();
            if let ends @ [.., last] = &self.ends[..count] {
                rest = &rest[LineEnd(*last).at() + 1..];
                each(Lent::Many(&mut Batch { text, ends, start: 0, reader: &mut self.reader }));
            } else if let Some(len) = memchr::memchr(b'\n', rest) {
                self.extend_unfinished(&rest[..len]);
                self.end_unfinished(1, |line| each(Lent::One(line)));
                rest = &rest[len + 1..];
            } else {
                return self.extend_unfinished(rest);
            }
        }
    }

    /// Gives a last line that has no line feed.
    pub fn finish(&mut self, each: impl FnMut(&Line)) {
        if !self.unfinished.is_empty() {
            self.end_unfinished(0, each);
        }
    }

    /// Gives the last few lines again. Call it after `finish`.
    pub fn replay_recent(&self, mut each: impl FnMut(&Line)) {
        let mut recent = &self.recent[self.recent.len().saturating_sub(RECENT_BYTES)..];
        if (recent.len() as u64) < self.reader.offset {
            recent = recent.past("\n").unwrap_or_default();
        }
        let count = recent.split_inclusive(|&b| b == b'\n').count() as u64;
        let mut again = Lines::after(self.reader.number - count, self.reader.offset - recent.len() as u64);
        again.feed(recent, &mut each);
        again.finish(each);
    }

    fn remember(&mut self, input: &[u8]) {
        if input.len() >= RECENT_BYTES {
            self.recent.clear();
        } else if self.recent.len() > 4 * RECENT_BYTES {
            self.recent.drain(..self.recent.len() - RECENT_BYTES);
        }
        self.recent.extend_from_slice(&input[input.len().saturating_sub(RECENT_BYTES)..]);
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

    #[cold]
    fn end_unfinished(&mut self, line_feed: u64, mut each: impl FnMut(&Line)) {
        let len = self.unfinished.len() as u64 + line_feed;
        match self.huge.take() {
            None => each(&self.reader.read(&self.unfinished, len, LineEnd::of(&self.unfinished))),
            Some(huge) => {
                let (clipped, earlier) = huge.finish(&self.unfinished);
                each(&Line { clipped: true, ..self.reader.read(&clipped, earlier + len, LineEnd::PLAIN) });
            }
        }
        self.unfinished.clear();
    }
}

/// `raw` without colour codes and redraws.
pub(crate) fn uncoloured(raw: &[u8]) -> Cow<'_, [u8]> {
    if !raw.contains(&escapes::ESC) {
        return Cow::Borrowed(raw);
    }
    let mut text = Vec::new();
    escapes::resolve(raw, &mut text);
    Cow::Owned(text)
}

pub(crate) const BOM: &[u8] = b"\xef\xbb\xbf";
