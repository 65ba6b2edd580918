//! Whether a line plainly states an error.

use std::ops::Range;

use super::Search;
use crate::text::Text;
use crate::text::words::{self, Sense};

/// How surely it does, the least sure first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Rank {
    /// A sentence such as `could not open x`.
    Trouble,
    /// A level, an exception, or one of the system's own error texts.
    Error,
    /// A test or a task has failed.
    Verdict,
}

/// What the system says when a call fails or a process dies, each by its last word.
const SYSTEM_ERRORS: &[&str] = &[
    "ermission denied",
    "ccess denied",
    "ccess is denied",
    "onnection refused",
    "onnection timed",
    "o such",
    "No space",
    "ut of memory",
    "allocate memory",
    "core dumped",
    "Segmentation",
    "peration not permitted",
    "command not found",
    ": not found",
    "onnection reset",
    "ddress already",
    "is unreachable",
    ": Broken",
    ": Too many",
    ": unbound",
    "deadline exceeded",
    "called after throwing",
    "has overflowed",
];

/// These follow `failed` where it is a verb.
const PREPOSITIONS: &[&str; 11] = &[
    " to ",
    " with ",
    " for ",
    " in ",
    " on ",
    " at ",
    " because ",
    " due ",
    " after ",
    " during ",
    " while ",
];

/// Of a longer line, only this much is read on each side of a needle.
const WHOLE_BYTES: usize = 1024;
const AROUND_BYTES: usize = 100;

/// For a line in which texts were drawn over each other, and so stand on lines of their own.
pub(crate) fn rank_of_drawings(text: &[u8]) -> Option<Rank> {
    if memchr::memchr(b'\n', text).is_none() {
        return rank(text);
    }
    text.split(|&b| b == b'\n').filter_map(|drawing| rank(drawing.trim_ascii())).max()
}

/// `text` has no stamp, prefix or indentation.
pub(crate) fn rank(text: &[u8]) -> Option<Rank> {
    if is_passed(text) {
        return None;
    } else if text.starts_any(&["not ok ", "✗ ", "✖ ", "✘ ", "❌ "]) {
        return (!text.has_any(&["# TODO", "# SKIP"])).then_some(Rank::Verdict);
    }
    let by_mark = |text: &[u8]| {
        (text.has_any(&[": *** ", "curl: ("]) || text.starts("Caused by")).then_some(Rank::Error)
    };
    if text.len() <= WHOLE_BYTES {
        return by_words(text).max(by_mark(text));
    }
    let mut from = 0;
    let around_needles = std::iter::from_fn(|| {
        let at = from + Search::first(text.get(from..)?)?;
        from = at + AROUND_BYTES / 2;
        Some(&text[at.saturating_sub(AROUND_BYTES)..text.len().min(at + AROUND_BYTES)])
    });
    around_needles.filter_map(|text| by_words(text).max(by_mark(text))).max()
}

/// The name of a test that passed may hold any word.
pub(crate) fn is_passed(text: &[u8]) -> bool {
    text.starts_any(&["ok ", "ok\t", "✓", "✔", "√", "--- PASS", "=== RUN"])
        || text
            .after("PASS")
            .is_some_and(|rest| rest.starts("ED") || !rest.first().is_some_and(u8::is_ascii_uppercase))
        || text.ends_any(&["... ok", " PASSED"])
        || text.has("::") && (text.has(" PASSED ") || !text.has(" "))
}

fn by_words(text: &[u8]) -> Option<Rank> {
    let (mut best, mut is_played_down) = (None, false);
    words::find(text, |word, sense| {
        is_played_down |= matches!(sense, Sense::Warning | Sense::Info) && is_label(text, &word);
        best = best.max(by_word(text, &word, sense).filter(|&rank| rank > Rank::Trouble || !is_played_down));
        best == Some(Rank::Verdict) || best == Some(Rank::Error) && !text[word.end..].has("FAIL")
    });
    best
}

fn by_word(text: &[u8], span: &Range<usize>, sense: Sense) -> Option<Rank> {
    let (before, word, after) = (&text[..span.start], &text[span.clone()], &text[span.end..]);
    let is_meant = || words::stands_alone(text, span) && !words::is_nil(text, span);
    let is_thrown =
        || (after.starts_any(&[": ", " [", " in thread"]) || after.is(":")) && !words::is_nil(text, span);
    let starts_clause = |before: &[u8]| {
        before.is_empty() || before.ends_any(&[": ", "] ", "> ", "- ", "* ", ". ", ") ", "  "])
    };
    let (is_so, rank) = match sense {
        _ if word.ends("Warning") || word.is("exception") => return None,
        Sense::Class => {
            let is_alone = after.is_empty() && (!before.has(" ") || before.ends(": "));
            let is_aside = before.ends(" (") && after.is(")")
                || before.is("** (")
                || before.is_empty() && after.starts(" (");
            (is_thrown() || is_alone || is_aside, Rank::Error)
        }
        Sense::Error if word.is_any(&["Error", "Exception"]) && is_thrown() => (true, Rank::Error),
        Sense::Error if is_label(text, span) => {
            ((word.len() > 3 || word.is("ERR")) && is_meant() || after.starts("!"), Rank::Error)
        }
        Sense::Error => {
            let is_told = after.starts_any(&[" occurred", " has occurred", " code "])
                || word.is("Error") && after.starts_any(PREPOSITIONS);
            let opens = before.is_empty() || before.ends(": ");
            ((is_told || opens && after.starts(" ")) && word.len() > 3 && is_meant(), Rank::Trouble)
        }
        Sense::Trouble | Sense::Partial => match word {
            b"FAIL" | b"FAILED" | b"FAILURE" => {
                (is_meant() && !after.starts_any(&["=", "\""]), Rank::Verdict)
            }
            b"failed" | b"Failed" | b"Failure" if after.starts_any(&[": ", " with exit "]) => {
                (is_meant(), Rank::Error)
            }
            b"failed" | b"Failed" => {
                let is_counted = before.trim_ascii_end().last().is_some_and(u8::is_ascii_digit);
                let is_verb = after.starts_any(PREPOSITIONS)
                    || word[0] == b'f' && !matches!(after, [b' ', b'A'..=b'z', ..]);
                ((is_verb || before.is_empty()) && !is_counted && is_meant(), Rank::Trouble)
            }
            b"aborted" => (after.is("!"), Rank::Error),
            b"Illegal" => (after.starts(" instruction"), Rank::Error),
            b"CONFLICT" | b"rejected" => {
                (before.is_empty() && after.starts(" (") || before.is("! ["), Rank::Error)
            }
            b"panicked" => (after.starts(" at "), Rank::Error),
            b"undefined" => (after.starts(" reference"), Rank::Error),
            b"Killed" | b"Aborted" => {
                (after.is_empty() || after.starts_any(&["  ", " (", ": "]), Rank::Error)
            }
            _ if text[..span.end].ends_any(SYSTEM_ERRORS) => (true, Rank::Error),
            b"cannot" | b"Cannot" | b"can" | b"Can" | b"couldn" | b"Couldn" | b"unable" | b"Unable" => {
                (starts_clause(before) && (word.len() > 3 || after.starts("'t")), Rank::Trouble)
            }
            b"not" if before.ends_any(&["could ", "Could "]) => {
                (starts_clause(&before[..before.len() - 6]), Rank::Trouble)
            }
            b"found" | b"exist" => (before.ends(" not ") && before.has(": "), Rank::Trouble),
            b"timed" | b"Timed" | b"denied" | b"refused" => (is_meant(), Rank::Trouble),
            _ => return None,
        },
        _ => return None,
    };
    is_so.then_some(rank)
}

/// Whether a level is set off as one: by capitals, brackets, a key before it, or a colon after it or its code.
fn is_label(text: &[u8], span: &Range<usize>) -> bool {
    let (before, word, after) = (&text[..span.start], &text[span.clone()], &text[span.end..]);
    word.iter().all(u8::is_ascii_uppercase)
        && matches!(after, [] | [b' ' | b'\t' | b']' | b':' | b'!' | b'|', ..])
        || matches!(words::after_code(after), [b':'] | [b':', b' ' | b'\t', ..])
        || before.ends("[") && after.starts("]")
        || before.is_empty() && after.starts_any(&[" - ", " • "])
        || ["=", "\":\"", "\": \""].iter().any(|gap| {
            before.strip_suffix(gap.as_bytes()).is_some_and(|key| key.ends_any(&["level", "lvl", "severity"]))
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_call_or_a_level_is_found_however_a_tool_words_it() {
        for line in [
            "CMake Error at CMakeLists.txt:12 (find_package):",
            "An error occurred (AccessDenied) when calling the PutObject operation",
            "NoMethodError (undefined method `id' for nil):",
            "a.rb:3:in `<main>': undefined local variable `x' (NameError)",
            "** (Mix) Could not compile dependency :tax",
            "! [rejected]        main -> main (fetch first)",
            "CONFLICT (content): Merge conflict in a.txt",
            "bind: Address already in use",
            "write: Broken pipe",
            "accept4: Too many open files",
            "read tcp: connection reset by peer",
            "connect: Network is unreachable",
            "bash: line 3: NAME: unbound variable",
            "context deadline exceeded",
            "terminate called after throwing an instance of 'std::bad_alloc'",
            "thread 'main' has overflowed its stack",
            "Illegal instruction",
            "12:00:01 ERR no route",
            "[crit] 7#7: no route",
            r#"{"severity":"ERROR","message":"no route"}"#,
            "PASSWORD error: too short",
        ] {
            assert!(Search::first(line.as_bytes()).and(rank(line.as_bytes())).is_some(), "{line}");
        }
    }

    #[test]
    fn knows_the_plain_ways_to_state_an_error() {
        for (wanted, lines) in [
            (Rank::Verdict, &["- closes *** FAILED ***", "not ok 3 - sums", "✗ sums", "FAIL\tshop/cart"][..]),
            (
                Rank::Error,
                &["a.ts(1,2): error TS2304: x", "fatal: bad object", "[error] x", "npm ERR! code 1"],
            ),
            (
                Rank::Error,
                &["Foo::Error: x", "a.py:3: KeyError", "sync failed: 503", "sh: 1: aws: not found"],
            ),
            (Rank::Error, &["cp: a: Permission denied", "t=1 level=error msg=x", "make: *** [a] Killed"]),
            (
                Rank::Trouble,
                &["Could not resolve host", "gpg: can't open 'a'", "Failed to fetch a", "Build failed."],
            ),
        ] {
            for line in lines.iter().map(|line| line.as_bytes()) {
                assert_eq!(rank(line), Some(wanted), "{}", line.escape_ascii());
                assert!(Search::first(line).is_some(), "{} has no needle", line.escape_ascii());
            }
        }
    }

    #[test]
    fn names_counts_and_warnings_state_none() {
        for line in [
            "ok 3 - throws TypeError: x",
            "ERROR: 0",
            "3 passed, 2 failed",
            "cc -Werror -c src/error.c",
            "use std::error::Error;",
            "warning: could not find a config",
            "-- Looking for clock_gettime - not found",
            "the cart cannot be empty",
        ] {
            assert_eq!(rank(line.as_bytes()), None, "{line}");
        }
    }
}
