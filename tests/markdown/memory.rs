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
        ("project_recipes.md", "REFERENCE_DOCS"),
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
    assert_eq!(report["files"][5]["flags"][0]["kind"], "manual_review");
}

#[test]
fn index_entries_stay_and_a_long_one_is_flagged() {
    let index = format!(
        "- same\n- same\n- [Reviews](feedback_a.md) — {}\n",
        "how we like reviews, ".repeat(7).trim()
    );
    let result = minify(&index, Role::MemoryIndex);
    let flags: Vec<_> = result.flags.iter().map(|flag| (flag.line, flag.kind)).collect();
    assert_eq!((result.text, flags), (index, vec![(3, Problem::ManualReview)]));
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
