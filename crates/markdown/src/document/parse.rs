//! Builds a [`Document`] from the events of the CommonMark parser.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use crate::document::html;
use crate::document::inline::{self, Spanned, push_html};
use crate::document::passage::{Item, Passage, Place};
use crate::document::{Document, Node, NodeKind, Section, fingerprint, on_one_line};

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

        let text = as_meant(&source[body..]);
        let parser = Parser::new_ext(&text, EXTENSIONS);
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
            invariants: vec![(0, fingerprint(&source[..body]))],
            lower_case_words: Default::default(),
            front_matter,
            line_starts,
        };
        let mut builder = Builder { document, containers: Vec::new(), inline: Vec::new(), leaf: None };
        parser.into_offset_iter().for_each(|(event, range)| builder.feed(event, shift(range)));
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
    let (first, _) = lines.find(|(line, _)| !line.is_empty())?;
    // Some tools name the language: `---toml`.
    let fence =
        Some(first.trim_end_matches(char::is_alphabetic)).filter(|fence| ["---", "+++"].contains(fence))?;
    let mut in_string = false;
    let closing = lines.clone().find(|(line, _)| {
        in_string ^=
            fence == "+++" && (line.matches("\"\"\"").count() + line.matches("'''").count()) % 2 == 1;
        *line == fence && !in_string
    });
    closing.or_else(|| lines.find(|(line, _)| fence == "---" && *line == "...")).map(|(_, end)| end)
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
            (Event::Start(Tag::TableCell), _) => self.document.add_node(range, NodeKind::Cell),
            (Event::End(TagEnd::TableCell), _) => {
                self.document.add_invariant(range.start, "cell");
                self.inline.push((Event::Text(" | ".into()), range.end..range.end));
            }
            (Event::Start(tag), _) if !is_inline(tag.to_end()) => self.open(tag, range),
            (Event::End(tag), _) if !is_inline(tag) => self.close(tag, range),
            (Event::Rule, _) => {
                self.end_passage();
                if self.containers.is_empty() {
                    self.document.add_node(range, NodeKind::Rule);
                }
            }
            (Event::TaskListMarker(is_done), _) => {
                self.document.add_invariant(range.start, is_done);
                if let Some(Container::Item(item)) = self.containers.last_mut() {
                    (item.is_task, item.is_done) = (true, is_done);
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
            (Tag::Table(_), _) => self.document.add_node(range, NodeKind::Table),
            (Tag::HtmlBlock, _) => self.leaf = Some(Leaf::Html(String::new())),
            (Tag::CodeBlock(kind), _) => {
                if let CodeBlockKind::Fenced(info) = kind {
                    self.document.add_invariant(range.start, &*info);
                }
                self.leaf = Some(Leaf::Code(String::new()));
            }
            (Tag::List(first), parent @ (None | Some(Container::Item(_)))) => {
                let depth = if let Some(Container::Item(item)) = parent { item.depth + 1 } else { 0 };
                self.containers.push(Container::List {
                    start: range.start,
                    is_numbered: first.is_some(),
                    depth,
                });
            }
            (Tag::Item, Some(&Container::List { start, is_numbered, depth })) => {
                self.containers.push(Container::Item(Item {
                    range,
                    list: start,
                    depth,
                    is_numbered,
                    is_task: false,
                    is_done: false,
                }));
            }
            (Tag::List(_) | Tag::Item | Tag::BlockQuote(_) | Tag::FootnoteDefinition(_), _) => {
                self.document.add_invariant(range.start, "nested");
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
                self.document.add_invariant(range.start, (level, &title, self.containers.is_empty()));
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
                self.document.add_invariant(range.start, &code);
                self.document.add_node(range, NodeKind::CodeBlock(code));
            }
            (_, Some(Leaf::Html(source))) => {
                let mut passage = Passage::new(range.clone(), Place::Fixed);
                html::content(&source).into_iter().for_each(|piece| push_html(&mut passage, piece));
                self.add(passage);
                self.document.add_node(range, NodeKind::HtmlBlock);
            }
            (TagEnd::List(_) | TagEnd::Item | TagEnd::BlockQuote(_) | TagEnd::FootnoteDefinition, _) => {
                self.containers.pop();
            }
            _ => {}
        }
    }

    fn end_passage(&mut self) -> Option<&Passage> {
        let events = std::mem::take(&mut self.inline);
        let place = match (&self.leaf, self.containers.last()) {
            (Some(Leaf::Heading), _) => Place::Heading,
            (None, None) => Place::Paragraph,
            (None, Some(Container::Item(item))) => Place::Item(item.clone()),
            _ => Place::Fixed,
        };
        let passage = inline::passage(&mut self.document, &events, place)?;
        self.add(passage);
        self.document.passages.last()
    }

    fn add(&mut self, mut passage: Passage) {
        passage.links.sort_by_key(|(offset, _)| *offset);
        passage.finish();
        for (_, target) in &passage.links {
            self.document.add_invariant(passage.range.start, target);
        }
        let words = passage.words().filter(|word| !word.is_code && word.text == word.lower);
        self.document.lower_case_words.extend(words.map(|word| fingerprint(word.text)));
        self.document.passages.push(passage);
    }

    fn finish(self) -> Document<'a> {
        let mut document = self.document;
        document.nodes.sort_by_key(|node| node.range.start);
        let mut end = document.source.len();
        for section in document.sections.iter_mut().rev() {
            section.range.end = end;
            end = section.range.start;
        }
        // Invariants stay in the order in which they were met, and are searched by offset.
        let mut latest = 0;
        for (offset, _) in &mut document.invariants {
            latest = latest.max(*offset);
            *offset = latest;
        }
        document
    }
}

fn is_inline(tag: TagEnd) -> bool {
    matches!(tag, TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::Link | TagEnd::Image)
}
