use serde_json::{Value, json};

use crate::chat::{Chat, source};
use crate::common::{Sandbox, outcome};
use crate::{audit_of, fixture};

fn payload(event: &str, transcript: &str) -> String {
    json!({"hook_event_name": event, "session_id": "one", "transcript_path": transcript, "source": "compact"})
        .to_string()
}

/// What the hook prints. It must exit 0 and leave standard error alone.
fn hook(sandbox: &Sandbox, flags: &[&str], payload: &str) -> String {
    let outcome = sandbox.pipe(&[&["hook", "context"], flags].concat(), payload);
    assert_eq!((outcome.status, &*outcome.stderr), (0, ""));
    outcome.stdout
}

#[test]
fn every_twentieth_call_tells_the_user_alone() {
    let sandbox = Sandbox::new();
    let path = Chat::new("Go.").read("/app/a.py", &source("a", 600)).edit("/app/a.py").later().save(&sandbox);
    // Opening a pipe that nobody writes to would never return.
    assert_eq!(sandbox.shell("mkfifo unread").status, 0);
    for call in 1..=40 {
        let event = if call % 3 == 0 { "PostToolUseFailure" } else { "PostToolUse" };
        let printed = hook(&sandbox, &[], &payload(event, if call % 20 == 0 { &path } else { "unread" }));
        if call % 20 == 0 {
            let reply: Value = serde_json::from_str(&printed).unwrap();
            assert_eq!(reply.as_object().unwrap().len(), 1);
            assert!(reply["systemMessage"].as_str().unwrap().contains("from stale reads"), "{reply}");
        } else {
            assert_eq!(printed, "");
        }
    }
}

#[test]
fn audit_learns_the_size_of_the_window_from_the_hook() {
    let sandbox = Sandbox::new();
    sandbox.write("one.jsonl", Chat::new("Go.").text());
    let window = || {
        let window = &audit_of(&sandbox, "one.jsonl")["window"];
        json!([window["size"], window["size_assumed"]])
    };
    assert_eq!(window(), json!([200_000, true]));
    let call = json!({"hook_event_name": "PostToolUse", "session_id": "one", "context_window": {"context_window_size": 1_000_000}});
    hook(&sandbox, &[], &call.to_string());
    assert_eq!(window(), json!([1_000_000, false]));
}

#[test]
fn a_reminder_blocks_once_and_only_if_it_can_remember() {
    let (sandbox, before) = (Sandbox::new(), payload("PreCompact", &fixture("claude")));
    let first: Value = serde_json::from_str(&hook(&sandbox, &["--remind"], &before)).unwrap();
    assert_eq!(first["decision"], "block");
    for flags in [&["--remind"][..], &["--remind"], &[]] {
        let line = hook(&sandbox, flags, &before);
        assert!(
            line.starts_with("Preserve: ")
                && line.contains("Never touch report.py")
                && line.contains(" Discard: ")
        );
    }
    let mut homeless = sandbox.command(&["hook", "context", "--remind"]);
    homeless.env_remove("HOME").env("TMPDIR", sandbox.write("a-file", ""));
    assert!(outcome(&mut homeless, &before).stdout.starts_with("Preserve: "));
}

#[test]
fn the_note_after_a_compaction_fits_the_client_with_constraints_first() {
    let sandbox = Sandbox::new();
    let remark = |chat: Chat, n| {
        chat.say("Noted.").user(format!("Customer {n} reported a slow page \u{1} on the 🛒 screen."))
    };
    let path = (0..400).fold(Chat::new("Never push."), remark).save(&sandbox);
    let reply: Value = serde_json::from_str(&hook(&sandbox, &[], &payload("SessionStart", &path))).unwrap();
    let note = reply["hookSpecificOutput"]["additionalContext"].as_str().unwrap();
    assert!((8_000..=9_000).contains(&note.encode_utf16().count()), "{note}");
    assert!(
        note.contains("Never push.") && note.contains("Customer 399") && note.contains("prints what was cut")
    );
    assert_eq!(hook(&sandbox, &[], &payload("SessionStart", &path).replace("compact", "startup")), "");
}

#[test]
fn bad_input_gets_silence() {
    let sandbox = Sandbox::new();
    let prose = sandbox.write("prose", "No transcript.\n");
    for input in [
        String::new(),
        "{".to_owned(),
        "[1]".to_owned(),
        r#"{"hook_event_name": 7}"#.to_owned(),
        payload("Stop", &fixture("claude")),
        payload("PreCompact", "missing.jsonl"),
        payload("SessionStart", prose.to_str().unwrap()),
        payload("PostToolUse", "").replace("one", "../../../../escaped"),
    ] {
        assert_eq!(hook(&sandbox, &[], &input), "", "{input}");
    }
    assert_eq!(std::fs::read_dir(&sandbox.home).unwrap().count(), 0);
}
