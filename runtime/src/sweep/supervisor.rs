//! Running one point, and recording its output and its end. Every launcher comes through here.

use std::fs::File;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use hyperconf_core::error::{Problem, Result};

use super::folder::{Folder, Status};
use super::secrets::{self, Secrets};
use super::signals::{self, Listener, POLL, Signal};

/// The public command that runs a point, and the one with which that starts the program proper.
pub(crate) const RUN_POINT: &str = "--run-point";
pub(crate) const AS_POINT: &str = "--as-point";
pub(crate) const OUTPUT: &str = "output.log";
const POINT_DIR: &str = "HYPERCONF_POINT_DIR";

pub(super) fn program() -> Result<PathBuf, Problem> {
    std::env::current_exe().map_err(|error| Problem::io("find", "this program".as_ref(), error))
}

/// This program, with `flag` for a point.
pub(super) fn command(
    flag: &str,
    folder: &Folder,
    index: usize,
    secrets: &Secrets,
) -> Result<Command> {
    let mut command = Command::new(program()?);
    command.arg(flag).arg(&folder.dir).arg(index.to_string());
    command
        .env(secrets::VARIABLE, secrets.to_text()?)
        .stdin(Stdio::null());
    Ok(command)
}

/// Runs the point unless it has succeeded. If another process is running it, that goes first.
pub(crate) fn run(folder: &Folder, index: usize, secrets: &Secrets) -> Result<Status> {
    let (listener, path) = (Listener::new()?, folder.point(index).join(OUTPUT));
    let open = || {
        File::options()
            .create(true)
            .append(true)
            .open(&path)
            .map_err(|error| Problem::io("write", &path, error))
    };
    // The child does not get this handle, so nothing that it leaves behind holds the lock.
    let lock = open()?;
    while !signals::try_lock(&lock) {
        if listener.take().is_some() {
            return Ok(Status::Unfinished);
        }
        std::thread::sleep(POLL * 10);
    }
    if folder.status(index)? == Status::SUCCESS {
        return Ok(Status::SUCCESS);
    }
    folder.set_status(index, Status::Unfinished)?;

    let mut command = command(AS_POINT, folder, index, secrets)?;
    command
        .current_dir(&folder.working_dir)
        .env(POINT_DIR, folder.point(index))
        .stdout(open()?)
        .stderr(open()?);
    let failed = |error| Problem::io("run the program in", &folder.working_dir, error);
    if listener.take().is_some() {
        return Ok(Status::Unfinished);
    }
    let (mut child, mut was_stopped) = (command.spawn().map_err(failed)?, false);
    let status = loop {
        let ended = child.try_wait().map_err(failed)?;
        let signal = listener.take();
        was_stopped |= signal.is_some();
        match (ended, signal) {
            (Some(status), _) => break Status::from(status),
            // An interrupt goes to the whole group, so the child has it already.
            (None, Some(Signal::Terminate)) => signals::send(&mut child, Signal::Terminate, false),
            _ => std::thread::sleep(POLL),
        }
    };
    // A program that saves its state and exits with 0 when it is stopped has still not finished.
    let status = if was_stopped && status == Status::SUCCESS {
        Status::Unfinished
    } else {
        status
    };
    folder.set_status(index, status).map(|()| status)
}
