//! One input on its way through a filter.

use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

use squeeze::{Filter, Options};

/// What to do with one input.
#[derive(Clone)]
pub struct Job {
    /// How to filter. Statistics take the reader's limits from `options.client`.
    pub options: Options,
    /// The name of the program behind the input, for statistics. Never its arguments.
    pub program: Option<String>,
    /// Whether to store anything: a copy for recall, and statistics.
    pub save: bool,
}

impl Job {
    /// Filters a text that is already in memory, from a command that `failed` or did not.
    pub fn filter_text(self, text: &[u8], failed: bool) -> io::Result<Vec<u8>> {
        let mut filtered = Vec::new();
        let mut stream = Stream::new(self, &mut filtered);
        stream.feed(text)?;
        stream.finish(failed)?;
        Ok(filtered)
    }
}

/// A job under way. Every error is one of writing to `W`.
pub struct Stream<W> {
    /// `None` once input passes through raw.
    filter: Option<Filter>,
    ready: Vec<u8>,
    output: W,
}

impl<W: Write> Stream<W> {
    pub fn new(job: Job, output: W) -> Stream<W> {
        let filter = (!crate::config::switched_off()).then(|| Filter::new(job.options));
        Stream { filter, ready: Vec::new(), output }
    }

    pub fn feed(&mut self, input: &[u8]) -> io::Result<()> {
        let Some(filter) = &mut self.filter else { return self.output.write_all(input) };
        if catch_unwind(AssertUnwindSafe(|| filter.feed(input, &mut self.ready))).is_err() {
            self.filter = None;
            self.ready.extend_from_slice(input);
        }
        self.write_ready()
    }

    pub fn idle(&mut self) -> io::Result<()> {
        if let Some(filter) = &mut self.filter {
            filter.idle(&mut self.ready, || None);
        }
        self.write_ready()
    }

    pub fn finish(mut self, failed: bool) -> io::Result<()> {
        if let Some(mut filter) = self.filter.take() {
            if failed {
                filter.note_failure();
            }
            filter.finish(&mut self.ready, || None);
        }
        self.write_ready()
    }

    fn write_ready(&mut self) -> io::Result<()> {
        let written = self.output.write_all(&self.ready);
        self.ready.clear();
        written
    }
}
