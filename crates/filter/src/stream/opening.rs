//! When the gate opens, and when the raw input goes out instead.

use super::gate::Gate;
use super::{Mode, Moment, Stream};
use crate::Type;
use crate::ceiling::Size;
use crate::marker::Closing;
use crate::tokens::estimate_tokens;

const LONGEST_CLOSING: Size = Size { bytes: Closing::MAX_BYTES, tokens: Closing::MAX_TOKENS };
/// What filtering must save when nothing but furniture was cut.
const LEAST_SAVING: Size = Size { bytes: 1, tokens: 8 };

impl Stream {
    /// Whether the options let input of this size and type be cut.
    pub(super) fn may_cut(&mut self, moment: Moment) -> bool {
        let Some(bytes) = self.gate.as_ref().map(Gate::bytes) else { return true };
        if self.options.budget.is_some_and(|budget| self.exceeds(budget, moment)) {
            return true;
        }
        bytes > self.options.whole_up_to
            && self.client_allows_cut(bytes, moment)
            && (self.exceeds(Gate::SMALL_TOKENS, moment) || moment != Moment::Reading && self.drops_a_line())
    }

    /// Under an agent client, what must be exact passes whole while it fits, and what is unknown while it is short.
    fn client_allows_cut(&mut self, bytes: usize, moment: Moment) -> bool {
        let Some(client) = self.options.client else { return true };
        let limit = if self.has_failed { client.failure_bytes } else { client.success_bytes };
        let (is_exact, is_recognised) = match &self.mode {
            Mode::Log(log) => {
                // A git log may yet turn out to have patches, whose context edits depend on.
                let may_have_hunks = log.has_hunks() || moment == Moment::Reading;
                (log.proven_type().is_some_and(Type::is_git) && may_have_hunks, log.is_recognised())
            }
            // These two know when they are best left whole.
            _ => (false, matches!(self.content_type(), Type::SEARCH | Type::LISTING)),
        };
        bytes > limit || !is_exact && (is_recognised || self.exceeds(Gate::CLIENT_WHOLE_TOKENS, moment))
    }

    /// Whether the gate is shut on more than `tokens` of input. While reading, only whole lines count, so that
    /// the answer does not depend on how the input is split.
    pub(super) fn exceeds(&mut self, tokens: usize, moment: Moment) -> bool {
        let Some(gate) = &mut self.gate else { return false };
        if moment == Moment::Reading { gate.lines_exceed(tokens) } else { gate.exceeds(tokens) }
    }

    pub(super) fn is_over_budget(&mut self) -> bool {
        self.options.budget.is_some_and(|budget| self.exceeds(budget, Moment::Waiting))
    }

    /// Whether `--drop` matches a line that the gate holds.
    pub(super) fn drops_a_line(&self) -> bool {
        let (Some(gate), patterns @ [_, ..]) = (&self.gate, &self.options.drop[..]) else { return false };
        gate.unreleased()
            .split(|&b| b == b'\n')
            .any(|line| patterns.iter().any(|pattern| pattern.is_match(line)))
    }

    /// Whether `filtered` and its closing line are smaller than the gate's raw text, in bytes and in tokens.
    pub(super) fn is_smaller(&self, filtered: &[u8], closing: &Closing) -> bool {
        let Some(raw) = self.gate.as_ref().map(Gate::unreleased) else { return true };
        let extra = if closing.is_needed() { LONGEST_CLOSING } else { LEAST_SAVING };
        let bytes = filtered.len() + extra.bytes;
        // At a third of the bytes it surely has fewer tokens, which spares the estimate.
        3 * bytes < raw.len()
            || bytes <= raw.len() && estimate_tokens(filtered) + extra.tokens <= estimate_tokens(raw)
    }

    /// Opens the gate on a log that has proved to be one, and has paid for its closing line.
    pub(super) fn try_to_open(&mut self, moment: Moment, out: &mut Vec<u8>) {
        let (Mode::Log(log), Some(gate)) = (&self.mode, &self.gate) else { return };
        let is_ready = match moment {
            Moment::Reading => log.is_proven() && !gate.could_be_binary() && log.has_saved_enough(),
            _ => (log.is_proven() || self.drops_a_line()) && log.will_save_enough(),
        };
        if is_ready && self.may_cut(moment) {
            self.open(out);
        }
    }

    pub(super) fn open(&mut self, out: &mut Vec<u8>) {
        if let Some(gate) = self.gate.take() {
            out.extend(gate.filtered);
        }
        if let Mode::Log(log) = &mut self.mode {
            log.commit();
        }
    }

    /// Lets the raw input so far go out, and reads on. An unfinished line waits, unless it is a `prompt`.
    pub(super) fn release_raw(&mut self, prompt: Option<Vec<u8>>, out: &mut Vec<u8>) {
        let (Mode::Log(log), Some(gate)) = (&mut self.mode, &mut self.gate) else { return };
        let text = if prompt.is_some() { gate.unreleased() } else { gate.unreleased_lines() };
        let tokens = if self.options.budget.is_some() { estimate_tokens(text) } else { 0 };
        self.past.spent = self.past.spent.plus(Size { bytes: text.len(), tokens });
        if !text.is_empty() {
            gate.release_raw(text.len(), out);
            log.skip_to_here(prompt, self.past.spent);
            self.past.released_through = log.lines_read();
        }
    }

    /// Lets all input, past and to come, go out raw.
    pub(super) fn pass(&mut self, out: &mut Vec<u8>) {
        if let Some(gate) = self.gate.take() {
            out.extend_from_slice(gate.unreleased());
        }
        self.mode = Mode::Pass;
    }

    /// The gate is full, so it must open or let the raw input go.
    pub(super) fn empty_gate(&mut self, out: &mut Vec<u8>) {
        let has_budget = self.options.budget.is_some();
        if matches!(&self.mode, Mode::Document(document) if document.is_certain())
            && self.may_cut(Moment::Waiting)
        {
            self.gate = None;
        } else if !matches!(self.mode, Mode::Log(_) | Mode::Pass) {
            self.replay(None, out);
        }
        let (Mode::Log(log), Some(gate)) = (&mut self.mode, &mut self.gate) else { return };
        self.read.lines = log.lines_read();
        if log.is_proven() {
            // Raw input goes out by whole lines, which would free too little of a gate that is mostly one line.
            let is_one_line = 2 * gate.unreleased_lines().len() < gate.unreleased().len();
            log.make_room(&mut gate.filtered);
            self.try_to_open(Moment::Waiting, out);
            if has_budget || is_one_line { self.open(out) } else { self.release_raw(None, out) }
        } else if self.cut_content_if_asked(has_budget, out) {
            self.gate = None;
        } else {
            self.pass(out);
        }
    }
}
