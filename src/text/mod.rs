//! Small questions about the bytes of one line, shared by the stages.

mod memory;
pub(crate) mod place;
pub(crate) mod template;
pub(crate) mod words;

pub(crate) use memory::{Memory, hash, mix};

/// String-like tests on bytes, with needles written as ordinary literals.
pub(crate) trait Text {
    fn starts(&self, prefix: &str) -> bool;
    fn starts_any(&self, prefixes: &[&str]) -> bool;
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
    fn starts_any(&self, prefixes: &[&str]) -> bool {
        let Some(&first) = self.first() else { return false };
        for prefix in prefixes {
            if prefix.as_bytes()[0] == first && self.starts(prefix) {
                return true;
            }
        }
        false
    }

    #[inline(always)]
    fn ends(&self, suffix: &str) -> bool {
        self.ends_with(suffix.as_bytes())
    }

    #[inline(always)]
    fn ends_any(&self, suffixes: &[&str]) -> bool {
        suffixes.iter().any(|suffix| self.last() == suffix.as_bytes().last() && self.ends(suffix))
    }

    #[inline(always)]
    fn is(&self, other: &str) -> bool {
        self == other.as_bytes()
    }

    #[inline(always)]
    fn is_any(&self, others: &[&str]) -> bool {
        others.iter().any(|other| self.is(other))
    }

    #[inline(always)]
    fn after(&self, prefix: &str) -> Option<&[u8]> {
        self.strip_prefix(prefix.as_bytes())
    }

    /// Lines are short, so testing the needle's two ends at 16 places at once beats building a searcher.
    #[inline]
    fn index_of(&self, needle: &str) -> Option<usize> {
        let needle = needle.as_bytes();
        let (first, last, span) = (needle[0], needle[needle.len() - 1], needle.len() - 1);
        let places = self.len().checked_sub(span)?;
        let is_at =
            |&at: &usize| self[at] == first && self[at + span] == last && self[at..].starts_with(needle);
        if places < 16 {
            return (0..places).find(is_at);
        }
        let mut from = 0;
        while from < places {
            let at = from.min(places - 16);
            let (firsts, lasts) = (self[at..].first_chunk::<16>()?, self[at + span..].first_chunk::<16>()?);
            let is_near =
                firsts.iter().zip(lasts).fold(false, |any, (&a, &b)| any | ((a == first) & (b == last)));
            if is_near && let Some(found) = (from..at + 16).find(is_at) {
                return Some(found);
            }
            from += 16;
        }
        None
    }

    #[inline(always)]
    fn first_word(&self) -> &[u8] {
        const ONES: u64 = 0x0101_0101_0101_0101;
        let (eights, rest) = self.as_chunks::<8>();
        for (index, &eight) in eights.iter().enumerate() {
            let spaces_zeroed = u64::from_le_bytes(eight) ^ (ONES * u64::from(b' '));
            let zeros = spaces_zeroed.wrapping_sub(ONES) & !spaces_zeroed & (ONES << 7);
            if zeros != 0 {
                return &self[..8 * index + zeros.trailing_zeros() as usize / 8];
            }
        }
        &self[..8 * eights.len() + rest.split_while(|b| b != b' ').0.len()]
    }

    #[inline]
    fn has(&self, needle: &str) -> bool {
        self.index_of(needle).is_some()
    }

    #[inline]
    fn has_any(&self, needles: &[&str]) -> bool {
        needles.iter().any(|needle| self.has(needle))
    }

    #[inline]
    fn past(&self, needle: &str) -> Option<&[u8]> {
        self.index_of(needle).map(|at| &self[at + needle.len()..])
    }

    #[inline(always)]
    fn split_while(&self, test: impl Fn(u8) -> bool) -> (&[u8], &[u8]) {
        self.split_at(self.iter().position(|&b| !test(b)).unwrap_or(self.len()))
    }

    #[inline]
    fn after_number(&self) -> Option<&[u8]> {
        let (digits, rest) = self.split_while(|b| b.is_ascii_digit());
        (!digits.is_empty()).then_some(rest)
    }

    #[inline(always)]
    fn head(&self, len: usize) -> &[u8] {
        &self[..len.min(self.len())]
    }

    #[inline]
    fn tokens(&self) -> impl Iterator<Item = &[u8]> {
        self.split(u8::is_ascii_whitespace).filter(|token| !token.is_empty())
    }
}

/// The value of the leading digits, and the rest.
#[inline]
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

/// How many runs of two or more spaces follow other text, as between the columns of a table.
pub(crate) fn column_gaps(line: &[u8]) -> usize {
    line.windows(3).filter(|three| three[0] != b' ' && three[1..] == *b"  ").count()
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
        fn searches_agree_with_those_of_str(text in "[ab]{0,40}[ab !]{0,40}", needle in "[ab ]{1,5}") {
            prop_assert_eq!(text.as_bytes().index_of(&needle), text.find(&needle));
            prop_assert_eq!(text.as_bytes().first_word().len(), text.find(' ').unwrap_or(text.len()));
        }
    }
}
