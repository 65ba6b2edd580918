//! Setting up a [launcher](crate::setup::launcher) in place of a shell, and running as one.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Context;

use crate::job::Job;
use crate::setup::launcher::{self, Target, is_launcher};
use crate::setup::recipe::{Recipe, text};
use crate::setup::site::Site;
use crate::sys::{paths, process};
use crate::wrap;

/// This process, started as a launcher.
pub struct Launch {
    pub path: PathBuf,
    pub target: Option<Target>,
}

/// How a launcher's command ended.
pub struct Ended {
    pub status: u8,
    pub was_filtered: bool,
}

impl Launch {
    /// `name` is what this process was called by.
    pub fn of(name: &Path) -> Option<Launch> {
        // A launcher that was found on the PATH has only the name of its shell.
        let on_path = || (name == "bash").then(env::current_exe)?.ok().filter(|own| is_launcher(own));
        let path = if is_launcher(name) { name.to_owned() } else { on_path()? };
        Some(Launch { target: Target::of(&path), path })
    }

    pub fn is_shell_prefix(&self) -> bool {
        self.path.ends_with(launcher::NAME)
    }

    /// What the client would run without squeeze.
    pub fn prefix(&self) -> Vec<OsString> {
        self.target.iter().flat_map(|target| &target.prefix).map(Into::into).collect()
    }

    /// Starts over as the installed binary if that is another build, or if `variables` are not set yet.
    /// Otherwise says whether squeeze is still installed.
    pub fn hand_over(&self, arguments: &[OsString], variables: &[(&str, &OsStr)]) -> bool {
        let Some(Target { binary, .. }) = &self.target else { return true };
        let own = env::current_exe().unwrap_or_else(|_| binary.clone());
        let are_set =
            variables.iter().all(|(name, value)| env::var_os(name).is_some_and(|set| set == *value));
        if are_set && paths::same_build(&own, binary) {
            return true;
        }
        process::replace_with(
            Command::new(binary).args(arguments).envs(variables.iter().copied()),
            Some(&self.path),
        );
        false
    }

    /// Runs the real shell. Only `-c COMMAND` is an agent's call, and gets the job that `job_for` gives it.
    pub fn as_shell(
        &self,
        arguments: &[OsString],
        variables: &[(&str, &OsStr)],
        job_for: impl FnOnce(&str) -> Option<Job>,
    ) -> Ended {
        let is_installed = self.target.is_some() && self.hand_over(arguments, variables);
        let job = match arguments {
            [flag, command] if flag == "-c" && is_installed => job_for(&command.to_string_lossy()),
            _ => None,
        };
        let mut words = self.prefix();
        if words.is_empty() {
            let shell = self.path.file_name().and_then(real_shell);
            words.push(shell.map_or(process::SHELL.into(), Into::into));
        }
        words.extend_from_slice(arguments);
        Ended { was_filtered: job.is_some(), status: wrap::status_of(&words, job) }
    }
}

/// Puts a launcher in place of `shell`, which is a path or a name on the PATH.
pub fn in_place_of(shell: &str, site: &Site) -> anyhow::Result<Recipe> {
    let unusable = || format!("the shell {shell} is not an absolute path to a program, and not on the PATH");
    let real = real_shell(shell.as_ref()).with_context(unusable)?;
    let path = site.launcher_root().join(real.file_name().with_context(unusable)?);
    let entries = site.format.shell_entry(text(&path)?).into_iter().collect();
    Ok(Recipe { entries, launcher: Some((path, vec![text(&real)?.into()])), ..Recipe::default() })
}

/// The shell behind a setting, which may name another site's launcher.
pub fn behind(shell: String) -> Option<String> {
    if is_launcher(&shell) { Target::of(shell.as_ref())?.prefix.pop() } else { Some(shell) }
}

fn real_shell(shell: &OsStr) -> Option<PathBuf> {
    paths::all_on_path(shell).find(|path| !is_launcher(path))
}
