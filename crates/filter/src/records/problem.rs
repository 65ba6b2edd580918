//! What a record says: its test, its code, its message and its place.

use super::{Kind, Part, Row, View, Window};
use crate::text::place::{self, Spot};
use crate::text::words::{self, Sense};
use crate::text::{Text, number};

/// The fields of a failure, a finding or a warning, lent from the window.
pub(crate) struct Problem<'a> {
    pub name: Option<&'a [u8]>,
    pub code: Option<&'a [u8]>,
    pub message: &'a [u8],
    pub place: Option<Spot<'a>>,
}

impl<'a> Problem<'a> {
    /// For a record that has been trimmed, which settles the rows that stand for it.
    pub fn of(window: &'a Window, id: u32) -> Problem<'a> {
        let record = &window.records[id as usize];
        let rows = || window.rows_in(id);
        let head = rows().next().map_or(&[][..], |row| window.words(row));
        let is_named = record.is_titled || record.name != 0 && record.kind == Kind::Failure;
        let told = || {
            let is_told = |row: &&Row| matches!(row.part, Part::Value | Part::Detail | Part::Follower);
            // RSpec gives the statement that failed before what went wrong.
            let headline = rows()
                .skip_while(|row| row.view != View::Headline)
                .find(|row| !window.words(row).starts("Failure/Error: "));
            let row = headline.or_else(|| rows().find(is_told));
            row.map_or(&[][..], |row| without_margin(window.words(row)))
        };
        let (name, text) = match head.index_of(" - ") {
            Some(at) if is_named && !record.is_titled => (Some(test_name(&head[..at])), &head[at + 3..]),
            _ if is_named => (Some(test_name(head)), told()),
            _ if head.starts("File \"") || head.ends("(most recent call last):") => (None, told()),
            _ => (None, head),
        };
        let (code, message) = split_code(without_place(text));
        let message = if message.is_empty() { told() } else { message };
        Problem { name, code, message, place: place_of(window, id, head) }
    }
}

/// Notes whether a record that has ended is bare, and whether it explains a failure.
pub(super) fn describe(window: &mut Window, id: u32) {
    let (record, rows) = (&window.records[id as usize], || window.rows_in(id));
    let is_bare = rows().all(|row| matches!(row.part, Part::Head | Part::Boilerplate));
    let has_place = || {
        let head = window.words(window.head(id));
        rows().any(|row| matches!(row.part, Part::Place | Part::Frame(_)))
            || without_place(head).len() < head.len()
            || place::find(head).is_some()
    };
    let tells = |row: &Row| {
        let text = window.words(row);
        row.part == Part::Value
            || matches!(row.part, Part::Message | Part::Output)
                && (words::has_alarm(text) || place::find(text).is_some())
    };
    let explains = record.kind == Kind::Failure
        && (has_place() || if record.is_titled { rows().any(tells) } else { record.name != 0 });
    let record = &mut window.records[id as usize];
    (record.is_bare, record.explains) = (is_bare, explains);
}

/// For a test or a trace, this is the deepest frame in the project's own code.
fn place_of<'a>(window: &'a Window, id: u32, head: &'a [u8]) -> Option<Spot<'a>> {
    let record = &window.records[id as usize];
    let rows = || window.rows_in(id);
    let find = |row: &Row| place::find(window.words(row));
    let is_own = |spot: &Spot| !place::is_library(spot.path);
    let in_frames = || {
        let is_last = rows().any(|row| matches!(row.part, Part::Frame(frame) if frame.is_innermost_last));
        let own = rows().filter(|row| matches!(row.part, Part::Frame(frame) if !frame.is_library));
        if is_last { own.rev().find_map(find) } else { own.filter_map(find).next() }
    };
    // eslint and stylelint give the file on an earlier line.
    let under_heading = || {
        let (line, rest) = number(head)?;
        let heading = window.records.get(record.heading as usize)?;
        let path = window.words(window.rows.get(heading.rows.start as usize)?);
        Some(Spot { path, line, column: Some(number(rest.after(":")?)?.0) })
    };
    let in_head = place::find(head).filter(|_| !head.starts("File \""));
    let stated =
        rows().find(|row| row.part == Part::Place).and_then(find).filter(|_| place::leading(head).is_none());
    // TAP gives where a test starts, and its trace where it failed.
    let is_start = || rows().any(|row| row.part == Part::Place && window.words(row).starts("location: "));
    let stated = stated.filter(|_| !is_start() || in_frames().is_none()).or(in_head).or_else(under_heading);
    let is_told = |row: &&Row| matches!(row.part, Part::Head | Part::Message | Part::Value | Part::Detail);
    let in_text = || rows().filter(is_told).filter_map(find).find(is_own);
    stated.filter(is_own).or_else(in_frames).or(stated).or_else(in_text)
}

/// A line without the `E`, bar or `#` that a runner puts beside it.
pub(crate) fn without_margin(text: &[u8]) -> &[u8] {
    ["E ", "| ", "│ ", "# "].iter().find_map(|margin| text.after(margin)).unwrap_or(text).trim_ascii_start()
}

/// A message without the place that stands in its first or second word.
pub(crate) fn without_place(text: &[u8]) -> &[u8] {
    let after_column =
        || text.after_number()?.after(":")?.after_number().filter(|rest| rest.starts_any(&[" ", ": "]));
    let after_place = |text| place::leading(text).map(|place| place.rest);
    let rest = after_place(text).or_else(after_column).or_else(|| after_place(text.past(" ")?));
    rest.map_or(text, |rest| rest.split_while(|b| b": -".contains(&b)).1)
}

/// A message's code, and the rest of it without its level.
pub(crate) fn split_code(text: &[u8]) -> (Option<&[u8]>, &[u8]) {
    let is_mark = |b: u8| !b.is_ascii() || b" :[]#-".contains(&b);
    let is_marked = text.starts_any(&["✖ ", "⚠ "]);
    let (level, rest) = text.split_while(is_mark).1.split_while(|b| b.is_ascii_alphabetic());
    let has_level = matches!(words::sense(level), Sense::Error | Sense::Warning)
        && (words::after_code(rest).starts_any(&[":", "]", "  "]) || level[1].is_ascii_uppercase());
    let text = if has_level { rest.split_while(|b| b.is_ascii() && is_mark(b)).1 } else { text };
    let text = if is_marked { text.split_while(is_mark).1 } else { text };
    // The name of a lint may stand in brackets after the level.
    if let (lint @ [_, ..], [b']', rest @ ..]) = text.split_while(|b| b.is_ascii_lowercase() || b == b'-') {
        return (Some(lint), rest.split_while(|b| b" :".contains(&b)).1);
    }
    let (letters, rest) = text.split_while(|b| b.is_ascii_uppercase());
    let (digits, rest) = rest.split_while(|b| b.is_ascii_digit());
    if (1..=5).contains(&letters.len()) && digits.len() >= 3 && rest.starts_any(&[" ", ":", "]"]) {
        let code = &text[..letters.len() + digits.len()];
        return (Some(code), rest.after(" [*]").unwrap_or(rest).split_while(|b| b" :]".contains(&b)).1);
    }
    let (message, last) = text.split_at(memchr::memrchr(b' ', text).map_or(0, |at| at + 1));
    let code = match last {
        [b'[', code @ .., b']'] if is_rule(code) => code,
        _ if message.ends("  ") && (has_level || is_marked) => last,
        _ => return (None, text),
    };
    (Some(code), message.trim_ascii_end())
}

/// Whether a word in brackets after a message names a rule, as `-Wunused`, `no-any-return` and `SC2086` do.
fn is_rule(word: &[u8]) -> bool {
    let is_numbered =
        matches!(word, [b'A'..=b'Z', .., b'0'..=b'9']) && word.iter().all(u8::is_ascii_alphanumeric);
    is_numbered || matches!(word, [b'a'..=b'z' | b'-', ..]) && !word.is_any(&["recovered", "n/a"])
}

/// A test's name, without the marks, verdicts and times around it.
pub(crate) fn test_name(head: &[u8]) -> &[u8] {
    const VERDICTS: &[&str] =
        &["FAIL", "FAILED", "Failed", "ERROR", "ERROR at setup of", "not ok", "test", "fail"];
    let is_mark = |b: &u8| b" _-=*:[]).!<\t".contains(b);
    let mut name = head;
    if let Some(rest) = name.after_number().or_else(|| name.split_while(|b| !b.is_ascii()).1.after(" ")) {
        name = if rest.starts(")") || !name[0].is_ascii() { rest } else { name };
    }
    name = name.split_while(|b| is_mark(&b) || b == b'(').1;
    if let Some(rest) = VERDICTS
        .iter()
        .rev()
        .find_map(|word| name.after(word).filter(|rest| rest.starts_any(&[" ", ":", "]", ")"])))
    {
        let rest = rest.split_while(|b| is_mark(&b) && b != b'_').1;
        name = rest
            .after_number()
            .filter(|_| name.starts("not ok"))
            .map_or(rest, |rest| rest.split_while(|b| is_mark(&b)).1);
    }
    // nextest gives the time and a count first.
    if let Some(rest) = name.past("s] ").filter(|_| name[0].is_ascii_digit() && name.first_word().ends("s]"))
    {
        name = rest.after("(").and_then(|rest| rest.past(") ")).unwrap_or(rest);
    }
    let ends =
        [" ... ", " stdout ----", " *** ", " <<< ", " -- Time", "  Time elapsed", " __", " ⎯", " FAILED"];
    name = &name[..ends.iter().filter_map(|end| name.index_of(end)).min().unwrap_or(name.len())];
    let is_time = |word: &[u8]| {
        word.starts("(") && word.ends("s)") || !head[0].is_ascii() && word.after_number() == Some(b"ms")
    };
    let time = memchr::memrchr(b' ', name).filter(|&at| is_time(&name[at + 1..]));
    let name = name[..time.unwrap_or(name.len())].trim_ascii();
    Some(name.strip_suffix(b":").or(name.strip_suffix(b" _")).unwrap_or(name))
        .filter(|name| !name.is_empty())
        .unwrap_or(head)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_loses_what_its_runner_puts_around_it() {
        for (head, name) in [
            ("---- tax::rounds stdout ----", "tax::rounds"),
            ("____ Cart.test_sum[1-2] ____", "Cart.test_sum[1-2]"),
            ("test tax::rounds ... FAILED", "tax::rounds"),
            ("--- FAIL: TestTax (0.01s)", "TestTax"),
            ("not ok 12 - rounds the tax", "rounds the tax"),
            ("3) Cart rounds the tax:", "Cart rounds the tax"),
            ("● cart › rounds", "cart › rounds"),
            ("× rounds the tax 12ms", "rounds the tax"),
            ("[  FAILED  ] Cart.Sum", "Cart.Sum"),
        ] {
            assert_eq!(test_name(head.as_bytes()), name.as_bytes(), "{head}");
        }
    }

    #[test]
    fn a_message_loses_its_place_level_and_code() {
        for (text, code, message) in [
            ("a.ts(1,2): error TS2304: no name", "TS2304", "no name"),
            ("error[E0308]: mismatched types", "E0308", "mismatched types"),
            ("a.c:1:2: warning: unused x [-Wunused]", "-Wunused", "unused x"),
            ("3:1  warning  Unexpected var  no-var", "no-var", "Unexpected var"),
            ("C408 [*] Needless call", "C408", "Needless call"),
        ] {
            assert_eq!(
                split_code(without_place(text.as_bytes())),
                (Some(code.as_bytes()), message.as_bytes())
            );
        }
    }
}
