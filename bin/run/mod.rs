//! `squeeze run`: runs a command with its output filtered.

mod hints;
mod progress;
mod tree;
mod wrap;

use std::env;
use std::ffi::OsString;
use std::process::{Command, ExitCode};

pub use hints::{asks_for_detail, program_name};
pub use wrap::{unfiltered, wrap};

use crate::config::Config;
use crate::filter::Flags;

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
        let (line, words): (_, Vec<String>) = match self.script {
            Some(script) => {
                let shell =
                    env::var_os("SHELL").filter(|shell| !shell.is_empty()).unwrap_or("/bin/sh".into());
                let words = script.to_string_lossy().split_whitespace().map(Into::into).collect();
                (vec![shell, "-c".into(), script], words)
            }
            None => (
                self.command.clone(),
                self.command.iter().map(|word| word.to_string_lossy().into()).collect(),
            ),
        };
        let mut command = Command::new(&line[0]);
        command.args(&line[1..]);

        let config = Config::load_or_warn();
        let (settings, words) = hints::split_settings(&words);
        let program = words.first().and_then(|path| hints::program_name(path));
        if settings.iter().any(|word| word == "SQUEEZE=off")
            || program == Some("squeeze")
            || config.exempts(words)
        {
            return unfiltered(command);
        }
        let mut job = self.flags.job(config.options);
        job.options.verbose = asks_for_detail(words);
        job.program = program.map(Into::into);
        wrap(command, job)
    }
}
