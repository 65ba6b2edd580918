//! The form for agents: the minified text without its presentation.

use std::collections::HashSet;
use std::ops::Range;

use crate::document::category::{Category, classify, directive};
use crate::document::html;
use crate::document::passage::Place;
use crate::document::{Document, Node, NodeKind};
use crate::minify::apply::{MAX_ROUNDS, apply};
use crate::minify::edit::Edits;
use crate::minify::spacing;
use crate::minify::{Role, smaller};

/// `text` minified, and without padding, bold type, badges, rules and comments. It is never larger.
pub fn for_agent(text: &str) -> String {
    let mut current = text.to_owned();
    // Stripping can lay bare more to minify, such as a phrase that bold type had split.
    for _ in 0..MAX_ROUNDS {
        let minified =
            smaller(&Document::parse(&current), Role::Standalone).unwrap_or_else(|| current.clone());
        let next = apply(&Document::parse(&minified), Category::ReferenceDocs, plan).unwrap_or(minified);
        if next == current {
            return next;
        }
        current = next;
    }
    text.to_owned()
}

fn plan(document: &Document) -> Vec<Edits> {
    let used = document.labels_in(&(0..usize::MAX));
    let sections = document.sections.iter().zip(classify(document, Category::ReferenceDocs));
    let free = sections
        .filter(|(_, assignment)| !(assignment.is_chosen && assignment.category == Category::ProtocolCanon));
    let plans = free.map(|(section, _)| {
        let mut edits = Edits::within(section.range.clone());
        for passage in document.passages_in(&section.range) {
            let prefix = document.line_at(passage.range.start).start..passage.range.start;
            if matches!(&passage.place, Place::Item(item) if item.range.start > item.list)
                && !document.source[prefix].trim().is_empty()
            {
                close_up(document, passage.range.start, &mut edits);
            }
        }
        for node in document.nodes_in(&section.range) {
            strip_node(document, node, &used, &mut edits);
        }
        let below_heading = document.line_at(section.body_start);
        if section.level > 0 && document.is_blank(below_heading.clone()) {
            edits.delete(below_heading);
        }
        if document.source[section.range.end..].starts_with('#') {
            close_up(document, section.range.end, &mut edits);
        }
        spacing::tidy(document, &section.range, &mut edits);
        edits
    });
    plans.collect()
}

fn strip_node(document: &Document, node: &Node, used: &HashSet<&str>, edits: &mut Edits) {
    let Range { start, end } = node.range;
    let source = &document.source[start..end];
    match &node.kind {
        // Without it, a second pass would put the section in another category.
        _ if directive(document, node).is_some() => {}
        NodeKind::Bold => {
            edits.delete(start..start + 2);
            edits.delete(end - 2..end);
        }
        NodeKind::Badge => delete_inline(document, start..end, edits),
        NodeKind::InlineHtml if html::is_idle_comment(source) => delete_inline(document, start..end, edits),
        NodeKind::Rule => edits.replace(document.lines_around(&node.range), line_ending(document, start)),
        NodeKind::CodeBlock(_)
            if source.starts_with(['`', '~']) && document.line_at(start).start == start =>
        {
            close_up(document, start, edits);
        }
        NodeKind::HtmlBlock => strip_html(document, node, edits),
        NodeKind::Table => shorten_delimiter_row(document, node, edits),
        NodeKind::Cell => {
            let text = source.trim_matches([' ', '\t']);
            edits.delete(start..end - source.trim_start_matches([' ', '\t']).len());
            if !text.ends_with('\\') {
                edits.delete(start + source.trim_end_matches([' ', '\t']).len()..end);
            }
        }
        NodeKind::Definition(label) if !used.contains(label.as_str()) => {
            let lines = document.lines_around(&node.range);
            if document.is_blank(lines.start..start) {
                edits.delete(lines);
            }
        }
        _ => {}
    }
}

fn line_ending<'a>(document: &Document<'a>, offset: usize) -> &'a str {
    let line = &document.source[document.line_at(offset)];
    &line[line.trim_end_matches(['\n', '\r']).len()..]
}

/// Deletes a span with the space after it, or its lines if it has them to itself.
fn delete_inline(document: &Document, span: Range<usize>, edits: &mut Edits) {
    let lines = document.lines_around(&span);
    if document.is_blank(lines.start..span.start) && document.is_blank(span.end..lines.end) {
        return edits.delete(lines);
    }
    let follows_space = span.start == lines.start || document.source[..span.start].ends_with(' ');
    edits.delete(
        span.start..span.end + usize::from(follows_space && document.source[span.end..].starts_with(' ')),
    );
}

fn shorten_delimiter_row(document: &Document, table: &Node, edits: &mut Edits) {
    let line = document.line_at(document.line_at(table.range.start).end);
    let row = document.source[line.clone()].trim_end();
    let cells = row.trim_start_matches([' ', '\t', '>']);
    let columns = cells.split('|').filter(|cell| cell.contains('-')).count();
    let short = "|-".repeat(columns) + "|";
    if short.len() < cells.len() {
        edits.replace(line.start + row.len() - cells.len()..line.start + row.len(), &short);
    }
}

fn strip_html(document: &Document, block: &Node, edits: &mut Edits) {
    let lines = document.lines_around(&block.range);
    let kept = html::without_layout(&document.source[lines.clone()]);
    if let Some(kept) = kept.filter(|_| document.is_blank(lines.start..block.range.start)) {
        edits
            .replace(lines.clone(), if kept.is_empty() { line_ending(document, lines.start) } else { &kept });
    }
}

/// Drops the blank line before a block that needs none: a heading, a fence, or an item after another.
fn close_up(document: &Document, block_start: usize, edits: &mut Edits) {
    let Some(blank) = document.line_at(block_start).start.checked_sub(1).map(|end| document.line_at(end))
    else {
        return;
    };
    // HTML lasts until a blank line.
    let previous = document.nodes_in(&(0..blank.start)).last();
    let follows_html = previous
        .is_some_and(|node| matches!(node.kind, NodeKind::HtmlBlock) && node.range.end >= blank.start);
    if document.is_blank(blank.clone()) && !follows_html {
        edits.delete(blank);
    }
}
