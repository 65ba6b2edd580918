//! What each client loads of a project's files into every conversation.

use std::path::{Path, PathBuf};

use serde::Serialize;
use squeeze::estimate_tokens;
use squeeze_markdown::{front_matter_value, imports};

use crate::commands::context_file::{self, passes_through};
use crate::sys::paths;
use crate::sys::term::{grouped, safe};

#[derive(Serialize)]
pub struct Loaded {
    client: &'static str,
    path: String,
    /// `file`, `import` or `description`.
    part: &'static str,
    tokens: usize,
}

/// Each client, the folders of its skills, and the files that it loads whole.
const CLIENTS: [(&str, &[&str], &[&str]); 5] = [
    ("Claude Code", &[".claude"], &["CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md"]),
    ("Codex", &[".codex", ".agents"], &["AGENTS.md"]),
    ("Copilot", &[], &[".github/copilot-instructions.md"]),
    ("Cursor", &[".cursor"], &[]),
    ("Gemini CLI", &[".gemini"], &["GEMINI.md"]),
];

/// By client, and then largest first.
pub fn by_client(files: &[(String, PathBuf, String)]) -> Vec<Loaded> {
    let mut loaded = Vec::new();
    for (client, folders, names) in CLIENTS {
        // A file that several clients read through links is among `files` under one name only.
        let present = names.iter().filter(|name| files.iter().any(|file| is_same(&file.1, Path::new(name))));
        present.for_each(|name| add(&mut loaded, client, name.into(), "file"));
        for (name, path, text) in files {
            let is_in = |inner| folders.iter().any(|folder| passes_through(path, &[folder, inner]));
            let value = |key| front_matter_value(text, key);
            let is_always = || match client {
                "Cursor" => value("alwaysApply").as_deref() == Some("true"),
                _ => value("paths").is_none(),
            };
            if is_in("rules") && is_always() {
                add(&mut loaded, client, path.clone(), "file");
            } else if (is_in("skills") && path.ends_with("SKILL.md") || is_in("agents") || is_in("commands"))
                && let Some(description) = value("description")
                && value("disable-model-invocation").as_deref() != Some("true")
            {
                let tokens = estimate_tokens(description.as_bytes());
                loaded.push(Loaded { client, path: name.clone(), part: "description", tokens });
            }
        }
    }
    loaded.sort_by_key(|one| (one.client, std::cmp::Reverse(one.tokens)));
    loaded
}

fn is_same(a: &Path, b: &Path) -> bool {
    a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}

/// Adds a file, and those that it imports if the client follows imports.
fn add(loaded: &mut Vec<Loaded>, client: &'static str, path: PathBuf, part: &'static str) {
    let is_new = path.is_file()
        && !loaded.iter().any(|one| one.client == client && is_same(Path::new(&one.path), &path));
    let Some(text) = is_new.then(|| context_file::read(&path).ok()).flatten() else { return };
    let tokens = estimate_tokens(text.as_bytes());
    loaded.push(Loaded { client, path: path.to_string_lossy().into_owned(), part, tokens });
    for import in imports(&text).iter().filter(|_| matches!(client, "Claude Code" | "Gemini CLI")) {
        let at_home = import.strip_prefix("~/").and_then(|rest| Some(paths::home()?.join(rest)));
        add(loaded, client, at_home.unwrap_or_else(|| path.with_file_name(import)), "import");
    }
}

pub fn report(loaded: &[Loaded]) -> String {
    let mut text = String::new();
    for files in loaded.chunk_by(|a, b| a.client == b.client) {
        let total = grouped(files.iter().map(|file| file.tokens).sum::<usize>());
        text += &format!("{} loads about {total} tokens into every conversation\n", files[0].client);
        for Loaded { path, part, tokens, .. } in files {
            let part = if *part == "file" { String::new() } else { format!(" ({part})") };
            text += &format!("{:>9}  {}{part}\n", grouped(*tokens), safe(path));
        }
    }
    text
}
