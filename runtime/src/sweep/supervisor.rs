//! Running one point, and recording its output and exit status. Every launcher uses this.

use std::fs::File;
use std::path::Path;
use std::process::ExitStatus;

use hyperconf_core::{Format, Problem, Result, Value};

use super::console::Console;
use super::folder::SweepFolder;
use super::program::{AS_POINT, Program};
use super::secrets::Secrets;
use super::signals::{Listener, POLL};
use crate::atomic_write::write_atomically;
use crate::run::lock::{Attempt, Lock};
use crate::run::state::{self, EXIT, Exit, OUTPUT, State, Status};

const POINT_DIR: &str = "HYPERCONF_POINT_DIR";
/// The exit code for a point that has neither finished nor failed.
const UNFINISHED: i32 = 1;

/// Runs the point unless it is done, and gives the exit code. If another process is running it, this waits for that.
pub(super) fn run(
    folder: &SweepFolder,
    index: usize,
    secrets: &Secrets,
    program: &Program,
    console: &dyn Console,
) -> Result<i32> {
    let (listener, dir) = (Listener::new()?, folder.point(index));
    let path = dir.join(OUTPUT);
    let lock = loop {
        match Lock::take(&dir)? {
            // A program that was built with an earlier hyperconf locks the log.
            Attempt::Got(lock) if !matches!(Lock::share_file(&path), Attempt::Busy) => {
                break Some(lock);
            }
            Attempt::Unsupported(warning) => {
                console.report(&state::check_unlocked(&dir, warning)?.to_string());
                break None;
            }
            _ if listener.take().is_some() => return Ok(UNFINISHED),
            _ => std::thread::sleep(POLL),
        }
    };
    if Status::at_rest(&dir)?.0.is_done() {
        return Ok(0);
    } else if listener.take().is_some() {
        return Ok(UNFINISHED);
    }
    state::clear(&dir)?;

    let open = || {
        File::options()
            .create(true)
            .append(true)
            .open(&path)
            .map_err(|error| Problem::io("write", &path, error))
    };
    let failed = |error| Problem::io("run the program in", &folder.working_dir, error);
    let mut command = program.command(AS_POINT, folder, index)?;
    command
        .current_dir(&folder.working_dir)
        .env(POINT_DIR, &dir);
    command.stdout(open()?).stderr(open()?);
    secrets.pass_to_point(&mut command)?;
    // The child inherits this copy, so it keeps the lock if this process is killed.
    #[cfg(unix)]
    let _inherited = lock
        .as_ref()
        .map(|lock| rustix::io::dup(&lock.0))
        .transpose()
        .map_err(|error| failed(error.into()))?;
    let mut child = command.spawn().map_err(failed)?;
    let mut was_stopped = false;
    loop {
        let ended = child.try_wait().map_err(failed)?;
        let signal = listener.take();
        was_stopped |= signal.is_some();
        match (ended, signal) {
            (Some(status), _) => {
                let code = record(&dir, status, was_stopped);
                drop(lock);
                return code;
            }
            (None, Some(signal)) => signal.forward(&mut child, &listener),
            (None, None) => std::thread::sleep(POLL),
        }
    }
}

/// Writes how the point ended, and gives the exit code that a shell would report.
fn record(dir: &Path, status: ExitStatus, was_stopped: bool) -> Result<i32> {
    // A program that does not use `start` may save its work at a signal, and exit with 0.
    if was_stopped && status.success() && State::recorded(dir)?.is_none() {
        return State::Stopped.write(dir).map(|()| UNFINISHED);
    }
    let (entry, code) = match exit_of(status) {
        Exit::Code(code) => (("exit_code", code), code),
        Exit::Signal(signal) => (("signal", signal), 128 + signal),
    };
    write_atomically(
        &dir.join(EXIT),
        &Format::Json.write(&Value::from_iter([entry]))?,
    )?;
    Ok(if code != 0 || Status::at_rest(dir)?.0.is_done() {
        code
    } else {
        UNFINISHED
    })
}

fn exit_of(status: ExitStatus) -> Exit {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return Exit::Signal(signal);
    }
    Exit::Code(status.code().unwrap_or(UNFINISHED))
}
