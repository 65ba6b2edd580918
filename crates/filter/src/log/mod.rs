//! The way through for anything that is read line by line: lines, parse, dedupe, budget, render.

mod detect;
mod evidence;
mod excerpts;
mod pipeline;
mod skim;
mod steps;
mod writer;

pub(crate) use detect::Detector;
use pipeline::{CHECK_BYTES, Pipeline};
use steps::Steps;
use writer::Flush;

use crate::budget::Scope;
use crate::budget::ceiling::Size;
use crate::lines::{Block, Splitter};
use crate::options::Options;
use crate::render::marker::{self, Closing};
use crate::stream::explain::Notes;
use crate::text::Text;
use crate::types::Type;

/// A slow test suite pauses after the name of each test. After this many, such lines are no news.
const PROMPTS_OF_A_KIND: u32 = 3;
/// Savings that pay for the closing line, and for the notes on lines.
const RESERVE_BYTES: u64 = Closing::MAX_BYTES as u64 + 400;

pub(crate) struct Log {
    splitter: Splitter,
    pipeline: Pipeline,
    /// Once the log has shown itself to be a CI job's.
    steps: Option<Steps>,
    /// Bytes since sizes were last checked.
    unchecked: usize,
    pauses: Pauses,
}

/// What earlier pauses have shown.
#[derive(Default)]
struct Pauses {
    /// The last line that was there when the input last paused.
    through: u64,
    /// How many unfinished lines have been shown.
    prompts: u32,
    is_holding_back: bool,
    has_named_recall: bool,
    has_said_it_holds_back: bool,
}

impl Log {
    /// A log that follows `lines` lines, for which `spent` was written.
    pub fn new(options: &Options, lines: u64, spent: Size) -> Log {
        let pipeline = Pipeline::new(options, lines, spent);
        Log { splitter: Splitter::default(), pipeline, steps: None, unchecked: 0, pauses: Pauses::default() }
    }

    pub fn feed(&mut self, mut input: &[u8], out: &mut Vec<u8>) {
        while !input.is_empty() {
            let now = input.head(CHECK_BYTES - self.unchecked);
            self.splitter.feed(now, |block| take(block, &mut self.pipeline, &mut self.steps, out));
            (self.unchecked, input) = ((self.unchecked + now.len()) % CHECK_BYTES, &input[now.len()..]);
            match &mut self.steps {
                _ if self.unchecked > 0 || self.pipeline.writer.renderer.is_mid_line() => {}
                Some(steps) => steps.check_size(&mut self.pipeline, out),
                None => self.pipeline.check_size(out),
            }
        }
    }

    /// What has been written is final: the raw input can no longer take its place.
    pub fn commit(&mut self) {
        self.pipeline.writer.is_committed = true;
        self.pipeline.detector.conclude();
    }

    /// The lines up to this one have gone out raw, and the `prompt` too, in `spent`.
    pub fn skip_to(&mut self, line: u64, prompt: Option<Vec<u8>>, spent: Size) {
        self.pipeline.writer.renderer.start_after(line, spent, prompt);
        self.pipeline.recorder.shown_through = line;
        self.pipeline.recorder.has_trimmed &= line < self.lines_read();
    }

    pub fn finish(&mut self, has_failed: bool, out: &mut Vec<u8>) {
        self.splitter.finish(|block| take(block, &mut self.pipeline, &mut self.steps, out));
        self.pipeline.writer.has_failed = has_failed;
        match &mut self.steps {
            Some(steps) => steps.finish(&mut self.pipeline, out),
            None => self.pipeline.flush(Scope::Log, Flush::End, out),
        }
    }
}

fn take(
    Block { mut text, clipped }: Block,
    pipeline: &mut Pipeline,
    steps: &mut Option<Steps>,
    out: &mut Vec<u8>,
) {
    (pipeline.read.bytes, pipeline.recorder.has_trimmed) =
        (pipeline.read.bytes + clipped, pipeline.recorder.has_trimmed || clipped > 0);
    if steps.is_none()
        && let Some((service, start)) = pipeline.read(text, out)
    {
        text = &text[start..];
        *steps = Some(Steps::new(service, text, pipeline, out));
    }
    if let Some(steps) = steps {
        steps.feed(text, pipeline, out);
    }
}

/// What has been read and written so far.
impl Log {
    pub fn lines_read(&self) -> u64 {
        self.pipeline.read.lines + self.steps.as_ref().map_or(0, Steps::lines)
    }

    /// Every line up to this one has been written, or passed by a marker.
    pub fn shown_through(&self) -> u64 {
        self.pipeline.writer.renderer.shown_through
    }

    /// All output, with what came before this log.
    pub fn spent(&self) -> Size {
        self.pipeline.writer.renderer.written
    }

    /// Counts output that is not its own.
    pub fn spend(&mut self, size: Size) {
        self.pipeline.writer.renderer.written = self.spent().plus(size);
    }

    pub fn closing(&self) -> Closing {
        Closing { lines: self.lines_read(), ..self.pipeline.writer.renderer.closing.clone() }
    }

    /// The tokens that only the baseline has saved.
    pub fn tokens_unchanged(&self) -> u64 {
        self.pipeline.writer.tokens_unchanged
    }

    /// Whether the cuts that are sure to be made pay for a closing line, and are worth making.
    pub fn saves_enough(&self) -> bool {
        self.pipeline.writer.savings(self.pipeline.held()) >= RESERVE_BYTES + self.pipeline.read.bytes / 50
    }

    /// The type that most lines had.
    pub fn main_type(&self) -> Type {
        let counts = Type::all().zip(self.pipeline.read.lines_by_type);
        let commonest = counts.max_by_key(|&(kind, lines)| (lines, kind == Type::GENERIC));
        if self.steps.is_some() { Type::CI } else { commonest.map_or(Type::GENERIC, |(kind, _)| kind) }
    }

    /// Whether the input has shown itself to be a tool's log, rather than content.
    pub fn is_log(&self) -> bool {
        self.pipeline.detector.is_log()
    }

    /// The same, by the lower standard for input that has ended.
    pub fn is_likely_log(&self) -> bool {
        self.pipeline.detector.is_likely_log(self.pipeline.writer.has_failed)
    }

    /// Whether it is git's output with patches in it, or may turn out to be if it has not ended.
    pub fn is_patch(&self, has_ended: bool) -> bool {
        self.pipeline.detector.first_type.is_some_and(Type::is_git)
            && (!has_ended || self.pipeline.recorder.has_hunks)
    }

    /// For `--explain`: what became of the lines.
    pub fn notes(&mut self) -> Option<&mut Notes> {
        self.pipeline.recorder.notes.as_mut()
    }
}

/// Pauses in the input.
impl Log {
    /// Whether a line after `shown` has been read since the last pause.
    pub fn has_news_after(&self, shown: u64) -> bool {
        self.pipeline.read.lines > shown.max(self.pauses.through)
    }

    /// Whether an error after line `shown` has been read since the last pause.
    pub fn has_error_after(&self, shown: u64) -> bool {
        let is_waiting_for_verdict = self.steps.is_some() && self.pipeline.writer.is_committed;
        !is_waiting_for_verdict && self.pipeline.recorder.last_trouble > shown.max(self.pauses.through)
    }

    pub fn has_unfinished_error(&self) -> bool {
        !self.pipeline.writer.renderer.is_mid_line()
            && self.splitter.unfinished_has_alarm()
            && self.prompt().is_some()
    }

    /// The line that has not ended, if a reader may be waiting for it.
    pub fn prompt(&self) -> Option<Vec<u8>> {
        if self.steps.is_some() || self.pipeline.recorder.parser.current().is_git() {
            return None;
        }
        self.splitter.unfinished(
            self.pauses.prompts >= PROMPTS_OF_A_KIND && !self.pipeline.writer.renderer.is_mid_line(),
        )
    }

    /// Shows the held lines that could still be kept. In a CI log they wait for the end of their step.
    pub fn preview(&mut self, before_prompt: bool, out: &mut Vec<u8>) {
        self.pauses.through = self.pipeline.read.lines;
        self.pauses.prompts += u32::from(before_prompt && !self.pipeline.writer.renderer.is_mid_line());
        self.pauses.is_holding_back = self.steps.is_none() && !self.pipeline.preview(before_prompt, out);
    }

    /// Follows a preview with the recall command, once, and with the `prompt`.
    pub fn end_preview(
        &mut self,
        prompt: Option<Vec<u8>>,
        recall: impl FnOnce() -> Option<Vec<u8>>,
        out: &mut Vec<u8>,
    ) {
        let (pipeline, pauses) = (&mut self.pipeline, &mut self.pauses);
        let when = if pauses.is_holding_back { Flush::End } else { Flush::Paused };
        if pauses.is_holding_back && !pauses.has_said_it_holds_back {
            pauses.has_said_it_holds_back = pipeline.write_note(&marker::holding_back(), when, out);
        }
        if !pauses.has_named_recall
            && let Some(note) = recall()
        {
            pauses.has_named_recall = pipeline.write_note(&note, when, out);
        }
        if let Some(text) = prompt.filter(|_| !pauses.is_holding_back) {
            let room = pipeline.writer.room(&pipeline.recorder.window, Flush::Paused);
            pipeline.writer.renderer.show_unfinished(&text, room, out);
        }
    }
}
