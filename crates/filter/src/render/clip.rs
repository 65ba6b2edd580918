//! Shortens a long line, with a marker at each cut.

use std::ops::Range;

use crate::guard;
use crate::render::marker::{self, MIN_CUT_BYTES};
use crate::text::{Text, char_start, count_lines, words};

/// About how many bytes stay of an error's line.
pub(crate) const ERROR: u16 = 900;
/// Of a summary.
pub(crate) const SUMMARY: u16 = 2000;
/// Of any other line.
pub(crate) const PLAIN: u16 = 320;
/// Of a line that only needs to be recognised.
pub(crate) const BRIEF: u16 = 160;
/// Of the texts that were drawn over each other in one line, this many stay at each end, and as many that state an error.
const DRAWINGS: usize = 12;

/// Appends `text`, clipped to about `limit` bytes. Returns whether anything was cut.
pub(crate) fn line(text: &[u8], limit: u16, out: &mut Vec<u8>) -> bool {
    beside(text, None, limit, out)
}

/// The same, and keeps the places where `text` starts and ends to differ from a line that is much like it.
pub(crate) fn beside(text: &[u8], other: Option<&[u8]>, limit: u16, out: &mut Vec<u8>) -> bool {
    let limit = usize::from(limit);
    if text.len() <= limit + MIN_CUT_BYTES {
        out.extend_from_slice(text);
        return false;
    }
    if text.contains(&b'\n') {
        return drawings(text, limit as u16, out);
    }
    let is_json = text.ends("}") && text.head(120).has("{\"");
    let mut kept = if is_json { telling_members(text, limit) } else { Vec::new() };
    if kept.is_empty() {
        kept = ends_and_alarm(text, limit);
    }
    kept.extend(other.into_iter().flat_map(|other| differences(text, other)));
    kept.sort_by_key(|range| range.start);
    let (mut at, mut is_cut) = (0, false);
    for range in kept.into_iter().chain(Some(text.len()..text.len())) {
        let start = char_start(text, range.start).max(at);
        let end = char_start(text, range.end).max(start);
        if start - at >= MIN_CUT_BYTES {
            marker::clip(out, (start - at) as u64);
            (at, is_cut) = (start, true);
        }
        out.extend_from_slice(&text[at..end]);
        at = end;
    }
    is_cut
}

/// Each drawing counts as a line of its own.
fn drawings(text: &[u8], limit: u16, out: &mut Vec<u8>) -> bool {
    let (count, mut errors, mut cut, mut is_cut) = (count_lines(text) as usize + 1, 0, 0, false);
    for (index, drawing) in text.split(|&b| b == b'\n').enumerate() {
        let is_error = errors < DRAWINGS && guard::rank(drawing.trim_ascii()).is_some();
        errors += usize::from(is_error);
        if !is_error && index >= DRAWINGS && index + DRAWINGS < count {
            cut += drawing.len() as u64 + 1;
            continue;
        } else if cut > 0 {
            marker::clip(out, std::mem::take(&mut cut));
            is_cut = true;
        }
        is_cut |= line(drawing, limit, out);
        out.extend((index + 1 < count).then_some(b'\n'));
    }
    is_cut
}

fn differences(text: &[u8], other: &[u8]) -> [Range<usize>; 2] {
    const AROUND: usize = 40;
    let first = text.iter().zip(other).take_while(|(a, b)| a == b).count();
    let last = text.len()
        - text.trim_ascii_end().iter().rev().zip(other.iter().rev()).take_while(|(a, b)| a == b).count();
    [first, last].map(|at| at.saturating_sub(AROUND)..text.len().min(at + AROUND))
}

/// The start, the text around the first word of trouble after it, and the end.
fn ends_and_alarm(text: &[u8], limit: usize) -> Vec<Range<usize>> {
    if limit < usize::from(BRIEF) {
        return std::iter::once(0..limit).collect();
    }
    let head = limit * 3 / 4;
    // An error that wraps others gives the root cause last.
    if let Some(cause) = memchr::memrchr_iter(b'y', &text[head..])
        .map(|y| head + y - 8)
        .find(|&at| text[at + 1..].starts("aused by"))
    {
        return vec![0..head, cause..text.len().min(cause + limit / 2), text.len() - limit / 4..text.len()];
    }
    let later = &text[head - 40..];
    let alarm = words::first_alarm(later.head(2048))
        .or_else(|| words::first_blunt_alarm(later))
        .map(|at| head - 40 + at);
    match alarm {
        Some(alarm) if !words::has_alarm(&text[..head - 40]) => {
            vec![
                0..head / 2,
                alarm.saturating_sub(60)..text.len().min(alarm + limit / 2),
                text.len() - limit / 8..text.len(),
            ]
        }
        Some(alarm) => vec![
            0..head,
            alarm.saturating_sub(30)..text.len().min(alarm + 120),
            text.len() - limit / 4..text.len(),
        ],
        None => vec![0..head, text.len() - limit / 4..text.len()],
    }
}

/// In a JSON line, the first members and those that say what happened. Long values keep their start.
fn telling_members(text: &[u8], limit: usize) -> Vec<Range<usize>> {
    const TELLING: &[&str] = &[
        "msg",
        "message",
        "rendered",
        "error",
        "err",
        "exception",
        "exc_info",
        "stack",
        "stack_trace",
        "stacktrace",
        "traceback",
        "level",
        "severity",
        "url",
        "path",
        "method",
        "status",
        "statusCode",
        "code",
        "event",
        "reason",
        "Output",
        "Test",
    ];
    let mut kept: Vec<_> = std::iter::once(0..0).collect();
    let (mut at, mut taken, mut seen) = (0, 0, Vec::new());
    while let Some(key) = string_at(text, at) {
        at = key.end;
        let Some(value) = text[at..].after(":").map(<[u8]>::trim_ascii_start) else { continue };
        let start = text.len() - value.len();
        let end = match value.first() {
            Some(b'"') => string_at(text, start).map_or(text.len(), |string| string.end),
            Some(b'{' | b'[') => continue,
            _ => start + value.split_while(|b| !b",}]".contains(&b)).0.len(),
        };
        let name = &text[key.start + 1..key.end - 1];
        let is_new = !seen.contains(&&text[start..end]) && !value.starts("null");
        if key.start < 60 && end < 120 {
            kept[0].end = end;
        } else if name.is_any(TELLING) && is_new && taken < limit {
            kept.extend([key.start..end.min(start + limit), end.saturating_sub(limit / 4).max(start)..end]);
            seen.push(&text[start..end]);
            taken += end - key.start;
        }
        at = end;
    }
    if kept.len() == 1 { Vec::new() } else { kept }
}

/// The next JSON string from `from` on, with its quotes.
fn string_at(text: &[u8], from: usize) -> Option<Range<usize>> {
    let start = from + memchr::memchr(b'"', &text[from..])?;
    let mut at = start + 1;
    loop {
        at += memchr::memchr2(b'"', b'\\', text.get(at..)?)?;
        if text[at] == b'"' {
            return Some(start..at + 1);
        }
        at += 2;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn clipped(text: &str) -> String {
        let mut out = Vec::new();
        line(text.as_bytes(), PLAIN, &mut out);
        String::from_utf8(out).unwrap()
    }

    #[test]
    fn an_error_in_the_middle_stays() {
        let out = clipped(&format!("start {} error: boom {} end", "한".repeat(9000), "é".repeat(9000)));
        assert!(
            out.starts_with("start ")
                && out.contains("error: boom")
                && out.ends_with(" end")
                && out.len() < 500,
            "{out}"
        );
    }

    #[test]
    fn a_json_line_keeps_what_happened() {
        let out = clipped(&format!(
            r#"{{"level":50,"headers":"{}","err":{{"message":"a \" b"}},"msg":"failed"}}"#,
            "x".repeat(900)
        ));
        assert_eq!(out, r#"{"level":50[... 921 bytes]"message":"a \" b"},"msg":"failed"}"#);
    }
}
