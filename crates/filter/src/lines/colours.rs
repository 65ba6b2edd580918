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

    /// A `~` stands for the escape.
    const PART: &str = "~\\[[0-9;]{0,9}m|~\\[[0-9;]{0,9}m|~\\[K|[am1;\\[^]{1,30}|[am1;\\[^]{1,3}";

    fn stripped<const CARETS: bool>(vectors: Vectors, text: &[u8]) -> Option<Vec<u8>> {
        let mut out = vec![0; text.len() + WIDTH];
        let len = vectors.run(StripColours::<CARETS> { text, out: &mut out })?;
        Some(out[..len].to_vec())
    }

    proptest! {
        #![proptest_config(crate::seeded(1000))]

        #[test]
        fn every_version_agrees_with_the_plain_one(
            parts in prop::collection::vec(PART, 0..20),
            other in "|||~|~\\[|~\\[2K|~\\[[0-9]{30}m?|\r",
            end in "x?",
        ) {
            let text = parts.concat() + &other + &end;
            let (escaped, careted) = (text.replace('~', "\x1b"), text.replace('~', "^["));
            let (mut resolved, mut uncareted) = (Vec::new(), Vec::new());
            escapes::resolve(escaped.as_bytes(), &mut resolved);
            escapes::strip_carets(careted.as_bytes(), &mut uncareted);
            for vectors in Vectors::all() {
                let quick = stripped::<false>(vectors, escaped.as_bytes());
                prop_assert!(quick.map_or(!other.is_empty(), |text| text == resolved));
                prop_assert!(stripped::<true>(vectors, careted.as_bytes()).is_none_or(|text| text == uncareted));
            }
        }
    }
}
