//! The notes on the end of a line: how often it came, what it repeats, and whether it is unchanged.

use std::collections::HashMap;
use std::io::Write;

use foldhash::fast::FixedState;

use super::{Page, Renderer, Style};
use crate::dedupe::Deduper;
use crate::marker;
use crate::record::{Kind, Novelty, Reason};

/// Repeats are counted on for this many written lines at most.
const MAX_COUNTED: usize = 200;

/// Written lines that may come again: the line, its key, and how many of it the reader knows of.
#[derive(Clone, Default)]
pub(super) struct Counts(Vec<(u64, u64, u32)>);

pub(super) type Shown = HashMap<u64, u32, FixedState>;

/// For each key, how many of its repeats are shown in their own right.
pub(super) fn shown_by_key(page: Page) -> Shown {
    let mut shown = Shown::default();
    for record in
        page.window.records.iter().filter(|record| record.novelty != Novelty::New && record.key != 0)
    {
        if !record.rows.is_empty() && page.selection.reasons[record.rows.start as usize].keeps() {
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
            Reason::PlaceOfRepeat if let Some(title) = page.deduper.first_title(record.key) => {
                annotate(out, format_args!("same as {}", String::from_utf8_lossy(title)));
            }
            Reason::Content => {}
            _ if record.key != 0
                && record.novelty != Novelty::Repeat
                && !(record.is_titled && record.is_bare) =>
            {
                let own = u32::from(record.novelty == Novelty::New);
                let (count, mut known) =
                    (page.deduper.count(record.key), own + shown.get(&record.key).unwrap_or(&0));
                let is_worth_counting =
                    record.kind.is_problem() || matches!(record.kind, Kind::Logged | Kind::Alarm);
                if count > known + u32::from(!is_worth_counting) {
                    annotate(out, format_args!("x{count}"));
                    known = count;
                }
                if is_worth_counting && self.counts.0.len() < MAX_COUNTED {
                    self.counts.0.push((row.first, record.key, known));
                }
            }
            _ => {}
        }
    }

    /// The note on the counts that grew after their lines were written, if any did.
    pub(crate) fn late_counts(&mut self, deduper: &Deduper) -> Option<Vec<u8>> {
        let mut list = Vec::new();
        for (line, key, known) in self.counts.0.drain(..) {
            if deduper.count(key) > known {
                let _ =
                    write!(list, "{}{line} x{}", if list.is_empty() { "" } else { ", " }, deduper.count(key));
            }
        }
        let mut note = Vec::new();
        marker::write(&mut note, format_args!("repeats in all, by line: {}", String::from_utf8_lossy(&list)));
        (!list.is_empty()).then_some(note)
    }
}

/// Puts a marker on the end of the line that was written last.
fn annotate(out: &mut Vec<u8>, text: std::fmt::Arguments) {
    out.pop();
    out.push(b' ');
    marker::write(out, text);
    out.push(b'\n');
}
