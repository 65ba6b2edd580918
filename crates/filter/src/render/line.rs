//! One row, clipped if it is long.

use super::{Page, Renderer, Style};
use crate::records::Row;
use crate::records::{Kind, Part, Reason, View};
use crate::render::clip;
use crate::text::Text;

/// A long line is compared with one that is at most this many rows away.
const COMPARED_ROWS: usize = 40;

impl Renderer {
    /// What is still to be written of the row.
    pub(super) fn text<'a>(&self, page: Page<'a>, row: &Row) -> &'a [u8] {
        let mut text = page.window.text(row);
        for _ in row.first..self.shown_through + 1 {
            text = text.past("\n").unwrap_or_default();
        }
        text.get(if self.is_ci { row.stamp.into() } else { 0 }..).unwrap_or_default()
    }

    pub(super) fn write_row(&mut self, page: Page, index: usize, out: &mut Vec<u8>) {
        let text = self.text(page, &page.window.rows[index]);
        match limit(page, index).filter(|&limit| text.len() > limit.into()) {
            Some(limit) => {
                let text = &text[..text.len() - 1];
                self.closing.trimmed |= clip::beside(text, likeness(page, index, limit), limit, out);
                out.push(b'\n');
            }
            None => out.extend_from_slice(text),
        }
    }
}

/// About how many bytes may stay of the row, unless all must.
fn limit(page: Page, index: usize) -> Option<u16> {
    let row = &page.window.rows[index];
    let kind = page.window.record_of(row).map(|record| record.kind);
    let is_message = matches!(row.part, Part::Head | Part::Message | Part::Value);
    Some(match kind {
        _ if page.selection.reasons[index] == Reason::KeepRule => return None,
        Some(Kind::Content) if page.style != Style::Tight || row.first < row.last => return None,
        _ if page.style == Style::Tight => clip::BRIEF,
        _ if page.selection.reasons[index] == Reason::Content => return None,
        _ if page.selection.reasons[index] == Reason::UnchangedFailure => clip::BRIEF,
        Some(Kind::Summary | Kind::LikelySummary) => clip::SUMMARY,
        Some(Kind::Warning) if page.selection.views[row.record as usize] < View::Full => clip::BRIEF,
        Some(kind) if kind.is_problem() && is_message => clip::ERROR,
        Some(Kind::Alarm) => clip::ERROR,
        _ if row.hit.is_some() => clip::ERROR,
        _ => clip::PLAIN,
    })
}

/// A long line nearby that this one may be told apart from: the other side of a comparison, or the last such error.
fn likeness(page: Page<'_>, index: usize, limit: u16) -> Option<&[u8]> {
    let (window, row) = (page.window, &page.window.rows[index]);
    window.record_of(row).filter(|record| record.kind.is_problem())?;
    let near = (1..=COMPARED_ROWS).flat_map(|distance| [index.wrapping_sub(distance), index + distance]);
    let mut rows = near.filter_map(|index| window.rows.get(index));
    let other = rows.find(|other| other.len > limit.into() && other.len.abs_diff(row.len) < row.len / 4)?;
    Some(window.words(other))
}
