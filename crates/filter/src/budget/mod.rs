//! The fourth stage: chooses a view for each record, from the most important down.
//!
//! Each choice rests on what came before the record or on its distance from the end, so later lines can only
//! take its place. That is why a pause, which chooses as if the run had failed there, loses nothing.

mod chooser;
mod failures;
mod surroundings;

use chooser::Chooser;
pub(crate) use chooser::{Scope, Selection, Situation};

use crate::policy::Policy;
use crate::record::{Kind, Novelty, Reason, View};
use crate::window::Window;

/// Under a ceiling, this many of the last summaries go before the failures.
const LAST_SUMMARIES: usize = 2;
/// A CI step may show no others, and often runs several tools.
const LAST_SUMMARIES_OF_STEP: usize = 5;

pub(crate) fn select(window: &Window, policy: Policy, situation: Situation) -> Selection {
    let mut chooser = Chooser::new(window, policy, situation);
    match situation.scope {
        Scope::Log => chooser.log(),
        Scope::FailedStep => chooser.failed_step(),
        Scope::OtherStep => chooser.other_step(),
        Scope::PassedStep => {}
        Scope::Answer => chooser.answer(),
    }
    chooser.finish()
}

impl Chooser<'_> {
    fn log(&mut self) {
        self.last_summaries(LAST_SUMMARIES);
        self.last_line();
        self.headlines();
        self.places();
        self.failures_in_brief();
        self.all_summaries();
        self.failures_in_full();
        self.show(&self.of_kinds(&[Kind::Content]), View::Full, Reason::Content, usize::MAX);
        self.neighbours();
        self.end();
        self.warnings();
        self.alarms();
        self.rare_lines();
    }

    /// A step has much in it that only looks like trouble, so its end comes early, and all has one allowance.
    fn failed_step(&mut self) {
        self.show(&self.of_kinds(&[Kind::Step]), View::Full, Reason::Summary, usize::MAX);
        self.last_summaries(LAST_SUMMARIES_OF_STEP);
        self.left = self.policy.step;
        self.headlines();
        let first = self.distinct.iter().copied().find(|&id| self.record(id).explains);
        self.show(&first, View::Full, Reason::Failure, usize::MAX);
        self.left = self.left.max(self.policy.step / 2);
        self.end();
        self.failures_in_brief();
        self.failures_in_full();
        self.places();
        self.neighbours();
        self.alarms();
        if !self.is_explained || self.situation.seeks_news || self.policy.step == usize::MAX {
            self.warnings();
            self.rare_lines();
            self.all_summaries();
        }
    }

    fn other_step(&mut self) {
        // It is too long to hold, so its failures cannot wait for the verdict.
        if self.situation.is_open {
            self.show(&self.of_kinds(&[Kind::Step]), View::Full, Reason::Summary, usize::MAX);
            self.headlines();
        }
        let (_, distinct) = self.by_novelty(&self.of_kinds(&[Kind::Failure]), Novelty::Repeat);
        self.show(distinct.iter().rev(), View::Brief, Reason::Failure, self.policy.step / 6);
    }

    fn last_summaries(&mut self, count: usize) {
        for (kinds, count) in [(&[Kind::Summary, Kind::Step][..], count), (&[Kind::LikelySummary], 2)] {
            self.show(self.of_kinds(kinds).iter().rev().take(count), View::Full, Reason::Summary, usize::MAX);
        }
    }

    fn all_summaries(&mut self) {
        for (kinds, allowance) in [
            (&[Kind::Summary, Kind::Step][..], usize::MAX),
            (&[Kind::LikelySummary], self.policy.likely_summaries),
        ] {
            self.show(self.of_kinds(kinds).iter().rev(), View::Full, Reason::Summary, allowance);
        }
    }

    fn warnings(&mut self) {
        let (first, others) = self.by_novelty(&self.of_kinds(&[Kind::Warning]), Novelty::New);
        self.show(&first, View::Location, Reason::Warning, self.policy.warnings);
        // Beside a failure they are a side matter. Without one, they may be why the run failed.
        if self.is_explained {
            self.show(&others, View::Location, Reason::Warning, self.policy.full_warnings / 2);
        } else {
            self.show(&others, View::Location, Reason::Warning, self.policy.warnings);
            self.show(&first, View::Full, Reason::Warning, self.policy.full_warnings);
        }
    }

    /// A script's output is its answer. Only exact repeats, library frames and what the reader has had go.
    fn answer(&mut self) {
        let mut rows = self.window.rows.clone();
        for row in
            rows.iter_mut().filter(|row| !matches!(row.reason, Reason::LibraryFrame | Reason::Recursion))
        {
            row.view = View::Full;
        }
        crate::trim::runs(&mut rows, self.window);
        for (index, row) in rows.iter().enumerate() {
            match self.window.record_of(row).filter(|record| record.kind.is_problem() && self.has_had(record))
            {
                Some(record) if record.kind == Kind::Warning => {}
                Some(_) => _ = self.raise(row.record, View::Headline, Reason::UnchangedFailure),
                None if row.shows_in(View::Full) => self.keep_repeated(index, row.repeats),
                None => {}
            }
        }
    }
}
