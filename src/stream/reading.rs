//! Hands the input to a document or a log, and changes between them.

use super::{Mode, Moment, Stream, count_lines};
use crate::documents::{self, Fed};
use crate::lines::BOM;
use crate::log::Log;
use crate::select::{Ceiling, Gate, Size};

impl Stream {
    pub(super) fn consume(&mut self, input: &[u8], out: &mut Vec<u8>) {
        match &mut self.mode {
            Mode::Log(log) => log.feed(input, self.gate.as_mut().map_or(out, |gate| &mut gate.filtered)),
            Mode::Document(document) => match document.feed(input) {
                Fed::All => self.lines += count_lines(input),
                Fed::Section(used) => {
                    self.lines += count_lines(&input[..used]);
                    self.write_document(Moment::Waiting, out);
                    self.consume(&input[used..], out);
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
        self.mode = Mode::Log(Box::new(Log::new(&self.options, self.lines, self.spent)));
        self.log().into_iter().for_each(|log| log.stages.select.writer.release());
        self.consume(rest, out);
    }

    /// Writes the document so far, or its raw text if that is at hand and as good.
    pub(super) fn write_document(&mut self, moment: Moment, out: &mut Vec<u8>) {
        let Mode::Document(document) = &mut self.mode else { return };
        let room = Ceiling::new(&self.options).map(|ceiling| {
            if moment == Moment::End {
                ceiling.room_at_the_end(self.spent, true)
            } else {
                ceiling.room_for_now(self.spent, true)
            }
        });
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
