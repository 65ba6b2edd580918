//! The commands that work on a whole conversation, and what they share.

pub mod audit;
pub mod compact;
pub mod handoff;
pub mod hook;
mod locate;
mod session;

use std::fs::File;
use std::io::{self, Seek};
use std::path::{Path, PathBuf};

use anyhow::Context;
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use squeeze_transcript::Conversation;

use crate::sys::files::{FileExt, STANDARD_INPUT};
use crate::sys::term;

/// Which conversation a command is about.
#[derive(clap::Args)]
pub struct Target {
    /// A transcript of Claude Code, Codex or Gemini CLI, or `-` for standard input
    /// [default: this conversation, else the project's newest]
    #[arg(value_name = "TRANSCRIPT")]
    transcript: Option<PathBuf>,
}

impl Target {
    /// Reads the transcript, with a warning for each line that had to be skipped.
    fn open(self) -> anyhow::Result<(PathBuf, Conversation)> {
        let path = self.transcript.map_or_else(locate::current, Ok)?;
        let conversation = read(&path)?;
        for warning in conversation.warnings() {
            term::warn(format_args!("{}: {warning}", path.display()));
        }
        Ok((path, conversation))
    }
}

fn read(path: &Path) -> anyhow::Result<Conversation> {
    let read = || {
        let mut file = File::open(if path == "-" { Path::new(STANDARD_INPUT) } else { path })?;
        // Text is read back from its place in the file, which takes a regular file in UTF-8.
        let mut start = [0; 2];
        if file.read_at(&mut start, 0).is_err() || Encoding::for_bom(&start).is_some() {
            let mut copy = tempfile::tempfile()?;
            io::copy(&mut DecodeReaderBytesBuilder::new().utf8_passthru(true).build(file), &mut copy)?;
            copy.rewind()?;
            file = copy;
        }
        Conversation::read(file)
    };
    read().with_context(|| path.display().to_string())
}

/// Text from a transcript with its lines and tabs, and nothing else that a terminal would act on.
fn printable(text: &str) -> String {
    let line = |line: &str| term::safe_line(&String::from_utf8_lossy(&term::without_codes(line.as_bytes())));
    text.lines().map(line).collect()
}
