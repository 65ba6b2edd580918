//! What macOS does in its own way. It has no `/proc`, and a sandbox refuses to start `ps`.

use std::ffi::c_int;
use std::fs::File;
use std::os::fd::{AsRawFd, BorrowedFd};
use std::sync::LazyLock;

use libproc::file_info::{PIDFDInfo, PIDFDInfoFlavor, pidfdinfo};
use libproc::processes::{ProcFilter, pids_by_type};
use rustix::event::PollFlags;
use rustix::process::{Pid, getpgrp, getpid};

/// `struct pipe_fdinfo` of `<sys/proc_info.h>`.
#[derive(Default)]
#[repr(C)]
struct PipeEnd {
    file_and_stat: [u64; 20],
    handle: u64,
    peer_handle: u64,
    status_and_padding: u64,
}

impl PIDFDInfo for PipeEnd {
    fn flavor() -> PIDFDInfoFlavor {
        PIDFDInfoFlavor::PipeInfo
    }
}

fn pipe_end(process: i32, descriptor: i32) -> Option<PipeEnd> {
    pidfdinfo(process, descriptor).ok()
}

/// What `poll` has to ask of standard output, to learn that its reader has left.
///
/// It reports a hang-up only if asked, and then waits for something to read, which a file always has.
pub fn hang_up_events() -> PollFlags {
    static IS_PIPE: LazyLock<bool> = LazyLock::new(|| pipe_end(getpid().as_raw_pid(), 1).is_some());
    if *IS_PIPE { PollFlags::HUP } else { PollFlags::empty() }
}

/// Whether a signal came from the keyboard. Its code does not tell, so being in the foreground has to do.
pub fn is_from_terminal(_code: c_int) -> bool {
    File::open("/dev/tty").ok().and_then(|tty| rustix::termios::tcgetpgrp(tty).ok()) == Some(getpgrp())
}

/// Finds the children of any process.
pub fn children() -> impl Fn(Pid) -> Vec<Pid> {
    |parent| {
        let found = pids_by_type(ProcFilter::ByParentProcess { ppid: parent.as_raw_pid() as u32 });
        found.into_iter().flatten().filter_map(|child| Pid::from_raw(child as i32)).collect()
    }
}

/// Whether some process has the other end of `pipe` as its standard output, if that can be told.
pub fn is_standard_output_of_any(pipe: BorrowedFd) -> Option<bool> {
    let other_end = pipe_end(getpid().as_raw_pid(), pipe.as_raw_fd())?.peer_handle;
    let processes = pids_by_type(ProcFilter::All).ok()?;
    Some(
        processes
            .into_iter()
            .filter_map(|process| pipe_end(process as i32, 1))
            .any(|end| end.handle == other_end),
    )
}

/// A pipe grows by itself.
pub fn widen(_pipe: BorrowedFd, _bytes: usize) {}

/// No gain is known here.
pub fn allocate(_file: &File, _offset: u64, _bytes: u64) {}
