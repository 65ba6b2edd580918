//! go test. Compile errors, panics and data races are shapes.

use super::format::{Format, failed_test};
use crate::lines::Line;
use crate::parse::role::{Role, Start};
use crate::records::{Kind, Part};
use crate::text::{Text, hash, place};

#[derive(Default)]
pub(super) struct Go {
    /// With `-v`, a test's log comes before its result. This is the test that is logging.
    running: Option<u32>,
    /// The test that the last line was a log of, and the indentation of that log.
    logging: Option<(u32, usize)>,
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
        let text = Some(line.text).filter(|text| !text.is_empty())?;
        let logging = self.logging.take();
        if text.starts("{\"")
            && let Some(role) = self.event(text, logging.map(|(test, _)| test))
        {
            return Some(role);
        }
        if let Some((test, indent)) = logging.filter(|&(_, indent)| line.indent > indent) {
            self.logging = Some((test, indent));
            return Some(Role::Part(Part::Detail));
        }
        if let Some(status) =
            text.after("=== ").filter(|status| status.starts_any(&["RUN ", "PAUSE ", "CONT ", "NAME "]))
        {
            self.running = Some(test_name(status));
            return Some(Role::PROGRESS);
        }
        match text.after("--- ") {
            Some(result) if result.starts("FAIL") => {
                self.running = None;
                return Some(failed_test(result.tokens().nth(1).unwrap_or_default()));
            }
            Some(result) if result.starts_any(&["PASS", "SKIP"]) => {
                return Some(Role::Passed(test_name(result)));
            }
            _ => {}
        }
        let is_log = line.indent > 0 && place::leading(text).is_some_and(|place| place.rest.starts(":"));
        if let Some(test) = self.running.filter(|_| is_log) {
            self.logging = Some((test, line.indent));
            Some(if logging.is_some() { Role::Part(Part::Value) } else { output_of(test) })
        } else if text.starts_any(&["ok  \t", "FAIL\t"]) {
            self.running = None;
            Some(Role::SUMMARY)
        } else if text.starts("Benchmark") && text.has("/op") {
            Some(Role::CONTENT)
        } else {
            let is_name = text.starts("Benchmark") && !text.has(" ");
            (is_name || text.is_any(&["PASS", "FAIL"]) || text.starts_any(&["?   \t", "go: downloading "]))
                .then_some(Role::Noise)
        }
    }
}

impl Go {
    /// One line of `-json`.
    fn event(&mut self, text: &[u8], logging: Option<u32>) -> Option<Role> {
        let string = |key| text.past(key).map(|value| value.split_while(|b| b != b'"').0);
        let test = string("\"Test\":\"")
            .map(|name| (hash(name) ^ hash(string("\"Package\":\"").unwrap_or_default())) as u32);
        let output = text.past("\"Output\":\"").unwrap_or_default().trim_ascii_start();
        Some(match (string("\"Action\":\"")?, test) {
            (b"pass" | b"skip", Some(test)) => Role::Passed(test),
            (b"fail", Some(_)) => Role::FAILED_TEST,
            // The event that follows says the same.
            (b"output", _) if output.starts_any(&["--- FAIL", "FAIL\\n"]) => Role::BOILERPLATE,
            (b"output", _) if output.starts_any(&["=== ", "--- ", "PASS\\n", "?   \\t", "\\n"]) => {
                Role::Noise
            }
            (b"output", Some(test)) => {
                self.logging = Some((test, usize::MAX));
                if logging == Some(test) { Role::Part(Part::Value) } else { output_of(test) }
            }
            (b"output", None) if output.starts_any(&["ok  \\t", "FAIL\\t"]) => Role::SUMMARY,
            (b"output" | b"build-output", None) => Role::FINDING,
            _ => Role::Noise,
        })
    }
}

fn output_of(test: u32) -> Role {
    Role::Start(Start { name: test, ..Start::of(Kind::TestOutput) })
}

/// The test that `RUN   TestName` or `PASS: TestName (0.00s)` names.
fn test_name(status: &[u8]) -> u32 {
    hash(status.tokens().nth(1).unwrap_or_default()) as u32
}
