//! Codex cannot have a command's output replaced, so its hook changes the command instead.
//!
//! It puts `source SCRIPT; ` in front, which leaves each part of the command for the user's
//! rules to judge as before. The script then starts the same shell string again, under squeeze.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};
use squeeze::ClientLimits;

use super::client::{Client, Obstacle, trust_step};
use crate::config::Config;
use crate::job::Job;
use crate::setup::recipe::{Choices, Recipe, marked, text};
use crate::setup::settings::Settings;
use crate::setup::site::Site;
use crate::setup::trial::{self, Trial};
use crate::sys::paths;
use crate::{policy, quote};

/// Codex cuts at 10,000 tokens, which it counts as four bytes each.
const LIMITS: ClientLimits = ClientLimits { success_bytes: 39_000, failure_bytes: 39_000 };

pub struct Codex;

impl Client for Codex {
    fn name(&self) -> &'static str {
        "codex"
    }

    fn title(&self) -> &'static str {
        "Codex"
    }

    fn home_folder(&self) -> &'static str {
        ".codex"
    }

    fn moved_folder(&self) -> Option<PathBuf> {
        paths::from_env("CODEX_HOME")
    }

    fn settings_files(&self, folder: &Path, _: Option<&Path>) -> Vec<PathBuf> {
        vec![folder.join("hooks.json")]
    }

    fn recipe(&self, site: &Site, choices: &Choices, _: Option<String>) -> anyhow::Result<Recipe> {
        let [rules, script] = rules_and_script(site);
        let hook = choices.hook("PreToolUse", "Bash", &format!("codex {}", quote::shell(text(&script)?)))?;
        let body =
            include_str!("files/squeeze-on.sh").replace("@SQUEEZE@", &quote::shell(text(&choices.binary)?));
        // Without this rule, the added `source` would keep the user's allow rules from matching.
        let pattern = serde_json::to_string(&["source", text(&script)?])?;
        let rule = format!("prefix_rule(pattern={pattern}, decision=\"allow\")\n");
        let files = vec![(rules, marked(&rule)), (script, marked(&body))];
        Ok(Recipe { entries: vec![hook], files, ..Recipe::default() })
    }

    fn files(&self, site: &Site) -> Vec<PathBuf> {
        rules_and_script(site).into()
    }

    fn steps_left(&self, site: &Site) -> Vec<String> {
        let trust_hook = "enter /hooks in Codex and trust squeeze's hook. Until then it is skipped.";
        trust_step(site).into_iter().chain([trust_hook.into()]).collect()
    }

    fn play(&self, trial: &Trial) -> anyhow::Result<String> {
        let input = json!({"command": trial::COMMAND});
        let reply = trial
            .hook(&json!({"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": input}))?;
        let command = reply["hookSpecificOutput"]["updatedInput"]["command"].as_str().unwrap_or_default();
        trial.shell(&mut Command::new("bash"), &["-c", command])
    }

    fn obstacle(&self, site: &Site, _: &Settings) -> Option<Obstacle> {
        // Codex notes each hook that the user trusts under the path of its file.
        let config = fs::read_to_string(self.user_folder()?.join("config.toml")).unwrap_or_default();
        (!config.contains(&format!("{}:pre_tool_use:", site.settings_name()))).then(|| Obstacle {
            detail: "Codex skips the hook until you trust it".into(),
            fix: "enter /hooks in Codex".into(),
        })
    }
}

fn rules_and_script(site: &Site) -> [PathBuf; 2] {
    [site.folder.join("rules/squeeze.rules"), site.own_folder.join("squeeze-on.sh")]
}

/// The reply to a PreToolUse event. The model's script may parse output, so only known logs are wrapped.
pub fn rewrite(mut event: Value, script: &Path) -> Option<Value> {
    if event["hook_event_name"] != "PreToolUse" || event["tool_name"] != "Bash" || !script.is_file() {
        return None;
    }
    let mut input = event.get_mut("tool_input")?.take();
    let command = input["command"].as_str()?;
    let programs = policy::only_logs(command, &Config::load_or_warn())?;
    // The script checks that these are not functions or aliases, which a new shell would lack.
    let names = programs.iter().map(String::as_str).filter(|program| !program.contains('/'));
    let words: Vec<_> = [script.to_str()?].into_iter().chain(names).map(quote::shell).collect();
    input["command"] = format!("source {}; {command}", words.join(" ")).into();
    // Codex takes new input only with "allow", and still applies its rules, approvals and sandbox.
    let reply = json!({"hookEventName": "PreToolUse", "permissionDecision": "allow", "updatedInput": input});
    Some(json!({"hookSpecificOutput": reply}))
}

/// The job for `SHELL -c STRING`.
pub fn job(shell: &[OsString]) -> Option<Job> {
    policy::job(&shell.last()?.to_string_lossy(), LIMITS, &Config::load_or_warn())
}
