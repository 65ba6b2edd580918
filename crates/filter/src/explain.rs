//! `--explain`: each input line, with the format that read it and what became of it.

use std::collections::VecDeque;
use std::io::Write;

use crate::Type;
use crate::log::{Log, Note};
use crate::select::Rank;
use crate::text::{Text, char_start};

/// Only this much of each line is quoted.
const QUOTED_BYTES: usize = 200;
/// Past this many undecided lines, the oldest are given as held.
const MAX_WAITING: usize = 50_000;

/// How far the stream has got with the lines.
pub(crate) struct Progress {
    pub content_type: Type,
    /// Lines up to this one were a document, and have been laid out anew.
    pub relaid_through: u64,
    /// Lines up to this one have gone out raw.
    pub passed_through: u64,
    /// The gate has opened.
    pub is_filtering: bool,
}

#[derive(Default)]
pub(crate) struct Explainer {
    /// The lines from `done + 1` on.
    waiting: VecDeque<Vec<u8>>,
    unfinished: Vec<u8>,
    done: u64,
    has_ended: bool,
    notes: VecDeque<(u64, Note)>,
    /// The first and last line of each kept range, and its rank.
    kept: VecDeque<(u64, u64, Rank)>,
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
    pub fn write(&mut self, progress: &Progress, log: Option<&mut Log>, out: &mut Vec<u8>) {
        let mut settled_through = 0;
        if let Some(log) = log {
            // A log that reads input again has notes on lines that were given as held.
            self.notes.extend(log.take_notes().into_iter().filter(|&(line, _)| line > self.done));
            // Behind a shut gate, what the log kept may yet give way to the raw text.
            if progress.is_filtering {
                self.kept.extend(log.take_kept());
                settled_through = log.shown_through();
            }
        }
        while let Some(text) = self.waiting.front() {
            let number = self.done + 1;
            while self.notes.pop_front_if(|(line, _)| *line < number).is_some() {}
            while self.kept.pop_front_if(|(_, last, _)| *last < number).is_some() {}
            let note = self.notes.front().and_then(|&(line, note)| (line == number).then_some(note));
            let kept = self.kept.front().filter(|(first, ..)| *first <= number);
            let (fate, why) = match (kept, note) {
                _ if number <= progress.relaid_through => ("-", "laid out anew"),
                _ if number <= progress.passed_through => ("keep", "passes whole"),
                (Some((.., rank)), _) => ("keep", rank.reason()),
                (_, Some(note)) if self.has_ended || number <= settled_through => ("cut", why_cut(note.role)),
                (_, None) if progress.is_filtering => ("-", "laid out anew"),
                _ if self.has_ended || self.waiting.len() > MAX_WAITING => ("held", "not settled yet"),
                _ => break,
            };
            let Note { kind, role } = note.unwrap_or(Note { kind: progress.content_type, role: "content" });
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

fn why_cut(role: &str) -> &'static str {
    match role {
        "furniture" | "context" => "furniture",
        "noise" | "progress" | "library" | "generated" => "known noise",
        "heading" => "nothing under it is kept",
        _ => "a repeat, or over the limit",
    }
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
