//! Gemini CLI's hook sees a command's whole output after it ran. It puts the filtered text in a
//! file and asks the client to read that in place of the result, which does not count as an error.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Value, json};
use squeeze::ClientLimits;

use super::client::{Client, Obstacle, trust_step};
use crate::config::Config;
use crate::job::Ending;
use crate::policy;
use crate::setup::recipe::{Choices, Recipe, marked};
use crate::setup::settings::{Format, Settings, Syntax};
use crate::setup::site::Site;
use crate::setup::trial::{self, Trial};
use crate::sys::paths;

/// The client's 40,000 characters include the lines around the output.
const LIMITS: ClientLimits = ClientLimits { success_bytes: 39_800, failure_bytes: 39_800 };
/// Past these, `read_file` cuts.
const MAX_LINES: usize = 2_000;
const MAX_LINE_BYTES: usize = 2_000;

const WRAPPER: &str = "untrusted_context>";
/// The lines that may follow the output, last first.
const TRAILERS: [&str; 5] =
    ["</untrusted_context>", "Process Group PGID: ", "Background PIDs: ", "Signal: ", "Exit Code: "];

const FILE_PREFIX: &str = "squeeze-result-";
/// The client reads a file at once, so an older one is spent.
const FILE_LIFE: Duration = Duration::from_secs(600);

/// It has the lowest priority, so that any rule of the user's wins.
const RECALL_POLICY: &str = "[[rule]]\ntoolName = \"run_shell_command\"\ncommandPrefix = \"squeeze show\"\n\
                             decision = \"allow\"\npriority = 0\n";

pub struct Gemini;

impl Client for Gemini {
    fn name(&self) -> &'static str {
        "gemini"
    }

    fn title(&self) -> &'static str {
        "Gemini CLI"
    }

    fn home_folder(&self) -> &'static str {
        ".gemini"
    }

    fn moved_folder(&self) -> Option<PathBuf> {
        Some(paths::from_env("GEMINI_CLI_HOME")?.join(self.home_folder()))
    }

    fn settings_files(&self, folder: &Path, _: Option<&Path>) -> Vec<PathBuf> {
        vec![folder.join("settings.json")]
    }

    fn format(&self) -> Format {
        Format { syntax: Syntax::Comments, ..Format::default() }
    }

    fn recipe(&self, site: &Site, choices: &Choices, _: Option<String>) -> anyhow::Result<Recipe> {
        let entries = vec![choices.hook("AfterTool", "run_shell_command", "gemini")?];
        let files = self.files(site).into_iter().map(|path| (path, marked(RECALL_POLICY))).collect();
        Ok(Recipe { entries, files, ..Recipe::default() })
    }

    fn files(&self, site: &Site) -> Vec<PathBuf> {
        // Gemini CLI reads no policies from a project.
        site.project.is_none().then(|| site.folder.join("policies/squeeze.toml")).into_iter().collect()
    }

    fn steps_left(&self, site: &Site) -> Vec<String> {
        let allow = "allow `squeeze show` when asked, which a project's settings cannot do.";
        trust_step(site).map_or(Vec::new(), |trust| vec![trust, allow.into()])
    }

    fn play(&self, trial: &Trial) -> anyhow::Result<String> {
        let reply = trial.hook(&json!({
            "hook_event_name": "AfterTool",
            "tool_name": "run_shell_command",
            "transcript_path": trial.folder.join("chats/trial").to_string_lossy(),
            "tool_input": {"command": trial::COMMAND},
            "tool_response": {"llmContent": format!("Output: {}\nExit Code: {}", trial.log, trial::STATUS)},
        }))?;
        let file = &reply["hookSpecificOutput"]["tailToolCallRequest"]["args"]["file_path"];
        Ok(fs::read_to_string(file.as_str().unwrap_or_default())?)
    }

    fn obstacle(&self, site: &Site, settings: &Settings) -> Option<Obstacle> {
        (settings.value()["hooksConfig"]["enabled"] == false)
            .then(|| Obstacle::hooks_off(&site.settings_name()))
    }
}

/// The reply to an AfterTool event.
pub fn replace_output(event: Value) -> Option<Value> {
    let input = &event["tool_input"];
    let is_shell_call = event["hook_event_name"] == "AfterTool" && event["tool_name"] == "run_shell_command";
    if !is_shell_call || input["is_background"] == true {
        return None;
    }
    // The project's temporary folder, which `read_file` may read without asking.
    let folder = Path::new(event["transcript_path"].as_str()?).ancestors().nth(2)?;
    let (head, output, tail) = split(event["tool_response"]["llmContent"].as_str()?)?;
    let job = policy::job(input["command"].as_str()?, LIMITS, &Config::load_or_warn())?;
    let filtered =
        job.under(Gemini.name()).filter_text(output.as_bytes(), Ending::Exited(status(tail))).ok()?;
    let filtered = String::from_utf8_lossy(&filtered);
    // Dropping colour codes must not put together a tag that ends the untrusted text.
    if filtered == output || filtered.contains(WRAPPER) || !folder.is_absolute() {
        return None;
    }
    let result = fold(&format!("{head}{}{tail}", filtered.trim_end_matches('\n')));
    if result.split('\n').count() > MAX_LINES {
        return None;
    }
    let read = json!({"name": "read_file", "args": {"file_path": save(folder, &result)?.to_str()?}});
    Some(json!({"hookSpecificOutput": {"hookEventName": "AfterTool", "tailToolCallRequest": read}}))
}

/// The client's words before the output, the output, and the client's words after it.
fn split(result: &str) -> Option<(&str, &str, &str)> {
    let rest = result.strip_prefix("<untrusted_context>\n").unwrap_or(result).strip_prefix("Output: ")?;
    let output = TRAILERS.iter().fold(rest, |text, trailer| match text.rsplit_once('\n') {
        Some((before, last)) if last.starts_with(trailer) => before,
        _ => text,
    });
    Some((&result[..result.len() - rest.len()], output, &rest[output.len()..]))
}

/// The status as a shell would give it, from the client's words after the output.
fn status(tail: &str) -> u8 {
    let after = |label| tail.lines().find_map(|line| line.strip_prefix(label));
    let signal = after("Signal: ").map(|signal| signal.parse().map_or(1, |signal: u8| signal | 128));
    signal.or(after("Exit Code: ").map(|code| code.parse().unwrap_or(1))).unwrap_or(0)
}

/// Breaks the lines that `read_file` would cut short.
fn fold(text: &str) -> String {
    let mut lines = Vec::new();
    for mut line in text.split('\n') {
        while line.len() > MAX_LINE_BYTES {
            let (first, rest) = line.split_at(line.floor_char_boundary(MAX_LINE_BYTES));
            lines.push(first);
            line = rest;
        }
        lines.push(line);
    }
    lines.join("\n")
}

fn save(folder: &Path, text: &str) -> Option<PathBuf> {
    let is_own =
        |path: &PathBuf| path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(FILE_PREFIX));
    paths::remove_older(paths::children(folder.to_owned()).filter(is_own), FILE_LIFE);
    let mut file = tempfile::Builder::new().prefix(FILE_PREFIX).suffix(".txt").tempfile_in(folder).ok()?;
    file.write_all(text.as_bytes()).ok()?;
    Some(file.keep().ok()?.1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_clients_own_lines_are_told_from_the_output() {
        let (head, tail) =
            ("<untrusted_context>\nOutput: ", "\nExit Code: 3\nProcess Group PGID: 7\n</untrusted_context>");
        let result = format!("{head}a\nExit Code: 0{tail}");
        assert_eq!(split(&result), Some((head, "a\nExit Code: 0", tail)));
        assert_eq!(split("Output: a"), Some(("Output: ", "a", "")));
        assert_eq!(split("Command was cancelled"), None);
    }

    #[test]
    fn a_long_line_is_folded_between_characters_and_loses_nothing() {
        let line = format!("x{}", "한".repeat(1500));
        let folded = fold(&format!("a\n{line}\n"));
        assert_eq!(folded.split('\n').map(str::len).collect::<Vec<_>>(), [1, 1999, 1998, 504, 0]);
        assert_eq!(folded.replace('\n', ""), format!("a{line}"));
    }
}
