//! Plays the client for one failing command, through what is really installed.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Output, Stdio};

use anyhow::{Context, ensure};
use serde_json::{Value, json};

use crate::clients::Client;
use crate::commands::init::settings::Entry;
use crate::commands::init::site::Site;
use crate::sys::atomic;

const COMMAND: &str = "./cargo test";
const FAILURE: &str = "error: test failed, to rerun pass `--lib`";
const STATUS: i32 = 3;

pub fn run(site: &Site, entries: &[Entry]) -> anyhow::Result<()> {
    let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
    let trial = Trial { folder: folder.path(), entries };
    let passes: String = (0..2000).map(|n| format!("test trial::case_{n} ... ok\n")).collect();
    let log = format!("running 2001 tests\n{passes}{FAILURE}");
    let tool = format!("#!/bin/sh\ncat <<'END'\n{log}\nEND\nexit {STATUS}\n");
    atomic::write_with_mode(&trial.folder.join("cargo"), tool.as_bytes(), 0o700)?;

    let received = match site.client {
        Client::Claude => trial.shell(site.launcher(), &[&format!("eval '{COMMAND}' && pwd -P >| cwd")])?,
        Client::Codex => {
            let reply = trial.hook(json!({"hook_event_name": "PreToolUse", "tool_name": "Bash"}))?;
            trial.shell("bash", &["-c", reply["updatedInput"]["command"].as_str().unwrap_or_default()])?
        }
        Client::Gemini => {
            let reply = trial.hook(json!({
                "hook_event_name": "AfterTool",
                "tool_name": "run_shell_command",
                "transcript_path": trial.folder.join("chats/trial").to_string_lossy(),
                "tool_response": {"llmContent": format!("Output: {log}\nExit Code: {STATUS}")},
            }))?;
            fs::read_to_string(
                reply["tailToolCallRequest"]["args"]["file_path"].as_str().unwrap_or_default(),
            )?
        }
    };
    ensure!(received.contains(FAILURE), "the error was lost");
    ensure!(received.len() < log.len() / 2, "the output was not filtered");
    Ok(())
}

struct Trial<'a> {
    folder: &'a Path,
    entries: &'a [Entry],
}

impl Trial<'_> {
    fn shell(&self, program: impl AsRef<OsStr>, arguments: &[&str]) -> anyhow::Result<String> {
        let output = self.start(Command::new(program).args(arguments).stdin(Stdio::null()))?;
        ensure!(output.status.code() == Some(STATUS), "the command's status was lost ({})", output.status);
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    /// Sends an event about the command to the installed hook, and returns the reply's content.
    fn hook(&self, mut event: Value) -> anyhow::Result<Value> {
        let command = self.entries.iter().find_map(|entry| match entry {
            Entry::Hook { command, .. } => Some(command),
            _ => None,
        });
        event["tool_input"] = json!({"command": COMMAND});
        let payload = self.folder.join("event.json");
        fs::write(&payload, event.to_string())?;
        let output = self.start(Command::new("sh").arg("-c").args(command).stdin(File::open(payload)?))?;
        let reply: Value = serde_json::from_slice(&output.stdout).ok().context("the hook gave no reply")?;
        Ok(reply["hookSpecificOutput"].clone())
    }

    /// Runs apart from the user's settings, saved runs and statistics.
    fn start(&self, command: &mut Command) -> anyhow::Result<Output> {
        command.current_dir(self.folder).env("SHELL", "/bin/sh").env_remove("SQUEEZE").env_remove("AI_AGENT");
        command.envs(["XDG_STATE_HOME", "XDG_CONFIG_HOME", "TMPDIR"].map(|name| (name, self.folder)));
        command.output().with_context(|| format!("cannot run {}", command.get_program().display()))
    }
}
