//! What the note says of failures, checks and commits.

use serde_json::json;

use crate::chat::{Chat, Rollout, passing};
use crate::common::Sandbox;
use crate::{audit_of, note, section};

fn is_unresolved(chat: Chat) -> bool {
    note(&chat.text()).contains("Unresolved")
}

#[test]
fn a_look_up_that_finds_nothing_is_no_error() {
    for (command, output, is_error) in [
        ("docker ps | grep web", "", false),
        ("lsof -i :80", "", false),
        ("Get-Content a.md", "Cannot find path", false),
        ("command -v jq && jq --version", "", false),
        ("git status --short; git diff --quiet", " M a.py", false),
        ("make && grep ok log", "cc: no input", true),
        ("pytest; grep ok log", "1 failed, 2 passed", true),
        ("./deploy", "", true),
    ] {
        assert_eq!(is_unresolved(Chat::new("Go.").fail(command, output)), is_error, "{command}");
    }
}

#[test]
fn a_corrected_retry_ends_a_failure_and_another_job_does_not() {
    for (failed, output, then, is_error) in [
        ("ffmpeg -i a.mov -c:v x265 a.mp4", "Unknown encoder", "ffmpeg -i a.mov -c:v x264 a.mp4", false),
        ("git push", "no upstream", "git push -u origin topic", false),
        ("pytest --cov", "pytest: error: unrecognized arguments: --cov", "pytest", false),
        ("python tool.py", "can't open file 'tool.py': No such file", "python bin/tool.py", false),
        ("npm test", "npm error enoent no such file package.json", "cd web && npm test", false),
        ("npm ci && npm test", "1 failing\n", "npm test", false),
        ("pytest a.py::test_x", "1 failed, 2 passed", "pytest a.py", false),
        ("pytest", "1 failed, 2 passed", "pytest -k fast", true),
        ("pytest", "E No such file\n1 failed, 2 passed", "pytest a.py", true),
        ("cargo build -p a", "error[E0308]", "cargo build -p b", true),
        ("git push", "rejected", "git status", true),
        ("./deploy prod", "timeout", "./deploy staging", true),
        ("./deploy", "timeout", "./deploy --dry-run", true),
    ] {
        assert_eq!(
            is_unresolved(Chat::new("Go.").fail(failed, output).shell(then, "")),
            is_error,
            "{failed}, {then}"
        );
    }
}

#[test]
fn a_poll_ends_the_command_that_it_polls() {
    let start = |rollout: Rollout, command, id| {
        rollout.call("exec_command", json!({"cmd": command}), &format!("running with session ID {id}"), "")
    };
    let poll = |rollout: Rollout, id, chars, state, output: &str| {
        rollout.call("write_stdin", json!({"session_id": id, "chars": chars}), state, output)
    };
    let mut rollout = start(start(start(Rollout::new("Go."), "go test", 1), "make docs", 2), "./serve", 3);
    for output in ["got 3, want 4\n", "", "", ""] {
        rollout = poll(rollout, 1, "", "running with session ID 1", output);
    }
    rollout = poll(rollout, 1, "", "exited with code 1", "FAIL\n");
    rollout = poll(rollout, 2, "", "exited with code 0", &passing("docs", 300));
    rollout = poll(rollout, 3, "\x03", "exited with code 1", "");
    rollout = start(rollout, "./watch", 4);

    let note = note(&rollout.0);
    let open =
        "- Unresolved: `go test` failed with status 1, turn 8:\n  ```\n  got 3, want 4\n  FAIL\n  ```\n";
    assert_eq!(section(&note, "Open questions"), open);
    assert!(
        note.contains("`make docs` succeeded, turn 9") && note.contains("Left running, turn 11: `./watch`"),
        "{note}"
    );
    let sandbox = Sandbox::new();
    sandbox.write("t.jsonl", rollout.0);
    let audit = audit_of(&sandbox, "t.jsonl");
    assert_eq!(
        json!([audit["failed_calls"], audit["loops"], audit["waste"][0]["subject"]]),
        json!([1, [], "make docs"])
    );
}

#[test]
fn a_background_command_ends_in_a_poll_or_a_notification() {
    let started = || {
        Chat::new("Go.")
            .shell("npm run build", "Command running in background with ID: b1. Output is in a file.")
    };
    let news = "<task-notification><task-id>b1</task-id><status>failed</status>\
        <summary>Background command \"Build\" failed with exit code 2</summary></task-notification>";
    let polled = "<status>completed</status>\n<exit_code>2</exit_code>\n<output>No entry point</output>";
    for chat in [
        started().user(news),
        started().user(news).call("TaskOutput", json!({"task_id": "b1"}), polled, false),
    ] {
        let note = note(&chat.text());
        assert_eq!(
            note.matches("Unresolved: `npm run build` failed with status 2, turn ").count(),
            1,
            "{note}"
        );
    }
    assert!(
        !note(&started().call("KillShell", json!({"shell_id": "b1"}), "Killed.", false).text())
            .contains("npm")
    );
}

#[test]
fn the_note_lists_commits_and_the_last_verdict_of_each_check() {
    let chat = Chat::new("Go.")
        .fail("cargo test parser", "test result: FAILED")
        .shell("cargo test", &passing("a", 200))
        .shell("git add -A && git commit -m 'Fix it'", "[main 1a2b3c4] Fix it\n 1 file changed")
        .shell("git commit -qm \"$(cat <<'END'\nTidy up\n\nWhy.\nEND\n)\"", "")
        .edit("/app/a.rs")
        .fail("cargo clippy", "error: unused");
    let note = note(&chat.text());
    assert_eq!(section(&note, "Commits"), "- `1a2b3c4` Fix it (turn 3)\n- Tidy up (turn 4)\n");
    let checks = section(&note, "Tests and builds");
    assert!(
        checks.starts_with("- `cargo test` succeeded, turn 2, before `a.rs` changed at turn 5:"),
        "{note}"
    );
    assert!(checks.contains("200 passed") && checks.ends_with("- `cargo clippy` failed, turn 6\n"), "{note}");
}

#[test]
fn a_rerun_may_be_spelled_another_way() {
    for (failed, passed) in [
        ("pytest -m slow -xvs --tb=short", "pytest -m slow"),
        ("vitest run --reporter dot", "npx vitest run"),
        ("pytest tests/a.py", "cd tests && pytest /app/tests/a.py"),
        ("make -C lib check", "cd lib && make check"),
        ("npm --prefix=web run test", "cd web; npm test"),
        ("timeout -k 5 60 pytest a.py", "sudo -u me python -m pytest ./a.py"),
    ] {
        let note = note(&Chat::new("Go.").fail(failed, "1 failed, 2 passed").shell(passed, "").text());
        assert!(!note.contains("failed") && note.contains("succeeded"), "{failed}:\n{note}");
    }
}

#[test]
fn a_failure_gets_advice_only_while_nothing_shows_a_way_round_it() {
    let start = || Chat::new("Go.");
    let deploy = || start().fail("./deploy", "no key");
    let tests = || start().fail("pytest", "1 failed, 2 passed");
    let next_task = |chat: Chat| chat.say("It fails.").user("Leave that, and write the guide to the export.");
    let stopped = start().call("Bash", json!({"command": "timeout 5 ./serve"}), "Exit code 124\nready", true);
    for (chat, heading, is_advised) in [
        (deploy(), "Open questions", true),
        (tests().edit("/app/a.py"), "Open questions", true),
        (tests().edit("/app/a.py").shell("ruff check", ""), "Open questions", true),
        (deploy().shell("scp app host:", ""), "Open questions", false),
        (next_task(deploy()), "Open questions", false),
        (deploy().later().later(), "Other failures", false),
        (next_task(deploy()).edit("/app/guide.md"), "Other failures", false),
        (tests().edit("/app/a.py").shell("tox", "ok"), "Tests and builds", false),
        (stopped, "Discarded as noise", false),
        (start().fail("python3 - <<'END'\nimport a\nEND", "ImportError"), "Discarded as noise", false),
        (start().fail("node /tmp/test.js", "TypeError"), "Discarded as noise", false),
        (start().fail("ruby probe.rb", "NameError").shell("rm probe.rb", ""), "Discarded as noise", false),
        (start().call("WebFetch", json!({"url": "a"}), "Status 303", true), "Discarded as noise", false),
    ] {
        let note = note(&chat.text());
        assert!(section(&note, heading).contains(" failed"), "{heading}:\n{note}");
        assert_eq!(
            (note.contains("Unresolved"), note.contains("Resolve")),
            (heading == "Open questions", is_advised),
            "{note}"
        );
    }
}

#[test]
fn a_missing_script_is_no_test_that_passed() {
    for (command, output) in [
        ("npm test 2>&1 | tail -1", "Missing script: \"test\""),
        ("pnpm -r test", "None of the selected packages has a \"test\" script"),
        ("sh run_tests.sh; echo done", "sh: run_tests.sh: No such file or directory\ndone"),
    ] {
        assert_eq!(section(&note(&Chat::new("Go.").shell(command, output).text()), "Tests and builds"), "");
    }
    assert!(note(&Chat::new("Go.").shell("make", "ccache not found").text()).contains("`make` succeeded"));
}

#[test]
fn a_command_that_must_have_ended_is_not_left_running() {
    let run =
        |rollout: Rollout, command, state| rollout.call("exec_command", json!({"cmd": command}), state, "");
    let start = |command| run(Rollout::new("Go."), command, "running with session ID 1");
    for rollout in [
        start("git log"),
        run(start("du -sh ."), "du -sh .", "exited with code 0"),
        run(start("./serve"), "kill 4242", "exited with code 0"),
    ] {
        assert!(!note(&rollout.0).contains("Left running"), "{}", rollout.0);
    }
}

#[test]
fn a_script_shows_its_patch_and_its_command() {
    let patched =
        json!({"type": "patch_apply_end", "call_id": "inner", "changes": {"a.rs": {"type": "delete"}}});
    let rollout = Rollout::new("Go.").script("await tools.apply_patch(patch)", &[patched], "{}").script(
        r#"text((await tools.exec_command({"cmd": "cargo check"})).output)"#,
        &[],
        "error[E0583]: no file",
    );
    let note = note(&rollout.0);
    assert!(
        note.contains("`a.rs` (deleted), turn 1") && note.contains("Unresolved: `cargo check` failed"),
        "{note}"
    );
}

#[test]
fn a_failure_is_not_open_while_its_retry_has_no_result() {
    let mut chat = Chat::new("Go.").fail("./deploy", "sandbox error").shell("./deploy", "");
    chat.records.pop();
    assert!(!is_unresolved(chat));
}
