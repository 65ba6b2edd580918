//! Standing between a command and its reader, and changing nothing but the output.

mod progress;

use std::ffi::OsString;
use std::io::{self, PipeReader};
use std::process::{Child, Command, ExitCode, Stdio};
use std::time::{Duration, Instant};

use self::progress::Screen;
use crate::job::{Ending, Job, Stream};
use crate::pump::{Broken, Pump, Step};
use crate::sys::pipes::{self, Source};
use crate::sys::signals::{self, Caught, Signal, Signals};
use crate::sys::{process, term};

/// How long to go on reading after the command has ended, if something else still holds its pipe.
const LINGER: Duration = Duration::from_millis(100);

/// Runs a program with its output filtered or, with no job, becomes that program.
pub fn start(words: &[OsString], job: Option<Job>) -> ExitCode {
    status_of(words, job).into()
}

/// The same, for a caller that needs the number.
pub fn status_of(words: &[OsString], job: Option<Job>) -> u8 {
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]);
    match job {
        Some(job) => wrap(command, job),
        None => unfiltered(command),
    }
}

/// Runs `command` once, filters both of its output streams to standard output, and returns its status.
fn wrap(mut command: Command, job: Job) -> u8 {
    let started = Running::start(&mut command);
    // This closes our copies of the pipe's writing end.
    command.stdout(Stdio::inherit()).stderr(Stdio::inherit());
    // `exec` may yet succeed, as for a script with no `#!` line. If not, it names the cause.
    let Ok((mut running, pipe)) = started else { return unfiltered(command) };
    let mut stream = Stream::new(job, Screen::new());
    let mut pump = Pump::new(Source::of(&pipe));
    let followed = running.follow(&mut pump, &mut stream).and_then(|()| drain(&pipe, &mut pump, &mut stream));
    // If our output is gone, the command learns of it as it would have without squeeze.
    let still_open = (followed.is_ok() && !pump.has_ended()).then_some(pipe);
    let status = running.wait();
    let written = match followed {
        Ok(()) => stream.finish(Ending::Exited(status)),
        Err(Broken::Input(error)) => stream.finish(Ending::Interrupted).and(Err(error)),
        Err(Broken::Output(error)) => {
            stream.abandon();
            Err(error)
        }
    };
    still_open.into_iter().for_each(pipes::hand_over);
    let died_of = |signal: Signal| i32::from(status) == 128 + signal.as_raw();
    if running.interrupted && died_of(Signal::INT) {
        // A shell stops its loop or script only if its own child dies of the signal.
        let _ = signals::die_of(Signal::INT);
    }
    let reader_left = written.is_err() && died_of(Signal::PIPE);
    match term::unless_closed(written) {
        Ok(()) if reader_left => 0,
        Ok(()) => status,
        Err(error) => {
            term::warn(error);
            if status == 0 { 2 } else { status }
        }
    }
}

/// Becomes `command`. Returns only if it cannot be run.
fn unfiltered(mut command: Command) -> u8 {
    let error = process::replace_with(&mut command, None);
    let (status, cause) = match error.kind() {
        io::ErrorKind::NotFound => (127, "command not found".to_owned()),
        _ => (126, error.to_string()),
    };
    term::warn(format_args!("{}: {cause}", command.get_program().display()));
    status
}

struct Running {
    child: Child,
    signals: Signals,
    status: Option<u8>,
    /// The user typed Ctrl-C.
    interrupted: bool,
}

impl Running {
    fn start(command: &mut Command) -> io::Result<(Running, PipeReader)> {
        let signals = Signals::catch(&[Signal::CHILD, Signal::TERM])?;
        // One pipe for both streams keeps their order.
        let (reader, writer) = io::pipe()?;
        let child = command.stdout(writer.try_clone()?).stderr(writer).spawn()?;
        // Caught any earlier, these would no longer be ignored in a command under `nohup` or `&`.
        for signal in [Signal::HUP, Signal::INT, Signal::QUIT, Signal::USR1, Signal::USR2] {
            let _ = signals.also_catch(signal);
        }
        Ok((Running { child, signals, status: None, interrupted: false }, reader))
    }

    /// Pumps until the command ends.
    fn follow(&mut self, pump: &mut Pump, stream: &mut Stream<Screen>) -> Result<(), Broken> {
        while self.status.is_none() {
            match pump.step(stream, Some(self.signals.bell()), stream.output.due())? {
                Step::Fed(input) => stream.output.note_input(input),
                // Whoever asks the command to stop may not wait for long.
                Step::Rang if self.take_signals() && self.status.is_none() => {
                    stream.idle().map_err(Broken::Output)?
                }
                _ => {}
            }
            if stream.output.due().is_some_and(|due| due <= Instant::now()) {
                stream.output.draw(stream.lines_read()).map_err(Broken::Output)?;
            }
        }
        Ok(())
    }

    /// Passes signals on and notes the command's end. Returns whether it was asked to stop.
    fn take_signals(&mut self) -> bool {
        let mut stopping = false;
        for Caught { signal, typed } in self.signals.pending() {
            match signal {
                Signal::CHILD => continue,
                Signal::USR1 | Signal::USR2 => process::signal(&self.child, signal),
                // Many tools take a second Ctrl-C as the order to skip their clean-up.
                _ if typed => self.interrupted |= signal == Signal::INT,
                _ => process::signal_tree(&self.child, signal),
            }
            stopping = true;
        }
        self.status = self.child.try_wait().map_or(Some(2), |status| status.map(process::status_number));
        stopping
    }

    fn wait(&mut self) -> u8 {
        loop {
            if let Some(status) = self.status {
                return status;
            }
            self.signals.bell().wait(None);
            self.take_signals();
        }
    }
}

/// Reads all that the command wrote, however slow our reader is, and then what follows it closely.
fn drain(pipe: &PipeReader, pump: &mut Pump, stream: &mut Stream<Screen>) -> Result<(), Broken> {
    let mut owed = Source::of(pipe).unread();
    let deadline = Instant::now() + LINGER;
    while !pump.has_ended() {
        let is_last_try = owed == 0 && Instant::now() >= deadline;
        if let Step::Fed(input) = pump.step(stream, None, Some(deadline))? {
            owed = owed.saturating_sub(input.len() as u64);
        }
        if is_last_try {
            break;
        }
    }
    Ok(())
}
