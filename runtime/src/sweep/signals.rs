//! Catching and sending signals. Only Unix needs this: elsewhere, the console
//! interrupts every process itself.

use std::process::Child;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use hyperconf_core::Problem;

/// How often children and signals are checked.
pub(super) const POLL: Duration = Duration::from_millis(10);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Signal {
    /// `USR1`, with which a scheduler warns of the time limit.
    Warning,
    Interrupt,
    Terminate,
    Kill,
}

/// Catches the signals that would end this process.
pub(super) struct Listener([(Signal, Arc<AtomicBool>); 3]);

impl Listener {
    pub fn new() -> Result<Self, Problem> {
        let flags =
            [Signal::Warning, Signal::Interrupt, Signal::Terminate].map(|it| (it, Arc::default()));
        #[cfg(unix)]
        for (signal, flag) in &flags {
            signal_hook::flag::register(signal.native().as_raw(), Arc::clone(flag))
                .map_err(crate::run::stop::cannot_listen)?;
        }
        Ok(Self(flags))
    }

    /// A signal that has come since it was last taken.
    pub fn take(&self) -> Option<Signal> {
        let (signal, _) = self
            .0
            .iter()
            .find(|(_, flag)| flag.swap(false, Ordering::SeqCst))?;
        Some(*signal)
    }
}

#[cfg(unix)]
impl Signal {
    fn native(self) -> rustix::process::Signal {
        use rustix::process::Signal;

        match self {
            Self::Warning => Signal::USR1,
            Self::Interrupt => Signal::INT,
            Self::Terminate => Signal::TERM,
            Self::Kill => Signal::KILL,
        }
    }

    /// `Kill` goes to the whole process group that `child` leads, since it cannot be passed on.
    pub fn send(self, child: &mut Child) {
        use rustix::process::{self, Pid};

        // It fails only if the processes have all ended.
        let _ = match self {
            Self::Kill => process::kill_process_group(Pid::from_child(child), self.native()),
            _ => process::kill_process(Pid::from_child(child), self.native()),
        };
    }

    /// Passes on a signal that `listener` has caught. As from a terminal, an interrupt goes to
    /// the whole process group, if this process leads it.
    pub fn forward(self, child: &mut Child, listener: &Listener) {
        use rustix::process;

        if self != Self::Interrupt || process::getpgrp() != process::getpid() {
            return self.send(child);
        }
        let _ = process::kill_current_process_group(self.native());
        // It comes back to this process too.
        std::thread::sleep(POLL);
        listener
            .0
            .iter()
            .filter(|it| it.0 == self)
            .for_each(|it| it.1.store(false, Ordering::SeqCst));
    }
}

#[cfg(not(unix))]
impl Signal {
    pub fn send(self, child: &mut Child) {
        let _ = child.kill();
    }

    pub fn forward(self, child: &mut Child, _listener: &Listener) {
        self.send(child);
    }
}
