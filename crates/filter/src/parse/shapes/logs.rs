//! Logged lines: those with a time or a level, as text, logfmt or JSON.

use super::shape::Shape;
use super::signs::Signs;
use super::status;
use crate::text::content::is_row;
use crate::text::words::{self, Sense};
use crate::text::{Text, number, simd};

/// A JSON line or a logfmt line. JSON without a level, a message or a status is data, and no record.
pub(super) fn structured(text: &[u8], signs: Signs) -> Option<Shape> {
    let is_json = text.starts("{\"") && text.ends("}");
    let level = if is_json {
        ["level\":", "Level\":", "\"severity\":", "\"levelname\":", "\"lvl\":", "\"@l\":"]
            .iter()
            .find_map(|key| text.past(key))
    } else {
        (signs.has_equals && text.head(160).has_any(&["level=", "lvl=", "at="])).then_some(())?;
        let mut pairs = text.tokens().take(6);
        Some(pairs.find_map(|pair| pair.after("level=").or(pair.after("lvl=")).or(pair.after("at=")))?)
    };
    let status = status::of_request(text);
    let is_timed = || text.has_any(&["time", "\"ts\"", "Time"]);
    if level.is_none()
        && !((status.is_some() || text.has_any(&["\"msg\":", "\"message\":", "\"event\":"])) && is_timed())
    {
        return None;
    }
    let level = level.unwrap_or_default().split_while(|b| b == b' ' || b == b'"').1;
    let level = match number(level) {
        Some((50.., _)) => Sense::Error,
        Some((40.., _)) => Sense::Warning,
        _ => words::sense(level.split_while(|b| b.is_ascii_alphabetic()).0),
    };
    Some(by_level(text, level, status))
}

/// A logged line in text: it has a clock or a request's status, or starts with a level below warnings.
pub(super) fn plain(text: &[u8], signs: Signs) -> Option<Shape> {
    let is_timed = signs.has_numbered && clock(text.head(100)).is_some() || has_numeric_time(text.head(100));
    let may_have_level = is_timed || signs.has_info || signs.has_level;
    let level = if may_have_level { level(text.head(140), is_timed) } else { Sense::None };
    let is_request = || signs.has_route && text.head(100).has_any(&["T /", "E /", "H /", "D /", "S /"]);
    let status =
        (is_timed || level == Sense::Info || is_request()).then(|| status::of_request(text)).flatten();
    let is_logged = match level {
        Sense::None => {
            status.is_some() && text.has(" /") || is_timed && !is_row(text) && is_message(after_clock(text))
        }
        Sense::Info => true,
        _ => is_timed,
    };
    is_logged.then(|| by_level(text, level, status))
}

/// Whether what follows a time is more than the rest of a date, or a file's size and name. An aligned size may have a unit.
fn is_message(text: &[u8]) -> bool {
    let is_number = |token: &[u8]| matches!(token.after_number(), Some([] | [b'.', ..]));
    let is_zone = |token: &[u8]| token.len() <= 4 && token.iter().all(u8::is_ascii_uppercase);
    let has_size = text.tokens().next().is_some_and(is_number);
    let names = usize::from(has_size) + usize::from(has_size && text.starts("  "));
    text.tokens().skip_while(|token| is_number(token) || is_zone(token)).nth(names).is_some()
}

/// What follows the line's clock, or all of it.
pub(crate) fn after_clock(text: &[u8]) -> &[u8] {
    clock(text.head(100))
        .map_or(text, |colon| text[colon..].split_while(|b| b.is_ascii_digit() || b":.,".contains(&b)).1)
}

fn by_level(text: &[u8], level: Sense, status: Option<u16>) -> Shape {
    match (level, status) {
        (Sense::Error, _) | (_, Some(500..)) => Shape::LoggedError,
        (Sense::Warning, _) | (_, Some(400..)) => Shape::LoggedAlarm,
        _ if words::has_alarm(text) => Shape::LoggedAlarm,
        _ => Shape::Logged,
    }
}

/// The first word that is set off as a level: in capitals or brackets, or next to the time.
fn level(head: &[u8], is_timed: bool) -> Sense {
    if let [letter @ (b'I' | b'W' | b'E' | b'F'), b'0' | b'1', b'0'..=b'9', _, _, b' ', ..] = head {
        return letter_level(*letter);
    }
    for (index, span) in words::spans(head).take(if is_timed { 12 } else { 2 }).enumerate() {
        let word = &head[span.clone()];
        let (before, after) = (&head[..span.start], &head[span.end..]);
        let sense = match word {
            [letter] if is_timed && index == 0 && before.ends(" ") && after.starts(" ") => {
                letter_level(*letter)
            }
            _ => words::sense(word),
        };
        let is_set_off = word.iter().all(u8::is_ascii_uppercase) && !after.starts("_") && !before.ends("_")
            || before.ends_any(&["[", ":", "<"]) && after.starts_any(&["]", ">"])
            || is_timed && (index == 0 || after.starts(":") && before.ends(" "));
        if is_set_off && matches!(sense, Sense::Error | Sense::Warning | Sense::Info) {
            return sense;
        }
    }
    Sense::None
}

/// glog and Android give a level as one letter.
fn letter_level(letter: u8) -> Sense {
    match letter {
        b'E' | b'F' => Sense::Error,
        b'W' => Sense::Warning,
        b'I' | b'D' | b'V' => Sense::Info,
        _ => Sense::None,
    }
}

/// Where the first colon of a clock with seconds is.
fn clock(head: &[u8]) -> Option<usize> {
    let is_clock = |&colon: &usize| {
        colon > 0
            && head[colon - 1].is_ascii_digit()
            && matches!(
                head[colon + 1..],
                [b'0'..=b'9', b'0'..=b'9', b':', b'0'..=b'9', ..] | [b'0'..=b'9', b':', b'0'..=b'9', ..]
            )
    };
    let colon = memchr::memchr_iter(b':', head).take(6).find(is_clock)?;
    // A key's bytes are written with colons too.
    let is_hex = head.len() > 16 && head.iter().all(|b| b.is_ascii_hexdigit() || *b == b':');
    (!is_hex && head[..colon].tokens().count() <= 6).then_some(colon)
}

/// A Unix time, or a date and a time of six digits each.
fn has_numeric_time(head: &[u8]) -> bool {
    let is_digits = |token: &[u8], len| token.len() == len && token.iter().all(u8::is_ascii_digit);
    let is_unix = |token: &[u8]| token.starts("1") && is_digits(token.split_while(|b| b != b'.').0, 10);
    let has_six_digits =
        || simd::runs(head, |bytes| simd::within(bytes, b'0', b'9')).any(|digits| digits.len() >= 6);
    matches!(head, [b'0'..=b'9' | b'-', ..])
        && has_six_digits()
        && (head.tokens().take(6).any(is_unix) || head.tokens().take(2).all(|token| is_digits(token, 6)))
        && head.iter().filter(|b| b.is_ascii_alphabetic()).count() > 8
}
