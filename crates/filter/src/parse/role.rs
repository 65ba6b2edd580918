//! What a format or a shape may say about a line.

use crate::records::{Frame, Kind, Part};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Role {
    Blank,
    /// Goes without a marker, as the boilerplate of git's headers does.
    Furniture,
    /// Known to tell nothing: a passing test, a download.
    Noise,
    /// A record of one line.
    Line(Kind),
    /// The first line of a record that may have more.
    Start(Start),
    /// A further line of the open record.
    Part(Part),
    /// Only ever stands under a message, so the line before it was one, though no shape knew it.
    UnderMessage(Part),
    /// With this line, a hunk has exactly as many as its header counts.
    EndOfHunk(Part),
    /// The test with this name passed, so what it printed is noise.
    Passed(u32),
    /// A line of a lock file or a generated file, with what it changes.
    Generated {
        added: bool,
        removed: bool,
    },
    /// The format has shorter text for it, which starts a line of content or goes on the end of one.
    Rewritten {
        starts: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Start {
    pub kind: Kind,
    /// The line names a test, and the message comes later.
    pub is_title: bool,
    pub form: Form,
    /// The hash of its test's name, where the format knows it, or 0.
    pub name: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Form {
    Usual,
    /// The record runs until its format ends it, whatever its lines look like.
    Fenced,
    /// It is an entry in a list of results, and a full report may follow.
    Listed,
    /// Its parts are set apart by blank lines.
    Paragraphs,
}

// Each line has a role, which is passed in a register at this size.
const _: () = assert!(size_of::<Option<Role>>() == 8);

impl Start {
    pub const fn of(kind: Kind) -> Start {
        Start { kind, is_title: false, form: Form::Usual, name: 0 }
    }

    pub fn is_fenced(self) -> bool {
        self.form == Form::Fenced
    }
}

impl Role {
    pub const ERROR: Role = Role::Start(Start::of(Kind::Failure));
    pub const FINDING: Role = Role::Start(Start::of(Kind::Finding));
    pub const WARNING: Role = Role::Start(Start::of(Kind::Warning));
    pub const FAILED_TEST: Role = Role::Start(Start { is_title: true, ..Start::of(Kind::Failure) });
    pub const FENCED_TEST: Role =
        Role::Start(Start { is_title: true, form: Form::Fenced, ..Start::of(Kind::Failure) });
    pub const SUMMARY: Role = Role::Line(Kind::Summary);
    pub const HEADING: Role = Role::Line(Kind::Heading);
    pub const PROGRESS: Role = Role::Line(Kind::Progress);
    pub const CONTENT: Role = Role::Line(Kind::Content);
    pub const BOILERPLATE: Role = Role::Part(Part::Boilerplate);

    /// The role's name in `--explain`.
    pub fn name(self) -> &'static str {
        match self {
            Role::Blank | Role::Furniture => "furniture",
            Role::Noise | Role::Passed(_) => "noise",
            Role::Generated { .. } => "generated",
            Role::Rewritten { .. } => "content",
            Role::Line(kind) | Role::Start(Start { kind, .. }) => match kind {
                Kind::Failure => "failure",
                Kind::Finding => "finding",
                Kind::LoggedError => "error",
                Kind::Warning => "warning",
                Kind::TestOutput => "output",
                Kind::Summary | Kind::LikelySummary => "summary",
                Kind::Step => "step",
                Kind::Heading => "heading",
                Kind::Progress => "progress",
                Kind::Content | Kind::Data => "content",
                Kind::Alarm => "alarm",
                Kind::Logged => "logged",
                Kind::Text => "unknown",
            },
            Role::Part(part) | Role::UnderMessage(part) | Role::EndOfHunk(part) => match part {
                Part::Head | Part::Message => "message",
                Part::Value => "value",
                Part::Detail | Part::Follower => "detail",
                Part::Output => "output",
                Part::Place => "place",
                Part::Source | Part::Listing => "code",
                Part::Frame(Frame { is_library: true, .. }) => "library",
                Part::Frame(_) | Part::BeforeFrame | Part::AfterFrame => "frame",
                Part::Context => "context",
                Part::Boilerplate => "noise",
            },
        }
    }
}
