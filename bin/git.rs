//! Looking at a git repository.

use std::path::Path;
use std::process::{Command, Stdio};

/// The top of the work tree that holds the absolute `path`.
pub fn work_tree(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git/HEAD").exists() || folder.join(".git").is_file())
}

/// What git prints in `folder`, or `None` outside a repository and without git.
pub fn output(folder: &Path, arguments: &[&str]) -> Option<String> {
    let mut git = Command::new("git");
    // Only looking: take no lock from under the agent, and start no monitor that the repository names.
    git.args(["--no-optional-locks", "-c", "core.fsmonitor=false"]).args(arguments).current_dir(folder);
    let output = git.stdin(Stdio::null()).output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).into_owned())
}
