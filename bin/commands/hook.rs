//! The entry points that agent clients and shell aliases run. `squeeze init` installs the calls.
//!
//! None of them may stand between a command and its running: in doubt they leave it alone.

use std::ffi::OsString;
use std::io::{self, IsTerminal, Read};
use std::path::PathBuf;
use std::process::ExitCode;

use serde_json::Value;

use crate::clients::{codex, copilot, gemini};
use crate::commands::conversation;
use crate::config::Config;
use crate::job::Job;
use crate::policy::CommandLine;
use crate::sys::term;
use crate::wrap::start;

/// A larger hook payload is left alone.
const MAX_PAYLOAD_BYTES: u64 = 256 << 20;

/// Installed settings and scripts hold these names, so they never change.
#[derive(clap::Subcommand)]
pub enum Hook {
    /// Codex's PreToolUse hook, which has noisy commands source SCRIPT first
    Codex { script: PathBuf },
    /// What that script runs: the shell and its arguments
    CodexShell {
        #[arg(last = true, required = true)]
        shell: Vec<OsString>,
    },
    /// Gemini CLI's AfterTool hook
    Gemini,
    /// Copilot CLI's postToolUse hook
    Copilot,
    /// Claude Code's hooks for the context
    Context(conversation::hook::Args),
    /// What a shell alias runs
    Alias {
        #[arg(last = true, required = true)]
        command: Vec<OsString>,
    },
}

impl Hook {
    pub fn run(self) -> ExitCode {
        match self {
            Hook::Codex { script } => answer(|event| codex::rewrite(event, &script)),
            Hook::CodexShell { shell } => start(&shell, codex::job(&shell)),
            Hook::Gemini => answer(gemini::replace_output),
            Hook::Copilot => answer(copilot::replace_output),
            Hook::Context(args) => args.run(),
            Hook::Alias { command } => start(&command, alias_job(&command)),
        }
    }
}

/// Reads a hook's payload and prints the reply, if there is one. Any other status could block the call.
fn answer(reply: impl FnOnce(Value) -> Option<Value>) -> ExitCode {
    let mut payload = Vec::new();
    let read = io::stdin().take(MAX_PAYLOAD_BYTES).read_to_end(&mut payload);
    if let Some(reply) = read.ok().and_then(|_| serde_json::from_slice(&payload).ok()).and_then(reply) {
        let _ = term::print(format!("{reply}\n"));
    }
    ExitCode::SUCCESS
}

/// Filtering merges the two output streams, so both have to be the terminal.
fn alias_job(command: &[OsString]) -> Option<Job> {
    let line = CommandLine::of(command);
    if !io::stdout().is_terminal() || !io::stderr().is_terminal() || !line.prints_only_logs() {
        return None;
    }
    let config = Config::load_or_warn();
    line.inform(Job::new(line.options(&config)), &config)
}
