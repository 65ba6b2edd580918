//! Where the failures of a saved log lie, for `squeeze show`.

use std::ops::RangeInclusive;

use crate::lines::Line;
use crate::options::Options;
use crate::parse::Parser;
use crate::records::{Kind, Part, Reason, Record, Replay, Row, Sink, View, Window, trim};
use crate::text::Text;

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
