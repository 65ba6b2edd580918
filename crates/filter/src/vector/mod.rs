//! Reads 64 bytes at a time as bit masks, with the best instructions that the processor has.
//!
//! A [`Kernel`] is written once, in safe Rust, against [`Lanes`]. Its tests run it with every set of
//! instructions at hand, and compare it with a plain version.

mod eight;
mod portable;
mod set;
#[cfg(target_arch = "x86_64")]
mod x86;

pub(crate) use eight::{each, first_eight, non_digits};
pub(crate) use set::ByteSet;

/// Bytes in a window, and bits in a mask.
pub(crate) const WIDTH: usize = 64;

pub(crate) trait Lanes: Copy {
    type Window: Copy;

    /// The first `WIDTH` bytes, padded with zeros.
    fn load(self, bytes: &[u8]) -> Self::Window;

    /// A bit for each byte from `first` to `last`.
    fn within(self, window: Self::Window, first: u8, last: u8) -> u64;

    /// A bit for each `byte`.
    fn equal(self, window: Self::Window, byte: u8) -> u64;

    /// A bit for each byte that differs between two windows of the same length.
    fn differ(self, window: Self::Window, other: Self::Window) -> u64;

    /// A bit for each of the first `WIDTH` bytes that is in `set`.
    fn among(self, bytes: &[u8], set: &ByteSet) -> u64;

    /// Copies the wanted bytes to the front of `out`, which has room for a whole window, and counts them.
    fn gather(self, bytes: &[u8], wanted: u64, out: &mut [u8]) -> usize;

    /// Lists where the bits are, counting from `offset`. Each number is shifted left to take its bit of each of the
    /// two `flags`. `out` has room for a whole window, and may get more numbers than there are bits.
    #[inline(always)]
    fn list(self, mut bits: u64, flags: [u64; 2], offset: u32, out: &mut [u32]) {
        // Writing two at a time spares most of the branches that cannot be foreseen.
        for pair in out.as_chunks_mut::<2>().0 {
            for slot in pair {
                let bit = bits.trailing_zeros();
                let [low, high] = flags.map(|flag| flag.wrapping_shr(bit) as u32 & 1);
                (*slot, bits) = ((offset + bit) << 2 | high << 1 | low, bits & bits.wrapping_sub(1));
            }
            if bits == 0 {
                break;
            }
        }
    }

    /// Where the set bit is that has `n` below it.
    #[inline(always)]
    fn nth_bit(self, bits: u64, n: u32) -> u32 {
        (0..n).fold(bits, |bits, _| bits & bits.wrapping_sub(1)).trailing_zeros()
    }

    /// Widens each bit of `seeds` to the whole run of ones that it lies in.
    #[inline(always)]
    fn spread(self, seeds: u64, runs: u64) -> u64 {
        let (mut bits, mut open) = (seeds | (runs & !runs.wrapping_add(seeds)), runs);
        for step in [1, 2, 4, 8, 16, 32] {
            bits |= open & (bits >> step);
            open &= open >> step;
        }
        bits
    }
}

/// A loop over windows. Its `run` must be `#[inline(always)]`, to be built anew for each set of instructions.
pub(crate) trait Kernel: Sized {
    type Output;

    fn run(self, lanes: impl Lanes) -> Self::Output;

    /// Runs it with the best instructions at hand.
    #[inline(always)]
    fn run_best(self) -> Self::Output {
        Vectors::best().run(self)
    }
}

#[cfg(not(target_arch = "x86_64"))]
pub(crate) use portable::Vectors;
#[cfg(target_arch = "x86_64")]
pub(crate) use x86::Vectors;

/// The lowest `count` bits, or all of them.
#[inline(always)]
pub(crate) fn low_bits(count: usize) -> u64 {
    if count >= WIDTH { u64::MAX } else { (1 << count) - 1 }
}
