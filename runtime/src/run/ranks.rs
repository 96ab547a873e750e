//! How the ranks of one distributed job agree on a run's folder.
//!
//! They use a hidden folder beside the runs, named after the run and its id. Each rank creates
//! a file there, which fails if the id was used before. Rank 0 then writes the name of the
//! run's folder there, and the other ranks wait for it.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use hyperconf_core::{Problem, ProblemKind, Result};

use crate::atomic_write::write_atomically;
use crate::export::sha256;

const RUN_ID: &str = "HYPERCONF_RUN_ID";
const POLL: Duration = Duration::from_millis(50);

/// This process's place in a distributed job.
#[derive(Clone, Debug)]
pub(super) struct Rank {
    pub number: u32,
    pub run_id: Option<String>,
    /// Whether there are no other ranks.
    pub is_alone: bool,
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|text| !text.is_empty())
}

/// The id that the ranks of this launch share. A restart counts as a new launch.
fn run_id() -> Option<String> {
    let step = variable("SLURM_STEP_ID").unwrap_or_default();
    let slurms = variable("SLURM_JOB_ID").map(|job| format!("{job}.{step}"));
    // `torchrun` says "none" where it was given no id.
    let torchs = variable("TORCHELASTIC_RUN_ID").filter(|id| id != "none");
    // Slurm's id comes before torch's: under `srun torchrun`, all nodes share it.
    let mut id = variable(RUN_ID).or(slurms).or(torchs)?;
    for name in ["SLURM_RESTART_COUNT", "TORCHELASTIC_RESTART_COUNT"] {
        id.extend(variable(name).map(|count| format!("+{count}")));
    }
    Some(id)
}

impl Rank {
    pub fn from_environment() -> Result<Self, Problem> {
        // Slurm gives a batch script rank 0, though it runs alone. Only `srun` starts
        // several ranks, and it also sets a step id.
        let is_script = variable("SLURM_STEP_ID").or(variable(RUN_ID)).is_none();
        let (name, text, size) = match (variable("RANK"), variable("SLURM_PROCID")) {
            (Some(rank), _) => ("RANK", rank, variable("WORLD_SIZE")),
            (None, Some(rank)) if rank != "0" || !is_script => {
                ("SLURM_PROCID", rank, variable("SLURM_STEP_NUM_TASKS"))
            }
            // Any other process is rank 0 of 1.
            _ => ("RANK", "0".to_owned(), Some("1".to_owned())),
        };
        let Ok(number) = text.parse() else {
            let message = format!("the variable `{name}` must be a rank, such as 0, not `{text}`");
            return Err(Problem::invalid(message));
        };
        Ok(Self {
            number,
            run_id: run_id(),
            is_alone: number == 0 && size.is_some_and(|size| size == "1"),
        })
    }

    /// Returns the run's folder, which is `wanted` or one of its siblings. Rank 0 calls
    /// `create`, and the other ranks wait for it.
    pub fn share(
        &self,
        wanted: &Path,
        patience: Duration,
        create: impl FnOnce() -> Result<PathBuf>,
    ) -> Result<PathBuf> {
        if self.is_alone {
            return create();
        }
        let announcement = self.register(wanted)?.join("folder");
        if self.number > 0 {
            return Ok(wait(&announcement, wanted, patience)?);
        }
        let created = create()?;
        let name = created.file_name().unwrap_or_default().to_string_lossy();
        write_atomically(&announcement, &name).map(|()| created)
    }

    /// Creates this rank's file in the job's hidden folder, and returns that folder.
    fn register(&self, dir: &Path) -> Result<PathBuf, Problem> {
        let rank = self.number;
        let help = format!("set `{RUN_ID}` to the same new value for all ranks");
        let Some(id) = &self.run_id else {
            let message = format!("this process is rank {rank} of a job that has no run id");
            return Err(Problem::new(ProblemKind::Missing, message).with_help(help));
        };
        let name = dir.file_name().unwrap_or_default().to_string_lossy();
        let hash = sha256(&format!("{name}/{id}"));
        let place = dir.with_file_name(".jobs").join(&hash[..32]);
        let own_file = place.join(rank.to_string());
        fs::create_dir_all(&place).map_err(|error| Problem::io("create", dir, error))?;
        match File::create_new(&own_file) {
            Ok(_) => Ok(place),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                let message =
                    format!("rank {rank} has started `{name}` with the run id `{id}` before");
                let problem = Problem::new(ProblemKind::DuplicateKey, message);
                Err(problem.with_help(format!("resume that run, or {help}")))
            }
            Err(error) => Err(Problem::io("create", &own_file, error)),
        }
    }
}

/// Waits until rank 0 has written the name of the run's folder to `announcement`.
fn wait(announcement: &Path, wanted: &Path, patience: Duration) -> Result<PathBuf, Problem> {
    let start = Instant::now();
    loop {
        match fs::read_to_string(announcement) {
            Ok(name) => return Ok(wanted.with_file_name(name)),
            Err(error) if error.kind() != ErrorKind::NotFound => {
                return Err(Problem::io("read", announcement, error));
            }
            Err(_) if start.elapsed() < patience => std::thread::sleep(POLL),
            Err(_) => break,
        }
    }
    let wanted = wanted.display();
    let message = format!("rank 0 has not created `{wanted}` in {patience:?}");
    let help = "it must be running, with the same name and run id, on a shared file system";
    Err(Problem::new(ProblemKind::Io, message).with_help(help))
}
