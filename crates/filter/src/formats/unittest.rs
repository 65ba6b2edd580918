//! Python's unittest. Tracebacks are a shape.

use super::{Format, Part, Role};
use crate::lines::Line;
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
        let role = if is_failure(text) {
            Role::FENCED_FAILURE
        } else if text.starts("Ran ") && text.has(" test")
            || text.is("OK")
            || text.starts_any(&["OK (", "FAILED ("])
        {
            Role::Summary
        } else if self.in_failure {
            return text.starts_any(&["==========", "----------"]).then_some(Role::Body(Part::Noise));
        } else if text.ends_any(&["... ok", "... expected failure"]) || text.has("... skipped ") {
            Role::Noise
        } else {
            return None;
        };
        self.in_failure = role == Role::FENCED_FAILURE;
        Some(role)
    }
}

/// `FAIL: test_total (tests.CartTest.test_total)`.
fn is_failure(text: &[u8]) -> bool {
    let name = text.after("FAIL: ").or(text.after("ERROR: ")).unwrap_or_default();
    let (function, rest) = name.split_while(|b| b.is_ascii_alphanumeric() || b == b'_' || b == b'.');
    !function.is_empty()
        && rest.after(" (").is_some_and(|class| class.split_while(|b| b != b')' && b != b' ').1.starts(")"))
}
