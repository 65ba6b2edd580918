//! The first stage: bytes in, lines out.

mod escapes;
mod garbled;
mod huge;
mod prefix;
mod prompt;
mod reader;
mod scan;
mod split;
mod stamp;

pub(crate) use escapes::{BOM, after_colours, uncoloured};
pub(crate) use reader::{Line, Reader};
pub(crate) use scan::{RawLine, RawLines, line_ends, plain_line_ends};
pub(crate) use split::{Block, Splitter};
pub(crate) use stamp::without_stamp;
