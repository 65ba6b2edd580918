//! The problems in lines that are part of no record.

use super::{Finder, MESSAGE_REACH, REPORT_REACH};
use crate::guard::Rank;
use crate::lines::Line;
use crate::problems::loose::{self, Form};
use crate::problems::wording::{self, Wording, text};
use crate::problems::{Problem, Severity};
use crate::records::{self, Record};
use crate::text::{Text, place};

impl Finder {
    /// Takes a line that states an error, and is part of no record.
    pub(super) fn stated(&mut self, record: &mut Record, rank: Rank, line: &Line, is_claimed: bool) {
        self.changes.iter().for_each(|changes| changes.compare_line(record, line));
        // A sentence may be harmless, and so may what a format knows as noise, such as a passing test's output.
        let is_sure = rank == Rank::Verdict || rank == Rank::Error && !is_claimed;
        let wording = Wording { name: None, code: None, message: text(line.text) };
        let severity = if is_sure { Severity::Error } else { Severity::Warning };
        let problem = self.problem_of(wording, place::find(line.text), severity, record);
        self.add(0, Problem { input_lines: line.number..=line.number, ..problem });
    }

    /// Takes a line at the margin under a title that names no test. Says whether it was one.
    pub(super) fn follows_nameless(&mut self, line: &Line) -> bool {
        let Some((_, problem)) = &mut self.unplaced else { return false };
        if line.number != problem.input_lines.end() + 1 {
            return false;
        } else if problem.name.as_ref().is_some_and(|name| wording::is_nameless(name.as_bytes())) {
            problem.name = Some(text(wording::without_suffix(line.text)));
            let place = place::find(line.text);
            (problem.path, problem.line) =
                (place.map(|place| text(place.path)), place.map(|place| place.line));
        } else if problem.path.is_some() {
            problem.message = text([problem.message.as_bytes(), line.text].join(&b'\n').trim_ascii());
        } else {
            return false;
        }
        problem.input_lines = *problem.input_lines.start()..=line.number;
        true
    }

    /// Takes a line that gives a place in a way that the parser does not know. Says whether it was one.
    pub(super) fn take_loose(&mut self, record: &mut Record, line: &Line) -> bool {
        self.changes.iter().for_each(|changes| changes.compare_line(record, line));
        let Some((place, form)) = loose::read(line.text) else {
            return self.take_under_file(record, line.text, line.indent, line.number);
        };
        let section = self.section.title.clone();
        let (above, title) = (self.last_unknown.0, self.last_unknown.1.clone());
        let is_under = line.number <= above + MESSAGE_REACH;
        self.is_in_frame = matches!(form, Form::Framed);
        let (first, name, message) = match form {
            Form::Before(message) => (line.number, None, message),
            _ if is_under && self.listed.has(&title) => (above, Some(text(&title)), &b""[..]),
            _ if self
                .continued(line.number, true)
                .is_some_and(|problem| *problem.input_lines.end() > above) =>
            {
                let Some((key, mut problem)) = self.unplaced.take() else { return false };
                (problem.path, problem.line, problem.column) =
                    (Some(text(place.path)), Some(place.line), place.column);
                problem.input_lines = *problem.input_lines.start()..=line.number;
                self.gate.vouch();
                self.give(key, problem);
                return true;
            }
            Form::Labelled if line.indent > 0 && line.number <= section.0 + REPORT_REACH => {
                (section.0, None, &section.1[..])
            }
            Form::Framed if is_under => (above, None, &title[..]),
            _ => return false,
        };
        let (is_marked, message) = loose::without_mark(message);
        let severity = if is_marked || name.is_some() { Severity::Error } else { Severity::Warning };
        let problem = self.problem_of(
            Wording { name, code: None, message: text(message) },
            Some(place),
            severity,
            record,
        );
        self.gate.vouch();
        self.add(0, Problem { input_lines: first..=line.number, ..problem });
        true
    }

    /// Takes `12:5 E501 message`, under the name of its file. Says whether line `number` was one.
    pub(super) fn take_under_file(
        &mut self,
        record: &Record,
        words: &[u8],
        indent: usize,
        number: u64,
    ) -> bool {
        let rest = words.after_number().and_then(|_| words.past(" ")).unwrap_or_default();
        let (Some(code), message) = records::split_code(rest.trim_ascii_start()) else { return false };
        let wording = Wording { name: None, code: Some(text(code)), message: text(message) };
        let mut problem = self.problem_of(wording, None, Severity::Warning, record);
        self.section.place(&mut problem, words, indent);
        let is_placed = problem.path.is_some();
        if is_placed {
            self.gate.vouch();
            self.add(0, Problem { input_lines: number..=number, ..problem });
        }
        is_placed
    }
}
