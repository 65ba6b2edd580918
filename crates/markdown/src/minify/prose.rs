//! Cuts sentences out of passages, and decides which go in reference text and around rules.

use std::collections::HashSet;
use std::ops::Range;

use crate::document::passage::{Passage, Place, Sentence};
use crate::document::{Document, NodeKind, on_one_line};
use crate::lint::placeholder;
use crate::minify::edit::Edits;
use crate::minify::filler;

/// A shorter paragraph may well be meant twice: "Defaults to false."
const MIN_REPEAT_WORDS: usize = 5;

/// The passages in `scope` that may be reworded. One with HTML or a badge has parts that its text lacks.
pub(crate) fn editable<'a>(
    document: &'a Document,
    scope: &Range<usize>,
) -> impl Iterator<Item = &'a Passage> {
    document.passages_in(scope).iter().filter(|passage| {
        let mut nodes = document.nodes_in(&passage.range).iter();
        matches!(passage.place, Place::Paragraph | Place::Item(_))
            && !nodes.any(|node| matches!(node.kind, NodeKind::InlineHtml | NodeKind::Badge))
    })
}

/// Whether a sentence has no rule, negation, link or placeholder, and leads into nothing.
pub(crate) fn is_removable(sentence: Sentence) -> bool {
    !sentence.is_binding()
        && sentence.links().is_empty()
        && !sentence.text().ends_with(':')
        && !placeholder::has_any(sentence)
}

/// Cuts each sentence of `passage` for which `goes` is true, and the whole passage if that is all of them.
pub(crate) fn cut_sentences(document: &Document, passage: &Passage, goes: &[bool], edits: &mut Edits) {
    let sentences: Vec<_> = passage.sentences().map(Sentence::range).collect();
    let mut first = 0;
    for run in goes.chunk_by(|a, b| a == b) {
        let (mut from, to) = (first, first + run.len());
        first = to;
        if !run[0] {
            continue;
        }
        if run.len() == goes.len() {
            if let Some(lines) = own_lines(document, passage) {
                return edits.delete(lines);
            }
            from = 1;
        }
        if from == to {
            continue;
        }
        // The gap that stays is the one that ends a line, if either does, so that a field keeps its own line.
        let gap_before = from.checked_sub(1).map(|previous| sentences[previous].end..sentences[from].start);
        let gap_after = sentences.get(to).map(|next| sentences[to - 1].end..next.start);
        let ends = |from, to| passage.source_end(from).zip(passage.source_end(to));
        let range = match (gap_before, gap_after) {
            (Some(before), None) => ends(before.start, passage.text.len()),
            (Some(before), Some(after)) if passage.text[after.clone()].contains('\n') => {
                ends(before.start, after.start)
            }
            (_, Some(after)) => {
                passage.source_start(sentences[from].start).zip(passage.source_start(after.end))
            }
            (None, None) => None,
        };
        if let Some((start, end)) = range {
            edits.delete(start..end);
        }
    }
}

/// The lines to cut for a whole passage, unless a list needs it for its numbers or for the items under it.
fn own_lines(document: &Document, passage: &Passage) -> Option<Range<usize>> {
    let lines = document.lines_around(&passage.range);
    let Place::Item(item) = &passage.place else { return Some(lines) };
    let is_alone = !item.is_numbered && !item.is_task && document.is_blank(passage.range.end..item.range.end);
    let is_own_line = matches!(document.source[lines.start..passage.range.start].trim(), "-" | "*" | "+");
    (is_alone && is_own_line
        || document.is_blank(lines.start..passage.range.start) && lines.start > item.range.start + 2)
        .then_some(lines)
}

/// Cuts repeats, pleasantries and lead-ins.
pub(crate) fn tighten_reference(document: &Document, scope: &Range<usize>, edits: &mut Edits) {
    let mut seen = HashSet::new();
    let mut previous_end = scope.start;
    for passage in editable(document, scope) {
        // After a label, a code block or a table, the same words may be about something else.
        let is_label = passage.place == Place::Paragraph && !passage.text.ends_with(['.', '!', '?']);
        let between = &document.source[previous_end.min(passage.range.start)..passage.range.start];
        if is_label || between.contains(|c: char| !c.is_whitespace() && !"-*+".contains(c)) {
            seen = HashSet::new();
        }
        previous_end = passage.range.end;

        let repeats = is_repeat(passage, &mut seen);
        let goes: Vec<_> = passage.sentences().map(|one| repeats || filler::is_pleasantry(one)).collect();
        cut_sentences(document, passage, &goes, edits);
        for sentence in passage.sentences().filter(|sentence| !sentence.is_binding()) {
            filler::cut_opening(document, sentence, filler::lead_in_words(sentence), edits);
        }
    }
}

/// Whether `passage` is in `seen`, to which it is added. An item repeats only within its list.
fn is_repeat(passage: &Passage, seen: &mut HashSet<(Option<usize>, String)>) -> bool {
    let list = if let Place::Item(item) = &passage.place { Some(item.list) } else { None };
    let is_plain = passage.links.is_empty() && !passage.words().any(|word| word.is_code);
    let is_long = list.is_some() || passage.words().len() >= MIN_REPEAT_WORDS;
    !seen.insert((list, on_one_line(&passage.text))) && is_plain && is_long && !passage.text.ends_with(':')
}

/// Cuts only what announces the rules. List items and fields are the rules, examples and sources themselves.
pub(crate) fn cut_framing(document: &Document, scope: &Range<usize>, edits: &mut Edits) {
    for passage in editable(document, scope).filter(|passage| passage.place == Place::Paragraph) {
        if passage.sentences().any(|sentence| sentence.field().is_some()) {
            continue;
        }
        let is_framing = |sentence: Sentence| {
            (filler::is_framing(sentence) || filler::is_pleasantry(sentence))
                && is_removable(sentence)
                && sentence.specifics(document).is_empty()
        };
        cut_sentences(document, passage, &passage.sentences().map(is_framing).collect::<Vec<_>>(), edits);
        for sentence in passage.sentences().filter(|sentence| !sentence.is_binding()) {
            filler::cut_opening(document, sentence, filler::lead_in_words(sentence), edits);
        }
    }
}
