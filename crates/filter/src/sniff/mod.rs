//! The second stage: which format reads each line.
//!
//! The current format is asked first, then the open block. A line that neither takes may open another
//! format, and is left to the shapes if it does not. Each interleaved stream has a state of its own.

mod proof;
mod repeats;

pub(crate) use proof::Proof;
use repeats::Repeats;

use crate::Type;
use crate::formats::shapes::{Cache, Setting, Shape, Shapes};
use crate::formats::{Format, HunkLines, REGISTRY, Role, Step, ci};
use crate::lines::{Batch, Line, Run, Stamp};
use crate::vector::Kernel;

/// With more streams than this, the one that was silent longest starts afresh when it comes back.
const MAX_STREAMS: usize = 32;
/// A format that has claimed none of this many lines has seen its tool end.
const PATIENCE: u32 = 60;
/// This many records, with little between them, make a server's log.
const RECORDS_IN_SERVER: u32 = 4;

pub(crate) struct Sniffer {
    /// The stream of the last line.
    stream: Source,
    /// The others, the longest silent first.
    waiting: Vec<Source>,
    cache: Box<Cache>,
    frame: ci::Frame,
    forced: Option<Type>,
    lines_by_type: [u64; REGISTRY.len()],
    /// The last line's shape, unless a format claimed it.
    shape: Option<Shape>,
    pub proof: Proof,
}

/// The state of one of the interleaved streams.
struct Source {
    source: u32,
    kind: Type,
    format: Option<Box<dyn Format>>,
    shapes: Shapes,
    unclaimed: u32,
    records: u32,
}

impl Source {
    fn new(source: u32, kind: Type) -> Source {
        let format = kind.entry().tool.as_ref().map(|tool| (tool.new)());
        Source { source, kind, format, shapes: Shapes::default(), unclaimed: 0, records: 0 }
    }
}

impl Sniffer {
    pub fn new(forced: Option<Type>) -> Sniffer {
        Sniffer {
            stream: Source::new(0, forced.unwrap_or(Type::GENERIC)),
            waiting: Vec::new(),
            cache: Cache::new(),
            frame: ci::Frame::new(forced.is_none_or(|kind| kind == Type::CI)),
            forced,
            lines_by_type: [0; REGISTRY.len()],
            shape: None,
            proof: Proof::new(forced),
        }
    }

    /// The type that read the last line.
    pub fn current(&self) -> Type {
        self.stream.kind
    }

    /// The type that most lines had.
    pub fn main_type(&self) -> Type {
        let commonest =
            Type::all().zip(self.lines_by_type).max_by_key(|&(kind, lines)| (lines, kind == Type::GENERIC));
        if self.frame.is_present() { Type::CI } else { commonest.map_or(Type::GENERIC, |(kind, _)| kind) }
    }

    /// The text for a line that was just read as [`Role::Relaid`].
    pub fn relaid(&self) -> &[u8] {
        self.stream.format.as_ref().map_or(&[], |format| format.relaid())
    }

    #[inline(always)]
    pub fn read(&mut self, line: &Line) -> Role {
        if line.source != self.stream.source {
            self.switch_stream(line.source);
        }
        self.shape = None;
        let role = match self.frame.read(line) {
            Some(role) => self.follow_frame(line, role),
            None => {
                let role = self.read_stream(line);
                self.stream.shapes.follow(line, role);
                role
            }
        };
        self.lines_by_type[usize::from(self.stream.kind.0)] += 1;
        if !self.proof.is_recognised {
            let kind = if self.frame.is_present() { Type::CI } else { self.stream.kind };
            self.proof.weigh(line, role, self.shape, kind);
        }
        role
    }

    /// Whether the last line came from a stream without a prefix, and nothing more is to be proved.
    #[inline]
    pub fn can_skim(&self) -> bool {
        self.stream.source == 0 && self.frame.is_quiet() && self.proof.is_log()
    }

    /// Passes the lines that are sure to be cut, if they come to `least` bytes without the last, and gives that
    /// one's role. `count_repeat` counts a template once more, if it has come before.
    #[inline]
    pub fn skim<'a>(
        &mut self,
        batch: &mut Batch<'a>,
        least: usize,
        count_repeat: impl FnMut(u64) -> bool,
    ) -> Option<(Run<'a>, Role)> {
        let stream = &mut self.stream;
        let (run, role) = match &stream.format {
            Some(format) => format.skim(batch, least).inspect(|_| stream.unclaimed = 0)?,
            // Counting cannot be undone, so the gap must be there already.
            None if least == 0
                && !self.cache.has_just_learned()
                && stream.shapes.is_calm()
                && (stream.kind == Type::SERVER || stream.records <= 1) =>
            {
                let in_server = stream.kind == Type::SERVER;
                (Repeats { batch, cache: &mut self.cache, in_server, count_repeat }.run_best()?, Role::Spare)
            }
            None => return None,
        };
        self.lines_by_type[usize::from(stream.kind.0)] += run.count + 1;
        Some((run, role))
    }

    /// Takes note of empty lines that follow an empty line.
    pub fn follow_blanks(&mut self, run: Run) {
        self.lines_by_type[usize::from(self.stream.kind.0)] += run.count;
    }

    /// Takes the line that `skim` left.
    #[inline]
    pub fn follow_skimmed(&mut self, line: &Line, role: Role) {
        if self.stream.format.is_some() {
            self.stream.shapes.follow(line, role);
        }
    }

    #[inline]
    pub fn skim_hunk<'a, 'b: 'a>(&'a mut self, batch: &mut Batch<'b>) -> Option<HunkLines<'a>> {
        let lines = self.stream.format.as_mut()?.skim_hunk(batch)?;
        self.lines_by_type[usize::from(self.stream.kind.0)] += lines.run.count;
        Some(lines)
    }

    #[inline(always)]
    fn read_stream(&mut self, line: &Line) -> Role {
        let stream = &mut self.stream;
        if let Some(role) = stream.format.as_mut().and_then(|format| format.read(line)) {
            stream.unclaimed = 0;
            return role;
        }
        if line.text.is_empty() {
            return Role::Furniture;
        }
        if let Some(part) = stream.shapes.continuation(line, &mut self.cache) {
            self.shape = Some(Shape::Plain);
            return Role::Body(part);
        }
        self.read_unclaimed(line)
    }

    /// A line that neither the format nor the open block took may open another format.
    #[inline(never)]
    fn read_unclaimed(&mut self, line: &Line) -> Role {
        let stream = &mut self.stream;
        let look = self.cache.look(line);
        let is_allowed = |kind: Type| {
            self.forced
                .is_none_or(|forced| forced == Type::CI || forced.entry().family == kind.entry().family)
        };
        if let Some(kind) = look.opens.filter(|&kind| kind != stream.kind && is_allowed(kind)) {
            *stream = Source::new(line.source, kind);
            if let Some(role) = stream.format.as_mut().and_then(|format| format.read(line)) {
                return role;
            }
        }
        if stream.kind != Type::SERVER && self.forced.is_none() {
            stream.unclaimed += 1;
            let is_record = look.shape.is_record() || line.stamp == Stamp::Other;
            stream.records = if is_record { stream.records + 1 } else { stream.records.div_ceil(2) };
            if stream.format.is_none() || stream.unclaimed > PATIENCE {
                let is_server = stream.records >= RECORDS_IN_SERVER && !self.frame.is_present();
                (stream.kind, stream.format) = (if is_server { Type::SERVER } else { Type::GENERIC }, None);
            }
        }
        let setting = match stream.kind {
            Type::SERVER => Setting::Server,
            Type::GENERIC if !self.frame.is_present() => Setting::Unknown,
            _ => Setting::Tool,
        };
        self.shape = Some(look.shape);
        stream.shapes.role(line, look, setting)
    }

    /// Each step of a CI job runs tools of its own.
    #[cold]
    fn follow_frame(&mut self, line: &Line, role: Role) -> Role {
        if matches!(role, Role::Step(Step::Title | Step::Untitled | Step::Exit)) {
            self.stream = Source::new(self.stream.source, Type::GENERIC);
            self.waiting.clear();
        }
        self.stream.shapes.follow(line, if role == Role::Step(Step::Error) { Role::ERROR } else { role });
        role
    }

    #[cold]
    fn switch_stream(&mut self, source: u32) {
        let known = self
            .waiting
            .iter()
            .position(|stream| stream.source == source)
            .map(|index| self.waiting.remove(index));
        let next = known.unwrap_or_else(|| Source::new(source, self.forced.unwrap_or(Type::GENERIC)));
        if self.waiting.len() == MAX_STREAMS {
            self.waiting.remove(0);
        }
        self.waiting.push(std::mem::replace(&mut self.stream, next));
    }
}
