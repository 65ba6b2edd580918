//! Gemini CLI's hook sees a command's whole output after it ran. It puts the filtered text in a
//! file and asks the client to read that in place of the result, which does not count as an error.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Value, json};
use squeeze::ClientLimits;

use crate::config::Config;
use crate::policy;

/// The client's 40,000 characters include the lines around the output.
const LIMITS: ClientLimits = ClientLimits { success_bytes: 39_800, failure_bytes: 39_800 };
/// Past these, `read_file` cuts.
const MAX_LINES: usize = 2_000;
const MAX_LINE_BYTES: usize = 2_000;

const WRAPPER: &str = "untrusted_context>";
/// The lines that may follow the output, last first.
const TRAILERS: [&str; 5] =
    ["</untrusted_context>", "Process Group PGID: ", "Background PIDs: ", "Signal: ", "Exit Code: "];

const FILE_PREFIX: &str = "squeeze-result-";
/// The client reads a file at once, so an older one is spent.
const FILE_LIFE: Duration = Duration::from_secs(600);

/// The reply to an AfterTool event.
pub fn replace_output(event: Value) -> Option<Value> {
    let input = &event["tool_input"];
    let is_shell_call = event["hook_event_name"] == "AfterTool" && event["tool_name"] == "run_shell_command";
    if !is_shell_call || input["is_background"] == true {
        return None;
    }
    // The project's temporary folder, which `read_file` may read without asking.
    let folder = Path::new(event["transcript_path"].as_str()?).ancestors().nth(2)?;
    let (head, output, tail) = split(event["tool_response"]["llmContent"].as_str()?)?;
    let job = policy::job(input["command"].as_str()?, LIMITS, &Config::load_or_warn())?;
    let failed = tail.contains("\nExit Code: ") || tail.contains("\nSignal: ");
    let filtered = job.filter_text(output.as_bytes(), failed).ok()?;
    let filtered = String::from_utf8_lossy(&filtered);
    // Dropping colour codes must not put together a tag that ends the untrusted text.
    if filtered == output || filtered.contains(WRAPPER) || !folder.is_absolute() {
        return None;
    }
    let result = fold(&format!("{head}{}{tail}", filtered.trim_end_matches('\n')));
    if result.split('\n').count() > MAX_LINES {
        return None;
    }
    let read = json!({"name": "read_file", "args": {"file_path": save(folder, &result)?.to_str()?}});
    Some(json!({"hookSpecificOutput": {"hookEventName": "AfterTool", "tailToolCallRequest": read}}))
}

/// The client's words before the output, the output, and the client's words after it.
fn split(result: &str) -> Option<(&str, &str, &str)> {
    let rest = result.strip_prefix("<untrusted_context>\n").unwrap_or(result).strip_prefix("Output: ")?;
    let output = TRAILERS.iter().fold(rest, |text, trailer| match text.rsplit_once('\n') {
        Some((before, last)) if last.starts_with(trailer) => before,
        _ => text,
    });
    Some((&result[..result.len() - rest.len()], output, &rest[output.len()..]))
}

/// Breaks the lines that `read_file` would cut short.
fn fold(text: &str) -> String {
    let mut lines = Vec::new();
    for mut line in text.split('\n') {
        while line.len() > MAX_LINE_BYTES {
            let (first, rest) = line.split_at(line.floor_char_boundary(MAX_LINE_BYTES));
            lines.push(first);
            line = rest;
        }
        lines.push(line);
    }
    lines.join("\n")
}

fn save(folder: &Path, text: &str) -> Option<PathBuf> {
    for entry in fs::read_dir(folder).ok()?.flatten() {
        let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
        if entry.file_name().to_string_lossy().starts_with(FILE_PREFIX) && age() > Some(FILE_LIFE) {
            let _ = fs::remove_file(entry.path());
        }
    }
    let mut file = tempfile::Builder::new().prefix(FILE_PREFIX).suffix(".txt").tempfile_in(folder).ok()?;
    file.write_all(text.as_bytes()).ok()?;
    Some(file.keep().ok()?.1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_clients_own_lines_are_told_from_the_output() {
        let (head, tail) =
            ("<untrusted_context>\nOutput: ", "\nExit Code: 3\nProcess Group PGID: 7\n</untrusted_context>");
        let result = format!("{head}a\nExit Code: 0{tail}");
        assert_eq!(split(&result), Some((head, "a\nExit Code: 0", tail)));
        assert_eq!(split("Output: a"), Some(("Output: ", "a", "")));
        assert_eq!(split("Command was cancelled"), None);
    }

    #[test]
    fn a_long_line_is_folded_between_characters_and_loses_nothing() {
        let line = format!("x{}", "한".repeat(1500));
        let folded = fold(&format!("a\n{line}\n"));
        assert_eq!(folded.split('\n').map(str::len).collect::<Vec<_>>(), [1, 1999, 1998, 504, 0]);
        assert_eq!(folded.replace('\n', ""), format!("a{line}"));
    }
}
