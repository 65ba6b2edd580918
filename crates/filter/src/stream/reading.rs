//! Hands the input to a document or a log, and changes between them.

use super::original::Original;
use super::{Mode, Moment, Stream, sink};
use crate::budget::ceiling::{Ceiling, Size};
use crate::documents::{self, Fed};
use crate::lines::BOM;
use crate::log::Log;
use crate::render::marker::Closing;
use crate::text::{Text, count_lines};

impl Stream {
    /// Takes input in pieces that the buffer has room for.
    pub(super) fn take(&mut self, mut input: &[u8], out: &mut Vec<u8>) {
        while !input.is_empty() {
            let now = input.head(self.original.as_ref().map_or(usize::MAX, Original::room));
            self.read.is_mid_line = !now.ends("\n");
            let is_binary = self.original.as_mut().is_some_and(|original| original.hold(now));
            if is_binary && self.options.budget.is_none() {
                self.read.lines = self.lines_read() + count_lines(now);
                self.pass(out);
            } else {
                self.consume(now, out);
            }
            if self.original.as_ref().is_some_and(|original| original.room() == 0) {
                self.empty_buffer(out);
            }
            input = &input[now.len()..];
        }
    }

    /// Gives the mode input that is already held, if the original is.
    fn consume(&mut self, input: &[u8], out: &mut Vec<u8>) {
        match &mut self.mode {
            Mode::Log(log) => log.feed(input, sink(&mut self.original, out)),
            Mode::Document(document) => match document.feed(input) {
                Fed::All => self.read.lines += count_lines(input),
                Fed::Section(used) => {
                    self.read.lines += count_lines(&input[..used]);
                    // The section is weighed against its own text alone.
                    if let Some(original) = &mut self.original {
                        original.take_back(input.len() - used);
                    }
                    self.write_document(Moment::Waiting, out);
                    self.take(&input[used..], out);
                }
                Fed::Foreign(rest) => {
                    self.read.lines =
                        (self.read.lines + count_lines(input)).saturating_sub(count_lines(&rest));
                    self.leave_document(&rest, out);
                }
            },
            Mode::Pass => {
                self.read.lines += count_lines(input);
                out.extend_from_slice(input);
            }
            Mode::Undecided => {
                let start = self.original.as_ref().map(Original::unreleased).unwrap_or_default();
                let text = start.strip_prefix(BOM).unwrap_or(start).trim_ascii_start();
                if !text.is_empty() && !BOM.starts_with(start) {
                    let mode = documents::for_start(text[0], &self.options).map(Mode::Document);
                    self.replay(mode, out);
                }
            }
        }
    }

    /// Reads the held input again in another mode, or as a log.
    pub(super) fn replay(&mut self, mode: Option<Mode>, out: &mut Vec<u8>) {
        let input = self.original.as_ref().map(|original| original.unreleased().to_vec()).unwrap_or_default();
        self.read.lines = self.past.released_through;
        self.mode = mode.unwrap_or_else(|| {
            Mode::Log(Box::new(Log::new(&self.options, self.read.lines, self.past.spent)))
        });
        self.consume(&input, out);
    }

    /// What seemed a document is none, or is followed by `rest`. All of it is a log if it is still at hand.
    pub(super) fn leave_document(&mut self, rest: &[u8], out: &mut Vec<u8>) {
        if self.original.is_some() {
            return self.replay(None, out);
        }
        self.write_document(Moment::Waiting, out);
        (self.past.reformatted_through, self.past.released_through) =
            (Some(self.read.lines), self.read.lines);
        let spent =
            if self.options.budget.is_some() { self.past.spent.tokens + Closing::MAX_TOKENS } else { 0 };
        self.original = Some(Original::after(spent));
        self.replay(None, out);
        self.take(rest, out);
    }

    /// Writes the document so far, or its raw text if that is at hand and as good.
    pub(super) fn write_document(&mut self, moment: Moment, out: &mut Vec<u8>) {
        let room = self.room_for_document(moment);
        let Mode::Document(document) = &mut self.mode else { return };
        let (mut text, is_best_whole) = (Vec::new(), document.is_best_whole());
        let closing = document.write(room, &mut text);
        let is_worth_it = self.original.is_none()
            || self.is_over_budget()
            || !is_best_whole && self.may_cut(moment) && self.is_smaller(&text, &closing);
        if !is_worth_it {
            return if moment == Moment::End { self.pass(out) } else { self.replay(None, out) };
        }
        // A gap's marker needs a line of its own, also after a prompt whose rest is cut.
        if self.original.take().is_some_and(|original| original.is_mid_line())
            && text.starts_with(b"[... line")
        {
            text.insert(0, b'\n');
        }
        if room.is_some() {
            self.past.spent = self.past.spent.plus(Size::of(&text));
        }
        self.past.closing = self.past.closing.and(&closing);
        out.extend(text);
    }

    fn room_for_document(&mut self, moment: Moment) -> Option<Size> {
        let which = if moment == Moment::End { Ceiling::room_at_the_end } else { Ceiling::room_for_now };
        let mut room = which(Ceiling::new(&self.options)?, self.past.spent, !self.has_failed);
        // Over the budget the raw text is no way out, so the cut must pay for the closing line in bytes too.
        if self.is_over_budget()
            && let Some(original) = &self.original
        {
            room.bytes = room.bytes.min(original.unreleased().len().saturating_sub(Closing::MAX_BYTES));
        }
        Some(room)
    }

    /// Content is cut only on request, and then by what suits it. Says whether it was asked for.
    pub(super) fn cut_content_if_asked(&mut self, is_over_budget: bool, out: &mut Vec<u8>) -> bool {
        let is_asked = is_over_budget || self.drops_a_line() && self.may_cut(Moment::End);
        if is_asked && let Some(original) = &self.original {
            let digest =
                documents::for_content(original.unreleased(), self.past.released_through, &self.options);
            self.replay(Some(Mode::Document(digest)), out);
        }
        is_asked
    }
}
