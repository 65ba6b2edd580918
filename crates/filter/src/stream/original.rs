//! Does no harm: holds back all filtered output until it is sure to be better than the input.
//!
//! Until then, the raw input is kept beside the filtered text. Small input, binary data,
//! content, and input that filtering would not shorten all end the same way: the raw bytes go out.

use crate::budget::Policy;
use crate::text::Text;
use crate::text::tokens::hundredths;

/// No more than this is held. Input that is still content by then passes whole, to its end.
const CAPACITY: usize = 1 << 20;
/// A NUL within this many bytes of the start means binary data.
const BINARY_WINDOW: usize = 8 << 10;

#[derive(Default)]
pub(super) struct Original {
    raw: Vec<u8>,
    /// Bytes of input that came before `raw`.
    earlier: usize,
    /// Bytes of `raw` that have gone out.
    released: usize,
    pub filtered: Vec<u8>,
    /// The estimate, in hundredths of a token, of the whole lines in `raw[..estimated]`.
    hundredths: usize,
    estimated: usize,
}

impl Original {
    /// Input under 250 tokens passes whole. The estimate may be a fifth too high.
    pub const SMALL_TOKENS: usize = 300;
    /// Under an agent client, JSON passes whole up to this many tokens.
    pub const CLIENT_WHOLE_TOKENS: usize = Policy::ANSWER_TOKENS;

    /// For what follows output of this many `tokens`.
    pub fn after(tokens: usize) -> Original {
        Original { hundredths: 100 * tokens, ..Original::default() }
    }

    pub fn room(&self) -> usize {
        CAPACITY - self.raw.len()
    }

    /// Adds input, and says whether it shows the stream to be binary.
    pub fn hold(&mut self, input: &[u8]) -> bool {
        let window = BINARY_WINDOW.saturating_sub(self.bytes());
        self.raw.extend_from_slice(input);
        memchr::memchr(0, input.head(window)).is_some()
    }

    /// Forgets the last `len` bytes, which will be added again.
    pub fn take_back(&mut self, len: usize) {
        self.raw.truncate(self.raw.len() - len);
    }

    /// Bytes of input so far.
    pub fn bytes(&self) -> usize {
        self.earlier + self.raw.len()
    }

    /// The input that has not gone out.
    pub fn unreleased(&self) -> &[u8] {
        &self.raw[self.released..]
    }

    /// Whether what has gone out ends within a line.
    pub fn is_mid_line(&self) -> bool {
        self.raw[..self.released].last().is_some_and(|&last| last != b'\n')
    }

    /// Whether the whole lines so far come to more than `tokens`.
    fn lines_exceed(&mut self, tokens: usize) -> bool {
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

    /// The input that has not gone out, up to the end of its last whole line.
    pub fn unreleased_lines(&self) -> &[u8] {
        let input = self.unreleased();
        &input[..memchr::memrchr(b'\n', input).map_or(0, |at| at + 1)]
    }

    /// Lets `len` bytes of raw input go out, in place of the filtered text.
    pub fn release_raw(&mut self, len: usize, out: &mut Vec<u8>) {
        out.extend_from_slice(&self.unreleased()[..len]);
        self.filtered.clear();
        self.released += len;
        if self.room() == 0 {
            self.lines_exceed(Self::CLIENT_WHOLE_TOKENS);
            self.raw.drain(..self.released);
            (self.earlier, self.released, self.estimated) = (self.earlier + self.released, 0, 0);
        }
    }
}
