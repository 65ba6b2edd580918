//! What goes out when the input pauses or ends.

use super::{Mode, Moment, Stream};
use crate::documents;
use crate::marker::{self, Closing};
use crate::select::Size;
use crate::{Recall, Type};

/// The most that stands around a closing line: the quotes and commas of a JSON member.
const FRAME: Size = Size { bytes: 6, tokens: 4 };

impl Stream {
    pub fn wants_idle(&self) -> bool {
        let Mode::Log(log) = &self.mode else { return false };
        let shown = if self.gate.is_some() { self.released_through } else { log.shown_through() };
        // Content is not going to be cut, so there is nothing to gain by holding it.
        let is_content = self.gate.is_some() && !log.is_proven();
        let is_waiting = if is_content { log.has_news_after(shown) } else { log.has_error_after(shown) };
        is_waiting || log.has_unfinished_error()
    }

    pub fn idle(&mut self, out: &mut Vec<u8>, recall: impl FnOnce() -> Option<Recall>) {
        let start = out.len();
        match &self.mode {
            Mode::Document(document) if document.can_be_written() => {
                self.write_document(Moment::Waiting, out)
            }
            Mode::Document(document) if !document.is_certain() => self.replay(None, out),
            _ => {}
        }
        if self.is_closing_inside(start, out) && self.closing.is_needed() {
            self.write_closing(&self.closing(), recall(), start, out);
            self.is_closing_written = true;
        } else {
            self.preview_log(out, recall);
        }
        self.balance -= (out.len() - start) as i64;
    }

    fn preview_log(&mut self, out: &mut Vec<u8>, recall: impl FnOnce() -> Option<Recall>) {
        let Mode::Log(log) = &mut self.mode else { return };
        let (is_log, prompt) = (log.is_proven(), log.prompt());
        let is_shown =
            log.preview(prompt.is_some(), self.gate.as_mut().map_or(&mut *out, |gate| &mut gate.filtered));
        if log.main_type() == Type::CI && self.gate.is_some() {
            return;
        }
        self.try_to_open(Moment::Waiting, out);
        let has_spent_half = self
            .options
            .budget
            .zip(self.gate.as_mut())
            .is_some_and(|(budget, gate)| gate.exceeds(budget / 2));
        // Noise that is held now may pay for the gate to open later, however slowly it comes.
        let is_only_noise =
            is_log && prompt.is_none() && self.gate.as_ref().is_some_and(|gate| gate.filtered.is_empty());
        if is_only_noise && self.may_cut(Moment::Waiting) {
            return;
        } else if !has_spent_half {
            self.release_raw(prompt.clone(), out);
        } else if is_log && self.is_over_budget() {
            self.open(out);
        }
        if let (Mode::Log(log), None) = (&mut self.mode, &self.gate) {
            log.end_preview(prompt.filter(|_| is_shown), recall, out);
        }
    }

    /// Ends the input, and returns what the closing line said.
    pub fn finish(&mut self, out: &mut Vec<u8>, recall: impl FnOnce() -> Option<Recall>) -> Closing {
        let start = out.len();
        if let Mode::Document(document) = &mut self.mode
            && let Some(rest) = document.end()
        {
            self.leave_document(&rest, out);
        }
        if matches!(self.mode, Mode::Undecided) {
            self.replay(None, out);
        }
        self.finish_log(out);
        let lines = self.closing().lines;
        self.write_document(Moment::End, out);
        let closing = Closing { lines, ..self.closing() };
        let has_cut_since = self.relaid_through.is_some() && self.is_filtering();
        if closing.is_needed() && (!self.is_closing_written || has_cut_since) {
            self.write_closing(&closing, recall(), start, out);
        }
        closing
    }

    fn finish_log(&mut self, out: &mut Vec<u8>) {
        let Mode::Log(log) = &mut self.mode else { return };
        self.lines = log.lines_read();
        log.finish(self.has_failed, self.gate.as_mut().map_or(&mut *out, |gate| &mut gate.filtered));
        let closing = log.closing();
        let is_log = log.is_likely()
            || self.has_failed
                && self.options.client.is_some_and(|client| {
                    self.gate.as_ref().is_some_and(|gate| gate.bytes() > client.failure_bytes)
                });
        let is_over_budget = self.is_over_budget();
        if self.gate.is_none() || is_log && self.may_cut(Moment::End) && self.is_smaller(&closing) {
            self.is_mid_line = false;
            self.open(out);
        } else if !self.cut_content_if_asked(is_over_budget, out) {
            self.pass(out);
        } else if let Mode::Document(document) = &mut self.mode {
            document.end();
        }
    }

    /// Whether `out[start..]` is a document that no line may follow.
    fn is_closing_inside(&self, start: usize, out: &[u8]) -> bool {
        out.len() > start
            && matches!(&self.mode, Mode::Document(document) if document.content_type() == Type::JSON)
    }

    /// Writes the longest form of the closing line that there is room for.
    fn write_closing(&mut self, closing: &Closing, recall: Option<Recall>, start: usize, out: &mut Vec<u8>) {
        let spent = if let Mode::Log(log) = &self.mode { log.spent() } else { self.spent };
        let room = Size {
            bytes: (self.balance - (out.len() - start) as i64).try_into().unwrap_or(0),
            tokens: self.options.budget.map_or(usize::MAX, |budget| budget.saturating_sub(spent.tokens)),
        };
        let mut forms = [Vec::new(), Vec::new(), Vec::new()];
        closing.write(&mut forms[0], recall.as_ref());
        closing.write(&mut forms[1], None);
        marker::write(&mut forms[2], format_args!("cut"));
        let framed = |form: &[u8]| Size::of(form).plus(FRAME);
        let fits = |size: Size| size.bytes <= room.bytes && size.tokens <= room.tokens;
        let Some(form) = forms.iter().find(|form| fits(framed(form))) else { return };
        self.spent = self.spent.plus(framed(form));
        if self.is_closing_inside(start, out) {
            return documents::insert_closing(form, out);
        }
        out.extend((matches!(self.mode, Mode::Pass) && self.is_mid_line).then_some(b'\n'));
        out.extend_from_slice(form);
        out.push(b'\n');
    }
}
