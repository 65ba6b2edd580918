//! Where the stores are, how much they hold, and how they are written to.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{io, iter};

use crate::sys::files::{is_private_folder, make_private_folder, user};
use crate::sys::{paths, signals};

pub const RUN_BYTES: u64 = 32 << 20;
/// How much of that is for the end of a longer run.
pub const END_BYTES: u64 = 8 << 20;
pub const STORE_BYTES: u64 = 256 << 20;
pub const LIFETIME: Duration = Duration::from_secs(7 * 24 * 60 * 60);

const VERSION: &str = "v1";
pub const RUNS: &str = "runs";
pub const LAST: &str = "last";

/// The folder of each store, with all versions of the layout in it. They need not exist.
pub fn roots() -> impl Iterator<Item = PathBuf> {
    // Claude Code's sandbox has a temporary folder of its own, inside the user's.
    let inside = ["".into(), "claude".into(), format!("claude-{}", user())];
    let temporary =
        inside.map(|folder| temporary_root(&folder)).into_iter().filter(|root| is_private_folder(root));
    home_root().into_iter().chain(temporary)
}

/// The current version's folder in each store.
pub fn folders() -> impl Iterator<Item = PathBuf> {
    roots().map(|root| root.join(VERSION))
}

/// Does `work` in the folder of the first store that allows it, making the store if need be.
pub fn write_in<T>(mut work: impl FnMut(&Path) -> io::Result<T>) -> Option<T> {
    signals::survive_size_limit();
    let temporary = iter::once_with(|| temporary_root(""))
        .filter(|root| make_private_folder(root).is_ok() && is_private_folder(root));
    home_root().into_iter().chain(temporary).find_map(|root| {
        let folder = root.join(VERSION);
        match work(&folder) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                make_private_folder(&folder.join(RUNS)).and_then(|()| work(&folder)).ok()
            }
            done => done.ok(),
        }
    })
}

/// The time since 1970.
pub fn now() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

fn home_root() -> Option<PathBuf> {
    Some(paths::state()?.join("store"))
}

fn temporary_root(inside: &str) -> PathBuf {
    paths::temporary().join(inside).join(format!("squeeze-{}", user()))
}
