//! Cuts content on request: splits it into scored units, and keeps the best that there is room for.

use std::cmp::Reverse;
use std::ops::Range;

use super::{Document, Fed, prose, source};
use crate::marker::{self, Closing, MIN_CUT_BYTES};
use crate::select::{Size, most_that_fit};
use crate::text::{Text, char_start, count_lines};
use crate::{Level, Options, Pattern, Type};

/// Content is digested in sections of about this size.
const SECTION_BYTES: usize = 1 << 20;
/// A longer unit is split, so that a small budget can hold its start.
const MAX_UNIT_BYTES: usize = 400;

/// A line or a sentence. Units follow each other without a gap.
pub(super) struct Unit {
    pub bytes: Range<usize>,
    /// From 1 up. 0 is for what the user wants cut.
    pub score: u8,
}

/// The lowest score that `-t source` and `-t prose` keep at each level.
pub(super) const LIGHT: u8 = 30;
pub(super) const NORMAL: u8 = 50;
pub(super) const HARD: u8 = 80;

pub(super) struct Digest {
    kind: Type,
    text: Vec<u8>,
    lines_before: u64,
    threshold: u8,
    keep: Vec<Pattern>,
    drop: Vec<Pattern>,
}

impl Digest {
    pub fn new(kind: Type, lines_before: u64, options: &Options) -> Digest {
        let threshold = match options.level {
            _ if options.content_type != Some(kind) => 1,
            Level::Light => LIGHT,
            Level::Normal => NORMAL,
            Level::Hard => HARD,
        };
        Digest {
            kind,
            text: Vec::new(),
            lines_before,
            threshold,
            keep: options.keep.clone(),
            drop: options.drop.clone(),
        }
    }

    fn units(&self) -> Vec<Unit> {
        let text = &self.text[..];
        let mut units = match self.kind {
            Type::SOURCE if self.drop.is_empty() || self.threshold > 1 => source::units(text),
            Type::PROSE if self.drop.is_empty() || self.threshold > 1 => prose::units(text),
            // Of a listing, the start and a little of the end.
            _ => lines(text)
                .map(|bytes| Unit {
                    score: if bytes.end + 200 > text.len() && bytes.len() < 200 { HARD } else { NORMAL },
                    bytes,
                })
                .collect(),
        };
        for unit in &mut units {
            let matches = |patterns: &[Pattern]| {
                patterns.iter().any(|pattern| pattern.is_match(text[unit.bytes.clone()].trim_ascii_end()))
            };
            unit.score = if matches(&self.keep) {
                u8::MAX
            } else if matches(&self.drop) {
                0
            } else {
                unit.score
            };
        }
        let pieces = |unit: Unit| {
            let starts = unit.bytes.clone().step_by(MAX_UNIT_BYTES);
            let edge = move |at: usize| {
                if at >= unit.bytes.end { unit.bytes.end } else { char_start(text, at).max(unit.bytes.start) }
            };
            starts.map(move |start| Unit {
                bytes: edge(start)..edge(start + MAX_UNIT_BYTES),
                score: unit.score,
            })
        };
        units.into_iter().flat_map(pieces).collect()
    }

    fn render(&self, units: &[Unit], kept: &[usize], out: &mut Vec<u8>) -> Closing {
        let mut is_kept = vec![false; units.len()];
        kept.iter().for_each(|&index| is_kept[index] = true);
        let (mut closing, mut line, mut index) = (Closing::default(), self.lines_before + 1, 0);
        for run in is_kept.chunk_by(|a, b| a == b) {
            let run_units = &units[index..index + run.len()];
            let bytes = run_units[0].bytes.start..run_units[run.len() - 1].bytes.end;
            let text = &self.text[bytes.clone()];
            let line_feeds = count_lines(text);
            let is_unwanted = run_units.iter().any(|unit| unit.score == 0);
            if run[0] || text.trim_ascii().len() < MIN_CUT_BYTES && !is_unwanted {
                out.extend_from_slice(text);
            } else if (bytes.start == 0 || self.text[bytes.start - 1] == b'\n')
                && (text.ends("\n") || bytes.end == self.text.len())
            {
                let last = line + line_feeds - u64::from(text.ends("\n"));
                marker::gap(out, line, last, "");
                out.push(b'\n');
                closing.lines_cut += last - line + 1;
                closing.example_gap.get_or_insert((line, last));
            } else {
                marker::clip(out, text.len() as u64);
                out.push(if line_feeds > 0 { b'\n' } else { b' ' });
                closing.trimmed = true;
            }
            (line, index) = (line + line_feeds, index + run.len());
        }
        if closing.is_needed() && !out.ends("\n") {
            out.push(b'\n');
        }
        closing
    }
}

impl Document for Digest {
    fn content_type(&self) -> Type {
        self.kind
    }

    fn feed(&mut self, input: &[u8]) -> Fed {
        // A section ends with the first line that reaches its size, or in the middle of an endless one.
        let (least, most) =
            (SECTION_BYTES.saturating_sub(self.text.len()), 2 * SECTION_BYTES - self.text.len());
        let line_end = input
            .head(most)
            .get(least..)
            .and_then(|rest| memchr::memchr(b'\n', rest))
            .map(|at| least + at + 1);
        let end = line_end.or((input.len() >= most).then_some(most));
        self.text.extend_from_slice(input.head(end.unwrap_or(input.len())));
        end.map_or(Fed::All, Fed::Section)
    }

    fn end(&mut self) -> Option<Vec<u8>> {
        None
    }

    fn is_certain(&self) -> bool {
        true
    }

    fn can_be_written(&self) -> bool {
        false
    }

    fn write(&mut self, room: Option<Size>, out: &mut Vec<u8>) -> Closing {
        let units = self.units();
        let mut best: Vec<usize> =
            (0..units.len()).filter(|&index| units[index].score >= self.threshold).collect();
        best.sort_by_key(|&index| Reverse(units[index].score));
        let mut text = Vec::new();
        let count = room.map_or(best.len(), |room| {
            most_that_fit(best.len().min(room.bytes).min(room.tokens.saturating_mul(4)), |count| {
                text.clear();
                self.render(&units, &best[..count], &mut text);
                room.holds(&text)
            })
        });
        text.clear();
        let closing = self.render(&units, &best[..count], &mut text);
        let fits = room.is_none_or(|room| room.holds(&text));
        out.extend_from_slice(if fits { &text } else { &[] });
        self.lines_before += count_lines(&self.text);
        self.text.clear();
        Closing {
            overflowed: (count < best.len()).then_some("content"),
            trimmed: closing.trimmed || !fits,
            ..closing
        }
    }
}

/// Where each line lies, with its line feed.
pub(super) fn lines(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    text.split_inclusive(|&b| b == b'\n')
        .scan(0, |at, line| Some(std::mem::replace(at, *at + line.len())..*at))
}
