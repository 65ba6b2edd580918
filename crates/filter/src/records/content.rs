//! The lines of diffs and of git's history that are not held as they came.

use super::{Kind, NO_RECORD, Part, Reason, Recorder, Row, Sink};
use crate::lines::Line;
use crate::parse::Start;

impl Recorder {
    /// The record that a diff's lines go into, if one is open.
    pub fn open_hunk(&self) -> Option<u32> {
        let open = self.open_record();
        self.window
            .records
            .get(open as usize)
            .is_some_and(|record| record.kind == Kind::Content)
            .then_some(open)
    }

    /// Counts what lines of a generated file add and remove, from line `number` on.
    pub fn count_changes(&mut self, number: u64, added: u64, removed: u64) {
        let is_next = self.window.rows.last().is_some_and(|last| last.reason == Reason::Generated);
        match self.window.changes.last_mut().filter(|change| is_next && change.0 > self.shown_through) {
            Some(change) => *change = (change.0, change.1 + added, change.2 + removed),
            None => self.window.changes.push((number, added, removed)),
        }
    }

    pub(super) fn push_generated(&mut self, added: bool, removed: bool, row: Row, line: &Line) {
        self.count_changes(line.number, added.into(), removed.into());
        self.push_noise(row.cut_for(Reason::Generated), line);
    }

    pub(super) fn push_rewritten(&mut self, starts: bool, row: Row, line: &Line, sink: &mut impl Sink) {
        let open = self.open_record();
        let can_append =
            |last: &Row| last.record == open && last.first > self.shown_through && last.part == Part::Head;
        self.has_trimmed = true;
        if starts {
            let text = [&line.shown[..line.shown.len() - line.own.len()], self.parser.rewritten()].concat();
            self.start(Start::of(Kind::Content), row, &Line { shown: &text, ..*line }, sink);
        } else if open != NO_RECORD && !row.is_ruled() && self.window.rows.last().is_some_and(can_append) {
            self.window.append(line.number, self.parser.rewritten());
        } else {
            self.push_part(Part::Detail, row, line);
        }
    }
}
