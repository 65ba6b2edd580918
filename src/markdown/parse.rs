//! Builds a [`Document`] from the events of the CommonMark parser.

use std::hash::Hash;
use std::ops::Range;

use pulldown_cmark::{BrokenLink, CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};

use super::document::{Document, Link, Node, NodeKind, Section, fingerprint, on_one_line};
use super::html::{self, Piece};
use super::passage::{Item, Passage, Place};

type Spanned<'a> = (Event<'a>, Range<usize>);

const EXTENSIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_MATH);

impl<'a> Document<'a> {
    pub fn parse(source: &'a str) -> Self {
        let start = source.len() - source.trim_start_matches('\u{feff}').len();
        let line_starts = line_starts(source, start);
        let front_matter = start..front_matter_end(source, &line_starts).unwrap_or(start);
        let body = front_matter.end;
        let shift = |range: Range<usize>| range.start + body..range.end + body;

        let mut undefined = Vec::new();
        let note_undefined = |link: BrokenLink| {
            if matches!(link.link_type, LinkType::Reference | LinkType::Collapsed) {
                let kind = NodeKind::UndefinedReference(link.reference.to_string());
                undefined.push(Node { range: shift(link.span), kind });
            }
            None
        };
        let text = as_meant(&source[body..]);
        let parser = Parser::new_with_broken_link_callback(&text, EXTENSIONS, Some(note_undefined));
        let definitions = parser.reference_definitions().iter().map(|(label, definition)| Node {
            range: shift(definition.span.clone()),
            kind: NodeKind::Definition(label.to_lowercase()),
        });
        let document = Document {
            source,
            sections: vec![Section {
                range: body..body,
                level: 0,
                parent: 0,
                title: String::new(),
                body_start: body,
            }],
            passages: Vec::new(),
            nodes: definitions.collect(),
            landmarks: vec![(0, fingerprint(&source[..body]))],
            lower_case_words: Default::default(),
            front_matter,
            line_starts,
        };
        let mut builder = Builder { document, containers: Vec::new(), inline: Vec::new(), leaf: None };
        parser.into_offset_iter().for_each(|(event, range)| builder.feed(event, shift(range)));
        builder.document.nodes.append(&mut undefined);
        builder.finish()
    }
}

/// The text for the parser, with every offset unchanged. The parser takes a lone carriage return for a line
/// ending only in some places, and no heading with the no-break space that some keyboards put after `#`.
fn as_meant(text: &str) -> String {
    let lines = text.split("\r\n").map(|line| line.replace('\r', "\n"));
    lines.collect::<Vec<_>>().join("\r\n").replace("#\u{a0}", "#  ")
}

fn line_starts(source: &str, first: usize) -> Vec<usize> {
    let bytes = source.as_bytes();
    let endings = memchr::memchr2_iter(b'\n', b'\r', bytes).filter(|&at| !bytes[at..].starts_with(b"\r\n"));
    [first].into_iter().chain(endings.map(|at| at + 1)).collect()
}

/// The parser's own front matter option would also match two rules in the middle of a file.
fn front_matter_end(source: &str, line_starts: &[usize]) -> Option<usize> {
    let ends = line_starts[1..].iter().copied().chain([source.len()]);
    let mut lines = line_starts.iter().zip(ends).map(|(&start, end)| (source[start..end].trim_end(), end));
    let (fence, _) =
        lines.find(|(line, _)| !line.is_empty()).filter(|(line, _)| ["---", "+++"].contains(line))?;
    lines.find(|(line, _)| *line == fence || *line == "...").map(|(_, end)| end)
}

enum Container {
    List {
        start: usize,
        is_numbered: bool,
        depth: usize,
    },
    Item(Item),
    /// A quote or a footnote, and whatever lies in one.
    Fixed,
}

/// The open block that holds text, unless that is a paragraph or a tight list item.
enum Leaf {
    Heading,
    Row,
    Code(String),
    Html(String),
}

struct Builder<'a, 'e> {
    document: Document<'a>,
    containers: Vec<Container>,
    leaf: Option<Leaf>,
    /// The inline events of the open passage.
    inline: Vec<Spanned<'e>>,
}

impl<'a, 'e> Builder<'a, 'e> {
    fn feed(&mut self, event: Event<'e>, range: Range<usize>) {
        match (event, &mut self.leaf) {
            (Event::Text(text) | Event::Html(text), Some(Leaf::Code(all) | Leaf::Html(all))) => {
                all.push_str(&text)
            }
            (Event::Start(Tag::TableCell), _) => self.node(range, NodeKind::Cell),
            (Event::End(TagEnd::TableCell), _) => {
                self.landmark(range.start, "cell");
                self.inline.push((Event::Text(" | ".into()), range.end..range.end));
            }
            (Event::Start(tag), _) if !is_inline(tag.to_end()) => self.open(tag, range),
            (Event::End(tag), _) if !is_inline(tag) => self.close(tag, range),
            (Event::Rule, _) => {
                self.end_passage();
                if self.containers.is_empty() {
                    self.node(range, NodeKind::Rule);
                }
            }
            (Event::TaskListMarker(is_done), _) => {
                self.landmark(range.start, is_done);
                if let Some(Container::Item(item)) = self.containers.last_mut() {
                    item.is_task = true;
                }
            }
            (event, _) => self.inline.push((event, range)),
        }
    }

    fn open(&mut self, tag: Tag, range: Range<usize>) {
        self.end_passage();
        match (tag, self.containers.last()) {
            (Tag::Heading { .. }, _) => self.leaf = Some(Leaf::Heading),
            (Tag::TableHead | Tag::TableRow, _) => self.leaf = Some(Leaf::Row),
            (Tag::Table(_), _) => self.node(range, NodeKind::Table),
            (Tag::HtmlBlock, _) => self.leaf = Some(Leaf::Html(String::new())),
            (Tag::CodeBlock(kind), _) => {
                if let CodeBlockKind::Fenced(info) = kind {
                    self.landmark(range.start, &*info);
                }
                self.leaf = Some(Leaf::Code(String::new()));
            }
            (Tag::List(first), parent @ (None | Some(Container::Item(_)))) => {
                let is_outermost = parent.is_none();
                let depth = if let Some(Container::Item(item)) = parent { item.depth + 1 } else { 0 };
                self.containers.push(Container::List {
                    start: range.start,
                    is_numbered: first.is_some(),
                    depth,
                });
                if is_outermost {
                    self.node(range, NodeKind::List);
                }
            }
            (Tag::Item, Some(&Container::List { start, is_numbered, depth })) => {
                self.containers.push(Container::Item(Item {
                    range,
                    list: start,
                    depth,
                    is_numbered,
                    is_task: false,
                }));
            }
            (Tag::List(_) | Tag::Item | Tag::BlockQuote(_) | Tag::FootnoteDefinition(_), _) => {
                self.landmark(range.start, "nested");
                self.containers.push(Container::Fixed);
            }
            _ => {}
        }
    }

    fn close(&mut self, tag: TagEnd, range: Range<usize>) {
        let title = self.end_passage().map(|passage| &passage.text);
        let title = title.filter(|_| matches!(tag, TagEnd::Heading(_))).map(|title| on_one_line(title));
        match (tag, self.leaf.take()) {
            (TagEnd::Heading(level), _) => {
                let (level, title) = (level as usize, title.unwrap_or_default());
                self.landmark(range.start, (level, &title));
                if self.containers.is_empty() {
                    let lines = self.document.lines_around(&range);
                    let sections = &mut self.document.sections;
                    let mut parent = sections.len() - 1;
                    while sections[parent].level >= level {
                        parent = sections[parent].parent;
                    }
                    sections.push(Section { body_start: lines.end, range: lines, level, parent, title });
                }
            }
            (_, Some(Leaf::Code(code))) => {
                self.landmark(range.start, &code);
                self.node(range, NodeKind::CodeBlock(code));
            }
            (_, Some(Leaf::Html(source))) => {
                let mut passage = Passage::new(range.clone(), Place::Fixed);
                html::content(&source).into_iter().for_each(|piece| push_html(&mut passage, piece));
                self.add(passage);
                self.node(range, NodeKind::HtmlBlock);
            }
            (TagEnd::List(_) | TagEnd::Item | TagEnd::BlockQuote(_) | TagEnd::FootnoteDefinition, _) => {
                self.containers.pop();
            }
            _ => {}
        }
    }

    fn end_passage(&mut self) -> Option<&Passage> {
        let events = std::mem::take(&mut self.inline);
        let range = self.start_of(&events.first()?.1)..events.last()?.1.end;
        let place = match (&self.leaf, self.containers.last()) {
            (Some(Leaf::Heading), _) => Place::Heading,
            (None, None) => Place::Paragraph,
            (None, Some(Container::Item(item))) => Place::Item(item.clone()),
            _ => Place::Fixed,
        };
        let mut passage = Passage::new(range, place);
        // The node of each open link, and `None` for each other open span.
        let mut open = Vec::new();
        let mut index = 0;
        while index < events.len() {
            let badge = badge_length(&events[index..]);
            if badge > 0 {
                self.node(
                    events[index].1.start..end_of(&events[index + badge - 1], self.document.source),
                    NodeKind::Badge,
                );
            } else {
                self.push_inline(&mut passage, &events, index, &mut open);
            }
            index += badge.max(1);
        }
        self.add(passage);
        self.document.passages.last()
    }

    fn push_inline(
        &mut self,
        passage: &mut Passage,
        events: &[Spanned],
        index: usize,
        open: &mut Vec<Option<usize>>,
    ) {
        let source = self.document.source;
        let (event, range) = events[index].clone();
        let is_outside = open.is_empty();
        match event {
            Event::Text(text) => {
                let is_literal = is_outside && source.get(range.clone()) == Some(&text);
                let is_entity = source.as_bytes().get(range.start) == Some(&b'&') && range.len() > text.len();
                if is_entity && !text.is_ascii() && !text.contains(char::is_whitespace) {
                    self.node(range.clone(), NodeKind::Entity(text.to_string()));
                }
                passage.push(&text, is_literal.then_some(range));
            }
            Event::Code(code) | Event::InlineMath(code) | Event::DisplayMath(code) => {
                passage.push_code(&code);
                self.node(range, NodeKind::Code);
            }
            Event::SoftBreak | Event::HardBreak => {
                let next = events.get(index + 1).map_or(range.end, |(_, next)| self.start_of(next));
                let range = range.start..next.max(range.end);
                passage.push("\n", is_outside.then(|| range.clone()));
                self.node(
                    range,
                    if event == Event::SoftBreak { NodeKind::SoftBreak } else { NodeKind::HardBreak },
                );
            }
            Event::InlineHtml(tag) => {
                html::pieces(&tag).for_each(|piece| push_html(passage, piece));
                self.node(range, NodeKind::InlineHtml);
            }
            Event::FootnoteReference(label) => {
                passage.links.push((passage.text.len().saturating_sub(1), format!("^{label}")))
            }
            Event::Start(
                Tag::Link { link_type, dest_url, title, id } | Tag::Image { link_type, dest_url, title, id },
            ) => {
                if !title.is_empty() {
                    self.landmark(range.start, &*title);
                }
                passage.links.push((passage.text.len(), dest_url.to_string()));
                let is_inline = matches!(link_type, LinkType::Inline | LinkType::Autolink | LinkType::Email);
                let label = (!is_inline).then(|| id.to_lowercase());
                let link =
                    Link { target: dest_url.to_string(), title: title.to_string(), label, text_end: 0 };
                open.push(Some(self.document.nodes.len()));
                self.node(range.start..end_of(&events[index], source), NodeKind::Link(Box::new(link)));
            }
            Event::End(TagEnd::Link | TagEnd::Image) => {
                let node = open.pop().flatten().and_then(|node| self.document.nodes.get_mut(node));
                if let Some(Node { kind: NodeKind::Link(link), .. }) = node {
                    link.text_end = events[index - 1].1.end;
                }
            }
            Event::Start(tag) => {
                open.push(None);
                match marker(source, &range, tag.to_end()) {
                    Marker::Decoration(width) => self.node(range, NodeKind::Emphasis(width)),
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
    fn start_of(&self, range: &Range<usize>) -> usize {
        range.start - usize::from(self.document.source.as_bytes()[..range.start].ends_with(b"\\"))
    }

    fn add(&mut self, mut passage: Passage) {
        passage.links.sort_by_key(|(offset, _)| *offset);
        passage.finish();
        for (_, target) in &passage.links {
            self.landmark(passage.range.start, target);
        }
        let words = passage.words().filter(|word| !word.is_code && word.text == word.lower);
        self.document.lower_case_words.extend(words.map(|word| fingerprint(word.text)));
        self.document.passages.push(passage);
    }

    fn node(&mut self, range: Range<usize>, kind: NodeKind) {
        self.document.nodes.push(Node { range, kind });
    }

    fn landmark(&mut self, offset: usize, value: impl Hash) {
        self.document.landmarks.push((offset, fingerprint(value)));
    }

    fn finish(self) -> Document<'a> {
        let mut document = self.document;
        document.nodes.sort_by_key(|node| node.range.start);
        let mut end = document.source.len();
        for section in document.sections.iter_mut().rev() {
            section.range.end = end;
            end = section.range.start;
        }
        // Landmarks stay in the order in which they were met, and are searched by offset.
        let mut latest = 0;
        for (offset, _) in &mut document.landmarks {
            latest = latest.max(*offset);
            *offset = latest;
        }
        document
    }
}

fn is_inline(tag: TagEnd) -> bool {
    matches!(tag, TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::Link | TagEnd::Image)
}

/// The range of `[text][]` leaves out its second pair of brackets.
fn end_of((_, range): &Spanned, source: &str) -> usize {
    let is_collapsed = source[..range.end].ends_with(']') && source[range.end..].starts_with("[]");
    range.end + if is_collapsed { 2 } else { 0 }
}

fn push_html(passage: &mut Passage, piece: Piece) {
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
