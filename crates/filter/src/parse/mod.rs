//! The second stage: what each line is, and so where each record starts and ends.
//!
//! The current format is asked first, then the open record. A line that neither takes may open another
//! format, and is left to the shapes if it does not. Each interleaved stream has a state of its own.

mod assembler;
pub(crate) mod ci;
mod failed_tests;
mod formats;
mod role;
pub(crate) mod shapes;

use assembler::{OpenRecord, is_test_name};
use failed_tests::FailedTests;
use formats::Format;
pub(crate) use role::{Form, Role, Start};
use shapes::{Shape, Shapes};

use crate::guard::Rank;
use crate::lines::Line;
use crate::records::{Kind, Part};
use crate::text::Text;
use crate::types::Type;

/// With more streams than this, the one that was silent longest starts afresh when it comes back.
pub(crate) const MAX_STREAMS: usize = 32;
/// A format that has claimed none of this many lines has seen its tool end.
const PATIENCE: u32 = 60;
/// This many logged lines, with little between them, make a server's log.
const LOGGED_IN_SERVER: u32 = 4;
/// They are counted this far, and each other line halves the count.
const MAX_LOGGED: u32 = 64;

pub(crate) struct Parser {
    /// The stream of the last line.
    stream: StreamState,
    /// The others, the longest silent first.
    waiting: Vec<StreamState>,
    forced: Option<Type>,
    runner: Option<ci::Runner>,
    failed_tests: FailedTests,
    pub shapes: Shapes,
    /// A format knew the last line, as opposed to the shapes alone.
    pub is_claimed: bool,
    is_boilerplate: bool,
}

/// The state of one of the interleaved streams.
struct StreamState {
    source: u32,
    /// Tells it from the other streams of the moment. It is less than `MAX_STREAMS`.
    slot: usize,
    kind: Type,
    format: Option<Box<dyn Format>>,
    open: Option<OpenRecord>,
    unclaimed: u32,
    logged: u32,
    /// How many more lines count as standing among passing tests.
    among_passes: u8,
}

impl StreamState {
    fn count_logged(&mut self, is_logged: bool) {
        self.logged = if is_logged { (self.logged + 1).min(MAX_LOGGED) } else { self.logged / 2 };
    }

    fn new(source: u32, slot: usize, forced: Option<Type>) -> StreamState {
        let kind = forced.unwrap_or(Type::GENERIC);
        let format = formats::start(kind);
        StreamState { source, slot, kind, format, open: None, unclaimed: 0, logged: 0, among_passes: 0 }
    }
}

impl Parser {
    pub fn new(forced: Option<Type>) -> Parser {
        let (stream, shapes) = (StreamState::new(0, 0, forced), Shapes::default());
        Parser {
            stream,
            waiting: Vec::new(),
            forced,
            runner: None,
            failed_tests: FailedTests::default(),
            shapes,
            is_claimed: false,
            is_boilerplate: false,
        }
    }

    /// Starts on a step of a CI job, which runs tools of its own.
    pub fn start_step(&mut self, service: ci::Service, has_title: bool) {
        (self.stream, self.runner) =
            (StreamState::new(0, 0, None), Some(ci::Runner::new(service, has_title)));
        self.waiting.clear();
        self.failed_tests = FailedTests::default();
    }

    /// The lines so far have turned out to be part of a CI job's step.
    pub fn join_step(&mut self, service: ci::Service) {
        self.runner = Some(ci::Runner::new(service, false));
    }

    /// The type that read the last line.
    pub fn current(&self) -> Type {
        self.stream.kind
    }

    /// Which stream the last line was of.
    pub fn slot(&self) -> usize {
        self.stream.slot
    }

    /// What tells the stream of the last line from any other.
    pub fn source(&self) -> u32 {
        self.stream.source
    }

    /// How many slots are in use.
    pub fn streams(&self) -> usize {
        self.waiting.len() + 1
    }

    /// Lines have been passed over, so what follows goes on from no record.
    pub fn break_off(&mut self) {
        self.stream.open = None;
        self.waiting.iter_mut().for_each(|stream| stream.open = None);
    }

    /// Whether a CI runner is still giving a step's title, script and settings.
    pub fn is_in_preamble(&self) -> bool {
        self.runner.as_ref().is_some_and(|runner| !runner.is_running())
    }

    /// Whether the last line, which had this role, states no error whatever its words: it is code, a frame, a line of a
    /// diff or a tool's boilerplate.
    #[inline]
    pub fn excuses(&self, line: &Line, role: Role) -> bool {
        match role {
            Role::Blank | Role::Passed(_) | Role::Line(Kind::Step) => true,
            Role::Part(Part::Source | Part::Listing | Part::Context) => true,
            Role::Part(Part::Frame(_) | Part::BeforeFrame | Part::AfterFrame) => true,
            _ => self.is_boilerplate || self.stream.kind.is_git() && formats::may_be_diff(line.own),
        }
    }

    /// Whether there is a positive reason why the last line states no error, though its words have this rank.
    pub fn explains_away(&mut self, line: &Line, role: Role, rank: Rank) -> bool {
        match role {
            // A runner echoes a step's script in colour, and indents its settings.
            _ if self.is_in_preamble() => {
                line.indent > 0 || line.raw.has("[36;1m") || line.text.starts("echo ")
            }
            Role::Noise if self.shapes.of(line) == Shape::Passed => true,
            // A sentence may be the name of a test or a group of tests, or what a warning says.
            Role::HEADING if self.is_claimed => rank == Rank::Trouble,
            Role::HEADING | Role::Noise => rank == Rank::Trouble && self.stream.among_passes > 0,
            Role::Part(_) if line.indent == 0 && !self.is_claimed => false,
            _ => rank == Rank::Trouble && self.stream.open.as_ref().is_some_and(OpenRecord::is_warning),
        }
    }

    /// Whether the lines are a test's own text, which may look like anything.
    pub fn is_fenced(&self) -> bool {
        self.stream.open.as_ref().is_some_and(OpenRecord::is_fenced)
    }

    /// Whether the next line is left to the shapes, whatever came before it.
    pub fn is_unformatted(&self) -> bool {
        self.stream.format.is_none() && self.stream.open.is_none() && self.stream.among_passes == 0
    }

    /// Whether the last line was of a stream without a prefix, and no runner's script is being echoed.
    pub fn can_skim(&self) -> bool {
        self.stream.source == 0 && !self.is_in_preamble()
    }

    /// See [`Format::skim_noise`].
    pub fn skim_noise(&self, block: &[u8]) -> (u64, usize) {
        self.stream.format.as_ref().map_or((0, 0), |format| format.skim_noise(block))
    }

    /// See [`Format::skim_hunk`].
    pub fn skim_hunk(&mut self, block: &[u8], is_generated: bool) -> Option<(Role, u64, usize)> {
        self.stream.format.as_mut()?.skim_hunk(block, is_generated)
    }

    /// Takes note of an unknown line, as `read` would. Says whether it could: logged lines may yet make a server's log.
    pub fn follow_repeat(&mut self, is_logged: bool) -> bool {
        let can = !is_logged || self.stream.kind == Type::SERVER;
        if can {
            self.stream.count_logged(is_logged);
        }
        can
    }

    /// The text for a line that was just read as [`Role::Rewritten`].
    pub fn rewritten(&self) -> &[u8] {
        self.stream.format.as_ref().map_or(&[], |format| format.rewritten())
    }

    /// `states_error` asks the guard, since an error is never a detail of a warning.
    #[inline]
    pub fn read(&mut self, line: &Line, states_error: &mut dyn FnMut() -> bool) -> Role {
        if line.source != self.stream.source {
            self.switch_stream(line.source);
        }
        self.is_claimed = true;
        if self.runner.is_some() && self.stream.kind.is_git() && !formats::may_be_diff(line.own) {
            (self.stream.kind, self.stream.format, self.stream.open) = (Type::GENERIC, None, None);
        }
        let mut role = match self.runner.as_mut().and_then(|runner| runner.read(line)) {
            Some(role) => role,
            None => self.ask(line, states_error),
        };
        if self.runner.is_some() && self.stream.kind.is_git() {
            role = self.as_evidence(role);
        }
        self.is_boilerplate = matches!(role, Role::Part(Part::Boilerplate));
        self.follow(line, role)
    }

    #[inline]
    fn ask(&mut self, line: &Line, states_error: &mut dyn FnMut() -> bool) -> Role {
        let stream = &mut self.stream;
        if !line.text.is_empty() && stream.open.as_mut().is_some_and(OpenRecord::takes_message) {
            return Role::Part(Part::Message);
        }
        if let Some(role) = stream.format.as_mut().and_then(|format| format.read(line)) {
            stream.unclaimed = 0;
            return role;
        }
        if line.text.is_empty() {
            self.failed_tests.note_blank(line);
            return Role::Blank;
        }
        self.read_unclaimed(line, states_error)
    }

    #[inline(never)]
    fn read_unclaimed(&mut self, line: &Line, states_error: &mut dyn FnMut() -> bool) -> Role {
        if let Some(part) = self.stream.open.as_mut().and_then(|open| open.marked_part(line)) {
            self.is_claimed = false;
            return Role::Part(part);
        }
        let is_known = self.stream.logged > 0 && self.shapes.is_known(line);
        if !is_known && let Some(role) = self.open_format(line) {
            return role;
        }
        let stream = &mut self.stream;
        self.is_claimed = false;
        if self.failed_tests.is_reported_at(line) {
            return Role::Start(Start { is_title: true, form: Form::Paragraphs, ..Start::of(Kind::Failure) });
        }
        let open = stream.open.as_mut().filter(|open| !(open.is_warning() && states_error()));
        if let Some(part) = open.and_then(|open| open.part(line, &mut self.shapes)) {
            return Role::Part(part);
        }
        let shape = self.shapes.of(line);
        if shape == Shape::FailedTest {
            self.failed_tests.add(line);
        }
        stream.unclaimed = stream.unclaimed.saturating_add(1);
        stream.count_logged(shape.is_logged());
        let is_in_diff = stream.kind.is_git() && self.runner.is_none();
        if self.forced.is_none() && (stream.format.is_none() || stream.unclaimed > PATIENCE) {
            let is_server = stream.kind == Type::SERVER || stream.logged >= LOGGED_IN_SERVER;
            (stream.kind, stream.format) = (if is_server { Type::SERVER } else { Type::GENERIC }, None);
        }
        match shape.role(line, stream.kind == Type::SERVER) {
            // Whatever git prints between patches belongs to the next commit.
            _ if is_in_diff && shape != Shape::Passed && shape != Shape::Progress => Role::CONTENT,
            Role::Line(Kind::Text | Kind::Logged)
                if stream.format.as_ref().is_some_and(|format| format.is_test_output(line)) =>
            {
                Role::Line(Kind::Alarm)
            }
            // Spec reporters print the names of groups between the tests.
            Role::Line(Kind::Text | Kind::Alarm) if stream.among_passes > 0 && is_test_name(line) => {
                Role::HEADING
            }
            role => role,
        }
    }

    /// Changes to the format that `line` is typical of, and asks it.
    fn open_format(&mut self, line: &Line) -> Option<Role> {
        let stream = &mut self.stream;
        let open = stream.open.as_ref().filter(|open| open.is_problem());
        if open.is_some_and(OpenRecord::is_fenced) {
            return None;
        }
        let kind = formats::opened_by(line).filter(|&kind| kind != stream.kind)?;
        // A diff right under a failure shows its values.
        if kind.is_git() && open.is_some() || self.forced.is_some_and(|forced| !forced.allows(kind)) {
            return None;
        }
        (stream.kind, stream.format, stream.unclaimed) = (kind, formats::start(kind), 0);
        stream.format.as_mut()?.read(line)
    }

    /// In a CI job nobody asked to see a diff. It says why a check failed, as one finding.
    fn as_evidence(&self, role: Role) -> Role {
        match role {
            Role::Line(Kind::Content)
            | Role::Start(Start { kind: Kind::Content, .. })
            | Role::Part(Part::Value | Part::Context)
            | Role::EndOfHunk(_)
            | Role::Furniture
            | Role::Generated { .. }
            | Role::Rewritten { .. } => match &self.stream.open {
                Some(open) if open.is_problem() => Role::Part(Part::Detail),
                _ => Role::FINDING,
            },
            role => role,
        }
    }

    /// Opens, extends or ends the stream's record.
    #[inline]
    fn follow(&mut self, line: &Line, role: Role) -> Role {
        let stream = &mut self.stream;
        match (role, &mut stream.open) {
            (Role::Blank, Some(open)) => open.follow_blank(),
            (Role::Blank | Role::Furniture, _) => {}
            (Role::Part(part), Some(open)) => open.follow(part),
            (Role::Part(Part::Boilerplate), None) => return Role::Noise,
            // The start of this failure has been cut off, as by `tail`.
            (Role::Part(_), None) => {
                stream.open = Some(OpenRecord::new(line, Start::of(Kind::Failure)));
                return Role::ERROR;
            }
            (Role::UnderMessage(part), _) => {
                let message = Line { indent: line.indent - 1, ..*line };
                stream.open.insert(OpenRecord::new(&message, Start::of(Kind::Failure))).follow(part);
            }
            (Role::Start(start), _) => stream.open = Some(OpenRecord::new(line, start)),
            (Role::Rewritten { .. }, _) => {
                stream.open = Some(OpenRecord::new(line, Start::of(Kind::Content)))
            }
            (Role::Noise, _) => {
                (stream.open, stream.among_passes) =
                    (None, if line.indent > 0 && !line.text.starts("^") { 4 } else { 0 })
            }
            _ => (stream.open, stream.among_passes) = (None, stream.among_passes.saturating_sub(1)),
        }
        role
    }

    #[cold]
    fn switch_stream(&mut self, source: u32) {
        let next = match self.waiting.iter().position(|stream| stream.source == source) {
            Some(index) => self.waiting.remove(index),
            None if self.waiting.len() + 1 == MAX_STREAMS => {
                StreamState::new(source, self.waiting.remove(0).slot, self.forced)
            }
            None => StreamState::new(source, self.waiting.len() + 1, self.forced),
        };
        self.waiting.push(std::mem::replace(&mut self.stream, next));
    }
}
