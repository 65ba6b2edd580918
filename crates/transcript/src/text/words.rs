//! Sentences, and the phrases in them.

use std::sync::OnceLock;

/// Lower-case phrases without apostrophes, separated by `|`. They are sorted when first needed.
pub(crate) struct Phrases {
    list: &'static str,
    sorted: OnceLock<Vec<&'static str>>,
}

impl Phrases {
    pub const fn new(list: &'static str) -> Phrases {
        Phrases { list, sorted: OnceLock::new() }
    }

    pub fn contains(&self, word: &str) -> bool {
        self.sorted().binary_search(&word).is_ok()
    }

    /// Whether `words`, each followed by a space, begin with one of the phrases.
    fn begin(&self, words: &str) -> bool {
        let (sorted, initial) = (self.sorted(), words.bytes().next());
        let alike = sorted[sorted.partition_point(|phrase| phrase.bytes().next() < initial)..].iter();
        alike
            .take_while(|phrase| phrase.bytes().next() == initial)
            .any(|phrase| words.as_bytes().get(phrase.len()) == Some(&b' ') && words.starts_with(phrase))
    }

    fn sorted(&self) -> &[&'static str] {
        self.sorted.get_or_init(|| {
            let mut phrases: Vec<&str> = self.list.split('|').collect();
            phrases.sort_unstable();
            phrases
        })
    }
}

/// A sentence as lower-case words, each followed by a space.
pub(crate) struct Words(String);

impl Words {
    pub fn of(sentence: &str) -> Words {
        let mut words = String::with_capacity(sentence.len() + 1);
        for c in sentence.chars().chain([' ']) {
            match c {
                // Without apostrophes, "don't", "don’t" and "dont" are one word.
                '\'' | '’' => {}
                _ if c.is_alphanumeric() => words.push(c.to_ascii_lowercase()),
                _ if words.is_empty() || words.ends_with(' ') => {}
                _ => words.push(' '),
            }
        }
        Words(words)
    }

    pub fn has(&self, phrases: &Phrases) -> bool {
        let mut later_starts = self.0.bytes().enumerate().filter(|(_, byte)| *byte == b' ');
        self.starts_with(phrases) || later_starts.any(|(at, _)| phrases.begin(&self.0[at + 1..]))
    }

    pub fn starts_with(&self, phrases: &Phrases) -> bool {
        phrases.begin(&self.0)
    }

    /// Without the `skipped` words at its start.
    pub fn after(&self, skipped: &Phrases) -> Words {
        Words(self.iter().skip_while(|word| skipped.contains(word)).flat_map(|word| [word, " "]).collect())
    }

    pub fn are_all(&self, words: &Phrases) -> bool {
        self.iter().all(|word| words.contains(word))
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.split_ascii_whitespace()
    }
}

/// Splits one line after each `.`, `!` or `?` that ends a sentence. The pieces add up to the line.
pub(crate) fn sentences(line: &str) -> Vec<&str> {
    let (mut found, mut start, mut in_code, mut depth) = (Vec::new(), 0, false, 0usize);
    let bytes = line.as_bytes();
    for (at, byte) in bytes.iter().enumerate() {
        match byte {
            b'`' => in_code = !in_code,
            b'(' if !in_code => depth += 1,
            b')' if !in_code => depth = depth.saturating_sub(1),
            b' ' if !in_code && depth == 0 && ends_sentence(&line[start..at]) => {
                found.push(&line[start..=at]);
                start = at + 1;
            }
            _ => {}
        }
    }
    found.extend(Some(&line[start..]).filter(|rest| !rest.is_empty()));
    found
}

fn ends_sentence(text: &str) -> bool {
    if !text.ends_with(['.', '!', '?']) {
        return false;
    }
    let word = text.rsplit(' ').next().unwrap_or(text).trim_end_matches(['.', '!', '?']);
    let is_list_number = word.len() + 1 == text.trim_start().len() && word.parse::<u32>().is_ok();
    let is_abbreviation = ["e.g", "i.e", "vs", "cf", "etc", "approx", "incl"].contains(&word);
    !(word.is_empty() || text.ends_with("[...") || is_list_number || is_abbreviation)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sentences_do_not_end_inside_code_or_at_an_abbreviation() {
        let line = "1. Run `a. b` now. Use ints, e.g. cents, in cart.py. git add . is fine";
        let expected = ["1. Run `a. b` now. ", "Use ints, e.g. cents, in cart.py. ", "git add . is fine"];
        assert_eq!(sentences(line), expected);
        assert_eq!(sentences("Never touch a.py[... clipped]"), ["Never touch a.py[... clipped]"]);
    }

    #[test]
    fn a_phrase_matches_whole_words_in_any_case() {
        let phrases = Phrases::new("no|dont|go with");
        let has = |sentence| Words::of(sentence).has(&phrases);
        assert!(has("Say NO.") && has("I don’t") && has("We go  with it"));
        assert!(!has("Note the piano") && !has("go without") && !has(""));
    }
}
