//! Hashes the tokens of a text, less some. Only the few that might be left out are visited one by one.

use std::ops::Range;

use super::{NOT_WHITESPACE, Text, WHITESPACE, hash, hash_onto};
use crate::vector::{ByteSet, Kernel, Lanes, WIDTH, low_bits};

/// The kept text is hashed in pieces of this size, wherever its windows began.
const PIECE: usize = 2 * WIDTH;

/// Adds the tokens of `text` to a hash. `leave_out` sees each token that has one of the `marks`. It returns
/// `None` to keep it, or the end of the last token to leave out with it.
#[inline(always)]
pub(crate) fn hash_tokens(
    so_far: u64,
    text: &[u8],
    marks: &ByteSet,
    leave_out: impl Fn(Range<usize>) -> Option<usize>,
) -> u64 {
    Sift { so_far, text, marks, leave_out }.run_best()
}

struct Sift<'a, F> {
    so_far: u64,
    text: &'a [u8],
    marks: &'a ByteSet,
    leave_out: F,
}

impl<F: Fn(Range<usize>) -> Option<usize>> Kernel for Sift<'_, F> {
    type Output = u64;

    #[inline(always)]
    fn run(mut self, lanes: impl Lanes) -> u64 {
        let (mut kept, mut len, mut offset) = ([0; PIECE + WIDTH + 1], 0, 0);
        while offset < self.text.len() {
            let rest = &self.text[offset..];
            let tokens = lanes.among(rest, NOT_WHITESPACE);
            if tokens == u64::MAX {
                (offset, len) = self.long_token(offset, &mut kept, len);
            } else {
                // End the window between tokens, so that none is judged by half.
                let unfinished = if rest.len() > WIDTH { tokens.leading_ones() as usize } else { 0 };
                let tokens = tokens & u64::MAX >> unfinished;
                let (tokens, through) =
                    self.sift(offset, tokens, lanes.spread(lanes.among(rest, self.marks) & tokens, tokens));
                // Each token takes the whitespace byte after it along.
                let (wanted, start) = ((tokens | tokens << 1) & low_bits(rest.len()), len);
                len += lanes.gather(rest, wanted, &mut kept[len..]);
                if wanted & !tokens & !lanes.equal(lanes.load(rest), b' ') != 0 {
                    unify_whitespace(&mut kept[start..len]);
                }
                kept[len] = b' ';
                len += usize::from(rest.len() <= WIDTH && tokens >> (rest.len() - 1) != 0);
                offset = through.max(offset + WIDTH - unfinished);
            }
            if len >= PIECE {
                self.so_far = hash_onto(self.so_far, &kept[..PIECE]);
                kept.copy_within(PIECE.., 0);
                len -= PIECE;
            }
        }
        if len == 0 { self.so_far } else { hash_onto(self.so_far, &kept[..len]) }
    }
}

impl<F: Fn(Range<usize>) -> Option<usize>> Sift<'_, F> {
    /// The tokens that stay of the window at `offset`, and the end of the last that does not.
    #[inline(always)]
    fn sift(&self, offset: usize, mut tokens: u64, mut marked: u64) -> (u64, usize) {
        let mut through = 0;
        while marked != 0 {
            let start = marked.trailing_zeros() as usize;
            let mut end = start + (marked >> start).trailing_ones() as usize;
            if let Some(last) = (self.leave_out)(offset + start..offset + end) {
                (through, end) = (last, last - offset);
                tokens &= low_bits(start) | !low_bits(end);
            }
            marked &= !low_bits(end);
        }
        (tokens, through)
    }

    /// A token that fills a window is kept as its hash. Returns where to go on, and the new length of `kept`.
    #[cold]
    fn long_token(&self, start: usize, kept: &mut [u8], len: usize) -> (usize, usize) {
        let token = self.text[start..].head(WHITESPACE.first_in(&self.text[start..]));
        let end = start + token.len();
        if self.marks.is_in(token)
            && let Some(through) = (self.leave_out)(start..end)
        {
            return (through, len);
        }
        kept[len..len + 8].copy_from_slice(&hash(token).to_le_bytes());
        (end, len + 8)
    }
}

#[cold]
fn unify_whitespace(text: &mut [u8]) {
    text.iter_mut().filter(|byte| byte.is_ascii_whitespace()).for_each(|byte| *byte = b' ');
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::vector::Vectors;

    const MARKS: &ByteSet = &ByteSet::of("123");

    /// A `1` is only a mark, a `2` leaves its token out, and a `3` the next two as well.
    fn span_to_leave_out(token: &[u8]) -> usize {
        if token.has("3") { 3 } else { usize::from(token.has("2")) }
    }

    fn plain(text: &str) -> u64 {
        let (mut kept, mut tokens) = (Vec::new(), text.split_ascii_whitespace().map(str::as_bytes));
        while let Some(token) = tokens.next() {
            match span_to_leave_out(token) {
                0 if token.len() >= WIDTH => kept.extend(hash(token).to_le_bytes()),
                0 => kept.extend([token, b" "].concat()),
                count => tokens.by_ref().take(count - 1).for_each(drop),
            }
        }
        kept.chunks(PIECE).fold(7, hash_onto)
    }

    proptest! {
        #![proptest_config(crate::seeded(400))]

        #[test]
        fn every_version_agrees_with_the_plain_one(
            parts in prop::collection::vec("[ab]{1,9} |[ab]{1,9} |[ab]{1,9} |[ \t\r]{1,3}|[ab123]{1,4}|[ab]{58,70}", 0..60),
        ) {
            let string = parts.concat();
            let text = string.as_bytes();
            for vectors in Vectors::all() {
                let leave_out = |span: Range<usize>| {
                    let spans = NOT_WHITESPACE.runs(&text[span.start..]).take(span_to_leave_out(&text[span.clone()]));
                    spans.last().map(|last| span.start + last.end)
                };
                prop_assert_eq!(vectors.run(Sift { so_far: 7, text, marks: MARKS, leave_out }), plain(&string));
            }
        }
    }
}
