//! `squeeze init` for agent clients, and `squeeze doctor` on what it set up.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod common;

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use common::{SQUEEZE, Sandbox, failing_test_log, files_under, outcome};
use serde_json::{Value, json};

const CLIENTS: [(&str, &str); 3] = [
    ("claude", ".claude/settings.json"),
    ("codex", ".codex/hooks.json"),
    ("gemini", ".gemini/settings.json"),
];

const WITH_A_HOOK: &str = r#"{
	"z": 1.50, "big": 123456789012345678901234567890, "name": "caf\u00e9",
	"hooks": {
		"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "guard"}]}]
	},
	"permissions": {"allow": [], "deny": ["Bash(git push --force:*)"]}
}"#;

#[track_caller]
fn init(sandbox: &Sandbox, args: &[&str]) -> String {
    let done = sandbox.run(&[&["init"], args].concat());
    assert_eq!((done.status, done.stderr.as_str()), (0, ""));
    done.stdout
}

fn json_in(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

/// Each file and folder below `root`, with a file's bytes.
fn tree(root: &Path) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    let paths = fs::read_dir(root).into_iter().flatten().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| tree(&path).into_iter().chain([(path.clone(), fs::read(&path).ok())])).collect()
}

fn doctor(sandbox: &Sandbox, name: &str) -> (i32, Value) {
    let done = sandbox.run(&["doctor", "--json"]);
    let report: Value = serde_json::from_str(&done.stdout).unwrap();
    (
        done.status,
        report["checks"].as_array().unwrap().iter().find(|check| check["name"] == name).unwrap().clone(),
    )
}

#[test]
fn installing_twice_adds_once_and_undo_gives_back_the_bytes() {
    for (client, file) in CLIENTS {
        let sandbox = Sandbox::new();
        let (link, target) = (sandbox.home.join(file), sandbox.write("dotfiles/settings", WITH_A_HOOK));
        fs::set_permissions(&target, Permissions::from_mode(0o640)).unwrap();
        fs::create_dir(link.parent().unwrap()).unwrap();
        symlink(&target, &link).unwrap();

        init(&sandbox, &[client]);
        let once = fs::read_to_string(&target).unwrap();
        assert!(
            once.starts_with(WITH_A_HOOK.split("\t\"hooks\"").next().unwrap()) && once.contains("squeeze")
        );
        assert_eq!(json_in(&link)["hooks"]["PreToolUse"][0]["hooks"][0]["command"], "guard");
        assert!(init(&sandbox, &[client]).contains("already set up"));
        assert_eq!(fs::read_to_string(&target).unwrap(), once);

        init(&sandbox, &[client, "--undo"]);
        assert_eq!(fs::read_to_string(&target).unwrap(), WITH_A_HOOK);
        assert!(link.is_symlink());
        assert_eq!(fs::metadata(&target).unwrap().permissions().mode() & 0o777, 0o640);
        assert!(init(&sandbox, &[client, "--undo"]).contains("not set up"));
    }
}

#[test]
fn a_shell_setting_is_replaced_in_place_and_given_back() {
    for (client, file, text) in [
        ("opencode", ".config/opencode/opencode.jsonc", "// mine\r\n{\"shell\": \"/bin/sh\", \"a\": [1,],}"),
        ("pi", ".pi/agent/settings.json", r#"{"shellPath": "/bin/sh", "a": 1}"#),
    ] {
        let sandbox = Sandbox::new();
        let file = sandbox.write(sandbox.home.join(file), text);
        let launcher = sandbox.home.join(format!(".local/share/squeeze/{client}/squeeze-shell/sh"));
        let set_up = text.replace("/bin/sh", launcher.to_str().unwrap());
        init(&sandbox, &[client]);
        assert!(init(&sandbox, &[client]).contains("already set up"));
        assert_eq!(fs::read_to_string(&file).unwrap(), set_up);
        assert!(init(&sandbox, &[client, "--project"]).contains("/squeeze-shell/sh\n"));

        fs::write(&file, set_up.replace("\"a\"", "\"b\"")).unwrap();
        init(&sandbox, &[client, "--undo"]);
        assert_eq!(fs::read_to_string(&file).unwrap(), text.replace("\"a\"", "\"b\""));
        assert_eq!(outcome(sandbox.program(launcher).args(["-c", "echo $0"]), "").stdout, "/bin/sh\n");
    }
}

#[test]
fn a_shell_that_cannot_be_found_is_an_error() {
    let sandbox = Sandbox::new();
    sandbox.write(sandbox.home.join(".config/opencode/opencode.json"), r#"{"shell": "{env:MINE}"}"#);
    let (before, done) = (tree(&sandbox.home), sandbox.run(&["init", "opencode"]));
    assert!(done.stderr.contains("the shell {env:MINE} is not"), "{done:?}");
    assert_eq!((done.status, tree(&sandbox.home)), (2, before));
}

#[test]
fn without_a_name_it_lists_the_installed_clients() {
    let sandbox = Sandbox::new();
    let list = || outcome(sandbox.command(&["init"]).env("PATH", &sandbox.work), "").stdout;
    assert!(list().starts_with("No agent client was found"));
    init(&sandbox, &["pi"]);
    symlink(SQUEEZE, sandbox.work.join("codex")).unwrap();
    let rows = "\n  Codex        squeeze init codex\n  pi           squeeze init pi  (already set up)\nFor";
    assert!(list().contains(&format!("found:{rows}")), "{}", list());
    assert_eq!(sandbox.run(&["init", "--undo"]).status, 2);
}

#[test]
fn every_client_has_a_dry_run_a_trial_and_an_undo() {
    for client in ["claude", "gemini", "opencode", "copilot", "pi", "qwen"] {
        let sandbox = Sandbox::new();
        assert!(init(&sandbox, &[client, "--dry-run"]).contains("create "));
        assert_eq!(tree(&sandbox.home), BTreeMap::new());
        init(&sandbox, &[client]);
        assert_eq!(doctor(&sandbox, client).1["status"], "ok", "{client}");
        init(&sandbox, &[client, "--undo"]);
        assert_eq!(doctor(&sandbox, client).1["status"], "off");
        assert!(
            files_under(&sandbox.home).iter().all(|file| file.to_str().unwrap().contains("squeeze-shell"))
        );
    }
}

#[test]
fn a_set_up_by_the_first_release_works_and_can_be_renewed_or_undone() {
    for renew in [false, true] {
        let sandbox = Sandbox::new();
        let files: BTreeMap<String, String> =
            serde_json::from_str(include_str!("../testdata/home-0.1.0.json")).unwrap();
        for (name, text) in files {
            sandbox.write(sandbox.home.join(name), text.replace("@HOME@", sandbox.home.to_str().unwrap()));
        }
        let launcher = "~/.local/share/squeeze/claude/squeeze-shell";
        sandbox.shell(&format!("mkdir ~/bin && cp '{SQUEEZE}' ~/bin && cp '{SQUEEZE}' {launcher}"));
        sandbox.write("log", failing_test_log(600, "the cause"));
        let run = sandbox
            .shell(&format!("{launcher} \"eval 'sh -c \\\"./x || cat log log\\\"' && pwd -P >| cwd\""));
        assert!(run.stdout.contains("the cause") && run.stdout.contains("squeeze show"), "{run:?}");
        assert_eq!(doctor(&sandbox, "gemini").1["status"], "ok");
        assert_eq!(doctor(&sandbox, "codex").1["fix"], "enter /hooks in Codex");
        let claude = doctor(&sandbox, "claude").1;
        assert_eq!(
            [&claude["status"], &claude["fix"]],
            ["warning", "squeeze init claude --context --remind"]
        );

        if renew {
            init(&sandbox, &["claude", "--context"]);
            assert_eq!(doctor(&sandbox, "claude").1["status"], "ok");
        }
        for (client, _) in CLIENTS {
            init(&sandbox, &[client, "--undo"]);
        }
        let settings =
            "{\n  \"model\": \"opus\",\n  \"env\": { \"CLAUDE_CODE_SHELL_PREFIX\": \"sh -c\" }\n}\n";
        assert_eq!(fs::read_to_string(sandbox.home.join(".claude/settings.json")).unwrap(), settings);
        assert_eq!(files_under(&sandbox.home.join(".claude")).len(), 1);
        assert!(!sandbox.home.join(".codex").exists() && !sandbox.home.join(".gemini").exists());
    }
}

#[test]
fn settings_are_taken_as_people_save_them() {
    for text in ["", " \n", "{}", "\u{feff}{\r\n  \"a\": 1\r\n}\r\n", "// mine\n{\"a\": 1 /* one */}"] {
        let sandbox = Sandbox::new();
        let file = sandbox.write(sandbox.home.join(".gemini/settings.json"), text);
        init(&sandbox, &["gemini"]);
        let written = fs::read_to_string(&file).unwrap();
        assert!(written.contains("AfterTool"));
        for kept in ["\u{feff}", "// mine", "/* one */"] {
            assert_eq!(written.contains(kept), text.contains(kept));
        }
        assert!(!text.contains('\r') || written.matches('\n').count() == written.matches("\r\n").count());
        init(&sandbox, &["gemini", "--undo"]);
        assert_eq!(fs::read_to_string(&file).unwrap(), text);
    }
}

#[test]
fn a_dry_run_writes_nothing_and_undo_leaves_only_the_retired_launcher() {
    let sandbox = Sandbox::new();
    assert!(init(&sandbox, &["claude", "--dry-run"]).contains("+ env.CLAUDE_CODE_SHELL_PREFIX"));
    for client in ["codex", "gemini"] {
        init(&sandbox, &[client]);
        init(&sandbox, &[client, "--undo"]);
    }
    assert_eq!(tree(&sandbox.home), BTreeMap::new());

    init(&sandbox, &["claude", "--context"]);
    init(&sandbox, &["claude", "--undo"]);
    let files: Vec<_> = tree(&sandbox.home).into_iter().filter(|(_, bytes)| bytes.is_some()).collect();
    let [(launcher, _)] = &files[..] else { panic!("{:?}", tree(&sandbox.home).keys()) };
    assert_eq!(outcome(sandbox.program(launcher).arg("echo hi"), "").stdout, "hi\n");
    assert!(!sandbox.home.join(".claude").exists());
}

#[test]
fn undo_keeps_what_the_user_changed_since() {
    let sandbox = Sandbox::new();
    let original = json!({"env": {"CLAUDE_CODE_SHELL_PREFIX": "audit"}, "hooks": {"PreCompact": []}});
    let file = sandbox.write(sandbox.home.join(".claude/settings.json"), original.to_string());
    init(&sandbox, &["claude", "--context"]);
    let mut edited = json_in(&file);
    edited["model"] = "opus".into();
    edited["permissions"]["allow"].as_array_mut().unwrap().push("Bash(ls)".into());
    edited["hooks"]["SessionStart"][0]["hooks"].as_array_mut().unwrap().push(json!({"command": "mine"}));
    fs::write(&file, format!("{edited:#}")).unwrap();

    init(&sandbox, &["claude", "--undo"]);
    let expected = json!({
        "env": {"CLAUDE_CODE_SHELL_PREFIX": "audit"},
        "hooks": {"PreCompact": [], "SessionStart": [{"matcher": "compact", "hooks": [{"command": "mine"}]}]},
        "permissions": {"allow": ["Bash(ls)"]},
        "model": "opus",
    });
    assert_eq!(json_in(&file), expected);
}

#[test]
fn undo_works_without_its_record() {
    for (client, file) in CLIENTS {
        let sandbox = Sandbox::new();
        let file = sandbox.write(sandbox.home.join(file), r#"{"a": 1}"#);
        init(&sandbox, &[client]);
        fs::remove_dir_all(sandbox.home.join(".local")).unwrap();
        assert_eq!(doctor(&sandbox, client).1["status"], "problem");
        init(&sandbox, &[client, "--undo"]);
        assert_eq!(json_in(&file), json!({"a": 1}));
    }
}

#[test]
fn a_recall_rule_and_a_command_of_the_users_own_stay() {
    let sandbox = Sandbox::new();
    sandbox.write(
        sandbox.home.join(".claude/settings.json"),
        r#"{"permissions":{"allow":["Bash(squeeze show:*)"]}}"#,
    );
    sandbox.write(sandbox.home.join(".claude/commands/headroom.md"), "mine");
    let before = tree(&sandbox.home.join(".claude"));
    assert!(init(&sandbox, &["claude", "--context"]).contains("headroom.md is your own"));
    init(&sandbox, &["claude", "--undo"]);
    assert_eq!(tree(&sandbox.home.join(".claude")), before);
}

#[test]
fn the_context_flags_say_what_is_installed() {
    let sandbox = Sandbox::new();
    let settings = || fs::read_to_string(sandbox.home.join(".claude/settings.json")).unwrap();
    init(&sandbox, &["claude", "--context", "--remind"]);
    assert_eq!(settings().matches("hook context --remind").count(), 4);
    assert_eq!(tree(&sandbox.home.join(".claude/commands")).len(), 3);
    init(&sandbox, &["claude", "--context"]);
    assert_eq!((settings().matches("hook context").count(), settings().contains("--remind")), (4, false));
    init(&sandbox, &["claude"]);
    assert!(!settings().contains("hook context") && tree(&sandbox.home.join(".claude/commands")).is_empty());
}

#[test]
fn bad_settings_are_an_error_and_nothing_is_written() {
    let deep = "{\"a\":".repeat(100_000);
    let cases: [(&[u8], u32, &str); 8] = [
        (b"{\n\"a\": 1,\n}", 0o644, "invalid JSON: Trailing commas are not allowed on line 2"),
        (b"// note\n{}", 0o644, "invalid JSON"),
        (deep.as_bytes(), 0o644, "nesting depth"),
        (b"[]", 0o644, "not a JSON object"),
        (b"{\"env\": []}", 0o644, "\"env\" is not an object"),
        (b"{\"env\": {}, \"env\": {}}", 0o644, "\"env\" is set twice"),
        (b"\xff\xfe{\0}\0", 0o644, "not UTF-8"),
        (b"{}", 0o444, "read-only"),
    ];
    for (text, mode, cause) in cases {
        let sandbox = Sandbox::new();
        let file = sandbox.write(sandbox.home.join(".claude/settings.json"), text);
        fs::set_permissions(&file, Permissions::from_mode(mode)).unwrap();
        let before = tree(&sandbox.home);
        let done = sandbox.run(&["init", "claude"]);
        assert!(done.stderr.contains(cause) && done.stderr.contains("settings.json"), "{}", done.stderr);
        assert_eq!((done.status, done.stdout.as_str(), tree(&sandbox.home)), (2, "", before));
    }
}

#[test]
fn a_write_that_fails_takes_the_earlier_ones_back() {
    let sandbox = Sandbox::new();
    // Too small for the launcher, which is not the first file.
    let done = sandbox.shell("trap '' XFSZ; ulimit -f 16; squeeze init claude");
    assert!(done.stderr.contains("cannot write"), "{done:?}");
    assert_eq!((done.status, tree(&sandbox.home)), (2, BTreeMap::new()));
}

#[test]
fn the_clients_own_folder_variables_are_followed() {
    let sandbox = Sandbox::new();
    let script = "export CLAUDE_CONFIG_DIR=$PWD/a CODEX_HOME=$PWD/b GEMINI_CLI_HOME=$PWD/c
        squeeze init claude && squeeze init codex && squeeze init gemini &&
        ls a/settings.json b/hooks.json c/.gemini/settings.json";
    assert_eq!(sandbox.shell(script).status, 0);
    let homeless = outcome(sandbox.command(&["init", "claude"]).env_remove("HOME"), "");
    assert_eq!((homeless.status, homeless.stderr.contains("HOME is not set")), (2, true));
}

#[test]
fn a_project_gets_nothing_to_commit_and_nothing_to_run() {
    let sandbox = Sandbox::new();
    sandbox.shell("git init -q && mkdir 'a [b]*' && printf mine > .git/info/exclude");
    let before = tree(&sandbox.work);
    let each = |flags| {
        format!(
            "cd a*; for c in 'claude --context' codex gemini opencode pi; do squeeze init $c {flags} || exit; done"
        )
    };
    assert_eq!(sandbox.shell(&each("--project")).status, 0);
    assert!(sandbox.shell("cd a*; squeeze init copilot --project").stderr.contains("top of a repository"));
    assert_eq!(sandbox.shell("git status --short").stdout, "");
    assert!(!sandbox.home.join(".claude").exists());
    let settings = json_in(&sandbox.work.join("a [b]*/.claude/settings.local.json"));
    assert!(
        Path::new(settings["env"]["CLAUDE_CODE_SHELL_PREFIX"].as_str().unwrap()).starts_with(&sandbox.home)
    );
    assert_eq!(sandbox.shell(&each("--project --undo")).status, 0);
    assert_eq!(tree(&sandbox.work), before);
}

#[test]
fn a_project_refuses_tracked_settings() {
    let sandbox = Sandbox::new();
    sandbox.write(".gemini/settings.json", "{}");
    let tracked = sandbox.shell("git init -q && git add . && squeeze init gemini --project");
    assert!(tracked.stderr.contains("git tracks .gemini/settings.json"), "{tracked:?}");
    assert_eq!((tracked.status, tree(&sandbox.home)), (2, BTreeMap::new()));
}

#[test]
fn no_client_runs_a_binary_that_the_agent_could_replace() {
    let sandbox = Sandbox::new();
    let script = format!(
        "git init -q && mkdir .venv sub && cp '{SQUEEZE}' .venv && cd sub &&
        for c in claude 'codex --project' copilot; do ../.venv/squeeze init $c || exit; done"
    );
    assert!(sandbox.shell(&script).stdout.contains("runs a copy"));
    assert_eq!(sandbox.shell("grep -rIl '[.]venv' ~ sub").stdout, "");
    assert!(sandbox.shell(".venv/squeeze doctor").stdout.contains("ok       copilot"));
    assert_eq!(doctor(&sandbox, "copilot").1["detail"], "it runs a copy of another build of squeeze");

    let copy = sandbox.home.join(".local/share/squeeze/copilot/squeeze");
    assert!(copy.exists());
    init(&sandbox, &["copilot"]);
    assert!(!copy.exists());
}

#[test]
fn nor_one_in_the_packages_of_any_other_project() {
    for (folder, mark, is_copied) in [
        ("shop/.venv/bin", "", true),
        ("shop/env/bin", "../pyvenv.cfg", true),
        ("shop/node_modules/squeeze-filters-any", "", true),
        ("node/lib/node_modules/squeeze-filters/node_modules/any", "", false),
        ("pipx/venvs/squeeze/bin", "../pyvenv.cfg ../pipx_metadata.json", false),
    ] {
        let sandbox = Sandbox::new();
        let script = format!(
            "mkdir -p ~/bin ~/{folder} && (cd ~/{folder} && cp '{SQUEEZE}' . && touch . {mark}) &&
            ln -s ../{folder}/squeeze ~/bin && PATH=~/bin:$PATH squeeze init copilot"
        );
        let done = sandbox.shell(&script);
        assert_eq!((done.status, done.stdout.contains("runs a copy")), (0, is_copied), "{folder}");
        if !is_copied {
            sandbox.shell("mkdir ~/.venv && cp ~/bin/squeeze ~/.venv && ln -sf ../.venv/squeeze ~/bin");
            assert!(
                doctor(&sandbox, "copilot").1["detail"].as_str().unwrap().ends_with("an agent could replace")
            );
        }
    }
}

#[test]
fn a_tilde_in_pis_variable_is_the_home_folder() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.shell("PI_CODING_AGENT_DIR='~/mine' squeeze init pi").status, 0);
    assert!(fs::read_to_string(sandbox.home.join("mine/settings.json")).unwrap().contains("shellPath"));
}

#[test]
fn doctor_tries_each_set_up_and_names_the_fix() {
    let sandbox = Sandbox::new();
    assert_eq!(doctor(&sandbox, "claude").1["status"], "off");
    init(&sandbox, &["claude", "--context"]);
    init(&sandbox, &["gemini", "--project"]);
    init(&sandbox, &["codex"]);
    for (name, status) in [("claude", "ok"), ("gemini --project", "ok"), ("codex", "warning")] {
        let (exit, check) = doctor(&sandbox, name);
        assert_eq!((exit, &check["status"]), (0, &json!(status)), "{check}");
    }

    fs::remove_file(sandbox.home.join(".local/share/squeeze/claude/squeeze-shell")).unwrap();
    let (exit, check) = doctor(&sandbox, "claude");
    assert_eq!((exit, &check["fix"]), (1, &json!("squeeze init claude --context")));
    sandbox.shell(check["fix"].as_str().unwrap());
    assert_eq!(doctor(&sandbox, "claude").0, 0);

    sandbox.write(".claude/settings.json", r#"{"env": {"CLAUDE_CODE_SHELL_PREFIX": "theirs"}}"#);
    assert_eq!(doctor(&sandbox, "claude").1["fix"], "squeeze init claude --project");
}
