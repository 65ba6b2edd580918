//! Turns the window into output: at the end, when it is full, and for show at a pause.

use crate::budget::ceiling::{Ceiling, Size, most_that_fit};
use crate::budget::{self, Pick, Policy, Selection, Situation};
use crate::dedupe::Deduper;
use crate::options::Options;
use crate::records::{Kind, Novelty, Reason, Row, Window};
use crate::render::marker::Closing;
use crate::render::{Page, Renderer, Style};
use crate::stream::explain::Notes;
use crate::text::tokens::estimate_tokens;
use crate::types::Type;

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

/// What the earlier stages have to hand.
#[derive(Clone, Copy)]
pub(super) struct Held<'a> {
    pub window: &'a Window,
    pub deduper: &'a Deduper,
    /// All input so far.
    pub bytes: u64,
}

impl<'a> Held<'a> {
    fn page(self, selection: &'a Selection, end: usize, style: Style) -> Page<'a> {
        Page { window: self.window, selection, deduper: self.deduper, end, style }
    }
}

pub(super) struct Writer {
    pub renderer: Renderer,
    pub has_failed: bool,
    /// An earlier window had a failure that explains the run.
    pub was_explained: bool,
    /// What is written can no longer give way to the raw input.
    pub is_committed: bool,
    pub tokens_unchanged: u64,
    policy: Policy,
    ceiling: Option<Ceiling>,
}

impl Writer {
    /// For a log that follows `lines` lines, for which `spent` was written.
    pub fn new(options: &Options, lines: u64, spent: Size) -> Writer {
        let mut renderer = Renderer::default();
        (renderer.counts_tokens, renderer.is_ci) =
            (options.budget.is_some(), options.content_type == Some(Type::CI));
        renderer.start_after(lines, spent, None);
        let (policy, ceiling) = (Policy::of(options.level), Ceiling::new(options));
        Writer {
            renderer,
            has_failed: false,
            was_explained: false,
            is_committed: false,
            tokens_unchanged: 0,
            policy,
            ceiling,
        }
    }

    pub fn ceiling(&self) -> Option<Ceiling> {
        self.ceiling
    }

    /// Writes the window, but for a gap at its end, which may go on in the next.
    pub fn flush(
        &mut self,
        held: Held,
        situation: Situation,
        when: Flush,
        notes: Option<&mut Notes>,
        out: &mut Vec<u8>,
    ) {
        let (selection, style) = self.select(held, situation, when);
        let (window, errors) = (held.window, selection.errors_cut(held.window, style != Style::NoNotes));
        let told = selection.reasons.iter().rposition(|&reason| reason.keeps() || reason == Reason::Grouped);
        let told = told.max(errors.last().copied()).map_or(0, |last| last + 1);
        let page = held.page(&selection, window.rows.len(), style);
        let has_rest = when != Flush::End
            && window.changes.is_empty()
            && selection.reasons[..told].last().is_none_or(|reason| reason.keeps())
            && !self.renderer.is_small(page, told.max(self.renderer.next_row(window))..page.end);
        self.was_explained |= window.records.iter().any(|record| record.explains && !record.is_aside);
        self.count_unchanged(held, situation, &selection);
        let first = self.renderer.next_row(window);
        if !self.write(held, Page { end: if has_rest { told } else { page.end }, ..page }, when, notes, out) {
            self.renderer.errors_unmarked += errors.iter().filter(|&&row| row >= first).count() as u64;
        }
    }

    /// Shows the lines that could still be kept, or all lines before a prompt. Says whether there was room for them.
    pub fn preview(
        &mut self,
        held: Held,
        situation: Situation,
        before_prompt: bool,
        notes: Option<&mut Notes>,
        out: &mut Vec<u8>,
    ) -> bool {
        let ((selection, style), window) = (self.select(held, situation, Flush::End), held.window);
        // Repeats, noise and good news at the end wait, since they are kept only if nothing follows them.
        let is_news = |(index, row): (usize, &Row)| {
            let reason = selection.reasons[index];
            window.record_of(row).map_or(reason == Reason::KeepRule, |record| match record.kind {
                Kind::Heading => reason == Reason::KeepRule,
                Kind::Content | Kind::TestOutput if record.is_open => false,
                // A pause may not spend the room that the end needs.
                Kind::Warning if self.ceiling.is_some() => false,
                Kind::Failure | Kind::Finding if reason == Reason::Grouped => self.ceiling.is_none(),
                Kind::Summary
                    if reason == Reason::Summary && budget::tests_passed(window, row.record).is_some() =>
                {
                    false
                }
                _ => reason.keeps() && (reason != Reason::NearEnd || record.novelty == Novelty::New),
            })
        };
        let news = window.rows.iter().enumerate().rposition(is_news).map_or(0, |last| last + 1);
        let wanted = if before_prompt { window.rows.len() } else { news };
        let room = self.room(window, Flush::Paused);
        let fits = |end| {
            self.ceiling.is_none() || room.holds(&self.renderer.trial(held.page(&selection, end, style)))
        };
        // A long list of failed tests would spend the room that their reports need.
        let mut entries =
            window.records.iter().filter(|record| record.kind == Kind::Failure && record.is_entry());
        let crowded = entries.nth(Policy::HANDFUL).filter(|_| self.ceiling.is_some() && !before_prompt);
        let mut end =
            most_that_fit(crowded.map_or(wanted, |entry| wanted.min(entry.rows.start as usize)), fits);
        if end < wanted {
            let is_whole = |at: usize| {
                let record = window.record_of(&window.rows[at]);
                let later = record.map_or(&[][..], |record| {
                    &selection.reasons[at + 1..(record.rows.end as usize).max(at + 1)]
                });
                selection.reasons[at].keeps()
                    && selection.reasons[at] != Reason::Heading
                    && !later.iter().any(|reason| reason.keeps())
            };
            end = (0..end).rev().find(|&at| is_whole(at)).map_or(0, |last| last + 1);
        }
        self.write(held, held.page(&selection, end, style), Flush::Paused, notes, out)
            && (end == wanted || self.renderer.next_row(window) >= wanted)
    }

    /// How much shorter the output is than the input that it stands for, if all that is still held were written.
    pub fn savings(&self, held: Held) -> u64 {
        let unwritten = most_bytes(&held.window.rows[self.renderer.next_row(held.window)..]);
        held.bytes.saturating_sub(self.renderer.written.bytes as u64 + unwritten)
    }

    /// What may be written now. Under no ceiling, that is anything.
    pub fn room(&self, window: &Window, when: Flush) -> Size {
        let Some(ceiling) = self.ceiling else { return Size { bytes: usize::MAX, tokens: usize::MAX } };
        let is_content = !self.has_failed && !self.was_explained && is_content(window);
        let room = if when == Flush::End { Ceiling::room_at_the_end } else { Ceiling::room_for_now };
        room(ceiling, self.renderer.written, is_content)
    }

    /// Writes a line of squeeze's own, if the savings and the ceiling allow.
    pub fn write_note(&mut self, held: Held, note: &[u8], when: Flush, out: &mut Vec<u8>) -> bool {
        self.savings(held) > (Closing::MAX_BYTES + note.len()) as u64
            && self.renderer.write_note(note, self.room(held.window, when), out)
    }

    /// Chooses rows, and then drops the least important until they fit the ceiling.
    fn select(&mut self, held: Held, situation: Situation, when: Flush) -> (Selection, Style) {
        let selection = budget::select(held.window, self.policy, situation);
        let room = self.room(held.window, when);
        let fits = |selection: &Selection, style| {
            room.holds(&self.renderer.trial(held.page(selection, held.window.rows.len(), style)))
        };
        if self.ceiling.is_none() || fits(&selection, Style::Usual) {
            return (selection, Style::Usual);
        }
        let count =
            most_that_fit(selection.order.len(), |count| fits(&selection.limited_to(count), Style::Tight));
        let shown = self.renderer.next_row(held.window);
        let is_lost = |wanted: &[Reason]| {
            let is_wanted =
                |row: u32| row as usize >= shown && wanted.contains(&selection.reasons[row as usize]);
            selection.order[count..].iter().any(|&pick| match pick {
                Pick::Row(row) => is_wanted(row),
                Pick::Member(member, _) => is_wanted(
                    held.window.records[selection.members[member as usize].example as usize].rows.start,
                ),
            })
        };
        if !situation.is_open || when != Flush::End {
            if is_lost(&[Reason::Failure, Reason::Finding, Reason::Stated]) {
                self.renderer.closing.overflowed = Some("errors");
            } else if is_lost(&[Reason::Content]) {
                self.renderer.closing.overflowed.get_or_insert("content");
            }
        }
        (selection.limited_to(count), Style::Tight)
    }

    /// Writes the page, unless the ceiling has no room for it. Says whether it did.
    fn write(
        &mut self,
        held: Held,
        page: Page,
        when: Flush,
        notes: Option<&mut Notes>,
        out: &mut Vec<u8>,
    ) -> bool {
        let Page { window, selection, end, .. } = page;
        let (room, start) = (self.room(window, when), out.len());
        let (before, first) = (self.renderer.clone(), self.renderer.next_row(window));
        let (unwritten, mut filled) = (most_bytes(&window.rows[end..]), Vec::new());
        for style in [page.style, Style::NoNotes] {
            self.renderer
                .write(Page { style, ..page }, out, |rows| filled.extend(notes.is_some().then_some(rows)));
            let has_paid =
                (self.renderer.written.bytes + Closing::MAX_BYTES) as u64 + unwritten <= held.bytes;
            if has_paid || !self.is_committed || style == Style::NoNotes {
                break;
            }
            out.truncate(start);
            (self.renderer, filled) = (before.clone(), Vec::new());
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
        fits
    }

    /// Counts what would have been shown without the baseline.
    fn count_unchanged(&mut self, held: Held, situation: Situation, selection: &Selection) {
        if !situation.has_baseline {
            return;
        }
        let without = Situation { has_baseline: false, seeks_news: false, ..situation };
        let without = budget::select(held.window, self.policy, without);
        let tokens = |selection| {
            estimate_tokens(&self.renderer.trial(held.page(selection, held.window.rows.len(), Style::Usual)))
                as u64
        };
        self.tokens_unchanged += tokens(&without).saturating_sub(tokens(selection));
        let rows = self.renderer.next_row(held.window)..held.window.rows.len();
        let is_unchanged =
            |row: usize| without.reasons[row].keeps() && selection.reasons[row] == Reason::Unchanged;
        self.renderer.closing.lines_unchanged += rows.filter(|&row| is_unchanged(row)).count() as u64;
    }
}

/// Whether the window is a diff or the like, with nothing that went wrong.
fn is_content(window: &Window) -> bool {
    let kinds = || window.records.iter().map(|record| record.kind);
    kinds().any(|kind| kind == Kind::Content) && kinds().all(|kind| kind != Kind::Failure)
}

/// The most that writing these rows could take. A gap may yet cost a marker.
fn most_bytes(rows: &[Row]) -> u64 {
    rows.iter().map(|row| u64::from(row.len).max(Policy::MARKER_BYTES as u64)).sum()
}
