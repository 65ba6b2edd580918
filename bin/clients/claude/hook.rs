//! Claude Code's hooks: they note what each reader has received, and filter the results of MCP tools.

use std::env;

use serde_json::Value;

use super::mcp;
use crate::config::{self, Config};
use crate::policy;
use crate::store::ledger::{self, Reader};

/// Each event, and the tools for which it is wanted.
pub const EVENTS: [(&str, &str); 4] =
    [("PreToolUse", "Bash"), ("PostToolBatch", ""), ("PreCompact", ""), ("PostToolUse", "mcp__.*")];
/// Stands for the prompt of a command whose output may be read at any time, by anyone. Nothing is received in it.
const UNKNOWN_PROMPT: &str = "unknown";

/// The reply to an event, if it needs one.
pub fn reply(event: Value) -> Option<Value> {
    if config::switched_off() {
        return None;
    }
    let prompt = event["prompt_id"].as_str();
    let reader = Reader {
        conversation: event["session_id"].as_str()?,
        agent: event.get("agent_id").map_or(Some("main"), Value::as_str)?,
        prompt: prompt.unwrap_or(UNKNOWN_PROMPT),
    };
    match event["hook_event_name"].as_str()? {
        "PreToolUse" if event["tool_input"]["run_in_background"] == true => {
            Reader { prompt: UNKNOWN_PROMPT, ..reader }.announce(shell_command(&event)?)
        }
        "PreToolUse" => reader.announce(shell_command(&event)?),
        "PostToolBatch" => {
            let config = Config::load().ok().filter(|_| prompt.is_some());
            let prints_log = |call: &&Value| {
                shell_command(call)
                    .zip(config.as_ref())
                    .is_some_and(|(command, config)| policy::reports(command, config))
            };
            let calls = event["tool_calls"].as_array()?.iter().filter(prints_log);
            reader.receive(calls.filter_map(|call| call["tool_response"].as_str()));
        }
        "PreCompact" => reader.forget(),
        "PostToolUse" => return mcp::replace_result(&event),
        _ => {}
    }
    None
}

/// What the reader of `command` has had already, if it is known who that is.
pub fn received(command: &str) -> Option<Vec<Vec<u8>>> {
    ledger::received(&env::var("CLAUDE_CODE_SESSION_ID").ok()?, command).ok()
}

fn shell_command(call: &Value) -> Option<&str> {
    call["tool_input"]["command"].as_str().filter(|_| call["tool_name"] == "Bash")
}
