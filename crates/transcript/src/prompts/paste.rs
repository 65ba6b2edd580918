//! Takes a prompt apart: what the user typed, and the logs, code and documents that they pasted.

use std::ops::Range;

use crate::text::listed;
use crate::text::words::{Phrases, Words, sentences};

/// From this size on, text under headings is a document. A shorter one may be a prompt that was typed so.
const MIN_DOCUMENT_BYTES: usize = 1_500;
/// Without headings it takes this much, and must not read as speech.
const MAX_TYPED_BYTES: usize = 3_000;
/// The words before and after a document without headings are at most this long.
const MAX_REMARK_BYTES: usize = 600;
/// After a line that announces it, this much is enough.
const MIN_ANNOUNCED_BYTES: usize = 300;
/// More lines of data than this are no terse list of rules.
const MAX_TERSE_LINES: usize = 12;

/// How a sentence starts when it speaks to the agent.
pub(crate) static ORDER: Phrases = Phrases::new(
    "never|always|do not|dont|make sure|from now on|and never|and dont|but never|but dont|please do not|please dont",
);
/// How a sentence that announces a paste starts, and what it calls it: "Here is what the manual says:".
static POINTER: Phrases =
    Phrases::new("here|heres|this|the|from|per|see|according|man|manual|docs|documentation");
static SOURCE: Phrases =
    Phrases::new("manual|man page|doc|docs|documentation|readme|guide|article|email|says");
static ADDRESS: Phrases =
    Phrases::new("please|can you|could you|i|im|lets|now|also|ok|thanks|start|implement|fix");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    Typed,
    /// Prose that touches a log, so it may be the log's.
    BesideLog,
    Log,
    /// With its fences.
    Code,
    Document,
}

/// The runs of lines of one origin.
pub(crate) fn parts(prompt: &str) -> Vec<(Origin, Vec<&str>)> {
    let lines: Vec<&str> = prompt.lines().map(str::trim_end).collect();
    let mut origins = vec![Origin::Typed; lines.len()];
    mark_code(&lines, &mut origins);
    for paragraph in paragraphs(&lines, &origins) {
        mark_log(&lines, paragraph, &mut origins);
    }
    mark_document(&lines, &mut origins);
    let mut parts: Vec<(Origin, Vec<&str>)> = Vec::new();
    for (line, origin) in lines.into_iter().zip(origins) {
        match parts.last_mut() {
            Some((last, run)) if *last == origin || line.is_empty() => run.push(line),
            _ => parts.push((origin, vec![line])),
        }
    }
    parts
}

/// The backticks with which `line` opens a code block.
pub(crate) fn fence_opened(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let (ticks, info) = line.split_at(line.len() - line.trim_start_matches('`').len());
    (ticks.len() >= 3 && !info.contains('`')).then_some(ticks)
}

fn mark_code(lines: &[&str], origins: &mut [Origin]) {
    let mut at = 0;
    while at < lines.len() {
        let (end, origin) = match fence_opened(lines[at]) {
            Some(fence) => (fence, Origin::Code),
            None if lines[at].starts_with("<pasted_content") => ("</pasted_content", Origin::Document),
            None => {
                at += 1;
                continue;
            }
        };
        // A fence that is never closed hides nothing.
        let Some(len) = lines[at + 1..].iter().position(|line| line.trim_start().starts_with(end)) else {
            return;
        };
        origins[at..at + len + 2].fill(origin);
        at += len + 2;
    }
}

/// The runs of lines between blank lines, outside code.
fn paragraphs(lines: &[&str], origins: &[Origin]) -> Vec<Range<usize>> {
    let mut found: Vec<Range<usize>> = Vec::new();
    for at in (0..lines.len()).filter(|&at| !lines[at].is_empty() && origins[at] == Origin::Typed) {
        match found.last_mut() {
            Some(last) if last.end == at => last.end += 1,
            _ => found.push(at..at + 1),
        }
    }
    found
}

fn mark_log(lines: &[&str], paragraph: Range<usize>, origins: &mut [Origin]) {
    let first_word = |at: usize| lines[at].split_whitespace().next();
    let is_item = |at: usize| is_list_item(lines[at]);
    // A log's lines may be all words, but then they start alike, and not as sentences do.
    let starts_alike = |at: usize| {
        let window = at.saturating_sub(2).max(paragraph.start)..paragraph.end.min(at + 3);
        window.filter(|&other| first_word(other) == first_word(at)).count() >= 3
            && !lines[at].ends_with('.')
            && first_word(at)
                .is_some_and(|word| !listed("i we the it no use keep add you", &word.to_lowercase()))
    };
    let is_data = |at: usize| !is_item(at) && (!is_prose(lines[at]) || lines[at].starts_with([' ', '\t']));
    let follows_log =
        (0..paragraph.start).rfind(|&at| !lines[at].is_empty()).is_some_and(|at| origins[at] == Origin::Log);
    let data = paragraph.clone().filter(|&at| is_data(at)).count();
    let is_bulk = data * 2 > paragraph.len()
        && (follows_log
            && is_data(paragraph.start)
            && (paragraph.len() > 1 || lines[paragraph.start].starts_with([' ', '\t']))
            || data > MAX_TERSE_LINES);
    let is_order =
        |at: usize| !lines[at].starts_with([' ', '\t']) && Words::of(lines[at]).starts_with(&ORDER);
    let is_logged = |&at: &usize| {
        !is_order(at)
            && (is_log_line(lines[at]) || !is_item(at) && starts_alike(at) || is_bulk && is_data(at))
    };
    let (Some(first), Some(last)) = (paragraph.clone().find(is_logged), paragraph.clone().rfind(is_logged))
    else {
        // Several lines with data among them may be the log of a tool that has no known shape.
        let not_prose = paragraph.clone().filter(|&at| !is_item(at) && !is_prose(lines[at])).count();
        if paragraph.len() >= 3 && not_prose * 4 >= paragraph.len() && !lines[paragraph.start].ends_with(':')
        {
            origins[paragraph].fill(Origin::BesideLog);
        }
        return;
    };
    let end = (last + 1..paragraph.end).find(|&at| !is_data(at)).unwrap_or(paragraph.end);
    for at in paragraph.clone() {
        origins[at] =
            if (first..end).contains(&at) && !is_order(at) { Origin::Log } else { Origin::BesideLog };
    }
}

/// Whether a line starts as only a program's output does.
fn is_log_line(line: &str) -> bool {
    const STARTS: &str = "$ |Traceback (|File \"|Caused by|thread '|npm error|npm ERR!|npm warn|npm WARN|E   |--> |##[|\
        Uncaught |Exception in |Failed to |===|✗|✕|×|❯|●";
    const LEVELS: &str = "ERROR WARN WARNING INFO DEBUG FATAL FAIL FAILED PASS PASSED CRITICAL";
    const LABELS: &str = "error warning fatal panic remote hint";
    let line = line.trim_start();
    let mut words = line.split_whitespace();
    let (first, second) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
    let is_label = |word: &str| {
        let name = word.strip_suffix(':').unwrap_or_default();
        let bare = name.split('[').next().unwrap_or(name);
        name.ends_with("Error") || name.ends_with("Exception") || listed(LABELS, &bare.to_lowercase())
    };
    let is_level = |word: &str| listed(LEVELS, word.trim_matches(|c: char| !c.is_alphabetic()));
    // `10:04:31`, `src/a.c:3:5:` and `a.ts(3,5):`.
    let has_place = |word: &str| {
        let numbers =
            word.split([':', '(', ',']).skip(1).filter(|part| part.starts_with(|c: char| c.is_ascii_digit()));
        numbers.count() >= if word.ends_with(':') { 1 } else { 2 }
    };
    let is_frame =
        first == "at" && line.ends_with(|c: char| c == ')' || c.is_ascii_digit()) && line.contains(':');
    let is_stamped = first.starts_with(|c: char| c == '[' || c.is_ascii_digit()) && has_place(second);
    STARTS.split('|').any(|start| line.starts_with(start))
        || is_label(first) && !second.is_empty()
        || is_level(first)
        || has_place(first)
        || is_frame
        || is_stamped
        || !is_prose(first) && (is_level(second) || is_label(second))
}

/// A document starts at its announcement or its first heading, and ends before the paragraphs that speak to the agent.
fn mark_document(lines: &[&str], origins: &mut [Origin]) {
    let paragraphs = paragraphs(lines, origins);
    let bytes = |paragraphs: &[Range<usize>]| -> usize {
        paragraphs.iter().flat_map(|paragraph| &lines[paragraph.clone()]).map(|line| line.len()).sum()
    };
    let is_heading =
        |at: usize| lines[at].starts_with('#') && lines[at].trim_start_matches('#').starts_with(' ');
    let heading = paragraphs.iter().cloned().flatten().find(|&at| is_heading(at));
    let first = paragraphs.iter().position(|paragraph| heading.is_some_and(|at| paragraph.contains(&at)));
    let announces = |&at: &usize| {
        let last =
            Words::of(sentences(lines[at - 1]).pop().filter(|last| last.ends_with(':')).unwrap_or_default());
        let is_list =
            || lines[at..].iter().find(|line| !line.is_empty()).is_none_or(|line| is_list_item(line));
        last.starts_with(&POINTER) && last.has(&SOURCE) && origins[at] == Origin::Typed && !is_list()
    };
    let announced = (1..lines.len()).find(announces);
    let announced =
        announced.filter(|&at| lines[at..].concat().len() >= MIN_ANNOUNCED_BYTES && !is_speech(&lines[at..]));
    let start = match (heading, first) {
        _ if let Some(at) = announced => at,
        (Some(at), Some(first))
            if bytes(&paragraphs[first..]) >= MIN_DOCUMENT_BYTES
                && bytes(&paragraphs[..first]) <= MAX_TYPED_BYTES =>
        {
            at
        }
        _ if bytes(&paragraphs) <= MAX_TYPED_BYTES || is_speech(lines) => return,
        _ if bytes(&paragraphs[..1]) <= MAX_REMARK_BYTES => paragraphs[0].end,
        _ => paragraphs[0].start + usize::from(lines[paragraphs[0].start].len() <= MAX_REMARK_BYTES),
    };
    let is_remark = |&(index, paragraph): &(usize, &Range<usize>)| {
        let (line, words) = (lines[paragraph.start], Words::of(lines[paragraph.start]));
        let is_section_body = index > 0 && is_heading(paragraphs[index - 1].end - 1);
        let stands_apart = paragraph.len() == 1 && !is_section_body && announced.is_none();
        let speaks = words.starts_with(&ORDER) || words.starts_with(&ADDRESS) || line.ends_with('?');
        paragraph.start > start
            && bytes(&paragraphs[index..=index]) <= MAX_REMARK_BYTES
            && line.starts_with(char::is_alphabetic)
            && (speaks || index + 1 == paragraphs.len() && stands_apart)
    };
    let remark = paragraphs.iter().enumerate().rev().take_while(is_remark).last();
    origins[start..remark.map_or(lines.len(), |(_, paragraph)| paragraph.start)].fill(Origin::Document);
}

/// Whether one word in thirty is such as people use when they talk to someone, as in a dictated prompt.
fn is_speech(lines: &[&str]) -> bool {
    const MAX_WORDS: usize = 2_000;
    let words = || lines.iter().flat_map(|line| line.split_whitespace()).take(MAX_WORDS);
    let spoken =
        words().filter(|word| listed("i i'm i'd me my we we're let's please don't", &word.to_lowercase()));
    words().count() < MAX_WORDS && spoken.count() * 30 >= words().count()
}

fn is_prose(line: &str) -> bool {
    let is_letter = |c: char| !c.is_ascii() || c.is_alphabetic() || c == '\'';
    let is_word = |word: &&str| word.trim_matches(|c: char| c.is_ascii_punctuation()).chars().all(is_letter);
    let tokens = line.split_whitespace().filter(|token| token.contains(char::is_alphanumeric));
    let (all, words) =
        tokens.fold((0, 0), |(all, words), token| (all + 1, words + usize::from(is_word(&token))));
    all > 0 && words * 10 >= all * 6
}

pub(crate) fn is_list_item(line: &str) -> bool {
    let line = line.trim_start();
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    ["- ", "* ", "• "].iter().any(|bullet| line.starts_with(bullet))
        || after_number.len() < line.len()
            && (after_number.starts_with(". ") || after_number.starts_with(") "))
}
