//! The filter to feed and finish.

use crate::explain::Explainer;
use crate::lines::utf16::Decoder;
use crate::marker::Closing;
use crate::stream::Stream;
use crate::text::Text;
use crate::tokens::{estimate_tokens, hundredths};
use crate::{Options, Type};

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
    stream: Stream,
    encoding: Encoding,
    explainer: Option<Explainer>,
    input: Meter,
    output: Meter,
}

enum Encoding {
    /// Too few bytes to tell. This is the first, if it could start a byte order mark.
    Unknown(Option<u8>),
    /// Any superset of ASCII.
    Bytes,
    /// UTF-16 comes out as UTF-8 if it is cut, and as it came if not. `undecided` holds both until that is known.
    Utf16 { decoder: Decoder, undecided: Option<(Vec<u8>, Vec<u8>)> },
    /// UTF-16 that passes whole. What the stream still holds has gone out already.
    Verbatim,
}

/// UTF-16 input is decided on by the time that there is this much of it.
const UTF16_WINDOW: usize = 1 << 20;

impl Filter {
    /// A filter for one stream.
    pub fn new(options: Options) -> Filter {
        let explainer = options.explain.then(Explainer::default);
        let (input, output) = Default::default();
        Filter { stream: Stream::new(options), encoding: Encoding::Unknown(None), explainer, input, output }
    }

    /// Takes the next bytes of input, split anywhere.
    pub fn feed(&mut self, input: &[u8], out: &mut Vec<u8>) {
        let start = out.len();
        self.input.add(input);
        self.decode(input, out);
        self.wrote(start, out);
    }

    /// Shows what a waiting reader needs. Call it when input has paused for half a second.
    ///
    /// `recall` is called only if the output is about to name the saved copy.
    pub fn idle(&mut self, out: &mut Vec<u8>, recall: impl FnOnce() -> Option<Recall>) {
        let start = out.len();
        if !matches!(self.encoding, Encoding::Verbatim) {
            self.stream.idle(self.encoding.sink(out), recall);
            self.decide_utf16(false, out);
        }
        self.wrote(start, out);
    }

    /// Whether an error, or content, has been read that only `idle` or more input would bring out.
    ///
    /// Input may trickle without ever pausing, so call `idle` too when this has held for half a second.
    pub fn wants_idle(&self) -> bool {
        !matches!(self.encoding, Encoding::Verbatim) && self.stream.wants_idle()
    }

    /// Says that the command behind the input failed. If nothing explains why, more of the end stays.
    pub fn note_failure(&mut self) {
        self.stream.has_failed = true;
    }

    /// Ends the input. `recall` is called only if something was cut.
    pub fn finish(mut self, out: &mut Vec<u8>, recall: impl FnOnce() -> Option<Recall>) -> Report {
        let start = out.len();
        if let Encoding::Unknown(Some(first)) = self.encoding {
            self.take_text(&[first], out);
        }
        let mut closing = match self.encoding {
            Encoding::Verbatim => self.stream.closing(),
            _ => self.stream.finish(self.encoding.sink(out), recall),
        };
        if !self.decide_utf16(true, out) {
            closing = Closing { lines: closing.lines, ..Closing::default() };
        }
        self.explainer.iter_mut().for_each(Explainer::end);
        self.wrote(start, out);
        self.report_with(&closing)
    }

    /// The figures so far.
    pub fn report(&self) -> Report {
        self.report_with(&self.stream.closing())
    }

    fn report_with(&self, closing: &Closing) -> Report {
        Report {
            content_type: self.stream.content_type(),
            lines_in: closing.lines,
            lines_cut: closing.lines_cut,
            bytes_in: self.input.bytes,
            bytes_out: self.output.bytes,
            tokens_in: self.input.tokens(),
            tokens_out: if self.output.bytes == self.input.bytes {
                self.input.tokens()
            } else {
                self.output.tokens()
            },
            cut: closing.is_needed(),
        }
    }

    fn decode(&mut self, input: &[u8], out: &mut Vec<u8>) {
        match &mut self.encoding {
            Encoding::Bytes => self.take_text(input, out),
            Encoding::Verbatim => out.extend_from_slice(input),
            Encoding::Utf16 { decoder, undecided } => {
                let room = undecided.as_ref().map_or(input.len(), |(raw, _)| UTF16_WINDOW - raw.len());
                let (now, later) = input.split_at(room.min(input.len()));
                undecided.iter_mut().for_each(|(raw, _)| raw.extend_from_slice(now));
                let text = decoder.decode(now);
                self.take_text(&text, out);
                if !later.is_empty() {
                    self.stream.decide(self.encoding.sink(out));
                    self.decide_utf16(false, out);
                    self.decode(later, out);
                }
            }
            Encoding::Unknown(first) => match *[first.as_slice(), input.head(2)].concat() {
                [] => {}
                [only @ (0xff | 0xfe)] => *first = Some(only),
                ref start => {
                    let first = first.take();
                    let utf16 = |decoder| Encoding::Utf16 { decoder, undecided: Some(Default::default()) };
                    self.encoding = Decoder::for_start(start).map_or(Encoding::Bytes, utf16);
                    self.decode(first.as_slice(), out);
                    self.decode(input, out);
                }
            },
        }
    }

    fn take_text(&mut self, text: &[u8], out: &mut Vec<u8>) {
        self.explainer.iter_mut().for_each(|explainer| explainer.feed(text));
        self.stream.feed(text, self.encoding.sink(out));
    }

    /// Lets undecided UTF-16 input go out, filtered or as it came. Returns whether the filtered text is in use.
    fn decide_utf16(&mut self, has_ended: bool, out: &mut Vec<u8>) -> bool {
        if let Encoding::Utf16 { undecided, .. } = &mut self.encoding
            && let Some((mut raw, mut filtered)) = undecided.take()
        {
            let may_exceed = |budget| !has_ended || estimate_tokens(&raw) > budget;
            if self.explainer.is_some()
                || self.stream.budget().is_some_and(may_exceed)
                || self.stream.has_filtered() && filtered.len() < raw.len()
            {
                out.append(&mut filtered);
            } else {
                out.append(&mut raw);
                self.encoding = Encoding::Verbatim;
            }
        }
        !matches!(self.encoding, Encoding::Verbatim)
    }

    /// Counts `out[start..]`, or puts the explanation in its place.
    fn wrote(&mut self, start: usize, out: &mut Vec<u8>) {
        self.output.add(&out[start..]);
        if let Some(explainer) = &mut self.explainer {
            out.truncate(start);
            explainer.write(&mut self.stream, out);
        }
    }
}

impl Encoding {
    /// Where the stream's output goes.
    fn sink<'a>(&'a mut self, out: &'a mut Vec<u8>) -> &'a mut Vec<u8> {
        if let Encoding::Utf16 { undecided: Some((_, filtered)), .. } = self { filtered } else { out }
    }
}

/// Counts bytes, and estimates tokens: in full at first, and then from a sample.
#[derive(Default)]
struct Meter {
    bytes: u64,
    sampled_bytes: u64,
    sampled_hundredths: u64,
}

impl Meter {
    const IN_FULL: u64 = 32 << 10;
    const ONE_BYTE_IN: u64 = 1024;

    fn add(&mut self, text: &[u8]) {
        self.bytes += text.len() as u64;
        let due = (Self::IN_FULL + self.bytes / Self::ONE_BYTE_IN).saturating_sub(self.sampled_bytes);
        if due >= 512 {
            let sample = text.head(due as usize);
            self.sampled_bytes += sample.len() as u64;
            self.sampled_hundredths += hundredths(sample) as u64;
        }
    }

    fn tokens(&self) -> u64 {
        let hundredths = u128::from(self.sampled_hundredths) * u128::from(self.bytes)
            / u128::from(self.sampled_bytes.max(1));
        hundredths.div_ceil(100) as u64
    }
}
