//! The stages, joined: reads lines into the window, and says when that is written.

use super::detect::Detector;
use super::skim;
use super::writer::{Flush, Held, Writer};
use crate::budget::ceiling::Size;
use crate::budget::{Policy, Scope, Situation};
use crate::dedupe::Deduper;
use crate::guard::{self, Guard, Search};
use crate::lines::{Line, RawLine, RawLines, Reader};
use crate::options::Options;
use crate::parse::Role;
use crate::parse::ci::Service;
use crate::records::{Kind, NO_RECORD, Reason, Recorder};
use crate::text::tokens::estimate_tokens;
use crate::text::{Text, count_lines, words};
use crate::types::Type;

/// Sizes are checked each time that this much has been read.
pub(super) const CHECK_BYTES: usize = 32 << 10;
/// A window is flushed when it takes this much memory, as soon as no record is open.
const WINDOW_BYTES: usize = 768 << 10;
/// It is also flushed when a failure has waited for this much input, so that speed does not change the output.
const FAILURE_WAIT_BYTES: u64 = 1 << 20;
/// No text of more bytes than this has few enough tokens to be a script's answer.
const ANSWER_BYTES: u64 = 8 * Policy::ANSWER_TOKENS as u64;

pub(super) struct Pipeline {
    reader: Reader,
    pub recorder: Recorder,
    deduper: Deduper,
    pub writer: Writer,
    pub detector: Detector,
    pub read: Position,
    schedule: Schedule,
    /// What a window that is flushed early is a part of.
    scope: Scope,
    audience: Audience,
    heeds_ci: bool,
    /// The job that `gh`'s columns named last.
    job: Vec<u8>,
}

/// How far the input has been read, with what came before this log.
pub(super) struct Position {
    pub lines: u64,
    pub bytes: u64,
    pub lines_by_type: [u64; Type::COUNT],
    /// Unknown lines that were like an earlier one.
    repeats: u64,
    /// Lines that a format knew.
    claimed: u64,
}

/// When the window is flushed next.
#[derive(Default)]
struct Schedule {
    /// Where the input stood when the window was last without an unflushed failure.
    waiting_since: u64,
    flushed_through: u64,
    /// Where the input stood then.
    flushed_bytes: u64,
    is_due: bool,
}

struct Audience {
    is_client: bool,
    is_script: bool,
    /// It has asked for more than errors and their surroundings.
    wants_all: bool,
}

impl Pipeline {
    /// For a log that follows `lines` lines, for which `spent` was written.
    pub fn new(options: &Options, lines: u64, spent: Size) -> Pipeline {
        let (mut recorder, forced) =
            (Recorder::new(options), options.content_type.filter(|kind| !kind.is_document()));
        recorder.window.holds_noise = options.client.is_some();
        let wants_all = Policy::of(options.level).keeps_variants || options.baseline.is_some();
        Pipeline {
            reader: Reader::default(),
            deduper: Deduper::new(options, recorder.can_skim()),
            recorder,
            writer: Writer::new(options, lines, spent),
            detector: Detector::new(forced),
            read: Position {
                lines,
                bytes: spent.bytes as u64,
                lines_by_type: [0; Type::COUNT],
                repeats: 0,
                claimed: 0,
            },
            schedule: Schedule { flushed_through: lines, ..Schedule::default() },
            scope: Scope::Log,
            audience: Audience { is_client: options.client.is_some(), is_script: options.script, wants_all },
            heeds_ci: forced.is_none_or(|kind| kind == Type::CI),
            job: Vec::new(),
        }
    }

    /// Reads whole lines. Stops before one that shows the log to be a CI service's, and says where that starts.
    pub fn read(&mut self, block: &[u8], out: &mut Vec<u8>) -> Option<(Service, usize)> {
        let (mut lines, mut search) = (RawLines::new(block), Search::default());
        let (mut reader, mut found) = (std::mem::take(&mut self.reader), None);
        let can_skim = self.recorder.can_skim() && self.detector.is_concluded();
        loop {
            if can_skim
                && !self.schedule.is_due
                && !self.writer.renderer.is_mid_line()
                && self.recorder.parser.can_skim()
            {
                self.skim(&mut lines);
            }
            let (used, Some(raw)) = (lines.used(), lines.next()) else { break };
            let mut line = reader.read(raw, self.read.lines + 1);
            if self.writer.renderer.is_mid_line() {
                let room = self.writer.room(&self.recorder.window, Flush::End);
                self.writer.renderer.end_unfinished(&line, room, out);
                self.recorder.shown_through = self.writer.renderer.shown_through;
            }
            if self.heeds_ci
                && let Some(service) = Service::of(&line)
                && !self.recorder.parser.is_fenced()
                && !self.detector.may_be_quoting()
            {
                (self.heeds_ci, found) = (false, Some((service, used)));
                break;
            }
            (self.read.lines, self.read.bytes) = (line.number, self.read.bytes + raw.bytes.len() as u64 + 1);
            self.take(&mut line, || search.is_in(block, used..used + raw.bytes.len()));
            if line.number == self.writer.renderer.shown_through
                && let Some(notes) = &mut self.recorder.notes
            {
                notes.decide(line.number..=line.number, Reason::Prompt);
            }
            if self.schedule.is_due && self.recorder.open_record() == NO_RECORD {
                self.flush(self.scope, Flush::Full, out);
            }
        }
        self.reader = reader;
        found
    }

    #[inline]
    fn skim(&mut self, lines: &mut RawLines) {
        let (used, read) = (lines.used(), &mut self.read);
        if let count @ 1.. = skim::lines(&mut self.recorder, &mut self.deduper, lines, read.lines + 1) {
            (read.lines, read.bytes) = (read.lines + count, read.bytes + (lines.used() - used) as u64);
            read.lines_by_type[self.recorder.parser.current().index()] += count;
            read.repeats += if self.recorder.parser.is_unformatted() { count } else { 0 };
        }
    }

    #[inline]
    fn take(&mut self, line: &mut Line, has_needle: impl FnMut() -> bool) {
        if self.recorder.parser.is_in_preamble() {
            line.stamp = self.stamp_of_step(line);
        }
        let (role, rank) = self.recorder.read(line, has_needle, &mut self.deduper);
        let (parser, is_repeat) = (&self.recorder.parser, self.deduper.last_repeat == line.number);
        self.read.lines_by_type[parser.current().index()] += 1;
        self.read.repeats += u64::from(is_repeat);
        self.read.claimed += u64::from(parser.is_claimed && !matches!(role, Role::Blank));
        self.detector.weigh(line, role, rank, parser.is_claimed.then(|| parser.current()), is_repeat);
    }

    /// `gh` puts the job's name before each line. It stays on the first line of each job that is shown.
    #[cold]
    fn stamp_of_step(&mut self, line: &Line) -> u16 {
        let columns = line.shown.head(line.stamp.into());
        let job = columns.index_of("\t").map_or(&[][..], |tab| &columns[..tab]);
        if self.recorder.is_aside || self.job == job {
            return line.stamp;
        }
        self.job = job.to_vec();
        0
    }

    /// Looks at the window's size. It is called at fixed offsets in the input, so that reads change nothing.
    pub fn check_size(&mut self, out: &mut Vec<u8>) {
        self.deduper.allow_a_new_kind();
        if self.read.bytes > ANSWER_BYTES {
            self.recorder.window.holds_noise = false;
            self.detector.conclude_if_clear();
        }
        let (schedule, ceiling) = (&mut self.schedule, self.writer.ceiling());
        if self.recorder.last_trouble <= schedule.flushed_through
            || ceiling.is_some()
            || self.scope != Scope::Log
        {
            schedule.waiting_since = self.read.bytes;
        }
        let most = WINDOW_BYTES.max(ceiling.map_or(0, |ceiling| 4 * ceiling.most_bytes().min(64 << 20)));
        let (bytes, waited) = (self.recorder.window.bytes(), self.read.bytes - schedule.waiting_since);
        if bytes > most + most / 2 || waited > 2 * FAILURE_WAIT_BYTES {
            self.flush(self.scope, Flush::Full, out);
        } else {
            schedule.is_due = bytes > most || waited > FAILURE_WAIT_BYTES;
        }
    }
}

/// Output.
impl Pipeline {
    pub fn held(&self) -> Held<'_> {
        Held { window: &self.recorder.window, deduper: &self.deduper, bytes: self.read.bytes }
    }

    /// Writes the window, and starts a new one.
    pub fn flush(&mut self, scope: Scope, when: Flush, out: &mut Vec<u8>) {
        self.recorder.close_all(&mut self.deduper);
        if self.writer.has_failed {
            self.recorder.window.lift_shared_drops();
        }
        let situation = self.situation(scope, when);
        let Recorder { window, notes, .. } = &mut self.recorder;
        let held = Held { window, deduper: &self.deduper, bytes: self.read.bytes };
        self.writer.flush(held, situation, when, notes.as_mut(), out);
        self.note_written();
        let (window, renderer) = (&self.recorder.window, &mut self.writer.renderer);
        let rest =
            window.rows[renderer.next_row(window)..].iter().filter(|row| row.reason != Reason::Furniture);
        let rest = rest.map(|row| row.first.max(renderer.shown_through + 1)..row.last + 1);
        let rest = rest.reduce(|first, last| first.start..last.end);
        self.recorder.clear();
        let Position { lines, bytes, .. } = self.read;
        self.schedule =
            Schedule { waiting_since: bytes, flushed_through: lines, flushed_bytes: bytes, is_due: false };
        match rest {
            // There is no room even for a marker.
            Some(rest) if when == Flush::End => renderer.count_gap(rest.start, rest.end - 1, 0),
            Some(rest) => self.recorder.window.push_gap(rest, Reason::Noise),
            None => {}
        }
        if when != Flush::Full {
            for note in self.writer.renderer.late_counts(&self.deduper) {
                self.write_note(&note, when, out);
            }
        }
        self.writer.renderer.closing.tally =
            self.deduper.changes.as_ref().filter(|_| when == Flush::End).and_then(|changes| changes.tally());
    }

    /// Shows the lines that could still be kept, or all lines before a prompt. Says whether there was room for them.
    pub fn preview(&mut self, before_prompt: bool, out: &mut Vec<u8>) -> bool {
        self.recorder.trim_open();
        let situation = self.situation(Scope::Log, Flush::Paused);
        let Recorder { window, notes, .. } = &mut self.recorder;
        let held = Held { window, deduper: &self.deduper, bytes: self.read.bytes };
        let has_room = self.writer.preview(held, situation, before_prompt, notes.as_mut(), out);
        self.note_written();
        has_room
    }

    pub fn write_note(&mut self, note: &[u8], when: Flush, out: &mut Vec<u8>) -> bool {
        let held = Held { window: &self.recorder.window, deduper: &self.deduper, bytes: self.read.bytes };
        self.writer.write_note(held, note, when, out)
    }

    fn note_written(&mut self) {
        self.writer.renderer.closing.trimmed |= self.recorder.has_trimmed;
        self.recorder.shown_through = self.writer.renderer.shown_through;
    }

    fn situation(&self, scope: Scope, when: Flush) -> Situation {
        // An agent reads at the end, and a ceiling may drop lines anyway, so a pause need not provide for every future.
        let is_guess = when == Flush::Paused && !self.audience.is_client;
        let (lines, has_baseline) = (self.read.lines_by_type.iter().sum(), self.deduper.changes.is_some());
        let is_repetitive = is_guess || 2 * self.read.repeats > lines && 10 * self.read.claimed < lines;
        Situation {
            scope: if scope == Scope::Log && self.is_answer() { Scope::Answer } else { scope },
            has_failed: self.writer.has_failed || is_guess,
            is_server: scope == Scope::Log
                && (is_guess || 2 * self.read.lines_by_type[Type::SERVER.index()] > lines),
            repetitive_bytes: if is_repetitive { self.read.bytes - self.schedule.flushed_bytes } else { 0 },
            was_explained: self.writer.was_explained,
            is_after_failure: scope == Scope::Aside && when == Flush::End,
            may_grow: is_guess,
            is_at_end: when != Flush::Full,
            is_open: matches!(when, Flush::Full | Flush::Paused),
            has_baseline,
            seeks_news: has_baseline && !self.audience.is_client,
            shown_through: self.writer.renderer.shown_through,
        }
    }

    /// The detector stops counting once it is sure of a log, which a pause can make it early.
    fn is_recognised(&self) -> bool {
        self.read.claimed >= 2 || self.detector.is_recognised()
    }

    /// Whether this is the short output of a script or an unknown program, for an agent.
    fn is_answer(&self) -> bool {
        let (window, detector) = (&self.recorder.window, &self.detector);
        window.holds_noise
            && (!self.is_recognised() || self.audience.is_script && !detector.is_test_run())
            && self.read.bytes <= ANSWER_BYTES
            && estimate_tokens(window.all_text()) <= Policy::ANSWER_TOKENS
            && self.writer.room(window, Flush::End).holds(window.all_text())
    }
}

/// The steps of a CI job.
impl Pipeline {
    /// The log has turned out to be a job's. What came before is part of a step if `is_in_step`.
    pub fn start_job(&mut self, service: Service, is_in_step: bool, out: &mut Vec<u8>) {
        self.writer.renderer.is_ci = true;
        self.detector.conclude();
        self.recorder.window.holds_noise = false;
        if is_in_step {
            self.recorder.parser.join_step(service);
        } else {
            self.flush(Scope::Log, Flush::Full, out);
        }
        self.scope = Scope::FailedStep;
    }

    /// Another job starts, which stands by itself.
    pub fn forget_errors(&mut self) {
        self.recorder.guard = Guard::default();
    }

    /// No step has failed, so what is left is a log like any other.
    pub fn end_steps(&mut self) {
        self.scope = Scope::Log;
    }

    pub fn start_step(&mut self, service: Service, has_title: bool, may_have_failed: bool) {
        self.recorder.close_all(&mut self.deduper);
        self.recorder.forget_headings();
        self.recorder.parser.start_step(service, has_title);
        self.deduper.is_in_step = self.scope != Scope::Log;
        if may_have_failed && self.deduper.is_in_step {
            self.recorder.guard.start_step();
            self.deduper.start_step();
        }
    }

    /// Writes a step that failed, with the errors of those before it.
    pub fn end_step(&mut self, scope: Scope, out: &mut Vec<u8>) {
        self.flush(scope, Flush::EndOfStep, out);
        self.writer.was_explained = false;
        self.deduper.start_step();
    }

    /// The step that the window has the start of did not fail after all.
    pub fn set_window_aside(&mut self) {
        self.recorder.close_all(&mut self.deduper);
        self.recorder.window.records.iter_mut().for_each(|record| record.is_aside = true);
        self.writer.was_explained = false;
    }

    /// Reads one line that gives the name of a CI job or the verdict on a step.
    pub fn read_step_line(&mut self, text: &[u8]) {
        let mut reader = std::mem::take(&mut self.reader);
        (self.read.lines, self.read.bytes) = (self.read.lines + 1, self.read.bytes + text.len() as u64);
        let line = reader.read(RawLine::new(&text[..text.len() - 1]), self.read.lines);
        let line = Line { stamp: self.stamp_of_step(&line), ..line };
        self.recorder.take(&line, Role::Line(Kind::Step), None, &mut self.deduper);
        (self.reader, self.recorder.last_trouble) = (reader, self.read.lines);
    }

    /// Reads whole lines that have been held, and so may be many.
    pub fn read_in_pieces(&mut self, mut text: &[u8], out: &mut Vec<u8>) {
        while !text.is_empty() {
            let len = text.get(CHECK_BYTES..).and_then(|rest| memchr::memchr(b'\n', rest));
            let (now, later) = text.split_at(len.map_or(text.len(), |len| CHECK_BYTES + len + 1));
            self.read(now, out);
            self.check_size(out);
            text = later;
        }
    }

    /// Passes over whole lines in which the guard has found nothing new.
    pub fn pass_over(&mut self, block: &[u8]) {
        if block.is_empty() {
            return;
        }
        let lines = self.read.lines + 1..self.read.lines + 1 + count_lines(block);
        (self.read.lines, self.read.bytes) = (lines.end - 1, self.read.bytes + block.len() as u64);
        let reason = if self.recorder.is_aside { Reason::PassingStep } else { Reason::Unremarkable };
        self.recorder.close_all(&mut self.deduper);
        self.recorder.parser.break_off();
        self.recorder.forget_headings();
        if let Some(notes) = &mut self.recorder.notes {
            lines.clone().for_each(|line| notes.add(line, Type::CI, "step"));
            notes.decide(lines.start..=self.read.lines, reason);
        }
        let is_kept = |raw| self.recorder.matching_rule(&self.reader.read(raw, 0)) == Some(Reason::KeepRule);
        if block.len() <= Policy::GAP_BYTES
            || self.recorder.has_keep_rules() && RawLines::new(block).any(is_kept)
        {
            for (number, raw) in lines.zip(RawLines::new(block)) {
                let line = self.reader.read(raw, number);
                if !line.text.is_empty() {
                    self.recorder.take_unread(&line, reason);
                }
            }
        } else {
            self.recorder.window.push_gap(lines, reason);
        }
    }

    pub fn set_aside(&mut self, is_aside: bool) {
        self.recorder.close_all(&mut self.deduper);
        self.recorder.is_aside = is_aside;
    }

    pub fn reads_all(&self) -> bool {
        self.audience.wants_all
    }

    /// In a step that failed, any word of trouble may start a report. In another, only an error that is new counts.
    pub fn is_worth_reading(&mut self, line: &[u8]) -> bool {
        let is_stated = self.recorder.guard.rank(line).is_some();
        if self.recorder.is_aside {
            is_stated && !self.recorder.guard.has_seen(line)
        } else {
            is_stated || !guard::is_passed(line) && words::has_alarm(line)
        }
    }

    pub fn is_in_problem(&self) -> bool {
        self.recorder.open_record() != NO_RECORD
    }

    pub fn is_in_preamble(&self) -> bool {
        self.recorder.parser.is_in_preamble()
    }
}
