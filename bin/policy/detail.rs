//! The options with which a test runner is asked for more than its results.

use squeeze_shell::file_name;

/// Whether a simple command asks to see what passing tests print.
pub fn asks_for_detail(words: &[String]) -> bool {
    // A runner may follow words that say nothing here, as in `docker compose run web pytest -s`.
    (0..words.len()).any(|at| {
        let mut flags = words[at + 1..].iter().map(String::as_str);
        match file_name(&words[at]) {
            "go" => {
                flags.next() == Some("test") && flags.any(|flag| matches!(flag, "-v" | "-v=true" | "-test.v"))
            }
            "pytest" | "py.test" => flags.any(pytest_shows_output),
            "ctest" => flags.any(|flag| matches!(flag, "-V" | "-VV" | "--verbose" | "--extra-verbose")),
            word => matches!(word, "--nocapture" | "--no-capture" | "--show-output"),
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
        let commands = squeeze_shell::parse(command).unwrap().commands;
        commands.iter().any(|command| super::asks_for_detail(&command.words))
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
