//! Phrases and sentences that say nothing.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::document::Document;
use crate::document::passage::{Sentence, Word};
use crate::lexicon::Class;
use crate::minify::edit::Edits;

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

/// The lead-ins by their first word, since every sentence is looked up.
static BY_FIRST_WORD: LazyLock<HashMap<&str, Vec<&str>>> = LazyLock::new(|| {
    let mut table = HashMap::<_, Vec<_>>::new();
    for entry in LEAD_INS.split('|') {
        table.entry(entry.split([' ', '\'', ',']).next().unwrap_or(entry)).or_default().push(entry);
    }
    table
});

/// How many words at the start of `sentence` are a lead-in.
pub(crate) fn lead_in_words(sentence: Sentence) -> usize {
    let Some(first) = sentence.words().next() else { return 0 };
    let length = |entry: &&str| {
        let count = opens_with(sentence.words(), entry.trim_end_matches(','))?;
        let after = &sentence.passage.text[sentence.words().nth(count - 1)?.end()..];
        (after.starts_with(',') == entry.ends_with(',') && sentence.words().len() > count + 2)
            .then_some(count)
    };
    let entries = first.lower.split(['\'', '’']).next().and_then(|word| BY_FIRST_WORD.get(word));
    entries.into_iter().flatten().find_map(length).unwrap_or(0)
}

pub(crate) fn is_pleasantry(sentence: Sentence) -> bool {
    PLEASANTRIES.split('|').any(|phrase| opens_with(sentence.words(), phrase) == Some(sentence.words().len()))
}

pub(crate) fn is_framing(sentence: Sentence) -> bool {
    let gives_reason =
        sentence.words().any(|word| matches!(word.lower, "because" | "since" | "example" | "applies"));
    !gives_reason && FRAMING.split('|').any(|phrase| opens_with(sentence.claim(), phrase).is_some())
}

/// Cuts the first `count` words, and gives their capital to the next.
pub(crate) fn cut_opening(document: &Document, sentence: Sentence, count: usize, edits: &mut Edits) {
    let Some(next) = sentence.words().nth(count).filter(|_| count > 0) else { return };
    let start = sentence.range().start;
    let end = sentence.passage.text[..next.start].trim_end_matches(|c: char| !c.is_whitespace()).len();
    let source = sentence.passage.source_start(start).zip(sentence.passage.source_start(end));
    let Some(source) = source.map(|(start, end)| start..end) else { return };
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
