//! `squeeze init`: sets up an agent client, or prints aliases for a shell.

mod aliases;
pub mod changes;
mod exclude;
pub mod plan;
pub mod recipe;
pub mod record;
pub mod settings;
pub mod site;

use std::env;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, ensure};
use clap::ValueEnum;

use crate::clients::Client;
use crate::clients::launcher;
use crate::sys::paths::on_path;
use crate::sys::term::{self, Colour, Style};
use plan::Plan;
use recipe::Choices;
use site::Site;

#[derive(clap::Args)]
pub struct Args {
    /// The agent client to set up, or the shell to print aliases for
    target: Target,
    /// Set up only the project in this folder, in files that git ignores
    #[arg(long)]
    project: bool,
    /// Show what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Take back all that init added
    #[arg(long)]
    undo: bool,
    /// For claude: also audit the context, and carry a note across compactions
    #[arg(long)]
    context: bool,
    /// With --context: block a conversation's first compaction, once
    #[arg(long, requires = "context")]
    remind: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Target {
    Claude,
    Codex,
    Gemini,
    Bash,
    Zsh,
    Fish,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        ensure!(!self.context || self.target == Target::Claude, "--context is for claude only");
        let text = match self.target {
            Target::Claude => self.set_up(Client::Claude)?,
            Target::Codex => self.set_up(Client::Codex)?,
            Target::Gemini => self.set_up(Client::Gemini)?,
            _ if self.project || self.dry_run || self.undo => anyhow::bail!(
                "for a shell, init only prints aliases: add or remove its line in your shell's start-up file"
            ),
            Target::Bash => aliases::posix("bash"),
            Target::Zsh => aliases::posix("zsh"),
            Target::Fish => aliases::fish(),
        };
        term::print(text)?;
        Ok(ExitCode::SUCCESS)
    }

    /// Returns the report.
    fn set_up(&self, client: Client) -> anyhow::Result<String> {
        let site = if self.project { Site::for_project(client)? } else { Site::for_user(client)? };
        let plan = if self.undo {
            plan::undo(&site)?
        } else {
            plan::install(
                &site,
                Choices { binary: installed_binary()?, context: self.context, remind: self.remind },
            )?
        };
        if !self.dry_run {
            plan.changes.apply()?;
            changes::remove_empty_folders(plan.spare_folders.clone());
        }
        Ok(self.report(&site, &plan))
    }

    fn report(&self, site: &Site, plan: &Plan) -> String {
        let (client, colour) = (site.client, Colour::for_stdout());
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
            lines.extend(steps_left(site).iter().map(|step| format!("Next: {step}")));
            lines.push(format!("To check: squeeze doctor. To take it back: {} --undo", site.init_command()));
        }
        if self.undo && !self.dry_run && !plan.changes.0.is_empty() {
            lines.push(format!("Next: restart {client}."));
        }
        lines.join("\n") + "\n"
    }
}

fn steps_left(site: &Site) -> Vec<String> {
    let mut steps = vec![format!("restart {}.", site.client)];
    if site.project.is_some() && site.client != Client::Claude {
        steps.push("trust this folder when asked, or its settings are not read.".into());
    }
    if site.client == Client::Codex {
        steps.push("enter /hooks in Codex and trust squeeze's hook. Until then it is skipped.".into());
    }
    if site.project.is_some() && site.client == Client::Gemini {
        steps.push("allow `squeeze show` when asked, which a project's settings cannot do.".into());
    }
    if on_path("squeeze").is_none() {
        steps.push("put squeeze on your PATH, so that the agent can run `squeeze show`.".into());
    }
    steps
}

/// This program, by its name on the PATH if it has one: a package manager keeps that across upgrades.
fn installed_binary() -> anyhow::Result<PathBuf> {
    let own = env::current_exe().context("cannot find the squeeze binary")?;
    Ok(on_path("squeeze").filter(|found| launcher::same_build(found, &own)).unwrap_or(own))
}
