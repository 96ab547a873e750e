//! Handing the points of a saved sweep to their launcher.

pub(super) mod local;
mod sbatch;
mod slurm;
pub(super) mod supervisor;

use hyperconf_core::Result;

use super::console::{Console, counted};
use super::folder::SweepFolder;
use super::invocation::Invocation;
use super::queue::Queue;
use super::report;
use super::settings::{Launcher, SweepSettings};

/// The exit code that a shell gives after Ctrl-C.
const INTERRUPTED: i32 = 130;

/// Runs or submits the `points`, and gives the exit code.
pub(crate) fn run(
    folder: &SweepFolder,
    points: &[usize],
    settings: &SweepSettings,
    program: &Invocation,
    console: &dyn Console,
) -> Result<i32> {
    let launch = &settings.launch;
    if launch.launcher == Launcher::Local || points.is_empty() {
        let was_interrupted = local::run(
            folder,
            points,
            launch,
            program,
            console.progress(points.len()),
        )?;
        let (text, all_succeeded) = report::results(folder, &Queue::read(folder)?, program);
        console.print(&text)?;
        return Ok(if was_interrupted {
            INTERRUPTED
        } else {
            i32::from(!all_succeeded)
        });
    }
    let scripts = slurm::Scripts::new(folder, &launch.slurm, program)?;
    // A throttle limits only one array. So with one, each array waits for those that Slurm has already.
    let live = if launch.slurm.throttle.is_some() {
        Queue::read(folder)?.live_jobs
    } else {
        Vec::new()
    };
    if settings.print_script {
        console.print(&scripts.for_user(points, &live, console)?)?;
        sbatch::warn_of_variables(console);
        return Ok(0);
    }
    let (left, command) = (
        sbatch::submit(folder, &scripts, points, live, console)?,
        program.line("--resume-sweep", &folder.dir),
    );
    if let Some((count, limit)) = left {
        console.report(&format!(
            "Slurm's {limit} limit left out {}. Once others have ended, submit them with {command}",
            counted(count)
        ));
    }
    console.report(&format!("See how they stand with {command} --dry-run"));
    Ok(i32::from(left.is_some()))
}
