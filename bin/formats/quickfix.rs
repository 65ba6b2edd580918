//! `PATH:LINE:COLUMN: MESSAGE`, which editors read as a compiler's output.

use squeeze::Problem;

use super::{End, Layout, counted, description, is_error, level, place};
use crate::runner::Runner;
use crate::sys::term;

pub struct Quickfix {
    runner: Option<Runner>,
    has_written_error: bool,
}

impl Quickfix {
    pub fn new() -> Quickfix {
        Quickfix { runner: Runner::current(), has_written_error: false }
    }
}

impl Layout for Quickfix {
    fn problem(&mut self, problem: Problem, out: &mut Vec<u8>) {
        let Some(place) = place(&problem) else { return };
        self.has_written_error |= is_error(&problem);
        let message = description(&problem).replace('\n', " | ").replace('\t', " ");
        let message = without_places(&message, problem.column.is_some());
        let mut line = Vec::from(&*term::safe(&format!("{place}: {}: {message}", level(&problem))));
        self.runner.iter().for_each(|runner| runner.quote(&mut line));
        out.extend(line.into_iter().chain([b'\n']));
    }

    /// An empty list must not pass for a success.
    fn end(&mut self, end: &End, _: &mut Vec<u8>) {
        if end.errors > 0 && !self.has_written_error {
            let how = end.recall.as_ref().map(|recall| format!("; see: squeeze show {} --errors", recall.id));
            term::warn(format_args!(
                "{} with no place{}",
                counted(end.errors, "error"),
                how.unwrap_or_default()
            ));
        }
    }
}

/// Puts a space before each colon that would make Vim take a place from the message instead of the line's start.
///
/// It tries `"FILE" 12: ` first, and `FILE:12:5:` and `FILE(12):` before a place that has no column.
fn without_places(message: &str, has_column: bool) -> String {
    fn before_number(text: &str) -> Option<&str> {
        Some(text.trim_end_matches(|c: char| c.is_ascii_digit())).filter(|rest| rest.len() < text.len())
    }
    let ends_in_column = |text| before_number(before_number(text)?.strip_suffix(':')?)?.strip_suffix(':');
    let ends_in_brackets = |text| before_number(str::strip_suffix(text, ')')?)?.strip_suffix('(');
    let mut plain = String::new();
    for (at, c) in message.char_indices() {
        let before = &message[..at];
        let is_quoted =
            || message[at..].starts_with(": ") && before_number(before).is_some() && before.contains('"');
        if c == ':'
            && (is_quoted() || !has_column && ends_in_column(before).or(ends_in_brackets(before)).is_some())
        {
            plain.push(' ');
        }
        plain.push(c);
    }
    plain
}
