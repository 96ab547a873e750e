//! Creating and resuming a layout's run. It warns where `start` would refuse.

use std::ffi::OsString;
use std::path::Path;

use hyperconf_core::origin::stored::SNAPSHOT_RECORD;
use hyperconf_core::{Problem, ProblemKind, Result};

use super::author::{self, Author};
use super::board::{self, Board, Fit, Notice};
use super::handle::Run;
use super::layout::Layout;
use super::lock::Lock;
use super::ranks::{self, RUN_ID, Rank};
use super::snapshot::NewSnapshot;
use super::stored::{self, NewConfig, Stored};
use super::{folder, process, state};
use crate::config::Config;
use crate::export;

impl Layout {
    /// Creates the run, with a snapshot of `config`. The folder appears whole or not at all.
    ///
    /// It never overwrites: if `name` is taken, the run is `name_2`, and so on. In a
    /// distributed job rank 0 creates it, and the other ranks wait and get the same folder.
    ///
    /// ```
    /// # use hyperconf::{Config, Format, Value, run::Layout};
    /// # let root = tempfile::tempdir()?;
    /// # let config = Value::from_text("lr: 0.1", Format::Yaml)?;
    /// let layout = Layout::training(&root, "baseline")?;
    /// assert!(layout.create(&config)?.layout().models().is_dir());
    /// assert!(layout.create(&config)?.layout().dir().ends_with("baseline_2"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the config cannot be saved, or the folder cannot be written; nothing is then left behind.
    /// If the ranks of a job have no run id, or one that was used before.
    pub fn create<T: Config>(&self, config: &T) -> Result<Run> {
        let author = Author::new(None, T::__PACKAGE_NAME);
        self.create_erased(&to_store(config, &author)?)
    }

    /// Opens the run in exactly this folder, finds its newest checkpoint, and adds a
    /// snapshot of `config` to the earlier ones. The [module](super) has an example.
    ///
    /// # Errors
    ///
    /// If there is no such run, if another program wrote it, or if the snapshot cannot be written.
    pub fn resume<T: Config>(&self, config: &T) -> Result<Run> {
        let author = Author::new(None, T::__PACKAGE_NAME);
        self.resume_erased(&to_store(config, &author)?)
    }

    fn own_rank(&self) -> Result<Rank, Problem> {
        self.rank.clone().map_or_else(Rank::from_environment, Ok)
    }

    // This and `resume_erased` are not generic, so that they are compiled only once.
    fn create_erased(&self, config: &NewConfig<'_>) -> Result<Run> {
        let rank = self.own_rank()?;
        if !rank.has_others || (rank.may_be_unrelated && rank.job.is_none()) {
            return self.create_alone(config);
        }
        let board = Board::of_ranks(&self.parent, &rank)?;
        let name = self.name();
        let was_started =
            |it: &Notice| it.record["name"] == name.as_str() && it.is_taken_by(rank.number);
        if rank.is_unique && board.notices()?.iter().any(was_started) {
            let id = rank.job.unwrap_or_default();
            let message = format!(
                "rank {} has started `{name}` with the run id `{id}` before",
                rank.number
            );
            let help =
                format!("resume that run, or set `{RUN_ID}` to the same new value for all ranks");
            return Err(Problem::new(ProblemKind::DuplicateKey, message)
                .with_help(help)
                .into());
        } else if rank.number > 0 {
            return self.join(&board, rank, config);
        }
        let run = self.create_alone(config)?;
        board.post(
            run.dir(),
            vec![
                ("name", name.into()),
                ("restarts", ranks::restarts().into()),
            ],
        )?;
        Ok(run)
    }

    fn create_alone(&self, config: &NewConfig<'_>) -> Result<Run> {
        let snapshot = NewSnapshot::new(config, &command());
        let name = |number| folder::numbered(&self.dir, number);
        let dir = folder::claim(&name, &mut |dir| {
            snapshot.create_run(config, dir, &self.subfolders)
        })?;
        let mut run = Run::new(self.at(dir), 0, Some(1))?;
        run.warnings = snapshot.warnings;
        Ok(run)
    }

    /// Waits for the run that rank 0 creates.
    fn join(&self, board: &Board, rank: Rank, config: &NewConfig<'_>) -> Result<Run> {
        let name = self.name();
        let is_ours = |it: &Notice| {
            it.record["name"]
                .as_str()
                .is_some_and(|it| is_same_but_for_time(it, &name))
        };
        let fit = |it: &Notice| match it.record["name"] == name.as_str() {
            true if it.number("restarts") == Some(ranks::restarts().into()) => Fit::Yes,
            _ if is_ours(it) || rank.may_be_unrelated => Fit::Maybe,
            _ => Fit::No,
        };
        let Some(notice) = board
            .take(rank.number, self.patience, &fit)?
            .filter(is_ours)
        else {
            return match rank.may_be_unrelated {
                true => self.create_alone(config),
                false => Err(board::no_notice(&self.dir, self.patience).into()),
            };
        };
        let mismatch = Stored::read(&notice.run, 1)?.mismatch(config, rank.number)?;
        let mut run = Run::new(self.at(notice.run), rank.number, None)?;
        run.warnings = [rank.warning, mismatch]
            .into_iter()
            .flatten()
            .map(Problem::logged)
            .collect();
        Ok(run)
    }

    fn resume_erased(&self, config: &NewConfig<'_>) -> Result<Run> {
        if !self.dir.is_dir() {
            return Err(stored::no_run(&self.dir).into());
        }
        let rank = self.own_rank()?;
        let resumed = |start| -> Result<Run> {
            let mut run = Run::new(self.clone(), rank.number, start)?;
            (run.is_resumed, run.checkpoint) = (true, self.newest_checkpoint()?);
            Ok(run)
        };
        if rank.number > 0 {
            return resumed(None);
        }
        let mut snapshot = NewSnapshot::new(config, &command());
        let (mut warnings, mut changes, mut dropped) = (Vec::new(), None, Vec::new());
        let mut is_running = Lock::is_held(&self.dir);
        match Stored::last(&self.dir) {
            Ok(Some(last)) => {
                let way_out = |problem: Problem| {
                    let record = last.file.with_file_name(SNAPSHOT_RECORD);
                    problem.with_help(format!(
                        "if it is the same program under a new name, take `{}` out of `{}`",
                        author::KEY,
                        record.display()
                    ))
                };
                config
                    .author
                    .check(Author::of_record(&last.record).as_ref(), &self.dir)
                    .map_err(way_out)?;
                let diff;
                (diff, dropped) = last.changes_to(config)?;
                changes = Some(diff);
                snapshot.compare(&last, config, &self.dir)?;
                is_running |=
                    process::running(&last.record).is_some_and(|it| it != std::process::id());
            }
            Ok(None) => {}
            Err(error)
                if error
                    .problems()
                    .iter()
                    .all(|it| it.kind() == ProblemKind::Io) =>
            {
                warnings = error.into_problems()
            }
            Err(error) => return Err(error),
        }
        match is_running {
            true => warnings.push(state::in_use(&self.dir)),
            false => state::clear(&self.dir)?,
        }
        let mut run = resumed(Some(snapshot.append_to(config, &self.dir)?))?;
        (run.changes, run.warnings) = (changes, dropped);
        warnings.extend(resume_warnings(&run));
        run.warnings.extend(
            warnings
                .into_iter()
                .map(Problem::logged)
                .chain(snapshot.warnings),
        );
        Ok(run)
    }
}

/// A layout is given a finished config, so it knows of no references.
fn to_store<'a, T: Config>(config: &T, author: &'a Author) -> Result<NewConfig<'a>> {
    Ok(NewConfig {
        schema: T::SCHEMA,
        value: config.to_value()?,
        references: &[],
        author,
    })
}

fn command() -> Vec<OsString> {
    std::env::args_os().collect()
}

/// Each rank reads the clock for itself, so a `${now}` in the name may differ.
fn is_same_but_for_time(a: &str, b: &str) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    a == b || (a.matches(is_digit).count() >= 4 && a.split(is_digit).eq(b.split(is_digit)))
}

/// The run whose snapshot is among the program's arguments, if that is not the run in `dir`.
fn other_run_given(dir: &Path) -> Option<String> {
    command().iter().find_map(|argument| {
        let path = argument.to_str()?.rsplit('=').next()?;
        let (run, _) = stored::snapshot_at(path.as_ref())?;
        (run.canonicalize().ok()? != dir.canonicalize().ok()?).then(|| run.display().to_string())
    })
}

fn resume_warnings(run: &Run) -> Vec<Problem> {
    let dir = run.dir();
    let name = dir.display();
    let warning = |message: String| Problem::new(ProblemKind::Ignored, message);
    let mut warnings = Vec::new();
    if run.checkpoint.is_none() {
        let message = format!("`{name}` has no saved state to resume from");
        warnings.push(warning(message));
    }
    if run.changes.is_none() {
        let message = format!("`{name}` has no snapshot to compare the config with");
        warnings.push(warning(message));
    }
    if let Some(changes) = run
        .changes
        .as_ref()
        .map(export::Diff::without_volatile)
        .filter(|it| !it.is_empty())
    {
        let message = format!("the config differs from the last snapshot of `{name}`");
        let notes = changes.differences().iter().map(ToString::to_string);
        warnings.push(notes.fold(warning(message), Problem::note));
    }
    let siblings = (2..).map(|number| folder::numbered(dir, number));
    if let Some(other) = other_run_given(dir) {
        let message = format!("resuming `{name}`, though the config is a snapshot of `{other}`");
        warnings.push(warning(message).with_help("to resume that one, give its name"));
    } else if let Some(later) = siblings.take_while(|it| it.is_dir()).last() {
        let message = format!("resuming `{name}`, though `{}` is newer", later.display());
        warnings.push(warning(message).with_help("to resume that one, give its name"));
    }
    warnings
}
