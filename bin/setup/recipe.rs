//! What a client needs: entries in its settings, files of squeeze's own, and perhaps a launcher.

use std::path::{Path, PathBuf};

use anyhow::Context;
use serde::{Deserialize, Serialize};

use super::settings::{Entry, HOOK_MARK};
use crate::quote;

/// Marks a file as squeeze's own, to be replaced and removed without asking.
pub const FILE_MARK: &str = "# Written by `squeeze init`. Delete this line to keep your own changes.";

#[derive(Default)]
pub struct Recipe {
    pub entries: Vec<Entry>,
    /// Each holds `FILE_MARK`.
    pub files: Vec<(PathBuf, String)>,
    /// Where the launcher goes, and what it runs commands with.
    pub launcher: Option<(PathBuf, Vec<String>)>,
    /// What the user should know.
    pub notes: Vec<String>,
}

/// What a set-up is made from.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Choices {
    /// The installed squeeze.
    pub binary: PathBuf,
    pub context: bool,
    pub remind: bool,
    /// The user's `$SHELL`.
    pub shell: Option<String>,
}

impl Choices {
    /// The shell command `squeeze hook ARGUMENTS`. Once the binary is gone, it succeeds and says nothing.
    pub fn hook_command(&self, arguments: &str) -> anyhow::Result<String> {
        let binary = quote::shell(text(&self.binary)?);
        Ok(format!("[ ! -x {binary} ] || exec {binary} hook {arguments}{HOOK_MARK}"))
    }

    /// The entry that runs `squeeze hook ARGUMENTS` on an event.
    pub fn hook(&self, event: &str, matcher: &str, arguments: &str) -> anyhow::Result<Entry> {
        Ok(Entry::Hook {
            event: event.into(),
            matcher: matcher.into(),
            command: self.hook_command(arguments)?,
        })
    }
}

/// `text` below the mark, for a file in which `#` starts a comment.
pub fn marked(text: &str) -> String {
    format!("{FILE_MARK}\n{text}")
}

/// A path, as settings hold it.
pub fn text(path: &Path) -> anyhow::Result<&str> {
    path.to_str()
        .with_context(|| format!("the path {} is not UTF-8, so settings cannot hold it", path.display()))
}
