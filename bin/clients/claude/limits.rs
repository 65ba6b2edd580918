//! How much of a command's output Claude Code shows.

use std::env;
use std::path::{Path, PathBuf};

use squeeze::ClientLimits;

use super::Claude;
use crate::clients::{Client, limits};
use crate::sys::paths;

/// A failure's 10,000 characters include a line with its exit code. No setting raises them.
const USUAL: ClientLimits = ClientLimits { success_bytes: 30_000, failure_bytes: 9_900 };
/// All that the model gets of a longer success.
const PREVIEW_BYTES: usize = 2000;
/// An organisation's settings, on Linux and on macOS.
const MANAGED: [&str; 2] = [
    "/etc/claude-code/managed-settings.json",
    "/Library/Application Support/ClaudeCode/managed-settings.json",
];

pub fn of_shell() -> ClientLimits {
    let setting = limits::number(&limits::read(settings_files()), "/bashOutputMaxChars");
    // The variable can only lower the limit.
    let variable =
        || env::var("BASH_MAX_OUTPUT_LENGTH").ok()?.parse().ok().filter(|&limit: &usize| limit > 0);
    let success_bytes = match setting {
        Some(limit) => limit.clamp(4000, 128_000),
        None => USUAL.success_bytes.min(variable().unwrap_or(usize::MAX)),
    };
    ClientLimits { success_bytes, failure_bytes: USUAL.failure_bytes.min(success_bytes) }
}

pub fn preview(limits: ClientLimits) -> ClientLimits {
    ClientLimits { success_bytes: PREVIEW_BYTES, ..limits }
}

/// Each overrides those after it. A command is not told its project, which is the nearest folder with settings.
fn settings_files() -> impl Iterator<Item = PathBuf> {
    let (here, home) = (env::current_dir().unwrap_or_default(), paths::home());
    let folder_of = |project: &Path| project.join(Claude.home_folder());
    let project =
        here.ancestors().find(|folder| Some(*folder) != home.as_deref() && folder_of(folder).is_dir());
    let of_project = project.map(|project| Claude.settings_files(&folder_of(project), Some(project)));
    let of_user = Claude.user_folder().map(|folder| Claude.settings_files(&folder, None));
    MANAGED.into_iter().map(PathBuf::from).chain(of_project.into_iter().chain(of_user).flatten())
}
