//! What one line looks like by itself.

use super::frames;
use crate::lines::Line;
use crate::parse::role::{Role, Start};
use crate::records::Kind;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Shape {
    #[default]
    Plain,
    /// Has a word of trouble, and no more structure than that.
    Alarm,
    /// A path or a function's name, which diagnostics may follow.
    Title,
    /// A count of tests or problems, or a final status.
    LikelySummary,
    Passed,
    Progress,
    /// A line of dashes or the like.
    Rule,
    /// It has a time, or a level below warnings.
    Logged,
    /// The same, with a word of trouble or at the level of a warning.
    LoggedAlarm,
    LoggedError,
    Error,
    /// `ERROR ...` or `WARN ...` with no time: a tool's diagnostic, or a line of a server's log.
    Shouted {
        is_error: bool,
    },
    /// Starts with the bare word `error`, as a diagnostic may, or the name of a test.
    Mention,
    /// `program: trouble`.
    Remark,
    /// A place or a rule's code, with a message and no level.
    Finding,
    FailedTest,
    Warning,
    /// A note that belongs to an earlier diagnostic.
    Note,
    /// `Traceback (most recent call last):`
    Traceback,
}

impl Shape {
    pub fn is_logged(self) -> bool {
        matches!(self, Shape::Logged | Shape::LoggedAlarm | Shape::LoggedError)
    }

    pub fn is_diagnostic(self) -> bool {
        matches!(self, Shape::Error | Shape::Warning | Shape::Finding)
    }

    /// What a line of this shape is outside any record.
    pub(in crate::parse) fn role(self, line: &Line, in_server: bool) -> Role {
        const LOGGED_ERROR: Role = Role::Start(Start::of(Kind::LoggedError));
        match self {
            Shape::Logged => Role::Line(Kind::Logged),
            Shape::LoggedAlarm => Role::Line(Kind::Alarm),
            Shape::LoggedError => LOGGED_ERROR,
            Shape::Shouted { is_error: true } if in_server => LOGGED_ERROR,
            Shape::Shouted { is_error: false } if in_server => Role::Line(Kind::Alarm),
            Shape::Passed | Shape::Rule => Role::Noise,
            Shape::Progress => Role::PROGRESS,
            Shape::LikelySummary => Role::Line(Kind::LikelySummary),
            Shape::Error | Shape::Traceback | Shape::Shouted { is_error: true } => Role::ERROR,
            Shape::Mention if line.indent == 0 => Role::ERROR,
            Shape::Remark if line.indent == 0 && !in_server => Role::FINDING,
            Shape::Finding => Role::FINDING,
            Shape::FailedTest => Role::FAILED_TEST,
            Shape::Warning | Shape::Shouted { is_error: false } => Role::WARNING,
            _ if line.indent > 0
                && let Some(part) = frames::under_message(line.text) =>
            {
                Role::UnderMessage(part)
            }
            _ if frames::starts_traceback(line.text) => Role::ERROR,
            Shape::Alarm | Shape::Mention | Shape::Remark => Role::Line(Kind::Alarm),
            Shape::Title => Role::HEADING,
            Shape::Plain | Shape::Note => Role::Line(if line.is_timed { Kind::Logged } else { Kind::Text }),
        }
    }
}
