//! The `squeeze` command.

mod cli;
mod clients;
mod commands;
mod config;
mod formats;
mod git;
mod job;
mod milestones;
mod policy;
mod pump;
mod quote;
mod runner;
mod setup;
mod store;
mod sys;
mod wrap;

use std::process::ExitCode;

fn main() -> ExitCode {
    cli::run(&std::env::args_os().collect::<Vec<_>>()).unwrap_or_else(|error| {
        sys::term::warn(error);
        ExitCode::from(2)
    })
}
