//! Puts each section in one category.

use std::fmt;
use std::ops::Range;

use serde::{Serialize, Serializer};

use crate::document::{Document, Node, NodeKind, Section, simplified};
use crate::lexicon::listed;

/// What a section is for, which decides how it is cut.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    /// Finished sprints and tracks.
    TransactionalState,
    FeedbackRules,
    /// Whatever is in no other category.
    ReferenceDocs,
    /// Text that is never changed.
    ProtocolCanon,
    /// Retrospectives and meeting notes.
    NarrativeContext,
}

impl Category {
    pub const ALL: [Self; 5] = [
        Self::TransactionalState,
        Self::FeedbackRules,
        Self::ReferenceDocs,
        Self::ProtocolCanon,
        Self::NarrativeContext,
    ];

    /// The ratio of tokens before to tokens after that its treatment aims at.
    pub fn aim(self) -> &'static str {
        match self {
            Self::TransactionalState => "3:1 or more",
            Self::FeedbackRules => "at most 2:1",
            Self::ReferenceDocs => "1.1 to 1.3:1",
            Self::ProtocolCanon => "1:1",
            Self::NarrativeContext => "8:1 or more",
        }
    }
}

impl fmt::Display for Category {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::TransactionalState => "TRANSACTIONAL_STATE",
            Self::FeedbackRules => "FEEDBACK_RULES",
            Self::ReferenceDocs => "REFERENCE_DOCS",
            Self::ProtocolCanon => "PROTOCOL_CANON",
            Self::NarrativeContext => "NARRATIVE_CONTEXT",
        })
    }
}

impl Serialize for Category {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Assignment {
    pub category: Category,
    /// Whether the author chose it, by a comment or by the heading of the current sprint.
    pub is_chosen: bool,
}

const FINISHED: &str = "completed complete finished done closed shipped merged delivered archived";
const UNITS_OF_WORK: &str =
    "sprint sprints track tracks milestone milestones phase phases epic epics task tasks";

/// The assignment on each section. `default` is for those that nothing else decides.
pub(crate) fn classify(document: &Document, default: Category) -> Vec<Assignment> {
    let chosen = overrides(document);
    let current = current_sprint(document).unwrap_or_default();
    let whole_file = Assignment { category: chosen[0].unwrap_or(default), is_chosen: chosen[0].is_some() };
    let mut assignments: Vec<Assignment> = Vec::new();
    for (section, chosen) in document.sections.iter().zip(chosen) {
        let parent =
            assignments.get(section.parent).copied().filter(|_| section.parent > 0).unwrap_or(whole_file);
        assignments.push(match chosen {
            Some(category) => Assignment { category, is_chosen: true },
            None if parent.is_chosen || parent.category == Category::ProtocolCanon => parent,
            None => Assignment { category: by_content(document, section, parent.category), is_chosen: false },
        });
    }
    for (section, assignment) in document.sections.iter().zip(&mut assignments).skip(1) {
        if current.contains(&section.range.start) {
            *assignment = Assignment { category: Category::ProtocolCanon, is_chosen: true };
        }
    }
    assignments
}

/// For each section, whether its list items are rules even without a word that says so.
pub(crate) fn lists_rules(document: &Document) -> Vec<bool> {
    let assignments = classify(document, Category::ReferenceDocs).into_iter();
    assignments.map(|assignment| assignment.category == Category::FeedbackRules).collect()
}

/// From the first `## Current Sprint:` to the next `## Completed Sprint:`, or else to the end.
fn current_sprint(document: &Document) -> Option<Range<usize>> {
    let is_titled =
        |section: &Section, title| section.level >= 2 && simplified(&section.title).starts_with(title);
    let mut sections = document.sections.iter();
    let current = sections.find(|section| is_titled(section, "current sprint"))?;
    let completed =
        sections.find(|section| section.level <= current.level && is_titled(section, "completed sprint"));
    Some(current.range.start..completed.map_or(document.source.len(), |section| section.range.start))
}

fn by_content(document: &Document, section: &Section, inherited: Category) -> Category {
    let title = simplified(&section.title);
    let has = |list| title.split(' ').any(|word| listed(list, word));
    let has_phrase = |phrases: &str| phrases.split('|').any(|phrase| title.contains(phrase));
    let is_finished = says_done(document, &section.range);
    let is_work = has(UNITS_OF_WORK) || title.split(' ').next().is_some_and(is_work_id);

    if title.starts_with("completed sprint")
        || is_work && is_finished.unwrap_or_else(|| says_finished(&section.title))
    {
        Category::TransactionalState
    } else if has("retrospective retrospectives postmortem postmortems")
        || has_phrase("meeting notes|meeting minutes|post mortem|standup notes|sync notes|session notes")
        || has("retro") && (is_work || has("notes") || title == "retro")
    {
        Category::NarrativeContext
    } else if has("protocol protocols canon invariants constitution license licence") {
        Category::ProtocolCanon
    } else if has("feedback rules guidelines conventions preferences constraints lessons corrections") {
        Category::FeedbackRules
    } else if listed(FINISHED, title.trim_start_matches("recently ").trim_end_matches(" work")) {
        Category::TransactionalState
    } else if inherited == Category::TransactionalState && is_finished == Some(false)
        || title.starts_with("current sprint")
    {
        Category::ReferenceDocs
    } else {
        inherited
    }
}

/// Whether the first `Status:` in `range` calls the work finished.
pub(crate) fn says_done(document: &Document, range: &Range<usize>) -> Option<bool> {
    let status = document.sentences_in(range).find(|sentence| sentence.field() == Some("status"))?;
    status
        .body()
        .find(|word| word.lower.starts_with(char::is_alphabetic))
        .map(|word| listed(FINISHED, word.lower))
}

/// "Finished tracks", "Track 2 [DONE]: Search" and "Track 2, shipped 2025-03-04", but not "Phase 2: Closed beta".
fn says_finished(heading: &str) -> bool {
    let title = simplified(heading);
    let words: Vec<_> = title.split(' ').filter(|word| !word.starts_with(char::is_numeric)).collect();
    let is_labelled = |label: &str| listed(FINISHED, &label.trim().to_lowercase());
    let is_stated = match words[..] {
        [first, second, ..] if first != "complete" && is_labelled(first) => listed(UNITS_OF_WORK, second),
        [.., last] => is_labelled(last),
        [] => false,
    };
    let is_denied =
        words.iter().any(|word| listed("not be when until definition almost nearly partly half", word));
    (is_stated || heading.contains('✅') || heading.split(['[', ']', '(', ')', '—', ':']).any(is_labelled))
        && !is_denied
}

/// `t12`, as in "T12.3 Login form".
fn is_work_id(word: &str) -> bool {
    word.strip_prefix(['t', 's']).is_some_and(|number| number.parse::<u32>().is_ok())
}

/// The category that a comment gives each section: the one it stands in, or whose heading is on the next
/// line. One at the top is for the whole file.
fn overrides(document: &Document) -> Vec<Option<Category>> {
    let mut chosen = vec![None; document.sections.len()];
    for node in &document.nodes {
        let Some(Ok(category)) = directive(document, node) else { continue };
        let index = document.section_at(node.range.start);
        let section = &document.sections[index];
        let is_above = |next: &Section| {
            let is_alone = document.is_blank(section.body_start..node.range.start);
            document.lines_around(&node.range).end == next.range.start
                && node.range.start >= section.body_start
                && !(is_alone && next.level > section.level)
        };
        let is_for_next = document.sections.get(index + 1).is_some_and(is_above);
        chosen[index + usize::from(is_for_next)] = Some(category);
    }
    chosen
}

/// The category in `<!-- squeeze: CATEGORY -->`, or the name in it if that is none.
pub(crate) fn directive<'a>(document: &Document<'a>, node: &Node) -> Option<Result<Category, &'a str>> {
    if !matches!(node.kind, NodeKind::HtmlBlock | NodeKind::InlineHtml) {
        return None;
    }
    let comment = document.source[node.range.clone()].trim().strip_prefix("<!--")?.strip_suffix("-->")?;
    let (prefix, name) = comment.rsplit_once([':', '=']).unwrap_or(("", comment));
    let category =
        Category::ALL.into_iter().find(|category| simplified(&category.to_string()) == simplified(name));
    category.map(Ok).or_else(|| (simplified(prefix) == "squeeze").then(|| Err(name.trim())))
}
