//! Sixteen bytes at a time through the `wide` crate, which is NEON on ARM.

use wide::u8x16;

use super::eight::{ROW_BITS, gather_by_eights};
use super::{ByteSet, Kernel, Lanes, WIDTH, first_eight, low_bits};

/// Other processors have one set of instructions to choose from.
#[cfg(not(target_arch = "x86_64"))]
#[derive(Clone, Copy)]
pub(crate) struct Vectors;

#[cfg(not(target_arch = "x86_64"))]
impl Vectors {
    pub fn best() -> Vectors {
        Vectors
    }

    #[cfg(test)]
    pub fn all() -> impl Iterator<Item = Vectors> {
        std::iter::once(Vectors)
    }

    #[inline(always)]
    pub fn run<K: Kernel>(self, kernel: K) -> K::Output {
        run(kernel)
    }
}

#[inline(never)]
pub(super) fn run<K: Kernel>(kernel: K) -> K::Output {
    kernel.run(Portable)
}

#[derive(Clone, Copy)]
struct Portable;

/// Four parts of a window, and where each starts. They overlap where the window is short.
type Quarters = [(u8x16, usize); 4];

#[inline(always)]
fn mask(window: Quarters, test: impl Fn(u8x16) -> u8x16) -> u64 {
    let [a, b, c, d] = window;
    let bits = |(quarter, at)| u64::from(test(quarter).to_bitmask()) << at;
    bits(a) | bits(b) | bits(c) | bits(d)
}

#[inline(always)]
fn vector(low: u64, high: u64) -> u8x16 {
    u8x16::from((u128::from(high) << 64 | u128::from(low)).to_le_bytes())
}

impl Lanes for Portable {
    type Window = Quarters;

    #[inline(always)]
    fn load(self, bytes: &[u8]) -> Quarters {
        let Some(last) = bytes.len().min(WIDTH).checked_sub(16) else {
            return [(vector(first_eight(bytes), first_eight(bytes.get(8..).unwrap_or_default())), 0); 4];
        };
        let quarter = |at: usize| (u8x16::from(bytes[at..].first_chunk().copied().unwrap_or([0; 16])), at);
        [quarter(0), quarter(last.min(16)), quarter(last.min(32)), quarter(last)]
    }

    #[inline(always)]
    fn within(self, window: Quarters, first: u8, last: u8) -> u64 {
        mask(window, |quarter| (quarter - u8x16::splat(first)).simd_le(u8x16::splat(last - first)))
    }

    #[inline(always)]
    fn equal(self, window: Quarters, byte: u8) -> u64 {
        mask(window, |quarter| quarter.simd_eq(u8x16::splat(byte)))
    }

    #[inline(always)]
    fn differ(self, window: Quarters, other: Quarters) -> u64 {
        self.within(std::array::from_fn(|index| (window[index].0 ^ other[index].0, window[index].1)), 1, 0xff)
    }

    #[inline(always)]
    fn among(self, bytes: &[u8], set: &ByteSet) -> u64 {
        let (rows, row_bits, wide) =
            (u8x16::from(set.rows), vector(ROW_BITS, 0), u8x16::splat(set.wide as u8));
        let test = |quarter: u8x16| {
            let ascii = rows.shuffle(quarter & u8x16::splat(15)) & row_bits.shuffle(quarter >> 4);
            ascii.simd_ne(u8x16::splat(0)) | quarter & wide
        };
        mask(self.load(bytes), test) & low_bits(bytes.len())
    }

    #[inline(always)]
    fn gather(self, bytes: &[u8], wanted: u64, out: &mut [u8]) -> usize {
        gather_by_eights(bytes, wanted, out, |eight, order| {
            u128::from_le_bytes(vector(eight, 0).shuffle(vector(order, 0)).to_array()) as u64
        })
    }
}
