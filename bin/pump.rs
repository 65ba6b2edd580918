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
    input: Option<BorrowedFd<'a>>,
    buffer: Vec<u8>,
    /// When the stream is to hear of a pause, unless it has heard of this one.
    idle_at: Option<Instant>,
    /// When an error, or content, that the filter holds has waited long enough.
    overdue_at: Option<Instant>,
    widened: bool,
}

impl<'a> Pump<'a> {
    pub fn new(input: BorrowedFd<'a>) -> Pump<'a> {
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
        bell: Option<BorrowedFd>,
        deadline: Option<Instant>,
    ) -> Result<Step<'_>, Broken> {
        let (readable, rang) = wait(self.input, bell, self.idle_at.into_iter().chain(deadline).min())?;
        if rang {
            return Ok(Step::Rang);
        }
        let Some(input) = self.input.filter(|_| readable) else {
            if self.idle_at.take_if(|at| *at <= Instant::now()).is_some() {
                stream.idle().map_err(Broken::Output)?;
            }
            return Ok(Step::Waited);
        };
        match rustix::io::read(input, &mut self.buffer[..]) {
            Ok(0) => {
                self.input = None;
                Ok(Step::Ended)
            }
            Ok(length) => {
                if length >= BUFFER_BYTES / 2 && !std::mem::replace(&mut self.widened, true) {
                    widen(input);
                }
                stream.feed(&self.buffer[..length]).map_err(Broken::Output)?;
                self.note_input(stream).map_err(Broken::Output)?;
                Ok(Step::Fed(&self.buffer[..length]))
            }
            Err(Errno::INTR | Errno::AGAIN) => Ok(Step::Waited),
            Err(error) => Err(Broken::Input(error.into())),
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

/// Whether `input` and `bell` can be read.
fn wait(
    input: Option<BorrowedFd>,
    bell: Option<BorrowedFd>,
    until: Option<Instant>,
) -> Result<(bool, bool), Broken> {
    // Noise causes no write that could fail, so only `poll` can tell that the reader has left.
    let output = PollFd::from_borrowed_fd(rustix::stdio::stdout(), PollFlags::empty());
    let watch = |fd: Option<_>| fd.map_or(output.clone(), |fd| PollFd::from_borrowed_fd(fd, PollFlags::IN));
    let mut watched = [watch(input), watch(bell), output.clone()];
    let timeout = until.and_then(|at| Timespec::try_from(at.saturating_duration_since(Instant::now())).ok());
    match poll(&mut watched, timeout.as_ref()) {
        Ok(_) | Err(Errno::INTR) => {}
        Err(error) => return Err(Broken::Input(error.into())),
    }
    match watched.map(|fd| fd.revents()) {
        [.., output] if output.intersects(PollFlags::ERR | PollFlags::HUP) => {
            Err(Broken::Output(io::ErrorKind::BrokenPipe.into()))
        }
        [input, bell, _] => Ok((!input.is_empty(), !bell.is_empty())),
    }
}

/// A wider pipe lets a fast writer and the filter wake each other less often.
fn widen(_pipe: BorrowedFd) {
    #[cfg(target_os = "linux")]
    let _ = rustix::pipe::fcntl_setpipe_size(_pipe, 2 * BUFFER_BYTES);
}
