//! A line too long to hold is read in pieces. What stays is its start, its end, and the text around
//! its first words of trouble, which may be anywhere.

use super::escapes;
use crate::render::marker;
use crate::text::{char_start, words};

/// A line up to this long is held whole.
pub(super) const PIECE: usize = 256 << 10;
/// The end of one piece is read again with the next, so that no word is missed for being split.
const OVERLAP: usize = 512;
const EDGE: usize = 200;
const MAX_EXCERPTS: usize = 4;

#[derive(Default)]
pub(super) struct HugeLine {
    kept: Vec<u8>,
    /// Bytes cut since the end of `kept`.
    cut: u64,
    /// Bytes of input in the pieces so far.
    used: u64,
    excerpts: usize,
    text: Vec<u8>,
}

impl HugeLine {
    /// Reads a full piece, and returns how much of it need not be given again.
    pub fn take_piece(&mut self, piece: &[u8]) -> usize {
        let limit = piece.len() - OVERLAP;
        let boundary = piece[limit..limit + EDGE].iter().position(|b| b" \r\x1b,".contains(b));
        let used = char_start(piece, limit + boundary.unwrap_or(0));
        self.read(&piece[..used], 0);
        used
    }

    /// The clipped line, and the bytes of input that came before `last_piece`.
    pub fn finish(mut self, last_piece: &[u8]) -> (Vec<u8>, u64) {
        let used = self.used;
        self.read(last_piece, EDGE);
        (self.kept, used)
    }

    fn read(&mut self, piece: &[u8], tail: usize) {
        let mut text = std::mem::take(&mut self.text);
        text.clear();
        escapes::resolve(piece, &mut text);
        let mut at = if self.used == 0 { self.keep(&text, 0, 0, EDGE) } else { 0 };
        while self.excerpts < MAX_EXCERPTS
            && let Some(alarm) = words::first_blunt_alarm(&text[at..]).map(|found| at + found)
        {
            at = self.keep(&text, at, alarm.saturating_sub(EDGE / 3), alarm + EDGE);
            self.excerpts += 1;
        }
        if tail > 0 {
            self.keep(&text, at, text.len().saturating_sub(tail), text.len());
        } else {
            self.cut += (text.len() - at) as u64;
        }
        (self.used, self.text) = (self.used + piece.len() as u64, text);
    }

    /// Cuts from `at` to `from`, keeps from there to `to`, and returns where that ends.
    fn keep(&mut self, text: &[u8], at: usize, from: usize, to: usize) -> usize {
        let from = char_start(text, from).max(at);
        let to = char_start(text, to).max(from);
        self.cut += (from - at) as u64;
        if self.cut > 0 {
            marker::clip(&mut self.kept, std::mem::take(&mut self.cut));
        }
        self.kept.extend_from_slice(&text[from..to]);
        to
    }
}
