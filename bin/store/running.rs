//! The commands that a client has left running, for a hook that later learns only their shell's name.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::layout;
use crate::sys::{files, paths};

const FOLDER: &str = "running";
const LIFETIME: Duration = Duration::from_secs(24 * 60 * 60);

pub fn note(shell: &str, command: &str) {
    layout::write_in(|store| {
        files::make_private_folder(&store.join(FOLDER))?;
        paths::remove_older(paths::children(store.join(FOLDER)), LIFETIME);
        files::private().truncate(true).open(path(store, shell))?.write_all(command.as_bytes())
    });
}

pub fn command(shell: &str) -> Option<String> {
    layout::folders().find_map(|store| fs::read_to_string(path(&store, shell)).ok())
}

pub fn forget(shell: &str) {
    layout::folders().for_each(|store| drop(fs::remove_file(path(&store, shell))));
}

fn path(store: &Path, shell: &str) -> PathBuf {
    store.join(FOLDER).join(utf8_percent_encode(shell, NON_ALPHANUMERIC).to_string())
}
