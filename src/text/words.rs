//! The few English words that tools agree on.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};

use super::Text;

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
    None,
}

/// The sense of a run of letters, in any case.
pub(crate) fn sense(word: &[u8]) -> Sense {
    let mut lower = [0; 16];
    if !(3..=lower.len()).contains(&word.len()) {
        return Sense::None;
    }
    for (to, from) in lower.iter_mut().zip(word) {
        *to = from | 0x20;
    }
    match &lower[..word.len()] {
        b"error" | b"err" | b"erro" | b"fatal" | b"ftl" | b"panic" | b"critical" | b"crit" | b"severe"
        | b"emerg" | b"exception" => Sense::Error,
        b"warning" | b"warn" | b"wrn" | b"deprecated" | b"deprecation" => Sense::Warning,
        b"info" | b"inf" | b"debug" | b"dbg" | b"trace" | b"notice" | b"verbose" | b"fine" | b"log" => {
            Sense::Info
        }
        b"errors" | b"errored" | b"fail" | b"fails" | b"failed" | b"failing" | b"failure" | b"failures"
        | b"warnings" | b"panicked" | b"abort" | b"aborted" | b"aborting" | b"crash" | b"crashed"
        | b"denied" | b"refused" | b"cannot" | b"unable" | b"invalid" | b"missing" | b"unexpected"
        | b"undefined" | b"unresolved" | b"timeout" | b"timed" | b"killed" | b"segfault"
        | b"segmentation" | b"conflict" | b"conflicts" | b"mismatch" | b"violation" | b"violates"
        | b"unmet" | b"rejected" | b"deadlock" | b"overflow" | b"leak" | b"leaked" | b"corrupt"
        | b"corrupted" | b"illegal" | b"forbidden" | b"unauthorized" | b"lost" | b"broken" | b"traceback"
        | b"assertion" | b"unreachable" | b"unhandled" | b"uncaught" | b"exceeded" | b"unsupported"
        | b"unavailable" | b"unsuccessful" | b"dumped" | b"terminated" | b"incomplete" | b"unrecognized"
        | b"malformed" | b"insufficient" | b"expired" | b"unbound" | b"overflowed" | b"corruption" => {
            Sense::Trouble
        }
        b"passed" | b"passing" | b"passes" | b"pass" | b"skipped" | b"pending" | b"test" | b"tests"
        | b"examples" | b"specs" | b"assertions" | b"scenarios" | b"suites" | b"problem" | b"problems"
        | b"issues" | b"offenses" | b"vulnerabilities" | b"vulnerability" | b"successes" | b"succeeded"
        | b"packages" | b"checks" | b"runs" => Sense::Counted,
        _ => Sense::None,
    }
}

/// Where each run of ASCII letters lies.
pub(crate) fn spans(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = at + text[at..].iter().position(u8::is_ascii_alphabetic)?;
        at = start + text[start..].split_while(|b| b.is_ascii_alphabetic()).0.len();
        Some(start..at)
    })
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
    let mut previous: &[u8] = b"";
    let is_alarm = |span: &Range<usize>| {
        let word = &text[span.clone()];
        let before = std::mem::replace(&mut previous, word);
        match sense(word) {
            Sense::Error | Sense::Warning | Sense::Trouble => stands_alone(text, span) && !is_nil(text, span),
            _ if is_exception(word) => !matches!(text.get(span.end), Some(b'.' | b'/')),
            _ => matches!(
                (before, word),
                (
                    b"not" | b"Not" | b"NOT",
                    b"found" | b"Found" | b"FOUND" | b"permitted" | b"allowed" | b"exist"
                ) | (b"no" | b"No", b"such" | b"space")
                    | (b"could" | b"Could" | b"did" | b"does", b"not")
                    | (b"can" | b"Can" | b"couldn" | b"Couldn" | b"doesn", b"t")
                    | (b"of", b"memory")
                    | (b"double", b"free")
            ),
        }
    };
    spans(text).find(is_alarm).map(|span| span.start)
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
    use super::has_alarm;

    #[test]
    fn trouble_is_an_alarm() {
        for text in
            ["connection refused", "10 errors", "Failures: 2", "x: No such file", "got a TypeError here"]
        {
            assert!(has_alarm(text.as_bytes()), "{text}");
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
