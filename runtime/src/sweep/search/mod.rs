//! A sweep that picks each point from the results so far.
//!
//! To a launcher it is a sweep like any other. The supervisor of a point that has no folder yet picks
//! it, under the sweep's lock. So it works alike on one machine and on a cluster.

mod configs;
mod draws;
mod new;
mod optuna;
mod pick;
mod saved;
mod trial;
mod trials;
mod unchanged;

use std::path::Path;
use std::time::Duration;

use hyperconf_core::merge::Action;
use hyperconf_core::origin::MASK;
use hyperconf_core::{
    Problem, ProblemExt, ProblemKind, Result, Schema, Value, ValueExt, key, suggest,
};

use self::configs::Configs;
use self::trial::Trial;
use self::trials::{Memory, Update};
use super::caller::Caller;
use super::console::shown;
use super::folder::SweepFolder;
use super::sample::asha;
use super::secrets;
use super::settings::Objective;
use super::space::{Override, Space};
use crate::arguments::{Assignment, FROM_SWEEP_FILE};
use crate::config::Config;
use crate::run::open_run::Pruner;
use crate::run::store::metrics::Summary;
use crate::run::store::records;
use crate::run::store::stored::Stored;
use crate::run::{Run, State};

pub(super) use self::new::NewSearch;
pub(super) use self::saved::SavedSearch;

/// If this many points have finished and none has logged the metric, its name must be wrong.
const WITHOUT_METRIC: usize = 3;

/// A saved search, with its layers made again.
pub(super) struct Search<T> {
    configs: Configs<T>,
    seed: u64,
    /// The axes as they were saved, with their secrets masked.
    shown: Space,
    objective: Objective,
    memory: Memory,
}

impl<T: Config> Search<T> {
    /// The secrets among the `given` overrides and in the caller's files are added to the folder's.
    pub fn open(
        saved: SavedSearch,
        folder: &mut SweepFolder,
        given: &[Override],
        caller: &Caller<'_, T>,
    ) -> Result<Self> {
        let secrets = &mut folder.secrets;
        secrets.overrides.extend_from_slice(given);
        let mut overrides = saved.restore(&secrets.overrides, T::SCHEMA)?;
        for key in &folder.dropped {
            if let Some(axis) = saved.axes().find(|axis| key::overlap(axis.name(), key)) {
                Err(Problem::invalid(format!(
                    "the search cannot go on without its axis `{}`",
                    axis.name()
                ))
                .with_help("start a new search"))?;
            }
            overrides.push(Override::of(&Assignment::new(
                FROM_SWEEP_FILE,
                key,
                Action::Remove,
                "",
            )));
        }
        if let Some(merged) = saved
            .layers
            .first_missing(caller.layers)
            .and_then(|_| caller.loader.clone().merged())
        {
            let is_in_file =
                |secret: &&Value| secret.origin.file().is_some() && secret.spelling() != Some(MASK);
            let secret = |key: &String| {
                Some((
                    key.clone(),
                    merged
                        .get(key)
                        .ok()
                        .map(Value::revealed)
                        .filter(is_in_file)?
                        .clone(),
                ))
            };
            secrets
                .named
                .extend(saved.secrets.iter().filter_map(secret));
        }
        let mut layers = saved.layers.to_layers();
        layers.variables.clone_from(&caller.layers.variables);
        layers.defaults.extend(
            saved
                .defaults
                .iter()
                .map(|default| default.with(&default.values.concat())),
        );
        let loader = caller
            .cli
            .own_layers(&layers)?
            .files_of(&layers)
            .values(secrets.named.clone());
        let loader = loader
            .with_copies(saved.files.clone())
            .at_time(Duration::from_micros(saved.now))
            .for_many_loads();
        let mut configs = Configs {
            space: Space::of_saved(overrides)?,
            loader,
            added: Vec::new(),
            repeats: folder.repeats.clone(),
        };
        in_working_dir(folder, || unchanged::check(&mut configs, &saved, folder))?;
        Ok(Self {
            configs,
            seed: saved.seed,
            shown: Space::of_saved(saved.overrides)?,
            objective: objective(folder)?,
            memory: Memory::default(),
        })
    }

    /// The secrets of a point, which its draws give again.
    pub fn secrets_of(&self, folder: &SweepFolder, point: &Stored) -> Result<Vec<(String, Value)>> {
        match self
            .shown
            .recorded(&point.record)
            .filter(|_| point.text.contains(MASK))
        {
            Some(mut draws) => Ok(secrets::of(
                &in_working_dir(folder, || self.configs.load(&mut draws, None))?.encode(),
            )),
            None => Ok(Vec::new()),
        }
    }

    /// Reads every point's folder again. It gives the points that can no longer be run, each with the reason.
    pub fn catch_up(&mut self, folder: &SweepFolder) -> Result<Vec<(usize, Problem)>> {
        let mut update = Update::begin(&mut self.memory, folder, &self.shown, &self.objective)?;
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
    pub fn advance(&mut self, folder: &SweepFolder, index: usize) -> Result<()> {
        let (configs, objective, dir) = (&self.configs, &self.objective, folder.point(index));
        let mut update = Update::begin(&mut self.memory, folder, &self.shown, objective)?;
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
        let (point, draws) = in_working_dir(folder, || match trials.get(&index) {
            Some(known) if known.draws.is_empty() => Err(gone(folder, index).into()),
            Some(known) => configs.point(index, known.draws.clone(), Some(&dir)),
            None => {
                let usable = Vec::from_iter(
                    trials
                        .values()
                        .filter(|trial| trial.draws.len() == configs.space.axes.len()),
                );
                check_metric(folder, &usable, objective)?;
                pick::pick(configs, self.seed, &usable, objective, index, Some(&dir))
            }
        })?;
        update.start(index, draws);
        update.save()?;
        folder.write(&point, Vec::new())
    }
}

fn objective(folder: &SweepFolder) -> Result<Objective, Problem> {
    folder.objective.clone().ok_or_else(|| {
        records::damaged(
            &folder.dir,
            "its search has no `objective`",
            "restore `sweep.json`",
        )
    })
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
    let (metric, logged) = (
        &objective.measure().metric,
        Summary::read(&folder.point(0))?.metrics,
    );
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
        run.shared().on_finish = Some(Box::new(move || drop(record(&search, index))));
    }
}

fn record(search: &Path, index: usize) -> Result<()> {
    let (folder, memory) = (SweepFolder::open(search)?, &mut Memory::default());
    let (space, objective) = (
        Space::of_saved(SavedSearch::read(search, &Schema::Any)?.overrides)?,
        objective(&folder)?,
    );
    let mut update = Update::begin(memory, &folder, &space, &objective)?;
    update.look_at(index).and_then(|()| update.save())
}

/// The pruner for a point, if its sweep has one.
pub(super) fn pruner(folder: &SweepFolder, index: usize) -> Result<Option<Pruner>> {
    let saved = folder
        .is_search
        .then(|| SavedSearch::read(&folder.dir, &Schema::Any))
        .transpose()?;
    let (Some(saved), search) = (
        saved.filter(|saved| saved.prune.is_some()),
        folder.dir.clone(),
    ) else {
        return Ok(None);
    };
    Ok(Some(asha::pruner(
        &folder.dir,
        index,
        objective(folder)?,
        saved.prune_after,
        Box::new(move || trials::finished_step(&search)),
    )))
}

/// The search's relative paths start in the directory that it was started in.
fn in_working_dir<R>(folder: &SweepFolder, work: impl FnOnce() -> Result<R>) -> Result<R> {
    let enter = |dir: &Path| {
        std::env::set_current_dir(dir).map_err(|error| Problem::io("enter", dir, error))
    };
    let here = crate::run::store::folder::absolute(".".as_ref())?;
    enter(&folder.working_dir)?;
    let outcome = work();
    enter(&here)?;
    outcome
}
