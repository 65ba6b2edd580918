//! go test. Compile errors, panics and data races are shapes.

use super::{Class, Format, Role};
use crate::lines::Line;
use crate::text::{Text, hash, place};

#[derive(Default)]
pub(super) struct Go {
    /// With `-v`, a test's log comes before its result. This is the test that is logging.
    running: Option<u64>,
    /// The indentation of the last line, if that was such a log.
    log_indent: Option<usize>,
}

impl Format for Go {
    fn opens(line: &Line) -> bool {
        line.text.starts_any(&[
            "=== RUN ",
            "--- FAIL: ",
            "--- PASS: ",
            "ok  \t",
            "FAIL\t",
            "?   \t",
            "go: downloading ",
        ]) || line.text.starts_any(&["{\"Time\":", "{\"ImportPath\":"]) && line.text.has("\"Action\":")
    }

    fn read(&mut self, line: &Line) -> Option<Role> {
        let text = line.text;
        let log_indent = self.log_indent.take();
        if text.starts("{") {
            return event(text);
        }
        if let Some(status) = text.after("=== ") {
            self.running = Some(test_key(status));
            return Some(Role::Heading);
        }
        if let Some(result) = text.after("--- ").filter(|result| result.starts_any(&["PASS", "SKIP", "FAIL"]))
        {
            let test = test_key(result);
            return Some(if result.starts("FAIL") {
                Role::start(Class::Failure, test)
            } else {
                Role::TestPassed(test)
            });
        }
        if let Some(test) = self.running {
            let starts_log =
                line.indent > 0 && place::leading(text).is_some_and(|place| place.rest.starts(":"));
            if starts_log || log_indent.is_some_and(|indent| line.indent > indent) {
                self.log_indent = log_indent.filter(|_| !starts_log).or(Some(line.indent));
                return Some(if text.is_empty() { Role::Furniture } else { Role::TestOutput(test) });
            }
        }
        if text.starts_any(&["ok  \t", "FAIL\t"]) {
            self.running = None;
            Some(Role::Summary)
        } else {
            (text.is_any(&["PASS", "FAIL"]) || text.starts_any(&["?   \t", "go: downloading "]))
                .then_some(Role::Noise)
        }
    }
}

/// The key of the test that `RUN   TestName` or `PASS: TestName (0.00s)` names.
fn test_key(status: &[u8]) -> u64 {
    hash(status.tokens().nth(1).unwrap_or_default())
}

/// One line of `-json`.
fn event(text: &[u8]) -> Option<Role> {
    let string = |key| text.past(key).map(|value| value.split_while(|b| b != b'"').0);
    let test =
        string("\"Test\":\"").map(|name| hash(name) ^ hash(string("\"Package\":\"").unwrap_or_default()));
    let output = text.past("\"Output\":\"").unwrap_or_default().trim_ascii_start();
    Some(match (string("\"Action\":\"")?, test) {
        (b"pass" | b"skip", Some(test)) => Role::TestPassed(test),
        (b"fail", Some(test)) => Role::start(Class::Failure, test),
        (b"output", _) if output.starts_any(&["=== ", "--- ", "PASS\\n", "FAIL\\n", "?   \\t", "\\n"]) => {
            Role::Noise
        }
        (b"output", Some(test)) => Role::TestOutput(test),
        (b"output", None) if output.starts_any(&["ok  \\t", "FAIL\\t"]) => Role::Summary,
        (b"output" | b"build-output", None) => Role::start(Class::Logged, hash(output)),
        _ => Role::Noise,
    })
}
