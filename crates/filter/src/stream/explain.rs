//! `--explain`: each input line, with the format that read it and what became of it.

use std::collections::VecDeque;
use std::io::Write;
use std::ops::RangeInclusive;

use crate::records::Reason;
use crate::text::{Text, char_start};
use crate::types::Type;

/// Only this much of each line is quoted.
const QUOTED_BYTES: usize = 200;
/// Past this many undecided lines, the oldest are given as held.
const MAX_WAITING: usize = 50_000;

/// How far the stream has got with the lines.
pub(crate) struct Progress {
    pub content_type: Type,
    /// Lines up to this one were a document, and have been laid out anew.
    pub reformatted_through: u64,
    /// Lines up to this one have gone out raw.
    pub passed_through: u64,
    /// Lines up to this one have been written or passed by a marker.
    pub flushed_through: u64,
    /// The filtered text is going out, and not the raw input.
    pub is_filtering: bool,
}

/// What each line of a log was read as, and what became of it.
#[derive(Default)]
pub(crate) struct Notes(VecDeque<Note>);

#[derive(Clone, Copy)]
struct Note {
    line: u64,
    kind: Type,
    role: &'static str,
    reason: Reason,
}

impl Notes {
    pub fn add(&mut self, line: u64, kind: Type, role: &'static str) {
        self.0.push_back(Note { line, kind, role, reason: Reason::Furniture });
    }

    pub fn decide(&mut self, lines: RangeInclusive<u64>, reason: Reason) {
        let first = self.0.partition_point(|note| note.line < *lines.start());
        self.0
            .range_mut(first..)
            .take_while(|note| note.line <= *lines.end())
            .for_each(|note| note.reason = reason);
    }
}

#[derive(Default)]
pub(crate) struct Explainer {
    /// The lines from `done + 1` on.
    waiting: VecDeque<Vec<u8>>,
    unfinished: Vec<u8>,
    done: u64,
    has_ended: bool,
}

impl Explainer {
    pub fn feed(&mut self, text: &[u8]) {
        for piece in text.split_inclusive(|&b| b == b'\n') {
            let room = (QUOTED_BYTES + 4).saturating_sub(self.unfinished.len());
            self.unfinished.extend_from_slice(piece.head(room));
            if piece.ends("\n") {
                self.waiting.push_back(std::mem::take(&mut self.unfinished));
            }
        }
    }

    pub fn end(&mut self) {
        if !self.unfinished.is_empty() {
            self.waiting.push_back(std::mem::take(&mut self.unfinished));
        }
        self.has_ended = true;
    }

    /// Writes the lines whose fate is known.
    pub fn write(&mut self, progress: &Progress, mut notes: Option<&mut Notes>, out: &mut Vec<u8>) {
        while let Some(text) = self.waiting.front() {
            let number = self.done + 1;
            let note = notes.as_mut().and_then(|Notes(notes)| {
                while notes.pop_front_if(|note| note.line < number).is_some() {}
                notes.front().copied().filter(|note| note.line == number)
            });
            let is_flushed = progress.is_filtering && (self.has_ended || number <= progress.flushed_through);
            let (fate, why) = match note {
                _ if number <= progress.reformatted_through => ("-", "laid out anew"),
                _ if number <= progress.passed_through => ("keep", "passes whole"),
                Some(Note { reason, .. }) if is_flushed => {
                    (if reason.keeps() { "keep" } else { "cut" }, reason.words())
                }
                None if progress.is_filtering && notes.is_none() => ("-", "laid out anew"),
                _ if self.has_ended || self.waiting.len() > MAX_WAITING => ("held", "not decided yet"),
                _ => break,
            };
            let (kind, role) = note.map_or((progress.content_type, "content"), |note| (note.kind, note.role));
            let (kind, quoted) = (kind.name(), quoted(text));
            let _ = writeln!(out, "{number:>6} {fate:<4} {kind:<8} {role:<9} {why:<30} | {quoted}");
            self.waiting.pop_front();
            self.done = number;
        }
    }
}

fn quoted(line: &[u8]) -> String {
    let start = String::from_utf8_lossy(&line[..char_start(line, QUOTED_BYTES)]);
    start.trim_end_matches(['\n', '\r']).chars().map(printable).collect()
}

/// Control characters become their pictures, so that a log cannot drive the terminal.
fn printable(character: char) -> char {
    match character {
        '\t' => character,
        '\0'..='\x1f' => char::from_u32(0x2400 + character as u32).unwrap_or(char::REPLACEMENT_CHARACTER),
        '\x7f'..='\u{9f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => char::REPLACEMENT_CHARACTER,
        _ => character,
    }
}
