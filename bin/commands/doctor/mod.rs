//! `squeeze doctor`: what is set up, whether it works, and how to mend it.

mod check;
mod clients;

use std::path::Path;
use std::process::{Command, ExitCode};
use std::{env, fs};

use serde::Serialize;

use self::check::{Check, Status};
use crate::config::{self, Config};
use crate::store;
use crate::sys::paths;
use crate::sys::term::{self, Colour, Style};

#[derive(clap::Args)]
pub struct Args {
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report {
    /// No check has the status `problem`.
    ok: bool,
    checks: Vec<Check>,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let mut checks = vec![binary(), settings()];
        checks.extend(project_settings());
        checks.push(saved_runs());
        checks.extend(clients::checks());
        checks.push(aliases());
        let report = Report { ok: checks.iter().all(|check| check.status != Status::Problem), checks };
        if self.json {
            term::print_json(&report)?;
        } else {
            term::print(table(&report.checks))?;
        }
        Ok(ExitCode::from(u8::from(!report.ok)))
    }
}

fn table(checks: &[Check]) -> String {
    let colour = Colour::for_stdout();
    let width = checks.iter().map(|check| check.name.len()).max().unwrap_or_default();
    let row = |check: &Check| {
        let (word, style) = match check.status {
            Status::Ok => ("ok     ", Style::Green),
            Status::Off => ("off    ", Style::Dim),
            Status::Warning => ("warning", Style::Yellow),
            Status::Problem => ("problem", Style::Red),
        };
        let fix = check.fix.as_ref().map(|fix| match check.status {
            Status::Off => format!(" ({})", term::safe(fix)),
            _ => format!("\n{:indent$}fix: {}", "", term::safe(fix), indent = word.len() + width + 4),
        });
        let (word, detail) = (colour.paint(style, word), term::safe(&check.detail));
        format!("{word}  {:width$}  {detail}{}\n", check.name, fix.unwrap_or_default())
    };
    checks.iter().map(row).collect()
}

fn binary() -> Check {
    let own = env::current_exe().unwrap_or_default();
    let check = |status, detail| Check::new("binary", status, detail);
    let fix = format!("put {} first on the PATH", own.parent().unwrap_or(&own).display());
    match paths::on_path("squeeze") {
        Some(found) if paths::same_build(&found, &own) || is_script_for_this_version(&found) => {
            check(Status::Ok, format!("{}, version {}", found.display(), env!("CARGO_PKG_VERSION")))
        }
        Some(found) => {
            check(Status::Warning, format!("the PATH has another squeeze: {}", found.display())).fix(fix)
        }
        None => check(Status::Warning, "not on the PATH, so `squeeze show` will not run as printed".into())
            .fix(fix),
    }
}

/// npm and version managers put a script of their own on the PATH.
fn is_script_for_this_version(program: &Path) -> bool {
    let version = format!("squeeze {}\n", env!("CARGO_PKG_VERSION"));
    fs::read(program).is_ok_and(|bytes| bytes.starts_with(b"#!"))
        && Command::new(program).arg("--version").output().is_ok_and(|said| said.stdout == version.as_bytes())
}

fn settings() -> Check {
    let check = |status, detail| Check::new("config", status, detail);
    match (Config::load_own(), Config::path().filter(|path| path.exists())) {
        (Err(error), _) => check(Status::Problem, format!("{error:#}")).fix("correct the file, or delete it"),
        _ if config::switched_off() => {
            check(Status::Warning, "SQUEEZE=off is set, so nothing is filtered".into()).fix("unset SQUEEZE")
        }
        (_, Some(path)) => check(Status::Ok, path.display().to_string()),
        (_, None) => check(Status::Ok, "no file, so the defaults apply".into()),
    }
}

fn project_settings() -> Option<Check> {
    let path = config::project::path()?;
    Some(match config::project::read(&path).transpose()? {
        Ok(settings) => {
            Check::new("project", Status::Ok, format!("{}: {}", path.display(), settings.outline()))
        }
        Err(error) => Check::new("project", Status::Warning, format!("{error:#} (the file is ignored)"))
            .fix("correct the file, or delete it"),
    })
}

fn saved_runs() -> Check {
    match store::write_in(|folder| tempfile::tempfile_in(folder).map(|_| folder.to_owned())) {
        Some(folder) => Check::new("store", Status::Ok, folder.display().to_string()),
        None => Check::new("store", Status::Problem, "no folder is writable, so cuts cannot be recalled")
            .fix("point XDG_STATE_HOME or TMPDIR at a writable folder"),
    }
}

fn aliases() -> Check {
    let home = paths::home().unwrap_or_default();
    let loads_them = |file: &&str| {
        let text = fs::read(home.join(file)).unwrap_or_default();
        String::from_utf8_lossy(&text)
            .lines()
            .any(|line| !line.starts_with('#') && line.contains("squeeze init"))
    };
    let files = [".bashrc", ".bash_profile", ".zshrc", ".config/fish/config.fish"];
    let loading: Vec<_> = files.into_iter().filter(loads_them).map(|file| format!("~/{file}")).collect();
    if loading.is_empty() {
        return Check::new("aliases", Status::Off, "not set up").fix("squeeze init bash|zsh|fish");
    }
    Check::new("aliases", Status::Ok, format!("loaded by {}", loading.join(", ")))
}
