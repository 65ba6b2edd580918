//! pi runs each command with the program in its `shellPath` setting.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use squeeze::ClientLimits;

use super::client::Client;
use super::launch::{self, Launch};
use crate::config::Config;
use crate::policy;
use crate::setup::recipe::{Choices, Recipe};
use crate::setup::settings::Format;
use crate::setup::site::Site;
use crate::setup::trial::{self, Trial};
use crate::sys::paths;

/// pi keeps the last 51,200 bytes or 2,000 lines. A log gets fewer bytes, to fit the lines too.
const LIMITS: ClientLimits = ClientLimits { success_bytes: 51_200, failure_bytes: 30_000 };
const FOLDER_VARIABLE: &str = "PI_CODING_AGENT_DIR";

pub struct Pi;

impl Client for Pi {
    fn name(&self) -> &'static str {
        "pi"
    }

    fn title(&self) -> &'static str {
        "pi"
    }

    fn home_folder(&self) -> &'static str {
        ".pi/agent"
    }

    fn project_folder(&self) -> Option<&'static str> {
        Some(".pi")
    }

    fn moved_folder(&self) -> Option<PathBuf> {
        // pi expands a leading `~`. The other clients take it for a folder of that name.
        let folder = PathBuf::from(env::var_os(FOLDER_VARIABLE)?);
        match folder.strip_prefix("~") {
            Ok(rest) => Some(paths::home()?.join(rest)),
            Err(_) => paths::from_env(FOLDER_VARIABLE),
        }
    }

    fn settings_files(&self, folder: &Path, _: Option<&Path>) -> Vec<PathBuf> {
        vec![folder.join("settings.json")]
    }

    fn format(&self) -> Format {
        Format { shell_key: Some("shellPath"), ..Format::default() }
    }

    fn recipe(&self, site: &Site, _: &Choices, earlier: Option<String>) -> anyhow::Result<Recipe> {
        let usual = if Path::new("/bin/bash").exists() { "/bin/bash" } else { "bash" };
        launch::in_place_of(earlier.and_then(launch::behind).as_deref().unwrap_or(usual), site)
    }

    fn play(&self, trial: &Trial) -> anyhow::Result<String> {
        trial.shell(&mut trial.launcher()?, &["-c", trial::COMMAND])
    }

    fn launch(&self, launch: &Launch, arguments: &[OsString]) -> ExitCode {
        let job_for =
            |command: &str| Some(policy::job(command, LIMITS, &Config::load_or_warn())?.under(self.name()));
        launch.as_shell(arguments, &[], job_for).status.into()
    }
}
