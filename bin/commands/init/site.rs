//! Where one client's set-up lives, for the user or for one project.

use std::env;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use anyhow::{Context, ensure};

use super::changes::read_text;
use super::settings::Settings;
use crate::clients::Client;
use crate::clients::launcher;
use crate::sys::paths;

pub struct Site {
    pub client: Client,
    pub project: Option<PathBuf>,
    /// The client's folder.
    pub folder: PathBuf,
    /// The folder for what the client runs, and for the record of the set-up.
    pub own_folder: PathBuf,
}

impl Site {
    pub fn for_user(client: Client) -> anyhow::Result<Site> {
        let usual = client.folder_in(&home()?);
        match client.user_folder().filter(|moved| *moved != usual) {
            Some(moved) => Site::named_after(client, None, moved),
            None => {
                Ok(Site { client, project: None, folder: usual, own_folder: sites()?.join(client.name()) })
            }
        }
    }

    /// For the project in the current folder.
    pub fn for_project(client: Client) -> anyhow::Result<Site> {
        let project = env::current_dir().context("cannot find the current folder")?;
        let is_home = home()?.canonicalize().is_ok_and(|home| home == project);
        ensure!(!is_home, "this is your home folder, not a project: leave out --project");
        Site::named_after(client, Some(project.clone()), client.folder_in(&project))
    }

    fn named_after(client: Client, project: Option<PathBuf>, folder: PathBuf) -> anyhow::Result<Site> {
        // FNV-1a, since the name must be the same in every version.
        let step = |hash: u64, &byte: &u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        let hash = folder.as_os_str().as_bytes().iter().fold(0xcbf2_9ce4_8422_2325, step);
        Ok(Site {
            client,
            project,
            folder,
            own_folder: sites()?.join(format!("{}-{hash:016x}", client.name())),
        })
    }

    pub fn settings_path(&self) -> PathBuf {
        self.folder.join(match self.client {
            Client::Claude if self.project.is_some() => "settings.local.json",
            Client::Claude | Client::Gemini => "settings.json",
            Client::Codex => "hooks.json",
        })
    }

    /// Parses `text`, which is or was the settings file.
    pub fn parse(&self, text: Option<&str>) -> anyhow::Result<Settings> {
        Settings::parse(text.unwrap_or_default(), self.client == Client::Gemini)
            .with_context(|| self.settings_path().display().to_string())
    }

    pub fn settings(&self) -> anyhow::Result<Settings> {
        self.parse(read_text(&self.settings_path())?.as_deref())
    }

    /// The shell prefix in the settings that a Claude Code project commits.
    pub fn shared_prefix(&self) -> Option<String> {
        self.parse(read_text(&self.folder.join("settings.json")).ok()?.as_deref()).ok()?.prefix()
    }

    pub fn launcher(&self) -> PathBuf {
        self.own_folder.join(launcher::NAME)
    }

    /// The command that sets this site up.
    pub fn init_command(&self) -> String {
        format!(
            "squeeze init {}{}",
            self.client.name(),
            if self.project.is_some() { " --project" } else { "" }
        )
    }
}

fn home() -> anyhow::Result<PathBuf> {
    paths::home().context("HOME is not set to an absolute path")
}

/// Not with the saved runs, which may be purged, and which a sandbox may be allowed to write.
fn sites() -> anyhow::Result<PathBuf> {
    Ok(home()?.join(".local/share/squeeze"))
}
