//! Catching and sending signals. Only Unix has them: elsewhere, the console interrupts every process itself.
#![cfg_attr(not(all(unix, feature = "sweep")), allow(dead_code))]

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use hyperconf_core::{Problem, ProblemExt};

/// How often children and signals are checked.
pub(crate) const POLL: Duration = Duration::from_millis(10);

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Signal {
    /// `USR1`, with which a scheduler warns of the time limit.
    Warning,
    Interrupt,
    Terminate,
    Kill,
}

impl Signal {
    /// Those that would end a launcher or a supervisor, which pass them on instead.
    pub const PASSED_ON: [Self; 3] = [Self::Warning, Self::Interrupt, Self::Terminate];
}

/// Catches some signals until it is dropped.
#[derive(Default)]
pub(crate) struct Listener(Vec<(Signal, Arc<AtomicBool>, system::Hook)>);

impl Listener {
    pub fn new(signals: &[Signal]) -> Result<Self, Problem> {
        let mut listener = Self::default();
        signals
            .iter()
            .try_for_each(|&signal| listener.add(signal))
            .map(|()| listener)
    }

    pub fn add(&mut self, signal: Signal) -> Result<(), Problem> {
        if self.0.iter().all(|(known, ..)| *known != signal) {
            let has_come = Arc::default();
            let failed = |error| {
                Problem::new(
                    hyperconf_core::ProblemKind::Io,
                    format!("cannot listen for signals: {error}"),
                )
            };
            let hook = system::Hook::new(signal, &has_come).map_err(failed)?;
            self.0.push((signal, has_come, hook));
        }
        Ok(())
    }

    /// A signal that has come since it was last taken.
    pub fn take(&self) -> Option<Signal> {
        Some(
            self.0
                .iter()
                .find(|(_, has_come, _)| has_come.swap(false, Ordering::SeqCst))?
                .0,
        )
    }
}

pub(super) use system::fail_at_exit;

#[cfg(unix)]
mod system {
    use std::process::Child;
    use std::sync::atomic::{AtomicBool, AtomicI32, Ordering};
    use std::sync::{Arc, Mutex, PoisonError};

    use rustix::process::{self, Pid};
    use signal_hook::{SigId, flag, low_level};

    use super::{Listener, POLL, Signal};

    /// How many listen for a signal, and whether that is none. A handler cannot be removed, so
    /// while there is none it has to end the process as the signal would.
    type Audience = (usize, Arc<AtomicBool>);

    static LISTENERS: Mutex<[Option<Audience>; 4]> = Mutex::new([const { None }; 4]);

    pub struct Hook(Signal, SigId);

    impl Hook {
        pub fn new(signal: Signal, has_come: &Arc<AtomicBool>) -> std::io::Result<Self> {
            let id = flag::register(signal.native().as_raw(), Arc::clone(has_come))?;
            let listeners =
                &mut LISTENERS.lock().unwrap_or_else(PoisonError::into_inner)[signal as usize];
            let is_first = listeners.is_none();
            let (count, is_idle) = listeners.get_or_insert_default();
            if is_first && signal != Signal::Warning {
                flag::register_conditional_default(signal.native().as_raw(), Arc::clone(is_idle))?;
            }
            *count += 1;
            is_idle.store(false, Ordering::SeqCst);
            Ok(Self(signal, id))
        }
    }

    impl Drop for Hook {
        fn drop(&mut self) {
            low_level::unregister(self.1);
            if let Some((count, is_idle)) =
                &mut LISTENERS.lock().unwrap_or_else(PoisonError::into_inner)[self.0 as usize]
            {
                *count -= 1;
                is_idle.store(*count == 0, Ordering::SeqCst);
            }
        }
    }

    static EXIT_CODE: AtomicI32 = AtomicI32::new(0);

    /// Replaces the exit code when it is dropped.
    struct LastWord;

    impl Drop for LastWord {
        fn drop(&mut self) {
            if let code @ 1.. = EXIT_CODE.load(Ordering::SeqCst) {
                low_level::exit(code);
            }
        }
    }

    /// Makes the process exit as a shell reports this signal, or with `None` as the program says.
    ///
    /// Only the program's `main` can choose the code, and it has yet to save its work. But the main thread's
    /// locals are dropped after `main` has returned, where the system does that. It gives the code if that is not sure.
    pub fn fail_at_exit(signal: Option<Signal>) -> Option<i32> {
        thread_local!(static LAST_WORD: LastWord = const { LastWord });
        static IS_SET_UP: AtomicBool = AtomicBool::new(false);
        if std::thread::current().name() == Some("main")
            && cfg!(any(target_env = "gnu", target_os = "macos"))
        {
            IS_SET_UP.store(LAST_WORD.try_with(|_| ()).is_ok(), Ordering::SeqCst);
        }
        let code = signal.map(|signal| 128 + signal.native().as_raw());
        EXIT_CODE.store(code.unwrap_or(0), Ordering::SeqCst);
        code.filter(|_| !IS_SET_UP.load(Ordering::SeqCst))
    }

    impl Signal {
        fn native(self) -> process::Signal {
            [
                process::Signal::USR1,
                process::Signal::INT,
                process::Signal::TERM,
                process::Signal::KILL,
            ][self as usize]
        }

        /// `Kill` goes to the whole process group that `child` leads, since it cannot be passed on.
        pub fn send(self, child: &mut Child) {
            // It fails only if the processes have all ended.
            let _ = match self {
                Self::Kill => process::kill_process_group(Pid::from_child(child), self.native()),
                _ => process::kill_process(Pid::from_child(child), self.native()),
            };
        }

        /// Passes on a signal that `listener` has caught. As from a terminal, an interrupt goes to
        /// the whole process group, if this process leads it.
        pub fn forward(self, child: &mut Child, listener: &Listener) {
            if self != Self::Interrupt || process::getpgrp() != process::getpid() {
                return self.send(child);
            }
            let _ = process::kill_current_process_group(self.native());
            // It comes back to this process too.
            std::thread::sleep(POLL);
            listener
                .0
                .iter()
                .filter(|(signal, ..)| *signal == self)
                .for_each(|(_, has_come, _)| has_come.store(false, Ordering::SeqCst));
        }
    }
}

#[cfg(not(unix))]
mod system {
    use std::process::Child;

    use super::{Arc, AtomicBool, Listener, Signal};

    pub struct Hook;

    impl Hook {
        pub fn new(_: Signal, _: &Arc<AtomicBool>) -> std::io::Result<Self> {
            Ok(Self)
        }
    }

    pub fn fail_at_exit(_: Option<Signal>) -> Option<i32> {
        None
    }

    impl Signal {
        pub fn send(self, child: &mut Child) {
            let _ = child.kill();
        }

        pub fn forward(self, child: &mut Child, _: &Listener) {
            self.send(child);
        }
    }
}
