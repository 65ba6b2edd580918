//! AVX2 and AVX-512. This is the project's only unsafe code; docs/benchmarks.md gives its gain.

use std::arch::x86_64::*;

use super::{Kernel, Lanes, Portable, WIDTH, low_bits};

/// Made only by `all`, so a value proves that the processor has its features.
#[derive(Clone, Copy)]
pub(super) struct Found {
    is_avx512: bool,
}

impl Found {
    /// Fastest first.
    pub fn all() -> impl Iterator<Item = Found> {
        let avx2 = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("lzcnt")
            && is_x86_feature_detected!("popcnt");
        let avx512 = avx2 && is_x86_feature_detected!("avx512bw") && is_x86_feature_detected!("avx512vbmi2");
        [avx512.then_some(Found { is_avx512: true }), avx2.then_some(Found { is_avx512: false })]
            .into_iter()
            .flatten()
    }

    #[inline(always)]
    pub fn run<K: Kernel>(self, kernel: K) -> K::Output {
        // SAFETY: `self` proves the features that the function is built for.
        unsafe { if self.is_avx512 { run_avx512(kernel) } else { run_avx2(kernel) } }
    }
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
    fn gather(self, window: __m512i, wanted: u64, out: &mut [u8]) -> usize {
        let out = &mut out[..WIDTH];
        // SAFETY: `self` proves the features, and `out` is exactly as long as the store.
        unsafe { _mm512_storeu_si512(out.as_mut_ptr().cast(), _mm512_maskz_compress_epi8(wanted, window)) };
        wanted.count_ones() as usize
    }
}

/// Made only by `run_avx2`, so a value proves that its features are there.
#[derive(Clone, Copy)]
struct Avx2;

impl Lanes for Avx2 {
    type Window = [u8; WIDTH];

    #[inline(always)]
    fn load(self, bytes: &[u8]) -> [u8; WIDTH] {
        Portable.load(bytes)
    }

    #[inline(always)]
    fn within(self, window: [u8; WIDTH], first: u8, last: u8) -> u64 {
        let mut mask = 0;
        for (i, half) in window.as_chunks::<32>().0.iter().enumerate() {
            // SAFETY: `self` proves the features, and `half` is exactly as long as the load.
            let bits = unsafe {
                let from_first =
                    _mm256_sub_epi8(_mm256_loadu_si256(half.as_ptr().cast()), _mm256_set1_epi8(first as i8));
                let capped = _mm256_min_epu8(from_first, _mm256_set1_epi8((last - first) as i8));
                _mm256_movemask_epi8(_mm256_cmpeq_epi8(from_first, capped))
            };
            mask |= u64::from(bits as u32) << (32 * i);
        }
        mask
    }

    #[inline(always)]
    fn gather(self, window: [u8; WIDTH], wanted: u64, out: &mut [u8]) -> usize {
        let mut count = 0;
        for (&eight, bits) in window.as_chunks::<8>().0.iter().zip(wanted.to_le_bytes()) {
            // SAFETY: `self` proves the features, and no memory is touched.
            let packed = unsafe {
                _pext_u64(u64::from_le_bytes(eight), _pdep_u64(u64::from(bits), 0x0101_0101_0101_0101) * 0xff)
            };
            out[count..count + 8].copy_from_slice(&packed.to_le_bytes());
            count += bits.count_ones() as usize;
        }
        count
    }
}
