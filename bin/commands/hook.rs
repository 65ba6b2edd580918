//! The entry points that agent clients and shell aliases run. `squeeze init` installs the calls.
//!
//! None of them may stand between a command and its running: in doubt they leave it alone.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;

use crate::clients::{answer, claude, codex, copilot, gemini};
use crate::commands::conversation;
use crate::config::Config;
use crate::job::Job;
use crate::policy::CommandLine;
use crate::wrap::start;

/// Installed settings and scripts hold these names, so they never change.
#[derive(clap::Subcommand)]
pub enum Hook {
    /// Claude Code's hooks for the baseline and for MCP tools
    Claude,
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
            Hook::Claude => answer(claude::hook::reply),
            Hook::Codex { script } => answer(|event| codex::rewrite(event, &script)),
            Hook::CodexShell { shell } => start(&shell, codex::job(&shell)),
            Hook::Gemini => answer(gemini::replace_output),
            Hook::Copilot => answer(copilot::replace_output),
            Hook::Context(args) => args.run(),
            Hook::Alias { command } => start(&command, alias_job(&command)),
        }
    }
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
