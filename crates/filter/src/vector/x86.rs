//! AVX2 and AVX-512. This is the project's only unsafe code; docs/benchmarks.md gives its gain.

use std::arch::x86_64::*;
use std::sync::atomic::{AtomicU8, Ordering};

use super::eight::{ROW_BITS, gather_by_eights};
use super::{ByteSet, Kernel, Lanes, WIDTH, first_eight, low_bits, portable};

/// A set of instructions, or 0 for none yet. Any other value comes from `all`, and so proves that the processor has them.
#[derive(Clone, Copy)]
pub(crate) struct Vectors(u8);

const PORTABLE: u8 = 1;
const AVX2: u8 = 2;
const AVX512: u8 = 3;

/// The first of `all`, or 0 until that is known.
static BEST: AtomicU8 = AtomicU8::new(0);

impl Vectors {
    #[inline(always)]
    pub fn best() -> Vectors {
        Vectors(BEST.load(Ordering::Relaxed))
    }

    /// Fastest first.
    pub fn all() -> impl Iterator<Item = Vectors> {
        let avx2 = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("lzcnt")
            && is_x86_feature_detected!("popcnt");
        let avx512 = avx2 && is_x86_feature_detected!("avx512bw") && is_x86_feature_detected!("avx512vbmi2");
        [avx512.then_some(AVX512), avx2.then_some(AVX2), Some(PORTABLE)].into_iter().flatten().map(Vectors)
    }

    #[inline(always)]
    pub fn run<K: Kernel>(self, kernel: K) -> K::Output {
        // SAFETY: `self` proves the features that each function is built for.
        unsafe {
            match self.0 {
                AVX512 => run_avx512(kernel),
                AVX2 => run_avx2(kernel),
                _ => self.run_slowly(kernel),
            }
        }
    }

    #[cold]
    fn run_slowly<K: Kernel>(self, kernel: K) -> K::Output {
        if self.0 != PORTABLE {
            find_best();
        }
        portable::run(kernel)
    }
}

#[cold]
#[inline(never)]
fn find_best() {
    BEST.store(Vectors::all().next().map_or(PORTABLE, |best| best.0), Ordering::Relaxed);
}

#[target_feature(enable = "avx512bw,avx512vbmi2,bmi1,bmi2,lzcnt,popcnt")]
fn run_avx512<K: Kernel>(kernel: K) -> K::Output {
    kernel.run(Avx512)
}

#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
fn run_avx2<K: Kernel>(kernel: K) -> K::Output {
    kernel.run(Avx2)
}

/// Made only by `run_avx512`, so a value proves that its features are there.
#[derive(Clone, Copy)]
struct Avx512;

impl Lanes for Avx512 {
    type Window = __m512i;

    #[inline(always)]
    fn load(self, bytes: &[u8]) -> __m512i {
        // SAFETY: `self` proves the features, and a masked load touches only the bytes of its mask,
        // which all lie in `bytes`.
        unsafe { _mm512_maskz_loadu_epi8(low_bits(bytes.len()), bytes.as_ptr().cast()) }
    }

    #[inline(always)]
    fn within(self, window: __m512i, first: u8, last: u8) -> u64 {
        // SAFETY: `self` proves the features, and no memory is touched.
        unsafe {
            let from_first = _mm512_sub_epi8(window, _mm512_set1_epi8(first as i8));
            _mm512_cmple_epu8_mask(from_first, _mm512_set1_epi8((last - first) as i8))
        }
    }

    #[inline(always)]
    fn differ(self, window: __m512i, other: __m512i) -> u64 {
        // SAFETY: `self` proves the features, and no memory is touched.
        unsafe { _mm512_cmpneq_epi8_mask(window, other) }
    }

    #[inline(always)]
    fn equal(self, window: __m512i, byte: u8) -> u64 {
        // SAFETY: `self` proves the features, and no memory is touched.
        unsafe { _mm512_cmpeq_epi8_mask(window, _mm512_set1_epi8(byte as i8)) }
    }

    #[inline(always)]
    fn among(self, bytes: &[u8], set: &ByteSet) -> u64 {
        let window = self.load(bytes);
        // SAFETY: `self` proves the features, and `rows` is exactly as long as the load.
        let (ascii, wide) = unsafe {
            let rows = _mm512_broadcast_i32x4(_mm_loadu_si128(set.rows.as_ptr().cast()));
            let high = _mm512_and_si512(_mm512_srli_epi16::<4>(window), _mm512_set1_epi8(15));
            let row = _mm512_shuffle_epi8(_mm512_set1_epi64(ROW_BITS as i64), high);
            (_mm512_test_epi8_mask(_mm512_shuffle_epi8(rows, window), row), _mm512_movepi8_mask(window))
        };
        ascii & low_bits(bytes.len()) | wide & set.wide
    }

    #[inline(always)]
    fn gather(self, bytes: &[u8], wanted: u64, out: &mut [u8]) -> usize {
        let (window, out) = (self.load(bytes), &mut out[..WIDTH]);
        // SAFETY: `self` proves the features, and `out` is exactly as long as the store.
        unsafe { _mm512_storeu_si512(out.as_mut_ptr().cast(), _mm512_maskz_compress_epi8(wanted, window)) };
        wanted.count_ones() as usize
    }

    #[inline(always)]
    fn list(self, mut bits: u64, [low, high]: [u64; 2], offset: u32, out: &mut [u32]) {
        let shifted: [u8; WIDTH] = std::array::from_fn(|bit| (bit << 2) as u8);
        for sixteen in out.as_chunks_mut::<16>().0 {
            // SAFETY: `self` proves the features, and `sixteen` is exactly as long as the store.
            unsafe {
                let mut entries = self.load(&shifted);
                entries = _mm512_mask_add_epi8(entries, low, entries, _mm512_set1_epi8(1));
                entries = _mm512_mask_add_epi8(entries, high, entries, _mm512_set1_epi8(2));
                let first =
                    _mm512_cvtepu8_epi32(_mm512_castsi512_si128(_mm512_maskz_compress_epi8(bits, entries)));
                _mm512_storeu_si512(
                    sixteen.as_mut_ptr().cast(),
                    _mm512_add_epi32(first, _mm512_set1_epi32((offset << 2) as i32)),
                );
                if bits.count_ones() <= 16 {
                    return;
                }
                bits = _pdep_u64(u64::MAX << 16, bits);
            }
        }
    }

    #[inline(always)]
    fn nth_bit(self, bits: u64, n: u32) -> u32 {
        // SAFETY: `self` proves the features, and no memory is touched.
        unsafe { _pdep_u64(1 << n, bits) }.trailing_zeros()
    }

    #[inline(always)]
    fn spread(self, seeds: u64, runs: u64) -> u64 {
        let (firsts, lasts) = (runs & !(runs << 1), runs & !(runs >> 1));
        let seeded_lasts = (seeds | runs & !runs.wrapping_add(seeds)) & lasts;
        // SAFETY: `self` proves the features, and no memory is touched.
        let seeded_firsts = unsafe { _pdep_u64(_pext_u64(seeded_lasts, lasts), firsts) };
        (seeded_lasts << 1).wrapping_sub(seeded_firsts)
    }
}

/// Made only by `run_avx2`, so a value proves that its features are there.
#[derive(Clone, Copy)]
struct Avx2;

/// AVX2 has no masked load of bytes, so the second half overlaps the first where a window is short.
#[derive(Clone, Copy)]
struct Halves {
    first: __m256i,
    second: __m256i,
    second_at: usize,
}

impl Avx2 {
    #[inline(always)]
    fn mask(self, first: __m256i, second: __m256i, window: Halves) -> u64 {
        // SAFETY: `self` proves the features, and no memory is touched.
        let (first, second) = unsafe { (_mm256_movemask_epi8(first), _mm256_movemask_epi8(second)) };
        u64::from(first as u32) | u64::from(second as u32) << window.second_at
    }

    #[inline(always)]
    fn half_within(self, half: __m256i, first: u8, last: u8) -> __m256i {
        // SAFETY: `self` proves the features, and no memory is touched.
        unsafe {
            let from_first = _mm256_sub_epi8(half, _mm256_set1_epi8(first as i8));
            _mm256_cmpeq_epi8(from_first, _mm256_min_epu8(from_first, _mm256_set1_epi8((last - first) as i8)))
        }
    }

    #[inline(always)]
    fn half_among(self, half: __m256i, set: &ByteSet) -> __m256i {
        // SAFETY: `self` proves the features, and `rows` is exactly as long as the load.
        unsafe {
            let rows = _mm256_broadcastsi128_si256(_mm_loadu_si128(set.rows.as_ptr().cast()));
            let high = _mm256_and_si256(_mm256_srli_epi16::<4>(half), _mm256_set1_epi8(15));
            let row = _mm256_shuffle_epi8(_mm256_set1_epi64x(ROW_BITS as i64), high);
            let ascii = _mm256_cmpeq_epi8(_mm256_and_si256(_mm256_shuffle_epi8(rows, half), row), row);
            _mm256_or_si256(ascii, _mm256_and_si256(half, _mm256_set1_epi64x(set.wide as i64)))
        }
    }
}

impl Lanes for Avx2 {
    type Window = Halves;

    #[inline(always)]
    fn load(self, bytes: &[u8]) -> Halves {
        let bytes = &bytes[..bytes.len().min(WIDTH)];
        let eight = |at: usize| first_eight(bytes.get(at..).unwrap_or_default()) as i64;
        // SAFETY: `self` proves the features, and each chunk is exactly as long as its load.
        unsafe {
            match (bytes.first_chunk::<32>(), bytes.last_chunk::<32>()) {
                (Some(first), Some(last)) => Halves {
                    first: _mm256_loadu_si256(first.as_ptr().cast()),
                    second: _mm256_loadu_si256(last.as_ptr().cast()),
                    second_at: bytes.len() - 32,
                },
                _ => {
                    let first = _mm256_set_epi64x(eight(24), eight(16), eight(8), eight(0));
                    Halves { first, second: first, second_at: 0 }
                }
            }
        }
    }

    #[inline(always)]
    fn within(self, window: Halves, first: u8, last: u8) -> u64 {
        self.mask(
            self.half_within(window.first, first, last),
            self.half_within(window.second, first, last),
            window,
        )
    }

    #[inline(always)]
    fn differ(self, window: Halves, other: Halves) -> u64 {
        // SAFETY: `self` proves the features, and no memory is touched.
        let (first, second) = unsafe {
            (_mm256_xor_si256(window.first, other.first), _mm256_xor_si256(window.second, other.second))
        };
        self.within(Halves { first, second, ..window }, 1, 0xff)
    }

    #[inline(always)]
    fn equal(self, window: Halves, byte: u8) -> u64 {
        // SAFETY: `self` proves the features, and no memory is touched.
        unsafe {
            let byte = _mm256_set1_epi8(byte as i8);
            self.mask(_mm256_cmpeq_epi8(window.first, byte), _mm256_cmpeq_epi8(window.second, byte), window)
        }
    }

    #[inline(always)]
    fn among(self, bytes: &[u8], set: &ByteSet) -> u64 {
        let window = self.load(bytes);
        self.mask(self.half_among(window.first, set), self.half_among(window.second, set), window)
            & low_bits(bytes.len())
    }

    #[inline(always)]
    fn gather(self, bytes: &[u8], wanted: u64, out: &mut [u8]) -> usize {
        // SAFETY: `self` proves the features, and no memory is touched.
        gather_by_eights(
            bytes,
            wanted,
            out,
            #[inline(always)]
            |eight, order| unsafe {
                _mm_cvtsi128_si64(_mm_shuffle_epi8(
                    _mm_cvtsi64_si128(eight as i64),
                    _mm_cvtsi64_si128(order as i64),
                )) as u64
            },
        )
    }
}
