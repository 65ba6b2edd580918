//! Formatting noise that changes nothing for any reader: spare blank lines and spaces.

use std::ops::Range;

use crate::document::{Document, NodeKind};
use crate::minify::edit::{Edits, is_outside};

pub(crate) fn tidy(document: &Document, scope: &Range<usize>, edits: &mut Edits) {
    let exact = exact_ranges(document, scope);
    let is_free = |range: &Range<usize>| is_outside(&exact, range);
    let mut start = scope.start;
    let mut follows_blank = start == document.line_starts[0];
    while start < scope.end {
        let line = document.line_at(start);
        let text = document.source[line.clone()].trim_end_matches(['\n', '\r']);
        let padding = line.start + text.trim_end_matches([' ', '\t']).len()..line.start + text.len();
        let is_blank = padding.start == line.start;
        if is_blank && (follows_blank || line.end == document.source.len()) && is_free(&line) {
            edits.delete(line.clone());
        } else if is_free(&padding) && !document.source[..padding.start].ends_with('\\') {
            edits.delete(padding);
        }
        (start, follows_blank) = (line.end, is_blank);
    }
}

/// The ranges in which white space counts, in order and without overlaps.
fn exact_ranges(document: &Document, scope: &Range<usize>) -> Vec<Range<usize>> {
    let mut ranges: Vec<Range<usize>> = Vec::new();
    for node in document.nodes_in(scope) {
        let range = match node.kind {
            NodeKind::CodeBlock(_) | NodeKind::HtmlBlock | NodeKind::Table => {
                document.lines_around(&node.range)
            }
            NodeKind::Code | NodeKind::InlineHtml | NodeKind::HardBreak => node.range.clone(),
            _ => continue,
        };
        match ranges.last_mut() {
            Some(last) if last.end >= range.start => last.end = last.end.max(range.end),
            _ => ranges.push(range),
        }
    }
    ranges
}
