//! What a format may say about a line. The select stage decides what follows from it.

use crate::lines::Run;

/// What a line is. Its larger parts are packed, so that it fits two registers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Role {
    /// Goes without a marker: a blank line, git's header boilerplate.
    Furniture,
    /// Known to tell nothing: a passing test, a download.
    Noise,
    /// Noise, unless it is the last thing before an error or the end: progress, a test that started.
    Spare,
    /// Names what follows, so it stays only if something under it stays.
    Heading,
    /// The tool's own verdict or count.
    Summary,
    /// Nothing is known of it, so its rarity decides.
    Plain(Plain),
    /// The headline of an error or a warning.
    Start(Start),
    /// A further line of the open error or warning.
    Body(Part),
    /// Printed by the test with this key, whose result is still to come.
    TestOutput(u64),
    /// The test with this key passed.
    TestPassed(u64),
    /// What the user asked to see, word for word.
    Content,
    /// Content that the format has laid out anew: see [`Format::relaid`](super::Format::relaid).
    Relaid,
    Hunk(Hunk),
    Step(Step),
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(Rust, packed(4))]
pub(crate) struct Plain {
    /// Equal for lines that differ only in times, ids, numbers or addresses.
    pub template: u64,
    /// A hash of its status codes, which never merge.
    pub codes: u16,
    pub style: Style,
    pub urgency: Urgency,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Style {
    Text,
    /// May be a heading too, such as a path on a line of its own.
    Title,
    /// Looks like some tool's summary.
    Tally,
    /// A log record amid other output.
    Logged,
    /// A log record in a server's log.
    Served,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Urgency {
    Calm,
    /// It closely follows an error.
    AfterError,
    /// It has a word of trouble.
    Alarm,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(Rust, packed(4))]
pub(crate) struct Start {
    pub class: Class,
    /// Stands for the headline when blocks are compared, or 0 to use its text. For a failure, its test's key.
    pub key: u64,
    /// The block runs until the format ends it, whatever its lines' indentation.
    pub fenced: bool,
    /// How many bytes of its text make a warning's short form, or 0 for all of them.
    pub brief: u16,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Class {
    /// The headline is the message.
    Error,
    /// An error in a log record. It has a time instead of a place, so repeats are only counted.
    Logged,
    /// `program: trouble`, which is how Unix tools report errors, but not only errors.
    Remark,
    /// The headline names a test, and the message is in the body.
    Failure,
    Warning,
}

impl Start {
    pub const fn new(class: Class, key: u64) -> Start {
        Start { class, key, fenced: false, brief: 0 }
    }
}

impl Role {
    pub const ERROR: Role = Role::start(Class::Error, 0);
    pub const WARNING: Role = Role::start(Class::Warning, 0);
    pub const FAILURE: Role = Role::start(Class::Failure, 0);
    pub const FENCED_FAILURE: Role = Role::Start(Start { fenced: true, ..Start::new(Class::Failure, 0) });

    pub const fn start(class: Class, key: u64) -> Role {
        Role::Start(Start::new(class, key))
    }
}

/// What a line of a block is to the block.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Part {
    /// Says what went wrong.
    Message,
    /// A compared value, or a changed line in a diff of values.
    Value,
    /// Any other explanation, such as a hint.
    Detail,
    /// Like a detail, but two blocks that differ in it are still the same: captured output, a suggested fix.
    Output,
    /// An error that was logged in captured output. It is often the cause.
    Complaint,
    Place,
    /// A quoted line of code. It stays with the caret line under it.
    Source,
    /// Points at code: a caret line, or the quoted line that is marked.
    Caret,
    /// A frame of the user's, in a trace that starts at the innermost call.
    Frame,
    /// A frame of the user's, in a trace that ends at the innermost call.
    Caller,
    LibraryFrame,
    LibraryCaller,
    /// Stays with the frame under it.
    Lead,
    /// Stays with the frame above it.
    Trail,
    Noise,
}

/// A line of a diff's hunk.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Hunk {
    pub line: HunkLine,
    /// With this line, the hunk has exactly as many lines as its header counts.
    pub is_last: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum HunkLine {
    Header,
    /// The header of a hunk in a lock file or a generated file.
    BulkHeader,
    Context,
    Change,
    /// A line of a lock file or a generated file, with the lines that it adds and removes.
    Bulk {
        added: bool,
        removed: bool,
    },
}

/// Lines of a hunk that were skimmed, in stretches of one sort.
pub(crate) struct HunkLines<'a> {
    pub run: Run<'a>,
    pub stretches: &'a [Stretch],
    /// With these lines, the hunk has exactly as many as its header counts.
    pub is_last: bool,
}

impl HunkLines<'_> {
    /// With more, the store could fill in the middle of them.
    pub const MAX_STRETCHES: usize = 512;
}

#[derive(Clone, Copy)]
pub(crate) struct Stretch {
    pub line: HunkLine,
    pub count: u32,
    pub bytes: u32,
}

/// A line of a CI job's own frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Step {
    /// Names the whole job.
    Job,
    /// Starts a step, and names its command.
    Title,
    /// Starts a step that has no title worth showing.
    Untitled,
    /// A line of the step's script.
    Script,
    /// The runner reports an error, so the step has failed.
    Error,
    /// The runner reports that the step failed, and the step is over.
    Exit,
}

impl Role {
    /// The role's name in `--explain`.
    pub fn name(&self) -> &'static str {
        match self {
            Role::Furniture => "furniture",
            Role::Noise | Role::TestPassed(_) | Role::Body(Part::Noise) => "noise",
            Role::Spare => "progress",
            Role::Heading | Role::Plain(Plain { style: Style::Title, .. }) => "heading",
            Role::Summary | Role::Plain(Plain { style: Style::Tally, .. }) => "summary",
            Role::Plain(Plain { urgency: Urgency::Alarm, .. }) => "alarm",
            Role::Plain(Plain { style: Style::Logged | Style::Served, .. }) => "record",
            Role::Plain(_) => "unknown",
            Role::Start(Start { class: Class::Warning, .. }) => "warning",
            Role::Start(Start { class: Class::Failure, .. }) => "failure",
            Role::Start(_) | Role::Step(Step::Error | Step::Exit) => "error",
            Role::Body(Part::Message) => "message",
            Role::Body(Part::Value) => "value",
            Role::Body(Part::Detail) => "detail",
            Role::Body(Part::Output | Part::Complaint) | Role::TestOutput(_) => "output",
            Role::Body(Part::Place) => "place",
            Role::Body(Part::Source | Part::Caret) => "code",
            Role::Body(Part::LibraryFrame | Part::LibraryCaller) => "library",
            Role::Body(Part::Frame | Part::Caller | Part::Lead | Part::Trail) => "frame",
            Role::Content | Role::Relaid => "content",
            Role::Hunk(Hunk { line: HunkLine::Header | HunkLine::BulkHeader, .. }) => "hunk",
            Role::Hunk(Hunk { line: HunkLine::Context, .. }) => "context",
            Role::Hunk(Hunk { line: HunkLine::Change, .. }) => "change",
            Role::Hunk(_) => "generated",
            Role::Step(_) => "step",
        }
    }
}
