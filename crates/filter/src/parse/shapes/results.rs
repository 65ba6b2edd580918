//! The results of single tests, summaries, and progress.

use super::shape::Shape;
use super::signs::Signs;
use crate::text::words::{self, Sense};
use crate::text::{Prefixes, Text};

const PASS_MARKS: &Prefixes = &Prefixes::new(&[
    "✓",
    "✔",
    "√",
    "✅",
    "○ ",
    "↓ ",
    "PASS ",
    "PASS:",
    "PASS\t",
    "[PASS]",
    "[+] ",
    "[ OK ]",
    "[  OK  ]",
    "[OK]",
    "[ok]",
    "[       OK ]",
    "[ RUN      ]",
    "(pass)",
    "(skip)",
    "SKIP:",
    "XFAIL:",
    "--- PASS",
    "=== RUN",
    "ok: [",
    "skipping: [",
    "* test ",
    "Passed ",
]);

const FAIL_MARKS: &Prefixes = &Prefixes::new(&[
    "✗",
    "✕",
    "✖",
    "×",
    "✘",
    "❌",
    "● ",
    "not ok",
    "FAIL ",
    "FAIL:",
    "FAIL\t",
    "FAILED ",
    "FAILED:",
    "[FAIL",
    "[  FAILED  ]",
    "(fail)",
    "--- FAIL",
    "Failure:",
    "[-] ",
    "Failure ->",
    "Error ->",
]);

/// A line that starts with a test's result. Its name may hold any word, so this is asked early.
pub(super) fn marked(text: &[u8], signs: Signs) -> Option<Shape> {
    let is_numbered = is_numbered(text);
    if text.starts_any(PASS_MARKS) && !text.ends(":")
        || text.after("ok ").and_then(Text::after_number).is_some()
    {
        Some(if ends_work(text.split_while(|b| b != b' ').1.trim_ascii_start()) {
            Shape::LikelySummary
        } else {
            Shape::Passed
        })
    } else if is_numbered
        || text.starts_any(FAIL_MARKS)
        || text.is("Error:")
        || text.ends(" [E]")
        || text.starts("Failed ") && text.ends("s]")
    {
        let (_, rest) = text.split_while(|b| !b.is_ascii_alphanumeric());
        Some(if !is_numbered && rest.after_number().is_some() && counts(text) {
            Shape::LikelySummary
        } else if !text[0].is_ascii() && rest.starts("ERROR]") {
            Shape::Error
        } else {
            Shape::FailedTest
        })
    } else if signs.has_run && signs.has_result && text.has("... ") && ends_in_pass(text)
        || text.starts("Test ") && text.has("' passed ")
        || text.ends_any(&[" s = .", " s = S"])
        || is_running_count(text) && !text.ends_any(&["tests failed.", "tests passed!"])
    {
        Some(Shape::Passed)
    } else {
        None
    }
}

/// `3) `, as lists of failures are numbered.
pub(crate) fn is_numbered(text: &[u8]) -> bool {
    text.after_number().is_some_and(|rest| rest.starts(") "))
}

/// A summary, or a result that is given later in its line.
pub(super) fn worded(text: &[u8], signs: Signs) -> Option<Shape> {
    if (signs.has_result || signs.has_trouble) && text.len() < 300 && counts(text) || ends_work(text) {
        return Some(Shape::LikelySummary);
    }
    let says_failed = signs.has_trouble
        && words::find(text.head(400), |span, _| {
            let word = &text[span.clone()];
            word.is_any(&["FAIL", "FAILED", "FAILURE", "TIMEOUT"]) && words::stands_alone(text, &span)
                || word.is_any(&["Failed", "failed", "ERROR", "Timeout", "Exception"])
                    && text[..span.start].ends_any(&["***", "...", "... "])
        })
        .is_some();
    match says_failed {
        // What follows the colon is a message, where a failure's line only has a name.
        true if text.has("FAILED: ") => Some(Shape::Error),
        true => Some(Shape::FailedTest),
        false => (signs.has_result && ends_in_pass(text)).then_some(Shape::Passed),
    }
}

/// `... ok`, `PASSED`, `Passed  0.01 sec`, `OK (3 ms)`.
fn ends_in_pass(text: &[u8]) -> bool {
    let mut last = text.rsplit(|&b| b == b' ' || b == b'\t').filter(|token| !token.is_empty());
    let is_time = |token: &&[u8]| {
        matches!(token, [b'0'..=b'9', ..] | [b'(' | b'[', b'0'..=b'9', ..])
            || token.is_any(&["sec", "ms", "ms)", "s", "s)", "(", "in", "|"])
    };
    let word = last.by_ref().take(4).find(|token| !is_time(token)).unwrap_or_default();
    let word = &word[word.iter().rposition(|&b| b == b'.').map_or(0, |dot| dot + 1)..];
    (word.is_any(&["ok", "OK", "[OK]", "[ok]", "PASS", "PASSED", "Passed", "SKIP", "SKIPPED", "Skipped"])
        || word.is("passed") && text.has("... passed"))
        && word.len() < text.len()
        && !last.next().is_some_and(|before| before.eq_ignore_ascii_case(b"not"))
        && !text.has_any(&["FAIL", "ERROR", "error:"])
}

/// Whether it counts tests or problems: `3 passed`, `Failures: 2`, `# fail 1`.
pub(crate) fn counts(text: &[u8]) -> bool {
    words::find(text, |span, sense| {
        let word = &text[span.clone()];
        let is_counted = match sense {
            Sense::Counted => true,
            Sense::None | Sense::Info | Sense::Passed | Sense::Partial => return false,
            _ => ["fail", "error", "warning"]
                .iter()
                .any(|stem| word.head(stem.len()).eq_ignore_ascii_case(stem.as_bytes())),
        };
        let is_plural =
            word.ends_any(&["s", "S", "ed", "ED", "ing"]) || word.is_any(&["pass", "fail", "PASS", "FAIL"]);
        let before = text[..span.start].strip_suffix(b" ").unwrap_or_default();
        let digits = before.iter().rev().take_while(|b| b.is_ascii_digit()).count();
        let number_before = digits > 0
            && matches!(before[..before.len() - digits], [] | [.., b' ' | b'(' | b'/' | b'[' | b'\t']);
        let is_one = number_before && before.ends("1") && digits == 1;
        let after = text[span.end..].split_while(|b| matches!(b, b':' | b'=' | b' ')).1.after_number();
        let number_after = matches!(after, Some([] | [b',' | b')' | b';' | b' ', ..]))
            && !matches!(text[span.end..], [b' ', b' ', ..]);
        // `batch 7 failed` names one thing that failed, where `7 failed` and `, 7 failed` count.
        let is_named = word.is("failed")
            && before[..before.len() - digits].trim_ascii_end().last().is_some_and(u8::is_ascii_lowercase);
        is_counted && !is_named && (is_plural && (number_before || number_after) || is_one)
    })
    .is_some()
}

/// A final status in words.
fn ends_work(text: &[u8]) -> bool {
    text.is_any(&["OK", "Done", "Done.", "Finished", "PASS", "FAIL", "FAILED", "FAILURES!", "ERRORS!"])
        || text.ends_any(&["tests failed.", "tests passed!"])
        || text.starts_any(&[
            "** BUILD ",
            "BUILD ",
            "Build succeeded",
            "Build failed",
            "Build FAILED",
            "Build complete",
            "built in ",
            "Built in ",
            "Finished in ",
            "Done in ",
            "Result: ",
            "OK (",
            "Successfully ",
            "Success",
            "All checks passed",
            "All tests passed",
            "Compiled ",
            "TOTAL ",
        ])
}

fn has_bar(text: &[u8], signs: Signs) -> bool {
    signs.has_run && text.has_any(&["==>", "####"]) || signs.has_wide && text.has_any(&["━━", "██"])
}

/// A line that starts with the time so far and the count of tests that have passed.
fn is_running_count(text: &[u8]) -> bool {
    matches!(text, [_, _, b':', _, _, b' ', b'+', b'0'..=b'9', ..])
}

/// A progress bar, a counter, or a rule.
pub(super) fn progress(text: &[u8], signs: Signs) -> Option<Shape> {
    if text.len() >= 3 && words::is_drawing(text) && !text.iter().any(|b| b"{}[](),".contains(b)) {
        return Some(Shape::Rule);
    }
    // `[ 12%]`, `[3/20]`, `(3 of 20)`, and the `00:02 +29 -1:` that counts tests.
    let counter = text.after("[").or(text.after("(")).and_then(|rest| rest.trim_ascii_start().after_number());
    let total = |rest: &[u8]| {
        let total = rest.after("/").or(rest.after(" of ")).or(rest.after(" / "))?.trim_ascii_start();
        Some(!total.after_number()?.starts("/"))
    };
    let is_counter =
        counter.is_some_and(|rest| rest.starts("%]") || total(rest) == Some(true)) || is_running_count(text);
    // `[tag] 69% building`.
    let is_tag = |token: &&[u8]| matches!(token, [b'[', .., b']'] | [b'<', .., b'>']);
    let is_percent = text.starts_any(&["[", "<"])
        && text.head(60).tokens().find(|token| !is_tag(token)).and_then(Text::after_number) == Some(b"%");
    let is_bar = has_bar(text, signs) && text.has_any(&["%", "/"]) && !text.starts("==>");
    let is_dots = text.starts(".....") && !text.has_any(&["F", "E"]);
    // TeX names each file as it reads it.
    let is_loading = text.split_while(|b| b") ".contains(&b)).1.starts("(/");
    // make echoes each compiler's command line.
    let is_command = text.ends_any(&[".c", ".cc", ".cpp", ".cxx", ".o", ".lo", ".obj"])
        && text.has(" -c ")
        && text.has(" -o ");
    (is_counter || is_percent || is_bar || is_dots || is_loading || is_command).then_some(Shape::Progress)
}
