//! Becoming a command, and signalling one with what it started.
//!
//! A command stays in squeeze's process group, so that job control and the terminal work as they
//! do without squeeze. That leaves no group of its own to signal.

use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Child, Command, ExitStatus};

use rustix::process::{Pid, Signal, getpgid, getpgrp, kill_process};

use super::os;

/// The shell that is always there.
pub const SHELL: &str = "/bin/sh";

/// Becomes `command`, under another `name` if one is given. Returns only if it cannot be run.
pub fn replace_with(command: &mut Command, name: Option<&Path>) -> io::Error {
    if let Some(name) = name {
        command.arg0(name);
    }
    command.exec()
}

/// The status as a shell gives it.
pub fn status_number(status: ExitStatus) -> u8 {
    status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or_default()) as u8
}

pub fn signal(child: &Child, signal: Signal) {
    let _ = kill_process(Pid::from_child(child), signal);
}

/// Sends `signal` to `child`, and to those of its descendants that have not left the group.
pub fn signal_tree(child: &Child, signal: Signal) {
    let children = os::children();
    let mut pending = vec![Pid::from_child(child)];
    while let Some(process) = pending.pop() {
        // Once it has died, its children have another parent.
        pending.extend(children(process).into_iter().filter(|&child| getpgid(Some(child)) == Ok(getpgrp())));
        let _ = kill_process(process, signal);
    }
}

#[cfg(test)]
mod tests {
    use rustix::process::{getpid, getppid};

    #[test]
    fn this_process_is_among_the_children_of_its_parent() {
        assert!(super::os::children()(getppid().unwrap()).contains(&getpid()));
    }
}
