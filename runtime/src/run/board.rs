//! Where the processes of one job leave word of the runs that they open.
//!
//! A board is a hidden folder beside the runs, with a numbered folder for each notice. Rank 0 posts
//! a notice. Each other rank takes it by adding a file to its folder, so a job that starts again
//! under the same id finds no notice left over.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use hyperconf_core::{Problem, ProblemKind, Result, Value};

use super::folder;
use super::ranks::{RUN_ID, Rank};
use super::records::{self, Record};
use crate::digest::sha256;

const NOTICE: &str = "notice.json";
const POLL: Duration = Duration::from_millis(50);
/// How long a rank waits for a notice that is surely its own, before it takes one that may be.
const GRACE: Duration = Duration::from_secs(3);

pub(super) struct Board {
    parent: PathBuf,
    dir: PathBuf,
}

pub(super) struct Notice {
    place: PathBuf,
    /// The run's folder.
    pub run: PathBuf,
    pub record: Value,
}

/// Whether a notice is the one that a rank waits for.
#[derive(PartialEq)]
pub(super) enum Fit {
    No,
    Maybe,
    Yes,
}

impl Board {
    /// The board with this `id` among the runs in `parent`.
    pub fn new(parent: &Path, id: &str) -> Self {
        Self {
            parent: parent.to_owned(),
            dir: parent.join(".jobs").join(&sha256(id)[..32]),
        }
    }

    /// The board of a job's ranks.
    pub fn of_ranks(parent: &Path, rank: &Rank) -> Result<Self, Problem> {
        let id = rank.job.as_ref().ok_or_else(|| {
            let message = format!(
                "this process is rank {} of a job that has no run id",
                rank.number
            );
            Problem::new(ProblemKind::Missing, message).with_help(format!(
                "set `{RUN_ID}` to the same new value for all ranks"
            ))
        })?;
        Ok(Self::new(parent, id))
    }

    pub fn post(&self, run: &Path, mut entries: Vec<(&str, Value)>) -> Result<()> {
        let run = run
            .strip_prefix(&self.parent)
            .map_or_else(|_| folder::absolute(run), |it| Ok(it.into()))?;
        entries.push(("run", Value::from_path(&run)));
        folder::append(
            &self.dir,
            0,
            &[(NOTICE.into(), &records::text(NOTICE, entries)?)],
        )
        .map(drop)
    }

    /// Oldest first.
    pub fn notices(&self) -> Result<Vec<Notice>> {
        let mut notices = Vec::new();
        for (_, place) in folder::by_number(&self.dir, "")? {
            if let Some(record) = Record::read(&place.join(NOTICE), "delete it")? {
                let run = self.parent.join(record.get::<PathBuf>("run")?);
                notices.push(Notice {
                    run,
                    record: record.value,
                    place,
                });
            }
        }
        Ok(notices)
    }

    /// Waits for rank 0's notice, and takes it. Gives `None` if it does not come in time.
    pub fn take(
        &self,
        rank: u32,
        patience: Duration,
        fit: &dyn Fn(&Notice) -> Fit,
    ) -> Result<Option<Notice>> {
        let start = Instant::now();
        loop {
            let waited = start.elapsed();
            let mut notices = self.notices()?;
            let taken = notices.iter().rposition(|it| it.is_taken_by(rank));
            let mut new = notices.split_off(taken.map_or(0, |it| it + 1));
            let may_guess = waited >= GRACE.min(patience);
            let guess = || {
                new.iter()
                    .rposition(|it| may_guess && fit(it) == Fit::Maybe)
            };
            if let Some(index) = new.iter().position(|it| fit(it) == Fit::Yes).or_else(guess) {
                let notice = new.swap_remove(index);
                let mark = notice.place.join(rank.to_string());
                File::create(&mark).map_err(|error| Problem::io("create", &mark, error))?;
                return Ok(Some(notice));
            } else if waited >= patience {
                return Ok(None);
            }
            std::thread::sleep(POLL);
        }
    }
}

impl Notice {
    pub fn is_taken_by(&self, rank: u32) -> bool {
        rank == 0 || self.place.join(rank.to_string()).exists()
    }

    pub fn number(&self, key: &str) -> Option<u64> {
        self.record[key].as_u64()
    }
}

pub(super) fn no_notice(wanted: &Path, patience: Duration) -> Problem {
    let message = format!(
        "rank 0 has not created `{}` in {patience:?}",
        wanted.display()
    );
    Problem::new(ProblemKind::Io, message)
        .with_help("it must be running, with the same run id, on a shared file system")
}
