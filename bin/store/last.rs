//! Which run came last in a directory, for `--baseline last`.
//!
//! A file named by a hash of the owner, the directory and the command holds the run's ID. A run that leaves no copy
//! removes that file, or an older run would pass for the last.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use super::access::Owner;
use super::layout::{self, LAST};
use super::saved::{Id, Saved};
use crate::sys::{files, paths};

/// The words of each simple command of a command line.
pub type Command = Vec<Vec<String>>;

/// The last run of `command` or, with none, of anything, by whoever started this process.
pub fn find(command: Option<&Command>) -> Option<Saved> {
    let notes = layout::folders().map(|store| path(&store, &Owner::current(), command));
    let newest = notes.max_by_key(|note| paths::modified(note))?;
    Saved::find(Id::parse(&fs::read_to_string(newest).ok()?)?).ok()
}

pub(super) fn note(store: &Path, owner: &Owner, command: Option<&Command>, id: Id) {
    let _ = files::make_private_folder(&store.join(LAST));
    for command in command.map(Some).into_iter().chain([None]) {
        let note = files::private().open(path(store, owner, command));
        let _ = note.and_then(|mut note| note.write_all(id.to_string().as_bytes()));
    }
}

pub(super) fn forget(owner: &Owner, command: Option<&Command>) {
    for store in layout::folders() {
        [command, None].into_iter().for_each(|command| drop(fs::remove_file(path(&store, owner, command))));
    }
}

fn path(store: &Path, owner: &Owner, command: Option<&Command>) -> PathBuf {
    let mut hasher = DefaultHasher::new();
    (owner, env::current_dir().ok(), command).hash(&mut hasher);
    store.join(LAST).join(format!("{:016x}", hasher.finish()))
}
