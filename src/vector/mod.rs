//! Reads 64 bytes at a time as bit masks, with the best instructions that the processor has.
//!
//! A [`Kernel`] is written once, in safe Rust, against [`Lanes`]. Its tests run it with every set of
//! instructions at hand, and compare it with a plain version.

#[cfg(target_arch = "x86_64")]
mod x86;

/// Bytes in a window, and bits in a mask.
pub(crate) const WIDTH: usize = 64;

pub(crate) trait Lanes: Copy {
    type Window: Copy;

    /// The first `WIDTH` bytes, padded with zeros.
    fn load(self, bytes: &[u8]) -> Self::Window;

    /// A bit for each byte from `first` to `last`.
    fn within(self, window: Self::Window, first: u8, last: u8) -> u64;

    /// Copies the wanted bytes to the front of `out`, which has room for a whole window, and counts them.
    fn gather(self, window: Self::Window, wanted: u64, out: &mut [u8]) -> usize;

    #[inline(always)]
    fn equal(self, window: Self::Window, byte: u8) -> u64 {
        self.within(window, byte, byte)
    }
}

/// A loop over windows. Its `run` must be `#[inline(always)]`, to be built anew for each set of instructions.
pub(crate) trait Kernel {
    type Output;

    fn run(self, lanes: impl Lanes) -> Self::Output;
}

/// A set of instructions that this processor has.
#[derive(Clone, Copy)]
pub(crate) struct Vectors {
    #[cfg(target_arch = "x86_64")]
    x86: Option<x86::Found>,
}

impl Default for Vectors {
    fn default() -> Vectors {
        Vectors::all()[0]
    }
}

impl Vectors {
    /// Fastest first.
    pub fn all() -> Vec<Vectors> {
        #[cfg(target_arch = "x86_64")]
        return x86::Found::all().map(Some).chain([None]).map(|x86| Vectors { x86 }).collect();
        #[cfg(not(target_arch = "x86_64"))]
        vec![Vectors {}]
    }

    #[inline(always)]
    pub fn run<K: Kernel>(self, kernel: K) -> K::Output {
        #[cfg(target_arch = "x86_64")]
        if let Some(found) = self.x86 {
            return found.run(kernel);
        }
        run_portable(kernel)
    }
}

#[inline(never)]
fn run_portable<K: Kernel>(kernel: K) -> K::Output {
    kernel.run(Portable)
}

/// The lowest `count` bits, or all of them.
#[inline(always)]
pub(crate) fn low_bits(count: usize) -> u64 {
    if count >= WIDTH { u64::MAX } else { (1 << count) - 1 }
}

/// Plain Rust, in loops that compilers vectorise.
#[derive(Clone, Copy)]
struct Portable;

impl Lanes for Portable {
    type Window = [u8; WIDTH];

    #[inline(always)]
    fn load(self, bytes: &[u8]) -> [u8; WIDTH] {
        bytes.first_chunk().copied().unwrap_or_else(|| {
            let mut window = [0; WIDTH];
            window[..bytes.len()].copy_from_slice(bytes);
            window
        })
    }

    #[inline(always)]
    fn within(self, window: [u8; WIDTH], first: u8, last: u8) -> u64 {
        let flags = window.map(|byte| u8::from(byte.wrapping_sub(first) <= last - first));
        // The multiplication moves the low bit of each of eight bytes into the top byte.
        let pack = |&eight| u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        flags
            .as_chunks::<8>()
            .0
            .iter()
            .map(pack)
            .enumerate()
            .fold(0, |mask, (i, bits)| mask | bits << (8 * i))
    }

    #[inline(always)]
    fn gather(self, window: [u8; WIDTH], mut wanted: u64, out: &mut [u8]) -> usize {
        let count = wanted.count_ones() as usize;
        for slot in &mut out[..count] {
            *slot = window[wanted.trailing_zeros() as usize % WIDTH];
            wanted &= wanted - 1;
        }
        count
    }
}
