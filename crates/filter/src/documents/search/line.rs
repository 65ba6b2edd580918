//! Where the file's name ends in a line of search results.
//!
//! In doubt the longer name is taken. That may show one file as two, but never hides a file behind another's name.

use crate::text::{Text, place};

/// How the messages of searchers start, and of what runs in a pipeline with them.
const SPEAKERS: &str =
    "ERR ack ag bash egrep error fatal fgrep find git grep rg sh sort ugrep warning xargs zsh";

/// A line of the form `path:found`.
pub(super) struct Match<'a> {
    /// With any revision or drive before it.
    pub path: &'a [u8],
    /// The line number, if there is one, and the text.
    pub found: &'a [u8],
    /// It reads as a search result, even with nothing else to go by.
    pub is_likely: bool,
}

pub(super) fn parse(line: &[u8]) -> Option<Match<'_>> {
    let colons = || memchr::memchr_iter(b':', line);
    let first = colons().next().filter(|&at| at > 0 && !line[at + 1..].starts(":"))?;
    let is_first_a_file = has_extension(&line[..first]);
    let numbered = colons().find(|&at| is_line_number(line, at));
    let is_one_name = |&end: &usize| {
        let name = line.get(first + 1..end).unwrap_or_default();
        !is_first_a_file || !has_space(name) || has_extension(name) && !has_space(&name[..1])
    };
    // `REVISION:PATH:text` and `C:\PATH:text`.
    let second = colons().nth(1).filter(|&end| {
        let name = &line[first + 1..end];
        let is_word = !name.is_empty() && !has_space(name);
        if is_first_a_file { is_word && place::is_path(name) } else { is_word || has_extension(name) }
    });
    let numbered = numbered.filter(is_one_name);
    let end = numbered.or(second).unwrap_or(first);
    let (path, found) = (&line[..end], &line[end + 1..]);
    let (prefix, name) = if end == first { (&b""[..], path) } else { (&path[..first], &path[first + 1..]) };
    let is_plain = number(path).is_none_or(|(_, mark)| mark != b':')
        && !has_space(prefix)
        && !is_level(prefix)
        && !name.starts_any(&[" ", "\t", "//"]);
    let is_likely = is_plain
        && match (numbered.is_some(), has_space(name)) {
            (true, false) => !name.contains(&b'=') || has_extension(name),
            (false, false) => {
                place::is_path(path) && (prefix.is_empty() || has_folder(path) || is_first_a_file)
            }
            (true, true) => !name.contains(&b':') && (has_extension(name) || has_folder(name.first_word())),
            (false, true) => has_extension(name) && has_folder(name.first_word()),
        };
    Some(Match { path, found, is_likely })
}

/// What a searcher, or a program around it, says of a failure of its own.
pub(super) fn message(line: &[u8]) -> Option<&[u8]> {
    let (path, rest) = line.split_while(|b| b != b':');
    let name = path
        .rsplit(|&b| b == b'/')
        .next()
        .filter(|name| name.len() == path.len() || path.starts("/") && path.has("bin/"));
    let is_speaker = name.is_some_and(|name| SPEAKERS.split(' ').any(|speaker| name.is(speaker)));
    if is_speaker && rest.starts(": ") {
        return (!line.ends("binary file matches")).then_some(line);
    }
    // Where a searcher buffers its results, its error lands in the middle of one.
    let at = line.index_of("grep: ").filter(|&at| at > 0 && !b" \t\"'`".contains(&line[at - 1]))?;
    line.ends_any(&["No such file or directory", "Permission denied", "Operation not permitted"])
        .then_some(&line[at..])
}

/// Whether it may be `path-12-text`, as `-C` prints.
pub(super) fn may_be_context(line: &[u8]) -> bool {
    let is_numbered = |&dash: &usize| line[dash + 1..].after_number().is_some_and(|rest| rest.starts("-"));
    let is_path = |path: &[u8]| place::is_path(path) || has_folder(path) && !has_space(path);
    memchr::memchr_iter(b'-', line).filter(is_numbered).any(|dash| is_path(&line[..dash]))
}

/// The line number at the start of `text`, and the `:` or `-` after it.
pub(super) fn number(text: &[u8]) -> Option<(u64, u8)> {
    let (digits, rest) = text.split_while(|b| b.is_ascii_digit());
    let mark = *rest.first().filter(|mark| b":-".contains(mark) && (1..19).contains(&digits.len()))?;
    Some((digits.iter().fold(0, |number, digit| 10 * number + u64::from(digit - b'0')), mark))
}

/// Whether `:12:` stands at `colon`, and not as part of a time of day.
fn is_line_number(line: &[u8], colon: usize) -> bool {
    let is_clock = matches!(
        line[colon.saturating_sub(1)..],
        [b'0'..=b'9', b':', b'0'..=b'5', b'0'..=b'9', b':', b'0'..=b'6', b'0'..=b'9', ..]
    );
    !is_clock && !line[colon + 1..].starts("0") && matches!(number(&line[colon + 1..]), Some((_, b':')))
}

/// Loggers write `INFO:app.py:12:text`.
fn is_level(word: &[u8]) -> bool {
    ["trace", "debug", "info", "warn", "warning", "error", "critical", "fatal"]
        .iter()
        .any(|level| word.eq_ignore_ascii_case(level.as_bytes()))
}

fn has_extension(name: &[u8]) -> bool {
    let extension = memchr::memrchr(b'.', name).map_or(&b""[..], |dot| &name[dot + 1..]);
    extension.len() <= 10
        && extension.iter().all(u8::is_ascii_alphanumeric)
        && extension.iter().any(u8::is_ascii_alphabetic)
}

fn has_folder(name: &[u8]) -> bool {
    memchr::memchr2(b'/', b'\\', name).is_some()
}

fn has_space(text: &[u8]) -> bool {
    memchr::memchr2(b' ', b'\t', text).is_some()
}
