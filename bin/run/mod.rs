//! `squeeze run`: runs a command with its output filtered.

mod progress;
mod tree;
mod wrap;

use std::env;
use std::ffi::OsString;
use std::process::{Command, ExitCode};

use crate::config::Config;
use crate::filter::Flags;
use crate::job::Job;
use crate::policy::CommandLine;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    flags: Flags,
    /// Run this string with $SHELL, or else with sh
    #[arg(short = 'c', value_name = "STRING", conflicts_with = "command", allow_hyphen_values = true)]
    script: Option<OsString>,
    /// The program and its arguments
    #[arg(required_unless_present = "script", trailing_var_arg = true, value_hint = clap::ValueHint::CommandWithArguments)]
    command: Vec<OsString>,
}

impl Args {
    pub fn run(self) -> ExitCode {
        let (line, words) = match self.script {
            Some(script) => {
                let shell =
                    env::var_os("SHELL").filter(|shell| !shell.is_empty()).unwrap_or("/bin/sh".into());
                (CommandLine::parse(&script.to_string_lossy()), vec![shell, "-c".into(), script])
            }
            None => (CommandLine::of(&self.command), self.command),
        };
        let config = Config::load_or_warn();
        start(&words, line.inform(self.flags.job(config.options.clone()), &config))
    }
}

/// Runs a program with its output filtered or, with no job, becomes that program.
pub fn start(words: &[OsString], job: Option<Job>) -> ExitCode {
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]);
    match job {
        Some(job) => wrap::wrap(command, job),
        None => wrap::unfiltered(command),
    }
}
