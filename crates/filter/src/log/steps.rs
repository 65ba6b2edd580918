//! The steps of a CI job. A step is held unread until it is known to have failed, since most pass.

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};

use super::pipeline::{Flush, Pipeline};
use crate::budget::Scope;
use crate::lines::{RawLine, Reader};
use crate::parse::ci::{self, Mark, Service};
use crate::text::count_lines;

/// Past this size, earlier steps are dropped, and a step that is as large by itself is read as it comes.
const HELD_BYTES: usize = 1 << 20;
/// A failed step with fewer lines may only report on the one before it.
const SHORT_STEP_LINES: u64 = 30;

pub(super) struct Steps {
    service: Service,
    finder: Option<AhoCorasick>,
    reader: Reader,
    /// Whole lines that have been neither read nor skipped.
    held: Vec<u8>,
    /// Bytes of them that have been searched for marks.
    scanned: usize,
    /// Where each stretch of them starts. The first starts at 0.
    stretches: Vec<(usize, Stretch)>,
    /// The start of the first stretch has been read into the window.
    is_begun: bool,
    /// It was read as any log, before a runner showed itself, and a pause may have shown it as one.
    is_joined: bool,
    /// The last stretch has reported an error.
    has_error: bool,
    has_job_failed: bool,
    has_any_failed: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Stretch {
    Step,
    /// No step has been seen to start since the last one ended.
    Between,
    Passed,
    /// It cannot be why the job failed.
    Aside,
    Name,
    Epilogue,
    Verdict,
}

impl Steps {
    /// For a job that starts at `first_line`, or of which the window has the start.
    pub fn new(service: Service, first_line: &[u8], pipeline: &mut Pipeline, out: &mut Vec<u8>) -> Steps {
        let mut reader = Reader::default();
        let first_line = &first_line[..memchr::memchr(b'\n', first_line).unwrap_or(0)];
        let mark = service.mark(&reader.read(RawLine::new(first_line), 0));
        let is_begun = matches!(mark, Some(Mark::Error | Mark::Failed | Mark::JobFailed));
        pipeline.renderer.is_ci = true;
        pipeline.detector.conclude();
        pipeline.recorder.window.holds_noise = false;
        if is_begun {
            pipeline.recorder.parser.join_step(service);
        } else {
            pipeline.flush(Scope::Log, Flush::Full, out);
        }
        pipeline.scope = Scope::OtherStep;
        let mut finder = AhoCorasick::builder();
        finder.match_kind(MatchKind::LeftmostFirst).kind(Some(AhoCorasickKind::NoncontiguousNFA));
        Steps {
            service,
            finder: finder.build(service.needles()).ok(),
            reader,
            held: Vec::new(),
            scanned: 0,
            stretches: vec![(0, Stretch::Between)],
            is_begun,
            is_joined: is_begun,
            has_error: false,
            has_job_failed: false,
            has_any_failed: false,
        }
    }

    /// Lines that are held.
    pub fn lines(&self) -> u64 {
        count_lines(&self.held)
    }

    pub fn feed(&mut self, block: &[u8], pipeline: &mut Pipeline, out: &mut Vec<u8>) {
        self.held.extend_from_slice(block);
        while let Some(found) =
            self.finder.as_ref().and_then(|finder| finder.find(&self.held[self.scanned..]))
        {
            let at = self.scanned + found.start();
            let start = memchr::memrchr(b'\n', &self.held[..at]).map_or(0, |before| before + 1);
            let end = at + memchr::memchr(b'\n', &self.held[at..]).unwrap_or(0) + 1;
            let line = self.reader.read(RawLine::new(&self.held[start..end - 1]), 0);
            let mut mark = self.service.mark(&line);
            if mark == Some(Mark::Group) {
                let title = line.text.to_vec();
                let Some(len) = memchr::memchr(b'\n', &self.held[end..]) else {
                    self.scanned = start;
                    return;
                };
                let next = self.reader.read(RawLine::new(&self.held[end..end + len]), 0);
                mark = ci::confirms_step(&title, next.text).then_some(Mark::Step);
            }
            self.scanned = end;
            if let Some(mark) = mark {
                self.follow(mark, start, pipeline, out);
            }
        }
        self.scanned = self.held.len();
    }

    /// Keeps within the bound. It is called at fixed offsets in the input, so that reads change nothing.
    pub fn check_size(&mut self, pipeline: &mut Pipeline, out: &mut Vec<u8>) {
        if self.held.len() <= HELD_BYTES {
            return;
        }
        let suspect = self.suspect();
        self.pass_before(suspect, pipeline, out);
        if self.held.len() > HELD_BYTES / 2 {
            let (first, last) = (self.stretches[0].1, self.stretches[self.stretches.len() - 1].1);
            let has_later = self.stretches.len() > 1;
            self.read_suspect(self.scanned, pipeline, out);
            self.stretches = std::iter::once((0, first)).chain(has_later.then_some((0, last))).collect();
            self.is_begun = true;
        }
    }

    pub fn finish(&mut self, pipeline: &mut Pipeline, out: &mut Vec<u8>) {
        self.scanned = self.held.len();
        self.end_job(self.held.len(), pipeline, out);
        if self.has_any_failed {
            self.stretches.push((self.held.len(), Stretch::Aside));
            self.pass_before(self.stretches.len() - 1, pipeline, out);
            return pipeline.flush(Scope::PassedStep, Flush::End, out);
        }
        // Nothing says that a step failed, so what is at hand is a log like any other.
        pipeline.scope = Scope::Log;
        for index in 0..self.stretches.len() {
            if self.stretches[index].1 == Stretch::Aside {
                pipeline.skip(self.text(index, self.held.len()));
            } else {
                self.read(index, self.held.len(), pipeline, out);
            }
        }
        pipeline.flush(Scope::Log, Flush::End, out);
    }

    /// Acts on the line from `start` to `self.scanned`.
    fn follow(&mut self, mark: Mark, mut start: usize, pipeline: &mut Pipeline, out: &mut Vec<u8>) {
        let len = self.scanned - start;
        if mark == Mark::Job {
            self.end_job(start, pipeline, out);
        } else if self.has_error && matches!(mark, Mark::Step | Mark::CleanUp) {
            self.fail(start, pipeline, out);
        }
        start = self.scanned - len;
        let last = self.stretches.len() - 1;
        match mark {
            Mark::Job => self.stretches.push((start, Stretch::Between)),
            Mark::Name => self.stretches.extend([(start, Stretch::Name), (self.scanned, Stretch::Between)]),
            Mark::Step | Mark::Group => self.stretches.push((start, Stretch::Step)),
            Mark::CleanUp => self.stretches.push((start, Stretch::Aside)),
            Mark::Epilogue => self.stretches.push((start, Stretch::Epilogue)),
            Mark::Skipped => self.stretches[last].1 = Stretch::Aside,
            Mark::Error => self.has_error = true,
            Mark::Passed => {
                self.stretches[last].1 = Stretch::Passed;
                self.stretches.push((self.scanned, Stretch::Between));
            }
            Mark::JobFailed if self.has_job_failed => {}
            Mark::Failed | Mark::JobFailed => {
                self.stretches.push((start, Stretch::Verdict));
                self.fail(self.scanned, pipeline, out);
            }
        }
    }

    /// A job that breaks off in a step has failed there.
    fn end_job(&mut self, end: usize, pipeline: &mut Pipeline, out: &mut Vec<u8>) {
        let is_in_step = self.stretches.last().is_some_and(|&(_, stretch)| stretch == Stretch::Step);
        if self.has_error || is_in_step && !self.has_job_failed {
            self.fail(end, pipeline, out);
        }
        self.has_job_failed = false;
        self.stretches
            .iter_mut()
            .filter(|(_, stretch)| *stretch == Stretch::Name)
            .for_each(|(_, name)| *name = Stretch::Aside);
    }

    /// The stretch to blame if the job fails now.
    fn suspect(&self) -> usize {
        let can_fail = |stretch| match stretch {
            Stretch::Step | Stretch::Between => true,
            other => self.has_error && other != Stretch::Verdict,
        };
        self.stretches.iter().rposition(|&(_, stretch)| can_fail(stretch)).unwrap_or(0)
    }

    /// Writes the step that failed, with the lines up to `end`.
    fn fail(&mut self, mut end: usize, pipeline: &mut Pipeline, out: &mut Vec<u8>) {
        let (mut suspect, len) = (self.suspect(), self.held.len());
        let text = self.text(suspect, end);
        // Other services stop at the first command that fails, or give a verdict on each.
        let is_short =
            self.service == Service::GitHub && text.len() < 8 << 10 && count_lines(text) < SHORT_STEP_LINES;
        if is_short
            && let Some(before) =
                self.stretches[..suspect].iter().rposition(|&(_, stretch)| stretch == Stretch::Step)
        {
            self.pass_before(before, pipeline, out);
            self.read(0, self.held.len(), pipeline, out);
            pipeline.end_step(Scope::OtherStep, out);
            self.forget_before(1);
            suspect -= before + 1;
        }
        self.pass_before(suspect, pipeline, out);
        end -= len - self.held.len();
        self.read_suspect(end, pipeline, out);
        pipeline.has_failed |= self.is_joined;
        pipeline
            .end_step(if std::mem::take(&mut self.is_joined) { Scope::Log } else { Scope::FailedStep }, out);
        self.stretches = vec![(0, Stretch::Between)];
        (self.is_begun, self.has_error, self.has_job_failed, self.has_any_failed) =
            (false, false, true, true);
    }

    /// Reads the first stretch, and what follows it up to `end`.
    fn read_suspect(&mut self, end: usize, pipeline: &mut Pipeline, out: &mut Vec<u8>) {
        for index in 0..self.stretches.len() {
            match self.stretches[index].1 {
                Stretch::Verdict => pipeline.read_step_line(self.text(index, end)),
                stretch if index == 0 || stretch == Stretch::Epilogue => self.read(index, end, pipeline, out),
                _ => pipeline.skip(self.text(index, end)),
            }
        }
        self.held.drain(..end);
        self.scanned -= end;
    }

    fn read(&self, index: usize, end: usize, pipeline: &mut Pipeline, out: &mut Vec<u8>) {
        if index > 0 || !self.is_begun {
            pipeline.recorder.close_all();
            pipeline.recorder.deduper.is_in_step = pipeline.scope != Scope::Log;
            pipeline.recorder.parser.start_step(self.service, self.stretches[index].1 != Stretch::Epilogue);
        }
        let mut text = self.text(index, end);
        while !text.is_empty() {
            let len = text.get(super::CHECK_BYTES..).and_then(|rest| memchr::memchr(b'\n', rest));
            let (now, later) = text.split_at(len.map_or(text.len(), |len| super::CHECK_BYTES + len + 1));
            pipeline.read(now, out);
            pipeline.check_size(out);
            text = later;
        }
    }

    /// Skips the stretches before this one, but for the job's name.
    fn pass_before(&mut self, first: usize, pipeline: &mut Pipeline, out: &mut Vec<u8>) {
        if first > 0 && self.is_begun {
            pipeline.end_step(Scope::PassedStep, out);
        }
        for index in 0..first {
            let text = self.text(index, self.held.len());
            if self.stretches[index].1 == Stretch::Name {
                pipeline.read_step_line(text);
                pipeline.end_step(Scope::FailedStep, out);
            } else {
                pipeline.skip(text);
            }
        }
        self.forget_before(first);
    }

    fn forget_before(&mut self, first: usize) {
        let len = self.stretches[first].0;
        self.is_begun &= first == 0;
        self.held.drain(..len);
        self.stretches.drain(..first);
        self.stretches.iter_mut().for_each(|(start, _)| *start -= len);
        self.scanned -= len;
    }

    /// The lines of a stretch. The last one runs up to `end`.
    fn text(&self, index: usize, end: usize) -> &[u8] {
        &self.held[self.stretches[index].0..self.stretches.get(index + 1).map_or(end, |next| next.0)]
    }
}
