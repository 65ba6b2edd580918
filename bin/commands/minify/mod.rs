//! `squeeze minify`: smaller markdown context files.

mod change;
mod eligible;
mod memory;
mod report;

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{anyhow, bail};
use squeeze_markdown::{self as markdown, Category, Role};

use self::change::{Change, Planner};
use self::eligible::Exclusion;
use crate::commands::context_file;
use crate::sys::pipes::Source;
use crate::sys::term;

const DEFAULT_FILES: [&str; 3] = [memory::PLAN, "docs/context/tracks.md", "docs/context/product.md"];
/// How long a yes may take to come through a pipe. Nobody may be there to close it.
const UNATTENDED_WAIT: Duration = Duration::from_secs(3);

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("form").multiple(true).conflicts_with_all(["write", "memory", "json"]))]
pub struct Args {
    /// Markdown files, or - for standard input [default: plan.md, tracks.md and product.md in docs/context]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Write without asking, after a backup
    #[arg(long)]
    write: bool,
    /// Take this project's Claude Code memory folder
    #[arg(long, conflicts_with = "files")]
    memory: bool,
    /// Print a form for agents, without presentation, and leave the file as it is
    #[arg(long, group = "form")]
    agent: bool,
    /// Print a part of that form: 1 what it is and an index, 2 rules and steps, 3 all
    #[arg(long, group = "form", value_name = "1|2|3", value_parser = clap::value_parser!(u8).range(1..=3))]
    tier: Option<u8>,
    /// Print one section of that form, by its heading
    #[arg(long, group = "form", value_name = "NAME", conflicts_with = "tier")]
    section: Option<String>,
    /// List what the rewrite NEW lost of OLD, and exit 1 if it lost anything
    #[arg(long, num_args = 2, value_names = ["OLD", "NEW"], action = clap::ArgAction::Set)]
    #[arg(conflicts_with_all = ["files", "write", "memory", "form"])]
    check: Option<Vec<PathBuf>>,
    /// Print the report as JSON, and never ask
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        if let Some([old, new]) = self.check.as_deref() {
            return check(old, new, self.json);
        }
        let is_form = self.agent || self.tier.is_some() || self.section.is_some();
        let is_pipe = self.files.iter().any(|path| context_file::is_stdin(path));
        if is_pipe && !is_form && (self.files.len() > 1 || self.write || self.json) {
            bail!(
                "- filters standard input to standard output, so it takes no other file, --write or --json"
            );
        }
        let mut failures = Failures::default();
        let mut planner = Planner::default();
        let mut changes = Vec::new();
        for path in self.paths()? {
            match eligible::exclusion(&path) {
                Some(Exclusion::Canon(name)) => failures.refuse(name),
                _ if is_form || is_pipe => drop(failures.note(self.print(&path, is_form))),
                Some(Exclusion::Folder(folder)) if !self.memory => {
                    term::warn(format_args!("{} is left alone, like all files in {folder}", path.display()));
                }
                _ if self.memory => changes.extend(failures.note(memory::plan(path))),
                _ => changes.extend(failures.note(planner.plan(path))),
            }
        }
        if !is_form && !is_pipe {
            self.apply(&mut changes, &mut failures)?;
        }
        Ok(ExitCode::from(if failures.any { 2 } else { 0 }))
    }

    fn paths(&self) -> anyhow::Result<Vec<PathBuf>> {
        let mut paths = if self.memory { memory::files()? } else { self.files.clone() };
        if !self.memory && paths.is_empty() {
            paths.extend(DEFAULT_FILES.into_iter().map(PathBuf::from).filter(|path| path.exists()));
            if paths.is_empty() {
                term::warn(format_args!("nothing to minify: none of {} is here", DEFAULT_FILES.join(", ")));
            }
        }
        let mut seen = std::collections::HashSet::new();
        paths.retain(|path| seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone())));
        Ok(paths)
    }

    fn print(&self, path: &Path, is_form: bool) -> anyhow::Result<()> {
        let text = context_file::read(path)?;
        let text = match (&self.section, self.tier) {
            (Some(name), _) => markdown::section(&text, name).map_err(|headings| {
                anyhow!("{} has no section \"{name}\"; it has: {}", path.display(), headings.join("; "))
            })?,
            (_, Some(1)) => markdown::summary(&text),
            (_, Some(2)) => markdown::rules_and_steps(&text),
            _ if is_form => markdown::for_agent(&text),
            _ => {
                let minified = markdown::minify(&text, Role::Standalone);
                minified
                    .flags
                    .iter()
                    .for_each(|flag| term::warn(format_args!("line {}: {}", flag.line, flag.message)));
                minified.text
            }
        };
        term::print(if io::stdout().is_terminal() {
            text.lines().map(term::safe_line).collect()
        } else {
            text
        })
    }

    /// Previews, asks, writes and reports.
    fn apply(&self, changes: &mut [Change], failures: &mut Failures) -> anyhow::Result<()> {
        if !self.json {
            changes.iter().try_for_each(|change| term::print(report::preview(change)))?;
        }
        let count = changes.iter().filter(|change| change.is_smaller()).count();
        let is_confirmed = self.write || !self.json && count > 0 && confirm(count);
        for change in changes.iter_mut().filter(|change| is_confirmed && change.is_smaller()) {
            failures.note(change.save());
        }
        if self.json {
            return term::print_json(&report::json(changes));
        }
        term::print(changes.iter().map(report::outcome).collect::<String>())?;
        if count > 0 && !is_confirmed {
            term::print("Nothing was written. Answer y, or use --write.\n")?;
        }
        Ok(())
    }
}

/// One bad file does not stop the others.
#[derive(Default)]
struct Failures {
    any: bool,
}

impl Failures {
    fn note<T>(&mut self, result: anyhow::Result<T>) -> Option<T> {
        self.any |= result.is_err();
        result.map_err(term::warn).ok()
    }

    fn refuse(&mut self, name: &str) {
        self.any = true;
        let _ = writeln!(io::stderr(), "PROTOCOL_CANON exclusion — {name} is not eligible for minification.");
    }
}

fn confirm(count: usize) -> bool {
    let stdin = io::stdin();
    let _ = write!(io::stderr(), "Write {count} file{}? [y/N] ", if count == 1 { "" } else { "s" });
    let wait = (!stdin.is_terminal()).then_some(UNATTENDED_WAIT);
    let mut answer = String::new();
    if Source::of(&stdin).wait(wait) {
        let _ = io::BufRead::read_line(&mut io::Read::take(stdin.lock(), 80), &mut answer);
    }
    if !(stdin.is_terminal() && answer.ends_with('\n')) {
        let _ = writeln!(io::stderr());
    }
    matches!(answer.trim().to_lowercase().as_str(), "y" | "yes")
}

fn check(old: &Path, new: &Path, json: bool) -> anyhow::Result<ExitCode> {
    if context_file::is_stdin(old) && context_file::is_stdin(new) {
        bail!("only one of OLD and NEW can be standard input");
    }
    // Only the plan tells whether a project's memory is finished, and it may have changed since.
    let is_memory = old.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"project_"));
    let default = if is_memory { Category::TransactionalState } else { Category::ReferenceDocs };
    let losses = markdown::check(&context_file::read(old)?, &context_file::read(new)?, default);
    if json {
        term::print_json(&serde_json::json!({ "losses": losses }))?;
    } else {
        term::print(report::losses(old, new, &losses))?;
    }
    Ok(ExitCode::from(u8::from(!losses.is_empty())))
}
