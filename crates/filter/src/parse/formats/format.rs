//! What a format is.

use crate::lines::Line;
use crate::parse::role::{Role, Start};
use crate::record::Kind;
use crate::text::hash;

/// A small state machine that says what one tool's lines are.
pub(crate) trait Format: Send {
    /// Whether `line` is so typical of the tool that its output has probably begun.
    fn opens(line: &Line) -> bool
    where
        Self: Sized;

    /// What `line` is, or `None` to leave it to the open record and the shapes.
    fn read(&mut self, line: &Line) -> Option<Role>;

    /// The text for a line that was just read as [`Role::Rewritten`].
    fn rewritten(&self) -> &[u8] {
        &[]
    }
}

/// A line that names a failed test. Where a tool names one several times, only the fullest report stays.
pub(super) fn failed_test(name: &[u8]) -> Role {
    Role::Start(test(name))
}

/// The same, for a report that runs until the format ends it.
pub(super) fn fenced_test(name: &[u8]) -> Role {
    Role::Start(Start { is_fenced: true, ..test(name) })
}

fn test(name: &[u8]) -> Start {
    Start { is_title: true, name: hash(name.trim_ascii()), ..Start::of(Kind::Failure) }
}
