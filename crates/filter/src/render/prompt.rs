//! A line that is shown before it has ended.

use super::Renderer;
use crate::budget::ceiling::Size;
use crate::lines::Line;
use crate::render::{clip, marker};

impl Renderer {
    pub fn is_mid_line(&self) -> bool {
        self.unfinished.is_some()
    }

    /// Shows a line that has not ended, such as a prompt, or what has been added to it.
    pub fn show_unfinished(&mut self, text: &[u8], room: Size, out: &mut Vec<u8>) {
        let shown = self.unfinished.as_deref().unwrap_or_default();
        if let Some(more) = text.strip_prefix(shown).filter(|more| room.holds(more)) {
            out.extend_from_slice(more);
            self.count_written(more);
            self.unfinished = Some(text.to_vec());
        }
    }

    /// Ends the line that was shown unfinished. If it was drawn over since, it counts as not shown.
    pub fn end_unfinished(&mut self, line: &Line, room: Size, out: &mut Vec<u8>) {
        let shown = self.unfinished.take().unwrap_or_default();
        let mut rest = Vec::new();
        if let Some(more) = line.shown.strip_prefix(&shown[..]) {
            self.closing.trimmed |= clip::line(more, clip::ERROR, &mut rest);
            if !more.is_empty() && !room.holds(&rest) {
                rest.clear();
                marker::clip(&mut rest, more.len() as u64);
                self.closing.trimmed = true;
            }
            self.shown_through = line.number;
        }
        rest.push(b'\n');
        out.extend_from_slice(&rest);
        self.count_written(&rest);
    }
}
