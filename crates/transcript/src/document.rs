//! A markdown text made of pieces, of which the least valuable go when it has to be smaller.

/// How much a piece is worth keeping. Higher stays longer.
pub(super) type Worth = f32;
/// No budget drops a piece of this worth or more. Only a hard limit of the reader's does.
pub(super) const ESSENTIAL: Worth = 1_000.0;

pub(super) struct Piece {
    pub text: String,
    worth: Worth,
    /// The entry whose text this is, if the text may have to be written again.
    pub entry: Option<usize>,
    is_dropped: bool,
}

struct Section {
    heading: &'static str,
    pieces: Vec<Piece>,
}

#[derive(Default)]
pub(super) struct Document {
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
    pub fn item(&mut self, worth: Worth, text: &str) {
        self.block(worth, None, list_item(text));
    }

    pub fn block(&mut self, worth: Worth, entry: Option<usize>, text: String) {
        if let Some(section) = self.sections.last_mut() {
            section.pieces.push(Piece { text, worth, entry, is_dropped: false });
        }
    }

    pub fn kept_pieces(&mut self) -> impl Iterator<Item = &mut Piece> {
        self.sections.iter_mut().flat_map(|section| &mut section.pieces).filter(|piece| !piece.is_dropped)
    }

    pub fn dropped(&self) -> usize {
        self.sections.iter().flat_map(|section| &section.pieces).filter(|piece| piece.is_dropped).count()
    }

    /// Each section's heading and the text of its pieces.
    pub fn sections(&self) -> Vec<(&'static str, Vec<&str>)> {
        let filled = self.sections.iter().filter(|section| !section.pieces.is_empty());
        filled
            .map(|section| (section.heading, section.pieces.iter().map(|piece| &*piece.text).collect()))
            .collect()
    }

    /// Drops pieces worth less than `below` until the text measures at most `limit`, or none is left.
    pub fn fit(&mut self, limit: usize, below: Worth, measure: fn(&str) -> usize) {
        loop {
            let size = measure(&self.text());
            let mut pieces: Vec<&mut Piece> =
                self.kept_pieces().filter(|piece| piece.worth < below).collect();
            if size <= limit || pieces.is_empty() {
                return;
            }
            // Filling from the top lets small pieces use the room that a large one could not.
            pieces.sort_by(|a, b| a.worth.total_cmp(&b.worth));
            let sizes: Vec<usize> = pieces.iter().map(|piece| measure(&piece.text) + 1).collect();
            let total: usize = sizes.iter().sum();
            let mut left = total.saturating_sub(size - limit);
            for (piece, size) in pieces.into_iter().zip(sizes).rev() {
                match left.checked_sub(size) {
                    Some(rest) => left = rest,
                    None => piece.is_dropped = true,
                }
            }
        }
    }

    pub fn text(&self) -> String {
        let mut text = self.head.clone();
        for section in
            self.sections.iter().filter(|section| section.pieces.iter().any(|piece| !piece.is_dropped))
        {
            text.extend([if text.is_empty() { "" } else { "\n" }, "## ", section.heading, "\n"]);
            for run in section.pieces.chunk_by(|a, b| a.is_dropped && b.is_dropped) {
                match run[0].is_dropped {
                    true => text += &format!("[... {} cut]\n", run.len()),
                    false => text.extend([&run[0].text, "\n"]),
                }
            }
        }
        text
    }
}

pub(super) fn list_item(text: &str) -> String {
    format!("- {}", text.trim().replace('\n', "\n  "))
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
        document.item(1.0, "a line of little worth, and long");
        document.item(2.0, "finding");
        document.fit(40, ESSENTIAL, str::len);
        assert_eq!(document.text(), "## Notes\n- rule\n[... 1 cut]\n- finding\n");
        document.fit(0, ESSENTIAL, str::len);
        assert_eq!(document.text(), "## Notes\n- rule\n[... 2 cut]\n");
    }
}
