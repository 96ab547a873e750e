//! How the ranks of one distributed job come to share a folder.
//!
//! They meet in a hidden folder beside the runs. Each rank signs in there, so an id
//! that is used twice is found out, and rank 0 leaves the name of the run's folder.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use hyperconf_core::error::{Problem, ProblemKind, Result};

use crate::export::{sha256, write_atomically};

const RUN_ID: &str = "HYPERCONF_RUN_ID";
const ANSWER: &str = "folder";
const POLL: Duration = Duration::from_millis(50);

#[derive(Clone, Debug)]
pub(super) struct Job {
    pub rank: u32,
    pub id: Option<String>,
    /// Whether there are no other ranks.
    pub is_alone: bool,
}

impl Job {
    pub fn from_environment() -> Result<Self, Problem> {
        let variable = |name: &str| std::env::var(name).ok().filter(|text| !text.is_empty());
        // A batch script has a rank too, but only `srun` starts several, as a step.
        let is_script = variable("SLURM_STEP_ID").or(variable(RUN_ID)).is_none();
        let (name, size) = match (variable("RANK"), variable("SLURM_PROCID")) {
            (Some(_), _) => ("RANK", variable("WORLD_SIZE")),
            (None, Some(rank)) if rank != "0" || !is_script => {
                ("SLURM_PROCID", variable("SLURM_STEP_NUM_TASKS"))
            }
            _ => {
                return Ok(Self {
                    rank: 0,
                    id: None,
                    is_alone: true,
                });
            }
        };
        let text = variable(name).unwrap_or_default();
        let rank = text.parse().map_err(|_| {
            Problem::invalid(format!(
                "the variable `{name}` must be a rank, such as 0, not `{text}`"
            ))
        })?;
        // `torchrun` says "none" where it was given no id.
        let torchs = variable("TORCHELASTIC_RUN_ID").filter(|id| id != "none");
        let slurms = || {
            Some(format!(
                "{}.{}",
                variable("SLURM_JOB_ID")?,
                variable("SLURM_STEP_ID").unwrap_or_default()
            ))
        };
        // `srun torchrun` on several nodes is one step, so Slurm's id is always shared.
        let id = variable(RUN_ID).or(slurms()).or(torchs).map(|id| {
            let restarts = ["SLURM_RESTART_COUNT", "TORCHELASTIC_RESTART_COUNT"].map(variable);
            restarts
                .into_iter()
                .flatten()
                .fold(id, |id, count| format!("{id}+{count}"))
        });
        Ok(Self {
            rank,
            id,
            is_alone: rank == 0 && size.is_some_and(|size| size == "1"),
        })
    }

    /// Signs in for the run that is wanted at `dir`, unless there is nobody to meet.
    pub fn meet(&self, dir: &Path) -> Result<Option<Meeting>, Problem> {
        if self.is_alone {
            return Ok(None);
        }
        let help = format!("set `{RUN_ID}` to the same new value for all ranks");
        let Some(id) = &self.id else {
            let message = format!(
                "this process is rank {} of a job that has no run id",
                self.rank
            );
            return Err(Problem::new(ProblemKind::Missing, message).with_help(help));
        };
        let name = dir.file_name().unwrap_or_default().to_string_lossy();
        let place = dir
            .with_file_name(".jobs")
            .join(&sha256(&format!("{name}/{id}"))[..32]);
        let signature = place.join(self.rank.to_string());
        fs::create_dir_all(&place).map_err(|error| Problem::io("create", dir, error))?;
        match File::create_new(&signature) {
            Ok(_) => Ok(Some(Meeting {
                place,
                dir: dir.to_owned(),
            })),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                let message = format!(
                    "rank {} has started `{name}` with the run id `{id}` before",
                    self.rank
                );
                Err(Problem::new(ProblemKind::DuplicateKey, message)
                    .with_help(format!("resume that run, or {help}")))
            }
            Err(error) => Err(Problem::io("create", &signature, error)),
        }
    }
}

pub(super) struct Meeting {
    place: PathBuf,
    dir: PathBuf,
}

impl Meeting {
    pub fn announce(&self, created: &Path) -> Result<()> {
        write_atomically(
            &self.place.join(ANSWER),
            &created.file_name().unwrap_or_default().to_string_lossy(),
        )
    }

    /// Waits for rank 0 to announce the folder.
    pub fn wait(&self, patience: Duration) -> Result<PathBuf, Problem> {
        let (answer, start) = (self.place.join(ANSWER), Instant::now());
        loop {
            match fs::read_to_string(&answer) {
                Ok(name) => return Ok(self.dir.with_file_name(name)),
                Err(error) if error.kind() != ErrorKind::NotFound => {
                    return Err(Problem::io("read", &answer, error));
                }
                Err(_) if start.elapsed() < patience => std::thread::sleep(POLL),
                Err(_) => {
                    let message = format!(
                        "rank 0 has not created `{}` in {patience:?}",
                        self.dir.display()
                    );
                    let help = "it must be running, with the same name and run id, on a shared file system";
                    return Err(Problem::new(ProblemKind::Io, message).with_help(help));
                }
            }
        }
    }
}
