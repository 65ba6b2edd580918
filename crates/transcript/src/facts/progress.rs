//! Where the work stands: the commits that were made, and how each test or build command last ended.

use std::collections::HashSet;
use std::io;

use squeeze_shell::parse;

use crate::commands::purpose::program_words;
use crate::conversation::Conversation;
use crate::facts::failures::Attempt;
use crate::model::{Action, Kind, Lookup, Outcome};
use crate::text::{code, headline, listed};

const SUBJECT_BYTES: usize = 120;

impl Conversation {
    /// Each commit as its hash, its subject and its turn.
    pub(crate) fn commits(&self) -> io::Result<Vec<String>> {
        let (mut commits, mut seen) = (Vec::new(), HashSet::new());
        for Attempt { entry, turn, action } in self.attempts().filter(|attempt| attempt.action.commits) {
            let output = self.text(entry)?;
            let mut made: Vec<String> = output.lines().filter_map(announced_commit).collect();
            // With `--quiet`, only the command tells.
            if made.is_empty() && action.outcome == Outcome::Done && !action.status_hidden {
                made.extend(commit_message(&action.subject));
            }
            made.retain(|commit| seen.insert(commit.clone()));
            commits.extend(made.iter().map(|commit| format!("{commit} (turn {turn})")));
        }
        Ok(commits)
    }

    /// The last run of each test, build or lint command, in order. A later run of a whole suite stands for its parts.
    pub(crate) fn last_checks(&self) -> Vec<Attempt<'_>> {
        let has_verdict =
            |attempt: &Attempt<'_>| matches!(attempt.action.outcome, Outcome::Done | Outcome::Failed(_));
        let mut checks: Vec<_> =
            self.attempts().filter(|attempt| attempt.action.is_check()).filter(has_verdict).collect();
        let mut later = HashSet::new();
        checks.reverse();
        checks.retain(|attempt| {
            let goals = || attempt.action.goals.iter().filter(|goal| goal.is_check);
            let is_news =
                goals().any(|goal| !goal.wider.iter().chain([&goal.exact]).any(|key| later.contains(key)));
            later.extend(goals().map(|goal| goal.exact));
            is_news
        });
        checks.reverse();
        checks
    }

    /// The commands after entry `since` that were left running, and were neither run again nor followed by a kill.
    pub(crate) fn running(&self, since: usize) -> Vec<Attempt<'_>> {
        let mut running: Vec<Attempt<'_>> = Vec::new();
        for attempt in self.attempts().filter(|attempt| attempt.entry > since) {
            let Action { goals, subject, kind, lookup, outcome, .. } = attempt.action;
            let has = |names| subject.split_whitespace().any(|word| listed(names, word));
            running.retain(|earlier| earlier.action.goals != *goals && !has("kill pkill killall"));
            // Codex reports any command that is slow to answer as running.
            let may_last = *kind == Kind::Command && *lookup == Lookup::None && !has("git");
            running.extend((may_last && *outcome == Outcome::Running).then_some(attempt));
        }
        running
    }
}

/// git's "[main (root-commit) 1a2b3c4] Subject".
fn announced_commit(line: &str) -> Option<String> {
    let (place, subject) = line.strip_prefix('[')?.split_once("] ")?;
    let hash = place.rsplit_once(' ')?.1;
    let is_hash = hash.len() >= 7 && hash.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_hash.then(|| format!("{} {}", code(hash), headline(subject, SUBJECT_BYTES)))
}

fn commit_message(command: &str) -> Option<String> {
    // In `-m "$(cat <<EOF`, the subject is the next line.
    let written = parse(command).into_iter().flat_map(|script| script.commands).find_map(|command| {
        let words = program_words(&command);
        let is_flag = |word: &&str| word.starts_with('-') && !word.starts_with("--") && word.ends_with('m');
        let message = *words.get(words.iter().position(is_flag)? + 1)?;
        (words.contains(&"commit") && message != "$").then(|| message.to_owned())
    });
    let subject = written
        .or_else(|| Some(command.split_once("commit")?.1.split_once("<<")?.1.lines().nth(1)?.to_owned()))?;
    Some(headline(subject.lines().next()?, SUBJECT_BYTES))
}
