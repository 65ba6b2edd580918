//! A log's problems as data.

mod blocks;
mod finder;
mod gate;
mod go_events;
mod listed;
mod loose;
mod section;
mod wording;

use std::ops::RangeInclusive;

pub use blocks::{Failure, failures, stated_errors};
use finder::Finder;

use crate::options::Options;
use crate::records::Replay;

/// How bad a problem is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Severity {
    /// An error, or a test that failed.
    Error,
    /// A warning, or a linter's finding that has no level.
    Warning,
}

/// One occurrence of an error, a failed test or a warning. Its texts are the log's own, without colour.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Problem {
    /// How bad it is.
    pub severity: Severity,
    /// The test that failed.
    pub name: Option<String>,
    /// The compiler's or linter's code, such as `E0308` or `no-var`.
    pub code: Option<String>,
    /// What went wrong, and on further lines the values that were compared.
    pub message: String,
    /// The file, as the log prints it. For a test or a trace it is the deepest frame in the project's own code.
    pub path: Option<String>,
    /// The line in that file.
    pub line: Option<u64>,
    /// The column in that line.
    pub column: Option<u64>,
    /// Where it stands in the log, counted from 1.
    pub input_lines: RangeInclusive<u64>,
    /// The same for problems of one kind. Groups are numbered from 1, as they appear.
    pub group: u64,
    /// Whether the baseline has it too, if there is one.
    pub unchanged: Option<bool>,
}

/// A tool's own verdict or count.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// The line, without colour.
    pub text: String,
    /// Where it stands in the log, counted from 1.
    pub input_line: u64,
}

/// What [`Problems`] finds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// An error, a failed test or a warning.
    Problem(Problem),
    /// A tool's verdict or count.
    Summary(Summary),
}

/// Reads a log as a stream, in bounded memory, and gives each problem as soon as it is whole. Content, such as a diff,
/// a search or a source file, has none.
pub struct Problems {
    replay: Replay,
    finder: Finder,
    has_failed: bool,
    is_mid_line: bool,
}

impl Problems {
    /// Of the options, only the type and the baseline count.
    pub fn new(options: &Options) -> Problems {
        Problems {
            replay: Replay::new(options),
            finder: Finder::new(options),
            has_failed: false,
            is_mid_line: false,
        }
    }

    /// Takes the next bytes of input, split anywhere, and appends what they complete.
    pub fn feed(&mut self, input: &[u8], events: &mut Vec<Event>) {
        self.is_mid_line = input.last().map_or(self.is_mid_line, |&last| last != b'\n');
        self.replay.feed(input, &mut self.finder);
        events.append(&mut self.finder.gate.passed);
    }

    /// Takes the last problem for whole. Call it when input has paused for half a second.
    pub fn idle(&mut self, events: &mut Vec<Event>) {
        // A tool that stops within a line has only filled its buffer, and its report goes on.
        if !self.is_mid_line {
            self.replay.pause(&mut self.finder);
            self.finder.release_unplaced();
            self.finder.gate.pause();
            events.append(&mut self.finder.gate.passed);
        }
    }

    /// Says that the command behind the input failed, so that its errors count even if it looks like content.
    pub fn note_failure(&mut self) {
        self.has_failed = true;
    }

    /// Ends the input, and returns how many lines it had.
    pub fn finish(mut self, events: &mut Vec<Event>) -> u64 {
        self.replay.finish(&mut self.finder);
        self.finder.finish();
        self.finder.gate.finish(self.has_failed);
        events.append(&mut self.finder.gate.passed);
        self.replay.lines()
    }
}
