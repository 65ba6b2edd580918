//! JSON documents: all keys, the errors and odd records, and the ends of long arrays. The result is valid JSON.
//!
//! As bytes arrive, they are [`parse`]d to [`build`] a flat [`tree`]. When that grows large, and at the end, it is
//! [`prune`]d, with the help of a [`census`] of the values so far.

mod build;
mod census;
mod parse;
mod prune;
mod tree;

use parse::Parser;
use prune::Detail;

use super::{Document, Fed};
use crate::ceiling::Size;
use crate::marker::{self, Closing};
use crate::{Level, Options, Type};

pub(super) struct Json {
    parser: Parser,
    level: Level,
    /// The document has been written, so whatever follows is other text.
    is_written: bool,
}

impl Json {
    pub fn new(options: &Options) -> Json {
        Json { parser: Parser::new(options.keep.clone()), level: options.level, is_written: false }
    }

    /// The tokens that arrays and strings may take, and that keys may take before they are cut too.
    fn allowances(&self) -> (usize, usize) {
        match self.level {
            Level::Light => (20_000, 50_000),
            Level::Normal => (2_000, 12_000),
            Level::Hard => (500, 1_000),
        }
    }
}

impl Document for Json {
    fn content_type(&self) -> Type {
        Type::JSON
    }

    fn feed(&mut self, input: &[u8]) -> Fed {
        self.parser.feed(input).map_or(Fed::All, Fed::Foreign)
    }

    fn end(&mut self) -> Option<Vec<u8>> {
        (!self.parser.is_complete()).then(Vec::new)
    }

    fn is_certain(&self) -> bool {
        self.parser.builder.tree.nodes.len() > 2 || self.is_written
    }

    fn can_be_written(&self) -> bool {
        self.parser.is_complete() && !self.is_written
    }

    fn write(&mut self, room: Option<Size>, out: &mut Vec<u8>) -> Closing {
        if std::mem::replace(&mut self.is_written, true) {
            return Closing::default();
        }
        let is_complete = self.parser.is_complete();
        self.parser.builder.measure_open_containers();
        let (for_values, for_keys) = self.allowances();
        let mut text = Vec::new();
        let mut is_cut = true;
        // The first step keeps a share of each array, which means nothing once the middle of one is gone.
        for (step, &detail) in Detail::LADDER.iter().enumerate().skip(self.parser.builder.has_pruned.into()) {
            text.clear();
            is_cut = prune::pruned(&self.parser.builder.tree, &self.parser.builder.census, detail)
                .print(&mut text);
            text.push(b'\n');
            let tokens = if Detail::LADDER.get(step + 1).is_some_and(|next| next.keeps_all_keys()) {
                for_values
            } else {
                for_keys
            };
            if (Size { bytes: usize::MAX, tokens }).holds(&text) && room.is_none_or(|room| room.holds(&text))
            {
                break;
            }
        }
        if !is_complete {
            marker::write(&mut text, format_args!("the JSON breaks off here"));
            text.push(b'\n');
        }
        let fits = room.is_none_or(|room| room.holds(&text));
        out.extend_from_slice(if fits { &text } else { &[] });
        Closing { trimmed: is_cut || !fits || !is_complete, ..Closing::default() }
    }
}

/// Puts the closing marker inside the document at the end of `out`, as its last item.
pub(crate) fn insert_closing(marker: &[u8], out: &mut Vec<u8>) {
    let [.., before, closer, b'\n'] = out[..] else { return };
    out.truncate(out.len() - 2);
    out.extend((!matches!(before, b'{' | b'[')).then_some(b','));
    let end: &[u8] = if closer == b'}' { b"\":\"\"}\n" } else { b"\"]\n" };
    out.extend([b"\"", marker, end].concat());
}
