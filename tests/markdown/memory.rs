//! `squeeze minify --memory`.

use std::fs;
use std::path::PathBuf;

use squeeze_markdown::{Problem, Role, minify};

use crate::common::Sandbox;

const STORY: &str =
    "---\nname: a\n---\nThe work is on record here. We spent a long while talking it over with the team.\n";

fn folder(sandbox: &Sandbox) -> PathBuf {
    let name = sandbox.work.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    sandbox.home.join(".claude/projects").join(name).join("memory")
}

#[test]
fn each_file_is_treated_by_its_name() {
    let sandbox = Sandbox::new();
    sandbox
        .write("docs/context/plan.md", "## Current Sprint: Search ranking\n\n## Completed Sprint: Export\n");
    let files = [
        ("feedback_tests.md", "FEEDBACK_RULES"),
        ("project_export.md", "TRANSACTIONAL_STATE"),
        ("project_search_ranking.md", "REFERENCE_DOCS"),
        ("reference_hosts.md", "REFERENCE_DOCS"),
        ("user_role.md", "PROTOCOL_CANON"),
    ];
    files.iter().for_each(|(name, _)| drop(sandbox.write(folder(&sandbox).join(name), STORY)));
    let report = sandbox.run(&["minify", "--memory", "--write", "--json"]);
    let report: serde_json::Value = serde_json::from_str(&report.stdout).unwrap();
    for (index, (name, category)) in files.into_iter().enumerate() {
        assert_eq!(report["files"][index]["categories"][0]["category"], category);
        let expected = if name == "project_export.md" {
            "---\nname: a\n---\nThe work is on record here.\n"
        } else {
            STORY
        };
        assert_eq!(fs::read_to_string(folder(&sandbox).join(name)).unwrap(), expected);
    }
    assert_eq!(report["files"][4]["flags"][0]["kind"], "manual_review");
}

#[test]
fn index_entries_become_one_short_line_and_none_goes() {
    let long = "how the team likes to go about its reviews, and what it has found to work well over the years of doing them";
    let rule = format!("- [Rule](feedback_b.md) — never skip {long}\n");
    let index = format!(
        "# Memory\n\n- [Reviews](feedback_a.md) — {long}\n- [Hosts](reference_a.md) — the\n  hosts\n- same\n- same\n{rule}"
    );
    let result = minify(&index, Role::MemoryIndex);
    let cut = "- [Reviews](feedback_a.md) — how the team likes to go about its reviews, and what it has found to work well over…";
    assert_eq!(
        result.text,
        format!("# Memory\n\n{cut}\n- [Hosts](reference_a.md) — the hosts\n- same\n- same\n{rule}")
    );
    assert_eq!(
        result.flags.iter().map(|flag| (flag.line, flag.kind)).collect::<Vec<_>>(),
        [(7, Problem::ManualReview)]
    );
}

#[test]
fn a_missing_folder_or_home_is_a_message() {
    let sandbox = Sandbox::new();
    for outcome in
        [sandbox.run(&["minify", "--memory"]), sandbox.shell("unset HOME; squeeze minify --memory")]
    {
        assert_eq!(outcome.status, 0);
        assert!(outcome.stderr.contains("no memory folder"));
    }
}
