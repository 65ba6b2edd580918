//! The views of failures and findings.

use std::collections::HashSet;

use foldhash::fast::FixedState;

use super::chooser::{Chooser, Scope};
use crate::record::{Kind, Novelty, Reason, View};
use crate::window::Record;

impl Chooser<'_> {
    /// Every distinct failure, with its message and its place.
    pub(super) fn headlines(&mut self) {
        self.say_each_once();
        let (mut explaining, others): (Vec<u32>, Vec<u32>) =
            self.distinct.iter().partition(|&&id| self.record(id).explains);
        explaining.sort_by_key(|&id| self.record(id).novelty != Novelty::New);
        // Under a ceiling, one failure that can be acted on is worth more than the names of a few more.
        self.show(explaining.first(), View::Brief, Reason::Failure, usize::MAX);
        // No allowance holds for these.
        for id in explaining {
            self.raise(id, View::Headline, Reason::Failure);
        }
        match self.situation.scope {
            Scope::FailedStep => {
                self.show(others.iter().rev(), View::Headline, Reason::Failure, self.policy.step / 3)
            }
            Scope::OtherStep => {}
            _ => self.show(&others, View::Headline, Reason::Failure, usize::MAX),
        }
    }

    /// Findings, logged errors and repeats, in the shortest form.
    pub(super) fn places(&mut self) {
        let (new, variants) = self.by_novelty(&self.of_kinds(&[Kind::LoggedError]), Novelty::New);
        let allowance =
            if self.is_explained && !self.situation.is_server { self.policy.alarms } else { usize::MAX };
        self.show(new.iter().rev(), View::Brief, Reason::Failure, allowance);
        let (first, others) = self.by_novelty(&self.of_kinds(&[Kind::Finding]), Novelty::New);
        self.show(&first, View::Headline, Reason::Finding, self.policy.places);
        self.show(&others, View::Location, Reason::Finding, self.policy.places);
        let (repeats, _) = self.by_novelty(&self.of_kinds(&[Kind::Failure]), Novelty::Repeat);
        let (tests, errors): (Vec<u32>, Vec<u32>) =
            repeats.iter().partition(|&&id| self.record(id).is_titled);
        self.show(&tests, View::Location, Reason::PlaceOfRepeat, self.policy.places / 6);
        self.show(&errors, View::Headline, Reason::PlaceOfRepeat, self.policy.places / 2);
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
        self.show(&self.distinct.clone(), View::Brief, Reason::Failure, usize::MAX);
        self.show(&self.listed.clone(), View::Headline, Reason::Failure, self.policy.places / 12);
    }

    pub(super) fn failures_in_full(&mut self) {
        let (mut new, variants) = self.by_novelty(&self.distinct, Novelty::New);
        // In a step, an error with no place is seldom the cause unless it is near the end.
        if self.situation.scope == Scope::FailedStep {
            new.sort_by_key(|&id| if self.record(id).explains { id } else { u32::MAX - id });
        }
        self.show(
            &self.of_kinds(&[Kind::TestOutput]),
            View::Full,
            Reason::Failure,
            self.policy.full_variants,
        );
        self.show(&new, View::Full, Reason::Failure, self.policy.full_failures);
        // Two tests that fail in like words may still fail for causes of their own.
        let (tests, errors): (Vec<u32>, Vec<u32>) =
            variants.iter().partition(|&&id| self.record(id).is_titled);
        self.show(&tests, View::Full, Reason::Failure, self.policy.full_failures / 2);
        self.show(&errors, View::Full, Reason::Failure, self.policy.full_variants);
        // The last is often the one that ended the run.
        self.show(new.iter().rev().find(|&&id| self.record(id).explains), View::Full, Reason::Failure, 1);
        for kind in [Kind::Finding, Kind::LoggedError] {
            let (new, _) = self.by_novelty(&self.of_kinds(&[kind]), Novelty::New);
            let detailed: Vec<u32> =
                new.into_iter().filter(|&id| !self.record(id).is_bare || self.record(id).is_open).collect();
            let reason = if kind == Kind::Finding { Reason::Finding } else { Reason::Failure };
            self.show(&detailed, View::Full, reason, self.policy.full_failures / 3);
        }
    }

    /// Where a tool lists a failed test, reports on it and lists it again, the report stays. A line of a list that has
    /// more than the test's name comes after all reports.
    fn say_each_once(&mut self) {
        let failures = self.of_kinds(&[Kind::Failure]);
        let is_entry = |record: &Record| record.is_bare || record.is_listed;
        let reports =
            failures.iter().map(|&id| self.record(id)).filter(|record| record.name != 0 && !is_entry(record));
        let reported: HashSet<u64, FixedState> = reports.map(|record| record.name).collect();
        for id in failures {
            match self.record(id) {
                record if is_entry(record) && !record.is_open && reported.contains(&record.name) => {
                    if record.is_titled || self.has_had(record) {
                        self.is_excluded[id as usize] = true
                    } else {
                        self.listed.push(id)
                    }
                }
                record if record.novelty != Novelty::Repeat => self.distinct.push(id),
                _ => {}
            }
        }
    }
}
