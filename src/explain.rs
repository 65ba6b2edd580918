//! `--explain`: each input line, with the format that read it and what became of it.

use std::collections::VecDeque;
use std::io::Write;

use crate::log::Note;
use crate::select::Rank;
use crate::stream::Stream;
use crate::text::{Text, char_start};

/// Only this much of each line is quoted.
const QUOTED_BYTES: usize = 200;
/// Past this many undecided lines, the oldest are given as held.
const MAX_WAITING: usize = 50_000;

#[derive(Default)]
pub(crate) struct Explainer {
    /// The lines from `done + 1` on.
    waiting: VecDeque<Vec<u8>>,
    unfinished: Vec<u8>,
    done: u64,
    has_ended: bool,
    notes: VecDeque<(u64, Note)>,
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
        self.waiting.extend(Some(std::mem::take(&mut self.unfinished)).filter(|last| !last.is_empty()));
        self.has_ended = true;
    }

    /// Writes the lines whose fate is known.
    pub fn write(&mut self, stream: &mut Stream, out: &mut Vec<u8>) {
        let (passed, is_filtering, content_type) =
            (stream.passed_through(), stream.is_filtering(), stream.content_type());
        let (relaid, mut settled) = (stream.relaid_through(), None);
        if let Some(log) = stream.log() {
            self.notes.extend(log.take_notes());
            if is_filtering {
                self.kept.extend(log.take_kept());
                settled = Some(log.shown_through());
            }
        }
        while let Some(text) = self.waiting.front() {
            let number = self.done + 1;
            while self.notes.pop_front_if(|note| note.0 < number).is_some() {}
            while self.kept.pop_front_if(|kept| kept.1 < number).is_some() {}
            let note = self.notes.front().filter(|note| note.0 == number).map(|note| note.1);
            let rank = self.kept.front().filter(|kept| kept.0 <= number).map(|kept| kept.2);
            let (fate, why) = match (rank, note) {
                _ if number <= relaid => ("-", "laid out anew"),
                _ if number <= passed => ("keep", "passes whole"),
                (Some(rank), _) => ("keep", rank.reason()),
                (_, Some(note)) if self.has_ended || settled.is_some_and(|settled| number <= settled) => {
                    ("cut", why_cut(note.role))
                }
                (_, None) if is_filtering => ("-", "laid out anew"),
                _ if self.has_ended || self.waiting.len() > MAX_WAITING => ("held", "not settled yet"),
                _ => break,
            };
            let Note { kind, role } = note.unwrap_or(Note { kind: content_type, role: "content" });
            let quoted = String::from_utf8_lossy(&text[..char_start(text, QUOTED_BYTES)]);
            let quoted: String = quoted.trim_end_matches(['\n', '\r']).chars().map(printable).collect();
            let _ = writeln!(out, "{number:>6} {fate:<4} {:<8} {role:<9} {why:<30} | {quoted}", kind.name());
            self.waiting.pop_front();
            self.done = number;
        }
    }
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
