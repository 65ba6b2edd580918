//! The few English words that tools agree on.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};

use super::{Text, simd};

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
        "found permitted allowed exist such space not can couldn doesn memory free definition exit exited \
         reset already many throwing",
    ),
];

/// `WORDS`, laid out for look-ups when the program is compiled.
struct Lexicon {
    /// A hash table with linear probing.
    senses: [(u64, Sense); TABLE_LEN],
    /// For the `ending` of each word, a bit for its length. Most other words are turned away by it.
    lengths: [u16; ENDINGS],
}

static LEXICON: Lexicon = {
    let (mut senses, mut lengths) = ([(0, Sense::None); TABLE_LEN], [0; ENDINGS]);
    let mut group = 0;
    while group < WORDS.len() {
        let (sense, mut words) = (WORDS[group].0, WORDS[group].1.as_bytes());
        while !words.is_empty() {
            let (mut len, mut last) = (0, 0);
            while len < words.len() && words[len] != b' ' {
                (len, last) = (len + 1, last >> 8 | (words[len] as u64) << 56);
            }
            let mut slot = slot(key(words.split_at(len).0));
            while senses[slot].0 != 0 {
                slot = (slot + 1) % TABLE_LEN;
            }
            senses[slot] = (key(words.split_at(len).0), sense);
            // These also end the names of classes, of any length.
            let ends_class = matches!(words.split_at(len).0, b"error" | b"exception" | b"warning");
            lengths[ending(last, len)] |= if ends_class { u16::MAX } else { 1 } << len;
            words = words.split_at(len).1.trim_ascii_start();
        }
        group += 1;
    }
    Lexicon { senses, lengths }
};
const ENDINGS: usize = 1 << 12;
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

/// A hash of the last five letters of a word, in any case. `last` has the eight bytes that end with it.
#[inline]
const fn ending(last: u64, len: usize) -> usize {
    const LETTERS: [u64; 8] = {
        let (mut masks, mut len) = ([0x1f1f_1f1f_1f00_0000; 8], 0);
        while len < 5 {
            (masks[len], len) = (masks[len] & !(u64::MAX >> (8 * len)), len + 1);
        }
        masks
    };
    ((last & LETTERS[if len < 5 { len } else { 5 }]).wrapping_mul(0x9e37_79b9_7f4b) >> 52) as usize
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
    // Shifting this gives the eight bytes before any of the first eight places.
    let first =
        text.first_chunk().map_or_else(|| simd::padded(text) as u64, |&bytes| u64::from_le_bytes(bytes));
    let mut offset = 0;
    while offset < text.len() {
        let [letters] = simd::masks(&text[offset..], |bytes| [simd::letters(bytes)]);
        let (mut starts, mut ends) = (letters & !(letters << 1), !letters & letters << 1);
        while ends != 0 {
            let (start, end) = (starts.trailing_zeros() as usize, ends.trailing_zeros() as usize);
            (starts, ends) = (starts & starts.wrapping_sub(1), ends & (ends - 1));
            let (len, end) = (end - start, offset + end);
            let last = text[..end]
                .last_chunk()
                .map_or_else(|| first << (64 - 8 * end), |&bytes| u64::from_le_bytes(bytes));
            if LEXICON.lengths[ending(last, len)] >> len.min(15) & 1 == 1 {
                let start = end
                    - len
                    - text[..end - len].iter().rev().take_while(|b| b.is_ascii_alphabetic()).count();
                let sense = sense(&text[start..end]);
                if sense != Sense::None && test(start..end, sense) {
                    return Some(start);
                }
            }
        }
        // A word that goes on is read again, or as much of it as tells.
        offset += (starts.trailing_zeros() as usize).max(simd::WIDTH - 16);
    }
    None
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

/// Skips the code in `error[E0308]:` and `error TS2305:`.
pub(crate) fn after_code(text: &[u8]) -> &[u8] {
    match text {
        [b'[', ..] => text.past("]").unwrap_or(text),
        [b' ', rest @ ..] => match rest.split_while(|b| b.is_ascii_uppercase() || b.is_ascii_digit()) {
            ([.., b'0'..=b'9'], rest) => rest,
            _ => text,
        },
        _ => text,
    }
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
pub(crate) fn is_nil(text: &[u8], span: &Range<usize>) -> bool {
    let (before, word, after) = (&text[..span.start], &text[span.clone()], &text[span.end..]);
    let (gap, value) = after.split_while(|b| matches!(b, b':' | b'=' | b' ' | b'"'));
    let is_plural = word.ends_any(&["s", "S"]);
    let none_before = match before {
        // In `web-0 ERROR` and `shard 0 error: disk full`, the 0 belongs to a name.
        [.., last, b'0', b' '] => {
            !last.is_ascii_alphanumeric() && !b"-._#".contains(last) && (is_plural || !after.starts(": "))
        }
        _ => before.is("0 ") || before.ends_any(&[" no ", "No ", "without ", " 0 tests "]),
    };
    let Some(rest) = ["0", "null", "nil", "None", "false"].iter().find_map(|nil| value.after(nil)) else {
        return none_before;
    };
    // A message may start with such a word: `error: nil pointer dereference`, `KeyError: 0`.
    let is_whole = match rest {
        [b'.', next, ..] => !next.is_ascii_alphanumeric(),
        [b' ', next @ ..] => {
            let is_field =
                next.first_word().ends(":") || next.first_word().has("=") && next[0].is_ascii_alphabetic();
            is_plural
                || gap.is("=")
                || is_field
                || matches!(next, [] | [b' ' | b'(' | b'[' | b'|' | b'}', ..])
        }
        [next, ..] => b",;)]}\"'|/\t.%".contains(next),
        [] => true,
    };
    let is_class = gap.is(": ") && is_exception(word);
    let is_value = gap.has_any(&[":", "="]) || value.is("0");
    none_before || is_whole && is_value && !is_class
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
    fn a_message_that_starts_like_no_error_is_one() {
        for text in [
            "error: nil pointer dereference",
            "error: nullable field has no default",
            "error: 0 replicas are ready",
            "upload failed: 0 bytes written",
            "AssertionError: 0 != 1",
            "KeyError: 0",
            "ERROR:  null value in column id",
            "{\"error\":\"null pointer\"}",
            "web-0 ERROR the disk is full",
            "shard 0 error: the disk is full",
        ] {
            assert!(has_alarm(text.as_bytes()), "{text}");
            assert!(crate::guard::rank(text.as_bytes()).is_some() || text.starts_with('{'), "{text}");
        }
        for text in [
            "{\"error\":null}",
            "error=nil took 5ms",
            "Failed: 0 Passed: 3",
            "errors: 0 of 9",
            "{ lastError: null }",
        ] {
            assert!(!has_alarm(text.as_bytes()), "{text}");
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
    fn finds_the_words_that_a_plain_search_does() {
        for line in crate::sample_logs().split(|&b| b == b'\n') {
            let mut found = Vec::new();
            find(line, |span, _| {
                found.push(&line[span]);
                false
            });
            let words = line.split(|b| !b.is_ascii_alphabetic());
            assert_eq!(found, Vec::from_iter(words.filter(|word| sense(word) != Sense::None)));
        }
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
