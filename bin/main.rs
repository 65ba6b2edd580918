//! The `squeeze` command.

mod cli;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    match cli::Cli::parse().run() {
        Ok(status) => status,
        Err(error) => {
            eprintln!("squeeze: {error:#}");
            ExitCode::from(2)
        }
    }
}
