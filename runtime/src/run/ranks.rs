//! How the ranks of one distributed job come to share a folder.
//!
//! They meet in a hidden folder beside the runs. Each rank creates a file there, which shows
//! if a run id is used twice, and rank 0 writes the name of the run's folder.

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
    // `srun torchrun` on several nodes is one step, so Slurm's id is always shared.
    let mut id = variable(RUN_ID).or(slurms).or(torchs)?;
    for name in ["SLURM_RESTART_COUNT", "TORCHELASTIC_RESTART_COUNT"] {
        id.extend(variable(name).map(|count| format!("+{count}")));
    }
    Some(id)
}

impl Rank {
    pub fn from_environment() -> Result<Self, Problem> {
        // A batch script has a rank too, but only `srun` starts several, as a step.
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

    /// Registers this rank for the run that is wanted at `dir`, unless it is alone.
    pub fn join(&self, dir: &Path) -> Result<Option<Rendezvous>, Problem> {
        if self.is_alone {
            return Ok(None);
        }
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
            Ok(_) => Ok(Some(Rendezvous(place.join("folder")))),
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

/// The file in which rank 0 tells the other ranks the name of the run's folder.
pub(super) struct Rendezvous(PathBuf);

impl Rendezvous {
    pub fn announce(&self, created: &Path) -> Result<()> {
        let name = created.file_name().unwrap_or_default();
        write_atomically(&self.0, &name.to_string_lossy())
    }

    /// Waits for rank 0 to announce the folder, which is `wanted` or one of its siblings.
    pub fn wait(&self, wanted: &Path, patience: Duration) -> Result<PathBuf, Problem> {
        let start = Instant::now();
        loop {
            match fs::read_to_string(&self.0) {
                Ok(name) => return Ok(wanted.with_file_name(name)),
                Err(error) if error.kind() != ErrorKind::NotFound => {
                    return Err(Problem::io("read", &self.0, error));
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
}
