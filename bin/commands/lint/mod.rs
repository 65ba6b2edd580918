//! `squeeze lint`: findings in skills and instruction files.

mod loaded;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{fs, io};

use anyhow::{Context, bail};
use serde::Serialize;
use squeeze_markdown::{self as markdown, Finding, Source, Target};

use crate::commands::context_file::{self, is_markdown, passes_through};
use crate::git;
use crate::sys::paths;
use crate::sys::term::{self, Colour, Style};

const INSTRUCTION_FILES: [&str; 6] =
    ["CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "GEMINI.md", "SKILL.md", "copilot-instructions.md"];
const INSTRUCTION_FOLDERS: [&[&str]; 7] = [
    &[".claude"],
    &[".agents"],
    &["claude"],
    &[".codex"],
    &[".gemini"],
    &[".cursor", "rules"],
    &["docs", "context"],
];
const SKIPPED_FOLDERS: [&str; 7] =
    [".git", "node_modules", "target", ".venv", "vendor", "docs/archive", ".claude/worktrees"];
/// All files are held at once, to find what they repeat of each other.
const MAX_TOTAL_BYTES: usize = 2 * markdown::MAX_BYTES;

#[derive(clap::Args)]
pub struct Args {
    /// Markdown files, or folders to search for them [default: this project's skills and instruction files]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Located<'a> {
    path: &'a str,
    #[serde(flatten)]
    finding: Finding,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let mut errors = Vec::new();
        let (mut files, mut total) = (Vec::new(), 0);
        for path in self.files(&mut errors) {
            match context_file::read(&path) {
                Ok(text) => {
                    total += text.len();
                    files.push((path.to_string_lossy().into_owned(), path, text));
                }
                Err(error) => errors.push(error),
            }
            if total > MAX_TOTAL_BYTES {
                bail!("the files are over the limit of {} MiB in all; name fewer", MAX_TOTAL_BYTES >> 20);
            }
        }
        if files.is_empty() && errors.is_empty() {
            term::warn("no skills or instruction files found");
        }
        let sources: Vec<_> = files.iter().map(|(name, _, text)| Source { name, text }).collect();
        let findings = markdown::lint(&sources, |index, link| follow(&files[index].1, link));
        let findings: Vec<_> = (sources.iter().zip(findings))
            .flat_map(|(source, findings)| {
                findings.into_iter().map(|finding| Located { path: source.name, finding })
            })
            .collect();
        let loaded = loaded::by_client(&files);
        if self.json {
            term::print_json(&serde_json::json!({ "loaded": loaded, "findings": findings }))?;
        } else {
            let colour = Colour::for_stdout();
            let lines = findings.iter().map(|Located { path, finding }| {
                let place = colour.paint(Style::Bold, format_args!("{}:{}:", term::safe(path), finding.line));
                format!("{place} {}\n", term::safe(&finding.message))
            });
            term::print(loaded::report(&loaded) + &lines.collect::<String>())?;
        }
        errors.iter().for_each(term::warn);
        Ok(ExitCode::from(if errors.is_empty() { u8::from(!findings.is_empty()) } else { 2 }))
    }

    /// Each file once, even if a link gives it a second name.
    fn files(&self, errors: &mut Vec<anyhow::Error>) -> Vec<PathBuf> {
        let mut files = Vec::new();
        let mut seen = HashSet::new();
        let mut pending: Vec<_> = self.paths.iter().rev().cloned().collect();
        if pending.is_empty() {
            pending.push(".".into());
        }
        while let Some(path) = pending.pop() {
            let is_wanted = path.is_dir() || !self.paths.is_empty() || is_instruction_file(&path);
            if !is_wanted || !seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone())) {
                continue;
            }
            if !path.is_dir() {
                files.push(path);
                continue;
            }
            match entries(&path).with_context(|| format!("cannot read {}", path.display())) {
                Ok(entries) => pending.extend(entries.into_iter().rev()),
                Err(error) => errors.push(error),
            }
        }
        files
    }
}

/// The markdown files and the folders in `folder`. A linked folder counts only if it is a skill.
fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let path = entry.path();
        let is_folder = entry.file_type()?.is_dir() || path.join("SKILL.md").is_file();
        if is_folder && !SKIPPED_FOLDERS.iter().any(|skipped| path.ends_with(skipped))
            || is_markdown(&path) && path.is_file()
        {
            found.push(path.strip_prefix(".").unwrap_or(&path).to_owned());
        }
    }
    found.sort();
    Ok(found)
}

fn is_instruction_file(path: &Path) -> bool {
    INSTRUCTION_FILES.iter().any(|name| path.ends_with(name))
        || INSTRUCTION_FOLDERS.iter().any(|folders| passes_through(path, folders))
}

/// Where `link` in `file` leads. As on GitHub, `/` may also stand for the top of the repository.
fn follow(file: &Path, link: &str) -> Target {
    let file = file.canonicalize().unwrap_or_else(|_| file.to_owned());
    let folder = file.parent().unwrap_or(Path::new(""));
    // An agent reads what a command or a skill names from the project's top.
    let is_hidden =
        |above: &&Path| above.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    let project = folder.ancestors().find(is_hidden).and_then(Path::parent).or(git::work_tree(folder));
    let is_imported = file.ends_with("CLAUDE.md") || file.ends_with("GEMINI.md");
    let places = [
        link.strip_prefix("~/").and_then(|rest| Some(paths::home()?.join(rest))),
        link.strip_prefix('/').map(|rest| git::work_tree(folder).unwrap_or(Path::new("")).join(rest)),
        Some(folder.join(link)),
        project.filter(|_| !is_imported).map(|project| project.join(link)),
    ];
    match places.into_iter().flatten().find(|path| path.exists()) {
        None => Target::Missing,
        Some(path) if is_markdown(&path) && path.is_file() => {
            context_file::read(&path).map_or(Target::Other, Target::Markdown)
        }
        Some(_) => Target::Other,
    }
}
