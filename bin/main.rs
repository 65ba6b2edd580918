//! The `squeeze` command.

#![allow(dead_code)]

mod atomic;
mod cli;
mod config;
mod filter;
mod job;
mod paths;
mod pump;
mod quote;
mod run;
mod term;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    match cli::Cli::parse().run() {
        Ok(status) => status,
        Err(error) => {
            term::warn(error);
            ExitCode::from(2)
        }
    }
}
