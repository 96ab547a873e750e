//! What launchers say of a distributed job in their variables.

use hyperconf_core::{Problem, ProblemExt, ProblemKind};

use crate::run::process::{self, torch_id, variable};

pub(crate) const RUN_ID: &str = "HYPERCONF_RUN_ID";

/// This process's place in a distributed job.
#[derive(Clone, Debug)]
pub(crate) struct Rank {
    pub number: u32,
    /// How many ranks the job has, if its launcher says so.
    pub size: Option<u32>,
    /// What the ranks of this job have in common.
    pub job: Option<String>,
    /// Whether the user has promised that no other launch has that id.
    pub is_unique: bool,
}

fn count(name: &str) -> Result<Option<u32>, Problem> {
    let refusal = |text| {
        Problem::invalid(format!(
            "the variable `{name}` must be a rank or a count, such as 0, not `{text}`"
        ))
    };
    variable(name)
        .map(|text| text.parse().map_err(|_| refusal(text)))
        .transpose()
}

/// The step that `srun` started. A batch script or `salloc` has none, a negative one or a reserved one.
fn slurm_step() -> Option<String> {
    variable("SLURM_STEP_ID")
        .filter(|step| step.parse::<u32>().is_ok_and(|step| step < 0xffff_fff0))
}

fn job() -> Option<String> {
    let parts = match variable(RUN_ID) {
        Some(id) => vec![Some(id)],
        // `mpirun` starts only its remote ranks in a step.
        None if variable("OMPI_COMM_WORLD_RANK").is_some() => {
            ["SLURM_JOB_ID", "PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid"]
                .map(variable)
                .to_vec()
        }
        None => vec![
            variable("SLURM_JOB_ID"),
            slurm_step(),
            torch_id(),
            variable("MASTER_PORT"),
        ],
    };
    let id = Vec::from_iter(parts.into_iter().flatten()).join(".");
    (!id.is_empty()).then(|| {
        format!(
            "{id}{}",
            Some(process::attempt()[0])
                .filter(|&requeues| requeues > 0)
                .map_or(String::new(), |requeues| format!("+{requeues}"))
        )
    })
}

impl Rank {
    pub const ALONE: Self = Self {
        number: 0,
        size: Some(1),
        job: None,
        is_unique: false,
    };

    pub fn from_environment() -> Result<Self, Problem> {
        let (number, size) = number_and_size()?;
        if let Some(size) = size.filter(|&size| number >= size) {
            let problem = Problem::invalid(format!(
                "this process is rank {number} of a job that has only {size}"
            ));
            return Err(problem.with_help("set `RANK` and `WORLD_SIZE` to the true numbers"));
        }
        let has_own_id = variable(RUN_ID).is_some()
            || (variable("SLURM_JOB_ID").is_none() && torch_id().is_some());
        Ok(Self {
            number,
            size,
            job: job(),
            is_unique: has_own_id && variable("TORCHELASTIC_RESTART_COUNT").is_none(),
        })
    }
}

fn number_and_size() -> Result<(u32, Option<u32>), Problem> {
    for (rank, size) in [
        ("RANK", "WORLD_SIZE"),
        ("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"),
        ("PMI_RANK", "PMI_SIZE"),
    ] {
        if let Some(number) = count(rank)? {
            return Ok((number, count(size)?));
        }
    }
    let (world, tasks, node) = (
        count("WORLD_SIZE")?,
        count("SLURM_STEP_NUM_TASKS")?,
        count("NODE_RANK")?.or(count("GROUP_RANK")?),
    );
    let are_tasks_ranks =
        slurm_step().is_some() && tasks > Some(1) && world.is_none_or(|world| tasks == Some(world));
    if let Some(local) =
        count("LOCAL_RANK")?.filter(|_| !are_tasks_ranks && (node.is_some() || world > Some(1)))
    {
        return match (node, count("LOCAL_WORLD_SIZE")?) {
            (Some(0), _) => Ok((local, world)),
            (Some(node), Some(per_node)) => {
                Ok((node.saturating_mul(per_node).saturating_add(local), world))
            }
            (None, per_node) if per_node == world => Ok((local, world)),
            _ => Err(Problem::new(
                ProblemKind::Missing,
                "this process's rank is not known, only its `LOCAL_RANK`",
            )
            .with_help("set `RANK`, or both `NODE_RANK` and `LOCAL_WORLD_SIZE`")),
        };
    }
    // Slurm gives a batch script rank 0, though it runs alone.
    let is_task =
        |&number: &u32| number > 0 || slurm_step().is_some() || variable(RUN_ID).is_some();
    Ok(count("SLURM_PROCID")?
        .filter(is_task)
        .map_or((0, Some(1)), |number| (number, tasks)))
}
