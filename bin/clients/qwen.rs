//! Qwen Code has no setting or hook that reaches a failing command's output. It runs `bash` from
//! its PATH, so the user starts it with the launcher's folder first on that.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::process::ExitCode;
use std::time::Duration;
use std::{env, thread};

use squeeze::ClientLimits;

use super::client::Client;
use super::launch::{self, Launch};
use crate::config::Config;
use crate::job::Job;
use crate::policy::{self, CommandLine};
use crate::quote;
use crate::setup::launcher::{self, Target};
use crate::setup::recipe::{Choices, Recipe};
use crate::setup::site::Site;
use crate::setup::trial::{self, Trial};

/// Qwen Code cuts at about 29,000 characters, which include the command. A log leaves room for a long one.
const LIMITS: ClientLimits = ClientLimits { success_bytes: 28_000, failure_bytes: 24_000 };
/// All that the model gets of a longer output.
const PREVIEW: ClientLimits = ClientLimits { success_bytes: 4500, failure_bytes: 4500 };
/// Set for the model's commands, but not for hooks and MCP servers.
const COMMAND_VARIABLE: &str = "QWEN_CODE";
/// Qwen Code drops what it has not read when the shell exits, and a filter writes most at its end.
const TIME_TO_READ: Duration = Duration::from_millis(50);

pub struct Qwen;

impl Client for Qwen {
    fn name(&self) -> &'static str {
        "qwen"
    }

    fn title(&self) -> &'static str {
        "Qwen Code"
    }

    fn home_folder(&self) -> &'static str {
        ".qwen"
    }

    fn project_folder(&self) -> Option<&'static str> {
        None
    }

    fn recipe(&self, site: &Site, _: &Choices, _: Option<String>) -> anyhow::Result<Recipe> {
        // Another PATH, as under `doctor`, is no reason to change shells.
        let known = Target::of(&site.launcher_root()).and_then(|mut target| target.prefix.pop());
        let kept = known.and_then(|shell| launch::in_place_of(&shell, site).ok());
        kept.map_or_else(|| launch::in_place_of("bash", site), Ok)
    }

    fn steps_left(&self, site: &Site) -> Vec<String> {
        let folder = site.launcher_root();
        vec![format!("always start it as: PATH={}:\"$PATH\" qwen", quote::shell(&folder.to_string_lossy()))]
    }

    fn play(&self, trial: &Trial) -> anyhow::Result<String> {
        trial.shell(trial.launcher()?.env(COMMAND_VARIABLE, "1"), &["-c", trial::COMMAND])
    }

    fn launch(&self, launch: &Launch, arguments: &[OsString]) -> ExitCode {
        // A `bash` inside the command has to be the real one, or it would filter into pipes and files.
        let path = env::var_os("PATH").unwrap_or_default();
        let others = env::split_paths(&path).filter(|folder| !folder.ends_with(launcher::NAME));
        let path = env::join_paths(others).unwrap_or_default();
        let ended = launch.as_shell(arguments, &[("PATH", &path)], |command| {
            // In an interactive session every command gets a terminal, which only known logs can do without.
            let needs_terminal =
                io::stdout().is_terminal() && !CommandLine::parse(command).prints_only_logs();
            env::var_os(COMMAND_VARIABLE).filter(|_| !needs_terminal)?;
            Some(Job { preview: Some(PREVIEW), ..policy::job(command, LIMITS, &Config::load_or_warn())? })
        });
        if ended.was_filtered {
            thread::sleep(TIME_TO_READ);
        }
        ended.status.into()
    }
}
