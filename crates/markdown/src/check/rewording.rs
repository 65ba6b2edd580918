//! Whether one sentence is a rewording of another, and whether it kept the other's force.

use std::collections::HashSet;

use crate::check::facts::{Kind, Specific};
use crate::document::passage::Sentence;
use crate::document::{Document, fingerprint};
use crate::lexicon::{Class, stem};

/// A negation governs this many of the terms after it.
const NEGATION_REACH: usize = 3;

/// A sentence without its grammar.
pub(crate) struct Meaning {
    pub specifics: Vec<Specific>,
    /// The stems of the words that carry its subject, in their order.
    sequence: Vec<u64>,
    /// The same, sorted and without repeats.
    terms: Vec<u64>,
    /// For each negation, where in `sequence` the terms after it start.
    negations: Vec<usize>,
    force: Class,
    is_imperative: bool,
}

impl Meaning {
    pub fn of(sentence: Sentence, document: &Document) -> Self {
        let (mut sequence, mut negations) = (Vec::new(), Vec::new());
        for word in sentence.claim() {
            if word.class.has_any(Class::NEGATION) {
                negations.push(sequence.len());
            } else if !word.class.has_any(Class::GLUE.or(Class::FORCE))
                && !word.lower.starts_with(char::is_numeric)
            {
                sequence.push(fingerprint(stem(word.lower)));
            }
        }

        let mut terms = sequence.clone();
        terms.sort_unstable();
        terms.dedup();
        let (force, is_imperative) = (sentence.force(), sentence.is_imperative());
        Self { specifics: sentence.specifics(document), sequence, terms, negations, force, is_imperative }
    }

    pub fn values(&self) -> impl Iterator<Item = &str> {
        self.keys(Kind::Value)
    }

    /// A score for `other` as a rewording, if half of the terms of either are in both.
    pub fn likeness(&self, other: &Self) -> Option<impl Ord + Copy + use<>> {
        let shared = self.shared_terms(other);
        let is_alike = shared * 2 >= self.terms.len().min(other.terms.len())
            && (shared > 0 || self.terms == other.terms);
        let is_same_value = is_alike && self.values().zip(other.values()).all(|(old, new)| old == new);
        is_alike
            .then(|| (shared, std::cmp::Reverse(other.terms.len()), is_same_value, self.force == other.force))
    }

    /// Whether `other` has three quarters of the terms, which is all of them in a short sentence.
    pub fn is_reworded_as(&self, other: &Self) -> bool {
        self.shared_terms(other) * 4 >= self.terms.len() * 3
    }

    pub fn has_terms_of(&self, other: &Self) -> bool {
        self.terms == other.terms
    }

    /// Whether this is a rule or a negation that `rewording` drops, weakens or turns around.
    pub fn force_lost_in(&self, rewording: Option<&Self>) -> Option<Kind> {
        let is_rule =
            self.is_imperative || self.has(Class::NEVER.or(Class::MUST).or(Class::SHOULD).or(Class::LIMIT));
        let Some(other) = rewording.filter(|other| self.is_reworded_as(other)) else {
            return is_rule.then_some(Kind::Rule).or(self.has(Class::NOT).then_some(Kind::Negation));
        };
        let is_absolute = |meaning: &Self| meaning.has(Class::NEVER.or(Class::MUST));
        let is_weakened = is_absolute(self) && !is_absolute(other)
            || self.has(Class::SHOULD)
                && !(is_absolute(other) || other.has(Class::SHOULD) || other.is_imperative)
            || self.has(Class::LIMIT) && !other.has(Class::LIMIT);
        let gains_negation = other.negations.len() > self.negations.len() && self.has_terms_of(other);
        if is_weakened || is_rule && self.has_one_term_swapped(other) {
            Some(Kind::Rule)
        } else {
            (gains_negation || !self.negations_are_in(other)).then_some(Kind::Negation)
        }
    }

    /// Whether `other` has something else where this has the specific `key`.
    pub fn is_replaced(&self, key: &str, kind: Kind, other: &Self) -> bool {
        // Beyond this, the searches below would take quadratic time, and the scope's check is left.
        const MAX_SPECIFICS: usize = 64;
        let is_plain_name = kind == Kind::Name && !key.contains(char::is_numeric);
        if is_plain_name || self.specifics.len().max(other.specifics.len()) > MAX_SPECIFICS {
            return false;
        }
        if self.sequence == other.sequence && self.keys(kind).count() == other.keys(kind).count() {
            return self.keys(kind).zip(other.keys(kind)).any(|(old, new)| old == key && new != key);
        }
        let is_new = |new: &str| self.keys(kind).all(|old| old != new);
        let is_close = self.is_reworded_as(other) || self.shared_terms(other) + 1 == self.terms.len();
        is_close && other.keys(kind).all(|new| new != key) && other.keys(kind).any(is_new)
    }

    /// Whether `other` is the same but for one word, which may be its opposite: "before" and "after".
    fn has_one_term_swapped(&self, other: &Self) -> bool {
        self.sequence.len() == other.sequence.len()
            && self.sequence.iter().zip(&other.sequence).filter(|(old, new)| old != new).count() == 1
    }

    fn has(&self, class: Class) -> bool {
        self.force.has_any(class)
    }

    fn keys(&self, kind: Kind) -> impl Iterator<Item = &str> {
        self.specifics
            .iter()
            .filter(move |specific| specific.kind == kind)
            .map(|specific| specific.key.as_str())
    }

    fn shared_terms(&self, other: &Self) -> usize {
        let (few, many) = if self.terms.len() < other.terms.len() { (self, other) } else { (other, self) };
        few.terms.iter().filter(|term| many.terms.binary_search(term).is_ok()).count()
    }

    /// Whether `other` has as many negations, and negates the same things.
    fn negations_are_in(&self, other: &Self) -> bool {
        let governed = |&start: &usize| other.sequence[start..].iter().take(NEGATION_REACH);
        let negated: HashSet<_> = other.negations.iter().flat_map(governed).collect();
        let mut subjects = self.negations.iter().filter_map(|&start| self.sequence.get(start));
        other.negations.len() >= self.negations.len()
            && subjects.all(|term| negated.contains(term) || other.terms.binary_search(term).is_err())
    }
}
