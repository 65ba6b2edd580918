//! The stages, joined: reads lines into the window, and settles the window into output.

use super::detect::Detector;
use super::recorder::Recorder;
use crate::budget::{self, Scope, Selection, Situation};
use crate::ceiling::{Ceiling, Size, most_that_fit};
use crate::dedupe::Deduper;
use crate::lines::{Line, RawLine, RawLines, Reader};
use crate::marker::Closing;
use crate::options::Options;
use crate::parse::Role;
use crate::parse::ci::Service;
use crate::policy::Policy;
use crate::record::{Kind, Novelty, Reason};
use crate::render::{Page, Renderer, Style};
use crate::text::{Text, count_lines};
use crate::tokens::estimate_tokens;
use crate::types::Type;
use crate::window::Window;

/// A window is settled when it takes this much memory, as soon as no record is open.
const WINDOW_BYTES: usize = 512 << 10;
/// It is also settled when a failure has waited for this much input, so that speed does not change the output.
const FAILURE_WAIT_BYTES: u64 = 1 << 20;
/// No text of more bytes than this has few enough tokens to be a script's answer.
const ANSWER_BYTES: u64 = 8 * Policy::ANSWER_TOKENS as u64;

pub(super) struct Pipeline {
    reader: Reader,
    pub recorder: Recorder,
    pub renderer: Renderer,
    pub detector: Detector,
    /// Lines so far, and their bytes, with those before this log.
    pub lines: u64,
    pub bytes: u64,
    pub lines_by_type: [u64; Type::COUNT],
    /// What a window that is settled early is a part of.
    pub scope: Scope,
    pub has_failed: bool,
    /// What is written can no longer give way to the raw input.
    pub is_committed: bool,
    pub tokens_unchanged: u64,
    lines_unchanged: u64,
    policy: Policy,
    ceiling: Option<Ceiling>,
    is_for_client: bool,
    is_script: bool,
    heeds_ci: bool,
    was_explained: bool,
    /// Where the input stood when the window was last without an unsettled failure.
    calm_at: u64,
    settled_through: u64,
    is_due: bool,
    /// The job that `gh`'s columns named last.
    job: Vec<u8>,
}

/// When the window is settled.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum When {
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
            calm_at: 0,
            settled_through: lines,
            is_due: false,
            job: Vec::new(),
        }
    }

    /// Reads whole lines. Stops before one that shows the log to be a CI service's, and says where that starts.
    pub fn read(&mut self, block: &[u8], out: &mut Vec<u8>) -> Option<(Service, usize)> {
        let mut lines = RawLines::new(block);
        let (mut reader, mut used, mut found) = (std::mem::take(&mut self.reader), 0, None);
        while let Some(raw) = lines.next() {
            let line = reader.read(raw, self.lines + 1);
            if self.renderer.is_mid_line() {
                self.renderer.end_unfinished(&line, self.room(When::End), out);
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
            (self.lines, self.bytes, used) =
                (line.number, self.bytes + raw.bytes.len() as u64 + 1, lines.used());
            self.take(&line);
            if line.number == self.renderer.shown_through
                && let Some(notes) = &mut self.recorder.notes
            {
                notes.decide(line.number..=line.number, Reason::Prompt);
            }
            if self.is_due && !self.recorder.is_in_record() {
                self.settle(self.scope, When::Full, out);
            }
        }
        self.reader = reader;
        found
    }

    #[inline]
    fn take(&mut self, line: &Line) {
        let parser = &mut self.recorder.parser;
        let role = parser.read(line);
        self.lines_by_type[parser.current().index()] += 1;
        let claimed_by = parser.is_claimed.then(|| parser.current());
        if role == Role::Line(Kind::Step) {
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
        let is_kept = |raw| self.recorder.ruling(&self.reader.read(raw, 0)) == Some(Reason::KeepRule);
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
        self.recorder.window.holds_noise &= self.bytes <= ANSWER_BYTES;
        if self.recorder.last_trouble <= self.settled_through
            || self.ceiling.is_some()
            || self.scope != Scope::Log
        {
            self.calm_at = self.bytes;
        }
        let most = WINDOW_BYTES.max(self.ceiling.map_or(0, |ceiling| 4 * ceiling.most_bytes().min(64 << 20)));
        let (bytes, waited) = (self.recorder.window.bytes(), self.bytes - self.calm_at);
        if bytes > most + most / 2 || waited > 2 * FAILURE_WAIT_BYTES {
            self.settle(self.scope, When::Full, out);
        } else {
            self.is_due = bytes > most || waited > FAILURE_WAIT_BYTES;
        }
    }

    /// Writes the window, and starts a new one.
    pub fn settle(&mut self, scope: Scope, when: When, out: &mut Vec<u8>) {
        self.recorder.close_all();
        let situation = self.situation(scope, when);
        let (selection, style) = self.select(situation, when);
        let window = &self.recorder.window;
        let kept = selection.reasons.iter().rposition(|reason| reason.keeps()).map_or(0, |last| last + 1);
        let page = Page {
            window,
            selection: &selection,
            deduper: &self.recorder.deduper,
            end: window.rows.len(),
            style,
        };
        // A gap at the end may go on in the next window.
        let has_rest = when != When::End
            && !self.renderer.is_small(page, kept.max(self.renderer.next_row(window))..page.end);
        let end = if has_rest && window.changes.is_empty() { kept } else { page.end };
        let rest = window.rows[end..]
            .iter()
            .zip(&selection.reasons[end..])
            .filter(|(_, reason)| **reason != Reason::Furniture);
        let mut rest =
            rest.map(|(row, _)| row.first..row.last + 1).reduce(|first, last| first.start..last.end);
        self.was_explained |= window.records.iter().any(|record| record.explains);
        self.count_unchanged(situation, &selection);
        if !self.write(&selection, end, style, when, out) {
            rest = Some(self.renderer.shown_through + 1..self.lines + 1);
        }
        self.recorder.clear();
        (self.settled_through, self.calm_at, self.is_due) = (self.lines, self.bytes, false);
        match rest.filter(|rest| !rest.is_empty()) {
            // There is no room even for a marker.
            Some(rest) if when == When::End => self.renderer.count_gap(rest.start, rest.end - 1, 0),
            Some(rest) => self.recorder.window.push_gap(rest, Reason::Noise),
            None => {}
        }
        if when != When::Full {
            self.write_late_notes(when, out);
        }
    }

    /// Forgets what a CI step has shown or taught, since the next stands by itself.
    pub fn end_step(&mut self, scope: Scope, out: &mut Vec<u8>) {
        self.settle(scope, When::EndOfStep, out);
        self.was_explained = false;
        if matches!(scope, Scope::FailedStep | Scope::Log) {
            self.recorder.deduper.start_step()
        } else {
            self.recorder.deduper = Deduper::new(self.policy.keeps_variants)
        }
    }

    /// Shows the lines that could still be kept, or all lines before a prompt. Says whether there was room for them.
    pub fn preview(&mut self, before_prompt: bool, out: &mut Vec<u8>) -> bool {
        self.recorder.trim_open();
        let (selection, style) = self.select(self.situation(Scope::Log, When::Paused), When::End);
        let window = &self.recorder.window;
        // Repeats and noise at the end wait, since they are kept only if nothing follows them.
        let is_news = |(index, row): (usize, &crate::window::Row)| {
            let reason = selection.reasons[index];
            window.record_of(row).map_or(reason == Reason::KeepRule, |record| match record.kind {
                Kind::Heading => reason == Reason::KeepRule,
                Kind::Content | Kind::TestOutput if record.is_open => false,
                _ => reason.keeps() && (reason != Reason::NearEnd || record.novelty == Novelty::New),
            })
        };
        let news = window.rows.iter().enumerate().rposition(is_news).map_or(0, |last| last + 1);
        let wanted = if before_prompt { window.rows.len() } else { news };
        let room = self.room(When::Paused);
        let page = |end| Page { window, selection: &selection, deduper: &self.recorder.deduper, end, style };
        let fits = |end| self.ceiling.is_none() || room.holds(&self.renderer.trial(page(end)));
        let mut end = most_that_fit(wanted, fits);
        if end < wanted {
            end =
                selection.reasons[..end].iter().rposition(|reason| reason.keeps()).map_or(0, |last| last + 1);
        }
        self.write(&selection, end, style, When::Paused, out)
            && (end == wanted || self.renderer.next_row(&self.recorder.window) >= wanted)
    }

    /// How much shorter the output is than the input that it stands for, if all that is still held were written.
    pub fn savings(&self) -> u64 {
        let window = &self.recorder.window;
        let held: u64 =
            window.rows[self.renderer.next_row(window)..].iter().map(|row| u64::from(row.len).max(24)).sum();
        self.bytes.saturating_sub(self.renderer.written.bytes as u64 + held)
    }

    /// What may be written now. Under no ceiling, that is anything.
    pub fn room(&self, when: When) -> Size {
        let Some(ceiling) = self.ceiling else { return Size { bytes: usize::MAX, tokens: usize::MAX } };
        let is_content = !self.has_failed && !self.was_explained && is_content(&self.recorder.window);
        let room = if when == When::End { Ceiling::room_at_the_end } else { Ceiling::room_for_now };
        room(ceiling, self.renderer.written, is_content)
    }

    /// Writes a line of squeeze's own, if the savings and the ceiling allow.
    pub fn write_note(&mut self, note: &[u8], when: When, out: &mut Vec<u8>) -> bool {
        self.savings() > (Closing::MAX_BYTES + note.len()) as u64
            && self.renderer.write_note(note, self.room(when), out)
    }

    fn situation(&self, scope: Scope, when: When) -> Situation {
        // An agent reads at the end, and a ceiling may drop lines anyway, so a pause need not provide for every future.
        let is_guess = when == When::Paused && !self.is_for_client;
        let in_server = self.lines_by_type[Type::SERVER.index()];
        Situation {
            scope: if scope == Scope::Log && self.is_answer() { Scope::Answer } else { scope },
            has_failed: self.has_failed || is_guess,
            is_server: scope == Scope::Log && (is_guess || 2 * in_server > self.lines_by_type.iter().sum()),
            was_explained: self.was_explained,
            is_at_end: when != When::Full,
            is_open: matches!(when, When::Full | When::Paused),
            has_baseline: self.recorder.has_baseline(),
        }
    }

    /// Whether this is the short output of a script or an unknown program, for an agent.
    fn is_answer(&self) -> bool {
        let (window, detector) = (&self.recorder.window, &self.detector);
        window.holds_noise
            && (!detector.is_recognised() || self.is_script && !detector.is_test_run())
            && self.bytes <= ANSWER_BYTES
            && estimate_tokens(window.all_text()) <= Policy::ANSWER_TOKENS
            && self.room(When::End).holds(window.all_text())
    }

    /// Chooses rows, and then drops the least important until they fit the ceiling.
    fn select(&mut self, situation: Situation, when: When) -> (Selection, Style) {
        let (window, deduper) = (&self.recorder.window, &self.recorder.deduper);
        let selection = budget::select(window, self.policy, situation);
        let room = self.room(when);
        let fits = |selection: &Selection, style| {
            room.holds(&self.renderer.trial(Page {
                window,
                selection,
                deduper,
                end: window.rows.len(),
                style,
            }))
        };
        if self.ceiling.is_none() || fits(&selection, Style::Usual) {
            return (selection, Style::Usual);
        }
        let count =
            most_that_fit(selection.order.len(), |count| fits(&selection.limited_to(count), Style::Tight));
        let shown = self.renderer.next_row(window);
        let lost = || {
            selection.order[count..]
                .iter()
                .filter(|&&row| row as usize >= shown)
                .map(|&row| selection.reasons[row as usize])
        };
        if !situation.is_open || when != When::End {
            let overflowed = &mut self.renderer.closing.overflowed;
            if lost().any(|reason| matches!(reason, Reason::Failure | Reason::Finding)) {
                *overflowed = Some("errors");
            } else if lost().any(|reason| reason == Reason::Content) {
                overflowed.get_or_insert("content");
            }
        }
        (selection.limited_to(count), Style::Tight)
    }

    /// Writes the rows before `end`, unless the ceiling has no room for them. Says whether it did.
    fn write(
        &mut self,
        selection: &Selection,
        end: usize,
        style: Style,
        when: When,
        out: &mut Vec<u8>,
    ) -> bool {
        let (room, start) = (self.room(when), out.len());
        let Recorder { window, deduper, notes, .. } = &mut self.recorder;
        let (before, first) = (self.renderer.clone(), self.renderer.next_row(window));
        let held: u64 = window.rows[end..].iter().map(|row| u64::from(row.len).max(24)).sum();
        let mut filled = Vec::new();
        for style in [style, Style::Frugal] {
            out.truncate(start);
            (self.renderer, filled) = (before.clone(), Vec::new());
            let is_explained = notes.is_some();
            self.renderer.write(Page { window, selection, deduper, end, style }, out, |rows| {
                filled.extend(is_explained.then_some(rows))
            });
            if !self.is_committed
                || (self.renderer.written.bytes + Closing::MAX_BYTES) as u64 + held <= self.bytes
            {
                break;
            }
        }
        let fits = room.holds(&out[start..]);
        if !fits {
            out.truncate(start);
            (self.renderer, filled) = (before, Vec::new());
        }
        if let Some(notes) = notes {
            let decided = if when == When::Paused { if fits { end } else { 0 } } else { window.rows.len() };
            for (row, &reason) in window.rows.iter().zip(&selection.reasons).take(decided).skip(first) {
                if row.len > 0 && (reason.keeps() || window.record_of(row).is_some()) {
                    notes.decide(row.first..=row.last, if fits { reason } else { Reason::OverLimit });
                }
            }
            for index in
                filled.into_iter().flatten().filter(|&index| selection.reasons[index] != Reason::Furniture)
            {
                notes.decide(window.rows[index].first..=window.rows[index].last, Reason::SmallGap);
            }
        }
        self.renderer.closing.trimmed |= self.recorder.has_trimmed;
        self.recorder.shown_through = self.renderer.shown_through;
        fits
    }

    /// Counts what would have been shown without the baseline.
    fn count_unchanged(&mut self, situation: Situation, selection: &Selection) {
        if !situation.has_baseline {
            return;
        }
        let window = &self.recorder.window;
        let without = budget::select(window, self.policy, Situation { has_baseline: false, ..situation });
        let tokens = |selection| {
            let page = Page {
                window,
                selection,
                deduper: &self.recorder.deduper,
                end: window.rows.len(),
                style: Style::Usual,
            };
            estimate_tokens(&self.renderer.trial(page)) as u64
        };
        self.tokens_unchanged += tokens(&without).saturating_sub(tokens(selection));
        let rows = without
            .order
            .iter()
            .map(|&row| row as usize)
            .filter(|&row| row >= self.renderer.next_row(window));
        self.lines_unchanged +=
            rows.filter(|&row| selection.reasons[row] == Reason::Unchanged).count() as u64;
    }

    fn write_late_notes(&mut self, when: When, out: &mut Vec<u8>) {
        if let Some(note) = self.renderer.late_counts(&self.recorder.deduper) {
            self.write_note(&note, when, out);
        }
        if when == When::End {
            self.renderer.closing.lines_unchanged = self.lines_unchanged.min(self.renderer.closing.lines_cut);
        }
    }
}

/// Whether the window is a diff or the like, with nothing that went wrong.
fn is_content(window: &Window) -> bool {
    let kinds = || window.records.iter().map(|record| record.kind);
    kinds().any(|kind| kind == Kind::Content) && kinds().all(|kind| kind != Kind::Failure)
}
