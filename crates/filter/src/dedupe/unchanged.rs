//! Records that the reader has had already.

use crate::baseline::Baseline;
use crate::record::{Kind, View};
use crate::window::Window;

/// Whether the baseline has every line of the record that would be shown, in the same order and with nothing more.
pub(crate) fn is_unchanged(window: &Window, id: u32, baseline: &Baseline) -> bool {
    let rows = window.rows_of(id).map(|index| &window.rows[index]);
    // A warning is mostly shown by its first line and place alone, so the reader may have had no more.
    let view = if window.records[id as usize].kind == Kind::Warning { View::Location } else { View::Full };
    let lines: Vec<(&[u8], bool)> = rows.map(|row| (window.words(row), row.shows_in(view))).collect();
    baseline.has_record(&lines)
}
