//! Finds blocks that nearly repeat an earlier one, without comparing every pair of passages.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use crate::document::passage::Place;
use crate::document::{Document, fingerprint};
use crate::forms::tier::tokens;
use crate::lint::finding::{Finding, Problem};

/// Twice the words in common, over the words in both.
const MIN_SIMILARITY: f64 = 0.92;
const MIN_WORDS: usize = 8;
/// A sentence or two may well be meant twice.
const MIN_BLOCK_TOKENS: usize = 30;
/// A copy goes on past this much text of its own.
const MAX_GAP_BYTES: usize = 400;
/// How many earlier passages are tried for each rare word, which keeps the time in step with the size.
const MAX_CANDIDATES: usize = 16;

struct Bag {
    source: usize,
    range: Range<usize>,
    /// Sorted, with repeats.
    words: Vec<u64>,
}

/// One finding for each block that was copied, with the index of its first copy's source. Only `searched` count.
pub(crate) fn find(searched: &[usize], names: &[&str], documents: &[Document]) -> Vec<(usize, Finding)> {
    let bags = bags(searched, documents);
    let gap =
        |a: usize, b: usize| documents[bags[a].source].source.get(bags[a].range.end..bags[b].range.start);
    let is_same_block = |&(a, a_from): &(usize, usize), &(b, b_from): &(usize, usize)| {
        (bags[a].source, bags[a_from].source) == (bags[b].source, bags[b_from].source)
            && (gap(a, b).is_some_and(|gap| gap.len() <= MAX_GAP_BYTES) || gap(a, b) == gap(a_from, b_from))
    };
    let mut copies = BTreeMap::<usize, Vec<(usize, Range<usize>, usize)>>::new();
    for block in repeats(&bags).chunk_by(is_same_block) {
        let (first, last) = (&bags[block[0].0], &bags[block[block.len() - 1].0]);
        let range = first.range.start..last.range.end.max(first.range.end);
        let cost = tokens(&documents[first.source].source[range.clone()]);
        if cost >= MIN_BLOCK_TOKENS {
            copies.entry(block[0].1).or_default().push((first.source, range, cost));
        }
    }
    let place = |source: usize, offset| format!("{}:{}", names[source], documents[source].line_of(offset));
    let findings = copies.into_iter().map(|(from, copies)| {
        let ((source, range, _), cost) = (&copies[0], copies.iter().map(|copy| copy.2).sum::<usize>());
        let (original, end) =
            (place(bags[from].source, bags[from].range.start), documents[*source].line_of(range.end - 1));
        let others: String = copies[1..]
            .iter()
            .map(|(source, range, _)| format!(", also at {}", place(*source, range.start)))
            .collect();
        let message = format!("near-duplicate of {original}, up to line {end}{others}: about {cost} tokens");
        (*source, Finding::new(&documents[*source], range.start, Problem::Duplicate, message))
    });
    findings.collect()
}

/// The index of each bag that repeats an earlier one, and of that one.
fn repeats(bags: &[Bag]) -> Vec<(usize, usize)> {
    let mut frequency = HashMap::<u64, usize>::new();
    bags.iter().flat_map(|bag| &bag.words).for_each(|&word| *frequency.entry(word).or_default() += 1);

    let mut holders = HashMap::<u64, Vec<usize>>::new();
    let mut found = Vec::new();
    for (index, bag) in bags.iter().enumerate() {
        // Two passages this alike differ in under 15% of their words, so they share one of their rarest.
        let mut rarest = bag.words.clone();
        rarest.sort_by_cached_key(|word| (frequency[word], *word));
        rarest.truncate(bag.words.len() * 15 / 100 + 1);
        rarest.dedup();
        let earlier = rarest.iter().filter_map(|word| holders.get(word));
        let mut candidates: Vec<_> =
            earlier.flat_map(|bags| bags.iter().rev().take(MAX_CANDIDATES)).collect();
        candidates.sort_unstable();
        candidates.dedup();
        match candidates
            .into_iter()
            .find(|&&other| similarity(&bag.words, &bags[other].words) >= MIN_SIMILARITY)
        {
            Some(&other) => found.push((index, other)),
            None => rarest.into_iter().for_each(|word| holders.entry(word).or_default().push(index)),
        }
    }
    found
}

fn bags(searched: &[usize], documents: &[Document]) -> Vec<Bag> {
    let passages = searched
        .iter()
        .flat_map(|&source| documents[source].passages.iter().map(move |passage| (source, passage)));
    let long =
        passages.filter(|(_, passage)| passage.place != Place::Heading && passage.words().len() >= MIN_WORDS);
    let bags = long.map(|(source, passage)| {
        let mut words: Vec<_> = passage.words().map(|word| fingerprint(word.lower)).collect();
        words.sort_unstable();
        Bag { source, range: passage.range.clone(), words }
    });
    bags.collect()
}

fn similarity(a: &[u64], b: &[u64]) -> f64 {
    let mut others = b.iter().peekable();
    let shared = a.iter().filter(|word| {
        while others.next_if(|other| other < word).is_some() {}
        others.next_if_eq(word).is_some()
    });
    (2 * shared.count()) as f64 / (a.len() + b.len()) as f64
}
