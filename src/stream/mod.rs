//! One stream of text: read as a document or as a log, behind the gate that decides whether to filter at all.

mod opening;
mod reading;
mod waiting;

use crate::documents::Document;
use crate::log::Log;
use crate::marker::Closing;
use crate::select::{Gate, Size};
use crate::text::count_lines;
use crate::{Options, Type};

pub(crate) struct Stream {
    options: Options,
    /// `None` once it has opened, or once everything passes. What follows a document gets a gate of its own.
    gate: Option<Gate>,
    mode: Mode,
    /// Line feeds so far, outside a log, which counts its own.
    lines: u64,
    is_mid_line: bool,
    /// What went out other than through a log's writer.
    spent: Size,
    /// What the documents so far have to say in the closing line.
    closing: Closing,
    /// The closing line stands inside a document that has been written.
    is_closing_written: bool,
    /// The last line of a document that other text followed.
    relaid_through: Option<u64>,
    /// Bytes read, less bytes written.
    balance: i64,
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
            is_closing_written: false,
            relaid_through: None,
            balance: 0,
            has_failed: false,
            released_through: 0,
        }
    }

    pub fn log(&mut self) -> Option<&mut Log> {
        if let Mode::Log(log) = &mut self.mode { Some(log) } else { None }
    }

    pub fn budget(&self) -> Option<usize> {
        self.options.budget
    }

    pub fn is_filtering(&self) -> bool {
        self.gate.is_none() && !matches!(self.mode, Mode::Pass)
    }

    /// Whether anything other than the raw input has gone out, or will.
    pub fn has_filtered(&self) -> bool {
        self.is_filtering() || self.relaid_through.is_some()
    }

    /// Lines up to this one were a document, and have been laid out anew.
    pub fn relaid_through(&self) -> u64 {
        self.relaid_through.unwrap_or(0)
    }

    /// Lines up to this one have gone out raw.
    pub fn passed_through(&self) -> u64 {
        if matches!(self.mode, Mode::Pass) { u64::MAX } else { self.released_through }
    }

    pub fn content_type(&self) -> Type {
        match &self.mode {
            Mode::Document(document) => document.content_type(),
            Mode::Log(log) if self.gate.is_none() || log.is_proven() => log.main_type(),
            _ => Type::GENERIC,
        }
    }

    /// The closing line as it would be now.
    pub fn closing(&self) -> Closing {
        let (lines, closing) = match &self.mode {
            Mode::Log(log) if self.gate.is_none() => (log.lines_read(), log.closing()),
            Mode::Log(log) => (log.lines_read(), Closing::default()),
            _ => (self.lines, Closing::default()),
        };
        Closing { lines: lines + u64::from(self.is_mid_line), ..self.closing.clone().and(closing) }
    }

    pub fn feed(&mut self, input: &[u8], out: &mut Vec<u8>) {
        let start = out.len();
        self.read(input, out);
        self.balance += input.len() as i64 - (out.len() - start) as i64;
    }

    fn read(&mut self, mut input: &[u8], out: &mut Vec<u8>) {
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
                self.empty_gate(out);
            }
            input = later;
        }
    }

    /// Opens the gate or lets the raw input go, though the gate is not full.
    pub fn decide(&mut self, out: &mut Vec<u8>) {
        let start = out.len();
        self.empty_gate(out);
        self.balance -= (out.len() - start) as i64;
    }
}
