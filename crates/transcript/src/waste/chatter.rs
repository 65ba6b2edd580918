//! The parts of a reply that tell nothing: preambles, echoes and sign-offs.

use std::collections::HashSet;
use std::io;

use crate::prompts::paste::fence_opened;
use crate::text::fingerprint;
use crate::text::words::{Phrases, Words, sentences};

static PREAMBLE: Phrases = Phrases::new(
    "let me|now let me|first let me|lets|now lets|ill|now ill|first ill|next ill|i will|\
    now i will|im going to|i am going to|id be happy to|id be glad to|i can help|sure ill|sure let me|\
    sure i can|okay let me|ok let me|great now|perfect now",
);
static CHEER: Phrases = Phrases::new(
    "sure|certainly|of|course|great|good|perfect|excellent|okay|ok|alright|absolutely|question|\
    youre|right|got|it|understood|thing",
);
static RESTATEMENT: Phrases = Phrases::new(
    "you asked me|youve asked me|you want me|youd like me|you would like me|\
    i understand you|i understand that you",
);
static SIGN_OFF: Phrases = Phrases::new(
    "let me know if|please let me know if|hope this helps|hope that helps|i hope this|\
    i hope that|feel free to|is there anything else|anything else|happy to help|happy coding|if you have any",
);
/// A sentence with one of these holds a reason or a choice, however it starts.
static SUBSTANCE: Phrases = Phrases::new(
    "because|since|so|instead|rather|use|using|go with|keep|leave|not|never|but|switch|assume|know",
);
const MAX_CHATTER_WORDS: usize = 25;
const MIN_ECHOED_LINES: usize = 3;

/// `reply` without its chatter. `recent` gives the texts that it may echo, and is seldom called.
pub(crate) fn without_chatter(
    reply: &str,
    recent: impl Fn() -> io::Result<Vec<String>>,
) -> io::Result<String> {
    let (mut kept, mut lines) = (String::new(), reply.split_inclusive('\n'));
    let mut seen: Option<HashSet<u64>> = None;
    while let Some(line) = lines.next() {
        let Some(fence) = fence_opened(line) else {
            kept.extend(sentences(line).into_iter().filter(|sentence| !is_chatter(sentence)));
            if line.ends_with('\n') && !kept.ends_with('\n') {
                kept.push('\n');
            }
            continue;
        };
        let len = lines.clone().take_while(|line| !line.trim_start().starts_with(fence)).count();
        let block: Vec<&str> = lines.by_ref().take(len + 1).collect();
        let code = || block[..len].iter().filter(|line| !line.trim().is_empty());
        if code().count() >= MIN_ECHOED_LINES && seen.is_none() {
            seen = Some(recent()?.iter().flat_map(|text| text.lines()).map(line_key).collect());
        }
        let is_seen = |line: &&str| seen.as_ref().is_some_and(|seen| seen.contains(&line_key(line)));
        if code().count() >= MIN_ECHOED_LINES && code().all(is_seen) {
            kept.push_str("[... echo of the text above]\n");
        } else {
            kept.push_str(line);
            kept.extend(block);
        }
    }
    Ok(kept.trim().to_owned())
}

/// The same for a line with and without the number that a read puts before it.
fn line_key(line: &str) -> u64 {
    let unnumbered = line.trim_start().trim_start_matches(|c: char| c.is_ascii_digit());
    fingerprint(unnumbered.trim_start_matches('→').trim())
}

fn is_chatter(sentence: &str) -> bool {
    if sentence.len() > 12 * MAX_CHATTER_WORDS || !sentence.trim_start().starts_with(char::is_alphabetic) {
        return false;
    }
    let words = Words::of(sentence);
    words.are_all(&CHEER)
        || words.starts_with(&SIGN_OFF)
        || words.starts_with(&RESTATEMENT)
        || words.starts_with(&PREAMBLE) && words.iter().count() <= MAX_CHATTER_WORDS && !words.has(&SUBSTANCE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn findings_and_choices_stay() {
        let reply = "Sure! Let me look at the file. The loop is off by one. I'll use a slice instead.\n\n\
                     Let me know if you need anything else!";
        let kept = without_chatter(reply, || Ok(Vec::new())).unwrap();
        assert_eq!(kept, "The loop is off by one. I'll use a slice instead.");
    }

    #[test]
    fn code_goes_only_if_it_repeats_a_result() {
        let read = || Ok(vec!["1\tfn a() {\n2\t    b();\n3\t}\n".to_owned()]);
        let echo = without_chatter("It is:\n```\nfn a() {\n    b();\n}\n```\nDone.", read).unwrap();
        assert_eq!(echo, "It is:\n[... echo of the text above]\nDone.");
        let new = "```\nfn a() {\n    c();\n}\nLet me in.\n```";
        assert_eq!(without_chatter(new, read).unwrap(), new);
    }
}
