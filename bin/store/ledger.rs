//! What each reader in a conversation has received, to serve as its baseline.
//!
//! A conversation has a folder, in which the names of the files say all:
//!
//! ```text
//! READER.PROMPT.HASH.output   what that reader received during that prompt
//! READER.PROMPT.HASH.ticket   that reader is about to run the command with this hash
//! ```
//!
//! The tickets are there because a command's environment does not tell a subagent from its parent.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::layout;
use crate::sys::files;
use crate::sys::paths::{children, modified};

const FOLDER: &str = "ledgers";
/// A client may clear old results from the context, and tells no hook of it.
const LIFETIME: Duration = Duration::from_secs(15 * 60);
/// Every command reads its reader's outputs, so only the newest this many bytes count.
const READER_BYTES: u64 = 128 << 10;
/// A conversation's folder goes when it has been idle this long.
const FOLDER_LIFETIME: Duration = Duration::from_secs(60 * 60);
const OUTPUT: &str = "output";
const TICKET: &str = "ticket";

/// A main agent or a subagent, during one prompt. A rewind or a resume starts another prompt.
pub struct Reader<'a> {
    pub conversation: &'a str,
    pub agent: &'a str,
    pub prompt: &'a str,
}

impl Reader<'_> {
    /// Notes that it is about to run `command`.
    pub fn announce(&self, command: &str) {
        self.write(command, TICKET, "");
    }

    /// Notes that all its commands have returned, and that it has received these `outputs`.
    pub fn receive<'a>(&self, outputs: impl Iterator<Item = &'a str>) {
        outputs.for_each(|output| self.write(output, OUTPUT, output));
        let mut bytes = 0;
        for entry in entries(self.conversation) {
            let is_own = entry.agent == self.agent;
            bytes += if is_own { entry.bytes } else { 0 };
            let is_spent = entry.is_ticket || entry.prompt != self.prompt || bytes > READER_BYTES;
            if is_own && is_spent || !entry.is_ticket && entry.age > LIFETIME {
                let _ = fs::remove_file(entry.path);
            }
        }
    }

    /// Notes that its context is about to be replaced by a summary.
    pub fn forget(&self) {
        for entry in entries(self.conversation).into_iter().filter(|entry| entry.agent == self.agent) {
            let _ = fs::remove_file(entry.path);
        }
    }

    fn write(&self, key: &str, extension: &str, text: &str) {
        if ![self.conversation, self.agent, self.prompt].into_iter().all(is_name) {
            return;
        }
        layout::write_in(|store| {
            let folder = store.join(FOLDER).join(self.conversation);
            if !folder.exists() {
                sweep(&store.join(FOLDER));
                files::make_private_folder(&folder)?;
            }
            let path = folder.join(format!("{}.{}.{}.{extension}", self.agent, self.prompt, hash(key)));
            // ext4 writes a file that was truncated to the disk when it is closed, which takes a millisecond.
            let _ = fs::remove_file(&path);
            files::private().open(path)?.write_all(text.as_bytes())
        });
    }
}

/// What the reader of `command` has received, oldest first. Nothing, unless exactly one has announced it.
pub fn received(conversation: &str, command: &str) -> io::Result<Vec<Vec<u8>>> {
    let (entries, hash) = (entries(conversation), hash(command));
    let tickets: Vec<_> = entries.iter().filter(|entry| entry.is_ticket && entry.hash == hash).collect();
    let [ticket] = tickets[..] else { return Ok(Vec::new()) };
    let is_received = |entry: &&Entry| {
        !entry.is_ticket
            && (&entry.agent, &entry.prompt) == (&ticket.agent, &ticket.prompt)
            && entry.age <= LIFETIME
    };
    entries.iter().rev().filter(is_received).map(|entry| fs::read(&entry.path)).collect()
}

struct Entry {
    path: PathBuf,
    agent: String,
    prompt: String,
    hash: String,
    is_ticket: bool,
    bytes: u64,
    age: Duration,
}

/// A conversation's files, newest first.
fn entries(conversation: &str) -> Vec<Entry> {
    let entry = |path: PathBuf| {
        let parts: Vec<_> = path.file_name()?.to_str()?.split('.').map(String::from).collect();
        let [agent, prompt, hash, extension] = parts.try_into().ok()?;
        let found = fs::metadata(&path).ok()?;
        let age = found.modified().ok()?.elapsed().unwrap_or_default();
        Some(Entry { path, agent, prompt, hash, is_ticket: extension == TICKET, bytes: found.len(), age })
    };
    let stores = layout::folders().filter(|_| is_name(conversation));
    let mut entries: Vec<_> =
        stores.flat_map(|store| children(store.join(FOLDER).join(conversation))).filter_map(entry).collect();
    entries.sort_by_key(|entry| entry.age);
    entries
}

fn sweep(ledgers: &Path) {
    for folder in children(ledgers.to_owned()) {
        if modified(&folder).and_then(|time| time.elapsed().ok()) > Some(FOLDER_LIFETIME) {
            let _ = fs::remove_dir_all(folder);
        }
    }
}

/// Whether an ID from the client is safe in a file's name.
fn is_name(id: &str) -> bool {
    !id.is_empty() && id.bytes().all(|b| b.is_ascii_alphanumeric() || b"-_".contains(&b))
}

fn hash(text: &str) -> String {
    let mut hasher = DefaultHasher::new();
    text.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}
