//! Sixty-four bytes at a time, as one bit for each byte.

use wide::{i8x16, u8x16};

pub(crate) const WIDTH: usize = 64;

/// For each of the `tests`, a bit for each of the first `WIDTH` bytes that passes. A short text is followed by NULs.
#[inline(always)]
pub(crate) fn masks<const N: usize>(text: &[u8], tests: impl Fn(u8x16) -> [u8x16; N]) -> [u64; N] {
    let mut masks = [0; N];
    let mut add = |bytes: [u8; 16], at: usize| {
        for (mask, passed) in masks.iter_mut().zip(tests(u8x16::from_array(bytes))) {
            *mask |= u64::from(passed.to_bitmask()) << at;
        }
    };
    let text = &text[..text.len().min(WIDTH)];
    match text.len().checked_sub(16) {
        // The parts of a shorter text overlap, which costs less than a branch on its length.
        Some(last) => {
            for at in [0, last.min(16), last.min(32), last] {
                add(text[at..].first_chunk().copied().unwrap_or_default(), at);
            }
        }
        None => add(padded(text).to_le_bytes(), 0),
    }
    masks
}

/// Where the first byte stands that passes `test`. It is for bytes that are near, where memchr's set-up would not pay.
#[inline(always)]
pub(crate) fn position(text: &[u8], test: impl Fn(u8x16) -> u8x16) -> Option<usize> {
    let mut rest = text;
    while let Some((whole, later)) = rest.split_first_chunk::<WIDTH>() {
        let [found] = masks(whole, |bytes| [test(bytes)]);
        if found != 0 {
            return Some(text.len() - rest.len() + found.trailing_zeros() as usize);
        }
        rest = later;
    }
    let [found] = masks(rest, |bytes| [test(bytes)]);
    Some(text.len() - rest.len() + found.trailing_zeros() as usize).filter(|&at| at < text.len())
}

/// Where each byte stands that passes `test`, which no NUL may.
#[inline(always)]
pub(crate) fn positions(text: &[u8], test: impl Fn(u8x16) -> u8x16) -> impl Iterator<Item = usize> {
    let (mut next, mut found) = (0, 0u64);
    std::iter::from_fn(move || {
        while found == 0 {
            [found] = match text.get(next..)? {
                rest if let Some(whole) = rest.first_chunk::<WIDTH>() => masks(whole, |bytes| [test(bytes)]),
                rest => masks(rest, |bytes| [test(bytes)]),
            };
            next += WIDTH;
        }
        let at = next - WIDTH + found.trailing_zeros() as usize;
        found &= found - 1;
        Some(at)
    })
}

/// Sixteen bytes at a time, each beside those that stand `distance` further on. The last may overlap the others.
/// There are none if the text is too short.
#[inline]
fn pairs(text: &[u8], distance: usize) -> Option<(impl Iterator<Item = [u8x16; 2]>, [u8x16; 2])> {
    let (near, far) = (&text[..text.len().checked_sub(distance)?], &text[distance..]);
    let last = [*near.last_chunk()?, *far.last_chunk()?].map(u8x16::from_array);
    let chunks = near.as_chunks().0.iter().zip(far.as_chunks().0);
    Some((chunks.map(|(&near, &far)| [near, far].map(u8x16::from_array)), last))
}

/// For each of the `tests`, whether any byte passes it together with the next.
#[inline]
pub(crate) fn any_pair<const N: usize>(text: &[u8], tests: impl Fn(u8x16, u8x16) -> [u8x16; N]) -> [bool; N] {
    let Some((pairs, [byte, next])) = pairs(text, 1) else {
        let bytes = text.first_chunk().copied().map_or_else(|| padded(text), u128::from_le_bytes);
        let [byte, next] = [bytes, bytes >> 8].map(|bytes| u8x16::from_array(bytes.to_le_bytes()));
        return tests(byte, next).map(|passed| passed.to_bitmask() != 0);
    };
    let mut any = tests(byte, next);
    for [byte, next] in pairs {
        let passed = tests(byte, next);
        any = std::array::from_fn(|index| any[index] | passed[index]);
    }
    any.map(|passed| passed.to_bitmask() != 0)
}

/// Where `needle` first stands. Lines are short, so looking for its two ends beats building a searcher.
#[inline]
pub(crate) fn find(text: &[u8], needle: &[u8]) -> Option<usize> {
    let span = needle.len() - 1;
    let Some((pairs, last)) = pairs(text, span) else {
        return text.windows(needle.len()).position(|window| window[0] == needle[0] && window == needle);
    };
    let find_in = |[first, last]: [u8x16; 2], at: usize| {
        let mut starts = (equal(first, needle[0]) & equal(last, needle[span])).to_bitmask();
        while starts != 0 && span > 1 && !text[at + starts.trailing_zeros() as usize..].starts_with(needle) {
            starts &= starts - 1;
        }
        (starts != 0).then(|| at + starts.trailing_zeros() as usize)
    };
    pairs
        .enumerate()
        .find_map(|(index, pair)| find_in(pair, 16 * index))
        .or_else(|| find_in(last, text.len() - span - 16))
}

/// A hash that is the same for texts that differ only in which digits they have.
#[inline]
pub(crate) fn hash_without_digits(text: &[u8]) -> u64 {
    // Each part has a key of its own, so that none waits for the one before it.
    let add = |(sum, key): (u64, u64), bytes: &[u8; 16]| {
        let bytes = u8x16::from_array(*bytes);
        let bytes = u128::from_le_bytes((bytes & !within(bytes, b'0', b'9')).to_array());
        let product =
            u128::from(bytes as u64 ^ key) * u128::from((bytes >> 64) as u64 ^ 0xa43f_6a88_85a3_08d3);
        (sum.wrapping_add((product >> 64) as u64 ^ product as u64), key.wrapping_add(STEP))
    };
    const STEP: u64 = 0x9e37_79b9_7f4a_7c15;
    let last = text.last_chunk().copied().unwrap_or_else(|| padded(text).to_le_bytes());
    add(text.as_chunks().0.iter().fold((text.len() as u64, STEP), add), &last).0
}

/// Fewer than 16 bytes, followed by NULs.
#[inline]
pub(super) fn padded(text: &[u8]) -> u128 {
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
    // This moves the range to the start of the signed bytes, which one instruction compares.
    let moved = (bytes + u8x16::splat(0x80u8.wrapping_sub(first))).cast_signed();
    moved.simd_lt(i8x16::splat(i8::MIN.wrapping_add_unsigned(last - first + 1))).cast_unsigned()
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
        fn pairs_agree_with_a_plain_search(text in "a{0,50}[ab]{0,3}a{0,20}") {
            let [found] = any_pair(text.as_bytes(), |byte, next| [equal(byte, b'b') & equal(next, b'b')]);
            prop_assert_eq!(found, text.contains("bb"));
        }

        #[test]
        fn positions_agree_with_a_plain_search(text in "(a{0,70}[0-9]?){0,5}") {
            let plain = || text.match_indices(char::is_numeric).map(|(at, _)| at);
            prop_assert!(positions(text.as_bytes(), |bytes| within(bytes, b'0', b'9')).eq(plain()));
            prop_assert_eq!(position(text.as_bytes(), |bytes| within(bytes, b'0', b'9')), plain().next());
        }

        #[test]
        fn only_digits_leave_the_hash_alone(text in "[a1]{16,90}", at in 0..16usize, byte in "[b7]") {
            let mut other = text.clone();
            other.replace_range(at * text.len() / 16..=at * text.len() / 16, &byte);
            let is_same = other.replace('7', "1") == text;
            prop_assert_eq!(hash_without_digits(text.as_bytes()) == hash_without_digits(other.as_bytes()), is_same);
        }

        #[test]
        fn runs_agree_with_a_plain_split(text in "[azAZ@`{é 1]{0,20}|[az ]{0,200}|a{60,130}") {
            let words = runs(text.as_bytes(), letters).map(|run| &text[run]);
            prop_assert!(words.eq(text.split(|c: char| !c.is_ascii_alphabetic()).filter(|word| !word.is_empty())));
        }
    }
}
