//! The results of MCP tools. A log is filtered, what the client would not show is cut to fit, and the rest passes whole.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde_json::value::RawValue;
use serde_json::{Value, json};
use squeeze::{ClientLimits, Filter, Options, estimate_tokens};
use squeeze_filter::failures;

use crate::config::Config;
use crate::job::{Ending, Job};

/// Of a longer result, the client shows only a preview.
const MAX_CHARACTERS: usize = 50_000;
const LIMITS: ClientLimits = ClientLimits { success_bytes: 49_000, failure_bytes: 49_000 };
const PREVIEW: ClientLimits = ClientLimits { success_bytes: 2000, ..LIMITS };
/// What content is cut to. Within this it also passes the client's limit in tokens.
const BUDGET: usize = 10_000;
/// Shorter text is never cut, so it need not be looked at.
const MIN_BYTES: usize = 500;
/// How deep in a JSON result a log is looked for.
const MAX_DEPTH: usize = 4;

/// The reply to a PostToolUse event.
pub fn replace_result(event: &Value) -> Option<Value> {
    event["tool_name"].as_str()?.strip_prefix("mcp__")?;
    let mut job = Job::new(Config::load().ok()?.options);
    (job.origin.program, job.preview) = (Some("mcp".into()), Some(PREVIEW));
    job.options.client = Some(LIMITS);

    let mut result = event["tool_response"].clone();
    let mut texts: Vec<&mut String> = match &mut result {
        Value::String(text) => vec![text],
        blocks => {
            blocks.as_array_mut()?.iter_mut().filter_map(|block| text_of(block.get_mut("text")?)).collect()
        }
    };
    if let [notice] = &mut texts[..]
        && let Some(saved) = saved_result(notice, event)
    {
        // The client's own notice, with its path, serves content better than a cut would.
        **notice = filter_logs(&saved, &job)?;
    } else {
        for text in &mut texts {
            if let Some(filtered) = filter_logs(text, &job) {
                **text = filtered;
            }
        }
    }
    if texts.iter().map(|text| text.encode_utf16().count() + 1).sum::<usize>() > MAX_CHARACTERS + 1 {
        let whole = texts.iter().map(|text| text.as_str()).collect::<Vec<_>>().join("\n");
        texts.iter_mut().for_each(|text| text.clear());
        *texts[0] = cut_to_fit(&whole, job)?;
        if let Some(blocks) = result.as_array_mut() {
            blocks.retain(|block| block["text"] != "");
        }
    }
    let reply = json!({"hookEventName": "PostToolUse", "updatedToolOutput": result});
    (result != event["tool_response"]).then(|| json!({"hookSpecificOutput": reply}))
}

fn text_of(value: &mut Value) -> Option<&mut String> {
    if let Value::String(text) = value { Some(text) } else { None }
}

/// The result that the client has put in a file, if `notice` says that it has.
fn saved_result(notice: &str, event: &Value) -> Option<String> {
    let (_, path) = notice.strip_prefix("Error: result (")?.lines().next()?.split_once(" saved to ")?;
    let path = Path::new(path.strip_suffix('.')?).canonicalize().ok()?;
    // A server can write the same words, so only the client's own folder for results is read.
    let folder = Path::new(event["transcript_path"].as_str()?).with_extension("").join("tool-results");
    path.starts_with(folder.canonicalize().ok()?).then(|| fs::read_to_string(path).ok())?
}

/// `text` filtered, if it is a log, or JSON with logs in its strings. All else in the JSON stays as it is.
fn filter_logs(text: &str, job: &Job) -> Option<String> {
    let Ok(document) = serde_json::from_str::<&RawValue>(text) else { return filter_log(text, job) };
    let mut strings = Vec::new();
    find_strings(document, MAX_DEPTH, &mut strings);
    let replace = |whole: Option<String>, string: &str| {
        let filtered = serde_json::from_str::<String>(string).ok().and_then(|log| filter_log(&log, job));
        match filtered {
            Some(log) => Some(whole.as_deref().unwrap_or(text).replace(string, &json!(log).to_string())),
            None => whole,
        }
    };
    strings.into_iter().fold(None, replace)
}

/// Collects the long strings in `value`, as they are written.
fn find_strings<'a>(value: &'a RawValue, depth: usize, strings: &mut Vec<&'a str>) {
    let text = value.get();
    let children = match text.as_bytes() {
        bytes if bytes.len() < MIN_BYTES || depth == 0 => return,
        [b'"', ..] => return strings.push(text),
        [b'[', ..] => serde_json::from_str(text),
        _ => serde_json::from_str(text).map(|map: BTreeMap<String, _>| map.into_values().collect::<Vec<_>>()),
    };
    children.into_iter().flatten().for_each(|child| find_strings(child, depth - 1, strings));
}

fn filter_log(text: &str, job: &Job) -> Option<String> {
    let mut options = Options::default();
    options.client = Some(LIMITS);
    let (mut trial, mut out) = (Filter::new(options), Vec::new());
    trial.feed(text.as_bytes(), &mut out);
    let report = trial.finish(&mut out, || None);
    let is_answer = ["diff", "gitlog", "json", "search"].contains(&report.content_type.name());
    // Rows of data repeat as a log's lines do, so output of no known tool must show a failure.
    let is_known = report.content_type.name() != "generic" || !failures(text.as_bytes()).is_empty();
    (report.cut && is_known && !is_answer).then(|| filter(text, job.clone()))?
}

fn cut_to_fit(text: &str, mut job: Job) -> Option<String> {
    let budget = BUDGET.min(estimate_tokens(text.as_bytes()) / 2);
    job.options.budget = job.options.budget.filter(|&own| own < budget).or(Some(budget));
    filter(text, job)
}

fn filter(text: &str, job: Job) -> Option<String> {
    Some(String::from_utf8_lossy(&job.filter_text(text.as_bytes(), Ending::Normal).ok()?).into_owned())
}
