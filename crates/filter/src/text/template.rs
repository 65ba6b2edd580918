//! A line's template: what stays the same when only times, ids, numbers and addresses change.
//!
//! A word is a run of letters, digits and `_-./`. A word with a digit in it is a *field*, and the template
//! is all the text between the fields.

use std::ops::Range;

use super::simd::{self, WIDTH};
use super::{ByteSet, hash_onto};

const IN_WORD: &ByteSet = &ByteSet::ALPHANUMERIC.and("_-./").and_wide();

#[derive(Default)]
pub(crate) struct Template {
    pub hash: u64,
    fields: [(u32, u32); Template::MAX_FIELDS],
    count: usize,
}

impl Template {
    /// Where a line has more fields, only this many can be looked at.
    pub const MAX_FIELDS: usize = 32;

    pub fn read(&mut self, line: &[u8]) {
        let (mut hash, mut count, mut done, mut offset) = (0, 0, 0, 0);
        while offset < line.len() {
            let [mut digits, others] = simd::masks(&line[offset..], |bytes| {
                let marks = simd::within(bytes, b'-', b'/') | simd::equal(bytes, b'_');
                [
                    simd::within(bytes, b'0', b'9'),
                    simd::letters(bytes) | marks | simd::within(bytes, 0x80, 0xff),
                ]
            });
            let gaps = !(digits | others);
            while digits != 0 {
                let below = (digits & digits.wrapping_neg()) - 1;
                let (before, after) = (gaps & below, gaps & !below);
                let start = match before {
                    0 => offset - line[..offset].iter().rev().take_while(|&&b| IN_WORD.has(b)).count(),
                    _ => offset + WIDTH - before.leading_zeros() as usize,
                };
                let mut end = offset + after.trailing_zeros() as usize;
                if after == 0 {
                    end += line[end..].iter().take_while(|&&b| IN_WORD.has(b)).count();
                }
                hash = hash_onto(hash, &line[done..start]);
                if let Some(field) = self.fields.get_mut(count) {
                    (*field, count) = ((start as u32, end as u32), count + 1);
                }
                (done, digits) = (end, digits & (after | after.wrapping_neg()));
            }
            offset = done.max(offset + WIDTH);
        }
        (self.hash, self.count) = (hash_onto(hash, &line[done..]), count);
    }

    pub fn fields(&self) -> impl DoubleEndedIterator<Item = Range<usize>> + ExactSizeIterator {
        self.fields[..self.count].iter().map(|&(start, end)| start as usize..end as usize)
    }

    /// The fields that have a bit in `chosen`.
    pub fn chosen(&self, mut chosen: u32) -> impl Iterator<Item = Range<usize>> {
        std::iter::from_fn(move || {
            let &(start, end) = self.fields[..self.count].get(chosen.trailing_zeros() as usize)?;
            chosen &= chosen - 1;
            Some(start as usize..end as usize)
        })
    }
}

/// The words that are no fields.
pub(crate) fn fixed_words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|&b| !IN_WORD.has(b)).filter(|word| !word.is_empty() && !word.iter().any(u8::is_ascii_digit))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn read(line: &[u8]) -> (u64, Vec<Range<usize>>) {
        let mut template = Template::default();
        template.read(line);
        (template.hash, template.fields().collect())
    }

    fn plain(line: &[u8]) -> (u64, Vec<Range<usize>>) {
        let (mut hash, mut fields, mut done, mut at) = (0, Vec::new(), 0, 0);
        for word in line.chunk_by(|&a, &b| IN_WORD.has(a) && IN_WORD.has(b)) {
            if word.iter().any(u8::is_ascii_digit) {
                hash = hash_onto(hash, &line[done..at]);
                done = at + word.len();
                fields.push(at..done);
            }
            at += word.len();
        }
        fields.truncate(Template::MAX_FIELDS);
        (hash_onto(hash, &line[done..]), fields)
    }

    #[test]
    fn only_fields_may_differ() {
        let of = |line: &str| read(line.as_bytes()).0;
        assert_eq!(of("08:01:02 got blk_-12 from 10.0.0.1"), of("9:15:59 got blk_7a from db-3.example"));
        assert_ne!(of("08:01:02 got blk_1"), of("08:01:02 lost blk_1"));
    }

    proptest! {
        #![proptest_config(crate::seeded(400))]

        #[test]
        fn agrees_with_the_plain_version(
            words in prop::collection::vec("[a-cZ]{1,9}|[a-c1_.-]{1,9}|[ :/@`{\\[]|é|[a-c]{50,140}1?", 0..90),
        ) {
            let line = words.concat().into_bytes();
            prop_assert_eq!(read(&line), plain(&line));
        }
    }
}
