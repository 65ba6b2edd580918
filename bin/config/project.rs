//! A project's `.squeeze.toml`. It comes with a clone, so it may be anything.

use std::env;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};

use super::file::{Author, Settings};
use crate::git;
use crate::sys::files;

const MAX_BYTES: u64 = 16 << 10;

/// Where the file of the current work tree is, whether or not it exists.
pub fn path() -> Option<PathBuf> {
    Some(git::work_tree(&env::current_dir().ok()?)?.join(".squeeze.toml"))
}

/// Its settings, if it exists. A link could lead to a file of the user's, which an error would quote.
pub fn read(path: &Path) -> anyhow::Result<Option<Settings>> {
    let name = || path.display().to_string();
    let file = match files::open_plain(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        Err(_) if path.is_symlink() => bail!("{}: it is a link", name()),
        opened => opened.with_context(name)?,
    };
    ensure!(file.metadata().with_context(name)?.is_file(), "{}: it is no regular file", name());
    let mut bytes = Vec::new();
    file.take(MAX_BYTES + 1).read_to_end(&mut bytes).with_context(name)?;
    ensure!(bytes.len() as u64 <= MAX_BYTES, "{}: it is larger than {} KiB", name(), MAX_BYTES >> 10);
    Settings::parse(path, &bytes, Author::Project).map(Some)
}
