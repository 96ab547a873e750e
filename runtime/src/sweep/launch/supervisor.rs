//! Running one point, and recording its output and exit status. Every launcher uses this.

use std::fs::File;
use std::path::Path;
use std::process::ExitStatus;

use hyperconf_core::{Problem, ProblemExt, Result};

use crate::run::signals::{Listener, POLL, Signal};
use crate::run::store::claim::Claim;
use crate::run::store::state::{Exit, OUTPUT, State, Status};
use crate::sweep::folder::SweepFolder;
use crate::sweep::invocation::{AS_POINT, Invocation};
use crate::sweep::secrets::Secrets;

const POINT_DIR: &str = "HYPERCONF_POINT_DIR";
/// The exit code for a point that has neither finished nor failed.
const UNFINISHED: i32 = 1;

/// Runs the point unless it is done, and gives the exit code. If another process is running it, this waits for that.
pub(crate) fn run(
    folder: &SweepFolder,
    index: usize,
    secrets: &Secrets,
    program: &Invocation,
) -> Result<i32> {
    let (listener, dir) = (Listener::new(&Signal::PASSED_ON)?, folder.point(index));
    let is_done = || Status::read(&dir).is_ok_and(|status| status.0.is_done());
    #[cfg_attr(not(unix), expect(unused_variables))]
    let Some(claim) = Claim::wait(&dir, &|| listener.take().is_some() || is_done())? else {
        return Ok(if is_done() { 0 } else { UNFINISHED });
    };
    if Status::at_rest(&dir)?.0.is_done() {
        return Ok(0);
    } else if listener.take().is_some() {
        return Ok(UNFINISHED);
    }
    // Whatever state is there in the end is then the point's own.
    Status::forget(&dir)?;

    let path = dir.join(OUTPUT);
    let open = || {
        File::options()
            .create(true)
            .append(true)
            .open(&path)
            .map_err(|error| Problem::io("write", &path, error))
    };
    let failed = |error| Problem::io("run the program in", &folder.working_dir, error);
    let mut command = program.command(AS_POINT, &folder.dir, index)?;
    command
        .current_dir(&folder.working_dir)
        .env(POINT_DIR, &dir);
    command.stdout(open()?).stderr(open()?);
    secrets.pass_to_point(&mut command)?;
    // The child inherits this copy, so it keeps the lock if this process is killed.
    #[cfg(unix)]
    let _inherited = claim
        .lock
        .as_ref()
        .map(rustix::io::dup)
        .transpose()
        .map_err(|error| failed(error.into()))?;
    let mut child = command.spawn().map_err(failed)?;
    let mut was_stopped = false;
    loop {
        let ended = child.try_wait().map_err(failed)?;
        let signal = listener.take();
        was_stopped |= signal.is_some();
        match (ended, signal) {
            (Some(status), _) => return record(&dir, exit_of(status), was_stopped),
            (None, Some(signal)) => signal.forward(&mut child, &listener),
            (None, None) => std::thread::sleep(POLL),
        }
    }
}

/// Writes how the point ended, and gives the exit code that a shell would report.
fn record(dir: &Path, exit: Exit, was_stopped: bool) -> Result<i32> {
    // A program that does not use `start` may save its work at a signal, and exit with 0.
    let stopped = (was_stopped && exit == Exit::Code(0)).then_some(State::Stopped);
    let status = Status::after_exit(Status::recorded(dir)?.map(|own| own.0).or(stopped), exit);
    status.write(dir)?;
    Ok(match exit {
        Exit::Code(0) if !status.0.is_done() => UNFINISHED,
        Exit::Code(code) => code,
        Exit::Signal(signal) => 128 + signal,
    })
}

fn exit_of(status: ExitStatus) -> Exit {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return Exit::Signal(signal);
    }
    Exit::Code(status.code().unwrap_or(UNFINISHED))
}
