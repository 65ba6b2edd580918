//! `squeeze context-hook`: what Claude Code runs after `squeeze init claude --context`.

use std::fs::{self, DirBuilder};
use std::io::{self, Seek, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use serde::Deserialize;
use serde_json::json;
use squeeze::transcript::Audit;

use super::{audit, handoff, locate, printable};
use crate::config::{self, Config};
use crate::{store, term};

const CALLS_PER_AUDIT: u64 = 20;
/// The client turns a longer context into a preview and a path.
const MAX_NOTE_CHARS: usize = 9_000;
const REMINDER: &str = "squeeze held back this compaction, once. Save a note with /compress-session if you want one, then compact again.";

#[derive(clap::Args)]
pub struct Args {
    /// Block the first compaction of each conversation
    #[arg(long)]
    remind: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Event {
    hook_event_name: String,
    session_id: String,
    transcript_path: PathBuf,
    source: serde_json::Value,
    context_window: serde_json::Value,
    /// Set for a subagent, which has a context of its own.
    agent_id: Option<String>,
}

impl Args {
    /// Whatever goes wrong, the client gets no output and a status of 0, and carries on.
    pub fn run(self) -> ExitCode {
        let reply = std::panic::catch_unwind(|| {
            let payload = io::read_to_string(io::stdin()).ok()?;
            let event: Event = serde_json::from_str(&payload).ok()?;
            self.reply(&event)
        });
        if let Ok(Some(reply)) = reply {
            let _ = term::print(reply + "\n");
        }
        ExitCode::SUCCESS
    }

    fn reply(&self, event: &Event) -> Option<String> {
        match &*event.hook_event_name {
            _ if event.agent_id.is_some() || config::switched_off() => None,
            "PostToolUse" | "PostToolUseFailure" => {
                event.count("calls").filter(|calls| calls % CALLS_PER_AUDIT == 0)?;
                Some(json!({"systemMessage": audit::brief(&event.audit()?)?}).to_string())
            }
            // If the count cannot be kept, blocking might never end.
            "PreCompact" if self.remind && event.count("compactions") == Some(1) => {
                Some(json!({"decision": "block", "reason": REMINDER}).to_string())
            }
            "PreCompact" => Some(term::safe(&event.audit()?.compact_instructions).into_owned()),
            "SessionStart" if event.source == "compact" => {
                let note = handoff::note(&super::read(&event.transcript_path).ok()?).ok()?;
                let note = note.text_within(MAX_NOTE_CHARS, |text| printable(text).encode_utf16().count());
                let output = json!({"hookEventName": "SessionStart", "additionalContext": printable(&note)});
                Some(json!({"hookSpecificOutput": output}).to_string())
            }
            _ => None,
        }
    }
}

impl Event {
    fn audit(&self) -> Option<Audit> {
        let window =
            self.context_window["context_window_size"].as_u64().and_then(|size| size.try_into().ok());
        let options = Config::load().unwrap_or_default().options;
        super::read(&self.transcript_path).ok()?.audit(window, &options).ok()
    }

    /// Counts one more of this conversation's `events`. The count is a file's length: appending a byte
    /// is atomic, so hooks that run at once each get their own number, and a kill leaves nothing torn.
    fn count(&self, events: &str) -> Option<u64> {
        if !locate::is_plain_id(&self.session_id) {
            return None;
        }
        store::write_in(|store| {
            let folder = store.join("conversations");
            DirBuilder::new().recursive(true).mode(0o700).create(&folder)?;
            let mut file = store::private_file()
                .append(true)
                .open(folder.join(format!("{}.{events}", self.session_id)))?;
            file.write_all(b".")?;
            let count = file.stream_position()?;
            if count == 1 {
                forget_old_calls(&folder);
            }
            Ok(count)
        })
    }
}

/// Counts of compactions stay, so that a conversation that is resumed late is not blocked again.
fn forget_old_calls(folder: &Path) {
    let is_old =
        |path: &PathBuf| locate::modified(path).and_then(|time| time.elapsed().ok()) > Some(store::LIFETIME);
    let counts = locate::children(folder.to_owned())
        .filter(|path| path.extension().is_some_and(|events| events == "calls"));
    counts.filter(is_old).for_each(|path| drop(fs::remove_file(path)));
}
