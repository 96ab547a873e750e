//! Running points on this machine, a few at a time.

use std::process::Child;
use std::time::{Duration, Instant};

use hyperconf_core::{Problem, Result};

use super::folder::{Status, SweepFolder};
use super::settings::LaunchSettings;
use super::signals::{self, Listener, POLL, Signal};
use super::supervisor::{self, RUN_POINT};

/// How long interrupted points have to end before they are killed.
const GRACE: Duration = Duration::from_secs(30);

/// Runs the `points`, and says whether it was interrupted. `on_end` is told if each succeeded.
pub(super) fn run(
    folder: &SweepFolder,
    points: &[usize],
    launch: &LaunchSettings,
    mut on_end: Box<dyn FnMut(bool)>,
) -> Result<bool> {
    let listener = Listener::new()?;
    let start = |index: usize, slot: usize| -> Result<Child> {
        let mut command = supervisor::command(RUN_POINT, folder, index)?;
        if let Some(gpu) = launch.gpus.get(slot) {
            command.env("CUDA_VISIBLE_DEVICES", gpu);
        }
        // In a process group of its own, the child gets Ctrl-C only once: from this loop.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let child = command.spawn();
        Ok(child.map_err(|error| Problem::io("run", command.get_program().as_ref(), error))?)
    };
    let jobs = launch.jobs.map_or(launch.gpus.len().max(1), usize::from);
    let mut slots: Vec<Option<(usize, Child)>> = Vec::new();
    slots.resize_with(jobs.min(points.len()), || None);
    let mut waiting = points.iter();
    let mut interrupted: Option<Instant> = None;
    let mut failure = None;
    loop {
        // The first signal asks the points to stop. A second one, or the time limit, kills them.
        let signal = match (listener.take(), interrupted) {
            (Some(_), None) => Some(Signal::Interrupt),
            (Some(_), Some(_)) => Some(Signal::Kill),
            (None, Some(since)) if since.elapsed() > GRACE => Some(Signal::Kill),
            (None, _) => None,
        };
        interrupted = interrupted.or(signal.map(|_| Instant::now()));
        for (number, slot) in slots.iter_mut().enumerate() {
            if let Some((index, child)) = slot {
                if let Some(signal) = signal {
                    signals::send(child, signal, true);
                }
                if matches!(child.try_wait(), Ok(None)) {
                    continue;
                }
                on_end(matches!(folder.status(*index), Ok(Status::SUCCESS)));
                *slot = None;
            }
            if let (None, None, Some(&index)) = (interrupted, &failure, waiting.next()) {
                match start(index, number) {
                    Ok(child) => *slot = Some((index, child)),
                    Err(error) => failure = Some(error),
                }
            }
        }
        if slots.iter().all(Option::is_none) {
            return failure.map_or(Ok(interrupted.is_some()), Err);
        }
        std::thread::sleep(POLL);
    }
}
