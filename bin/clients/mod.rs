//! The agent clients, and where they keep their files.

pub mod codex;
pub mod gemini;
pub mod launcher;

use std::fmt;
use std::path::{Path, PathBuf};

use crate::sys::paths;

/// Claude Code cuts a project's folder name here, and adds a hash.
const MAX_FOLDER_NAME: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Client {
    Claude,
    Codex,
    Gemini,
}

impl Client {
    pub const ALL: [Client; 3] = [Client::Claude, Client::Codex, Client::Gemini];

    /// Its program, and its name for `squeeze init`.
    pub fn name(self) -> &'static str {
        match self {
            Client::Claude => "claude",
            Client::Codex => "codex",
            Client::Gemini => "gemini",
        }
    }

    /// Its folder in a home or a project.
    pub fn folder_in(self, parent: &Path) -> PathBuf {
        parent.join(format!(".{}", self.name()))
    }

    /// The user's folder, which an environment variable may move.
    pub fn user_folder(self) -> Option<PathBuf> {
        let moved = match self {
            Client::Claude => paths::from_env("CLAUDE_CONFIG_DIR"),
            Client::Codex => paths::from_env("CODEX_HOME"),
            Client::Gemini => paths::from_env("GEMINI_CLI_HOME").map(|home| self.folder_in(&home)),
        };
        moved.or_else(|| Some(self.folder_in(&paths::home()?)))
    }
}

impl fmt::Display for Client {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Client::Claude => "Claude Code",
            Client::Codex => "Codex",
            Client::Gemini => "Gemini CLI",
        })
    }
}

/// Claude Code's folders of transcripts and memory, one for each project.
pub fn claude_projects() -> impl Iterator<Item = PathBuf> {
    Client::Claude.user_folder().into_iter().flat_map(|folder| paths::children(folder.join("projects")))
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
    hashed.or(Client::Claude.user_folder().map(|folder| folder.join("projects").join(&name)))
}
