//! Handing the points of a saved sweep to their launcher.

use hyperconf_core::Result;

use super::console::{Console, shown};
use super::folder::SweepFolder;
use super::program::Program;
use super::queue::Queue;
use super::settings::{Launcher, SweepSettings};
use super::table::counted;
use super::{local, report, sbatch, slurm};

/// The exit code that a shell gives after Ctrl-C.
const INTERRUPTED: i32 = 130;

/// Runs or submits the `points`, and gives the exit code.
pub(super) fn run(
    folder: &SweepFolder,
    points: &[usize],
    settings: &SweepSettings,
    program: &Program,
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
        let (text, all_succeeded) = report::results(folder, &Queue::read(folder)?, Some(program));
        console.print(&text)?;
        return Ok(if was_interrupted {
            INTERRUPTED
        } else {
            i32::from(!all_succeeded)
        });
    }
    let scripts = slurm::Scripts::new(folder, &launch.slurm, program)?;
    if settings.print_script {
        for array in scripts.arrays(points) {
            let script = scripts.write(array)?;
            console.report(&format!("Saved as {}", shown(&script.path)));
            console.print(&script.text)?;
        }
        sbatch::warn_of_variables(console);
        return Ok(0);
    }
    let left = sbatch::submit(folder, &scripts, points, console)?;
    let command = format!("--resume-sweep {}", shown(&folder.dir));
    if left > 0 {
        let left = counted(left);
        console.report(&format!("Slurm's MaxSubmitJobs limit left out {left}. Once others have ended, submit them with {command}"));
    }
    console.report(&format!("See how they stand with {command} --dry-run"));
    Ok(i32::from(left > 0))
}
