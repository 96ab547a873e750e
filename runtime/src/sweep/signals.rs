//! Signals, process groups and locks. Without Unix there are none: the console interrupts every process itself.

use std::fs::File;
use std::process::{Child, Command};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use hyperconf_core::error::Problem;

/// How often children and signals are looked at.
pub(super) const POLL: Duration = Duration::from_millis(10);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Signal {
    Interrupt = 1,
    Terminate,
    Kill,
}

/// Catches the signals that would end this process.
pub(super) struct Listener(Arc<AtomicUsize>);

impl Listener {
    pub fn new() -> Result<Self, Problem> {
        let last = Arc::new(AtomicUsize::new(0));
        #[cfg(unix)]
        for (number, signal) in [
            (signal_hook::consts::SIGINT, Signal::Interrupt),
            (signal_hook::consts::SIGTERM, Signal::Terminate),
        ] {
            signal_hook::flag::register_usize(number, Arc::clone(&last), signal as usize).map_err(
                |error| {
                    Problem::new(
                        crate::ProblemKind::Io,
                        format!("cannot listen for signals: {error}"),
                    )
                },
            )?;
        }
        Ok(Self(last))
    }

    /// The signal that has come since the last call.
    pub fn take(&self) -> Option<Signal> {
        let last = self.0.swap(0, Ordering::SeqCst);
        [Signal::Interrupt, Signal::Terminate]
            .into_iter()
            .find(|&signal| signal as usize == last)
    }
}

#[cfg(unix)]
mod system {
    use std::os::unix::process::CommandExt;

    use rustix::process::{self, Pid};

    use super::{Child, Command, File, Signal};

    /// Keeps Ctrl-C from reaching the child but through us, so that it gets just one.
    pub fn in_own_group(command: &mut Command) -> &mut Command {
        command.process_group(0)
    }

    pub fn send(child: &mut Child, signal: Signal, to_group: bool) {
        let signal = match signal {
            Signal::Interrupt => process::Signal::INT,
            Signal::Terminate => process::Signal::TERM,
            Signal::Kill => process::Signal::KILL,
        };
        let send = if to_group {
            process::kill_process_group
        } else {
            process::kill_process
        };
        // It fails only if they have all ended.
        let _ = send(Pid::from_child(child), signal);
    }

    /// Whether the file is now ours alone, as it is taken to be where the file system has no locks.
    pub fn try_lock(file: &File) -> bool {
        rustix::fs::flock(file, rustix::fs::FlockOperation::NonBlockingLockExclusive)
            != Err(rustix::io::Errno::WOULDBLOCK)
    }
}

#[cfg(not(unix))]
mod system {
    use super::{Child, Command, File, Signal};

    pub fn in_own_group(command: &mut Command) -> &mut Command {
        command
    }

    pub fn send(child: &mut Child, _signal: Signal, _to_group: bool) {
        let _ = child.kill();
    }

    pub fn try_lock(_file: &File) -> bool {
        true
    }
}

pub(super) use system::{in_own_group, send, try_lock};
