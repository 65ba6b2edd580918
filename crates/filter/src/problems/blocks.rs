//! Where the failures of a saved log lie, for `squeeze show`.

use std::ops::RangeInclusive;

use crate::budget::Policy;
use crate::lines::Line;
use crate::options::Options;
use crate::parse::Parser;
use crate::records::{Kind, Part, Reason, Record, Replay, Row, Sink, View, Window, trim};
use crate::text::volatile::Hashes;
use crate::text::{BoundedMap, Text, mix};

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
    /// How often each wording has come, and how many wordings each error has had.
    seen: BoundedMap<u32>,
}

impl Blocks {
    /// An error counts once, but `HTTP 404` and `HTTP 500` may have causes of their own, so a handful of such are given.
    fn is_wanted(&mut self, row: &Row, text: &[u8]) -> bool {
        let is_other = row.hit.is_some_and(|hit| {
            self.seen.bump(Hashes::of(text).message) == 1
                && self.seen.bump(mix(hit.key.into(), 1)) as usize <= Policy::HANDFUL
        });
        is_other || row.is_guarded()
    }

    fn of(text: &[u8]) -> Blocks {
        let (mut replay, mut blocks) = (Replay::new(&Options::default()), Blocks::default());
        replay.feed(text, &mut blocks);
        replay.finish(&mut blocks);
        blocks
    }
}

impl Sink for Blocks {
    fn line(&mut self, record: &mut Record, row: &Row, line: &Line, _: &mut Parser) -> Option<Reason> {
        if record.kind != Kind::LoggedError && self.is_wanted(row, line.text) {
            self.errors.push(row.first..=row.last);
        }
        None
    }

    fn problem(&mut self, window: &mut Window, id: u32) -> bool {
        trim::problem(window, id);
        let rows = || window.rows_in(id);
        let wanted: Vec<u64> =
            rows().filter(|row| self.is_wanted(row, window.words(row))).map(|row| row.first).collect();
        if !wanted.is_empty() {
            let shown =
                rows().filter(|row| wanted.binary_search(&row.first).is_ok() || row.shows_in(View::Brief));
            self.errors.extend(shown.map(|row| row.first..=row.last));
        }
        if window.records[id as usize].kind != Kind::Warning {
            let titles =
                rows().filter(|row| matches!(row.part, Part::Head | Part::Message | Part::Place)).take(3);
            let title = titles
                .map(|row| String::from_utf8_lossy(window.words(row).head(400)))
                .collect::<Vec<_>>()
                .join("\n");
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
