//! A log's problems as data.

use std::collections::VecDeque;
use std::ops::RangeInclusive;

use crate::dedupe::{Changes, Groups};
use crate::lines::Line;
use crate::options::Options;
use crate::parse::Parser;
use crate::records::{self, Kind, Part, Reason, Record, Replay, Row, Sink, View, Window, trim};
use crate::text::{BoundedMap, Text, char_start, place};

/// A longer message, name or summary is cut off here.
const MAX_TEXT_BYTES: usize = 4000;
/// This many failed tests wait for their reports. Past that, the oldest is given as it is.
const MAX_WAITING: usize = 5000;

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

/// Reads a log as a stream, in bounded memory, and gives each problem as soon as it is whole.
pub struct Problems {
    replay: Replay,
    finder: Finder,
}

impl Problems {
    /// Of the options, only the type and the baseline count.
    pub fn new(options: &Options) -> Problems {
        let changes = options.baseline.clone().map(Changes::new);
        Problems { replay: Replay::new(options), finder: Finder { changes, ..Finder::default() } }
    }

    /// Takes the next bytes of input, split anywhere, and appends what they complete.
    pub fn feed(&mut self, input: &[u8], events: &mut Vec<Event>) {
        self.replay.feed(input, &mut self.finder);
        events.append(&mut self.finder.events);
    }

    /// Ends the input, and returns how many lines it had.
    pub fn finish(mut self, events: &mut Vec<Event>) -> u64 {
        self.replay.finish(&mut self.finder);
        self.finder.release(0);
        events.append(&mut self.finder.events);
        self.replay.lines()
    }
}

#[derive(Default)]
struct Finder {
    events: Vec<Event>,
    groups: Groups,
    numbers: BoundedMap<u64>,
    last_number: u64,
    changes: Option<Changes>,
    /// Runners list a failed test, report on it and list it again. These have only been listed so far.
    waiting: VecDeque<(u64, Problem)>,
    reported: BoundedMap<u32>,
}

impl Finder {
    fn describe(
        &mut self,
        fields: &records::Problem,
        record: &Record,
        input_lines: RangeInclusive<u64>,
    ) -> Problem {
        let is_warning =
            record.kind == Kind::Warning || record.kind == Kind::Finding && fields.place.is_some();
        let group = self.groups.of(fields, is_warning.into()).0;
        let group = *self.numbers.entry(group, || {
            self.last_number += 1;
            self.last_number
        });
        Problem {
            severity: if is_warning { Severity::Warning } else { Severity::Error },
            name: fields.name.map(text),
            code: fields.code.map(text),
            message: text(fields.message),
            path: fields.place.map(|place| text(place.path)),
            line: fields.place.map(|place| place.line),
            column: fields.place.and_then(|place| place.column),
            input_lines,
            group,
            unchanged: self.changes.as_ref().map(|_| record.is_unchanged),
        }
    }

    /// Gives up waiting for all but the last `count`.
    fn release(&mut self, count: usize) {
        let released = self.waiting.drain(..self.waiting.len().saturating_sub(count));
        self.events.extend(released.map(|(_, problem)| Event::Problem(problem)));
    }
}

impl Sink for Finder {
    fn line(&mut self, record: &mut Record, row: &Row, line: &Line, _: &mut Parser) -> Option<Reason> {
        if matches!(record.kind, Kind::Summary | Kind::LikelySummary) {
            self.events.push(Event::Summary(Summary { text: text(line.text), input_line: line.number }));
        } else if record.kind != Kind::LoggedError && row.hit.is_some() {
            self.changes.iter().for_each(|changes| changes.compare_line(record, line));
            let fields = records::Problem {
                name: None,
                code: None,
                message: line.text,
                place: place::find(line.text),
            };
            let problem = self.describe(&fields, record, line.number..=line.number);
            self.events.push(Event::Problem(problem));
        }
        (record.kind != Kind::Heading).then_some(Reason::Noise)
    }

    fn problem(&mut self, window: &mut Window, id: u32) -> bool {
        trim::problem(window, id);
        let record = window.records[id as usize].clone();
        if record.kind == Kind::TestOutput {
            return true;
        } else if record.is_entry() && record.name != 0 && self.reported.get(record.name).is_some() {
            return false;
        }
        // `go test -v` gives a test's log before its result.
        let is_log = |other: &Record| other.kind == Kind::TestOutput && other.name == record.name;
        let log =
            record.is_entry().then(|| window.records.iter().rposition(is_log)).flatten().map(|id| id as u32);
        self.changes.iter_mut().for_each(|changes| changes.compare_problem(window, log.unwrap_or(id), true));
        let name = records::Problem::of(window, id).name;
        let fields = records::Problem { name, ..records::Problem::of(window, log.unwrap_or(id)) };
        let is_unchanged = window.records[log.unwrap_or(id) as usize].is_unchanged;
        let lines = window.head(log.unwrap_or(id)).first..=window.rows[record.rows.end as usize - 1].last;
        let mut problem = self.describe(&fields, &Record { is_unchanged, ..record.clone() }, lines);
        let values = window.rows_of(id).map(|index| &window.rows[index]);
        for row in values.filter(|row| row.part == Part::Value && row.view == View::Brief) {
            problem.message.extend(["\n", &text(records::without_margin(window.words(row)))]);
        }
        let listed = (record.name != 0)
            .then(|| self.waiting.iter().position(|(name, _)| *name == record.name))
            .flatten();
        let earlier = listed.and_then(|at| self.waiting.remove(at));
        if record.is_entry() && record.name != 0 && log.is_none() {
            let fuller = earlier.map(|(_, earlier)| earlier).filter(|_| problem.message.is_empty());
            self.waiting.push_back((record.name, fuller.unwrap_or(problem)));
            self.release(MAX_WAITING);
        } else {
            self.reported.bump(record.name);
            self.events.push(Event::Problem(problem));
        }
        false
    }
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(&bytes[..char_start(bytes, MAX_TEXT_BYTES)]).into_owned()
}

/// Where one failure's whole block lies.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    /// Counted from 1.
    pub first_line: u64,
    /// The last line that is part of it.
    pub last_line: u64,
    /// Its first line, and its message and place if they stand apart.
    pub title: String,
}

/// What `squeeze show` looks for in a saved log.
#[derive(Default)]
struct Blocks {
    failures: Vec<Failure>,
    errors: Vec<RangeInclusive<u64>>,
}

impl Blocks {
    fn of(text: &[u8]) -> Blocks {
        let (mut replay, mut blocks) = (Replay::new(&Options::default()), Blocks::default());
        replay.feed(text, &mut blocks);
        replay.finish(&mut blocks);
        blocks
    }
}

impl Sink for Blocks {
    fn line(&mut self, record: &mut Record, row: &Row, _: &Line, _: &mut Parser) -> Option<Reason> {
        self.errors
            .extend((row.is_guarded() && record.kind != Kind::LoggedError).then_some(row.first..=row.last));
        None
    }

    fn problem(&mut self, window: &mut Window, id: u32) -> bool {
        trim::problem(window, id);
        let rows = || window.rows_of(id).map(|index| &window.rows[index]);
        if rows().any(Row::is_guarded) {
            let shown = rows().filter(|row| row.is_guarded() || row.shows_in(View::Brief));
            self.errors.extend(shown.map(|row| row.first..=row.last));
        }
        if window.records[id as usize].kind != Kind::Warning {
            let titles =
                rows().filter(|row| matches!(row.part, Part::Head | Part::Message | Part::Place)).take(3);
            let title = titles.map(|row| text(window.words(row).head(400))).collect::<Vec<_>>().join("\n");
            let last_line = rows().next_back().map_or(0, |row| row.last);
            self.failures.push(Failure { first_line: window.head(id).first, last_line, title });
        }
        false
    }
}

/// Every failure and finding in the text, in order.
pub fn failures(text: &[u8]) -> Vec<Failure> {
    let mut failures = Blocks::of(text).failures;
    failures.sort_by_key(|failure| failure.first_line);
    failures
}

/// The lines of each distinct error in the text, with its message, values and place.
pub fn stated_errors(text: &[u8]) -> Vec<RangeInclusive<u64>> {
    let mut errors = Blocks::of(text).errors;
    errors.sort_by_key(|lines| *lines.start());
    errors
}
