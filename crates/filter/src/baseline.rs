//! Output that the reader has had already.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use crate::lines::{RawLine, Reader};
use crate::parse::{Parser, Role};
use crate::record::Part;
use crate::text::volatile::Hashes;
use crate::text::{Text, char_start};
use crate::{marker, unicode};

/// A record is looked for at this many of the places where its first line stands, the latest first.
const MAX_TRIES: usize = 64;
/// A longer line has been clipped, so the reader has not had it.
const MAX_LINE_BYTES: usize = 256 << 10;

/// Earlier output that the reader has had: an earlier run of the command, or the log of a job that passed.
///
/// With [`Options::baseline`](crate::Options::baseline), a failure that is unchanged comes out brief and marked,
/// and other lines that are unchanged are cut. Times, ids, temporary paths and line numbers count as no change.
#[derive(Clone, Default)]
pub struct Baseline(Arc<Lines>);

#[derive(Clone, Default)]
struct Lines {
    all: Vec<Entry>,
    /// Where each hash stands last.
    latest: HashMap<u64, u32, foldhash::fast::FixedState>,
}

#[derive(Clone, Copy)]
struct Entry {
    hashes: Hashes,
    /// Where the same hash stands before this.
    earlier: Option<u32>,
    /// It explains the record that the line before it is of.
    goes_on: bool,
    is_comparison: bool,
}

/// A line of a record that is looked for in a baseline.
pub(crate) struct Sought<'a> {
    pub text: &'a [u8],
    /// It says what went wrong.
    pub is_message: bool,
    pub is_value: bool,
    /// The reader must have had it. Others may have been cut from the record.
    pub is_needed: bool,
}

impl fmt::Debug for Baseline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Baseline").field("lines", &self.0.all.len()).finish()
    }
}

impl Baseline {
    /// Adds the whole of one earlier output, as it came or as squeeze printed it.
    pub fn add(&mut self, output: &[u8]) {
        let lines = Arc::make_mut(&mut self.0);
        let (mut reader, mut parser) = (Reader::default(), Parser::new(None));
        let (first, mut is_after_gap) = (lines.all.len(), true);
        for (number, raw) in (1..).zip(unicode::to_utf8(output).split(|&b| b == b'\n')) {
            let raw = without_notes(&raw[..char_start(raw, MAX_LINE_BYTES)]);
            if raw.is_empty() || raw.starts(marker::OPEN) {
                is_after_gap |= !raw.is_empty();
                parser.read(&reader.read(RawLine::new(b""), number));
                continue;
            }
            let line = reader.read(RawLine::new(raw), number);
            let role = parser.read(&line);
            let text = line.shown[line.stamp.into()..].trim_ascii();
            if !matches!(role, Role::Blank | Role::BOILERPLATE) {
                let is_cause = matches!(role, Role::Part(Part::Message | Part::Value | Part::Detail));
                let (hashes, index) = (Hashes::of(text), lines.all.len() as u32);
                let earlier = lines.latest.insert(hashes.stable, index);
                lines.all.push(Entry {
                    hashes,
                    earlier,
                    goes_on: is_cause && !is_after_gap,
                    is_comparison: role == Role::Part(Part::Value) && !is_after_gap && is_comparison(text),
                });
                is_after_gap = false;
            }
        }
        for run in lines.all[first..].chunk_by_mut(|a, b| a.is_comparison && b.is_comparison) {
            run.sort_by_key(|entry| entry.hashes.message);
        }
    }

    pub(crate) fn has_line(&self, text: &[u8]) -> bool {
        self.0.latest.contains_key(&Hashes::of(text).stable)
    }

    /// Whether these lines stand together as one record.
    pub(crate) fn has_record(&self, lines: &mut [Sought]) -> bool {
        let compares = |line: &Sought| line.is_value && is_comparison(line.text);
        for run in lines.chunk_by_mut(|a, b| compares(a) && compares(b)) {
            run.sort_by_cached_key(|line| Hashes::of(line.text).message);
        }
        let Lines { all, latest } = &*self.0;
        let Some(&first) = lines.first().and_then(|line| latest.get(&Hashes::of(line.text).stable)) else {
            return false;
        };
        let hash =
            |line: &Sought, hashes: Hashes| if line.is_message { hashes.message } else { hashes.stable };
        let wanted: Vec<u64> = lines.iter().map(|line| hash(line, Hashes::of(line.text))).collect();
        let starts = std::iter::successors(Some(first), |&at| all[at as usize].earlier);
        starts.take(MAX_TRIES).any(|start| {
            let mut rest = all[start as usize..].iter().peekable();
            let is_there = |(line, &wanted): (&Sought, &u64)| {
                rest.next_if(|entry| hash(line, entry.hashes) == wanted).is_some() || !line.is_needed
            };
            lines.iter().zip(&wanted).all(is_there) && !rest.peek().is_some_and(|entry| entry.goes_on)
        })
    }
}

/// Such a line stands by itself, and tools list them in the order of a hash table, which differs from run to run.
fn is_comparison(text: &[u8]) -> bool {
    text.has(" != ")
}

/// A line without the count or the note that squeeze put on its end.
fn without_notes(mut line: &[u8]) -> &[u8] {
    while let Some(at) = memchr::memmem::rfind(line, b" [... ").filter(|_| line.ends("]"))
        && line[at + 6..].starts_any(&["x", "same as ", "unchanged"])
    {
        line = &line[..at];
    }
    line
}
