//! Dependency trees: an oversize one keeps its direct dependencies, and each problem with the way to it.

mod line;

use line::Line;

use super::lines::{Lines, is_cut_short};
use super::{Document, Fed};
use crate::budget::ceiling::{Size, most_that_fit};
use crate::lines::{BOM, uncoloured};
use crate::options::{Level, Options, Pattern};
use crate::render::marker::{self, Closing, MIN_CUT_BYTES};
use crate::text::words;
use crate::types::Type;

/// Past this size, only what is to be shown is held. Past twice this, only problems are, up to three times.
const MAX_BYTES: usize = 2 << 20;
const MAX_DEPTH: usize = 256;

pub(super) struct Dependencies {
    input: Lines,
    lines_read: u64,
    /// Lines that are neither branches nor noise.
    others: u64,
    branches: u64,
    rows: Vec<Row>,
    bytes: usize,
    /// The branches that lead to the last one, and that one.
    path: Vec<Step>,
    /// How many levels stay below a root.
    levels: usize,
    keep: Vec<Pattern>,
    drop: Vec<Pattern>,
    has_dropped: bool,
}

/// From the most important down.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Message,
    Problem,
    Root,
    Direct,
    Folded,
    Dropped,
}

struct Row {
    number: u64,
    rank: Rank,
    text: Box<[u8]>,
}

struct Step {
    column: usize,
    row: Option<usize>,
    /// How many levels stay below it.
    levels: usize,
}

impl Dependencies {
    pub fn new(options: &Options) -> Dependencies {
        Dependencies {
            input: Lines::default(),
            lines_read: 0,
            others: 0,
            branches: 0,
            rows: Vec::new(),
            bytes: 0,
            path: Vec::new(),
            levels: if options.level == Level::Light { 2 } else { 1 },
            keep: options.keep.clone(),
            drop: options.drop.clone(),
            has_dropped: false,
        }
    }

    fn read(&mut self, raw: &[u8]) {
        let mut text = uncoloured(raw.strip_prefix(BOM).unwrap_or(raw)).trim_ascii_end().to_vec();
        if is_cut_short(raw) {
            marker::write(&mut text, format_args!("the rest of the line"));
        }
        self.lines_read += 1;
        let (mut rank, step) = match line::parse(&text) {
            Line::Branch { column, text } => self.read_branch(column, text),
            Line::Noise => (Rank::Folded, None),
            Line::Other => {
                self.others += 1;
                let is_message = words::has_alarm(&text);
                // A message may come amid the tree, by standard error.
                if !is_message {
                    self.go_back_to(0);
                }
                (if is_message { Rank::Message } else { Rank::Root }, None)
            }
        };
        let matches = |patterns: &[Pattern]| patterns.iter().any(|pattern| pattern.is_match(&text));
        if matches(&self.keep) {
            rank = rank.min(Rank::Problem);
        } else if matches(&self.drop) {
            (rank, self.has_dropped) = (Rank::Dropped, true);
        }
        if rank == Rank::Problem {
            self.path.iter().filter_map(|step| step.row).for_each(|row| self.rows[row].rank = rank);
        }
        let has_room = self.bytes < MAX_BYTES * if rank <= Rank::Problem { 3 } else { 2 };
        let is_held = has_room && (step.is_some() || rank < Rank::Folded || self.bytes < MAX_BYTES);
        let step = step.filter(|_| self.path.len() < MAX_DEPTH);
        self.path.extend(step.map(|step| Step { row: is_held.then_some(self.rows.len()), ..step }));
        if is_held {
            self.bytes += text.len() + size_of::<Row>();
            self.rows.push(Row { number: self.lines_read, rank, text: text.into() });
        }
    }

    fn read_branch(&mut self, column: usize, text: &[u8]) -> (Rank, Option<Step>) {
        self.branches += 1;
        self.go_back_to(column);
        let left = self.path.last().map_or(self.levels, |parent| parent.levels);
        let rank = match left {
            _ if line::is_problem(text) => Rank::Problem,
            0 => Rank::Folded,
            _ => Rank::Direct,
        };
        let levels = left.saturating_sub(usize::from(!line::is_member(text)));
        (rank, Some(Step { column, row: None, levels }))
    }

    /// Ends the branches from `column` on. In a huge tree, those that led to nothing are forgotten.
    fn go_back_to(&mut self, column: usize) {
        while let Some(step) = self.path.pop_if(|step| step.column >= column) {
            let is_spare = self.bytes > MAX_BYTES && step.row.is_some_and(|row| row + 1 == self.rows.len());
            if let Some(row) = self.rows.pop_if(|row| is_spare && row.rank >= Rank::Folded) {
                self.bytes -= row.text.len() + size_of::<Row>();
            }
        }
    }

    /// Writes the rows at these indices, in the input's order, and a marker for each gap that pays for one.
    fn render(&self, shown: &[usize], out: &mut Vec<u8>) -> Closing {
        let mut shown = shown.to_vec();
        shown.sort_unstable();
        let mut closing = Closing::default();
        let (mut next_row, mut next_line) = (0, 1);
        for index in shown.into_iter().chain([self.rows.len()]) {
            let number = self.rows.get(index).map_or(self.lines_read + 1, |row| row.number);
            let gap = &self.rows[next_row..index];
            let is_filled = gap.len() as u64 == number - next_line
                && gap.iter().all(|row| row.rank != Rank::Dropped)
                && gap.iter().map(|row| row.text.len() + 1).sum::<usize>() < MIN_CUT_BYTES;
            if !is_filled {
                marker::gap(out, next_line, number - 1, "");
                out.push(b'\n');
                closing.lines_cut += number - next_line;
                closing.example_gap.get_or_insert((next_line, number - 1));
            }
            for row in gap.iter().filter(|_| is_filled).chain(self.rows.get(index)) {
                out.extend_from_slice(&row.text);
                out.push(b'\n');
            }
            (next_row, next_line) = (index + 1, number + 1);
        }
        closing
    }
}

impl Document for Dependencies {
    fn content_type(&self) -> Type {
        Type::DEPENDENCIES
    }

    fn feed(&mut self, input: &[u8]) -> Fed {
        let mut line = Vec::new();
        for piece in input.split_inclusive(|&b| b == b'\n') {
            if self.input.push(piece, &mut line) {
                self.read(&line);
            }
        }
        Fed::All
    }

    fn end(&mut self) -> Option<Vec<u8>> {
        let mut line = Vec::new();
        if self.input.take(&mut line) {
            self.read(&line);
        }
        // A build that fails before it has drawn its tree prints a log.
        (self.input.is_oversize() && 10 * self.branches < self.others).then(Vec::new)
    }

    fn is_certain(&self) -> bool {
        true
    }

    /// Whether it is oversize is known only at the end.
    fn can_be_written(&self) -> bool {
        false
    }

    fn is_best_whole(&self) -> bool {
        !self.input.is_oversize() && !self.has_dropped
    }

    fn write(&mut self, room: Option<Size>, out: &mut Vec<u8>) -> Closing {
        let least = if self.input.is_oversize() { Rank::Direct } else { Rank::Folded };
        let mut wanted: Vec<_> = (0..self.rows.len()).filter(|&row| self.rows[row].rank <= least).collect();
        wanted.sort_by_key(|&row| self.rows[row].rank);
        let fits = |count: usize| {
            let mut text = Vec::new();
            self.render(&wanted[..count], &mut text);
            room.is_none_or(|room| room.holds(&text))
        };
        let count = most_that_fit(wanted.len(), fits);
        let closing = if fits(count) {
            self.render(&wanted[..count], out)
        } else {
            Closing { lines_cut: self.lines_read, ..Closing::default() }
        };
        let lost = wanted.get(count).map(|&row| self.rows[row].rank);
        Closing {
            overflowed: lost.map(|rank| if rank <= Rank::Problem { "errors" } else { "content" }),
            ..closing
        }
    }
}
