//! Records: what one is, what its lines are to it, and how much of it is shown. The [`Recorder`] makes them of the
//! parser's roles, and gives each to a [`Sink`].

mod content;
mod problem;
mod recorder;
mod replay;
mod shared;
pub(crate) mod trim;
mod window;

pub(crate) use problem::{Problem, split_code, without_margin, without_place};
pub(crate) use recorder::{Recorder, Sink};
pub(crate) use replay::Replay;
pub(crate) use window::{NO_RECORD, Record, Row, Window};

/// What a record is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    /// An error, or a test that failed.
    Failure,
    /// A place with a message but no level, or `program: trouble`. It may be why a run failed, or mean nothing.
    Finding,
    /// An error in a log with times. It has a time instead of a place, so repeats are only counted.
    LoggedError,
    Warning,
    /// What a test printed before its result was known.
    TestOutput,
    /// A known tool's verdict or count.
    Summary,
    /// Looks like some tool's summary.
    LikelySummary,
    /// A CI runner's own line: a step's title, its script or its verdict.
    Step,
    /// Names what follows, so it stays only if something under it stays.
    Heading,
    /// Noise, unless it is the last thing before a failure or the end.
    Progress,
    /// What the user asked to see, word for word.
    Content,
    /// A row of a table, or a line of code or configuration, amid a log.
    Data,
    /// May mean trouble, by a word in it or because failing tests printed it. Nothing more is known.
    Alarm,
    /// A line of a log with times or levels.
    Logged,
    /// Nothing is known of it.
    Text,
}

impl Kind {
    pub const COUNT: usize = Kind::Text as usize + 1;

    /// Whether it is a line whose meaning no shape or format knows.
    pub fn is_unknown(self) -> bool {
        matches!(self, Kind::Text | Kind::Data | Kind::Logged | Kind::Alarm | Kind::LikelySummary)
    }

    /// Whether it reports something that went wrong, and may have several lines.
    pub fn is_problem(self) -> bool {
        matches!(self, Kind::Failure | Kind::Finding | Kind::LoggedError | Kind::Warning | Kind::TestOutput)
    }
}

/// What a line is to its record.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Part {
    /// The first line: a message, or the name of a test.
    Head,
    /// Says what went wrong.
    Message,
    /// A compared value, or a changed line in a diff.
    Value,
    /// Any other explanation, such as a hint.
    Detail,
    /// Belongs only by coming right after the message.
    Follower,
    /// What the program printed.
    Output,
    Place,
    /// Quoted code, a caret under it, or a suggested change.
    Source,
    /// A function that is quoted from its first line down to the statement that failed.
    Listing,
    Frame(Frame),
    /// Stays with the frame under it.
    BeforeFrame,
    /// Stays with the frame above it.
    AfterFrame,
    /// An unchanged line of a diff.
    Context,
    /// The same in every record of its tool, so it tells nothing.
    Boilerplate,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Frame {
    /// The user did not write this code.
    pub is_library: bool,
    /// Its trace ends at the call that raised, as Python's does. Others start there.
    pub is_innermost_last: bool,
}

/// How much of a record is shown.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(crate) enum View {
    Hidden,
    /// Its first line and its place.
    Location,
    /// Its message too.
    Headline,
    /// Its values and first hints too.
    Brief,
    /// All but what is known to be dispensable.
    Full,
}

/// How a record compares with those before it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Novelty {
    New,
    /// It differs from an earlier one in names or values.
    Variant,
    /// It differs from an earlier one only in its place, its test, or times and ids.
    Repeat,
}

/// Why a line is kept or cut.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Reason {
    KeepRule,
    Summary,
    Failure,
    Finding,
    PlaceOfRepeat,
    UnchangedFailure,
    Stated,
    UnderStated,
    InList,
    ChangedFigure,
    Warning,
    Heading,
    Content,
    NearFailure,
    NearEnd,
    Alarm,
    Rare,
    NotInBaseline,
    SmallGap,
    Prompt,
    // The rest are reasons to cut.
    DropRule,
    SharedDropRule,
    Grouped,
    Tallied,
    Furniture,
    Noise,
    Boilerplate,
    LibraryFrame,
    Recursion,
    FarInside,
    Repeat,
    ShownElsewhere,
    Unchanged,
    PassingStep,
    Generated,
    Context,
    NothingUnder,
    OverAllowance,
    OverLimit,
    Unremarkable,
}

impl Reason {
    pub fn keeps(self) -> bool {
        (self as u8) < Reason::DropRule as u8
    }

    /// Whether a rule has cut the line, and has the last word.
    pub fn drops(self) -> bool {
        matches!(self, Reason::DropRule | Reason::SharedDropRule)
    }

    pub fn words(self) -> &'static str {
        match self {
            Reason::KeepRule => "matches --keep",
            Reason::Summary => "a summary",
            Reason::Failure => "part of a failure",
            Reason::Finding => "part of a finding",
            Reason::PlaceOfRepeat => "the place of a repeat",
            Reason::UnchangedFailure => "names an unchanged failure",
            Reason::Stated => "states an error",
            Reason::UnderStated => "goes with a stated error",
            Reason::InList => "completes a list",
            Reason::ChangedFigure => "a figure that changed",
            Reason::SharedDropRule => "matches the project's drop",
            Reason::Grouped => "listed with its group",
            Reason::Tallied => "counted with the last tally",
            Reason::Warning => "part of a warning",
            Reason::Heading => "heads something that is kept",
            Reason::Content => "content",
            Reason::NearFailure => "next to a failure",
            Reason::NearEnd => "near the end",
            Reason::Alarm => "may mean trouble",
            Reason::Rare => "first of its kind",
            Reason::NotInBaseline => "not in the baseline",
            Reason::SmallGap => "too little to mark as a gap",
            Reason::Prompt => "shown as a prompt",
            Reason::DropRule => "matches --drop",
            Reason::Furniture => "furniture",
            Reason::Noise => "known noise",
            Reason::Boilerplate => "boilerplate",
            Reason::LibraryFrame => "a library's frame",
            Reason::Recursion => "repeats the lines above",
            Reason::FarInside => "deep inside a long record",
            Reason::Repeat => "a repeat",
            Reason::ShownElsewhere => "shown in full elsewhere",
            Reason::Unchanged => "in the baseline",
            Reason::PassingStep => "not in the failing step",
            Reason::Generated => "a generated file",
            Reason::Context => "a diff's context",
            Reason::NothingUnder => "nothing under it is kept",
            Reason::OverAllowance => "over the allowance",
            Reason::OverLimit => "over the limit",
            Reason::Unremarkable => "far from failures and the end",
        }
    }
}
