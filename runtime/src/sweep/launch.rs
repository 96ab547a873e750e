//! Handing the points of a saved sweep to their launcher, and reporting the results.

use std::path::Path;

use hyperconf_core::{Result, printable};

use super::folder::{Status, SweepFolder};
use super::settings::{Launcher, SweepSettings};
use super::supervisor::OUTPUT;
use super::table::{self, counted};
use super::{local, slurm};

/// The exit code that a shell gives after Ctrl-C.
const INTERRUPTED: i32 = 130;

/// The output of a running sweep. The command line implements it.
pub(crate) trait Console {
    /// Writes a line to standard error.
    fn report(&self, line: &str);
    /// Writes to standard output.
    fn print(&self, text: &str) -> Result<()>;
    /// Shows a progress bar until the returned function is dropped. Call that function
    /// as each point ends, with `true` if the point succeeded.
    fn progress(&self, points: usize) -> Box<dyn FnMut(bool)>;
}

/// Runs or submits the `points`, and gives the exit code.
pub(super) fn run(
    folder: &SweepFolder,
    points: &[usize],
    settings: &SweepSettings,
    console: &dyn Console,
) -> Result<i32> {
    let launch = &settings.launch;
    if launch.launcher == Launcher::Local || points.is_empty() {
        let progress = console.progress(points.len());
        let was_interrupted = local::run(folder, points, launch, progress)?;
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
        // A throttle limits only one array, so with one the arrays run one after another.
        let after = previous.filter(|_| launch.slurm.throttle.is_some());
        let (id, remarks) = script.submit(folder, after)?;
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
    let mut rows = Vec::new();
    let mut succeeded = 0;
    for index in 0..folder.count {
        let status = folder.status(index)?;
        succeeded += usize::from(status == Status::SUCCESS);
        rows.push(table::row(index, &folder.overrides(index)?));
        rows[index].push(status.to_string());
    }
    let dir = shown(&folder.dir);
    let headings = [&folder.keys[..], &["status".to_owned()]].concat();
    let mut text = table::text(&headings, rows);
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
