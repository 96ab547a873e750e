//! Running points on this machine, a few at a time.

use std::process::Child;
use std::time::{Duration, Instant};

use hyperconf_core::{Problem, ProblemExt, Result};

use crate::run::devices::Devices;
use crate::run::signals::{Listener, POLL, Signal};
use crate::sweep::folder::SweepFolder;
use crate::sweep::invocation::{Invocation, RUN_POINT};
use crate::sweep::settings::LaunchSettings;

/// How long interrupted points have to end before they are killed.
const GRACE: Duration = Duration::from_secs(30);

/// The device for each job.
pub(crate) fn gpus(launch: &LaunchSettings) -> Result<Devices, Problem> {
    let mut devices = Devices::choose(&launch.gpus);
    devices.problem.take().map_or(Ok(devices), Err)
}

/// Runs the `points`, and says whether it was interrupted. `on_end` is told if each succeeded.
pub(crate) fn run(
    folder: &SweepFolder,
    points: &[usize],
    launch: &LaunchSettings,
    program: &Invocation,
    mut on_end: Box<dyn FnMut(bool)>,
) -> Result<bool> {
    let gpus = gpus(launch)?;
    let listener = Listener::new(&Signal::PASSED_ON)?;
    let start = |index: usize, slot: usize| -> Result<Child> {
        let mut command = program.command(RUN_POINT, &folder.dir, index)?;
        folder.secrets.pass_to_supervisor(&mut command)?;
        command.envs(
            gpus.variables
                .iter()
                .filter_map(|(name, devices)| Some((name, devices.get(slot)?))),
        );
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
    let (mut is_stopping, mut deadline) = (false, None::<Instant>);
    let mut failure = None;
    loop {
        // A signal asks the points to stop. A second Ctrl-C, or the deadline, kills them.
        let signal = match (listener.take(), deadline) {
            (Some(Signal::Interrupt), Some(_)) => Some(Signal::Kill),
            (None, Some(deadline)) if Instant::now() > deadline => Some(Signal::Kill),
            (signal, _) => signal,
        };
        is_stopping |= signal.is_some();
        if signal.is_some_and(|it| it != Signal::Warning) {
            deadline.get_or_insert(Instant::now() + GRACE);
        }
        for (number, slot) in slots.iter_mut().enumerate() {
            if let Some((index, child)) = slot {
                if let Some(signal) = signal {
                    signal.send(child);
                }
                let Some(ended) = child.try_wait().transpose() else {
                    continue;
                };
                on_end(ended.is_ok_and(|it| it.success()));
                // If a search could not pick this point, it cannot pick the next one either.
                if folder.is_unpicked(*index) {
                    waiting = [].iter();
                }
                *slot = None;
            }
            if let (false, None, Some(&index)) = (is_stopping, &failure, waiting.next()) {
                match start(index, number) {
                    Ok(child) => *slot = Some((index, child)),
                    Err(error) => failure = Some(error),
                }
            }
        }
        if slots.iter().all(Option::is_none) {
            return failure.map_or(Ok(is_stopping), Err);
        }
        std::thread::sleep(POLL);
    }
}
