//! Puts lines into the window's records, as the parser and the deduper say.

use super::repeats::Repeats;
use crate::baseline::Baseline;
use crate::dedupe::{self, Deduper};
use crate::explain::Notes;
use crate::lines::Line;
use crate::options::{Options, Pattern};
use crate::parse::{MAX_STREAMS, Parser, Role, Start};
use crate::policy::Policy;
use crate::record::{Kind, Novelty, Part, Reason, View};
use crate::text::{Text, words};
use crate::trim;
use crate::types::Type;
use crate::window::{NO_RECORD, Record, Row, Window};

/// A test's result is looked for its output among this many records before it.
const OUTPUT_REACH: usize = 400;

pub(super) struct Recorder {
    pub parser: Parser,
    pub window: Window,
    pub deduper: Deduper,
    pub notes: Option<Notes>,
    /// The last line of a failure, or of anything else that a waiting reader should see soon.
    pub last_trouble: u64,
    /// The last line that was like an earlier one.
    pub last_repeat: u64,
    /// Lines up to this one have gone out, so their rows can no longer change.
    pub shown_through: u64,
    /// Something other than a blank line has gone without a marker.
    pub has_trimmed: bool,
    pub has_hunks: bool,
    /// How many more kinds of routine line a server's log may show.
    pub new_kinds_left: u32,
    streams: [Cursor; MAX_STREAMS],
    pub repeats: Repeats,
    /// No rule or note needs to see each line, so a known one may go unparsed.
    pub can_skim: bool,
    /// How many records hold what a test printed, with no result yet.
    outputs: usize,
    keep: Vec<Pattern>,
    drop: Vec<Pattern>,
    baseline: Option<Baseline>,
    is_verbose: bool,
    keeps_context: bool,
}

/// Where one of the interleaved streams stands in the window.
#[derive(Clone, Copy)]
struct Cursor {
    open: u32,
    /// The kind of its last record of several lines, which may go on in the next window.
    kind: Kind,
    heading: u32,
    heading_indent: usize,
}

const AT_START: Cursor =
    Cursor { open: NO_RECORD, kind: Kind::Failure, heading: NO_RECORD, heading_indent: 0 };

impl Recorder {
    pub fn new(options: &Options) -> Recorder {
        Recorder {
            parser: Parser::new(options.content_type.filter(|kind| !kind.is_document())),
            window: Window::default(),
            deduper: Deduper::new(Policy::of(options.level).keeps_variants),
            notes: options.explain.then(Notes::default),
            last_trouble: 0,
            last_repeat: 0,
            shown_through: 0,
            has_trimmed: false,
            has_hunks: false,
            new_kinds_left: Policy::of(options.level).new_kinds,
            streams: [AT_START; MAX_STREAMS],
            repeats: Repeats::default(),
            can_skim: !options.explain && options.keep.is_empty() && options.drop.is_empty(),
            outputs: 0,
            keep: options.keep.clone(),
            drop: options.drop.clone(),
            baseline: options.baseline.clone(),
            is_verbose: options.verbose,
            keeps_context: Policy::of(options.level).keeps_context,
        }
    }

    pub fn has_baseline(&self) -> bool {
        self.baseline.is_some()
    }

    pub fn has_keep_rules(&self) -> bool {
        !self.keep.is_empty()
    }

    /// The record that the stream of the last line is in the middle of, or `NO_RECORD`.
    pub fn open_record(&self) -> u32 {
        self.streams[self.parser.slot()].open
    }

    #[inline]
    pub fn take(&mut self, line: &Line, role: Role) {
        if let Some(notes) = &mut self.notes {
            notes.add(line.number, self.parser.current(), role.name());
        }
        let slot = self.parser.slot();
        if self.streams[slot].open != NO_RECORD && ends_record(role) {
            self.close(slot);
        }
        let mut row = Row::new(line.number, line.stamp);
        if !(self.keep.is_empty() && self.drop.is_empty()) {
            row.reason = self.matching_rule(line).unwrap_or(row.reason);
        }
        match role {
            Role::Blank => {}
            Role::Furniture if row.reason != Reason::KeepRule => self.has_trimmed = true,
            Role::Noise | Role::Furniture => self.push_noise(row, line),
            Role::Line(Kind::Progress) => self.push_noise(Row { is_progress: true, ..row }, line),
            Role::Line(kind) => self.push_line(kind, row, line),
            Role::Start(start) => self.start(start, row, line),
            Role::Part(part) => self.push_part(part, row, line),
            Role::UnderMessage(part) => {
                self.adopt_message(line.number);
                self.push_part(part, row, line);
            }
            Role::EndOfHunk(part) => {
                let id = self.streams[slot].open;
                self.has_hunks = true;
                self.push_part(part, row, line);
                if id != NO_RECORD && !self.keeps_context {
                    trim::hunk(&mut self.window, id);
                }
                self.close(slot);
            }
            Role::Passed(name) => {
                self.pass(name);
                self.push_noise(row, line);
            }
            Role::Generated { added, removed } => self.push_generated(added, removed, row, line),
            Role::Rewritten { starts } => self.push_rewritten(starts, row, line),
        }
    }

    /// Takes a line of a CI step that passed. Only a rule of the user's can keep it.
    pub fn take_passed(&mut self, line: &Line) {
        let reason = self.matching_rule(line).unwrap_or(Reason::PassingStep);
        self.push_noise(Row { reason, ..Row::new(line.number, line.stamp) }, line);
    }

    pub fn close_all(&mut self) {
        (0..MAX_STREAMS).for_each(|slot| self.close(slot));
    }

    /// Gives the records that are still open their views so far.
    pub fn trim_open(&mut self) {
        for stream in
            self.streams.iter().filter(|stream| stream.open != NO_RECORD && stream.kind.is_problem())
        {
            trim::problem(&mut self.window, stream.open);
        }
    }

    /// Starts a new window. A record that goes on does so as a new one.
    pub fn clear(&mut self) {
        self.window.clear();
        self.streams.iter_mut().for_each(|stream| *stream = Cursor { kind: stream.kind, ..AT_START });
        self.outputs = 0;
    }

    #[cold]
    pub fn matching_rule(&self, line: &Line) -> Option<Reason> {
        let texts = [line.shown, &line.shown[line.stamp.into()..]];
        let matches = |patterns: &[Pattern]| {
            patterns.iter().any(|pattern| texts.iter().any(|text| pattern.is_match(text)))
        };
        if matches(&self.keep) {
            Some(Reason::KeepRule)
        } else {
            matches(&self.drop).then_some(Reason::DropRule)
        }
    }

    #[inline]
    pub(super) fn push_noise(&mut self, row: Row, line: &Line) {
        if row.reason == Reason::KeepRule {
            return self.window.push(row, line.shown);
        }
        if let Some(notes) = &mut self.notes {
            notes.decide(row.first..=row.last, row.reason);
        }
        self.window.push_noise(row, line.shown);
    }

    #[inline(never)]
    fn push_line(&mut self, kind: Kind, row: Row, line: &Line) {
        let mut record = Record::new(kind);
        if matches!(kind, Kind::Text | Kind::Logged | Kind::Alarm | Kind::LikelySummary) {
            // A server repeats itself for ever, so its repeats are no list.
            let is_server = kind != Kind::Text && self.parser.current() == Type::SERVER;
            if is_server
                && kind == Kind::Logged
                && self.new_kinds_left == 0
                && !self.parser.shapes.has_key(line)
            {
                return self.push_noise(row.cut_for(Reason::OverAllowance), line);
            } else if !self.compare_line(&mut record, line) || is_server && record.novelty == Novelty::Repeat
            {
                if self.can_skim
                    && !self.deduper.is_in_step
                    && (is_server || kind == Kind::Text)
                    && self.deduper.count(record.key) > 1
                {
                    self.learn_repeat(record.key, line);
                }
                return self.push_noise(row.cut_for(Reason::Repeat), line);
            }
            self.new_kinds_left = self
                .new_kinds_left
                .saturating_sub((record.novelty == Novelty::New && kind == Kind::Logged).into());
            record.is_unchanged = kind != Kind::LikelySummary
                && self
                    .baseline
                    .as_ref()
                    .is_some_and(|baseline| baseline.has_line(line.shown[line.stamp.into()..].trim_ascii()));
            if kind == Kind::Alarm && record.novelty == Novelty::New {
                self.last_trouble = line.number;
            }
        }
        let stream = &mut self.streams[self.parser.slot()];
        let row = Row { view: View::Location, ..row };
        match self.window.rows.last() {
            Some(last)
                if kind == Kind::Content
                    && self
                        .window
                        .record_of(last)
                        .is_some_and(|record| record.kind == kind && !record.is_open) =>
            {
                self.window
                    .push_content(Row { record: last.record, part: Part::Value, ..row }, verbatim(line));
            }
            _ => {
                let is_headed = stream.heading_indent <= line.indent
                    && (matches!(kind, Kind::Content | Kind::Alarm)
                        || kind == Kind::Summary && words::has_alarm(line.text));
                let id = self
                    .window
                    .open(Record { heading: if is_headed { stream.heading } else { NO_RECORD }, ..record });
                self.window.push(
                    Row { record: id, ..row },
                    if kind == Kind::Content { verbatim(line) } else { line.shown },
                );
                match kind {
                    // A format's own heading is indented only to line up, as cargo's are.
                    Kind::Heading if self.parser.is_claimed => {
                        (stream.heading, stream.heading_indent) = (id, 0)
                    }
                    Kind::Heading => (stream.heading, stream.heading_indent) = (id, line.indent),
                    Kind::Summary | Kind::Step => stream.heading = NO_RECORD,
                    _ => {}
                }
            }
        }
    }

    /// Sets the record's key and novelty from its first line. Returns whether it is worth holding.
    #[inline]
    fn compare_line(&mut self, record: &mut Record, line: &Line) -> bool {
        record.key = self.parser.shapes.key(line);
        let found = self.deduper.line(record.kind, record.key, line.text, self.parser.shapes.template(line));
        (record.kind, record.novelty) =
            found.map_or((record.kind, Novelty::Repeat), |found| (found.kind, found.novelty));
        if found.is_some_and(|found| !found.is_counted) {
            record.key = 0;
        }
        if record.novelty != Novelty::New {
            self.last_repeat = line.number;
        }
        found.is_some()
    }

    #[inline(never)]
    pub(super) fn start(&mut self, start: Start, row: Row, line: &Line) {
        let slot = self.parser.slot();
        let mut record = Record {
            name: start.name,
            is_titled: start.is_title,
            is_listed: start.is_listed,
            is_open: true,
            ..Record::new(start.kind)
        };
        if start.kind == Kind::LoggedError {
            self.compare_line(&mut record, line);
        }
        if start.kind != Kind::Content && start.kind != Kind::TestOutput && record.novelty != Novelty::Repeat
        {
            self.last_trouble = line.number;
        }
        self.outputs += usize::from(start.kind == Kind::TestOutput);
        // A test that its tool names in full needs no heading.
        let Cursor { heading, heading_indent, .. } = self.streams[slot];
        let names_function = |record: &Record| {
            !record.rows.is_empty()
                && self.window.words(&self.window.rows[record.rows.start as usize]).has(": In ")
        };
        let is_headed = heading_indent <= line.indent
            && start.name == 0
            // What make says after a compiler has ended is in no function.
            && (line.text.first_word().contains(&b'.') || !self.window.records.get(heading as usize).is_some_and(names_function));
        let id = self.window.open(Record { heading: if is_headed { heading } else { NO_RECORD }, ..record });
        self.window.push(Row { record: id, view: View::Location, ..row }, line.shown);
        (self.streams[slot].open, self.streams[slot].kind) = (id, start.kind);
    }

    /// Makes the line before this one the first of a failure, unless it is part of something else.
    fn adopt_message(&mut self, number: u64) {
        let stream = &mut self.streams[self.parser.slot()];
        let id = self.window.open(Record { is_open: true, ..Record::new(Kind::Failure) });
        (stream.open, stream.kind) = (id, Kind::Failure);
        if self.window.rows.last().is_some_and(|last| last.first + 2 >= number) {
            self.window.adopt_last(id);
        }
    }

    #[inline]
    pub(super) fn push_part(&mut self, part: Part, row: Row, line: &Line) {
        let stream = &mut self.streams[self.parser.slot()];
        if stream.open == NO_RECORD {
            stream.open = self.window.open(Record { is_open: true, ..Record::new(stream.kind) });
        }
        let row = Row { record: stream.open, part, view: View::Full, ..row };
        if stream.kind == Kind::Content {
            self.window.push_content(row, verbatim(line));
        } else if part == Part::Boilerplate && self.baseline.is_none() {
            self.window.push_content(row, line.shown);
        } else {
            self.window.push(row, line.shown);
            self.last_trouble = if stream.kind == Kind::Failure { line.number } else { self.last_trouble };
        }
    }

    /// What a passing test printed is noise, unless the command asked for detail.
    fn pass(&mut self, name: u64) {
        let count = self.window.records.len();
        for id in (count.saturating_sub(OUTPUT_REACH)..count).rev() {
            let record = &mut self.window.records[id];
            if self.outputs == 0 {
                break;
            } else if record.kind == Kind::TestOutput && record.name == name {
                self.outputs -= 1;
                if self.is_verbose {
                    record.kind = Kind::Content
                } else {
                    self.discard(id as u32, Reason::Noise)
                }
            }
        }
    }

    #[inline(never)]
    fn close(&mut self, slot: usize) {
        let id = std::mem::replace(&mut self.streams[slot].open, NO_RECORD);
        let Some(record) = self.window.records.get_mut(id as usize) else { return };
        record.is_open = false;
        if !record.kind.is_problem() {
            return;
        }
        if !self.deduper.problem(&mut self.window, id) {
            return self.discard(id, Reason::Repeat);
        }
        trim::problem(&mut self.window, id);
        if let Some(baseline) = &self.baseline {
            self.window.records[id as usize].is_unchanged = dedupe::is_unchanged(&self.window, id, baseline);
        }
    }

    fn discard(&mut self, id: u32, reason: Reason) {
        if let Some(notes) = &mut self.notes {
            self.window
                .rows_of(id)
                .map(|index| &self.window.rows[index])
                .for_each(|row| notes.decide(row.first..=row.last, reason));
        }
        self.window.discard(id, reason);
    }
}

fn ends_record(role: Role) -> bool {
    !matches!(
        role,
        Role::Blank
            | Role::Furniture
            | Role::Part(_)
            | Role::EndOfHunk(_)
            | Role::Rewritten { starts: false }
    )
}

/// Control bytes in a changed line are content, unless the diff itself is coloured.
fn verbatim<'a>(line: &Line<'a>) -> &'a [u8] {
    if line.raw.starts_any(&["+", "-", "< ", "> ", "! "]) && line.stamp == 0 { line.raw } else { line.shown }
}
