//! Finding the user's folders, files and programs. A variable that is empty or relative counts as unset.

use std::ffi::OsStr;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{env, fs};

/// More links in a row are a loop.
pub const MAX_LINKS: usize = 40;

/// The user's home folder.
pub fn home() -> Option<PathBuf> {
    from_env("HOME")
}

/// squeeze's folder for saved runs and statistics.
pub fn state() -> Option<PathBuf> {
    own_folder("XDG_STATE_HOME", ".local/state")
}

/// squeeze's folder for settings.
pub fn config() -> Option<PathBuf> {
    own_folder("XDG_CONFIG_HOME", ".config")
}

/// The folder for temporary files.
pub fn temporary() -> PathBuf {
    from_env("TMPDIR").unwrap_or_else(|| "/tmp".into())
}

/// The absolute path that an environment variable holds.
pub fn from_env(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute())
}

/// Where the shell would find `program`.
pub fn on_path(program: &str) -> Option<PathBuf> {
    all_on_path(program.as_ref()).next()
}

/// Each place of `program` on the PATH, in order. An absolute path stands for itself.
pub fn all_on_path(program: &OsStr) -> impl Iterator<Item = PathBuf> {
    let folders: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    folders
        .into_iter()
        .map(move |folder| folder.join(program))
        .filter(|path| path.is_absolute() && is_program(path))
}

/// Whether two files are the same build. A copy is given its original's time.
pub fn same_build(one: &Path, other: &Path) -> bool {
    let stamp = |path| fs::metadata(path).and_then(|file| Ok((file.len(), file.modified()?))).ok();
    stamp(one).is_some_and(|one| Some(one) == stamp(other))
}

/// Whether `path` is a file that can be run.
pub fn is_program(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}

/// What is in `folder`, as far as it can be read.
pub fn children(folder: PathBuf) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// When `path` last changed.
pub fn modified(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).and_then(|found| found.modified()).ok()
}

/// Removes those of `files` that have not changed for `age`.
pub fn remove_older(files: impl Iterator<Item = PathBuf>, age: Duration) {
    let is_old = |path: &PathBuf| modified(path).and_then(|time| time.elapsed().ok()) > Some(age);
    files.filter(is_old).for_each(|path| drop(fs::remove_file(path)));
}

fn own_folder(variable: &str, under_home: &str) -> Option<PathBuf> {
    Some(from_env(variable).or_else(|| Some(home()?.join(under_home)))?.join("squeeze"))
}
