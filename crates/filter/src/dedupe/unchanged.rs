//! Records that the reader has had already.

use crate::baseline::{Baseline, Sought};
use crate::record::{Kind, Part, View};
use crate::window::{Row, Window};

/// Whether the baseline has every line of the record that would be shown, in the same order and with nothing more.
pub(crate) fn is_unchanged(window: &Window, id: u32, baseline: &Baseline) -> bool {
    let rows = window.rows_of(id).map(|index| &window.rows[index]);
    // A warning is mostly shown by its first line and place alone, so the reader may have had no more.
    let record = &window.records[id as usize];
    let view = if record.kind == Kind::Warning { View::Location } else { View::Full };
    let is_head_a_message = record.kind == Kind::Failure && !record.is_titled;
    let sought = |row: &Row| Sought {
        text: window.words(row),
        is_message: matches!(row.part, Part::Message | Part::Value)
            || row.part == Part::Head && is_head_a_message,
        is_value: row.part == Part::Value,
        is_needed: row.shows_in(view),
    };
    baseline.has_record(&mut rows.map(sought).collect::<Vec<_>>())
}
