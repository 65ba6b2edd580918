//! A line's template: what stays the same when only times, ids, numbers and addresses change.
//!
//! A word is a run of letters, digits, `_`, `-` and `.`. A word with a digit in it is a *field*. The
//! template is the letters of all other words, with the number of fields. Lines are read 64 bytes at
//! a time, as one bit mask for each class of byte.

use super::{Text, hash, mix};
use crate::vector::{Kernel, Lanes, WIDTH};

/// A template looks at no more of a line than this.
pub(crate) const REACH: usize = 2048;
/// Two windows in a row always get past `WIDTH` bytes.
const MAX_WINDOWS: usize = 2 * REACH / WIDTH + 1;

/// Reads templates, and remembers where the last line's fields start.
pub(crate) struct Templater {
    letters: [u8; REACH + WIDTH],
    /// For each window, its offset in the line, a bit for each field that starts in it, and their count.
    fields: [(usize, u64, u32); MAX_WINDOWS],
    windows: usize,
    last: u64,
}

impl Templater {
    pub fn new() -> Templater {
        Templater { letters: [0; REACH + WIDTH], fields: [(0, 0, 0); MAX_WINDOWS], windows: 0, last: 0 }
    }

    /// The hash of the line's template.
    #[inline]
    pub fn template(&mut self, line: &[u8]) -> u64 {
        self.last = ReadTemplate(self, line.head(REACH)).run_best();
        self.last
    }

    /// The template of the last line.
    pub fn last(&self) -> u64 {
        self.last
    }

    /// Where each field of the last line starts.
    pub fn fields(&self) -> impl Iterator<Item = usize> {
        self.fields[..self.windows].iter().flat_map(|&(offset, starts, _)| {
            let rests = std::iter::successors(Some(starts), |bits| Some(bits & bits.wrapping_sub(1)));
            rests.take_while(|&bits| bits != 0).map(move |bits| offset + bits.trailing_zeros() as usize)
        })
    }

    /// Where the last line's `n`th field starts.
    #[inline]
    pub fn field(&self, mut n: u32) -> Option<usize> {
        for &(offset, mut starts, count) in &self.fields[..self.windows] {
            if n < count {
                (0..n).for_each(|_| starts &= starts - 1);
                return Some(offset + starts.trailing_zeros() as usize);
            }
            n -= count;
        }
        None
    }
}

struct ReadTemplate<'a>(&'a mut Templater, &'a [u8]);

impl Kernel for ReadTemplate<'_> {
    type Output = u64;

    #[inline(always)]
    fn run(self, lanes: impl Lanes) -> u64 {
        let ReadTemplate(templater, line) = self;
        let (mut offset, mut letters, mut fields, mut windows) = (0, 0, 0, 0);
        while offset < line.len() {
            let window = lanes.load(&line[offset..]);
            let digit = lanes.within(window, b'0', b'9');
            let letter = lanes.within(window, b'a', b'z')
                | lanes.within(window, b'A', b'Z')
                | lanes.within(window, 0x80, 0xff);
            let word = digit | letter | lanes.within(window, b'-', b'.') | lanes.equal(window, b'_');
            // End the window between words, so that no word is judged by half.
            let unfinished =
                if offset + WIDTH < line.len() { word.leading_ones() as usize % WIDTH } else { 0 };
            let word = word & (u64::MAX >> unfinished);
            let field = lanes.spread(digit & word, word);
            let starts = field & !(field << 1);
            letters +=
                lanes.gather(&line[offset..], letter & word & !field, &mut templater.letters[letters..]);
            templater.fields[windows] = (offset, starts, starts.count_ones());
            (offset, fields, windows) =
                (offset + WIDTH - unfinished, fields + starts.count_ones(), windows + 1);
        }
        templater.windows = windows;
        finish(&templater.letters[..letters], fields, line)
    }
}

#[inline(always)]
fn finish(letters: &[u8], fields: u32, line: &[u8]) -> u64 {
    // The first byte tells `- item` from `+ item`, and `1) name` from `name 1`.
    let first = line.first().map_or(0, |&b| if b.is_ascii_alphanumeric() { b & 0x40 } else { b });
    mix(hash(letters), u64::from(fields) << 8 | u64::from(first))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::vector::Vectors;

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
        let mut templater = Templater::new();
        let mut of = |line: &str| templater.template(line.as_bytes());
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
                let mut templater = Templater::new();
                let template = vectors.run(ReadTemplate(&mut templater, line));
                let fields: Vec<usize> = (0..).map_while(|n| templater.field(n)).collect();
                prop_assert_eq!(&fields, &templater.fields().collect::<Vec<_>>());
                prop_assert_eq!((template, fields), plain(line));
            }
        }
    }
}
