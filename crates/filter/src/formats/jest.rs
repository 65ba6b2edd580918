//! jest and vitest. The insides of their failures, and mocha's, are shapes.

use super::{Format, Part, Role};
use crate::lines::Line;
use crate::text::Text;

#[derive(Default)]
pub(super) struct Jest {
    /// The indentation of the `console.log` line whose output this is.
    console: Option<usize>,
    /// That call's message has been read, and its stack is being.
    in_console_stack: bool,
    /// vitest does not indent a failure: it runs up to the next rule.
    fenced: bool,
}

impl Format for Jest {
    fn opens(line: &Line) -> bool {
        let text = line.text;
        text.starts_any(&["PASS ", "FAIL "]) && text.has_any(&[".js", ".ts", ".mjs"])
            || text.starts_any(&["RUN  v", "⎯⎯⎯", "● Console", "Test Suites: "])
            || text.starts("✓ ") && text.has_any(&[".test.", ".spec."])
    }

    #[inline]
    fn read(&mut self, line: &Line) -> Option<Role> {
        let text = line.text;
        if text.starts_any(&["✓ ", "√ ", "○ ", "↓ ", "PASS "]) && !self.fenced {
            self.console = None;
            return Some(Role::Noise);
        }
        if text.is_empty() {
            return None;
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
        self.fenced = role == Role::FENCED_FAILURE || self.fenced && matches!(role, Role::Body(_));
        Some(role)
    }

    #[inline(always)]
    fn routine(&self, own: &[u8]) -> Option<Role> {
        (own.trim_ascii().starts("✓ ") && !self.fenced && self.console.is_none()).then_some(Role::Noise)
    }
}

impl Jest {
    fn frame(&self, text: &[u8]) -> Option<Role> {
        Some(match text {
            _ if text.starts("FAIL  ") && text.has_any(&[" > ", " [ "]) => Role::FENCED_FAILURE,
            _ if text.starts("⎯")
                && text.has_any(&["Unhandled Rejection", "Uncaught Exception", "Startup Error"]) =>
            {
                Role::FENCED_FAILURE
            }
            _ if text.starts_any(&[
                "Test Suites: ",
                "Tests: ",
                "Test Files  ",
                "Tests  ",
                "Errors  ",
                "All files ",
            ]) =>
            {
                Role::Summary
            }
            _ if text.starts("Snapshots: ") && !text.ends(" 0 total") => Role::Summary,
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
            _ if text.starts_any(&["stdout | ", "stderr | "]) && !self.fenced => Role::Heading,
            _ if text.starts("Jest: ") => Role::ERROR,
            _ if text.starts_any(&["- The error was thrown", "- If the error occurred"]) => {
                Role::Body(Part::Noise)
            }
            _ => return None,
        })
    }
}
