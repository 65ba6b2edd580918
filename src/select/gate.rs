//! Does no harm: holds back all filtered output until it is sure to be better than the input.
//!
//! While the gate is shut, it keeps the raw input beside the filtered text. Small input, binary data,
//! content, and input that filtering would not shorten all end the same way: the raw bytes go out.

use crate::text::Text;
use crate::tokens::hundredths;

/// No more than this is held. Input that is still content by then passes whole, to its end.
const CAPACITY: usize = 1 << 20;
/// A NUL within this many bytes of the start means binary data.
const BINARY_WINDOW: usize = 8 << 10;

#[derive(Default)]
pub(crate) struct Gate {
    raw: Vec<u8>,
    /// Bytes of input that came before `raw`.
    earlier: usize,
    /// Bytes of `raw` that have gone out.
    released: usize,
    /// The released bytes stop within a line.
    is_mid_line: bool,
    pub filtered: Vec<u8>,
    /// The estimate, in hundredths of a token, of the whole lines in `raw[..estimated]`.
    hundredths: usize,
    estimated: usize,
}

impl Gate {
    /// Input under 250 tokens passes whole. The estimate may be a fifth too high.
    pub const SMALL_TOKENS: usize = 300;

    pub fn room(&self) -> usize {
        CAPACITY - self.raw.len()
    }

    /// Adds input, and says whether it shows the stream to be binary.
    pub fn hold(&mut self, input: &[u8]) -> bool {
        let window = BINARY_WINDOW.saturating_sub(self.bytes());
        self.raw.extend_from_slice(input);
        memchr::memchr(0, input.head(window)).is_some()
    }

    pub fn could_be_binary(&self) -> bool {
        self.bytes() < BINARY_WINDOW
    }

    /// Bytes of input so far.
    pub fn bytes(&self) -> usize {
        self.earlier + self.raw.len()
    }

    /// The input that has not gone out.
    pub fn unreleased(&self) -> &[u8] {
        &self.raw[self.released..]
    }

    /// The input that the filtered text stands for.
    pub fn unreleased_after_raw_line(&self) -> &[u8] {
        if self.is_mid_line { self.unreleased().past("\n").unwrap_or_default() } else { self.unreleased() }
    }

    /// Whether the whole lines so far come to more than `tokens`.
    pub fn lines_exceed(&mut self, tokens: usize) -> bool {
        while self.hundredths <= tokens.saturating_mul(100)
            && let Some(len) = memchr::memchr(b'\n', &self.raw[self.estimated..])
        {
            self.hundredths += hundredths(&self.raw[self.estimated..][..=len]);
            self.estimated += len + 1;
        }
        self.hundredths > tokens.saturating_mul(100)
    }

    /// Whether all the input so far comes to more than `tokens`.
    pub fn exceeds(&mut self, tokens: usize) -> bool {
        self.lines_exceed(tokens)
            || self.hundredths + hundredths(&self.raw[self.estimated..]) > tokens.saturating_mul(100)
    }

    /// Lets the raw input so far go out, in place of the filtered text. The gate stays shut.
    pub fn release_raw(&mut self, out: &mut Vec<u8>) {
        out.extend_from_slice(self.unreleased());
        self.filtered.clear();
        self.released = self.raw.len();
        self.is_mid_line = self.raw.last().is_some_and(|&last| last != b'\n');
        if self.room() == 0 {
            self.hundredths += hundredths(self.raw[self.estimated..].head(4096));
            (self.earlier, self.released, self.estimated) = (self.bytes(), 0, 0);
            self.raw.clear();
        }
    }

    /// Whether a line that was begun raw has not ended yet, so that the gate cannot open.
    pub fn is_within_raw_line(&self) -> bool {
        self.is_mid_line && !self.unreleased().contains(&b'\n')
    }

    /// Lets the filtered text go out. A line that was begun raw is ended raw first.
    pub fn open(self, out: &mut Vec<u8>) {
        out.extend_from_slice(
            &self.raw[self.released..self.raw.len() - self.unreleased_after_raw_line().len()],
        );
        out.extend_from_slice(&self.filtered);
    }
}
