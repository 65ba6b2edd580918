//! Commands that draw a project's whole tree of dependencies.

use super::programs::{Program, listed};

/// Options that ask for another form, or for the ways to a few packages, where the deep levels are the answer.
const NO_WHOLE_TREE: &str = "--duplicates --flat --freeze --graph-output --invert --json --json-tree --mermaid --output \
    --parseable --pattern --reverse --why -Dincludes -DoutputType";
const TAKES_VALUE: &str = "-C -e -p -w --color --cwd --depth --dir --edges --features --filter --format --include \
    --manifest-path --omit --package --prefix --target --workspace";

pub fn draws_tree(program: Program) -> bool {
    let operands: Vec<_> = program.operands(TAKES_VALUE).collect();
    let has_task = |task: fn(&str) -> bool| operands.iter().any(|word| task(word));
    let is_tree = match (program.name, &operands[..]) {
        ("npm" | "pnpm" | "yarn", ["la" | "list" | "ll" | "ls"]) | ("bun", ["pm", "ls"]) => true,
        ("yarn", ["info"]) | ("pipenv", ["graph"]) | ("mix", ["deps.tree"]) => true,
        ("pipdeptree", _) => !program.has_letter("fjr"),
        ("cargo", ["tree"]) => !program.has_letter("di"),
        ("uv", ["tree", ..] | ["pip", "tree", ..]) | ("dart" | "flutter", ["pub", "deps"]) => true,
        ("composer" | "pdm" | "poetry", ["list" | "show"]) => program.has_option("--tree -t"),
        ("mvn" | "mvnw", _) => has_task(|goal| goal.contains("dependency") && goal.ends_with(":tree")),
        ("gradle" | "gradlew", _) => {
            has_task(|task| listed("buildEnvironment dependencies", task.rsplit(':').next().unwrap_or(task)))
        }
        _ => false,
    };
    is_tree && !program.has_option(NO_WHOLE_TREE)
}
