//! What a shell command does: many are file reads, searches or edits by other means.

use crate::commands::purpose::{is_check, is_lookup, is_test_word, program_words};
use crate::model::{Action, Excerpt, Goal, Kind, Lines, Lookup};
use crate::text::{clip, fingerprint, resolve};
use squeeze_shell::{Output, Simple, parse};

/// How much of a command, pattern or task is held for reports.
pub(crate) const MAX_SUBJECT_BYTES: usize = 500;
/// Flags that change how much a command says, and not what it tries for.
const VERBOSITY: &[&str] = &["-q", "-qq", "-v", "-vv", "-x", "--", "--quiet", "--verbose", "--nocapture"];

/// The files that a patch in Codex's format changes.
pub(crate) fn patched_files(patch: &str) -> impl Iterator<Item = &str> {
    let headers = ["*** Update File: ", "*** Add File: ", "*** Delete File: ", "*** Move to: "];
    patch.lines().filter_map(move |line| headers.iter().find_map(|header| line.strip_prefix(header)))
}

pub(crate) fn action(command: &str, directory: &str) -> Action {
    let command = command.trim();
    let mut action = Action {
        is_shell: true,
        subject: clip(command, MAX_SUBJECT_BYTES).into_owned(),
        key: fingerprint((directory, command)),
        ..Action::default()
    };
    let commands = parse(command).map(|script| script.commands).unwrap_or_default();
    let (mut directory, mut kinds) = (directory.to_owned(), Vec::new());
    let mut has_unguarded_command = false;
    let pipelines = || commands.split_inclusive(|stage| stage.output != Output::Pipe);
    action.lookup = lookup(pipelines());
    for pipeline in pipelines() {
        action.status_hidden |= has_unguarded_command;
        let words = program_words(&pipeline[0]);
        if let ["cd" | "pushd", path] = words[..] {
            directory = resolve(&directory, path);
            continue;
        }
        action.commits |= words.first() == Some(&"git")
            && words.iter().take(6).any(|word| matches!(*word, "commit" | "cherry-pick" | "revert"));
        let mut written: Vec<&str> = pipeline.iter().flat_map(files_written).collect();
        if words.first() == Some(&"apply_patch") {
            written.extend(patched_files(command));
        }
        written.retain(|path| !path.starts_with("/dev/") && !path.contains('$'));
        action.writes.extend(written.iter().map(|path| resolve(&directory, path)));

        let Some(kind) = kind_of(&words, &pipeline[1..], !written.is_empty()) else { continue };
        match kind {
            Kind::Read => action.reads.extend(excerpts(&words, &pipeline[1..], &directory)),
            Kind::Command => action.goals.push(goal(&words, &directory)),
            _ => {}
        }
        // A diff or a commit message may quote a failure.
        if kind == Kind::Command && !matches!(words[..], ["git", "diff" | "log" | "show", ..]) {
            action.status_hidden |= pipeline.len() > 1;
            has_unguarded_command |= !pipeline[0].guards_next;
        }
        kinds.push(kind);
    }
    action.kind = match kinds[..] {
        [first, ..] if kinds.iter().all(|kind| *kind == first) => first,
        [_, ..] if kinds.iter().all(|kind| matches!(kind, Kind::Read | Kind::Search)) => Kind::Search,
        _ => Kind::Command,
    };
    if action.kind == Kind::Edit {
        action.overwrites =
            command.starts_with("cat >") && !command.starts_with("cat >>") && kinds.len() == 1;
        action.goals = action.writes.iter().map(|path| Goal::of(("edit", path))).collect();
    } else if action.goals.is_empty() {
        action.goals.push(Goal::of(action.key));
    }
    action
}

/// Any pipeline of the last `&&` chain may give the list its status, by its last stage.
fn lookup<'a>(pipelines: impl DoubleEndedIterator<Item = &'a [Simple]>) -> Lookup {
    let stages = pipelines.rev().filter_map(<[Simple]>::last).enumerate();
    let chain = stages.take_while(|(back, stage)| *back == 0 || stage.guards_next);
    let programs = chain.map(|(_, stage)| program_words(stage));
    let (lookups, others): (Vec<_>, Vec<_>) = programs
        .filter(|words| !matches!(words[..], ["echo" | "printf" | "pwd" | "sleep", ..]))
        .partition(|words| is_lookup(words));
    match (lookups.len(), others.iter().any(|words| words.first() != Some(&"cd"))) {
        (0, _) => Lookup::None,
        (_, false) => Lookup::Certain,
        (_, true) => Lookup::Possible,
    }
}

/// `None` for a pipeline that has no bearing on what the whole command is.
fn kind_of(words: &[&str], later: &[Simple], writes: bool) -> Option<Kind> {
    let later: Vec<_> = later.iter().filter_map(|stage| program_words(stage).first().copied()).collect();
    let all_later =
        |programs: &str| later.iter().all(|stage| programs.split(' ').any(|known| known == *stage));
    let (is_read, is_search) = match words {
        // Recalled text was asked for whole, so it is not for the filter.
        ["squeeze", "show" | "audit" | "compact" | "handoff", ..] => return Some(Kind::Other),
        [
            "echo" | "printf" | "cat" | "sed" | "perl" | "tee" | "apply_patch" | "mv" | "cp" | "rm" | "touch",
            ..,
        ]
        | ["git", "mv" | "rm" | "restore" | "checkout", ..]
            if writes =>
        {
            return Some(Kind::Edit);
        }
        []
        | ["echo" | "printf" | "pwd" | "true" | "export" | "set" | "source" | "." | "mkdir" | "sleep", ..] => {
            return None;
        }
        ["cat" | "nl" | "head" | "tail" | "sed", ..] => (!operands(words).is_empty(), false),
        ["find", rest @ ..] => (false, !rest.iter().any(|word| matches!(*word, "-delete" | "-exec"))),
        ["grep" | "egrep" | "fgrep" | "rg" | "ag" | "ack" | "fd" | "ls" | "tree", ..]
        | ["git", "grep" | "ls-files", ..] => (false, true),
        _ => (false, false),
    };
    Some(if is_read && all_later("cat nl head tail sed") {
        Kind::Read
    } else if (is_read || is_search) && all_later("cat head tail sed grep rg sort uniq wc cut") {
        Kind::Search
    } else {
        Kind::Command
    })
}

/// The files among a command's arguments.
fn operands<'a>(words: &[&'a str]) -> Vec<&'a str> {
    let (program, mut rest) = (words[0], words[1..].iter().copied());
    let mut script_is_next = matches!(program, "sed" | "perl");
    let mut files = Vec::new();
    while let Some(word) = rest.next() {
        match (program, word) {
            ("head" | "tail", "-n" | "-c" | "--lines") | ("nl", "-b" | "-w" | "-s" | "-v") => _ = rest.next(),
            ("sed", "-e" | "-f") => script_is_next = true,
            _ if word.is_empty() || word.starts_with('-') => {}
            _ if script_is_next => script_is_next = false,
            _ => files.push(word),
        }
    }
    files
}

fn files_written(stage: &Simple) -> Vec<&str> {
    let words = program_words(stage);
    let in_place = |word: &&str| ["-i", "-Ei", "-pi", "--in-place"].iter().any(|flag| word.starts_with(flag));
    let mut files = match words[..] {
        ["sed" | "perl", ..] if words.iter().any(in_place) => operands(&words),
        ["tee" | "mv" | "rm" | "touch", ..] => operands(&words),
        ["cp", ..] => operands(&words).pop().into_iter().collect(),
        ["git", "mv" | "rm" | "restore", ..] if !words.contains(&"--staged") => operands(&words[1..]),
        ["git", "checkout", ..] => words.iter().copied().skip_while(|word| *word != "--").skip(1).collect(),
        _ => Vec::new(),
    };
    files.extend(stage.file.as_deref());
    files
}

fn excerpts(words: &[&str], later: &[Simple], directory: &str) -> Vec<Excerpt> {
    let files = operands(words);
    let stages = std::iter::once(words.to_vec()).chain(later.iter().map(program_words));
    let selections: Vec<Lines> =
        stages.map(|words| selection(&words)).filter(|lines| *lines != Lines::ALL).collect();
    let lines = match selections[..] {
        [] => Lines::ALL,
        [lines] if files.len() == 1 => lines,
        _ => Lines::Selected(fingerprint((&selections, &files))),
    };
    files.iter().map(|path| Excerpt { path: resolve(directory, path), lines }).collect()
}

/// The lines of its input that a command prints.
fn selection(words: &[&str]) -> Lines {
    let Some((program, _)) = words.split_first() else { return Lines::ALL };
    let files = operands(words);
    let options: Vec<&str> = words[1..].iter().copied().filter(|word| !files.contains(word)).collect();
    let known = match (*program, &options[..]) {
        ("cat" | "nl", _) => Some(Lines::ALL),
        ("head", []) => Some(Lines::Between(1, 10)),
        ("head", ["-n", count]) => count.parse().ok().map(|count| Lines::Between(1, count)),
        ("head", [count]) => count.trim_start_matches(['-', 'n']).parse().ok().map(|n| Lines::Between(1, n)),
        ("sed", ["-n", script]) => script.strip_suffix('p').and_then(|range| {
            let (first, last) = range.split_once(',').unwrap_or((range, range));
            Some(Lines::Between(
                first.parse().ok()?,
                if last == "$" { usize::MAX } else { last.parse().ok()? },
            ))
        }),
        _ => None,
    };
    known.unwrap_or_else(|| Lines::Selected(fingerprint((program, options))))
}

fn goal(words: &[&str], directory: &str) -> Goal {
    let words: Vec<&str> = words.iter().copied().filter(|word| !VERBOSITY.contains(word)).collect();
    let is_check = is_check(&words);
    let runner =
        words.iter().position(|word| is_check && is_test_word(word)).map_or(words.len(), |at| at + 1);
    // `pytest a.py::test_x` and `pytest a.py -k x` are parts of `pytest a.py`.
    let file = words.get(runner).and_then(|word| word.split("::").next());
    let key = |words: &[&str]| fingerprint((directory, words));
    let suite = &words[..runner];
    Goal { exact: key(&words), wider: [key(suite), key(&[suite, file.as_slice()].concat())], is_check }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_name_their_file_and_lines() {
        for (command, lines) in [
            ("cat src/a.rs", Lines::ALL),
            ("cd src && /bin/cat -n './a.rs' 2>/dev/null", Lines::ALL),
            ("head -n 40 src/a.rs", Lines::Between(1, 40)),
            ("head -40 src/a.rs", Lines::Between(1, 40)),
            ("sed -n '10,80p' src/a.rs", Lines::Between(10, 80)),
            ("nl -ba src/a.rs | sed -n '5,$p'", Lines::Between(5, usize::MAX)),
        ] {
            let action = action(command, "/app");
            assert_eq!(action.kind, Kind::Read, "{command}");
            assert_eq!(action.reads, [Excerpt { path: "/app/src/a.rs".into(), lines }], "{command}");
        }
    }

    #[test]
    fn a_command_has_the_same_goal_under_any_runner() {
        let goal = |command| action(command, "/app").goals[0].exact;
        for command in
            ["timeout -k 5 60 pytest a.py", "sudo -u me python -m pytest a.py", "uv run pytest a.py"]
        {
            assert_eq!(goal(command), goal("pytest a.py"), "{command}");
        }
        assert_ne!(goal("command -v pytest"), goal("pytest"));
    }

    #[test]
    fn edits_name_their_file() {
        for command in [
            "sed -i 's/a/b/' a.rs",
            "sed -i '' -e 's/a/b/' a.rs",
            "perl -pi -e 's/a/b/' a.rs",
            "cat > a.rs <<'END'\ncat b.rs\nEND",
            "echo x | tee -a a.rs > /dev/null",
            "git checkout -- a.rs",
            "apply_patch <<'END'\n*** Begin Patch\n*** Update File: a.rs\nEND",
        ] {
            let action = action(command, "/app");
            assert_eq!(
                (action.kind, &action.writes[..]),
                (Kind::Edit, &["/app/a.rs".to_owned()][..]),
                "{command}"
            );
        }
    }

    #[test]
    fn a_command_is_a_search_only_if_it_does_nothing_else() {
        for command in ["rg -n 'a|b' | head", "git grep x", "cat a | grep x", "find . -name '*.rs'; cat a"] {
            assert_eq!(action(command, "/app").kind, Kind::Search, "{command}");
        }
        for command in [
            "cargo test | grep FAILED",
            "cat a | python3",
            "cat a && make",
            "find . -delete",
            "ls | xargs sed -i s/a/b/",
            "cat 'a",
        ] {
            assert_eq!(action(command, "/app").kind, Kind::Command, "{command}");
        }
    }
}
