//! Colour codes and redraws.

use std::borrow::Cow;
use std::ops::Range;

use crate::text::{Text, simd, words};

pub(super) const ESC: u8 = 0x1b;
pub(crate) const BOM: &[u8] = b"\xef\xbb\xbf";

/// `raw` without colour codes and redraws.
pub(crate) fn uncoloured(raw: &[u8]) -> Cow<'_, [u8]> {
    if !raw.contains(&ESC) {
        return Cow::Borrowed(raw);
    }
    let mut text = Vec::new();
    resolve(raw, &mut text);
    Cow::Owned(text)
}

/// Appends `raw` without its escape sequences, and without progress that was drawn over.
///
/// Text that a carriage return overwrites but that does not look like progress stays, on a line of
/// its own: it may be an error, or the file may end its lines that way.
pub(super) fn resolve(raw: &[u8], out: &mut Vec<u8>) {
    let start = out.len();
    strip_colours(raw, "\x1b[", out);
    if memchr::memchr2(ESC, b'\r', &out[start..]).is_some() {
        draw(&out.split_off(start), out);
    }
}

/// Appends `text` without the colour codes that start with `opening`. `gh` prints the escape byte as `^[`.
#[inline(always)]
pub(super) fn strip_colours(text: &[u8], opening: &str, out: &mut Vec<u8>) {
    let mut done = 0;
    for at in simd::positions(text, |bytes| simd::equal(bytes, opening.as_bytes()[0])) {
        if let len @ 1.. = colour_code(&text[at..], opening) {
            if at > done {
                out.extend_from_slice(&text[done..at]);
            }
            done = at + len;
        }
    }
    out.extend_from_slice(&text[done..]);
}

/// What follows the colour codes that `text` starts with.
#[inline]
pub(crate) fn after_colours(mut text: &[u8]) -> &[u8] {
    while let len @ 1.. = colour_code(text, "\x1b[") {
        text = &text[len..];
    }
    text
}

/// Follows the moves of the cursor.
fn draw(raw: &[u8], out: &mut Vec<u8>) {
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
        if effect == Effect::Forward && !out[current..].ends(" ") {
            out.push(b' ');
        }
        let is_drawn_over = matches!(effect, Effect::Return | Effect::Erase);
        if is_drawn_over && rest.starts("\x1b[0K") {
            out.truncate(current + without_mark(&out[current..]).len());
        }
        if is_drawn_over && out.len() > current {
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

/// Travis and GitLab print marks for their own viewers, and erase them at once.
fn without_mark(text: &[u8]) -> &[u8] {
    let marks = ["travis_time:", "travis_fold:", "section_start:", "section_end:"];
    &text[..marks.iter().find_map(|mark| text.index_of(mark)).unwrap_or(text.len())]
}

fn is_progress(old: &[u8], new: &[u8], erased: bool) -> bool {
    // A line with a time of day and no share of the work is a log's, in a file that ends its lines this way.
    if !erased
        && has_clock(old)
        && !old.has_any(&["%", "/s", "ETA", "eta ", "--:--"])
        && old.tokens().count() > 3
    {
        return false;
    }
    if old.len() == new.len()
        && old.iter().zip(new).all(|(a, b)| a == b || !a.is_ascii_alphabetic() && !b.is_ascii_alphabetic())
        && !old.ends(";")
    {
        return true;
    }
    let letters = |text| words::spans(text).map(move |span| &text[span]);
    let (old, new) = (old.trim_ascii(), new.trim_ascii());
    let is_counting = old.iter().any(u8::is_ascii_digit) && letters(old).next() == letters(new).next();
    old.len() <= 4
        || memchr::memmem::find(new, old).is_some()
        || letters(old).eq(letters(new)) && !old.ends(";")
        || (erased || is_counting || old.contains(&b'%')) && !words::has_alarm(old)
}

fn has_clock(text: &[u8]) -> bool {
    let is_clock = |at| matches!(text[at..], [b':', b'0'..=b'5', _, b':', b'0'..=b'5', b'0'..=b'9', ..]);
    memchr::memchr_iter(b':', text.head(48)).any(is_clock)
}

#[derive(PartialEq)]
enum Effect {
    None,
    /// The cursor goes back to the first column.
    Return,
    /// The cursor moves right, which leaves a space.
    Forward,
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
                (_, Some(b'C' | b'G')) => Effect::Forward,
                (b"2", Some(b'K')) => Effect::Erase,
                _ => Effect::None,
            };
            let is_final = rest.first().is_some_and(|b| (0x40..0x7f).contains(b));
            (2 + parameters.len() + usize::from(is_final), effect)
        }
        [_, b']' | b'_', body @ ..] => match memchr::memchr2(0x07, ESC, body) {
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

/// What lies between the caret codes at the two ends of `text`. Those within are text like any other.
pub(super) fn within_carets(mut text: &[u8]) -> Range<usize> {
    let len = text.len();
    while caret_code(text) > 0 {
        text = &text[caret_code(text)..];
    }
    let start = len - text.len();
    while text.ends_any(&["m", "K"])
        && let Some(at) =
            text.iter().rev().take(24).position(|&b| b == b'^').map(|back| text.len() - 1 - back)
        && caret_code(&text[at..]) == text.len() - at
    {
        text = &text[..at];
    }
    start..start + text.len()
}

fn caret_code(text: &[u8]) -> usize {
    colour_code(text, "^[[")
}

/// The length of the colour code that `text` starts with, or 0. In `gh`'s spelling, erasing counts as one too.
#[inline(always)]
fn colour_code(text: &[u8], opening: &str) -> usize {
    let Some(body) = text.after(opening) else { return 0 };
    match body.split_while(|b| (b'0'..=b';').contains(&b)) {
        (parameters, [last, ..]) if *last == b'm' || *last == b'K' && opening.starts_with('^') => {
            opening.len() + parameters.len() + 1
        }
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
    fn a_cursor_move_between_words_is_a_space() {
        assert_eq!(resolved("no\x1b[1Csuch\x1b[20Gfile \x1b[Chere"), "no such file here");
    }

    #[test]
    fn a_runners_marks_go_and_the_text_before_them_stays() {
        assert_eq!(resolved("travis_fold:start:a\r\x1b[0Ktravis_time:start:1\r\x1b[0K$ make\r"), "$ make");
        assert_eq!(resolved("no line feedsection_end:12:test\r\x1b[0K"), "no line feed");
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
        let mut text = Vec::new();
        strip_colours(b"^[[31m ^^^ a^[[0m^[[m '^[[:space:]]'", "^[[", &mut text);
        assert_eq!(text, b" ^^^ a '^[[:space:]]'");
        assert_eq!(within_carets(b"^[[31mE^[[0m x^[[0m^[[m"), 6..14);
    }
}
