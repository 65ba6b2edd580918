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

static FIRM: Phrases = Phrases::new(
    "never|always|must|mustnt|do not|dont|shall|should not|shouldnt|may not|make sure|from now on",
);
static CONSTRAINT: Phrases = Phrases::new(
    "should|only|avoid|without|ensure|keep|leave|stay|stays|remain|remains|stop|preserve|retain|remember|prefer|\
    require|requires|required|requirement|requirements|need to|needs to|have to|has to|forbidden|prohibited|banned|\
    off limits|hands off|frozen|read only|untouched|unchanged|as is|at most|at least|max|maximum|minimum|limit|\
    whenever|unless|going forward|in future|in the future|under no|refrain|stick to|steer clear|rule|rules|\
    constraint|constraints|important|mandatory|not allowed|not to|we cannot|we cant|you cannot|you cant",
);
/// These bind at the start of a clause: "No floats." Further in, they report: "It does not load."
static CLAUSE_START: Phrases = Phrases::new("no|not|none|nothing|nobody|neither|every|each|before|until");
/// "Don't" that orders nothing.
static REPORT: Phrases = Phrases::new(
    "dont know|dont see|dont understand|dont think|dont work|dont get|do not know|do not see|do not understand",
);
static DECISION: Phrases = Phrases::new(
    "decided|decide|decision|agreed|chose|chosen|picked|settled|opted|go with|going with|\
    went with|go for|stick with|sticking with|well use|we will|we use|were using|we are using|lets use|\
    lets go|lets do|switch to|switching to|approved|option",
);
static CORRECTION_START: Phrases =
    Phrases::new("no|nope|actually|wait|stop|wrong|not that|thats not|that is not");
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
static QUESTION_START: Phrases = Phrases::new("why|what|whats|how|where|which|who|is|are|does|did|should");
/// Advice or leave in the form of a question.
static PROPOSAL: Phrases = Phrases::new("how about|what about|why not|why dont|we|ok|okay");
static HOW: Phrases = Phrases::new(
    "with|using|via|but|as|in|instead|rather|after|when|if|against|to|on|from|for|by|into|\
    under|at|first|last|like|so",
);
static LEAD_IN: Phrases = Phrases::new("please|now|then|also|and|ok|okay|next|first|finally|just");
static FILLER: Phrases = Phrases::new(
    "thanks|thank|you|thx|great|good|nice|cool|perfect|awesome|excellent|job|work|looks|hi|\
    hello|hey|please|continue|go|on|ahead|proceed|carry|next|ok|okay|yes|yeah|yep|sure|do|it|that|sounds",
);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    Constraint,
    Decision,
    /// Both at once: "We agreed on cents: no floats."
    BindingDecision,
    /// Not recognised, so it may be either of the above.
    Remark,
    /// A one-off job, such as "Run the tests."
    Request,
    Question,
}

impl Class {
    pub fn is(self, class: Class) -> bool {
        self == class
            || self == Class::BindingDecision && matches!(class, Class::Constraint | Class::Decision)
    }

    /// The user's constraints and decisions.
    pub fn is_rule(self) -> bool {
        self.is(Class::Constraint) || self.is(Class::Decision)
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
    let verb = words.iter().find(|word| !LEAD_IN.contains(word)).unwrap_or_default();
    let asks = sentence.ends_with('?') && words.starts_with(&QUESTION_START);
    let mut clauses = sentence.split([',', ':', ';']).map(Words::of);
    let binds = words.has(&FIRM) && (!words.has(&REPORT) || words.starts_with(&ORDER))
        || words.has(&CONSTRAINT)
        || clauses.any(|clause| clause.starts_with(&CLAUSE_START) && clause.iter().count() > 1);
    let decides = words.has(&DECISION) || verb == "use" && !binds;
    // A longer request, or one that says how, may set terms that outlast the job.
    let is_job = JOB.contains(verb) && words.iter().count() <= 12 && !words.has(&HOW);
    match (binds, decides) {
        _ if asks && words.has(&PROPOSAL) => Class::Remark,
        _ if asks => Class::Question,
        (true, true) => Class::BindingDecision,
        (true, false) => Class::Constraint,
        (false, true) => Class::Decision,
        _ if is_job => Class::Request,
        _ => Class::Remark,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sorted(prompt: &str) -> Vec<(Class, String)> {
        Prompt::read(prompt, 7)
            .statements
            .into_iter()
            .map(|statement| (statement.class, statement.text))
            .collect()
    }

    #[test]
    fn a_sentence_without_a_cue_is_still_kept() {
        for sentence in [
            "Postgres it is.",
            "The vendor folder belongs to another team.",
            "Write comments in British English.",
            "Ändere die Datenbank auf keinen Fall.",
            "データベースは変更しないでください。",
            "Add retries with exponential backoff.",
            "Build against version 2.",
            "How about npm?",
            "Could you use tabs in the Makefile?",
        ] {
            assert_eq!(sorted(sentence), [(Class::Remark, sentence.to_owned())]);
        }
    }

    #[test]
    fn sentences_are_sorted_and_thanks_are_dropped() {
        let classes: Vec<Class> =
            sorted("Thanks! Run the tests. Don’t push. Let's go with SQLite. Why is it slow?")
                .into_iter()
                .map(|(class, _)| class)
                .collect();
        assert_eq!(classes, [Class::Request, Class::Constraint, Class::Decision, Class::Question]);
    }

    #[test]
    fn a_list_or_a_code_block_stays_with_its_introduction() {
        for prompt in ["Do not touch:\n- vendor/\n- build.rs", "Always start files with:\n```\n// MIT\n```"] {
            assert_eq!(sorted(prompt), [(Class::Constraint, prompt.to_owned())]);
        }
    }

    #[test]
    fn terse_rules_and_prescribed_code_are_not_taken_for_a_paste() {
        let schema = format!("Use this schema:\n```\n{}```", "column_1 int,\n".repeat(30));
        for prompt in [
            "Rules:\nsrc/gen/** = generated\npy>=3.9\nruff==0.5\n80 cols\n/v1/* frozen\nTZ=UTC",
            "Keep it.",
            &schema,
        ] {
            assert_eq!(sorted(prompt).iter().map(|(_, text)| text).collect::<Vec<_>>(), [prompt]);
        }
    }

    #[test]
    fn a_long_paste_is_cited_and_the_words_around_it_stay() {
        let log = "2026-01-02T03:04:05Z GET /cart/17 status=500 took=31ms\n".repeat(40);
        let sections: String =
            (0..40).map(|n| format!("\n## Part {n}\n\nEach page must load in {n} ms or less.\n")).collect();
        let letter = "\nThe tenant must not paint the walls, and shall pay on the first day of the month.\n"
            .repeat(40);
        for paste in [
            format!("```\n{log}```\n"),
            log,
            "PASS renders the cart\n".repeat(40),
            "  at Foo.bar(Foo.java:1)\n\n  The value must not be null.\n\n".repeat(40),
            sections + "\n",
            letter + "\n",
        ] {
            let text = format!("Here it is.\n{paste}Never restart it.");
            let prompt = Prompt::read(&text, 7).text;
            let lines: Vec<&str> = prompt.lines().filter(|line| !line.is_empty()).collect();
            assert!(
                matches!(lines[..], ["Here it is.", cited, "Never restart it."] if cited.contains("at line 7 of")),
                "{prompt}"
            );
            let rules: Vec<_> = sorted(&text).into_iter().filter(|(class, _)| class.is_rule()).collect();
            assert_eq!(rules, [(Class::Constraint, "Never restart it.".to_owned())]);
        }
    }

    #[test]
    fn a_short_log_is_quoted_and_sets_no_rule() {
        for log in [
            "error[E0502]: cannot borrow `a`\n --> src/a.rs:3:5\nhelp: you must clone it",
            "Traceback (most recent call last):\n  File \"a.py\", line 1\nValueError: size must be positive",
            "Run make\na.c:3:1: error: only one is allowed\nYou must run configure first.",
            "Step 4/9 : RUN pip install -r req.txt\nCollecting numpy==1.9\nPython must be at least 3.9",
            "[12:00:01] WARN the key should never be empty",
            "fatal: this operation must be run in a work tree",
        ] {
            let text = format!("it broke\n\n{log}");
            assert_eq!(Prompt::read(&text, 7).text, text);
            assert!(sorted(&text).iter().all(|(class, _)| !class.is_rule()), "{log}");
        }
    }

    #[test]
    fn a_long_dictated_prompt_is_no_paste() {
        let text =
            "So I think the page is slow, and I want you to look at why it is. ".repeat(60) + "Never push.";
        assert_eq!(sorted(&text).pop(), Some((Class::Constraint, "Never push.".to_owned())));
    }

    #[test]
    fn a_report_of_trouble_is_no_rule() {
        for sentence in ["The page does not load.", "I don't see the button."] {
            assert_eq!(sorted(sentence), [(Class::Remark, sentence.to_owned())]);
        }
    }
}
