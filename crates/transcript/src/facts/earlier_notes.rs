//! Finds hand-off notes that turn up in a later conversation. What they say may no longer hold.

use crate::model::Call;

/// A note's first and last line.
pub(crate) const NOTE_TITLE: &str = "# Hand-off note";
pub(crate) const NOTE_END: &str = "<!-- end of hand-off note -->";

pub(crate) fn may_hold_note(call: &Call) -> bool {
    let subject = call.subject();
    subject.contains("squeeze handoff") || subject.contains("_compression_")
}

/// `text` less the hand-off notes in it, if it has any.
pub(crate) fn without_notes(text: &str) -> Option<String> {
    let mut parts = text.split(NOTE_TITLE);
    let before = parts.next().filter(|before| before.len() < text.len())?;
    let after = parts.map(|part| match part.split_once(NOTE_END) {
        Some((_, after)) => after,
        // Without its last line, a note reaches as far as its headings and lists do.
        None => {
            let is_inside = |line: &&str| line.starts_with(['#', '-', ' ', '\n', '\r', '[', '1', '2', '3']);
            &part[part.split_inclusive('\n').take_while(is_inside).map(str::len).sum()..]
        }
    });
    Some(std::iter::once(before).chain(after).collect())
}
