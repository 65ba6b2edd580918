//! What squeeze knows about programs from their names and arguments.
//!
//! Each table is one string of words, which costs nothing at start-up.

use squeeze_shell::{self as shell, is_assignment};

/// The programs that build, test, lint or install. Those with tasks are noisy only for some.
pub const NOISY: &str = "bun bundle cargo cmake composer ctest dotnet eslint go gradle gradlew jest make mocha \
    mvn mvnw mypy ninja nox npm phpunit pip pip3 pnpm poetry pytest rspec tox tsc uv vitest yarn";

const VIEWERS: &str = "ack ag awk base64 bat cat cmp column comm cut df diff du egrep env eza fd fgrep file find \
    fold gawk grep head hexdump jq ls lsof man nl od paste printenv ps readlink realpath rg sed sort stat \
    strings tac tail tr tree type uniq wc which xxd yq zcat zgrep";
const GIT_VIEWERS: &str =
    "blame branch cat-file config grep ls-files ls-tree remote rev-list rev-parse status tag";
const TERMINAL_PROGRAMS: &str = "emacs fzf htop less more nano nvim screen tmux top vi vim watch";
const SHELL_CHORES: &str = ". : [ [[ case cd cp echo exit export false for mkdir mv popd printf pushd pwd read rm \
    set sleep source test touch true unset";

/// Options with which a build tool waits for a person, never ends, or prints an answer to be read or parsed.
const NOT_A_LOG: &str = "--continuous --collect-only --co --debug-jvm --dry-run --fixtures --help --init \
    --inspect --inspect-brk --interactive --list --listTests --looponfail --open --pdb --showConfig \
    --trace --ui --version --watch --watchAll -V -h -i -list";
const BUILD_TOOLS: &str = "gradle gradlew make mvn mvnw ninja";
/// Options of build tools whose value is the next word, and so is not a task.
const TAKES_VALUE: &str = "-C -F -P -T -Z -f -p -pl -w -x --color --config --cwd --dir --filter --prefix \
    --tests --workspace";
/// How the names of tasks that run to an end and print a log begin.
const BATCH_TASKS: &str =
    "all assemble build check ci clean compile install lint package test typecheck verify";

/// What a command's output is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Files, listings or matches, where edits depend on the exact text.
    Viewer,
    /// The log of a build, a test run, a linter or an install, which ends by itself.
    Noisy,
    /// A screen for a person, or squeeze's own output.
    Untouchable,
    /// Nothing, or the words that the command was given.
    Chore,
    Unknown,
}

/// A program by its file name, and its arguments.
#[derive(Clone, Copy)]
pub struct Program<'a> {
    pub name: &'a str,
    pub arguments: &'a [String],
    /// The same command as it was written, with the program's path.
    pub words: &'a [String],
    /// The name of the first program on the line: this one, or the one that runs it.
    outermost: &'a str,
}

impl<'a> Program<'a> {
    /// The program in `words` that does the work: `make`, in `sudo timeout 9 make`.
    pub fn of(words: &'a [String]) -> Option<Program<'a>> {
        Program::layers(words).last()
    }

    /// That program, after each of those that run it.
    pub fn layers(words: &'a [String]) -> impl Iterator<Item = Program<'a>> {
        let mut first = None;
        shell::layers(words).map(move |words| {
            let name = shell::file_name(&words[0]);
            Program { name, arguments: &words[1..], words, outermost: first.get_or_insert(name) }
        })
    }

    /// A name that holds nothing private. An unknown word after a runner could be the value of an option.
    pub fn public_name(self) -> Option<&'a str> {
        let name = if self.kind() == Kind::Unknown { self.outermost } else { self.name };
        (!name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_-+.".contains(c))).then_some(name)
    }

    /// The string that `bash -c` and its like were given.
    pub fn shell_string(self) -> Option<&'a str> {
        let runs_string =
            |word: &str| word.starts_with('-') && !word.starts_with("--") && word.ends_with('c');
        match self.arguments {
            [option, text, ..] if listed("bash dash sh zsh", self.name) && runs_string(option) => Some(text),
            _ => None,
        }
    }

    pub fn is_run_by(self, runner: &str) -> bool {
        self.outermost == runner
    }

    /// Whether it hands on its input, or a stretch of it, as it came.
    pub fn relays(self) -> bool {
        listed("cat head tail tee", self.name)
    }

    pub fn kind(self) -> Kind {
        match self.name {
            "git" => self.git_kind(),
            _ if self.runs_tests() && !self.asks_for_more() => Kind::Noisy,
            name if name == "squeeze" || name.starts_with("squeeze-") => Kind::Untouchable,
            // The project's own `bin/find` is not the system's.
            _ if self.words[0].contains('/')
                && !self.words[0].starts_with(['/', '~', '$'])
                && !listed(NOISY, self.name) =>
            {
                Kind::Unknown
            }
            _ if self.is_silent() => Kind::Chore,
            name if listed(TERMINAL_PROGRAMS, name) => Kind::Untouchable,
            name if listed(VIEWERS, name) => Kind::Viewer,
            name if listed(SHELL_CHORES, name) => Kind::Chore,
            name if listed(NOISY, name) && self.has_batch_task() && !self.asks_for_more() => Kind::Noisy,
            _ => Kind::Unknown,
        }
    }

    /// The arguments that name a subcommand, a task or a file.
    pub fn operands(self, takes_value: &'static str) -> impl Iterator<Item = &'a str> {
        let mut is_value = false;
        let words = self.arguments.iter().map(String::as_str).take_while(|&word| word != "--");
        words.filter(move |word| {
            let was_value = std::mem::replace(&mut is_value, listed(takes_value, word));
            !was_value
                && !word.starts_with(['-', '+'])
                && !is_assignment(word)
                && word.parse::<u32>().is_err()
        })
    }

    /// Whether one of these letters is a short option, alone or joined as in `-rn`.
    pub fn has_letter(self, letters: &str) -> bool {
        let options =
            self.arguments.iter().take_while(|&word| word != "--").filter_map(|word| word.strip_prefix('-'));
        options
            .flat_map(|joined| joined.chars().take_while(char::is_ascii_alphabetic))
            .any(|letter| letters.contains(letter))
    }

    /// A viewer that edits or tests, and prints nothing.
    fn is_silent(self) -> bool {
        match self.name {
            "sed" | "yq" => self.has_letter("i") || self.has_option("--in-place --inplace"),
            "awk" | "gawk" => self.has_option("inplace"),
            "grep" | "egrep" | "fgrep" | "rg" => self.has_letter("q") || self.has_option("--quiet"),
            "cmp" => self.has_option("-s --quiet --silent"),
            "sort" => self.has_option("-o --output"),
            "find" => {
                let runs = |pair: &[String]| {
                    pair[0] == "-exec"
                        && (pair[1] == "sed" && self.has_option("-i")
                            || listed(SHELL_CHORES, &pair[1]) && pair[1] != "echo")
                };
                !self.has_option("-print -printf -ls")
                    && (self.has_option("-delete") || self.arguments.windows(2).any(runs))
            }
            _ => false,
        }
    }

    /// A project's own test runner: `bin/test`, `tests/runtests.py`, `manage.py test`, `python -m unittest`.
    fn runs_tests(self) -> bool {
        let is_interpreter = self.name.starts_with("python") || listed("bash ruby sh", self.name);
        let mut words = self.words.iter().skip(is_interpreter.into()).map(String::as_str);
        let path = words.next().unwrap_or_default();
        match shell::file_name(path).split('.').next().unwrap_or_default() {
            "test" => path.ends_with("/test") && !listed("/bin/test /usr/bin/test", path),
            "django-admin" | "manage" | "rails" => words.next() == Some("test"),
            name => listed("run-tests run_tests runtests unittest", name),
        }
    }

    /// Whether it is the user's own script, or a program of which nothing is known. A build tool's target may be either
    /// a script or a build, which only its output shows.
    pub fn is_script(self) -> bool {
        self.kind() == Kind::Unknown && self.name != "git" && !listed(BUILD_TOOLS, self.name)
    }

    pub fn has_option(self, options: &str) -> bool {
        self.arguments.iter().any(|word| listed(options, word.split('=').next().unwrap_or(word)))
    }

    fn git_kind(self) -> Kind {
        let mut operands = self.operands("-C -c");
        match operands.next().unwrap_or_default() {
            "rebase" if self.has_option("-i --interactive") => Kind::Untouchable,
            "add" | "checkout" | "reset" | "restore" | "stash" if self.has_option("-i -p --patch") => {
                Kind::Untouchable
            }
            "show" if operands.any(|object| object.contains(':')) => Kind::Viewer,
            "diff" | "log" | "show" if self.has_option("--name-only --name-status --numstat --oneline") => {
                Kind::Viewer
            }
            subcommand if listed(GIT_VIEWERS, subcommand) => Kind::Viewer,
            _ => Kind::Unknown,
        }
    }

    fn has_batch_task(self) -> bool {
        let mut operands = self.operands(TAKES_VALUE);
        if listed(BUILD_TOOLS, self.name) {
            return operands.all(is_batch_task);
        }
        let (first, second) = (operands.next().unwrap_or_default(), operands.next().unwrap_or_default());
        match (self.name, first) {
            ("cargo", _) => listed("b bench build c check clippy doc install nextest t test", first),
            ("go", _) => listed("build install test vet", first),
            ("dotnet", _) => listed("build publish restore test", first),
            ("cmake", _) => self.has_option("--build"),
            ("vitest", _) => first == "run" || self.has_option("--run"),
            ("uv", "pip") => listed("install sync", second),
            ("bundle" | "composer" | "pip" | "pip3" | "poetry" | "uv", _) => {
                listed("install sync update", first)
            }
            ("bun" | "npm" | "pnpm" | "yarn", "run" | "run-script") => is_batch_task(second),
            ("bun" | "npm" | "pnpm" | "yarn", _) => listed("add i t update", first) || is_batch_task(first),
            _ => true,
        }
    }

    /// Whether an option asks for something other than a log.
    fn asks_for_more(self) -> bool {
        let names_a_format = |word: &String| {
            let value = word.rsplit('=').next().unwrap_or(word).trim_start_matches('-');
            ["json", "sarif", "xml"].iter().any(|format| value.split('-').next() == Some(format))
        };
        self.has_option(NOT_A_LOG)
            || self.arguments.iter().any(names_a_format)
            || match self.name {
                "mocha" | "tsc" => self.has_option("-w"),
                "gradle" | "gradlew" => self.has_option("-t"),
                "make" | "ninja" => self.has_option("-n -p -t"),
                _ => false,
            }
    }
}

fn is_batch_task(task: &str) -> bool {
    let lowercase = task.to_ascii_lowercase();
    let parts = || lowercase.split([':', '-', '_']);
    let waits =
        lowercase.contains("watch") || parts().any(|part| listed("debug dev open run serve ui", part));
    !waits && parts().any(|part| BATCH_TASKS.split(' ').any(|start| part.starts_with(start)))
}

pub fn listed(table: &str, word: &str) -> bool {
    table.split(' ').any(|entry| entry == word)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_kind(kind: Kind, commands: &str) {
        for command in commands.split(", ") {
            let words: Vec<_> = command.split(' ').map(String::from).collect();
            assert_eq!(Program::of(&words).unwrap().kind(), kind, "{command}");
        }
    }

    #[test]
    fn builds_tests_and_installs_are_noisy() {
        assert_kind(
            Kind::Noisy,
            "cargo test, cargo +nightly --color never clippy -p run, RUST_LOG=x ~/bin/cargo t -- --nocapture, \
             npm ci, npm -w web run test:unit, pnpm --filter web lint, yarn add left-pad, make, make -C src -j 8 CC=cc all, \
             ./gradlew :app:assembleDebug, mvn -q clean verify, go test ./..., python3 -m pytest -x tests, \
             uv run --with x pytest, uv pip install x, sudo -u me timeout -k 5 60 env A=1 make check, \
             npx -y tsc --noEmit, vitest run, cmake --build out, bundle exec rspec, \
             bin/test sympy/core, python3 /app/bin/test, ./tests/runtests.py -v 2, python manage.py test, python -m unittest",
        );
    }

    #[test]
    fn servers_prompts_watchers_and_answers_are_not() {
        assert_kind(
            Kind::Unknown,
            "cargo run, cargo watch -x test, cargo, cargo metadata, cargo test --help, cargo test -- --list, \
             cargo build --message-format=json-render-diagnostics, go test -json, eslint -f json ., npm init, \
             npm login, npm start, npm run dev, npm run, npm run test:watch, npm test -- --watch, npm ls, tsc -w, \
             vitest, jest --watchAll, pytest --pdb, make menuconfig, make -j run, make -n, gradle bootRun, \
             gradle -t test, mvn spring-boot:run, pip uninstall x, pip list, uv run app.py, ./script.sh, git diff, sudo, \
             scripts/find, python test.py, python manage.py migrate, bin/test --help",
        );
    }

    #[test]
    fn a_build_tools_unknown_target_is_no_script() {
        let is_script = |words: [&str; 2]| Program::of(&words.map(String::from)).unwrap().is_script();
        assert!(is_script(["./deploy.sh", "libz"]) && !is_script(["make", "libz"]));
    }

    #[test]
    fn showing_listing_and_searching_are_viewers() {
        assert_kind(
            Kind::Viewer,
            "cat a.rs, /bin/ls -l, LC_ALL=C sed -n 1,9p a, xargs -n 1 -0 grep x, git -C sub grep x, \
             git show HEAD:a.rs, git diff --name-only, env",
        );
    }

    #[test]
    fn edits_and_checks_print_nothing() {
        assert_kind(
            Kind::Chore,
            "sed -Ei.bak s/a/b/ a, xargs sed --in-place s/a/b/, grep -qx a b, test -f a, /usr/bin/test -f a, \
             find . -name *.pyc -delete, find . -exec rm {} +, gawk -i inplace 1 a",
        );
    }

    #[test]
    fn screens_and_squeeze_itself_are_untouchable() {
        assert_kind(
            Kind::Untouchable,
            "vim a, git rebase -i HEAD~2, git add -p, squeeze show 1, squeeze-cargo",
        );
    }
}
