//! The lines that a CI runner puts around its steps.

use super::choose::keep_end_of_step;
use super::{CiStep, Rank, Select};
use crate::formats::{Class, Start, Step};
use crate::lines::Line;
use crate::write::clip;

impl Select {
    pub(super) fn take_step_line(&mut self, line: &Line, step: Step, out: &mut Vec<u8>) {
        if self.step.is_none() {
            (self.step, self.full_allowance, self.allowance) =
                (Some(CiStep::default()), self.rules.ci_allowance, self.rules.ci_allowance);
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
}
