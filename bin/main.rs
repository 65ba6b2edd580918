//! The `squeeze` command.

mod agent;
mod atomic;
mod cli;
mod client;
mod config;
mod context_file;
mod conversation;
mod doctor;
mod filter;
mod git;
mod init;
mod job;
mod lint;
mod manual;
mod minify;
mod misuse;
mod paths;
mod policy;
mod pump;
mod purge;
mod quote;
mod run;
mod show;
mod signals;
mod stats;
mod store;
mod term;
mod types;

use std::process::ExitCode;

fn main() -> ExitCode {
    cli::run(&std::env::args_os().collect::<Vec<_>>()).unwrap_or_else(|error| {
        term::warn(error);
        ExitCode::from(2)
    })
}
