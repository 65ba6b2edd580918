//! What the lines at the margin say of the problems under them.

use super::Problem;
use super::wording::text;
use crate::lines::Line;
use crate::text::{Text, number, place};

#[derive(Default)]
pub(super) struct Section {
    /// The file that was named last on a line of its own, perhaps with a line number.
    file: Option<(String, Option<u64>)>,
    /// The last line at the margin, and its number.
    pub title: (u64, Vec<u8>),
    /// The reports are on tests that are expected to fail.
    pub is_pending: bool,
    /// The reports repeat those above.
    pub is_recap: bool,
}

impl Section {
    pub fn read(&mut self, line: &Line) {
        let words = line.text;
        if line.indent > 0 || words.is_empty() {
            return;
        }
        self.title.0 = line.number;
        words.clone_into(&mut self.title.1);
        self.is_pending = words.starts("Pending:");
        self.is_recap |= words.ends_any(&[" failing tests:", " of all failing tests"]);
        let path = words.strip_suffix(b":").unwrap_or(words);
        if let Some(spot) = words.after("In ").and_then(place::find) {
            self.file = Some((text(spot.path), Some(spot.line)));
        } else if words.len() < 500 && place::is_path(path) && !words.has_any(&[": ", "  ", "="]) {
            self.file = Some((text(path), None));
        }
    }

    /// Gives its place to a problem whose `head` starts with `LINE:COLUMN`, or points into a quoted line.
    pub fn place(&self, problem: &mut Problem, head: &[u8], indent: usize) {
        let numbers = || {
            let (line, rest) = number(head)?;
            number(rest.after(":")?)
                .filter(|(_, rest)| rest.starts_any(&[" ", ": "]))
                .map(|(column, _)| (line, column))
        };
        let Some((path, named_line)) = &self.file else { return };
        let found = match named_line {
            Some(line) => head.starts("^").then_some((*line, indent as u64 + 1)),
            None => numbers().filter(|_| indent > 0),
        };
        if let Some((line, column)) = found {
            (problem.path, problem.line, problem.column) = (Some(path.clone()), Some(line), Some(column));
        }
    }
}
