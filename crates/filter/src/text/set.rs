//! Sets of bytes.

#[derive(Clone, Copy)]
pub(crate) struct ByteSet([bool; 256]);

impl ByteSet {
    pub const DIGITS: ByteSet = ByteSet::of("0123456789");
    pub const LETTERS: ByteSet = ByteSet::of("abcdefghijklmnopqrstuvwxyz").and("ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    pub const ALPHANUMERIC: ByteSet = ByteSet::LETTERS.and("0123456789");

    pub const fn of(ascii: &str) -> ByteSet {
        ByteSet([false; 256]).and(ascii)
    }

    pub const fn and(mut self, ascii: &str) -> ByteSet {
        let mut rest = ascii.as_bytes();
        while let [byte, later @ ..] = rest {
            (self.0[*byte as usize], rest) = (true, later);
        }
        self
    }

    /// With all bytes past ASCII.
    pub const fn and_wide(mut self) -> ByteSet {
        let mut byte = 128;
        while byte < 256 {
            (self.0[byte], byte) = (true, byte + 1);
        }
        self
    }

    /// The set of all other bytes.
    pub const fn others(mut self) -> ByteSet {
        let mut byte = 0;
        while byte < 256 {
            (self.0[byte], byte) = (!self.0[byte], byte + 1);
        }
        self
    }

    pub fn has(&self, byte: u8) -> bool {
        self.0[usize::from(byte)]
    }

    /// Where the first member is, or else the end of `text`.
    pub fn first_in(&self, text: &[u8]) -> usize {
        text.iter().position(|&byte| self.has(byte)).unwrap_or(text.len())
    }

    pub fn is_in(&self, text: &[u8]) -> bool {
        self.first_in(text) < text.len()
    }
}
