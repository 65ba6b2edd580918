//! Places in lines that no shape knows. The text keeps such lines by other rules, and data has only this one.

use crate::text::Text;
use crate::text::place::{self, Spot};

pub(super) enum Form<'a> {
    /// `a.js: line 9, col 1, message`.
    Before(&'a [u8]),
    /// `╭─[a.js:9:1]`, at the top of a frame around quoted code.
    Framed,
    /// `Location: a.py:9:1`, under a title.
    Labelled,
    /// `a.js:9`, and no more.
    Alone,
}

pub(super) fn read(text: &[u8]) -> Option<(Spot<'_>, Form<'_>)> {
    if !text.has(":") {
        return None;
    } else if let Some(numbers) = text[text.first_word().len()..].after(" line ") {
        let path = text.first_word().strip_suffix(b":").filter(|path| place::is_path(path))?;
        let (line, rest) = crate::text::number(numbers)?;
        let (column, rest) = crate::text::number(rest.after(", col ")?)?;
        return Some((Spot { path, line, column: Some(column) }, Form::Before(rest.after(", ")?)));
    }
    if let Some(rest) = text.after("Location: ") {
        return Some((place::find(rest)?, Form::Labelled));
    }
    let (frame, rest) = text.split_while(|b| !b.is_ascii() || b",-[ ".contains(&b));
    let rest = rest.strip_suffix(b"]").unwrap_or(rest);
    let spot = place::leading(rest).filter(|place| place.rest.is_empty()).and_then(|_| place::find(rest))?;
    Some((spot, if frame.has_any(&["-[", "─"]) { Form::Framed } else { Form::Alone }))
}

/// Whether a mark before a message calls it an error, and the message without its mark.
pub(super) fn without_mark(message: &[u8]) -> (bool, &[u8]) {
    let after = |marks: [&str; 2]| marks.into_iter().find_map(|mark| message.after(mark));
    after(["x ", "× "]).map_or_else(|| (false, after(["! ", "⚠ "]).unwrap_or(message)), |rest| (true, rest))
}
