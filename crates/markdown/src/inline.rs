//! Turns a run of inline events into a [`Passage`], and notes its links, emphasis and badges.

use std::ops::Range;

use pulldown_cmark::{Event, LinkType, Tag, TagEnd};

use super::document::{Document, Link, Node, NodeKind};
use super::html::{self, Piece};
use super::passage::{Passage, Place};

pub(super) type Spanned<'a> = (Event<'a>, Range<usize>);

/// `None` if there are no events.
pub(super) fn passage(document: &mut Document, events: &[Spanned], place: Place) -> Option<Passage> {
    let source = document.source;
    let mut passage =
        Passage::new(start_of(&events.first()?.1, source)..end_of(events.last()?, source), place);
    // The node of each open link, and `None` for each other open span.
    let mut open = Vec::new();
    let mut index = 0;
    while index < events.len() {
        let badge = badge_length(&events[index..]);
        if badge > 0 {
            document
                .add_node(events[index].1.start..end_of(&events[index + badge - 1], source), NodeKind::Badge);
        } else {
            push_inline(document, &mut passage, events, index, &mut open);
        }
        index += badge.max(1);
    }
    Some(passage)
}

fn push_inline(
    document: &mut Document,
    passage: &mut Passage,
    events: &[Spanned],
    index: usize,
    open: &mut Vec<Option<usize>>,
) {
    let source = document.source;
    let (event, range) = events[index].clone();
    let is_outside = open.is_empty();
    match event {
        Event::Text(text) => {
            let is_literal = is_outside && source.get(range.clone()) == Some(&text);
            let is_entity = source.as_bytes().get(range.start) == Some(&b'&') && range.len() > text.len();
            if is_entity && !text.is_ascii() && !text.contains(char::is_whitespace) {
                document.add_node(range.clone(), NodeKind::Entity(text.to_string()));
            }
            passage.push(&text, is_literal.then_some(range));
        }
        Event::Code(code) | Event::InlineMath(code) | Event::DisplayMath(code) => {
            passage.push_code(&code);
            document.add_node(range, NodeKind::Code);
        }
        Event::SoftBreak | Event::HardBreak => {
            let next = events.get(index + 1).map_or(range.end, |(_, next)| start_of(next, source));
            let range = range.start..next.max(range.end);
            passage.push("\n", is_outside.then(|| range.clone()));
            document.add_node(
                range,
                if event == Event::SoftBreak { NodeKind::SoftBreak } else { NodeKind::HardBreak },
            );
        }
        Event::InlineHtml(tag) => {
            html::pieces(&tag).for_each(|piece| push_html(passage, piece));
            document.add_node(range, NodeKind::InlineHtml);
        }
        Event::FootnoteReference(label) => {
            passage.links.push((passage.text.len().saturating_sub(1), format!("^{label}")))
        }
        Event::Start(
            Tag::Link { link_type, dest_url, title, id } | Tag::Image { link_type, dest_url, title, id },
        ) => {
            if !title.is_empty() {
                document.add_landmark(range.start, &*title);
            }
            passage.links.push((passage.text.len(), dest_url.to_string()));
            let is_inline = matches!(link_type, LinkType::Inline | LinkType::Autolink | LinkType::Email);
            let label = (!is_inline).then(|| id.to_lowercase());
            let link = Link { target: dest_url.to_string(), title: title.to_string(), label, text_end: 0 };
            open.push(Some(document.nodes.len()));
            document.add_node(range.start..end_of(&events[index], source), NodeKind::Link(Box::new(link)));
        }
        Event::End(TagEnd::Link | TagEnd::Image) => {
            let node = open.pop().flatten().and_then(|node| document.nodes.get_mut(node));
            if let Some(Node { kind: NodeKind::Link(link), .. }) = node {
                link.text_end = events[index - 1].1.end;
            }
        }
        Event::Start(tag) => {
            open.push(None);
            match marker(source, &range, tag.to_end()) {
                Marker::Decoration(width) => document.add_node(range, NodeKind::Emphasis(width)),
                Marker::Text(text) => passage.push(text, None),
            }
        }
        Event::End(tag) => {
            open.pop();
            if let Marker::Text(text) = marker(source, &range, tag) {
                passage.push(text, None);
            }
        }
        _ => {}
    }
}

/// The range of an escaped character leaves out its backslash.
fn start_of(range: &Range<usize>, source: &str) -> usize {
    range.start - usize::from(source.as_bytes()[..range.start].ends_with(b"\\"))
}

/// The range of `[text][]` leaves out its second pair of brackets.
fn end_of((event, range): &Spanned, source: &str) -> usize {
    let is_link = matches!(
        event,
        Event::Start(Tag::Link { .. } | Tag::Image { .. }) | Event::End(TagEnd::Link | TagEnd::Image)
    );
    let is_collapsed = is_link && source[..range.end].ends_with(']') && source[range.end..].starts_with("[]");
    range.end + if is_collapsed { 2 } else { 0 }
}

pub(super) fn push_html(passage: &mut Passage, piece: Piece) {
    match piece {
        Piece::Text(text) => passage.push(&text.replace("&nbsp;", " ").replace(['\n', '\r'], " "), None),
        Piece::Tag(tag) if !tag.is_badge() => {
            passage.links.extend(tag.target().map(|target| (passage.text.len(), target.to_owned())));
            if !tag.is("a b i em strong code kbd span sub sup") {
                passage.push(" ", None);
            }
        }
        _ => {}
    }
}

/// How many of `events` make up a badge, with the link around it. 0 if none starts here.
fn badge_length(events: &[Spanned]) -> usize {
    let tag_at = |index: usize| match events.get(index) {
        Some((Event::InlineHtml(tag), _)) => Some(html::Tag(tag)),
        _ => None,
    };
    let image_at = |index: usize| match events.get(index) {
        Some((Event::Start(Tag::Image { dest_url, .. }), _)) if html::is_badge(dest_url) => {
            let inner =
                events[index + 1..].iter().take_while(|(event, _)| matches!(event, Event::Text(_))).count();
            let is_closed = matches!(events.get(index + 1 + inner), Some((Event::End(TagEnd::Image), _)));
            if is_closed { inner + 2 } else { 0 }
        }
        _ => usize::from(tag_at(index).is_some_and(html::Tag::is_badge)),
    };
    let is_anchor =
        |index, is_closing| tag_at(index).is_some_and(|tag| tag.is("a") && tag.is_closing() == is_closing);
    if !matches!(events[0].0, Event::Start(Tag::Link { .. })) && !is_anchor(0, false) {
        return image_at(0);
    }
    let end = 1 + image_at(1);
    let is_closed = matches!(events.get(end), Some((Event::End(TagEnd::Link), _))) || is_anchor(end, true);
    if end > 1 && is_closed { end + 1 } else { 0 }
}

enum Marker<'a> {
    Decoration(usize),
    /// A strike, or what only parses as emphasis: `__init__`, `2*3*4`, `src/**/tests/**/x`.
    Text(&'a str),
}

fn marker<'a>(source: &'a str, range: &Range<usize>, tag: TagEnd) -> Marker<'a> {
    let width = if tag == TagEnd::Strong { 2 } else { 1 };
    let span = &source[range.clone()];
    let stands_apart = |c: Option<char>| c.is_none_or(|c| !c.is_alphanumeric() && c != '/');
    let is_identifier =
        span.starts_with("__") && span.bytes().all(|byte| byte == b'_' || byte.is_ascii_lowercase());
    let is_decoration = tag != TagEnd::Strikethrough
        && !is_identifier
        && stands_apart(source[..range.start].chars().next_back())
        && stands_apart(source[range.end..].chars().next());
    if is_decoration {
        Marker::Decoration(width)
    } else {
        Marker::Text(span.get(..width).unwrap_or_default())
    }
}
