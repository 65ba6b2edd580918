//! The results of MCP tools. A log is filtered, what the client would not show is cut to fit, and the rest passes whole.

mod fit;
mod logs;
mod reads;

use std::path::Path;
use std::{env, fs};

use serde_json::{Value, json};
use squeeze::ClientLimits;

use crate::config::Config;
use crate::job::{Ending, Job};
use crate::store::notes::RAISED_LIMITS;

/// Of a longer result, the client shows only a preview, unless the server has raised the limit for its tool.
const MAX_CHARACTERS: usize = 50_000;
/// A longer text reaches a hook only if the limit is raised. Otherwise it is a notice by then.
const NOTICE_CHARACTERS: usize = 100_000;
/// No server can raise the limit further.
const MAX_RAISED_CHARACTERS: usize = 500_000;
const LIMITS: ClientLimits = ClientLimits { success_bytes: 49_000, failure_bytes: 49_000 };
const PREVIEW: ClientLimits = ClientLimits { success_bytes: 2000, ..LIMITS };
/// Shorter text is never cut, so it need not be looked at.
const MIN_BYTES: usize = 500;

/// The reply to a PostToolUse event.
pub fn replace_result(event: &Value) -> Option<Value> {
    let tool = event["tool_name"].as_str()?.strip_prefix("mcp__")?;
    if reads::shows_a_file(tool, &event["tool_input"]) {
        return None;
    }
    let mut job = Job::new(Config::load().ok()?.options);
    (job.origin.program, job.preview) = (Some("mcp".into()), Some(PREVIEW));
    job.options.client = Some(LIMITS);

    let mut result = event["tool_response"].clone();
    let limit = limit_of(tool, &mut result);
    match &mut texts(&mut result)[..] {
        // The client's own notice, with its path, serves content better than a cut would.
        [notice] if let Some(saved) = saved_result(notice, event) => {
            **notice = logs::filter_logs(&saved, &job)?
        }
        texts => {
            for text in texts {
                if let Some(filtered) = logs::filter_logs(text, &job) {
                    **text = filtered;
                }
            }
        }
    }
    if characters(&mut result) > limit {
        fit::cut_to_fit(&mut result, &job)?;
    }
    let reply = json!({"hookEventName": "PostToolUse", "updatedToolOutput": result});
    (result != event["tool_response"]).then(|| json!({"hookSpecificOutput": reply}))
}

/// The size up to which a `result` is left to the client.
///
/// No hook is told of a tool's `anthropic/maxResultSizeChars`, so it is known only once a result has shown it.
fn limit_of(tool: &str, result: &mut Value) -> usize {
    let is_only_text =
        result.as_array().is_none_or(|blocks| blocks.iter().all(|block| block["text"].is_string()));
    if is_only_text
        && (NOTICE_CHARACTERS + 1..=MAX_RAISED_CHARACTERS).contains(&characters(result))
        && env::var_os("MAX_MCP_OUTPUT_TOKENS").is_none()
    {
        RAISED_LIMITS.write(tool, "");
    }
    if RAISED_LIMITS.read(tool).is_some() { MAX_RAISED_CHARACTERS } else { MAX_CHARACTERS }
}

fn texts(result: &mut Value) -> Vec<&mut String> {
    let values = match result {
        Value::Array(blocks) => blocks.iter_mut().filter_map(|block| block.get_mut("text")).collect(),
        whole => vec![whole],
    };
    values
        .into_iter()
        .filter_map(|value| if let Value::String(text) = value { Some(text) } else { None })
        .collect()
}

fn characters(result: &mut Value) -> usize {
    texts(result).into_iter().map(|text| length(text)).sum::<usize>().saturating_sub(1)
}

/// As the client counts a text, with the line feed that follows it.
fn length(text: &str) -> usize {
    text.encode_utf16().count() + 1
}

/// The result that the client has put in a file, if `notice` says that it has.
fn saved_result(notice: &str, event: &Value) -> Option<String> {
    let (_, path) = notice.strip_prefix("Error: result (")?.lines().next()?.split_once(" saved to ")?;
    let path = Path::new(path.strip_suffix('.')?).canonicalize().ok()?;
    // A server can write the same words, so only the client's own folder for results is read.
    let folder = Path::new(event["transcript_path"].as_str()?).with_extension("").join("tool-results");
    path.starts_with(folder.canonicalize().ok()?).then(|| fs::read_to_string(path).ok())?
}

fn filter(text: &str, job: Job) -> Option<String> {
    Some(String::from_utf8_lossy(&job.filter_text(text.as_bytes(), Ending::Normal).ok()?).into_owned())
}
