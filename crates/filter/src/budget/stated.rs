//! The errors that the guard found and nothing else has kept. What finds no room here is counted in its gap.

use std::collections::HashSet;

use foldhash::fast::FixedState;

use super::Policy;
use super::chooser::{Chooser, Scope};
use crate::guard::Rank;
use crate::records::{Kind, Novelty, Reason, Row, View};
use crate::text::Text;

const FAMILIES: usize = 4096;

impl Chooser<'_> {
    /// Shows each of them, and then the lines that hang under it, as far as the allowances go.
    pub(super) fn stated_errors(&mut self) {
        let rows = &self.window.rows;
        let kept = rows.iter().zip(&self.selection.reasons).filter(|(_, reason)| reason.keeps());
        let mut shown: HashSet<u32, FixedState> = kept.filter_map(|(row, _)| Some(row.hit?.key)).collect();
        let (mut spent, mut picked) = (0, Vec::new());
        for index in self.most_telling_first() {
            let row = &rows[index];
            let is_kept = self.selection.reasons[index].keeps();
            if is_kept || spent < self.policy.stated && row.hit.is_some_and(|hit| shown.insert(hit.key)) {
                spent += if is_kept { 0 } else { self.title_step(index) + row.size() + Policy::MARKER_BYTES };
                self.keep(index, Reason::Stated);
                picked.push(index);
            }
        }
        let mut logged = self.verdicts_and_logged().1;
        logged.sort_unstable();
        picked.retain(|&index| logged.binary_search(&rows[index].record).is_err());
        spent = 0;
        for (index, view) in [View::Brief, View::Full]
            .into_iter()
            .flat_map(|view| picked.iter().map(move |&index| (index, view)))
        {
            if spent < self.policy.under_stated && (view == View::Brief || self.situation.scope != Scope::Log)
            {
                spent += self.hanging(index, view);
            }
        }
    }

    /// One of each family before a second of any; then verdicts first; then the nearest to where the run failed.
    fn most_telling_first(&self) -> Vec<usize> {
        let rows = &self.window.rows;
        let is_wanted = |row: &Row| {
            let is_told = |record| {
                self.has_had(record)
                    || self.exclusions[row.record as usize].is_some() && row.shows_in(View::Headline)
            };
            row.is_guarded()
                && !self.window.record_of(row).is_some_and(is_told)
                && self.listed.binary_search(&row.record).is_err()
        };
        let mut errors: Vec<usize> = (0..rows.len()).filter(|&at| is_wanted(&rows[at])).collect();
        if !self.situation.is_after_failure {
            errors.reverse();
        }
        let (mut families, mut turns) = ([0; FAMILIES], <[[Vec<usize>; 3]; Policy::FEW]>::default());
        for (at, hit) in errors.into_iter().filter_map(|at| Some((at, rows[at].hit?))) {
            let turn: &mut u8 = &mut families[usize::from(hit.family) % FAMILIES];
            turns[usize::from(*turn)][Rank::Verdict as usize - hit.rank as usize].push(at);
            *turn = (*turn + 1).min(Policy::FEW as u8 - 1);
        }
        turns.into_iter().flatten().flatten().collect()
    }

    /// An error in a step that did not fail comes with that step's title. Returns what that adds.
    fn title_step(&mut self, index: usize) -> usize {
        let titles = &self.aside_titles[..self.aside_titles.partition_point(|&title| title < index)];
        let is_aside = self.window.record_of(&self.window.rows[index]).is_some_and(|record| record.is_aside);
        titles.last().copied().filter(|_| is_aside).map_or(0, |title| self.keep(title, Reason::Heading))
    }

    /// Keeps this view of the error's record, and the few lines under it: in full, all that no shape knows. Returns what
    /// that adds.
    fn hanging(&mut self, index: usize, view: View) -> usize {
        let (window, row) = (self.window, &self.window.rows[index]);
        let mut spent = 0;
        if window
            .record_of(row)
            .is_some_and(|record| record.kind.is_problem() && self.exclusions[row.record as usize].is_none())
        {
            for at in window.rows_of(row.record).filter(|&at| window.rows[at].shows_in(view)) {
                spent += self.keep(at, Reason::UnderStated);
            }
        }
        for (at, next) in window.rows.iter().enumerate().skip(index + 1).take(Policy::HANGING_LINES) {
            let Some(record) = window.record_of(next).filter(|record| record.kind != Kind::Step) else {
                break;
            };
            let is_promised = window.words(row).ends(":") && next.first <= row.last + 2
                || view == View::Full && record.novelty != Novelty::Repeat;
            let is_under = next.record == row.record
                || record.kind.is_unknown()
                    && (next.indent > row.indent || is_promised || window.words(next).first_word().ends(":"));
            if !is_under || !next.shows_in(View::Full) || self.has_had(record) {
                break;
            }
            spent += self.keep(at, Reason::UnderStated);
        }
        spent
    }
}
