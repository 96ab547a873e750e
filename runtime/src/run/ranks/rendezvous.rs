//! Where the processes of one job leave word of the runs that they open.
//!
//! It is a hidden folder beside the runs, with a numbered folder for each notice. Rank 0 posts a notice.
//! Each other rank takes it by adding a file to its folder, but only while that rank 0 is alive.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use hyperconf_core::{Problem, ProblemExt, ProblemKind, Result, Value, ValueExt};

use super::environment::{RUN_ID, Rank};
use crate::digest::sha256;
use crate::run::process::{self, variable};
use crate::run::store::claim::{self, Owner};
use crate::run::store::folder;
use crate::run::store::records::{self, JsonRecord};

const NOTICE: &str = "notice.json";
const POLL: Duration = Duration::from_millis(50);
/// For how long after its notice rank 0 keeps a run that has ended already, for the ranks that have not come yet.
const GRACE: Duration = Duration::from_secs(3);

pub(crate) struct Rendezvous {
    parent: PathBuf,
    dir: PathBuf,
}

pub(crate) struct Notice {
    place: PathBuf,
    /// The run's folder.
    pub run: PathBuf,
    pub record: Value,
}

/// The ranks that rank 0 has posted a notice for.
pub(crate) struct Followers {
    place: PathBuf,
    size: Option<u32>,
    posted: Instant,
}

impl Rendezvous {
    /// The one with this `id` among the runs in `parent`.
    pub fn new(parent: &Path, id: &str) -> Self {
        Self {
            parent: parent.to_owned(),
            dir: parent.join(".jobs").join(&sha256(id)[..32]),
        }
    }

    pub fn of_ranks(parent: &Path, rank: &Rank) -> Result<Self, Problem> {
        let problem = Problem::new(
            ProblemKind::Missing,
            format!(
                "this process is rank {} of a job that has no run id",
                rank.number
            ),
        );
        let id = rank.job.as_ref().ok_or(problem.with_help(format!(
            "set `{RUN_ID}` to the same new value for all ranks"
        )))?;
        Ok(Self::new(parent, id))
    }

    /// Gives the notice's folder.
    pub fn post(&self, run: &Path, mut entries: Vec<(&str, Value)>) -> Result<PathBuf> {
        let run = run
            .strip_prefix(&self.parent)
            .map_or_else(|_| folder::absolute(run), |name| Ok(name.into()))?;
        entries.push(("run", Value::from_path(&run)));
        let number = folder::append(
            &self.dir,
            0,
            &[(NOTICE.into(), &records::text(NOTICE, entries)?)],
        )?;
        Ok(folder::absolute(&self.dir.join(number.to_string()))?)
    }

    /// Posts the notice of rank 0, which has claimed the run.
    pub fn invite(
        &self,
        run: &Path,
        rank: &Rank,
        mut entries: Vec<(&str, Value)>,
    ) -> Result<Followers> {
        entries.extend([
            ("leader", Owner::own_id().into()),
            ("size", rank.size.into()),
            ("address", address().into()),
            ("host", process::host().into()),
        ]);
        Ok(Followers {
            place: self.post(run, entries)?,
            size: rank.size,
            posted: Instant::now(),
        })
    }

    /// Oldest first.
    pub fn notices(&self) -> Result<Vec<Notice>> {
        let mut notices = Vec::new();
        for (_, place) in folder::by_number(&self.dir, "")? {
            if let Some(record) = JsonRecord::read(&place.join(NOTICE), "delete it")? {
                notices.push(Notice {
                    run: self.parent.join(record.get::<PathBuf>("run")?),
                    record: record.value,
                    place,
                });
            }
        }
        Ok(notices)
    }

    /// Waits for a notice of this rank's own leader that `fits`, and takes it.
    pub fn join(
        &self,
        rank: &Rank,
        patience: Duration,
        fits: &dyn Fn(&Notice) -> bool,
    ) -> Result<Notice> {
        let (start, earlier) = (Instant::now(), self.notices()?.len());
        loop {
            // A notice that has come during the wait was posted by a leader that was alive with this rank.
            let is_own = |(position, notice): &(usize, Notice)| {
                !notice.is_taken_by(rank.number)
                    && notice.is_of_job(rank)
                    && fits(notice)
                    && (*position >= earlier || notice.has_live_leader())
            };
            if let Some((_, notice)) = self.notices()?.into_iter().enumerate().find(is_own) {
                let mark = notice.place.join(rank.number.to_string());
                return Ok(File::create(&mark)
                    .map(|_| notice)
                    .map_err(|error| Problem::io("create", &mark, error))?);
            } else if start.elapsed() >= patience {
                let problem = Problem::new(
                    ProblemKind::Io,
                    format!(
                        "rank 0 has not created or resumed the run in `{}` in {patience:?}",
                        self.parent.display()
                    ),
                );
                return Err(problem.with_help("it must be running, with the same run id and `MASTER_ADDR`, on a shared file system").into());
            }
            std::thread::sleep(POLL);
        }
    }
}

/// Where rank 0 listens, if nothing but its port names the job. It is empty for this very machine.
fn address() -> Option<String> {
    let has_id = [RUN_ID, "SLURM_JOB_ID"]
        .into_iter()
        .find_map(variable)
        .or_else(process::torch_id)
        .is_some();
    let is_here = |address: &str| {
        address == "localhost"
            || address
                .parse::<std::net::IpAddr>()
                .is_ok_and(|ip| ip.is_loopback() || ip.is_unspecified())
    };
    variable("MASTER_ADDR").filter(|_| !has_id).map(|address| {
        if is_here(&address) {
            String::new()
        } else {
            address
        }
    })
}

impl Notice {
    pub fn is_taken_by(&self, rank: u32) -> bool {
        rank == 0 || self.place.join(rank.to_string()).exists()
    }

    /// Jobs on different machines may use one port.
    fn is_of_job(&self, rank: &Rank) -> bool {
        let has_address = match (address().as_deref(), self.record["address"].as_str()) {
            (Some(""), Some(_)) => self.record["host"] == process::host().as_str(),
            (Some(own), Some(theirs)) => own == theirs || theirs.is_empty(),
            _ => true,
        };
        has_address && self.record["size"] == Value::from(rank.size)
    }

    fn has_live_leader(&self) -> bool {
        let leader = self.record["leader"].as_str().unwrap_or_default();
        Owner::read(&self.run).is_some_and(|owner| owner.is(leader))
            && claim::while_idle(&self.run, || ()).is_none()
    }
}

impl Followers {
    pub fn wait(&self) {
        let have_come = || {
            self.size.is_some_and(|size| {
                (1..size).all(|rank| self.place.join(rank.to_string()).exists())
            })
        };
        while self.posted.elapsed() < GRACE && !have_come() {
            std::thread::sleep(POLL);
        }
    }
}
