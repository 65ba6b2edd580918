//! UTF-16 text, which is what PowerShell's `>` saves.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};

/// The encoding, if the input starts with a UTF-16 byte order mark.
pub(crate) fn utf16(start: &[u8]) -> Option<&'static Encoding> {
    Encoding::for_bom(start).map(|(encoding, _)| encoding).filter(|&encoding| encoding != UTF_8)
}

/// Hands on text as UTF-8 if a byte order mark says that it is UTF-16, and as it came otherwise.
#[derive(Default)]
pub(crate) struct Utf8 {
    /// The first two bytes, or as many as have come.
    start: Vec<u8>,
    decoder: Option<encoding_rs::Decoder>,
}

impl Utf8 {
    pub fn decode<'a>(&mut self, input: &'a [u8]) -> Cow<'a, [u8]> {
        let mut input = Cow::Borrowed(input);
        if self.start.len() < 2 {
            input = [&self.start[..], &input].concat().into();
            self.start = input[..input.len().min(2)].to_vec();
            if input.len() < 2 {
                return Cow::Borrowed(b"");
            }
            self.decoder = utf16(&input).map(Encoding::new_decoder);
        }
        self.decoder.as_mut().map(|decoder| decode(decoder, &input).into()).unwrap_or(input)
    }
}

/// Turns UTF-16 into UTF-8, however it is split.
pub(crate) fn decode(decoder: &mut encoding_rs::Decoder, input: &[u8]) -> Vec<u8> {
    let mut text = String::with_capacity(decoder.max_utf8_buffer_length(input.len()).unwrap_or_default());
    let _ = decoder.decode_to_string(input, &mut text, false);
    text.into_bytes()
}
