//! Small questions about the bytes of one line, shared by the stages.

pub(crate) mod content;
pub(crate) mod place;
mod set;
pub(crate) mod simd;
mod starts;
mod table;
pub(crate) mod template;
pub(crate) mod tokens;
pub(crate) mod unicode;
pub(crate) mod volatile;
pub(crate) mod wording;
pub(crate) mod words;

pub(crate) use set::ByteSet;
pub(crate) use starts::Prefixes;
use starts::Starts;
pub(crate) use table::{BoundedMap, Memo, hash, hash_onto, mix};

/// String-like tests on bytes, with needles written as ordinary literals.
pub(crate) trait Text {
    fn starts(&self, prefix: &str) -> bool;
    fn starts_any(&self, prefixes: &impl Starts) -> bool;
    fn ends(&self, suffix: &str) -> bool;
    fn ends_any(&self, suffixes: &[&str]) -> bool;
    fn is(&self, other: &str) -> bool;
    fn is_any(&self, others: &[&str]) -> bool;
    fn after(&self, prefix: &str) -> Option<&[u8]>;
    fn index_of(&self, needle: &str) -> Option<usize>;
    fn has(&self, needle: &str) -> bool;
    fn has_any(&self, needles: &[&str]) -> bool;
    /// What follows the first `needle`.
    fn past(&self, needle: &str) -> Option<&[u8]>;
    /// The leading bytes that pass `test`, and the rest.
    fn split_while(&self, test: impl Fn(u8) -> bool) -> (&[u8], &[u8]);
    /// What follows one or more leading digits.
    fn after_number(&self) -> Option<&[u8]>;
    /// What comes before the first space.
    fn first_word(&self) -> &[u8];
    /// What follows the leading whitespace.
    fn unindented(&self) -> &[u8];
    /// The first `len` bytes at most.
    fn head(&self, len: usize) -> &[u8];
    /// The parts between runs of whitespace.
    fn tokens(&self) -> impl Iterator<Item = &[u8]>;
}

impl Text for [u8] {
    #[inline(always)]
    fn starts(&self, prefix: &str) -> bool {
        self.starts_with(prefix.as_bytes())
    }

    #[inline(always)]
    fn starts_any(&self, prefixes: &impl Starts) -> bool {
        prefixes.match_start_of(self)
    }

    #[inline(always)]
    fn ends(&self, suffix: &str) -> bool {
        self.ends_with(suffix.as_bytes())
    }

    #[inline(always)]
    fn ends_any(&self, suffixes: &[&str]) -> bool {
        let Some(&last) = self.last() else { return false };
        // This is worked out when the program is compiled, and one test then turns most text away.
        let mut lasts = 0u64;
        for suffix in suffixes {
            lasts |= 1 << (suffix.as_bytes()[suffix.len() - 1] % 64);
        }
        if suffixes.len() > 2 && lasts >> (last % 64) & 1 == 0 {
            return false;
        }
        for suffix in suffixes {
            if suffix.as_bytes()[suffix.len() - 1] == last && self.ends(suffix) {
                return true;
            }
        }
        false
    }

    #[inline(always)]
    fn is(&self, other: &str) -> bool {
        self == other.as_bytes()
    }

    #[inline(always)]
    fn is_any(&self, others: &[&str]) -> bool {
        for other in others {
            if self.is(other) {
                return true;
            }
        }
        false
    }

    #[inline(always)]
    fn after(&self, prefix: &str) -> Option<&[u8]> {
        self.strip_prefix(prefix.as_bytes())
    }

    #[inline]
    fn index_of(&self, needle: &str) -> Option<usize> {
        simd::find(self, needle.as_bytes())
    }

    #[inline]
    fn unindented(&self) -> &[u8] {
        let mut rest = self;
        while let Some(later) = rest.strip_prefix(b"    ") {
            rest = later;
        }
        rest.trim_ascii_start()
    }

    #[inline]
    fn first_word(&self) -> &[u8] {
        self.head(simd::position(self, |bytes| simd::equal(bytes, b' ')).unwrap_or(self.len()))
    }

    #[inline(always)]
    fn has(&self, needle: &str) -> bool {
        self.index_of(needle).is_some()
    }

    #[inline(always)]
    fn has_any(&self, needles: &[&str]) -> bool {
        for needle in needles {
            if self.has(needle) {
                return true;
            }
        }
        false
    }

    #[inline(always)]
    fn past(&self, needle: &str) -> Option<&[u8]> {
        self.index_of(needle).map(|at| &self[at + needle.len()..])
    }

    #[inline(always)]
    fn split_while(&self, test: impl Fn(u8) -> bool) -> (&[u8], &[u8]) {
        self.split_at(self.iter().position(|&b| !test(b)).unwrap_or(self.len()))
    }

    #[inline(always)]
    fn after_number(&self) -> Option<&[u8]> {
        let (digits, rest) = self.split_while(|b| b.is_ascii_digit());
        (!digits.is_empty()).then_some(rest)
    }

    #[inline(always)]
    fn head(&self, len: usize) -> &[u8] {
        &self[..len.min(self.len())]
    }

    #[inline(always)]
    fn tokens(&self) -> impl Iterator<Item = &[u8]> {
        self.split(u8::is_ascii_whitespace).filter(|token| !token.is_empty())
    }
}

/// The value of the leading digits, and the rest.
#[inline(always)]
pub(crate) fn number(text: &[u8]) -> Option<(u64, &[u8])> {
    let (mut value, mut rest) = (0u64, text);
    while let [digit @ b'0'..=b'9', later @ ..] = rest {
        (value, rest) = (value.min(u64::MAX / 16) * 10 + u64::from(digit - b'0'), later);
    }
    (rest.len() < text.len()).then_some((value, rest))
}

/// How many line feeds it has.
pub(crate) fn count_lines(text: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', text).count() as u64
}

/// The nearest index at or before `at` that does not split a UTF-8 character.
pub(crate) fn char_start(text: &[u8], at: usize) -> usize {
    let at = at.min(text.len());
    let is_start = |&i: &usize| text.get(i).is_none_or(|b| b & 0xc0 != 0x80);
    (at.saturating_sub(3)..=at).rev().find(is_start).unwrap_or(at)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::Text;

    proptest! {
        #![proptest_config(crate::seeded(500))]

        #[test]
        fn searches_agree_with_those_of_str(text in "a{0,70}[ab]{0,70}[ab !]{0,40}", needle in "[ab ]{1,5}") {
            prop_assert_eq!(text.as_bytes().index_of(&needle), text.find(&needle));
            prop_assert_eq!(text.as_bytes().first_word().len(), text.find(' ').unwrap_or(text.len()));
        }
    }
}
