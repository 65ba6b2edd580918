//! Colour codes and redraws.

use crate::text::{Text, words};

pub(super) const ESC: u8 = 0x1b;

/// Appends `raw` without its escape sequences, and without progress that was drawn over.
///
/// Text that a carriage return overwrites but that does not look like progress stays, on a line of
/// its own: it may be an error, or the file may end its lines that way.
pub(super) fn resolve(raw: &[u8], out: &mut Vec<u8>) {
    // The last drawing that was ended, and the one that is under way.
    let (mut previous, mut current) = (out.len(), out.len());
    let mut previous_erased = false;
    let mut rest = raw;
    loop {
        let plain = memchr::memchr2(ESC, b'\r', rest).unwrap_or(rest.len());
        out.extend_from_slice(&rest[..plain]);
        let (len, effect) = match &rest[plain..] {
            [] => (0, Effect::Return),
            [b'\r', ..] => (1, Effect::Return),
            sequence => escape(sequence),
        };
        rest = &rest[plain + len..];
        if effect != Effect::None && out.len() > current {
            if previous < current {
                previous = draw_over(out, previous, current, previous_erased);
            }
            (current, previous_erased) = (out.len(), false);
        }
        previous_erased |= effect == Effect::Erase;
        if len == 0 {
            return;
        }
    }
}

/// Lets `out[current..]` follow `out[previous..current]`, and returns where the last drawing now starts.
fn draw_over(out: &mut Vec<u8>, previous: usize, current: usize, erased: bool) -> usize {
    let (old, new) = out[previous..].split_at(current - previous);
    if new.trim_ascii().is_empty() {
        out.truncate(current);
        previous
    } else if is_progress(old, new, erased) {
        out.drain(previous..current);
        previous
    } else {
        out.insert(current, b'\n');
        current + 1
    }
}

fn is_progress(old: &[u8], new: &[u8], erased: bool) -> bool {
    let letters = |text| words::spans(text).map(move |span| &text[span]);
    let (old, new) = (old.trim_ascii(), new.trim_ascii());
    let is_counting = old.iter().any(u8::is_ascii_digit) && letters(old).next() == letters(new).next();
    old.len() <= 4
        || old.has_any(&["section_start:", "section_end:"])
        || new.starts_with(old)
        || letters(old).eq(letters(new)) && !old.ends(";")
        || (erased || is_counting || old.contains(&b'%')) && !words::has_alarm(old)
}

#[derive(PartialEq)]
enum Effect {
    None,
    /// The cursor goes back to the first column.
    Return,
    /// The whole line is wiped.
    Erase,
}

/// The length and effect of the sequence that `bytes` starts with. One that is cut off takes the rest.
#[inline]
fn escape(bytes: &[u8]) -> (usize, Effect) {
    match bytes {
        [_, b'[', body @ ..] => {
            let (parameters, rest) = body.split_while(|b| (0x20..0x40).contains(&b));
            let effect = match (parameters, rest.first()) {
                (b"" | b"0" | b"1", Some(b'G')) => Effect::Return,
                (b"2", Some(b'K')) => Effect::Erase,
                _ => Effect::None,
            };
            let is_final = rest.first().is_some_and(|b| (0x40..0x7f).contains(b));
            (2 + parameters.len() + usize::from(is_final), effect)
        }
        [_, b']', body @ ..] => match memchr::memchr2(0x07, ESC, body) {
            Some(at) => (
                2 + at + if body[at..].starts("\x1b\\") { 2 } else { usize::from(body[at] == 0x07) },
                Effect::None,
            ),
            // Without its end, what follows may be text that matters.
            None => (2, Effect::None),
        },
        [_, b'(' | b')', _, ..] => (3, Effect::None),
        [_, b'7' | b'8' | b'=' | b'>' | b'M' | b'c' | b'(' | b')', ..] => (2, Effect::None),
        _ => (1, Effect::None),
    }
}

/// `gh` prints the escape byte as `^[`. Appends `text` without such codes.
pub(super) fn strip_carets(mut text: &[u8], out: &mut Vec<u8>) {
    while let Some(at) = memchr::memchr(b'^', text) {
        let len = caret_code(&text[at..]);
        out.extend_from_slice(&text[..at + usize::from(len == 0)]);
        text = &text[at + len.max(1)..];
    }
    out.extend_from_slice(text);
}

/// `text` without the caret codes at its two ends. Those within are text like any other.
pub(super) fn trim_carets(mut text: &[u8]) -> &[u8] {
    while caret_code(text) > 0 {
        text = &text[caret_code(text)..];
    }
    while text.ends_any(&["m", "K"])
        && let Some(at) =
            text.iter().rev().take(24).position(|&b| b == b'^').map(|back| text.len() - 1 - back)
        && caret_code(&text[at..]) == text.len() - at
    {
        text = &text[..at];
    }
    text
}

#[inline]
fn caret_code(text: &[u8]) -> usize {
    let Some(body) = text.after("^[[") else { return 0 };
    match body.split_while(|b| (b'0'..=b';').contains(&b)) {
        (parameters, [b'm' | b'K', ..]) => parameters.len() + 4,
        _ => 0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn resolved(raw: &str) -> String {
        let mut out = Vec::new();
        resolve(raw.as_bytes(), &mut out);
        String::from_utf8(out).unwrap()
    }

    #[test]
    fn colour_links_and_line_ends_go() {
        assert_eq!(resolved("\x1b[1;31merror\x1b(B\x1b[m: x\r\r"), "error: x");
        assert_eq!(resolved("see \x1b]8;;file:a\x1b\\a.rs\x1b]8;;\x07"), "see a.rs");
        assert_eq!(resolved("cut \x1b[3"), "cut ");
    }

    #[test]
    fn progress_shows_its_last_state() {
        assert_eq!(resolved("\r# 1%\r## 50%\r### 100%\r"), "### 100%");
        assert_eq!(resolved("reading (1) a.js\x1b[2K\x1b[1Greading (2) errors.js\x1b[2K\x1b[1Gdone"), "done");
    }

    #[test]
    fn an_overwritten_error_stays() {
        assert_eq!(resolved("10%\rerror: disk 90% full\r20%\r30%"), "error: disk 90% full\n30%");
    }

    #[test]
    fn caret_codes_go_only_where_they_are_codes() {
        let mut out = Vec::new();
        strip_carets(b"^[[31m ^^^ a^[[0m^[[m '^[[:space:]]'", &mut out);
        assert_eq!(out, b" ^^^ a '^[[:space:]]'");
        assert_eq!(trim_carets(b"^[[31mE^[[0m x^[[0m^[[m"), b"E^[[0m x");
    }
}
