//! `squeeze run`: runs a command with its output filtered.

use std::env;
use std::ffi::OsString;
use std::process::ExitCode;

use crate::commands::filter::Flags;
use crate::config::Config;
use crate::formats::Format;
use crate::job::Job;
use crate::policy::CommandLine;
use crate::sys::process::SHELL;
use crate::wrap::start;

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
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let (line, words) = match self.script {
            Some(script) => {
                let shell = env::var_os("SHELL").filter(|shell| !shell.is_empty()).unwrap_or(SHELL.into());
                (CommandLine::parse(&script.to_string_lossy()), vec![shell, "-c".into(), script])
            }
            None => (CommandLine::of(&self.command), self.command),
        };
        let mut config = Config::load_or_warn();
        if self.flags.asking_for_cut().is_some() {
            config.forget_shared_exemptions();
        }
        let job = self.flags.job(line.options(&config), Some(&line.words()))?;
        // A program that reads a format needs it even of a command that is not filtered.
        let uncut = (job.format != Format::Text).then(|| Job { is_exempt: true, ..job.clone() });
        Ok(start(&words, line.inform(job, &config).or(uncut)))
    }
}
