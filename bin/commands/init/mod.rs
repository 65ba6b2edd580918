//! `squeeze init`: sets up an agent client, or prints aliases for a shell.

mod aliases;
mod exclude;
pub mod plan;

use std::env;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, ensure};
use clap::builder::PossibleValuesParser;

use crate::clients::{self, Claude, Client};
use crate::setup::recipe::Choices;
use crate::setup::record::Record;
use crate::setup::site::Site;
use crate::setup::{changes, reach};
use crate::sys::paths::{self, on_path};
use crate::sys::term::{self, Colour, Style};
use plan::Plan;

#[derive(clap::Args)]
pub struct Args {
    /// The agent client to set up, or the shell to print aliases for; without one, lists the installed clients
    #[arg(value_parser = targets())]
    target: Option<String>,
    /// Set up only the project in this folder, in files that git ignores
    #[arg(long, requires = "target")]
    project: bool,
    /// Show what would change, and change nothing
    #[arg(long, requires = "target")]
    dry_run: bool,
    /// Take back all that init added
    #[arg(long, requires = "target")]
    undo: bool,
    /// For claude: also audit the context, and carry a note across compactions
    #[arg(long, requires = "target")]
    context: bool,
    /// With --context: block a conversation's first compaction, once
    #[arg(long, requires = "context")]
    remind: bool,
}

fn targets() -> PossibleValuesParser {
    PossibleValuesParser::new(clients::ALL.map(Client::name).into_iter().chain(["bash", "zsh", "fish"]))
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let target = self.target.as_deref();
        ensure!(!self.context || target == Some(Claude.name()), "--context is for claude only");
        let text = match (target.and_then(clients::named), target) {
            (Some(client), _) => self.set_up(client)?,
            (_, None) => installed_clients(),
            _ if self.project || self.dry_run || self.undo => anyhow::bail!(
                "for a shell, init only prints aliases: add or remove its line in your shell's start-up file"
            ),
            (_, Some("fish")) => aliases::fish(),
            (_, Some(shell)) => aliases::posix(shell),
        };
        term::print(text)?;
        Ok(ExitCode::SUCCESS)
    }

    /// Returns the report.
    fn set_up(&self, client: &dyn Client) -> anyhow::Result<String> {
        let site = if self.project { client.project_site()? } else { client.user_site()? };
        let plan = if self.undo {
            plan::undo(client, &site)?
        } else {
            let is_exposed =
                site.project.as_ref().is_some_and(|project| site.own_folder.starts_with(project));
            ensure!(
                !is_exposed,
                "your home folder is inside the project, where the agent could change the set-up"
            );
            let program = installed_binary()?;
            let is_in_reach = reach::is_in_this_project(&program) || reach::is_in_an_environment(&program);
            let binary = if is_in_reach { site.binary_copy() } else { program.clone() };
            let shell = env::var("SHELL").ok();
            plan::install(
                client,
                &site,
                Choices { binary, context: self.context, remind: self.remind, shell },
                &program,
            )?
        };
        if !self.dry_run {
            plan.changes.apply()?;
            changes::remove_empty_folders(plan.spare_folders.clone());
        }
        Ok(self.report(client, &site, &plan))
    }

    fn report(&self, client: &dyn Client, site: &Site, plan: &Plan) -> String {
        let (steps, client, colour) = (steps_left(client, site), client.title(), Colour::for_stdout());
        let place =
            site.project.as_ref().map_or(String::new(), |project| format!(" in {}", project.display()));
        let headline = match (plan.changes.0.is_empty(), self.dry_run, self.undo) {
            (true, _, true) => format!("squeeze is not set up for {client}{place}."),
            (true, _, false) => format!("squeeze is already set up for {client}{place}."),
            (false, true, _) => "Nothing was changed. Without --dry-run, this would:".to_owned(),
            (false, false, true) => format!("Removed squeeze from {client}{place}."),
            (false, false, false) => format!("Set up squeeze for {client}{place}."),
        };
        let mut lines = vec![colour.paint(Style::Bold, term::safe(&headline))];
        for change in &plan.changes.0 {
            lines.push(format!("  {} {}", change.verb(), term::safe(&change.path.to_string_lossy())));
            lines.extend(
                change
                    .details
                    .iter()
                    .map(|line| colour.paint(Style::Dim, format!("    {}", term::safe(line)))),
            );
        }
        lines.extend(plan.notes.iter().map(|note| term::safe(note).into_owned()));
        if !self.undo && !self.dry_run {
            lines.extend(steps.iter().map(|step| format!("Next: {}", term::safe(step))));
            lines.push(format!("To check: squeeze doctor. To take it back: {} --undo", site.init_command()));
        }
        if self.undo && !self.dry_run && !plan.changes.0.is_empty() {
            lines.push(format!("Next: restart {client}."));
        }
        lines.join("\n") + "\n"
    }
}

/// The clients whose program or folder is here, and the command for each.
fn installed_clients() -> String {
    let is_installed = |client: &&dyn Client| {
        on_path(client.name()).is_some() || client.user_folder().is_some_and(|folder| folder.is_dir())
    };
    let row = |client: &dyn Client| {
        let is_set_up = client.user_site().is_ok_and(|site| Record::path(&site).exists());
        let state = if is_set_up { "  (already set up)" } else { "" };
        format!("  {:12} squeeze init {}{state}\n", client.title(), client.name())
    };
    let rows: String = clients::ALL.into_iter().filter(is_installed).map(row).collect();
    let found = if rows.is_empty() {
        format!(
            "No agent client was found. squeeze init takes: {}.\n",
            clients::ALL.map(Client::name).join(", ")
        )
    } else {
        format!("Agent clients found:\n{rows}")
    };
    found + "For aliases in your own shell: squeeze init bash, zsh or fish.\n"
}

fn steps_left(client: &dyn Client, site: &Site) -> Vec<String> {
    let mut steps = vec![format!("restart {}.", client.title())];
    steps.extend(client.steps_left(site));
    if on_path("squeeze").is_none() {
        steps.push("put squeeze on your PATH, so that the agent can run `squeeze show`.".into());
    }
    steps
}

/// This program, by its name on the PATH if it has one: a package manager keeps that across upgrades.
fn installed_binary() -> anyhow::Result<PathBuf> {
    let own = env::current_exe().context("cannot find the squeeze binary")?;
    Ok(on_path("squeeze").filter(|found| paths::same_build(found, &own)).unwrap_or(own))
}
