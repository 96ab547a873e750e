//! A sweep that picks each point from the results so far.
//!
//! To a launcher it is a sweep like any other. The supervisor of a point that has no folder yet picks
//! it, under the sweep's lock. So it works alike on one machine and on a cluster.

mod journal;
mod pick;
mod prune;
mod saved;
mod space;
mod tpe;

use std::ffi::OsString;
use std::time::Duration;

use hyperconf_core::{Format, Problem, Result, Value, clock, suggest};

use self::journal::{DRAWS, Trial};
use self::saved::SavedSearch;
use self::space::{Axes, Space};
use super::console::Console;
use super::definition::Sweep;
use super::folder::SweepFolder;
use super::secrets::{self, Secrets};
use super::settings::{Objective, SweepSettings};
use super::signals::POLL;
use crate::config::Config;
use crate::export;
use crate::load::Loader;
use crate::run::life::Pruner;
use crate::run::lock::{Attempt, Lock};
use crate::run::metrics::Summary;

/// If this many points have finished and none has logged the metric, its name must be wrong.
const WITHOUT_METRIC: usize = 3;

/// How the command line makes its layers.
pub(crate) struct Layers<'a, T> {
    /// The flags that choose them, such as `-c FILE`.
    pub flags: Vec<OsString>,
    /// Makes the layers for such flags.
    pub remake: &'a dyn Fn(Vec<OsString>) -> Result<Loader<T>>,
}

/// A search that has been checked, and not yet saved.
pub(super) struct NewSearch<T> {
    space: Space<T>,
    objective: Objective,
    secrets: Secrets,
    pub warnings: Vec<Problem>,
}

impl<T: Config> NewSearch<T> {
    pub fn check(
        sweep: &Sweep,
        objective: Objective,
        loader: Loader<T>,
        flags: &[OsString],
    ) -> Result<Self> {
        let (settings, now) = (&sweep.settings, clock::now().as_micros() as u64);
        let loader = loader
            .with_copies(Vec::new())
            .at_time(Duration::from_micros(now))
            .for_many_loads();
        let grid = sweep.grid(&loader)?;
        let refusal = if grid.axes.is_empty() {
            "a search needs an axis, such as `lr=log_uniform(1e-5,1e-1)`"
        } else if !settings.zip.is_empty() || !settings.skip_done.is_empty() {
            "`--zip` and `--skip-done` cannot go with a search"
        } else if flags.iter().any(|it| it == "--config=-") {
            "a search cannot read its config from standard input"
        } else {
            let space = Space {
                axes: Axes::new(SavedSearch::new(&grid, settings, flags, now)?)?,
                loader,
            };
            let mut secrets = Secrets::default();
            let warnings = space.check(&mut |config| drop(secrets.learn(&config.encode())))?;
            pick::pick(&space, &[], &objective, 0, None)?;
            return Ok(Self {
                space,
                objective,
                secrets,
                warnings,
            });
        };
        Err(Problem::invalid(refusal).into())
    }

    /// Writes the folder, with its first point.
    pub fn save(self, settings: &SweepSettings, count: usize) -> Result<SweepFolder> {
        let Self {
            space,
            objective,
            secrets,
            ..
        } = self;
        let mut saved = space.axes.saved.clone();
        SweepFolder::create(
            settings,
            saved.axes.iter().map(|it| it.key.clone()).collect(),
            |folder| {
                let (point, draws) =
                    pick::pick(&space, &[], &objective, 0, Some(&folder.point(0)))?;
                let config = point.encode();
                let is_outside = |key: &String| {
                    point
                        .config
                        .origin(key)
                        .is_none_or(|it| it.file().is_none())
                };
                saved.secrets = secrets::of(&config)
                    .into_iter()
                    .map(|it| it.0)
                    .filter(is_outside)
                    .collect();
                saved.prepare_to_save(&space.loader.storage(), T::SCHEMA, &config);
                (folder.count, folder.secrets) = (count, secrets);
                folder.write(&point, Some((DRAWS, draws.into())))?;
                saved.write(&folder.dir)
            },
        )
    }
}

/// A saved search, with its layers made again.
pub(super) struct Search<T> {
    space: Space<T>,
    objective: Objective,
}

impl<T: Config> Search<T> {
    /// `None` if the sweep is no search. `given` has the secrets that this process has not inherited.
    pub fn open(
        folder: &mut SweepFolder,
        given: &Loader<T>,
        layers: &Layers<'_, T>,
    ) -> Result<Option<Self>> {
        let Some(objective) = folder.objective.clone().filter(|_| folder.is_search) else {
            return Ok(None);
        };
        let saved = SavedSearch::read(&folder.dir)?;
        let mut secrets = secrets::of(&folder.load(0, given)?.encode());
        secrets.retain(|(key, _)| saved.secrets.contains(key));
        let loader =
            (layers.remake)(saved.flags.iter().map(OsString::from).collect())?.values(secrets);
        let loader = loader
            .with_copies(saved.files.clone())
            .at_time(Duration::from_micros(saved.now));
        let search = Self {
            space: Space {
                axes: Axes::new(saved)?,
                loader: loader.for_many_loads(),
            },
            objective,
        };
        in_working_dir(folder, || search.check_unchanged(folder))?;
        Ok(Some(search))
    }

    /// Variables, presets and the program's defaults are not saved. If they have changed, so has point 0.
    fn check_unchanged(&self, folder: &SweepFolder) -> Result<()> {
        let stored = folder.stored(0, T::SCHEMA)?;
        let (mut draws, dir) = (stored.record[DRAWS].extract()?, stored.run_dir.clone());
        let config = export::to_text(
            T::SCHEMA,
            self.space.load(&mut draws, dir.as_deref())?.encode(),
            Format::Yaml,
        )?;
        let changes = stored.changes_to(&config, T::SCHEMA)?.0.without_volatile();
        let problem = Problem::invalid(
            "new points would differ from the earlier ones in more than their axes",
        );
        let problem = problem
            .with_help("bring back the variables, files and defaults that the search started with");
        match changes.differences() {
            [] => Ok(()),
            differences => Err(differences
                .iter()
                .map(ToString::to_string)
                .fold(problem, Problem::note)
                .into()),
        }
    }

    /// Brings the journal up to date. If the point `index` has not been picked, it is picked and written.
    pub fn advance(
        &self,
        folder: &mut SweepFolder,
        index: usize,
        console: &dyn Console,
    ) -> Result<()> {
        let _lock = loop {
            match Lock::take(&folder.dir)? {
                Attempt::Got(lock) => break Some(lock),
                Attempt::Busy => std::thread::sleep(POLL),
                Attempt::Unsupported(warning) => {
                    console.report(&warning.into_warning().to_string());
                    break None;
                }
            }
        };
        let trials = journal::update(folder, &self.space.axes, &self.objective)?;
        if folder.is_unpicked(index) {
            self.check_metric(folder, &trials)?;
            let dir = folder.point(index);
            let (point, draws) = in_working_dir(folder, || {
                pick::pick(&self.space, &trials, &self.objective, index, Some(&dir))
            })?;
            folder.write(&point, Some((DRAWS, Value::from(draws.clone()))))?;
            journal::add(folder, index, &self.space.axes, &draws)?;
        }
        Ok(())
    }

    fn check_metric(&self, folder: &SweepFolder, trials: &[Trial]) -> Result<(), Problem> {
        let ends = || trials.iter().filter_map(|it| it.end.as_ref());
        if ends().any(|it| it.value.is_some())
            || ends().filter(|it| it.is_finished).count() < WITHOUT_METRIC
        {
            return Ok(());
        }
        let (metric, logged) = (
            &self.objective.metric,
            Summary::read(&folder.point(0))?.values,
        );
        let near =
            suggest::did_you_mean(metric, &Vec::from_iter(logged.keys().map(String::as_str)));
        let problem = Problem::invalid(format!(
            "the search cannot go on: no point has logged `{metric}`"
        ));
        Err(problem
            .with_help(near.unwrap_or("the program must call `start`, and then `log`".into())))
    }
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
    let enter = |dir: &std::path::Path| {
        std::env::set_current_dir(dir).map_err(|error| Problem::io("enter", dir, error))
    };
    let here = crate::run::folder::absolute(".".as_ref())?;
    enter(&folder.working_dir)?;
    let outcome = work();
    enter(&here)?;
    outcome
}
