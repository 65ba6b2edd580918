//! Puts the parser's roles together as records, with the guard's hits marked, and gives each to a sink.

use super::shared::SharedRules;
use super::{Kind, NO_RECORD, Novelty, Part, Reason, Record, Row, View, Window, trim};
use crate::budget::Policy;
use crate::guard::{Guard, Rank};
use crate::lines::Line;
use crate::options::{Options, Pattern};
use crate::parse::shapes::is_scope;
use crate::parse::{Form, MAX_STREAMS, Parser, Role, Start};
use crate::stream::explain::Notes;
use crate::text::{Text, words};

/// A test's result is looked for its output among this many records before it.
const OUTPUT_REACH: usize = 400;
const MANY_REDRAWS_BYTES: usize = 1000;

/// What records are for: the filtered text, a baseline, or a stream of problems.
pub(crate) trait Sink {
    /// Takes a record of one line, or the first line of a logged error. Says why not, if it is not worth holding.
    fn line(&mut self, record: &mut Record, row: &Row, line: &Line, parser: &mut Parser) -> Option<Reason>;

    /// Takes a problem that has ended. Says whether it is worth holding.
    fn problem(&mut self, window: &mut Window, id: u32) -> bool;

    /// Sees each line of a replayed text, once it is recorded.
    fn replayed(&mut self, _: &Line, _: Role, _: Option<Rank>, _: &Parser) {}

    /// What is to be parsed in place of a replayed line, if that is not the line itself.
    fn replaced(&mut self, _: &[u8]) -> Option<Vec<u8>> {
        None
    }

    /// What is to be parsed of a line, where a replayed text may be squeeze's own output.
    fn unmarked<'a>(&mut self, line: &'a [u8]) -> &'a [u8] {
        line
    }
}

pub(crate) struct Recorder {
    pub parser: Parser,
    pub window: Window,
    pub guard: Guard,
    pub notes: Option<Notes>,
    /// The last line of a failure, or of anything else that a waiting reader should see soon.
    pub last_trouble: u64,
    /// Lines up to this one have gone out, so their rows can no longer change.
    pub shown_through: u64,
    /// Something other than a blank line has gone without a marker.
    pub has_trimmed: bool,
    pub has_hunks: bool,
    /// The lines are those of a CI step that did not fail.
    pub is_aside: bool,
    streams: [Cursor; MAX_STREAMS],
    /// How many records hold what a test printed, with no result yet.
    outputs: usize,
    keep: Vec<Pattern>,
    drop: Vec<Pattern>,
    shared: SharedRules,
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
            guard: Guard::default(),
            notes: options.explain.then(Notes::default),
            last_trouble: 0,
            shown_through: 0,
            has_trimmed: false,
            has_hunks: false,
            is_aside: false,
            streams: [AT_START; MAX_STREAMS],
            outputs: 0,
            keep: options.keep.clone(),
            drop: options.drop.clone(),
            shared: SharedRules::new(options),
            is_verbose: options.verbose,
            keeps_context: Policy::of(options.level).keeps_context,
        }
    }

    pub fn has_keep_rules(&self) -> bool {
        !self.keep.is_empty()
    }

    /// No rule or note needs to see each line, so a known one may go unparsed.
    pub fn can_skim(&self) -> bool {
        self.notes.is_none() && !self.has_rules()
    }

    fn has_rules(&self) -> bool {
        !(self.keep.is_empty() && self.drop.is_empty() && self.shared.is_empty())
    }

    /// The record that the stream of the last line is in the middle of, or `NO_RECORD`.
    pub fn open_record(&self) -> u32 {
        self.streams[self.parser.slot()].open
    }

    /// Parses a line and records it. Only one with a needle of the guard's search can state an error.
    #[inline]
    pub fn read(
        &mut self,
        line: &Line,
        mut has_needle: impl FnMut() -> bool,
        sink: &mut impl Sink,
    ) -> (Role, Option<Rank>) {
        // So much may be more than progress, so the closing line must offer the saved copy.
        self.has_trimmed |= line.raw.len() > line.shown.len() + MANY_REDRAWS_BYTES;
        let mut rank_of_line = || if has_needle() { self.guard.rank(line.text) } else { None };
        let mut role = self.parser.read(line, &mut || rank_of_line() > Some(Rank::Trouble));
        let rank = if self.parser.excuses(line, role) { None } else { rank_of_line() };
        let rank = rank.filter(|&rank| !self.parser.explains_away(line, role, rank));
        if rank.is_some()
            && matches!(role, Role::Noise | Role::PROGRESS | Role::HEADING | Role::Line(Kind::Text))
        {
            role = Role::Line(Kind::Alarm);
        }
        self.take(line, role, rank, sink);
        (role, rank)
    }

    #[inline]
    pub fn take(&mut self, line: &Line, role: Role, rank: Option<Rank>, sink: &mut impl Sink) {
        if let Some(notes) = &mut self.notes {
            notes.add(line.number, self.parser.current(), role.name());
        }
        let slot = self.parser.slot();
        if self.streams[slot].open != NO_RECORD && ends_record(role) {
            self.close(slot, sink);
        }
        let mut row = Row::of(line);
        row.hit = rank.map(|rank| self.guard.hit(line.text, rank));
        if self.has_rules() {
            let rule = self.matching_rule(line);
            let rule = rule.or_else(|| self.shared.matching(line, role, &row, self.streams[slot].kind));
            row.reason = rule.unwrap_or(row.reason);
        }
        if row.is_guarded() {
            self.last_trouble = line.number;
        }
        match role {
            Role::Blank => {}
            Role::Furniture if row.reason != Reason::KeepRule => self.has_trimmed = true,
            Role::Noise | Role::Furniture => self.push_noise(row, line),
            Role::Line(Kind::Progress) => self.push_noise(Row { is_progress: true, ..row }, line),
            Role::Line(kind) => self.push_line(kind, row, line, sink),
            Role::Start(start) => self.start(start, row, line, sink),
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
                self.close(slot, sink);
            }
            Role::Passed(name) => {
                self.pass(name.into());
                self.push_noise(row, line);
            }
            Role::Generated { added, removed } => self.push_generated(added, removed, row, line),
            Role::Rewritten { starts } => self.push_rewritten(starts, row, line, sink),
        }
    }

    /// Takes a line that is passed over unparsed. Only a rule of the user's can keep it.
    pub fn take_unread(&mut self, line: &Line, reason: Reason) {
        self.push_noise(Row { reason: self.matching_rule(line).unwrap_or(reason), ..Row::of(line) }, line);
    }

    pub fn close_all(&mut self, sink: &mut impl Sink) {
        for slot in 0..self.parser.streams() {
            self.close(slot, sink);
        }
    }

    /// Gives the records that are still open their views so far.
    pub fn trim_open(&mut self) {
        for stream in
            self.streams.iter().filter(|stream| stream.open != NO_RECORD && stream.kind.is_problem())
        {
            trim::problem(&mut self.window, stream.open);
        }
    }

    /// What follows stands under no heading that came before.
    pub fn forget_headings(&mut self) {
        self.streams.iter_mut().for_each(|stream| stream.heading = NO_RECORD);
    }

    /// Starts a new window. A record that goes on does so as a new one.
    pub fn clear(&mut self) {
        self.window.clear();
        self.streams.iter_mut().for_each(|stream| *stream = Cursor { kind: stream.kind, ..AT_START });
        self.outputs = 0;
    }

    #[cold]
    pub fn matching_rule(&self, line: &Line) -> Option<Reason> {
        if matches_any(&self.keep, line) {
            Some(Reason::KeepRule)
        } else {
            matches_any(&self.drop, line).then_some(Reason::DropRule)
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

    fn record(&self, kind: Kind) -> Record {
        Record { is_aside: self.is_aside, source: self.parser.source(), ..Record::new(kind) }
    }

    #[inline(never)]
    fn push_line(&mut self, kind: Kind, row: Row, line: &Line, sink: &mut impl Sink) {
        let mut record = self.record(kind);
        if let Some(reason) = sink.line(&mut record, &row, line, &mut self.parser) {
            return self.push_noise(row.cut_for(reason), line);
        } else if kind == Kind::Alarm && record.novelty == Novelty::New {
            self.last_trouble = line.number;
        }
        let stream = &mut self.streams[self.parser.slot()];
        let row = Row { view: View::Location, ..row };
        let is_like = |record: &Record| record.kind == kind && !record.is_open;
        if let Some(last) = self.window.rows.last().filter(|_| kind == Kind::Content)
            && self.window.record_of(last).is_some_and(is_like)
        {
            return self
                .window
                .push_content(Row { record: last.record, part: Part::Value, ..row }, verbatim(line));
        }
        record.is_bad_news =
            matches!(kind, Kind::Summary | Kind::LikelySummary) && words::has_alarm(line.text);
        let is_headed = stream.heading_indent <= line.indent
            && (matches!(kind, Kind::Content | Kind::Alarm) || kind == Kind::Summary && record.is_bad_news);
        let id = self
            .window
            .open(Record { heading: if is_headed { stream.heading } else { NO_RECORD }, ..record });
        self.window
            .push(Row { record: id, ..row }, if kind == Kind::Content { verbatim(line) } else { line.shown });
        match kind {
            // A format's own heading is indented only to line up, as cargo's are.
            Kind::Heading if self.parser.is_claimed => (stream.heading, stream.heading_indent) = (id, 0),
            Kind::Heading => (stream.heading, stream.heading_indent) = (id, line.indent),
            Kind::Summary | Kind::Step => stream.heading = NO_RECORD,
            _ => {}
        }
    }

    #[inline(never)]
    pub(super) fn start(&mut self, start: Start, row: Row, line: &Line, sink: &mut impl Sink) {
        let slot = self.parser.slot();
        let mut record = Record {
            name: start.name.into(),
            is_titled: start.is_title,
            is_listed: start.form == Form::Listed,
            is_open: true,
            ..self.record(start.kind)
        };
        if start.kind == Kind::LoggedError {
            sink.line(&mut record, &row, line, &mut self.parser);
        }
        if start.kind != Kind::Content && start.kind != Kind::TestOutput && record.novelty != Novelty::Repeat
        {
            self.last_trouble = line.number;
        }
        self.outputs += usize::from(start.kind == Kind::TestOutput);
        // A test that its tool names in full needs no heading.
        let Cursor { heading, heading_indent, .. } = self.streams[slot];
        let names_function = |record: &Record| {
            !record.rows.is_empty() && is_scope(self.window.words(self.window.head(heading)))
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
        let id = self.window.open(Record { is_open: true, ..self.record(Kind::Failure) });
        let stream = &mut self.streams[self.parser.slot()];
        (stream.open, stream.kind) = (id, Kind::Failure);
        if self.window.rows.last().is_some_and(|last| last.first + 2 >= number) {
            self.window.adopt_last(id);
        }
    }

    #[inline]
    pub(super) fn push_part(&mut self, part: Part, row: Row, line: &Line) {
        let slot = self.parser.slot();
        let Cursor { mut open, kind, .. } = self.streams[slot];
        if open == NO_RECORD {
            open = self.window.open(Record { is_open: true, ..self.record(kind) });
            self.streams[slot].open = open;
        }
        let row = Row { record: open, part, view: View::Full, ..row };
        if kind == Kind::Content {
            self.window.push_content(row, verbatim(line));
        } else if part == Part::Boilerplate {
            self.window.push_content(row, line.shown);
        } else {
            self.window.push(row, line.shown);
            self.last_trouble = if kind == Kind::Failure { line.number } else { self.last_trouble };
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
                record.kind = if self.is_verbose { Kind::Content } else { Kind::Alarm };
                if !self.is_verbose {
                    self.discard(id as u32, Reason::Noise);
                }
            }
        }
    }

    #[inline(never)]
    fn close(&mut self, slot: usize, sink: &mut impl Sink) {
        let id = std::mem::replace(&mut self.streams[slot].open, NO_RECORD);
        let Some(record) = self.window.records.get_mut(id as usize) else { return };
        record.is_open = false;
        if !record.kind.is_problem() {
            return;
        }
        let (head, is_failure) = (record.rows.start as usize, record.kind == Kind::Failure);
        super::problem::describe(&mut self.window, id);
        // A failure that only the parser knows is counted too, if it has to go.
        if is_failure && self.window.rows_of(id).all(|index| self.window.rows[index].hit.is_none()) {
            let hit = self.guard.hit(self.window.words(&self.window.rows[head]), Rank::Trouble);
            self.window.rows[head].hit = Some(hit);
        }
        if !sink.problem(&mut self.window, id) {
            self.discard(id, Reason::Repeat);
        }
    }

    /// Turns a record into noise, unless it is the first to state an error.
    fn discard(&mut self, id: u32, reason: Reason) {
        let rows = || self.window.rows_in(id);
        if rows().any(Row::is_guarded) {
            return trim::problem(&mut self.window, id);
        } else if let Some(notes) = &mut self.notes {
            rows().for_each(|row| notes.decide(row.first..=row.last, reason));
        }
        self.window.discard(id, reason);
    }
}

pub(super) fn matches_any(patterns: &[Pattern], line: &Line) -> bool {
    let texts = [line.shown, &line.shown[line.stamp.into()..]];
    patterns.iter().any(|pattern| texts.iter().any(|text| pattern.is_match(text)))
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
