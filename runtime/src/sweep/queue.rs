//! The jobs that a sweep has given to Slurm, and how they stand there.

use std::collections::HashMap;
use std::io::ErrorKind;
use std::process::Command;

use hyperconf_core::{Problem, ProblemExt, ProblemKind, Result, Value};

use super::folder::SweepFolder;
use crate::run::store::folder;
use crate::run::store::records::{self, JsonRecord};
use crate::run::store::state::{State, Status};

const JOBS: &str = "jobs";

#[derive(Default)]
pub(super) struct Queue {
    /// For each point that was submitted: `Queued` or `Running` while Slurm has it, and then `Lost`.
    points: HashMap<usize, State>,
    /// The arrays that have not ended.
    pub live_jobs: Vec<String>,
}

/// Records a job array. `id` is as `sbatch` gave it, and `offset` is the point of its task 0.
pub(super) fn add(sweep: &SweepFolder, id: &str, offset: usize, points: &[usize]) -> Result<()> {
    let record = records::text(
        "job.json",
        [
            ("id", Value::from(id)),
            ("offset", offset.into()),
            ("points", points.to_vec().into()),
        ],
    )?;
    folder::append(&sweep.dir.join(JOBS), 0, &[("job.json".into(), &record)]).map(drop)
}

impl Queue {
    pub fn read(sweep: &SweepFolder) -> Result<Self> {
        let mut queue = Self::default();
        for (_, dir) in folder::by_number(&sweep.dir.join(JOBS), "")? {
            let path = dir.join("job.json");
            let Some(record) = JsonRecord::read(
                &path,
                "once `squeue` shows none of the sweep's jobs, delete it",
            )?
            else {
                continue;
            };
            for point in record.get::<Vec<usize>>("points")? {
                queue.points.entry(point).or_insert(State::Lost);
            }
            let offset: usize = record.get("offset")?;
            let id: String = record.get("id")?;
            let tasks = tasks(&id)?;
            queue.live_jobs.extend(
                id.split(';')
                    .next()
                    .filter(|_| !tasks.is_empty())
                    .map(str::to_owned),
            );
            for (task, state) in tasks {
                queue.points.insert(offset.saturating_add(task), state);
            }
        }
        Ok(queue)
    }

    /// Whether Slurm is running the point, or is going to.
    pub fn has(&self, index: usize) -> bool {
        self.points.get(&index).is_some_and(|it| *it != State::Lost)
    }

    /// A point's status, with what only Slurm knows.
    pub fn status(&self, sweep: &SweepFolder, index: usize) -> Result<Status> {
        let status = Status::read(&sweep.point(index))?;
        Ok(match (status.0, self.points.get(&index)) {
            (State::Finished | State::Pruned | State::Running, _) | (_, None) => status,
            (State::Queued, Some(&state))
            | (_, Some(&state @ (State::Queued | State::Running))) => Status(state, None),
            _ => status,
        })
    }
}

/// The tasks of a job array that have not ended.
fn tasks(id: &str) -> Result<Vec<(usize, State)>, Problem> {
    let (job, cluster) = id
        .split_once(';')
        .map_or((id, None), |(job, cluster)| (job, Some(cluster)));
    let mut squeue = Command::new("squeue");
    squeue
        .args(["--all", "--noheader", "--array", "--format=%K %T"])
        .arg(format!("--jobs={job}"));
    squeue.args(cluster.map(|it| format!("--clusters={it}")));
    // These variables would hide some jobs.
    for (name, _) in
        std::env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"SQUEUE_"))
    {
        squeue.env_remove(name);
    }
    let output = match squeue.output() {
        // The sweep has been copied away from its cluster.
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        output => output.map_err(|error| Problem::io("run", "squeue".as_ref(), error))?,
    };
    let complaint = String::from_utf8_lossy(&output.stderr);
    // Slurm forgets a job some minutes after its end.
    if !output.status.success() && !complaint.contains("Invalid job id") {
        let problem = Problem::new(
            ProblemKind::Io,
            format!("`squeue` cannot tell if job {job} is still running"),
        );
        return Err(complaint.lines().fold(problem, Problem::note));
    }
    let task = |line: &str| {
        let (task, state) = line.trim().split_once(' ')?;
        let is_running = matches!(state, "RUNNING" | "COMPLETING");
        Some((
            task.parse().ok()?,
            if is_running {
                State::Running
            } else {
                State::Queued
            },
        ))
    };
    Ok(String::from_utf8_lossy(&output.stdout)
        .lines()
        .filter_map(task)
        .collect())
}
