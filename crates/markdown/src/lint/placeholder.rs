//! Finds the parts of a template that nobody filled in.

use crate::document::passage::{Place, Sentence};
use crate::document::{Document, simplified};
use crate::lexicon::listed;
use crate::lint::finding::{Finding, Problem};

/// Longer text in brackets is a remark.
const MAX_BYTES: usize = 80;
const PROMPTS: &str = "todo |tbd |insert |your |describe |placeholder |project name ";

/// In a skill or a command, a slot in brackets is there for the agent to fill, so the caller leaves out `slots`.
pub(crate) fn findings(document: &Document, slots: bool) -> Vec<Finding> {
    let sentences = document.passages.iter().flat_map(|passage| passage.sentences());
    let found = sentences.filter_map(|sentence| {
        let message =
            format!("unfilled placeholder {}", marker(sentence).or(slot(sentence).filter(|_| slots))?);
        Some(Finding::new(document, sentence.offset(), Problem::Placeholder, message))
    });
    found.collect()
}

pub(crate) fn has_any(sentence: Sentence) -> bool {
    marker(sentence).or(slot(sentence)).is_some()
}

/// A word that stands in for a value: "Owner: TBD". "The old TODO is gone" only speaks of one.
fn marker(sentence: Sentence<'_>) -> Option<&str> {
    let last =
        sentence.words().last().filter(|word| !word.is_code && sentence.passage.place != Place::Heading)?;
    let is_whole_value = sentence.body().count() == 1 && sentence.field() != Some("status");
    let is_marker = listed("TBD CHANGEME", last.text) && !sentence.is_binding()
        || is_whole_value && listed("TODO FIXME XXX PLACEHOLDER", last.text);
    (is_marker && !sentence.text().contains(['"', '“'])).then_some(last.text)
}

/// `[your name]`, `[Project Name]`.
fn slot(sentence: Sentence<'_>) -> Option<&str> {
    let text = sentence.text();
    let openings =
        text.match_indices('[').filter(|(at, _)| !sentence.passage.is_in_code(sentence.range().start + at));
    let mut slots = openings.filter_map(|(at, _)| {
        Some(&text[at..=at + text[at..].bytes().take(MAX_BYTES).position(|byte| byte == b']')?])
    });
    let is_prompt = |words: String| PROMPTS.split('|').any(|start| words.starts_with(start));
    slots.find(|slot| is_prompt(simplified(slot) + " "))
}
