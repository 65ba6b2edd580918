//! Finds the transcript when none is named.

use std::cmp::Reverse;
use std::env;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Context;

use super::session::Session;
use crate::init::site::{Client, Site};

/// Codex's first record holds its instructions too.
const MAX_HEADER_BYTES: u64 = 1 << 20;
/// Claude Code cuts a project's folder name here, and adds a hash.
const MAX_FOLDER_NAME: usize = 200;

/// The conversation that this command runs in, or else the project's newest.
pub fn current() -> anyhow::Result<PathBuf> {
    if let Some(id) = env::var("CLAUDE_CODE_SESSION_ID").ok().filter(|id| !id.is_empty()) {
        // Another conversation in its place would be a wrong answer that looks right.
        return session(&id)
            .with_context(|| format!("no transcript of session {id} (CLAUDE_CODE_SESSION_ID) was found"));
    }
    let here = env::current_dir().context("cannot tell the current folder")?;
    let root = project_root(&here);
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

/// The top of the git work tree that holds `folder`, or else `folder` itself.
pub fn project_root(folder: &Path) -> &Path {
    folder.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(folder)
}

fn session(id: &str) -> Option<PathBuf> {
    let name = Session::named(id)?.file_name("jsonl");
    claude_projects()
        .map(|project| project.join(&name))
        .filter(|path| path.is_file())
        .max_by_key(|path| modified(path))
}

fn claude_projects() -> impl Iterator<Item = PathBuf> {
    client_folder(Client::Claude).into_iter().flat_map(|folder| children(folder.join("projects")))
}

fn claude(project: &Path) -> impl Iterator<Item = PathBuf> {
    let units = project.to_string_lossy().encode_utf16().collect::<Vec<_>>();
    let name: Vec<u8> = units
        .iter()
        .map(|unit| u8::try_from(*unit).ok().filter(u8::is_ascii_alphanumeric).unwrap_or(b'-'))
        .collect();
    let is_it = move |folder: &PathBuf| {
        let found = folder.file_name().unwrap_or_default().as_encoded_bytes();
        found == name || name.len() > MAX_FOLDER_NAME && found.starts_with(&name[..MAX_FOLDER_NAME])
    };
    claude_projects().filter(is_it).flat_map(transcripts)
}

fn codex(project: &Path) -> Option<PathBuf> {
    let years = children(client_folder(Client::Codex)?.join("sessions"));
    let mut rollouts: Vec<PathBuf> =
        years.flat_map(children).flat_map(children).flat_map(transcripts).collect();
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
    let folders = client_folder(Client::Gemini).into_iter().flat_map(|folder| children(folder.join("tmp")));
    folders.filter(is_it).flat_map(|folder| transcripts(folder.join("chats")))
}

pub fn children(folder: PathBuf) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

fn transcripts(folder: PathBuf) -> impl Iterator<Item = PathBuf> {
    children(folder).filter(|path| path.extension().is_some_and(|extension| extension == "jsonl"))
}

pub fn modified(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).and_then(|found| found.modified()).ok()
}

fn client_folder(client: Client) -> Option<PathBuf> {
    Site::for_user(client).ok().map(|site| site.folder)
}
