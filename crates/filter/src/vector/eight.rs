//! Eight bytes in one number, for text too short to pay for a window.

use super::WIDTH;

/// The first eight bytes as one number, padded with zeros.
#[inline(always)]
pub(crate) fn first_eight(bytes: &[u8]) -> u64 {
    match (bytes.first_chunk(), bytes.first_chunk(), bytes.last_chunk()) {
        (Some(&eight), ..) => u64::from_le_bytes(eight),
        (_, Some(&first), Some(&last)) => {
            u64::from(u32::from_le_bytes(first))
                | u64::from(u32::from_le_bytes(last)) << (8 * (bytes.len() - 4))
        }
        _ => bytes.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)),
    }
}

/// Eight copies of `byte`.
#[inline(always)]
pub(crate) const fn each(byte: u8) -> u64 {
    u64::from_le_bytes([byte; 8])
}

/// Has bits in the first byte that is no digit, and none before it.
#[inline(always)]
pub(crate) fn non_digits(eight: u64) -> u64 {
    let values = eight ^ each(b'0');
    (values | values.wrapping_add(each(6))) & each(0xf0)
}

/// For each high half of an ASCII byte, its bit in a row of a `ByteSet`.
pub(super) const ROW_BITS: u64 = 0x8040_2010_0804_0201;

/// Gathers where there is no instruction for it. `shuffle` takes eight bytes, and eight indices into them.
#[inline(always)]
pub(super) fn gather_by_eights(
    bytes: &[u8],
    wanted: u64,
    out: &mut [u8],
    shuffle: impl Fn(u64, u64) -> u64,
) -> usize {
    /// For each mask, where its bits are, and their count.
    static ORDERS: [(u64, u8); 256] = {
        let (mut orders, mut mask) = ([(0, 0); 256], 1usize);
        while mask < 256 {
            let (order, count) = orders[mask & (mask - 1)];
            orders[mask] = (order << 8 | mask.trailing_zeros() as u64, count + 1);
            mask += 1;
        }
        orders
    };
    let (out, mut len) = (&mut out[..WIDTH], 0);
    for (chunk, mask) in bytes.chunks(8).zip(wanted.to_le_bytes()) {
        let (order, count) = ORDERS[usize::from(mask)];
        out[len..len + 8].copy_from_slice(&shuffle(first_eight(chunk), order).to_le_bytes());
        len += usize::from(count);
    }
    len
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_byte_at_any_place_is_read_and_judged_as_it_is_alone() {
        for (at, byte) in (0..10).flat_map(|at| (0..=u8::MAX).map(move |byte| (at, byte))) {
            let text = [&b"0918273645"[..at], &[byte]].concat();
            let eight = first_eight(&text);
            assert_eq!(eight.to_le_bytes()[..], [&text[..], &[0; 8]].concat()[..8]);
            let digits = text.iter().take(8).take_while(|b| b.is_ascii_digit()).count();
            assert_eq!(non_digits(eight).trailing_zeros() as usize / 8, digits);
        }
    }
}
