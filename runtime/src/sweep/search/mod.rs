//! A sweep that picks each point from the results so far.
//!
//! To a launcher it is a sweep like any other. The supervisor of a point that has no folder yet picks
//! it, under the sweep's lock. So it works alike on one machine and on a cluster.

mod axes;
mod journal;
mod new;
mod pick;
mod prune;
mod saved;
mod space;
mod tpe;
mod trial;
mod trials;
mod unchanged;

use std::ffi::OsString;
use std::path::Path;
use std::time::Duration;

use hyperconf_core::origin::MASK;
use hyperconf_core::{Problem, ProblemKind, Result, Value, suggest};

use self::axes::Axes;
pub(super) use self::new::NewSearch;
use self::saved::SavedSearch;
use self::space::Space;
use self::trial::Trial;
use self::trials::{Memory, Update};
use super::caller::Caller;
use super::console::{Console, shown};
use super::folder::SweepFolder;
use super::secrets::{self, Argument};
use super::settings::Objective;
use crate::config::Config;
use crate::run::life::Pruner;
use crate::run::metrics::Summary;
use crate::run::stored::Stored;
use crate::run::{Run, State};

/// If this many points have finished and none has logged the metric, its name must be wrong.
const WITHOUT_METRIC: usize = 3;

/// A saved search, with its layers made again.
pub(super) struct Search<T> {
    space: Space<T>,
    objective: Objective,
    memory: Memory,
}

impl<T: Config> Search<T> {
    /// `None` if the sweep is no search. The secrets among the `arguments` and in the caller's files are added to the folder's.
    pub fn open(
        folder: &mut SweepFolder,
        arguments: &[Argument],
        caller: &Caller<'_, T>,
    ) -> Result<Option<Self>> {
        let Some(objective) = folder.objective.clone().filter(|_| folder.is_search) else {
            return Ok(None);
        };
        let (mut axes, secrets) = (
            Axes::new(SavedSearch::read(&folder.dir)?)?,
            &mut folder.secrets,
        );
        secrets.arguments.extend_from_slice(arguments);
        axes.restore(&secrets.arguments, T::SCHEMA)?;
        axes.drop_keys(&folder.dropped)?;
        if caller
            .masked_flags()
            .iter()
            .any(|flag| !axes.saved.flags.contains(flag))
        {
            let given = caller.loader.clone().merged().unwrap_or_default();
            for key in &axes.saved.secrets {
                let secret = given.get(key).ok().map(Value::revealed);
                let secret = secret.filter(|secret| {
                    secret.origin.file().is_some() && secret.spelling() != Some(MASK)
                });
                secrets
                    .named
                    .extend(secret.map(|secret| (key.clone(), secret.clone())));
            }
        }
        let saved = &axes.saved;
        let loader = (caller.remake)(saved.flags.iter().map(OsString::from).collect())?
            .values(secrets.named.clone());
        let loader = loader
            .with_copies(saved.files.clone())
            .at_time(Duration::from_micros(saved.now));
        let loader = loader.for_many_loads();
        let mut space = Space {
            axes,
            loader,
            added: Vec::new(),
        };
        in_working_dir(folder, || unchanged::check(&mut space, folder))?;
        Ok(Some(Self {
            space,
            objective,
            memory: Memory::default(),
        }))
    }

    pub fn keys_of_secrets(&self) -> Vec<String> {
        let saved = &self.space.axes.saved;
        saved
            .secrets
            .iter()
            .chain(saved.withheld.iter().map(|(_, key)| key))
            .cloned()
            .collect()
    }

    /// The secrets of a point, which its draws give again.
    pub fn secrets_of(&self, folder: &SweepFolder, point: &Stored) -> Result<Vec<(String, Value)>> {
        match self
            .space
            .axes
            .recorded(&point.record)
            .filter(|_| point.text.contains(MASK))
        {
            Some(mut draws) => Ok(secrets::of(
                &in_working_dir(folder, || self.space.load(&mut draws, None))?.encode(),
            )),
            None => Ok(Vec::new()),
        }
    }

    /// Reads every point's folder again. It gives the points that can no longer be run, each with the reason.
    pub fn catch_up(
        &mut self,
        folder: &SweepFolder,
        console: &dyn Console,
    ) -> Result<Vec<(usize, Problem)>> {
        let mut update =
            Update::begin(&mut self.memory, folder, &self.space.axes, &self.objective)?;
        update
            .warning
            .iter()
            .for_each(|warning| console.report(&warning.to_string()));
        (0..folder.count).try_for_each(|index| update.look_at(index))?;
        update.save()?;
        let lost = update
            .memory
            .trials
            .values()
            .filter(|trial| trial.draws.is_empty());
        Ok(lost
            .map(|trial| (trial.point, gone(folder, trial.point)))
            .collect())
    }

    /// Records what has become of the point `index`, and of those that were running.
    /// If the point has no folder, it is written: as it was, or else newly picked.
    pub fn advance(
        &mut self,
        folder: &SweepFolder,
        index: usize,
        console: &dyn Console,
    ) -> Result<()> {
        let (space, objective, dir) = (&self.space, &self.objective, folder.point(index));
        let mut update = Update::begin(&mut self.memory, folder, &space.axes, objective)?;
        update
            .warning
            .iter()
            .for_each(|warning| console.report(&warning.to_string()));
        let open = Vec::from_iter(
            update
                .memory
                .trials
                .values()
                .filter(|trial| trial.end.is_none())
                .map(|trial| trial.point),
        );
        open.into_iter()
            .chain([index])
            .try_for_each(|point| update.look_at(point))?;
        update.save()?;
        if !folder.is_unpicked(index) {
            return Ok(());
        }
        let trials = &update.memory.trials;
        let (point, draws) = in_working_dir(folder, || {
            match trials.get(&index).map(|known| known.draws.clone()) {
                Some(draws) if draws.is_empty() => Err(gone(folder, index).into()),
                Some(mut draws) => {
                    let outcome = space.load(&mut draws, Some(&dir));
                    Ok((pick::point(space, index, &draws, outcome)?, draws))
                }
                None => {
                    let usable = Vec::from_iter(
                        trials
                            .values()
                            .filter(|trial| trial.draws.len() == space.axes.values.len()),
                    );
                    check_metric(folder, &usable, objective)?;
                    pick::pick(space, &usable, objective, index, Some(&dir))
                }
            }
        })?;
        update.start(index, draws);
        update.save()?;
        folder.write(&point, Vec::new())
    }
}

fn gone(folder: &SweepFolder, index: usize) -> Problem {
    let message = format!(
        "`{}` has been deleted, and what was drawn for it is not known",
        shown(&folder.point(index))
    );
    Problem::new(ProblemKind::Io, message)
        .with_help("restore it, or raise `--samples` for a new point in its place")
}

fn check_metric(
    folder: &SweepFolder,
    trials: &[&Trial],
    objective: &Objective,
) -> Result<(), Problem> {
    let ends = || trials.iter().filter_map(|trial| trial.end.as_ref());
    if ends().any(|end| end.value.is_some())
        || ends().filter(|end| end.state == State::Finished).count() < WITHOUT_METRIC
    {
        return Ok(());
    }
    let (metric, logged) = (&objective.metric, Summary::read(&folder.point(0))?.metrics);
    let near = suggest::did_you_mean(metric, &Vec::from_iter(logged.keys().map(String::as_str)));
    let problem = Problem::invalid(format!(
        "the search cannot go on: no point has logged `{metric}`"
    ));
    Err(problem.with_help(near.unwrap_or("the program must call `start`, and then `log`".into())))
}

/// If `run` is a search's point that was resumed by itself, the search learns of its result when it finishes.
pub(crate) fn tell_of_end(run: &Run) {
    let dir = run.dir().canonicalize().unwrap_or_default();
    let index = dir.file_name().and_then(|name| name.to_str()?.parse().ok());
    let search = dir
        .parent()
        .filter(|parent| run.rank() == 0 && parent.join(saved::RECORD).exists())
        .map(Path::to_owned);
    if let Some((search, index)) = search.zip(index) {
        // If this fails, the search finds the result when it is next resumed.
        run.life().on_finish = Some(Box::new(move || drop(record(&search, index))));
    }
}

fn record(search: &Path, index: usize) -> Result<()> {
    let (folder, axes) = (
        SweepFolder::open(search)?,
        Axes::new(SavedSearch::read(search)?)?,
    );
    folder.objective.iter().try_for_each(|objective| {
        let memory = &mut Memory::default();
        let mut update = Update::begin(memory, &folder, &axes, objective)?;
        update.look_at(index).and_then(|()| update.save())
    })
}

/// The pruner for a point, if its sweep has one.
pub(super) fn pruner(folder: &SweepFolder, index: usize) -> Result<Option<Pruner>> {
    let Some(objective) = folder.objective.clone().filter(|_| folder.is_search) else {
        return Ok(None);
    };
    let saved = SavedSearch::read(&folder.dir)?;
    Ok(saved
        .prune
        .map(|_| prune::pruner(folder, index, objective, saved.prune_after)))
}

/// The search's relative paths start in the directory that it was started in.
fn in_working_dir<R>(folder: &SweepFolder, work: impl FnOnce() -> Result<R>) -> Result<R> {
    let enter = |dir: &Path| {
        std::env::set_current_dir(dir).map_err(|error| Problem::io("enter", dir, error))
    };
    let here = crate::run::folder::absolute(".".as_ref())?;
    enter(&folder.working_dir)?;
    let outcome = work();
    enter(&here)?;
    outcome
}
