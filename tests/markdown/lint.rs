//! `squeeze lint`.

use crate::SKILL;
use crate::common::Sandbox;

/// What lint prints for a folder with these files.
fn findings(files: &[(&str, &str)]) -> String {
    let sandbox = Sandbox::new();
    files.iter().for_each(|(name, text)| drop(sandbox.write(name, text)));
    let outcome = sandbox.run(&["lint", "."]);
    assert_eq!((outcome.status, outcome.stderr.as_str()), (i32::from(!outcome.stdout.is_empty()), ""));
    outcome.stdout
}

/// Distinct lines of about six tokens each.
fn lines(count: usize, opening: &str) -> String {
    (0..count).map(|index| format!("{opening} gauge {index}.\n\n")).collect()
}

#[test]
fn a_sound_skill_has_no_findings() {
    assert_eq!(findings(&[("SKILL.md", SKILL)]), "");
}

#[test]
fn each_tier_has_a_budget() {
    let description = format!("---\nname: a\ndescription: {}\n---\n", "word ".repeat(200));
    for (text, expected) in [
        (description, "tier 1 budget of 150"),
        (lines(200, "Check"), "tier 2 budget of 800"),
        (lines(1500, "There is"), "tier 3 budget of 5000"),
    ] {
        let printed = findings(&[("a.md", &text)]);
        assert!(printed.lines().count() == 1 && printed.contains(expected), "{printed}");
    }
}

#[test]
fn near_duplicates_are_found_within_and_across_files() {
    let passage =
        "The build server signs each archive with the release key before it uploads them to storage.\n\n";
    let (near, far) = (passage.replace("uploads", "sends"), passage.replace("uploads them", "sends those"));
    let printed = findings(&[("a.md", &format!("{passage}{far}{passage}")), ("b.md", &near)]);
    assert_eq!(
        printed,
        "a.md:5: near-duplicate of a.md:1 (word similarity 1.00)\nb.md:1: near-duplicate of a.md:1 (word similarity 0.94)\n"
    );
}

#[test]
fn a_rule_is_buried_unless_it_also_stands_at_the_top() {
    let text =
        format!("NEVER push.\n\n{}You **MUST** pull.\n\nNEVER push.\n\n`MUST`\n", lines(60, "There is"));
    let printed = findings(&[("a.md", &text)]);
    assert!(
        printed.starts_with("a.md:123: MUST rule buried after") && printed.lines().count() == 1,
        "{printed}"
    );
}

#[test]
fn the_output_format_belongs_at_the_end() {
    let printed = findings(&[
        ("a.md", "## Output Format\n### Example\n## Steps\n"),
        ("b.md", "## Output format\n### Example\n"),
    ]);
    assert_eq!(printed, "a.md:1: the output format is not at the end: \"Steps\" follows it\n");
}

#[test]
fn skills_may_share_three_keywords_but_not_four() {
    let skill = |topic| format!("---\ndescription: Use this skill when the user asks about {topic}\n---\n");
    let texts = [
        "postgres schema migrations and indexes",
        "a Postgres index, schema or migration",
        "postgres schema indexes",
    ]
    .map(skill);
    let printed =
        findings(&[("a/SKILL.md", &texts[0]), ("b/SKILL.md", &texts[1]), ("c/SKILL.md", &texts[2])]);
    assert_eq!(
        printed,
        "b/SKILL.md:2: the description shares 4 keywords with a/SKILL.md: postgres, index, schema, migration\n"
    );
}

#[test]
fn dead_links_imports_and_placeholders_are_found() {
    let alive = "# Top `x`\n[a](b%20c.md#the-end) [b](#top-x) [c](https://example.com/x) <a@example.com> @types/node rows[0][1]\n\n";
    let text = format!(
        "{alive}[d](gone.md)\n\n[e](<b c.md#start>)\n\n[f][g]\n\n@docs/gone.md\n\nAsk [your name].\n"
    );
    let expected = "a.md:4: dead link gone.md: no such file\na.md:6: dead link b c.md#start: no such heading\n\
        a.md:8: dead link [g]: no such definition\na.md:10: dead import @docs/gone.md: no such file\n\
        a.md:12: unfilled placeholder [your name]\n";
    assert_eq!(findings(&[("a.md", &text), ("b c.md", "# The end!\n")]), expected);
}

#[test]
fn with_no_path_it_reads_instruction_files_once_each() {
    let sandbox = Sandbox::new();
    for name in ["AGENTS.md", ".claude/commands/a.md", "README.md", "node_modules/a/AGENTS.md"] {
        sandbox.write(name, "TBD\n");
    }
    std::os::unix::fs::symlink("AGENTS.md", sandbox.work.join("CLAUDE.md")).unwrap();
    let report: serde_json::Value = serde_json::from_str(&sandbox.run(&["lint", "--json"]).stdout).unwrap();
    let paths: Vec<_> =
        report["findings"].as_array().unwrap().iter().map(|finding| &finding["path"]).collect();
    assert_eq!(paths, [".claude/commands/a.md", "AGENTS.md"]);
}

#[test]
fn an_unreadable_file_exits_2_after_the_others_are_read() {
    let sandbox = Sandbox::new();
    sandbox.write("a.md", "TBD\n");
    let outcome = sandbox.run(&["lint", "missing.md", "a.md"]);
    assert_eq!((outcome.status, outcome.stdout.as_str()), (2, "a.md:1: unfilled placeholder TBD\n"));
    assert!(outcome.stderr.contains("missing.md"));
}
