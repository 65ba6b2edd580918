use serde_json::{Value, json};

use crate::chat::{Chat, passing, source};
use crate::common::Sandbox;
use crate::{audit_of, column, fixture, run};

fn audit(chat: &Chat) -> Value {
    let sandbox = Sandbox::new();
    audit_of(&sandbox, &chat.save(&sandbox))
}

/// Each item of waste as "kind turn", in order of turns.
fn waste(audit: &Value) -> Vec<String> {
    let mut items = audit["waste"].as_array().unwrap().clone();
    items.sort_by_key(|item| (item["turn"].as_u64(), item["kind"].to_string()));
    items.iter().map(|item| format!("{} {}", item["kind"].as_str().unwrap(), item["turn"])).collect()
}

#[test]
fn each_client_reads_into_the_same_facts() {
    for (name, turns, calls, failed, loop_turns) in
        [("claude", 18, 18, 6, [14, 15, 16]), ("codex", 11, 9, 5, [8, 9, 10]), ("gemini", 9, 7, 4, [6, 7, 8])]
    {
        let audit = audit_of(&Sandbox::new(), &fixture(name));
        assert_eq!(audit["client"], name);
        let counts =
            ["user_prompts", "turns", "tool_calls", "failed_calls"].map(|field| audit[field].clone());
        assert_eq!(json!(counts), json!([2, turns, calls, failed]), "{name}");
        assert_eq!(audit["output_tokens"], 50 * turns, "{name}");
        assert_eq!(audit["reads"]["stale"], 1, "{name}");
        assert_eq!(column(&audit["loops"], "turns"), json!([loop_turns]), "{name}");
        assert_eq!(column(&audit["unresolved"], "text"), json!(["python3 publish.py"]), "{name}");
        assert_eq!(audit["files_changed"], json!(["balance.py"]), "{name}");
        assert_eq!(
            audit["constraints"][0],
            json!({"turn": 1, "text": "Never touch report.py, another team owns it."})
        );
        assert_eq!(column(&audit["decisions"], "text"), json!(["We agreed on rounding down."]), "{name}");
    }
}

#[test]
fn waste_is_counted_once_and_ranked() {
    let audit = audit_of(&Sandbox::new(), &fixture("claude"));
    let expected = [
        "chatter 1",
        "shell_output 3",
        "stale_read 4",
        "superseded_read 4",
        "repeated_search 5",
        "shell_output 8",
        "chatter 11",
    ];
    assert_eq!(waste(&audit), expected);
    assert_eq!(audit["reads"], json!({"stale": 1, "superseded": 1, "fresh": 2}));
    let tokens = |list: &str| -> Vec<u64> { serde_json::from_value(column(&audit[list], "tokens")).unwrap() };
    assert_eq!(audit["recoverable_tokens"], tokens("waste").iter().sum::<u64>());
    assert_eq!(audit["recoverable_tokens"], tokens("actions").iter().sum::<u64>());
    assert!(tokens("actions").iter().rev().is_sorted());
}

#[test]
fn counts_start_at_the_last_compaction_and_facts_do_not() {
    for (name, in_context, in_all) in [("claude-compacted", 1, 3), ("codex-compacted", 3, 5)] {
        let audit = audit_of(&Sandbox::new(), &fixture(name));
        assert_eq!(audit["tool_calls"], in_context);
        assert_eq!(
            audit["history"],
            json!({"compactions": 1, "tool_calls": in_all, "tool_calls_on_live_branch": in_all})
        );
        assert_eq!(audit["constraints"][1]["text"], "Amounts stay whole cents.");
        assert_eq!(audit["unresolved"][0]["text"], "python3 publish.py");
        assert_eq!(audit["files_changed"], json!(["balance.py"]));
    }
}

#[test]
fn a_rewound_branch_is_not_part_of_the_conversation() {
    let start = Chat::new("Fix the parser.").say("Done.");
    let fork = start.parent.clone();
    let mut chat = start.user("Never use regex.").edit("/app/old.py");
    chat.parent = fork;
    let audit = audit(&chat.user("Fix the lexer.").edit("/app/new.py"));
    assert_eq!((&audit["tool_calls"], &audit["history"]["tool_calls"]), (&json!(1), &json!(2)));
    assert_eq!((&audit["constraints"], &audit["files_changed"]), (&json!([]), &json!(["new.py"])));

    let sandbox = Sandbox::new();
    let with_line = |name: &str, line: Value| {
        let text = std::fs::read_to_string(fixture(name)).unwrap();
        audit_of(&sandbox, sandbox.write("t.jsonl", format!("{text}{line}\n")).to_str().unwrap())
    };
    let codex = with_line(
        "codex",
        json!({"type": "event_msg", "payload": {"type": "thread_rolled_back", "num_turns": 1}}),
    );
    let gemini = std::fs::read_to_string(fixture("gemini")).unwrap();
    let prompt: Value =
        serde_json::from_str(gemini.lines().find(|line| line.contains("We agreed")).unwrap()).unwrap();
    for (audit, calls) in [(codex, 6), (with_line("gemini", json!({"$rewindTo": prompt["id"]})), 4)] {
        assert_eq!(
            (&audit["tool_calls"], &audit["decisions"], &audit["unresolved"]),
            (&json!(calls), &json!([]), &json!([]))
        );
    }
}

#[test]
fn a_read_is_superseded_only_by_one_that_shows_as_much() {
    let (whole, part) = (source("a", 100), source("a", 40));
    let reread = |first: (&str, &str), second: (&str, &str)| {
        waste(&audit(&Chat::new("Go.").shell(first.0, first.1).shell(second.0, second.1).later()))
    };
    assert_eq!(reread(("sed -n 1,40p a.py", &part), ("cat ./a.py", &whole)), ["superseded_read 1"]);
    assert_eq!(reread(("cat a.py", &whole), ("head -40 a.py", &part)), [""; 0]);
    assert_eq!(reread(("sed -n 1,40p a.py", &part), ("sed -n 41,80p a.py", &part)), [""; 0]);
    assert_eq!(reread(("cat a.py", &whole), ("cat a.py", "File unchanged since last read.")), [""; 0]);
    assert_eq!(reread(("cat a.py b.py", &whole), ("sed -i s/a/b/ a.py", "")), [""; 0]);
    assert_eq!(reread(("cat a.py", &whole), ("cd lib && sed -i s/a/b/ ../a.py", "")), ["stale_read 1"]);
}

#[test]
fn protected_results_are_counted_but_not_recoverable() {
    let text = source("a", 100);
    let stale = |chat: Chat| {
        let audit = audit(&chat);
        assert_eq!(audit["reads"]["stale"], 1);
        audit["recoverable_tokens"].as_u64().unwrap()
    };
    let edited = |prompt: &str, text: &str| Chat::new(prompt).read("/app/a.py", text).edit("/app/a.py");
    assert!(stale(edited("Fix the bug in a.py.", &text).later()) > 1_000);
    assert_eq!(stale(edited("Fix the bug in a.py.", &text)), 0, "in the last four messages");
    assert_eq!(stale(edited("Fix the bug in a.py.", &source("a", 5)).later()), 0, "small");
    assert_eq!(stale(edited("I am reviewing a.py, fix what I flag.", &text).later()), 0, "under review");
    assert!(stale(edited("I am reviewing data.py, fix what I flag.", &text).later()) > 1_000);
    assert!(
        stale(edited("Fix the bug in a.py.", &text).say("Fixed.").user("Thanks.")) > 1_000,
        "the fifth last"
    );
}

#[test]
fn a_search_repeats_only_if_nothing_can_have_changed() {
    let (found, other) = (source("a", 40), source("b", 40));
    let twice = |between: fn(Chat) -> Chat, second: &str| {
        waste(&audit(&between(Chat::new("Go.").shell("rg def", &found)).shell("rg def", second).later()))
    };
    assert_eq!(twice(|chat| chat, &found), ["repeated_search 1"]);
    assert_eq!(twice(|chat| chat.edit("/app/b.py"), &found), ["repeated_search 1"]);
    assert_eq!(twice(|chat| chat.edit("/app/b.py"), &other), [""; 0]);
}

#[test]
fn the_last_of_a_repeated_failure_stays() {
    let error = |took: &str| format!("{}failed in {took}s\n", source("trace", 30));
    let chat =
        Chat::new("Go.").fail("make", &error("0.1")).fail("make", &error("0.25")).fail("make", &error("3"));
    let audit = audit(&chat.later());
    assert_eq!(waste(&audit), ["repeated_failure 1", "repeated_failure 2"]);
    assert_eq!(column(&audit["loops"], "turns"), json!([[1, 2, 3]]));

    let progress = Chat::new("Go.").fail("make", "3 errors").fail("make", "2 errors").fail("make", "1 error");
    assert_eq!(self::audit(&progress)["loops"], json!([]));
}

#[test]
fn a_failure_is_resolved_by_a_success_that_covers_it() {
    let open = |failed: &str, then: &str, output: &str| {
        audit(&Chat::new("Go.").fail(failed, "error").shell(then, output))["unresolved"]
            .as_array()
            .unwrap()
            .len()
    };
    assert_eq!(open("cargo test parser", "cargo fmt && cargo test -q 2>&1", "ok"), 0);
    assert_eq!(open("./migrate", "DB=local ./migrate", "ok"), 0);
    assert_eq!(open("npm install", "npm install --legacy-peer-deps", "ok"), 0);
    assert_eq!(open("cargo test", "cargo test parser", "ok"), 1);
    assert_eq!(open("cargo test", "cargo test --no-run", "ok"), 1);
    assert_eq!(open("cd a && make", "cd b && make", "ok"), 1);
    for hidden in ["pytest | tail -1", "pytest || true", "pytest; echo done", "pytest > log; tail -1 log"] {
        assert_eq!(open("pytest", hidden, "=== 2 failed, 9 passed in 0.1s ==="), 1, "{hidden}");
        assert_eq!(open("pytest", hidden, "FAILED a.py::test_a"), 1, "{hidden}");
        assert_eq!(open("pytest", hidden, "0 failed, 11 passed"), 0, "{hidden}");
    }
    assert_eq!(open("pytest", "pytest && git diff | head", "+a.c: error: quoted"), 0);
    assert_eq!(open("pytest", "pytest && cat old.log", "FAILED a.py::test_a"), 0);
    assert_eq!(open("cargo test", "cargo test | tail", "test result: FAILED. 1 failed"), 1);
    assert_eq!(open("make", "make", "Command running in background with ID: b1"), 1);
}

#[test]
fn the_window_warns_at_three_levels() {
    let (sandbox, path) = (Sandbox::new(), fixture("claude"));
    let used = audit_of(&sandbox, &path)["window"]["used"].as_u64().unwrap();
    for (percent, warning) in [(69, None), (70, Some(70)), (86, Some(85)), (95, Some(95)), (140, Some(95))] {
        let report = run(&sandbox, &["audit", "--window", &(used * 100 / percent).to_string(), &path]).stdout;
        assert!(report.starts_with("Context █") && report.contains(&format!(" {percent}%, ")), "{report}");
        let line = report.lines().find(|line| line.starts_with("Warning"));
        assert_eq!(line.is_some(), warning.is_some());
        assert!(
            line.zip(warning).is_none_or(|(line, level)| line.contains(&format!("{level}%"))),
            "{report}"
        );
    }
}

#[test]
fn a_report_is_as_long_as_it_is_worth() {
    let sandbox = Sandbox::new();
    let lean =
        Chat::new("Fix it.").say("Let me look.").read("/app/a.py", &source("a", 300)).later().save(&sandbox);
    assert_eq!(run(&sandbox, &["audit", &lean]).stdout, "Context is healthy, no compression needed.\n");
    assert_eq!(run(&sandbox, &["audit", "--brief", &fixture("claude")]).stdout, "");

    let noisy =
        Chat::new("Fix it. Never push.").shell("cargo test", &passing("a", 1_000)).later().save(&sandbox);
    let brief = run(&sandbox, &["audit", "--brief", &noisy]).stdout;
    assert!(brief.lines().count() == 1 && brief.contains("shell output"), "{brief}");
    let report = run(&sandbox, &["audit", &noisy]).stdout;
    let last = report.lines().last().unwrap();
    assert!(last.starts_with("/compact Preserve: ") && last.contains("\"Never push.\""), "{report}");
    assert!(
        last.ends_with("Discard: shell output other than errors and summaries (cargo test)."),
        "{report}"
    );
}

#[test]
fn an_input_that_a_later_call_replaced_is_waste() {
    let write = |chat: Chat, path: &str, name: &str, failed| {
        chat.call("Write", json!({"file_path": path, "content": source(name, 50)}), "Done.", failed)
    };
    let plan = |chat: Chat, name| {
        chat.call("ExitPlanMode", json!({"plan": source(name, 50)}), "The user doesn't want to", true)
    };
    let chat = write(plan(plan(Chat::new("Go."), "first"), "second"), "/app/a.py", "old", false);
    let chat = write(write(chat, "/app/a.py", "new", false), "/app/a.py", "lost", true).edit("/app/a.py");
    let chat = write(chat, "/app/b.py", "other", false).later();
    assert_eq!(waste(&audit(&chat)), ["replaced_input 1", "replaced_input 3"]);

    let micro = Sandbox::new().pipe(&["compact", "--layer", "micro", "-"], chat.text()).stdout;
    assert!(micro.contains("`a.py` [... input replaced at turn 4; line 6 of the transcript]"), "{micro}");
    assert!(!micro.contains("first_1") && micro.contains("second_1") && micro.contains("new_1"), "{micro}");
}

#[test]
fn the_newest_rules_get_the_room_in_the_preserve_line() {
    let rule = |chat: Chat, n| chat.say("Noted.").user(format!("Never touch table {n}."));
    let audit = audit(&(0..200).fold(Chat::new("Go."), rule));
    let line = audit["compact_instructions"].as_str().unwrap();
    assert!(line.contains("table 198.\"; \"Never touch table 199.") && !line.contains("table 1."), "{line}");
}
