//! The lines that no shape explains. They stay for being near a failure, near the end, or rare.

use super::chooser::{Chooser, Scope};
use super::groups::tests_passed;
use crate::budget::Policy;
use crate::records::{Kind, Novelty, Reason, View};
use crate::records::{NO_RECORD, Record, Row};
use crate::text::content::is_data;
use crate::text::{Text, place, words};

/// This many lines of noise after a summary are only the tool signing off.
const SIGN_OFF_LINES: u64 = 5;

impl Chooser<'_> {
    /// A run that broke off has stopped at its last line, even if that is noise.
    pub(super) fn last_line(&mut self) {
        let rows = &self.window.rows;
        let Some(last) = rows.last().filter(|_| self.situation.is_at_end) else { return };
        let is_verdict = |record: &Record| {
            matches!(record.kind, Kind::Summary | Kind::LikelySummary | Kind::Step | Kind::Content)
        };
        let mut near = rows.iter().rev().take_while(|row| row.last + SIGN_OFF_LINES >= last.last);
        let has_verdict = near.any(|row| self.window.record_of(row).is_some_and(is_verdict));
        match self.window.record_of(last) {
            Some(record) if record.kind.is_unknown() => {
                _ = self.raise(last.record, View::Full, Reason::NearEnd)
            }
            Some(record) if record.kind != Kind::Heading => {}
            _ if has_verdict || last.reason == Reason::Generated => {}
            _ => _ = self.keep(rows.len() - 1, Reason::NearEnd),
        }
    }

    /// The unknown lines on both sides of a failure, and the progress that it interrupted.
    pub(super) fn neighbours(&mut self) {
        let kinds: &[Kind] =
            if self.is_explained { &[Kind::Finding] } else { &[Kind::Finding, Kind::Warning] };
        let first_findings = kinds
            .iter()
            .filter_map(|&kind| self.of_kinds(&[kind]).first().copied())
            .collect::<Vec<_>>()
            .into_iter();
        let mut spent = 0;
        for id in first_findings.chain(self.verdicts_and_logged().0) {
            let record = self.record(id);
            if spent >= self.policy.neighbours || self.left == 0 {
                break;
            } else if record.novelty != Novelty::Repeat
                && !(record.is_bare && record.name != 0)
                && !self.has_had(record)
            {
                spent += self.beside((0..record.rows.start as usize).rev(), !record.is_titled);
                spent += self.beside(record.rows.end as usize..self.window.rows.len(), false);
            }
        }
        // A failure may come next.
        if self.situation.is_open && self.policy.neighbours > 0 {
            self.beside((0..self.window.rows.len()).rev(), true);
        }
    }

    /// Keeps the first few of these rows while they are unknown, and then how far the work had come.
    fn beside(&mut self, indices: impl Iterator<Item = usize>, with_progress: bool) -> usize {
        let (mut spent, window) = (0, self.window);
        // A title may stand between rules.
        let is_rule =
            |row: &Row| row.record == NO_RECORD && row.len > 0 && words::is_drawing(window.words(row));
        let lines = indices.take(3 * Policy::NEIGHBOURS).filter(|&index| !is_rule(&window.rows[index]));
        for (count, index) in lines.enumerate() {
            let row = &self.window.rows[index];
            match self.window.record_of(row) {
                Some(record)
                    if record.kind.is_unknown()
                        && record.novelty != Novelty::Repeat
                        && count < Policy::NEIGHBOURS =>
                {
                    spent += self.raise(row.record, View::Full, Reason::NearFailure);
                    continue;
                }
                Some(record) if with_progress && count == 0 && record.kind == Kind::Logged => {
                    spent += self.raise(row.record, View::Full, Reason::NearFailure);
                }
                None if with_progress
                    && (row.is_progress || row.reason == Reason::Repeat)
                    && !self.situation.has_baseline =>
                {
                    self.keep(index, Reason::NearFailure);
                }
                _ => {}
            }
            break;
        }
        spent
    }

    pub(super) fn end(&mut self) {
        let Some(last) = self.window.rows.last().filter(|_| self.situation.is_at_end) else { return };
        let is_step = self.situation.scope == Scope::FailedStep;
        let allowance = match (is_step, self.is_explained) {
            (true, true) => self.policy.end_of_step,
            (true, false) => self.policy.end_of_step + self.policy.unexplained_end,
            (false, false) if self.situation.has_failed || self.says_it_failed() => {
                self.policy.unexplained_end
            }
            (false, _) => self.policy.end,
        };
        let reach = if allowance > self.policy.end { Policy::END_LINES } else { SIGN_OFF_LINES };
        let logged = if is_step { self.verdicts_and_logged().1 } else { Vec::new() };
        let records =
            (0..self.window.records.len() as u32).rev().filter(|&id| !self.record(id).rows.is_empty());
        let near = records
            .take_while(|&id| {
                self.window.rows[self.record(id).rows.end as usize - 1].last + reach > last.last
            })
            .filter(|&id| match self.record(id) {
                record if record.is_aside || logged.contains(&id) => false,
                record if self.is_explained && self.titles_noise(record) => false,
                record if is_step => record.kind != Kind::Failure || record.novelty != Novelty::Repeat,
                record => {
                    record.kind.is_unknown()
                        && (record.novelty != Novelty::Repeat || allowance > self.policy.end)
                }
            });
        self.show(&near.collect::<Vec<_>>(), View::Full, Reason::NearEnd, allowance);
        // What looked like a repeat may be an item of a list there, and noise may be where the step stopped.
        let rows = &self.window.rows;
        let shown = (0..rows.len()).rev().take_while(|&index| {
            is_step
                && rows[index].len > 0
                && (rows[index].record == NO_RECORD || self.selection.reasons[index].keeps())
        });
        for index in shown.take(2 * Policy::SIMILAR_LINES as usize).collect::<Vec<_>>() {
            if rows[index].reason == Reason::Repeat || index + 2 == rows.len() && !self.is_explained {
                self.keep(index, Reason::NearEnd);
            }
        }
    }

    /// Whether it is the name of a group of tests that passed, or the like.
    fn titles_noise(&self, record: &Record) -> bool {
        let rows = &self.window.rows;
        record.kind == Kind::Text
            && self.window.words(&rows[record.rows.start as usize]).tokens().count() <= 2
            && rows[record.rows.end as usize..]
                .iter()
                .take_while(|row| row.reason == Reason::Noise)
                .any(|row| row.last > rows[record.rows.start as usize].last + 2)
    }

    /// The first line of each of these kinds' templates, the latest first.
    fn firsts(&self, kinds: &[Kind]) -> Vec<u32> {
        self.of_kinds(kinds).into_iter().rev().filter(|&id| self.record(id).novelty == Novelty::New).collect()
    }

    fn unless_server(&self, allowance: usize) -> usize {
        if self.situation.is_server && allowance > 0 { usize::MAX } else { allowance }
    }

    /// Lines with a word of trouble.
    pub(super) fn alarms(&mut self) {
        let mut alarms = self.firsts(&[Kind::Alarm]);
        // Those that state an error have an allowance of their own.
        alarms.retain(|&id| self.situation.is_server || self.window.head(id).hit.is_none());
        self.show(&alarms, View::Full, Reason::Alarm, self.unless_server(self.policy.alarms));
    }

    /// Lines that the baseline has with other numbers, such as a rate of coverage.
    pub(super) fn changed_figures(&mut self) {
        let mut lines = self.of_kinds(&[Kind::Text, Kind::Data, Kind::Alarm]);
        lines.retain(|&id| {
            self.situation.has_baseline
                && self.record(id).is_changed_figure
                && self.record(id).novelty != Novelty::Repeat
        });
        self.show(lines.iter().rev(), View::Full, Reason::ChangedFigure, self.policy.rare);
    }

    /// A list near the end, such as the commands that rerun the failed tests, gets no holes.
    pub(super) fn closing_lists(&mut self) {
        let (window, rows) = (self.window, &self.window.rows);
        let Some(last) = rows.last().filter(|_| self.situation.is_at_end && self.is_explained) else {
            return;
        };
        let is_item = |row: &Row| {
            window.record_of(row).is_some_and(|record| record.kind.is_unknown())
                && place::find(window.words(row)).is_some()
        };
        let is_next = |a: &Row, b: &Row| {
            window.words(a).first_word() == window.words(b).first_word() && is_item(a) && is_item(b)
        };
        let mut start = rows.partition_point(|row| row.last + Policy::END_LINES < last.last);
        for list in rows[start..].chunk_by(is_next) {
            let indices = start..start + list.len();
            let is_begun = self.selection.reasons[indices.clone()].iter().any(|reason| reason.keeps());
            if is_begun
                && list.len() > 1
                && list.iter().map(Row::size).sum::<usize>() <= self.policy.closing_list
            {
                indices.for_each(|index| _ = self.keep(index, Reason::InList));
            }
            start += list.len();
        }
    }

    pub(super) fn rare_lines(&mut self) {
        if self.situation.is_server {
            self.show(
                &self.firsts(&[Kind::Logged]),
                View::Full,
                Reason::Rare,
                self.unless_server(self.policy.rare),
            );
        }
        // What the baseline lacks is news, whatever else is known.
        if !self.is_explained || self.situation.seeks_news || self.policy.rare == usize::MAX {
            self.first_lines_and_data();
        }
        // A pause or a full window parts a heading from what is still to come under it.
        if self.situation.is_open
            && let Some(&heading) = self.of_kinds(&[Kind::Heading]).last()
        {
            self.keep(self.record(heading).rows.start as usize, Reason::Heading);
        }
    }

    fn first_lines_and_data(&mut self) {
        let row = |id: u32| &self.window.rows[self.record(id).rows.start as usize];
        let mut data = if self.situation.scope == Scope::Log {
            self.of_kinds(&[Kind::Data, Kind::Text])
        } else {
            Vec::new()
        };
        data.retain(|&id| self.record(id).kind == Kind::Data || is_data(self.window.words(row(id))));
        // Part of a table is no answer, so it stays whole or not at all.
        let is_too_long = data.iter().map(|&id| row(id).size()).sum::<usize>() > self.policy.data;
        let mut firsts = self.firsts(&[Kind::Text, Kind::Logged, Kind::Data]);
        firsts.retain(|id| !is_too_long || data.binary_search(id).is_err());
        let reason = if self.situation.seeks_news { Reason::NotInBaseline } else { Reason::Rare };
        let has_passed = self.ends_in_a_pass() && self.policy.rare < usize::MAX;
        self.show(&firsts, View::Full, reason, if has_passed { self.policy.end } else { self.policy.rare });
        // A server need give no level or time, and is known by its repeats then.
        let share = (self.situation.repetitive_bytes / Policy::RARE_SHARE) as usize;
        if self.policy.rare > 0 && !has_passed && share > self.policy.rare {
            let lines = self.of_kinds(&[Kind::Text, Kind::Logged, Kind::Data, Kind::Alarm]);
            let (new, variants) =
                (self.by_novelty(&lines, Novelty::New).0, self.by_novelty(&lines, Novelty::Variant).0);
            let variants = variants.iter().filter(|&&id| self.window.records[id as usize].key != 0);
            self.show(new.iter().chain(variants).collect::<Vec<_>>(), View::Full, reason, share);
        }
        if !is_too_long && (!self.says_it_failed() || self.policy.data == usize::MAX) {
            self.show(&data, View::Full, reason, usize::MAX);
        }
    }

    /// Whether tests have run and passed, so that nothing is left to explain.
    fn ends_in_a_pass(&self) -> bool {
        let Some(last) =
            self.window.rows.last().filter(|_| !self.situation.has_failed && !self.situation.is_open)
        else {
            return false;
        };
        let summaries = self.of_kinds(&[Kind::Summary, Kind::LikelySummary]);
        let mut near =
            summaries.iter().rev().take_while(|&&id| self.window.head(id).last + SIGN_OFF_LINES >= last.last);
        near.any(|&id| tests_passed(self.window, id).is_some())
            && !self.says_it_failed()
            && !self.situation.seeks_news
    }

    fn says_it_failed(&self) -> bool {
        self.window.records.iter().any(|record| record.kind == Kind::Failure || record.is_bad_news)
    }
}
