//! Running points as Slurm job arrays.

use std::path::Path;
use std::process::Command;

use hyperconf_core::{Problem, ProblemKind, Result};

use super::folder::SweepFolder;
use super::slurm_settings::SlurmSettings;
use super::supervisor::{self, RUN_POINT};
use crate::atomic_write::write_atomically;

/// Slurm's own default, for when there is no cluster to ask.
const DEFAULT_MAX_ARRAY_SIZE: usize = 1001;

/// The script of one job array, which is saved in the sweep's folder.
pub(super) struct BatchScript {
    pub name: String,
    pub text: String,
    pub points: usize,
}

/// Writes a script for each array. A task's index must be below `MaxArraySize`, so each
/// script adds an offset to it.
pub(super) fn write_scripts(
    folder: &SweepFolder,
    points: &[usize],
    slurm: &SlurmSettings,
) -> Result<Vec<BatchScript>> {
    let size = match slurm.max_array_size {
        Some(size) => size.get(),
        None => max_array_size()?,
    };
    let program = quoted(&supervisor::program()?)?;
    let dir = quoted(&folder.dir)?;
    let throttle = slurm.throttle.map_or(String::new(), |it| format!("%{it}"));
    let mut scripts = Vec::new();
    for array in points.chunk_by(|a, b| a / size == b / size) {
        let offset = array[0] / size * size;
        let mut ranges = Vec::new();
        for run in array.chunk_by(|a, b| a + 1 == *b) {
            let first = run[0] - offset;
            ranges.push(match run.len() {
                1 => first.to_string(),
                length => format!("{first}-{}", first + length - 1),
            });
        }
        let ranges = ranges.join(",");
        let mut text = format!("#!/bin/sh\n#SBATCH --array={ranges}{throttle}\n");
        text += "#SBATCH --export=ALL\n#SBATCH --output=slurm-%A_%a.out\n";
        for option in slurm.options() {
            text += &format!("#SBATCH {option}\n");
        }
        let index = format!("$((SLURM_ARRAY_TASK_ID + {offset}))");
        text += &format!("exec {program} {RUN_POINT} {dir} \"{index}\"\n");
        let name = format!("array-{offset}.sh");
        write_atomically(&folder.dir.join(&name), &text)?;
        let points = array.len();
        scripts.push(BatchScript { name, text, points });
    }
    Ok(scripts)
}

impl BatchScript {
    /// Submits the script, to start once the job `after` has ended. Returns the new job's id,
    /// and what `sbatch` wrote to standard error.
    pub fn submit(&self, folder: &SweepFolder, after: Option<String>) -> Result<(String, String)> {
        let mut sbatch = Command::new("sbatch");
        sbatch.arg("--parsable");
        sbatch.args(after.map(|id| format!("--dependency=afterany:{id}")));
        sbatch.arg(&self.name).current_dir(&folder.dir);
        folder.secrets.pass_to(&mut sbatch)?;
        let output = sbatch.output().map_err(|error| {
            Problem::io("run", "sbatch".as_ref(), error).with_help("is Slurm installed here?")
        })?;
        let answer = String::from_utf8_lossy(&output.stdout);
        let remarks = String::from_utf8_lossy(&output.stderr);
        if !output.status.success() {
            let path = folder.dir.join(&self.name);
            let message = format!("`sbatch` refused `{}`", path.display());
            let problem = Problem::new(ProblemKind::Io, message);
            let lines = answer.lines().chain(remarks.lines());
            return Err(lines.fold(problem, Problem::note).into());
        }
        // The id may be followed by `;` and the cluster's name.
        let line = answer.lines().last().unwrap_or_default();
        let id = line.split(';').next().unwrap_or(line);
        Ok((id.to_owned(), remarks.into_owned()))
    }
}

/// The most tasks in one array: `MaxArraySize`, or `max_array_tasks` if that is lower.
fn max_array_size() -> Result<usize, Problem> {
    let output = Command::new("scontrol").args(["show", "config"]).output();
    let config = output.map(|it| it.stdout).unwrap_or_default();
    let config = String::from_utf8_lossy(&config).replace(' ', "");
    let limits = config.split(['\n', ',']).filter_map(|entry| {
        let (name, value) = entry.rsplit_once('=')?;
        let is_limit = name == "MaxArraySize" || name.ends_with("max_array_tasks");
        value.parse().ok().filter(|_| is_limit)
    });
    match limits.min().unwrap_or(DEFAULT_MAX_ARRAY_SIZE) {
        0 => Err(Problem::unsupported(
            "this cluster has job arrays switched off",
        )),
        size => Ok(size),
    }
}

/// Quotes a path for the shell.
fn quoted(path: &Path) -> Result<String, Problem> {
    let Some(text) = path.to_str() else {
        let message = format!("`{}` is not valid Unicode", path.display());
        return Err(Problem::new(ProblemKind::Unwritable, message));
    };
    Ok(format!("'{}'", text.replace('\'', r"'\''")))
}
