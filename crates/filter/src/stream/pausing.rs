//! What goes out when the input pauses.

use super::{Mode, Moment, Stream, sink};
use crate::budget::ceiling::{Ceiling, Size};
use crate::render::marker::{self, Closing, Recall};
use crate::types::Type;

impl Stream {
    pub fn wants_idle(&self) -> bool {
        let Mode::Log(log) = &self.mode else { return false };
        let shown = if self.original.is_some() { self.past.released_through } else { log.shown_through() };
        // Content is not going to be cut, so there is nothing to gain by holding it.
        let is_content = self.original.is_some() && !log.is_log();
        let is_waiting = if is_content { log.has_news_after(shown) } else { log.has_error_after(shown) };
        is_waiting || log.has_unfinished_error()
    }

    pub fn idle(&mut self, out: &mut Vec<u8>, recall: impl FnOnce() -> Option<Recall>) {
        self.counting(out, |stream, out| stream.preview(out, recall));
    }

    pub fn add_note(&mut self, note: &[u8], out: &mut Vec<u8>) {
        let spent = self.spent();
        if Ceiling::new(&self.options).is_none_or(|ceiling| ceiling.room_for_now(spent, false).holds(note)) {
            self.past.spent = self.past.spent.plus(Size::of(note));
            if let Mode::Log(log) = &mut self.mode {
                log.spend(Size::of(note));
            }
            out.extend_from_slice(note);
        }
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
        self.options.budget.is_some_and(|budget| self.exceeds(budget / 2))
    }

    fn is_over_half_the_client_limit(&self) -> bool {
        let (Some(client), Some(original)) = (self.options.client, &self.original) else { return false };
        original.bytes() > client.failure_bytes / 2
    }

    fn preview_log(&mut self, out: &mut Vec<u8>, recall: impl FnOnce() -> Option<Recall>) {
        let Mode::Log(log) = &mut self.mode else { return };
        // A line that has been started must be ended, if only by a marker.
        let can_end_a_line = self.options.budget.is_none_or(|budget| budget >= Closing::MAX_TOKENS);
        let (is_log, prompt) = (log.is_log(), log.prompt().filter(|_| can_end_a_line));
        log.preview(prompt.is_some(), sink(&mut self.original, out));
        let (is_ci, is_patch) = (log.main_type() == Type::CI, log.is_patch(false));
        // Noise that is held now may pay for the closing line later, however slowly it comes.
        let last = if is_log && prompt.is_none() && !is_patch { log.shown_through() } else { u64::MAX };
        self.try_to_commit(out);
        // In a CI log, everything waits for the end of its step.
        if is_ci || self.original.is_some() && last <= self.past.released_through {
            return;
        }
        if is_log && self.is_over_half_the_client_limit() && self.may_cut(Moment::Waiting) {
            // Raw text would leave no room for the errors still to come.
            self.commit(out);
        } else if !self.is_over_half_the_budget() {
            self.release_raw(prompt.clone(), last, out);
        } else if is_log && self.is_over_budget() {
            self.commit(out);
        }
        if let (Mode::Log(log), None) = (&mut self.mode, &self.original) {
            let program = self.options.recall_command.as_deref();
            log.end_preview(prompt, || Some(marker::recall_so_far(&recall()?, program)), out);
        }
    }
}
