//! Running points on this machine, a few at a time.

use std::process::Child;
use std::time::{Duration, Instant};

use hyperconf_core::error::{Problem, Result};

use super::folder::Folder;
use super::secrets::Secrets;
use super::settings::Launch;
use super::signals::{self, Listener, POLL, Signal};
use super::supervisor::{self, RUN_POINT};

/// How long interrupted points have to end before they are killed.
const GRACE: Duration = Duration::from_secs(30);

/// Runs the `points`, and calls `on_end` with each. Says whether it was interrupted.
pub(crate) fn run(
    folder: &Folder,
    points: &[usize],
    launch: &Launch,
    secrets: &Secrets,
    on_end: &mut dyn FnMut(usize),
) -> Result<bool> {
    let listener = Listener::new()?;
    let jobs = launch.jobs.map_or(launch.gpus.len().max(1), usize::from);
    let mut slots: Vec<Option<(usize, Child)>> =
        (0..jobs.min(points.len())).map(|_| None).collect();
    let start = |index, slot| {
        let mut command = supervisor::command(RUN_POINT, folder, index, secrets)?;
        command.envs(
            launch
                .gpus
                .get(slot)
                .map(|gpu: &String| ("CUDA_VISIBLE_DEVICES", gpu)),
        );
        let child = signals::in_own_group(&mut command).spawn();
        Result::<_>::Ok((
            index,
            child.map_err(|error| Problem::io("run", command.get_program().as_ref(), error))?,
        ))
    };
    let (mut waiting, mut interrupted, mut failure) = (points.iter(), None::<Instant>, None);
    loop {
        let signal = match (listener.take(), interrupted) {
            (Some(_), None) => Some(Signal::Interrupt),
            (again, Some(since)) => {
                (again.is_some() || since.elapsed() > GRACE).then_some(Signal::Kill)
            }
            (None, None) => None,
        };
        interrupted = interrupted.or(signal.map(|_| Instant::now()));
        for (number, slot) in slots.iter_mut().enumerate() {
            if let (Some((_, child)), Some(signal)) = (slot.as_mut(), signal) {
                signals::send(child, signal, true);
            }
            if let Some((index, _)) =
                slot.take_if(|(_, child)| !matches!(child.try_wait(), Ok(None)))
            {
                on_end(index);
            }
            if slot.is_none() && interrupted.is_none() && failure.is_none() {
                *slot = waiting.next().and_then(|&index| {
                    start(index, number)
                        .map_err(|error| failure = Some(error))
                        .ok()
                });
            }
        }
        if slots.iter().all(Option::is_none) {
            return failure.map_or(Ok(interrupted.is_some()), Err);
        }
        std::thread::sleep(POLL);
    }
}
