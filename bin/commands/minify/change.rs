//! One file's change: planned first, and saved only after a checked backup.

use std::collections::HashSet;
use std::fs;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use squeeze_markdown::{self as markdown, Minified, Role};

use crate::commands::context_file;
use crate::git;
use crate::sys::atomic;

const ESCAPED_IN_LINKS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'/');

pub struct Change {
    pub path: PathBuf,
    pub old: String,
    /// The file as it was, in its own encoding.
    pub old_bytes: Vec<u8>,
    pub new: Minified,
    /// Where the narrative goes, if any was cut.
    pub archive: Option<PathBuf>,
    /// Set once the file has been written.
    pub backup: Option<PathBuf>,
}

/// Plans changes, and gives each an archive file of its own.
#[derive(Default)]
pub struct Planner {
    archives: HashSet<PathBuf>,
}

impl Planner {
    pub fn plan(&mut self, path: PathBuf) -> anyhow::Result<Change> {
        let (old, old_bytes) = context_file::read_with_bytes(&path)?;
        let file = context_file::located(&path)?;
        let here = std::env::current_dir().unwrap_or_default();
        let folder = file.parent().unwrap_or(&file);
        let docs = folder.ancestors().take(3).find(|above| above.ends_with("docs"));
        let project = (docs.and_then(Path::parent))
            .or_else(|| git::work_tree(folder))
            .or(folder.starts_with(&here).then_some(&here));
        let stem = file.file_stem().unwrap_or_default().to_string_lossy();
        let archives = project.unwrap_or(folder).join("docs/archive");
        let mut names = dated().map(|date| archives.join(format!("{stem}-{date}.md")));
        let archive = names.find(|name| is_free(name) && !self.archives.contains(name)).unwrap_or_default();

        let link =
            percent_encode(relative(&archive, folder).as_os_str().as_encoded_bytes(), ESCAPED_IN_LINKS)
                .to_string();
        let new = markdown::minify(&old, Role::Archived(&link));
        let archive = new.archive.is_some().then(|| {
            self.archives.insert(archive.clone());
            archive.strip_prefix(&here).unwrap_or(&archive).to_owned()
        });
        Ok(Change { path, old, old_bytes, new, archive, backup: None })
    }
}

impl Change {
    pub fn is_smaller(&self) -> bool {
        self.new.text != self.old
    }

    /// Writes the backup, the archive and the file, in that order. A failure leaves all as it was.
    pub fn save(&mut self) -> anyhow::Result<()> {
        let mut created = Vec::new();
        let saved = self.write_all(&mut created);
        match saved {
            Ok(()) => self.backup = created.into_iter().next(),
            Err(_) => created.iter().for_each(|path| drop(fs::remove_file(path))),
        }
        saved
    }

    fn write_all(&self, created: &mut Vec<PathBuf>) -> anyhow::Result<()> {
        let name = self.path.display();
        let metadata = fs::metadata(&self.path).with_context(|| format!("cannot write {name}"))?;
        ensure!(metadata.is_file(), "cannot write {name}: it is not a regular file");
        let mut backups = dated().map(|date| self.path.with_added_extension(format!("minify-backup-{date}")));
        let backup = backups.find(|backup| is_free(backup)).unwrap_or_default();
        let archive = self.archive.iter().zip(self.new.archive.as_deref().map(str::as_bytes));
        for (path, text) in [(&backup, &self.old_bytes[..])].into_iter().chain(archive) {
            create_checked(path, text, metadata.permissions())
                .with_context(|| format!("{name} is not written: cannot write {}", path.display()))?;
            created.push(path.clone());
        }
        let is_unchanged = fs::read(&self.path).is_ok_and(|now| now == self.old_bytes);
        ensure!(is_unchanged, "{name} is not written: it has changed since the preview");
        atomic::write(&self.path, self.new.text.as_bytes())
    }
}

/// Today's date, and then the same with `-2`, `-3` and so on.
fn dated() -> impl Iterator<Item = String> {
    let today = jiff::ZonedDateTime::now().date();
    (1..).map(move |count: u64| if count == 1 { today.to_string() } else { format!("{today}-{count}") })
}

fn is_free(path: &Path) -> bool {
    path.symlink_metadata().is_err()
}

/// Makes a file that appears only once it is whole and reads back the same, and never replaces another.
fn create_checked(path: &Path, text: &[u8], permissions: fs::Permissions) -> io::Result<()> {
    atomic::create(path, |file| {
        file.write_all(text)?;
        file.sync_all()?;
        file.rewind()?;
        let mut copy = Vec::new();
        file.read_to_end(&mut copy)?;
        if copy != text {
            return Err(io::Error::other("the copy does not read back the same"));
        }
        file.set_permissions(permissions)
    })
}

/// The way from `folder` to `path`, both of them absolute.
fn relative(path: &Path, folder: &Path) -> PathBuf {
    let shared = path.iter().zip(folder).take_while(|(a, b)| a == b).count();
    folder.iter().skip(shared).map(|_| "..".as_ref()).chain(path.iter().skip(shared)).collect()
}
