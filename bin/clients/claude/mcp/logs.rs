//! The logs in a result: its whole text, or strings of its JSON.

use std::collections::BTreeMap;

use serde_json::json;
use serde_json::value::RawValue;
use squeeze::{Filter, Options};
use squeeze_filter::failures;

use super::{LIMITS, MIN_BYTES, filter};
use crate::job::Job;

/// How deep in a JSON result a log is looked for.
const MAX_DEPTH: usize = 4;

/// `text` filtered, if it is a log, or JSON with logs in its strings. All else in the JSON stays as it is.
pub fn filter_logs(text: &str, job: &Job) -> Option<String> {
    let Ok(document) = serde_json::from_str::<&RawValue>(text) else { return filter_log(text, job) };
    let mut strings = Vec::new();
    find_strings(document, MAX_DEPTH, &mut strings);
    // They are slices of `text`, so their addresses give their places.
    strings.sort_by_key(|string| string.as_ptr());
    let (mut filtered, mut copied) = (String::new(), 0);
    for string in strings {
        if let Some(log) = serde_json::from_str::<String>(string).ok().and_then(|log| filter_log(&log, job)) {
            let start = string.as_ptr().addr() - text.as_ptr().addr();
            filtered.extend([&text[copied..start], &json!(log).to_string()]);
            copied = start + string.len();
        }
    }
    (copied > 0).then(|| filtered + &text[copied..])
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
