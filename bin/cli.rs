//! The command line. Each subcommand has its flags and its `run` in a file of its own.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

/// Keep the errors and summaries in tool output, and cut the rest
#[derive(Parser)]
#[command(name = "squeeze", version, args_conflicts_with_subcommands = true)]
#[command(after_help = crate::commands::manual::sections_as_text())]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    filter: crate::commands::filter::Args,
}

#[derive(Subcommand)]
enum Command {
    /// Run a command, filter its output, and exit as it did
    Run(crate::commands::run::Args),
    /// Print what was cut, from the saved copy of a run
    Show(crate::commands::show::Args),
    /// Report estimated tokens before and after, and recalls
    Stats(crate::commands::stats::Args),
    /// Set up an agent client, or print aliases for a shell
    Init(crate::commands::init::Args),
    /// Check what is set up, and say how to mend it
    Doctor(crate::commands::doctor::Args),
    #[command(subcommand, hide = true)]
    Hook(crate::commands::hook::Hook),
    /// Report what fills an agent's context, and how much of it is waste
    Audit(crate::commands::conversation::audit::Args),
    /// Print a smaller context for an agent's conversation
    Compact(crate::commands::conversation::compact::Args),
    /// Print a note from which an agent's conversation can be resumed
    Handoff(crate::commands::conversation::handoff::Args),
    /// List the types that -t takes
    Types(crate::commands::types::Args),
    /// Remove all saved runs and statistics
    Purge,
    /// Make markdown context files smaller, and keep their facts and rules
    Minify(crate::commands::minify::Args),
    /// Report waste and faults in skills and instruction files
    Lint(crate::commands::lint::Args),
    /// Print the man page, or install all of them
    Man(crate::commands::manual::ManArgs),
    /// Print a completion script for a shell
    Completions(crate::commands::manual::CompletionsArgs),
}

/// Filter the type of output that this command is named after
#[derive(Parser)]
#[command(name = "squeeze", version)]
struct Link {
    #[command(flatten)]
    filter: crate::commands::filter::Args,
}

/// Does what the command line asks. `line` starts with the name that squeeze was called by.
pub fn run(line: &[OsString]) -> anyhow::Result<ExitCode> {
    if let Some(status) = crate::clients::run_if_launcher(line) {
        return Ok(status);
    }
    let link_type = line.first().and_then(|program| crate::commands::types::of_link(program.as_ref()));
    match line.get(1) {
        // Building the parser would take longer than filtering a small log.
        None if !io::stdin().is_terminal() => return crate::commands::filter::Args::default().run(link_type),
        _ if link_type.is_some() => return Link::parse_from(line).filter.run(link_type),
        None => {
            return crate::sys::term::print(Cli::command().render_help().to_string())
                .map(|()| ExitCode::from(2));
        }
        Some(first) if first == "help" || first.to_str().is_some_and(Command::has_subcommand) => {}
        Some(_) => crate::commands::misuse::check(&line[1..])?,
    }
    let cli = Cli::parse_from(line);
    let Some(command) = cli.command else { return cli.filter.run(None) };
    match command {
        Command::Run(args) => args.run(),
        Command::Show(args) => args.run(),
        Command::Stats(args) => args.run(),
        Command::Init(args) => args.run(),
        Command::Doctor(args) => args.run(),
        Command::Hook(hook) => Ok(hook.run()),
        Command::Audit(args) => args.run(),
        Command::Compact(args) => args.run(),
        Command::Handoff(args) => args.run(),
        Command::Types(args) => args.run(),
        Command::Purge => crate::commands::purge::run(),
        Command::Minify(args) => args.run(),
        Command::Lint(args) => args.run(),
        Command::Man(args) => args.run(&Cli::command()),
        Command::Completions(args) => args.run(&Cli::command()),
    }
}
