//! Raises the views of records within allowances, and remembers in what order.

use std::rc::Rc;

use super::Policy;
use super::selection::{Pick, Selection};
use crate::records::{Kind, Novelty, Reason, View};
use crate::records::{Record, Window};

/// What the window is a part of.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Scope {
    Log,
    /// The short output of a script, for an agent.
    Answer,
    FailedStep,
    /// CI steps that did not fail.
    Aside,
}

/// What is known of the run, beyond the window.
#[derive(Clone, Copy)]
pub(crate) struct Situation {
    pub scope: Scope,
    /// The command failed, or may yet.
    pub has_failed: bool,
    /// It is a server's log, or may turn out to be.
    pub is_server: bool,
    /// The bytes of input that the window stands for, if most lines repeat others, as a server's do. Otherwise 0.
    pub repetitive_bytes: u64,
    /// The step that failed came before this window, so what is nearest to it comes first.
    pub is_after_failure: bool,
    /// Lines up to this one have gone out.
    pub shown_through: u64,
    /// An earlier window had a failure that explains the run.
    pub was_explained: bool,
    /// The window's end is, or may be, that of the run.
    pub is_at_end: bool,
    /// The choice must provide for any input that may yet come.
    pub may_grow: bool,
    /// More of the run may come.
    pub is_open: bool,
    pub has_baseline: bool,
    /// The baseline is an uncut output, so what it lacks is news. An agent's lacks all that was cut, too.
    pub seeks_news: bool,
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
    /// There are so many problems that each group is told by its example.
    pub is_mass: bool,
    /// The lines of a closing list whose tests have been reported on.
    pub listed: Vec<u32>,
    /// For each record, why it is not to be shown at all, if it is not.
    pub exclusions: Vec<Option<Reason>>,
    /// The rows with the titles of CI steps that did not fail.
    pub aside_titles: Vec<usize>,
    /// The records of each kind, those steps aside.
    by_kind: [Vec<u32>; Kind::COUNT],
}

impl<'a> Chooser<'a> {
    pub fn new(window: &'a Window, policy: Policy, situation: Situation) -> Chooser<'a> {
        let reasons: Vec<Reason> = window.rows.iter().map(|row| row.reason).collect();
        let order =
            (0..).zip(&reasons).filter(|(_, reason)| reason.keeps()).map(|(row, _)| Pick::Row(row)).collect();
        let (mut by_kind, mut aside_titles): ([Vec<u32>; Kind::COUNT], _) = (Default::default(), Vec::new());
        for (id, record) in (0..).zip(&window.records) {
            match (record.is_aside, record.kind) {
                (false, kind) => by_kind[kind as usize].push(id),
                (true, Kind::Step) => aside_titles.push(record.rows.start as usize),
                _ => {}
            }
        }
        // Tests may log as a server does, but a verdict explains their run.
        let has_verdict = window.records.iter().any(|record| record.is_titled && record.explains);
        let situation = Situation { is_server: situation.is_server && !has_verdict, ..situation };
        let views = vec![View::Hidden; window.records.len()];
        let (runs, listings, tallies) = Default::default();
        Chooser {
            is_explained: situation.was_explained
                || window.records.iter().any(|record| record.explains && !record.is_aside),
            by_kind,
            window,
            policy,
            situation,
            selection: Selection {
                reasons,
                views,
                order,
                runs,
                members: Rc::default(),
                listings,
                first_unchanged: None,
                tallies,
            },
            left: usize::MAX,
            is_mass: false,
            listed: Vec::new(),
            exclusions: vec![None; window.records.len()],
            aside_titles,
        }
    }

    pub fn record(&self, id: u32) -> &'a Record {
        &self.window.records[id as usize]
    }

    /// An entry in a list says nothing of how its test fails now.
    pub fn has_had(&self, record: &Record) -> bool {
        record.is_unchanged && self.situation.has_baseline && !record.is_entry()
    }

    pub fn is_written(&self, id: u32) -> bool {
        self.window.head(id).first <= self.situation.shown_through
    }

    /// The records of these kinds that may be shown, in order.
    pub fn of_kinds(&self, kinds: &[Kind]) -> Vec<u32> {
        let mut ids: Vec<u32> =
            kinds.iter().flat_map(|&kind| &self.by_kind[kind as usize]).copied().collect();
        ids.retain(|&id| self.exclusions[id as usize].is_none());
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
                let rows = self.window.rows_in(id);
                let size = rows.filter(|row| row.shows_in(view)).map(|row| row.size()).sum();
                return if self.situation.seeks_news { 0 } else { size };
            }
            (view, reason) =
                (if view > View::Headline { View::Headline } else { view }, Reason::UnchangedFailure);
        }
        let is_raised = view > self.selection.views[id as usize] && self.exclusions[id as usize].is_none();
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

    /// Keeps a row, and returns what that adds.
    pub fn keep(&mut self, index: usize, reason: Reason) -> usize {
        let (old, row) = (&mut self.selection.reasons[index], &self.window.rows[index]);
        if old.keeps() || old.drops() || row.len == 0 {
            return 0;
        }
        (*old, self.left) = (reason, self.left.saturating_sub(row.size()));
        self.selection.order.push(Pick::Row(index as u32));
        row.size()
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
                _ if let Some(reason) = self.exclusions[row.record as usize] => reason,
                _ if self.has_had(record) => Reason::Unchanged,
                _ if record.novelty == Novelty::Repeat => Reason::Repeat,
                _ if record.is_aside && row.hit.is_none() => Reason::PassingStep,
                Kind::Heading => Reason::NothingUnder,
                Kind::Text | Kind::Logged | Kind::Data if self.is_explained => Reason::Unremarkable,
                _ => Reason::OverAllowance,
            };
        }
        self.selection
    }
}
