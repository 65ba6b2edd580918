//! Claude Code's memory folder: the category of each file, and the entries of its index.

use std::collections::HashSet;
use std::ops::Range;

use super::category::{Category, current_sprint};
use super::document::{Document, NodeKind, simplified};
use super::edit::Edits;
use super::lexicon::{Class, listed, stem};
use super::passage::{Passage, Place, Sentence};
use super::prose::{cut_sentences, editable, is_loose};
use super::{Finding, Problem, Role};

const ENTRY_CHARS: usize = 120;
/// An entry this much longer is still "about" the right length.
const SLACK_CHARS: usize = 15;
/// An entry keeps this many words after its link, however long the link is.
const MIN_HOOK_WORDS: usize = 3;

/// The role of the memory file `name`, or `None` if a person has to decide. `plan` is the project's plan.
pub fn memory_role(name: &str, text: &str, plan: &str) -> Option<Role<'static>> {
    let name = name.to_lowercase();
    let category = match name.strip_suffix(".md")?.split_once('_') {
        None if name == "memory.md" => return Some(Role::MemoryIndex),
        Some(("feedback", _)) => Category::FeedbackRules,
        Some(("reference", _)) => Category::ReferenceDocs,
        Some(("project", topic)) if is_current(topic, text, plan) => Category::ReferenceDocs,
        Some(("project", _)) => Category::TransactionalState,
        _ => return None,
    };
    Some(Role::Memory(category))
}

/// Whether the current sprint has half of the words in the project's name, or the memory says that it goes on.
fn is_current(topic: &str, text: &str, plan: &str) -> bool {
    let sprint =
        current_sprint(&Document::parse(plan)).map_or(String::new(), |range| simplified(&plan[range]));
    let sprint: HashSet<_> = sprint.split(' ').map(stem).collect();
    let is_named = |name: &str| {
        let name = simplified(name);
        let is_telling =
            |word: &&str| !Class::of(word).has_any(Class::GLUE) && !listed("project sprint track", word);
        let words: Vec<_> = name.split_whitespace().filter(is_telling).collect();
        !words.is_empty()
            && words.iter().filter(|word| sprint.contains(stem(word))).count() * 2 >= words.len()
    };
    let memory = Document::parse(text);
    let mut statuses =
        memory.sentences_in(&(0..text.len())).filter(|sentence| sentence.field() == Some("status"));
    is_named(topic)
        || memory.metadata("name").is_some_and(|(_, name)| is_named(&name))
        || statuses.any(|status| {
            status.body().any(|word| listed("progress active ongoing blocked open", word.lower))
        })
}

fn entries<'a>(document: &'a Document, scope: &Range<usize>) -> impl Iterator<Item = &'a Passage> {
    editable(document, scope).filter(|passage| matches!(passage.place, Place::Item(_)))
}

/// The characters in an entry, with its bullet.
fn width(document: &Document, entry: &Passage) -> usize {
    document.source[document.line_at(entry.range.start).start..entry.range.end].chars().count()
}

pub(super) fn shorten_entries(document: &Document, scope: &Range<usize>, edits: &mut Edits) {
    for entry in entries(document, scope) {
        let nodes = document.nodes_in(&entry.range).iter();
        let mut breaks =
            nodes.filter(|node| matches!(node.kind, NodeKind::SoftBreak | NodeKind::HardBreak)).peekable();
        if breaks.peek().is_some() {
            breaks.for_each(|node| edits.replace(node.range.clone(), " "));
        } else if width(document, entry) > ENTRY_CHARS {
            shorten(document, entry, edits);
        }
    }
}

/// Cuts the later sentences that hold nothing to keep, and only then the end of the last one.
fn shorten(document: &Document, entry: &Passage, edits: &mut Edits) {
    let line_start = document.line_at(entry.range.start).start;
    let limit = document.source[line_start..]
        .char_indices()
        .nth(ENTRY_CHARS)
        .map_or(usize::MAX, |(at, _)| line_start + at);
    let is_spare = |(index, sentence): (usize, Sentence)| {
        let is_late = entry.source_end(sentence.range().end).is_some_and(|end| end > limit);
        index > 0
            && is_late
            && is_loose(sentence)
            && sentence.is_english()
            && sentence.specifics(document).is_empty()
    };
    let goes: Vec<_> = entry.sentences().enumerate().map(is_spare).collect();
    if goes.contains(&true) {
        return cut_sentences(document, entry, &goes, edits);
    }
    let Some(last) = entry.sentences().last().filter(|last| !last.is_binding() && last.is_english()) else {
        return;
    };
    let kept = last.specifics(document).iter().map(|specific| specific.end).max().unwrap_or(0);
    let ends = last.words().filter(|word| word.end() >= kept && !word.class.has_any(Class::GLUE));
    let ends: Vec<_> = ends.filter_map(|word| entry.source_end(word.end())).collect();
    let fitting = ends.partition_point(|&end| end < limit).max(MIN_HOOK_WORDS);
    if let Some(&end) = ends.get(fitting - 1).filter(|_| fitting < ends.len() && !last.text().ends_with('…'))
    {
        edits.replace(end..entry.range.end, "…");
    }
}

pub(super) fn long_entries(document: &Document) -> Vec<Finding> {
    let scope = 0..document.source.len();
    let long = entries(document, &scope).filter_map(|entry| {
        let width = Some(width(document, entry)).filter(|&width| width > ENTRY_CHARS + SLACK_CHARS)?;
        let message =
            format!("entry stays at {width} characters, since a cut would lose a rule or a specific");
        Some(Finding::new(document, entry.range.start, Problem::ManualReview, message))
    });
    long.collect()
}
