//! Signals as something that `poll` can wait for.

use std::io::{self, PipeReader, PipeWriter, Read};
use std::sync::{Arc, Once};
use std::{mem, ptr};

pub use rustix::process::Signal;
use signal_hook::iterator::backend::SignalDelivery;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;

use super::os;
use super::pipes::Source;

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
    pub fn bell(&self) -> Source<'_> {
        Source::of(self.delivery.get_read())
    }

    pub fn pending(&mut self) -> impl Iterator<Item = Caught> + use<> {
        let _ = self.delivery.get_read_mut().read(&mut [0; 256]);
        self.delivery.pending().filter_map(|info| {
            let signal = Signal::from_named_raw(info.si_signo)?;
            Some(Caught {
                signal,
                typed: matches!(signal, Signal::INT | Signal::QUIT) && os::is_from_terminal(info.si_code),
            })
        })
    }
}

/// Whether the parent set `signal` to be ignored, as `nohup` does.
pub fn is_ignored(signal: Signal) -> bool {
    // SAFETY: zeros are a valid `sigaction`, and with no new action the call only writes the present one to it.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        libc::sigaction(signal.as_raw(), ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}

/// Ends this process as `signal` would have, had it not been caught.
pub fn die_of(signal: Signal) -> io::Result<()> {
    signal_hook::low_level::emulate_default_handler(signal.as_raw())
}

/// Makes a write past `ulimit -f` an error like any other, instead of the end of the process.
pub fn survive_size_limit() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| drop(signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::default())));
}
