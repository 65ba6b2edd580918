//! Plain Rust, in loops that compilers vectorise.

use super::{ByteSet, Kernel, Lanes, WIDTH};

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
    fn equal(self, window: [u8; WIDTH], byte: u8) -> u64 {
        self.within(window, byte, byte)
    }

    #[inline(always)]
    fn differ(self, window: [u8; WIDTH], other: [u8; WIDTH]) -> u64 {
        !self.equal(std::array::from_fn(|at| window[at] ^ other[at]), 0)
    }

    #[inline(always)]
    fn among(self, bytes: &[u8], set: &ByteSet) -> u64 {
        bytes[..bytes.len().min(WIDTH)].iter().rfold(0, |mask, &byte| mask << 1 | u64::from(set.has(byte)))
    }

    #[inline(always)]
    fn gather(self, bytes: &[u8], mut wanted: u64, out: &mut [u8]) -> usize {
        let count = wanted.count_ones() as usize;
        for slot in &mut out[..count] {
            *slot = bytes[wanted.trailing_zeros() as usize];
            wanted &= wanted - 1;
        }
        count
    }
}
