//! Running points as Slurm job arrays.

mod resources;

use std::path::Path;
use std::process::{Command, Stdio};

use hyperconf_core::error::{Problem, ProblemKind, Result};

pub(crate) use self::resources::Slurm;
use super::folder::Folder;
use super::secrets::{self, Secrets};
use super::supervisor::{self, RUN_POINT};
use crate::export::write_atomically;

/// Slurm's own default, for when there is no cluster to ask.
const DEFAULT_MAX_ARRAY_SIZE: usize = 1001;

/// One array's batch script, which is saved in the sweep's folder.
pub(crate) struct Script {
    pub name: String,
    pub text: String,
    pub points: usize,
}

/// Writes a script for each array. An index must be below `MaxArraySize`, so each has an offset.
pub(crate) fn scripts(folder: &Folder, points: &[usize], slurm: &Slurm) -> Result<Vec<Script>> {
    let size = slurm
        .max_array_size
        .map_or_else(max_array_size, |it| Ok(it.get()))?;
    let (program, dir) = (quoted(&supervisor::program()?)?, quoted(&folder.dir)?);
    let throttle = slurm
        .throttle
        .map(|it| format!("%{it}"))
        .unwrap_or_default();
    let script = |points: &[usize]| {
        let offset = points[0] / size * size;
        let runs =
            points
                .chunk_by(|a, b| a + 1 == *b)
                .map(|run| match (run[0] - offset, run.len() - 1) {
                    (only, 0) => only.to_string(),
                    (first, more) => format!("{first}-{}", first + more),
                });
        let own = [
            format!("--array={}{throttle}", Vec::from_iter(runs).join(",")),
            "--export=ALL".to_owned(),
            "--output=slurm-%A_%a.out".to_owned(),
        ];
        let options = String::from_iter(
            own.into_iter()
                .chain(slurm.options())
                .map(|option| format!("#SBATCH {option}\n")),
        );
        let text = format!(
            "#!/bin/sh\n{options}exec {program} {RUN_POINT} {dir} \"$((SLURM_ARRAY_TASK_ID + {offset}))\"\n"
        );
        let name = format!("array-{offset}.sh");
        write_atomically(&folder.dir.join(&name), &text).map(|()| Script {
            name,
            text,
            points: points.len(),
        })
    };
    points
        .chunk_by(|a, b| a / size == b / size)
        .map(script)
        .collect()
}

/// Submits a script, and gives its job's id and whatever else `sbatch` said.
///
/// With a throttle, each array waits for the one before, so that the throttle holds for all of them.
pub(crate) fn submit(
    folder: &Folder,
    script: &Script,
    slurm: &Slurm,
    secrets: &Secrets,
    previous: Option<&str>,
) -> Result<(String, String)> {
    let mut sbatch = Command::new("sbatch");
    sbatch.arg("--parsable").args(
        previous
            .filter(|_| slurm.throttle.is_some())
            .map(|id| format!("--dependency=afterany:{id}")),
    );
    sbatch
        .arg(&script.name)
        .current_dir(&folder.dir)
        .env(secrets::VARIABLE, secrets.to_text()?)
        .stdin(Stdio::null());
    let output = sbatch.output().map_err(|error| {
        Problem::io("run", "sbatch".as_ref(), error).with_help("is Slurm installed here?")
    })?;
    let (answer, remarks) = (
        String::from_utf8_lossy(&output.stdout),
        String::from_utf8_lossy(&output.stderr),
    );
    if !output.status.success() {
        let problem = Problem::new(
            ProblemKind::Io,
            format!(
                "`sbatch` refused `{}`",
                folder.dir.join(&script.name).display()
            ),
        );
        return Err(answer
            .lines()
            .chain(remarks.lines())
            .fold(problem, Problem::note)
            .into());
    }
    // The id may be followed by `;` and the cluster's name.
    let id = answer
        .lines()
        .next_back()
        .and_then(|line| line.split(';').next())
        .unwrap_or_default();
    Ok((id.to_owned(), remarks.into_owned()))
}

/// The most tasks in one array, which `max_array_tasks` can lower further.
fn max_array_size() -> Result<usize, Problem> {
    let output = Command::new("scontrol")
        .args(["show", "config"])
        .stdin(Stdio::null())
        .output();
    let config = output
        .map(|it| String::from_utf8_lossy(&it.stdout).replace(' ', ""))
        .unwrap_or_default();
    let limits = config.split(['\n', ',']).filter_map(|entry| {
        let (name, value) = entry.rsplit_once('=')?;
        (name == "MaxArraySize" || name.ends_with("max_array_tasks")).then(|| value.parse().ok())?
    });
    match limits.min().unwrap_or(DEFAULT_MAX_ARRAY_SIZE) {
        0 => Err(Problem::unsupported(
            "this cluster has job arrays switched off",
        )),
        size => Ok(size),
    }
}

/// A path as one word of the shell.
fn quoted(path: &Path) -> Result<String, Problem> {
    let text = path.to_str().ok_or_else(|| {
        Problem::new(
            ProblemKind::Unwritable,
            format!("`{}` is not valid Unicode", path.display()),
        )
    })?;
    Ok(format!("'{}'", text.replace('\'', r"'\''")))
}
