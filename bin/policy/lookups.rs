//! Commands that list or search a whole tree. Their output is folded if it is oversize, as a file's never is.

use squeeze::Type;
use squeeze_shell::{Output, Simple};

use super::dependencies;
use super::programs::{Kind, Program, listed};

/// Options with which a search prints the text around a match, or no `path:text` at all.
const NO_PLAIN_MATCHES: (&str, &str) = (
    "ABCLZchlopz",
    "--after-context --before-context --context --count --files-with-matches --files-without-match \
     --function-context --json --multiline --name-only --no-filename --null --only-matching --passthru -U -W",
);

#[derive(Clone, Copy, PartialEq)]
enum Lookup {
    /// Each line depends on those before it, as in `ls -R`.
    Outline,
    Paths,
    Matches,
    Dependencies,
}

/// The type of the output, if one listing or one search is all that `commands` show.
pub fn type_of(commands: &[Simple]) -> Option<Type> {
    let mut shown = Vec::new();
    for pipeline in commands.split_inclusive(|command| command.output != Output::Pipe) {
        let programs: Vec<_> = pipeline.iter().filter_map(|command| Program::of(&command.words)).collect();
        // `echo "$(cat FILE)"` reads a file.
        let is_chore = |program: &Program| {
            program.kind() == Kind::Chore && !program.arguments.iter().any(|word| word.contains('$'))
        };
        let is_unseen = |last: &Program| {
            pipeline[pipeline.len() - 1].output == Output::File && last.kind() != Kind::Noisy
        };
        if !programs.last().is_none_or(|last| is_chore(last) || is_unseen(last)) {
            shown.push(of_pipeline(&programs)?);
        }
    }
    match shown[..] {
        [Lookup::Matches] => Type::named("search"),
        [Lookup::Dependencies] => Type::named("dependencies"),
        [_] => Type::named("listing"),
        _ => None,
    }
}

fn of_pipeline(programs: &[Program]) -> Option<Lookup> {
    let (first, rest) = programs.split_first()?;
    rest.iter().fold(of_source(*first), |lookup, &program| match program.name {
        "grep" | "rg" if program.is_run_by("xargs") => {
            prints_plain_matches(program).then_some(Lookup::Matches)
        }
        "cat" | "head" | "tee" if !program.has_letter("bcv") && !program.is_run_by("xargs") => lookup,
        "grep" | "sort" | "tail" | "uniq" if !program.has_letter("ABCbcnoz") || program.name == "tail" => {
            lookup.filter(|&lookup| {
                matches!(lookup, Lookup::Paths | Lookup::Matches) && !program.is_run_by("xargs")
            })
        }
        _ => None,
    })
}

fn of_source(program: Program) -> Option<Lookup> {
    if dependencies::draws_tree(program) {
        return Some(Lookup::Dependencies);
    }
    let mut operands = program.operands("-C -c -g -t -T --glob --type");
    let command = if program.name == "git" { operands.next()? } else { program.name };
    // Given one file, a search is a way to read it.
    let names_a_file =
        operands.skip(1).last().is_some_and(|path| std::path::Path::new(path).extension().is_some());
    let is_recursive = match command {
        _ if program.kind() != Kind::Viewer => return None,
        "ls" if program.has_letter("R") || program.has_option("--recursive") => return Some(Lookup::Outline),
        "tree" if !program.has_letter("HJX") => return Some(Lookup::Outline),
        "find" => {
            return (!program.has_option("-exec -execdir -ls -ok -print0 -printf")).then_some(Lookup::Paths);
        }
        "fd" => {
            return (!program.has_letter("Xlx") && !program.has_option("--exec --exec-batch"))
                .then_some(Lookup::Paths);
        }
        "ls-files" => {
            return (!program.has_letter("stuvz") && !program.has_option("--eol --format --stage"))
                .then_some(Lookup::Paths);
        }
        "rg" if program.has_option("--files") => return Some(Lookup::Paths),
        "grep" if program.name == "git" => true,
        name if listed("egrep fgrep grep", name) => {
            program.has_letter("Rr") || program.has_option("--recursive")
        }
        name => listed("ag rg", name),
    };
    (is_recursive && !names_a_file && prints_plain_matches(program)).then_some(Lookup::Matches)
}

fn prints_plain_matches(program: Program) -> bool {
    let is_context = |word: &String| word.strip_prefix('-').is_some_and(|count| count.parse::<u32>().is_ok());
    !program.has_letter(NO_PLAIN_MATCHES.0)
        && !program.has_option(NO_PLAIN_MATCHES.1)
        && !program.arguments.iter().any(is_context)
}

#[cfg(test)]
mod tests {
    fn assert_type(name: Option<&str>, commands: &str) {
        for command in commands.split(", ") {
            let commands = squeeze_shell::parse(command).unwrap().commands;
            assert_eq!(super::type_of(&commands).map(squeeze::Type::name), name, "{command}");
        }
    }

    #[test]
    fn listings_and_searches_of_a_tree_are_known() {
        assert_type(
            Some("listing"),
            "ls -laR, cd a && pwd && tree -L 4 | head -n 900, find . -name '*.py' 2>/dev/null | grep -v test | sort, \
             git -C sub ls-files, rg --files",
        );
        assert_type(
            Some("search"),
            "grep -rn a.b src, rg -t py foo.bar, git grep -n x | tail -n 900, find . | xargs grep -n x",
        );
    }

    #[test]
    fn whole_trees_of_dependencies_are_known() {
        assert_type(
            Some("dependencies"),
            "npm ls --all 2>&1 | head -n 900, pnpm -r list --depth Infinity, cargo +nightly tree -p shop -e normal, \
             ./mvnw -q dependency:tree -Dverbose, ./gradlew :app:dependencies --configuration runtimeClasspath, \
             .venv/bin/python -m pipdeptree, uv pip tree, poetry show --tree",
        );
        assert_type(
            None,
            "npm ls qs, npm ls --all --json, npm ls --all | grep qs, cargo tree -i syn, cargo tree -d, pipdeptree -r, \
             mvn dependency:tree -Dincludes=org.slf4j, gradle dependencyInsight, poetry show, npm ci && npm ls --all",
        );
    }

    #[test]
    fn reads_and_mixtures_are_not() {
        assert_type(
            None,
            "ls -la, ls -R; cat a, ls -R | grep x, ls -R > a, find . | xargs cat, find . | xargs tail, \
             find . -exec cat {} +, echo \"$(cat a)\"; tree, grep -n x a.py, rg x a.py, grep -rA9 x ., grep -r -5 x ., \
             make | rg x, make > log; ls -R, git ls-files -s, find a; find b",
        );
    }
}
