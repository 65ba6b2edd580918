//! The filter to feed and finish.

mod encoding;
mod meter;

use encoding::Encoding;
use meter::Meter;

use crate::options::Options;
use crate::render::marker::{Closing, Recall};
use crate::stream::Stream;
use crate::types::Type;

/// What a filter has done so far. Token figures are estimates.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The type that most of the input had.
    pub content_type: Type,
    /// Lines read.
    pub lines_in: u64,
    /// Lines that lie in gaps.
    pub lines_cut: u64,
    /// Bytes read.
    pub bytes_in: u64,
    /// Bytes written.
    pub bytes_out: u64,
    /// Tokens read.
    pub tokens_in: u64,
    /// Tokens written.
    pub tokens_out: u64,
    /// Tokens that would have been written without [`Options::baseline`].
    pub tokens_unchanged: u64,
    /// Something other than furniture was cut, so the input is worth saving.
    pub cut: bool,
}

/// Filters a whole text in one call. Nothing is saved, so the closing line names no copy.
pub fn filter(text: &[u8], options: Options) -> Vec<u8> {
    let (mut filter, mut out) = (Filter::new(options), Vec::new());
    filter.feed(text, &mut out);
    filter.finish(&mut out, || None);
    out
}

/// A streaming filter. Each call appends what is ready to `out`.
pub struct Filter {
    stream: Stream,
    encoding: Encoding,
    input: Meter,
    output: Meter,
}

impl Filter {
    /// A filter for one stream.
    pub fn new(options: Options) -> Filter {
        let (input, output) = Default::default();
        Filter { stream: Stream::new(options), encoding: Encoding::Unknown(None), input, output }
    }

    /// Takes the next bytes of input, split anywhere.
    pub fn feed(&mut self, input: &[u8], out: &mut Vec<u8>) {
        let start = out.len();
        self.input.add(input);
        self.encoding.feed(input, &mut self.stream, out);
        self.wrote(start, out);
    }

    /// Shows what a waiting reader needs. Call it when input has paused for half a second.
    ///
    /// `recall` is called only if the output is about to name the saved copy.
    pub fn idle(&mut self, out: &mut Vec<u8>, recall: impl FnOnce() -> Option<Recall>) {
        let start = out.len();
        self.encoding.idle(&mut self.stream, out, recall);
        self.wrote(start, out);
    }

    /// Whether an error, or content, has been read that only `idle` or more input would bring out.
    ///
    /// Input may trickle without ever pausing, so call `idle` too when this has held for half a second.
    pub fn wants_idle(&self) -> bool {
        !self.encoding.is_verbatim() && self.stream.wants_idle()
    }

    /// Writes whole lines of the caller's own, which count against the ceilings, if there is room for them.
    #[doc(hidden)]
    pub fn add_note(&mut self, note: &[u8], out: &mut Vec<u8>) {
        let start = out.len();
        self.stream.add_note(note, out);
        self.wrote(start, out);
    }

    /// Says that the command behind the input failed. If nothing explains why, more of the end stays.
    pub fn note_failure(&mut self) {
        self.stream.note_failure();
    }

    /// Ends the input. `recall` is called only if something was cut.
    pub fn finish(mut self, out: &mut Vec<u8>, recall: impl FnOnce() -> Option<Recall>) -> Report {
        let start = out.len();
        let closing = self.encoding.finish(&mut self.stream, out, recall);
        self.wrote(start, out);
        self.report_with(&closing)
    }

    /// The figures so far.
    pub fn report(&self) -> Report {
        self.report_with(&self.stream.closing())
    }

    fn report_with(&self, closing: &Closing) -> Report {
        // Input that passed whole must show no saving, whichever bytes the two meters sampled.
        let output = if self.output.bytes == self.input.bytes { &self.input } else { &self.output };
        Report {
            content_type: self.stream.content_type(),
            lines_in: closing.lines,
            lines_cut: closing.lines_cut,
            bytes_in: self.input.bytes,
            bytes_out: self.output.bytes,
            tokens_in: self.input.tokens(),
            tokens_out: output.tokens(),
            tokens_unchanged: if closing.is_needed() { self.stream.tokens_unchanged() } else { 0 },
            cut: closing.is_needed(),
        }
    }

    /// Counts `out[start..]`. With `explain`, the explanation then takes its place.
    fn wrote(&mut self, start: usize, out: &mut Vec<u8>) {
        self.output.add(&out[start..]);
        if self.stream.options().explain {
            out.truncate(start);
            self.stream.explain(out);
        }
    }
}
