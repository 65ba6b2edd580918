//! What the hooks remember of a Claude Code conversation, as files in the store's `conversations`.
//!
//! A count is a file's length. Appending a byte is atomic, so hooks that run at once each get their
//! own number, and a kill leaves nothing torn.

use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use crate::store;
use crate::sys::files;
use crate::sys::paths::{children, modified};

const FOLDER: &str = "conversations";
const COMPACTIONS: &str = "compactions";

/// A conversation's id, which is safe as a file's name.
pub struct Session<'a>(&'a str);

impl Session<'_> {
    pub fn named(id: &str) -> Option<Session<'_>> {
        let is_plain = id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
        (is_plain && (1..=128).contains(&id.len())).then_some(Session(id))
    }

    pub fn of_transcript(path: &Path) -> Option<Session<'_>> {
        Session::named(path.file_stem()?.to_str()?)
    }

    pub fn file_name(&self, extension: &str) -> String {
        format!("{}.{extension}", self.0)
    }

    /// Counts one more tool call, and gives its number.
    pub fn count_call(&self) -> Option<u64> {
        self.count("calls").inspect(|calls| {
            if *calls == 1 {
                forget_old();
            }
        })
    }

    /// Counts one more attempt to compact, and gives its number.
    pub fn count_compaction(&self) -> Option<u64> {
        self.count(COMPACTIONS)
    }

    /// The size of the context window, in tokens.
    pub fn window(&self) -> Option<usize> {
        let read =
            |store: PathBuf| fs::read_to_string(store.join(FOLDER).join(self.file_name("window"))).ok();
        store::folders().find_map(|store| read(store)?.trim().parse().ok())
    }

    pub fn set_window(&self, tokens: u64) {
        // One write of a fixed width, over the old figure.
        store::write_in(|store| {
            self.open(store, "window", false)?.write_all(format!("{tokens:20}").as_bytes())
        });
    }

    fn count(&self, events: &str) -> Option<u64> {
        store::write_in(|store| {
            let mut file = self.open(store, events, true)?;
            file.write_all(b".")?;
            file.stream_position()
        })
    }

    fn open(&self, store: &Path, extension: &str, append: bool) -> io::Result<File> {
        let folder = store.join(FOLDER);
        files::make_private_folder(&folder)?;
        files::private().append(append).open(folder.join(self.file_name(extension)))
    }
}

/// Counts of compactions stay, so that a conversation that is resumed late is not blocked again.
fn forget_old() {
    for path in store::folders().flat_map(|store| children(store.join(FOLDER))) {
        let is_old = modified(&path).and_then(|time| time.elapsed().ok()) > Some(store::LIFETIME);
        if is_old && path.extension().is_some_and(|extension| extension != COMPACTIONS) {
            let _ = fs::remove_file(path);
        }
    }
}
