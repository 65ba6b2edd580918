//! Reading a markdown file, and telling where it lies.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use squeeze_markdown::MAX_BYTES;

/// The text of `path`, or of standard input for `-`.
pub fn read(path: &Path) -> anyhow::Result<String> {
    Ok(read_with_bytes(path)?.0)
}

/// The same, and the bytes that it was decoded from.
pub fn read_with_bytes(path: &Path) -> anyhow::Result<(String, Vec<u8>)> {
    if is_stdin(path) {
        return decode(io::stdin()).context("cannot read standard input");
    }
    let text = File::open(path).map_err(Into::into).and_then(decode);
    text.with_context(|| format!("cannot read {}", path.display()))
}

pub fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

fn decode(source: impl Read) -> anyhow::Result<(String, Vec<u8>)> {
    let (mut bytes, mut text) = (Vec::new(), Vec::new());
    source.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() <= MAX_BYTES, "it is over the limit of {} MiB", MAX_BYTES >> 20);
    DecodeReaderBytesBuilder::new().utf8_passthru(true).build(&bytes[..]).read_to_end(&mut text)?;
    ensure!(!text.contains(&0), "it is binary, or UTF-16 without a byte order mark");
    let text = String::from_utf8(text).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        anyhow!("line {} is not UTF-8; save the file as UTF-8", memchr::memchr_iter(b'\n', valid).count() + 1)
    })?;
    Ok((text, bytes))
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
