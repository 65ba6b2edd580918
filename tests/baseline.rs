//! Baselines: on the command line, and from Claude Code's hooks. Also those hooks for MCP tools.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod common;

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use common::{Sandbox, failing_test_log, files_under, outcome, recall_id};
use serde_json::{Value, json};

/// A line that only the whole failure has.
const DETAIL: &str = "basket of the fifth customer";

fn log(total: u32) -> String {
    let places = ["first", "second", "third", "fourth", "fifth", "sixth"];
    let details = places.map(|nth| format!("while summing the prices in the basket of the {nth} customer"));
    failing_test_log(100, &format!("the total is {total}\n{}", details.join("\n")))
}

#[track_caller]
fn is_short(output: &str) -> bool {
    assert!(output.contains("broken") && output.contains("100 passed; 1 failed"), "{output}");
    let is_unchanged = output.contains("[... unchanged");
    assert_eq!(is_unchanged, !output.contains(DETAIL), "{output}");
    is_unchanged
}

#[test]
fn a_file_or_a_saved_run_serves_as_the_baseline() {
    let sandbox = Sandbox::new();
    sandbox.write("before", log(5));
    let first = sandbox.run(&["before"]).stdout;
    for baseline in ["before", recall_id(&first).unwrap()] {
        assert!(is_short(&sandbox.pipe(&["--baseline", baseline], log(5)).stdout));
        assert!(is_short(&sandbox.run(&["run", "--baseline", baseline, "cat", "before"]).stdout));
        assert!(!is_short(&sandbox.pipe(&["--baseline", baseline], log(6)).stdout));
    }
}

#[test]
fn a_missing_baseline_is_an_error_and_nothing_runs() {
    let sandbox = Sandbox::new();
    for baseline in ["gone.log", "12345678"] {
        let done = sandbox.run(&["run", "--baseline", baseline, "echo", "ran"]);
        assert!(done.status == 2 && done.stdout.is_empty() && done.stderr.contains(baseline), "{done:?}");
    }
}

#[test]
fn statistics_count_the_unchanged_apart_until_it_is_recalled() {
    let sandbox = Sandbox::new();
    let unchanged = || {
        let stats: Value = serde_json::from_str(&sandbox.run(&["stats", "--json"]).stdout).unwrap();
        stats["total"]["tokens_unchanged"].as_u64().unwrap()
    };
    sandbox.write("before", log(5));
    sandbox.run(&["before"]);
    assert_eq!(unchanged(), 0);
    sandbox.run(&["--baseline", "before", "before"]);
    assert!((30..200).contains(&unchanged()), "{}", unchanged());
    sandbox.run(&["show"]);
    assert_eq!(unchanged(), 0);
}

#[test]
fn show_prints_a_failure_by_its_name() {
    let sandbox = Sandbox::new();
    sandbox.pipe(&[], log(5).replace("broken", "broken_too") + &log(6));
    let shown = sandbox.run(&["show", "--failure", "parser::tests::broken"]).stdout;
    assert!(shown.contains("the total is 6\n") && shown.contains(DETAIL), "{shown}");
    assert!(!shown.contains("the total is 5") && !shown.contains("... ok"), "{shown}");
    assert_eq!(sandbox.run(&["show", "--failure", "case_3"]).status, 1);
}

/// Plays Claude Code, with squeeze set up.
struct Claude {
    sandbox: Sandbox,
    settings: Value,
}

const TESTS: &str = "sh tests.sh";

impl Claude {
    fn new() -> Claude {
        let sandbox = Sandbox::new();
        sandbox.write("log", log(5));
        sandbox.write("tests.sh", "cat log; exit 101");
        sandbox.run(&["init", "claude"]);
        let settings = serde_json::from_slice(&fs::read(sandbox.home.join(".claude/settings.json")).unwrap());
        Claude { sandbox, settings: settings.unwrap() }
    }

    fn through_prefix(&self, string: &str, input: &str) -> String {
        let mut prefix =
            self.sandbox.program(self.settings["env"]["CLAUDE_CODE_SHELL_PREFIX"].as_str().unwrap());
        let done = outcome(prefix.env("CLAUDE_CODE_SESSION_ID", "session").arg(string), input);
        assert_eq!(done.stderr, "");
        done.stdout
    }

    /// Sends an event with these `fields`, and those that name the `reader`.
    fn hook(&self, event: &str, reader: &Value, fields: Value) -> String {
        let mut payload = json!({"hook_event_name": event, "session_id": "session", "prompt_id": "first"});
        for more in [reader, &fields] {
            payload.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        }
        let command = self.settings["hooks"][event][0]["hooks"][0]["command"].as_str().unwrap();
        self.through_prefix(command, &payload.to_string())
    }

    fn announce(&self, reader: &Value, input: Value) {
        assert_eq!(self.hook("PreToolUse", reader, json!({"tool_name": "Bash", "tool_input": input})), "");
    }

    fn run(&self, command: &str) -> String {
        self.through_prefix(&format!("eval '{command}' && pwd -P >| cwd"), "")
    }

    fn call(&self, reader: &Value, command: &str) -> String {
        self.announce(reader, json!({"command": command}));
        let output = self.run(command);
        let call = json!({"tool_name": "Bash", "tool_input": {"command": command}, "tool_response": output});
        assert_eq!(self.hook("PostToolBatch", reader, json!({"tool_calls": [call]})), "");
        output
    }

    /// What replaces the result of an MCP tool, or null.
    fn mcp(&self, result: Value) -> Value {
        self.mcp_call("ci__log", json!({}), result)
    }

    fn mcp_call(&self, tool: &str, input: Value, result: Value) -> Value {
        let transcript = self.sandbox.tmp.join("session.jsonl");
        let fields = json!({"tool_name": format!("mcp__{tool}"), "tool_input": input, "tool_response": result, "transcript_path": transcript});
        let reply: Value =
            serde_json::from_str(&self.hook("PostToolUse", &json!({}), fields)).unwrap_or_default();
        reply["hookSpecificOutput"]["updatedToolOutput"].clone()
    }
}

#[test]
fn only_the_reader_that_had_a_failure_gets_it_short() {
    let (claude, main, subagent) = (Claude::new(), json!({}), json!({"agent_id": "a1"}));
    let shorts = |readers: [&Value; 2]| readers.map(|reader| is_short(&claude.call(reader, TESTS)));
    assert_eq!(shorts([&main, &main]), [false, true]);
    assert_eq!(shorts([&subagent, &subagent]), [false, true]);
    assert_eq!(claude.hook("PreCompact", &subagent, json!({})), "");
    assert_eq!(shorts([&subagent, &main]), [false, true]);
    assert_eq!(shorts([&json!({"prompt_id": "second"}), &json!({"session_id": "other"})]), [false, false]);
    assert_eq!(shorts([&json!({"prompt_id": null}); 2]), [false, false]);
}

#[test]
fn failures_are_not_counted_against_those_of_another_job() {
    let (claude, main) = (Claude::new(), json!({}));
    claude.sandbox.write("other.log", log(7).replace("broken", "unrelated"));
    claude.sandbox.write("other.sh", "cat other.log; exit 101");
    claude.call(&main, "sh other.sh");
    let first = claude.call(&main, TESTS);
    assert!(!first.contains("; failures: "), "{first}");
    let second = claude.call(&main, TESTS);
    assert!(second.contains("; failures: 0 new, 1 unchanged"), "{second}");
    assert!(!second.contains("not printed again"), "{second}");
}

#[test]
fn an_agents_last_run_may_be_one_that_its_client_filtered() {
    let claude = Claude::new();
    claude.call(&json!({}), TESTS);
    let args = ["run", "--no-save", "--baseline", "last", "sh", "tests.sh"];
    let agents = outcome(claude.sandbox.command(&args).env("CLAUDE_CODE_SESSION_ID", "session"), "");
    assert!(is_short(&agents.stdout) && agents.stderr.is_empty(), "{agents:?}");
    let persons = claude.sandbox.run(&args);
    assert!(!is_short(&persons.stdout) && persons.status == 101, "{persons:?}");
    assert!(persons.stderr.contains("no earlier run") && persons.stderr.lines().count() == 1, "{persons:?}");
}

#[test]
fn in_any_doubt_everything_is_printed() {
    let (claude, main, subagent) = (Claude::new(), json!({}), json!({"agent_id": "a1"}));
    claude.call(&main, TESTS);
    assert!(!is_short(&claude.run(TESTS)), "nobody announced it");
    claude.announce(&main, json!({"command": TESTS, "run_in_background": true}));
    assert!(!is_short(&claude.run(TESTS)), "anyone may read it later");
    claude.call(&main, "true");
    claude.announce(&subagent, json!({"command": TESTS}));
    assert!(!is_short(&claude.call(&main, TESTS)), "two announced it");
    claude.call(&subagent, "true");
    assert!(is_short(&claude.call(&main, TESTS)));

    for file in files_under(&claude.sandbox.home.join(".local/state/squeeze/store/v1/ledgers")) {
        File::open(file).unwrap().set_modified(SystemTime::now() - Duration::from_secs(1000)).unwrap();
    }
    assert!(!is_short(&claude.call(&main, TESTS)), "the client may have cleared it");
}

#[test]
fn a_file_that_is_read_is_never_shortened_and_never_noted() {
    let (claude, main) = (Claude::new(), json!({}));
    claude.call(&main, "cat log");
    assert!(!is_short(&claude.call(&main, TESTS)));
    assert_eq!(claude.call(&main, "cat log"), log(5));
}

#[test]
fn a_hook_succeeds_in_silence_whatever_it_is_given() {
    let claude = Claude::new();
    let command = claude.settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"].as_str().unwrap();
    let call = r#""hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "a"}"#;
    for payload in ["", "{", "[]", r#"{"session_id": 3}"#, &format!(r#"{{"session_id": "../..", {call}}}"#)] {
        let done = outcome(claude.sandbox.program("sh").args(["-c", command]), payload);
        assert_eq!((done.status, done.stdout + &done.stderr), (0, String::new()));
    }
    assert!(files_under(&claude.sandbox.home.join(".local/state")).is_empty());
}

#[test]
fn an_mcp_tools_log_is_filtered_wherever_it_stands() {
    let (claude, log) = (Claude::new(), log(5));
    let is_filtered =
        |text: &Value| text.as_str().is_some_and(|text| !is_short(text) && !text.contains("case_50 "));
    let image = json!({"type": "image", "data": "AAAA"});
    let blocks = claude.mcp(json!([image, {"type": "text", "text": log}]));
    assert!(blocks[0] == image && is_filtered(&blocks[1]["text"]), "{blocks}");

    let document = claude.mcp(format!(r#"{{"id": 1.50, "jobs": [{{"log": {}}}]}}"#, json!(log)).into());
    let document = document.as_str().unwrap();
    assert!(document.starts_with(r#"{"id": 1.50, "jobs": [{"log": ""#), "{document}");
    assert!(is_filtered(&serde_json::from_str::<Value>(document).unwrap()["jobs"][0]["log"]));

    let notice = |file| {
        let path = claude.sandbox.write(claude.sandbox.tmp.join(file), &log);
        claude
            .mcp(format!("Error: result (9) is long. Output has been saved to {}.\n", path.display()).into())
    };
    assert!(is_filtered(&notice("session/tool-results/1.txt")));
    assert_eq!(notice("session/tool-results/../../private.txt"), Value::Null);
}

#[test]
fn other_mcp_results_pass_whole_while_the_client_shows_them() {
    let claude = Claude::new();
    let records =
        |count| json!(Vec::from_iter((0..count).map(|id| json!({"id": id, "state": "done"})))).to_string();
    let rows = |count| (0..count).map(|n| format!("row {n:05}\n")).collect::<String>();
    for fitting in [records(1800), rows(4900)] {
        assert_eq!(claude.mcp(fitting.into()), Value::Null);
    }
    for long in [records(3000), rows(9000), " word".repeat(20_000)] {
        let cut = claude.mcp(json!([{"type": "text", "text": long}]));
        let text = cut[0]["text"].as_str().unwrap();
        assert!((10_000..49_000).contains(&text.len()), "{}", text.len());
        assert_eq!(claude.sandbox.run(&["show", recall_id(text).unwrap()]).stdout, long);
    }
}

#[test]
fn a_file_that_an_mcp_tool_reads_stays_as_it_is() {
    let claude = Claude::new();
    for (tool, input, is_read) in [
        ("files__read_text_file", json!({"path": "a.txt"}), true),
        ("hub__get_file_contents", json!({"repo": "a"}), true),
        ("ide__editor", json!({"filePath": "a.txt"}), true),
        ("docs__read_test", json!({"uri": "file:///a.txt"}), true),
        ("shell__execute", json!({"command": "sed -n 1,900p a.txt"}), true),
        ("shell__execute", json!({"command": "cargo test"}), false),
        ("files__runTests", json!({"path": "tests"}), false),
        ("hub__get_job_logs", json!({"profile": "a"}), false),
    ] {
        assert_eq!(claude.mcp_call(tool, input, log(5).into()).is_null(), is_read, "{tool}");
    }
}

#[test]
fn each_of_many_logs_in_one_result_keeps_its_place() {
    let jobs = Vec::from_iter((0..20).map(|n| json!({"z": log(n), "id": n, "a": log(n + 100)})));
    let filtered = Claude::new().mcp(json!(jobs).to_string().into());
    let filtered: Vec<Value> = serde_json::from_str(filtered.as_str().unwrap()).unwrap();
    assert_eq!(filtered.len(), jobs.len());
    for (before, after) in jobs.iter().zip(filtered) {
        assert_eq!(before["id"], after["id"]);
        for [before, after] in ["z", "a"].map(|key| [before, &after].map(|job| job[key].as_str().unwrap())) {
            assert!(after.len() < before.len() / 2);
            assert!(after.lines().all(|line| line.starts_with("[... ") || before.contains(line)));
        }
    }
}

#[test]
fn what_is_cut_to_fit_leaves_captions_by_their_images() {
    let (claude, image) = (Claude::new(), json!({"type": "image", "data": "AAAA"}));
    let text = |text: String| json!({"type": "text", "text": text});
    let rows = |count| text((0..count).map(|n| format!("row {n:05}\n")).collect());
    for long in [vec![rows(4000)], vec![rows(30); 200]] {
        let figure = |caption: &str| [text(caption.into()), image.clone()];
        let cut = claude.mcp([&long, &figure("Before:")[..], &long, &figure("After:")].concat().into());
        let cut = cut.as_array().unwrap();
        assert_eq!([&cut[1..3], &cut[cut.len() - 2..]], [figure("Before:"), figure("After:")]);
        let texts = Vec::from_iter(cut.iter().filter_map(|block| block["text"].as_str())).join("\n");
        assert!(texts.len() < 50_000 && texts.matches("squeeze show").count() == 2);
    }
}

#[test]
fn a_tool_that_has_shown_a_raised_limit_is_left_to_the_client() {
    let claude = Claude::new();
    let is_whole = |tool, count| {
        let rows: String = (0..count).map(|n| format!("row {n:05}\n")).collect();
        claude.mcp_call(tool, json!({}), rows.into()).is_null()
    };
    assert_eq!(
        [is_whole("db__a", 15_000), is_whole("db__a", 6000), is_whole("db__b", 6000)],
        [true, true, false]
    );
}
