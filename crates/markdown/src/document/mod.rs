//! A parsed markdown file: its sections, passages and other parts, each with its place in the source.

pub(crate) mod category;
pub(crate) mod html;
mod inline;
mod parse;
pub(crate) mod passage;

use std::collections::HashSet;
use std::hash::Hash;
use std::ops::Range;

use self::passage::{Passage, Place, Sentence};

pub(crate) struct Document<'a> {
    pub source: &'a str,
    /// With its fences, and without the byte order mark. Empty if there is none.
    pub front_matter: Range<usize>,
    /// The first is the text before any heading, which may be empty.
    pub sections: Vec<Section>,
    pub passages: Vec<Passage>,
    /// In the order of their starts.
    pub nodes: Vec<Node>,
    /// What no edit may change (code, links, headings, tables): each one's offset and fingerprint.
    pub invariants: Vec<(usize, u64)>,
    /// The fingerprints of the words that are written in lower case somewhere.
    pub lower_case_words: HashSet<u64>,
    pub line_starts: Vec<usize>,
}

/// A heading outside any list or quote, and all up to the next one.
pub(crate) struct Section {
    pub range: Range<usize>,
    /// 0 for the text before any heading.
    pub level: usize,
    pub title: String,
    /// The index of the section that it is a part of. That of the first is 0, its own.
    pub parent: usize,
    /// Where the heading ends.
    pub body_start: usize,
}

pub(crate) struct Node {
    pub range: Range<usize>,
    pub kind: NodeKind,
}

pub(crate) enum NodeKind {
    CodeBlock(String),
    /// A code span or a formula.
    Code,
    HtmlBlock,
    InlineHtml,
    /// A thematic break outside any list or quote.
    Rule,
    Table,
    Cell,
    /// `**text**`, where that only decorates.
    Bold,
    HardBreak,
    /// A status image, with the link around it.
    Badge,
    /// With the label of its definition in lower case, unless it is inline.
    Link {
        target: String,
        label: Option<String>,
    },
    /// A link reference definition, with its label in lower case.
    Definition(String),
}

impl Document<'_> {
    pub fn add_node(&mut self, range: Range<usize>, kind: NodeKind) {
        self.nodes.push(Node { range, kind });
    }

    pub fn add_invariant(&mut self, offset: usize, value: impl Hash) {
        self.invariants.push((offset, fingerprint(value)));
    }

    /// The number of the line that holds `offset`, from 1.
    pub fn line_of(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset)
    }

    /// The line that holds `offset`, with its ending.
    pub fn line_at(&self, offset: usize) -> Range<usize> {
        let next = self.line_of(offset).max(1);
        self.line_starts[next - 1]..self.line_starts.get(next).copied().unwrap_or(self.source.len())
    }

    /// The whole lines that `range` touches.
    pub fn lines_around(&self, range: &Range<usize>) -> Range<usize> {
        self.line_at(range.start).start..self.line_at(range.end.saturating_sub(1).max(range.start)).end
    }

    pub fn is_blank(&self, range: Range<usize>) -> bool {
        self.source.get(range).is_some_and(|text| text.bytes().all(|byte| b" \t\r\n".contains(&byte)))
    }

    pub fn passages_in(&self, range: &Range<usize>) -> &[Passage] {
        starting_in(&self.passages, range, |passage| passage.range.start)
    }

    pub fn nodes_in(&self, range: &Range<usize>) -> &[Node] {
        starting_in(&self.nodes, range, |node| node.range.start)
    }

    pub fn invariants_in(&self, range: &Range<usize>) -> impl Iterator<Item = u64> {
        starting_in(&self.invariants, range, |invariant| invariant.0).iter().map(|invariant| invariant.1)
    }

    /// The labels of the definitions that the links in `range` use.
    pub fn labels_in(&self, range: &Range<usize>) -> HashSet<&str> {
        let labels = self.nodes_in(range).iter().filter_map(|node| match &node.kind {
            NodeKind::Link { label, .. } => label.as_deref(),
            _ => None,
        });
        labels.collect()
    }

    /// The sentences in `range`, other than those of headings.
    pub fn sentences_in(&self, range: &Range<usize>) -> impl Iterator<Item = Sentence<'_>> + use<'_> {
        let passages = self.passages_in(range).iter();
        passages.filter(|passage| passage.place != Place::Heading).flat_map(Passage::sentences)
    }

    /// The index of the section that holds `offset`.
    pub fn section_at(&self, offset: usize) -> usize {
        self.sections.partition_point(|section| section.range.start <= offset).saturating_sub(1)
    }

    /// The source range of a section with its subsections.
    pub fn subtree(&self, index: usize) -> Range<usize> {
        let Section { range, level, .. } = &self.sections[index];
        let next = self.sections[index + 1..].iter().find(|section| *level == 0 || section.level <= *level);
        range.start..next.map_or(self.source.len(), |section| section.range.start)
    }

    /// The value of a top-level key of the front matter, on one line, and its offset.
    pub fn metadata(&self, key: &str) -> Option<(usize, String)> {
        let mut offset = self.front_matter.start;
        let mut lines = self.source[self.front_matter.clone()].split_inclusive(['\n', '\r']);
        let first = lines.find_map(|line| {
            offset += line.len();
            let value = line.strip_prefix(key)?.trim_start().strip_prefix([':', '='])?;
            offset -= line.len();
            Some(value.trim().trim_start_matches(['>', '|', '-', '+']))
        })?;
        let continued = lines.take_while(|line| line.starts_with(char::is_whitespace));
        let words: Vec<_> = [first].into_iter().chain(continued).flat_map(str::split_whitespace).collect();
        Some((offset, words.join(" ").trim_matches(['"', '\'']).to_owned()))
    }
}

fn starting_in<'a, T>(items: &'a [T], range: &Range<usize>, start: impl Fn(&T) -> usize) -> &'a [T] {
    let before = |offset| items.partition_point(|item| start(item) < offset);
    &items[before(range.start)..before(range.end)]
}

/// The runs of letters and digits in `text`, in lower case, with one space between them.
pub(crate) fn simplified(text: &str) -> String {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ").to_lowercase()
}

/// `text` with one space for each run of white space.
pub(crate) fn on_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// A hash that is the same in every process.
pub(crate) fn fingerprint(value: impl std::hash::Hash) -> u64 {
    std::hash::BuildHasher::hash_one(&foldhash::quality::FixedState::default(), value)
}
