//! jest and vitest. The insides of their failures, and mocha's, are shapes.

use super::format::{Format, Routine, failed_test, fenced_test, listed_test, reported_test};
use crate::lines::Line;
use crate::parse::role::Role;
use crate::text::Text;

#[derive(Default)]
pub(super) struct Jest {
    /// The indentation of the `console.log` line whose output this is.
    console: Option<usize>,
    /// That call's message has been read, and its stack is being.
    in_console_stack: bool,
    /// vitest does not indent a failure: it runs up to the next rule.
    fenced: bool,
    /// The indentation of the title of jest's open failure.
    failure: Option<usize>,
    /// The last file passed. Its output follows its verdict only under `● Console`, and comes first otherwise.
    has_passed: bool,
    is_after_verdict: bool,
}

impl Format for Jest {
    fn opens(line: &Line) -> bool {
        let text = line.text;
        text.starts_any(&["PASS ", "FAIL "]) && text.has_any(&[".js", ".ts", ".mjs"])
            || text.starts_any(&["RUN  v", "⎯⎯⎯", "● Console", "Test Suites: "])
            || text.starts("✓ ") && text.has_any(&[".test.", ".spec."])
    }

    fn read(&mut self, line: &Line) -> Option<Role> {
        let text = line.text;
        if text.is_empty() || self.failure.is_some_and(|indent| line.indent > indent) {
            return None;
        }
        self.failure = None;
        if text.starts_any(&["PASS ", "FAIL "]) {
            (self.has_passed, self.is_after_verdict) = (text.starts("P"), false);
        }
        self.is_after_verdict |= text.is("● Console");
        if let Some(title) = text.after("● ").filter(|title| !title.is("Console") && !self.fenced) {
            (self.failure, self.console) = (Some(line.indent), None);
            return Some(reported_test(last_part(title, "› ")));
        }
        if let Some(name) = text.after("✕ ").filter(|_| !self.fenced) {
            let time = memchr::memrchr(b'(', name).filter(|_| name.ends("s)"));
            return Some(failed_test(&name[..time.unwrap_or(name.len())]));
        }
        if let Some(name) = text.after("× ").filter(|_| !self.fenced) {
            let time = memchr::memrchr(b' ', name).filter(|_| name.ends("ms"));
            return Some(listed_test(last_part(&name[..time.unwrap_or(name.len())], " > ")));
        }
        if text.starts_any(&["✓ ", "√ ", "○ ", "↓ ", "PASS "]) && !self.fenced {
            self.console = None;
            return Some(Role::Noise);
        }
        if text.starts("console.") && text[8..].iter().all(u8::is_ascii_lowercase) {
            (self.console, self.in_console_stack) = (Some(line.indent), false);
            return Some(Role::Noise);
        }
        let is_code = text
            .after("> ")
            .unwrap_or(text)
            .trim_ascii_start()
            .after_number()
            .is_some_and(|rest| rest.starts(" |"));
        if self.console.is_some_and(|indent| line.indent > indent || is_code) {
            self.in_console_stack |= is_code || text.starts("at ");
            return self.in_console_stack.then_some(Role::Noise);
        }
        self.console = None;
        let role = self.frame(text)?;
        self.fenced = matches!(role, Role::Start(start) if start.is_fenced());
        Some(role)
    }

    fn is_test_output(&self, _line: &Line) -> bool {
        self.console.is_some() && !(self.has_passed && self.is_after_verdict)
    }

    fn routine(&self, own: &[u8]) -> Option<Routine> {
        let is_between = !self.fenced && self.console.is_none() && self.failure.is_none();
        (is_between && own.unindented().starts("✓ ")).then_some(Routine::Passed)
    }
}

/// A test's own name, without those of its file and groups.
fn last_part<'a>(title: &'a [u8], separator: &str) -> &'a [u8] {
    std::iter::successors(Some(title), |rest| rest.past(separator)).last().unwrap_or(title)
}

impl Jest {
    fn frame(&self, text: &[u8]) -> Option<Role> {
        Some(match text {
            _ if text.starts("FAIL  ") && text.has_any(&[" > ", " [ "]) => {
                fenced_test(last_part(text, " > "))
            }
            _ if text.starts("⎯")
                && text.has_any(&["Unhandled Rejection", "Uncaught Exception", "Startup Error"]) =>
            {
                Role::FENCED_TEST
            }
            _ if self.fenced && !text.starts("⎯") && !text.starts("Test Files  ") => return None,
            _ if text.starts_any(&[
                "Test Suites: ",
                "Tests: ",
                "Test Files  ",
                "Tests  ",
                "Errors  ",
                "All files ",
            ]) =>
            {
                Role::SUMMARY
            }
            _ if text.starts("FAIL ") && !self.fenced => Role::SUMMARY,
            _ if text.starts("Snapshots: ") && !text.ends(" 0 total") => Role::SUMMARY,
            _ if text.starts_any(&[
                "⎯",
                "● Console",
                "RUN  v",
                "Snapshots: ",
                "Time: ",
                "Ran all test",
                "Start at ",
                "Duration ",
            ]) =>
            {
                Role::Noise
            }
            _ if text.starts_any(&["stdout | ", "stderr | "]) => Role::HEADING,
            _ if text.starts("Jest: ") => Role::ERROR,
            _ => return None,
        })
    }
}
