//! What a shell command is for, and what its output says of it.

use memchr::memmem;
use squeeze_shell::{Simple, file_name, layers};

use crate::text::listed;

/// Programs whose arguments name what they run: `cargo test`, `npm run lint`, `python manage.py test`.
const LAUNCHERS: &str = "cargo npm pnpm yarn bun deno node go just task dotnet swift mix rake rails ruby php \
    composer python python3 bash sh zig dart flutter stack cabal nx turbo playwright hatch mise";
const TEST_WORDS: &str =
    "test tests runtests pytest unittest nextest ctest jest vitest mocha rspec phpunit tox nox";
const BUILD_WORDS: &str = "build check clippy lint typecheck vet compile verify tsc mypy pyright ruff eslint \
    flake8 pylint rubocop shellcheck make cmake ninja bazel mvn mvnw gradle gradlew sbt xcodebuild gcc clang javac";

/// The program that does the work, without its folder, and its arguments.
pub(crate) fn program_words(command: &Simple) -> Vec<&str> {
    // What `xargs` runs has more arguments than can be seen.
    let xargs = layers(&command.words).find(|words| file_name(&words[0]) == "xargs");
    let Some([program, arguments @ ..]) = xargs.or_else(|| layers(&command.words).last()) else {
        return Vec::new();
    };
    [file_name(program)].into_iter().chain(arguments.iter().map(String::as_str)).collect()
}

/// Whether a program only looks something up, so that a status of 1 is its answer.
pub(crate) fn is_lookup(words: &[&str]) -> bool {
    const PROGRAMS: &str = "grep egrep fgrep zgrep rg ag ack pgrep pkill pidof lsof which whereis type command \
        test [ [[ diff cmp ls cat head tail stat printenv Get-Content Get-ChildItem Get-Command Test-Path";
    match words {
        ["git", "grep" | "check-ignore" | "show-ref", ..] | ["git", "config", "--get", ..] => true,
        ["git", "diff" | "merge-base" | "rev-parse", options @ ..] => {
            options.iter().any(|word| listed("--quiet --exit-code --no-index --is-ancestor", word))
        }
        [program, ..] => listed(PROGRAMS, program),
        [] => false,
    }
}

pub(crate) fn is_test_word(word: &str) -> bool {
    file_name(word).split(|c: char| !c.is_alphanumeric()).any(|part| listed(TEST_WORDS, part))
}

/// Whether a command runs tests, a build or a linter.
pub(crate) fn is_check(words: &[&str]) -> bool {
    let names_check = |word: &&str| {
        is_test_word(word)
            || file_name(word).split(['.', ':', '-', '_']).any(|part| listed(BUILD_WORDS, part))
    };
    let Some((program, arguments)) = words.split_first() else { return false };
    let operands = || arguments.iter().filter(|word| !word.starts_with('-') && !word.contains(' ')).take(2);
    let is_about_packages =
        operands().next().is_some_and(|verb| listed("install i add remove uninstall", verb));
    let asks_about_it =
        arguments.iter().any(|word| listed("--help -h --version --list --collect-only --markers", word));
    let is_launched = listed(LAUNCHERS, program) && !is_about_packages && operands().any(names_check);
    let is_verb =
        matches!(words, [_, "test" | "build" | "check" | "lint", ..]) && !listed("find du", program);
    !asks_about_it && !is_lookup(words) && (names_check(program) || is_launched || is_verb)
}

/// Whether a command runs code that is given inline, or that lies in a temporary folder.
pub(crate) fn is_throwaway(words: &[&str]) -> bool {
    let Some((program, arguments)) = words.split_first() else { return false };
    let is_inline = |word: &&str| listed("-c -e -p - --eval eval", word) || word.starts_with("/tmp/");
    listed("python node bun deno tsx ruby perl php", program.trim_end_matches(|c: char| !c.is_alphabetic()))
        && arguments.first().is_none_or(is_inline)
}

/// Whether `output` is only the news that there is no such script. Some package managers exit with 0 on that.
pub(crate) fn ran_nothing(output: &str, status_hidden: bool) -> bool {
    let short = if output.len() < 1_000 { output.to_lowercase() } else { String::new() };
    let has = |signs: &str| signs.split('|').any(|sign| short.contains(sign));
    has("missing script|none of the selected packages|no projects matched")
        || status_hidden && has("not found|no such file|no rule to make") && !has("pass")
}

/// Whether `output` holds a tool's own verdict of failure.
pub(crate) fn shows_failure(output: &str) -> bool {
    const SIGNS: &str = "test result: FAILED|error[E|error: could not compile|Traceback (most recent call last)|\
        \nFAIL|\n FAIL |npm error|npm ERR!|: error TS|: error: |: *** [|BUILD FAIL";
    const COUNTED: &str =
        " failed,; failed in ; failed |; failed (; failed\n; failing\n; failure; error in ; errors in ";
    let places = |sign| memmem::find_iter(output.as_bytes(), sign);
    let is_counted =
        |at: usize| output[..at].bytes().rev().take_while(u8::is_ascii_digit).any(|digit| digit != b'0');
    output.starts_with("FAIL")
        || SIGNS.split('|').any(|sign| places(sign).next().is_some())
        || COUNTED.split(';').flat_map(places).any(is_counted)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tests_builds_and_linters_are_checks() {
        let is = |command: &str| is_check(&command.split(' ').collect::<Vec<_>>());
        for command in [
            "cargo test",
            "npm run test:unit",
            "python manage.py test",
            "run_tests.sh",
            "tsc -b",
            "forge test",
        ] {
            assert!(is(command), "{command}");
        }
        for command in ["git add tests", "npm install jest", "test -f a", "pytest --help", "python latest.py"]
        {
            assert!(!is(command), "{command}");
        }
    }
}
