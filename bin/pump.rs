//! Moves bytes from a file or pipe into a stream, and tells the stream when they pause.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use crate::job::Stream;
use crate::sys::pipes::{self, Source};

/// Small enough to stay in the cache between the read and the filter.
const BUFFER_BYTES: usize = 128 * 1024;
const IDLE_AFTER: Duration = Duration::from_millis(500);

/// Which side of the pump failed.
pub enum Broken {
    Input(io::Error),
    Output(io::Error),
}

/// Why a step of the pump returned.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Step<'a> {
    /// These bytes went into the stream.
    Fed(&'a [u8]),
    /// The bell can be read.
    Rang,
    /// No input came in time.
    Waited,
    /// The input is at its end. Further steps only wait for the bell.
    Ended,
}

/// A pump for a stream that writes to standard output.
pub struct Pump<'a> {
    input: Option<Source<'a>>,
    buffer: Vec<u8>,
    /// When the stream is to hear of a pause, unless it has heard of this one.
    idle_at: Option<Instant>,
    /// When an error, or content, that the filter holds has waited long enough.
    overdue_at: Option<Instant>,
    widened: bool,
}

impl<'a> Pump<'a> {
    pub fn new(input: Source<'a>) -> Pump<'a> {
        Pump {
            input: Some(input),
            buffer: vec![0; BUFFER_BYTES],
            idle_at: None,
            overdue_at: None,
            widened: false,
        }
    }

    pub fn has_ended(&self) -> bool {
        self.input.is_none()
    }

    /// Feeds one read to `stream`. Waits for it until `bell` can be read, or until `deadline`.
    pub fn step(
        &mut self,
        stream: &mut Stream<impl Write>,
        bell: Option<Source>,
        deadline: Option<Instant>,
    ) -> Result<Step<'_>, Broken> {
        if stream.milestone_due().is_some_and(|due| due <= Instant::now()) {
            stream.pass_milestone().map_err(Broken::Output)?;
        }
        let until = [self.idle_at, deadline, stream.milestone_due()].into_iter().flatten().min();
        let ready = pipes::wait([self.input, bell], until).map_err(Broken::Input)?;
        let [readable, rang] = ready.ok_or_else(|| Broken::Output(io::ErrorKind::BrokenPipe.into()))?;
        if rang {
            return Ok(Step::Rang);
        }
        let Some(input) = self.input.filter(|_| readable) else {
            if self.idle_at.take_if(|at| *at <= Instant::now()).is_some() {
                stream.idle().map_err(Broken::Output)?;
            }
            return Ok(Step::Waited);
        };
        match input.read(&mut self.buffer).map_err(Broken::Input)? {
            Some(0) => {
                self.input = None;
                Ok(Step::Ended)
            }
            Some(length) => {
                if length >= BUFFER_BYTES / 2 && !std::mem::replace(&mut self.widened, true) {
                    input.widen(2 * BUFFER_BYTES);
                }
                stream.feed(&self.buffer[..length]).map_err(Broken::Output)?;
                self.note_input(stream).map_err(Broken::Output)?;
                Ok(Step::Fed(&self.buffer[..length]))
            }
            None => Ok(Step::Waited),
        }
    }

    /// Input that trickles never pauses, so text that has waited as long as a pause counts as one.
    fn note_input(&mut self, stream: &mut Stream<impl Write>) -> io::Result<()> {
        let now = Instant::now();
        self.overdue_at = stream.wants_idle().then(|| self.overdue_at.unwrap_or(now + IDLE_AFTER));
        if self.overdue_at.take_if(|due| *due <= now).is_some() {
            stream.idle()?;
        }
        self.idle_at = Some(self.overdue_at.unwrap_or(now + IDLE_AFTER));
        Ok(())
    }
}
