//! Cuts narration from finished work and from retrospectives.

use std::collections::HashSet;
use std::ops::Range;

use crate::check::facts::{Kind, without_possessive};
use crate::document::passage::{Passage, Place, Sentence, Word};
use crate::document::{Document, on_one_line, simplified};
use crate::lexicon::{Class, listed};
use crate::minify::edit::Edits;
use crate::minify::filler;
use crate::minify::prose::{cut_sentences, editable, is_removable};

/// A list item of up to this many words is an entry in a record, not a story.
const MAX_ENTRY_WORDS: usize = 8;
/// A clause of fewer words may be the end of a list: "a, b, and the rest".
const MIN_ASIDE_WORDS: usize = 5;

/// Under a heading or a field with one of these words, everything is on record.
const RECORDS: &str = "id status file files commit commits decision decisions decided command commands verification \
    rationale reason why apply action actions todo follow risk risks blocker blockers issues open owner";

/// Nothing under a heading with one of these words is finished.
const OPEN_WORK: &str = "idea ideas backlog future later next roadmap wishlist remaining deferred questions";

/// A clause with one of these words gives a reason, or tells what holds or is left to do.
const HOLDS: &str = "because since is are has will needs means could might idea pending";
const EFFORT: &str =
    "discussion debate deliberation thought weighing experimentation digging forth while lengthy";
const SUBJECTS: &str = "we it everyone everybody this that there they i the then after";

/// What stays of a run of sections whose narration goes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Keep {
    /// Short list items, causes and whatever still holds, as well as what is always kept.
    Entries,
    /// Only what is always kept.
    Facts,
}

/// Cuts the narration of one section, other than the sentence that starts at `lead`.
pub(crate) fn cut(document: &Document, section: usize, keep: Keep, lead: Option<usize>, edits: &mut Edits) {
    let section = &document.sections[section];
    let above =
        std::iter::successors(Some(section), |one| (one.parent > 0).then(|| &document.sections[one.parent]));
    let is_open =
        above.clone().any(|one| simplified(&one.title).split(' ').any(|word| listed(OPEN_WORK, word)));
    if is_open || is_record(&section.title) && section.title.split(' ').count() <= 3 {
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
            cut_asides(document, sentence, edits);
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
            let stays =
                is_under_record || in_record || sentence.field().is_some() || Some(sentence.offset()) == lead;
            plan.goes.push(
                !stays && is_narration(sentence, keep) && !(plan.goes.is_empty() && is_entry(passage, keep)),
            );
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
    simplified(label).split(' ').any(|word| listed(RECORDS, word) || listed(OPEN_WORK, word))
}

/// Whether a sentence only tells how things went. A question, an idea and a decision do more.
pub(crate) fn is_narration(sentence: Sentence, keep: Keep) -> bool {
    let has = |list| sentence.words().any(|word| listed(list, word.lower));
    let is_open = sentence.text().contains('?')
        || has("idea someday pending")
        || sentence
            .words()
            .zip(sentence.words().skip(1))
            .any(|(word, _)| listed("proposed suggested requested", word.lower))
        || has("still now") && has("is are has need needs")
        || has("could might would") && has("later eventually future next");
    is_removable(sentence)
        && sentence.is_english()
        && !is_open
        && !sentence.force().has_any(Class::DECISION)
        && (keep == Keep::Facts || sentence.is_past() && !names_a_cause(sentence))
}

fn names_a_cause(sentence: Sentence) -> bool {
    sentence.words().any(|word| listed("cause caused culprit", word.lower))
        || ["came from", "due to"].iter().any(|phrase| sentence.lower().contains(phrase))
}

/// A rule is of no use without the sentence that says what "it" is.
fn needs_previous(sentence: Sentence) -> bool {
    let first = sentence.words().next().map_or("", |word| word.lower);
    listed("it its this that they these those otherwise", first)
        && sentence.force().has_any(Class::NEVER.or(Class::MUST).or(Class::SHOULD))
}

/// Cuts the clauses around a sentence's facts: "After much debate, Ana chose `db.rs`, and we all went home."
fn cut_asides(document: &Document, sentence: Sentence, edits: &mut Edits) {
    let (passage, end) = (sentence.passage, sentence.range().end - 1);
    if !is_removable(sentence)
        || !sentence.is_english()
        || !sentence.is_past()
        || sentence.text().contains(['(', '"', '“', '?'])
    {
        return;
    }
    let words: Vec<_> = sentence.words().collect();
    let mut facts: Vec<_> = sentence.specifics(document).iter().map(|specific| specific.end).collect();
    let is_decision = sentence.force().has_any(Class::DECISION);
    facts.extend(
        words
            .iter()
            .filter(|word| word.class.has_any(Class::DECISION) || listed(HOLDS, word.lower))
            .map(Word::end),
    );
    let (Some(&first_fact), Some(&last_fact)) = (facts.iter().min(), facts.iter().max()) else { return };
    let comma_before = |at: usize| passage.text[..words[at].start].trim_end().strip_suffix(',').map(str::len);
    let mut clauses = (1..words.len()).filter_map(|at| Some((at, comma_before(at)?)));

    let is_about_effort = |word: &Word| listed(EFFORT, word.lower);
    if let Some((at, _)) = clauses.clone().next().filter(|&(_, comma)| comma < first_fact)
        && listed("after luckily fortunately thankfully eventually", words[0].lower)
        && (at == 1 || words[..at].iter().any(is_about_effort))
        && !listed("and but which", words[at].lower)
    {
        filler::cut_opening(document, sentence, at, edits);
    }
    // After a decision, "which" gives its reason.
    let aside = clauses.find(|&(at, comma)| {
        comma >= last_fact
            && words.len() - at >= MIN_ASIDE_WORDS
            && (words[at].lower == "which" && !is_decision
                || words[at].lower == "and"
                    && listed(SUBJECTS, words[at + 1].lower)
                    && words[at..].iter().any(|word| word.is_past_form()))
    });
    let range = aside.and_then(|(_, comma)| passage.source_end(comma).zip(passage.source_end(end)));
    if let Some((start, end)) = range.filter(|_| sentence.text().ends_with('.') && !names_a_cause(sentence)) {
        edits.delete(start..end);
    }
}
