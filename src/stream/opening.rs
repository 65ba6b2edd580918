//! When the gate opens, and when the raw input goes out instead.

use super::{Mode, Moment, Stream};
use crate::Type;
use crate::marker::Closing;
use crate::select::{Gate, Size};
use crate::tokens::estimate_tokens;

impl Stream {
    /// Whether the options let input of this size and type be cut.
    pub(super) fn may_cut(&mut self, moment: Moment) -> bool {
        let is_asked = moment != Moment::Reading && self.drops_a_line();
        let (kind, is_recognised) = match &self.mode {
            Mode::Log(log) => (log.proven_type().unwrap_or(Type::GENERIC), log.is_recognised()),
            _ => (self.content_type(), false),
        };
        let has_hunks = matches!(&self.mode, Mode::Log(log) if log.has_hunks());
        let Some(gate) = &mut self.gate else { return true };
        let bytes = gate.bytes();
        let mut exceeds =
            |tokens| if moment == Moment::Reading { gate.lines_exceed(tokens) } else { gate.exceeds(tokens) };
        let suits_client = self.options.client.is_none_or(|client| {
            let limit = if self.has_failed { client.failure_bytes } else { client.success_bytes };
            // A git log may yet turn out to have patches, whose context edits depend on.
            let is_exact = kind.is_git() && (has_hunks || moment == Moment::Reading) || kind == Type::SEARCH;
            bytes > limit || !is_exact && (is_recognised || exceeds(Gate::CLIENT_WHOLE_TOKENS))
        });
        self.options.budget.is_some_and(&mut exceeds)
            || bytes > self.options.whole_up_to && suits_client && (is_asked || exceeds(Gate::SMALL_TOKENS))
    }

    pub(super) fn drops_a_line(&self) -> bool {
        let lines = self.gate.iter().flat_map(|gate| gate.unreleased().split(|&b| b == b'\n'));
        !self.options.drop.is_empty()
            && lines.into_iter().any(|line| self.options.drop.iter().any(|pattern| pattern.is_match(line)))
    }

    pub(super) fn is_over_budget(&mut self) -> bool {
        self.options.budget.zip(self.gate.as_mut()).is_some_and(|(budget, gate)| gate.exceeds(budget))
    }

    /// Whether the filtered text and its closing line are smaller than the raw text, in bytes and in tokens.
    pub(super) fn is_smaller(&mut self, closing: &Closing) -> bool {
        if self.is_over_budget() {
            return true;
        }
        let Some(gate) = &self.gate else { return true };
        let (raw, filtered) = (gate.unreleased(), &gate.filtered);
        let (bytes, tokens) =
            if closing.is_needed() { (Closing::MAX_BYTES, Closing::MAX_TOKENS) } else { (1, 8) };
        filtered.len() + bytes <= raw.len()
            && (3 * (filtered.len() + bytes) < raw.len()
                || estimate_tokens(filtered) + tokens <= estimate_tokens(raw))
    }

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
        self.gate.take().iter_mut().for_each(|gate| out.append(&mut gate.filtered));
        self.log().into_iter().for_each(|log| log.commit());
    }

    /// Lets the raw input so far go out, and reads on. An unfinished line waits, unless it is a `prompt`.
    pub(super) fn release_raw(&mut self, prompt: Option<Vec<u8>>, out: &mut Vec<u8>) {
        let (Mode::Log(log), Some(gate)) = (&mut self.mode, &mut self.gate) else { return };
        let text = if prompt.is_some() { gate.unreleased() } else { gate.unreleased_lines() };
        let tokens = if self.options.budget.is_some() { estimate_tokens(text) } else { 0 };
        self.spent = self.spent.plus(Size { bytes: text.len(), tokens });
        if !text.is_empty() {
            gate.release_raw(text.len(), out);
            log.skip_to_here(prompt, self.spent);
            self.released_through = log.lines_read();
        }
    }

    /// Lets all input, past and to come, go out raw.
    pub(super) fn pass(&mut self, out: &mut Vec<u8>) {
        self.gate.take().iter().for_each(|gate| out.extend_from_slice(gate.unreleased()));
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
        let is_log = log.is_proven();
        self.lines = log.lines_read();
        if is_log {
            log.make_room(&mut gate.filtered);
            self.try_to_open(Moment::Waiting, out);
            let is_one_line = self
                .gate
                .as_ref()
                .is_some_and(|gate| 2 * gate.unreleased_lines().len() < gate.unreleased().len());
            if has_budget || is_one_line { self.open(out) } else { self.release_raw(None, out) }
        } else if self.cut_content_if_asked(has_budget, out) {
            self.gate = None;
        } else {
            self.pass(out);
        }
    }
}
