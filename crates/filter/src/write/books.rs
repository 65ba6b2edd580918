//! What has been written and what that saved, so that squeeze's own words never make the output the larger.

use crate::ceiling::Size;
use crate::marker::Closing;

/// Savings that pay for the closing line, and for bringing back the last line of the input.
const RESERVE_BYTES: u64 = Closing::MAX_BYTES as u64 + 400;

#[derive(Clone, Copy, Default)]
pub(crate) struct Books {
    /// Every line up to this one has been written, or passed by a marker.
    pub shown_through: u64,
    /// The offset in the input just past that line.
    pub offset: u64,
    pub written: Size,
    /// The gate has opened, so what is written can no longer give way to the raw input.
    pub is_released: bool,
    pub(super) had_saved_enough: bool,
}

impl Books {
    /// How much shorter the output is than the input that it stands for.
    pub fn savings(&self) -> u64 {
        self.offset.saturating_sub(self.written.bytes as u64)
    }

    /// Whether the savings, with `more` to come, have ever been worth a closing line.
    #[inline]
    pub fn has_saved_enough(&self, more: u64) -> bool {
        self.had_saved_enough || self.savings() + more >= RESERVE_BYTES + self.offset / 50
    }

    /// Whether the savings, with `more` to come, pay for this many bytes and for the closing line.
    pub fn pay_for(&self, bytes: usize, more: u64) -> bool {
        self.savings() + more >= (Closing::MAX_BYTES + bytes) as u64
    }

    /// Whether this many more bytes may be written. Until the gate opens they may, as the output is
    /// weighed against the input first.
    pub(super) fn can_afford(&self, bytes: usize) -> bool {
        self.pay_for(bytes, 0) || !self.had_saved_enough && !self.is_released
    }
}
