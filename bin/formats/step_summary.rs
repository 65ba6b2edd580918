//! The short report in Markdown that GitHub shows on a run's page.

use std::collections::VecDeque;
use std::env;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use squeeze::Problem;

use super::{End, counted, description, is_error, place};
use crate::sys::term;

/// GitHub shows nothing of a larger file.
const FILE_BYTES: u64 = 1 << 20;
const FAILURES_BYTES: usize = 60 << 10;
const LAST_SUMMARIES: usize = 20;

#[derive(Default)]
pub struct StepSummary {
    summaries: VecDeque<String>,
    failures: String,
    failures_left_out: u64,
}

impl StepSummary {
    pub fn add_summary(&mut self, text: &str) {
        self.summaries.push_back(term::safe_line(text));
        self.summaries.drain(..self.summaries.len().saturating_sub(LAST_SUMMARIES));
    }

    pub fn add_problem(&mut self, problem: &Problem) {
        if is_error(problem) && self.failures.len() >= FAILURES_BYTES {
            self.failures_left_out += 1;
        } else if is_error(problem) {
            let text = place(problem).map(|place| place + ": ").unwrap_or_default() + &description(problem);
            self.failures += &text.lines().map(term::safe_line).collect::<Vec<_>>().join("    ");
        }
    }

    /// Adds the report to the step's file, if it has one. A failure to do so must not fail the step.
    pub fn append(&self, end: &End) {
        let Some(path) = env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty()) else { return };
        if let Err(error) = append(Path::new(&path), &self.markdown(end)) {
            term::warn(format_args!("cannot add to the step summary {}: {error}", path.display()));
        }
    }

    fn markdown(&self, end: &End) -> String {
        let status = end.status.map(|status| format!(", exit status {status}")).unwrap_or_default();
        let counts = format!("{}, {}", counted(end.errors, "error"), counted(end.warnings, "warning"));
        let file = end.file.iter().map(|file| term::safe_line(&format!("{}:", file.display())));
        let summaries: String = file.chain(self.summaries.iter().cloned()).collect();
        let rest = match self.failures_left_out {
            0 => String::new(),
            count => format!("[... {count} more]\n"),
        };
        format!("\n### {counts}{status}\n{}{}", fenced(&summaries), fenced(&(self.failures.clone() + &rest)))
    }
}

/// A block that no run of backticks in `text` can end.
fn fenced(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or_default();
    let fence = "`".repeat(longest.max(2) + 1);
    if text.is_empty() { String::new() } else { format!("\n{fence}text\n{text}{fence}\n") }
}

fn append(path: &Path, report: &str) -> io::Result<()> {
    let mut file = File::options().append(true).create(true).open(path)?;
    if file.metadata()?.len() + report.len() as u64 > FILE_BYTES {
        return Err(io::Error::other("it would be larger than GitHub allows"));
    }
    file.write_all(report.as_bytes())
}
