//! A saved run: its name, its header, and how to find it again.

use std::cmp::Reverse;
use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufRead, BufReader, Read};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{env, fmt};

use serde::{Deserialize, Serialize};

use super::{LIFETIME, RUNS};

/// The name of a run: eight decimal digits, which always cost three tokens.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Id(u32);

impl Id {
    const FIRST: u32 = 10_000_000;

    pub(super) fn random() -> Id {
        Id(Id::FIRST + RandomState::new().hash_one(()) as u32 % (9 * Id::FIRST))
    }

    pub fn parse(text: &str) -> Option<Id> {
        text.parse().ok().filter(|&number| text.len() == 8 && number >= Id::FIRST).map(Id)
    }

    pub(super) fn path_in(self, folder: &Path) -> PathBuf {
        folder.join(RUNS).join(self.to_string())
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// How much of the input a copy has. This is the first byte of the file.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub enum State {
    /// The input has not ended, or squeeze was stopped before it did.
    Open = b'o',
    Complete = b'c',
    /// The input went past the cap, or the disk was full.
    Partial = b'p',
}

/// The state, the time in nanoseconds as 20 digits, the working directory, and a NUL.
pub(super) fn header() -> Vec<u8> {
    let start = format!("{}{:020}", State::Open as u8 as char, super::now().as_nanos());
    [start.as_bytes(), env::current_dir().unwrap_or_default().as_os_str().as_bytes(), b"\0"].concat()
}

/// A run's file, as a scan of the store sees it.
pub(super) struct Entry {
    pub id: Id,
    pub path: PathBuf,
    pub bytes: u64,
    pub written: SystemTime,
}

impl Entry {
    fn at(id: Id, path: PathBuf) -> Option<Entry> {
        let found = fs::metadata(&path).ok()?;
        Some(Entry { id, path, bytes: found.len(), written: found.modified().ok()? })
    }

    pub fn age(&self) -> Duration {
        self.written.elapsed().unwrap_or_default()
    }
}

/// The runs in these stores, the last written first.
pub(super) fn scan(folders: impl IntoIterator<Item = PathBuf>) -> Vec<Entry> {
    let files = folders.into_iter().flat_map(|folder| fs::read_dir(folder.join(RUNS))).flatten().flatten();
    let mut entries: Vec<_> =
        files.filter_map(|file| Entry::at(Id::parse(file.file_name().to_str()?)?, file.path())).collect();
    entries.sort_by_key(|entry| Reverse(entry.written));
    entries
}

/// A saved run, open for reading.
pub struct Saved {
    pub id: Id,
    pub state: State,
    /// When the file was last written, and when it was begun: file times alone are too coarse.
    order: (SystemTime, Vec<u8>),
    directory: Vec<u8>,
    input: BufReader<File>,
}

impl Saved {
    /// The run of this name, unless it has expired.
    pub fn find(id: Id) -> Option<Saved> {
        super::folders().find_map(|folder| Saved::open(&Entry::at(id, id.path_in(&folder))?))
    }

    /// The newest run that was made in `directory`.
    pub fn newest_in(directory: &Path) -> Option<Saved> {
        let is_here = |saved: &Saved| saved.directory == directory.as_os_str().as_bytes();
        scan(super::folders()).chunk_by(|a, b| a.written == b.written).find_map(|entries| {
            entries.iter().filter_map(Saved::open).filter(is_here).max_by(|a, b| a.order.cmp(&b.order))
        })
    }

    fn open(entry: &Entry) -> Option<Saved> {
        if entry.age() > LIFETIME {
            let _ = fs::remove_file(&entry.path);
            return None;
        }
        let mut input = BufReader::new(File::open(&entry.path).ok()?);
        let mut header = Vec::new();
        input.read_until(0, &mut header).ok()?;
        let (&state, rest) = header.strip_suffix(b"\0")?.split_first()?;
        let (begun, directory) = rest.split_at_checked(20)?;
        let state = [State::Open, State::Complete, State::Partial].into_iter().find(|&s| s as u8 == state)?;
        Some(Saved {
            id: entry.id,
            state,
            order: (entry.written, begun.into()),
            directory: directory.into(),
            input,
        })
    }

    /// The raw input.
    pub fn read(&mut self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.input.read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}
