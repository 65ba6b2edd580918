//! Makes an event of each record that is a problem or a summary.

use std::collections::VecDeque;
use std::ops::RangeInclusive;

use super::gate::Gate;
use super::{Event, Problem, Severity, Summary};
use crate::dedupe::{Changes, Groups};
use crate::guard::Rank;
use crate::lines::Line;
use crate::options::Options;
use crate::parse::{Parser, Role};
use crate::records::{self, Kind, Part, Reason, Record, Row, Sink, View, Window, trim};
use crate::text::{BoundedMap, Text, place};

/// A longer message, name or summary is cut off here.
const MAX_TEXT_BYTES: usize = 2000;
/// This many failed tests wait for their reports. Past that, the oldest is given as it is.
const MAX_WAITING: usize = 2000;

pub(super) struct Finder {
    pub gate: Gate,
    groups: Groups,
    numbers: BoundedMap<u64>,
    last_number: u64,
    changes: Option<Changes>,
    /// Runners list a failed test, report on it and list it again. These have only been listed so far.
    waiting: VecDeque<(u64, Problem)>,
    reported: BoundedMap<u32>,
}

impl Finder {
    pub fn new(options: &Options) -> Finder {
        let (groups, numbers, waiting, reported) = Default::default();
        let (gate, changes) = (Gate::new(options.content_type), options.baseline.clone().map(Changes::new));
        Finder { gate, groups, numbers, last_number: 0, changes, waiting, reported }
    }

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
    pub fn release(&mut self, count: usize) {
        let released = self.waiting.drain(..self.waiting.len().saturating_sub(count));
        released.for_each(|(_, problem)| self.gate.push(Event::Problem(problem)));
    }
}

impl Sink for Finder {
    fn line(&mut self, record: &mut Record, row: &Row, line: &Line, parser: &mut Parser) -> Option<Reason> {
        if record.kind == Kind::Content || parser.current().is_git() {
            return Some(Reason::Noise);
        } else if matches!(record.kind, Kind::Summary | Kind::LikelySummary) {
            self.gate.push(Event::Summary(Summary { text: text(line.text), input_line: line.number }));
        } else if record.kind != Kind::LoggedError && row.hit.is_some() {
            self.changes.iter().for_each(|changes| changes.compare_line(record, line));
            let fields = records::Problem {
                name: None,
                code: None,
                message: line.text,
                place: place::find(line.text),
            };
            let problem = self.describe(&fields, record, line.number..=line.number);
            self.gate.push(Event::Problem(problem));
        }
        (record.kind != Kind::Heading).then_some(Reason::Noise)
    }

    fn replayed(&mut self, line: &Line, role: Role, rank: Option<Rank>, parser: &Parser) {
        self.gate.weigh(line, role, rank, parser);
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
            self.gate.push(Event::Problem(problem));
        }
        false
    }
}

/// A long text is cut between words, since a CI runner cannot mask a part of a secret.
fn text(bytes: &[u8]) -> String {
    if bytes.len() <= MAX_TEXT_BYTES {
        return String::from_utf8_lossy(bytes).into_owned();
    }
    let is_break = |byte: &u8| b" \t\n,;\"'()[]{}".contains(byte);
    let end = bytes.head(MAX_TEXT_BYTES).iter().rposition(is_break).map_or(0, |at| at + 1);
    format!("{}[... {} bytes]", String::from_utf8_lossy(&bytes[..end]), bytes.len() - end)
}
