//! Dependency trees.

use squeeze_filter::{Options, Pattern};

use crate::promises::check_all;
use crate::support::{assert_cuts, assert_keeps, client_with_type, filter, filter_with, lines, word};

const NPM: &str = include_str!("../../../../testdata/dependencies/npm-ls.txt");

fn for_agent() -> Options {
    client_with_type("dependencies")
}

#[test]
fn npms_direct_dependencies_stay_and_each_problem_with_the_way_to_it() {
    let output = filter_with(NPM, &for_agent());
    let wanted =
        |line: &&str| !line.starts_with(['│', ' ']) || line.contains("UNMET DEP") || line.contains("invalid");
    assert_keeps(&output, &Vec::from_iter(NPM.lines().filter(wanted)));
    assert_keeps(&output, &["│ ├─┬ proxy-addr@", "│ │ ├─┬ raw-body@"]);
    assert_cuts(&output, &["http-errors", "UNMET OPTIONAL"]);
    assert!(output.len() < NPM.len() / 4, "{output}");
    check_all(NPM.as_bytes(), &for_agent(), &[5, 4000]);
    assert_eq!(filter(NPM.split("\n\n").next().unwrap()).len(), NPM.find("\n\n").unwrap());
}

/// 20 direct dependencies, each with 5 of its own, each with 5 more.
fn tree(start: &str, bar: &str, fork: &str) -> String {
    let line = |n: usize| {
        let depth = if n.is_multiple_of(31) { 0 } else { 1 + usize::from(!(n % 31 - 1).is_multiple_of(6)) };
        format!(
            "{start}{}{fork}{}-{} 1.{n}.0",
            bar.repeat(depth),
            ["direct", "inner", "error"][depth],
            word(n)
        )
    };
    format!("{start}shop 1.0\n{}", lines(620, line))
}

#[test]
fn every_tools_tree_folds_alike() {
    for (start, bar, fork, problem) in [
        ("", "│   ", "├── ", "[required: >=2, installed: ?]"),
        ("", "| ", "+-- ", "extraneous"),
        ("", "  ", "  - ", "(cycle here)"),
        ("[INFO] ", "|  ", "+- ", "- omitted for conflict with 2.0)"),
        ("", "|    ", "\\--- ", "FAILED"),
    ] {
        let input = tree(start, bar, fork).replace(" 1.345.0", &format!(" 1.345.0 {problem}"));
        let output = filter_with(&input, &for_agent());
        let counts = ["direct-", "inner-", "error-", problem].map(|part| output.matches(part).count());
        assert_eq!(counts, [20, 1, 1, 1], "{output}");
        assert_keeps(&output, &[" 1.0.0\n[... lines 3-32]\n", " 1.342.0\n"]);
    }
}

#[test]
fn a_tree_of_ordinary_size_passes_whole_and_a_failed_build_is_a_log() {
    let short: String = tree("", "│   ", "├── ").split_inclusive('\n').take(100).collect();
    assert_eq!(filter_with(&short, &for_agent()), short);
    let error = "[ERROR] Failed to execute goal on project shop: Could not resolve dependencies\n";
    let log = lines(900, |n| format!("[INFO] Scanning module {n} of 900")) + error;
    let output = filter_with(log, &for_agent());
    assert!(output.contains(error) && output.len() < 2000, "{output}");
}

#[test]
fn a_huge_tree_keeps_its_last_problem() {
    let input = "shop\n├─┬ first\n".to_owned()
        + &lines(200_000, |n| format!("│ ├── {}@1.0.0", word(n)))
        + "└─┬ last\n  └─┬ parent\n    └── UNMET DEPENDENCY child\n";
    let expected =
        "shop\n├─┬ first\n[... lines 3-200002]\n└─┬ last\n  └─┬ parent\n    └── UNMET DEPENDENCY child\n";
    assert!(filter_with(input, &for_agent()).starts_with(expected));
}

#[test]
fn a_tree_obeys_rules_and_budgets() {
    let mut options = for_agent();
    options.keep = vec![Pattern::new("mime-db").unwrap()];
    options.drop = vec![Pattern::new("qs@").unwrap()];
    let output = filter_with(NPM, &options);
    assert_keeps(&output, &["mime-db@", "accepts@"]);
    assert_cuts(&output, &["qs@"]);
    for tokens in [10, 60, 200] {
        options.budget = Some(tokens);
        check_all(NPM.as_bytes(), &options, &[900]);
    }
}

#[test]
fn headings_stay_however_many_there_are() {
    let empty =
        lines(300, |n| format!("{}Only - Dependencies for one source set.\nNo dependencies\n", word(n)));
    let output = filter_with(tree("", "|    ", "+--- ") + &empty, &for_agent());
    assert_eq!(
        ["direct-", "inner-", "No dependencies"].map(|part| output.matches(part).count()),
        [20, 0, 300]
    );
}
