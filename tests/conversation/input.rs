use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::chat::{Chat, source};
use crate::common::{Sandbox, outcome};
use crate::{audit_of, fixture, promises, run};

#[test]
fn a_file_that_is_no_transcript_is_an_error_that_says_so() {
    let sandbox = Sandbox::new();
    for contents in [&b""[..], b"# Notes\n", b"{\"level\":\"info\",\"type\":\"user\"}\n", b"\xff\xfe{\0\"\0"]
    {
        sandbox.write("other", contents);
        for command in ["audit", "compact", "handoff"] {
            let outcome = sandbox.run(&[command, "other"]);
            assert_eq!((outcome.status, &*outcome.stdout, outcome.stderr.lines().count()), (2, "", 1));
            assert!(outcome.stderr.starts_with("squeeze: other: not a transcript"), "{}", outcome.stderr);
        }
    }
    assert!(sandbox.run(&["audit", "."]).stderr.contains("directory"));
}

#[test]
fn a_broken_line_costs_only_its_own_record() {
    let sandbox = Sandbox::new();
    let text = fs::read_to_string(fixture("claude")).unwrap();
    let broken = text.lines().position(|line| line.contains("The division gives a float.")).unwrap() + 1;
    let damaged = text.replacen("The division gives a float.\"", "", 1) + "{\"type\":\"user\",\"mess";
    let outcome = sandbox.pipe(&["audit", "--json", "-"], &damaged);
    let warnings = format!(
        "squeeze: -: skipped line {broken}: it is not a JSON record\nsqueeze: -: skipped line {}: it is cut off\n",
        damaged.lines().count()
    );
    assert_eq!((outcome.status, outcome.stderr), (0, warnings));
    let audit: Value = serde_json::from_str(&outcome.stdout).unwrap();
    assert_eq!((&audit["tool_calls"], &audit["user_prompts"]), (&json!(18), &json!(2)));
}

#[test]
fn unknown_records_line_ends_and_the_encoding_change_nothing() {
    let sandbox = Sandbox::new();
    for name in ["claude", "codex", "gemini"] {
        let text = fs::read_to_string(fixture(name)).unwrap();
        let odd = text.replace('\n', "\r\n\r\n{\"type\":\"new-kind\",\"message\":7,\"payload\":[]}\n");
        let marked = format!("\u{feff}{odd}");
        let wide = |order: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(order).collect::<Vec<_>>();
        for bytes in [marked.clone().into_bytes(), wide(u16::to_le_bytes), wide(u16::to_be_bytes)] {
            sandbox.write("odd", bytes);
            assert_eq!(audit_of(&sandbox, "odd"), audit_of(&sandbox, &fixture(name)));
        }
    }
}

#[test]
fn a_line_over_the_limit_is_skipped() {
    let sandbox = Sandbox::new();
    let path = Chat::new("Never push.").say(&"x".repeat(24 << 20)).edit("/app/a.py").save(&sandbox);
    let outcome = run(&sandbox, &["handoff", &path]);
    assert!(outcome.stderr.ends_with("skipped line 2: it is longer than 24 MiB\n"));
    assert!(outcome.stdout.contains("Never push.") && outcome.stdout.contains("a.py"));
}

#[test]
fn no_text_of_a_transcript_can_drive_the_terminal() {
    let codes = "\x1b]0;title\x07\x1b[2J\r\u{9b}31m\u{202e}";
    let (path, command) = (format!("/app/{codes}.py"), format!("make {codes}"));
    let chat = Chat::new(&format!("Never {codes} push.")).read(&path, &source("a", 600)).edit(&path);
    let chat = (0..3)
        .fold(chat, |chat, _| chat.fail(&command, codes))
        .call(codes, json!({}), codes, false)
        .say(codes);
    let sandbox = Sandbox::new();
    let path = chat.save(&sandbox);
    for args in [
        &["audit"][..],
        &["audit", "--json"],
        &["compact"],
        &["compact", "--layer", "micro"],
        &["handoff"],
        &["handoff", "--json"],
    ] {
        let outcome = run(&sandbox, &[args, &[&path]].concat());
        assert!(outcome.stdout.contains("Never"));
        let printed = outcome.stdout + &outcome.stderr;
        assert!(
            !printed.contains(|c: char| c.is_control() && c != '\n' && c != '\t' || c == '\u{202e}'),
            "{args:?}"
        );
    }
}

#[test]
fn without_an_argument_it_takes_this_conversation_or_the_projects_newest() {
    let sandbox = Sandbox::new();
    let project = sandbox.work.to_str().unwrap();
    let client = |command: &mut std::process::Command| {
        let outcome = outcome(command, "");
        serde_json::from_str::<Value>(&outcome.stdout)
            .map_or(outcome.stderr, |audit| audit["client"].to_string())
    };
    let audit = || sandbox.command(&["audit", "--json"]);
    assert!(client(&mut audit()).contains("no conversation of Claude Code, Codex or Gemini CLI was found"));

    let folder = project.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    sandbox.write(sandbox.home.join(".gemini/tmp/other-name/.project_root"), project);
    let places = [
        ("claude", format!(".claude/projects/{folder}/one.jsonl"), project, "claude"),
        ("codex", ".codex/sessions/2026/01/02/rollout-a.jsonl".to_owned(), project, "codex"),
        ("gemini", ".gemini/tmp/other-name/chats/session-a.jsonl".to_owned(), project, "gemini"),
        ("codex", ".codex/sessions/2026/01/03/rollout-b.jsonl".to_owned(), "/elsewhere", "gemini"),
        ("claude", ".claude/projects/-elsewhere/two.jsonl".to_owned(), "/elsewhere", "gemini"),
    ];
    for ((name, place, directory, newest), age) in places.into_iter().zip(1..) {
        let text = fs::read_to_string(fixture(name)).unwrap().replace("/home/dev/shop", directory);
        let file = File::open(sandbox.write(sandbox.home.join(place), text)).unwrap();
        file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(age)).unwrap();
        assert_eq!(client(&mut audit()), format!("\"{newest}\""));
    }
    sandbox.write(".git/HEAD", "");
    assert_eq!(client(audit().current_dir(sandbox.write("src/a", "").parent().unwrap())), "\"gemini\"");
    assert_eq!(client(audit().env("CLAUDE_CODE_SESSION_ID", "two")), "\"claude\"");
    assert_eq!(client(audit().env("CODEX_THREAD_ID", "b")), "\"codex\"");
    assert!(client(audit().env("CODEX_THREAD_ID", "c")).contains("no transcript of thread"));
    for id in ["three", "../-elsewhere/two"] {
        assert!(client(audit().env("CLAUDE_CODE_SESSION_ID", id)).contains("no transcript of session"));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Default::default() })]

    #[test]
    fn lines_in_any_order_with_any_damage_keep_the_promises(
        name in prop::sample::select(&["claude", "claude-compacted", "codex", "codex-compacted", "gemini"][..]),
        moves in prop::collection::vec(any::<(prop::sample::Index, prop::sample::Index)>(), 0..8),
        damage in prop::collection::vec((any::<prop::sample::Index>(), prop::sample::select(&b"09\"`\n[x "[..])), 0..20),
    ) {
        let text = fs::read_to_string(fixture(name)).unwrap();
        let mut lines: Vec<&str> = text.split_inclusive('\n').collect();
        for (from, to) in moves {
            lines.insert(to.index(lines.len()), lines[from.index(lines.len())]);
        }
        let mut bytes = lines.concat().into_bytes();
        for (at, byte) in damage {
            *at.get_mut(&mut bytes) = byte;
        }
        promises::hold_for(&bytes);
    }
}
