//! The lock that tells a folder in use from one whose process has died.

use std::fs::{File, TryLockError};
use std::io::ErrorKind;
use std::path::Path;
use std::time::Duration;

use hyperconf_core::{Problem, ProblemKind};

const LOCK: &str = ".lock";

/// It is released when it is dropped, or when all the processes that share it have ended.
#[derive(Debug)]
pub(crate) struct Lock(pub File);

/// What came of asking for a lock.
pub(crate) enum Attempt<T> {
    Got(T),
    Busy,
    /// The file system has no locks, as Lustre and NFS may not. This is the warning.
    Unsupported(Problem),
}

impl Lock {
    pub fn take(dir: &Path) -> Result<Attempt<Self>, Problem> {
        let path = dir.join(LOCK);
        let file = File::options()
            .read(true)
            .append(true)
            .create(true)
            .open(&path);
        let file = file.map_err(|error| Problem::io("write", &path, error))?;
        // Whoever reads the run's state holds the lock for a moment.
        for _ in 0..20 {
            match attempt(file.try_lock(), dir) {
                Attempt::Busy => std::thread::sleep(Duration::from_millis(10)),
                Attempt::Got(()) => return Ok(Attempt::Got(Self(file))),
                Attempt::Unsupported(warning) => return Ok(Attempt::Unsupported(warning)),
            }
        }
        Ok(Attempt::Busy)
    }

    /// Keeps any process from starting in `dir` while its state is read. It writes nothing.
    pub fn share(dir: &Path) -> Attempt<Option<Self>> {
        Self::share_file(&dir.join(LOCK))
    }

    pub fn share_file(path: &Path) -> Attempt<Option<Self>> {
        let file = match File::open(path) {
            Ok(file) => file,
            Err(error) if error.kind() == ErrorKind::NotFound => return Attempt::Got(None),
            Err(error) => return Attempt::Unsupported(Problem::io("read", path, error)),
        };
        match attempt(file.try_lock_shared(), path) {
            Attempt::Got(()) => Attempt::Got(Some(Self(file))),
            Attempt::Busy => Attempt::Busy,
            Attempt::Unsupported(warning) => Attempt::Unsupported(warning),
        }
    }

    pub fn is_held(dir: &Path) -> bool {
        matches!(Self::share(dir), Attempt::Busy)
    }
}

fn attempt(outcome: Result<(), TryLockError>, path: &Path) -> Attempt<()> {
    match outcome {
        Ok(()) => Attempt::Got(()),
        Err(TryLockError::WouldBlock) => Attempt::Busy,
        Err(TryLockError::Error(error)) => {
            let problem = Problem::new(
                ProblemKind::Io,
                format!("cannot lock `{}`: {error}", path.display()),
            );
            let problem = problem.note("so nothing keeps a second process out of it");
            Attempt::Unsupported(
                problem
                    .with_help("Lustre needs the mount option `flock`, and NFS its lock service"),
            )
        }
    }
}

/// Closing the file would leave it locked by any child that has inherited it.
impl Drop for Lock {
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}
