//! Templates with AVX2 and AVX-512, chosen at run time. The gain is in docs/benchmarks.md.

use std::arch::x86_64::*;

use super::Templater;
use super::lanes::{Lanes, Masks, Portable, WIDTH};

type Reader = fn(&mut Templater, &[u8]) -> u64;

/// The versions that this processor can run, fastest first.
pub(super) fn readers() -> impl Iterator<Item = Reader> {
    let bits = is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("lzcnt")
        && is_x86_feature_detected!("popcnt");
    let avx512 = bits && is_x86_feature_detected!("avx512bw") && is_x86_feature_detected!("avx512vbmi2");
    let avx2 = bits && is_x86_feature_detected!("avx2");
    // SAFETY: each reader is handed out only if the features that it is built for were found.
    let readers: [(bool, Reader); 2] = unsafe {
        [
            (avx512, |templater, line| read_avx512(templater, line)),
            (avx2, |templater, line| read_avx2(templater, line)),
        ]
    };
    readers.into_iter().filter_map(|(found, reader)| found.then_some(reader))
}

#[target_feature(enable = "avx512bw,avx512vbmi2,bmi1,bmi2,lzcnt,popcnt")]
fn read_avx512(templater: &mut Templater, line: &[u8]) -> u64 {
    templater.read_with(Avx512, line)
}

#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
fn read_avx2(templater: &mut Templater, line: &[u8]) -> u64 {
    templater.read_with(Avx2, line)
}

/// Made only by `read_avx512`, so a value proves that its features are there.
#[derive(Clone, Copy)]
struct Avx512;

impl Lanes for Avx512 {
    type Window = __m512i;

    #[inline(always)]
    fn load(self, bytes: &[u8]) -> __m512i {
        // SAFETY: `self` proves the features, and a masked load touches only the bytes of its mask,
        // which all lie in `bytes`.
        unsafe {
            _mm512_maskz_loadu_epi8(_bzhi_u64(u64::MAX, bytes.len().min(WIDTH) as u32), bytes.as_ptr().cast())
        }
    }

    #[inline(always)]
    fn classify(self, window: __m512i) -> Masks {
        // SAFETY: `self` proves the features, and no memory is touched.
        unsafe {
            let all = |byte: u8| _mm512_set1_epi8(byte as i8);
            let within =
                |bytes, low, count| _mm512_cmplt_epu8_mask(_mm512_sub_epi8(bytes, all(low)), all(count));
            let digit = within(window, b'0', 10);
            let letter = within(_mm512_or_si512(window, all(0x20)), b'a', 26) | _mm512_movepi8_mask(window);
            Masks { digit, letter, word: digit | letter | within(window, b'-', 2) | within(window, b'_', 1) }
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

/// Made only by `read_avx2`, so a value proves that its features are there.
#[derive(Clone, Copy)]
struct Avx2;

impl Lanes for Avx2 {
    type Window = [u8; WIDTH];

    #[inline(always)]
    fn load(self, bytes: &[u8]) -> [u8; WIDTH] {
        Portable.load(bytes)
    }

    #[inline(always)]
    fn classify(self, window: [u8; WIDTH]) -> Masks {
        let mut masks = Masks { digit: 0, letter: 0, word: 0 };
        for (i, half) in window.as_chunks::<32>().0.iter().enumerate() {
            // SAFETY: `self` proves the features, and `half` is exactly as long as the load.
            unsafe {
                let bytes = _mm256_loadu_si256(half.as_ptr().cast());
                let all = |byte: u8| _mm256_set1_epi8(byte as i8);
                let bits = |flags| u64::from(_mm256_movemask_epi8(flags) as u32) << (32 * i);
                // Shifted so that the range starts at the lowest signed byte.
                let within = |bytes, low: u8, count: u8| {
                    bits(_mm256_cmpgt_epi8(all(0x80 + count), _mm256_sub_epi8(bytes, all(low ^ 0x80))))
                };
                masks.digit |= within(bytes, b'0', 10);
                masks.letter |= within(_mm256_or_si256(bytes, all(0x20)), b'a', 26) | bits(bytes);
                masks.word |= masks.digit | masks.letter | within(bytes, b'-', 2) | within(bytes, b'_', 1);
            }
        }
        masks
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
