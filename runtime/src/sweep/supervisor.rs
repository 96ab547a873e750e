//! Running one point, and recording its output and exit status. Every launcher uses this.

use std::fs::{File, TryLockError};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use hyperconf_core::{Problem, Result};

use super::folder::{Status, SweepFolder};
use super::signals::{self, Listener, POLL, Signal};

/// The flag that makes the program supervise a point.
pub(crate) const RUN_POINT: &str = "--run-point";
/// The flag with which the supervisor starts the program, to do the point's work.
pub(crate) const AS_POINT: &str = "--as-point";
pub(super) const OUTPUT: &str = "output.log";
const POINT_DIR: &str = "HYPERCONF_POINT_DIR";

pub(super) fn program() -> Result<PathBuf, Problem> {
    std::env::current_exe().map_err(|error| Problem::io("find", "this program".as_ref(), error))
}

/// A command that starts this program again, with `flag` and the point's folder and number.
pub(super) fn command(flag: &str, folder: &SweepFolder, index: usize) -> Result<Command> {
    let mut command = Command::new(program()?);
    command.arg(flag).arg(&folder.dir).arg(index.to_string());
    folder.secrets.pass_to(&mut command)?;
    command.stdin(Stdio::null());
    Ok(command)
}

/// Runs the point unless it has succeeded. If another process is running it, this waits for that.
pub(super) fn run(folder: &SweepFolder, index: usize) -> Result<Status> {
    let listener = Listener::new()?;
    let path = folder.point(index).join(OUTPUT);
    let open = || {
        let file = File::options().create(true).append(true).open(&path);
        file.map_err(|error| Problem::io("write", &path, error))
    };
    // The child does not get this handle, so no process that it leaves behind holds the lock.
    let lock = open()?;
    // On Windows the lock would keep the child from writing. A file system without locks gives
    // another error, and the point then runs unlocked.
    while cfg!(unix) && matches!(lock.try_lock(), Err(TryLockError::WouldBlock)) {
        if listener.take().is_some() {
            return Ok(Status::Unfinished);
        }
        std::thread::sleep(POLL * 10);
    }
    if folder.status(index)? == Status::SUCCESS {
        return Ok(Status::SUCCESS);
    }
    folder.set_status(index, Status::Unfinished)?;

    let mut command = command(AS_POINT, folder, index)?;
    command.current_dir(&folder.working_dir);
    command.env(POINT_DIR, folder.point(index));
    command.stdout(open()?).stderr(open()?);
    let failed = |error| Problem::io("run the program in", &folder.working_dir, error);
    if listener.take().is_some() {
        return Ok(Status::Unfinished);
    }
    let mut child = command.spawn().map_err(failed)?;
    let mut was_stopped = false;
    let status = loop {
        let ended = child.try_wait().map_err(failed)?;
        let signal = listener.take();
        was_stopped |= signal.is_some();
        match (ended, signal) {
            // A program that is stopped may save its state and exit with 0. It has not finished.
            (Some(status), _) if was_stopped && status.success() => break Status::Unfinished,
            (Some(status), _) => break Status::from(status),
            // An interrupt goes to the whole process group, so the child has that one already.
            (None, Some(Signal::Terminate)) => signals::send(&mut child, Signal::Terminate, false),
            _ => std::thread::sleep(POLL),
        }
    };
    folder.set_status(index, status).map(|()| status)
}
