//! The first lines of diagnostics.

use super::shape::Shape;
use super::signs::Signs;
use crate::text::words::{self, Sense};
use crate::text::{Text, place};

/// A diagnostic that starts with its place: `a.c:3:5: error: ...`, `3:10  error ...`.
pub(crate) fn located(text: &[u8]) -> Option<Shape> {
    // eslint and stylelint give the file on an earlier line.
    if let Some(rest) = text.after_number().and_then(|rest| rest.after(":")?.after_number()?.after("  ")) {
        let is_warning = rest.trim_ascii_start().starts_any(&["warning", "⚠", "info"]);
        return Some(if is_warning { Shape::Warning } else { Shape::Error });
    }
    // A tool may put its own name first, as in `psql:schema.sql:3:`.
    let place = place::leading(text)
        .or_else(|| place::leading(text.split_while(|b| b.is_ascii_lowercase()).1.after(":")?))?;
    let message = [": ", " - ", ":in ", " ", ":"].iter().find_map(|separator| place.rest.after(separator))?;
    if message.starts(" ") && !place.has_column || message.trim_ascii().is_empty() {
        return None;
    }
    let message = message.trim_ascii_start();
    let is_after_space = place.rest.starts(" ") && !place.rest.starts(" - ");
    let is_sentence = || message[0].is_ascii_uppercase() && message.tokens().count() > 2;
    let (word, _) = message.split_while(|b| b.is_ascii_alphabetic());
    Some(match word {
        b"note" | b"Note" | b"NOTICE" | b"help" | b"info" | b"information" | b"remark" => Shape::Note,
        b"required" | b"in" | b"recursively" if message.has_any(&["required ", "in "]) => Shape::Title,
        b"error" if message[5..].starts(":") => Shape::Error,
        b"Expected" if !place.has_column => Shape::Error,
        b"PASSED" | b"SUCCESS" => Shape::Passed,
        b"Failure" | b"FAILED" => Shape::FailedTest,
        _ if words::sense(word) == Sense::Warning || word.ends("Warning") => Shape::Warning,
        // A compiler's flag is the same in every language.
        _ if message.ends("]") && message.has(" [-W") => {
            if message.has(" [-Werror") {
                Shape::Error
            } else {
                Shape::Warning
            }
        }
        _ if let Some(shape) = lint_code(message) => shape,
        b"style" => Shape::Warning,
        _ if is_after_space && !place.has_column && !is_sentence() && !words::has_alarm(message) => {
            return None;
        }
        _ if message.starts("[")
            && words::sense(message[1..].split_while(|b| b.is_ascii_alphabetic()).0) == Sense::Info =>
        {
            Shape::Logged
        }
        _ if words::has_alarm(message) => Shape::Error,
        _ => Shape::Finding,
    })
}

/// Python's linters give a code instead of a level. The code's letter says whether the program is broken.
pub(super) fn lint_code(text: &[u8]) -> Option<Shape> {
    text.first().filter(|first| first.is_ascii_uppercase())?;
    let (letters, rest) = text.split_while(|b| b.is_ascii_uppercase());
    let (digits, rest) = rest.split_while(|b| b.is_ascii_digit());
    let message = rest.after(": ").or(rest.after(" "))?;
    if !(1..=5).contains(&letters.len())
        || !(3..=4).contains(&digits.len())
        || !message.has(" ")
        || message[0].is_ascii_digit()
        || !message.iter().any(u8::is_ascii_lowercase)
    {
        return None;
    }
    let is_broken = letters.is("F") || letters.is("E") && (digits.len() == 4 || digits[0] == b'9');
    Some(if is_broken { Shape::Error } else { Shape::Finding })
}

/// A diagnostic that is known by a phrase or a mark.
pub(super) fn phrased(text: &[u8], signs: Signs) -> Option<Shape> {
    if text.starts("Traceback (most recent")
        || text.ends("Exception Group Traceback (most recent call last):")
    {
        return Some(Shape::Traceback);
    }
    if text.starts("thread '") && text.has(" panicked at ") {
        return Some(Shape::FailedTest);
    }
    let is_make = signs.has_run && text.head(24).has(": *** ");
    let is_crash = text.starts_any(&["terminate called", "WARNING: DATA RACE", "CONFLICT ("])
        || text.starts("thread '") && text.ends("its stack")
        || signs.has_trouble && text.has_any(&["undefined reference to", "multiple definition of"]);
    let is_tex = matches!(text, [b'!', b' ', b'A'..=b'Z', .., b'.']);
    if is_make
        || is_crash
        || is_tex
        || text.starts_any(&[
            "E: ",
            "e: ",
            "::error",
            "Exception in thread",
            "Uncaught ",
            "Unhandled exception",
        ])
    {
        return Some(Shape::Error);
    }
    if text.starts_any(&[
        "W: ",
        "w: ",
        "::warning",
        "(!) ",
        "⚠",
        "info - ",
        "info • ",
        "Overfull \\",
        "Underfull \\",
    ]) || text.starts("^") && text.has_any(&["(style):", "(info):"])
    {
        return Some(Shape::Warning);
    }
    None
}

/// A diagnostic with a level or an exception among its first words.
pub(super) fn leveled(text: &[u8]) -> Option<Shape> {
    let head = text.head(160);
    words::spans(head).take(12).enumerate().find_map(|(index, span)| {
        let word = &head[span.clone()];
        let (before, after) = (&head[..span.start], &head[span.end..]);
        let sense = Some(words::sense(word)).filter(|sense| {
            matches!(sense, Sense::Error | Sense::Warning | Sense::Class) && !word.is("exception")
        })?;
        let is_first = !before.has(" ");
        if sense == Sense::Class || word.is("Exception") {
            let is_thrown = after.starts_any(&[":", " [", ") "])
                && (is_first || before.ends_any(&[": ", "** ("]))
                || after.is_empty() && is_first;
            return is_thrown.then_some(if word.ends("Warning") { Shape::Warning } else { Shape::Error });
        }
        let is_error = sense == Sense::Error;
        let is_shouted = word.iter().all(u8::is_ascii_uppercase) && !after.starts_any(&["=", ","]);
        let is_labelled = words::after_code(after).starts(":") && !after.starts("::")
            || span.start == 0 && after.starts_any(&[" - ", " • "])
            || before.ends_any(&["[", "("]) && after.starts_any(&["]", "):"])
            || index == 1 && word[0].is_ascii_uppercase() && after.starts_any(&[" at ", " in "]);
        let is_near = index < 4 || before.ends_any(&[": ", "] "]);
        if !(is_near
            && words::stands_alone(head, &span)
            && words::has_alarm(&head[span.start.saturating_sub(4)..])
            || word.is("ERR") && is_first)
        {
            None
        } else if is_shouted {
            Some(Shape::Shouted { is_error })
        } else if is_labelled {
            Some(if is_error { Shape::Error } else { Shape::Warning })
        } else {
            (span.start == 0 && after.starts(" ")).then_some(if is_error {
                Shape::Mention
            } else {
                Shape::Warning
            })
        }
    })
}

/// What is left of a line that has no level, time or result.
pub(super) fn unstructured(text: &[u8], signs: Signs) -> Shape {
    let is_path = text.first_word().len() == text.len()
        && text.has("/")
        && place::is_path(text.strip_suffix(b":").unwrap_or(text));
    let names_scope =
        text.ends_any(&[":", ","]) && (text.starts("In ") || text.has(": in function") || is_scope(text));
    if is_path || names_scope || text.starts("# ") && text.contains(&b'/') && text.tokens().count() <= 3 {
        Shape::Title
    } else if signs.has_trouble && (words::has_alarm(text) || is_bad_exit(text)) {
        let program = text.first_word().strip_suffix(b":").unwrap_or_default();
        if program.first().is_some_and(|b| b.is_ascii_lowercase() || b"./".contains(b)) {
            Shape::Remark
        } else {
            Shape::Alarm
        }
    } else {
        super::results::progress(text, signs).unwrap_or(Shape::Plain)
    }
}

/// `cart.c: In function 'sum':`, in any language.
pub(crate) fn is_scope(text: &[u8]) -> bool {
    text.ends(":")
        && text
            .first_word()
            .strip_suffix(b":")
            .is_some_and(|file| file.len() + 1 < text.len() && file.has(".") && place::is_path(file))
}

/// `exit status 2`, `exited with code 1`.
fn is_bad_exit(text: &[u8]) -> bool {
    let rest = text.past("xit").unwrap_or_default();
    let code = rest.head(24).split_while(|b| !b.is_ascii_digit());
    code.0.has_any(&["status", "code"]) && crate::text::number(code.1).is_some_and(|(code, _)| code != 0)
}
