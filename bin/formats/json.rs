//! JSON lines: each problem as it comes, then the summaries, then the end.

use serde_json::{Value, json};
use squeeze::{Problem, Summary};

use super::{End, Layout, level};
use crate::sys::term;

/// Summaries wait for the last problem, unless there are this many.
const MAX_HELD: usize = 1000;

#[derive(Default)]
pub struct Json {
    held: Vec<Summary>,
}

impl Json {
    fn write_summaries(&mut self, out: &mut Vec<u8>) {
        for Summary { text, input_line, .. } in self.held.drain(..) {
            write(json!({"type": "summary", "text": text, "input_lines": [input_line, input_line]}), out);
        }
    }
}

impl Layout for Json {
    fn problem(&mut self, problem: Problem, out: &mut Vec<u8>) {
        let object = json!({
            "type": "problem",
            "severity": level(&problem),
            "name": problem.name,
            "code": problem.code,
            "message": problem.message,
            "path": problem.path,
            "line": problem.line,
            "column": problem.column,
            "input_lines": [problem.input_lines.start(), problem.input_lines.end()],
            "group": problem.group,
            "unchanged": problem.unchanged,
        });
        write(object, out);
    }

    fn summary(&mut self, summary: Summary, out: &mut Vec<u8>) {
        self.held.push(summary);
        if self.held.len() >= MAX_HELD {
            self.write_summaries(out);
        }
    }

    fn end(&mut self, end: &End, out: &mut Vec<u8>) {
        self.write_summaries(out);
        let object = json!({
            "type": "end",
            "file": end.file.as_ref().map(|file| file.to_string_lossy()),
            "lines": end.lines,
            "errors": end.errors,
            "warnings": end.warnings,
            "groups": end.groups,
            "status": end.status,
            "complete": end.is_complete,
            "recall": end.recall.as_ref().map(|recall| &recall.id),
        });
        write(object, out);
    }
}

/// Writes the fields that are known.
fn write(mut object: Value, out: &mut Vec<u8>) {
    object.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
    // A CI runner obeys `##[command]` anywhere in a line, so no two of those marks stand together.
    out.extend(term::safe_json(&object.to_string()).replace("##", r"\u0023\u0023").bytes());
    out.push(b'\n');
}
