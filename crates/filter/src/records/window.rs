//! The lines that have been read and not yet flushed, and the records that they make up.

use std::ops::Range;

use super::{Kind, Novelty, Part, Reason, View};
use crate::budget::Policy;
use crate::guard::Hit;
use crate::lines::Line;
use crate::render::clip;
use crate::text::count_lines;

/// One line, or several that share their fate.
#[derive(Clone, Copy)]
pub(crate) struct Row {
    pub first: u64,
    pub last: u64,
    /// Where its text starts in the window.
    pub start: u32,
    /// Bytes of text, with line feeds. Noise that is sure to be cut has none.
    pub len: u32,
    /// Its record, or `NO_RECORD` for noise.
    pub record: u32,
    /// How many times it came in a row, if the others are cut.
    pub repeats: u32,
    /// Bytes at its start that are furniture if the log is a CI service's.
    pub stamp: u16,
    /// Bytes before the tool's own text: the stamp, and any prefix.
    pub prefix: u16,
    /// Bytes of whitespace after that, or fewer.
    pub indent: u8,
    /// It states an error, and the parser knows no reason to think otherwise.
    pub hit: Option<Hit>,
    pub part: Part,
    /// The least view of its record that shows it, or `Hidden` if none does.
    pub view: View,
    /// Why it is cut, if no view shows it. A rule of the user's has the last word.
    pub reason: Reason,
    /// It is noise, unless it is the last thing before a failure or the end.
    pub is_progress: bool,
}

pub(crate) const NO_RECORD: u32 = u32::MAX;

impl Row {
    /// A line of noise.
    pub fn new(number: u64, stamp: u16) -> Row {
        Row {
            first: number,
            last: number,
            start: 0,
            len: 0,
            record: NO_RECORD,
            repeats: 0,
            stamp,
            prefix: stamp,
            indent: 0,
            hit: None,
            part: Part::Head,
            view: View::Hidden,
            reason: Reason::Noise,
            is_progress: false,
        }
    }

    pub fn of(line: &Line) -> Row {
        Row {
            prefix: line.prefix,
            indent: line.indent.min(u8::MAX.into()) as u8,
            ..Row::new(line.number, line.stamp)
        }
    }

    /// Whether it is the first line to state its error, which must be shown or counted.
    pub fn is_guarded(&self) -> bool {
        self.hit.is_some_and(|hit| hit.is_first) && self.reason != Reason::DropRule
    }

    /// About how many bytes it takes in the output.
    pub fn size(&self) -> usize {
        (self.len as usize).saturating_sub(self.stamp.into()).min(clip::PLAIN.into())
    }

    pub fn is_ruled(&self) -> bool {
        self.reason == Reason::KeepRule || self.reason.drops()
    }

    pub fn hide(&mut self, reason: Reason) {
        if !self.is_ruled() {
            (self.view, self.reason) = (View::Hidden, reason);
        }
    }

    pub fn cut_for(mut self, reason: Reason) -> Row {
        self.hide(reason);
        self
    }

    pub fn shows_in(&self, view: View) -> bool {
        self.view != View::Hidden && self.view <= view && !self.reason.drops()
    }
}

#[derive(Clone)]
pub(crate) struct Record {
    pub kind: Kind,
    /// Where its rows lie. Those of other streams may stand between them.
    pub rows: Range<u32>,
    /// The hash of its test's name, or 0.
    pub name: u64,
    /// What its repeats are counted under, or 0.
    pub key: u64,
    /// The same for problems that differ only in names, values and places, or 0.
    pub group: u64,
    /// Tells interleaved streams apart.
    pub source: u32,
    /// The record of the heading above it, or `NO_RECORD`.
    pub heading: u32,
    pub novelty: Novelty,
    /// Its first line names a test.
    pub is_titled: bool,
    /// It is an entry in a list of results.
    pub is_listed: bool,
    /// It has nothing but its first line.
    pub is_bare: bool,
    /// It says where or how something failed, and not only that it did.
    pub explains: bool,
    /// It is a summary that tells of trouble.
    pub is_bad_news: bool,
    /// The baseline has it too.
    pub is_unchanged: bool,
    /// The baseline has it with other numbers.
    pub is_changed_figure: bool,
    /// It is in a step of a CI job that did not fail.
    pub is_aside: bool,
    /// More lines may join it.
    pub is_open: bool,
}

impl Record {
    pub fn new(kind: Kind) -> Record {
        Record {
            kind,
            rows: 0..0,
            name: 0,
            key: 0,
            group: 0,
            source: 0,
            heading: NO_RECORD,
            novelty: Novelty::New,
            is_titled: false,
            is_listed: false,
            is_bare: true,
            explains: false,
            is_bad_news: false,
            is_unchanged: false,
            is_changed_figure: false,
            is_aside: false,
            is_open: false,
        }
    }

    /// Whether it only lists a failed test, on which there may be a report elsewhere.
    pub fn is_entry(&self) -> bool {
        self.kind == Kind::Failure && (self.is_listed || self.is_bare && (self.is_titled || self.name != 0))
    }

    /// Holds the place of a record that has lost its rows, so that the others keep their numbers.
    fn discarded(at: u32) -> Record {
        Record { rows: at..at, ..Record::new(Kind::Progress) }
    }
}

#[derive(Default)]
pub(crate) struct Window {
    pub rows: Vec<Row>,
    pub records: Vec<Record>,
    /// For the lines of generated files: the first line of each stretch, and the lines that it adds and removes.
    pub changes: Vec<(u64, u64, u64)>,
    text: Vec<u8>,
    /// Bytes in the run of noise that the window ends in.
    noise_bytes: usize,
    /// Noise keeps its text, as it may yet be part of an answer.
    pub holds_noise: bool,
    /// How many groups of problems have started in it.
    pub kinds: usize,
}

impl Window {
    /// Lines of content share a row up to this size. A ceiling cuts between rows.
    const CONTENT_ROW_BYTES: u32 = 512;

    /// About how much memory it takes.
    pub fn bytes(&self) -> usize {
        self.text.len() + size_of_val(&self.rows[..]) + size_of_val(&self.records[..])
    }

    pub fn all_text(&self) -> &[u8] {
        &self.text
    }

    /// With its line feeds and its stamp.
    pub fn text(&self, row: &Row) -> &[u8] {
        &self.text[row.start as usize..][..row.len as usize]
    }

    /// The tool's own text, with its indentation and without its line feed.
    pub fn own(&self, row: &Row) -> &[u8] {
        self.text(row).get(row.prefix.into()..(row.len as usize).saturating_sub(1)).unwrap_or_default()
    }

    /// The same, without the whitespace around it.
    pub fn words(&self, row: &Row) -> &[u8] {
        let own = self.own(row);
        // A changed line of a diff is held as it came, so its indentation may be another.
        own.get(usize::from(row.indent)..).filter(|_| own.first() == Some(&b' ')).unwrap_or(own).trim_ascii()
    }

    /// The rows whose indices [`Window::rows_of`] gives.
    pub fn rows_in(&self, id: u32) -> impl DoubleEndedIterator<Item = &Row> {
        self.rows_of(id).map(|index| &self.rows[index])
    }

    /// The first row of a record that has any.
    pub fn head(&self, id: u32) -> &Row {
        &self.rows[self.records[id as usize].rows.start as usize]
    }

    /// The indices of a record's rows.
    pub fn rows_of(&self, id: u32) -> impl DoubleEndedIterator<Item = usize> + Clone {
        let Range { start, end } = self.records[id as usize].rows;
        (start as usize..end as usize).filter(move |&index| self.rows[index].record == id)
    }

    pub fn record_of(&self, row: &Row) -> Option<&Record> {
        self.records.get(row.record as usize)
    }

    pub fn open(&mut self, record: Record) -> u32 {
        let at = self.rows.len() as u32;
        self.records.push(Record { rows: at..at, ..record });
        self.records.len() as u32 - 1
    }

    /// Adds a row that keeps its text.
    #[inline]
    pub fn push(&mut self, row: Row, text: &[u8]) {
        self.push_text(row, text);
        self.noise_bytes = 0;
        if let Some(record) = self.records.get_mut(row.record as usize) {
            record.rows.end = self.rows.len() as u32;
        }
    }

    /// Adds a line that stays or goes with its neighbours, to the last row if that is of the same sort.
    #[inline]
    pub fn push_content(&mut self, row: Row, text: &[u8]) {
        match self.rows.last_mut() {
            Some(last)
                if (last.record, last.part, last.last + 1) == (row.record, row.part, row.first)
                    && last.len < Window::CONTENT_ROW_BYTES
                    && (last.stamp | row.stamp) == 0
                    && last.reason == row.reason
                    && row.hit.is_none() =>
            {
                (last.last, last.len) = (row.last, last.len + text.len() as u32 + 1);
                self.text.extend_from_slice(text);
                self.text.push(b'\n');
            }
            _ => self.push(row, text),
        }
    }

    /// Adds whole lines of content, as `push_content` would one by one.
    pub fn push_content_lines(&mut self, record: u32, part: Part, mut lines: Range<u64>, mut text: &[u8]) {
        while !text.is_empty() {
            let goes_on = |last: &Row| {
                (last.record, last.part, last.last + 1) == (record, part, lines.start) && last.stamp == 0
            };
            if !self.rows.last().is_some_and(|last| goes_on(last) && last.len < Window::CONTENT_ROW_BYTES) {
                let start = self.text.len() as u32;
                self.rows.push(Row { start, record, part, view: View::Full, ..Row::new(lines.start, 0) });
                self.records[record as usize].rows.end = self.rows.len() as u32;
            }
            let Some(row) = self.rows.last_mut() else { return };
            let full = (Window::CONTENT_ROW_BYTES - row.len) as usize - 1;
            let end = text.get(full..).and_then(|rest| memchr::memchr(b'\n', rest));
            let (now, later) = text.split_at(end.map_or(text.len(), |end| full + end + 1));
            lines.start = if later.is_empty() { lines.end } else { lines.start + count_lines(now) };
            (row.last, row.len, text) = (lines.start - 1, row.len + now.len() as u32, later);
            self.text.extend_from_slice(now);
        }
    }

    /// Whether it ends in noise that is sure to be cut, but for its last line.
    pub fn is_in_gap(&self) -> bool {
        self.noise_bytes > Policy::GAP_BYTES && !self.holds_noise
    }

    /// Lets that noise reach to line `last`.
    pub fn extend_gap(&mut self, last: u64) {
        self.shed_last();
        if let Some(gap) = self.rows.last_mut() {
            gap.last = last;
        }
    }

    /// Puts what stands for line `number` on the end of the last row.
    pub fn append(&mut self, number: u64, text: &[u8]) {
        if let Some(last) = self.rows.last_mut() {
            (last.last, last.len) = (number, last.len + text.len() as u32);
            self.text.splice(self.text.len() - 1..self.text.len() - 1, text.iter().copied());
        }
    }

    /// Adds a line of noise. Of a run that is sure to be a gap, only the last line keeps its text.
    #[inline]
    pub fn push_noise(&mut self, row: Row, text: &[u8]) {
        if self.is_in_gap() {
            self.shed_last();
        }
        self.noise_bytes += text.len() + 1 - usize::from(row.stamp).min(text.len());
        self.push_text(row, text);
    }

    /// Adds lines that have not been read.
    pub fn push_gap(&mut self, lines: Range<u64>, reason: Reason) {
        if !lines.is_empty() {
            let start = self.text.len() as u32;
            self.rows.push(Row { last: lines.end - 1, start, reason, ..Row::new(lines.start, 0) });
            self.shed_last();
            self.noise_bytes = Policy::GAP_BYTES + 1;
        }
    }

    /// Moves the last row into a new record, if it is an unknown line or a repeat of one.
    pub fn adopt_last(&mut self, id: u32) {
        let at = self.rows.len() as u32 - 1;
        let row = &mut self.rows[at as usize];
        match self.records.get_mut(row.record as usize) {
            Some(old) if old.kind.is_unknown() => *old = Record::discarded(at),
            None if row.reason == Reason::Repeat && row.len > 0 => {}
            _ => return,
        }
        self.noise_bytes = 0;
        // It has turned out to be an error, which a project's rules may not cut.
        row.reason = if row.reason == Reason::SharedDropRule { Reason::Noise } else { row.reason };
        (row.record, row.view, self.records[id as usize].rows) = (id, View::Location, at..at + 1);
    }

    /// Turns a record into noise.
    pub fn discard(&mut self, id: u32, reason: Reason) {
        let Range { start, end } = self.records[id as usize].rows;
        let (start, end) = (start as usize, end as usize);
        let is_last = end == self.rows.len()
            && id as usize + 1 == self.records.len()
            && self.rows[start..].iter().all(|row| row.record == id && !row.is_ruled());
        for row in self.rows[start..end].iter_mut().filter(|row| row.record == id) {
            row.hide(reason);
            row.record = NO_RECORD;
        }
        if !is_last || self.holds_noise {
            self.records[id as usize] = Record::discarded(start as u32);
            return;
        }
        self.records.pop();
        let run = self.rows.iter().rev().take_while(|row| row.record == NO_RECORD && !row.is_ruled());
        let mut sizes = run.map(|row| if row.len == 0 { Policy::GAP_BYTES + 1 } else { row.len as usize });
        self.noise_bytes = 0;
        if sizes.any(|size| {
            self.noise_bytes += size;
            self.noise_bytes > Policy::GAP_BYTES
        }) {
            let last = self.rows[end - 1].last;
            self.rows.truncate(start + 1);
            self.rows[start].last = last;
            self.shed_last();
        }
    }

    pub fn clear(&mut self) {
        self.rows.clear();
        self.records.clear();
        self.changes.clear();
        self.text.clear();
        (self.noise_bytes, self.kinds) = (0, 0);
    }

    #[inline]
    fn push_text(&mut self, row: Row, text: &[u8]) {
        self.rows.push(Row { start: self.text.len() as u32, len: text.len() as u32 + 1, ..row });
        self.text.extend_from_slice(text);
        self.text.push(b'\n');
    }

    /// Drops the text of the last row, which is noise, and joins it to a gap before it.
    #[inline]
    fn shed_last(&mut self) {
        let Some(last) = self.rows.last_mut() else { return };
        self.text.truncate(last.start as usize);
        (last.len, last.is_progress) = (0, false);
        if let [.., gap @ Row { len: 0, .. }, last] = &mut self.rows[..] {
            (gap.last, gap.reason) = (last.last, last.reason);
            self.rows.pop();
        }
    }
}
