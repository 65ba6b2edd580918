//! Code that a diagnostic quotes, and the marks around it.

use crate::text::{ByteSet, Text, words};

pub(crate) enum Quote {
    /// `--> src/a.rs:3:5`
    Arrow,
    /// `12 | let x`
    Numbered,
    /// `12 + let x`
    Change,
    /// `12: let x`
    AfterColon,
    /// `12 let x`
    AfterNumber,
    /// A bar with nothing beside it.
    Margin,
    /// `| ^^^`
    Caret,
    /// `| ^^^ expected a string`
    Label,
}

/// What `text` is, if it may be such a line.
pub(crate) fn quoted(text: &[u8]) -> Option<Quote> {
    if let Some(rest) = text.after("> ").map_or(text, <[u8]>::trim_ascii_start).after_number() {
        // A suggested change may have the old and the new line number.
        let after_second = rest.trim_ascii_start().after_number().filter(|rest| rest.starts(" │"));
        return match (rest.starts(" "), after_second.unwrap_or(rest).trim_ascii_start()) {
            (_, [b'|', ..] | [0xe2, 0x94, 0x82, ..]) => Some(Quote::Numbered),
            (true, [b'+' | b'-' | b'~'] | [b'+' | b'-' | b'~', b' ', ..]) => Some(Quote::Change),
            (false, [b':', b' ', ..]) => Some(Quote::AfterColon),
            (true, [_, ..]) => Some(Quote::AfterNumber),
            _ => None,
        };
    }
    match text {
        b"|" | b"..." | b"...  |" | [0xe2, 0x94, 0x82] => Some(Quote::Margin),
        [b'|', ..] | [0xe2, 0x94, 0x82, ..] if text.has("^") && ByteSet::LETTERS.is_in(text) => {
            Some(Quote::Label)
        }
        [b'|', ..] | [0xe2, 0x94, 0x82, ..] => Some(Quote::Caret),
        [b'^' | b'~', ..] | [b'-', .., b'^'] if words::is_drawing(text) => Some(Quote::Caret),
        _ => text.starts_any(&["--> ", "::: ", "┌─ ", "╭─"]).then_some(Quote::Arrow),
    }
}
