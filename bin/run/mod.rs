//! Running a command with its output filtered.

use std::io;
use std::os::fd::AsFd;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitCode};

use crate::job::{Job, Stream};
use crate::pump::{Pump, Step};
use crate::term::{self, Stdout};

/// Runs `command` once, filters both of its output streams to standard output, and returns its status.
pub fn wrap(mut command: Command, job: Job) -> ExitCode {
    let program = command.get_program().to_owned();
    let started = io::pipe().and_then(move |(reader, writer)| {
        Ok((command.stdout(writer.try_clone()?).stderr(writer).spawn()?, reader))
    });
    let (mut child, reader) = match started {
        Ok(started) => started,
        Err(error) => {
            term::warn(format_args!("{}: {error}", program.display()));
            return ExitCode::from(if error.kind() == io::ErrorKind::NotFound { 127 } else { 126 });
        }
    };
    let (mut pump, mut stream) = (Pump::new(reader.as_fd()), Stream::new(job, Stdout));
    while pump.step(&mut stream, None, None).is_ok_and(|step| step != Step::Ended) {}
    drop(reader);
    let status = child.wait().ok().and_then(|status| status.code().or(status.signal().map(|n| 128 + n)));
    if let Err(error) = term::unless_closed(stream.finish(status != Some(0))) {
        term::warn(error);
    }
    ExitCode::from(status.unwrap_or(2) as u8)
}
