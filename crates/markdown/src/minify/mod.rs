//! Treats each section as its category asks, and reports what came of it.

pub(crate) mod apply;
pub(crate) mod edit;
pub(crate) mod filler;
pub(crate) mod memory;
pub(crate) mod narration;
mod prose;
pub(crate) mod spacing;

use std::ops::Range;

use serde::Serialize;

use self::apply::apply;
use self::edit::Edits;
use self::narration::Keep;
use crate::document::Document;
use crate::document::category::{Assignment, Category, classify, directive};
use crate::document::passage::Sentence;
use crate::lint::finding::{Finding, Problem};
use crate::lint::placeholder;
use squeeze_filter::estimate_tokens;

/// What the caller knows about a file.
#[derive(Clone, Copy, Debug, Default)]
pub enum Role<'a> {
    /// Text with nowhere to move its narrative, which therefore stays.
    #[default]
    Standalone,
    /// A file whose narrative moves to the file that this link leads to.
    Archived(&'a str),
    /// A memory file, whose sections are of this category unless they say otherwise.
    Memory(Category),
    /// `MEMORY.md`, a list with one entry for each memory file.
    MemoryIndex,
}

#[derive(Debug)]
pub struct Minified {
    pub text: String,
    /// The narrative sections as they were, if they were cut. They must be saved before `text` is.
    pub archive: Option<String>,
    /// Each section that has any text.
    pub sections: Vec<SectionReport>,
    pub flags: Vec<Finding>,
}

#[derive(Debug, Serialize)]
pub struct SectionReport {
    /// Its first line in the old text.
    pub line: usize,
    /// Empty for the text before the first heading.
    pub heading: String,
    pub category: Category,
    pub tokens_before: usize,
    pub tokens_after: usize,
}

/// Makes `text` smaller. The result passes [`check`](crate::check()), and a second pass changes nothing.
pub fn minify(text: &str, role: Role) -> Minified {
    let before = Document::parse(text);
    let mut flags = placeholder::findings(&before, true);
    flags.extend(before.nodes.iter().filter_map(|node| {
        let message = format!("unknown category {}", directive(&before, node)?.err()?);
        Some(Finding::new(&before, node.range.start, Problem::UnknownCategory, message))
    }));
    let result = smaller(&before, role).unwrap_or_else(|| {
        let message = "left as it is, because the smaller text did not pass the check".to_owned();
        flags.push(Finding::new(&before, 0, Problem::ManualReview, message));
        text.to_owned()
    });
    let after = Document::parse(&result);
    if matches!(role, Role::MemoryIndex) {
        flags.extend(memory::long_entries(&after));
    }
    flags.sort_by_key(|flag| flag.line);

    let assignments = classify(&before, role.default_category());
    let texts = |index: usize| {
        (&text[before.sections[index].range.clone()], &result[after.sections[index].range.clone()])
    };
    let sections =
        before.sections.iter().enumerate().filter(|(_, section)| !before.is_blank(section.range.clone()));
    let sections = sections.map(|(index, section)| SectionReport {
        line: before.line_of(section.range.start),
        heading: section.title.clone(),
        category: assignments[index].category,
        tokens_before: estimate_tokens(texts(index).0.as_bytes()),
        tokens_after: estimate_tokens(texts(index).1.as_bytes()),
    });
    let moved = runs(&before, &assignments).into_iter().filter(|run| {
        assignments[run.start].category == Category::NarrativeContext
            && run.clone().map(texts).any(|(old, new)| old != new)
    });
    let archive: String = moved.flatten().map(|index| texts(index).0).collect();
    let sections = sections.collect();
    Minified { text: result, archive: Some(archive).filter(|archive| !archive.is_empty()), sections, flags }
}

pub(crate) fn smaller(document: &Document, role: Role) -> Option<String> {
    apply(document, role.default_category(), |document| plan(document, role))
}

impl Role<'_> {
    fn default_category(self) -> Category {
        if let Self::Memory(category) = self { category } else { Category::ReferenceDocs }
    }
}

/// The sections that are edited together: a narrative with its subsections, and each other one alone.
fn runs(document: &Document, assignments: &[Assignment]) -> Vec<Range<usize>> {
    let is_narrative = |index: usize| assignments[index].category == Category::NarrativeContext;
    let mut runs: Vec<Range<usize>> = Vec::new();
    for (index, section) in document.sections.iter().enumerate() {
        match runs.last_mut() {
            Some(run)
                if is_narrative(run.start)
                    && is_narrative(index)
                    && document.sections[run.start].level < section.level =>
            {
                run.end += 1;
            }
            _ => runs.push(index..index + 1),
        }
    }
    runs
}

fn plan(document: &Document, role: Role) -> Vec<Edits> {
    let assignments = classify(document, role.default_category());
    let plans = runs(document, &assignments).into_iter().filter_map(|run| {
        let scope = document.sections[run.start].range.start..document.sections[run.end - 1].range.end;
        let mut edits = Edits::within(scope.clone());
        match (assignments[run.start].category, role) {
            (Category::ProtocolCanon, _) => return None,
            (_, Role::MemoryIndex) => {}
            (Category::NarrativeContext, Role::Archived(link)) => {
                move_narrative(document, run, &scope, link, &mut edits)?
            }
            (Category::NarrativeContext, _) => return None,
            (Category::ReferenceDocs, _) => prose::tighten_reference(document, &scope, &mut edits),
            (Category::FeedbackRules, _) => prose::cut_framing(document, &scope, &mut edits),
            (Category::TransactionalState, _) => {
                // Without a heading, only its first sentence says what the text is about.
                let lead = document.sentences_in(&scope).next().filter(|_| run.start == 0);
                narration::cut(document, run.start, Keep::Entries, lead.map(Sentence::offset), &mut edits);
            }
        }
        spacing::tidy(document, &scope, &mut edits);
        let (old, new) = (&document.source[scope], edits.applied_to(document.source));
        let is_smaller =
            new.len() < old.len() && estimate_tokens(new.as_bytes()) <= estimate_tokens(old.as_bytes());
        is_smaller.then_some(edits)
    });
    plans.collect()
}

/// Leaves the first sentence, a link to the archive, and whatever is always kept.
fn move_narrative(
    document: &Document,
    run: Range<usize>,
    scope: &Range<usize>,
    link: &str,
    edits: &mut Edits,
) -> Option<()> {
    let mut sentences = prose::editable(document, scope).flat_map(|passage| passage.sentences());
    let (lead, end) = sentences.find_map(|sentence| {
        let is_whole =
            sentence.field().is_none() && sentence.words().len() > 2 && !sentence.text().ends_with(':');
        Some((sentence, sentence.passage.source_end(sentence.range().end).filter(|_| is_whole)?))
    })?;
    if !document.source[scope.clone()].contains(&format!("]({link})")) {
        // In brackets and with its own full stop, the link is a sentence that nothing else runs into.
        let stop = if lead.has_full_stop() { "" } else { "." };
        edits.replace(end..end, &format!("{stop} [Full text]({link})."));
        edits.added_link = Some(link.to_owned());
    }
    run.for_each(|section| narration::cut(document, section, Keep::Facts, Some(lead.offset()), edits));
    Some(())
}
