use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::chat::Chat;
use crate::common::Sandbox;
use crate::{fixture, note, run, section};

#[test]
fn the_note_quotes_each_fact_under_its_heading() {
    let sandbox = Sandbox::new();
    let setup = "git init -q -b topic && git -c user.name=a -c user.email=a@example.com commit -q --allow-empty -m Start && touch new.py";
    assert_eq!(sandbox.shell(setup).status, 0);
    let transcript = fs::read_to_string(fixture("claude"))
        .unwrap()
        .replace("/home/dev/shop", sandbox.work.to_str().unwrap());
    let note = sandbox.pipe(&["handoff", "-"], transcript).stdout;
    for (heading, quoted) in [
        ("Active state", "In progress, turn 12: Publish the ledger"),
        ("Active state", "Branch: `topic`"),
        ("Active state", " Start\n- Working tree: `?? new.py`"),
        ("Decisions made", "Constraint, turn 1: Never touch report.py, another team owns it."),
        ("Decisions made", "Decision, turn 12: We agreed on rounding down."),
        ("Files touched", "`balance.py`, turn 7"),
        ("Open questions", "No module named 'ledger_upload'"),
        ("Open questions", "Where does ledger_upload come from?"),
        ("Next actions", "- Publish the ledger (turn 12)\n- Resolve `python3 publish.py` (turn 16)"),
        ("Discarded as noise", "`git push` was refused, turn 13"),
        ("Discarded as noise", "`python-missing -m unittest -v` failed with status 127"),
        ("Proposed [LEARN] entries", "turn 12: No, run the suite with python3, not python."),
        ("Proposed [LEARN] entries", "failed at turn 2, and `python3 -m unittest -v` ran at turn 3"),
    ] {
        assert!(section(&note, heading).contains(quoted), "{heading} lacks {quoted}:\n{note}");
    }
    assert!(!note.contains("Fix half"), "a finished step:\n{note}");
}

#[test]
fn empty_sections_are_left_out_and_next_actions_stop_at_three() {
    let todos: Vec<_> = (1..=5).map(|n| json!({"content": format!("Step {n}"), "status": if n == 4 { "in_progress" } else { "pending" }})).collect();
    let sandbox = Sandbox::new();
    let chat = Chat::new("Fix it.").call("TodoWrite", json!({"todos": todos}), "Saved.", false);
    let note = run(&sandbox, &["handoff", &chat.save(&sandbox)]).stdout;
    let headings: Vec<&str> = note.lines().filter(|line| line.starts_with("## ")).collect();
    assert_eq!(headings, ["## Active state", "## Next actions"]);
    assert!(
        section(&note, "Next actions")
            .starts_with("- Step 4 (turn 1)\n- Step 1 (turn 1)\n- Step 2 (turn 1)\n\n")
    );
}

#[test]
fn a_refused_plan_is_quoted_and_nothing_is_to_be_done_until_the_user_says() {
    let refusal = "The user doesn't want to proceed with this tool use. STOP what you are doing.";
    let plan =
        |chat: Chat, text, result, failed| chat.call("ExitPlanMode", json!({"plan": text}), result, failed);
    let chat =
        plan(plan(Chat::new("Plan the move."), "Copy it.", "Approved.", false), "Drop it.", refusal, true);
    let note = note(&chat.text());
    assert!(
        note.contains("- Accepted plan, turn 1: Copy it.\n- Plan that the user refused, turn 2: Drop it.\n"),
        "{note}"
    );
    assert!(
        note.contains("## Next actions\n- Ask the user how to go on: the plan was refused (turn 2)\n\n"),
        "{note}"
    );

    let note = crate::note(&Chat::new("Go.").call("Bash", json!({"command": "make"}), refusal, true).text());
    assert!(note.contains("- `make` was refused, turn 1\n") && !note.contains("Finish"), "{note}");
}

#[test]
fn steps_that_the_active_task_never_touched_are_no_advice() {
    let todos = json!({"todos": [{"content": "Try it in a browser", "status": "pending"}]});
    let chat = Chat::new("Go.").call("TodoWrite", todos, "Saved.", false).say("Done.");
    let note = note(&chat.user("Now write a guide to the whole of the export.").say("Written.").text());
    assert!(note.contains("To do, turn 1: Try it") && !note.contains("Next actions"), "{note}");
}

#[test]
fn a_deleted_file_is_marked_until_it_is_made_again() {
    let patch = "apply_patch <<'END'\n*** Delete File: e\n*** Update File: f\n*** Move to: g\nEND";
    let chat = Chat::new("Go.")
        .edit("/app/old/a")
        .shell("rm -r old b && mv c d", "")
        .edit("/app/b")
        .shell(patch, "");
    assert_eq!(
        section(&note(&chat.text()), "Files touched").split("\n\n").next().unwrap(),
        "- `old/a` (deleted), turn 1\n- `old` (deleted), turn 2\n- `b`, turns 2, 3\n- `c` (deleted), turn 2\n- `d`, turn 2\n\
         - `e` (deleted), turn 4\n- `f` (deleted), turn 4\n- `g`, turn 4"
    );
}

#[test]
fn a_windows_path_is_one_file_in_every_spelling() {
    let chat = Chat::new("Go.")
        .shell("rm -r ui", "")
        .edit("c:/app/ui/a.ts")
        .edit(r"C:\app\ui\a.ts")
        .shell("touch /c/app/ui/a.ts", "");
    let note = note(&chat.text().replace(r#""/app""#, r#""C:\\app""#));
    assert!(note.contains("## Files touched\n- `ui/a.ts`, turns 2, 3, 4\n\n"), "{note}");
}

#[test]
fn a_conversation_that_was_written_again_on_resuming_keeps_its_files() {
    let write = |name: &str| {
        let call = json!({"type": "tool_use", "id": name, "name": "Write", "input": {"file_path": name}});
        json!({"type": "assistant", "timestamp": name, "message": {"id": "one", "content": [call]}})
    };
    let written = |chat: Chat, name| {
        chat.record(write(name)).user(json!([{"type": "tool_result", "tool_use_id": name}]))
    };
    let mut chat = written(written(Chat::new("Make two files."), "a.py"), "b.py");
    chat.parent = json!(null);
    let note = note(&written(chat.user("Make two files."), "b.py").say("Both are there.").text());
    assert!(note.contains("- Task, turn 1: Make two files.\n- Last reply, turn 2: Both"), "{note}");
    assert!(note.contains("- `a.py`, turn 1\n- `b.py`, turn 1\n"), "{note}");
}

#[test]
fn a_transcript_that_begins_with_a_summary_still_has_its_last_reply() {
    let summary = "This session is being continued from a previous conversation. Tests must pass.";
    let note = note(&Chat::new(summary).say("All is in.").text());
    assert!(
        note.contains(&format!(
            "- Last reply, turn 1: All is in.\n- Summary of earlier turns, turn 1: {summary}"
        )),
        "{note}"
    );
    assert!(!note.contains("Constraint"), "{note}");
}

#[test]
fn a_gemini_session_may_be_one_document() {
    let reply = "The timer is now a clock, and all its callers know.\n".repeat(400);
    let messages = json!([{"id": "1", "type": "user", "content": "Rename it."}, {"id": "2", "type": "gemini", "content": reply}]);
    let session = json!({"sessionId": "s", "projectHash": "p", "messages": messages});
    let pretty = format!("{session:#}");
    let line = 1 + pretty.lines().position(|line| line.contains("The timer")).unwrap();
    for (text, line) in [
        (session.to_string(), 1),
        (format!("\u{feff}{}\r\n", pretty.replace('\n', "\r\n")), line),
        (pretty, line),
    ] {
        let note = note(&text);
        assert!(
            note.contains("Task, turn 1: Rename it.") && note.contains(&format!("whole at line {line} of")),
            "{note}"
        );
    }
}

#[test]
fn an_earlier_note_is_cited_and_not_believed() {
    let sandbox = Sandbox::new();
    let old = run(&sandbox, &["handoff", &fixture("claude")]).stdout;
    let unended = old.trim_end().rsplit_once('\n').unwrap().0;
    let injected = json!({"type": "attachment", "attachment": {}, "rendered": [{"content": old}]});
    for chat in [
        Chat::new(&format!("Here is the note.\n{old}\nNever push.")),
        Chat::new(&format!("{unended}\nNever push.")),
        Chat::new("Never push.").say(&old),
        Chat::new("Never push.").shell("squeeze handoff", &old),
        Chat::new("Never push.").record(injected),
    ] {
        let note = run(&sandbox, &["handoff", &chat.save(&sandbox)]).stdout;
        assert!(note.contains("Earlier hand-off note, turn 1: see line "), "{note}");
        assert!(note.contains("Constraint, turn 1: Never push.") && !note.contains("report.py"), "{note}");
    }
}

#[test]
fn a_saved_note_is_private_ignored_and_never_overwritten() {
    let (sandbox, transcript) = (Sandbox::new(), fixture("claude"));
    assert_eq!(sandbox.shell("git init -q").status, 0);
    let save = |args: &[&str]| {
        let printed = run(&sandbox, &[&["handoff"], args].concat()).stdout;
        let (path, counts) = printed.split_once('\n').unwrap();
        assert!(counts.contains("Files touched: 1, Open questions: 2"), "{counts}");
        assert_eq!(fs::metadata(sandbox.work.join(path)).unwrap().permissions().mode() & 0o777, 0o600);
        assert!(fs::read_to_string(sandbox.work.join(path)).unwrap().starts_with("# Hand-off note\n"));
        let (date, rest) = path.strip_prefix("quality_reports/session_logs/").unwrap().split_at(10);
        assert_eq!(date.replace(|c: char| c.is_ascii_digit(), "0"), "0000-00-00");
        rest.to_owned()
    };
    assert_eq!(save(&[&transcript, "--save", "tax rates"]), "_compression_tax-rates.md");
    assert_eq!(save(&["--save", "../../tax/rates", &transcript]), "_compression_tax-rates-2.md");
    assert_eq!(save(&["--save", &transcript]), "_compression_session.md");
    assert_eq!(sandbox.shell("git status --porcelain").stdout, "");

    let rules = sandbox.write("quality_reports/session_logs/.gitignore", "mine.log");
    save(&[&transcript, "--save"]);
    assert_eq!(fs::read_to_string(rules).unwrap(), "mine.log\n*_compression_*.md\n");
}

#[test]
fn a_note_keeps_to_its_ceiling_and_drops_the_oldest_first() {
    let details = "The handler reads the row again and then writes it back.\n".repeat(20);
    let round = |chat: Chat, n| {
        chat.user(format!("Make page {n} of the shop load faster for guests."))
            .say(&format!("Page {n} is fast.\n{details}End of {n}."))
    };
    let sandbox = Sandbox::new();
    let path = (0..300).fold(Chat::new("Never push.").say("Noted."), round).save(&sandbox);
    let note = run(&sandbox, &["handoff", &path]).stdout;
    assert!((2_700..=3_000).contains(&squeeze::estimate_tokens(note.as_bytes())), "{note}");
    for kept in
        ["Never push.", "Make page 280 ", &format!("{}End of 299.", details.replace('\n', "\n  ")), &path]
    {
        assert!(note.contains(kept), "{kept}:\n{note}");
    }
    assert!(!note.contains("Make page 3 "), "{note}");
    assert!(run(&sandbox, &["handoff", "--budget", "100000", &path]).stdout.contains("End of 3."));
}

#[test]
fn the_state_of_another_repository_is_not_reported() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.shell("git init -q -b unrelated").status, 0);
    let note =
        sandbox.pipe(&["handoff", "-"], Chat::new("Go.").text().replace("/app", "/no/such/folder")).stdout;
    assert!(note.contains("Go.") && !note.contains("unrelated"), "{note}");
}
