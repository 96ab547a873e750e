//! Whether a process is working in a folder.
//!
//! A lock shows that at once, but on some file systems it holds on one node only, or not at all. So the process
//! also names itself in `owner.json`, and writes that file again every few seconds.

use std::fs::{File, TryLockError};
use std::io::{ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use hyperconf_core::{Problem, ProblemExt, ProblemKind, Result, Value};

use super::{folder, records};
use crate::run::process::{self, variable};

const LOCK: &str = ".lock";
const OWNER: &str = "owner.json";
const HEARTBEAT: Duration = Duration::from_secs(5);
/// After this long with no heartbeat, a process on another machine counts as dead.
const SILENCE: Duration = Duration::from_secs(60);

/// The process that has claimed a folder. It may have died since.
pub(crate) struct Owner {
    record: Value,
    /// The time since its last heartbeat.
    silence: Duration,
}

impl Owner {
    /// What tells this process from every other.
    pub fn own_id() -> String {
        format!(
            "{} {} {:?}",
            process::machine(),
            std::process::id(),
            process::birth(std::process::id())
        )
    }

    pub fn read(dir: &Path) -> Option<Self> {
        // On NFS only a file that is opened has its true time.
        let (mut file, mut bytes) = (File::open(dir.join(OWNER)).ok()?, Vec::new());
        let written = file
            .read_to_end(&mut bytes)
            .and_then(|_| file.metadata()?.modified())
            .ok()?;
        Some(Self {
            record: records::parse_line(&bytes).unwrap_or_default(),
            silence: written.elapsed().unwrap_or_default(),
        })
    }

    pub fn is(&self, id: &str) -> bool {
        self.record["id"] == id
    }

    fn is_here(&self) -> bool {
        self.record["machine"] == process::machine().as_str()
    }

    /// `is_locked` is `None` if there are no locks.
    fn is_alive(&self, dir: &Path, is_locked: Option<bool>) -> bool {
        let is_recent = self.silence < SILENCE;
        if !self.is_here() {
            // A job starts again only once its earlier processes are gone.
            let attempt = self.record["attempt"].extract::<[u32; 2]>();
            let is_earlier_life = job().is_some_and(|job| self.record["job"] == &*job)
                && attempt.is_ok_and(|attempt| attempt < process::attempt());
            return is_recent && !is_earlier_life;
        }
        let is_copy =
            self.record["folder"] != &*dir.canonicalize().unwrap_or_default().to_string_lossy();
        let is_running = match (
            self.record["birth"].as_u64(),
            self.record["process"].extract(),
        ) {
            (Some(birth), Ok(id)) => process::birth(id) == Some(birth),
            _ => is_locked.is_none() && is_recent,
        };
        is_locked == Some(true) || (is_running && !is_copy)
    }

    /// Whether it was in a job that Slurm no longer has. The next job of a chain must not wait for its heartbeat.
    fn has_left_slurm(&self) -> bool {
        let job = self.record["job"]
            .as_str()
            .and_then(|job| job.strip_prefix(&slurm_prefix()))
            .filter(|_| !self.is_here());
        let mut squeue = Command::new("squeue");
        std::env::vars_os()
            .filter(|(name, _)| name.as_encoded_bytes().starts_with(b"SQUEUE_"))
            .for_each(|(name, _)| _ = squeue.env_remove(name));
        let answer = job.and_then(|job| {
            squeue
                .args(["--noheader", "--states=all", "--format=%T"])
                .arg(format!("--jobs={job}"))
                .output()
                .ok()
        });
        // Another user's job may be hidden, so only a state that says so counts.
        answer.is_some_and(|answer| {
            [
                &b"TIMEOUT\n"[..],
                b"CANCELLED\n",
                b"FAILED\n",
                b"NODE_FAIL\n",
                b"OUT_OF_MEMORY\n",
                b"PREEMPTED\n",
                b"COMPLETED\n",
            ]
            .contains(&&*answer.stdout)
        })
    }
}

fn slurm_prefix() -> String {
    format!(
        "slurm {} ",
        variable("SLURM_CLUSTER_NAME").unwrap_or_default()
    )
}

fn job() -> Option<String> {
    variable("SLURM_JOB_ID")
        .map(|id| slurm_prefix() + &id)
        .or_else(process::torch_id)
}

fn is_locked(outcome: Result<(), TryLockError>) -> Option<bool> {
    match outcome {
        Ok(()) => Some(false),
        Err(TryLockError::WouldBlock) => Some(true),
        Err(TryLockError::Error(_)) => None,
    }
}

/// Calls `read` unless a process is working in `dir`, and keeps those of this machine out meanwhile. It writes nothing.
pub(crate) fn while_idle<R>(dir: &Path, read: impl FnOnce() -> R) -> Option<R> {
    let lock = File::open(dir.join(LOCK)).ok();
    let is_locked = lock
        .as_ref()
        .and_then(|lock| is_locked(lock.try_lock_shared()));
    let is_in_use = Owner::read(dir).map_or(is_locked == Some(true), |owner| {
        owner.is_alive(dir, is_locked)
    });
    let found = (!is_in_use).then(read);
    // Closing it is not enough, if another thread has just started a child.
    lock.inspect(|lock| drop(lock.unlock()));
    found
}

/// Whether a process on another machine is working in `dir`.
pub(crate) fn is_in_use_elsewhere(dir: &Path) -> bool {
    Owner::read(dir).is_some_and(|owner| !owner.is_here() && owner.is_alive(dir, None))
}

/// From whom a folder may be taken, besides a process that has died.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Takeover {
    Nobody,
    ThisProcess,
    /// The supervisor of this point, whose lock the process has inherited.
    Supervisor,
}

/// This process's hold on a folder, until it is dropped.
pub(crate) struct Claim {
    dir: PathBuf,
    pub lock: Option<File>,
    /// Whether the folder stays this process's until that ends.
    pub outlasts_drop: bool,
    is_replaced: Arc<AtomicBool>,
    /// Dropping it ends the heartbeat.
    _heart: mpsc::Sender<()>,
}

impl Claim {
    /// The inner problem says that another process has the folder.
    pub fn take(dir: &Path, from: Takeover) -> Result<Result<Self, Problem>> {
        let path = dir.join(LOCK);
        let lock = File::options()
            .read(true)
            .append(true)
            .create(true)
            .open(&path)
            .map_err(|error| Problem::io("write", &path, error))?;
        let may_replace = |owner: &Owner| {
            from == Takeover::Supervisor
                || (from == Takeover::ThisProcess && owner.is(&Owner::own_id()))
        };
        let mut locked = is_locked(lock.try_lock());
        // Whoever reads the run's state holds the lock for a moment.
        for _ in 0..20 {
            if locked == Some(true) && !Owner::read(dir).is_some_and(|owner| may_replace(&owner)) {
                std::thread::sleep(Duration::from_millis(10));
                locked = is_locked(lock.try_lock());
            }
        }
        let owner = Owner::read(dir);
        let is_in_use = match &owner {
            Some(owner) => {
                !may_replace(owner) && owner.is_alive(dir, locked) && !owner.has_left_slurm()
            }
            None => locked == Some(true) && from != Takeover::Supervisor,
        };
        let claim = if is_in_use {
            None
        } else {
            Self::begin(dir, owner.is_some())?
        };
        Ok(match claim {
            Some(mut claim) => {
                claim.lock = (locked == Some(false)).then_some(lock);
                Ok(claim)
            }
            None => Err(in_use(dir, owner)),
        })
    }

    /// Waits for the folder, unless `gives_up` says so.
    #[cfg(feature = "sweep")]
    pub fn wait(dir: &Path, gives_up: &dyn Fn() -> bool) -> Result<Option<Self>> {
        loop {
            if let Ok(claim) = Self::take(dir, Takeover::Nobody)? {
                return Ok(Some(claim));
            }
            // This asks Slurm nothing, as `take` may, and does not show the folder as in use.
            loop {
                std::thread::sleep(Duration::from_millis(10));
                let is_idle = while_idle(dir, || ()).is_some();
                if gives_up() {
                    return Ok(None);
                } else if is_idle {
                    break;
                }
            }
        }
    }

    /// `None` if a process on another machine has been quicker.
    fn begin(dir: &Path, replaces: bool) -> Result<Option<Self>> {
        let (dir, id) = (folder::absolute(dir)?, std::process::id());
        let text = records::text(
            OWNER,
            [
                ("host", process::host().into()),
                ("process", id.into()),
                ("job", job().into()),
                ("attempt", process::attempt().to_vec().into()),
                ("machine", process::machine().into()),
                ("birth", process::birth(id).into()),
                (
                    "folder",
                    dir.canonicalize()
                        .unwrap_or_default()
                        .to_string_lossy()
                        .as_ref()
                        .into(),
                ),
                ("id", Owner::own_id().into()),
            ],
        )?;
        let path = dir.join(OWNER);
        let failed = |error| Problem::io("write", &dir.join(OWNER), error);
        let write = move |is_new| {
            File::options()
                .write(true)
                .create_new(is_new)
                .open(&path)?
                .write_all(text.as_bytes())
        };
        replaces
            .then(|| records::remove(&dir.join(OWNER)))
            .transpose()?;
        match write(true) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => return Ok(None),
            written => written.map_err(failed)?,
        }
        let ((_heart, stopped), is_replaced) = (mpsc::channel(), Arc::new(AtomicBool::new(false)));
        let (watched, flag) = (dir.clone(), Arc::clone(&is_replaced));
        let beat = move || {
            while stopped.recv_timeout(HEARTBEAT) == Err(mpsc::RecvTimeoutError::Timeout) {
                match Owner::read(&watched) {
                    Some(owner) if !owner.is(&Owner::own_id()) => {
                        return flag.store(true, Ordering::SeqCst);
                    }
                    // A write that fails now may work at the next beat.
                    _ => drop(write(false)),
                }
            }
        };
        std::thread::Builder::new().spawn(beat).map_err(failed)?;
        Ok(Some(Self {
            dir,
            lock: None,
            outlasts_drop: false,
            is_replaced,
            _heart,
        }))
    }

    /// Refuses to go on if this process was silent for so long that another has taken the folder.
    pub fn check(&self) -> Result<(), Problem> {
        let problem = || {
            Problem::new(
                ProblemKind::Io,
                format!("another process has taken `{}` over", self.dir.display()),
            )
        };
        if self.is_replaced.load(Ordering::SeqCst) {
            Err(problem())
        } else {
            Ok(())
        }
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        let is_over = |owner: Owner| {
            owner.is(&Owner::own_id())
                || (owner.is_here() && !owner.is_alive(&self.dir, Some(false)))
        };
        if !self.outlasts_drop && Owner::read(&self.dir).is_some_and(is_over) {
            // If this fails, the file goes stale by itself.
            let _ = records::remove(&self.dir.join(OWNER));
        }
        // Closing the file would leave it locked by any child that has inherited it.
        self.lock.iter().for_each(|lock| drop(lock.unlock()));
    }
}

fn in_use(dir: &Path, owner: Option<Owner>) -> Problem {
    let problem = Problem::new(
        ProblemKind::Io,
        format!(
            "`{}` is locked: another process is running it",
            dir.display()
        ),
    );
    match owner.filter(|owner| !owner.is_here()) {
        Some(Owner { record, silence }) => problem
            .note(format!("its last heartbeat was {} s ago, on `{}`", silence.as_secs(), record["host"].as_str().unwrap_or_default()))
            .with_help(format!("wait for that process, or stop it; if it has died, the run is free {} s after that heartbeat", SILENCE.as_secs())),
        None => problem.with_help("wait for that process, or stop it"),
    }
}
