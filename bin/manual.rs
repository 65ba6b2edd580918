//! `squeeze man` and `squeeze completions`, both made from the flags.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::CommandFactory;
use clap_complete::Shell;
use clap_mangen::Man;

use crate::cli::Cli;
use crate::{atomic, term};

#[derive(clap::Args)]
pub struct ManArgs {
    /// Write a page for each command into this folder, such as ~/.local/share/man/man1
    #[arg(long, value_name = "DIR")]
    dir: Option<PathBuf>,
}

impl ManArgs {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let mut root = Cli::command().disable_help_subcommand(true);
        root.build();
        let mut pending = vec![&root];
        while let Some(command) = pending.pop() {
            let (man, mut page) = (Man::new(command.clone()).source("squeeze"), Vec::new());
            man.render(&mut page)?;
            let Some(folder) = &self.dir else { return term::print(page).map(|()| ExitCode::SUCCESS) };
            atomic::write(&folder.join(man.get_filename()), &page)?;
            pending.extend(command.get_subcommands().filter(|command| !command.is_hide_set()));
        }
        Ok(ExitCode::SUCCESS)
    }
}

#[derive(clap::Args)]
pub struct CompletionsArgs {
    /// The shell to write the script for
    shell: Shell,
}

impl CompletionsArgs {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "squeeze", &mut script);
        term::print(script).map(|()| ExitCode::SUCCESS)
    }
}
