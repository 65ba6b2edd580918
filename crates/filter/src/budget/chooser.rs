//! Raises the views of records within allowances, and remembers in what order.

use crate::policy::Policy;
use crate::record::{Kind, Novelty, Reason, View};
use crate::window::{Record, Window};

/// What the window is a part of.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Scope {
    Log,
    /// The short output of a script, for an agent.
    Answer,
    FailedStep,
    /// A CI step that may have caused a later one to fail, or may yet fail itself.
    OtherStep,
    PassedStep,
}

/// What is known of the run, beyond the window.
#[derive(Clone, Copy)]
pub(crate) struct Situation {
    pub scope: Scope,
    /// The command failed, or may yet.
    pub has_failed: bool,
    /// It is a server's log, or may turn out to be.
    pub is_server: bool,
    /// An earlier window had a failure that explains the run.
    pub was_explained: bool,
    /// The window's end is, or may be, that of the run.
    pub is_at_end: bool,
    /// More of the run may come.
    pub is_open: bool,
    pub has_baseline: bool,
    /// The baseline is an uncut output, so what it lacks is news. An agent's lacks all that was cut, too.
    pub seeks_news: bool,
}

/// The rows to show.
#[derive(Clone)]
pub(crate) struct Selection {
    /// For each row, why it is kept or cut.
    pub reasons: Vec<Reason>,
    /// For each record, its view.
    pub views: Vec<View>,
    /// The rows that are kept, the most important first.
    pub order: Vec<u32>,
    /// Rows that stand for a run of equal lines outside any record, with their counts.
    pub runs: Vec<(u32, u32)>,
}

impl Selection {
    /// With only the `count` most important rows.
    pub fn limited_to(&self, count: usize) -> Selection {
        let mut limited = self.clone();
        limited.order.drain(count..).for_each(|row| limited.reasons[row as usize] = Reason::OverLimit);
        limited
    }
}

pub(super) struct Chooser<'a> {
    pub window: &'a Window,
    pub policy: Policy,
    pub situation: Situation,
    /// A failure says why the run failed, so a line that is merely new is noise.
    pub is_explained: bool,
    pub selection: Selection,
    /// What is left of an allowance for all rows.
    pub left: usize,
    /// The failures that are no repeats.
    pub distinct: Vec<u32>,
    /// The lines of a closing list whose tests have been reported on.
    pub listed: Vec<u32>,
    /// The records that are not to be shown at all.
    pub is_excluded: Vec<bool>,
    by_kind: [Vec<u32>; Kind::COUNT],
}

impl<'a> Chooser<'a> {
    pub fn new(window: &'a Window, policy: Policy, situation: Situation) -> Chooser<'a> {
        let reasons: Vec<Reason> = window.rows.iter().map(|row| row.reason).collect();
        let order = (0..).zip(&reasons).filter(|(_, reason)| reason.keeps()).map(|(row, _)| row).collect();
        let mut by_kind: [Vec<u32>; Kind::COUNT] = Default::default();
        (0..).zip(&window.records).for_each(|(id, record)| by_kind[record.kind as usize].push(id));
        Chooser {
            by_kind,
            window,
            policy,
            situation,
            is_explained: situation.was_explained || window.records.iter().any(|record| record.explains),
            selection: Selection {
                reasons,
                views: vec![View::Hidden; window.records.len()],
                order,
                runs: Vec::new(),
            },
            left: usize::MAX,
            distinct: Vec::new(),
            listed: Vec::new(),
            is_excluded: vec![false; window.records.len()],
        }
    }

    pub fn record(&self, id: u32) -> &'a Record {
        &self.window.records[id as usize]
    }

    pub fn has_had(&self, record: &Record) -> bool {
        record.is_unchanged && self.situation.has_baseline
    }

    pub fn of_kinds(&self, kinds: &[Kind]) -> Vec<u32> {
        let mut ids: Vec<u32> =
            kinds.iter().flat_map(|&kind| &self.by_kind[kind as usize]).copied().collect();
        ids.sort();
        ids
    }

    /// Those with this novelty, and the others.
    pub fn by_novelty(&self, ids: &[u32], novelty: Novelty) -> (Vec<u32>, Vec<u32>) {
        ids.iter().partition(|&&id| self.record(id).novelty == novelty)
    }

    /// Gives records a view, until they come to the allowance.
    pub fn show<'b>(
        &mut self,
        ids: impl IntoIterator<Item = &'b u32>,
        view: View,
        reason: Reason,
        allowance: usize,
    ) {
        let mut spent = 0;
        for &id in ids {
            if spent >= allowance || self.left == 0 {
                break;
            }
            spent += self.raise(id, view, reason);
        }
    }

    /// Gives a record at least this view, and returns its size in that view.
    pub fn raise(&mut self, id: u32, mut view: View, mut reason: Reason) -> usize {
        let record = self.record(id);
        if self.has_had(record) {
            if !matches!(record.kind, Kind::Failure | Kind::Finding | Kind::TestOutput) {
                // Its share of an allowance goes to no line that would otherwise be cut.
                let rows = self.window.rows_of(id).map(|index| &self.window.rows[index]);
                let size = rows.filter(|row| row.shows_in(view)).map(|row| row.size()).sum();
                return if self.situation.seeks_news { 0 } else { size };
            }
            (view, reason) =
                (if view > View::Headline { View::Headline } else { view }, Reason::UnchangedFailure);
        }
        let is_raised = view > self.selection.views[id as usize] && !self.is_excluded[id as usize];
        if is_raised {
            self.selection.views[id as usize] = view;
            if let Some(heading) =
                self.window.records.get(record.heading as usize).filter(|record| !record.rows.is_empty())
            {
                self.keep(heading.rows.start as usize, Reason::Heading);
            }
        }
        let mut size = 0;
        for index in self.window.rows_of(id).filter(|&index| self.window.rows[index].shows_in(view)) {
            let row = &self.window.rows[index];
            size += row.size();
            if is_raised {
                self.keep(index, reason);
            }
        }
        size
    }

    pub fn keep(&mut self, row: usize, reason: Reason) {
        let old = &mut self.selection.reasons[row];
        if !old.keeps() && *old != Reason::DropRule && self.window.rows[row].len > 0 {
            (*old, self.left) = (reason, self.left.saturating_sub(self.window.rows[row].size()));
            self.selection.order.push(row as u32);
        }
    }

    pub fn keep_repeated(&mut self, row: usize, count: u32) {
        self.keep(row, Reason::Content);
        self.selection.runs.extend((count > 1).then_some((row as u32, count)));
    }

    /// Gives each row that could have been shown the reason why it is not.
    pub fn finish(mut self) -> Selection {
        for (index, row) in self.window.rows.iter().enumerate() {
            let Some(record) = self.window.record_of(row).filter(|_| row.shows_in(View::Full)) else {
                continue;
            };
            if self.selection.reasons[index].keeps() {
                continue;
            }
            self.selection.reasons[index] = match record.kind {
                _ if matches!(self.situation.scope, Scope::PassedStep | Scope::OtherStep) => {
                    Reason::PassingStep
                }
                _ if self.is_excluded[row.record as usize] => Reason::ShownElsewhere,
                _ if self.has_had(record) => Reason::Unchanged,
                _ if record.novelty == Novelty::Repeat => Reason::Repeat,
                Kind::Heading => Reason::NothingUnder,
                Kind::Text | Kind::Logged | Kind::Data if self.is_explained => Reason::Unremarkable,
                _ => Reason::OverAllowance,
            };
        }
        self.selection
    }
}
