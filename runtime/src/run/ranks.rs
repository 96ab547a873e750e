//! What launchers say of a distributed job in their variables.

use hyperconf_core::{Problem, ProblemKind};

pub(super) const RUN_ID: &str = "HYPERCONF_RUN_ID";
const TORCH_RESTARTS: &str = "TORCHELASTIC_RESTART_COUNT";

/// This process's place in a distributed job.
#[derive(Clone, Debug, Default)]
pub(super) struct Rank {
    pub number: u32,
    /// Whether the job has other ranks.
    pub has_others: bool,
    /// What the ranks of this job have in common.
    pub job: Option<String>,
    /// Whether the user has promised that no other launch has that id.
    pub is_unique: bool,
    /// Whether the launcher is also used to start unrelated programs, as `mpirun` is.
    pub may_be_unrelated: bool,
    pub warning: Option<Problem>,
}

pub(super) fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|text| !text.is_empty())
}

fn count(name: &str) -> Option<u32> {
    variable(name)?.parse().ok()
}

/// How often Slurm has started this job again.
pub(super) fn requeues() -> u32 {
    count("SLURM_RESTART_COUNT").unwrap_or(0)
}

/// How often this node's `torchrun` has started its workers again. Other nodes may count otherwise.
pub(super) fn restarts() -> u32 {
    count(TORCH_RESTARTS).unwrap_or(0)
}

/// The step that `srun` started. A batch script or `salloc` has none, a negative one or a reserved one.
fn slurm_step() -> Option<u32> {
    count("SLURM_STEP_ID").filter(|&it| it < 0xffff_fff0)
}

/// `torchrun` says "none" where it was given no id.
pub(super) fn torch_id() -> Option<String> {
    variable("TORCHELASTIC_RUN_ID").filter(|id| id != "none")
}

/// The id of the job, and whether the user chose it for this launch alone.
fn job() -> Option<(String, bool)> {
    let (own, slurm) = (variable(RUN_ID), variable("SLURM_JOB_ID"));
    let is_unique = (own.is_some() || (slurm.is_none() && torch_id().is_some()))
        && variable(TORCH_RESTARTS).is_none();
    let parts = match own {
        Some(id) => vec![Some(id)],
        // `mpirun` starts only its remote ranks in a step.
        None if variable("OMPI_COMM_WORLD_RANK").is_some() => {
            vec![
                slurm,
                variable("PMIX_NAMESPACE"),
                variable("OMPI_MCA_ess_base_jobid"),
            ]
        }
        None => vec![
            slurm,
            slurm_step().map(|it| it.to_string()),
            torch_id(),
            variable("MASTER_PORT"),
        ],
    };
    let id = Vec::from_iter(parts.into_iter().flatten()).join(".");
    match requeues() {
        _ if id.is_empty() => None,
        0 => Some((id, is_unique)),
        count => Some((format!("{id}+{count}"), is_unique)),
    }
}

impl Rank {
    pub fn from_environment() -> Result<Self, Problem> {
        let rank = |name| {
            let refusal = |text| {
                Problem::invalid(format!(
                    "the variable `{name}` must be a rank, such as 0, not `{text}`"
                ))
            };
            variable(name)
                .map(|text| text.parse::<u32>().map_err(|_| refusal(text)))
                .transpose()
        };
        let (job, is_unique) = job().unzip();
        let mut found = Self {
            job,
            is_unique: is_unique == Some(true),
            ..Self::default()
        };
        let (world, tasks) = (count("WORLD_SIZE"), count("SLURM_STEP_NUM_TASKS"));
        // Slurm gives a batch script rank 0, though it runs alone.
        let is_task = slurm_step().is_some() || variable(RUN_ID).is_some();
        let (number, size) = if let Some(number) = rank("RANK")? {
            (number, world)
        } else if let Some(number) = rank("OMPI_COMM_WORLD_RANK")? {
            found.may_be_unrelated = true;
            (number, count("OMPI_COMM_WORLD_SIZE"))
        } else if let (Some(local), Some(node)) = (
            count("LOCAL_RANK"),
            count("NODE_RANK").or(count("GROUP_RANK")),
        ) && !(slurm_step().is_some()
            && tasks > Some(1)
            && world.is_none_or(|it| tasks == Some(it)))
        {
            found.may_be_unrelated = true;
            let per_node = count("LOCAL_WORLD_SIZE");
            found.warning = (node > 0 && per_node.is_none()).then(inexact);
            let per_node = per_node.or(world).unwrap_or(1 << 16);
            (node.saturating_mul(per_node).saturating_add(local), world)
        } else {
            match rank("SLURM_PROCID")? {
                Some(number) if number > 0 || is_task => (number, tasks),
                _ => (0, Some(1)),
            }
        };
        (found.number, found.has_others) = (number, number > 0 || size != Some(1));
        Ok(found)
    }
}

fn inexact() -> Problem {
    let message =
        "this process's rank is unique, but not its true number: the size of a node is not known";
    Problem::new(ProblemKind::Missing, message).with_help("set `LOCAL_WORLD_SIZE` or `RANK`")
}
