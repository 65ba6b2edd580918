//! The notes on the end of a line: how often it came, and whether it is unchanged.

use std::collections::HashMap;

use foldhash::fast::FixedState;

use super::{Page, Renderer, Style};
use crate::dedupe::Deduper;
use crate::parse::shapes::after_clock;
use crate::records::{Kind, Novelty, Reason};
use crate::render::marker;
use crate::text::char_start;

/// Repeats are counted on for this many written lines at most, which are known again by this many bytes.
const MAX_COUNTED: usize = 30;
const QUOTED_BYTES: usize = 60;

/// Written lines that may come again: their words, their key, and how many of each the reader knows of.
#[derive(Clone, Default)]
pub(super) struct Counts(Vec<(Vec<u8>, u64, u32)>);

pub(super) type Shown = HashMap<u64, u32, FixedState>;

/// For each key, how many of its repeats are shown or listed in their own right.
pub(super) fn shown_by_key(page: Page) -> Shown {
    let mut shown = Shown::default();
    for record in
        page.window.records.iter().filter(|record| record.novelty != Novelty::New && record.key != 0)
    {
        let reason =
            page.selection.reasons.get(record.rows.start as usize).filter(|_| !record.rows.is_empty());
        if reason.is_some_and(|&reason| reason.keeps() || reason == Reason::Grouped) {
            *shown.entry(record.key).or_default() += 1;
        }
    }
    shown
}

impl Renderer {
    pub(super) fn write_notes(&mut self, page: Page, index: usize, shown: &Shown, out: &mut Vec<u8>) {
        if page.style == Style::NoNotes {
            return;
        }
        let row = &page.window.rows[index];
        let runs = &page.selection.runs;
        let run =
            runs.binary_search_by_key(&(index as u32), |run| run.0).map_or(row.repeats, |at| runs[at].1);
        if run > 1 {
            return annotate(out, format_args!("x{run}"));
        }
        let Some(record) = page.window.record_of(row).filter(|record| record.rows.start as usize == index)
        else {
            return;
        };
        match page.selection.reasons[index] {
            // `make: *** Error 1` stands for whatever failed, which may well have changed.
            Reason::UnchangedFailure
                if !record.explains && !record.is_titled && record.kind == Kind::Failure => {}
            Reason::UnchangedFailure => annotate(out, format_args!("unchanged")),
            Reason::Content => {}
            _ if record.key != 0
                && record.novelty != Novelty::Repeat
                && !(record.is_titled && (record.is_bare || record.is_entry())) =>
            {
                let own = u32::from(record.novelty == Novelty::New);
                let (count, mut known) =
                    (page.deduper.count(record.key), own + shown.get(&record.key).unwrap_or(&0));
                let is_trouble = record.kind.is_problem() || record.kind == Kind::Alarm;
                if count > known + u32::from(!is_trouble && record.kind != Kind::Logged) {
                    annotate(out, format_args!("x{count}"));
                    known = count;
                }
                // Those of a group are listed as they come.
                if is_trouble && !record.explains && self.counts.0.len() < MAX_COUNTED {
                    let words = after_clock(page.window.words(row)).trim_ascii();
                    self.counts.0.push((
                        marker::quote(&words[..char_start(words, QUOTED_BYTES)]),
                        record.key,
                        known,
                    ));
                }
            }
            _ => {}
        }
    }

    /// A note on each count that has grown since its line was written.
    pub(crate) fn late_counts(&mut self, deduper: &Deduper) -> Vec<Vec<u8>> {
        let grown = self.counts.0.drain(..).filter(|&(_, key, known)| deduper.count(key) > known + 1);
        let note = |(words, key, _): (Vec<u8>, _, _)| {
            [format!("{}x{} in all: ", marker::OPEN, deduper.count(key)).as_bytes(), &words, b"]"].concat()
        };
        grown.map(note).collect()
    }
}

/// Puts a marker on the end of the line that was written last.
fn annotate(out: &mut Vec<u8>, text: std::fmt::Arguments) {
    out.pop();
    out.push(b' ');
    marker::write(out, text);
    out.push(b'\n');
}
