//! The scripts that run points as Slurm job arrays.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::Command;

use hyperconf_core::{Problem, ProblemExt, ProblemKind, Result};

use crate::atomic_write::write_atomically;
use crate::sweep::console::{Console, shown};
use crate::sweep::folder::SweepFolder;
use crate::sweep::invocation::{Invocation, RUN_POINT};
use crate::sweep::slurm_settings::SlurmSettings;

/// Slurm's own default, for when there is no cluster to ask.
const DEFAULT_MAX_ARRAY_SIZE: usize = 1001;

/// Slurm takes 4,096 bytes after `--array=`. The throttle and the last range need some of them.
const LONGEST_ARRAY_TEXT: usize = 4040;

/// What the scripts of one sweep have in common.
pub(crate) struct Scripts<'a> {
    folder: &'a SweepFolder,
    slurm: &'a SlurmSettings,
    /// The most tasks in one array.
    size: usize,
    output: &'static str,
    /// The shell's commands, up to the point's number.
    commands: String,
}

/// The script of one job array, which is saved in the sweep's folder.
pub(crate) struct Script {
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
        program: &Invocation,
    ) -> Result<Self> {
        let size = slurm
            .max_array_size
            .map_or_else(|| max_array_size(slurm), |it| Ok(it.get()))?;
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
            quoted(Invocation::path()?)?,
            quoted(Invocation::keep_copy(&folder.dir)?)?,
        );
        commands += &format!(
            "program={original}\ncmp -s \"$program\" {copy} || program={copy}\nexec \"$program\""
        );
        for argument in program.prefix()? {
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

    /// As many of the first of these sorted `points` as one array can have.
    pub fn first_array<'p>(&self, points: &'p [usize]) -> &'p [usize] {
        let alike = points
            .chunk_by(|a, b| a / self.size == b / self.size)
            .next()
            .unwrap_or_default();
        let (mut count, mut length) = (0, 0);
        for run in alike.chunk_by(|a, b| a + 1 == *b) {
            if length > LONGEST_ARRAY_TEXT {
                break;
            }
            (count, length) = (count + run.len(), length + self.range(run).len() + 1);
        }
        &alike[..count]
    }

    /// The tasks of some points that follow one another.
    fn range(&self, run: &[usize]) -> String {
        let first = run[0] % self.size;
        if run.len() == 1 {
            first.to_string()
        } else {
            format!("{first}-{}", first + run.len() - 1)
        }
    }

    /// Saves the script of each array, and gives one that runs all of them once it is given to `sbatch`.
    pub fn for_user(
        &self,
        mut points: &[usize],
        live: &[String],
        console: &dyn Console,
    ) -> Result<String> {
        let mut scripts = Vec::<Script>::new();
        while let array @ [first, ..] = self.first_array(points) {
            let offset = first / self.size * self.size;
            let name = if scripts.iter().any(|script| script.offset == offset) {
                *first
            } else {
                offset
            };
            let script = self.write(array, name, if scripts.is_empty() { live } else { &[] })?;
            console.report(&format!("Saved as {}", shown(&script.path)));
            scripts.push(script);
            points = &points[array.len()..];
        }
        if let [only] = &scripts[..] {
            return Ok(only.text.clone());
        }
        // A script can have only one array, so this one submits the others.
        let mut text =
            header(&self.slurm.options()) + &format!("set -e\ncd {}\n", quoted(&self.folder.dir)?);
        for (position, script) in scripts.iter().enumerate() {
            let after = if position > 0 && self.is_throttled() {
                r#"--dependency="afterany:${job%%;*}" "#
            } else {
                ""
            };
            text += &format!(
                "job=$(sbatch --parsable {after}{})\n",
                script.path.file_name().unwrap_or_default().display()
            );
        }
        Ok(text)
    }

    /// Saves `array-{name}.sh`, whose tasks start once the jobs `after` have ended.
    pub fn write(&self, array: &[usize], name: usize, after: &[String]) -> Result<Script> {
        let offset = array[0] / self.size * self.size;
        let ranges = Vec::from_iter(
            array
                .chunk_by(|a, b| a + 1 == *b)
                .map(|run| self.range(run)),
        );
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
        options.extend(
            (!after.is_empty()).then(|| format!("--dependency=afterany:{}", after.join(":"))),
        );
        let mut text = header(&options);
        text += &format!(
            "{} \"$((SLURM_ARRAY_TASK_ID + {offset}))\"\n",
            self.commands
        );
        let path = self.folder.dir.join(format!("array-{name}.sh"));
        write_atomically(&path, &text)?;
        Ok(Script {
            path,
            text,
            options,
            offset,
        })
    }
}

fn header(options: &[String]) -> String {
    options
        .iter()
        .fold("#!/bin/sh\n".to_owned(), |text, option| {
            format!("{text}#SBATCH {option}\n")
        })
}

/// The most tasks in one array, on any of the clusters that may get it.
fn max_array_size(slurm: &SlurmSettings) -> Result<usize, Problem> {
    let given = slurm.options().iter().rev().find_map(|option| {
        Some(
            option
                .strip_prefix("--clusters=")
                .or(option.strip_prefix("--cluster="))?
                .to_owned(),
        )
    });
    let (clusters, mut config) = (
        given
            .or(std::env::var("SBATCH_CLUSTERS").ok())
            .unwrap_or_default(),
        String::new(),
    );
    for cluster in clusters.split(',') {
        let chosen = (!cluster.is_empty()).then(|| format!("--clusters={cluster}"));
        let output = Command::new("scontrol")
            .args(chosen)
            .args(["show", "config"])
            .output();
        config += &String::from_utf8_lossy(&output.map(|output| output.stdout).unwrap_or_default())
            .replace(' ', "");
    }
    let limits = config.split(['\n', ',']).filter_map(|entry| {
        let (name, value) = entry.rsplit_once('=')?;
        match (name, value.parse::<usize>().ok()?) {
            // Each task counts as a job, and Slurm keeps one place free.
            ("MaxJobCount", count) => Some(count.saturating_sub(1).max(1)),
            (_, count) => {
                (name == "MaxArraySize" || name.ends_with("max_array_tasks")).then_some(count)
            }
        }
    });
    match limits.min().unwrap_or(DEFAULT_MAX_ARRAY_SIZE) {
        0 => Err(Problem::unsupported(
            "this cluster has job arrays switched off",
        )),
        size => Ok(size),
    }
}

/// Quotes a word for the shell.
pub(crate) fn quoted(word: impl AsRef<OsStr>) -> Result<String, Problem> {
    let Some(text) = word.as_ref().to_str() else {
        let message = format!("`{}` is not valid Unicode", word.as_ref().display());
        return Err(Problem::new(ProblemKind::Unwritable, message));
    };
    Ok(format!("'{}'", text.replace('\'', r"'\''")))
}
