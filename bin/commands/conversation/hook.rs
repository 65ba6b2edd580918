//! `squeeze hook context`: what Claude Code runs after `squeeze init claude --context`.

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use serde::Deserialize;
use serde_json::json;
use squeeze_transcript::Audit;

use super::session::Session;
use super::{audit, handoff, printable};
use crate::config::{self, Config};
use crate::sys::term;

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
        let session = Session::named(&event.session_id);
        match &*event.hook_event_name {
            _ if event.agent_id.is_some() || config::switched_off() => None,
            "PostToolUse" | "PostToolUseFailure" => {
                let (session, window) = (session?, event.context_window["context_window_size"].as_u64());
                let calls = session.count_call()?;
                // No transcript says how large the window is, and the model may change on the way.
                if let Some(window) = window.filter(|_| calls % CALLS_PER_AUDIT <= 1) {
                    session.set_window(window);
                }
                if calls % CALLS_PER_AUDIT != 0 {
                    return None;
                }
                Some(json!({"systemMessage": audit::brief(&event.audit(session.window())?)?}).to_string())
            }
            // If the count cannot be kept, blocking might never end.
            "PreCompact"
                if self.remind && session.and_then(|session| session.count_compaction()) == Some(1) =>
            {
                Some(json!({"decision": "block", "reason": REMINDER}).to_string())
            }
            "PreCompact" => Some(term::safe(&event.audit(None)?.compact_instructions).into_owned()),
            "SessionStart" if event.source == "compact" => {
                let path = &event.transcript_path;
                let mut note = handoff::note(path, &super::read(path).ok()?, handoff::DEFAULT_BUDGET).ok()?;
                note.fit(MAX_NOTE_CHARS, |text| printable(text).encode_utf16().count());
                let output =
                    json!({"hookEventName": "SessionStart", "additionalContext": printable(&note.text())});
                Some(json!({"hookSpecificOutput": output}).to_string())
            }
            _ => None,
        }
    }
}

impl Event {
    fn audit(&self, window: Option<usize>) -> Option<Audit> {
        let options = Config::load().unwrap_or_default().options;
        super::read(&self.transcript_path).ok()?.audit(window, &options).ok()
    }
}
