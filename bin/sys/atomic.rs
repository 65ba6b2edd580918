//! Writing a file in one step, so that a full disk or a kill leaves nothing torn.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};

use anyhow::Context;
use tempfile::NamedTempFile;

use super::paths::MAX_LINKS;

/// Writes `contents` to `path`, making its folder if need be.
///
/// A symlink stays, and its target is replaced. An existing file keeps its mode, and a read-only
/// one is an error.
pub fn write(path: &Path, contents: &[u8]) -> anyhow::Result<()> {
    write_with_mode(path, contents, 0o666)
}

/// As [`write`], where a new file gets `mode`, less the umask.
pub fn write_with_mode(path: &Path, contents: &[u8], mode: u32) -> anyhow::Result<()> {
    replace(path, contents, mode).with_context(|| format!("cannot write {}", path.display()))
}

/// Makes a new file, and its folder if need be. It replaces nothing, and only the user can read it.
pub fn create<T>(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<T>) -> io::Result<T> {
    let path = std::path::absolute(path)?;
    let mut new = temporary_beside(&path, 0o600)?;
    let filled = fill(new.as_file_mut())?;
    new.as_file().sync_all()?;
    new.persist_noclobber(path)?;
    Ok(filled)
}

fn temporary_beside(path: &Path, mode: u32) -> io::Result<NamedTempFile> {
    let folder = path.parent().ok_or(io::ErrorKind::IsADirectory)?;
    fs::create_dir_all(folder)?;
    tempfile::Builder::new().prefix(".squeeze-").permissions(Permissions::from_mode(mode)).tempfile_in(folder)
}

fn replace(path: &Path, contents: &[u8], mode: u32) -> io::Result<()> {
    let target = follow_links(std::path::absolute(path)?)?;
    let old = fs::metadata(&target).ok();
    match &old {
        Some(old) if !old.is_file() => return Err(io::Error::other("it is not a regular file")),
        Some(old) if old.permissions().readonly() => return Err(io::Error::other("it is read-only")),
        _ => {}
    }
    let mut new = temporary_beside(&target, if old.is_some() { 0o600 } else { mode })?;
    new.as_file_mut().write_all(contents)?;
    if let Some(old) = old {
        // Only root may give a file away; for anyone else the new file is rightly their own.
        let _ = fchown(new.as_file(), Some(old.uid()), Some(old.gid()));
        new.as_file().set_permissions(old.permissions())?;
    }
    new.as_file().sync_all()?;
    new.persist(&target)?;
    Ok(())
}

/// Unlike `canonicalize`, this also follows a link whose target does not exist yet.
fn follow_links(mut path: PathBuf) -> io::Result<PathBuf> {
    for _ in 0..MAX_LINKS {
        let Ok(target) = fs::read_link(&path) else { return Ok(path) };
        path.pop();
        path.push(target);
    }
    Err(rustix::io::Errno::LOOP.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_and_its_targets_mode_survive() {
        let folder = tempfile::tempdir().unwrap();
        let (link, target) = (folder.path().join("link"), folder.path().join("target"));
        std::os::unix::fs::symlink("target", &link).unwrap();
        write(&link, b"first").unwrap();
        fs::set_permissions(&target, Permissions::from_mode(0o640)).unwrap();
        write(&link, b"second").unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read(&target).unwrap(), b"second");
        assert_eq!(fs::metadata(&target).unwrap().mode() & 0o777, 0o640);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    }

    #[test]
    fn a_read_only_file_stays_as_it_is() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("new/file");
        write_with_mode(&path, b"first", 0o444).unwrap();
        assert!(format!("{:#}", write(&path, b"second").unwrap_err()).ends_with("it is read-only"));
        assert_eq!(fs::read(&path).unwrap(), b"first");
    }
}
