//! The stages, joined, and the reading of lines into the window.

use super::detect::Detector;
use super::recorder::Recorder;
use crate::budget::Scope;
use crate::ceiling::{Ceiling, Size};
use crate::lines::{Line, RawLine, RawLines, Reader};
use crate::options::Options;
use crate::parse::Role;
use crate::parse::ci::Service;
use crate::policy::Policy;
use crate::record::{Kind, Reason};
use crate::render::Renderer;
use crate::text::{Text, count_lines};
use crate::types::Type;
use crate::window::NO_RECORD;

/// A window is flushed when it takes this much memory, as soon as no record is open.
const WINDOW_BYTES: usize = 512 << 10;
/// It is also flushed when a failure has waited for this much input, so that speed does not change the output.
const FAILURE_WAIT_BYTES: u64 = 1 << 20;
/// No text of more bytes than this has few enough tokens to be a script's answer.
pub(super) const ANSWER_BYTES: u64 = 8 * Policy::ANSWER_TOKENS as u64;

pub(super) struct Pipeline {
    reader: Reader,
    pub recorder: Recorder,
    pub renderer: Renderer,
    pub detector: Detector,
    /// Lines so far, and their bytes, with those before this log.
    pub lines: u64,
    pub bytes: u64,
    pub lines_by_type: [u64; Type::COUNT],
    /// What a window that is flushed early is a part of.
    pub scope: Scope,
    pub has_failed: bool,
    /// What is written can no longer give way to the raw input.
    pub is_committed: bool,
    pub tokens_unchanged: u64,
    pub lines_unchanged: u64,
    pub policy: Policy,
    pub ceiling: Option<Ceiling>,
    pub is_for_client: bool,
    pub is_script: bool,
    heeds_ci: bool,
    pub was_explained: bool,
    /// Where the input stood when the window was last without an unflushed failure.
    pub waiting_since: u64,
    pub flushed_through: u64,
    pub is_due: bool,
    /// The job that `gh`'s columns named last.
    job: Vec<u8>,
}

/// When the window is flushed.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Flush {
    /// It is full, and the run goes on.
    Full,
    /// The input has paused. Lines are shown, and the window stays as it is.
    Paused,
    EndOfStep,
    End,
}

impl Pipeline {
    /// For a log that follows `lines` lines, for which `spent` was written.
    pub fn new(options: &Options, lines: u64, spent: Size) -> Pipeline {
        let (ceiling, forced) =
            (Ceiling::new(options), options.content_type.filter(|kind| !kind.is_document()));
        let (mut renderer, mut recorder) = (Renderer::default(), Recorder::new(options));
        (renderer.counts_tokens, renderer.is_ci) = (options.budget.is_some(), forced == Some(Type::CI));
        renderer.start_after(lines, spent, None);
        recorder.window.holds_noise = options.client.is_some();
        Pipeline {
            reader: Reader::default(),
            recorder,
            renderer,
            detector: Detector::new(forced),
            lines,
            bytes: spent.bytes as u64,
            lines_by_type: [0; Type::COUNT],
            scope: Scope::Log,
            has_failed: false,
            is_committed: false,
            tokens_unchanged: 0,
            lines_unchanged: 0,
            policy: Policy::of(options.level),
            ceiling,
            is_for_client: options.client.is_some(),
            is_script: options.script,
            heeds_ci: forced.is_none_or(|kind| kind == Type::CI),
            was_explained: false,
            waiting_since: 0,
            flushed_through: lines,
            is_due: false,
            job: Vec::new(),
        }
    }

    /// Reads whole lines. Stops before one that shows the log to be a CI service's, and says where that starts.
    pub fn read(&mut self, block: &[u8], out: &mut Vec<u8>) -> Option<(Service, usize)> {
        let mut lines = RawLines::new(block);
        let (mut reader, mut found) = (std::mem::take(&mut self.reader), None);
        let can_skim = self.recorder.can_skim && self.detector.is_concluded();
        loop {
            if can_skim && !self.is_due && !self.renderer.is_mid_line() && self.recorder.parser.can_skim() {
                self.skim(&mut lines);
            }
            let (used, Some(raw)) = (lines.used(), lines.next()) else { break };
            let line = reader.read(raw, self.lines + 1);
            if self.renderer.is_mid_line() {
                self.renderer.end_unfinished(&line, self.room(Flush::End), out);
                self.recorder.shown_through = self.renderer.shown_through;
            }
            if self.heeds_ci
                && let Some(service) = Service::of(&line)
                && !self.recorder.parser.is_fenced()
                && !self.detector.may_be_quoting()
            {
                (self.heeds_ci, found) = (false, Some((service, used)));
                break;
            }
            (self.lines, self.bytes) = (line.number, self.bytes + raw.bytes.len() as u64 + 1);
            self.take(&line);
            if line.number == self.renderer.shown_through
                && let Some(notes) = &mut self.recorder.notes
            {
                notes.decide(line.number..=line.number, Reason::Prompt);
            }
            if self.is_due && self.recorder.open_record() == NO_RECORD {
                self.flush(self.scope, Flush::Full, out);
            }
        }
        self.reader = reader;
        found
    }

    #[inline]
    fn skim(&mut self, lines: &mut RawLines) {
        let used = lines.used();
        if let count @ 1.. = self.recorder.skim(lines, self.lines + 1) {
            (self.lines, self.bytes) = (self.lines + count, self.bytes + (lines.used() - used) as u64);
            self.lines_by_type[self.recorder.parser.current().index()] += count;
        }
    }

    #[inline]
    fn take(&mut self, line: &Line) {
        let parser = &mut self.recorder.parser;
        let role = parser.read(line);
        self.lines_by_type[parser.current().index()] += 1;
        let claimed_by = parser.is_claimed.then(|| parser.current());
        if matches!(role, Role::Line(Kind::Step)) {
            self.take_step(line)
        } else {
            self.recorder.take(line, role)
        }
        self.detector.weigh(line, role, claimed_by, self.recorder.last_repeat == line.number);
    }

    /// `gh` puts the job's name before each line. It stays on the first line of each job that is shown.
    #[cold]
    fn take_step(&mut self, line: &Line) {
        let columns = line.shown.head(line.stamp.into());
        let job = columns.index_of("\t").map_or(&[][..], |tab| &columns[..tab]);
        let is_new = std::mem::replace(&mut self.job, job.to_vec()) != job;
        self.recorder
            .take(&Line { stamp: if is_new { 0 } else { line.stamp }, ..*line }, Role::Line(Kind::Step));
    }

    /// Reads one line that gives the name of a CI job or the verdict on a step.
    pub fn read_step_line(&mut self, text: &[u8]) {
        let mut reader = std::mem::take(&mut self.reader);
        (self.lines, self.bytes) = (self.lines + 1, self.bytes + text.len() as u64);
        self.take_step(&reader.read(RawLine::new(&text[..text.len() - 1]), self.lines));
        (self.reader, self.recorder.last_trouble) = (reader, self.lines);
    }

    /// Passes over lines of CI steps that did not fail.
    pub fn skip(&mut self, block: &[u8]) {
        let lines = self.lines + 1..self.lines + 1 + count_lines(block);
        (self.lines, self.bytes) = (lines.end - 1, self.bytes + block.len() as u64);
        self.recorder.close_all();
        if let Some(notes) = &mut self.recorder.notes {
            lines.clone().for_each(|line| notes.add(line, Type::CI, "step"));
            notes.decide(lines.start..=self.lines, Reason::PassingStep);
        }
        let is_kept = |raw| self.recorder.matching_rule(&self.reader.read(raw, 0)) == Some(Reason::KeepRule);
        if block.len() <= Policy::GAP_BYTES
            || self.recorder.has_keep_rules() && RawLines::new(block).any(is_kept)
        {
            for (number, raw) in lines.zip(RawLines::new(block)) {
                let line = self.reader.read(raw, number);
                if !line.text.is_empty() {
                    self.recorder.take_passed(&line);
                }
            }
        } else {
            self.recorder.window.push_gap(lines, Reason::PassingStep);
        }
    }

    /// Looks at the window's size. It is called at fixed offsets in the input, so that reads change nothing.
    pub fn check_size(&mut self, out: &mut Vec<u8>) {
        self.recorder.new_kinds_left =
            self.recorder.new_kinds_left.saturating_add(1).min(self.policy.new_kinds);
        if self.bytes > ANSWER_BYTES {
            self.recorder.window.holds_noise = false;
            self.detector.conclude_if_clear();
        }
        if self.recorder.last_trouble <= self.flushed_through
            || self.ceiling.is_some()
            || self.scope != Scope::Log
        {
            self.waiting_since = self.bytes;
        }
        let most = WINDOW_BYTES.max(self.ceiling.map_or(0, |ceiling| 4 * ceiling.most_bytes().min(64 << 20)));
        let (bytes, waited) = (self.recorder.window.bytes(), self.bytes - self.waiting_since);
        if bytes > most + most / 2 || waited > 2 * FAILURE_WAIT_BYTES {
            self.flush(self.scope, Flush::Full, out);
        } else {
            self.is_due = bytes > most || waited > FAILURE_WAIT_BYTES;
        }
    }
}
