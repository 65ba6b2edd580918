//! What the words of a command say about its output. They are only hints: the command runs unchanged.

/// Splits off the leading `NAME=value` words, and an `env` before them.
pub fn split_settings(words: &[String]) -> (&[String], &[String]) {
    words.split_at(words.iter().take_while(|word| *word == "env" || word.contains('=')).count())
}

/// The last part of `path`, if it looks like the name of a program and so holds nothing private.
pub fn program_name(path: &str) -> Option<&str> {
    let is_plain = |name: &&str| name.chars().all(|c| c.is_alphanumeric() || "_-+.".contains(c));
    path.rsplit('/').next().filter(|name| !name.is_empty()).filter(is_plain)
}

/// Whether the command asks to see what passing tests print.
pub fn asks_for_detail(words: &[impl AsRef<str>]) -> bool {
    let words: Vec<&str> = words.iter().map(AsRef::as_ref).collect();
    (0..words.len()).any(|at| {
        let mut flags =
            words[at + 1..].iter().copied().take_while(|word| !matches!(*word, "&&" | "||" | "|" | ";"));
        match program_name(words[at]) {
            Some("go") => {
                flags.next() == Some("test") && flags.any(|flag| matches!(flag, "-v" | "-v=true" | "-test.v"))
            }
            Some("pytest" | "py.test") => flags.any(pytest_shows_output),
            Some("ctest") => flags.any(|flag| matches!(flag, "-V" | "-VV" | "--verbose" | "--extra-verbose")),
            Some("--nocapture" | "--no-capture" | "--show-output") => true,
            _ => false,
        }
    })
}

fn pytest_shows_output(flag: &str) -> bool {
    // Short flags may be joined, as in `-xvs`; after any letter but these, the rest is a value.
    let joined = flag.strip_prefix('-').unwrap_or_default().trim_start_matches(['v', 'x', 'q', 'l']);
    matches!(flag, "--capture=no" | "--capture=tee-sys")
        || joined.starts_with('s')
        || joined.starts_with('r') && joined.contains(['P', 'A'])
}

#[cfg(test)]
mod tests {
    fn asks(command: &str) -> bool {
        super::asks_for_detail(&command.split(' ').collect::<Vec<_>>())
    }

    #[test]
    fn flags_that_show_what_tests_print_are_known() {
        for command in [
            "go test -v ./...",
            "cd api && /usr/bin/go test ./... -v",
            "python -m pytest -xvs",
            "uv run pytest -rP",
            "cargo test -- --nocapture",
            "ctest -V",
        ] {
            assert!(asks(command), "{command}");
        }
    }

    #[test]
    fn the_same_letters_elsewhere_mean_nothing() {
        for command in
            ["go build -v", "go test | grep -v ok", "pytest -v", "pytest -kslow --strict", "make -s"]
        {
            assert!(!asks(command), "{command}");
        }
    }
}
