//! Cuts narration from finished work and from retrospectives.

use std::collections::HashSet;
use std::ops::Range;

use super::document::{Document, on_one_line, simplified};
use super::edit::Edits;
use super::facts::{Kind, without_possessive};
use super::lexicon::{Class, listed};
use super::passage::{Passage, Place, Sentence};
use super::prose::{cut_sentences, editable, is_loose, leans_on_previous};

/// A list item of up to this many words is an entry in a record, not a story.
const MAX_ENTRY_WORDS: usize = 8;
/// A clause of fewer words may be the end of a list: "a, b, and the rest".
const MIN_ASIDE_WORDS: usize = 5;

/// Under a heading or a field with one of these words, everything is on record.
const RECORDS: &str = "id status file files commit commits decision decisions decided command commands verification \
    rationale reason why apply action actions todo follow risk risks blocker blockers issues open owner";

/// Past forms that do not end in "ed".
const PAST_FORMS: &str = "was were had did been became began broke brought built came caught chose drew fell felt \
    found gave got grew held kept knew led left lost made meant met paid ran said sat saw sent spent spoke \
    stood stuck thought threw told took understood went won wrote";

/// What stays of a run of sections whose narration goes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Keep {
    /// Short list items, causes and whatever still holds, as well as what is always kept.
    Entries,
    /// Only what is always kept.
    Facts,
}

/// Cuts the narration of one section, other than the sentence that starts at `lead`.
pub(super) fn cut(document: &Document, section: usize, keep: Keep, lead: Option<usize>, edits: &mut Edits) {
    let section = &document.sections[section];
    if is_record(&section.title) && section.title.split(' ').count() <= 3 {
        return;
    }
    let mut passages = plan(document, &section.range, keep, lead);

    // A specific that stays anyway does not hold its other sentences.
    let going: HashSet<_> = passages.iter().flat_map(Plan::going).map(Sentence::offset).collect();
    let mut stated = HashSet::new();
    let all = document.passages_in(&section.range).iter().flat_map(Passage::sentences);
    for sentence in all.filter(|sentence| !going.contains(&sentence.offset())) {
        stated.extend(sentence.specifics(document).into_iter().map(|specific| specific.key));
        stated.extend(sentence.words().map(|word| without_possessive(word.lower).to_owned()));
    }
    let above =
        std::iter::successors(Some(section), |one| (one.parent > 0).then(|| &document.sections[one.parent]));
    let titles = above.flat_map(|one| document.passages_in(&(one.range.start..one.body_start)));
    let names = titles.flat_map(Passage::sentences).flat_map(|title| title.specifics(document));
    stated.extend(names.filter(|specific| specific.kind == Kind::Name).map(|specific| specific.key));

    let mut told = HashSet::new();
    for Plan { passage, goes, is_record } in &mut passages {
        let is_news =
            |(sentence, goes): &(Sentence, &mut bool)| **goes && told.insert(on_one_line(sentence.text()));
        for (sentence, goes) in passage.sentences().zip(goes.iter_mut()).filter(is_news) {
            for specific in sentence.specifics(document) {
                // The same number may well count something else.
                *goes &= !stated.insert(specific.key) && specific.kind != Kind::Value;
            }
        }
        cut_sentences(document, passage, goes, edits);
        for sentence in passage.sentences().filter(|sentence| !*is_record && Some(sentence.offset()) != lead)
        {
            cut_aside(document, sentence, edits);
        }
    }
}

struct Plan<'a> {
    passage: &'a Passage,
    goes: Vec<bool>,
    is_record: bool,
}

impl<'a> Plan<'a> {
    fn going(&self) -> impl Iterator<Item = Sentence<'a>> {
        self.passage.sentences().zip(&self.goes).filter_map(|(sentence, goes)| goes.then_some(sentence))
    }
}

/// Marks the sentences that go unless they hold a specific.
fn plan<'a>(document: &'a Document, scope: &Range<usize>, keep: Keep, lead: Option<usize>) -> Vec<Plan<'a>> {
    // The depth of the passage that ended in a record such as "Decisions:", while the list under it lasts.
    let mut record_depth = None;
    let mut follows_label = false;
    let plans = editable(document, scope).map(|passage| {
        let depth = if let Place::Item(item) = &passage.place { item.depth + 1 } else { 0 };
        record_depth = record_depth.filter(|&label| depth > label || follows_label && depth == 0);
        let is_under_record = record_depth.is_some();
        let mut plan = Plan { passage, goes: Vec::new(), is_record: is_under_record };
        let mut in_record = false;
        for sentence in passage.sentences() {
            in_record = sentence.field().map_or(in_record, is_record);
            plan.is_record |= in_record;
            if let Some(previous) = plan.goes.last_mut().filter(|_| needs_previous(sentence)) {
                *previous = false;
            }
            let stays = is_under_record
                || in_record
                || sentence.field().is_some()
                || Some(sentence.offset()) == lead
                || keep == Keep::Entries && (!is_past(sentence) || names_a_cause(sentence));
            plan.goes
                .push(!stays && is_narration(sentence) && !(plan.goes.is_empty() && is_entry(passage, keep)));
            in_record &= sentence.has_full_stop() || sentence.range().end == passage.text.len();
        }
        let is_caption =
            passage.words().len() <= 3 && !passage.text.contains(':') && is_record(&passage.text);
        follows_label = is_caption || in_record && passage.text.ends_with(':');
        if !is_under_record && (follows_label || in_record && depth > 0) {
            record_depth = Some(depth);
        }
        plan
    });
    plans.collect()
}

/// A task, a short list item, or a caption.
fn is_entry(passage: &Passage, keep: Keep) -> bool {
    match &passage.place {
        Place::Item(item) => {
            item.is_task || keep == Keep::Entries && passage.words().len() <= MAX_ENTRY_WORDS
        }
        _ => passage.sentences().all(|sentence| !sentence.has_full_stop()),
    }
}

fn is_record(label: &str) -> bool {
    simplified(label).split(' ').any(|word| listed(RECORDS, word))
}

fn is_narration(sentence: Sentence) -> bool {
    is_loose(sentence) && sentence.is_english() && !sentence.force().has_any(Class::DECISION)
}

/// A story is told in the past. "Totals are rounded down" says how things are.
fn is_past(sentence: Sentence) -> bool {
    let is_past_form = |word: &str| {
        listed(PAST_FORMS, word) || word.len() > 4 && word.ends_with("ed") && !word.ends_with("eed")
    };
    let mut words = sentence.words().map(|word| word.lower);
    let verb = words.find(|word| is_past_form(word) || listed("is are be gets", word));
    verb.is_some_and(is_past_form)
}

fn names_a_cause(sentence: Sentence) -> bool {
    sentence.words().any(|word| listed("cause caused culprit", word.lower))
        || ["came from", "due to"].iter().any(|phrase| sentence.lower().contains(phrase))
}

/// A rule is of no use without the sentence that says what "it" is.
fn needs_previous(sentence: Sentence) -> bool {
    leans_on_previous(sentence) && sentence.force().has_any(Class::NEVER.or(Class::MUST).or(Class::SHOULD))
}

/// Cuts a closing clause that has no specific: "Ana moved it to `db.rs`, which took a good while."
fn cut_aside(document: &Document, sentence: Sentence, edits: &mut Edits) {
    let (passage, end) = (sentence.passage, sentence.range().end - 1);
    if !sentence.text().ends_with('.') || sentence.text().contains(['(', '"', '“']) || !is_narration(sentence)
    {
        return;
    }
    let Some(last_specific) = sentence.specifics(document).iter().map(|specific| specific.end).max() else {
        return;
    };
    let words: Vec<_> = sentence.words().collect();
    let aside = words.windows(MIN_ASIDE_WORDS + 1).find(|words| {
        let opens_clause = words[1].lower == "which"
            || words[1].lower == "and"
                && listed("we it everyone everybody this that there they i", words[2].lower);
        words[0].end() >= last_specific
            && opens_clause
            && passage.text[..words[1].start].trim_end().ends_with(',')
    });
    let comma = aside.map(|words| passage.text[..words[1].start].trim_end().len() - 1);
    if let Some((start, end)) = comma.and_then(|comma| passage.source_end(comma).zip(passage.source_end(end)))
    {
        edits.delete(start..end);
    }
}
