//! Sorts the user's sentences. The cue words only choose a heading: a sentence that none of them
//! matches, in any language, is a remark, and is kept as a constraint is.

use crate::prompts::paste::{ORDER, Origin, is_list_item, parts};
use crate::text::words::{Phrases, Words, sentences};
use crate::text::{code, counted, error_line, headline};

/// A longer paste is cited instead of quoted.
const MAX_QUOTED_BYTES: usize = 600;
/// Code that a rule or a choice introduces is quoted up to this length: "Use this schema:".
const MAX_PRESCRIBED_BYTES: usize = 2_000;
/// How much of a paste's title or error stands in its citation.
const CITED_BYTES: usize = 120;

/// These bind wherever they stand.
static FIRM: Phrases = Phrases::new(
    "must|mustnt|shall|should never|should always|should only|you should not|you shouldnt|we should not|we shouldnt|\
    you may not|we never|we always|we only|to never|to always|dont want|do not want|dont wanna|from now on|going forward|\
    forbidden|prohibited|not allowed|off limits|under no|should stay|should remain|has to stay|have to stay|make sure|\
    and never|and always|and dont|and do not|but never|but dont|but do not|and keep|but keep",
);
/// These bind at the start of a clause, as an order does. Further in, they report: "It never loads."
static ORDERING: Phrases = Phrases::new(
    "never|always|do not|dont|ensure|avoid|keep|leave|preserve|remember|prefer|stick to|stop|only use|\
    only ever|no new|no more|hands off",
);
/// Starts that look like those, and order nothing.
static REPORT: Phrases =
    Phrases::new("dont know|dont see|dont understand|dont think|dont get|dont worry|never mind|keep going");
/// "Amounts stay whole cents."
static LASTING: Phrases = Phrases::new("stay|stays|remain|remains");
static DECISION: Phrases = Phrases::new(
    "we decided|i decided|ive decided|weve decided|decision|agreed|we chose|i chose|settled on|go with|going with|went with|\
    stick with|sticking with|well use|we will use|we use|were using|we are using|lets use|lets switch|switching to",
);
static CORRECTION_START: Phrases = Phrases::new("no|nope|actually|stop|wrong|not that|thats not|that is not");
static NO_CORRECTION_START: Phrases = Phrases::new("no need|no problem|no rush");
static CORRECTION: Phrases = Phrases::new(
    "thats wrong|that is wrong|incorrect|i said|i told you|i meant|i asked|instead of|\
    from now on|next time|you forgot|you should have|you shouldnt have",
);
/// The verbs of a one-off job, and what may stand before them.
static JOB: Phrases = Phrases::new(
    "run|fix|check|look|read|show|find|list|search|open|review|explain|investigate|debug|build|\
    test|try|rerun|tell|inspect|see|continue|add|implement|create|update|remove|delete|rename|refactor|commit",
);
static QUESTION_START: Phrases =
    Phrases::new("why|what|whats|how|where|which|who|is|are|does|did|should|shouldnt");
/// Advice or leave in the form of a question.
static PROPOSAL: Phrases = Phrases::new("how about|what about|why not|why dont|we|ok|okay");
static HOW: Phrases = Phrases::new(
    "with|using|via|but|as|in|instead|rather|after|when|if|against|to|on|from|for|by|into|\
    under|at|first|last|like|so",
);
static LEAD_IN: Phrases =
    Phrases::new("please|now|then|also|and|but|so|ok|okay|next|first|finally|just|lets");
static FILLER: Phrases = Phrases::new(
    "thanks|thank|you|thx|great|good|nice|cool|perfect|awesome|excellent|job|work|looks|hi|\
    hello|hey|please|continue|go|on|ahead|proceed|carry|next|ok|okay|yes|yeah|yep|sure|do|it|that|sounds",
);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    Constraint,
    Decision,
    /// Not recognised, so it may be either of the above.
    Remark,
    /// A question, or a one-off job such as "Run the tests."
    Request,
}

impl Class {
    /// The user's constraints and decisions.
    pub fn is_rule(self) -> bool {
        matches!(self, Class::Constraint | Class::Decision)
    }
}

pub(crate) struct Statement {
    pub class: Class,
    /// Word for word.
    pub text: String,
    pub corrects: bool,
}

/// Whether `text` is only thanks or a go-ahead.
pub(crate) fn is_filler(text: &str) -> bool {
    text.len() < 80 && Words::of(&text.to_ascii_lowercase().replace("keep going", "")).are_all(&FILLER)
}

/// A prompt, read.
#[derive(Default)]
pub(crate) struct Prompt {
    /// As it was typed, with a citation in place of each long paste.
    pub text: String,
    /// The user's own sentences, in order.
    pub statements: Vec<Statement>,
    /// The first document that is only cited.
    pub document: Option<String>,
}

impl Prompt {
    /// Reads the prompt that stands at `line` of the transcript.
    pub fn read(text: &str, line: usize) -> Prompt {
        let mut prompt = Prompt::default();
        for (origin, lines) in parts(&text.replace('\u{a0}', " ")) {
            let mut text = lines.join("\n");
            if matches!(origin, Origin::Typed | Origin::BesideLog) {
                let first = prompt.statements.len();
                unwrapped(&lines).iter().for_each(|line| read_line(line, &mut prompt.statements));
                for statement in prompt.statements[first..].iter_mut().filter(|_| origin == Origin::BesideLog)
                {
                    statement.corrects = false;
                    if statement.class.is_rule() && !Words::of(&statement.text).starts_with(&ORDER) {
                        statement.class = Class::Remark;
                    }
                }
            } else {
                text = prompt.paste(origin, text.trim_end(), line) + &text[text.trim_end().len()..];
            }
            prompt.text.extend([&text, "\n"]);
        }
        prompt.text = prompt.text.trim().to_owned();
        prompt
    }

    /// Returns what stands for `paste`. It is never sorted, but goes with the sentence before it.
    fn paste(&mut self, origin: Origin, paste: &str, line: usize) -> String {
        let is_prescribed = origin == Origin::Code
            && self.statements.last().is_some_and(|last| last.class.is_rule() && last.text.ends_with(':'));
        let mut text = paste.to_owned();
        if paste.len() > if is_prescribed { MAX_PRESCRIBED_BYTES } else { MAX_QUOTED_BYTES } {
            let first = paste
                .lines()
                .find(|line| line.contains(char::is_alphanumeric) && !line.starts_with(['`', '<']));
            let sample =
                error_line(paste).filter(|_| origin != Origin::Document).or(first).unwrap_or_default();
            let (size, sample) =
                (counted(paste.lines().count(), "pasted line"), code(&headline(sample, CITED_BYTES)));
            text = format!("[... {size} at line {line} of the transcript, with {sample}]");
            self.document = self.document.take().or((origin == Origin::Document).then(|| paste.to_owned()));
        }
        match self.statements.last_mut().filter(|last| !last.class.is_rule() || is_prescribed) {
            Some(last) => last.text.extend(["\n", &text]),
            None => {
                self.statements.push(Statement { class: Class::Remark, text: text.clone(), corrects: false })
            }
        }
        text
    }
}

/// Joins the lines of a sentence that was wrapped, keeping its line breaks.
fn unwrapped(lines: &[&str]) -> Vec<String> {
    let mut joined: Vec<String> = Vec::new();
    for paragraph in lines.split(|line| line.is_empty()) {
        for (index, line) in paragraph.iter().enumerate() {
            match joined.last_mut().filter(|_| index > 0) {
                Some(last) if !last.ends_with(['.', '!', '?']) && !is_list_item(line) => {
                    last.extend(["\n", line])
                }
                _ => joined.push((*line).to_owned()),
            }
        }
    }
    joined
}

fn read_line(line: &str, found: &mut Vec<Statement>) {
    // The items of a list mean nothing without the line that introduces them: "Do not touch:".
    let is_open = |last: &&mut Statement| last.text.lines().next().is_some_and(|first| first.ends_with(':'));
    if let Some(last) = found.last_mut().filter(is_open).filter(|_| is_list_item(line)) {
        last.text.extend(["\n", line]);
        let item = classify(line);
        if !last.class.is_rule() {
            last.class = if item.is_rule() { item } else { Class::Remark };
        }
        return;
    }
    for sentence in sentences(line).into_iter().map(str::trim).filter(|sentence| !is_filler(sentence)) {
        let words = Words::of(sentence);
        let corrects = words.starts_with(&CORRECTION_START) && !words.starts_with(&NO_CORRECTION_START)
            || words.has(&CORRECTION)
            || sentence.contains(", not ");
        found.push(Statement { class: classify(sentence), text: sentence.to_owned(), corrects });
    }
}

fn classify(sentence: &str) -> Class {
    let words = Words::of(sentence);
    let mut clauses = sentence.split([',', ':', ';', '—', '\n']).flat_map(|clause| clause.split(" - "));
    let is_order = |clause: &str| {
        let clause = Words::of(clause).after(&LEAD_IN);
        clause.starts_with(&ORDERING) && !clause.starts_with(&REPORT) && clause.iter().count() > 1
            || clause.starts_with(&JOB) && sentence.contains(", not ")
    };
    let verb = words.iter().find(|word| !LEAD_IN.contains(word)).unwrap_or_default();
    match sentence.trim_end_matches(['!', ')', '.']).ends_with('?') {
        true if words.starts_with(&QUESTION_START) && !words.has(&PROPOSAL) => Class::Request,
        true => Class::Remark,
        _ if words.has(&FIRM) || clauses.any(is_order) => Class::Constraint,
        _ if words.iter().take(3).any(|word| LASTING.contains(word)) => Class::Constraint,
        _ if words.has(&DECISION) || verb == "use" => Class::Decision,
        // A longer request, or one that says how, may set terms that outlast the job.
        _ if JOB.contains(verb) && words.iter().count() <= 12 && !words.has(&HOW) => Class::Request,
        _ => Class::Remark,
    }
}
