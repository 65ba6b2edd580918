//! What squeeze has to know about an agent client.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, ensure};

use super::launch::Launch;
use crate::setup::recipe::{Choices, Recipe};
use crate::setup::settings::{Format, Settings};
use crate::setup::site::{self, Site};
use crate::setup::trial::Trial;
use crate::sys::paths;

pub trait Client {
    /// Its program, and its name for `squeeze init`.
    fn name(&self) -> &'static str;

    /// Its name for people.
    fn title(&self) -> &'static str;

    /// Its folder, relative to the user's home.
    fn home_folder(&self) -> &'static str;

    /// Its folder, relative to a project, if a project can be set up by itself.
    fn project_folder(&self) -> Option<&'static str> {
        Some(self.home_folder())
    }

    /// Where an environment variable has moved the user's folder.
    fn moved_folder(&self) -> Option<PathBuf> {
        None
    }

    /// The settings that matter to squeeze. It edits the first file, which has to override the others.
    fn settings_files(&self, _folder: &Path, _project: Option<&Path>) -> Vec<PathBuf> {
        Vec::new()
    }

    fn format(&self) -> Format {
        Format::default()
    }

    /// What to install. `earlier_shell` is the shell or shell prefix that the settings give without squeeze.
    fn recipe(&self, site: &Site, choices: &Choices, earlier_shell: Option<String>)
    -> anyhow::Result<Recipe>;

    /// Every file that a recipe may have.
    fn files(&self, _site: &Site) -> Vec<PathBuf> {
        Vec::new()
    }

    /// What is left to the user after `init`.
    fn steps_left(&self, _site: &Site) -> Vec<String> {
        Vec::new()
    }

    /// Plays the client for the trial's command, and returns what its model would receive.
    fn play(&self, trial: &Trial) -> anyhow::Result<String>;

    /// What keeps the client from using a sound set-up.
    fn obstacle(&self, _site: &Site, _settings: &Settings) -> Option<Obstacle> {
        None
    }

    /// Runs as the client's launcher.
    fn launch(&self, launch: &Launch, arguments: &[OsString]) -> ExitCode {
        launch.as_shell(arguments, &[], |_| None).status.into()
    }

    fn user_folder(&self) -> Option<PathBuf> {
        self.moved_folder().or_else(|| Some(paths::home()?.join(self.home_folder())))
    }

    fn user_site(&self) -> anyhow::Result<Site> {
        let usual = site::home()?.join(self.home_folder());
        let moved = self.moved_folder().filter(|moved| *moved != usual);
        let own_folder = Site::own_folder(self.name(), moved.as_deref())?;
        Ok(site_of(self, None, moved.unwrap_or(usual), own_folder))
    }

    /// For the project in the current folder.
    fn project_site(&self) -> anyhow::Result<Site> {
        let project = env::current_dir().context("cannot find the current folder")?;
        let is_home = site::home()?.canonicalize().is_ok_and(|home| home == project);
        ensure!(!is_home, "this is your home folder, not a project: leave out --project");
        let cannot = || format!("{} cannot be set up for one project: leave out --project", self.title());
        let folder = project.join(self.project_folder().with_context(cannot)?);
        let own_folder = Site::own_folder(self.name(), Some(&folder))?;
        Ok(site_of(self, Some(project), folder, own_folder))
    }
}

fn site_of(
    client: &(impl Client + ?Sized),
    project: Option<PathBuf>,
    folder: PathBuf,
    own_folder: PathBuf,
) -> Site {
    let settings_files = client.settings_files(&folder, project.as_deref());
    Site { name: client.name(), project, folder, own_folder, settings_files, format: client.format() }
}

pub struct Obstacle {
    pub detail: String,
    pub fix: String,
}

impl Obstacle {
    pub fn hooks_off(settings_name: &str) -> Obstacle {
        Obstacle { detail: "hooks are turned off".into(), fix: format!("turn them on in {settings_name}") }
    }
}

/// The step for a client that reads a project's settings only once the user trusts the folder.
pub fn trust_step(site: &Site) -> Option<String> {
    site.project.as_ref().map(|_| "trust this folder when asked, or its settings are not read.".into())
}
