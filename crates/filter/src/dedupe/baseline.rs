//! Output that the reader has had already.

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::io::{self, BufRead};
use std::sync::Arc;

use foldhash::fast::FixedState;

use super::changes::{identity, is_comparison};
use crate::lines::Line;
use crate::options::Options;
use crate::parse::Parser;
use crate::records::{Kind, Part, Reason, Record, Replay, Row, Sink, Window, trim};
use crate::render::marker;
use crate::text::volatile::Hashes;
use crate::text::{Text, hash};

/// Past this many lines, only those of problems are remembered, up to twice as many. The rest then count as new.
const MAX_LINES: usize = 28_000;

/// Earlier output that the reader has had: an earlier run of the command, or the log of a job that passed.
///
/// With [`Options::baseline`](crate::Options::baseline), a failure that is unchanged comes out brief and marked,
/// and other lines that are unchanged are cut. Clock times, addresses, temporary paths and the line numbers of a
/// failure's own places count as no change.
#[derive(Clone, Default)]
pub struct Baseline(pub(super) Arc<Lines>);

#[derive(Clone, Default)]
pub(super) struct Lines {
    pub all: Vec<Entry>,
    /// Where each loose hash stands last.
    pub latest: HashMap<u64, u32, FixedState>,
    /// The lines with numbers, without those.
    pub figures: HashSet<u64, FixedState>,
    pub outputs: Vec<Output>,
}

/// What one earlier output reported.
#[derive(Clone, Default)]
pub(super) struct Output {
    /// The identity of each failure.
    pub failures: Vec<u64>,
    /// It lists others in the markers of groups, by no more than their places.
    pub has_groups: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub hashes: Hashes,
    /// Where the same loose hash stands before this.
    pub earlier: Option<u32>,
    /// It explains the record that the line before it is of.
    pub goes_on: bool,
    is_comparison: bool,
}

impl fmt::Debug for Baseline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Baseline").field("lines", &self.0.all.len()).finish()
    }
}

impl Baseline {
    /// Adds the whole of one earlier output, as it came or as squeeze printed it.
    pub fn add(&mut self, output: &[u8]) {
        // Reading a slice cannot fail.
        let _ = self.read(output);
    }

    /// The same, for an output of any length. It takes a few megabytes at most.
    pub fn read(&mut self, mut output: impl BufRead) -> io::Result<()> {
        let mut collector =
            Collector { lines: Arc::make_mut(&mut self.0), output: Output::default(), is_printed: false };
        let (mut replay, first) = (Replay::new(&Options::default()), collector.lines.all.len());
        while let piece @ [_, ..] = output.fill_buf()? {
            let len = piece.len();
            replay.feed(piece, &mut collector);
            output.consume(len);
        }
        replay.finish(&mut collector);
        let Collector { lines, output, .. } = collector;
        lines.outputs.push(output);
        for run in lines.all[first..].chunk_by_mut(|a, b| a.is_comparison && b.is_comparison) {
            run.sort_by_key(|entry| entry.hashes.message);
        }
        Ok(())
    }
}

struct Collector<'a> {
    lines: &'a mut Lines,
    output: Output,
    /// It has squeeze's markers, and so no blank lines.
    is_printed: bool,
}

impl Collector<'_> {
    fn push(&mut self, text: &[u8], goes_on: bool, is_comparison: bool) {
        let (hashes, index) = (Hashes::of(text), self.lines.all.len() as u32);
        let earlier = self.lines.latest.insert(hashes.loose, index);
        self.lines.all.push(Entry { hashes, earlier, goes_on, is_comparison });
    }
}

impl Sink for Collector<'_> {
    /// A marker reads as a blank line, and the notes on the end of a line go.
    fn unmarked<'a>(&mut self, mut line: &'a [u8]) -> &'a [u8] {
        if let Some(text) = line.after(marker::OPEN) {
            self.is_printed = true;
            match text.after(marker::UNCHANGED).and_then(|list| list.strip_suffix(b"]")) {
                Some(list) => {
                    let items = list.split(|&b| b == b';').map(<[u8]>::trim_ascii);
                    let names =
                        items.map(|item| &item[..memchr::memmem::rfind(item, b" at ").unwrap_or(item.len())]);
                    self.output
                        .failures
                        .extend(names.map(hash).take(MAX_LINES.saturating_sub(self.output.failures.len())));
                }
                None => self.output.has_groups |= text.starts_any(&["also ", "with "]) || text.has(" more"),
            }
            return b"";
        }
        while line.ends("]")
            && let Some(at) = memchr::memmem::rfind(line, b" [... ")
            && line[at + 6..].starts_any(&["x", "unchanged"])
        {
            line = &line[..at];
        }
        line
    }

    fn line(&mut self, record: &mut Record, _: &Row, line: &Line, parser: &mut Parser) -> Option<Reason> {
        if record.kind != Kind::LoggedError && self.lines.all.len() < MAX_LINES {
            self.push(&line.shown[usize::from(line.prefix).min(line.shown.len())..], false, false);
            self.lines.figures.insert(parser.shapes.template(line).hash);
        }
        (record.kind != Kind::Heading).then_some(Reason::Noise)
    }

    fn problem(&mut self, window: &mut Window, id: u32) -> bool {
        if self.lines.all.len() >= 2 * MAX_LINES {
            return false;
        }
        let mut next = 0;
        for row in window.rows_in(id) {
            let is_joined = next > 0 && (row.first == next || !self.is_printed);
            let (text, is_cause) =
                (window.own(row), matches!(row.part, Part::Message | Part::Value | Part::Detail));
            if row.part != Part::Boilerplate {
                self.push(
                    text,
                    is_joined && is_cause,
                    is_joined && row.part == Part::Value && is_comparison(text),
                );
            }
            next = row.last + 1;
        }
        trim::problem(window, id);
        self.output.failures.extend(identity(window, id));
        false
    }
}
