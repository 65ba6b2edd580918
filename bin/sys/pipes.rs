//! Waiting for input, and reading it.

use std::io::{self, PipeReader};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;

use super::os;

/// An open file or pipe to read from.
#[derive(Clone, Copy)]
pub struct Source<'a>(BorrowedFd<'a>);

impl<'a> Source<'a> {
    pub fn of(file: &'a impl AsFd) -> Source<'a> {
        Source(file.as_fd())
    }

    pub fn standard_input() -> Source<'static> {
        Source(rustix::stdio::stdin())
    }

    /// How many bytes came, unless it has to be tried again.
    pub fn read(self, buffer: &mut [u8]) -> io::Result<Option<usize>> {
        match rustix::io::read(self.0, buffer) {
            Err(Errno::INTR | Errno::AGAIN) => Ok(None),
            read => Ok(Some(read?)),
        }
    }

    /// Waits until it can be read or a signal comes. Says whether that was in time.
    pub fn wait(self, patience: Option<Duration>) -> bool {
        let timeout = patience.and_then(|patience| Timespec::try_from(patience).ok());
        poll(&mut [PollFd::from_borrowed_fd(self.0, PollFlags::IN)], timeout.as_ref()) != Ok(0)
    }

    /// How many bytes are waiting to be read.
    pub fn unread(self) -> u64 {
        rustix::io::ioctl_fionread(self.0).unwrap_or_default()
    }

    /// Lets a pipe hold this much, where that is of use.
    pub fn widen(self, bytes: usize) {
        os::widen(self.0, bytes);
    }
}

/// Which of the `sources` can be read by `until`, or `None` if the reader of standard output has left.
pub fn wait(sources: [Option<Source>; 2], until: Option<Instant>) -> io::Result<Option<[bool; 2]>> {
    // Noise causes no write that could fail, so only `poll` can tell that the reader has left.
    let output = PollFd::from_borrowed_fd(rustix::stdio::stdout(), os::hang_up_events());
    let [first, second] = sources.map(|source| {
        source.map_or(output.clone(), |source| PollFd::from_borrowed_fd(source.0, PollFlags::IN))
    });
    let mut watched = [first, second, output];
    let timeout = until.and_then(|at| Timespec::try_from(at.saturating_duration_since(Instant::now())).ok());
    match poll(&mut watched, timeout.as_ref()) {
        Ok(_) | Err(Errno::INTR) => {}
        Err(error) => return Err(error.into()),
    }
    let [first, second, output] = watched.map(|watched| watched.revents());
    Ok((!output.intersects(PollFlags::ERR | PollFlags::HUP))
        .then_some([!first.is_empty(), !second.is_empty()]))
}

/// Leaves a `cat` on the pipe, which passes on what a child in the background writes later.
///
/// A reader waits for `cat` as it would have for that child. It would not have for one that kept only standard error.
pub fn hand_over(pipe: PipeReader) {
    let is_output = os::is_standard_output_of_any(pipe.as_fd()).unwrap_or(true);
    let _ = ["/bin/cat", "cat"].into_iter().find_map(|cat| {
        let output = if is_output { Stdio::inherit() } else { io::stderr().into() };
        let mut cat = Command::new(cat);
        cat.stdin(pipe.try_clone().ok()?).stdout(output).stderr(Stdio::null()).current_dir("/");
        cat.process_group(0).spawn().ok()
    });
}
