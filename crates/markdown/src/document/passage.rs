//! A run of inline text without its markup, split into sentences and words, with a way back to the source.

use std::ops::Range;

use crate::lexicon::{Class, listed};

/// A label of more words than this is a clause, not the name of a field.
const MAX_FIELD_WORDS: usize = 4;
const MAX_FIELD_BYTES: usize = 40;

/// Where a passage stands, which decides whether it may be edited.
#[derive(Clone, Default, PartialEq)]
pub(crate) enum Place {
    Heading,
    /// A paragraph outside any list or quote.
    #[default]
    Paragraph,
    Item(Item),
    /// A quote, a footnote, a table row or HTML: read, but never reworded.
    Fixed,
}

/// The list item that holds a passage.
#[derive(Clone, PartialEq)]
pub(crate) struct Item {
    pub range: Range<usize>,
    /// Where its list starts.
    pub list: usize,
    pub depth: usize,
    pub is_numbered: bool,
    pub is_task: bool,
    /// It is a task, and its box is ticked.
    pub is_done: bool,
}

#[derive(Default)]
pub(crate) struct Passage {
    pub range: Range<usize>,
    pub place: Place,
    /// What a reader sees, with code spans in backticks and `\n` for a line break.
    pub text: String,
    /// The targets of links and images, each with its offset in `text`.
    pub links: Vec<(usize, String)>,
    lower: String,
    code: Vec<Range<usize>>,
    plain_runs: Vec<PlainRun>,
    words: Vec<WordSpan>,
    sentences: Vec<SentenceSpan>,
}

/// A stretch of `text` outside all markup: an edit may start or end in it.
struct PlainRun {
    text: Range<usize>,
    source: Range<usize>,
}

struct WordSpan {
    start: u32,
    end: u32,
    class: Class,
    is_code: bool,
}

struct SentenceSpan {
    text: Range<usize>,
    words: Range<usize>,
    field_bytes: Option<usize>,
}

#[derive(Clone, Copy)]
pub(crate) struct Word<'a> {
    pub text: &'a str,
    pub lower: &'a str,
    /// The offset in the passage's text.
    pub start: usize,
    pub class: Class,
    pub is_code: bool,
}

impl Word<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Sentence<'a> {
    pub passage: &'a Passage,
    span: &'a SentenceSpan,
}

impl<'a> Sentence<'a> {
    /// Its place in the passage's text.
    pub fn range(self) -> Range<usize> {
        self.span.text.clone()
    }

    pub fn text(self) -> &'a str {
        &self.passage.text[self.range()]
    }

    pub fn lower(self) -> &'a str {
        &self.passage.lower[self.range()]
    }

    pub fn words(self) -> impl ExactSizeIterator<Item = Word<'a>> + Clone {
        self.passage.words[self.span.words.clone()].iter().map(move |span| self.passage.word(span))
    }

    pub fn has_full_stop(self) -> bool {
        self.text().ends_with(['.', '!', '?'])
    }

    /// The label in `Status: done`, in lower case.
    pub fn field(self) -> Option<&'a str> {
        self.span.field_bytes.map(|bytes| &self.lower()[..bytes])
    }

    /// The words after the field's label, if there is one.
    pub fn body(self) -> impl Iterator<Item = Word<'a>> + Clone {
        let start = self.span.text.start + self.span.field_bytes.unwrap_or(0);
        self.words().skip_while(move |word| word.start < start)
    }

    pub fn links(self) -> &'a [(usize, String)] {
        let links = &self.passage.links;
        let before = |offset| links.partition_point(|(at, _)| *at < offset);
        &links[before(self.span.text.start)..before(self.span.text.end)]
    }

    /// Where it starts in the source, or as near before that as is known.
    pub fn offset(self) -> usize {
        let plain_runs = &self.passage.plain_runs;
        let earlier = plain_runs.partition_point(|run| run.text.start < self.span.text.start);
        let near = plain_runs[..earlier].last().map_or(self.passage.range.start, |run| run.source.end);
        self.passage.source_start(self.span.text.start).unwrap_or(near)
    }
}

impl Passage {
    pub fn new(range: Range<usize>, place: Place) -> Self {
        Self { range, place, ..Self::default() }
    }

    pub fn sentences(&self) -> impl ExactSizeIterator<Item = Sentence<'_>> + Clone {
        self.sentences.iter().map(|span| Sentence { passage: self, span })
    }

    pub fn words(&self) -> impl ExactSizeIterator<Item = Word<'_>> + Clone {
        self.words.iter().map(|span| self.word(span))
    }

    pub fn is_in_code(&self, offset: usize) -> bool {
        let next = self.code.partition_point(|code| code.end <= offset);
        self.code.get(next).is_some_and(|code| code.contains(&offset))
    }

    /// Where the source of the text from `offset` on starts, with its markup. `None` inside markup.
    pub fn source_start(&self, offset: usize) -> Option<usize> {
        let Some(previous) = offset.checked_sub(1) else { return Some(self.range.start) };
        let run = self.run_at(previous)?;
        Some(if offset == run.text.end { run.source.end } else { run.locate(offset) })
    }

    /// Where the source of the text before `offset` ends, with its markup. `None` inside markup.
    pub fn source_end(&self, offset: usize) -> Option<usize> {
        if offset == self.text.len() {
            return Some(self.range.end);
        }
        self.run_at(offset).map(|run| run.locate(offset))
    }

    /// The source of a stretch of the text, if no markup reaches into it from outside.
    pub fn source_of(&self, text: Range<usize>) -> Option<Range<usize>> {
        Some(self.source_start(text.start)?..self.source_end(text.end)?)
    }

    /// Adds text. With a `source`, it stands there outside all markup, letter for letter or as a line break.
    pub fn push(&mut self, text: &str, source: Option<Range<usize>>) {
        let start = self.text.len();
        self.text.push_str(text);
        self.plain_runs.extend(source.map(|source| PlainRun { text: start..self.text.len(), source }));
    }

    pub fn push_code(&mut self, code: &str) {
        let start = self.text.len();
        self.text.extend(["`", code, "`"]);
        self.code.push(start..self.text.len());
    }

    /// Splits the text, once all of it has been pushed.
    pub fn finish(&mut self) {
        self.lower = self.text.to_ascii_lowercase();
        let chunks = self.chunks();
        let mut first = 0;
        let mut field_bytes = chunks.first().and_then(|chunk| self.field_at(chunk.start));
        let mut is_field_line = field_bytes.is_some();
        let mut first_word = 0;
        for (index, chunk) in chunks.iter().enumerate() {
            self.push_words(chunk.clone());
            let mut next_field = None;
            let mut ends = true;
            if let Some(next) = chunks.get(index + 1) {
                let (word, next_word) = (&self.text[chunk.clone()], &self.text[next.clone()]);
                let is_new_line = self.text[chunk.end..next.start].contains('\n');
                let is_short = chunk.end - chunks[first].start < MAX_FIELD_BYTES;
                // `Commit: 4f2a9c1` needs no full stop before the sentence on the next line.
                let ends_value = field_bytes.is_some() && is_short && !word.ends_with([':', ',']);
                ends = ends_sentence(word, next_word)
                    || is_new_line && ends_value && next_word.starts_with(char::is_uppercase);
                if ends || is_new_line && (is_field_line || first == 0 && is_short) {
                    next_field = self.field_at(next.start);
                    ends |= next_field.is_some();
                }
                is_field_line = next_field.is_some() || is_field_line && !(is_new_line && ends);
            }
            if ends {
                let (text, words) = (chunks[first].start..chunk.end, first_word..self.words.len());
                let field = field_bytes.filter(|&bytes| bytes < text.len());
                self.sentences.push(SentenceSpan { text, words, field_bytes: field });
                (first, first_word, field_bytes) = (index + 1, self.words.len(), next_field);
            }
        }
        self.plain_runs.shrink_to_fit();
        self.words.shrink_to_fit();
        self.sentences.shrink_to_fit();
    }

    fn word(&self, span: &WordSpan) -> Word<'_> {
        let range = span.start as usize..span.end as usize;
        let (text, lower) = (&self.text[range.clone()], &self.lower[range.clone()]);
        Word { text, lower, start: range.start, class: span.class, is_code: span.is_code }
    }

    fn run_at(&self, offset: usize) -> Option<&PlainRun> {
        let next = self.plain_runs.partition_point(|run| run.text.end <= offset);
        self.plain_runs.get(next).filter(|run| run.text.contains(&offset))
    }

    /// The stretches between white space. A code span is never split.
    fn chunks(&self) -> Vec<Range<usize>> {
        let mut chunks = Vec::new();
        let mut start = 0;
        for (at, space) in
            self.text.match_indices(char::is_whitespace).filter(|(at, _)| !self.is_in_code(*at))
        {
            chunks.push(start..at);
            start = at + space.len();
        }
        chunks.push(start..self.text.len());
        chunks.retain(|chunk| !chunk.is_empty());
        chunks
    }

    fn push_words(&mut self, chunk: Range<usize>) {
        let mut start = chunk.start;
        let first_code = self.code.partition_point(|code| code.start < chunk.start);
        for index in first_code..self.code.partition_point(|code| code.start < chunk.end) {
            let code = self.code[index].clone();
            self.push_plain_words(start..code.start);
            let (inner_start, end) = (code.start as u32 + 1, code.end as u32 - 1);
            self.words.push(WordSpan { start: inner_start, end, class: Class::default(), is_code: true });
            start = code.end;
        }
        self.push_plain_words(start..chunk.end);
    }

    fn push_plain_words(&mut self, range: Range<usize>) {
        let mut start = range.start;
        for part in self.lower[range].split('—') {
            let opened = part.trim_start_matches(['(', '[', '{', '"', '\'', '“', '‘', '|']);
            let word = opened.trim_end_matches(|c| CLOSERS.contains(c) || ".,;:!?…|".contains(c));
            if !matches!(word, "" | "-" | "–" | "--" | "/" | "&") {
                let at = start + part.len() - opened.len();
                let (start, end) = (at as u32, (at + word.len()) as u32);
                self.words.push(WordSpan { start, end, class: Class::of(word), is_code: false });
            }
            start += part.len() + '—'.len_utf8();
        }
    }

    /// The length of the label, if a field such as `Files changed: ...` starts at `offset`.
    fn field_at(&self, offset: usize) -> Option<usize> {
        let rest = &self.text[offset..];
        let colon = rest.bytes().take(MAX_FIELD_BYTES).position(|byte| byte == b':')?;
        let label = &rest[..colon];
        let first = self.lower[offset..offset + colon].split(' ').next()?;
        let is_label = label.starts_with(|c: char| c.is_uppercase() || c.is_alphabetic() && first == label)
            && label.chars().all(|c| c.is_alphanumeric() || " -_/()&".contains(c))
            && label.split(' ').count() <= MAX_FIELD_WORDS
            && !listed("a an the this that here there it we you i for", first)
            && rest[colon + 1..].chars().next().is_none_or(char::is_whitespace);
        is_label.then_some(colon)
    }
}

impl PlainRun {
    fn locate(&self, offset: usize) -> usize {
        self.source.start + offset - self.text.start
    }
}

const CLOSERS: &str = ")]}\"'”’";

fn ends_sentence(chunk: &str, next: &str) -> bool {
    let closed = chunk.trim_end_matches(|c| CLOSERS.contains(c));
    let Some(word) = closed.strip_suffix(['.', '!', '?', '。']) else { return false };
    let word = word.trim_start_matches('(');
    let is_initial = word.len() == 1 && word.starts_with(char::is_uppercase);
    let is_abbreviation = listed("e.g i.e E.g I.e vs cf approx Mr Mrs Ms Dr St No Fig Inc", word);
    !is_initial && !is_abbreviation && !next.starts_with(char::is_lowercase)
}
