//! Search first, parse less: of a CI step, only the lines around its errors are parsed, and the end of one that failed.

use super::pipeline::Pipeline;
use crate::budget::Policy;
use crate::guard::{self, Rank, Search};
use crate::lines::{RawLine, Reader};
use crate::text::Text;

/// An excerpt starts this many lines above its error, and goes on in pieces of this many until the record has ended.
const LINES_ABOVE: usize = 4;
const LINES_BELOW: usize = Policy::HANGING_LINES + 1;
/// Where a test gives its place last, as pytest does, its name and values stand this far above that.
const LINES_OF_REPORT: usize = 12;
/// The end of a step that is read is a few times as much as can be shown of it, since much is noise.
const END_BYTES: usize = 16 << 10;
const UNEXPLAINED_END_BYTES: usize = 48 << 10;

impl Pipeline {
    /// Reads whole lines of a step that did not fail. Only an error that is new to the job is worth parsing.
    pub fn read_aside(&mut self, text: &[u8], has_title: bool, out: &mut Vec<u8>) {
        self.set_aside(true);
        let done = self.read_excerpts(text, text.len(), has_title, out);
        self.pass_over(&text[done..]);
        self.set_aside(false);
    }

    /// Reads whole lines of a step that failed. If no error is stated, any line may explain it, so more of its end is read.
    pub fn read_failed(&mut self, text: &[u8], has_title: bool, out: &mut Vec<u8>) {
        let above = |bytes: usize| start_above(text, text.len().saturating_sub(bytes), 0);
        let (mut reader, mut at) = (Reader::default(), 0);
        let mut ranks = std::iter::from_fn(|| {
            let line = next_with_needle(text, at)?;
            at = line.end + 1;
            Some(guard::rank(reader.read(RawLine::new(&text[line]), 0).text))
        });
        let end = start_above(text, text.len(), Policy::END_LINES as usize).max(above(END_BYTES));
        let end = if end > 0 && ranks.any(|rank| rank > Some(Rank::Trouble)) {
            end
        } else {
            above(UNEXPLAINED_END_BYTES)
        };
        let mut done = 0;
        if end > 0 && !self.reads_all() {
            done = if has_title { self.read_preamble(text, out) } else { 0 };
            done += self.read_excerpts(&text[done..], end.saturating_sub(done), false, out);
            self.pass_over(&text[done..end.max(done)]);
            done = end.max(done);
        }
        self.read_in_pieces(&text[done..], out);
    }

    /// Reads the excerpts that start before `end`, passes over what lies between them, and returns where the last ends.
    fn read_excerpts(&mut self, text: &[u8], end: usize, mut has_title: bool, out: &mut Vec<u8>) -> usize {
        let (mut reader, mut done, mut from) = (Reader::default(), 0, 0);
        while let Some(found) = next_with_needle(&text[..end], from) {
            from = found.end + 1;
            let line = reader.read(RawLine::new(&text[found.clone()]), 0).text;
            if !self.is_worth_reading(line) && !line.starts_any(&["Traceback (", "● "]) {
                continue;
            } else if std::mem::take(&mut has_title) {
                done = self.read_preamble(text, out);
            }
            let above = if line.ends("Error") { LINES_OF_REPORT } else { LINES_ABOVE };
            let start = start_above(text, found.start, above);
            if start > done + Policy::GAP_BYTES {
                self.pass_over(&text[done..start]);
                done = start;
            }
            let mut to = end_below(text, from, LINES_BELOW);
            while done < to && from > done || done < text.len() && self.is_in_problem() {
                self.read_in_pieces(&text[done..to.max(done)], out);
                (done, to) = (to.max(done), end_below(text, to.max(done), LINES_BELOW));
            }
            from = from.max(done);
        }
        done
    }

    /// Reads a step's title, with the script and settings that a runner gives under it. Returns where they end.
    fn read_preamble(&mut self, text: &[u8], out: &mut Vec<u8>) -> usize {
        let mut done = 0;
        while done < text.len() && self.is_in_preamble() {
            let end = end_below(text, done, 1);
            self.read_in_pieces(&text[done..end], out);
            done = end;
        }
        done
    }
}

/// The first line from `from` on that has a needle, without its line feed.
fn next_with_needle(text: &[u8], from: usize) -> Option<std::ops::Range<usize>> {
    let at = from + Search::first(text.get(from..)?)?;
    Some(start_above(text, at, 0)..at + memchr::memchr(b'\n', &text[at..])?)
}

/// Where the line starts that stands `count` lines above the one that `at` is in.
fn start_above(text: &[u8], at: usize, count: usize) -> usize {
    memchr::memrchr_iter(b'\n', &text[..at]).nth(count).map_or(0, |end| end + 1)
}

/// Where `count` lines end that start at `at`.
fn end_below(text: &[u8], at: usize, count: usize) -> usize {
    memchr::memchr_iter(b'\n', &text[at..]).nth(count - 1).map_or(text.len(), |end| at + end + 1)
}
