//! What goes out when the input pauses.

use super::{Mode, Moment, Stream, sink};
use crate::ceiling::Ceiling;
use crate::marker::Closing;
use crate::{Recall, Type};

impl Stream {
    pub fn wants_idle(&self) -> bool {
        let Mode::Log(log) = &self.mode else { return false };
        let shown = if self.gate.is_some() { self.past.released_through } else { log.shown_through() };
        // Content is not going to be cut, so there is nothing to gain by holding it.
        let is_content = self.gate.is_some() && !log.is_proven();
        let is_waiting = if is_content { log.has_news_after(shown) } else { log.has_error_after(shown) };
        is_waiting || log.has_unfinished_error()
    }

    pub fn idle(&mut self, out: &mut Vec<u8>, recall: impl FnOnce() -> Option<Recall>) {
        self.counting(out, |stream, out| stream.preview(out, recall));
    }

    fn preview(&mut self, out: &mut Vec<u8>, recall: impl FnOnce() -> Option<Recall>) {
        match &self.mode {
            Mode::Document(document) if document.can_be_written() => self.preview_document(out),
            Mode::Document(document) if !document.is_certain() => self.replay(None, out),
            _ => {}
        }
        self.preview_log(out, recall);
    }

    fn preview_document(&mut self, out: &mut Vec<u8>) {
        if !self.has_no_room_for_a_document() {
            self.write_document(Moment::Waiting, out);
        }
    }

    /// A document is written once, so under a small budget it waits for the room that the end has.
    fn has_no_room_for_a_document(&mut self) -> bool {
        let Some(ceiling) = Ceiling::new(&self.options) else { return false };
        ceiling.room_for_now(self.past.spent, true).tokens < Closing::MAX_TOKENS
            && self.is_over_half_the_budget()
    }

    fn is_over_half_the_budget(&mut self) -> bool {
        self.options.budget.is_some_and(|budget| self.exceeds(budget / 2, Moment::Waiting))
    }

    fn preview_log(&mut self, out: &mut Vec<u8>, recall: impl FnOnce() -> Option<Recall>) {
        let Mode::Log(log) = &mut self.mode else { return };
        // A line that has been started must be ended, if only by a marker.
        let can_end_a_line = self.options.budget.is_none_or(|budget| budget >= Closing::MAX_TOKENS);
        let (is_proven, prompt) = (log.is_proven(), log.prompt().filter(|_| can_end_a_line));
        let is_shown = log.preview(prompt.is_some(), sink(&mut self.gate, out));
        // In a CI log, everything waits for the end of its step.
        if log.main_type() == Type::CI && self.gate.is_some() {
            return;
        }
        self.try_to_open(Moment::Waiting, out);
        // Noise that is held now may pay for the gate to open later, however slowly it comes.
        let is_only_noise =
            is_proven && prompt.is_none() && self.gate.as_ref().is_some_and(|gate| gate.filtered.is_empty());
        if is_only_noise && self.may_cut(Moment::Waiting) {
            return;
        }
        if !self.is_over_half_the_budget() {
            self.release_raw(prompt.clone(), out);
        } else if is_proven && self.is_over_budget() {
            self.open(out);
        }
        if let (Mode::Log(log), None) = (&mut self.mode, &self.gate) {
            log.end_preview(prompt.filter(|_| is_shown), recall, out);
        }
    }
}
