//! Where the stores are, how much they hold, and how they are written to.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Once};
use std::time::{Duration, SystemTime};
use std::{io, iter};

use crate::sys::paths;

pub const RUN_BYTES: u64 = 32 << 20;
/// How much of that is for the end of a longer run.
pub const END_BYTES: u64 = 8 << 20;
pub const STORE_BYTES: u64 = 256 << 20;
pub const LIFETIME: Duration = Duration::from_secs(7 * 24 * 60 * 60);

const VERSION: &str = "v1";
pub const RUNS: &str = "runs";

/// The folder of each store, with all versions of the layout in it. They need not exist.
pub fn roots() -> impl Iterator<Item = PathBuf> {
    // Claude Code's sandbox has a temporary folder of its own, inside the user's.
    let inside = ["".into(), "claude".into(), format!("claude-{}", user())];
    let temporary = inside.map(|folder| temporary_root(&folder)).into_iter().filter(|root| is_private(root));
    home_root().into_iter().chain(temporary)
}

/// The current version's folder in each store.
pub fn folders() -> impl Iterator<Item = PathBuf> {
    roots().map(|root| root.join(VERSION))
}

/// Does `work` in the folder of the first store that allows it, making the store if need be.
pub fn write_in<T>(mut work: impl FnMut(&Path) -> io::Result<T>) -> Option<T> {
    static SURVIVE_SIZE_LIMIT: Once = Once::new();
    // Under `ulimit -f`, a write is then an error like any other, instead of the end of the process.
    SURVIVE_SIZE_LIMIT
        .call_once(|| drop(signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::default())));

    let temporary =
        iter::once_with(|| temporary_root("")).filter(|root| make(root).is_ok() && is_private(root));
    home_root().into_iter().chain(temporary).find_map(|root| {
        let folder = root.join(VERSION);
        match work(&folder) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                make(&folder.join(RUNS)).and_then(|()| work(&folder)).ok()
            }
            done => done.ok(),
        }
    })
}

/// Options that create a file for its owner alone.
pub fn private_file() -> OpenOptions {
    let mut options = File::options();
    options.read(true).write(true).create(true).mode(0o600);
    options
}

/// The time since 1970.
pub fn now() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

fn home_root() -> Option<PathBuf> {
    Some(paths::state()?.join("store"))
}

fn temporary_root(inside: &str) -> PathBuf {
    let temporary = paths::from_env("TMPDIR").unwrap_or_else(|| "/tmp".into());
    temporary.join(inside).join(format!("squeeze-{}", user()))
}

fn user() -> u32 {
    rustix::process::geteuid().as_raw()
}

pub fn make(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)
}

/// Anyone may have put a folder or a link of that name in a shared temporary folder.
fn is_private(folder: &Path) -> bool {
    fs::symlink_metadata(folder)
        .is_ok_and(|found| found.is_dir() && found.uid() == user() && found.mode() & 0o077 == 0)
}
