//! What each category loses and keeps.

use squeeze_markdown::{Category, Minified, Problem, Role, minify};

use crate::PLAN;

const STORY: &str = "We spent a long while talking it over with the rest of the team.";

fn smaller(text: &str) -> String {
    minify(text, Role::Standalone).text
}

fn categories(text: &str) -> Vec<Category> {
    minify(text, Role::Standalone).sections.iter().map(|section| section.category).collect()
}

fn ratio(result: &Minified, category: Category) -> f64 {
    let sections = || result.sections.iter().filter(|section| section.category == category);
    let (before, after): (usize, usize) =
        (sections().map(|one| one.tokens_before).sum(), sections().map(|one| one.tokens_after).sum());
    before as f64 / after as f64
}

#[test]
fn a_wordy_plan_reaches_four_to_one_on_its_finished_sprints() {
    let result = minify(PLAN, Role::Standalone);
    assert_eq!(result.text, include_str!("../../testdata/markdown/plan.minified.md"));
    assert!(ratio(&result, Category::TransactionalState) >= 4.0);
    assert!(ratio(&result, Category::FeedbackRules) <= 2.0);
}

#[test]
fn front_matter_imports_nested_fences_and_inline_commands_stay_exactly() {
    let parts = [
        "---\nname:   a\n\n\nnote: in order to\n---\n",
        "@docs/a.md\n",
        "````md\n```sh\nls  \n\n\n```\n````\n",
        "Do not run `rm -rf  x` in order to clean up.\n",
    ];
    for heading in ["# Guide\n", "## Completed Sprint: 1\n", "## Rules\n"] {
        let text = format!("{}{heading}\n\n{}", parts[0], parts[1..].join("\n\n"));
        let result = smaller(&text);
        assert_eq!(result, format!("{}{heading}\n{}", parts[0], parts[1..].join("\n")));
        assert_eq!(smaller(&result), result);
    }
}

#[test]
fn narration_goes_but_nothing_that_is_always_kept() {
    let kept = [
        "Marta looked into it for us.",
        "It was reviewed by Omar in the end.",
        "We were done with it by 2025-03-04.",
        "The whole thing took three days.",
        "We had to look in src/db/pool.rs for it.",
        "We ran npm audit on it.",
        "It was slow until we passed --offline to it.",
        "We wrote about it in [the wiki](wiki.md).",
        "The cache isn't shared with the others.",
        "Keep the lock file in the repository.",
        "We added a flag, which should be removed later.",
        "Before a release, rebuild the index.",
        "We decided to stay with the old parser.",
        "The button now says \"go on\" to the user.",
        "The owner of it is [insert owner] for now.",
        "Il ne faut pas toucher au cache.",
    ];
    for sentence in kept {
        let text = format!("## Completed Sprint: A\n\n{STORY} {sentence} {STORY}\n");
        assert_eq!(smaller(&text), format!("## Completed Sprint: A\n\n{sentence}\n"));
    }
}

#[test]
fn records_tasks_tables_quotes_and_the_subject_of_a_rule_stay_in_a_finished_sprint() {
    for body in [
        format!("### Decisions\n\n{STORY}\n"),
        format!("**Decisions:**\n\n- {STORY}\n"),
        format!("- **Decision:** The old parser stays. {STORY}\n"),
        format!("- [x] {STORY}\n"),
        format!("1. {STORY}\n"),
        format!("- {STORY}\n  - Added a retry\n"),
        format!("| a   | b |\n|-----|---|\n| {STORY} | c |\n"),
        format!("> {STORY}\n"),
        "We added a table for the audit trail. It must stay append-only.\n".to_owned(),
    ] {
        let text = format!("## Completed Sprint: A\n\n{body}");
        assert_eq!(smaller(&text), text);
    }
}

#[test]
fn a_specific_that_stays_anyway_does_not_hold_its_narration() {
    let record = "## Completed Sprint: 7\n### Export\nFiles: `a.rs`\n\nIt took us 3 days.";
    let story = "It took us 3 days. We spent much of Sprint 7 looking at `a.rs` together.";
    assert_eq!(smaller(&format!("{record} {story}\n")), format!("{record}\n"));
}

#[test]
fn each_field_keeps_its_name_and_its_line() {
    let text = format!("## Track 4\n\nStatus: done\nNotes: It went well. {STORY}\nCommit: 4f2a9c1\n");
    assert_eq!(smaller(&text), "## Track 4\n\nStatus: done\nNotes: It went well.\nCommit: 4f2a9c1\n");
}

#[test]
fn narration_right_after_a_field_is_no_part_of_it() {
    let record = "## Track 4\n\n**Status:** done\n**Commit:** 4f2a9c1\n";
    assert_eq!(smaller(&format!("{record}{STORY}\n{STORY}\n")), record);
    assert_eq!(smaller(&format!("{record}\n- {STORY}\n")), record);
}

#[test]
fn only_finished_work_is_transactional() {
    use Category::{ReferenceDocs as Open, TransactionalState as Finished};
    assert_eq!(
        categories("## COMPLETED SPRINT: 1\n### A\n### B\nStatus: blocked\n"),
        [Finished, Finished, Open]
    );
    assert_eq!(
        categories("## Track 2 ✅\n## Track 3\n**Status:** Merged\n## Track 4\n"),
        [Finished, Finished, Open]
    );
    assert_eq!(
        categories("## Sprint definition of done\n## Tasks to be done\n## Complete the task\n"),
        [Open; 3]
    );
}

#[test]
fn the_current_sprint_stays_up_to_the_first_completed_one() {
    let frozen =
        "## current sprint: 2\n\n\nBasically, it works in order to work.  \n\n## Retrospective\n\n\n";
    let text = format!("{frozen}## completed sprint: 1\n\n\n## Current Sprint: 0\n\n\nOld.\n");
    assert_eq!(smaller(&text), format!("{frozen}## completed sprint: 1\n\n## Current Sprint: 0\n\nOld.\n"));
    assert_eq!(smaller(frozen), frozen);
    assert_eq!(categories("##\u{a0}Current\u{a0}Sprint: 2\n"), [Category::ProtocolCanon]);
    assert_eq!(categories("```\n## Current Sprint: 2\n```\n"), [Category::ReferenceDocs]);
}

#[test]
fn a_comment_overrides_the_category() {
    use Category::{FeedbackRules, ProtocolCanon, ReferenceDocs};
    let under = "## Retrospective\n<!-- squeeze: PROTOCOL_CANON -->\n### Rules\n## B\n";
    assert_eq!(categories(under), [ProtocolCanon, ProtocolCanon, ReferenceDocs]);
    assert_eq!(
        categories("## A\nText.\n\n<!-- squeeze: feedback_rules -->\n## B\n"),
        [ReferenceDocs, FeedbackRules]
    );
    assert_eq!(categories("<!-- squeeze: PROTOCOL_CANON -->\n\n# A\n# Rules\n"), [ProtocolCanon; 3]);
    assert_eq!(
        minify("<!-- squeeze: CANNON -->\n", Role::Standalone).flags[0].kind,
        Problem::UnknownCategory
    );
}

#[test]
fn rules_lose_only_their_framing() {
    let rules = "Always squash in order to keep the log short.\n\n**Why:** This is something that broke prior to the launch.\n";
    assert_eq!(
        smaller(&format!("## Rules\n\nThis section collects what we learned. {rules}")),
        format!("## Rules\n\n{rules}")
    );
}

#[test]
fn a_lead_in_gives_its_capital_to_an_ordinary_word_but_not_to_a_name() {
    assert_eq!(smaller("Note that retries are free.\n"), "Retries are free.\n");
    assert_eq!(smaller("Note that `ls` is free.\n"), "`ls` is free.\n");
    assert_eq!(smaller("Note that nginx is free.\n"), "Note that nginx is free.\n");
}

#[test]
fn a_repeat_goes_only_where_it_is_about_the_same_thing() {
    let line = "The value is read at start-up.\n";
    assert_eq!(smaller(&format!("{line}\n{line}")), line);
    let paragraph = "The cache is local. It is not shared.\n";
    assert_eq!(smaller(&format!("{paragraph}\n{paragraph}")), paragraph);
    assert_eq!(smaller("- apples\n- pears\n- apples\n"), "- apples\n- pears\n");
    for text in [
        format!("# A\n{line}# B\n{line}"),
        format!("**a**\n\n{line}\n**b**\n\n{line}"),
        format!("- a\n  - {line}- b\n  - {line}"),
    ] {
        assert_eq!(smaller(&text), text);
    }
}

#[test]
fn a_narrative_moves_only_if_it_has_somewhere_to_go() {
    let moved = minify(PLAN, Role::Archived("a.md"));
    let section = &PLAN[PLAN.find("## Retrospective").unwrap()..PLAN.find("## Rules").unwrap()];
    assert_eq!(moved.archive.as_deref(), Some(section));
    assert!(
        moved
            .text
            .contains("\n\nThe quarter went better than the one before it. [Full text](a.md).\n\n## Rules")
    );
    assert!(ratio(&moved, Category::NarrativeContext) >= 8.0);
    assert_eq!(minify(&moved.text, Role::Archived("a-2.md")).archive, None);
    assert!(smaller(PLAN).contains(section));
}

#[test]
fn line_endings_and_a_byte_order_mark_stay_as_found() {
    for ending in ["\r\n", "\r"] {
        let dressed = |text: &str| format!("\u{feff}{}", text.replace('\n', ending));
        assert_eq!(smaller(&dressed(PLAN)), dressed(&smaller(PLAN)));
    }
}

#[test]
fn placeholders_are_flagged_and_left() {
    let text = "# [Project Name]\n\nOwner: TBD\n\n- TODO\n\nUse [your key].\n\n`TODO` [x] [a](b)\n\nStatus: TODO\n\n## TODO\n\nThe FIXME is gone.\n";
    let result = minify(text, Role::Standalone);
    assert_eq!(result.text, text);
    assert_eq!(result.flags.iter().map(|flag| flag.line).collect::<Vec<_>>(), [1, 3, 5, 7]);
}

#[test]
fn finished_work_keeps_its_causes_and_what_still_holds() {
    let facts = "The rounding bug came from summing floats. Customers in the euro zone get a separate template. \
        All of the totals are rounded down.\n";
    let sprint = |text: &str| format!("## Completed Sprint: Billing\n\n{text}");
    let old = sprint(&format!("We spent a long while talking it over with the team. {facts}"));
    assert_eq!(minify(&old, Role::Standalone).text, sprint(facts));
}

#[test]
fn an_open_idea_is_not_narration() {
    for body in [
        "- **Streaks** — reward the people who logged in on all of the days of a week.\n",
        "- Saved searches for all of the guests on the front page of the shop.\n",
        "- A page for all of the orders that failed on their way to the bank.\n",
        "Did the people who tried it come back to it?\n",
        "We thought that we could add a dark theme later.\n",
        "Someone in the room suggested a way to undo it.\n",
        "We added a flag for it, and it is still off.\n",
        &format!("### Ideas for the quarter after this one\n\n#### Small\n\n{STORY}\n"),
    ] {
        let text = format!("## Completed Sprint: A\n\n{body}");
        assert_eq!(smaller(&text), text);
    }
}

#[test]
fn the_clauses_around_a_fact_go_but_not_its_reason() {
    let sprint = |text: &str| format!("## Completed Sprint: A\n\n{text}\n");
    let wordy = "After a long debate, we chose Redis, and the whole team was glad of it.";
    assert_eq!(smaller(&sprint(wordy)), sprint("We chose Redis."));
    for text in ["We chose Redis, which was the faster of them by far.", "After the upgrade, it took 3 s."] {
        assert_eq!(smaller(&sprint(text)), sprint(text));
    }
}
