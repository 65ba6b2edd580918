//! What a shell command does: many are file reads, searches or edits by other means.

use crate::commands::purpose::{is_check, is_lookup, is_test_word, is_throwaway, program_words};
use crate::model::{Action, Excerpt, Goal, Kind, Lines, Lookup, Write};
use crate::text::{clip, fingerprint, listed, resolve};
use squeeze_shell::{Output, Simple, parse};

/// How much of a command, pattern or task is held for reports.
pub(crate) const MAX_SUBJECT_BYTES: usize = 500;
/// Options that change what a command prints or how soon it gives up, and not what it tries for.
const DISPLAY_FLAGS: &str = "-- --quiet --silent --verbose --nocapture --no-capture --color --no-color --no-header \
    --pretty --bail --no-fail-fast --showlocals --disable-warnings";
const DISPLAY_OPTIONS: &str =
    "--tb --reporter --format --output-format --message-format --durations --maxfail";
/// Options that stand for a `cd`.
const FOLDER_OPTIONS: &str = "-C --prefix --cwd --dir --directory";

/// The files that a patch in Codex's format changes, each with whether it is deleted.
pub(crate) fn patched_files(patch: &str) -> impl Iterator<Item = (&str, bool)> {
    patch.lines().zip(patch.lines().skip(1).chain([""])).filter_map(|(line, next)| {
        let (header, path) = line.strip_prefix("*** ")?.split_once(": ")?;
        Some((path, header == "Delete File" || next.starts_with("*** Move to: ")))
    })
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
        let mut written: Vec<_> = pipeline.iter().flat_map(files_written).collect();
        if words.first() == Some(&"apply_patch") {
            written.extend(patched_files(command));
        }
        written.retain(|(path, _)| !path.starts_with("/dev/") && !path.contains('$'));
        let write = |&(path, deletes): &(&str, bool)| Write { path: resolve(&directory, path), deletes };
        action.writes.extend(written.iter().map(write));

        let Some(kind) = kind_of(&words, &pipeline[1..], !written.is_empty()) else { continue };
        match kind {
            Kind::Read => action.reads.extend(excerpts(&words, &pipeline[1..], &directory)),
            Kind::Command => action.goals.push(goal(&words, &directory)),
            _ => {}
        }
        action.is_throwaway |= kind == Kind::Command && is_throwaway(&words);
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
        action.goals = action.writes.iter().map(|write| Goal::of(("edit", &write.path))).collect();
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

/// Each with whether it is deleted.
fn files_written(stage: &Simple) -> Vec<(&str, bool)> {
    let words = program_words(stage);
    let in_place = |word: &&str| ["-i", "-Ei", "-pi", "--in-place"].iter().any(|flag| word.starts_with(flag));
    let files = match words[..] {
        ["sed" | "perl", ..] if words.iter().any(in_place) => operands(&words),
        ["tee" | "mv" | "rm" | "touch", ..] => operands(&words),
        ["cp", ..] => operands(&words).pop().into_iter().collect(),
        ["git", "mv" | "rm" | "restore", ..] if !words.contains(&"--staged") => operands(&words[1..]),
        ["git", "checkout", ..] => words.iter().copied().skip_while(|word| *word != "--").skip(1).collect(),
        _ => Vec::new(),
    };
    let deleted = match words[..] {
        ["rm", ..] | ["git", "rm", ..] if !words.contains(&"--cached") => files.len(),
        ["mv", ..] | ["git", "mv", ..] => files.len().saturating_sub(1),
        _ => 0,
    };
    let files = files.into_iter().chain(stage.file.as_deref());
    files.enumerate().map(|(at, file)| (file, at < deleted)).collect()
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

/// The same however the command spells its folder and its paths, and whatever it is told to print.
fn goal(spelled: &[&str], directory: &str) -> Goal {
    let (mut directory, mut words, mut rest) = (directory.to_owned(), Vec::new(), spelled.iter().copied());
    while let Some(word) = rest.next() {
        let (option, value) = word.split_once('=').map_or((word, None), |(name, value)| (name, Some(value)));
        let is_terse = word.strip_prefix('-').is_some_and(|flags| flags.chars().all(|c| "qvxs".contains(c)));
        match option {
            _ if listed(FOLDER_OPTIONS, option) => {
                directory = resolve(&directory, value.or_else(|| rest.next()).unwrap_or_default())
            }
            _ if listed(DISPLAY_OPTIONS, option) => _ = value.or_else(|| rest.next()),
            _ if is_terse || listed(DISPLAY_FLAGS, option) => {}
            // `npm run test` is `npm test`.
            "run" if words.len() == 1 && listed("npm pnpm yarn", words[0]) => {}
            _ => words.push(word),
        }
    }
    let is_check = is_check(&words) && !is_throwaway(&words);
    let runner =
        words.iter().position(|word| is_check && is_test_word(word)).map_or(words.len(), |at| at + 1);
    // `pytest a.py::test_x` and `pytest a.py -k x` are parts of `pytest a.py`.
    let file = words.get(runner).and_then(|word| word.split("::").next());
    // A path says where by itself, so the folder counts only in a command without one.
    let key = |words: &[&str]| {
        let is_path = |word: &&str| !word.starts_with('-') && word.contains(['/', '.']);
        let placed =
            words.iter().map(|word| if is_path(word) { resolve(&directory, word) } else { word.to_string() });
        fingerprint((placed.collect::<Vec<_>>(), (!words.iter().any(is_path)).then_some(&directory)))
    };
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
            let paths: Vec<&str> = action.writes.iter().map(|write| &*write.path).collect();
            assert_eq!((action.kind, paths), (Kind::Edit, vec!["/app/a.rs"]), "{command}");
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
