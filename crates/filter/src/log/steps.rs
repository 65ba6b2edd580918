//! The steps of a CI job. A step is held until its verdict, which says how much of it is worth parsing.

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};

use super::pipeline::Pipeline;
use super::writer::Flush;
use crate::budget::Scope;
use crate::lines::{RawLine, Reader};
use crate::parse::ci::{self, Mark, Service};
use crate::text::count_lines;

/// Past this size, earlier steps are taken to have passed, and a step that is as large by itself is read as it comes.
const HELD_BYTES: usize = 1 << 20;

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
        pipeline.start_job(service, is_begun, out);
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
            return pipeline.flush(Scope::Aside, Flush::End, out);
        }
        // Nothing says that a step failed, so what is at hand is a log like any other.
        pipeline.end_steps();
        for index in 0..self.stretches.len() {
            let text = self.text(index, self.held.len());
            if self.stretches[index].1 == Stretch::Aside {
                self.read_aside(index, text, pipeline, out);
            } else {
                self.start(index, true, pipeline);
                pipeline.read_in_pieces(text, out);
            }
        }
        pipeline.flush(Scope::Log, Flush::End, out);
    }

    /// Acts on the line from `start` to `self.scanned`.
    fn follow(&mut self, mark: Mark, mut start: usize, pipeline: &mut Pipeline, out: &mut Vec<u8>) {
        let len = self.scanned - start;
        if mark == Mark::Job {
            self.end_job(start, pipeline, out);
            if self.has_any_failed {
                self.stretches.push((self.scanned - len, Stretch::Between));
                self.pass_before(self.stretches.len() - 1, pipeline, out);
                pipeline.end_step(Scope::Aside, out);
                return pipeline.forget_errors();
            }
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
        let (suspect, len) = (self.suspect(), self.held.len());
        self.pass_before(suspect, pipeline, out);
        end -= len - self.held.len();
        self.read_suspect(end, pipeline, out);
        pipeline.writer.has_failed |= self.is_joined;
        pipeline
            .end_step(if std::mem::take(&mut self.is_joined) { Scope::Log } else { Scope::FailedStep }, out);
        self.stretches = vec![(0, Stretch::Between)];
        (self.is_begun, self.has_error, self.has_job_failed, self.has_any_failed) =
            (false, false, true, true);
    }

    /// Reads the first stretch, and what follows it up to `end`.
    fn read_suspect(&mut self, end: usize, pipeline: &mut Pipeline, out: &mut Vec<u8>) {
        for index in 0..self.stretches.len() {
            let text = self.text(index, end);
            match self.stretches[index].1 {
                Stretch::Verdict => pipeline.read_step_line(text),
                stretch if index == 0 || stretch == Stretch::Epilogue => {
                    let has_title = self.start(index, index == 0, pipeline);
                    pipeline.read_failed(text, has_title, out);
                }
                _ => self.read_aside(index, text, pipeline, out),
            }
        }
        self.held.drain(..end);
        self.scanned -= end;
    }

    /// Starts on a stretch, unless the window has its start. Says whether a title comes first.
    fn start(&self, index: usize, may_have_failed: bool, pipeline: &mut Pipeline) -> bool {
        let is_new = index > 0 || !self.is_begun;
        let has_title = is_new && self.stretches[index].1 != Stretch::Epilogue;
        if is_new {
            pipeline.start_step(self.service, has_title, may_have_failed);
        }
        has_title
    }

    fn read_aside(&self, index: usize, text: &[u8], pipeline: &mut Pipeline, out: &mut Vec<u8>) {
        let has_title = self.start(index, false, pipeline);
        pipeline.read_aside(text, has_title, out);
    }

    /// Reads the stretches before this one, which have not failed.
    fn pass_before(&mut self, first: usize, pipeline: &mut Pipeline, out: &mut Vec<u8>) {
        if first > 0 && self.is_begun {
            pipeline.set_window_aside();
        }
        for index in 0..first {
            let text = self.text(index, self.held.len());
            if self.stretches[index].1 == Stretch::Name {
                pipeline.read_step_line(text);
            } else {
                self.read_aside(index, text, pipeline, out);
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
