//! Finds the parts of a template that nobody filled in.

use super::document::{Document, NodeKind, simplified};
use super::lexicon::listed;
use super::passage::Sentence;
use super::{Finding, Problem};

/// Longer text in brackets is a remark.
const MAX_BYTES: usize = 80;

const OPENERS: &str = "todo tbd fixme insert your add describe enter fill replace placeholder";
const NOUNS: &str = "name date description title here placeholder goal owner summary hash";

pub(super) fn findings(document: &Document) -> Vec<Finding> {
    let sentences = document.passages.iter().flat_map(|passage| passage.sentences());
    let in_text = sentences.filter_map(|sentence| Some((sentence.offset(), first_in(sentence)?)));
    // `<project name>` parses as a tag.
    let tags =
        document.nodes.iter().filter(|node| matches!(node.kind, NodeKind::InlineHtml | NodeKind::HtmlBlock));
    let in_tags = tags.filter_map(|node| {
        let tag = document.source[node.range.clone()].lines().next()?.trim();
        let words = tag.strip_prefix('<')?.strip_suffix('>')?;
        let is_element =
            words.contains(['=', '/', '<', '!']) || listed("summary title description name goal", words);
        (!is_element && is_prompt(words)).then_some((node.range.start, tag))
    });
    let mut offset = document.front_matter.start;
    let in_front_matter =
        document.source[document.front_matter.clone()].split_inclusive('\n').filter_map(|line| {
            offset += line.len();
            let value = line.split_once(':')?.1.trim().trim_matches(['"', '\'']);
            (is_marker(value) || bracketed(value) == Some(value)).then_some((offset - line.len(), value))
        });
    let finding = |(offset, text)| {
        Finding::new(document, offset, Problem::Placeholder, format!("unfilled placeholder {text}"))
    };
    in_front_matter.chain(in_text).chain(in_tags).map(finding).collect()
}

/// The first placeholder outside code.
pub(super) fn first_in(sentence: Sentence<'_>) -> Option<&str> {
    let (text, start) = (sentence.text(), sentence.range().start);
    let mut openings =
        text.match_indices(['[', '{', '<']).filter(|(at, _)| !sentence.passage.is_in_code(start + at));
    // `Status: TODO` is filled in.
    let mut words = sentence
        .words()
        .filter(|word| !word.is_code && (sentence.field(), word.text) != (Some("status"), "TODO"));
    openings
        .find_map(|(at, _)| bracketed(&text[at..]))
        .or_else(|| words.find(|word| is_marker(word.text)).map(|word| word.text))
        .or_else(|| sentence.lower().starts_with("lorem ipsum").then(|| &text[..11]))
}

fn is_marker(word: &str) -> bool {
    matches!(word, "TODO" | "TBD" | "FIXME" | "XXX" | "PLACEHOLDER" | "CHANGEME")
}

/// The placeholder in brackets at the start of `text`.
fn bracketed(text: &str) -> Option<&str> {
    let (open, close) = [("{{", "}}"), ("[", "]"), ("{", "}"), ("<", ">")]
        .into_iter()
        .find(|(open, _)| text.starts_with(open))?;
    let end = text[..text.floor_char_boundary(MAX_BYTES)].find(close)?;
    let inner = text.get(open.len()..end)?;
    (open == "{{" || is_prompt(inner)).then(|| &text[..end + close.len()])
}

fn is_prompt(text: &str) -> bool {
    let words = simplified(text);
    let (first, last) =
        (words.split(' ').next().unwrap_or_default(), words.rsplit(' ').next().unwrap_or_default());
    let is_plain =
        text.chars().all(|c| c.is_alphanumeric() || " _-:.'".contains(c)) && !text.starts_with('.');
    is_plain && (listed(OPENERS, first) || listed(NOUNS, last) || words == "yyyy mm dd")
}
