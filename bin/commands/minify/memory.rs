//! `squeeze minify --memory`: the project's Claude Code memory folder.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use anyhow::Context;
use squeeze_markdown::{self as markdown, Category, Finding, Problem, Role};

use super::change::Change;
use crate::commands::context_file;
use crate::sys::term;
use crate::{clients, git};

pub const PLAN: &str = "docs/context/plan.md";

/// The markdown files in the memory folder. If there are none, says so.
pub fn files() -> anyhow::Result<Vec<PathBuf>> {
    let Some(folder) = folder()? else {
        term::warn("no memory folder: HOME is not set");
        return Ok(Vec::new());
    };
    let entries = match fs::read_dir(&folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            term::warn(format_args!("no memory folder for this project at {}", folder.display()));
            return Ok(Vec::new());
        }
        entries => entries.and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect()),
    };
    let mut files: Vec<PathBuf> = entries.with_context(|| format!("cannot read {}", folder.display()))?;
    files.retain(|path| context_file::is_markdown(path) && path.is_file());
    files.sort();
    if files.is_empty() {
        term::warn(format_args!("no memory files in {}", folder.display()));
    }
    Ok(files)
}

/// Claude Code names the folder after the directory it started in, or after that one's repository.
fn folder() -> anyhow::Result<Option<PathBuf>> {
    let here = env::current_dir().context("cannot find the current directory")?;
    let repository = git::work_tree(&here);
    let projects = [Some(here.clone()), repository.map(Path::to_owned), repository.and_then(main_work_tree)];
    let folders: Vec<_> = (projects.iter().flatten())
        .filter_map(|project| Some(clients::claude_project(project)?.join("memory")))
        .collect();
    Ok(folders.iter().find(|folder| folder.is_dir()).or(folders.last()).cloned())
}

/// All the work trees of a repository share the memory of the main one.
fn main_work_tree(repository: &Path) -> Option<PathBuf> {
    let pointer = fs::read_to_string(repository.join(".git")).ok()?;
    Some(pointer.strip_prefix("gitdir: ")?.split_once("/.git/worktrees/")?.0.into())
}

pub fn plan(path: PathBuf) -> anyhow::Result<Change> {
    let (old, old_bytes) = context_file::read_with_bytes(&path)?;
    let here = env::current_dir()?;
    let plan = here.ancestors().map(|folder| folder.join(PLAN)).find(|plan| plan.exists());
    let plan = plan.map(|plan| context_file::read(&plan)).transpose()?.unwrap_or_default();
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let index = name.eq_ignore_ascii_case("memory.md").then_some(Role::MemoryIndex);
    let role = index.or_else(|| markdown::memory_category(&name, &old, &plan).map(Role::Memory));
    let mut new = markdown::minify(&old, role.unwrap_or(Role::Memory(Category::ProtocolCanon)));
    if role.is_none() {
        let message =
            "needs manual review: its name does not start with feedback_, reference_ or project_".to_owned();
        new.flags.insert(0, Finding { line: 1, kind: Problem::ManualReview, message });
    }
    Ok(Change { path, old, old_bytes, new, archive: None, backup: None })
}
