//! Sixty-four bytes at a time, as one bit for each byte.

use wide::u8x16;

pub(crate) const WIDTH: usize = 64;

/// For each of the `tests`, a bit for each of the first `WIDTH` bytes that passes. No test may pass a NUL.
#[inline]
pub(crate) fn masks<const N: usize>(text: &[u8], tests: impl Fn(u8x16) -> [u8x16; N]) -> [u64; N] {
    let mut masks = [0; N];
    let mut add = |bytes: [u8; 16], at: usize| {
        for (mask, passed) in masks.iter_mut().zip(tests(u8x16::from_array(bytes))) {
            *mask |= u64::from(passed.to_bitmask()) << at;
        }
    };
    let text = &text[..text.len().min(WIDTH)];
    if text.len() >= 16 {
        // The last loads overlap, which spares a branch on the length.
        for at in [0, 16, 32, 48].map(|at| at.min(text.len() - 16)) {
            add(text[at..].first_chunk().copied().unwrap_or_default(), at);
        }
    } else {
        add(padded(text).to_le_bytes(), 0);
    }
    masks
}

/// Fewer than 16 bytes, followed by NULs.
#[inline]
fn padded(text: &[u8]) -> u128 {
    let shift = |len: usize| 8 * (text.len() - len);
    if let (Some(&first), Some(&last)) = (text.first_chunk(), text.last_chunk()) {
        u128::from(u64::from_le_bytes(first)) | u128::from(u64::from_le_bytes(last)) << shift(8)
    } else if let (Some(&first), Some(&last)) = (text.first_chunk(), text.last_chunk()) {
        (u64::from(u32::from_le_bytes(first)) | u64::from(u32::from_le_bytes(last)) << shift(4)).into()
    } else {
        text.iter().rev().fold(0, |bytes, &byte| bytes << 8 | u128::from(byte))
    }
}

#[inline]
pub(crate) fn equal(bytes: u8x16, byte: u8) -> u8x16 {
    bytes.simd_eq(u8x16::splat(byte))
}

#[inline]
pub(crate) fn within(bytes: u8x16, first: u8, last: u8) -> u8x16 {
    let offsets = bytes - u8x16::splat(first);
    offsets.min(u8x16::splat(last - first)).simd_eq(offsets)
}

#[inline]
pub(crate) fn letters(bytes: u8x16) -> u8x16 {
    within(bytes | u8x16::splat(0x20), b'a', b'z')
}

/// Where each run of bytes lies that pass `test`.
#[inline]
pub(crate) fn runs(
    text: &[u8],
    test: impl Fn(u8x16) -> u8x16,
) -> impl Iterator<Item = std::ops::Range<usize>> {
    let (mut next, mut edges, mut carry) = (0, 0u64, 0);
    let mut next_edge = move || {
        while edges == 0 {
            let [bits] = masks(text.get(next..)?, |bytes| [test(bytes)]);
            (edges, carry, next) = (bits ^ (bits << 1 | carry), bits >> 63, next + WIDTH);
        }
        let at = next - WIDTH + edges.trailing_zeros() as usize;
        edges &= edges - 1;
        Some(at)
    };
    std::iter::from_fn(move || Some(next_edge()?..next_edge()?))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(500))]

        #[test]
        fn runs_agree_with_a_plain_split(text in "[azAZ@`{é 1]{0,20}|[az ]{0,200}|a{60,130}") {
            let words = runs(text.as_bytes(), letters).map(|run| &text[run]);
            prop_assert!(words.eq(text.split(|c: char| !c.is_ascii_alphabetic()).filter(|word| !word.is_empty())));
        }
    }
}
