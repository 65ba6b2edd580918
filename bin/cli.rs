//! The command line. Each subcommand has its flags and its `run` in a file of its own.

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Keep the errors and summaries in tool output, and cut the rest
#[derive(Parser)]
#[command(name = "squeeze", version, args_conflicts_with_subcommands = true)]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    filter: crate::filter::Args,
}

#[derive(Subcommand)]
enum Command {}

impl Cli {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        match self.command {
            None => self.filter.run(),
        }
    }
}
