//! Makes an event of each record that is a problem or a summary.

mod lines;

use super::gate::Gate;
use super::listed::Listed;
use super::loose::{self, Form};
use super::section::Section;
use super::wording::{self, Wording, text};
use super::{Event, Problem, Severity, Summary, go_events};
use crate::dedupe::{Changes, Groups};
use crate::guard::Rank;
use crate::lines::Line;
use crate::options::Options;
use crate::parse::{Parser, Role};
use crate::records::{self, Kind, Part, Reason, Record, Row, Sink, Window, trim};
use crate::text::{BoundedMap, Text, place};

/// The trace of a message follows it within this many lines, and that of a test's report within more.
const MESSAGE_REACH: u64 = 2;
const REPORT_REACH: u64 = 30;
/// A test's result is looked for its log among this many records before it.
const LOG_REACH: usize = 400;

pub(super) struct Finder {
    pub gate: Gate,
    groups: Groups,
    numbers: BoundedMap<u64>,
    last_number: u64,
    changes: Option<Changes>,
    listed: Listed,
    section: Section,
    /// The last error, while the next lines may yet give it a place or a message, with the hash of its test's name.
    unplaced: Option<(u64, Problem)>,
    /// The last line that no record took. It is the message of a trace that follows.
    last_unknown: (u64, Vec<u8>),
    /// The lines are quoted code, in a frame that the parser does not know.
    is_in_frame: bool,
}

impl Finder {
    pub fn new(options: &Options) -> Finder {
        let (groups, numbers, listed, section, last_unknown) = Default::default();
        let (gate, changes) = (
            Gate::new(options.content_type),
            options.baseline.clone().map(|baseline| Changes::new(baseline, false)),
        );
        Finder {
            gate,
            groups,
            numbers,
            last_number: 0,
            changes,
            listed,
            section,
            unplaced: None,
            last_unknown,
            is_in_frame: false,
        }
    }

    /// Stops waiting for the last error's place.
    pub fn release_unplaced(&mut self) {
        if let Some((key, problem)) = self.unplaced.take() {
            self.give(key, problem);
        }
    }

    pub fn finish(&mut self) {
        self.release_unplaced();
        self.listed.rest().for_each(|entry| self.emit(entry));
    }

    /// Groups are numbered only now, so that what is left out leaves no hole.
    fn emit(&mut self, mut problem: Problem) {
        let (name, code) = (problem.name.as_deref(), problem.code.as_deref());
        let message = problem.message.lines().next().unwrap_or_default().as_bytes();
        let fields = records::Problem {
            name: name.map(str::as_bytes),
            code: code.map(str::as_bytes),
            message,
            place: None,
        };
        let group = self.groups.of(&fields, problem.severity as u64).0;
        problem.group = *self.numbers.entry(group, || {
            self.last_number += 1;
            self.last_number
        });
        self.gate.push(Event::Problem(problem));
    }

    fn give(&mut self, key: u64, problem: Problem) {
        if !(self.listed.report(key, &problem) && self.section.is_recap) {
            self.emit(problem);
        }
    }

    fn add(&mut self, key: u64, problem: Problem) {
        self.release_unplaced();
        let is_whole = problem.path.is_some() && (problem.name.is_some() || !problem.message.is_empty());
        if !is_whole { self.unplaced = Some((key, problem)) } else { self.give(key, problem) }
    }

    /// The problem that waits for a place, if what starts at `line` may be the rest of it.
    fn continued(&mut self, line: u64, is_trace: bool) -> Option<&mut Problem> {
        let (_, problem) = self.unplaced.as_mut()?;
        let is_report = problem.name.is_some();
        let reach = if is_report && is_trace { REPORT_REACH } else { MESSAGE_REACH };
        let is_wanted = is_trace || is_report && problem.message.is_empty();
        (is_wanted && line <= problem.input_lines.end() + reach).then_some(problem)
    }

    fn problem_of(
        &self,
        wording: Wording,
        place: Option<place::Spot>,
        severity: Severity,
        record: &Record,
    ) -> Problem {
        Problem {
            severity,
            name: wording.name,
            code: wording.code,
            message: wording.message,
            path: place.map(|place| text(place.path)),
            line: place.map(|place| place.line),
            column: place.and_then(|place| place.column).filter(|&column| column > 0),
            input_lines: 0..=0,
            group: 0,
            unchanged: self.changes.as_ref().map(|_| record.is_unchanged),
        }
    }

    /// Adds a problem `like` the record's for each of its lines that starts with a place, and is one by itself.
    fn add_each(&mut self, window: &Window, id: u32, like: &Problem, is_one: impl Fn(&Row, &[u8]) -> bool) {
        for row in window.rows_in(id) {
            let words = window.words(row);
            let Some(place) = is_one(row, words).then(|| place::find(words)).flatten() else { continue };
            let message = records::without_place(words);
            let (code, message) = records::split_code(message.after("note: ").unwrap_or(message));
            let (path, line, column) = (Some(text(place.path)), Some(place.line), place.column);
            let (code, message, input_lines) = (code.map(text), text(message), row.first..=row.last);
            self.add(0, Problem { code, message, path, line, column, input_lines, ..like.clone() });
        }
    }

    /// The problem of a record, where `source` is the record that says what went wrong.
    fn describe(&mut self, window: &mut Window, id: u32, source: u32) -> Problem {
        self.changes.iter_mut().for_each(|changes| changes.compare_problem(window, source, true));
        let (record, head) = (&window.records[id as usize], window.head(id));
        let mut fields = records::Problem::of(window, source);
        if source != id {
            fields.name = records::Problem::of(window, id).name;
        }
        if let Some((place, Form::Before(message))) = loose::read(window.words(head)) {
            (fields.place, fields.message) = (Some(place), message);
            self.gate.vouch();
        }
        let place = fields.place.filter(|place| fields.name.is_none() || !place::is_library(place.path));
        let (wording, severity) = (Wording::of(window, source, &fields), severity(window, id, &fields));
        let mut problem = self.problem_of(wording, place, severity, &window.records[source as usize]);
        problem.input_lines = window.head(source).first..=window.rows[record.rows.end as usize - 1].last;
        self.section.place(&mut problem, window.words(head), window.indent(head));
        problem
    }
}

impl Sink for Finder {
    fn line(&mut self, record: &mut Record, row: &Row, line: &Line, parser: &mut Parser) -> Option<Reason> {
        let is_content = record.kind == Kind::Content || parser.current().is_git();
        if is_content
            || record.kind == Kind::LoggedError
            || self.follows_nameless(line)
            || record.kind.is_unknown() && self.take_loose(record, line)
        {
            return Some(Reason::Noise);
        }
        // A word or two, such as `FAIL` or `Failed examples:`, are a verdict or a title.
        let is_bare = || line.text.tokens().count() <= usize::from(line.text.ends(":")) + 1;
        match row.hit {
            _ if matches!(record.kind, Kind::Summary | Kind::LikelySummary) => {
                self.release_unplaced();
                self.gate.push(Event::Summary(Summary { text: text(line.text), input_line: line.number }));
            }
            Some(hit) if hit.rank == Rank::Error || !is_bare() => {
                self.stated(record, hit.rank, line, parser.is_claimed)
            }
            _ => {
                self.last_unknown.0 = line.number;
                line.text.clone_into(&mut self.last_unknown.1);
            }
        }
        (record.kind != Kind::Heading).then_some(Reason::Noise)
    }

    fn replaced(&mut self, line: &[u8]) -> Option<Vec<u8>> {
        self.is_in_frame = self.is_in_frame && line.has_any(&["|", "│", "·", " :"]);
        if self.is_in_frame { Some(Vec::new()) } else { go_events::unwrapped(line) }
    }

    fn replayed(&mut self, line: &Line, role: Role, rank: Option<Rank>, parser: &Parser) {
        self.gate.weigh(line, role, rank, parser);
        self.section.read(line);
        let goes_on = matches!(role, Role::Part(_) | Role::UnderMessage(_) | Role::Blank);
        if !goes_on && self.continued(line.number, true).is_none() {
            self.release_unplaced();
        }
    }

    fn problem(&mut self, window: &mut Window, id: u32) -> bool {
        trim::problem(window, id);
        let record = window.records[id as usize].clone();
        if record.kind == Kind::TestOutput {
            return true;
        } else if self.section.is_pending && record.is_titled {
            return false;
        }
        // `go test -v` gives a test's log before its result.
        let is_log = |&other: &u32| {
            let other = &window.records[other as usize];
            other.kind == Kind::TestOutput && other.name == record.name
        };
        let log = (0..id).rev().take(if record.is_entry() { LOG_REACH } else { 0 }).find(is_log);
        let mut problem = self.describe(window, id, log.unwrap_or(id));
        let (head, first) = (window.head(id), *problem.input_lines.start());
        let is_trace = matches!(head.part, Part::Frame(_) | Part::BeforeFrame);
        let is_rest = problem.name.is_none() && record.kind == Kind::Failure;
        let has_own_frame = problem.path.is_some()
            && window.rows_of(id).any(|index| matches!(window.rows[index].part, Part::Frame(_)));
        let is_placed = |earlier: &&mut Problem| earlier.name.is_none() && earlier.path.is_some();
        if let Some(earlier) = self.continued(first, true).filter(is_placed).filter(|_| record.is_titled) {
            // The message under a place has a cross, as a failed test has.
            (earlier.severity, earlier.message) = (Severity::Error, problem.name.unwrap_or_default());
            self.release_unplaced();
        } else if let Some(earlier) = self.continued(first, is_trace).filter(|_| is_rest) {
            (earlier.path, earlier.line, earlier.column) = (problem.path, problem.line, problem.column);
            earlier.input_lines = *earlier.input_lines.start()..=*problem.input_lines.end();
            earlier.severity = Severity::Error;
            if !is_trace {
                earlier.message = problem.message;
            }
            self.release_unplaced();
        } else if is_trace {
            // One frame under a line that names no trouble only says where that was logged.
            if record.rows.len() > 1 {
                let (line, message) = &self.last_unknown;
                problem.message = if first <= line + MESSAGE_REACH { text(message) } else { problem.message };
                self.add(0, problem);
            }
        } else if window.words(head).starts("E ") && is_rest && has_own_frame {
            // `pytest --tb=line` gives a line for each test, which all make one record.
            self.add_each(window, id, &problem, |row, _| matches!(row.part, Part::Frame(_)));
        } else if is_entry(&record, window.words(head), &problem) && log.is_none() {
            self.release_unplaced();
            self.listed.list(record.name, problem).into_iter().for_each(|oldest| self.emit(oldest));
        } else if !is_remark(&record, &problem) {
            let note = Problem { severity: Severity::Warning, name: None, ..problem.clone() };
            self.add(record.name, problem);
            // A note with a code of its own is a finding, as ShellCheck's are.
            self.add_each(window, id, &note, |row, text| {
                row.part == Part::Detail && text.has(": note: ") && text.has(" [SC")
            });
            for row in
                window.rows_of(id).skip(1).map(|index| &window.rows[index]).filter(|_| !record.is_titled)
            {
                self.take_under_file(&record, window.words(row), window.indent(row), row.first);
            }
        }
        false
    }
}

fn severity(window: &Window, id: u32, fields: &records::Problem) -> Severity {
    let (record, head) = (&window.records[id as usize], window.words(window.head(id)));
    let states_error = || window.rows_of(id).any(|index| window.rows[index].hit.is_some());
    let is_warning = match record.kind {
        Kind::Warning => true,
        // RuboCop's levels are letters.
        _ if matches!(fields.message, [b'C' | b'R' | b'W', b':', b' ', ..]) => true,
        _ if matches!(fields.message, [b'E' | b'F', b':', b' ', ..]) => false,
        Kind::Finding => fields.place.is_some() || !states_error(),
        _ => head.starts("● ") && head.ends("Warning:"),
    };
    if is_warning { Severity::Warning } else { Severity::Error }
}

/// Whether it only names a failed test, on which there may be a report elsewhere.
fn is_entry(record: &Record, head: &[u8], problem: &Problem) -> bool {
    let has_name = problem.name.as_ref().is_some_and(|name| !wording::is_nameless(name.as_bytes()));
    // In a list, the next test's line may pass for a message.
    let is_followed = record.rows.len() == 2 && problem.path.is_none() && record.name != 0;
    has_name && (record.is_entry() || is_followed || head.has(" (FAILED - "))
}

/// Whether it says nothing of its own: it is a hint, a title, or a group of tests that fails because one of them has.
fn is_remark(record: &Record, problem: &Problem) -> bool {
    let message = problem.message.as_bytes();
    record.kind == Kind::Finding && message.starts_any(&["hint: ", "note: ", "notice] ", "[notice] "])
        || problem.severity == Severity::Warning && message.has(": note: ")
        || message.ends_any(&[" subtests failed'", " subtest failed'"])
        || problem.name.as_deref() == Some("failing tests")
}
