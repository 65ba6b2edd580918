//! Files and folders that belong to the user alone.

use std::ffi::OsString;
use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
pub use std::os::unix::fs::{FileExt, symlink};
use std::path::{Path, PathBuf};

pub use super::os::allocate;

/// Standard input, as a file to open.
pub const STANDARD_INPUT: &str = "/dev/stdin";

/// Options that create a file for its owner alone.
pub fn private() -> OpenOptions {
    let mut options = File::options();
    options.read(true).write(true).create(true).mode(0o600);
    options
}

/// Opens a file to read, without following a link at its own name or waiting for a pipe's writer.
pub fn open_plain(path: &Path) -> io::Result<File> {
    File::options().read(true).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK).open(path)
}

pub fn make_private_folder(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)
}

/// Anyone may have put a folder or a link of that name in a shared temporary folder.
pub fn is_private_folder(folder: &Path) -> bool {
    fs::symlink_metadata(folder)
        .is_ok_and(|found| found.is_dir() && found.uid() == user() && found.mode() & 0o077 == 0)
}

pub fn user() -> u32 {
    rustix::process::geteuid().as_raw()
}

/// Whether an open file has not been removed.
pub fn has_name(file: &File) -> bool {
    file.metadata().is_ok_and(|found| found.nlink() > 0)
}

/// The path whose `as_encoded_bytes` these are.
pub fn path_of(bytes: Vec<u8>) -> PathBuf {
    OsString::from_vec(bytes).into()
}
