//! What a sentence holds that must not be lost: specifics, and the force of a rule.

use std::fmt;

use serde::Serialize;

use crate::document::passage::{Sentence, Word};
use crate::document::{Document, fingerprint, on_one_line};
use crate::lexicon::{Class, SMALL_NUMBERS, listed};
use crate::minify::filler::lead_in_words;

/// A kind of thing that a rewrite must keep.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// A heading, or its place among the others.
    Heading,
    FrontMatter,
    Code,
    Link,
    /// A path, a URL or an `@` import.
    Path,
    /// A command or a flag outside code.
    Command,
    /// A name, an identifier, a date or a version.
    Name,
    /// A number with its unit, a comparison, or quoted text.
    Value,
    /// The label in `Status: done`.
    Field,
    /// A sentence that orders, forbids or recommends.
    Rule,
    /// A sentence with "not" or its like.
    Negation,
    /// Any other sentence that says something.
    Statement,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::FrontMatter => f.write_str("front matter"),
            _ => f.write_str(&format!("{self:?}").to_lowercase()),
        }
    }
}

pub(crate) struct Specific {
    pub kind: Kind,
    /// The same for two spellings of one thing, such as "30s" and "30 seconds".
    pub key: String,
    /// Where it ends in the passage's text.
    pub end: usize,
}

impl Word<'_> {
    pub fn is_past_form(&self) -> bool {
        listed(PAST_FORMS, self.lower)
            || self.lower.len() > 4 && self.lower.ends_with("ed") && !self.lower.ends_with("eed")
    }
}

impl<'a> Sentence<'a> {
    /// The words that say something: all but a lead-in such as "It should be noted that".
    pub fn claim(self) -> impl Iterator<Item = Word<'a>> + Clone {
        self.words().skip(lead_in_words(self))
    }

    /// The classes of its words, with phrases such as "have to" counted as the word they stand for.
    pub fn force(self) -> Class {
        let pairs = self.claim().zip(self.claim().skip(1));
        let phrases = pairs.filter_map(|(first, second)| match (first.lower, second.lower) {
            ("have" | "has" | "need" | "needs", "to") => Some(Class::MUST),
            ("make" | "be", "sure") if self.is_past() => None,
            ("make" | "be", "sure") | ("remember", "to") => Some(Class::SHOULD),
            ("at", "most" | "least") => Some(Class::LIMIT),
            ("went" | "go" | "going" | "stay" | "stayed" | "stick" | "stuck", "with")
            | ("rather", "than")
            | ("going", "forward")
            | ("now", "on")
            | ("we" | "i", "will") => Some(Class::DECISION),
            _ => None,
        });
        // "Picked up" decides nothing, and "which should make it easier" orders nothing.
        let is_idiom = |word: &Word| {
            let (before, after) = (&self.passage.text[..word.start], &self.passage.text[word.end()..]);
            let next = after.split_whitespace().next().unwrap_or_default();
            let follows_clause = before.ends_with(", which ") || before.ends_with("and that ");
            word.class == Class::DECISION && listed("up down", next)
                || word.text == "should" && follows_clause && listed("make help pay save", next)
        };
        let classes = self.claim().filter(|word| !is_idiom(word)).map(|word| word.class);
        classes.chain(phrases).fold(Class::default(), Class::or)
    }

    /// Whether it opens with an order, at once or after a condition: "Before a release, run the tests."
    pub fn is_imperative(self) -> bool {
        let start = self.claim().next().map_or(0, |word| word.start);
        let mut body =
            self.body().skip_while(|word| word.start < start || listed("please then first also", word.lower));
        let Some(first) = body.next() else { return false };
        let follows_comma = |word: &Word| self.passage.text[..word.start].trim_end().ends_with(',');
        let verb = match first.lower {
            "if" | "when" | "whenever" | "before" | "after" | "once" | "for" | "to" | "in" | "on"
            | "from" | "going" | "next" => body.find(follows_comma),
            _ => Some(first),
        };
        // "Review was thorough" opens with a noun.
        let is_subject = body.next().is_some_and(|next| listed("was were went took", next.lower));
        !is_subject
            && verb.is_some_and(|verb| verb.class.has_any(Class::ORDER) && !verb.lower.contains(['\'', '’']))
    }

    /// Whether it is a rule or has a negation, and so stays word for word.
    pub fn is_binding(self) -> bool {
        self.force().has_any(Class::FORCE) || self.is_imperative()
    }

    /// A story's main verb is in the past. "Totals are rounded down" and "A list of saved searches" say what is.
    pub fn is_past(self) -> bool {
        let words: Vec<_> = self.words().collect();
        for (index, word) in words.iter().enumerate() {
            let previous = index.checked_sub(1).map(|index| words[index]);
            let gap = previous.map_or("", |previous| &self.passage.text[previous.end()..word.start]);
            let follows_noun =
                previous.is_some_and(|previous| !previous.class.has_any(Class::GLUE) && !gap.contains(','));
            let is_adjective = match previous {
                Some(previous) => listed("a an the of for with to in on by from our their", previous.lower),
                None => !words.get(1).is_some_and(|next| next.class.has_any(Class::GLUE)),
            };
            if listed("is are be gets has will can", word.lower)
                || index > 1
                    && follows_noun
                    && listed("that which who when if whether what where", word.lower)
                || gap.contains(['—', '–', '-', ':'])
            {
                return false;
            } else if word.is_past_form() && !(is_adjective && word.lower.ends_with("ed")) {
                return true;
            }
        }
        false
    }

    /// Only in English can a rule or a negation be told from narration.
    pub fn is_english(self) -> bool {
        let known = self.words().filter(|word| word.class.has_any(Class::ENGLISH)).count();
        let is_foreign =
            |word: Word| !word.is_code && word.text.contains(|c: char| !c.is_ascii() && c != '’');
        known * 3 >= self.words().len() && known > 0 && !self.words().any(is_foreign)
    }

    pub fn specifics(self, document: &Document) -> Vec<Specific> {
        let specific = |kind, key: &str, end| Specific { kind, key: key.to_owned(), end };
        let start = self.range().start;
        let mut found: Vec<_> =
            self.links().iter().map(|(at, target)| specific(Kind::Link, target, *at)).collect();
        found.extend(self.field().map(|label| specific(Kind::Field, label, start + label.len())));
        found.extend(quotations(self).map(|(text, end)| specific(Kind::Value, &text, start + end)));

        let words: Vec<_> = self.words().collect();
        let body = words.len() - self.body().count();
        for (index, word) in words.iter().enumerate() {
            let next = words.get(index + 1);
            let previous = index.checked_sub(1).map(|index| words[index].lower);
            if let Some((value, end)) = value(word, next) {
                found.push(match previous.filter(|label| listed(NUMBERED_THINGS, label)) {
                    Some(label) => specific(Kind::Name, &format!("{label} {}", word.lower), word.end()),
                    None => specific(Kind::Value, &value, end),
                });
            } else if let Some(kind) = kind_by_shape(word) {
                let key = if kind == Kind::Name { without_possessive(word.lower) } else { word.text };
                found.push(specific(kind, key, word.end()));
            } else if word.class.has_any(Class::PROGRAM) && word.text == word.lower {
                let is_argument =
                    |next: &&Word| next.start == word.end() + 1 && !next.class.has_any(Class::GLUE);
                found.push(match next.filter(is_argument) {
                    Some(next) => {
                        specific(Kind::Command, &format!("{} {}", word.text, next.text), next.end())
                    }
                    None => specific(Kind::Name, word.text, word.end()),
                });
            } else if listed(WEEKDAYS, word.lower) && self.is_past() {
                // Which Monday it was, a story does not say.
            } else if index >= body && is_name(word, index == body, next, document) {
                found.push(specific(Kind::Name, without_possessive(word.lower), word.end()));
            }
        }
        found
    }
}

/// Past forms that do not end in "ed".
const PAST_FORMS: &str = "was were had did been became began broke brought built came caught chose drew fell felt \
    found gave got grew held kept knew led left lost made meant met paid ran said sat saw sent spent spoke \
    stood stuck thought threw told took understood went won wrote set hit";
const WEEKDAYS: &str = "monday tuesday wednesday thursday friday";
const NUMBERED_THINGS: &str = "sprint track phase milestone";

pub(crate) fn without_possessive(word: &str) -> &str {
    word.strip_suffix("'s").or_else(|| word.strip_suffix("’s")).unwrap_or(word)
}

/// Each text in double quotes, with its end in the sentence.
fn quotations(sentence: Sentence<'_>) -> impl Iterator<Item = (String, usize)> {
    let text = sentence.text();
    let is_prose = move |at: &usize| !sentence.passage.is_in_code(sentence.range().start + at);
    let mut quotes = text.match_indices(['"', '“', '”']).filter(move |(at, _)| is_prose(at));
    std::iter::from_fn(move || {
        let ((open, mark), (close, end_mark)) = (quotes.next()?, quotes.next()?);
        Some((on_one_line(&text[open + mark.len()..close]), close + end_mark.len()))
    })
}

/// A number with its unit, or a comparison, and where it ends.
fn value(word: &Word, next: Option<&Word>) -> Option<(String, usize)> {
    let (number, suffix) = if word.class.has_any(Class::NUMBER) {
        let small = SMALL_NUMBERS.split(' ').position(|name| name == word.lower);
        (small.map_or_else(|| word.lower.to_owned(), |index| (index + 2).to_string()), "")
    } else if word.lower.starts_with(|c: char| c.is_ascii_digit()) && word.lower.matches('.').count() < 2 {
        let suffix = word.lower.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.' || c == ',');
        (word.lower[..word.lower.len() - suffix.len()].replace(',', ""), suffix.trim_start_matches('-'))
    } else {
        let compares = matches!(word.text, "<" | ">" | "<=" | ">=" | "≤" | "≥");
        return compares.then(|| (word.text.to_owned(), word.end()));
    };
    if !suffix.is_empty() {
        return Some((format!("{number} {}", unit(suffix)?), word.end()));
    }
    let spaced = next.and_then(|next| Some((format!("{number} {}", unit(next.lower)?), next.end())));
    Some(spaced.unwrap_or((number, word.end())))
}

/// The usual spelling of a unit.
fn unit(word: &str) -> Option<&'static str> {
    const UNITS: &str = "ms millisecond milliseconds,s sec secs second seconds,min mins minute minutes,\
        h hr hrs hour hours,days d day,weeks week,months month,years year,% percent,bytes byte,\
        kb kilobytes,mb megabytes,gb gigabytes,tb,kib,mib,gib,px,x times";
    UNITS.split(',').find(|spellings| listed(spellings, word))?.split(' ').next()
}

fn kind_by_shape(word: &Word) -> Option<Kind> {
    let text = word.text;
    let has = |test: fn(&u8) -> bool| text.as_bytes().iter().any(test);
    if word.is_code {
        Some(Kind::Code)
    } else if word.class.has_any(Class::GLUE.or(Class::FORCE)) || !has(u8::is_ascii_alphanumeric) {
        None
    } else if is_path(text) {
        Some(Kind::Path)
    } else if text.starts_with('-') && has(u8::is_ascii_alphabetic) {
        Some(Kind::Command)
    } else {
        let is_hash = text.len() >= 7 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
        let has_inner_capital = text.bytes().skip(1).any(|byte| byte.is_ascii_uppercase());
        let is_marked = has(u8::is_ascii_digit) || text.contains(['_', '=', '$', '#', '+', ':', '(']);
        (is_marked || is_hash || has_inner_capital).then_some(Kind::Name)
    }
}

/// Also a file name, a host or an address, but not a version or a date.
fn is_path(text: &str) -> bool {
    let has_extension = text.rsplit_once('.').is_some_and(|(_, end)| end.starts_with(char::is_alphabetic));
    has_extension && !text.contains("...")
        || text.contains(['/', '\\', '@']) && text.contains(char::is_alphabetic)
}

/// A capital makes a name, but the word that opens a sentence has one anyway.
fn is_name(word: &Word, is_first: bool, next: Option<&Word>, document: &Document) -> bool {
    if !word.text.starts_with(char::is_uppercase) || word.class.has_any(Class::GLUE.or(Class::FORCE)) {
        return false;
    }
    if !is_first {
        return !listed(NUMBERED_THINGS, word.lower);
    }
    let Some(next) = next else { return !word.class.has_any(Class::ENGLISH) };
    let root = word.lower.split('-').next().unwrap_or(word.lower);
    let ends_in = |endings: &str| root.len() > 5 && endings.split(' ').any(|ending| root.ends_with(ending));
    let acts =
        next.lower.ends_with("ed") || listed("and said wrote took led ran built found will", next.lower);
    let is_ordinary = Class::of(root).has_any(Class::ENGLISH)
        || document.lower_case_words.contains(&fingerprint(word.lower))
        || ends_in("tion tions sion sions ment ments ness ity ing ings ous ful ive able ers ors ies ures")
        || ends_in("ly ed") && !acts
        || listed("a an the this that these those all any your our its it them of we i", next.lower);
    !is_ordinary
}
