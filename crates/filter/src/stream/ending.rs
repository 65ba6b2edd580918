//! What goes out when the input ends: the rest, and the closing line.

use super::original::Original;
use super::{Mode, Moment, Stream, sink};
use crate::budget::ceiling::Size;
use crate::render::marker::Closing;
use crate::render::marker::Recall;

/// The line feeds around a closing line.
const FRAME: Size = Size { bytes: 2, tokens: 2 };

impl Stream {
    /// Ends the input, and returns what the closing line said.
    pub fn finish(&mut self, out: &mut Vec<u8>, recall: impl FnOnce() -> Option<Recall>) -> Closing {
        let start = out.len();
        if let Some(explainer) = &mut self.explainer {
            explainer.end();
        }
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
        if closing.is_needed() {
            self.write_closing(&closing, recall(), start, out);
        }
        closing
    }

    /// Ends a log, and lets out its filtered text or its raw text, or hands it to a document to be cut as content.
    fn finish_log(&mut self, out: &mut Vec<u8>) {
        let Mode::Log(log) = &mut self.mode else { return };
        self.read.lines = log.lines_read();
        log.finish(self.has_failed, sink(&mut self.original, out));
        let (is_likely, closing) = (log.is_likely_log(), log.closing());
        let is_over_budget = self.is_over_budget();
        let is_cuttable = (is_likely || self.is_failure_too_long()) && self.may_cut(Moment::End);
        let is_worth_it = |original: &Original| {
            is_cuttable && (is_over_budget || self.is_smaller(&original.filtered, &closing))
        };
        if self.original.as_ref().is_none_or(is_worth_it) {
            // The log has counted its last line, ended or not.
            self.read.is_mid_line = false;
            self.commit(out);
        } else if !self.cut_content_if_asked(is_over_budget, out) {
            self.pass(out);
        }
    }

    /// Whether the command failed and its client would cut the raw text, whatever that is.
    pub(super) fn is_failure_too_long(&self) -> bool {
        let (Some(client), Some(original)) = (self.options.client, &self.original) else { return false };
        self.has_failed && original.bytes() > client.failure_bytes
    }

    /// Writes the longest form of the closing line that there is room for. `out[start..]` is not counted yet.
    fn write_closing(&mut self, closing: &Closing, recall: Option<Recall>, start: usize, out: &mut Vec<u8>) {
        let spent = self.spent();
        let room = Size {
            bytes: (self.savings - (out.len() - start) as i64).try_into().unwrap_or(0),
            tokens: self.options.budget.map_or(usize::MAX, |budget| budget.saturating_sub(spent.tokens)),
        };
        let framed = |form: &[u8]| Size::of(form).plus(FRAME);
        let fits = |size: Size| size.bytes <= room.bytes && size.tokens <= room.tokens;
        let forms = closing.forms(recall.as_ref(), self.options.recall_command.as_deref());
        let Some(form) = forms.iter().find(|form| fits(framed(form))) else { return };
        self.past.spent = self.past.spent.plus(framed(form));
        if matches!(self.mode, Mode::Pass) && self.read.is_mid_line {
            out.push(b'\n');
        }
        out.extend_from_slice(form);
        out.push(b'\n');
    }
}
