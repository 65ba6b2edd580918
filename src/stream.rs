//! One stream of text: read as a document or as a log, behind the gate that decides whether to filter at all.

use crate::documents::{self, Document, Fed};
use crate::lines::BOM;
use crate::log::Log;
use crate::marker::{self, Closing};
use crate::select::{Ceiling, Gate, Size};
use crate::tokens::estimate_tokens;
use crate::{Options, Recall, Type};

pub(crate) struct Stream {
    options: Options,
    /// `None` once it has opened, or once everything passes.
    gate: Option<Gate>,
    mode: Mode,
    /// Line feeds so far, outside a log, which counts its own.
    lines: u64,
    is_mid_line: bool,
    /// What went out other than through a log's writer.
    spent: Size,
    /// What the documents so far have to say in the closing line.
    closing: Closing,
    pub has_failed: bool,
    /// Errors up to this line have been shown, though the gate is shut.
    released_through: u64,
}

enum Mode {
    /// Nothing but whitespace so far.
    Undecided,
    Document(Box<dyn Document>),
    Log(Box<Log>),
    Pass,
}

/// Why the gate is being asked to open.
#[derive(Clone, Copy, PartialEq)]
enum Moment {
    Reading,
    /// The input has paused, or the gate is full.
    Waiting,
    End,
}

impl Stream {
    pub fn new(options: Options) -> Stream {
        let (spent, closing) = Default::default();
        let (gate, mode) = (Some(Gate::default()), Mode::Undecided);
        Stream {
            options,
            gate,
            mode,
            lines: 0,
            is_mid_line: false,
            spent,
            closing,
            has_failed: false,
            released_through: 0,
        }
    }

    pub fn log(&mut self) -> Option<&mut Log> {
        if let Mode::Log(log) = &mut self.mode { Some(log) } else { None }
    }

    pub fn has_budget(&self) -> bool {
        self.options.budget.is_some()
    }

    pub fn is_filtering(&self) -> bool {
        self.gate.is_none() && !matches!(self.mode, Mode::Pass)
    }

    /// Lines up to this one have gone out raw.
    pub fn passed_through(&self) -> u64 {
        if matches!(self.mode, Mode::Pass) { u64::MAX } else { self.released_through }
    }

    pub fn content_type(&self) -> Type {
        match &self.mode {
            Mode::Document(document) => document.content_type(),
            Mode::Log(log) if self.gate.is_none() || log.stages.sniffer.proof.is_log() => log.main_type(),
            _ => Type::GENERIC,
        }
    }

    /// The closing line as it would be now.
    pub fn closing(&self) -> Closing {
        let (lines, closing) = match &self.mode {
            Mode::Log(log) if self.gate.is_none() => {
                (log.lines_read(), log.stages.select.writer.closing.clone())
            }
            Mode::Log(log) => (log.lines_read(), Closing::default()),
            _ => (self.lines, Closing::default()),
        };
        Closing { lines: lines + u64::from(self.is_mid_line), ..self.closing.clone().and(closing) }
    }

    pub fn error_is_waiting(&self) -> bool {
        let Mode::Log(log) = &self.mode else { return false };
        let select = &log.stages.select;
        let shown = if self.gate.is_some() { self.released_through } else { select.writer.shown_through() };
        select.open_error().unwrap_or(select.last_trouble()) > shown.max(log.previewed_through())
    }

    pub fn feed(&mut self, mut input: &[u8], out: &mut Vec<u8>) {
        while !input.is_empty() {
            let (now, later) =
                input.split_at(self.gate.as_ref().map_or(input.len(), |gate| gate.room().min(input.len())));
            self.is_mid_line = now.last() != Some(&b'\n');
            if self.gate.as_mut().is_some_and(|gate| gate.hold(now)) && self.options.budget.is_none() {
                self.lines = self.closing().lines - u64::from(self.is_mid_line) + count_lines(now);
                self.pass(out);
            } else {
                self.consume(now, out);
                self.try_to_open(Moment::Reading, out);
            }
            if self.gate.as_ref().is_some_and(|gate| gate.room() == 0) {
                self.decide(out);
            }
            input = later;
        }
    }

    fn consume(&mut self, input: &[u8], out: &mut Vec<u8>) {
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
    fn replay(&mut self, mode: Option<Mode>, out: &mut Vec<u8>) {
        let input = self.gate.as_ref().map(|gate| gate.unreleased().to_vec()).unwrap_or_default();
        self.lines = self.released_through;
        self.mode =
            mode.unwrap_or_else(|| Mode::Log(Box::new(Log::new(&self.options, self.lines, self.spent))));
        self.consume(&input, out);
    }

    /// What seemed a document is none, or is followed by `rest`. All of it is a log if it is still at hand.
    fn leave_document(&mut self, rest: &[u8], out: &mut Vec<u8>) {
        if self.gate.is_some() {
            return self.replay(None, out);
        }
        self.write_document(Moment::Waiting, out);
        self.mode = Mode::Log(Box::new(Log::new(&self.options, self.lines, self.spent)));
        self.log().into_iter().for_each(|log| log.stages.select.writer.release());
        self.consume(rest, out);
    }

    /// Writes the document so far, or its raw text if that is at hand and as good.
    fn write_document(&mut self, moment: Moment, out: &mut Vec<u8>) {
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

    /// Whether the options let input of this size and type be cut.
    fn may_cut(&mut self, moment: Moment) -> bool {
        let is_asked = moment != Moment::Reading && self.drops_a_line();
        let (kind, is_recognised) = match &self.mode {
            Mode::Log(log) => (
                log.stages.sniffer.proof.first_type.unwrap_or(Type::GENERIC),
                log.stages.sniffer.proof.is_recognised,
            ),
            _ => (self.content_type(), false),
        };
        let has_hunks = matches!(&self.mode, Mode::Log(log) if log.stages.select.has_hunks);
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

    fn drops_a_line(&self) -> bool {
        let lines = self.gate.iter().flat_map(|gate| gate.unreleased().split(|&b| b == b'\n'));
        !self.options.drop.is_empty()
            && lines.into_iter().any(|line| self.options.drop.iter().any(|pattern| pattern.is_match(line)))
    }

    fn is_over_budget(&mut self) -> bool {
        self.options.budget.zip(self.gate.as_mut()).is_some_and(|(budget, gate)| gate.exceeds(budget))
    }

    /// Whether the filtered text and its closing line are smaller than the raw text, in bytes and in tokens.
    fn is_smaller(&mut self, closing: &Closing) -> bool {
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

    fn try_to_open(&mut self, moment: Moment, out: &mut Vec<u8>) {
        let (Mode::Log(log), Some(gate)) = (&self.mode, &self.gate) else { return };
        let select = &log.stages.select;
        let is_ready = match moment {
            Moment::Reading => {
                log.stages.sniffer.proof.is_log()
                    && !gate.could_be_binary()
                    && select.writer.has_saved_enough(0)
            }
            _ => {
                (log.stages.sniffer.proof.is_log() || self.drops_a_line())
                    && select.writer.has_saved_enough(select.unmarked_savings())
            }
        };
        if is_ready && self.may_cut(moment) {
            self.open(out);
        }
    }

    fn open(&mut self, out: &mut Vec<u8>) {
        self.gate.take().iter_mut().for_each(|gate| out.append(&mut gate.filtered));
        self.log().into_iter().for_each(|log| log.stages.select.writer.release());
    }

    /// Lets the raw input so far go out, and reads on. An unfinished line waits, unless it is a `prompt`.
    fn release_raw(&mut self, prompt: Option<Vec<u8>>, out: &mut Vec<u8>) {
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
    fn pass(&mut self, out: &mut Vec<u8>) {
        self.gate.take().iter().for_each(|gate| out.extend_from_slice(gate.unreleased()));
        (self.mode, self.closing) = (Mode::Pass, Closing::default());
    }

    /// Content is cut only on request, and then by what suits it.
    fn cut_content_if_asked(&mut self, is_over_budget: bool, out: &mut Vec<u8>) -> bool {
        let is_asked = is_over_budget || self.drops_a_line() && self.may_cut(Moment::End);
        if let (true, Some(gate)) = (is_asked, &self.gate) {
            let digest = documents::for_content(gate.unreleased(), self.released_through, &self.options);
            self.replay(Some(Mode::Document(digest)), out);
        }
        is_asked
    }

    /// The gate is full, so it must open or let the raw input go.
    pub fn decide(&mut self, out: &mut Vec<u8>) {
        let has_budget = self.options.budget.is_some();
        if matches!(&self.mode, Mode::Document(document) if document.is_certain())
            && self.may_cut(Moment::Waiting)
        {
            self.gate = None;
        } else if !matches!(self.mode, Mode::Log(_) | Mode::Pass) {
            self.replay(None, out);
        }
        let (Mode::Log(log), Some(gate)) = (&mut self.mode, &mut self.gate) else { return };
        let is_log = log.stages.sniffer.proof.is_log();
        self.lines = log.lines_read();
        if is_log {
            log.stages.select.make_room(&mut gate.filtered);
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

    pub fn idle(&mut self, out: &mut Vec<u8>, recall: impl FnOnce() -> Option<Recall>) {
        match &self.mode {
            Mode::Document(document) if document.can_be_written() => {
                self.write_document(Moment::Waiting, out)
            }
            Mode::Document(document) if !document.is_certain() => self.replay(None, out),
            _ => {}
        }
        let Mode::Log(log) = &mut self.mode else { return };
        let (is_log, prompt) = (log.stages.sniffer.proof.is_log(), log.prompt());
        let is_shown =
            log.preview(prompt.is_some(), self.gate.as_mut().map_or(&mut *out, |gate| &mut gate.filtered));
        if log.is_in_ci() && self.gate.is_some() {
            return;
        }
        self.try_to_open(Moment::Waiting, out);
        let has_spent_half = self
            .options
            .budget
            .zip(self.gate.as_mut())
            .is_some_and(|(budget, gate)| gate.exceeds(budget / 2));
        if !has_spent_half {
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
        if closing.is_needed() {
            self.write_closing(&closing, recall(), start, out);
        }
        closing
    }

    fn finish_log(&mut self, out: &mut Vec<u8>) {
        let Mode::Log(log) = &mut self.mode else { return };
        self.lines = log.lines_read();
        let closing =
            log.finish(self.has_failed, self.gate.as_mut().map_or(&mut *out, |gate| &mut gate.filtered));
        let is_log = log.stages.sniffer.proof.is_likely_log()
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

    /// Writes the longest form of the closing line that there is room for.
    fn write_closing(&self, closing: &Closing, recall: Option<Recall>, start: usize, out: &mut Vec<u8>) {
        let spent =
            if let Mode::Log(log) = &self.mode { log.stages.select.writer.spent() } else { self.spent };
        let room = self.options.budget.map_or(usize::MAX, |budget| budget.saturating_sub(spent.tokens));
        let mut forms = [Vec::new(), Vec::new(), Vec::new()];
        closing.write(&mut forms[0], recall.as_ref());
        closing.write(&mut forms[1], None);
        marker::write(&mut forms[2], format_args!("cut"));
        let Some(form) = forms.iter().find(|form| estimate_tokens(form) + 4 <= room) else { return };
        if !matches!(&self.mode, Mode::Document(document) if out.len() > start && document.insert_closing(form, out))
        {
            out.extend_from_slice(form);
            out.push(b'\n');
        }
    }
}

fn count_lines(bytes: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', bytes).count() as u64
}
