//! What a format is.

use crate::guard::Search;
use crate::lines::{Line, line_ends, without_stamp};
use crate::parse::role::{Form, Role, Start};
use crate::records::Kind;
use crate::text::hash;

pub(crate) enum Routine {
    /// A test that passed, whose name states no error whatever its words.
    Passed,
    Progress,
}

/// A small state machine that says what one tool's lines are.
pub(crate) trait Format: Send {
    /// Whether `line` is so typical of the tool that its output has probably begun.
    fn opens(line: &Line) -> bool
    where
        Self: Sized;

    /// What `line` is, or `None` to leave it to the open record and the shapes.
    fn read(&mut self, line: &Line) -> Option<Role>;

    /// Whether `line`, which `read` has left, was printed by tests that failed or may yet.
    fn is_test_output(&self, _line: &Line) -> bool {
        false
    }

    /// What a line with this `own` text is, if `read` would take it for noise or progress and change no state. A format
    /// need not say.
    fn routine(&self, _own: &[u8]) -> Option<Routine> {
        None
    }

    /// How many routine lines `block` starts with, and their bytes, the last one aside. It is here so that it is built for
    /// each format, with no call for each line.
    fn skim_noise(&self, block: &[u8]) -> (u64, usize) {
        let (mut count, mut last, mut next, mut search) = (0u64, 0, 0, Search::default());
        for end in line_ends(block) {
            match self.routine(without_stamp(&block[next..end])) {
                Some(Routine::Progress) if !search.is_in(block, next..end) => {}
                Some(Routine::Passed) => {}
                _ => break,
            }
            (count, last, next) = (count + 1, next, end + 1);
        }
        (count.saturating_sub(1), last)
    }

    /// Passes the lines of one sort that `block` starts with, if they are within a hunk of a file that is generated, or of one
    /// that is not: their role, count and bytes.
    fn skim_hunk(&mut self, _block: &[u8], _is_generated: bool) -> Option<(Role, u64, usize)> {
        None
    }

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
    Role::Start(Start { form: Form::Fenced, ..test(name) })
}

/// The same, for a report in paragraphs.
pub(super) fn reported_test(name: &[u8]) -> Role {
    Role::Start(Start { form: Form::Paragraphs, ..test(name) })
}

/// The same, for an entry in a list of results that has its message under it.
pub(super) fn listed_test(name: &[u8]) -> Role {
    Role::Start(Start { form: Form::Listed, ..test(name) })
}

fn test(name: &[u8]) -> Start {
    Start { is_title: true, name: hash(name.trim_ascii()) as u32, ..Start::of(Kind::Failure) }
}
