//! When the filtered text goes out, and when the raw input goes out instead.

use super::original::Original;
use super::{Mode, Moment, Stream};
use crate::budget::ceiling::Size;
use crate::render::marker::Closing;
use crate::text::tokens::estimate_tokens;
use crate::types::Type;

const LONGEST_CLOSING: Size = Size { bytes: Closing::MAX_BYTES, tokens: Closing::MAX_TOKENS };
/// What filtering must save when nothing but furniture was cut.
const LEAST_SAVING: Size = Size { bytes: 1, tokens: 8 };

impl Stream {
    /// Whether the options let input of this size and type be cut.
    pub(super) fn may_cut(&mut self, moment: Moment) -> bool {
        let Some(bytes) = self.original.as_ref().map(Original::bytes) else { return true };
        if self.options.budget.is_some_and(|budget| self.exceeds(budget)) {
            return true;
        }
        (bytes > self.options.whole_up_to || self.is_failure_too_long())
            && self.client_allows_cut(bytes, moment)
            && (self.exceeds(Original::SMALL_TOKENS) || self.drops_a_line())
    }

    /// Under an agent client, what must be exact passes whole while it fits, and JSON while it is short.
    fn client_allows_cut(&mut self, bytes: usize, moment: Moment) -> bool {
        let Some(client) = self.options.client else { return true };
        let limit = if self.has_failed { client.failure_bytes } else { client.success_bytes };
        bytes > limit
            || match &self.mode {
                // Edits depend on a patch's context.
                Mode::Log(log) => !log.is_patch(moment == Moment::End),
                // These know when they are best left whole.
                _ if matches!(self.content_type(), Type::SEARCH | Type::LISTING | Type::DEPENDENCIES) => true,
                _ => self.exceeds(Original::CLIENT_WHOLE_TOKENS),
            }
    }

    /// Whether the original is held, and has more than `tokens`.
    pub(super) fn exceeds(&mut self, tokens: usize) -> bool {
        self.original.as_mut().is_some_and(|original| original.exceeds(tokens))
    }

    /// What counts against a ceiling so far.
    pub(super) fn spent(&self) -> Size {
        if let Mode::Log(log) = &self.mode { log.spent() } else { self.past.spent }
    }

    pub(super) fn is_over_budget(&mut self) -> bool {
        self.options.budget.is_some_and(|budget| self.exceeds(budget))
    }

    /// Whether `--drop` matches a line that is held.
    pub(super) fn drops_a_line(&self) -> bool {
        let (Some(original), patterns @ [_, ..]) = (&self.original, &self.options.drop[..]) else {
            return false;
        };
        original
            .unreleased()
            .split(|&b| b == b'\n')
            .any(|line| patterns.iter().any(|pattern| pattern.is_match(line)))
    }

    /// Whether `filtered` and its closing line are smaller than the original, in bytes and in tokens.
    pub(super) fn is_smaller(&self, filtered: &[u8], closing: &Closing) -> bool {
        let Some(raw) = self.original.as_ref().map(Original::unreleased) else { return true };
        let extra = if closing.is_needed() { LONGEST_CLOSING } else { LEAST_SAVING };
        let bytes = filtered.len() + extra.bytes;
        // At a third of the bytes it surely has fewer tokens, which spares the estimate.
        3 * bytes < raw.len()
            || bytes <= raw.len() && estimate_tokens(filtered) + extra.tokens <= estimate_tokens(raw)
    }

    /// Commits to filtering a log that has shown itself to be one, and has paid for its closing line.
    pub(super) fn try_to_commit(&mut self, out: &mut Vec<u8>) {
        let (Mode::Log(log), Some(_)) = (&self.mode, &self.original) else { return };
        if (log.is_log() || self.drops_a_line()) && log.saves_enough() && self.may_cut(Moment::Waiting) {
            self.commit(out);
        }
    }

    pub(super) fn commit(&mut self, out: &mut Vec<u8>) {
        if let Some(original) = self.original.take() {
            out.extend(original.filtered);
        }
        if let Mode::Log(log) = &mut self.mode {
            log.commit();
        }
    }

    /// Lets the raw input so far go out, and reads on. An unfinished line waits, unless it is a `prompt`. So do the lines
    /// after line `last`.
    pub(super) fn release_raw(&mut self, prompt: Option<Vec<u8>>, last: u64, out: &mut Vec<u8>) {
        let (Mode::Log(log), Some(original)) = (&mut self.mode, &mut self.original) else { return };
        let mut text = if prompt.is_some() { original.unreleased() } else { original.unreleased_lines() };
        let last = last.min(log.lines_read());
        for _ in last..log.lines_read() {
            text = &text
                [..memchr::memrchr(b'\n', &text[..text.len().saturating_sub(1)]).map_or(0, |end| end + 1)];
        }
        let tokens = if self.options.budget.is_some() { estimate_tokens(text) } else { 0 };
        self.past.spent = self.past.spent.plus(Size { bytes: text.len(), tokens });
        if !text.is_empty() {
            original.release_raw(text.len(), out);
            log.skip_to(last, prompt, self.past.spent);
            self.past.released_through = last;
        }
    }

    /// Lets all input, past and to come, go out raw.
    pub(super) fn pass(&mut self, out: &mut Vec<u8>) {
        if let Some(original) = self.original.take() {
            out.extend_from_slice(original.unreleased());
        }
        self.mode = Mode::Pass;
    }

    /// The buffer is full, so either the filtered text or the raw input must go out.
    pub(super) fn empty_buffer(&mut self, out: &mut Vec<u8>) {
        let has_budget = self.options.budget.is_some();
        if matches!(&self.mode, Mode::Document(document) if document.is_certain())
            && self.may_cut(Moment::Waiting)
        {
            self.original = None;
        } else if !matches!(self.mode, Mode::Log(_) | Mode::Pass) {
            self.replay(None, out);
        }
        let (Mode::Log(log), Some(original)) = (&mut self.mode, &mut self.original) else { return };
        self.read.lines = log.lines_read();
        if log.is_log() {
            // Raw input goes out by whole lines, which would free too little of a buffer that is mostly one line.
            let is_one_line = 2 * original.unreleased_lines().len() < original.unreleased().len();
            // A CI job's lines wait for their step's verdict, and are nearly all cut.
            let is_ci = log.main_type() == Type::CI;
            self.try_to_commit(out);
            if has_budget || is_one_line || is_ci {
                self.commit(out)
            } else {
                self.release_raw(None, u64::MAX, out)
            }
        } else if self.cut_content_if_asked(has_budget, out) {
            self.original = None;
        } else {
            self.pass(out);
        }
    }
}
