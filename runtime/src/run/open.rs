//! The only way to open a run: a new one, an earlier one, or that of rank 0.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use hyperconf_core::format::write;
use hyperconf_core::{Format, Problem, ProblemExt, ProblemKind, Result, Value, ValueExt, clock};

use super::earlier::{Accepted, Earlier, NewStart};
use super::handle::Run;
use super::layout::Layout;
use super::mask::Mask;
use super::process;
use super::provenance::code::Code;
use super::provenance::inputs::Digests;
use super::ranks::attempts::Attempts;
use super::ranks::environment::{RUN_ID, Rank};
use super::ranks::rendezvous::{Notice, Rendezvous};
use super::signals::{Listener, Signal};
use super::store::claim::{Claim, Owner, Takeover};
use super::store::parent::Parent;
use super::store::records::JsonRecord;
use super::store::snapshot::{NewSnapshot, STATE_BEFORE};
use super::store::state::Status;
use super::store::stored::{self, NewConfig, Stored};
use super::store::{folder, records};

/// Tells a program that has restarted itself which runs it had opened.
pub(super) const REOPEN: &str = "HYPERCONF_REOPEN";
/// The folder and the [`ConfigBasis`] of each run that this process has opened.
static OPENED: Mutex<Vec<Value>> = Mutex::new(Vec::new());

pub(super) enum Goal {
    New,
    Resume(PathBuf),
    /// A sweep's point, which its supervisor has claimed for this process.
    #[cfg_attr(not(feature = "sweep"), expect(dead_code))]
    Point(PathBuf),
}

/// What a run's config is made from. Rank 0 decides it, and tells the others.
pub(super) struct ConfigBasis {
    pub now: Duration,
    /// The last snapshot, for a run that resumes.
    pub stored: Option<Stored>,
    /// Whether the command line changes that snapshot.
    pub has_changes: bool,
}

/// What gives a run its config: a command line, or a program that has loaded one itself.
pub(super) trait ConfigSource {
    /// Checks the config of a new run, and gives the layout that it asks for.
    fn new_layout(&mut self, now: Duration) -> Result<Layout>;
    /// Refuses to resume from the `last` snapshot if another program wrote it.
    fn check_author(&self, last: &Stored, dir: &Path) -> Result<(), Problem>;
    /// The config for the run in `dir`, with its warnings.
    fn config(&mut self, dir: &Path, basis: &ConfigBasis) -> Result<(NewConfig, Vec<Problem>)>;
}

pub(super) struct Opening<'a> {
    /// Of its folder, only the parent counts.
    pub layout: &'a Layout,
    pub goal: Goal,
    /// The program and its arguments.
    pub command: &'a [OsString],
    /// The name that the program asked for, if it opens its runs itself. It then also decides when to resume.
    pub own_name: Option<String>,
    pub accepted: Accepted,
    /// The run that a new one starts from.
    pub earlier: Option<&'a Earlier>,
}

impl Opening<'_> {
    pub fn open(&self, source: &mut dyn ConfigSource) -> Result<Run> {
        // It is caught from the start, so that no warning finds the run half open.
        let signals = Listener::new(&[Signal::Warning])?;
        let rank = match self.goal {
            Goal::Point(_) => Rank::ALONE,
            _ => self
                .layout
                .rank
                .clone()
                .map_or_else(Rank::from_environment, Ok)?,
        };
        let ranks = (rank.size != Some(1))
            .then(|| Rendezvous::of_ranks(&self.layout.parent, &rank))
            .transpose()?;
        let count = OPENED.lock().unwrap_or_else(PoisonError::into_inner).len();
        let (mut run, ticket) = match (
            before_restart().and_then(|runs| runs.get(count).cloned()),
            &ranks,
        ) {
            (Some(ticket), _) => self.follow(ticket["dir"].extract()?, ticket, &rank, source)?,
            (None, Some(ranks)) if rank.number > 0 => self.join(ranks, &rank, source)?,
            (None, ranks) => self.lead(ranks.as_ref(), &rank, source)?,
        };
        run.parent = Stored::last(run.dir())?
            .and_then(|last| Some(Parent::of(&last.record, run.dir())?.dir));
        run.shared().begin(signals, self.own_name.is_some())?;
        OPENED
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .push(ticket);
        Ok(run)
    }

    fn claim(&self, dir: &Path, is_own: bool) -> Result<Claim> {
        let from = match self.goal {
            Goal::Point(_) => Takeover::Supervisor,
            _ if is_own || self.own_name.is_some() => Takeover::ThisProcess,
            _ => Takeover::Nobody,
        };
        Ok(Claim::take(dir, from)??)
    }

    /// A user's own id must name one launch only.
    fn check_id(&self, ranks: &Rendezvous, rank: &Rank) -> Result<()> {
        let Some(name) = self
            .own_name
            .as_ref()
            .filter(|_| rank.is_unique && matches!(self.goal, Goal::New))
        else {
            return Ok(());
        };
        if ranks
            .notices()?
            .iter()
            .any(|notice| notice.record["name"] == &**name && notice.is_taken_by(rank.number))
        {
            let message = format!(
                "rank {} has started `{name}` with the run id `{}` before",
                rank.number,
                rank.job.as_deref().unwrap_or_default()
            );
            Err(
                Problem::new(ProblemKind::DuplicateKey, message).with_help(format!(
                    "resume that run, or set `{RUN_ID}` to the same new value for all ranks"
                )),
            )?;
        }
        Ok(())
    }

    /// Opens the run as its rank 0, and gives what another process needs in order to [`follow`](Self::follow).
    fn lead(
        &self,
        ranks: Option<&Rendezvous>,
        rank: &Rank,
        source: &mut dyn ConfigSource,
    ) -> Result<(Run, Value)> {
        ranks.map(|ranks| self.check_id(ranks, rank)).transpose()?;
        let attempts = match (&self.goal, &self.own_name) {
            (Goal::New | Goal::Resume(_), None) => Attempts::new(&self.layout.parent, self.command),
            _ => Attempts::default(),
        };
        let (earlier, mut basis) = (
            attempts.earlier()?,
            ConfigBasis {
                now: clock::now(),
                stored: None,
                has_changes: false,
            },
        );
        let (run, start) = match (&earlier, &self.goal) {
            (None, Goal::New) => self
                .create(&basis, source)
                .and_then(|created| attempts.add(created.0.dir(), None).map(|()| created))?,
            (Some(Notice { run: dir, .. }), _) | (None, Goal::Resume(dir) | Goal::Point(dir)) => {
                let claim = self.claim(dir, false)?;
                basis.stored = Stored::last(dir)?;
                let last = basis.stored.as_ref().map(|last| last.number);
                // If there is a later snapshot than the one that an earlier attempt changed, it has the changes already.
                basis.has_changes = earlier
                    .as_ref()
                    .map_or(matches!(self.goal, Goal::Resume(_)), |notice| {
                        notice.record["changes"].as_u64() == last
                    });
                attempts.add(dir, last.filter(|_| basis.has_changes))?;
                self.resume(dir, claim, &basis, source)?
            }
        };
        let entries = vec![
            ("dir", Value::from_path(run.dir())),
            ("start", start.into()),
            ("now", basis.now.as_micros().into()),
            ("from", basis.stored.map(|last| last.number).into()),
            ("has_changes", basis.has_changes.into()),
            ("is_resumed", run.is_resumed.into()),
            ("is_new_asked_for", matches!(self.goal, Goal::New).into()),
            ("name", self.own_name.clone().into()),
        ];
        run.shared().followers = ranks
            .map(|ranks| ranks.invite(run.dir(), rank, entries.clone()))
            .transpose()?;
        Ok((run, Value::from_iter(entries)))
    }

    fn digests(&self) -> Digests {
        Digests {
            runs: Some(self.layout.parent.clone()),
            ..Digests::default()
        }
    }

    /// The record of a start with this `config`, once it has been held to the `last` start or to the earlier run.
    fn snapshot(
        &self,
        config: &NewConfig,
        code: &Code,
        dir: &Path,
        last: Option<&Stored>,
    ) -> Result<NewSnapshot> {
        let mut snapshot = NewSnapshot::new(config, self.command, code);
        snapshot
            .record
            .extend(self.layout.is_debug().then(|| ("debug", true.into())));
        let start = NewStart {
            config,
            code,
            dir,
            accepted: self.accepted,
            snapshot: &mut snapshot,
        };
        match (last, self.earlier) {
            (Some(last), _) => start.resume(last)?,
            (None, Some(earlier)) => start.follow(earlier)?,
            (None, None) => {}
        }
        Ok(snapshot)
    }

    fn create(&self, basis: &ConfigBasis, source: &mut dyn ConfigSource) -> Result<(Run, u64)> {
        let (layout, mut warnings) = (source.new_layout(basis.now)?, Vec::new());
        let (mut digests, mut code) = (self.digests(), None);
        let dir = folder::first_free(layout.dir(), &mut |dir| {
            if folder::is_taken(dir) {
                return Ok(false);
            }
            let (mut config, ignored) = source.config(dir, basis)?;
            config.inputs = digests.of(config.schema, &config.value)?;
            let mut snapshot = self.snapshot(
                &config,
                code.get_or_insert_with(|| code_here(&config)),
                dir,
                None,
            )?;
            snapshot.record.push(("name", layout.name().into()));
            warnings = [ignored, snapshot.warnings.clone()].concat();
            snapshot.create_run(&config, dir, &layout.subfolders)
        })?;
        let claim = self.claim(&dir, false)?;
        code.iter().try_for_each(|code| code.store(&dir))?;
        Ok((
            Run {
                warnings,
                ..Run::new(layout.at(dir), 0, Some((1, claim)))?
            },
            1,
        ))
    }

    fn resume(
        &self,
        dir: &Path,
        claim: Claim,
        basis: &ConfigBasis,
        source: &mut dyn ConfigSource,
    ) -> Result<(Run, u64)> {
        basis
            .stored
            .iter()
            .try_for_each(|last| source.check_author(last, dir))?;
        let (mut config, mut warnings) = source.config(dir, basis)?;
        config.inputs = self.digests().of(config.schema, &config.value)?;
        let sweep = stored::sweep_of(dir);
        let of_sweep = |sweep: &PathBuf| {
            Code::of_sweep(&JsonRecord::read(&sweep.join("sweep.json"), "").ok()??.value)
        };
        let code = sweep
            .as_ref()
            .and_then(of_sweep)
            .unwrap_or_else(|| code_here(&config));
        let (mut snapshot, mut changes) = (
            self.snapshot(&config, &code, dir, basis.stored.as_ref())?,
            None,
        );
        let is_resumed = basis.stored.as_ref().is_none_or(|last| last.number > 0);
        if let Some(last) = &basis.stored {
            changes = Some(last.changes_to(&config)?.0).filter(|_| is_resumed || basis.has_changes);
        }
        snapshot.record.extend(
            Status::at_rest(dir)
                .ok()
                .map(|before| (STATE_BEFORE, before.0.to_string().into())),
        );
        code.store(sweep.as_deref().unwrap_or(dir))?;
        let start = snapshot.append_to(&config, dir)?;
        warnings.append(&mut snapshot.warnings);
        Ok((
            Run {
                is_resumed,
                changes,
                warnings,
                ..Run::new(self.layout.at(dir.to_owned()), 0, Some((start, claim)))?
            },
            start,
        ))
    }

    /// Waits for rank 0.
    fn join(
        &self,
        ranks: &Rendezvous,
        rank: &Rank,
        source: &mut dyn ConfigSource,
    ) -> Result<(Run, Value)> {
        self.check_id(ranks, rank)?;
        match &self.goal {
            // Rank 0 has the same mistakes, and would never come.
            Goal::New if process::attempt() == [0; 2] => drop(source.new_layout(clock::now())?),
            // The ranks may be threads.
            Goal::Resume(dir)
                if self.own_name.is_some()
                    && Owner::read(dir).is_some_and(|owner| owner.is(&Owner::own_id())) =>
            {
                let start = Stored::last(dir)?.map(|last| last.number);
                return self.follow(
                    dir.clone(),
                    Value::from_iter([("start", Value::from(start)), ("is_resumed", true.into())]),
                    rank,
                    source,
                );
            }
            _ => {}
        }
        let fits = |notice: &Notice| match &self.goal {
            _ if notice.record["is_new_asked_for"] != matches!(self.goal, Goal::New) => false,
            Goal::Resume(dir) => dir.canonicalize().ok() == notice.run.canonicalize().ok(),
            _ => self.own_name.as_ref().is_none_or(|name| {
                is_same_but_for_time(name, notice.record["name"].as_str().unwrap_or_default())
            }),
        };
        let notice = ranks.join(rank, self.layout.patience, &fits)?;
        self.follow(notice.run, notice.record, rank, source)
    }

    /// Takes part in the start that a `ticket` describes, with the config made as it was for that.
    fn follow(
        &self,
        dir: PathBuf,
        mut ticket: Value,
        rank: &Rank,
        source: &mut dyn ConfigSource,
    ) -> Result<(Run, Value)> {
        let basis = ConfigBasis {
            now: Duration::from_micros(ticket["now"].as_u64().unwrap_or(0)),
            stored: ticket["from"]
                .as_u64()
                .map(|number| Stored::read(&dir, number))
                .transpose()?,
            has_changes: ticket["has_changes"] == true,
        };
        let (start, (config, warnings)) = (
            ticket["start"]
                .as_u64()
                .ok_or_else(|| stored::no_run(&dir))?,
            source.config(&dir, &basis)?,
        );
        Stored::read(&dir, start)?
            .mismatch(&config, rank.number)?
            .map_or(Ok(()), Err)?;
        let writing = (rank.number == 0)
            .then(|| self.claim(&dir, true).map(|claim| (start, claim)))
            .transpose()?;
        ticket.insert("dir", Value::from_path(&dir))?;
        Ok((
            Run {
                is_resumed: ticket["is_resumed"] == true,
                warnings,
                ..Run::new(self.layout.at(dir), rank.number, writing)?
            },
            ticket,
        ))
    }
}

fn code_here(config: &NewConfig) -> Code {
    Code::here(Some(&Mask::of(config.schema, &config.value)))
}

/// Each rank reads the clock for itself, so a `${now}` in the name may differ.
fn is_same_but_for_time(a: &str, b: &str) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    a == b || (a.matches(is_digit).count() >= 4 && a.split(is_digit).eq(b.split(is_digit)))
}

/// The value of [`REOPEN`], for a process that is about to replace itself.
pub(super) fn opened_so_far() -> Result<String> {
    let runs = OPENED
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .clone();
    write::document(
        Format::Json,
        &Value::from_iter([
            ("process", Value::from(Owner::own_id())),
            ("runs", runs.into()),
        ]),
    )
}

/// The runs that this process had opened, if it has replaced itself. `exec` does not change its id.
pub(super) fn before_restart() -> Option<Vec<Value>> {
    let before = records::parse_line(process::variable(REOPEN)?.as_bytes())?;
    (before["process"] == &*Owner::own_id()).then(|| before["runs"].items().to_vec())
}
