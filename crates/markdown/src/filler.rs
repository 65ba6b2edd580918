//! Phrases and sentences that say nothing.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use super::document::Document;
use super::edit::Edits;
use super::lexicon::Class;
use super::passage::{Sentence, Word};

/// Openings that can go and leave a whole sentence. One that ends in a comma needs it.
const LEAD_INS: &str = "it is important to note that|it's important to note that|it is worth noting that|\
    it's worth noting that|it is worth mentioning that|it's worth mentioning that|it is worth pointing out that|\
    it should be noted that|it should be mentioned that|it is important to understand that|\
    it is important to remember that|it goes without saying that|please note that|note that|\
    please be aware that|keep in mind that|please keep in mind that|bear in mind that|the fact is that|\
    as you can see,|as you may know,|as you might expect,|as we all know,|as mentioned above,|as mentioned earlier,|\
    as mentioned before,|as previously mentioned,|as a matter of fact,|at the end of the day,|needless to say,|\
    for what it's worth,|to be honest,|basically,|essentially,|obviously,|of course,|in fact,|actually,|\
    simply put,|in a nutshell,|all in all,|just to be clear,|as a reminder,";

/// Each phrase, and after `=` the shorter one that means the same.
const WORDY: &str = "in order to=to|in order for=for|due to the fact that=because|owing to the fact that=because|\
    in spite of the fact that=although|despite the fact that=although|in the event that=if|\
    at this point in time=now|at the present time=now|has the ability to=can|have the ability to=can|\
    a large number of=many|the vast majority of the=most of the|on a regular basis=regularly|\
    on a daily basis=daily|with regard to=about|with regards to=about|in close proximity to=near|prior to=before|\
    each and every=every|first and foremost=first|a wide variety of=many|makes use of=uses|utilizes=uses|\
    utilize=use|utilizing=using|is basically=is|are basically=are|is actually=is|are actually=are|\
    can simply=can";

const PLEASANTRIES: &str = "i hope this helps|hope this helps|hope that helps|thanks for reading|\
    thank you for reading|happy coding|let's dive in|let's dive right in|let's get started|without further ado";

/// Openings of a sentence that only announces the rules around it.
const FRAMING: &str = "this file|this document|this section|this note|this memory|this page|this feedback|\
    the purpose of this|the following|what follows|below are|below is|here are|here is|here's|in this section|\
    in this document|this is a reminder|this is important|this is really important|this is very important|\
    this is something|as a bit of background|by way of background|just a quick note|i wanted to|i just wanted to";

/// Whether `words` open with `phrase`, and then with how many words.
fn opens_with<'a>(mut words: impl Iterator<Item = Word<'a>>, phrase: &str) -> Option<usize> {
    let mut count = 0;
    for expected in phrase.split(' ') {
        let word = words.next().filter(|word| !word.is_code)?;
        let letters = word.lower.chars().map(|c| if c == '’' { '\'' } else { c });
        if !letters.eq(expected.chars()) {
            return None;
        }
        count += 1;
    }
    Some(count)
}

/// The entries of `table` that may match from `word` on.
fn candidates(table: &'static Table, word: Word) -> &'static [&'static str] {
    table.get(word.lower.split(['\'', '’']).next().unwrap_or_default()).map_or(&[], Vec::as_slice)
}

type Table = LazyLock<HashMap<&'static str, Vec<&'static str>>>;

static LEAD_IN_TABLE: Table = Table::new(|| by_first_word(LEAD_INS));
static WORDY_TABLE: Table = Table::new(|| by_first_word(WORDY));

fn by_first_word(entries: &'static str) -> HashMap<&'static str, Vec<&'static str>> {
    let mut table = HashMap::<_, Vec<_>>::new();
    for entry in entries.split('|') {
        table.entry(entry.split([' ', '\'', ',', '=']).next().unwrap_or(entry)).or_default().push(entry);
    }
    table
}

/// How many words at the start of `sentence` are a lead-in.
pub(super) fn lead_in_words(sentence: Sentence) -> usize {
    let Some(first) = sentence.words().next() else { return 0 };
    let length = |entry: &&str| {
        let count = opens_with(sentence.words(), entry.trim_end_matches(','))?;
        let after = &sentence.passage.text[sentence.words().nth(count - 1)?.end()..];
        (after.starts_with(',') == entry.ends_with(',') && sentence.words().len() > count + 2)
            .then_some(count)
    };
    candidates(&LEAD_IN_TABLE, first).iter().find_map(length).unwrap_or(0)
}

pub(super) fn is_pleasantry(sentence: Sentence) -> bool {
    PLEASANTRIES.split('|').any(|phrase| opens_with(sentence.words(), phrase) == Some(sentence.words().len()))
}

pub(super) fn is_framing(sentence: Sentence) -> bool {
    let gives_reason =
        sentence.words().any(|word| matches!(word.lower, "because" | "since" | "example" | "applies"));
    !gives_reason && FRAMING.split('|').any(|phrase| opens_with(sentence.claim(), phrase).is_some())
}

/// Cuts the lead-in, and gives its capital to the next word.
pub(super) fn cut_lead_in(document: &Document, sentence: Sentence, edits: &mut Edits) {
    let count = lead_in_words(sentence);
    let Some(next) = sentence.words().nth(count).filter(|_| count > 0) else { return };
    let start = sentence.range().start;
    let end = sentence.passage.text[..next.start].trim_end_matches(|c: char| !c.is_whitespace()).len();
    let Some(source) = plain_source(document, sentence, start..end) else { return };
    if !document.source[source.end..].starts_with(char::is_lowercase) {
        return edits.delete(source);
    }
    // Any other word may be a name that is spelt in lower case, and cannot open a sentence.
    let is_inflected =
        ["ing", "ed", "ies", "ers", "tion", "tions", "ts"].iter().any(|end| next.text.ends_with(end));
    let is_ordinary = next.class.has_any(Class::ENGLISH) || is_inflected;
    if is_ordinary
        && document.source[source.end..].starts_with(next.text)
        && next.text.chars().all(|c| c.is_ascii_lowercase() || c == '\'')
    {
        edits.replace(source.start..source.end + 1, &next.text[..1].to_ascii_uppercase());
    }
}

pub(super) fn shorten_phrases(document: &Document, sentence: Sentence, edits: &mut Edits) {
    if sentence.text().contains(['"', '“']) {
        return;
    }
    let words: Vec<_> = sentence.words().collect();
    for (index, first) in words.iter().enumerate() {
        for (long, short) in candidates(&WORDY_TABLE, *first).iter().filter_map(|entry| entry.split_once('='))
        {
            let Some(count) = opens_with(words[index..].iter().copied(), long) else { continue };
            let range = first.start..words[index + count - 1].end();
            let written = sentence.passage.text[range.clone()].replace('\n', " ");
            let capital = short[..1].to_ascii_uppercase() + &short[1..];
            let is_as_listed = written == long || index == 0 && written[1..] == long[1..];
            if let Some(source) = plain_source(document, sentence, range).filter(|_| is_as_listed) {
                edits.replace(source, if written == long { short } else { &capital });
            }
        }
    }
}

/// The source of a stretch of the text, if it has no markup in it.
fn plain_source(document: &Document, sentence: Sentence, text: Range<usize>) -> Option<Range<usize>> {
    let source = sentence.passage.source_start(text.start)?
        ..sentence.passage.source_end(text.end).or_else(|| sentence.passage.source_start(text.end))?;
    let written = document.source.get(source.clone())?.split_whitespace();
    written.eq(sentence.passage.text[text].split_whitespace()).then_some(source)
}
