//! The scripts that run points as Slurm job arrays.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::Command;

use hyperconf_core::{Problem, ProblemKind, Result};

use super::folder::SweepFolder;
use super::program::{Program, RUN_POINT};
use super::slurm_settings::SlurmSettings;
use crate::atomic_write::write_atomically;

/// Slurm's own default, for when there is no cluster to ask.
const DEFAULT_MAX_ARRAY_SIZE: usize = 1001;

/// What the scripts of one sweep have in common.
pub(super) struct Scripts<'a> {
    folder: &'a SweepFolder,
    slurm: &'a SlurmSettings,
    /// The most tasks in one array.
    size: usize,
    output: &'static str,
    /// The shell's commands, up to the point's number.
    commands: String,
}

/// The script of one job array, which is saved in the sweep's folder.
pub(super) struct Script {
    pub path: PathBuf,
    pub text: String,
    /// Those of its `#SBATCH` lines.
    pub options: Vec<String>,
    /// A task's index must be below `MaxArraySize`, so the script adds this to it.
    pub offset: usize,
}

impl<'a> Scripts<'a> {
    pub fn new(
        folder: &'a SweepFolder,
        slurm: &'a SlurmSettings,
        program: &Program,
    ) -> Result<Self> {
        let size = slurm
            .max_array_size
            .map_or_else(max_array_size, |it| Ok(it.get()))?;
        let dir = quoted(&folder.dir)?;
        let (mut output, mut commands) = ("--output=slurm-%A_%a.out", String::new());
        // Slurm reads these two characters as patterns, in the folder's path too.
        if folder.dir.to_string_lossy().contains(['%', '\\']) {
            output = "--output=/dev/null";
            commands += &format!(
                "exec >> {dir}/\"slurm-${{SLURM_ARRAY_JOB_ID}}_$SLURM_ARRAY_TASK_ID.out\" 2>&1\n"
            );
        }
        // The original is used until it is rebuilt, since a program may need the files beside it.
        let (original, copy) = (
            quoted(Program::path()?)?,
            quoted(Program::keep_copy(&folder.dir)?)?,
        );
        commands += &format!(
            "program={original}\ncmp -s \"$program\" {copy} || program={copy}\nexec \"$program\""
        );
        for argument in &program.prefix {
            commands += &format!(" {}", quoted(argument)?);
        }
        commands += &format!(" {RUN_POINT} {dir}");
        Ok(Self {
            folder,
            slurm,
            size,
            output,
            commands,
        })
    }

    pub fn is_throttled(&self) -> bool {
        self.slurm.throttle.is_some()
    }

    /// Splits sorted `points` into those of each array.
    pub fn arrays<'p>(&self, points: &'p [usize]) -> impl Iterator<Item = &'p [usize]> {
        points.chunk_by(|a, b| a / self.size == b / self.size)
    }

    pub fn write(&self, array: &[usize]) -> Result<Script> {
        let offset = array[0] / self.size * self.size;
        let mut ranges = Vec::new();
        for run in array.chunk_by(|a, b| a + 1 == *b) {
            let first = run[0] - offset;
            ranges.push(match run.len() {
                1 => first.to_string(),
                length => format!("{first}-{}", first + length - 1),
            });
        }
        let throttle = self
            .slurm
            .throttle
            .map_or(String::new(), |it| format!("%{it}"));
        let mut options = vec![
            format!("--array={}{throttle}", ranges.join(",")),
            "--export=ALL".into(),
            self.output.into(),
        ];
        options.extend(self.slurm.options());
        let mut text = "#!/bin/sh\n".to_owned();
        for option in &options {
            text += &format!("#SBATCH {option}\n");
        }
        text += &format!(
            "{} \"$((SLURM_ARRAY_TASK_ID + {offset}))\"\n",
            self.commands
        );
        let path = self.folder.dir.join(format!("array-{offset}.sh"));
        write_atomically(&path, &text)?;
        Ok(Script {
            path,
            text,
            options,
            offset,
        })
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

/// Quotes a word for the shell.
pub(super) fn quoted(word: impl AsRef<OsStr>) -> Result<String, Problem> {
    let Some(text) = word.as_ref().to_str() else {
        let message = format!("`{}` is not valid Unicode", word.as_ref().display());
        return Err(Problem::new(ProblemKind::Unwritable, message));
    };
    Ok(format!("'{}'", text.replace('\'', r"'\''")))
}
