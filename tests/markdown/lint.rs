//! `squeeze lint`.

use crate::SKILL;
use crate::common::Sandbox;

/// The findings that lint prints for a folder with these files.
fn findings(files: &[(&str, &str)]) -> String {
    let sandbox = Sandbox::new();
    files.iter().for_each(|(name, text)| drop(sandbox.write(name, text)));
    let outcome = sandbox.run(&["lint", "."]);
    let lines = outcome.stdout.split_inclusive('\n');
    let found: String =
        lines.filter(|line| !line.starts_with(' ') && !line.contains(" loads about ")).collect();
    assert_eq!((outcome.status, outcome.stderr.as_str()), (i32::from(!found.is_empty()), ""));
    found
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
fn a_description_and_a_file_have_a_budget() {
    let description = format!("---\nname: a\ndescription: {}\n---\n", "word ".repeat(200));
    for (text, expected) in [(description, "budget of 150"), (lines(1500, "There is"), "budget of 5000")] {
        let printed = findings(&[("a.md", &text)]);
        assert!(printed.lines().count() == 1 && printed.contains(expected), "{printed}");
    }
}

#[test]
fn a_copied_block_is_one_finding_with_its_cost() {
    let block = "The build server signs each archive with the release key before it uploads them to storage.\n\n\
        Short line.\n\nEvery migration has a name that starts with the table that it changes first.\n";
    let (near, sentence) = (block.replace("uploads", "sends"), block.lines().next().unwrap());
    let printed =
        findings(&[("a.md", block), ("b.md", &format!("# B\n{near}")), ("c.md", block), ("d.md", sentence)]);
    let cost =
        squeeze::estimate_tokens(block.trim().as_bytes()) + squeeze::estimate_tokens(near.trim().as_bytes());
    assert_eq!(
        printed,
        format!("b.md:2: near-duplicate of a.md:1, up to line 6, also at c.md:1: about {cost} tokens\n")
    );
}

#[test]
fn mirrors_are_reported_only_where_they_differ() {
    let rules = lines(6, "Before each nightly build, somebody reads");
    let (agents, claude) = (format!("# AGENTS.md\n{rules}"), format!("# CLAUDE.md\n{rules}"));
    assert_eq!(findings(&[("AGENTS.md", &agents), ("CLAUDE.md", &claude), ("GEMINI.md", &agents)]), "");
    let printed = findings(&[("AGENTS.md", &format!("{agents}Use tabs.\n")), ("CLAUDE.md", &claude)]);
    assert_eq!(printed, "CLAUDE.md:12: differs from its mirror AGENTS.md:14; only there: Use tabs.\n");
}

#[test]
fn the_report_opens_with_what_every_conversation_loads() {
    let sandbox = Sandbox::new();
    let words = |count: usize| vec!["word"; count].join(" ");
    sandbox.write("CLAUDE.md", "@docs/a.md");
    sandbox.write("docs/a.md", words(50) + " @../CLAUDE.md");
    sandbox.write(".claude/rules/all.md", words(30));
    sandbox.write(".claude/rules/some.md", "---\npaths:\n  - src/**\n---\nText.");
    sandbox
        .write(".claude/skills/a/SKILL.md", format!("---\ndescription: {}\n---\n{}", words(20), words(99)));
    sandbox.write("web/CLAUDE.md", "Text.");
    std::os::unix::fs::symlink("CLAUDE.md", sandbox.work.join("AGENTS.md")).unwrap();
    let outcome = sandbox.run(&["lint"]);
    let shape: Vec<_> = outcome
        .stdout
        .lines()
        .map(|line| line.replace(|c: char| c.is_ascii_digit(), "").trim().to_owned())
        .collect();
    let loads = |client| format!("{client} loads about  tokens into every conversation");
    let expected = [
        &loads("Claude Code"),
        "docs/a.md (import)",
        ".claude/rules/all.md",
        ".claude/skills/a/SKILL.md (description)",
        "CLAUDE.md",
        &loads("Codex"),
        "AGENTS.md",
    ];
    assert_eq!((outcome.status, shape), (0, expected.map(String::from).to_vec()));
}

#[test]
fn a_command_may_name_the_projects_files_and_have_slots() {
    let command = "Read @docs/a.md and [the guide](docs/a.md), then [it]($ARGUMENTS).\n\nReply: [your summary]\n\nRemove each TODO.\n";
    assert_eq!(findings(&[(".claude/commands/go/a.md", command), ("docs/a.md", "")]), "");
}

#[test]
fn skills_overlap_if_they_share_most_of_their_keywords() {
    let skill = |topic| format!("---\ndescription: Use this skill when the user asks about {topic}\n---\n");
    let texts = [
        "postgres schema migrations and indexes",
        "a Postgres index, schema or migration",
        "postgres schema migration indexes, backups, replicas and vacuum\\nExamples: launch a task",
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
    let text =
        format!("{alive}[d](gone.md)\n\n[e](<b c.md#start>)\n\n[f][g]\n\n@docs/gone.md\n\nOwner: TBD\n");
    let expected = "a.md:4: dead link gone.md: no such file\na.md:6: dead link b c.md#start: no such heading\n\
        a.md:10: dead import @docs/gone.md: no such file\n\
        a.md:12: unfilled placeholder TBD\n";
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
