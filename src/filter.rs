//! The filter to feed and finish.

use crate::{Options, Type, estimate_tokens};

/// A saved copy of the input, for the closing line to point at.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Recall {
    /// What `squeeze show` takes.
    pub id: String,
    /// The copy lacks part of the input.
    pub partial: bool,
}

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
    /// Something other than furniture was cut, so the input is worth saving.
    pub cut: bool,
}

/// A streaming filter. Each call appends what is ready to `out`.
pub struct Filter {
    report: Report,
}

impl Filter {
    /// A filter for one stream.
    pub fn new(options: Options) -> Filter {
        let content_type = options.content_type.unwrap_or(Type(0));
        let (lines_in, lines_cut, bytes_in, bytes_out, tokens_in, tokens_out) = (0, 0, 0, 0, 0, 0);
        let cut = false;
        Filter {
            report: Report {
                content_type,
                lines_in,
                lines_cut,
                bytes_in,
                bytes_out,
                tokens_in,
                tokens_out,
                cut,
            },
        }
    }

    /// Takes the next bytes of input, split anywhere.
    pub fn feed(&mut self, input: &[u8], out: &mut Vec<u8>) {
        self.report.lines_in += memchr::memchr_iter(b'\n', input).count() as u64;
        self.report.bytes_in += input.len() as u64;
        self.report.tokens_in += estimate_tokens(input) as u64;
        (self.report.bytes_out, self.report.tokens_out) = (self.report.bytes_in, self.report.tokens_in);
        out.extend_from_slice(input);
    }

    /// Shows what a waiting reader needs. Call it when input has paused for half a second.
    ///
    /// `recall` is called only if the output is about to name the saved copy.
    pub fn idle(&mut self, _out: &mut Vec<u8>, _recall: impl FnOnce() -> Option<Recall>) {}

    /// Says that the command behind the input failed. If nothing explains why, more of the end stays.
    pub fn note_failure(&mut self) {}

    /// Ends the input. `recall` is called only if something was cut.
    pub fn finish(self, _out: &mut Vec<u8>, _recall: impl FnOnce() -> Option<Recall>) -> Report {
        self.report
    }

    /// The figures so far.
    pub fn report(&self) -> Report {
        self.report.clone()
    }
}
