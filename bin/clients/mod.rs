//! The agent clients: a file for each, behind one trait.

pub mod claude;
mod client;
pub mod codex;
pub mod copilot;
pub mod gemini;
mod launch;
mod limits;
mod opencode;
mod payload;
mod pi;
mod qwen;

use std::ffi::OsString;
use std::process::ExitCode;

pub use claude::{Claude, claude_project, claude_projects};
pub use client::{Client, Obstacle};
pub use codex::Codex;
pub use gemini::Gemini;
use launch::Launch;
pub use payload::answer;

use crate::setup::site::Site;

pub const ALL: [&dyn Client; 7] =
    [&Claude, &Codex, &Gemini, &opencode::OpenCode, &copilot::Copilot, &pi::Pi, &qwen::Qwen];

pub fn named(name: &str) -> Option<&'static dyn Client> {
    ALL.into_iter().find(|client| client.name() == name)
}

/// Runs a client's command, if this process was started as a launcher.
pub fn run_if_launcher(line: &[OsString]) -> Option<ExitCode> {
    let (name, arguments) = line.split_first()?;
    let launch = Launch::of(name.as_ref())?;
    let client = if launch.is_shell_prefix() { &Claude } else { named(Site::name_for(&launch.path)?)? };
    Some(client.launch(&launch, arguments))
}
