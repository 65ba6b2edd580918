//! What a copy has of its input, and what it lacks.

use std::borrow::Cow;

use bstr::ByteSlice;
use encoding_rs::{Encoding, UTF_8};

use super::header::{Header, State};
use super::layout::{END_BYTES, RUN_BYTES};

/// While a run is going, this much of the oldest part of its end may be newer than the header says.
const UNSETTLED_BYTES: usize = 1 << 20;

pub struct Contents {
    /// The raw input, from its start.
    pub start: Vec<u8>,
    /// Its end, if the middle did not fit.
    end: Vec<u8>,
    lines: u64,
    /// Why the copy may stop before the input did.
    pub defect: Option<&'static str>,
}

/// Lines that follow each other in the input. Next to a gap, one may be incomplete.
pub struct Part<'a> {
    pub first_line: u64,
    pub text: Cow<'a, [u8]>,
}

impl Contents {
    /// Takes the `body` that follows a header of `offset` bytes.
    pub(super) fn new(header: &Header, offset: u64, mut body: Vec<u8>) -> Contents {
        let (room, mut end) = (RUN_BYTES - offset, Vec::new());
        let is_cut_short = (body.len() as u64) < header.bytes.min(room);
        if header.bytes > room {
            // Past the cap, the input went round and round the last part of the file.
            let start_bytes = room - END_BYTES;
            end = body.split_off(body.len().min(start_bytes as usize));
            end.resize(if is_cut_short { 0 } else { END_BYTES as usize }, 0);
            end.rotate_left(if is_cut_short {
                0
            } else {
                ((header.bytes - start_bytes) % END_BYTES) as usize
            });
            // The first byte that stays must be that of a UTF-16 unit.
            let unsettled = if header.state == State::Complete { 0 } else { UNSETTLED_BYTES };
            end.drain(..end.len().min(unsettled + (header.bytes % 2) as usize));
        }
        let defect = match header.state {
            _ if is_cut_short => Some("its file has been cut short on disk"),
            State::Open => Some("the run is still going, or was stopped"),
            State::Partial => Some("the end of the run did not fit"),
            State::Complete => None,
        };
        Contents { start: body, end, lines: header.lines, defect }
    }

    pub fn has_gap(&self) -> bool {
        !self.end.is_empty()
    }

    /// The start and any end, with the filter's line numbers. UTF-16 becomes UTF-8.
    pub fn parts(&self) -> Vec<Part<'_>> {
        let utf16 = Encoding::for_bom(&self.start).filter(|&(encoding, _)| encoding != UTF_8);
        let decoded = |raw| match utf16 {
            Some((encoding, _)) => encoding.decode_with_bom_removal(raw).0.into_owned().into_bytes().into(),
            None => Cow::Borrowed(raw),
        };
        let mut parts = vec![Part { first_line: 1, text: decoded(&self.start) }];
        if self.has_gap() {
            let text = decoded(&self.end);
            parts.push(Part { first_line: self.lines.saturating_sub(text.lines().count() as u64) + 1, text });
        }
        parts
    }
}
