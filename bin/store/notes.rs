//! Short texts that one call of a hook leaves for a later one.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::layout;
use crate::sys::{files, paths};

/// The commands that a client has left running, for a hook that later learns only their shell's name.
pub const RUNNING: Notes = Notes { folder: "running", lifetime: Duration::from_secs(24 * 60 * 60) };
/// The MCP tools whose server has raised the client's limit.
pub const RAISED_LIMITS: Notes = Notes { folder: "raised", lifetime: layout::LIFETIME };

pub struct Notes {
    folder: &'static str,
    /// An older note goes when another is written.
    lifetime: Duration,
}

impl Notes {
    pub fn write(&self, name: &str, text: &str) {
        layout::write_in(|store| {
            files::make_private_folder(&store.join(self.folder))?;
            paths::remove_older(paths::children(store.join(self.folder)), self.lifetime);
            files::private().truncate(true).open(self.path(store, name))?.write_all(text.as_bytes())
        });
    }

    pub fn read(&self, name: &str) -> Option<String> {
        layout::folders().find_map(|store| fs::read_to_string(self.path(&store, name)).ok())
    }

    pub fn forget(&self, name: &str) {
        layout::folders().for_each(|store| drop(fs::remove_file(self.path(&store, name))));
    }

    fn path(&self, store: &Path, name: &str) -> PathBuf {
        store.join(self.folder).join(utf8_percent_encode(name, NON_ALPHANUMERIC).to_string())
    }
}
