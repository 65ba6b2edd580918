//! Finds passages that nearly repeat an earlier one, without comparing every pair.

use std::collections::HashMap;

use super::document::{Document, fingerprint};
use super::lint::Source;
use super::passage::Place;
use super::{Finding, Problem};

/// Twice the words in common, over the words in both.
const MIN_SIMILARITY: f64 = 0.92;
const MIN_WORDS: usize = 8;
/// How many earlier passages are tried for each rare word, which keeps the time in step with the size.
const MAX_CANDIDATES: usize = 16;

struct Bag {
    source: usize,
    offset: usize,
    /// Sorted, with repeats.
    words: Vec<u64>,
}

/// Each finding, with the index of its source.
pub(super) fn find(sources: &[Source], documents: &[Document]) -> Vec<(usize, Finding)> {
    let bags = bags(documents);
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
        let mut scored =
            candidates.into_iter().map(|&other| (&bags[other], similarity(&bag.words, &bags[other].words)));
        match scored.find(|(_, similarity)| *similarity >= MIN_SIMILARITY) {
            Some((other, similarity)) => {
                let (name, line) =
                    (sources[other.source].name, documents[other.source].line_of(other.offset));
                let message = format!("near-duplicate of {name}:{line} (word similarity {similarity:.2})");
                found.push((
                    bag.source,
                    Finding::new(&documents[bag.source], bag.offset, Problem::Duplicate, message),
                ));
            }
            None => rarest.into_iter().for_each(|word| holders.entry(word).or_default().push(index)),
        }
    }
    found
}

fn bags(documents: &[Document]) -> Vec<Bag> {
    let passages = documents
        .iter()
        .enumerate()
        .flat_map(|(source, document)| document.passages.iter().map(move |passage| (source, passage)));
    let long =
        passages.filter(|(_, passage)| passage.place != Place::Heading && passage.words().len() >= MIN_WORDS);
    let bags = long.map(|(source, passage)| {
        let mut words: Vec<_> = passage.words().map(|word| fingerprint(word.lower)).collect();
        words.sort_unstable();
        Bag { source, offset: passage.range.start, words }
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
