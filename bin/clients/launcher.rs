//! `squeeze-shell`, the program that Claude Code hands every shell string to.
//!
//! Claude Code fails if that program is missing, so it is a copy of the binary, which stays when
//! squeeze is removed and then only starts the shell. A script would cost one more start, and
//! dash drops the environment variables whose names it cannot parse.

use std::ffi::{OsStr, OsString};
use std::io::{self, IsTerminal};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

use serde::{Deserialize, Serialize};
use squeeze::ClientLimits;
use squeeze_shell as shell;

use crate::config::Config;
use crate::policy;
use crate::sys::term;
use crate::wrap::start;

pub const NAME: &str = "squeeze-shell";

/// A failure's 10,000 characters include a line with its exit code.
const LIMITS: ClientLimits = ClientLimits { success_bytes: 30_000, failure_bytes: 9_900 };

/// The file beside the launcher. Old copies read it too, so fields may be added but never changed.
#[derive(Serialize, Deserialize)]
pub struct Target {
    pub version: u32,
    /// The installed squeeze.
    pub binary: PathBuf,
    /// The user's own prefix and its arguments, which still gets every string.
    pub prefix: Vec<String>,
}

impl Target {
    pub const VERSION: u32 = 1;

    pub fn path(launcher: &Path) -> PathBuf {
        launcher.with_extension("json")
    }

    pub fn of(launcher: &Path) -> Option<Target> {
        serde_json::from_slice(&fs::read(Target::path(launcher)).ok()?).ok()
    }
}

pub fn is_launcher(program: impl AsRef<Path>) -> bool {
    program.as_ref().file_name() == Some(OsStr::new(NAME))
}

/// Whether two files are the same build. A copy is given its original's time.
pub fn same_build(one: &Path, other: &Path) -> bool {
    let stamp = |path| fs::metadata(path).and_then(|file| Ok((file.len(), file.modified()?))).ok();
    stamp(one).is_some_and(|one| Some(one) == stamp(other))
}

/// Runs the shell string, if this process was started as the launcher.
pub fn run_if_named(line: &[OsString]) -> Option<ExitCode> {
    let launcher = line.first().filter(|name| is_launcher(name))?;
    let [_, string] = line else {
        term::warn(format_args!("{NAME} takes one shell string; `squeeze init claude` sets it up"));
        return Some(ExitCode::from(2));
    };
    Some(run(launcher.as_ref(), string.clone()))
}

fn run(launcher: &Path, string: OsString) -> ExitCode {
    let target = Target::of(launcher);
    // The name ends in `_harness` for hooks, MCP servers and the status line.
    let caller = env::var("AI_AGENT").unwrap_or_default();
    let call = shell::claude_call(&string.to_string_lossy()).filter(|_| !caller.ends_with("_harness"));
    let is_bash_call = call.is_some() || caller.ends_with("_agent");
    let temporary_folder = call.as_ref().and_then(|call| call.temporary_folder.as_deref());
    let installed =
        target.as_ref().is_none_or(|target| hand_over(&target.binary, launcher, &string, temporary_folder));

    let mut words: Vec<OsString> =
        target.into_iter().flat_map(|target| target.prefix).map(Into::into).collect();
    if words.is_empty() {
        let shell = env::var_os("SHELL").filter(|shell| is_bash_call && !shell.is_empty());
        words = vec![shell.unwrap_or_else(|| "/bin/sh".into()), "-c".into()];
    }
    words.push(string);
    let call = call.filter(|_| installed && !io::stdout().is_terminal());
    start(&words, call.and_then(|call| policy::job(&call.command, LIMITS, &Config::load_or_warn())))
}

/// Starts over as the installed binary if that is another build, or if the sandbox has a temporary
/// folder, which is then the only place for saved runs. Otherwise says whether squeeze is still installed.
fn hand_over(binary: &Path, launcher: &Path, string: &OsStr, temporary_folder: Option<&str>) -> bool {
    let own = env::current_exe().unwrap_or_else(|_| binary.to_owned());
    let new_folder = temporary_folder.filter(|&folder| env::var_os("TMPDIR").is_none_or(|set| set != folder));
    if new_folder.is_none() && same_build(&own, binary) {
        return true;
    }
    let _ = Command::new(binary)
        .arg0(launcher)
        .arg(string)
        .envs(new_folder.map(|folder| ("TMPDIR", folder)))
        .exec();
    false
}
