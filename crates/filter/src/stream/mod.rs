//! One stream of text: read as a document or as a log, and filtered only if that is better than passing it whole.

mod commit;
mod ending;
pub(crate) mod explain;
mod original;
mod pausing;
mod reading;

use crate::budget::ceiling::Size;
use crate::documents::Document;
use crate::log::Log;
use crate::options::Options;
use crate::render::marker::Closing;
use crate::stream::explain::{Explainer, Progress};
use crate::types::Type;
use original::Original;

pub(crate) struct Stream {
    options: Options,
    /// The command behind the input failed.
    has_failed: bool,
    /// `None` once the filtered text is going out, or everything passes. What follows a document is weighed anew.
    original: Option<Original>,
    mode: Mode,
    read: Position,
    past: Past,
    /// Bytes read, less bytes written, in every mode. The closing line must fit in this.
    savings: i64,
    explainer: Option<Explainer>,
}

/// | From | On | To |
/// |---|---|---|
/// | `Undecided` | a first byte that may start a document | `Document` |
/// | `Undecided` | any other, a full buffer, or the end | `Log` |
/// | `Document` | text that is none of it, or a pause or a full buffer while it is in doubt | `Log` |
/// | `Log` | content that a budget or `--drop` cuts, at a full buffer or the end | `Document` |
/// | `Log` | other content at a full buffer | `Pass` |
/// | any | binary data without a budget, or the end if filtering gains too little | `Pass` |
enum Mode {
    /// Nothing but whitespace so far.
    Undecided,
    Document(Box<dyn Document>),
    Log(Box<Log>),
    Pass,
}

/// How far the input has been read.
#[derive(Default)]
struct Position {
    /// Line feeds so far. While there is a log, its own count holds instead.
    lines: u64,
    is_mid_line: bool,
}

/// What has gone out as documents or as raw text. A log counts on from here.
#[derive(Default)]
struct Past {
    /// What counts against a ceiling.
    spent: Size,
    /// What the documents have to say in the closing line.
    closing: Closing,
    /// The last line of a document that other text followed.
    reformatted_through: Option<u64>,
    /// Lines up to this one have gone out, raw, and filtering may yet follow.
    released_through: u64,
}

/// When it is decided whether to filter.
#[derive(Clone, Copy, PartialEq)]
enum Moment {
    /// The input has paused, or the buffer is full.
    Waiting,
    End,
}

impl Stream {
    pub fn new(options: Options) -> Stream {
        Stream {
            explainer: options.explain.then(Explainer::default),
            options,
            has_failed: false,
            original: Some(Original::default()),
            mode: Mode::Undecided,
            read: Position::default(),
            past: Past::default(),
            savings: 0,
        }
    }

    pub fn options(&self) -> &Options {
        &self.options
    }

    pub fn note_failure(&mut self) {
        self.has_failed = true;
    }

    pub fn feed(&mut self, input: &[u8], out: &mut Vec<u8>) {
        if let Some(explainer) = &mut self.explainer {
            explainer.feed(input);
        }
        self.savings += input.len() as i64;
        self.counting(out, |stream, out| stream.take(input, out));
    }

    /// Commits to filtering or lets the raw input go, though the buffer is not full.
    pub fn decide(&mut self, out: &mut Vec<u8>) {
        self.counting(out, Stream::empty_buffer);
    }

    /// For `--explain`: writes the lines whose fate has become known.
    pub fn explain(&mut self, out: &mut Vec<u8>) {
        let progress = Progress {
            content_type: self.content_type(),
            reformatted_through: self.past.reformatted_through.unwrap_or(0),
            passed_through: if matches!(self.mode, Mode::Pass) {
                u64::MAX
            } else {
                self.past.released_through
            },
            flushed_through: if let Mode::Log(log) = &self.mode { log.shown_through() } else { 0 },
            is_filtering: self.is_filtering(),
        };
        if let Some(explainer) = &mut self.explainer {
            let notes = if let Mode::Log(log) = &mut self.mode { log.notes() } else { None };
            explainer.write(&progress, notes, out);
        }
    }

    /// Whether anything other than the raw input has gone out, or will.
    pub fn has_filtered(&self) -> bool {
        self.is_filtering() || self.past.reformatted_through.is_some()
    }

    pub fn content_type(&self) -> Type {
        match &self.mode {
            Mode::Document(document) => document.content_type(),
            Mode::Log(log) if self.original.is_none() || log.is_log() => log.main_type(),
            _ => Type::GENERIC,
        }
    }

    /// The tokens that only the baseline has saved.
    pub fn tokens_unchanged(&self) -> u64 {
        if let Mode::Log(log) = &self.mode { log.tokens_unchanged() } else { 0 }
    }

    /// The closing line as it would be now.
    pub fn closing(&self) -> Closing {
        let of_log = match &self.mode {
            Mode::Log(log) if self.original.is_none() => log.closing(),
            _ => Closing::default(),
        };
        Closing {
            lines: self.lines_read() + u64::from(self.read.is_mid_line),
            ..self.past.closing.and(&of_log)
        }
    }

    fn is_filtering(&self) -> bool {
        self.original.is_none() && !matches!(self.mode, Mode::Pass)
    }

    /// Lines read to their end.
    fn lines_read(&self) -> u64 {
        if let Mode::Log(log) = &self.mode { log.lines_read() } else { self.read.lines }
    }

    /// Runs `write`, and takes what it wrote off the savings.
    fn counting(&mut self, out: &mut Vec<u8>, write: impl FnOnce(&mut Stream, &mut Vec<u8>)) {
        let start = out.len();
        write(self, out);
        self.savings -= (out.len() - start) as i64;
    }
}

/// Where filtered text goes: beside the original while that is held, and out afterwards.
fn sink<'a>(original: &'a mut Option<Original>, out: &'a mut Vec<u8>) -> &'a mut Vec<u8> {
    original.as_mut().map_or(out, |original| &mut original.filtered)
}
