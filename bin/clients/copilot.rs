//! Copilot CLI's hook sees a command's result after it ran, and replaces it. A long result is only
//! a preview by then, with the name of a file that holds all of it.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use serde_json::{Value, json};
use squeeze::ClientLimits;

use super::client::{Client, Obstacle, trust_step};
use crate::config::Config;
use crate::job::{Ending, Job, Stream};
use crate::setup::recipe::{Choices, FILE_MARK, Recipe};
use crate::setup::settings::{Format, Settings, Syntax};
use crate::setup::site::Site;
use crate::setup::trial::{self, Trial};
use crate::store::notes::RUNNING;
use crate::sys::paths;
use crate::{git, policy};

/// Over this, Copilot CLI shows only the first 500 characters.
const LIMITS: ClientLimits = ClientLimits { success_bytes: 20_000, failure_bytes: 20_000 };
/// Those, and the words around them.
const PREVIEW: ClientLimits = ClientLimits { success_bytes: 850, failure_bytes: 850 };

pub struct Copilot;

impl Client for Copilot {
    fn name(&self) -> &'static str {
        "copilot"
    }

    fn title(&self) -> &'static str {
        "Copilot CLI"
    }

    fn home_folder(&self) -> &'static str {
        ".copilot"
    }

    fn project_folder(&self) -> Option<&'static str> {
        Some(".github")
    }

    fn moved_folder(&self) -> Option<PathBuf> {
        paths::from_env("COPILOT_HOME")
    }

    fn recipe(&self, site: &Site, choices: &Choices, _: Option<String>) -> anyhow::Result<Recipe> {
        let top =
            site.project.as_deref().and_then(|project| git::work_tree(project).filter(|top| *top != project));
        if let Some(top) = top {
            bail!("Copilot CLI reads hooks only at the top of a repository: run this in {}", top.display());
        }
        let hook =
            json!({"type": "command", "matcher": "bash|read_bash", "bash": choices.hook_command("copilot")?});
        let file = json!({"comment": FILE_MARK, "version": 1, "hooks": {"postToolUse": [hook]}});
        Ok(Recipe { files: vec![(hook_file(site), format!("{file:#}\n"))], ..Recipe::default() })
    }

    fn files(&self, site: &Site) -> Vec<PathBuf> {
        vec![hook_file(site)]
    }

    fn steps_left(&self, site: &Site) -> Vec<String> {
        trust_step(site).into_iter().collect()
    }

    fn play(&self, trial: &Trial) -> anyhow::Result<String> {
        let (path, _) = trial.recipe.files.first().context("there is no hook")?;
        let file: Value = serde_json::from_slice(&fs::read(path)?)?;
        let result = format!("{}\n<shellId: 0 completed with exit code {}>", trial.log, trial::STATUS);
        let event = json!({
            "sessionId": "trial",
            "toolName": "bash",
            "toolArgs": {"command": trial::COMMAND},
            "toolResult": {"resultType": "success", "textResultForLlm": result},
        });
        let reply =
            trial.ask(file["hooks"]["postToolUse"][0]["bash"].as_str().unwrap_or_default(), &event)?;
        Ok(reply["modifiedResult"]["textResultForLlm"].as_str().unwrap_or_default().into())
    }

    fn obstacle(&self, _: &Site, _: &Settings) -> Option<Obstacle> {
        let path = self.user_folder()?.join("settings.json");
        let format = Format { syntax: Syntax::TrailingCommas, ..Format::default() };
        let settings = Settings::parse(&fs::read_to_string(&path).ok()?, format).ok()?;
        (settings.value()["disableAllHooks"] == true).then(|| Obstacle::hooks_off(&path.to_string_lossy()))
    }
}

fn hook_file(site: &Site) -> PathBuf {
    site.folder.join("hooks/squeeze.json")
}

/// The reply to a postToolUse event.
pub fn replace_output(event: Value) -> Option<Value> {
    // The last line is the client's own. Only it tells the model the status.
    let result = event["toolResult"]["textResultForLlm"].as_str()?;
    let (output, last) = result.rsplit_once('\n').unwrap_or(("", result));
    let (_, state) = last.strip_prefix('<')?.strip_suffix('>')?.split_once("shellId: ")?;
    let (shell, state) = state.split_once(' ').unwrap_or((state, ""));
    let status = state.strip_prefix("completed with exit code ");
    let command = command(&event, shell, status.is_none())?;

    // A subagent's hooks and commands name different conversations, so a run belongs to the client.
    let job = policy::job(&command, LIMITS, &Config::load_or_warn())?.under(Copilot.name());
    let mut filtered = Vec::new();
    let mut stream = Stream::new(Job { preview: Some(PREVIEW), ..job }, &mut filtered);
    match whole_output(output) {
        Some(path) => drop(io::copy(&mut File::open(path).ok()?, &mut stream).ok()?),
        // With a set-up for the user and one for the project, the second hook gets the first one's reply.
        None if is_filtered(output) => return None,
        None => stream.feed(output.as_bytes()).ok()?,
    }
    stream
        .finish(status.map_or(Ending::Normal, |status| Ending::Exited(status.parse().unwrap_or(1))))
        .ok()?;
    let text = format!("{}\n{last}", String::from_utf8_lossy(&filtered).trim_end_matches('\n'));
    let reply = json!({"resultType": event["toolResult"]["resultType"], "textResultForLlm": text});
    (filtered != output.as_bytes()).then(|| json!({"modifiedResult": reply}))
}

/// The command behind a result. A slow one's output comes through `read_bash`, which names only the shell.
fn command(event: &Value, shell: &str, is_running: bool) -> Option<String> {
    let shell = format!("{}-{shell}", event["sessionId"].as_str()?);
    let command = match event["toolName"].as_str()? {
        "bash" => event["toolArgs"]["command"].as_str()?.into(),
        "read_bash" => RUNNING.read(&shell)?,
        _ => return None,
    };
    if is_running {
        RUNNING.write(&shell, &command);
    } else {
        RUNNING.forget(&shell);
    }
    Some(command)
}

fn is_filtered(output: &str) -> bool {
    output.lines().next_back().is_some_and(|last| last.starts_with("[... ") && last.contains("squeeze show "))
}

/// The file that a preview names. A command can print such words too, so it has to be the client's own.
fn whole_output(preview: &str) -> Option<&Path> {
    let first = preview.lines().next()?.strip_prefix("Output too large to read at once")?;
    let path = Path::new(first.split_once("Saved to: ")?.1);
    let is_clients = path.file_name()?.to_str()?.contains("-copilot-tool-output-");
    (is_clients && path.symlink_metadata().ok()?.is_file()).then_some(path)
}
