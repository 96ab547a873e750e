//! Catching and sending signals. Only Unix needs this: elsewhere, the console
//! interrupts every process itself.

use std::process::Child;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use hyperconf_core::Problem;

/// How often children and signals are checked.
pub(super) const POLL: Duration = Duration::from_millis(10);

/// POSIX gives these signals the same numbers on every system.
#[derive(Clone, Copy)]
pub(super) enum Signal {
    Interrupt = 2,
    Kill = 9,
    Terminate = 15,
}

const CAUGHT: [Signal; 2] = [Signal::Interrupt, Signal::Terminate];

/// Catches the signals that would end this process.
pub(super) struct Listener(Arc<AtomicUsize>);

impl Listener {
    pub fn new() -> Result<Self, Problem> {
        let last = Arc::new(AtomicUsize::new(0));
        #[cfg(unix)]
        for signal in CAUGHT {
            let hook = signal_hook::flag::register_usize(signal as i32, last.clone(), signal as _);
            if let Err(error) = hook {
                let message = format!("cannot listen for signals: {error}");
                return Err(Problem::new(hyperconf_core::ProblemKind::Io, message));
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
pub(super) fn send(child: &mut Child, signal: Signal, to_group: bool) {
    use rustix::process::{self, Pid};

    if let Some(signal) = process::Signal::from_named_raw(signal as i32) {
        // It fails only if the processes have all ended.
        let _ = match to_group {
            true => process::kill_process_group(Pid::from_child(child), signal),
            false => process::kill_process(Pid::from_child(child), signal),
        };
    }
}

#[cfg(not(unix))]
pub(super) fn send(child: &mut Child, _signal: Signal, _to_group: bool) {
    let _ = child.kill();
}
