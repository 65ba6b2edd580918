//! Tells a command that was corrected and run again from one that is still failing.

use squeeze_shell::{Output, parse};

use crate::commands::purpose::{is_check, is_lookup, is_test_word, program_words, shows_failure};
use crate::model::{Action, Kind, Outcome};
use crate::text::listed;

/// The shell's status for a program that is not there.
pub(crate) const NOT_FOUND: i64 = 127;
/// How a tool says that it was called wrongly, or in the wrong folder.
const MISUSE: &str = "usage:|unrecognized|unrecognised|unknown option|unknown flag|unknown argument|unknown command|\
    invalid option|invalid choice|invalid value|unexpected argument|illegal option|bad option|not defined: -|\
    no such option|no such command|is not a git|not a git repository|no such file|directory not found|\
    missing script|no rule to make target|no makefile|could not find `cargo|no test target|did not match any|\
    no tests found|no test files found";

/// Whether `later` is near enough for [`corrects`] to be asked, which needs the output.
pub(crate) fn may_correct(failed: &Action, later: &Action) -> bool {
    (failed.kind, later.kind) == (Kind::Command, Kind::Command)
        && failed.key != later.key
        && !failed.is_throwaway
        && matches!(failed.outcome, Outcome::Failed(_))
        && !matches!(later.outcome, Outcome::Denied | Outcome::Failed(Some(NOT_FOUND)))
}

/// Whether `later` is what `failed`, which printed `output`, was meant to be.
pub(crate) fn corrects(failed: &Action, output: &str, later: &Action) -> bool {
    let (old, new) = (steps(&failed.subject), steps(&later.subject));
    let is_missing = failed.outcome == Outcome::Failed(Some(NOT_FOUND));
    let is_complaint = |line: &String| MISUSE.split('|').any(|sign| line.contains(sign));
    // A tool that was called wrongly stops at once. Further on, the same words are those of a test.
    let complaint = output.lines().take(12).map(str::to_lowercase).find(is_complaint);
    let complaint = complaint.filter(|_| output.lines().count() <= 40 && !has_run(output));
    let is_retry = |old: &Vec<String>, new: &Vec<String>| {
        if is_missing {
            return old.len() > 1 && new.ends_with(&old[1..])
                || new.ends_with(old)
                || old[0] != new[0] && new[0].starts_with(&old[0]);
        }
        let is_trial =
            new.iter().any(|word| listed("-h --help --version --dry-run", word) && !old.contains(word));
        if old[0] != new[0] || is_trial {
            return false;
        }
        let mut dropped = operands(old).filter(|word| !new.contains(word));
        match &complaint {
            // The first run never began, so the second stands in for it however it ends.
            Some(complaint) => dropped.all(|word| complaint.contains(&word.to_lowercase())),
            // Other options may just select other tests, or build other code.
            None => {
                let words: Vec<&str> = old.iter().map(String::as_str).collect();
                let is_verdict = is_check(&words)
                    && (words.iter().any(|word| is_test_word(word))
                        || shows_failure(output)
                        || operands(new).any(|word| !old.contains(word)));
                // The same command in another folder does other work.
                later.outcome == Outcome::Done && old != new && !is_verdict && dropped.next().is_none()
            }
        }
    };
    !old.is_empty()
        && old.iter().all(|old| new.iter().any(|new| old == new && complaint.is_some() || is_retry(old, new)))
}

/// Whether the output has the results of tests or of a compiler.
fn has_run(output: &str) -> bool {
    // An argument parser and npm complain in the words of a compiler and of a failed script.
    let is_own = |line: &&str| {
        line.starts_with("npm ") || MISUSE.split('|').any(|sign| line.to_lowercase().contains(sign))
    };
    shows_failure(&output.lines().filter(|line| !is_own(line)).collect::<Vec<_>>().join("\n"))
}

/// The words of each command of a list that does its work.
fn steps(command: &str) -> Vec<Vec<String>> {
    let commands = parse(command).map(|script| script.commands).unwrap_or_default();
    let prepares = |program: &&str| listed("cd echo printf mkdir sleep export source set true", program);
    let is_work = |words: &Vec<&str>| !is_lookup(words) && !words.first().is_none_or(prepares);
    let pipelines = commands.split_inclusive(|stage| stage.output != Output::Pipe);
    let steps = pipelines.filter_map(|pipeline| pipeline.iter().map(program_words).find(is_work));
    steps.map(|words| words.into_iter().map(str::to_owned).collect()).collect()
}

/// The arguments that say what is to be done, as options and their values say how.
fn operands(words: &[String]) -> impl Iterator<Item = &String> {
    let is_operand = |pair: &&[String]| {
        let may_be_value = pair[0].starts_with('-') && !pair[0].contains('=') && pair[0] != "--";
        let is_path = pair[1].contains(['/', '.']) && !pair[1].contains(char::is_whitespace);
        !pair[1].starts_with('-') && (!may_be_value || is_path && pair[1].contains(char::is_alphabetic))
    };
    words.windows(2).filter(is_operand).map(|pair| &pair[1])
}
