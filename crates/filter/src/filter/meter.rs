//! The sizes that a report gives.

use crate::text::Text;
use crate::text::tokens::hundredths;

/// Counts bytes, and estimates tokens: in full at first, and then from a sample.
#[derive(Default)]
pub(super) struct Meter {
    pub bytes: u64,
    sampled_bytes: u64,
    sampled_hundredths: u64,
}

impl Meter {
    const IN_FULL: u64 = 32 << 10;
    const ONE_BYTE_IN: u64 = 1024;
    const MIN_SAMPLE: u64 = 512;

    pub fn add(&mut self, text: &[u8]) {
        self.bytes += text.len() as u64;
        let due = (Self::IN_FULL + self.bytes / Self::ONE_BYTE_IN).saturating_sub(self.sampled_bytes);
        if due >= Self::MIN_SAMPLE {
            let sample = text.head(due as usize);
            self.sampled_bytes += sample.len() as u64;
            self.sampled_hundredths += hundredths(sample) as u64;
        }
    }

    pub fn tokens(&self) -> u64 {
        let hundredths = u128::from(self.sampled_hundredths) * u128::from(self.bytes)
            / u128::from(self.sampled_bytes.max(1));
        hundredths.div_ceil(100) as u64
    }
}
