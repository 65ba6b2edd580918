//! `squeeze minify --agent`, `--tier` and `--section`.

use squeeze::estimate_tokens;
use squeeze_markdown::{for_agent, rules_and_steps, summary};

use crate::SKILL;
use crate::common::Sandbox;

const FOR_AGENT: &str = include_str!("../../testdata/markdown/skill.agent.md");

fn printed(flags: &[&str]) -> String {
    let sandbox = Sandbox::new();
    let path = sandbox.write(".claude/skills/release/SKILL.md", SKILL);
    let outcome = sandbox.run(&[&["minify", path.to_str().unwrap()], flags].concat());
    assert_eq!(std::fs::read_to_string(path).unwrap(), SKILL);
    outcome.stdout + &outcome.stderr
}

#[test]
fn the_form_for_agents_has_no_presentation() {
    assert_eq!(printed(&["--agent"]), FOR_AGENT);
    assert_eq!(printed(&["--tier", "3"]), FOR_AGENT);
    assert_eq!(for_agent(&SKILL.replace('\n', "\r\n")), FOR_AGENT.replace('\n', "\r\n"));
}

#[test]
fn badges_go_with_their_lines() {
    let badge = "[![Version](https://img.shields.io/crates/v/lantern.svg)](https://example.com)\n";
    assert_eq!(for_agent(&format!("**Hi.**\n\n{badge}{badge}\n## A\n")), "Hi.\n## A\n");
}

#[test]
fn markup_with_a_meaning_stays_for_agents() {
    for text in [
        "It is ~~on~~ off.\n",
        "<example kind=\"bad\">\nls\n</example>\n",
        "Set __DEV__, skip *.tmp and core.*, match *foo and bar*, and return Box<I> or <A extends B>.\n",
        "<source>a.pdf</source>\n",
        "<!-- Do not edit: this is generated. -->\n",
        "<details>\n```py\ndef a():\n    b = 1  \n\n\n    # **Note**\n\n    return b\n```\n</details>\n",
        "<div>\n```yaml\na:\n\n\n  - **b**\n\n  - c\n```\n</div>\n",
        "<example>\n\nNote that it is **so**.\n\n</example>\n",
        "+++\na = \"\"\"\n...\n+++\n\"\"\"\n\n\nb = \"**c**\"\n+++\n",
        "---toml\n\n\nb = \"**c**\"\n---\n",
        "<pre>\n  a\n</pre>\n",
        "Owner: somebody with a name that is rather long\nStatus: open\n",
        "Read these files before you start on any of the work:\n@docs/a.md\n@docs/b.md\n",
        "![The flow of a request](flow.png)\n",
        "Text.\n\n<!-- squeeze: PROTOCOL_CANON -->\n## A\n\nNote that it is **here** to help.\n",
        "## Current Sprint: 1\n\n**Bold**   <!-- note -->\n",
    ] {
        assert_eq!(for_agent(text), text);
    }
}

#[test]
fn tier_1_says_what_it_is_when_to_use_it_and_what_is_in_it() {
    let expected = "# Release\nCuts a release of the lantern server: tags, builds and publishes it.\n\
        When to use: The user asks for a release or a hotfix.\n\
        Sections: When to use; Steps; Targets; Notes on macOS; Output format\n";
    assert_eq!(printed(&["--tier", "1"]), expected);
}

#[test]
fn tier_2_has_the_rules_and_steps() {
    let expected = "# Release\nCuts a release of the lantern server: tags, builds and publishes it.\n\
        - NEVER publish from a dirty tree.\n## Steps\n1. Bump the version in `Cargo.toml`.\n\
        2. Run the checks:\n   ```sh\n   cargo test   --locked\n   ```\n";
    assert_eq!(printed(&["--tier", "2"]), expected);
    assert_eq!(
        rules_and_steps("# A\n## Conventions\n- short names\n## B\n- other words\n"),
        "# A\n## Conventions\n- short names\n"
    );
}

#[test]
fn the_tiers_of_a_long_file_keep_to_their_size_and_say_what_is_left_out() {
    let sections =
        (0..200).map(|index| format!("## Part {index}\n\nYou should check gauge {index} each morning.\n\n"));
    let text = format!("# Plant\n\n{}NEVER open the valve.\n", sections.collect::<String>());
    for (part, sizes) in [(summary(&text), 100..=165), (rules_and_steps(&text), 600..=850)] {
        assert!(sizes.contains(&estimate_tokens(part.as_bytes())) && part.contains("[... "), "{part}");
    }
    assert!(rules_and_steps(&text).contains("NEVER open the valve."));
}

#[test]
fn a_section_comes_with_its_subsections_and_link_definitions() {
    let section = printed(&["--section", "TARGETS"]);
    assert!(
        section.starts_with("## Targets\n|Target|Runner|\n")
            && section.ends_with("The build there is slow.\n")
    );
    assert!(
        printed(&["--section", "rollback"])
            .contains("no section \"rollback\"; it has: Release; When to use;")
    );
    let text = "# A\n[x], [x]\n# B\n[x]: /y\n";
    assert_eq!(squeeze_markdown::section(text, "a").unwrap(), "# A\n[x], [x]\n\n[x]: /y\n");
}
