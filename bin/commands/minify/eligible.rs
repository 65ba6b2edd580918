//! The files that minify does not touch.

use std::path::Path;

use crate::commands::context_file::{located, passes_through};
use crate::git;

const CANON: [&str; 3] = ["CLAUDE.md", "AGENTS.md", "claude/agents/architect.md"];

pub enum Exclusion {
    /// One of the files that are refused, by its name.
    Canon(&'static str),
    /// A file in this folder, which is left alone.
    Folder(&'static str),
}

/// Why `path`, or the file that it links to, is excluded.
pub fn exclusion(path: &Path) -> Option<Exclusion> {
    let names: Vec<_> = [std::path::absolute(path).ok(), located(path).ok(), path.canonicalize().ok()]
        .into_iter()
        .flatten()
        .collect();
    if let Some(canon) = CANON.into_iter().find(|canon| names.iter().any(|name| name.ends_with(canon))) {
        return Some(Exclusion::Canon(canon));
    }
    let is_in = |folders: &[&str]| {
        names.iter().any(|name| {
            // A work tree under .claude/worktrees/ is a project like any other.
            let above_project = git::work_tree(name).and_then(Path::parent);
            passes_through(
                above_project.and_then(|above| name.strip_prefix(above).ok()).unwrap_or(name),
                folders,
            )
        })
    };
    let folders = [("docs/archive/", &["docs", "archive"][..]), (".claude/", &[".claude"])];
    folders.into_iter().find(|(_, folders)| is_in(folders)).map(|(name, _)| Exclusion::Folder(name))
}
