//! Finds what a rewrite lost.
//!
//! Sentences that are in both texts, under the same heading, are paired off first. Each one left over in the
//! old text is then held against the new sentence that is most like it.

pub(crate) mod facts;
mod rewording;

use std::collections::{HashMap, HashSet, VecDeque};

use serde::Serialize;

use self::facts::{Kind, Specific, without_possessive};
use self::rewording::Meaning;
use crate::document::category::{Category, classify};
use crate::document::passage::{Place, Sentence};
use crate::document::{Document, NodeKind, fingerprint, on_one_line};
use crate::minify::filler;
use crate::minify::narration::{Keep, is_narration};

/// How many changed sentences on each side of the expected place are searched for a rewording.
const REACH: usize = 48;
/// A sentence this long means the same under another heading. `Timeout: 30` does not.
const MIN_MOVABLE_WORDS: usize = 6;

/// Something in the old text that the new one lacks.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Loss {
    /// Its line in the old text.
    pub line: usize,
    pub kind: Kind,
    pub text: String,
}

/// Lists each heading, specific, rule, negation and statement of `old` that `new` lacks, in the order of their
/// lines. `default` is the category of the sections that nothing else decides.
pub fn check(old: &str, new: &str, default: Category) -> Vec<Loss> {
    losses(&Document::parse(old), &Document::parse(new), default)
}

pub(crate) fn losses(old: &Document, new: &Document, default: Category) -> Vec<Loss> {
    let mut found = Vec::new();
    let mut report = |offset, kind, text: &str| {
        found.push(Loss { line: old.line_of(offset), kind, text: on_one_line(text) });
    };
    let (old_scopes, new_scopes) = match_headings(old, new, &mut report);
    check_front_matter(old, new, &mut report);
    check_code_and_links(old, new, &mut report);
    check_sentences(&Side::of(old, old_scopes), &Side::of(new, new_scopes), default, &mut report);
    let mut seen = HashSet::new();
    found.retain(|loss| seen.insert(loss.clone()));
    found.sort_by_key(|loss| loss.line);
    found
}

/// Gives each section of both texts a scope, the same for the two that match. A section without a match
/// shares the scope before it, so that the text under a renamed heading is still found.
fn match_headings(
    old: &Document,
    new: &Document,
    report: &mut impl FnMut(usize, Kind, &str),
) -> (Vec<usize>, Vec<usize>) {
    let mut places = HashMap::<_, VecDeque<_>>::new();
    for (index, section) in new.sections.iter().enumerate().skip(1) {
        places.entry(section.title.to_lowercase()).or_default().push_back(index);
    }
    let mut old_scopes = vec![0; old.sections.len()];
    let mut new_scopes = vec![0; new.sections.len()];
    let mut previous = 0;
    for (index, section) in old.sections.iter().enumerate().skip(1) {
        let place = places.get_mut(&section.title.to_lowercase()).and_then(|places| {
            let next = places.partition_point(|&place| place < previous);
            places.remove(next).or_else(|| places.pop_back())
        });
        let heading = || format!("{} {}", "#".repeat(section.level), section.title);
        match place {
            None => report(section.range.start, Kind::Heading, &heading()),
            Some(place) if place < previous => {
                report(section.range.start, Kind::Heading, &(heading() + " (out of order)"));
            }
            Some(_) => {}
        }
        old_scopes[index] = place.map_or(old_scopes[index - 1], |_| index);
        if let Some(place) = place {
            (new_scopes[place], previous) = (index, place);
        }
    }
    for index in 1..new_scopes.len() {
        if new_scopes[index] == 0 {
            new_scopes[index] = new_scopes[index - 1];
        }
    }
    (old_scopes, new_scopes)
}

fn check_front_matter(old: &Document, new: &Document, report: &mut impl FnMut(usize, Kind, &str)) {
    let kept: HashSet<_> =
        new.source[new.front_matter.clone()].split(['\n', '\r']).map(str::trim_end).collect();
    let mut offset = old.front_matter.start;
    for line in old.source[old.front_matter.clone()].split_inclusive(['\n', '\r']) {
        if !line.trim().is_empty() && !kept.contains(line.trim_end()) {
            report(offset, Kind::FrontMatter, line);
        }
        offset += line.len();
    }
}

/// A link in a heading, or one without text, belongs to no sentence, so links are also checked here.
fn check_code_and_links(old: &Document, new: &Document, report: &mut impl FnMut(usize, Kind, &str)) {
    fn parts<'a>(document: &'a Document) -> impl Iterator<Item = (usize, Kind, &'a str)> {
        document.nodes.iter().filter_map(|node| match &node.kind {
            NodeKind::CodeBlock(code) => Some((node.range.start, Kind::Code, code.trim_end())),
            NodeKind::Link { target, .. } => Some((node.range.start, Kind::Link, target.as_str())),
            _ => None,
        })
    }
    let kept: HashSet<_> = parts(new).map(|(_, _, text)| text).collect();
    let kept_lines: HashSet<_> = kept.iter().flat_map(|text| text.lines()).collect();
    let spans: HashSet<_> =
        new.passages.iter().flat_map(|passage| passage.words()).map(|word| word.text).collect();
    for (offset, kind, text) in
        parts(old).filter(|(_, _, text)| !kept.contains(text) && !spans.contains(text))
    {
        let changed = text.lines().find(|line| !kept_lines.contains(line));
        if let Some(line) = changed.or(text.lines().next()) {
            report(offset, kind, line);
        }
    }
}

/// The sentences of one text.
struct Side<'a> {
    document: &'a Document<'a>,
    scopes: Vec<usize>,
    sentences: Vec<Entry<'a>>,
}

struct Entry<'a> {
    sentence: Sentence<'a>,
    scope: usize,
    wording: u64,
}

impl<'a> Side<'a> {
    fn of(document: &'a Document, scopes: Vec<usize>) -> Self {
        let entry = |sentence: Sentence<'a>, scope| {
            let words = sentence.words().map(|word| word.text);
            let parts = words.chain(sentence.links().iter().map(|(_, target)| target.as_str()));
            let start = u64::from(is_done(sentence));
            Entry { sentence, scope, wording: parts.fold(start, |hash, part| fingerprint((hash, part))) }
        };
        let sections = document.sections.iter().zip(&scopes);
        let sentences = sections
            .flat_map(|(section, &scope)| {
                document.sentences_in(&section.range).map(move |one| entry(one, scope))
            })
            .collect();
        Self { document, scopes, sentences }
    }

    /// Each word and specific, with its scope. A name counts in any scope, and gets `None`.
    fn mentions(&self) -> HashSet<u64> {
        let mut mentions = HashSet::new();
        for (section, &scope) in self.document.sections.iter().zip(&self.scopes) {
            let mut add = |scope: Option<usize>, key: &str| mentions.insert(fingerprint((scope, key)));
            for sentence in
                self.document.passages_in(&section.range).iter().flat_map(|passage| passage.sentences())
            {
                for Specific { kind, key, .. } in sentence.specifics(self.document) {
                    add((kind != Kind::Name).then_some(scope), &key);
                }
                for word in sentence.words() {
                    add(None, without_possessive(word.lower));
                    for part in word.text.split(' ').filter(|_| word.is_code) {
                        add(Some(scope), part);
                    }
                }
            }
        }
        mentions
    }
}

fn is_done(sentence: Sentence) -> bool {
    matches!(&sentence.passage.place, Place::Item(item) if item.is_done)
}

/// For each old sentence, the new one with the same words.
fn pair_unchanged(old: &Side, new: &Side) -> Vec<Option<usize>> {
    let mut pairs = vec![None; old.sentences.len()];
    let mut is_taken = vec![false; new.sentences.len()];
    for may_move in [false, true] {
        let key = |entry: &Entry| {
            let moves = may_move && entry.sentence.words().len() >= MIN_MOVABLE_WORDS;
            (entry.wording, (!moves).then_some(entry.scope))
        };
        let mut free = HashMap::<_, Vec<_>>::new();
        for (index, entry) in new.sentences.iter().enumerate().rev().filter(|(index, _)| !is_taken[*index]) {
            free.entry(key(entry)).or_default().push(index);
        }
        for (entry, pair) in old.sentences.iter().zip(&mut pairs).filter(|(_, pair)| pair.is_none()) {
            *pair = free.get_mut(&key(entry)).and_then(Vec::pop).inspect(|&index| is_taken[index] = true);
        }
    }
    pairs
}

/// Whether a sentence is more than a pleasantry, framing, or the narration of finished work.
fn says_something(sentence: Sentence, category: Category) -> bool {
    let is_empty = match category {
        Category::TransactionalState => is_narration(sentence, Keep::Entries),
        Category::NarrativeContext => is_narration(sentence, Keep::Facts),
        Category::FeedbackRules => filler::is_framing(sentence),
        _ => false,
    };
    !is_empty && !filler::is_pleasantry(sentence) && sentence.text().contains(char::is_alphanumeric)
}

fn check_sentences(old: &Side, new: &Side, default: Category, report: &mut impl FnMut(usize, Kind, &str)) {
    let pairs = pair_unchanged(old, new);
    if pairs.iter().all(Option::is_some) {
        return;
    }
    let paired: HashSet<_> = pairs.iter().flatten().collect();
    let changed = new.sentences.iter().enumerate().filter(|(index, _)| !paired.contains(index));
    let changed: Vec<_> =
        changed.map(|(index, entry)| (index, Meaning::of(entry.sentence, new.document))).collect();
    let changed_values: HashSet<_> = changed
        .iter()
        .flat_map(|(index, meaning)| meaning.values().map(|value| (new.sentences[*index].scope, value)))
        .collect();
    let wordings: HashSet<_> = new.sentences.iter().map(|entry| (entry.scope, entry.wording)).collect();
    let mentions = new.mentions();
    let categories = classify(old.document, default);

    let mut expected = 0;
    for (entry, pair) in old.sentences.iter().zip(pairs) {
        if let Some(index) = pair {
            expected = index;
            continue;
        }
        let meaning = Meaning::of(entry.sentence, old.document);
        let middle = changed.partition_point(|(index, _)| *index < expected);
        let near = changed[middle.saturating_sub(REACH)..changed.len().min(middle + REACH)].iter();
        let scored = near.filter_map(|(index, other)| {
            let is_in_scope = new.sentences[*index].scope == entry.scope;
            let score = meaning.likeness(other).filter(|_| is_in_scope || meaning.is_reworded_as(other))?;
            Some(((is_in_scope, score, std::cmp::Reverse(index.abs_diff(expected + 1))), *index, other))
        });
        let best = scored.max_by_key(|(rank, ..)| *rank);
        let rewording = best.map(|(_, _, other)| other);
        if wordings.contains(&(entry.scope, entry.wording))
            && !rewording.is_some_and(|other| meaning.has_terms_of(other))
        {
            // A repeat was dropped, and the sentence itself is still there.
            continue;
        }
        expected = best.filter(|(rank, ..)| rank.0).map_or(expected, |(_, index, _)| index);

        let offset = entry.sentence.offset();
        let opens_item =
            matches!(entry.sentence.passage.place, Place::Item(_)) && entry.sentence.range().start == 0;
        let category = categories[old.document.section_at(offset)].category;
        let dropped = match category {
            _ if rewording.is_some() => None,
            Category::FeedbackRules if opens_item => Some(Kind::Rule),
            _ => says_something(entry.sentence, category).then_some(Kind::Statement),
        };
        if let Some(kind) = meaning.force_lost_in(rewording).or(dropped) {
            report(offset, kind, entry.sentence.text());
        }
        let is_task = matches!(&entry.sentence.passage.place, Place::Item(item) if item.is_task);
        let is_flipped = |index: usize| is_done(new.sentences[index].sentence) != is_done(entry.sentence);
        if is_task && opens_item && best.is_some_and(|(_, index, _)| is_flipped(index)) {
            let mark = if is_done(entry.sentence) { "[x]" } else { "[ ]" };
            report(offset, Kind::Value, &format!("{mark} {}", entry.sentence.text()));
        }
        for Specific { kind, key, .. } in &meaning.specifics {
            let is_kept = match (kind, rewording) {
                (_, Some(other)) if meaning.is_replaced(key, *kind, other) => false,
                (_, Some(other)) if other.specifics.iter().any(|specific| specific.key == *key) => true,
                (Kind::Value, _) => changed_values.contains(&(entry.scope, key.as_str())),
                (Kind::Name, _) => mentions.contains(&fingerprint((None::<usize>, key))),
                _ => mentions.contains(&fingerprint((Some(entry.scope), key))),
            };
            if !is_kept {
                report(offset, *kind, key);
            }
        }
    }
}
