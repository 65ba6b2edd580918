//! UTF-16 text, which is what PowerShell's `>` saves.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};

/// The encoding, if the input starts with a UTF-16 byte order mark.
pub(crate) fn utf16(start: &[u8]) -> Option<&'static Encoding> {
    Encoding::for_bom(start).map(|(encoding, _)| encoding).filter(|&encoding| encoding != UTF_8)
}

pub(crate) fn to_utf8(text: &[u8]) -> Cow<'_, [u8]> {
    utf16(text).map_or(text.into(), |encoding| encoding.decode(text).0.into_owned().into_bytes().into())
}

/// Turns UTF-16 into UTF-8, however it is split.
pub(crate) fn decode(decoder: &mut encoding_rs::Decoder, input: &[u8]) -> Vec<u8> {
    let mut text = String::with_capacity(decoder.max_utf8_buffer_length(input.len()).unwrap_or_default());
    let _ = decoder.decode_to_string(input, &mut text, false);
    text.into_bytes()
}
