//! One failing command, for playing a client through what is really installed.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Output, Stdio};

use anyhow::{Context, ensure};
use serde_json::Value;

use super::recipe::Recipe;
use super::settings::Entry;
use crate::sys::{atomic, process};

pub const COMMAND: &str = "./cargo test";
pub const STATUS: i32 = 3;
const FAILURE: &str = "error: test failed, to rerun pass `--lib`";

pub struct Trial<'a> {
    /// Where the command runs.
    pub folder: &'a Path,
    /// What it prints.
    pub log: &'a str,
    pub recipe: &'a Recipe,
}

/// Checks what the model receives in `play`.
pub fn run(recipe: &Recipe, play: impl FnOnce(&Trial) -> anyhow::Result<String>) -> anyhow::Result<()> {
    let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
    let passes: String = (0..2000).map(|n| format!("test trial::case_{n} ... ok\n")).collect();
    let log = format!("running 2001 tests\n{passes}{FAILURE}");
    let tool = format!("#!/bin/sh\ncat <<'END'\n{log}\nEND\nexit {STATUS}\n");
    atomic::write_with_mode(&folder.path().join("cargo"), tool.as_bytes(), 0o700)?;
    let received = play(&Trial { folder: folder.path(), log: &log, recipe })?;
    ensure!(received.contains(FAILURE), "the error was lost");
    ensure!(received.len() < log.len() / 2, "the output was not filtered");
    Ok(())
}

impl Trial<'_> {
    /// The launcher, not yet started.
    pub fn launcher(&self) -> anyhow::Result<Command> {
        Ok(Command::new(&self.recipe.launcher.as_ref().context("there is no launcher")?.0))
    }

    /// What `shell` prints, given these `arguments` to run the command.
    pub fn shell(&self, shell: &mut Command, arguments: &[&str]) -> anyhow::Result<String> {
        let output = self.start(shell.args(arguments).stdin(Stdio::null()))?;
        ensure!(output.status.code() == Some(STATUS), "the command's status was lost ({})", output.status);
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    /// The reply of the first hook in the settings.
    pub fn hook(&self, event: &Value) -> anyhow::Result<Value> {
        let command = self.recipe.entries.iter().find_map(|entry| match entry {
            Entry::Hook { command, .. } => Some(command),
            _ => None,
        });
        self.ask(command.context("there is no hook")?, event)
    }

    /// The reply of a hook's shell command.
    pub fn ask(&self, command: impl AsRef<OsStr>, event: &Value) -> anyhow::Result<Value> {
        let payload = self.folder.join("event.json");
        fs::write(&payload, event.to_string())?;
        let output = self.start(Command::new("sh").arg("-c").arg(command).stdin(File::open(payload)?))?;
        serde_json::from_slice(&output.stdout).ok().context("the hook gave no reply")
    }

    /// Runs apart from the user's settings, saved runs and statistics.
    fn start(&self, command: &mut Command) -> anyhow::Result<Output> {
        command
            .current_dir(self.folder)
            .env("SHELL", process::SHELL)
            .env_remove("SQUEEZE")
            .env_remove("AI_AGENT");
        command.envs(["XDG_STATE_HOME", "XDG_CONFIG_HOME", "TMPDIR"].map(|name| (name, self.folder)));
        command.output().with_context(|| format!("cannot run {}", command.get_program().display()))
    }
}
