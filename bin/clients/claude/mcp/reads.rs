//! Calls that read a file, whose text an edit may depend on.

use serde_json::Value;

use crate::policy::CommandLine;

const FILES: &str = "file filename filepath files path paths";
const READS: &str = "cat content contents download fetch get load open read show view";
/// A tool with one of these in its name reports on the path that it is given.
const REPORTS: &str = "build check compile deploy exec execute find grep install lint list logs query run search start \
    test tests tree";

/// Whether a call of the tool `name`, as in `SERVER__TOOL`, shows a file.
pub fn shows_a_file(name: &str, input: &Value) -> bool {
    let tool = name.split_once("__").map_or(name, |(_, tool)| tool);
    let mut arguments = input.as_object().into_iter().flatten();
    let is_given_a_file = arguments.any(|(key, value)| {
        has_word(key, FILES) || value.as_str().is_some_and(|address| address.starts_with("file://"))
    });
    let command = input["command"].as_str().or(input["cmd"].as_str());
    has_word(tool, READS) && (is_given_a_file || has_word(tool, FILES))
        || is_given_a_file && !has_word(tool, REPORTS)
        || command.is_some_and(|command| CommandLine::parse(command).shows_text())
}

/// Whether a name in any style, as `read_file` or `filePath`, has one of these `words`.
fn has_word(name: &str, words: &str) -> bool {
    let mut pieces = name.as_bytes().chunk_by(|a, b| {
        a.is_ascii_alphabetic() && b.is_ascii_lowercase() || a.is_ascii_uppercase() && b.is_ascii_uppercase()
    });
    pieces.any(|piece| words.split(' ').any(|word| piece.eq_ignore_ascii_case(word.as_bytes())))
}
