//! Flushes the window into output: at the end, when it is full, and for show at a pause.

use super::pipeline::{ANSWER_BYTES, Flush, Pipeline};
use super::recorder::Recorder;
use crate::budget::{self, Scope, Selection, Situation};
use crate::ceiling::{Ceiling, Size, most_that_fit};
use crate::dedupe::Deduper;
use crate::marker::Closing;
use crate::policy::Policy;
use crate::record::{Kind, Novelty, Reason};
use crate::render::{Page, Style};
use crate::tokens::estimate_tokens;
use crate::types::Type;
use crate::window::{Row, Window};

/// What a held row may yet cost, if it is a gap: a marker.
const USUAL_MARKER_BYTES: u64 = 24;

impl Pipeline {
    /// Writes the window, and starts a new one.
    pub fn flush(&mut self, scope: Scope, when: Flush, out: &mut Vec<u8>) {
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
        let has_rest = when != Flush::End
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
        (self.flushed_through, self.waiting_since, self.is_due) = (self.lines, self.bytes, false);
        match rest.filter(|rest| !rest.is_empty()) {
            // There is no room even for a marker.
            Some(rest) if when == Flush::End => self.renderer.count_gap(rest.start, rest.end - 1, 0),
            Some(rest) => self.recorder.window.push_gap(rest, Reason::Noise),
            None => {}
        }
        if when != Flush::Full {
            self.write_late_notes(when, out);
        }
    }

    /// Forgets what a CI step has shown or taught, since the next stands by itself.
    pub fn end_step(&mut self, scope: Scope, out: &mut Vec<u8>) {
        self.flush(scope, Flush::EndOfStep, out);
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
        let (selection, style) = self.select(self.situation(Scope::Log, Flush::Paused), Flush::End);
        let window = &self.recorder.window;
        // Repeats and noise at the end wait, since they are kept only if nothing follows them.
        let is_news = |(index, row): (usize, &Row)| {
            let reason = selection.reasons[index];
            window.record_of(row).map_or(reason == Reason::KeepRule, |record| match record.kind {
                Kind::Heading => reason == Reason::KeepRule,
                Kind::Content | Kind::TestOutput if record.is_open => false,
                _ => reason.keeps() && (reason != Reason::NearEnd || record.novelty == Novelty::New),
            })
        };
        let news = window.rows.iter().enumerate().rposition(is_news).map_or(0, |last| last + 1);
        let wanted = if before_prompt { window.rows.len() } else { news };
        let room = self.room(Flush::Paused);
        let page = |end| Page { window, selection: &selection, deduper: &self.recorder.deduper, end, style };
        let fits = |end| self.ceiling.is_none() || room.holds(&self.renderer.trial(page(end)));
        let mut end = most_that_fit(wanted, fits);
        if end < wanted {
            end =
                selection.reasons[..end].iter().rposition(|reason| reason.keeps()).map_or(0, |last| last + 1);
        }
        self.write(&selection, end, style, Flush::Paused, out)
            && (end == wanted || self.renderer.next_row(&self.recorder.window) >= wanted)
    }

    /// How much shorter the output is than the input that it stands for, if all that is still held were written.
    pub fn savings(&self) -> u64 {
        let window = &self.recorder.window;
        let held = most_bytes(&window.rows[self.renderer.next_row(window)..]);
        self.bytes.saturating_sub(self.renderer.written.bytes as u64 + held)
    }

    /// What may be written now. Under no ceiling, that is anything.
    pub fn room(&self, when: Flush) -> Size {
        let Some(ceiling) = self.ceiling else { return Size { bytes: usize::MAX, tokens: usize::MAX } };
        let is_content = !self.has_failed && !self.was_explained && is_content(&self.recorder.window);
        let room = if when == Flush::End { Ceiling::room_at_the_end } else { Ceiling::room_for_now };
        room(ceiling, self.renderer.written, is_content)
    }

    /// Writes a line of squeeze's own, if the savings and the ceiling allow.
    pub fn write_note(&mut self, note: &[u8], when: Flush, out: &mut Vec<u8>) -> bool {
        self.savings() > (Closing::MAX_BYTES + note.len()) as u64
            && self.renderer.write_note(note, self.room(when), out)
    }

    fn situation(&self, scope: Scope, when: Flush) -> Situation {
        // An agent reads at the end, and a ceiling may drop lines anyway, so a pause need not provide for every future.
        let is_guess = when == Flush::Paused && !self.is_for_client;
        let in_server = self.lines_by_type[Type::SERVER.index()];
        Situation {
            scope: if scope == Scope::Log && self.is_answer() { Scope::Answer } else { scope },
            has_failed: self.has_failed || is_guess,
            is_server: scope == Scope::Log && (is_guess || 2 * in_server > self.lines_by_type.iter().sum()),
            was_explained: self.was_explained,
            is_at_end: when != Flush::Full,
            is_open: matches!(when, Flush::Full | Flush::Paused),
            has_baseline: self.recorder.has_baseline(),
            seeks_news: self.recorder.has_baseline() && !self.is_for_client,
        }
    }

    /// Whether this is the short output of a script or an unknown program, for an agent.
    fn is_answer(&self) -> bool {
        let (window, detector) = (&self.recorder.window, &self.detector);
        window.holds_noise
            && (!detector.is_recognised() || self.is_script && !detector.is_test_run())
            && self.bytes <= ANSWER_BYTES
            && estimate_tokens(window.all_text()) <= Policy::ANSWER_TOKENS
            && self.room(Flush::End).holds(window.all_text())
    }

    /// Chooses rows, and then drops the least important until they fit the ceiling.
    fn select(&mut self, situation: Situation, when: Flush) -> (Selection, Style) {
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
        if !situation.is_open || when != Flush::End {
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
        when: Flush,
        out: &mut Vec<u8>,
    ) -> bool {
        let (room, start) = (self.room(when), out.len());
        let Recorder { window, deduper, notes, .. } = &mut self.recorder;
        let (before, first) = (self.renderer.clone(), self.renderer.next_row(window));
        let held = most_bytes(&window.rows[end..]);
        let mut filled = Vec::new();
        for style in [style, Style::NoNotes] {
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
            let decided = if when == Flush::Paused { if fits { end } else { 0 } } else { window.rows.len() };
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
        let without = budget::select(
            window,
            self.policy,
            Situation { has_baseline: false, seeks_news: false, ..situation },
        );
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

    fn write_late_notes(&mut self, when: Flush, out: &mut Vec<u8>) {
        if let Some(note) = self.renderer.late_counts(&self.recorder.deduper) {
            self.write_note(&note, when, out);
        }
        if when == Flush::End {
            self.renderer.closing.lines_unchanged = self.lines_unchanged.min(self.renderer.closing.lines_cut);
        }
    }
}

/// Whether the window is a diff or the like, with nothing that went wrong.
fn is_content(window: &Window) -> bool {
    let kinds = || window.records.iter().map(|record| record.kind);
    kinds().any(|kind| kind == Kind::Content) && kinds().all(|kind| kind != Kind::Failure)
}

/// The most that writing these rows could take.
fn most_bytes(rows: &[Row]) -> u64 {
    rows.iter().map(|row| u64::from(row.len).max(USUAL_MARKER_BYTES)).sum()
}
