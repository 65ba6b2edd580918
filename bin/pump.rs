//! Moves bytes from a file or pipe into a stream, and tells the stream when they pause.

use std::io::{self, Write};
use std::os::fd::BorrowedFd;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;

use crate::job::Stream;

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
pub enum Step {
    /// This many bytes went into the stream.
    Fed(usize),
    /// No input came in time, or the bell rang.
    Waited,
    /// The input is at its end.
    Ended,
}

pub struct Pump<'a> {
    input: BorrowedFd<'a>,
    buffer: Vec<u8>,
    /// When the stream is to hear of a pause, unless it has heard of this one.
    idle_at: Option<Instant>,
}

impl<'a> Pump<'a> {
    pub fn new(input: BorrowedFd<'a>) -> Pump<'a> {
        Pump { input, buffer: vec![0; BUFFER_BYTES], idle_at: None }
    }

    /// Feeds one read to `stream`. Waits for it until `bell` can be read, and for at most `patience`.
    pub fn step(
        &mut self,
        stream: &mut Stream<impl Write>,
        bell: Option<BorrowedFd>,
        patience: Option<Duration>,
    ) -> Result<Step, Broken> {
        let until_idle = self.idle_at.map(|at| at.saturating_duration_since(Instant::now()));
        if !self.wait(bell, until_idle.into_iter().chain(patience).min())? {
            if self.idle_at.take_if(|at| *at <= Instant::now()).is_some() {
                stream.idle().map_err(Broken::Output)?;
            }
            return Ok(Step::Waited);
        }
        match rustix::io::read(self.input, &mut self.buffer[..]) {
            Ok(0) => Ok(Step::Ended),
            Ok(length) => {
                stream.feed(&self.buffer[..length]).map_err(Broken::Output)?;
                self.idle_at = Some(Instant::now() + IDLE_AFTER);
                Ok(Step::Fed(length))
            }
            Err(Errno::INTR | Errno::AGAIN) => Ok(Step::Waited),
            Err(error) => Err(Broken::Input(error.into())),
        }
    }

    /// Whether the input can be read.
    fn wait(&self, bell: Option<BorrowedFd>, timeout: Option<Duration>) -> Result<bool, Broken> {
        let mut watched =
            [self.input, bell.unwrap_or(self.input)].map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN));
        let timeout = timeout.and_then(|timeout| Timespec::try_from(timeout).ok());
        match poll(&mut watched, timeout.as_ref()) {
            Ok(_) | Err(Errno::INTR) => Ok(!watched[0].revents().is_empty()),
            Err(error) => Err(Broken::Input(error.into())),
        }
    }
}
