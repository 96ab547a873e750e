//! The signals that ask a run to stop. Only Unix has them.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use hyperconf_core::Problem;

/// Catches `USR1` and `TERM` until it is dropped.
pub(super) struct StopSignals {
    has_come: Arc<AtomicBool>,
    #[cfg(unix)]
    _hooks: unix::Hooks,
}

impl StopSignals {
    pub fn catch() -> Result<Self, Problem> {
        let has_come = Arc::default();
        Ok(Self {
            #[cfg(unix)]
            _hooks: unix::Hooks::new(&has_come).map_err(cannot_listen)?,
            has_come,
        })
    }

    pub fn has_come(&self) -> bool {
        self.has_come.load(Ordering::SeqCst)
    }
}

#[cfg(unix)]
pub(crate) fn cannot_listen(error: std::io::Error) -> Problem {
    Problem::new(
        hyperconf_core::ProblemKind::Io,
        format!("cannot listen for signals: {error}"),
    )
}

#[cfg(unix)]
mod unix {
    use std::io;
    use std::sync::atomic::{AtomicBool, Ordering};
    use std::sync::{Arc, Mutex, PoisonError};

    use signal_hook::consts::{SIGTERM, SIGUSR1};
    use signal_hook::{SigId, flag, low_level};

    /// How many runs are listening, and whether that is none. A handler cannot be removed, so
    /// while there is none it has to end the process as `TERM` would.
    static LISTENERS: Mutex<Option<(usize, Arc<AtomicBool>)>> = Mutex::new(None);

    pub struct Hooks([SigId; 2]);

    impl Hooks {
        pub fn new(has_come: &Arc<AtomicBool>) -> io::Result<Self> {
            let hook = |signal| flag::register(signal, Arc::clone(has_come));
            let hooks = [hook(SIGTERM)?, hook(SIGUSR1)?];
            let mut listeners = LISTENERS.lock().unwrap_or_else(PoisonError::into_inner);
            let is_first = listeners.is_none();
            let (count, is_idle) = listeners.get_or_insert_default();
            if is_first {
                flag::register_conditional_default(SIGTERM, Arc::clone(is_idle))?;
            }
            *count += 1;
            is_idle.store(false, Ordering::SeqCst);
            Ok(Self(hooks))
        }
    }

    impl Drop for Hooks {
        fn drop(&mut self) {
            for hook in self.0 {
                low_level::unregister(hook);
            }
            if let Some((count, is_idle)) =
                &mut *LISTENERS.lock().unwrap_or_else(PoisonError::into_inner)
            {
                *count -= 1;
                is_idle.store(*count == 0, Ordering::SeqCst);
            }
        }
    }
}
