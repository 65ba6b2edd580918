//! What the budget has chosen.

use std::collections::HashSet;
use std::rc::Rc;

use foldhash::fast::FixedState;

use crate::guard::Rank;
use crate::records::{Kind, Part, Reason, Record, Row, View, Window};

/// The rows to show, and the problems to list under others.
#[derive(Clone)]
pub(crate) struct Selection {
    /// For each row, why it is kept or cut.
    pub reasons: Vec<Reason>,
    /// For each record, its view.
    pub views: Vec<View>,
    /// All that was chosen, the most important first.
    pub order: Vec<Pick>,
    /// Rows that stand for a run of equal lines outside any record, with their counts.
    pub runs: Vec<(u32, u32)>,
    /// By the record that they are listed under.
    pub members: Rc<Vec<Member>>,
    /// For each member, how much its marker says.
    pub listings: Vec<Listing>,
    /// The record that unchanged tests are listed by, though it is not shown itself.
    pub first_unchanged: Option<u32>,
    /// The tallies that stand for earlier ones: the row, how many those are, and their tests.
    pub tallies: Vec<(u32, u64, u64)>,
}

#[derive(Clone, Copy)]
pub(crate) enum Pick {
    Row(u32),
    /// A member's listing is raised to this.
    Member(u32, Listing),
}

/// A problem that a marker lists under another of its group. Its texts are only filled in when it is listed.
#[derive(Clone, Default)]
pub(crate) struct Member {
    pub record: u32,
    pub example: u32,
    pub name: Vec<u8>,
    pub difference: Vec<u8>,
    pub path: Vec<u8>,
    pub line: u64,
    /// It has other names or values than its example.
    pub differs: bool,
}

impl Member {
    /// Whether this listing leaves nothing unsaid of it.
    pub fn is_told_by(&self, listing: Listing) -> bool {
        listing == Listing::Whole || listing == Listing::Place && !self.differs && self.name.is_empty()
    }

    pub fn is_at(&self, place: Option<&(Vec<u8>, u64)>) -> bool {
        place.is_some_and(|(path, line)| (path, *line) == (&self.path, self.line))
    }
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Listing {
    Counted,
    Place,
    /// Its name, what differs, and its place.
    Whole,
}

impl Selection {
    /// With only the `count` most important picks.
    pub fn limited_to(&self, mut count: usize) -> Selection {
        let is_heading =
            |pick| matches!(pick, Pick::Row(row) if self.reasons[row as usize] == Reason::Heading);
        while count > 0 && count < self.order.len() && is_heading(self.order[count - 1]) {
            count -= 1;
        }
        let mut limited = self.clone();
        for pick in limited.order.drain(count..).rev() {
            match pick {
                Pick::Row(row) => limited.reasons[row as usize] = Reason::OverLimit,
                Pick::Member(member, Listing::Whole) => limited.listings[member as usize] = Listing::Place,
                Pick::Member(member, _) => limited.listings[member as usize] = Listing::Counted,
            }
        }
        limited
    }

    /// The rows of the distinct errors that are neither shown nor listed, one for each record in each gap.
    pub fn errors_cut(&self, window: &Window, has_lists: bool) -> Vec<usize> {
        let mut cut: Vec<usize> = (0..window.rows.len())
            .filter(|&at| window.rows[at].is_guarded() && !self.reasons[at].keeps())
            .collect();
        if cut.is_empty() {
            return cut;
        }
        let is_shown = |&(at, _): &(usize, _)| self.reasons[at].keeps();
        let shown = window.rows.iter().map(|row| row.hit).enumerate().filter(is_shown);
        let mut told: HashSet<u32, FixedState> = shown.filter_map(|(_, hit)| Some(hit?.key)).collect();
        let mut is_listed = vec![false; window.records.len()];
        for (member, &listing) in self.members.iter().zip(&self.listings).filter(|_| has_lists) {
            is_listed[member.record as usize] = member.is_told_by(listing);
        }
        let is_unchanged =
            |id: usize| has_lists && window.records[id].is_unchanged && !window.records[id].is_entry();
        let is_reported = |&id: &usize| {
            let record = &window.records[id];
            record.kind == Kind::Failure
                && (is_listed[id] || is_unchanged(id) || self.reasons[record.rows.start as usize].keeps())
        };
        let names: HashSet<u64, FixedState> =
            (0..window.records.len()).filter(is_reported).map(|id| window.records[id].name).collect();
        cut.retain(|&at| {
            let row = &window.rows[at];
            let is_known = window.record_of(row).is_some_and(|record| {
                is_listed[row.record as usize]
                    && row.shows_in(View::Headline)
                    && !is_error_in_title(row, record)
                    || is_unchanged(row.record as usize)
                    || record.name != 0 && record.is_entry() && names.contains(&record.name)
            });
            !is_known && row.hit.is_some_and(|hit| told.insert(hit.key))
        });
        cut.dedup_by(|&mut at, &mut before| {
            let is_problem =
                window.record_of(&window.rows[at]).is_some_and(|record| record.kind.is_problem());
            is_problem
                && window.rows[at].record == window.rows[before].record
                && !self.reasons[before..at].iter().any(|reason| reason.keeps())
        });
        cut
    }
}

/// `ERROR at setup of test_sum` says more than the name that a list has of it.
fn is_error_in_title(row: &Row, record: &Record) -> bool {
    record.is_titled && row.part == Part::Head && row.hit.is_some_and(|hit| hit.rank == Rank::Error)
}
