//! Where one client's set-up lives, for the user or for one project.

use std::path::{Path, PathBuf};

use anyhow::Context;

use super::changes::read_text;
use super::launcher;
use super::settings::{Format, Settings};
use crate::sys::paths;

pub struct Site {
    /// The client's name for `squeeze init`.
    pub name: &'static str,
    pub project: Option<PathBuf>,
    /// The client's folder.
    pub folder: PathBuf,
    /// The folder for what the client runs, and for the record of the set-up.
    pub own_folder: PathBuf,
    /// The client's settings. squeeze edits the first file, which overrides the others.
    pub settings_files: Vec<PathBuf>,
    pub format: Format,
}

impl Site {
    /// The own folder for a client's usual place or, given its `folder`, for any other.
    ///
    /// It is not with the saved runs, which may be purged, and which a sandbox may be allowed to write.
    pub fn own_folder(name: &str, folder: Option<&Path>) -> anyhow::Result<PathBuf> {
        // FNV-1a, since the name must be the same in every version.
        let step = |hash: u64, &byte: &u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        let hash =
            |folder: &Path| folder.as_os_str().as_encoded_bytes().iter().fold(0xcbf2_9ce4_8422_2325, step);
        let name = folder.map_or(name.into(), |folder| format!("{name}-{:016x}", hash(folder)));
        Ok(home()?.join(".local/share/squeeze").join(name))
    }

    /// The name of the client whose own folder holds `launcher`.
    pub fn name_for(launcher: &Path) -> Option<&str> {
        launcher::root(launcher)?.parent()?.file_name()?.to_str()?.split('-').next()
    }

    /// The settings file that squeeze edits, for a client that needs one.
    pub fn settings_path(&self) -> Option<&Path> {
        self.settings_files.first().map(PathBuf::as_path)
    }

    pub fn settings_text(&self) -> anyhow::Result<Option<String>> {
        self.settings_path().map_or(Ok(None), read_text)
    }

    /// Names the settings file, for a message.
    pub fn settings_name(&self) -> String {
        self.settings_path().unwrap_or(&self.folder).display().to_string()
    }

    /// Parses `text`, which is or was the settings file.
    pub fn parse(&self, text: Option<&str>) -> anyhow::Result<Settings> {
        Settings::parse(text.unwrap_or_default(), self.format).with_context(|| self.settings_name())
    }

    pub fn settings(&self) -> anyhow::Result<Settings> {
        self.parse(self.settings_text()?.as_deref())
    }

    /// The shell or shell prefix that this site sets, with `first` as the file that squeeze edits.
    pub fn shell(&self, first: &Settings) -> Option<String> {
        let shell_in = |path: &PathBuf| self.parse(read_text(path).ok()?.as_deref()).ok()?.shell();
        first.shell().or_else(|| self.settings_files.iter().skip(1).find_map(shell_in))
    }

    /// The launcher, or the folder that holds it.
    pub fn launcher_root(&self) -> PathBuf {
        self.own_folder.join(launcher::NAME)
    }

    /// Where squeeze is copied if it is installed within the agent's reach.
    pub fn binary_copy(&self) -> PathBuf {
        self.own_folder.join("squeeze")
    }

    /// The command that sets this site up.
    pub fn init_command(&self) -> String {
        format!("squeeze init {}{}", self.name, if self.project.is_some() { " --project" } else { "" })
    }
}

pub fn home() -> anyhow::Result<PathBuf> {
    paths::home().context("HOME is not set to an absolute path")
}
