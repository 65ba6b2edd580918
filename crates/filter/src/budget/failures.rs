//! The views of failures and findings.

use std::collections::HashMap;

use foldhash::fast::FixedState;

use super::chooser::{Chooser, Scope};
use super::{LAST_SUMMARIES, Policy};
use crate::records::{Kind, Novelty, Part, Reason, View};

impl Chooser<'_> {
    /// Where a tool lists a failed test, reports on it and lists it again, the report stays. A line of a list that has
    /// more than the test's name comes after all reports, and goes if they are unchanged.
    pub(super) fn say_each_once(&mut self) {
        let (entries, reports): (Vec<u32>, Vec<u32>) =
            self.of_kinds(&[Kind::Failure]).into_iter().partition(|&id| self.record(id).is_entry());
        let mut is_unchanged = HashMap::<u64, bool, FixedState>::default();
        for record in reports.iter().map(|&id| self.record(id)).filter(|record| record.name != 0) {
            *is_unchanged.entry(record.name).or_insert(true) &= self.has_had(record);
        }
        for id in entries {
            match (self.record(id), is_unchanged.get(&self.record(id).name)) {
                (record, Some(&is_unchanged)) if !record.is_open && (record.is_titled || is_unchanged) => {
                    self.exclusions[id as usize] = Some(Reason::ShownElsewhere);
                }
                (record, Some(_)) if !record.is_open => self.listed.push(id),
                _ => {}
            }
        }
    }

    /// The failures that stand by themselves, and are no repeats.
    fn distinct(&self) -> Vec<u32> {
        let mut ids = self.of_kinds(&[Kind::Failure]);
        ids.retain(|id| {
            self.record(*id).novelty != Novelty::Repeat && self.listed.binary_search(id).is_err()
        });
        ids
    }

    /// The same, and apart from them the exceptions that were merely logged while tests ran, the nearest to a failed
    /// test first.
    pub(super) fn verdicts_and_logged(&self) -> (Vec<u32>, Vec<u32>) {
        let distinct = self.distinct();
        let tests: Vec<u32> = distinct
            .iter()
            .copied()
            .filter(|&id| self.record(id).is_titled && self.record(id).explains)
            .collect();
        let is_trace =
            |id: u32| self.window.rows_of(id).any(|at| matches!(self.window.rows[at].part, Part::Frame(_)));
        let (mut logged, verdicts): (Vec<u32>, Vec<u32>) =
            distinct.iter().partition(|&&id| !tests.is_empty() && !self.record(id).is_titled && is_trace(id));
        logged.sort_by_cached_key(|&id| {
            let next = tests.partition_point(|&test| test < id);
            tests[next.saturating_sub(1)..].iter().take(2).map(|test| test.abs_diff(id)).min()
        });
        (verdicts, logged)
    }

    /// Every distinct failure, with its message and its place. A test's verdict comes before an exception that was logged.
    pub(super) fn headlines(&mut self) {
        let (verdicts, logged) = self.verdicts_and_logged();
        let (mut explaining, others): (Vec<u32>, Vec<u32>) =
            verdicts.iter().partition(|&&id| self.record(id).explains);
        explaining.sort_by_key(|&id| (self.record(id).novelty != Novelty::New, !self.record(id).is_titled));
        // Under a ceiling, one failure that can be acted on is worth more than the names of a few more.
        self.show(explaining.first(), View::Headline, Reason::Failure, usize::MAX);
        self.last_summaries(LAST_SUMMARIES, LAST_SUMMARIES);
        self.show(explaining.first(), View::Brief, Reason::Failure, usize::MAX);
        // What says how the run ended comes last, and has no place.
        self.show(others.iter().rev().take(Policy::FEW), View::Headline, Reason::Failure, usize::MAX);
        if self.situation.scope == Scope::FailedStep {
            self.show(&explaining, View::Headline, Reason::Failure, self.policy.step);
            self.show(others.iter().rev(), View::Headline, Reason::Failure, self.policy.errors_of_step);
            self.show(explaining.first(), View::Full, Reason::Failure, usize::MAX);
            self.show(&logged, View::Headline, Reason::Failure, self.policy.alarms);
        } else {
            self.show(
                explaining.iter().chain(&others).chain(&logged),
                View::Headline,
                Reason::Failure,
                self.policy.headlines,
            );
        }
    }

    /// Findings, logged errors and repeats, in the shortest form.
    pub(super) fn places(&mut self) {
        let (new, variants) = self.by_novelty(&self.of_kinds(&[Kind::LoggedError]), Novelty::New);
        let allowance =
            if self.is_explained && !self.situation.is_server { self.policy.alarms } else { usize::MAX };
        self.show(new.iter().rev(), View::Brief, Reason::Failure, allowance);
        let (first, others) = self.by_novelty(&self.of_kinds(&[Kind::Finding]), Novelty::New);
        self.show(first.iter().chain(&others), View::Headline, Reason::Finding, self.policy.places);
        let (repeats, _) = self.by_novelty(&self.of_kinds(&[Kind::Failure]), Novelty::Repeat);
        let (tests, errors): (Vec<u32>, Vec<u32>) = repeats
            .iter()
            .filter(|id| self.listed.binary_search(id).is_err())
            .partition(|&&id| self.record(id).is_titled);
        self.show(&tests, View::Brief, Reason::PlaceOfRepeat, self.policy.places);
        self.show(&errors, View::Headline, Reason::PlaceOfRepeat, self.policy.places);
        self.show(&variants, View::Headline, Reason::Failure, self.policy.alarms);
    }

    pub(super) fn failures_in_brief(&mut self) {
        let outputs = self.of_kinds(&[Kind::TestOutput]);
        self.show(&outputs, View::Brief, Reason::Failure, usize::MAX);
        // Only the line that started the test says whose output it is.
        for id in outputs {
            let start = (self.record(id).rows.start as usize).checked_sub(1);
            if let Some(index) = start.filter(|&index| self.window.rows[index].is_progress) {
                self.keep(index, Reason::Heading);
            }
        }
        self.show(&self.verdicts_and_logged().0, View::Brief, Reason::Failure, self.policy.brief_failures);
        if !self.is_mass {
            self.show(&self.listed.clone(), View::Headline, Reason::Failure, self.policy.closing_list);
        }
    }

    pub(super) fn failures_in_full(&mut self) {
        let (verdicts, logged) = self.verdicts_and_logged();
        let (mut new, variants) = self.by_novelty(&verdicts, Novelty::New);
        // In a step, an error with no place is seldom the cause unless it is near the end.
        if self.situation.scope == Scope::FailedStep {
            new.sort_by_key(|&id| if self.record(id).explains { id } else { u32::MAX - id });
        }
        let Policy { full_failures, full_examples, full_variants, full_findings, .. } = self.policy;
        self.show(&self.of_kinds(&[Kind::TestOutput]), View::Full, Reason::Failure, full_variants);
        self.show(
            &new,
            View::Full,
            Reason::Failure,
            if self.is_mass { full_examples } else { full_failures },
        );
        if !self.is_mass {
            // Two tests that fail in like words may still fail for causes of their own.
            let (tests, errors): (Vec<u32>, Vec<u32>) =
                variants.iter().partition(|&&id| self.record(id).is_titled);
            self.show(&tests, View::Full, Reason::Failure, full_examples);
            self.show(&errors, View::Full, Reason::Failure, full_variants);
        }
        self.show(&logged, View::Full, Reason::Failure, self.policy.alarms);
        // The last is often the one that ended the run.
        self.show(new.iter().filter(|&&id| self.record(id).explains).max(), View::Full, Reason::Failure, 1);
        for kind in [Kind::Finding, Kind::LoggedError] {
            let (new, _) = self.by_novelty(&self.of_kinds(&[kind]), Novelty::New);
            let detailed: Vec<u32> =
                new.into_iter().filter(|&id| !self.record(id).is_bare || self.record(id).is_open).collect();
            let reason = if kind == Kind::Finding { Reason::Finding } else { Reason::Failure };
            self.show(&detailed, View::Full, reason, full_findings);
        }
    }
}
