//! The Test Anything Protocol.

use super::{Format, Part, Role};
use crate::lines::Line;
use crate::text::Text;

#[derive(Default)]
pub(super) struct Tap {
    state: State,
}

/// A result may be followed by YAML, from `---` to `...`.
#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Between,
    Passed,
    PassedYaml,
    Failed,
    FailedYaml,
}

impl Format for Tap {
    fn opens(line: &Line) -> bool {
        line.text.starts_any(&["TAP version ", "# Subtest: "]) || passes(line.text).is_some()
    }

    fn read(&mut self, line: &Line) -> Option<Role> {
        let text = line.text;
        let (state, role) = match (self.state, text) {
            (_, []) => return None,
            (State::Passed, b"---") => (State::PassedYaml, Role::Noise),
            (State::Failed, b"---") => (State::FailedYaml, Role::Body(Part::Noise)),
            (State::PassedYaml | State::FailedYaml, b"...") => (State::Between, Role::Noise),
            (State::PassedYaml, _) if passes(text).is_none() => (State::PassedYaml, Role::Noise),
            (State::FailedYaml, _) => {
                return text
                    .starts_any(&["duration_ms:", "failureType:", "type:"])
                    .then_some(Role::Body(Part::Noise));
            }
            _ if let Some(passed) = passes(text) => {
                if passed {
                    (State::Passed, Role::Noise)
                } else {
                    (State::Failed, Role::FAILURE)
                }
            }
            _ if text.starts_any(&["TAP version ", "# Subtest: ", "1..", "# duration_ms"])
                || text.is("ok") =>
            {
                (State::Between, Role::Noise)
            }
            // Test::More explains a failure in comments, on another stream than its results.
            _ if text.starts("#") && text.has("Failed test") => (State::Between, Role::FAILURE),
            _ => {
                self.state = State::Between;
                return None;
            }
        };
        self.state = state;
        Some(role)
    }
}

/// For a result line, whether the test passed or was expected to fail.
fn passes(text: &[u8]) -> Option<bool> {
    let result = text.after("not ").unwrap_or(text);
    result.after("ok ")?.after_number()?;
    Some(result.len() == text.len() || text.has_any(&["# TODO", "# SKIP"]))
}
