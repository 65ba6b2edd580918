//! Cuts content on request: splits it into scored units, and keeps the best that there is room for.

use std::cmp::Reverse;

use super::units::{HARD, LIGHT, NORMAL, Units, lines};
use super::{Document, Fed, prose, source};
use crate::budget::ceiling::{Size, most_that_fit};
use crate::options::{Level, Options, Pattern};
use crate::render::marker::{self, Closing, MIN_CUT_BYTES};
use crate::text::{Text, char_start, count_lines};
use crate::types::Type;

/// Content is cut in sections of about this size.
const SECTION_BYTES: usize = 1 << 20;
/// A longer unit is split, so that a small budget can hold its start.
const MAX_UNIT_BYTES: usize = 400;
/// The threshold for content that is cut only as far as a budget or `--drop` asks.
const EVERYTHING: u8 = 1;

pub(super) struct Excerpt {
    kind: Type,
    text: Vec<u8>,
    lines_before: u64,
    /// The lowest score that stays, room permitting.
    threshold: u8,
    keep: Vec<Pattern>,
    drop: Vec<Pattern>,
}

impl Excerpt {
    pub fn new(kind: Type, lines_before: u64, options: &Options) -> Excerpt {
        let threshold = match options.level {
            _ if options.content_type != Some(kind) => EVERYTHING,
            Level::Light => LIGHT,
            Level::Normal => NORMAL,
            Level::Hard => HARD,
        };
        Excerpt {
            kind,
            text: Vec::new(),
            lines_before,
            threshold,
            keep: options.keep.clone(),
            drop: options.drop.clone(),
        }
    }

    /// The text's units, scored by its kind and then by the user's rules.
    fn units(&self) -> Units {
        let text = &self.text[..];
        // Where nothing but `--drop` asks for a cut, its patterns must see whole lines.
        let is_by_line = !self.drop.is_empty() && self.threshold == EVERYTHING;
        let scored = match self.kind {
            Type::SOURCE if !is_by_line => source::units(text),
            Type::PROSE if !is_by_line => prose::units(text),
            _ => listing_units(text),
        };
        let mut units = Units::default();
        for (index, &score) in scored.scores.iter().enumerate() {
            let bytes = scored.bytes(index);
            let score = self.ruled_score(text[bytes.clone()].trim_ascii_end()).unwrap_or(score);
            for split in bytes.clone().step_by(MAX_UNIT_BYTES).skip(1) {
                units.push(char_start(text, split), score);
            }
            units.push(bytes.end, score);
        }
        units
    }

    /// The score that `--keep` or `--drop` gives this text.
    fn ruled_score(&self, text: &[u8]) -> Option<u8> {
        let matches = |patterns: &[Pattern]| patterns.iter().any(|pattern| pattern.is_match(text));
        if matches(&self.keep) { Some(u8::MAX) } else { matches(&self.drop).then_some(0) }
    }

    /// Writes the units whose indices are in `kept`, and markers for the others.
    fn render(&self, units: &Units, kept: &[u32], out: &mut Vec<u8>) -> Closing {
        let mut is_kept = vec![false; units.len()];
        for &index in kept {
            is_kept[index as usize] = true;
        }
        let (mut closing, mut line, mut index) = (Closing::default(), self.lines_before + 1, 0);
        for run in is_kept.chunk_by(|a, b| a == b) {
            let bytes = units.bytes(index).start..units.bytes(index + run.len() - 1).end;
            let text = &self.text[bytes.clone()];
            let line_feeds = count_lines(text);
            let is_unwanted = units.scores[index..][..run.len()].contains(&0);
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

impl Document for Excerpt {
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
        let score = |index: u32| units.scores[index as usize];
        let mut best: Vec<u32> =
            (0..units.len() as u32).filter(|&index| score(index) >= self.threshold).collect();
        best.sort_by_key(|&index| Reverse(score(index)));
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
        if fits {
            out.extend(text);
        }
        self.lines_before += count_lines(&self.text);
        self.text.clear();
        Closing {
            overflowed: (count < best.len()).then_some("content"),
            trimmed: closing.trimmed || !fits,
            ..closing
        }
    }
}

/// Of a listing, the start matters, and a little of the end.
fn listing_units(text: &[u8]) -> Units {
    const END_BYTES: usize = 200;
    let mut units = Units::default();
    for line in lines(text) {
        let is_at_end = line.end + END_BYTES > text.len() && line.len() < END_BYTES;
        units.push(line.end, if is_at_end { HARD } else { NORMAL });
    }
    units
}
