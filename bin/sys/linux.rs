//! What Linux does in its own way.

use std::ffi::c_int;
use std::fs::{self, File};
use std::os::fd::BorrowedFd;
use std::path::PathBuf;

use rustix::event::PollFlags;
use rustix::fs::FallocateFlags;
use rustix::process::Pid;

/// What `poll` has to ask of standard output, to learn that its reader has left.
pub fn hang_up_events() -> PollFlags {
    PollFlags::empty()
}

/// Whether a signal with this code came from the keyboard. What the kernel sends has a positive one.
pub fn is_from_terminal(code: c_int) -> bool {
    code > 0
}

/// Finds the children of any process.
pub fn children() -> impl Fn(Pid) -> Vec<Pid> {
    let with_parent = |entry: fs::DirEntry| {
        let pid = |text: &str| Pid::from_raw(text.parse().ok()?);
        let process = pid(entry.file_name().to_str()?)?;
        // "PID (NAME) STATE PARENT ...", where NAME may hold anything.
        let stat = fs::read(entry.path().join("stat")).ok()?;
        Some((process, pid(String::from_utf8_lossy(&stat).rsplit(')').next()?.split_whitespace().nth(1)?)?))
    };
    let all: Vec<_> = fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(with_parent).collect();
    move |process| all.iter().filter(|(_, parent)| *parent == process).map(|(child, _)| *child).collect()
}

/// Whether some process has the other end of `pipe` as its standard output, if that can be told.
pub fn is_standard_output_of_any(pipe: BorrowedFd) -> Option<bool> {
    let name = PathBuf::from(format!("pipe:[{}]", rustix::fs::fstat(pipe).ok()?.st_ino));
    let mut outputs =
        fs::read_dir("/proc").ok()?.flatten().flat_map(|entry| fs::read_link(entry.path().join("fd/1")));
    Some(outputs.any(|output| output == name))
}

/// A wider pipe lets a fast writer and its reader wake each other less often.
pub fn widen(pipe: BorrowedFd, bytes: usize) {
    let _ = rustix::pipe::fcntl_setpipe_size(pipe, bytes);
}

/// Writing into blocks that are already allocated takes a quarter less time.
pub fn allocate(file: &File, offset: u64, bytes: u64) {
    let _ = rustix::fs::fallocate(file, FallocateFlags::KEEP_SIZE, offset, bytes);
}
