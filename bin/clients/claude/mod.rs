//! Claude Code hands every shell string to a *shell prefix*, after its permission check.

pub mod hook;
mod limits;
mod mcp;

use std::env;
use std::ffi::{OsStr, OsString};
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::ensure;
use squeeze_shell as shell;

use super::client::{Client, Obstacle};
use super::launch::Launch;
use super::payload::answer;
use crate::config::Config;
use crate::job::Job;
use crate::setup::launcher::{self, Target};
use crate::setup::recipe::{Choices, Recipe, marked, text};
use crate::setup::settings::{Entry, Format, HOOK_MARK, Settings};
use crate::setup::site::Site;
use crate::setup::trial::{self, Trial};
use crate::sys::{paths, process, term};
use crate::{policy, quote, wrap};

/// How the command of the hooks ends. Status 2, as an older squeeze gives, would block the call.
const HOOK_END: &str = " hook claude 2>/dev/null || true";
const PREFIX_VARIABLE: &str = "CLAUDE_CODE_SHELL_PREFIX";
/// Claude Code cuts a project's folder name here, and adds a hash.
const MAX_FOLDER_NAME: usize = 200;

/// The events and matchers of `--context`.
const CONTEXT_HOOKS: [(&str, &str); 4] =
    [("PostToolUse", "*"), ("PostToolUseFailure", "*"), ("PreCompact", ""), ("SessionStart", "compact")];
const CONTEXT_COMMANDS: [(&str, &str); 3] = [
    ("commands/headroom.md", include_str!("../files/headroom.md")),
    ("commands/compress-session.md", include_str!("../files/compress-session.md")),
    ("commands/minify-context.md", include_str!("../files/minify-context.md")),
];

pub struct Claude;

impl Client for Claude {
    fn name(&self) -> &'static str {
        "claude"
    }

    fn title(&self) -> &'static str {
        "Claude Code"
    }

    fn home_folder(&self) -> &'static str {
        ".claude"
    }

    fn moved_folder(&self) -> Option<PathBuf> {
        paths::from_env("CLAUDE_CONFIG_DIR")
    }

    fn settings_files(&self, folder: &Path, project: Option<&Path>) -> Vec<PathBuf> {
        let local = project.map(|_| "settings.local.json");
        local.into_iter().chain(["settings.json"]).map(|name| folder.join(name)).collect()
    }

    fn format(&self) -> Format {
        Format { shell_section: Some("env"), shell_key: Some(PREFIX_VARIABLE), ..Format::default() }
    }

    fn recipe(&self, site: &Site, choices: &Choices, earlier: Option<String>) -> anyhow::Result<Recipe> {
        let (launcher, prefix) = (site.launcher_root(), earlier_prefix(site, earlier));
        let path = text(&launcher)?;
        ensure!(!path.contains(" -"), "Claude Code would split the path {path} at ` -`");
        let mut recipe = Recipe::default();
        recipe.entries.extend(site.format.shell_entry(path));
        recipe.entries.push(Entry::RecallRule);
        let command = format!("{}{HOOK_END}{HOOK_MARK}", quote::shell(text(&choices.binary)?));
        for (event, matcher) in hook::EVENTS {
            recipe.entries.push(Entry::Hook {
                event: event.into(),
                matcher: matcher.into(),
                command: command.clone(),
            });
        }
        if choices.context {
            let arguments = if choices.remind { "context --remind" } else { "context" };
            for (event, matcher) in CONTEXT_HOOKS {
                recipe.entries.push(choices.hook(event, matcher, arguments)?);
            }
            // The mark is a comment in the front matter, which the model does not see.
            let file = |(name, text)| (site.folder.join(name), format!("---\n{}", marked(text)));
            recipe.files.extend(CONTEXT_COMMANDS.map(file));
        }
        if !prefix.is_empty() {
            recipe
                .notes
                .push(format!("Your own shell prefix still runs every command: {}", prefix.join(" ")));
        }
        Ok(Recipe { launcher: Some((launcher, prefix)), ..recipe })
    }

    fn files(&self, site: &Site) -> Vec<PathBuf> {
        CONTEXT_COMMANDS.map(|(name, _)| site.folder.join(name)).into()
    }

    fn play(&self, trial: &Trial) -> anyhow::Result<String> {
        trial.shell(&mut trial.launcher()?, &[&format!("eval '{}' && pwd -P >| cwd", trial::COMMAND)])
    }

    fn obstacle(&self, site: &Site, settings: &Settings) -> Option<Obstacle> {
        let has_hooks = settings.entries().iter().any(|entry| matches!(entry, Entry::Hook { .. }));
        (has_hooks && settings.value()["disableAllHooks"] == true)
            .then(|| Obstacle::hooks_off(&site.settings_name()))
    }

    fn launch(&self, launch: &Launch, arguments: &[OsString]) -> ExitCode {
        let [string] = arguments else {
            let name = launcher::NAME;
            term::warn(format_args!("{name} takes one shell string; `squeeze init claude` sets it up"));
            return ExitCode::from(2);
        };
        // The name ends in `_harness` for hooks, MCP servers and the status line.
        let caller = env::var("AI_AGENT").unwrap_or_default();
        let call = shell::claude_call(&string.to_string_lossy()).filter(|_| !caller.ends_with("_harness"));
        let is_bash_call = call.is_some() || caller.ends_with("_agent");
        // The sandbox's temporary folder is the only place for saved runs there.
        let folder = call.as_ref().and_then(|call| call.temporary_folder.as_deref());
        let installed =
            launch.hand_over(arguments, folder.map(|folder| ("TMPDIR", OsStr::new(folder))).as_slice());

        // The client sends hooks through the prefix too. Answering here saves two starts for each.
        let command = string.to_str().and_then(|string| string.strip_suffix(HOOK_MARK));
        if installed && !is_bash_call && command.is_some_and(|command| command.ends_with(HOOK_END)) {
            return answer(hook::reply);
        }

        let mut words = launch.prefix();
        if words.is_empty() {
            let shell = env::var_os("SHELL").filter(|shell| is_bash_call && !shell.is_empty());
            words = vec![shell.unwrap_or_else(|| process::SHELL.into()), "-c".into()];
        }
        words.push(string.clone());
        let call = call.filter(|_| installed && !io::stdout().is_terminal());
        wrap::start(&words, call.and_then(|call| job(&call.command)))
    }
}

fn job(command: &str) -> Option<Job> {
    let (config, limits) = (Config::load_or_warn(), limits::of_shell());
    let mut job = policy::job(command, limits, &config)?;
    job.received =
        policy::reports(command, &config).then(|| hook::received(command)).flatten().unwrap_or_default();
    Some(Job { preview: Some(limits::preview(limits)), last_success: answers_with_1(command).into(), ..job })
}

/// Whether Claude Code takes status 1 for an answer, such as "no match", and so shows as much as of a success.
fn answers_with_1(command: &str) -> bool {
    let Some(last) = shell::parse(command).and_then(|mut script| script.commands.pop()) else { return false };
    let words: Vec<_> = last.words.iter().map(String::as_str).collect();
    matches!(
        words[..],
        ["[" | "diff" | "egrep" | "find" | "grep" | "rg" | "test", ..] | ["git", "diff" | "grep", ..]
    )
}

/// The shell prefix that would apply without squeeze, as a program and its arguments.
fn earlier_prefix(site: &Site, in_settings: Option<String>) -> Vec<String> {
    let behind = |launcher: &Path| Target::of(launcher).map(|target| target.prefix).unwrap_or_default();
    let exported = || env::var(PREFIX_VARIABLE).ok().filter(|prefix| !prefix.is_empty());
    // Inside Claude Code the variable comes from some project's settings, not from the user's shell.
    let is_in_client = env::var_os("CLAUDECODE").is_some();
    match in_settings.or_else(|| exported().filter(|_| !is_in_client)) {
        Some(own) if launcher::is_launcher(&own) => behind(own.as_ref()),
        // Claude Code takes all before the last ` -` as the program.
        Some(prefix) => match prefix.rfind(" -") {
            Some(at) => {
                [&prefix[..at]].into_iter().chain(prefix[at..].split_whitespace()).map(Into::into).collect()
            }
            None => vec![prefix],
        },
        None if is_in_client => behind(&site.launcher_root()),
        None => Vec::new(),
    }
}

/// Claude Code's folders of transcripts and memory, one for each project.
pub fn claude_projects() -> impl Iterator<Item = PathBuf> {
    Claude.user_folder().into_iter().flat_map(|folder| paths::children(folder.join("projects")))
}

/// The folder among those that Claude Code has, or would make, for `project`.
pub fn claude_project(project: &Path) -> Option<PathBuf> {
    let plain = |unit| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).map_or('-', char::from);
    let name: String = project.to_string_lossy().encode_utf16().map(plain).collect();
    let start = name.get(..MAX_FOLDER_NAME).filter(|start| *start != name);
    let hashed = start.and_then(|start| {
        claude_projects().find(|folder| {
            folder.file_name().is_some_and(|found| found.as_encoded_bytes().starts_with(start.as_bytes()))
        })
    });
    hashed.or(Claude.user_folder().map(|folder| folder.join("projects").join(&name)))
}
