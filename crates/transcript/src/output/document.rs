//! A markdown text made of pieces, of which the least needed shrink or go when it has to be smaller.

/// Higher stays longer.
pub(crate) type Priority = f32;
/// A budget drops no piece of this priority or more. Only a hard limit does.
pub(crate) const ESSENTIAL: Priority = 1_000.0;

pub(crate) struct Piece {
    /// The ways to write it, shortest first, each with the priority of what it adds. The last is in use.
    forms: Vec<(Priority, String)>,
    /// The item whose text this is, if the text may have to be written again.
    pub item: Option<usize>,
}

impl Piece {
    pub fn text_mut(&mut self) -> Option<&mut String> {
        self.forms.last_mut().map(|(_, text)| text)
    }

    fn text(&self) -> Option<&str> {
        self.forms.last().map(|(_, text)| text.as_str())
    }
}

struct Section {
    heading: &'static str,
    pieces: Vec<Piece>,
}

#[derive(Default)]
pub(crate) struct Document {
    /// Stands before the first section.
    pub head: String,
    sections: Vec<Section>,
}

impl Document {
    /// Starts a section. It is left out if it stays empty.
    pub fn section(&mut self, heading: &'static str) {
        self.sections.push(Section { heading, pieces: Vec::new() });
    }

    /// Adds a list item. Its later lines are indented, so that quoted text cannot pose as a heading.
    pub fn item(&mut self, priority: Priority, text: &str) {
        self.block(priority, None, list_item(text));
    }

    /// Adds a list item that has several forms, shortest first and with falling priorities.
    pub fn forms(&mut self, forms: impl IntoIterator<Item = (Priority, String)>) {
        let mut forms: Vec<_> =
            forms.into_iter().map(|(priority, text)| (priority, list_item(&text))).collect();
        forms.dedup_by(|longer, shorter| longer.1 == shorter.1);
        self.push(Piece { forms, item: None });
    }

    pub fn block(&mut self, priority: Priority, item: Option<usize>, text: String) {
        self.push(Piece { forms: vec![(priority, text)], item });
    }

    fn push(&mut self, piece: Piece) {
        if let Some(section) = self.sections.last_mut() {
            section.pieces.push(piece);
        }
    }

    pub fn pieces(&mut self) -> impl Iterator<Item = &mut Piece> {
        self.sections.iter_mut().flat_map(|section| &mut section.pieces)
    }

    /// How many pieces have gone whole.
    pub fn dropped(&self) -> usize {
        let pieces = self.sections.iter().flat_map(|section| &section.pieces);
        pieces.filter(|piece| piece.forms.is_empty()).count()
    }

    /// Each section's heading and the text of its pieces.
    pub fn sections(&self) -> Vec<(&'static str, Vec<&str>)> {
        let texts = self.sections.iter().map(|section| {
            (section.heading, section.pieces.iter().filter_map(Piece::text).collect::<Vec<_>>())
        });
        texts.filter(|(_, texts)| !texts.is_empty()).collect()
    }

    /// Drops forms of a priority under `below` until the text measures at most `limit`, or none is left.
    pub fn fit(&mut self, limit: usize, below: Priority, measure: fn(&str) -> usize) {
        while let Some(excess) = measure(&self.text()).checked_sub(limit).filter(|excess| *excess > 0) {
            let mut pieces: Vec<&mut Piece> = self.pieces().collect();
            // Each form's priority, piece, place in the piece, and size beyond the form before it.
            let mut steps = Vec::new();
            let mut kept = vec![0; pieces.len()];
            for (at, piece) in pieces.iter().enumerate() {
                let mut shorter = 0;
                for (level, (priority, text)) in piece.forms.iter().enumerate() {
                    let size = measure(text) + 1;
                    match *priority < below {
                        true => steps.push((*priority, at, level, size.saturating_sub(shorter).max(1))),
                        false => kept[at] = level + 1,
                    }
                    shorter = size;
                }
            }
            if steps.is_empty() {
                return;
            }
            // Filling from the top lets small pieces use the room that a large one could not. Of equals, the later stays.
            steps.sort_by(|a, b| b.0.total_cmp(&a.0).then(b.1.cmp(&a.1)));
            let mut room = steps.iter().map(|step| step.3).sum::<usize>().saturating_sub(excess);
            for (_, at, level, size) in steps {
                if kept[at] == level && size <= room {
                    (kept[at], room) = (level + 1, room - size);
                }
            }
            pieces.iter_mut().zip(kept).for_each(|(piece, kept)| piece.forms.truncate(kept));
        }
    }

    pub fn text(&self) -> String {
        let mut text = self.head.clone();
        for section in
            self.sections.iter().filter(|section| section.pieces.iter().any(|piece| piece.text().is_some()))
        {
            text.extend([if text.is_empty() { "" } else { "\n" }, "## ", section.heading, "\n"]);
            for run in section.pieces.chunk_by(|a, b| a.text().or(b.text()).is_none()) {
                match run[0].text() {
                    Some(piece) => text.extend([piece, "\n"]),
                    None => text += &format!("[... {} cut]\n", run.len()),
                }
            }
        }
        text
    }
}

pub(crate) fn list_item(text: &str) -> String {
    format!(
        "- {}",
        text.trim().lines().filter(|line| !line.trim().is_empty()).collect::<Vec<_>>().join("\n  ")
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_valuable_goes_first_and_the_essential_never() {
        let mut document = Document::default();
        document.section("Empty");
        document.section("Notes");
        document.item(ESSENTIAL, "rule");
        document.item(1.0, "a line of little priority, and long");
        document.item(2.0, "finding");
        document.fit(40, ESSENTIAL, str::len);
        assert_eq!(document.text(), "## Notes\n- rule\n[... 1 cut]\n- finding\n");
        document.fit(0, ESSENTIAL, str::len);
        assert_eq!(document.text(), "## Notes\n- rule\n[... 2 cut]\n");
    }

    #[test]
    fn a_piece_shrinks_before_a_more_needed_one_goes() {
        let mut document = Document::default();
        document.section("Notes");
        document.forms([(3.0, "reply".to_owned()), (1.0, "reply, in all its length".to_owned())]);
        document.item(2.0, "finding");
        document.fit(30, ESSENTIAL, str::len);
        assert_eq!(document.text(), "## Notes\n- reply\n- finding\n");
    }
}
