//! Tells an agent how far a slow command has come. Its client may kill it at a time limit, with all that is held.

use std::time::{Duration, Instant};

use bstr::ByteSlice;

use crate::sys::term;

/// Each later milestone comes at twice the time, and so just before the usual limits of 15, 30, 60 and 120 seconds.
const FIRST_AT: Duration = Duration::from_millis(3500);
/// How much of the end of the input and of the output is held.
const TAIL_BYTES: usize = 1024;
const QUOTED_CHARACTERS: usize = 80;

pub struct Milestones {
    began: Instant,
    next_at: Duration,
    input: Vec<u8>,
    output: Vec<u8>,
    /// Input has come since the last milestone.
    has_news: bool,
    /// The reader has been given the recall command.
    pub has_named_copy: bool,
}

impl Milestones {
    pub fn new() -> Milestones {
        Milestones {
            began: Instant::now(),
            next_at: FIRST_AT,
            input: Vec::new(),
            output: Vec::new(),
            has_news: false,
            has_named_copy: false,
        }
    }

    pub fn note_input(&mut self, input: &[u8]) {
        keep_tail(&mut self.input, input);
        self.has_news = true;
    }

    pub fn note_output(&mut self, output: &[u8]) {
        keep_tail(&mut self.output, output);
        self.has_named_copy = self.has_named_copy || output.contains_str("[... to see all so far");
    }

    pub fn due(&self) -> Option<Instant> {
        self.has_news.then(|| self.began + self.next_at)
    }

    /// The marker for an input of this many `lines`, unless the reader has its latest line.
    pub fn take(&mut self, lines: u64, now: Instant) -> Option<String> {
        let elapsed = now - self.began;
        while self.next_at <= elapsed {
            self.next_at *= 2;
        }
        self.has_news = false;
        let input = term::without_codes(&self.input);
        let latest = input
            .rsplit(|byte| b"\r\n".contains(byte))
            .map(<[u8]>::trim_ascii)
            .find(|line| !line.is_empty())?;
        let output = term::without_codes(&self.output);
        if output.trim_ascii_end().ends_with(latest) {
            return None;
        }
        let quotable = |c| match c {
            '[' => '(',
            ']' => ')',
            '\t' => ' ',
            c => c,
        };
        let quoted: String = latest.chars().take(QUOTED_CHARACTERS).map(quotable).collect();
        let line_feed = if output.last().is_some_and(|&last| last != b'\n') { "\n" } else { "" };
        Some(format!(
            "{line_feed}[... after {} s, line {lines}: {}]\n",
            elapsed.as_secs(),
            term::safe(&quoted)
        ))
    }
}

fn keep_tail(tail: &mut Vec<u8>, more: &[u8]) {
    tail.extend_from_slice(&more[more.len().saturating_sub(TAIL_BYTES)..]);
    tail.drain(..tail.len().saturating_sub(TAIL_BYTES));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_milestone_comes_at_twice_the_time_and_quotes_the_latest_line() {
        let mut milestones = Milestones::new();
        let mut markers = Vec::new();
        for line in 1..=3 {
            assert_eq!(milestones.due(), None);
            milestones.note_input(format!("\x1b[32m[{line}/9]").as_bytes());
            milestones.note_input(b"\x1b[0m\tok\n\n");
            markers.extend(milestones.take(line, milestones.due().unwrap()));
        }
        assert_eq!(
            markers.concat(),
            "[... after 3 s, line 1: (1/9) ok]\n[... after 7 s, line 2: (2/9) ok]\n[... after 14 s, line 3: (3/9) ok]\n"
        );
    }

    #[test]
    fn a_milestone_repeats_nothing_and_has_a_line_of_its_own() {
        let after = |output: &str| {
            let mut milestones = Milestones::new();
            milestones.note_input(b"a\nb .. ");
            milestones.note_output(output.as_bytes());
            milestones.take(2, milestones.due().unwrap())
        };
        assert_eq!(after("a\nb .. "), None);
        assert_eq!(after("a\nb .").unwrap(), "\n[... after 3 s, line 2: b ..]\n");
    }
}
