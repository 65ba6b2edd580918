//! Commands that only run another command, such as `sudo`, `timeout` and `uv run`.

/// Each runner's words, and then its options that take a value.
const RUNNERS: &str = "env -u -C,sudo -u -g,time,timeout -k -s,nice -n,nohup,command,exec,stdbuf,\
    xargs -I -n -P -L -d,npx -p,bunx,uvx --from --with,uv run --with --python --group --extra --package,\
    poetry run,pipenv run,pdm run,bundle exec,npm exec --package,pnpm exec,yarn exec,\
    squeeze run -t --type --level --budget --keep --drop";

/// The command in `words`, then the one that it runs, and so on. Each starts at its program.
pub fn layers(words: &[String]) -> impl Iterator<Item = &[String]> {
    std::iter::successors(after_assignments(words), |words| inner(words))
}

/// A program's name, without its folder.
pub fn file_name(program: &str) -> &str {
    program.rsplit('/').next().unwrap_or(program)
}

/// Whether `word` is `NAME=value`.
pub fn is_assignment(word: &str) -> bool {
    let is_name =
        |name: &str| !name.is_empty() && name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_');
    word.split_once('=').is_some_and(|(name, _)| is_name(name))
}

fn after_assignments(words: &[String]) -> Option<&[String]> {
    Some(&words[words.iter().position(|word| !is_assignment(word))?..])
}

fn inner(words: &[String]) -> Option<&[String]> {
    let [program, first, ..] = words else { return None };
    let (mut rest, takes_value) = match (file_name(program), first.as_str()) {
        // This only looks the program up.
        ("command", "-v" | "-V") => return None,
        (name, "-m") if name.starts_with("python") => (&words[2..], ""),
        (name, first) => RUNNERS.split(',').find_map(|runner| {
            let (own, options) = runner.split_at(runner.find(" -").unwrap_or(runner.len()));
            let length = own.split(' ').count();
            own.split(' ').eq([name, first].into_iter().take(length)).then(|| (&words[length..], options))
        })?,
    };
    // A leading digit makes a duration, as `timeout` takes.
    while rest.first()?.starts_with(|c: char| c == '-' || c.is_ascii_digit()) {
        rest = rest.get(1 + usize::from(takes_value.split(' ').any(|option| option == rest[0]))..)?;
    }
    after_assignments(rest)
}

#[cfg(test)]
mod tests {
    #[test]
    fn runners_and_their_options_are_peeled_off() {
        for (command, programs) in [
            ("A=1 sudo -u me /bin/timeout -k 5 60 env B=2 make all", "sudo /bin/timeout env make"),
            ("squeeze run --level hard -- uv run --with x python3 -m pytest", "squeeze uv python3 pytest"),
            ("uv pip install x", "uv"),
            ("command -v make", "command"),
            ("sudo -u", "sudo"),
            ("A=1", ""),
        ] {
            let words: Vec<_> = command.split(' ').map(String::from).collect();
            let found: Vec<_> = super::layers(&words).map(|layer| layer[0].as_str()).collect();
            assert_eq!(found.join(" "), programs, "{command}");
        }
    }
}
