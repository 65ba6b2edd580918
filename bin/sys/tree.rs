//! A command and what it started: signalling them, and finding who holds a pipe.
//!
//! The command stays in squeeze's process group, so that job control and the terminal work as they
//! do without squeeze. That leaves no group of its own to signal.

use std::fs;
use std::os::fd::BorrowedFd;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use rustix::process::{Pid, Signal, getpgid, getpgrp, kill_process};

/// Sends `signal` to `root`, and to those of its descendants that have not left the group.
pub fn signal(root: Pid, signal: Signal) {
    let mut others = if cfg!(target_os = "linux") { from_proc() } else { from_ps() };
    let mut pending = vec![root];
    while let Some(process) = pending.pop() {
        let _ = kill_process(process, signal);
        let children = others.extract_if(.., |&mut (_, parent)| parent == process).map(|(child, _)| child);
        pending.extend(children.filter(|&child| getpgid(Some(child)) == Ok(getpgrp())));
    }
}

/// Whether some process has `pipe` as its standard output. Only Linux can tell.
pub fn is_standard_output_of_any(pipe: BorrowedFd) -> Option<bool> {
    let name = PathBuf::from(format!("pipe:[{}]", rustix::fs::fstat(pipe).ok()?.st_ino));
    let mut outputs =
        fs::read_dir("/proc").ok()?.flatten().flat_map(|entry| fs::read_link(entry.path().join("fd/1")));
    Some(outputs.any(|output| output == name))
}

/// Every process with its parent.
fn from_proc() -> Vec<(Pid, Pid)> {
    let processes = fs::read_dir("/proc").into_iter().flatten().flatten();
    let with_parent = |entry: fs::DirEntry| {
        let process = pid(entry.file_name().to_str()?)?;
        // "PID (NAME) STATE PARENT ...", where NAME may hold anything.
        let stat = fs::read(entry.path().join("stat")).ok()?;
        Some((process, pid(String::from_utf8_lossy(&stat).rsplit(')').next()?.split_whitespace().nth(1)?)?))
    };
    processes.filter_map(with_parent).collect()
}

fn from_ps() -> Vec<(Pid, Pid)> {
    let listing =
        Command::new("/bin/ps").args(["-A", "-o", "pid=", "-o", "ppid="]).stdin(Stdio::null()).output();
    let listing = listing.map(|output| output.stdout).unwrap_or_default();
    let with_parent = |line: &str| {
        let (process, parent) = line.trim().split_once(' ')?;
        Some((pid(process)?, pid(parent.trim())?))
    };
    String::from_utf8_lossy(&listing).lines().filter_map(with_parent).collect()
}

fn pid(text: &str) -> Option<Pid> {
    Pid::from_raw(text.parse().ok()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_listing_has_this_process_under_its_parent() {
        let own = (rustix::process::getpid(), rustix::process::getppid().unwrap());
        assert!(!cfg!(target_os = "linux") || from_proc().contains(&own));
        assert!(!fs::exists("/bin/ps").unwrap() || from_ps().contains(&own));
    }
}
