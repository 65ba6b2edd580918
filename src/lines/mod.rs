//! The first stage: bytes in, lines out.
//!
//! Lines are lent from the caller's own buffer. Only a line that straddles two reads, or that has
//! colour codes or redraws in it, is copied.

mod escapes;
mod huge;
mod prefix;
pub(crate) mod utf16;

use std::borrow::Cow;

use huge::HugeLine;
pub(crate) use prefix::Stamp;

use crate::text::Text;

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

impl<'a> Line<'a> {
    /// The same line, less the first `len` bytes of its own text.
    #[inline]
    pub fn skip(&self, len: usize) -> Line<'a> {
        let own = &self.own[len.min(self.own.len())..];
        let unindented = own.trim_ascii_start();
        Line { own, text: unindented.trim_ascii_end(), indent: own.len() - unindented.len(), ..*self }
    }
}

/// How much of the end of the input stays at hand, whatever became of its lines.
const RECENT_BYTES: usize = 8 << 10;

/// Splits a stream into lines.
#[derive(Default)]
pub(crate) struct Lines {
    /// The start of a line that has not ended yet.
    unfinished: Vec<u8>,
    huge: Option<HugeLine>,
    recent: Vec<u8>,
    reader: Reader,
}

/// Turns the bytes of one line into a [`Line`].
#[derive(Default)]
struct Reader {
    number: u64,
    offset: u64,
    uncoloured: Vec<u8>,
    uncareted: Vec<u8>,
    prefixes: prefix::Prefixes,
    /// One of the first lines had a prefix inside a stamp or an indent, so the others may too.
    is_nested: bool,
}

impl Lines {
    /// Lines that follow `lines` lines and `offset` bytes which were dealt with elsewhere.
    pub fn after(lines: u64, offset: u64) -> Lines {
        Lines { reader: Reader { number: lines, offset, ..Reader::default() }, ..Lines::default() }
    }

    /// Lines read to their end.
    pub fn count(&self) -> u64 {
        self.reader.number
    }

    /// Bytes in those lines.
    pub fn offset(&self) -> u64 {
        self.reader.offset
    }

    #[inline]
    pub fn feed(&mut self, input: &[u8], mut each: impl FnMut(&Line)) {
        self.remember(input);
        let mut rest = input;
        while !rest.is_empty() {
            let (len, is_plain) = find_line_end(rest);
            let Some(len) = len else {
                return self.extend_unfinished(rest);
            };
            if self.unfinished.is_empty() && len <= huge::PIECE {
                self.reader.read(&rest[..len], len as u64 + 1, is_plain, &mut each);
            } else {
                self.extend_unfinished(&rest[..len]);
                self.end_unfinished(1, &mut each);
            }
            rest = &rest[len + 1..];
        }
    }

    /// Gives a last line that has no line feed.
    pub fn finish(&mut self, each: impl FnMut(&Line)) {
        if !self.unfinished.is_empty() {
            self.end_unfinished(0, each);
        }
    }

    /// What a terminal would show of the line that has not ended, unless it is too long for a prompt.
    pub fn unfinished(&self) -> Option<Vec<u8>> {
        let mut shown = Vec::new();
        escapes::resolve(self.unfinished.head(1000), &mut shown);
        let is_unreadable =
            self.unfinished.len() > 1000 || self.huge.is_some() || BOM.starts_with(shown.head(BOM.len()));
        (!(is_unreadable || shown.trim_ascii().is_empty() || prefix::may_be_stamped(&shown))).then_some(shown)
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
            None => self.reader.read(&self.unfinished, len, false, &mut each),
            Some(huge) => {
                let (clipped, earlier) = huge.finish(&self.unfinished);
                self.reader
                    .read(&clipped, earlier + len, true, |line| each(&Line { clipped: true, ..*line }));
            }
        }
        self.unfinished.clear();
    }
}

/// The length of the first line if it ends, and whether it is free of escapes and carriage returns.
#[inline(always)]
fn find_line_end(bytes: &[u8]) -> (Option<usize>, bool) {
    match memchr::memchr3(b'\n', b'\r', escapes::ESC, bytes) {
        Some(at) if bytes[at] != b'\n' => (memchr::memchr(b'\n', &bytes[at..]).map(|more| at + more), false),
        found => (found, true),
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

impl Reader {
    #[inline(always)]
    fn read(&mut self, raw: &[u8], len: u64, is_plain: bool, mut each: impl FnMut(&Line)) {
        self.number += 1;
        self.offset += len;
        let mut shown = raw.strip_prefix(BOM).unwrap_or(raw);
        if !is_plain {
            self.uncoloured.clear();
            escapes::resolve(shown, &mut self.uncoloured);
            shown = &self.uncoloured;
        }
        let (stamp, stamp_len) = prefix::stamp(shown);
        let mut own = &shown[stamp_len..];
        if stamp == Stamp::Ci {
            shown = own;
            if escapes::strip_carets(own, &mut self.uncareted) {
                (shown, own) = (escapes::trim_carets(own), &self.uncareted);
            }
        }
        let (mut source, mut prefix_len) = self.prefixes.peel(own);
        if source != 0 || self.is_nested || self.number <= 4 && !matches!(own, [b' ', b'!'..=b'~', ..]) {
            let (inner, len) = self.prefixes.peel_nested(&own[prefix_len..]);
            self.is_nested |= source == 0 && (len > 0 || self.prefixes.expects_more());
            (source, prefix_len) = (source.wrapping_add(inner.rotate_left(7)), prefix_len + len);
        }
        let (number, end) = (self.number, self.offset);
        each(&Line { number, end, raw, shown, own, source, stamp, ..Line::default() }.skip(prefix_len));
    }
}
