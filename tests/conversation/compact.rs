use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};
use squeeze::estimate_tokens;

use crate::chat::{Chat, passing, source};
use crate::common::Sandbox;
use crate::{audit_of, fixture, recall, run, section};

const LAYERS: [&str; 3] = ["micro", "auto", "full"];

#[test]
fn every_layer_keeps_the_users_words_and_open_errors_under_any_budget() {
    let sandbox = Sandbox::new();
    for name in ["claude", "codex", "gemini"] {
        for (layer, budget) in LAYERS.into_iter().flat_map(|layer| [(layer, "1000000"), (layer, "1")]) {
            let text =
                run(&sandbox, &["compact", "--layer", layer, "--budget", budget, &fixture(name)]).stdout;
            assert!(
                text.starts_with("## Constraints\n- Turn 1: Never touch report.py, another team owns it.\n"),
                "{text}"
            );
            for kept in [
                "Amounts stay whole cents.",
                "We agreed on rounding down.",
                "The half test is red.",
                "The staging box belongs to Mo. Now publish it.",
                "ModuleNotFoundError: No module named 'ledger_upload'",
            ] {
                assert!(text.contains(kept), "{name} {layer} {budget} lacks {kept}:\n{text}");
            }
        }
    }
}

#[test]
fn layers_have_their_sections_and_end_on_the_current_step() {
    let sandbox = Sandbox::new();
    for (args, headings) in [
        (&["--layer", "micro"][..], &["Constraints", "Decisions Made", "Conversation", "Current Task"][..]),
        (&[], &["Constraints", "What We Know", "Decisions Made", "Current Task"]),
        (&["--layer", "full"], &["Constraints", "State", "Intent"]),
    ] {
        let outcome = run(&sandbox, &[&["compact", &fixture("claude")], args].concat());
        let found: Vec<&str> = outcome.stdout.lines().filter_map(|line| line.strip_prefix("## ")).collect();
        assert_eq!(found, headings);
        let mut end = outcome.stdout.lines().rev();
        assert!(recall(&sandbox, end.next().unwrap()).contains("Sure! Let me plan the work first."));
        assert_eq!(end.next(), Some("- In progress, turn 12: Publish the ledger"));
        let starts: Vec<_> = outcome.stderr.lines().map(|line| line.split(':').next().unwrap()).collect();
        assert_eq!(starts, ["Before", "Preserved", "Dropped"]);
    }
}

#[test]
fn words_that_the_user_gave_in_other_ways_are_kept() {
    let refusal = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\nThat table is shared.";
    let queued = json!({"type": "queued_command", "commandMode": "prompt", "prompt": "Ship on Friday."});
    let chat = Chat::new("<system-reminder>Never mention this.</system-reminder>Pick a store.")
        .read("/app/a.py", &source("a", 100))
        .say("Shall I drop the cache?")
        .user("Yes")
        .call("AskUserQuestion", json!({}), "User has answered: \"Which store?\"=\"Redis\"", false)
        .call("Bash", json!({"command": "drop-table"}), refusal, true)
        .record(json!({"type": "attachment", "attachment": queued}))
        .user("<command-message>fix</command-message>\n<command-name>/fix</command-name>\n<command-args>Spare the tests.</command-args>")
        .say("Done.")
        .user("Now write the notes for the release.");
    let sandbox = Sandbox::new();
    let text = run(&sandbox, &["compact", "--layer", "full", "--budget", "1", &chat.save(&sandbox)]).stdout;
    for kept in [
        "Yes [in answer to: Shall I drop the cache?]",
        "\"Redis\"",
        "That table is shared.",
        "Ship on Friday.",
        "Spare the tests.",
    ] {
        assert!(text.contains(kept), "{kept}:\n{text}");
    }
    assert!(!text.contains("Never mention") && !text.contains("<command"), "{text}");
}

#[test]
fn micro_keeps_protected_results_whole_and_each_cut_can_be_undone() {
    let (old, new, log) = (source("old", 100), source("new", 100), passing("a", 200));
    let chat = Chat::new("Go.")
        .read("/app/a.py", &old)
        .edit("/app/a.py")
        .read("/app/a.py", &new)
        .shell("cargo test", &log);
    let (sandbox, chat) = (Sandbox::new(), chat.later());
    let text = run(&sandbox, &["compact", "--layer", "micro", &chat.save(&sandbox)]).stdout;
    assert!(text.contains(&new) && !text.contains("old_1") && !text.contains("case_100"), "{text}");
    assert!(text.contains("test result: ok. 200 passed"));
    let markers: Vec<&str> = text.lines().filter(|line| line.contains("squeeze show")).collect();
    assert_eq!([recall(&sandbox, markers[0]), recall(&sandbox, markers[1])], [old, log]);

    let unsaved = run(&sandbox, &["compact", "--layer", "micro", "--no-save", &chat.save(&sandbox)]).stdout;
    assert!(!unsaved.contains("squeeze show"), "{unsaved}");
    assert!(
        unsaved.contains("edited at turn 2; line 3 of the transcript]")
            && unsaved.contains("line 9 of the transcript]")
    );
}

#[test]
fn micro_keeps_less_tool_output_as_the_conversation_grows() {
    let sandbox = Sandbox::new();
    for (turns, percent) in [(12, 70), (30, 30), (60, 15)] {
        let page = |chat: Chat, page| {
            chat.call("WebFetch", json!({"url": page}), source(&format!("p{page}"), 50), false)
        };
        let path = (0..turns).fold(Chat::new("Go."), page).later().save(&sandbox);
        let text = run(&sandbox, &["compact", "--layer", "micro", &path]).stdout;
        let kept = text.lines().filter(|line| line.starts_with("def ")).count() * 100 / (50 * turns);
        assert!((percent - 6..=percent).contains(&kept), "{kept}% kept of {turns} turns");
    }
}

#[test]
fn a_budget_holds_and_spares_an_old_finding_before_newer_repeats() {
    let report = format!("The leak is in the pool.\n{}", source("finding", 20));
    let mut chat = Chat::new("Go.").call("Agent", json!({"description": "Find the leak"}), report, false);
    for run in 0..15 {
        chat = chat.shell(&format!("./dump {run}"), &source("same", 20));
    }
    let sandbox = Sandbox::new();
    let path = chat.later().save(&sandbox);
    for (layer, budget) in LAYERS.into_iter().flat_map(|layer| [(layer, 150), (layer, 400), (layer, 900)]) {
        let outcome = run(&sandbox, &["compact", "--layer", layer, "--budget", &budget.to_string(), &path]);
        assert!(estimate_tokens(&outcome.bytes) <= budget, "{layer} {budget}:\n{}", outcome.stdout);
        assert!(!outcome.stderr.contains("over the budget"));
    }
    let text = run(&sandbox, &["compact", "--layer", "micro", "--budget", "900", &path]).stdout;
    assert!(section(&text, "Conversation").contains("The leak is in the pool."), "{text}");
    assert!(run(&sandbox, &["compact", "--budget", "1", &path]).stderr.contains("over the budget of 1"));
}

#[test]
fn a_copy_differs_only_in_the_text_of_results() {
    let sandbox = Sandbox::new();
    let captured = fs::read_to_string(fixture("claude")).unwrap();
    assert!(captured.contains("\"thinking\""));
    let original =
        format!("{captured}{{ \"type\" : \"new-kind\", \"n\": 1.50 }}\r\n{{\"type\":\"user\",\"mess");
    let source = sandbox.write(".claude/projects/-app/one.jsonl", &original);
    let outcome = run(&sandbox, &["compact", "--copy", source.to_str().unwrap()]);
    let id = outcome.stdout.trim_end().rsplit_once("claude --resume ").unwrap().1;
    let path = source.with_file_name(format!("{id}.jsonl"));
    assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(fs::read_to_string(&source).unwrap(), original);
    assert_eq!(fs::read_dir(source.parent().unwrap()).unwrap().count(), 2);

    let copy = fs::read_to_string(path).unwrap();
    assert_eq!(copy.split('\n').count(), original.split('\n').count());
    let changed: Vec<_> =
        original.split('\n').zip(copy.split('\n')).filter(|(old, new)| old != new).collect();
    assert_eq!(changed.len(), 5);
    for (old, new) in changed {
        let [mut old, mut new] = [old, new].map(|line| serde_json::from_str::<Value>(line).unwrap());
        let [was, is] = [&mut old, &mut new].map(|record| record["message"]["content"][0]["content"].take());
        assert_eq!(old, new);
        let [was, is] = [&was, &is].map(|text| text.as_str().unwrap());
        assert!(is.len() < was.len() && was.ends_with(&recall(&sandbox, is)), "{is}");
        assert_eq!(was.starts_with("Exit code 1\n"), is.starts_with("Exit code 1\n"));
    }
}

#[test]
fn a_copy_that_cannot_be_made_says_why_and_leaves_nothing() {
    let sandbox = Sandbox::new();
    let [claude, codex] =
        ["claude", "codex"].map(|name| sandbox.write(name, fs::read(fixture(name)).unwrap()));
    for (script, cause) in [
        (format!("squeeze compact --copy {}", codex.display()), "needs a transcript of Claude Code"),
        (format!("squeeze compact --copy --layer full {}", claude.display()), "only with --layer micro"),
        ("cat claude | squeeze compact --copy -".to_owned(), "needs the transcript as a file"),
        ("trap '' XFSZ; ulimit -f 8; squeeze compact --copy claude".to_owned(), "cannot write"),
    ] {
        let outcome = sandbox.shell(&script);
        assert!(outcome.status == 2 && outcome.stderr.contains(cause), "{outcome:?}");
    }
    assert_eq!(fs::read_dir(&sandbox.work).unwrap().count(), 2);
}

#[test]
fn micro_prints_a_conversation_whole_if_that_is_shorter() {
    let sandbox = Sandbox::new();
    let chat = Chat::new("Fix a.py. Never touch b.py.").say("It is fixed.").save(&sandbox);
    let outcome = run(&sandbox, &["compact", "--layer", "micro", &chat]);
    assert_eq!(
        outcome.stdout,
        "User, turn 1: Fix a.py. Never touch b.py.\nAssistant, turn 1: It is fixed.\n"
    );
    assert!(outcome.stderr.contains(" 0% smaller") && outcome.stderr.contains("Dropped: nothing."));
}

#[test]
fn no_layer_is_larger_than_the_context_and_a_lost_rule_comes_back() {
    let brief: String =
        (0..60).map(|n| format!("\n## Page {n}\n\nThis page must load in {n} ms.\n")).collect();
    let remark = |chat: Chat, n| chat.say("Noted.").user(format!("Customer {n} reported a slow page."));
    let chat = (0..200)
        .fold(Chat::new(&format!("Never push. Build this:\n{brief}")), remark)
        .record(json!({"type": "system", "subtype": "compact_boundary"}))
        .record(json!({"type": "user", "isCompactSummary": true, "message": {"content": "The pages are built. ".repeat(60)}}))
        .user("Always squash the commits of a branch.");
    let sandbox = Sandbox::new();
    let path = chat.save(&sandbox);
    let live = audit_of(&sandbox, &path)["window"]["used"].as_u64().unwrap();
    for layer in LAYERS {
        let text = run(&sandbox, &["compact", "--layer", layer, &path]).stdout;
        assert!(estimate_tokens(text.as_bytes()) as u64 <= live, "{layer}:\n{text}");
        assert!(
            text.contains("Never push.") && text.contains("Always squash") && !text.contains("must load"),
            "{text}"
        );
    }
}
