//! A line's template: what stays the same when only times, ids, numbers and addresses change.
//!
//! A word is a run of letters, digits, `_`, `-` and `.`. A word with a digit in it is a *field*. The
//! template is the letters of all other words, with the number of fields. Lines are read 64 bytes at
//! a time, as one bit mask for each class of byte.

use super::{Text, hash_onto};
use crate::vector::{ByteSet, Lanes, WIDTH};

/// A template looks at no more of a line than this.
pub(crate) const REACH: usize = 2048;
/// Two windows in a row always get past `WIDTH` bytes.
const MAX_WINDOWS: usize = 2 * REACH / WIDTH + 1;

/// Reads templates, and remembers where the last line's fields start.
pub(crate) struct Templater {
    letters: [u8; REACH + WIDTH],
    /// For each window, its offset in the line, and a bit for each field that starts in it.
    fields: [(usize, u64); MAX_WINDOWS],
    windows: usize,
}

impl Templater {
    pub fn new() -> Templater {
        Templater { letters: [0; REACH + WIDTH], fields: [(0, 0); MAX_WINDOWS], windows: 0 }
    }

    /// The hash of the line's template.
    #[inline(always)]
    pub fn template(&mut self, lanes: impl Lanes, line: &[u8]) -> u64 {
        const IN_WORD: &ByteSet = &ByteSet::ALPHANUMERIC.and("_-.").and_wide();
        let line = line.head(REACH);
        let (mut offset, mut letters, mut fields, mut windows) = (0, 0, 0, 0);
        while offset < line.len() {
            let rest = &line[offset..];
            let (window, word) = (lanes.load(rest), lanes.among(rest, IN_WORD));
            // End the window between words, so that no word is judged by half.
            let unfinished = if rest.len() > WIDTH { word.leading_ones() as usize % WIDTH } else { 0 };
            let word = word & (u64::MAX >> unfinished);
            let field = lanes.spread(lanes.within(window, b'0', b'9') & word, word);
            let starts = field & !(field << 1);
            let letter = lanes.within(window, b'A', 0xff) & !lanes.equal(window, b'_');
            letters += lanes.gather(rest, letter & word & !field, &mut self.letters[letters..]);
            self.fields[windows] = (offset, starts);
            (offset, fields, windows) =
                (offset + WIDTH - unfinished, fields + starts.count_ones(), windows + 1);
        }
        self.windows = windows;
        finish(&self.letters[..letters], fields, line)
    }

    /// Where each field of the last line starts.
    pub fn fields(&self) -> impl Iterator<Item = usize> {
        self.fields[..self.windows].iter().flat_map(|&(offset, starts)| {
            let rests = std::iter::successors(Some(starts), |bits| Some(bits & bits.wrapping_sub(1)));
            rests.take_while(|&bits| bits != 0).map(move |bits| offset + bits.trailing_zeros() as usize)
        })
    }

    /// Where the last line's `n`th field starts.
    #[inline(always)]
    pub fn field(&self, lanes: impl Lanes, mut n: u32) -> Option<usize> {
        for &(offset, starts) in &self.fields[..self.windows] {
            if n < starts.count_ones() {
                return Some(offset + lanes.nth_bit(starts, n) as usize);
            }
            n -= starts.count_ones();
        }
        None
    }
}

#[inline(always)]
fn finish(letters: &[u8], fields: u32, line: &[u8]) -> u64 {
    // The first byte tells `- item` from `+ item`, and `1) name` from `name 1`.
    let first = line.first().map_or(0, |&b| if ByteSet::ALPHANUMERIC.has(b) { b & 0x40 } else { b });
    // Spread over all bits, since a seed is only combined with the text by `^`.
    hash_onto((u64::from(fields) << 8 | u64::from(first)).wrapping_mul(0x9e37_79b9_7f4a_7c15), letters)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::vector::{Kernel, Vectors};

    struct Read<'a>(&'a [u8]);

    impl Kernel for Read<'_> {
        type Output = (u64, Vec<usize>);

        fn run(self, lanes: impl Lanes) -> (u64, Vec<usize>) {
            let mut templater = Templater::new();
            let template = templater.template(lanes, self.0);
            let fields: Vec<usize> = (0..).map_while(|n| templater.field(lanes, n)).collect();
            assert_eq!(fields, templater.fields().collect::<Vec<_>>());
            (template, fields)
        }
    }

    fn plain(line: &[u8]) -> (u64, Vec<usize>) {
        let is_letter = |b: &u8| b.is_ascii_alphabetic() || *b >= 0x80;
        let is_word = |b: &u8| is_letter(b) || b.is_ascii_digit() || b"_-.".contains(b);
        let (mut letters, mut fields, mut at) = (Vec::new(), Vec::new(), 0);
        for word in line.chunk_by(|a, b| is_word(a) && is_word(b)).flat_map(|word| word.chunks(WIDTH)) {
            if word.iter().any(u8::is_ascii_digit) {
                fields.push(at);
            } else {
                letters.extend(word.iter().copied().filter(is_letter));
            }
            at += word.len();
        }
        (finish(&letters, fields.len() as u32, line), fields)
    }

    #[test]
    fn only_fields_may_differ() {
        let of = |line: &str| Read(line.as_bytes()).run_best().0;
        assert_eq!(of("08:01:02 got blk_-12 from 10.0.0.1"), of("9:15:59 got blk_7a from db-3.example"));
        assert_ne!(of("08:01:02 got blk_1"), of("08:01:02 lost blk_1"));
    }

    proptest! {
        #![proptest_config(crate::seeded(400))]

        #[test]
        fn every_version_agrees_with_the_plain_one(
            words in prop::collection::vec("[a-cZ]{1,9}|[a-c1_.-]{1,9}|[ :/@`{\\[]|é|[a-c]{50,140}1?", 0..90),
        ) {
            let line = words.concat().into_bytes();
            let line = line.head(REACH);
            for vectors in Vectors::all() {
                prop_assert_eq!(vectors.run(Read(line)), plain(line));
            }
        }
    }
}
