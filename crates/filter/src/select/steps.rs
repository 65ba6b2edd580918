//! The lines that a CI runner puts around its steps.

use super::store::{Item, Tie};
use super::{Rank, Select};
use crate::clip;
use crate::formats::{Class, Start, Step};
use crate::lines::Line;

/// Of the last `NEAR_END` lines of a step that failed, this many unknown ones stay.
const KEPT_NEAR_END: usize = 8;
const NEAR_END: u64 = 20;

#[derive(Clone, Copy, Default)]
pub(super) struct CiStep {
    /// Where its lines start in the store.
    pub index: usize,
    pub has_failed: bool,
    pub any_has_failed: bool,
}

impl Select {
    pub(super) fn take_step_line(&mut self, line: &Line, step: Step, out: &mut Vec<u8>) {
        if self.step.is_none() {
            self.step = Some(CiStep::default());
            self.purse.start_over(self.rules.ci_allowance);
        }
        if matches!(step, Step::Title | Step::Untitled) {
            self.end_step(out);
        }
        if let (Step::Error | Step::Exit, Some(current)) = (step, &mut self.step) {
            current.has_failed = true;
        }
        match step {
            Step::Job => _ = self.store.hold(line, Rank::End, clip::PLAIN),
            Step::Title => _ = self.store.hold(line, Rank::Summary, clip::BRIEF),
            Step::Untitled => _ = self.store.cut(line),
            Step::Script => self.store.hold(line, Rank::Content, clip::BRIEF).group = 0,
            Step::Error => self.open_block(line, Start::new(Class::Error, 0)),
            Step::Exit => {
                keep_end_of_step(&mut self.store.items, line.number);
                self.store.hold(line, Rank::Summary, clip::PLAIN);
                self.end_step(out);
            }
        }
    }

    /// Writes a CI step that failed. Of one that passed, only errors and summaries stay, at a low rank.
    pub(super) fn end_step(&mut self, out: &mut Vec<u8>) {
        let Some(step) = self.step else { return };
        self.test_output.clear();
        if step.has_failed {
            self.settle(out);
            self.purse.top_up();
        } else {
            for (position, item) in self.store.items.iter_mut().skip(step.index).enumerate() {
                let is_title = position == 0 && item.part.is_none();
                (item.rank, item.order) = match item.rank {
                    Rank::End => (Rank::End, 0),
                    Rank::First | Rank::Summary if !is_title && !step.any_has_failed => (Rank::Aside, 0),
                    Rank::Passed if !step.any_has_failed => (Rank::Tally, 1),
                    rank => (rank.min(Rank::Cut), 0),
                };
                item.floor = if item.floor == Rank::Wanted { Rank::Wanted } else { Rank::Cut };
                (item.keep, item.tie) = (
                    item.rank.max(item.floor) > Rank::Cut,
                    if item.tie == Tie::Unwanted { item.tie } else { Tie::None },
                );
            }
            self.store.thin(step.index);
            self.judge.forget();
        }
        self.store.seal();
        let any_has_failed = step.any_has_failed || step.has_failed;
        self.step = Some(CiStep { index: self.store.items.len(), has_failed: false, any_has_failed });
    }
}

/// Keeps the unknown lines just before the end of a step, whatever stands between them.
fn keep_end_of_step(items: &mut [Item], end: u64) {
    let near = items.iter_mut().rev().take_while(|item| item.first + NEAR_END > end);
    for item in near.filter(|item| item.tie == Tie::Neighbour || item.rank == Rank::Rare).take(KEPT_NEAR_END)
    {
        item.floor = item.floor.max(Rank::Detail);
    }
}
