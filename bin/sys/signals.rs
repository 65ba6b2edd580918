//! Signals as something that `poll` can wait for.

use std::ffi::c_int;
use std::fs;
use std::io::{self, PipeReader, PipeWriter, Read};
use std::os::fd::{AsFd, BorrowedFd};

use rustix::process::Signal;
use signal_hook::iterator::backend::SignalDelivery;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;

/// The signals that are caught instead of ending the process.
pub struct Signals {
    delivery: SignalDelivery<PipeReader, WithRawSiginfo>,
    ringer: PipeWriter,
}

/// A signal that has arrived.
pub struct Caught {
    pub signal: Signal,
    /// It came from the keyboard, so every process of the job got it.
    pub typed: bool,
}

impl Signals {
    pub fn catch(signals: &[Signal]) -> io::Result<Signals> {
        let (bell, ringer) = io::pipe()?;
        rustix::io::ioctl_fionbio(&bell, true)?;
        let delivery = SignalDelivery::with_pipe(bell, ringer.try_clone()?, WithRawSiginfo, [0; 0])?;
        let caught = Signals { delivery, ringer };
        signals.iter().try_for_each(|&signal| caught.also_catch(signal))?;
        Ok(caught)
    }

    pub fn also_catch(&self, signal: Signal) -> io::Result<()> {
        self.delivery.handle().add_signal(signal.as_raw())?;
        // The delivery rings with `send`, which Codex's sandbox forbids. This rings with `write`.
        signal_hook::low_level::pipe::register(signal.as_raw(), self.ringer.try_clone()?).map(drop)
    }

    /// Can be read while a signal is pending.
    pub fn bell(&self) -> BorrowedFd<'_> {
        self.delivery.get_read().as_fd()
    }

    pub fn pending(&mut self) -> impl Iterator<Item = Caught> + use<> {
        let _ = self.delivery.get_read_mut().read(&mut [0; 256]);
        self.delivery.pending().filter_map(|info| {
            let signal = Signal::from_named_raw(info.si_signo)?;
            Some(Caught {
                signal,
                typed: matches!(signal, Signal::INT | Signal::QUIT) && from_terminal(info.si_code),
            })
        })
    }
}

/// Linux gives a positive code to what the kernel sent. Elsewhere, being in the foreground has to do.
fn from_terminal(code: c_int) -> bool {
    if cfg!(target_os = "linux") {
        return code > 0;
    }
    let foreground = fs::File::open("/dev/tty").ok().and_then(|tty| rustix::termios::tcgetpgrp(tty).ok());
    foreground == Some(rustix::process::getpgrp())
}

/// Whether the parent set `signal` to be ignored, as `nohup` does. Only Linux tells.
pub fn is_ignored(signal: Signal) -> bool {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask =
        status.lines().find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    mask.is_some_and(|mask| mask >> (signal.as_raw() - 1) & 1 == 1)
}
