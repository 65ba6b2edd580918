//! Hands the input to a document or a log, and changes between them.

use super::{Mode, Moment, Stream};
use crate::documents::{self, Fed};
use crate::lines::BOM;
use crate::log::Log;
use crate::marker::Closing;
use crate::select::{Ceiling, Gate, Size};
use crate::text::count_lines;

impl Stream {
    pub(super) fn consume(&mut self, input: &[u8], out: &mut Vec<u8>) {
        match &mut self.mode {
            Mode::Log(log) => log.feed(input, self.gate.as_mut().map_or(out, |gate| &mut gate.filtered)),
            Mode::Document(document) => match document.feed(input) {
                Fed::All => self.lines += count_lines(input),
                Fed::Section(used) => {
                    self.lines += count_lines(&input[..used]);
                    // The section is weighed against its own text alone.
                    self.gate.iter_mut().for_each(|gate| gate.take_back(input.len() - used));
                    self.write_document(Moment::Waiting, out);
                    self.read(&input[used..], out);
                }
                Fed::Foreign(rest) => {
                    self.lines = (self.lines + count_lines(input)).saturating_sub(count_lines(&rest));
                    self.leave_document(&rest, out);
                }
            },
            Mode::Pass => {
                self.lines += count_lines(input);
                out.extend_from_slice(input);
            }
            Mode::Undecided => {
                let start = self.gate.as_ref().map(Gate::unreleased).unwrap_or_default();
                let text = start.strip_prefix(BOM).unwrap_or(start).trim_ascii_start();
                if !text.is_empty() && !BOM.starts_with(start) {
                    let mode = documents::for_start(text[0], &self.options).map(Mode::Document);
                    self.replay(mode, out);
                }
            }
        }
    }

    /// Reads the gate's input again in another mode, or as a log.
    pub(super) fn replay(&mut self, mode: Option<Mode>, out: &mut Vec<u8>) {
        let input = self.gate.as_ref().map(|gate| gate.unreleased().to_vec()).unwrap_or_default();
        self.lines = self.released_through;
        self.mode =
            mode.unwrap_or_else(|| Mode::Log(Box::new(Log::new(&self.options, self.lines, self.spent))));
        self.consume(&input, out);
    }

    /// What seemed a document is none, or is followed by `rest`. All of it is a log if it is still at hand.
    pub(super) fn leave_document(&mut self, rest: &[u8], out: &mut Vec<u8>) {
        if self.gate.is_some() {
            return self.replay(None, out);
        }
        self.write_document(Moment::Waiting, out);
        (self.relaid_through, self.released_through) = (Some(self.lines), self.lines);
        self.gate =
            Some(Gate::after(self.options.budget.map_or(0, |_| self.spent.tokens + Closing::MAX_TOKENS)));
        self.replay(None, out);
        self.read(rest, out);
    }

    /// Writes the document so far, or its raw text if that is at hand and as good.
    pub(super) fn write_document(&mut self, moment: Moment, out: &mut Vec<u8>) {
        let room = self.room_for_document(moment);
        let Mode::Document(document) = &mut self.mode else { return };
        let (mut text, is_best_whole) = (Vec::new(), document.is_best_whole());
        let closing = document.write(room, &mut text);
        if let Some(gate) = &mut self.gate {
            gate.filtered = text;
            if !(self.is_over_budget() || !is_best_whole && self.may_cut(moment) && self.is_smaller(&closing))
            {
                self.gate.iter_mut().for_each(|gate| gate.filtered.clear());
                return if moment == Moment::End { self.pass(out) } else { self.replay(None, out) };
            }
            text = self.gate.take().map(|gate| gate.filtered).unwrap_or_default();
        }
        self.spent = self.spent.plus(if room.is_some() { Size::of(&text) } else { Size::default() });
        self.closing = self.closing.clone().and(closing);
        out.append(&mut text);
    }

    fn room_for_document(&mut self, moment: Moment) -> Option<Size> {
        let which = if moment == Moment::End { Ceiling::room_at_the_end } else { Ceiling::room_for_now };
        let mut room = which(Ceiling::new(&self.options)?, self.spent, true);
        // Over the budget the raw text is no way out, so the cut must pay for the closing line in bytes too.
        if let (true, Some(gate)) = (self.is_over_budget(), &self.gate) {
            room.bytes = room.bytes.min(gate.unreleased().len().saturating_sub(Closing::MAX_BYTES));
        }
        Some(room)
    }

    /// Content is cut only on request, and then by what suits it.
    pub(super) fn cut_content_if_asked(&mut self, is_over_budget: bool, out: &mut Vec<u8>) -> bool {
        let is_asked = is_over_budget || self.drops_a_line() && self.may_cut(Moment::End);
        if let (true, Some(gate)) = (is_asked, &self.gate) {
            let digest = documents::for_content(gate.unreleased(), self.released_through, &self.options);
            self.replay(Some(Mode::Document(digest)), out);
        }
        is_asked
    }
}
