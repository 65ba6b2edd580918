//! Holds events back until the input has shown itself to be a log. What a file or a search quotes is no problem.

use super::Event;
use crate::documents::{self, Document, Fed};
use crate::guard::Rank;
use crate::lines::{BOM, Line};
use crate::log::Detector;
use crate::options::Options;
use crate::parse::{Parser, Role};
use crate::types::Type;

/// Input with more events than this is a log, unless it reads as a document.
const MAX_HELD: usize = 1000;

pub(super) struct Gate {
    named: Option<Type>,
    detector: Detector,
    /// The search or JSON that the input has been so far.
    document: Option<Box<dyn Document>>,
    has_begun: bool,
    /// How many problems were found in lines that the detector takes for text.
    vouched: usize,
    held: Vec<Event>,
    pub passed: Vec<Event>,
}

impl Gate {
    pub fn new(named: Option<Type>) -> Gate {
        let detector = Detector::new(named.filter(|kind| !kind.is_document()));
        Gate {
            named,
            detector,
            document: None,
            has_begun: false,
            vouched: 0,
            held: Vec::new(),
            passed: Vec::new(),
        }
    }

    pub fn weigh(&mut self, line: &Line, role: Role, rank: Option<Rank>, parser: &Parser) {
        let raw = line.raw.strip_prefix(BOM).unwrap_or(line.raw);
        if !self.has_begun
            && let Some(&first) = raw.trim_ascii_start().first()
        {
            self.has_begun = true;
            self.document = documents::for_start(first, &Options::default()).filter(|_| self.named.is_none());
        }
        if let Some(document) = &mut self.document {
            match document.feed(&[raw, b"\n"].concat()) {
                Fed::All => {}
                Fed::Section(_) => drop(document.write(None, &mut Vec::new())),
                Fed::Foreign(_) => self.leave_document(),
            }
        }
        self.detector.weigh(line, role, rank, parser.is_claimed.then(|| parser.current()), false);
        if self.document.is_none() && self.detector.is_log() {
            self.open();
        }
    }

    pub fn push(&mut self, event: Event) {
        if self.named.is_some_and(Type::is_document) {
            return;
        }
        self.held.push(event);
        match (self.document.is_some(), self.held.len() > MAX_HELD) {
            (true, true) => self.held.clear(),
            (false, is_full) if is_full || self.detector.is_concluded() => self.open(),
            _ => {}
        }
    }

    pub fn vouch(&mut self) {
        self.vouched += 1;
    }

    pub fn pause(&mut self) {
        if !self.document.as_ref().is_some_and(|document| document.is_certain())
            && self.detector.is_likely_log(false)
        {
            self.open();
        }
    }

    /// Ends the input. What a command printed before it failed is a log, however it looks.
    pub fn finish(&mut self, has_failed: bool) {
        let is_document =
            |document: &mut Box<dyn Document>| document.end().is_none() && document.is_certain();
        if has_failed
            || !self.document.as_mut().is_some_and(is_document)
                && (self.vouched > 1 || self.detector.leans_to_log())
        {
            self.open();
        }
    }

    /// A search may be followed by a build, whose problems count.
    fn leave_document(&mut self) {
        if self.document.take().is_some_and(|document| document.is_certain()) {
            self.detector = Detector::new(None);
        }
    }

    fn open(&mut self) {
        self.detector.conclude();
        self.passed.append(&mut self.held);
    }
}
