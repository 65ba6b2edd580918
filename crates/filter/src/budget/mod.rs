//! The fourth stage: chooses a view for each record, from the most important down.
//!
//! Each choice rests on what came before the record or on its distance from the end, so later lines can only
//! take its place. That is why a pause, which chooses as if the run had failed there, loses nothing.

pub(crate) mod ceiling;
mod chooser;
mod failures;
mod groups;
mod policy;
mod selection;
mod stated;
mod surroundings;

use chooser::Chooser;
pub(crate) use chooser::{Scope, Situation};
pub(crate) use groups::tests_passed;
pub(crate) use policy::Policy;
pub(crate) use selection::{Listing, Member, Pick, Selection};

use crate::records::Window;
use crate::records::{Kind, Novelty, Reason, View};

/// Under a ceiling, this many of the last summaries go before all but the first failure's message.
const LAST_SUMMARIES: usize = 2;
/// A CI step may show no others, and often runs several tools.
const LAST_SUMMARIES_OF_STEP: usize = 5;

const ERRORS: &[Kind] = &[Kind::Failure, Kind::Finding];
const WARNINGS: &[Kind] = &[Kind::Warning];

pub(crate) fn select(window: &Window, policy: Policy, situation: Situation) -> Selection {
    let mut chooser = Chooser::new(window, policy, situation);
    match situation.scope {
        Scope::Log => chooser.log(),
        Scope::FailedStep => chooser.failed_step(),
        Scope::Aside => chooser.stated_errors(),
        Scope::Answer => chooser.answer(),
    }
    chooser.finish()
}

impl Chooser<'_> {
    fn log(&mut self) {
        self.fold();
        self.last_summaries(1, 0);
        self.last_line();
        self.headlines();
        self.places();
        self.failures_in_brief();
        self.list_places(ERRORS, self.policy.places);
        // Where warnings come by the score, they are part of the list of work.
        if self.is_mass {
            self.warnings();
        }
        self.all_summaries();
        self.failures_in_full();
        self.list_differences(ERRORS, self.policy.differences);
        self.show(&self.of_kinds(&[Kind::Content]), View::Full, Reason::Content, usize::MAX);
        self.stated_errors();
        self.neighbours();
        self.end();
        if !self.is_mass {
            self.warnings();
        }
        self.warnings_in_full();
        self.alarms();
        self.changed_figures();
        self.rare_lines();
        self.closing_lists();
    }

    /// A step has much in it that only looks like trouble, so its end comes early, and all has one allowance.
    fn failed_step(&mut self) {
        self.fold();
        self.show(&self.of_kinds(&[Kind::Step]), View::Full, Reason::Summary, usize::MAX);
        self.last_summaries(LAST_SUMMARIES_OF_STEP, LAST_SUMMARIES);
        self.left = self.policy.step;
        self.headlines();
        self.left = self.left.max(self.policy.rest_of_step);
        self.end();
        self.failures_in_brief();
        self.failures_in_full();
        self.places();
        self.list_places(ERRORS, self.policy.errors_of_step);
        self.list_differences(ERRORS, self.policy.differences);
        self.neighbours();
        self.alarms();
        if !self.is_explained || self.situation.seeks_news || self.policy.step == usize::MAX {
            self.warnings();
            self.warnings_in_full();
            self.rare_lines();
            self.all_summaries();
        }
        self.stated_errors();
    }

    fn fold(&mut self) {
        self.say_each_once();
        self.fold_groups();
        self.fold_tallies();
    }

    fn last_summaries(&mut self, count: usize, likely: usize) {
        for (kinds, count) in [(&[Kind::Summary, Kind::Step][..], count), (&[Kind::LikelySummary], likely)] {
            self.show(self.of_kinds(kinds).iter().rev().take(count), View::Full, Reason::Summary, usize::MAX);
        }
    }

    fn all_summaries(&mut self) {
        let mut likely = self.of_kinds(&[Kind::LikelySummary]);
        likely.sort_by_key(|&id| self.record(id).is_bad_news);
        self.show(
            self.of_kinds(&[Kind::Summary, Kind::Step]).iter().rev(),
            View::Full,
            Reason::Summary,
            usize::MAX,
        );
        self.show(likely.iter().rev(), View::Full, Reason::Summary, self.policy.likely_summaries);
    }

    fn warnings(&mut self) {
        let (first, others) = self.by_novelty(&self.of_kinds(WARNINGS), Novelty::New);
        self.show(&first, View::Location, Reason::Warning, self.policy.warnings);
        // Beside a failure they are a side matter. Without one, they may be why the run failed.
        let allowance = if self.is_explained { self.policy.full_warnings } else { self.policy.warnings };
        self.show(&others, View::Location, Reason::Warning, allowance);
        self.list_places(
            WARNINGS,
            if self.is_explained { self.policy.places_of_warnings } else { self.policy.warnings },
        );
    }

    fn warnings_in_full(&mut self) {
        let (first, _) = self.by_novelty(&self.of_kinds(WARNINGS), Novelty::New);
        if !self.is_explained {
            self.list_differences(WARNINGS, self.policy.warnings);
            self.show(&first, View::Full, Reason::Warning, self.policy.full_warnings);
        } else if self.is_mass || self.situation.may_grow {
            self.show(
                first.iter().take(Policy::FEW),
                View::Brief,
                Reason::Warning,
                self.policy.full_warnings,
            );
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
        // An answer is content, which a project's rules may not cut.
        for (row, reason) in rows
            .iter_mut()
            .zip(&mut self.selection.reasons)
            .filter(|(row, _)| row.reason == Reason::SharedDropRule)
        {
            (row.reason, *reason) = (Reason::Noise, Reason::Noise);
        }
        crate::records::trim::runs(&mut rows, self.window);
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
