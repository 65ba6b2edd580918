//! Where the user's folders are. A variable that is empty or relative counts as unset.

use std::env;
use std::path::PathBuf;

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

/// The absolute path that an environment variable holds.
pub fn from_env(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute())
}

fn own_folder(variable: &str, under_home: &str) -> Option<PathBuf> {
    Some(from_env(variable).or_else(|| Some(home()?.join(under_home)))?.join("squeeze"))
}
