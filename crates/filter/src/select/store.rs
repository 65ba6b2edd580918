//! The lines that are not settled yet, in bounded memory.

use std::ops::{Range, RangeInclusive};

use super::Rank;
use crate::clip;
use crate::formats::Part;
use crate::lines::{Line, Run};
use crate::text::Text;

/// A run of cut lines keeps its text until it is this long, in case a marker would cost more.
pub(crate) const MIN_GAP_BYTES: u32 = 120;
/// A longer line is clipped as it is stored.
const MAX_HELD_LINE: usize = 4096;
/// Under a ceiling, lines of content are joined into items of about this size.
const MAX_JOINED_BYTES: u32 = 1024;

/// Thinning the end of the store leaves a few cut lines behind, which count as this much load.
const LEFT_BY_THINNING: usize = 512;

/// One or more lines with one fate.
#[derive(Clone, Copy, Default)]
pub(crate) struct Item {
    pub first: u64,
    pub last: u64,
    /// The offset in the input just past it.
    pub end: u64,
    /// Whose count to show with it, or which test printed it.
    pub key: u64,
    /// Items of a group are chosen together, in order. Later groups go first.
    pub group: u64,
    start: u32,
    /// Its size in the output, line feeds included.
    pub bytes: u32,
    /// Lines added and removed in a gap that is part of a diff.
    pub changes: (u32, u32),
    /// Where the tool's own text starts.
    own: u16,
    /// Clip it at about this length, or 0 for never.
    pub limit: u16,
    pub rank: Rank,
    /// It is kept for its neighbour's sake, as if it had this rank.
    pub floor: Rank,
    /// Within a rank, lower goes first.
    pub order: u8,
    pub part: Option<Part>,
    pub tie: Tie,
    /// Its text is gone, so it can only be a marker.
    pub is_gap: bool,
    /// Its text has markers in it.
    pub is_clipped: bool,
    pub keep: bool,
}

/// How an item's fate depends on the lines after it.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Tie {
    #[default]
    None,
    /// Kept if an error or the end comes next.
    Neighbour,
    /// Kept if anything under it is.
    Heading,
    /// Waits for its test's result.
    TestOutput,
    /// Matches `--drop`.
    Unwanted,
}

/// The text of all items, one after another.
#[derive(Default)]
pub(crate) struct Texts(Vec<u8>);

impl Texts {
    /// The text of an item, with its line feeds.
    #[inline(always)]
    pub fn of(&self, item: &Item) -> &[u8] {
        if item.is_gap { &[] } else { &self.0[item.start as usize..][..item.bytes as usize] }
    }

    /// The tool's own text in a one-line item.
    #[inline(always)]
    pub fn own(&self, item: &Item) -> &[u8] {
        let text = self.of(item).split_last().and_then(|(_, line)| line.get(usize::from(item.own)..));
        text.unwrap_or_default().unindented().trim_ascii_end()
    }
}

#[derive(Default)]
pub(crate) struct Store {
    pub items: Vec<Item>,
    pub texts: Texts,
    /// The last line that was held, rather than cut on arrival.
    pub held_through: u64,
    /// A ceiling drops whole items, so they must stay small.
    pub joins_sparingly: bool,
    /// The items from here on are all cut, and may be folded into one gap.
    loose: usize,
    loose_bytes: u32,
    /// `loose` and its bytes as they were before the last heading, if nothing was held since.
    before_heading: Option<(usize, u32)>,
    /// The last item is content that lines may join, if there are this many items.
    joinable: usize,
    /// Counts only held lines, so that pauses do not change when the store is full.
    load: usize,
    /// How many items there were when the load was last worked out, and what it came to.
    counted: (usize, usize),
}

impl Store {
    pub fn new(joins_sparingly: bool) -> Store {
        Store { joins_sparingly, ..Store::default() }
    }

    /// About how many bytes the held lines take.
    #[inline]
    pub fn load(&self) -> usize {
        self.load
    }

    /// Holds a line whose fate is open, and returns its item.
    #[inline]
    pub fn hold(&mut self, line: &Line, rank: Rank, limit: u16) -> &mut Item {
        self.load += line.shown.len().min(MAX_HELD_LINE) + size_of::<Item>();
        (self.loose, self.loose_bytes, self.before_heading) = (self.items.len() + 1, 0, None);
        self.held_through = line.number;
        self.push(line, rank, limit)
    }

    /// Holds a line of content word for word, as part of the last item if that is of the same sort.
    #[inline]
    pub fn hold_content(&mut self, line: &Line, rank: Rank) {
        let start = self.texts.0.len();
        self.texts.0.extend_from_slice(line.shown);
        if line.raw.ends("\r") {
            self.texts.0.push(b'\r');
        }
        self.texts.0.push(b'\n');
        self.add_content(line.number..=line.number, line.end, start..self.texts.0.len(), rank).is_clipped |=
            line.clipped;
    }

    /// Holds a run of content that needs no stripping. `stretches` has the rank, lines and bytes of each part of it.
    #[inline(always)]
    pub fn hold_content_run(&mut self, run: Run, stretches: impl Iterator<Item = (Rank, u32, u32)>) {
        let (mut last, mut end, mut at) =
            (run.last - run.count, run.end - run.raw.len() as u64, self.texts.0.len());
        self.texts.0.extend_from_slice(run.raw);
        for (rank, count, bytes) in stretches {
            let (lines, text) = (last + 1..=last + u64::from(count), at..at + bytes as usize);
            (last, end, at) = (*lines.end(), end + u64::from(bytes), text.end);
            self.add_content(lines, end, text, rank);
        }
    }

    #[inline(always)]
    fn add_content(
        &mut self,
        lines: RangeInclusive<u64>,
        end: u64,
        text: Range<usize>,
        rank: Rank,
    ) -> &mut Item {
        let ((first, last), bytes) = (lines.into_inner(), (text.end - text.start) as u32);
        let can_join = |item: &Item| {
            item.rank == rank
                && item.last + 1 == first
                && !(self.joins_sparingly && item.bytes >= MAX_JOINED_BYTES)
        };
        (self.load, self.held_through) = (self.load + bytes as usize, last);
        let count = self.items.len();
        if self.joinable == count && self.items.last().is_some_and(can_join) {
            let item = &mut self.items[count - 1];
            (item.last, item.end, item.bytes) = (last, end, item.bytes + bytes);
            return item;
        }
        (self.joinable, self.load) = (count + 1, self.load + size_of::<Item>());
        (self.loose, self.loose_bytes, self.before_heading) = (count + 1, 0, None);
        self.items.push_mut(Item {
            first,
            last,
            end,
            group: first,
            start: text.start as u32,
            bytes,
            rank,
            ..Item::default()
        })
    }

    #[inline]
    pub fn bytes_to_a_gap(&self) -> usize {
        MIN_GAP_BYTES.saturating_sub(self.loose_bytes) as usize
    }

    /// Adds lines to the gap that the store is in, and returns it.
    #[inline]
    pub fn cut_run(&mut self, run: Run) -> &mut Item {
        self.loose_bytes = self.loose_bytes.saturating_add(run.shown_len as u32);
        let loose_bytes = self.loose_bytes;
        let gap = self.fold(run.last + 1 - run.count);
        (gap.last, gap.end, gap.bytes) = (run.last, run.end, loose_bytes);
        gap
    }

    /// Lets no further line join the last item.
    #[inline]
    pub fn end_content(&mut self) {
        self.joinable = 0;
    }

    /// Adds a line that is cut, and returns the item that it is now part of.
    #[inline]
    pub fn cut(&mut self, line: &Line) -> &mut Item {
        let shown_len = line.shown.len() + 1;
        if (self.loose_bytes as usize) + shown_len < MIN_GAP_BYTES as usize {
            self.loose_bytes += shown_len as u32;
            return self.push(line, Rank::Cut, clip::PLAIN);
        }
        self.cut_run(Run { count: 1, last: line.number, end: line.end, raw: &[], shown_len })
    }

    /// Adds a line that is cut unless a neighbour needs it.
    #[inline]
    pub fn cut_for_now(&mut self, line: &Line, tie: Tie) {
        if tie == Tie::Heading
            && let Some((loose, bytes)) = self.before_heading
        {
            (self.loose, self.loose_bytes) = (loose, bytes.saturating_add(self.loose_bytes));
        }
        if self.loose_bytes >= MIN_GAP_BYTES {
            self.fold(line.number);
        }
        let item = self.push(line, Rank::Cut, clip::PLAIN);
        item.tie = tie;
        let bytes = item.bytes;
        self.loose_bytes = self.loose_bytes.saturating_add(bytes);
        if tie == Tie::Heading {
            self.before_heading = Some((self.loose, self.loose_bytes));
            (self.loose, self.loose_bytes) = (self.items.len(), 0);
        }
    }

    /// Sees to it that the line that was just added is written whole, if it is held at all.
    pub fn keep_whole(&mut self, line: &Line) {
        let Some(item) = self.items.last_mut().filter(|item| item.first == line.number) else { return };
        (item.floor, item.limit) = (Rank::Wanted, 0);
        if item.is_clipped && !line.clipped {
            self.texts.0.truncate(item.start as usize);
            self.texts.0.extend([line.shown, b"\n"].into_iter().flatten());
            (item.bytes, item.is_clipped) = (line.shown.len() as u32 + 1, false);
            self.load += line.shown.len();
        }
    }

    /// Ends the run of cut lines, since the ones so far have been passed by a marker.
    pub fn seal(&mut self) {
        (self.loose, self.loose_bytes, self.before_heading) = (self.items.len(), 0, None);
    }

    #[inline(always)]
    fn push(&mut self, line: &Line, rank: Rank, limit: u16) -> &mut Item {
        let start = self.texts.0.len();
        let mut is_clipped = line.clipped;
        if line.shown.len() > MAX_HELD_LINE && !is_clipped {
            is_clipped = clip::line(line.shown, limit, &mut self.texts.0);
        } else {
            self.texts.0.extend_from_slice(line.shown);
        }
        self.texts.0.push(b'\n');
        self.items.push_mut(Item {
            first: line.number,
            last: line.number,
            end: line.end,
            group: line.number,
            start: start as u32,
            bytes: (self.texts.0.len() - start) as u32,
            own: if line.source == 0 {
                0
            } else {
                line.shown.len().saturating_sub(line.own.len()).min(200) as u16
            },
            limit: if is_clipped { 0 } else { limit },
            rank,
            is_clipped,
            ..Item::default()
        })
    }

    /// Makes the loose items one gap. If there are none, the gap starts at line `next`.
    #[inline]
    fn fold(&mut self, next: u64) -> &mut Item {
        match self.items[self.loose..] {
            [Item { is_gap: true, .. }] => {}
            [] => self.items.push(Item {
                first: next,
                start: self.texts.0.len() as u32,
                is_gap: true,
                ..Item::default()
            }),
            ref loose => {
                let gap = Gap::of(loose).item(&loose[0]);
                self.texts.0.truncate(gap.start as usize);
                self.items.truncate(self.loose + 1);
                self.items[self.loose] = gap;
            }
        }
        &mut self.items[self.loose]
    }

    /// Forgets the first `count` items.
    #[inline]
    pub fn forget(&mut self, count: usize) {
        match self.items.get(count).map(|item| item.start) {
            Some(start) => {
                self.texts.0.drain(..start as usize);
                self.items.drain(..count);
                self.items.iter_mut().for_each(|item| item.start -= start);
            }
            None => {
                self.texts.0.clear();
                self.items.clear();
            }
        }
        self.recount(0);
    }

    /// Works the load out anew for the items from `from` on, and lets no line join an earlier item.
    #[inline]
    fn recount(&mut self, from: usize) {
        let (from, before) = if from == self.counted.0 { self.counted } else { (0, 0) };
        let held = self.items[from..].iter().filter(|item| item.rank > Rank::Cut);
        self.load = before + held.map(|item| item.bytes as usize + size_of::<Item>()).sum::<usize>();
        self.load += if from > 0 { LEFT_BY_THINNING } else { 0 };
        self.counted = (self.items.len(), self.load);
        self.seal();
        self.end_content();
    }

    /// Turns the items that are not marked to keep into gaps, from `from` on. The last heading and the
    /// last lines stay as they are, since lines to come may need them.
    pub fn thin(&mut self, from: usize) {
        let heading = (from..self.items.len()).rfind(|&index| self.items[index].tie == Tie::Heading);
        let end = self.items.len().saturating_sub(3);
        let stays = |index: usize| self.items[index].keep || index >= end || Some(index) == heading;
        let start = self.items.get(from).map_or(self.texts.0.len(), |item| item.start as usize);
        let (mut items, mut text) = (Vec::new(), Vec::new());
        let indices: Vec<usize> = (from..self.items.len()).collect();
        for run in indices.chunk_by(|&a, &b| !stays(a) && !stays(b)) {
            let is_cut = !stays(run[0]);
            let run = self.items[run[0]..][..run.len()]
                .iter()
                .filter(|item| item.rank != Rank::Furniture || !is_cut);
            match (run.clone().next(), Gap::of(run.clone())) {
                (Some(first), gap) if is_cut && gap.bytes >= MIN_GAP_BYTES => {
                    items.push(Item { start: (start + text.len()) as u32, ..gap.item(first) });
                }
                _ => {
                    for item in run {
                        let rank = if is_cut { Rank::Cut } else { item.rank };
                        items.push(Item { start: (start + text.len()) as u32, rank, ..*item });
                        text.extend_from_slice(self.texts.of(item));
                    }
                }
            }
        }
        self.texts.0.truncate(start);
        self.texts.0.append(&mut text);
        self.items.truncate(from);
        self.items.append(&mut items);
        self.recount(from);
    }

    /// Gives text back to the last lines of the gap at `index`. `lines` are all of its lines from some point on.
    pub fn restore(&mut self, index: usize, lines: &[Line]) {
        let Some(first) = lines.first() else { return };
        let later = self.items.split_off(index + 1);
        let bytes: usize = lines.iter().map(|line| line.shown.len() + 1).sum();
        match &mut self.items[index] {
            gap if gap.first < first.number => {
                (gap.last, gap.bytes) = (first.number - 1, gap.bytes.saturating_sub(bytes as u32))
            }
            _ => self.items.truncate(index),
        }
        for line in lines {
            self.push(line, Rank::Cut, clip::PLAIN);
        }
        self.items.extend(later);
    }
}

/// What items that are cut together come to.
#[derive(Default)]
pub(crate) struct Gap {
    pub last: u64,
    end: u64,
    pub bytes: u32,
    pub changes: (u32, u32),
    pub is_unwanted: bool,
    has_lost_text: bool,
}

impl Gap {
    #[inline(always)]
    pub fn of<'a>(items: impl IntoIterator<Item = &'a Item>) -> Gap {
        let mut gap = Gap::default();
        items.into_iter().for_each(|item| gap.add(item));
        gap
    }

    #[inline(always)]
    fn add(&mut self, item: &Item) {
        (self.last, self.end, self.bytes) = (item.last, item.end, self.bytes.saturating_add(item.bytes));
        self.changes =
            (self.changes.0.saturating_add(item.changes.0), self.changes.1.saturating_add(item.changes.1));
        self.is_unwanted |= item.tie == Tie::Unwanted;
        self.has_lost_text |= item.is_gap;
    }

    /// Whether it is short enough to be written out in place of a marker.
    pub fn has_text(&self) -> bool {
        !self.has_lost_text && self.bytes < MIN_GAP_BYTES
    }

    /// The item that stands for it, given the first of those that it replaces.
    #[inline(always)]
    fn item(&self, first: &Item) -> Item {
        let Gap { last, end, bytes, changes, .. } = *self;
        let tie = if self.is_unwanted { Tie::Unwanted } else { Tie::None };
        Item {
            first: first.first,
            start: first.start,
            last,
            end,
            bytes,
            changes,
            tie,
            is_gap: true,
            ..Item::default()
        }
    }
}
