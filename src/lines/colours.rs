//! Strips the commonest codes a window at a time. [`escapes`](super::escapes) reads all the others.

use crate::vector::{Kernel, Lanes, WIDTH, low_bits};

/// Copies `text` less its colour codes, and gives the length. Gives `None` for any other sequence.
/// With `CARETS`, the codes start with `^[[` instead of an escape and `[`.
pub(super) struct StripColours<'a, const CARETS: bool> {
    pub text: &'a [u8],
    /// At least a window longer than `text`.
    pub out: &'a mut [u8],
}

impl<const CARETS: bool> Kernel for StripColours<'_, CARETS> {
    type Output = Option<usize>;

    #[inline(always)]
    fn run(self, lanes: impl Lanes) -> Option<usize> {
        let opener = if CARETS { 3 } else { 2 };
        let (mut rest, mut len, mut earlier_starts, mut is_in_code) = (self.text, 0, 0u64, false);
        loop {
            let window = lanes.load(rest);

            let starts = if CARETS {
                lanes.equal(window, b'^') & brackets(lanes, rest, 1) & brackets(lanes, rest, 2)
            } else {
                lanes.equal(window, 0x1b)
            };
            let past_starts = |by: u32| starts << by | earlier_starts >> (64 - by);
            // The first parameter sets off a carry that runs up to the code's last byte.
            let parameters = lanes.within(window, b'0', b';');
            let (sum, overflows) = parameters.carrying_add(past_starts(opener), is_in_code);
            let lasts = sum & !parameters;
            // gcc and grep follow each colour with a bare `K`, which wipes nothing that was written.
            let mut foreign =
                lasts & !(lanes.equal(window, b'm') | lanes.equal(window, b'K') & past_starts(opener));
            if !CARETS {
                foreign |= past_starts(1) & !lanes.equal(window, b'[') | lanes.equal(window, b'\r');
            }
            if foreign != 0 {
                return None;
            }
            let codes = starts | past_starts(1) | past_starts(2) | parameters & !sum | lasts;
            len += lanes.gather(rest, low_bits(rest.len()) & !codes, &mut self.out[len..]);
            if rest.len() < WIDTH {
                return (!overflows && starts >> (64 - opener) == 0).then_some(len);
            }
            (rest, earlier_starts, is_in_code) = (&rest[WIDTH..], starts, overflows);
        }
    }
}

/// A bit for each byte that has a `[` this far after it.
#[inline(always)]
fn brackets(lanes: impl Lanes, text: &[u8], ahead: usize) -> u64 {
    lanes.equal(lanes.load(text.get(ahead..).unwrap_or_default()), b'[')
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::lines::escapes;
    use crate::vector::Vectors;

    proptest! {
            #![proptest_config(crate::seeded(1000))]

            #[test]
            fn stripping_agrees_with_the_plain_version(
                parts in prop::collection::vec("~\\[[0-9;]{0,9}m|~\\[[0-9;]{0,9}m|~\\[K|[am1;\\[^]{1,30}|[am1;\\[^]{1,3}", 0..20),
                other in "|||~|~\\[2K|~\\[[0-9]{30}m|\r",
                has_carets: bool,
            ) {
                let text = (parts.concat() + &other + "x").replace('~', if has_carets { "^[" } else { "\x1b" }).into_bytes();
                let mut plain = Vec::new();
                if has_carets { escapes::strip_carets(&text, &mut plain) } else { escapes::resolve(&text, &mut plain) }
                for vectors in Vectors::all() {
                    let mut out = vec![0; text.len() + WIDTH];
                    let len = if has_carets { vectors.run(StripColours::<true> { text: &text, out: &mut out }) } else { vectors.run(StripColours::<false> { text: &text, out: &mut out }) };
    match len {
                        Some(len) => prop_assert_eq!(&out[..len], &plain[..]),
                        None => prop_assert!(!other.is_empty() || has_carets),
                    }
                }
            }
        }
}
