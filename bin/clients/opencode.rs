//! OpenCode runs each command with the program in its `shell` setting, after its permission check.
//!
//! A plugin would get the output only after the client's own cut, which at times loses the end.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use squeeze::ClientLimits;

use super::client::Client;
use super::launch::{self, Launch};
use super::limits;
use crate::config::Config;
use crate::setup::launcher;
use crate::setup::recipe::{Choices, Recipe};
use crate::setup::settings::{Format, Syntax};
use crate::setup::site::Site;
use crate::setup::trial::{self, Trial};
use crate::sys::{paths, term};
use crate::{git, policy};

/// OpenCode keeps this much of the end, unless its `tool_output` says otherwise.
const MAX_BYTES: usize = 51_200;
const MAX_LINES: usize = 2000;
/// A log gets this many bytes for each of those lines, to fit them too.
const LINE_BYTES: usize = 15;
/// Room for the line with the status.
const STATUS_BYTES: usize = 100;
/// Each overrides those after it.
const FILES: [&str; 2] = ["opencode.jsonc", "opencode.json"];

pub struct OpenCode;

impl Client for OpenCode {
    fn name(&self) -> &'static str {
        "opencode"
    }

    fn title(&self) -> &'static str {
        "OpenCode"
    }

    fn home_folder(&self) -> &'static str {
        ".config/opencode"
    }

    fn project_folder(&self) -> Option<&'static str> {
        Some(".opencode")
    }

    fn moved_folder(&self) -> Option<PathBuf> {
        Some(paths::from_env("XDG_CONFIG_HOME")?.join("opencode"))
    }

    fn settings_files(&self, folder: &Path, project: Option<&Path>) -> Vec<PathBuf> {
        let [jsonc, json] = FILES.map(|name| folder.join(name));
        // The set-up stays in its file, even if one that overrides it is made later.
        let is_set_up = fs::read_to_string(&json).is_ok_and(|text| text.contains(launcher::NAME));
        let mut files = if jsonc.exists() && !is_set_up { vec![jsonc, json] } else { vec![json] };
        match project {
            Some(project) => files.extend(FILES.map(|name| project.join(name))),
            None => files.push(folder.join("config.json")),
        }
        files
    }

    fn format(&self) -> Format {
        Format { syntax: Syntax::TrailingCommas, shell_key: Some("shell"), ..Format::default() }
    }

    fn recipe(&self, site: &Site, choices: &Choices, earlier: Option<String>) -> anyhow::Result<Recipe> {
        let login = || choices.shell.clone().filter(|shell| paths::is_program(shell.as_ref()));
        // OpenCode runs no command of the model's in these two.
        let is_posix = |shell: &String| !["fish", "nu"].iter().any(|name| Path::new(shell).ends_with(name));
        let shell = earlier.or_else(login).and_then(launch::behind).filter(is_posix);
        launch::in_place_of(shell.as_deref().unwrap_or("bash"), site)
    }

    fn play(&self, trial: &Trial) -> anyhow::Result<String> {
        trial.shell(&mut trial.launcher()?, &["-c", trial::COMMAND])
    }

    fn launch(&self, launch: &Launch, arguments: &[OsString]) -> ExitCode {
        let ended = launch.as_shell(arguments, &[], |command| {
            let job = policy::job(command, limits(), &Config::load_or_warn())?;
            Some(job.under(self.name())).filter(|_| !io::stdout().is_terminal())
        });
        // OpenCode never tells its model the status.
        if ended.was_filtered && ended.status != 0 {
            let _ = term::print(format!("\n[... exit status {}]\n", ended.status));
        }
        ended.status.into()
    }
}

fn limits() -> ClientLimits {
    let settings = settings();
    let limit = |key| limits::number(&settings, &format!("/tool_output/{key}"));
    let bytes = limit("max_bytes").unwrap_or(MAX_BYTES);
    let success_bytes = bytes - STATUS_BYTES.min(bytes / 2);
    let of_lines = limit("max_lines").unwrap_or(MAX_LINES).saturating_mul(LINE_BYTES);
    ClientLimits { success_bytes, failure_bytes: success_bytes.min(of_lines) }
}

/// The texts of all settings that apply here. Each overrides those after it.
fn settings() -> Vec<String> {
    let here = env::current_dir().unwrap_or_default();
    let top = git::work_tree(&here).unwrap_or(Path::new(""));
    let project = || here.ancestors().take_while(|folder| folder.starts_with(top));
    let files_in = |folder: PathBuf| FILES.map(|name| folder.join(name));
    let folders = paths::from_env("OPENCODE_CONFIG_DIR").into_iter();
    let folders =
        folders.chain(project().map(|folder| folder.join(".opencode"))).chain(project().map(Path::to_owned));
    let of_user = OpenCode.user_folder().into_iter();
    let of_user =
        of_user.flat_map(|folder| files_in(folder.clone()).into_iter().chain([folder.join("config.json")]));
    let files = folders.flat_map(files_in).chain(paths::from_env("OPENCODE_CONFIG")).chain(of_user);
    env::var("OPENCODE_CONFIG_CONTENT").into_iter().chain(limits::read(files)).collect()
}
