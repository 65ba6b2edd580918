//! The Test Anything Protocol.

use super::format::Format;
use crate::lines::Line;
use crate::parse::role::Role;
use crate::text::Text;

#[derive(Default)]
pub(super) struct Tap {
    /// Whether the last line was a result, and whether that test passed.
    result: Option<bool>,
    /// A result may be followed by YAML, from `---` to a `...` with this indentation.
    yaml_indent: Option<usize>,
    /// Nothing but comments has come since a check passed.
    is_after_pass: bool,
}

impl Format for Tap {
    fn opens(line: &Line) -> bool {
        line.text.starts_any(&["TAP version ", "# Subtest: "]) || passes(line.text).is_some()
    }

    fn read(&mut self, line: &Line) -> Option<Role> {
        let text = Some(line.text).filter(|text| !text.is_empty())?;
        let has_passed = self.result == Some(true);
        let aside = Some(if has_passed { Role::Noise } else { Role::BOILERPLATE });
        match self.yaml_indent {
            Some(indent) if line.indent == indent && text.is("...") => {
                (self.result, self.yaml_indent, self.is_after_pass) = (None, None, false);
                return aside;
            }
            Some(indent) if line.indent >= indent => {
                let is_own =
                    line.indent == indent && text.starts_any(&["duration_ms:", "failureType:", "type:"]);
                return aside.filter(|_| has_passed || is_own);
            }
            None if self.result.is_some() && text.is("---") => {
                self.yaml_indent = Some(line.indent);
                return aside;
            }
            _ => {}
        }
        let is_after_result = std::mem::replace(&mut self.is_after_pass, false);
        (self.result, self.yaml_indent) = (passes(text), None);
        self.is_after_pass = self.result == Some(true) || text.starts("TAP version ");
        match self.result {
            Some(true) => Some(Role::Noise),
            Some(false) => Some(Role::FAILED_TEST),
            None if text.starts("Bail out!") => Some(Role::ERROR),
            // Test::More explains a failure in comments, on another stream than its results.
            None if text.starts("#") && text.has("Failed test") => Some(Role::FAILED_TEST),
            None if text.starts_any(&["TAP version ", "# Subtest: ", "1..", "# duration_ms"]) => {
                Some(Role::Noise)
            }
            None if is_tally(text) => Some(Role::SUMMARY),
            // tape names each test in a comment above its checks.
            None => {
                self.is_after_pass = is_after_result && text.starts("# ");
                self.is_after_pass.then_some(Role::HEADING)
            }
        }
    }

    fn is_test_output(&self, line: &Line) -> bool {
        line.text.starts("# ")
    }
}

/// `# pass  12`, or `# ok`.
fn is_tally(text: &[u8]) -> bool {
    let count = text.after("# ").map(|rest| rest.split_while(|b| b.is_ascii_lowercase()));
    matches!(count, Some((word, rest)) if word.is("ok") && rest.is_empty()
        || word.is_any(&["tests", "pass", "fail"]) && rest.trim_ascii_start().after_number() == Some(b""))
}

/// For a result line, whether the test passed or was expected to fail. Its number may be left out.
fn passes(text: &[u8]) -> Option<bool> {
    let result = text.after("not ").unwrap_or(text);
    let rest = result.after("ok")?;
    if !matches!(rest, [] | [b' ', b'0'..=b'9' | b'-', ..]) {
        return None;
    }
    // A `#` in the description is escaped.
    let mark = (1..rest.len()).find(|&at| rest[at] == b'#' && rest[at - 1] != b'\\');
    let directive = mark.map_or(&[][..], |at| rest[at + 1..].trim_ascii_start().head(4));
    Some(
        result.len() == text.len()
            || [b"todo", b"skip"].iter().any(|word| directive.eq_ignore_ascii_case(*word)),
    )
}
