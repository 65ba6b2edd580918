//! Codex cannot have a command's output replaced, so its hook changes the command instead.
//!
//! It puts `source SCRIPT; ` in front, which leaves each part of the command for the user's
//! rules to judge as before. The script then starts the same shell string again, under squeeze.

use std::ffi::OsString;
use std::path::Path;

use serde_json::{Value, json};
use squeeze::ClientLimits;

use crate::config::Config;
use crate::job::Job;
use crate::policy;
use crate::quote;

/// Codex cuts at 10,000 tokens, which it counts as four bytes each.
const LIMITS: ClientLimits = ClientLimits { success_bytes: 39_000, failure_bytes: 39_000 };

/// The reply to a PreToolUse event. The model's script may parse output, so only known logs are wrapped.
pub fn rewrite(mut event: Value, script: &Path) -> Option<Value> {
    if event["hook_event_name"] != "PreToolUse" || event["tool_name"] != "Bash" || !script.is_file() {
        return None;
    }
    let mut input = event.get_mut("tool_input")?.take();
    let command = input["command"].as_str()?;
    let programs = policy::only_logs(command, &Config::load_or_warn())?;
    // The script checks that these are not functions or aliases, which a new shell would lack.
    let names = programs.iter().map(String::as_str).filter(|program| !program.contains('/'));
    let words: Vec<_> = [script.to_str()?].into_iter().chain(names).map(quote::shell).collect();
    input["command"] = format!("source {}; {command}", words.join(" ")).into();
    // Codex takes new input only with "allow", and still applies its rules, approvals and sandbox.
    let reply = json!({"hookEventName": "PreToolUse", "permissionDecision": "allow", "updatedInput": input});
    Some(json!({"hookSpecificOutput": reply}))
}

/// The job for `SHELL -c STRING`.
pub fn job(shell: &[OsString]) -> Option<Job> {
    policy::job(&shell.last()?.to_string_lossy(), LIMITS, &Config::load_or_warn())
}
