//! A list of changes to files, which is shown, or carried out in full or not at all.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use crate::sys::{atomic, paths};

/// Settings are a few kilobytes.
const MAX_TEXT_BYTES: u64 = 16 << 20;

/// What a file is to become.
pub enum Content {
    Text(String),
    /// Text that only the user may read.
    Private(String),
    Script(String),
    /// A program, with its time of change.
    CopyOf(PathBuf),
    Absent,
}

pub struct Change {
    pub path: PathBuf,
    content: Content,
    before: Option<Vec<u8>>,
    /// What the change does, a line each.
    pub details: Vec<String>,
}

impl Change {
    pub fn verb(&self) -> &'static str {
        match (&self.before, &self.content) {
            (_, Content::Absent) => "remove",
            (None, _) => "create",
            (Some(_), _) => "change",
        }
    }

    fn apply(&self) -> anyhow::Result<()> {
        let path = &self.path;
        // A running client writes its own settings.
        ensure!(read(path, u64::MAX)? == self.before, "{} has just changed: try again", path.display());
        match &self.content {
            Content::Text(text) => atomic::write(path, text.as_bytes()),
            Content::Private(text) => atomic::write_with_mode(path, text.as_bytes(), 0o600),
            Content::Script(text) => atomic::write_with_mode(path, text.as_bytes(), 0o755),
            Content::CopyOf(program) => {
                let cannot_read = || format!("cannot read {}", program.display());
                atomic::write_with_mode(path, &fs::read(program).with_context(cannot_read)?, 0o755)?;
                Ok(File::open(path)?.set_modified(fs::metadata(program)?.modified()?)?)
            }
            Content::Absent => remove(path),
        }
    }

    fn revert(&self) -> anyhow::Result<()> {
        self.before.as_ref().map_or_else(|| remove(&self.path), |bytes| atomic::write(&self.path, bytes))
    }
}

#[derive(Default)]
pub struct Changes(pub Vec<Change>);

impl Changes {
    /// Adds a change, unless the file is that way already. Changes are made in this order.
    pub fn push(&mut self, path: PathBuf, content: Content) -> anyhow::Result<Option<&mut Change>> {
        let before = read(&path, u64::MAX)?;
        let unchanged = match &content {
            Content::Text(text) | Content::Private(text) | Content::Script(text) => {
                before.as_deref() == Some(text.as_bytes())
            }
            Content::CopyOf(program) => paths::same_build(program, &path),
            Content::Absent => before.is_none(),
        };
        if unchanged {
            return Ok(None);
        }
        let read_only = fs::metadata(&path).is_ok_and(|file| file.permissions().readonly());
        ensure!(!read_only, "cannot change {}: it is read-only", path.display());
        self.0.push(Change { path, content, before, details: Vec::new() });
        Ok(self.0.last_mut())
    }

    /// The folders that the changes will make.
    pub fn new_folders(&self) -> impl Iterator<Item = &Path> {
        self.0.iter().flat_map(|change| change.path.ancestors().skip(1).take_while(|folder| !folder.exists()))
    }

    /// Makes the changes. If one fails, those before it are taken back.
    pub fn apply(&self) -> anyhow::Result<()> {
        let new_folders = self.new_folders().map(Path::to_owned).collect();
        for (done, change) in self.0.iter().enumerate() {
            if let Err(error) = change.apply() {
                self.0[..done].iter().rev().for_each(|change| drop(change.revert()));
                remove_empty_folders(new_folders);
                return Err(error);
            }
        }
        Ok(())
    }
}

pub fn remove_empty_folders(mut folders: Vec<PathBuf>) {
    folders.sort();
    folders.iter().rev().for_each(|folder| drop(fs::remove_dir(folder)));
}

/// A file's text, or `None` if there is no such file.
pub fn read_text(path: &Path) -> anyhow::Result<Option<String>> {
    let text = read(path, MAX_TEXT_BYTES)?.map(String::from_utf8).transpose();
    text.ok().with_context(|| format!("{}: the file is not UTF-8", path.display()))
}

fn read(path: &Path, max_bytes: u64) -> anyhow::Result<Option<Vec<u8>>> {
    let cannot_read = || format!("cannot read {}", path.display());
    let file = match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        file => file.with_context(cannot_read)?,
    };
    ensure!(file.is_file(), "{}: it is not a regular file", cannot_read());
    ensure!(file.len() <= max_bytes, "{}: it is over {} MiB", cannot_read(), max_bytes >> 20);
    fs::read(path).map(Some).with_context(cannot_read)
}

/// A symlink stays, as it does when its target is written.
fn remove(path: &Path) -> anyhow::Result<()> {
    path.canonicalize().and_then(fs::remove_file).with_context(|| format!("cannot remove {}", path.display()))
}
