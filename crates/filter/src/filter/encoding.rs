//! Hands the stream its text, whatever the input's encoding. UTF-16 comes out as UTF-8 if it is cut, and
//! as it came if not.

use encoding_rs::Decoder;

use crate::render::marker::Closing;
use crate::render::marker::Recall;
use crate::stream::Stream;
use crate::text::Text;
use crate::text::tokens::estimate_tokens;
use crate::text::unicode;

/// UTF-16 input is decided on by the time that there is this much of it.
const UTF16_WINDOW: usize = 1 << 20;

/// | From | On | To |
/// |---|---|---|
/// | `Unknown` | a UTF-16 byte order mark | `Utf16`, undecided |
/// | `Unknown` | any other start | `Bytes` |
/// | `Utf16`, undecided | a pause, the end or a full window, if the text is to be cut | `Utf16` |
/// | `Utf16`, undecided | the same, if it is not | `Verbatim` |
pub(super) enum Encoding {
    /// Too few bytes to tell. This is the first, if it could start a byte order mark.
    Unknown(Option<u8>),
    /// Any superset of ASCII.
    Bytes,
    Utf16 {
        decoder: Decoder,
        undecided: Option<Undecided>,
    },
    /// UTF-16 that passes whole. What the stream still holds has gone out already.
    Verbatim,
}

/// The input so far and the stream's output for it. One of the two will go out.
#[derive(Default)]
pub(super) struct Undecided {
    raw: Vec<u8>,
    filtered: Vec<u8>,
}

impl Encoding {
    pub fn is_verbatim(&self) -> bool {
        matches!(self, Encoding::Verbatim)
    }

    pub fn feed(&mut self, input: &[u8], stream: &mut Stream, out: &mut Vec<u8>) {
        match self {
            Encoding::Bytes => stream.feed(input, out),
            Encoding::Verbatim => out.extend_from_slice(input),
            Encoding::Utf16 { decoder, undecided: None } => {
                stream.feed(&unicode::decode(decoder, input), out)
            }
            Encoding::Utf16 { decoder, undecided: Some(Undecided { raw, filtered }) } => {
                let now = input.head(UTF16_WINDOW - raw.len());
                raw.extend_from_slice(now);
                stream.feed(&unicode::decode(decoder, now), filtered);
                if now.len() < input.len() {
                    stream.decide(filtered);
                    self.decide(false, stream, out);
                    self.feed(&input[now.len()..], stream, out);
                }
            }
            Encoding::Unknown(first) => match *[first.as_slice(), input.head(2)].concat() {
                [] => {}
                [only @ (0xff | 0xfe)] => *first = Some(only),
                ref start => {
                    let first = *first;
                    *self = match unicode::utf16(start).map(encoding_rs::Encoding::new_decoder) {
                        Some(decoder) => Encoding::Utf16 { decoder, undecided: Some(Undecided::default()) },
                        None => Encoding::Bytes,
                    };
                    self.feed(first.as_slice(), stream, out);
                    self.feed(input, stream, out);
                }
            },
        }
    }

    pub fn idle(&mut self, stream: &mut Stream, out: &mut Vec<u8>, recall: impl FnOnce() -> Option<Recall>) {
        if !self.is_verbatim() {
            stream.idle(self.sink(out), recall);
            self.decide(false, stream, out);
        }
    }

    /// Ends the input, and returns what the closing line said.
    pub fn finish(
        &mut self,
        stream: &mut Stream,
        out: &mut Vec<u8>,
        recall: impl FnOnce() -> Option<Recall>,
    ) -> Closing {
        if let Encoding::Unknown(Some(only)) = *self {
            stream.feed(&[only], out);
        }
        let closing =
            if self.is_verbatim() { stream.closing() } else { stream.finish(self.sink(out), recall) };
        self.decide(true, stream, out);
        if self.is_verbatim() { Closing { lines: closing.lines, ..Closing::default() } } else { closing }
    }

    /// Where the stream's output goes.
    fn sink<'a>(&'a mut self, out: &'a mut Vec<u8>) -> &'a mut Vec<u8> {
        match self {
            Encoding::Utf16 { undecided: Some(undecided), .. } => &mut undecided.filtered,
            _ => out,
        }
    }

    /// Lets undecided UTF-16 input go out, filtered or as it came.
    fn decide(&mut self, has_ended: bool, stream: &Stream, out: &mut Vec<u8>) {
        let Encoding::Utf16 { undecided, .. } = self else { return };
        let Some(Undecided { raw, filtered }) = undecided.take() else { return };
        let may_exceed = |budget| !has_ended || estimate_tokens(&raw) > budget;
        if stream.options().explain
            || stream.options().budget.is_some_and(may_exceed)
            || stream.has_filtered() && filtered.len() < raw.len()
        {
            out.extend(filtered);
        } else {
            out.extend(raw);
            *self = Encoding::Verbatim;
        }
    }
}
