//! Writing for people: colour, bars, numbers, and text that cannot drive the terminal.

use std::borrow::Cow;
use std::env;
use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

use anyhow::Context;
use bstr::ByteSlice;
use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::Errno;

/// Standard output, unbuffered. A write that would block waits and tries again.
pub struct Stdout;

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let stdout = rustix::stdio::stdout();
        loop {
            match rustix::io::write(stdout, bytes) {
                Err(Errno::AGAIN) => poll(&mut [PollFd::new(&stdout, PollFlags::OUT)], None)?,
                written => return Ok(written?),
            };
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Writes to standard output. A reader that has gone away is not an error.
pub fn print(text: impl AsRef<[u8]>) -> anyhow::Result<()> {
    unless_closed(Stdout.write_all(text.as_ref()))
}

/// Prints a report's `--json` form.
pub fn print_json(report: &impl serde::Serialize) -> anyhow::Result<()> {
    print(safe_json(&serde_json::to_string_pretty(report)?) + "\n")
}

/// JSON escapes only the first 32 control characters. This escapes the others.
pub fn safe_json(json: &str) -> String {
    let mut text = String::with_capacity(json.len() + 1);
    for c in json.chars() {
        if c != '\n' && drives(c) { text += &format!("\\u{:04x}", u32::from(c)) } else { text.push(c) }
    }
    text
}

/// The outcome of writing to standard output, where a closed pipe counts as success.
pub fn unless_closed(written: io::Result<()>) -> anyhow::Result<()> {
    match written {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write the output"),
    }
}

/// Prints `squeeze: MESSAGE` on standard error, as one safe line. An error shows its causes.
pub fn warn(message: impl Display) {
    let line = format!("squeeze: {}\n", safe(&format!("{message:#}")));
    let _ = io::stderr().write_all(line.as_bytes());
}

/// `text` on one line, with control characters and changes of direction written as escapes.
pub fn safe(text: &str) -> Cow<'_, str> {
    if !text.contains(drives) {
        return text.into();
    }
    text.chars().map(|c| if drives(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}

/// As [`safe`], for a line of a text: it keeps its tabs, and ends in one line feed.
pub fn safe_line(line: &str) -> String {
    line.trim_end_matches(['\n', '\r']).split('\t').map(safe).collect::<Vec<_>>().join("\t") + "\n"
}

fn drives(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `line` without its colour codes and other control sequences.
pub fn without_codes(line: &[u8]) -> Cow<'_, [u8]> {
    if memchr::memchr(0x1b, line).is_none() {
        return line.into();
    }
    let mut pieces = line.split_str("\x1b[");
    let mut plain = pieces.next().unwrap_or_default().to_vec();
    for piece in pieces {
        plain.extend(piece.iter().skip_while(|byte| (b' '..=b'?').contains(byte)).skip(1));
    }
    plain.into()
}

/// A way to set text off. The values are the terminal's codes.
#[derive(Clone, Copy)]
pub enum Style {
    Bold = 1,
    Dim = 2,
    Red = 31,
    Green = 32,
    Yellow = 33,
    Cyan = 36,
}

/// Whether to use colour. The default is none.
#[derive(Clone, Copy, Default)]
pub struct Colour(bool);

impl Colour {
    /// Colour if standard output is a terminal that has it, and `NO_COLOR` does not forbid it.
    pub fn for_stdout() -> Colour {
        let forbidden = env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
        Colour(!forbidden && is_capable(io::stdout()))
    }

    /// `text` in `style`. Pad it first: the codes have no width.
    pub fn paint(self, style: Style, text: impl Display) -> String {
        if self.0 { format!("\x1b[{}m{text}\x1b[0m", style as u8) } else { text.to_string() }
    }
}

/// Whether `stream` is a terminal that understands escape codes.
pub fn is_capable(stream: impl IsTerminal) -> bool {
    stream.is_terminal() && env::var_os("TERM").is_none_or(|name| name != "dumb")
}

/// The width of the terminal on standard output, or 0 if it has none.
pub fn columns() -> usize {
    rustix::termios::tcgetwinsize(io::stdout()).map_or(0, |size| size.ws_col.into())
}

/// A bar `width` columns wide, filled to `part` of `whole`.
pub fn bar(part: u64, whole: u64, width: usize) -> String {
    let filled = (part.min(whole) as f64 / whole.max(1) as f64 * width as f64).round() as usize;
    "█".repeat(filled) + &"░".repeat(width - filled)
}

/// A whole number with commas between its thousands.
pub fn grouped(number: impl Display) -> String {
    let mut text = number.to_string();
    let first_digit = usize::from(text.starts_with('-'));
    for at in (first_digit + 1..text.len().saturating_sub(2)).rev().step_by(3) {
        text.insert(at, ',');
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_become_escapes() {
        assert_eq!(safe("é\x1b[2J\n\u{9b}\u{202e}"), r"é\u{1b}[2J\n\u{9b}\u{202e}");
    }

    #[test]
    fn a_bar_keeps_its_width() {
        assert_eq!([bar(0, 0, 4), bar(1, 2, 4), bar(9, 2, 4)], ["░░░░", "██░░", "████"]);
    }

    #[test]
    fn thousands_are_grouped() {
        assert_eq!(
            [0, -999, 1000, -123_456, 1_234_567].map(grouped),
            ["0", "-999", "1,000", "-123,456", "1,234,567"]
        );
    }
}
