//! Finds the transcript when none is named.

use std::cmp::Reverse;
use std::env;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::Context;

use super::session::Session;
use crate::clients::{Client, Codex, Gemini, claude_project, claude_projects};
use crate::git;
use crate::sys::paths::{children, modified};

/// Codex's first record holds its instructions too.
const MAX_HEADER_BYTES: u64 = 1 << 20;

/// The conversation that this command runs in, or else the project's newest.
pub fn current() -> anyhow::Result<PathBuf> {
    if let Some(id) = env::var("CLAUDE_CODE_SESSION_ID").ok().filter(|id| !id.is_empty()) {
        // Another conversation in its place would be a wrong answer that looks right.
        return session(&id)
            .with_context(|| format!("no transcript of session {id} (CLAUDE_CODE_SESSION_ID) was found"));
    }
    if let Some(id) = env::var("CODEX_THREAD_ID").ok().filter(|id| !id.is_empty()) {
        let name = format!("-{id}.jsonl");
        return rollouts()
            .find(|path| path.to_string_lossy().ends_with(&name))
            .with_context(|| format!("no transcript of thread {id} (CODEX_THREAD_ID) was found"));
    }
    let here = env::current_dir().context("cannot tell the current folder")?;
    let root = git::work_tree(&here).unwrap_or(&here);
    let newest = |project: &Path| {
        claude(project).chain(codex(project)).chain(gemini(project)).max_by_key(|path| modified(path))
    };
    here.ancestors()
        .take_while(|folder| folder.starts_with(root))
        .filter_map(newest)
        .max_by_key(|path| modified(path))
        .with_context(|| {
            format!(
                "no conversation of Claude Code, Codex or Gemini CLI was found for {}; name a transcript",
                here.display()
            )
        })
}

fn session(id: &str) -> Option<PathBuf> {
    let name = Session::named(id)?.file_name("jsonl");
    claude_projects()
        .map(|project| project.join(&name))
        .filter(|path| path.is_file())
        .max_by_key(|path| modified(path))
}

fn claude(project: &Path) -> impl Iterator<Item = PathBuf> {
    claude_project(project).into_iter().flat_map(transcripts)
}

fn rollouts() -> impl Iterator<Item = PathBuf> {
    let years = Codex.user_folder().into_iter().flat_map(|folder| children(folder.join("sessions")));
    years.flat_map(children).flat_map(children).flat_map(transcripts)
}

fn codex(project: &Path) -> Option<PathBuf> {
    let mut rollouts: Vec<PathBuf> = rollouts().collect();
    rollouts.sort_by_cached_key(|path| Reverse(modified(path)));
    rollouts.into_iter().find(|path| {
        let mut header = String::new();
        let _ = File::open(path)
            .and_then(|file| BufReader::new(file.take(MAX_HEADER_BYTES)).read_line(&mut header));
        let header: serde_json::Value = serde_json::from_str(&header).unwrap_or_default();
        header["payload"]["cwd"].as_str().is_some_and(|cwd| project == cwd)
            && header["payload"]["source"]["subagent"].is_null()
    })
}

fn gemini(project: &Path) -> impl Iterator<Item = PathBuf> {
    let is_it = move |folder: &PathBuf| match fs::read_to_string(folder.join(".project_root")) {
        Ok(root) => project == root.trim_end(),
        Err(_) => folder.file_name() == project.file_name(),
    };
    let folders = Gemini.user_folder().into_iter().flat_map(|folder| children(folder.join("tmp")));
    folders
        .filter(is_it)
        .flat_map(|folder| children(folder.join("chats")))
        .filter(|path| path.extension().is_some_and(|extension| extension == "jsonl" || extension == "json"))
}

fn transcripts(folder: PathBuf) -> impl Iterator<Item = PathBuf> {
    children(folder).filter(|path| path.extension().is_some_and(|extension| extension == "jsonl"))
}
