//! One input on its way through a filter, into the store and the statistics.

use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::time::Instant;

use squeeze::{ClientLimits, Filter, Options, Report};

use crate::formats::{Format, Renderer};
use crate::milestones::Milestones;
use crate::runner::Relay;
use crate::store::{Origin, Recorder, stats};

/// An input under this many tokens always passes whole, and is not worth a line of statistics.
const TRIVIAL_TOKENS: u64 = 250;

/// What to do with one input.
#[derive(Clone)]
pub struct Job {
    /// How to filter. Statistics take the reader's limits from `options.client`.
    pub options: Options,
    pub format: Format,
    /// Whether the text passes whole, and only the format applies.
    pub is_exempt: bool,
    /// The file that is read, if one was named.
    pub file: Option<PathBuf>,
    pub origin: Origin,
    /// Whether to store anything: a copy for recall, and statistics.
    pub save: bool,
    /// Whether to keep the copy even if nothing is cut, as the next run's baseline.
    pub keeps_copy: bool,
    /// Whether an agent waits for the output, and may stop the command before its end.
    pub has_time_limit: bool,
    /// All that the client shows of an output that passes its limit, if it does not cut at the limit.
    pub preview: Option<ClientLimits>,
    /// The highest status that the reader takes for a success.
    pub last_success: u8,
    /// Outputs for the baseline. They are parsed when the stream starts, by which time the command is running.
    pub received: Vec<Vec<u8>>,
}

impl Job {
    /// A job that is saved, for a program that is not known.
    pub fn new(options: Options) -> Job {
        Job {
            options,
            format: Format::Text,
            is_exempt: false,
            file: None,
            origin: Origin::default(),
            save: true,
            keeps_copy: false,
            has_time_limit: false,
            preview: None,
            last_success: 0,
            received: Vec::new(),
        }
    }

    /// The same job, for a command that this kind of client ran.
    pub fn under(mut self, client: &'static str) -> Job {
        self.origin.client = Some(client);
        self
    }

    /// Filters a text that is already in memory.
    pub fn filter_text(self, text: &[u8], ending: Ending) -> io::Result<Vec<u8>> {
        let mut filtered = Vec::new();
        let mut stream = Stream::new(self, &mut filtered);
        stream.feed(text)?;
        stream.finish(ending)?;
        Ok(filtered)
    }
}

/// How an input came to its end.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Normal,
    /// The command behind it ended with this status.
    Exited(u8),
    /// It was not read to its end.
    Interrupted,
}

/// A job under way. Every error is one of writing to `W`.
pub struct Stream<W> {
    pub output: W,
    /// `None` when input passes through raw.
    filter: Option<Filter>,
    ready: Vec<u8>,
    copy: Recorder,
    milestones: Option<Milestones>,
    relay: Option<Relay>,
    renderer: Option<Renderer>,
    has_text: bool,
    program: Option<String>,
    client: Option<ClientLimits>,
    preview: Option<ClientLimits>,
    save: bool,
    keeps_copy: bool,
    last_success: u8,
}

impl<W: Write> Stream<W> {
    pub fn new(job: Job, output: W) -> Stream<W> {
        let Job { mut options, format, origin, save, keeps_copy, preview, last_success, received, .. } = job;
        guarded(|| received.iter().for_each(|output| options.baseline.get_or_insert_default().add(output)));
        let client = options.client;
        let is_on = !crate::config::switched_off() && !job.is_exempt && format.has_text();
        let milestones = (is_on && job.has_time_limit && !options.explain).then(Milestones::new);
        // An agent in a CI job reads the output itself.
        let relay = match format {
            Format::Github => Some(Relay::guarding()),
            _ => (is_on && client.is_none()).then(Relay::in_this_job).flatten(),
        };
        let renderer = Renderer::new(format, &options, job.file);
        let filter = is_on.then(|| Filter::new(options));
        Stream {
            output,
            filter,
            ready: Vec::new(),
            milestones,
            relay,
            renderer,
            has_text: format.has_text(),
            program: origin.program.clone(),
            copy: Recorder::of(origin, save),
            client,
            preview,
            save,
            keeps_copy,
            last_success,
        }
    }

    pub fn feed(&mut self, mut input: &[u8]) -> io::Result<()> {
        self.renderer.iter_mut().for_each(|renderer| renderer.feed(input, &mut self.ready));
        if let Some(renderer) = self.renderer.as_ref().filter(|_| !self.has_text) {
            self.copy.push(input);
            self.copy.note_lines(|| renderer.lines());
            return self.write_ready();
        }
        while let Some(length) = self.relay.as_mut().and_then(|relay| relay.read(input)) {
            self.feed_filter(&input[..length])?;
            // Text that may yet pass whole has to go first, to keep its order.
            self.catch_up(self.report().is_some_and(|report| !report.cut))?;
            input = &input[length..];
        }
        self.feed_filter(input)
    }

    fn feed_filter(&mut self, input: &[u8]) -> io::Result<()> {
        let Some(filter) = &mut self.filter else {
            self.ready.extend_from_slice(input);
            return self.write_ready();
        };
        self.milestones.iter_mut().for_each(|milestones| milestones.note_input(input));
        self.copy.push(input);
        match guarded(|| filter.feed(input, &mut self.ready)) {
            Some(()) if self.copy.is_unsaved() && filter.report().cut => self.copy.save(),
            Some(()) => {}
            None => self.give_up(input),
        }
        if let Some(filter) = &self.filter {
            self.copy.note_lines(|| filter.report().lines_in);
        }
        self.write_ready()
    }

    /// Shows what a waiting reader needs.
    pub fn idle(&mut self) -> io::Result<()> {
        if let Some(renderer) = self.renderer.as_mut().filter(|_| !self.has_text) {
            renderer.idle(&mut self.ready);
        }
        self.catch_up(true)
    }

    fn catch_up(&mut self, is_pause: bool) -> io::Result<()> {
        if let Some(filter) = self.filter.as_mut().filter(|_| is_pause)
            && guarded(|| filter.idle(&mut self.ready, || self.copy.recall())).is_none()
        {
            self.give_up(b"");
        }
        self.write_ready()?;
        self.relay.iter_mut().for_each(|relay| relay.flush(&mut self.ready));
        self.output.write_all(&std::mem::take(&mut self.ready))
    }

    /// When [`Stream::pass_milestone`] has something to say.
    pub fn milestone_due(&self) -> Option<Instant> {
        self.milestones.as_ref()?.due()
    }

    /// Says how far the input has come, and names its copy if that has not been done.
    pub fn pass_milestone(&mut self) -> io::Result<()> {
        let (Some(milestones), Some(filter)) = (&mut self.milestones, &mut self.filter) else {
            self.milestones = None;
            return Ok(());
        };
        let Some(mut note) = milestones.take(filter.report().lines_in, Instant::now()) else { return Ok(()) };
        if let Some(recall) = self.copy.recall().filter(|_| !milestones.has_named_copy) {
            note += &format!("[... to see all so far: squeeze show {}]\n", recall.id);
        }
        filter.add_note(note.as_bytes(), &mut self.ready);
        self.write_ready()
    }

    pub fn wants_idle(&self) -> bool {
        self.filter.as_ref().is_some_and(Filter::wants_idle)
    }

    pub fn lines_read(&self) -> u64 {
        let unfiltered = || self.renderer.as_ref().map_or(0, Renderer::lines);
        self.report().map_or_else(unfiltered, |report| report.lines_in)
    }

    /// The figures so far, unless input passes through raw.
    pub fn report(&self) -> Option<Report> {
        self.filter.as_ref().map(Filter::report)
    }

    pub fn finish(mut self, ending: Ending) -> io::Result<()> {
        let Some(mut filter) = self.filter.take() else { return self.finish_unfiltered(ending) };
        let has_failed = matches!(ending, Ending::Exited(status) if status > self.last_success);
        let report = guarded(|| {
            if has_failed {
                filter.note_failure();
            }
            filter.finish(&mut self.ready, || self.copy.recall())
        });
        match &report {
            Some(report) => {
                self.copy.note_lines(|| report.lines_in);
                if has_failed {
                    self.name_copy_if_too_long(report);
                }
            }
            None => self.give_up(b""),
        }
        let written = self.write_rest(ending, report.as_ref().is_some_and(|report| report.cut));
        if self.keeps_copy {
            self.copy.recall();
        }
        if let Ending::Exited(status) = ending {
            self.copy.note_status(status);
        }
        let id =
            self.copy.close(report.as_ref().is_some_and(|report| report.cut), ending != Ending::Interrupted);
        // A reader that has left would not have seen the input either, so nothing was saved for it.
        written?;
        if let Some(report) =
            report.filter(|report| self.save && (report.cut || report.tokens_in >= TRIVIAL_TOKENS))
        {
            let limit = self.client.map(|client| {
                let bytes = |limits: ClientLimits| {
                    if has_failed { limits.failure_bytes } else { limits.success_bytes }
                };
                stats::Limit { bytes: bytes(client), bytes_of_longer: bytes(self.preview.unwrap_or(client)) }
            });
            stats::log_run(id, self.program, &report, limit);
        }
        Ok(())
    }

    fn finish_unfiltered(mut self, ending: Ending) -> io::Result<()> {
        // Data leaves out all of the text, so its copy stays.
        let is_cut = !self.has_text && self.lines_read() > 0;
        let written = self.write_rest(ending, is_cut);
        if is_cut {
            if let Ending::Exited(status) = ending {
                self.copy.note_status(status);
            }
            self.copy.close(true, ending != Ending::Interrupted);
        }
        written
    }

    /// What went out before the command failed may be more than its client shows of a failure.
    fn name_copy_if_too_long(&mut self, report: &Report) {
        let is_too_long = self.client.is_some_and(|client| report.bytes_out > client.failure_bytes as u64);
        if is_too_long
            && !report.cut
            && let Some(recall) = self.copy.recall()
        {
            self.ready.extend(format!("\n[... to see all: squeeze show {}]\n", recall.id).bytes());
        }
    }

    /// Ends a job whose output is gone.
    pub fn abandon(self) {
        let cut = self.report().is_some_and(|report| report.cut);
        self.copy.close(cut, false);
    }

    /// After a panic on `latest`, gets out whatever the filter may have held. The rest then passes raw.
    fn give_up(&mut self, latest: &[u8]) {
        let filter = self.filter.take();
        let (what, raw) = match self.copy.replay() {
            Some(all) => ("all input follows unfiltered", all),
            None => {
                guarded(|| filter.map(|filter| filter.finish(&mut self.ready, || self.copy.recall())));
                ("lines before this may be missing, and the rest follows unfiltered", latest.to_vec())
            }
        };
        self.ready.extend_from_slice(format!("\n[... squeeze failed; {what}]\n").as_bytes());
        self.ready.extend_from_slice(&raw);
    }

    fn write_rest(&mut self, ending: Ending, is_cut: bool) -> io::Result<()> {
        if let Some(mut relay) = self.relay.take() {
            relay.finish(&std::mem::take(&mut self.ready), &mut self.ready);
        }
        if let Some(renderer) = self.renderer.take() {
            renderer.finish(ending, is_cut.then(|| self.copy.recall()).flatten(), &mut self.ready);
        }
        self.write_ready()
    }

    fn write_ready(&mut self) -> io::Result<()> {
        if let Some(relay) = &mut self.relay {
            relay.write(&std::mem::take(&mut self.ready), &mut self.ready);
        }
        self.milestones.iter_mut().for_each(|milestones| milestones.note_output(&self.ready));
        let written = self.output.write_all(&self.ready);
        self.ready.clear();
        written
    }
}

impl<W: Write> Write for Stream<W> {
    fn write(&mut self, input: &[u8]) -> io::Result<usize> {
        self.feed(input).map(|()| input.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.output.flush()
    }
}

/// A fault in the filter must not cost the user the output of a long command.
pub fn guarded<T>(work: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after_a_panic(before: &str) -> String {
        let mut output = Vec::new();
        let mut stream = Stream::new(Job { save: false, ..Job::new(Options::default()) }, &mut output);
        stream.feed(before.as_bytes()).unwrap();
        stream.copy.push(b"latest\n");
        stream.give_up(b"latest\n");
        stream.write_ready().unwrap();
        stream.feed(b"rest\n").unwrap();
        stream.finish(Ending::Normal).unwrap();
        String::from_utf8(output).unwrap()
    }

    #[test]
    fn a_panic_is_caught() {
        assert_eq!(guarded(|| panic!("a fault in the filter")), None::<()>);
    }

    #[test]
    fn after_a_panic_all_input_comes_out_raw() {
        assert!(after_a_panic("held\n").ends_with("all input follows unfiltered]\nheld\nlatest\nrest\n"));
    }

    #[test]
    fn without_a_copy_the_filter_gives_up_what_it_held() {
        let output = after_a_panic(&("   Compiling a v1.0.0\n".repeat(5000) + "error: held\n"));
        assert!(output.contains("error: held\n"));
        assert!(output.ends_with("the rest follows unfiltered]\nlatest\nrest\n"));
    }
}
