//! The entry points that `squeeze init` installs, called as each client calls them.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod common;

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use common::{Outcome, SQUEEZE, Sandbox, failing_test_log, outcome, read_until, recall_id};
use rustix::process::{Pid, Signal, kill_process_group};
use serde_json::{Value, json};

const FAILURE: &str = "panicked at src/parser.rs:81:5:\nthe total is wrong\n";

/// A sandbox with all clients set up, and a `cargo` whose tests fail.
struct Machine {
    sandbox: Sandbox,
    /// A copy, in a folder whose name needs quoting.
    binary: PathBuf,
    log: String,
}

impl Machine {
    fn new() -> Machine {
        Machine::with_settings("{}")
    }

    fn with_settings(claude_settings: &str) -> Machine {
        let sandbox = Sandbox::new();
        let log = failing_test_log(600, "the total is wrong");
        sandbox.write("log", &log);
        sandbox.write(sandbox.home.join(".claude/settings.json"), claude_settings);
        let machine = Machine { binary: sandbox.home.join("it's $(here)/squeeze"), sandbox, log };
        machine.tool("cargo", &format!("cat '{}/log'; exit 101", machine.sandbox.work.display()));
        let script = r#"cp "$0" "$1" && for c in claude codex gemini opencode copilot pi qwen; do "$1" init $c || exit; done"#;
        assert_eq!(
            outcome(machine.program("sh").args(["-c", script, SQUEEZE]).arg(&machine.binary), "").status,
            0
        );
        machine
    }

    fn tool(&self, name: &str, body: &str) {
        let path = self.sandbox.write(self.binary.with_file_name(name), format!("#!/bin/sh\n{body}\n"));
        fs::set_permissions(path, Permissions::from_mode(0o755)).unwrap();
    }

    fn program(&self, program: &str) -> Command {
        let mut command = self.sandbox.program(program);
        let path = format!("{}:{}", self.binary.parent().unwrap().display(), std::env::var("PATH").unwrap());
        command.env("PATH", path).env("SHELL", "bash");
        command
    }

    fn setting(&self, file: &str, pointer: &str) -> String {
        let settings: Value =
            serde_json::from_slice(&fs::read(self.sandbox.home.join(file)).unwrap()).unwrap();
        settings.pointer(pointer).unwrap().as_str().unwrap().into()
    }

    fn launcher(&self) -> Command {
        self.program(&self.setting(".claude/settings.json", "/env/CLAUDE_CODE_SHELL_PREFIX"))
    }

    fn bash_call(&self, command: &str) -> Command {
        let quoted = command.replace('\'', r#"'"'"'"#);
        let mut launcher = self.launcher();
        launcher.env("AI_AGENT", "claude-code_2_agent");
        launcher
            .arg(format!("source none 2>/dev/null || true && eval '{quoted}' && pwd -P >| \"$TMPDIR/cwd\""));
        launcher
    }

    fn claude(&self, command: &str) -> Outcome {
        outcome(&mut self.bash_call(command), "")
    }

    /// The reply of the hook in `file`, or null.
    fn hook(&self, file: &str, event: &str, payload: &str) -> Value {
        let command = self.setting(file, &format!("/hooks/{event}/0/hooks/0/command"));
        let done = outcome(self.program("sh").args(["-c", &command]), payload);
        assert_eq!((done.status, done.stderr.as_str()), (0, ""));
        if done.stdout.is_empty() { Value::Null } else { serde_json::from_str(&done.stdout).unwrap() }
    }

    fn codex_input(&self, input: Value) -> Value {
        let event = json!({"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": input});
        self.hook(".codex/hooks.json", "PreToolUse", &event.to_string())["hookSpecificOutput"]["updatedInput"]
            .clone()
    }

    fn codex_rewrite(&self, command: &str) -> Option<String> {
        self.codex_input(json!({"command": command}))["command"].as_str().map(String::from)
    }

    /// What Gemini is told to read in place of the result of a command that printed the log.
    fn gemini(&self, command: &str) -> Option<String> {
        let result = format!("<untrusted_context>\nOutput: {}Exit Code: 101\n</untrusted_context>", self.log);
        let event = json!({
            "hook_event_name": "AfterTool",
            "tool_name": "run_shell_command",
            "transcript_path": self.sandbox.tmp.join("chats/session.jsonl"),
            "tool_input": {"command": command},
            "tool_response": {"llmContent": result},
        });
        let reply = self.hook(".gemini/settings.json", "AfterTool", &event.to_string());
        let file = reply["hookSpecificOutput"]["tailToolCallRequest"]["args"]["file_path"].as_str()?;
        assert_eq!(fs::metadata(file).unwrap().permissions().mode() & 0o777, 0o600);
        Some(fs::read_to_string(file).unwrap())
    }

    /// The launcher that stands in for bash, with `command` to run.
    fn shell_of(&self, client: &str, command: &str) -> Command {
        let launcher = self.sandbox.home.join(format!(".local/share/squeeze/{client}/squeeze-shell/bash"));
        let mut shell = self.program(launcher.to_str().unwrap());
        shell.args(["-c", command]).env("QWEN_CODE", "1");
        shell
    }

    /// What Copilot's model gets in place of `result`.
    fn copilot(&self, tool: &str, arguments: Value, result: &str) -> Option<String> {
        let hook = self.setting(".copilot/hooks/squeeze.json", "/hooks/postToolUse/0/bash");
        let result = json!({"resultType": "success", "textResultForLlm": result});
        let event =
            json!({"sessionId": "a/../b", "toolName": tool, "toolArgs": arguments, "toolResult": result});
        let done = outcome(self.program("sh").args(["-c", &hook]), event.to_string());
        assert_eq!((done.status, done.stderr.as_str()), (0, ""));
        let reply: Value = serde_json::from_str(&done.stdout).ok()?;
        reply["modifiedResult"]["textResultForLlm"].as_str().map(String::from)
    }

    #[track_caller]
    fn assert_filtered(&self, done: &Outcome) {
        assert!(done.stdout.contains(FAILURE) && done.stdout.len() < self.log.len() / 10, "{done:?}");
        assert_eq!(done.status, 101);
    }
}

fn recall_command(output: &str) -> &str {
    output[output.rfind("squeeze show").unwrap()..].split(']').next().unwrap()
}

#[test]
fn a_failure_shows_its_place_and_message_the_same_way_each_time() {
    let machine = Machine::new();
    let [first, second] = [(); 2].map(|()| {
        let done = machine.claude("cargo test");
        machine.assert_filtered(&done);
        done.stdout.replace(recall_id(&done.stdout).unwrap(), "ID")
    });
    assert_eq!(first, second);
    let result = machine.gemini("cargo test").unwrap();
    assert!(result.starts_with("<untrusted_context>\nOutput: ") && result.contains(FAILURE), "{result}");
    assert!(result.ends_with("]\nExit Code: 101\n</untrusted_context>") && result.len() < 1000, "{result}");
}

#[test]
fn pipes_files_and_substitutions_get_the_raw_output() {
    let machine = Machine::new();
    let script = "cargo test > a; cargo test | tee b; n=$(cargo test); echo \"$n\" > c
        cat <(cargo test) > d; cargo test | wc -l > count";
    machine.claude(script);
    let read = |file| fs::read_to_string(machine.sandbox.work.join(file)).unwrap();
    assert_eq!(["a", "b", "c", "d"].map(read), [&machine.log; 4].map(String::clone));
    assert_eq!(read("count").trim(), machine.log.lines().count().to_string());
    for command in ["cargo test > a", "cargo test | wc -l", "n=$(cargo test)", "diff <(cargo test) a"] {
        assert_eq!(machine.codex_rewrite(command), None, "{command}");
    }
}

#[test]
fn the_command_runs_once_as_written_with_its_environment_and_input() {
    let machine = Machine::new();
    machine.tool("npm", r#"echo "$#: $*" >> "$TMPDIR/calls""#);
    let heredoc = "it's $x\n\n\"done\"\n";
    let script =
        format!("mkdir sub && cd sub && npm run lint && cat <<'E' && printenv a.b && cat\n{heredoc}E");
    let done = outcome(machine.bash_call(&script).env("a.b", "kept"), "input");
    assert_eq!(done.stdout, format!("{heredoc}kept\ninput"));
    let read = |file| fs::read_to_string(machine.sandbox.tmp.join(file)).unwrap();
    assert_eq!(read("cwd").trim_end(), machine.sandbox.work.join("sub").to_str().unwrap());

    outcome(machine.program("bash").arg("-c").args(machine.codex_rewrite("npm run lint 'a b'")), "");
    assert_eq!(read("calls"), "2: run lint\n3: run lint a b\n");
}

#[test]
fn a_log_that_was_asked_for_by_name_passes_whole_while_it_fits() {
    let machine = Machine::new();
    assert_eq!(machine.claude("cat log").stdout, machine.log);
    assert_eq!(machine.gemini("cat log"), None);
    assert!(machine.claude("cat log log log").stdout.len() < 10_000);
}

#[test]
fn an_oversize_listing_or_search_is_folded_and_one_of_ordinary_size_is_not() {
    let machine = Machine::new();
    for n in 0..900 {
        machine
            .sandbox
            .write(format!("src/part_{}/module_{n}.py", n / 30), "import os\n".repeat(1 + 9 * (n % 2)));
    }
    let listing = machine.claude("ls -R").stdout;
    assert!(listing.contains("\n  part_1/ [... 30 entries]\n") && listing.len() < 3000, "{listing}");
    let search = machine.claude("grep -rn import src/part_1 src/part_2").stdout;
    assert!(search.matches("module_").count() == 60 && search.contains("\n1: import os\n"), "{search}");
    for whole in
        ["ls -R src/part_1", "ls -R; cat src/part_0/module_0.py", "grep -rn -A1 import src/part_1 src/part_2"]
    {
        assert_eq!(machine.claude(whole).stdout, machine.claude(&format!("SQUEEZE=off; {whole}")).stdout);
    }
}

#[test]
fn a_failure_fits_the_clients_limit_or_names_its_copy_whatever_the_command() {
    let machine = Machine::new();
    for command in ["sed -i s/x/x/ log && cargo test", "cat log; cargo test", "seq 4000 | cat; false"] {
        let output = machine.claude(command).stdout;
        assert!(output.len() <= 9900 && recall_id(&output).is_some(), "{command}: {output}");
    }
    assert_eq!(machine.claude("cat log; grep absent log").stdout, machine.log);
    assert!(recall_id(&machine.claude("seq 4000 | cat; sleep 1; false").stdout).is_some());
}

#[test]
fn hooks_and_servers_keep_their_streams_apart_and_unfiltered() {
    let machine = Machine::new();
    let mut hook = machine.launcher();
    hook.env("AI_AGENT", "claude-code_2_harness").env("SHELL", "false").arg("echo note >&2; cargo test");
    let done = outcome(&mut hook, "");
    assert_eq!((done.status, done.stdout, done.stderr.as_str()), (101, machine.log, "note\n"));
}

#[test]
fn the_switch_the_exempt_list_and_recall_give_raw_output() {
    let machine = Machine::new();
    assert_eq!(machine.claude("SQUEEZE=off cargo test").stdout, machine.log);
    assert_eq!(outcome(machine.bash_call("cargo test").env("SQUEEZE", "off"), "").stdout, machine.log);
    assert_eq!(machine.gemini("SQUEEZE=off cargo test"), None);

    let filtered = machine.claude("cargo test").stdout;
    let recall = recall_command(&filtered);
    let recalled = machine.claude(recall).stdout;
    assert!(recalled.contains("case_20 ... ok\n"));
    assert_eq!(recalled, machine.sandbox.shell(recall).stdout);
    assert_eq!((machine.gemini(recall), machine.codex_rewrite(recall)), (None, None));

    machine
        .sandbox
        .write(machine.sandbox.home.join(".config/squeeze/config.toml"), "exempt = ['cargo test']");
    assert_eq!(machine.claude("cd . && A=1 nice cargo test").stdout, machine.log);
    assert_eq!((machine.gemini("cargo test"), machine.codex_rewrite("cargo test")), (None, None));
    machine.assert_filtered(&machine.claude("cargo build"));
}

#[test]
fn in_claudes_sandbox_a_run_is_saved_in_the_folder_that_the_string_exports() {
    let machine = Machine::new();
    let call = |command: &str| {
        let folder = machine.sandbox.tmp.display();
        let mut launcher = machine.launcher();
        launcher.envs([("HOME", "/dev/null"), ("TMPDIR", "/dev/null")]);
        outcome(launcher.arg(format!("export TMPDIR={folder} && eval '{command}' && pwd -P >| cwd")), "")
            .stdout
    };
    assert!(call(recall_command(&call("cargo test"))).contains("case_20 ... ok\n"));
}

#[test]
fn codex_keeps_every_field_and_every_word_for_its_rules_to_judge() {
    let machine = Machine::new();
    let command = "cd . && cargo test";
    let mut input = json!({"command": command, "timeout": 9, "run_in_background": true, "new": [null]});
    let updated = machine.codex_input(input.clone());
    let rewritten = updated["command"].as_str().unwrap();
    assert!(rewritten.starts_with("source /") && rewritten.ends_with(&format!(" cargo; {command}")));
    input["command"] = rewritten.into();
    assert_eq!(updated, input);
    machine.assert_filtered(&outcome(machine.program("bash").args(["-c", rewritten]), ""));

    assert_eq!(machine.codex_rewrite(rewritten), None);
    assert_eq!(machine.codex_rewrite("cargo test && git push --force"), None);
}

#[test]
fn under_codex_a_users_function_is_still_called_and_squeezes_own_is_no_obstacle() {
    let machine = Machine::new();
    machine.sandbox.write(machine.sandbox.home.join(".bash_profile"), "cargo() { echo mine; }");
    let done = outcome(machine.program("bash").arg("-lc").args(machine.codex_rewrite("cargo test")), "");
    assert!(done.stdout.ends_with("mine\n"), "{done:?}");

    let with_aliases =
        format!("eval \"$(squeeze init bash)\"; {}", machine.codex_rewrite("cargo test").unwrap());
    machine.assert_filtered(&outcome(machine.program("bash").args(["-c", &with_aliases]), ""));
}

#[test]
fn a_launcher_in_place_of_the_shell_has_the_same_policy_and_outlives_the_binary() {
    let machine = Machine::new();
    let run = |client, command| outcome(&mut machine.shell_of(client, command), "");
    for client in ["opencode", "pi", "qwen"] {
        let filtered = run(client, "cargo test");
        machine.assert_filtered(&filtered);
        assert_eq!(filtered.stdout.ends_with("\n[... exit status 101]\n"), client == "opencode");
        for command in ["cat log", "SQUEEZE=off cargo test", "cargo test > raw; cat raw"] {
            assert_eq!(run(client, command).stdout, machine.log, "{client}: {command}");
        }
        // A login shell or a script is the user's own.
        let mut other = machine.shell_of(client, "$0 test");
        assert_eq!(outcome(other.arg("cargo"), "").stdout, machine.log);
    }
    fs::remove_file(&machine.binary).unwrap();
    for done in ["opencode", "pi", "qwen"].map(|client| run(client, "cargo test")) {
        assert_eq!((done.status, &done.stdout, done.stderr.as_str()), (101, &machine.log, ""));
    }
}

#[test]
fn on_qwens_path_only_the_models_own_bash_is_filtered() {
    let machine = Machine::new();
    let run = |variable: &str, command: &str| {
        let script =
            format!("PATH=~/.local/share/squeeze/qwen/squeeze-shell:$PATH; {variable} bash -c \"$0\"");
        outcome(machine.program("sh").args(["-c", &script, command]), "")
    };
    machine.assert_filtered(&run("QWEN_CODE=1", "cargo test"));
    assert_eq!(run("", "cargo test").stdout, machine.log);
    assert_eq!(run("QWEN_CODE=1", "bash -c 'cargo test' | cmp - log && echo same").stdout, "same\n");
}

#[test]
fn copilot_keeps_its_status_line_and_reads_only_its_own_file() {
    let machine = Machine::new();
    let (test, status) = (json!({"command": "cargo test"}), "\n<shellId: 7 completed with exit code 101>");
    let preview = |name: &str| {
        let file = machine.sandbox.write(name, &machine.log);
        format!("Output too large to read at once (21 KB). Saved to: {}\n\nrunning{status}", file.display())
    };
    let (inline, saved) =
        (format!("{}{status}", machine.log.trim_end()), preview("1-copilot-tool-output-2.txt"));
    for result in [&inline, &saved] {
        let reply = machine.copilot("bash", test.clone(), result).unwrap();
        assert!(reply.contains(FAILURE) && reply.ends_with(&format!("]{status}")) && reply.len() < 1000);
        assert_eq!(machine.copilot("bash", test.clone(), &reply), None);
    }
    assert_eq!(machine.copilot("bash", test.clone(), &preview("secret")), None);
    assert_eq!(
        machine.copilot("bash", json!({"command": "cargo test | head -c 99"}), &format!("a{status}")),
        None
    );
    assert_eq!(machine.copilot("bash", json!({"command": "SQUEEZE=off cargo test"}), &saved), None);

    let read = || machine.copilot("read_bash", json!({"shellId": "7"}), &saved);
    assert_eq!(machine.copilot("bash", test, "<command started in background with shellId: 7>"), None);
    assert!(read().unwrap().contains(FAILURE));
    assert_eq!(read(), None);
}

#[test]
fn a_payload_that_is_not_understood_gets_no_reply() {
    let machine = Machine::new();
    let wrong_types = r#"{"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": "cargo test"}"#;
    for payload in ["", "{", "[]", "null", "{}", wrong_types, &"[".repeat(100_000)] {
        assert_eq!(machine.hook(".codex/hooks.json", "PreToolUse", payload), Value::Null);
        assert_eq!(machine.hook(".gemini/settings.json", "AfterTool", payload), Value::Null);
    }
}

#[test]
fn an_earlier_prefix_still_gets_every_string() {
    let machine = Machine::with_settings(r#"{"env": {"CLAUDE_CODE_SHELL_PREFIX": "my audit --all"}}"#);
    machine.tool("my audit", r#"echo "$1" >> seen; exec bash -c "$2""#);
    machine.assert_filtered(&machine.claude("cargo test"));
    outcome(machine.launcher().arg("true"), "");
    machine.sandbox.run(&["init", "claude", "--project"]);
    let local = machine.sandbox.work.join(".claude/settings.local.json");
    let launcher = machine.setting(local.to_str().unwrap(), "/env/CLAUDE_CODE_SHELL_PREFIX");
    outcome(machine.program(&launcher).arg("true"), "");
    assert_eq!(fs::read_to_string(machine.sandbox.work.join("seen")).unwrap(), "--all\n".repeat(3));
}

#[test]
fn an_upgrade_takes_effect_and_a_removal_only_stops_the_filtering() {
    let machine = Machine::new();
    let rewritten = machine.codex_rewrite("cargo test").unwrap();
    fs::File::open(&machine.binary).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    machine.assert_filtered(&machine.claude("cargo test"));
    machine.tool("squeeze", "echo the new version");
    assert_eq!(machine.claude("cargo test").stdout, "the new version\n");

    fs::remove_file(&machine.binary).unwrap();
    for done in [machine.claude("cargo test"), outcome(machine.program("bash").args(["-c", &rewritten]), "")]
    {
        assert_eq!((done.status, &done.stdout, done.stderr.as_str()), (101, &machine.log, ""));
    }
    assert_eq!((machine.codex_rewrite("cargo test"), machine.gemini("cargo test")), (None, None));
}

#[test]
fn a_command_that_is_killed_has_shown_how_far_it_came_and_can_be_recalled() {
    let machine = Machine::new();
    let steadily = |line| format!("n=0; while :; do n=$((n + 1)); echo \"{line}\"; sleep 0.02; done");
    machine.tool("cargo", &steadily("test shop::case_$n ... ok"));
    machine.tool("find", &steadily("./shop/case_$n"));
    let started = ["cargo test", "find .", "squeeze run cargo test", "cargo test | squeeze"].map(|command| {
        let mut shell = machine.shell_of("pi", command);
        shell.env_remove("QWEN_CODE").env("PI_CODING_AGENT", "true");
        shell.process_group(0).stdout(Stdio::piped()).spawn().unwrap()
    });
    let seen = started.map(|mut child| {
        let output = child.stdout.as_mut().unwrap();
        let seen = read_until(output, "squeeze show ") + &read_until(output, "]\n");
        kill_process_group(Pid::from_child(&child), Signal::KILL).unwrap();
        child.wait().unwrap();
        seen
    });
    for seen in seen {
        let (_, milestone) = seen.split_once(" s, line ").unwrap();
        let (number, line) = milestone.split_once(']').unwrap().0.split_once(": ").unwrap();
        let mut show = machine.sandbox.command(&["show", recall_id(&seen).unwrap(), number]);
        assert_eq!(outcome(show.env("PI_CODING_AGENT", "true"), "").stdout, format!("{line}\n"));
    }
}

#[test]
fn a_hooks_run_belongs_to_its_client_though_the_hook_lacks_its_variable() {
    let machine = Machine::new();
    let status = "<shellId: 7 completed with exit code 101>";
    let copilot =
        machine.copilot("bash", json!({"command": "cargo test"}), &format!("{}{status}", machine.log));
    for (own, output) in [("GEMINI_CLI", machine.gemini("cargo test")), ("COPILOT_CLI", copilot)] {
        for reader in ["GEMINI_CLI", "COPILOT_CLI"] {
            let mut show = machine.sandbox.command(&["show", recall_id(output.as_ref().unwrap()).unwrap()]);
            assert_eq!(outcome(show.env(reader, "1"), "").status == 0, reader == own);
        }
    }
}

#[test]
fn limits_follow_the_clients_settings() {
    let machine = Machine::with_settings(r#"{"bashOutputMaxChars": 100000}"#);
    let (command, whole) = ("cat log log log log", machine.log.repeat(4));
    let opencode = || outcome(&mut machine.shell_of("opencode", command), "").stdout;
    assert!(machine.claude(command).stdout == whole && opencode().len() < 51_200);

    machine.sandbox.write(".claude/settings.local.json", r#"{"bashOutputMaxChars": 5000}"#);
    machine.sandbox.write("opencode.jsonc", "// Mine.\n{\"tool_output\": {\"max_bytes\": 100000,}}");
    assert!(opencode() == whole);
    let below = machine.sandbox.write("src/log", "").with_file_name("");
    let failure = outcome(machine.bash_call("seq 1500 | cat; false").current_dir(below), "").stdout;
    assert!(failure.len() <= 5000 && failure.contains("\n1500\n"), "{failure}");
}

#[test]
fn an_oversize_tree_of_dependencies_is_folded_unless_a_package_is_asked_for() {
    let (machine, tree) = (Machine::new(), include_str!("../testdata/dependencies/npm-ls.txt"));
    machine.sandbox.write("tree", tree);
    machine.tool("npm", "cat tree; exit 1");
    let folded = machine.claude("npm ls --all").stdout;
    assert!(folded.contains("\n├─┬ mocha@") && folded.contains("npm error missing") && folded.len() < 2500);
    machine.tool("npm", "grep -v '^npm' tree");
    assert!(machine.claude("npm ls mime-db").stdout.contains("mime-db@"));
}
