//! Handing the points of a saved sweep to their launcher, and telling how they went.

use std::path::Path;

use hyperconf_core::{Result, printable};

use super::folder::{Status, SweepFolder};
use super::secrets::Secrets;
use super::settings::{Launcher, SweepSettings};
use super::supervisor::OUTPUT;
use super::table::{PointTable, counted};
use super::{local, slurm};

/// The exit code that a shell gives after Ctrl-C.
const INTERRUPTED: i32 = 130;

/// Where a running sweep tells its user what happens.
pub(crate) trait Console {
    /// Shows a remark, apart from the results.
    fn report(&self, line: &str);
    /// Shows a result.
    fn print(&self, text: &str) -> Result<()>;
    /// Shows progress until the function is dropped. It is called as each point ends,
    /// with whether that succeeded.
    fn progress(&self, points: usize) -> Box<dyn FnMut(bool)>;
}

/// Runs or submits the `points`, and gives the exit code.
pub(super) fn run(
    folder: &SweepFolder,
    points: &[usize],
    settings: &SweepSettings,
    secrets: &Secrets,
    console: &dyn Console,
) -> Result<i32> {
    let launch = &settings.launch;
    if launch.launcher == Launcher::Local || points.is_empty() {
        let progress = console.progress(points.len());
        let was_interrupted = local::run(folder, points, launch, secrets, progress)?;
        let (text, all_succeeded) = results(folder)?;
        console.print(&text)?;
        let code = i32::from(!all_succeeded);
        return Ok(if was_interrupted { INTERRUPTED } else { code });
    }
    let mut previous = None;
    for script in slurm::write_scripts(folder, points, &launch.slurm)? {
        if settings.print_script {
            let path = shown(&folder.dir.join(&script.name));
            console.report(&format!("Saved as {path}"));
            console.print(&script.text)?;
            continue;
        }
        // With a throttle, each array waits for the one before, so that it holds for all of them.
        let after = previous.filter(|_| launch.slurm.throttle.is_some());
        let (id, remarks) = script.submit(folder, secrets, after)?;
        remarks.lines().for_each(|line| console.report(line));
        let count = counted(script.points);
        console.print(&format!("Submitted {count} as job {id}\n"))?;
        previous = Some(id);
    }
    if !settings.print_script {
        let command = format!("--resume-sweep {} --dry-run", shown(&folder.dir));
        console.report(&format!("See how they stand with {command}"));
    }
    Ok(0)
}

/// The table of a saved sweep, and whether all its points have succeeded.
pub(super) fn results(folder: &SweepFolder) -> Result<(String, bool)> {
    let mut table = PointTable::new(&folder.keys, Some("status"));
    let mut succeeded = 0;
    for index in 0..folder.count {
        let status = folder.status(index)?;
        succeeded += usize::from(status == Status::SUCCESS);
        table.add(index, &folder.overrides(index)?, Some(status.to_string()));
    }
    let dir = shown(&folder.dir);
    let mut text = table.text();
    text += &format!("{succeeded} of {} succeeded. ", counted(folder.count));
    text += &format!("Their output is in {dir}/<point>/{OUTPUT}\n");
    if succeeded < folder.count {
        text += &format!("Run the rest with --resume-sweep {dir}\n");
    }
    Ok((text, succeeded == folder.count))
}

/// `path` for a message: relative if it is below the working directory, and with control
/// characters escaped.
pub(super) fn shown(path: &Path) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    let relative = path.strip_prefix(&here).ok().filter(|_| path != here);
    printable(&relative.unwrap_or(path).to_string_lossy())
}
