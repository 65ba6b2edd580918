//! The few English words that tools agree on.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};

use super::{ByteSet, Text, simd};

/// What a word says about the line that it stands in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Sense {
    /// A level that means failure: `error`, `FATAL`.
    Error,
    /// A level that means a warning.
    Warning,
    /// A level below warnings: `info`, `DEBUG`.
    Info,
    /// Any other word of trouble: `refused`, `missing`.
    Trouble,
    /// A word that summaries count with: `passed`, `tests`.
    Counted,
    /// Says that one test passed: `ok`.
    Passed,
    /// Names an exception or a class of warnings: `TypeError`.
    Class,
    /// Means trouble only beside certain words: `not found`.
    Partial,
    None,
}

const WORDS: &[(Sense, &str)] = &[
    (Sense::Error, "error err erro fatal ftl panic critical crit severe emerg exception"),
    (Sense::Warning, "warning warn wrn deprecated deprecation"),
    (Sense::Info, "info inf debug dbg trace notice verbose fine log"),
    (
        Sense::Trouble,
        "errors errored fail fails failed failing failure failures warnings panicked abort aborted \
         aborting crash crashed denied refused cannot unable invalid missing unexpected undefined \
         unresolved timeout timed killed segfault segmentation conflict conflicts mismatch violation \
         violates unmet rejected deadlock overflow leak leaked corrupt corrupted illegal forbidden \
         unauthorized lost broken traceback assertion unreachable unhandled uncaught exceeded \
         unsupported unavailable unsuccessful dumped terminated incomplete unrecognized malformed \
         insufficient expired unbound overflowed corruption",
    ),
    (
        Sense::Counted,
        "passed passing passes pass skipped pending test tests examples specs assertions scenarios \
         suites problem problems issues offenses vulnerabilities vulnerability successes succeeded \
         packages checks runs",
    ),
    (Sense::Passed, "ok skip"),
    (
        Sense::Partial,
        "found permitted allowed exist such space not can couldn doesn memory free definition exit exited",
    ),
];

/// `WORDS`, laid out for look-ups when the program is compiled.
struct Lexicon {
    /// A hash table with linear probing.
    senses: [(u64, Sense); TABLE_LEN],
    /// A bit for each `key` of three bytes that a word starts with. Most other words are turned away by it.
    starts: [u64; (1 << 15) / 64],
}

static LEXICON: Lexicon = {
    let (mut senses, mut starts) = ([(0, Sense::None); TABLE_LEN], [0; (1 << 15) / 64]);
    let mut group = 0;
    while group < WORDS.len() {
        let (sense, mut words) = (WORDS[group].0, WORDS[group].1.as_bytes());
        while !words.is_empty() {
            let mut len = 0;
            while len < words.len() && words[len] != b' ' {
                len += 1;
            }
            let mut slot = slot(key(words.split_at(len).0));
            while senses[slot].0 != 0 {
                slot = (slot + 1) % TABLE_LEN;
            }
            senses[slot] = (key(words.split_at(len).0), sense);
            // Any byte may follow a word of two letters.
            let (start, thirds) = if len == 2 {
                (key(words.split_at(2).0) << 5, u32::MAX)
            } else {
                (key(words.split_at(3).0), 1)
            };
            starts[start as usize / 64] |= (thirds as u64) << (start % 64);
            words = words.split_at(len).1.trim_ascii_start();
        }
        group += 1;
    }
    Lexicon { senses, starts }
};
const TABLE_LEN: usize = 1024;

/// Five bits for each letter, in any case. That tells words apart by their last twelve letters.
#[inline]
const fn key(mut word: &[u8]) -> u64 {
    let mut key = 0;
    while let [letter, rest @ ..] = word {
        (key, word) = (key << 5 | (*letter & 31) as u64, rest);
    }
    key
}

#[inline]
const fn slot(key: u64) -> usize {
    (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 54) as usize
}

/// The sense of a run of letters, in any case.
#[inline]
pub(crate) fn sense(word: &[u8]) -> Sense {
    if is_exception(word) && !word.is("Exception") || word.len() > 7 && word.ends("Warning") {
        return Sense::Class;
    } else if !(2..=16).contains(&word.len()) {
        return Sense::None;
    }
    let key = key(word);
    let mut slot = slot(key);
    while LEXICON.senses[slot].0 != key && LEXICON.senses[slot].0 != 0 {
        slot = (slot + 1) % TABLE_LEN;
    }
    LEXICON.senses[slot].1
}

/// Where each run of ASCII letters lies.
#[inline]
pub(crate) fn spans(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    simd::runs(text, simd::letters)
}

/// Where the first word starts that has a sense and passes `test`.
#[inline]
pub(crate) fn find(text: &[u8], mut test: impl FnMut(Range<usize>, Sense) -> bool) -> Option<usize> {
    let (mut offset, mut carry, mut done) = (0, 0, 0);
    while let Some(rest @ [_, _, ..]) = text.get(offset..) {
        // The last part of `TypeError` or `UserWarning` starts with one of these capitals.
        let tests = |bytes| [simd::letters(bytes), simd::equal(bytes, b'E') | simd::equal(bytes, b'W')];
        let [letters, capitals] = simd::masks(rest, tests);
        let mut starts = (letters & !(letters << 1 | carry) | capitals) & (letters >> 1 | 1 << 63);
        while starts != 0 {
            let at = offset + starts.trailing_zeros() as usize;
            starts &= starts - 1;
            let start = match text[at..] {
                [a, b, c, ..] => key(&[a, b, c]),
                ref short => key(short) << 5,
            };
            if LEXICON.starts[start as usize / 64] >> (start % 64) & 1 == 1 && at >= done {
                let (span, sense) = word_at(text, at);
                done = span.end;
                if sense != Sense::None && test(span.clone(), sense) {
                    return Some(span.start);
                }
            }
        }
        (offset, carry) = (offset + simd::WIDTH, letters >> 63);
    }
    None
}

fn word_at(text: &[u8], at: usize) -> (Range<usize>, Sense) {
    const LETTERS: &ByteSet = &ByteSet::LETTERS;
    let start = at - text[..at].iter().rev().take_while(|&&b| LETTERS.has(b)).count();
    let end = at + text[at..].iter().take_while(|&&b| LETTERS.has(b)).count();
    (start..end, sense(&text[start..end]))
}

/// Whether the word stands alone, and is no part of a path, flag or identifier.
pub(crate) fn stands_alone(text: &[u8], word: &Range<usize>) -> bool {
    let joined_before = match &text[..word.start] {
        [.., b'/' | b'\\' | b'_' | b'@' | b'0'..=b'9'] | [.., b':', b':'] => true,
        [.., before, b'.'] => before.is_ascii_alphanumeric(),
        [.., before, b'-'] => !before.is_ascii_whitespace(),
        _ => false,
    };
    let joined_after = match &text[word.end..] {
        [b'/' | b'_' | b'@' | b'0'..=b'9', ..] | [b':', b':', ..] => true,
        [b'.' | b'-', next, ..] => next.is_ascii_alphanumeric(),
        _ => false,
    };
    !joined_before && !joined_after
}

/// Whether all of it is punctuation, spaces and box-drawing characters.
pub(crate) fn is_drawing(text: &[u8]) -> bool {
    text.iter().all(|&b| !b.is_ascii_alphanumeric() && !matches!(b, 0xc0..=0xe1 | 0xe3..))
}

/// Whether the word names an exception: `TypeError`, `IOException`.
pub(crate) fn is_exception(word: &[u8]) -> bool {
    word.len() > 6 && word.ends_any(&["Error", "Exception"]) && word[0].is_ascii_uppercase()
}

/// Where the first word of trouble starts. `0 errors`, `failed=0` and `errors.js` hold none.
pub(crate) fn first_alarm(text: &[u8]) -> Option<usize> {
    find(text, |span, sense| is_alarm(text, &span, sense))
}

#[inline(never)]
fn is_alarm(text: &[u8], span: &Range<usize>, sense: Sense) -> bool {
    let (before, word) = (&text[..span.start], &text[span.clone()]);
    match sense {
        Sense::Error | Sense::Warning | Sense::Trouble => stands_alone(text, span) && !is_nil(text, span),
        Sense::Class => is_exception(word) && !matches!(text.get(span.end), Some(b'.' | b'/')),
        Sense::Partial if text[span.end..].starts("'t") => true,
        Sense::Partial if before.ends(" ") => {
            let previous = before.rsplit(|b| !b.is_ascii_alphabetic()).find(|word| !word.is_empty());
            matches!(
                (previous.unwrap_or_default(), word),
                (
                    b"not" | b"Not" | b"NOT",
                    b"found" | b"Found" | b"FOUND" | b"permitted" | b"allowed" | b"exist"
                ) | (b"no" | b"No", b"such" | b"space")
                    | (b"could" | b"Could" | b"did" | b"does", b"not")
                    | (b"of", b"memory")
                    | (b"double", b"free")
            )
        }
        _ => false,
    }
}

/// Where the first of the bluntest words of trouble starts. Fast enough for a line of any length.
pub(crate) fn first_blunt_alarm(text: &[u8]) -> Option<usize> {
    static FINDER: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| {
        let words = [
            "error",
            "Error",
            "ERROR",
            "fail",
            "Fail",
            "FAIL",
            "fatal",
            "Fatal",
            "FATAL",
            "panic",
            "Exception",
            "denied",
            "refused",
        ];
        AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(words).ok()
    });
    let is_alarm = |&at: &usize| has_alarm(&text[at.saturating_sub(24)..text.len().min(at + 24)]);
    FINDER.as_ref()?.find_iter(text).map(|found| found.start()).take(2000).find(is_alarm)
}

pub(crate) fn has_alarm(text: &[u8]) -> bool {
    const READ_BY_WORD: usize = 2048;
    first_alarm(text.head(READ_BY_WORD)).is_some()
        || text.len() > READ_BY_WORD && first_blunt_alarm(&text[READ_BY_WORD - 64..]).is_some()
}

/// Whether a word of trouble is counted as none: `0 errors`, `no failures`, `Errors: 0`, `"error":null`.
fn is_nil(text: &[u8], word: &Range<usize>) -> bool {
    let before = &text[..word.start];
    let none_before = match before {
        [.., digit, b'0', b' '] => !digit.is_ascii_digit(),
        _ => before.is("0 ") || before.ends_any(&[" no ", "No ", "without ", " 0 tests "]),
    };
    let (gap, value) = text[word.end..].split_while(|b| matches!(b, b':' | b'=' | b' ' | b'"'));
    let is_zero = value
        .after("0")
        .is_some_and(|rest| !matches!(rest, [b'0'..=b'9' | b'a'..=b'z', ..] | [b'.', b'0'..=b'9', ..]));
    let is_value = gap.contains(&b':') || gap.contains(&b'=');
    none_before
        || is_zero && (is_value || value.len() == 1)
        || is_value && value.starts_any(&["null", "nil", "None", "false"])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn trouble_is_an_alarm() {
        for text in
            ["connection refused", "10 errors", "Failures: 2", "x: No such file", "got a TypeError here"]
        {
            assert!(has_alarm(text.as_bytes()), "{text}");
        }
    }

    #[test]
    fn no_word_that_tells_is_passed_over() {
        let listed = WORDS.iter().flat_map(|(_, words)| words.split(' '));
        for word in listed.chain(["IOError", "RuntimeException", "UserWarning"]) {
            for text in [word.to_owned(), format!("1 {word}, 2"), format!("({word})")] {
                assert!(find(text.as_bytes(), |_, _| true).is_some(), "{text}");
            }
        }
        assert_eq!(find(b"FAILED Refused", |span, _| span.start > 0), Some(7));
    }

    #[test]
    fn names_and_zero_counts_are_none() {
        for text in
            ["0 Error(s)", "Errors: 0, Failures: 0", "cc -Werror src/errors.c", "test_error_path", "# fail 0"]
        {
            assert!(!has_alarm(text.as_bytes()), "{text}");
        }
    }
}
