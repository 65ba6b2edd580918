//! `squeeze man` and `squeeze completions`, both made from the flags.

use std::iter;
use std::path::PathBuf;
use std::process::ExitCode;

use clap_complete::Shell;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, bold, roman};

use crate::sys::{atomic, term};

/// What the main page and `--help` say after the flags.
const SECTIONS: [(&str, &[(&str, &str)]); 4] = [
    (
        "Examples",
        &[
            ("cargo test 2>&1 | squeeze", "Filter a pipe; `set -o pipefail` keeps the tool's status"),
            ("squeeze run cargo test", "Run a command, filter it, and exit as it did"),
            ("squeeze run --json pytest", "Print each problem as a line of JSON"),
            ("squeeze show 48201937 1-118", "See lines that were cut"),
        ],
    ),
    ("Exit status", &[("0", "The input was filtered, whatever it says"), ("2", "A usage or I/O error")]),
    (
        "Environment",
        &[("SQUEEZE=off", "Pass everything through"), ("NO_COLOR", "Print reports without colour")],
    ),
    (
        "Files",
        &[
            ("~/.config/squeeze/config.toml", "Settings; follows XDG_CONFIG_HOME"),
            (".squeeze.toml", "A project's shared settings, at the top of its git work tree"),
            ("~/.local/state/squeeze/store", "Saved runs and statistics; follows XDG_STATE_HOME"),
        ],
    ),
];

const SEE_ALSO: &str = ".SH \"SEE ALSO\"\n.BR squeeze (1)\n";

pub fn sections_as_text() -> String {
    let section = |(title, rows): (&str, &[(&str, &str)])| {
        let width = rows.iter().map(|(name, _)| name.len()).max().unwrap_or_default();
        let rows: String = rows.iter().map(|(name, about)| format!("\n  {name:width$}  {about}")).collect();
        format!("{title}:{rows}")
    };
    SECTIONS.map(section).join("\n\n")
}

fn sections_as_roff() -> String {
    let mut roff = Roff::new();
    for (title, rows) in SECTIONS {
        roff.control("SH", [title.to_uppercase().as_str()]);
        for &(name, about) in rows {
            roff.control("TP", []).text([bold(name)]).text([roman(about)]);
        }
    }
    roff.render()
}

/// The command line without its hidden subcommands, which completions would offer too.
fn public_command(all: &clap::Command) -> clap::Command {
    clap::Command::new("squeeze")
        .version(env!("CARGO_PKG_VERSION"))
        .about(all.get_about().cloned().unwrap_or_default())
        .args(all.get_arguments())
        .subcommands(all.get_subcommands().filter(|command| !command.is_hide_set()))
        .disable_help_subcommand(true)
}

#[derive(clap::Args)]
pub struct ManArgs {
    /// Write a page for each command into this folder, such as ~/.local/share/man/man1
    #[arg(long, value_name = "DIR")]
    dir: Option<PathBuf>,
}

impl ManArgs {
    pub fn run(self, all: &clap::Command) -> anyhow::Result<ExitCode> {
        let mut root = public_command(all);
        root.build();
        for command in iter::once(&root).chain(root.get_subcommands()) {
            let (man, mut page) = (Man::new(command.clone()).source("squeeze"), Vec::new());
            man.render(&mut page)?;
            page.extend(if command.has_subcommands() { sections_as_roff() } else { SEE_ALSO.into() }.bytes());
            let Some(folder) = &self.dir else { return term::print(page).map(|()| ExitCode::SUCCESS) };
            atomic::write(&folder.join(man.get_filename()), &page)?;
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
    pub fn run(self, all: &clap::Command) -> anyhow::Result<ExitCode> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut public_command(all), "squeeze", &mut script);
        term::print(script).map(|()| ExitCode::SUCCESS)
    }
}
