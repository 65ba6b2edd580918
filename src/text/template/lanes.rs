//! The three steps of reading a template that vector instructions can do at once.

/// Bytes in a window, and bits in a mask.
pub(super) const WIDTH: usize = 64;

/// One bit for each byte of a window.
pub(super) struct Masks {
    pub digit: u64,
    /// ASCII letters, and every byte that is not ASCII.
    pub letter: u64,
    /// Digits, letters, `_`, `-` and `.`.
    pub word: u64,
}

pub(super) trait Lanes: Copy {
    type Window: Copy;

    /// The first `WIDTH` bytes, padded with zeros.
    fn load(self, bytes: &[u8]) -> Self::Window;

    fn classify(self, window: Self::Window) -> Masks;

    /// Copies the wanted bytes to the front of `out`, which has room for a whole window, and counts them.
    fn gather(self, window: Self::Window, wanted: u64, out: &mut [u8]) -> usize;
}

/// Plain Rust, in loops that compilers vectorise.
#[derive(Clone, Copy)]
pub(super) struct Portable;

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
    fn classify(self, window: [u8; WIDTH]) -> Masks {
        let digit = mask(window, |b| b.wrapping_sub(b'0') < 10);
        let letter = mask(window, |b| ((b | 0x20).wrapping_sub(b'a') < 26) | (b >= 0x80));
        let joint = mask(window, |b| (b == b'_') | (b == b'-') | (b == b'.'));
        Masks { digit, letter, word: digit | letter | joint }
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

#[inline(always)]
fn mask(window: [u8; WIDTH], test: impl Fn(u8) -> bool) -> u64 {
    let flags = window.map(|byte| u8::from(test(byte)));
    let (eights, _) = flags.as_chunks::<8>();
    // The multiplication moves the low bit of each of eight bytes into the top byte.
    let packed =
        eights.iter().map(|&eight| u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56);
    packed.enumerate().fold(0, |mask, (i, bits)| mask | bits << (8 * i))
}
