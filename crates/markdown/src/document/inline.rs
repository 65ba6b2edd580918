//! Turns a run of inline events into a [`Passage`], and notes its links, emphasis and badges.

use std::ops::Range;

use pulldown_cmark::{Event, LinkType, Tag, TagEnd};

use crate::document::html::{self, Piece};
use crate::document::passage::{Passage, Place};
use crate::document::{Document, NodeKind};

pub(crate) type Spanned<'a> = (Event<'a>, Range<usize>);

/// `None` if there are no events.
pub(crate) fn passage(document: &mut Document, events: &[Spanned], place: Place) -> Option<Passage> {
    let source = document.source;
    let mut passage =
        Passage::new(start_of(&events.first()?.1, source)..end_of(events.last()?, source), place);
    let mut open_spans = 0;
    let mut index = 0;
    while index < events.len() {
        let badge = badge_length(&events[index..]);
        if badge > 0 {
            document
                .add_node(events[index].1.start..end_of(&events[index + badge - 1], source), NodeKind::Badge);
        } else {
            push_inline(document, &mut passage, events, index, &mut open_spans);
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
    open_spans: &mut usize,
) {
    let source = document.source;
    let (event, range) = events[index].clone();
    let is_outside = *open_spans == 0;
    match event {
        Event::Text(text) => {
            let is_literal = is_outside && source.get(range.clone()) == Some(&text);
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
            if event == Event::HardBreak {
                document.add_node(range, NodeKind::HardBreak);
            }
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
                document.add_invariant(range.start, &*title);
            }
            passage.links.push((passage.text.len(), dest_url.to_string()));
            let is_inline = matches!(link_type, LinkType::Inline | LinkType::Autolink | LinkType::Email);
            let label = (!is_inline).then(|| id.to_lowercase());
            let kind = NodeKind::Link { target: dest_url.to_string(), label };
            document.add_node(range.start..end_of(&events[index], source), kind);
            *open_spans += 1;
        }
        Event::End(TagEnd::Link | TagEnd::Image) => *open_spans -= 1,
        Event::Start(tag) => {
            *open_spans += 1;
            match literal_marker(source, &range, tag.to_end()) {
                Some(text) => passage.push(text, None),
                // Other markers cost little, and may be part of a name or a glob after all.
                None if tag == Tag::Strong && source[range.start..].starts_with('*') => {
                    document.add_node(range, NodeKind::Bold)
                }
                None => {}
            }
        }
        Event::End(tag) => {
            *open_spans -= 1;
            passage.push(literal_marker(source, &range, tag).unwrap_or_default(), None);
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

pub(crate) fn push_html(passage: &mut Passage, piece: Piece) {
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

/// The marker of a strike, or of what only parses as emphasis: `__DEV__`, `2*3*4`, `*.log and tmp.*`.
fn literal_marker<'a>(source: &'a str, range: &Range<usize>, tag: TagEnd) -> Option<&'a str> {
    let span = &source[range.clone()];
    let is_joined = |c: char| c.is_alphanumeric() || c == '/';
    let inner = span.trim_matches('*');
    let is_name = span.starts_with("__") && !span.contains(' ');
    let is_glob = span.starts_with('*') && (inner.starts_with(['.', '/', '_']) || inner.ends_with('/'));
    let is_inside_word =
        source[..range.start].ends_with(is_joined) || source[range.end..].starts_with(is_joined);
    let marker = span.get(..if tag == TagEnd::Strong { 2 } else { 1 });
    marker.filter(|_| tag == TagEnd::Strikethrough || is_name || is_glob || is_inside_word)
}
