//! Reading a markdown file, and telling where it lies.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use squeeze_markdown::MAX_BYTES;

/// The text of `path`, or of standard input for `-`.
pub fn read(path: &Path) -> anyhow::Result<String> {
    if is_stdin(path) {
        return text_of(io::stdin()).context("cannot read standard input");
    }
    let text = File::open(path).map_err(Into::into).and_then(text_of);
    text.with_context(|| format!("cannot read {}", path.display()))
}

pub fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

fn text_of(source: impl Read) -> anyhow::Result<String> {
    let mut bytes = Vec::new();
    source.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > MAX_BYTES {
        bail!("it is over the limit of {} MiB", MAX_BYTES >> 20);
    } else if bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff") {
        bail!("it is UTF-16, not UTF-8; save it as UTF-8");
    } else if bytes.contains(&0) {
        bail!("it is binary, not UTF-8 text");
    }
    String::from_utf8(bytes).or_else(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        bail!("line {} is not UTF-8; save the file as UTF-8", memchr::memchr_iter(b'\n', valid).count() + 1)
    })
}

pub fn is_markdown(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["md", "markdown", "mdc"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}

/// `path` from the root, with links resolved in its folder but not in its own name.
pub fn located(path: &Path) -> anyhow::Result<PathBuf> {
    let resolve = || {
        let absolute = std::path::absolute(path)?;
        match absolute.parent().zip(absolute.file_name()) {
            Some((folder, name)) => Ok(folder.canonicalize()?.join(name)),
            None => absolute.canonicalize(),
        }
    };
    resolve().with_context(|| format!("cannot read {}", path.display()))
}

/// Whether the folders in `path` include the run `names`, such as `docs` and `archive`.
pub fn passes_through(path: &Path, names: &[&str]) -> bool {
    let folders: Vec<_> = path.parent().into_iter().flatten().collect();
    folders.windows(names.len()).any(|run| run == names)
}
