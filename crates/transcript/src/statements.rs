//! Sorts the user's sentences. The cue words only choose a heading: a sentence that none of them
//! matches, in any language, is a remark, and is kept as a constraint is.

use super::prompt::{Block, MAX_QUOTED_LINES, blocks, is_list_item, unwrapped, without_paste};
use super::text::fenced;
use super::words::{Phrases, Words, sentences};

/// Code that a rule or a choice introduces is quoted up to this length: "Use this schema:".
const MAX_PRESCRIBED_LINES: usize = 200;

static FIRM: Phrases = Phrases::new(
    "never|always|must|mustnt|do not|dont|shall|should not|shouldnt|may not|make sure|from now on",
);
static CONSTRAINT: Phrases = Phrases::new(
    "no|not|none|nothing|nobody|neither|nor|cannot|cant|wont|should|only|avoid|without|\
    ensure|keep|leave|stay|stays|remain|remains|stop|preserve|retain|remember|prefer|require|requires|required|\
    requirement|requirements|need to|needs to|have to|has to|forbidden|prohibited|banned|off limits|hands off|\
    frozen|read only|untouched|unchanged|as is|at most|at least|max|maximum|minimum|limit|whenever|every|each|\
    before|unless|until|going forward|in future|in the future|under no|refrain|stick to|steer clear|rule|rules|\
    constraint|constraints|important|mandatory",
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
pub(super) enum Class {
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
    pub fn is_ruling(self) -> bool {
        self.is(Class::Constraint) || self.is(Class::Decision)
    }
}

pub(super) struct Statement {
    pub class: Class,
    /// Word for word.
    pub text: String,
    pub corrects: bool,
}

/// Whether `text` is only thanks or a go-ahead.
pub(super) fn is_filler(text: &str) -> bool {
    text.len() < 80 && Words::of(&text.to_ascii_lowercase().replace("keep going", "")).are_all(&FILLER)
}

/// The user's own sentences in a prompt, in order, without pasted logs and long code.
pub(super) fn statements(prompt: &str) -> Vec<Statement> {
    let mut found: Vec<Statement> = Vec::new();
    for block in blocks(prompt) {
        match block {
            Block::Code(lines) => {
                let prescribes = |last: &Statement| {
                    last.class.is(Class::Decision)
                        || Words::of(last.text.lines().next().unwrap_or_default()).has(&FIRM)
                };
                let limit = if found.last().is_some_and(prescribes) {
                    MAX_PRESCRIBED_LINES
                } else {
                    MAX_QUOTED_LINES
                };
                let code = match lines.len() {
                    len if len <= limit => fenced(&lines.join("\n")),
                    len => format!("[... {len} pasted lines]"),
                };
                match found.last_mut() {
                    Some(last) => last.text.extend(["\n", &code]),
                    None => found.push(Statement { class: Class::Remark, text: code, corrects: false }),
                }
            }
            Block::Text(lines) => {
                for line in unwrapped(&without_paste(lines, |line| Words::of(line).has(&FIRM))) {
                    read_line(&line, &mut found);
                }
            }
        }
    }
    found
}

fn read_line(line: &str, found: &mut Vec<Statement>) {
    // The items of a list mean nothing without the line that introduces them: "Do not touch:".
    let is_open = |last: &&mut Statement| last.text.lines().next().is_some_and(|first| first.ends_with(':'));
    if let Some(last) = found.last_mut().filter(is_open).filter(|_| is_list_item(line)) {
        last.text.extend(["\n", line]);
        let item = classify(line);
        if !last.class.is_ruling() {
            last.class = if item.is_ruling() { item } else { Class::Remark };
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
    let binds = words.has(&FIRM) || words.has(&CONSTRAINT);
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
        statements(prompt).into_iter().map(|statement| (statement.class, statement.text)).collect()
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
            assert_eq!(statements(prompt).iter().map(|said| &said.text).collect::<Vec<_>>(), [prompt]);
        }
    }

    #[test]
    fn loose_lines_after_a_paste_stay() {
        let prompt = format!(
            "{}the cache is shared with billing\npin ruff==0.5",
            "at Foo.bar(Foo.java:1)\n".repeat(40)
        );
        let kept = statements(&prompt);
        assert_eq!(kept[0].text, "at Foo.bar(Foo.java:1)\nthe cache is shared with billing\npin ruff==0.5");
    }

    #[test]
    fn a_pasted_log_goes_and_the_words_around_it_stay() {
        let log = "2026-01-02T03:04:05Z GET /cart/17 status=500 took=31ms\n".repeat(40);
        for (paste, marker) in [
            (log.clone(), ""),
            ("PASS renders the cart\n".repeat(40), ""),
            (format!("```\n{log}```\n"), "\n[... 40 pasted lines]"),
        ] {
            let kept = sorted(&format!("The server logs this.\n{paste}Never restart it."));
            let texts: Vec<&str> = kept.iter().map(|(_, text)| text.as_str()).collect();
            assert_eq!(texts, [&format!("The server logs this.{marker}"), "Never restart it."]);
        }
    }
}
