//! A saved run: its name, and how to find it again.

use std::cmp::Reverse;
use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{BufReader, Read, Seek};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{fmt, iter};

use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize};

use super::access::Owner;
use super::contents::Contents;
use super::header::Header;
use super::layout::{self, LIFETIME, RUNS, STORE_BYTES};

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
    pub header: Header,
    input: BufReader<File>,
}

impl Saved {
    /// The run of this name, if it is still there and whoever started this process may read it.
    pub fn find(id: Id) -> anyhow::Result<Saved> {
        let found = layout::folders().find_map(|folder| Saved::open(&Entry::at(id, id.path_in(&folder))?));
        let saved = found.with_context(|| {
            let (days, size) = (LIFETIME.as_secs() / (24 * 60 * 60), STORE_BYTES >> 20);
            format!(
                "run {id} has expired, is damaged, was purged, or was never saved here \
                 (copies last {days} days, up to {size} MiB)"
            )
        })?;
        ensure!(
            Owner::current().may_read(&saved.header.owner, &saved.header.directory),
            "run {id} is the user's, or of another conversation, client or project; run its command again, or ask the user to show it"
        );
        Ok(saved)
    }

    /// The runs that whoever started this process may read without being given their IDs, the last written first.
    pub fn all() -> impl Iterator<Item = Saved> {
        let (reader, mut entries) = (Owner::current(), scan(layout::folders()).into_iter().peekable());
        // File times alone are too coarse, so runs with the same one go by their headers.
        let next_of_one_time = move || {
            let written = entries.peek()?.written;
            let same = iter::from_fn(|| entries.next_if(|entry| entry.written == written));
            let mut runs: Vec<_> = same.filter_map(|entry| Saved::open(&entry)).collect();
            runs.retain(|saved| reader.may_find(&saved.header.owner, &saved.header.directory));
            runs.sort_by_key(|saved| Reverse(saved.header.time));
            Some(runs)
        };
        iter::from_fn(next_of_one_time).flatten()
    }

    /// The size of the input, as far as it has come.
    pub fn bytes(&mut self) -> u64 {
        let size = self.input.get_ref().metadata().map_or(0, |found| found.len());
        self.header.bytes.max(size.saturating_sub(self.input.stream_position().unwrap_or(size)))
    }

    fn open(entry: &Entry) -> Option<Saved> {
        if entry.age() > LIFETIME {
            let _ = fs::remove_file(&entry.path);
            return None;
        }
        let mut input = BufReader::new(File::open(&entry.path).ok()?);
        Some(Saved { id: entry.id, header: Header::read(&mut input)?, input })
    }

    pub fn read(mut self) -> anyhow::Result<Contents> {
        let mut body = Vec::new();
        let offset = self.input.stream_position()?;
        self.input.read_to_end(&mut body).with_context(|| format!("cannot read run {}", self.id))?;
        Ok(Contents::new(&self.header, offset, body))
    }
}
