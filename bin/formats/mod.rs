//! `--format`: a log's problems, for a program, an editor or a pull request.

mod github;
mod json;
mod quickfix;
mod step_summary;

use std::fmt;
use std::io::{self, Write};
use std::path::PathBuf;

use clap::ValueEnum;
use squeeze::{Event, Options, Problem, Problems, Recall, Severity, Summary};

use crate::job::{Ending, guarded};
use crate::runner::Relay;
use crate::sys::term;

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    /// The filtered text
    #[default]
    Text,
    /// A line of JSON for each problem and summary
    Json,
    /// PATH:LINE:COLUMN: MESSAGE for each problem, for an editor
    Quickfix,
    /// The filtered text, then annotations and a step summary for GitHub Actions
    Github,
}

impl Format {
    /// Whether the filtered text is part of it.
    pub fn has_text(self) -> bool {
        matches!(self, Format::Text | Format::Github)
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.to_possible_value().map_or(Ok(()), |value| f.write_str(value.get_name()))
    }
}

/// How one format writes. One that has text as well writes only at the end.
trait Layout {
    fn problem(&mut self, problem: Problem, out: &mut Vec<u8>);
    fn summary(&mut self, _summary: Summary, _out: &mut Vec<u8>) {}
    fn end(&mut self, end: &End, out: &mut Vec<u8>);
}

/// What is known of a whole input.
#[derive(Default)]
struct End {
    file: Option<PathBuf>,
    lines: u64,
    errors: u64,
    warnings: u64,
    groups: u64,
    /// The status of the command, if squeeze ran it.
    status: Option<u8>,
    /// All of the input was read for problems.
    is_complete: bool,
    recall: Option<Recall>,
}

/// Finds the problems of one input, and writes them in a format.
pub struct Renderer {
    /// `None` after a fault.
    problems: Option<Problems>,
    layout: Box<dyn Layout>,
    /// Data has no room for a tool's commands to a CI runner, so they go to standard error.
    relay: Option<Relay>,
    end: End,
    is_mid_line: bool,
}

impl Renderer {
    /// Plain text needs none.
    pub fn new(format: Format, options: &Options, file: Option<PathBuf>) -> Option<Renderer> {
        let layout: Box<dyn Layout> = match format {
            Format::Text => return None,
            Format::Json => Box::<json::Json>::default(),
            Format::Quickfix => Box::new(quickfix::Quickfix::new()),
            Format::Github => Box::<github::Github>::default(),
        };
        Some(Renderer {
            problems: Some(Problems::new(options)),
            layout,
            relay: Relay::in_this_job().filter(|_| !format.has_text()),
            end: End { file, ..End::default() },
            is_mid_line: false,
        })
    }

    pub fn lines(&self) -> u64 {
        self.end.lines + u64::from(self.is_mid_line)
    }

    pub fn feed(&mut self, input: &[u8], out: &mut Vec<u8>) {
        self.end.lines += memchr::memchr_iter(b'\n', input).count() as u64;
        self.is_mid_line = input.last().map_or(self.is_mid_line, |&last| last != b'\n');
        if let Some(relay) = &mut self.relay {
            let (mut rest, mut commands) = (input, Vec::new());
            while let Some(length) = relay.read(rest) {
                rest = &rest[length..];
            }
            relay.flush(&mut commands);
            let _ = io::stderr().write_all(&commands);
        }
        let mut events = Vec::new();
        self.problems.take_if(|problems| guarded(|| problems.feed(input, &mut events)).is_none());
        self.write(events, out);
    }

    /// Writes what a waiting reader needs.
    pub fn idle(&mut self, out: &mut Vec<u8>) {
        let mut events = Vec::new();
        self.problems.take_if(|problems| guarded(|| problems.idle(&mut events)).is_none());
        self.write(events, out);
    }

    pub fn finish(mut self, ending: Ending, recall: Option<Recall>, out: &mut Vec<u8>) {
        if let Some(relay) = &mut self.relay {
            let mut commands = Vec::new();
            relay.finish(b"", &mut commands);
            let _ = io::stderr().write_all(&commands);
        }
        let status = if let Ending::Exited(status) = ending { Some(status) } else { None };
        let mut events = Vec::new();
        let lines = self.problems.take().and_then(|mut problems| {
            if status.is_some_and(|status| status != 0) {
                problems.note_failure();
            }
            guarded(|| problems.finish(&mut events))
        });
        self.write(events, out);
        if lines.is_none() {
            term::warn("the search for problems failed, so some are missing");
        }
        let is_complete = lines.is_some() && ending != Ending::Interrupted;
        let lines = lines.unwrap_or(self.lines());
        self.layout.end(&End { lines, status, is_complete, recall, ..self.end }, out);
    }

    fn write(&mut self, events: Vec<Event>, out: &mut Vec<u8>) {
        for event in events {
            match event {
                Event::Problem(problem) => {
                    *if is_error(&problem) { &mut self.end.errors } else { &mut self.end.warnings } += 1;
                    self.end.groups = self.end.groups.max(problem.group);
                    self.layout.problem(problem, out);
                }
                Event::Summary(summary) => self.layout.summary(summary, out),
                _ => {}
            }
        }
    }
}

fn is_error(problem: &Problem) -> bool {
    problem.severity == Severity::Error
}

/// The word for a severity, which is the same in every format.
fn level(problem: &Problem) -> &'static str {
    if is_error(problem) { "error" } else { "warning" }
}

/// `src/a.rs:3:5`, as far as that is known.
fn place(problem: &Problem) -> Option<String> {
    let column = problem.column.map(|column| format!(":{column}")).unwrap_or_default();
    Some(format!("{}:{}{column}", problem.path.as_ref()?, problem.line?))
}

/// `NAME: MESSAGE [CODE]`, as far as those are known.
fn description(problem: &Problem) -> String {
    let parts = problem.name.as_deref().into_iter().chain([&*problem.message]);
    let code = problem.code.as_ref().map(|code| format!(" [{code}]")).unwrap_or_default();
    parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join(": ") + &code
}

/// `1 error`, `2 errors`.
fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
