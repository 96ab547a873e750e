//! Catching and sending signals. Other systems than Unix need neither, since their console
//! interrupts every process itself.

use std::process::Child;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use hyperconf_core::Problem;

/// How often children and signals are checked.
pub(super) const POLL: Duration = Duration::from_millis(10);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Signal {
    Interrupt = 1,
    Terminate,
    Kill,
}

const CAUGHT: [Signal; 2] = [Signal::Interrupt, Signal::Terminate];

/// Catches the signals that would end this process.
pub(super) struct Listener(Arc<AtomicUsize>);

impl Listener {
    pub fn new() -> Result<Self, Problem> {
        let last = Arc::new(AtomicUsize::new(0));
        #[cfg(unix)]
        for signal in CAUGHT {
            let number = native(signal).as_raw();
            let hook = signal_hook::flag::register_usize(number, last.clone(), signal as usize);
            if let Err(error) = hook {
                let message = format!("cannot listen for signals: {error}");
                return Err(Problem::new(
                    hyperconf_core::error::ProblemKind::Io,
                    message,
                ));
            }
        }
        Ok(Self(last))
    }

    /// The signal that has come since the last call.
    pub fn take(&self) -> Option<Signal> {
        let last = self.0.swap(0, Ordering::SeqCst);
        CAUGHT.into_iter().find(|&signal| signal as usize == last)
    }
}

#[cfg(unix)]
fn native(signal: Signal) -> rustix::process::Signal {
    match signal {
        Signal::Interrupt => rustix::process::Signal::INT,
        Signal::Terminate => rustix::process::Signal::TERM,
        Signal::Kill => rustix::process::Signal::KILL,
    }
}

#[cfg(unix)]
pub(super) fn send(child: &mut Child, signal: Signal, to_group: bool) {
    let id = rustix::process::Pid::from_child(child);
    // It fails only if the processes have all ended.
    let _ = match to_group {
        true => rustix::process::kill_process_group(id, native(signal)),
        false => rustix::process::kill_process(id, native(signal)),
    };
}

#[cfg(not(unix))]
pub(super) fn send(child: &mut Child, _signal: Signal, _to_group: bool) {
    let _ = child.kill();
}
