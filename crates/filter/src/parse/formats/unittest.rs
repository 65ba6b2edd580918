//! Python's unittest. Tracebacks are a shape.

use super::format::{Format, failed_test, fenced_test};
use crate::lines::Line;
use crate::parse::role::Role;
use crate::text::Text;

#[derive(Default)]
pub(super) struct Unittest {
    in_failure: bool,
}

impl Format for Unittest {
    fn opens(line: &Line) -> bool {
        is_failure(line.text) || line.text.starts("test") && line.text.has(") ... ")
    }

    fn read(&mut self, line: &Line) -> Option<Role> {
        let text = line.text;
        let is_verdict = text.is("OK") || text.starts_any(&["OK (", "FAILED ("]);
        let role = if is_failure(text) {
            fenced_test(text.past(": ").unwrap_or(text))
        } else if text.starts("Ran ") && text.has(" test") && text.ends("s") || is_verdict && !self.in_failure
        {
            Role::SUMMARY
        } else if self.in_failure {
            return text.starts_any(&["==========", "----------"]).then_some(Role::BOILERPLATE);
        } else if text.ends_any(&["... ok", "... expected failure"]) || text.has("... skipped ") {
            Role::Noise
        } else if let Some(name) = text.strip_suffix(b" ... FAIL").or(text.strip_suffix(b" ... ERROR")) {
            return Some(failed_test(name));
        } else {
            return None;
        };
        self.in_failure = matches!(role, Role::Start(_));
        Some(role)
    }
}

/// `FAIL: test_total (tests.CartTest.test_total)`.
fn is_failure(text: &[u8]) -> bool {
    let Some(name) = text.after("FAIL: ").or(text.after("ERROR: ")) else { return false };
    let (function, rest) = name.split_while(|b| b.is_ascii_alphanumeric() || b == b'_' || b == b'.');
    !function.is_empty()
        && rest.after(" (").is_some_and(|class| class.split_while(|b| b != b')' && b != b' ').1.starts(")"))
}
