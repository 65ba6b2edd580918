//! The launcher: the program that a client runs its commands with.
//!
//! A client fails if that program is missing, so it is a copy of the binary, which stays when
//! squeeze is removed and then only starts the shell. A script would cost one more start, and
//! dash drops the environment variables whose names it cannot parse.
//!
//! As a shell prefix it is the file `squeeze-shell`. In place of a shell it is `squeeze-shell/bash`
//! or the like, since a client tells the kind of a shell by its name.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::quote;

pub const NAME: &str = "squeeze-shell";

/// The file beside the launcher. Old copies read it too, so fields may be added but never changed.
#[derive(Serialize, Deserialize)]
pub struct Target {
    pub version: u32,
    /// The installed squeeze.
    pub binary: PathBuf,
    /// What the client would run without squeeze: the shell, or the user's own prefix and its arguments.
    pub prefix: Vec<String>,
}

impl Target {
    pub const VERSION: u32 = 1;

    pub fn path(launcher: &Path) -> PathBuf {
        root(launcher).unwrap_or(launcher).with_extension("json")
    }

    pub fn of(launcher: &Path) -> Option<Target> {
        serde_json::from_slice(&fs::read(Target::path(launcher)).ok()?).ok()
    }

    /// What takes the launcher's place after an undo, since a running client goes on calling it.
    pub fn retired_launcher(&self) -> String {
        let words: Vec<_> = self.prefix.iter().map(|word| quote::shell(word)).collect();
        let shell = if words.is_empty() { "\"${SHELL:-/bin/sh}\" -c".into() } else { words.join(" ") };
        format!("#!/bin/sh\n# Safe to delete once the client has been restarted.\nexec {shell} \"$@\"\n")
    }
}

/// The file or folder `squeeze-shell`, if `program` is a launcher.
pub fn root(program: &Path) -> Option<&Path> {
    program.ancestors().take(2).find(|path| path.file_name() == Some(OsStr::new(NAME)))
}

pub fn is_launcher(program: impl AsRef<Path>) -> bool {
    root(program.as_ref()).is_some()
}
