//! Formatting noise that changes nothing for any reader: spare blank lines and spaces.

use std::ops::Range;

use super::document::{Document, NodeKind};
use super::edit::Edits;
use super::passage::Place;

pub(super) fn tidy(document: &Document, scope: &Range<usize>, edits: &mut Edits) {
    let exact = exact_ranges(document, scope);
    let is_free = |range: &Range<usize>| {
        let next = exact.partition_point(|exact| exact.end <= range.start);
        exact.get(next).is_none_or(|exact| exact.start >= range.end)
    };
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
    for passage in document.passages_in(scope).iter().filter(|passage| passage.place == Place::Paragraph) {
        // Spaces in the middle of a line may align columns, so only those between sentences go.
        for (sentence, next) in passage.sentences().zip(passage.sentences().skip(1)) {
            let gap = passage.source_end(sentence.range().end).zip(passage.source_start(next.range().start));
            if let Some((start, end)) =
                gap.filter(|&(start, end)| document.source.get(start..end) == Some("  "))
            {
                edits.delete(start + 1..end);
            }
        }
    }
}

/// Cuts a thematic break that only underlines the end of a section.
pub(super) fn cut_closing_rule(document: &Document, scope: &Range<usize>, edits: &mut Edits) {
    let last = document.nodes_in(scope).last().filter(|node| matches!(node.kind, NodeKind::Rule));
    if let Some(rule) = last.filter(|rule| document.is_blank(rule.range.end..scope.end)) {
        edits.delete(document.lines_around(&rule.range));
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
