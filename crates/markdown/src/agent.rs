//! The form for agents: the minified text without its presentation.

use std::collections::HashMap;
use std::ops::Range;

use super::category::{Category, classify, directive};
use super::document::{Document, Link, Node, NodeKind, Section};
use super::edit::{Edits, MAX_ROUNDS, settle};
use super::html::{self, Tag};
use super::minify::{Role, smaller};
use super::passage::{MAX_FIELD_BYTES, Passage, Place};
use super::spacing;

/// `text` minified, and without padding, emphasis, badges, rules and comments. It is never larger.
pub fn for_agent(text: &str) -> String {
    let mut current = text.to_owned();
    // Stripping can lay bare more to minify, such as a phrase that emphasis had split.
    for _ in 0..MAX_ROUNDS {
        let minified =
            smaller(&Document::parse(&current), Role::Standalone).unwrap_or_else(|| current.clone());
        let stripped = settle(&Document::parse(&minified), plan);
        let next = stripped.filter(|stripped| stripped.len() <= minified.len()).unwrap_or(minified);
        if next == current {
            return next;
        }
        current = next;
    }
    text.to_owned()
}

fn plan(document: &Document) -> Vec<Edits> {
    let mut uses = HashMap::<&str, usize>::new();
    for node in &document.nodes {
        if let NodeKind::Link(link) = &node.kind {
            *uses.entry(link.label.as_deref().unwrap_or_default()).or_default() += 1;
        }
    }
    let sections = document.sections.iter().zip(classify(document, Category::ReferenceDocs));
    let free =
        sections.filter(|(_, verdict)| !(verdict.is_chosen && verdict.category == Category::ProtocolCanon));
    let plans = free.map(|(section, _)| {
        let mut edits = Edits::within(section.range.clone());
        for passage in document.passages_in(&section.range) {
            strip_passage(document, passage, &mut edits);
        }
        for node in document.nodes_in(&section.range) {
            strip_node(document, node, &uses, &mut edits);
        }
        shorten_heading(document, section, &mut edits);
        if document.source[section.range.end..].starts_with('#') {
            close_up(document, section.range.end, &mut edits);
        }
        spacing::tidy(document, &section.range, &mut edits);
        edits
    });
    plans.collect()
}

fn strip_node(document: &Document, node: &Node, uses: &HashMap<&str, usize>, edits: &mut Edits) {
    let Range { start, end } = node.range;
    let source = &document.source[start..end];
    match &node.kind {
        // Without it, a second pass would put the section in another category.
        _ if directive(document, node).is_some() => {}
        NodeKind::Emphasis(width) => {
            edits.delete(start..start + width);
            edits.delete(end - width..end);
        }
        NodeKind::Badge => delete_inline(document, start..end, edits),
        NodeKind::InlineHtml if is_comment(document, node) => delete_inline(document, start..end, edits),
        NodeKind::InlineHtml if Tag(source).is(html::EMPHASIS_TAGS) => edits.delete(start..end),
        NodeKind::InlineHtml => edits.replace(start..end, &Tag(source).bare()),
        NodeKind::Rule => edits.replace(document.lines_around(&node.range), line_ending(document, start)),
        NodeKind::List => outdent(document, node, edits),
        NodeKind::CodeBlock(_)
            if source.starts_with(['`', '~']) && document.line_at(start).start == start =>
        {
            close_up(document, start, edits);
        }
        NodeKind::Entity(text) => edits.replace(start..end, text),
        NodeKind::HtmlBlock => strip_html(document, node, edits),
        NodeKind::Table => shorten_delimiter_row(document, node, edits),
        NodeKind::Cell => {
            let text = source.trim_matches([' ', '\t']);
            edits.delete(start..end - source.trim_start_matches([' ', '\t']).len());
            if !text.ends_with('\\') {
                edits.delete(start + source.trim_end_matches([' ', '\t']).len()..end);
            }
        }
        NodeKind::Link(link) => shorten_link(document, node, link, uses, edits),
        NodeKind::Definition(label) if !uses.contains_key(label.as_str()) => {
            let lines = document.lines_around(&node.range);
            if document.is_blank(lines.start..start) {
                edits.delete(lines);
            }
        }
        _ => {}
    }
}

fn is_comment(document: &Document, node: &Node) -> bool {
    matches!(node.kind, NodeKind::InlineHtml) && document.source[node.range.clone()].starts_with("<!--")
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

/// Joins wrapped lines, and takes the padding from around a bullet.
fn strip_passage(document: &Document, passage: &Passage, edits: &mut Edits) {
    let pairs = passage.sentences().zip(passage.sentences().skip(1));
    let apart = pairs.filter(|(previous, next)| next.field().is_some() || !previous.has_full_stop());
    let mut starts = apart.map(|(_, next)| next.offset()).peekable();
    let nodes = document.nodes_in(&passage.range);
    // A badge or a comment may take its whole line with it, so lines are joined once they have gone.
    let is_settled =
        !nodes.iter().any(|node| matches!(node.kind, NodeKind::Badge) || is_comment(document, node));
    let breaks = nodes.iter().filter(|node| is_settled && matches!(node.kind, NodeKind::SoftBreak));
    for Node { range, .. } in breaks {
        // A short line was ended on purpose, and a field or an import needs its own.
        let line = document.source[document.line_at(range.start)].trim();
        let is_wrapped = line.len() > MAX_FIELD_BYTES && !line.starts_with(['@', '|']);
        while starts.next_if(|&start| start < range.end).is_some() {}
        let is_text = !document.source[range.end..].starts_with(['@', '|', ':', '<', '!']);
        if is_wrapped && is_text && starts.peek() != Some(&range.end) && passage.place != Place::Heading {
            edits.replace(range.clone(), " ");
        }
    }
    if let Place::Item(item) = &passage.place {
        let prefix = &document.source[document.line_at(passage.range.start).start..passage.range.start];
        if item.range.start > item.list && !prefix.trim().is_empty() {
            close_up(document, passage.range.start, edits);
        }
        let padding = prefix.len() - prefix.trim_end().len();
        if padding > 1 && padding < prefix.len() && document.is_blank(passage.range.end..item.range.end) {
            edits.replace(passage.range.start - padding..passage.range.start, " ");
        }
    }
}

/// Writes the heading with `#` and nothing after its text, and drops the blank line under it.
fn shorten_heading(document: &Document, section: &Section, edits: &mut Edits) {
    let heading = section.range.start..section.body_start;
    let [title] = document.passages_in(&heading) else { return };
    if title.text.contains('\n') || document.source[..title.range.end].ends_with('#') {
        return;
    }
    edits.replace(heading.start..title.range.start, &("#".repeat(section.level) + " "));
    edits.replace(title.range.end..heading.end, line_ending(document, heading.end - 1));
    let next = document.line_at(heading.end);
    if next.start == heading.end && document.is_blank(next.clone()) {
        edits.delete(next);
    }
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

/// Writes a target that is used once in place, so that its definition can go, and a URL once instead of twice.
fn shorten_link(
    document: &Document,
    node: &Node,
    link: &Link,
    uses: &HashMap<&str, usize>,
    edits: &mut Edits,
) {
    let is_plain = |c: char| c.is_ascii_graphic() && !"()<>\\|".contains(c);
    let tail = link.text_end..node.range.end;
    let is_simple = link.title.is_empty() && !link.target.is_empty() && link.target.chars().all(is_plain);
    if !is_simple || !document.source.get(tail.clone()).is_some_and(|tail| tail.starts_with(']')) {
        return;
    }
    let text = document.source[node.range.start..tail.start].strip_prefix('[');
    if text == Some(&link.target) && link.target.starts_with("http") && link.target.contains("://") {
        edits.replace(node.range.clone(), &format!("<{}>", link.target));
    } else if link.label.as_deref().is_some_and(|label| uses.get(label) == Some(&1)) {
        edits.replace(tail, &format!("]({})", link.target));
    }
}

fn strip_html(document: &Document, block: &Node, edits: &mut Edits) {
    let lines = document.lines_around(&block.range);
    let Some(bare) = html::without_layout(&document.source[lines.clone()]) else { return };
    let (indent, ending) =
        (&document.source[lines.start..block.range.start], line_ending(document, lines.start));
    if indent.trim().is_empty() {
        let kept = bare.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty());
        let kept: String = kept.flat_map(|line| [indent, line, ending]).collect();
        edits.replace(lines, if kept.is_empty() { ending } else { &kept });
    }
}

/// Moves a list that is indented as a whole to the margin.
fn outdent(document: &Document, list: &Node, edits: &mut Edits) {
    let lines = document.lines_around(&list.range);
    let indent_of = |line: &str| line.len() - line.trim_start_matches(' ').len();
    let texts = document.source[lines.clone()].split_inclusive(['\n', '\r']);
    let indent = texts.clone().filter(|line| !line.trim().is_empty()).map(indent_of).min().unwrap_or(0);
    let mut start = lines.start;
    for line in texts {
        edits.delete(start..start + indent.min(indent_of(line)));
        start += line.len();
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
