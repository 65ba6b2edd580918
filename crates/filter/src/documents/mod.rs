//! Input that is read as a whole, because its lines mean little alone: JSON, search results, and, on
//! request, listings, dependency trees, source code and prose.

mod dependencies;
mod excerpt;
mod json;
mod lines;
mod listing;
mod messages;
mod prose;
mod search;
mod source;
mod units;

use excerpt::Excerpt;

use crate::budget::ceiling::Size;
use crate::options::Options;
use crate::render::marker::Closing;
use crate::text::Text;
use crate::text::content::{is_code, is_prose};
use crate::types::Type;

pub(crate) trait Document: Send {
    fn content_type(&self) -> Type;

    fn feed(&mut self, input: &[u8]) -> Fed;

    /// Ends the input. If it was no such document after all, returns the bytes that were not read as one.
    fn end(&mut self) -> Option<Vec<u8>>;

    /// Whether what has been read is surely the start of such a document, and so no prompt or error.
    fn is_certain(&self) -> bool;

    /// Whether what has been read can be written while the input is still open.
    fn can_be_written(&self) -> bool;

    /// Whether nothing that matters would be cut, so that the text is best left as it came.
    fn is_best_whole(&self) -> bool {
        false
    }

    /// Writes what has been read, within `room`, and forgets it.
    fn write(&mut self, room: Option<Size>, out: &mut Vec<u8>) -> Closing;
}

pub(crate) enum Fed {
    All,
    /// After this many bytes the document is full, and must be written.
    Section(usize),
    /// The document stopped before these bytes, which reach to the end of the input so far.
    Foreign(Vec<u8>),
}

/// The document that input with this first byte may be.
pub(crate) fn for_start(first: u8, options: &Options) -> Option<Box<dyn Document>> {
    Some(match options.content_type {
        None | Some(Type::JSON) if matches!(first, b'{' | b'[') => Box::new(json::Json::new(options)),
        None | Some(Type::SEARCH) => Box::new(search::Search::new(options)),
        Some(Type::LISTING) => Box::new(listing::Listing::new(options)),
        Some(Type::DEPENDENCIES) => Box::new(dependencies::Dependencies::new(options)),
        Some(kind @ (Type::SOURCE | Type::PROSE)) => Box::new(Excerpt::new(kind, 0, options)),
        Some(_) => return None,
    })
}

/// The document that cuts content as far as the user's budget and rules ask, and no further.
pub(crate) fn for_content(start: &[u8], lines_before: u64, options: &Options) -> Box<dyn Document> {
    let lines = || {
        start.head(32 << 10).split(|&b| b == b'\n').map(<[u8]>::trim_ascii).filter(|line| !line.is_empty())
    };
    let (all, code) = (lines().count(), lines().filter(|line| is_code(line)).count());
    let kind = match lines().filter(|line| is_prose(line)).count() {
        prose if 4 * prose > all => Type::PROSE,
        _ if 3 * code > all => Type::SOURCE,
        _ => Type::GENERIC,
    };
    Box::new(Excerpt::new(kind, lines_before, options))
}
