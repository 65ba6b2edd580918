//! `squeeze handoff`: a note to resume from.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use anyhow::{Context, ensure};
use squeeze::estimate_tokens;
use squeeze_transcript::{Conversation, Note, Surroundings};

use super::{Target, printable};
use crate::git;
use crate::sys::{atomic, term};

const FOLDER: &str = "quality_reports/session_logs";
const IGNORED: &str = "*_compression_*.md";
const MAX_TOPIC_CHARS: usize = 48;
pub const DEFAULT_BUDGET: NonZeroUsize = NonZeroUsize::new(3_000).expect("it is not zero");

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: Target,
    /// Write the note to quality_reports/session_logs/DATE_compression_TOPIC.md instead of printing it
    #[arg(long, value_name = "TOPIC", num_args = 0..=1, default_missing_value = "")]
    save: Option<String>,
    /// Write at most N estimated tokens; the oldest and least needed go first
    #[arg(long, value_name = "N", default_value_t = DEFAULT_BUDGET)]
    budget: NonZeroUsize,
    /// Print the note's sections, and the saved path, as JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(mut self) -> anyhow::Result<ExitCode> {
        // In `--save chat.jsonl`, the word is the transcript.
        if self.target.transcript.is_none()
            && self.save.as_ref().is_some_and(|word| word.ends_with(".jsonl") || word.ends_with(".json"))
        {
            self.target.transcript = self.save.replace(String::new()).map(PathBuf::from);
        }
        let (path, conversation) = self.target.open()?;
        let note = note(&path, &conversation, self.budget)?;
        let saved = self.save.map(|topic| save(&printable(&note.text()), &topic)).transpose()?;
        let sections = note.sections();
        if self.json {
            let sections: Vec<_> = sections
                .iter()
                .map(|(title, items)| serde_json::json!({"title": title, "items": items}))
                .collect();
            term::print_json(
                &serde_json::json!({"version": 1, "path": saved.as_deref().map(Path::to_string_lossy), "sections": sections}),
            )?;
        } else if let Some(path) = saved {
            let counts: Vec<String> =
                sections.iter().map(|(title, items)| format!("{title}: {}", items.len())).collect();
            term::print(format!("{}\n{}\n", term::safe(&path.to_string_lossy()), counts.join(", ")))?;
        } else {
            term::print(printable(&note.text()))?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// The note, with the state of the repository that the conversation took place in.
pub fn note(path: &Path, conversation: &Conversation, budget: NonZeroUsize) -> io::Result<Note> {
    // If that folder is unknown, gone, or on another machine, this one's state is not its state.
    let folder = Path::new(conversation.directory().unwrap_or_default());
    let git = |args: &[&str]| folder.is_dir().then(|| git::output(folder, args))?;
    let line = |args: &[&str]| Some(git(args)?.trim().to_owned()).filter(|line| !line.is_empty());
    let transcript = path.canonicalize().ok().filter(|file| path != "-" && file.is_file());
    let mut note = conversation.handoff(&Surroundings {
        transcript: transcript.map(|path| path.to_string_lossy().into_owned()),
        branch: line(&["branch", "--show-current"]),
        last_commit: line(&["log", "-1", "--no-show-signature", "--format=%h %s"]),
        changes: git(&["status", "--porcelain"]).map(|status| status.lines().map(Into::into).collect()),
    })?;
    note.fit(budget.get(), |text| estimate_tokens(printable(text).as_bytes()));
    Ok(note)
}

fn save(text: &str, topic: &str) -> anyhow::Result<PathBuf> {
    let here = env::current_dir().context("cannot tell the current folder")?;
    let folder = git::work_tree(&here).unwrap_or(&here).join(FOLDER);
    hide_from_git(&folder)?;
    let stem = format!("{}_compression_{}", jiff::ZonedDateTime::now().date(), slug(topic));
    let mut path = folder.join(format!("{stem}.md"));
    for number in 2.. {
        match atomic::create(&path, |file| file.write_all(text.as_bytes())) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                path = folder.join(format!("{stem}-{number}.md"))
            }
            written => {
                written.with_context(|| format!("cannot write {}", path.display()))?;
                break;
            }
        }
    }
    Ok(path.strip_prefix(&here).unwrap_or(&path).to_owned())
}

/// Ignores the notes alone, since the folder may also hold logs that the project tracks.
fn hide_from_git(folder: &Path) -> anyhow::Result<()> {
    let path = folder.join(".gitignore");
    ensure!(
        !path.is_symlink(),
        "{} is a link, which git does not follow, so the note would not be ignored",
        path.display()
    );
    let rules = match fs::read(&path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => b"/.gitignore\n".to_vec(),
        read => read.with_context(|| format!("cannot read {}", path.display()))?,
    };
    if String::from_utf8_lossy(&rules).lines().any(|rule| rule == IGNORED) {
        return Ok(());
    }
    let gap = if rules.is_empty() || rules.ends_with(b"\n") { "" } else { "\n" };
    atomic::write(&path, &[&rules, format!("{gap}{IGNORED}\n").as_bytes()].concat())
}

/// `topic` as part of a file's name.
fn slug(topic: &str) -> String {
    let words: Vec<&str> =
        topic.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty()).collect();
    if words.is_empty() {
        "session".to_owned()
    } else {
        words.join("-").chars().take(MAX_TOPIC_CHARS).collect()
    }
}
