//! Claude Code's memory folder: the category of each file, and the entries of its index.

use std::collections::HashSet;

use crate::document::category::{Category, classify, says_done};
use crate::document::passage::Place;
use crate::document::{Document, simplified};
use crate::lexicon::{Class, listed, stem};
use crate::lint::finding::{Finding, Problem};
use crate::minify::prose::editable;

/// An entry of the index should be about 120 characters long.
const MAX_ENTRY_CHARS: usize = 135;

/// The category of the memory file `name`, or `None` if a person has to decide. `plan` is the project's plan.
pub fn memory_category(name: &str, text: &str, plan: &str) -> Option<Category> {
    match name.to_lowercase().strip_suffix(".md")?.split_once('_')? {
        ("feedback", _) => Some(Category::FeedbackRules),
        ("project", topic) if is_finished(topic, text, plan) => Some(Category::TransactionalState),
        ("reference" | "project", _) => Some(Category::ReferenceDocs),
        _ => None,
    }
}

/// Whether the memory's status says so or, if it has none, a finished part of the plan has its name as a heading.
fn is_finished(topic: &str, text: &str, plan: &str) -> bool {
    let (topic, plan) = (simplified(topic), Document::parse(plan));
    let is_telling =
        |word: &&str| !Class::of(word).has_any(Class::GLUE) && !listed("project sprint track", word);
    let name: HashSet<_> = topic.split_whitespace().filter(is_telling).map(stem).collect();
    let named = plan.sections.iter().zip(classify(&plan, Category::ReferenceDocs)).filter(|(section, _)| {
        !name.is_empty() && name.is_subset(&simplified(&section.title).split(' ').map(stem).collect())
    });
    let finished =
        named.map(|(_, found)| found.category == Category::TransactionalState).reduce(|a, b| a && b);
    says_done(&Document::parse(text), &(0..text.len())).or(finished).unwrap_or(false)
}

pub(crate) fn long_entries(document: &Document) -> Vec<Finding> {
    let scope = 0..document.source.len();
    let entries = editable(document, &scope).filter(|passage| matches!(passage.place, Place::Item(_)));
    let long = entries.filter_map(|entry| {
        let width = document.source[entry.range.clone()].chars().count();
        let message = format!("this entry has {width} characters; shorten it to about 120");
        (width > MAX_ENTRY_CHARS)
            .then(|| Finding::new(document, entry.range.start, Problem::ManualReview, message))
    });
    long.collect()
}
