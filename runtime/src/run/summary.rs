//! How one run stands: its state, the settings behind its results, and those results.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hyperconf_core::{Error, ErrorExt, Problem, ProblemExt, Result, Setting, Value};
use indexmap::{IndexMap, IndexSet};

use super::measure::{At, Measure};
use super::provenance::code::{self, Identity};
use super::settings::{self, Settings};
use super::store::folder;
use super::store::metrics::{self, Step, Summary};
use super::store::parent::Parent;
use super::store::snapshot::has_same_settings;
use super::store::state::{State, Status};
use super::store::stored::{SNAPSHOTS, Stored};
use crate::config::Config;
use crate::load::{Loaded, Loader};

/// A run or a sweep's point, as [`list`](super::list) has found it.
#[derive(Clone, Debug)]
pub struct RunSummary {
    dir: PathBuf,
    state: State,
    /// Each config behind its results, oldest first. There is at least one.
    settings: Result<Vec<Settings>>,
    /// It cannot if it is a debug run, or if another config behind its results is gone.
    can_count: bool,
    names: Arc<IndexSet<String>>,
    values: Vec<f64>,
    warnings: Vec<Problem>,
    /// The code of each of its starts, with no repeat in a row.
    pub(crate) codes: Vec<Identity>,
    /// The run that it was forked from.
    pub(crate) parent: Option<PathBuf>,
    /// The step that its values are from, if one has been chosen.
    pub(crate) step: Option<u64>,
}

/// Reads runs. Those that have the same type, or the same names of metrics, share them.
#[derive(Default)]
pub(crate) struct Reader {
    names: VecDeque<Arc<IndexSet<String>>>,
    descriptions: Vec<Value>,
}

impl Reader {
    pub fn read(&mut self, dir: PathBuf) -> RunSummary {
        let mut problems = Vec::new();
        let mut state = match Status::read(&dir) {
            Ok(status) => status.0,
            Err(error) => {
                problems = error.into_problems();
                State::Lost
            }
        };
        let summary = Summary::read(&dir)
            .map_err(|problem| problems.push(problem))
            .unwrap_or_default();
        let (mut gone, mut is_debug, mut codes, mut parent) = (None, false, Vec::new(), None);
        let settings = settings::behind_results(&dir, &summary).and_then(|found| {
            gone = found.1;
            codes = codes_of(&found.0, &dir)?;
            parent = found
                .0
                .last()
                .and_then(|last| Some(Parent::of(&last.record, &dir)?.dir));
            is_debug = found
                .0
                .iter()
                .any(|snapshot| snapshot.record["debug"] == true);
            if let Some(last) = found.0.last().filter(|_| state != State::Running) {
                state = settings::state_under(last, &dir)?.unwrap_or(state);
            }
            self.settings(&found.0, &dir)
        });
        let can_count = gone.is_none() && !is_debug;
        problems.extend(
            settings
                .as_ref()
                .err()
                .map_or(&[][..], Error::problems)
                .iter()
                .cloned(),
        );
        problems.extend(gone.into_iter().chain(summary.warning(&dir)));
        RunSummary {
            state,
            settings,
            can_count,
            names: self.names(&summary),
            values: summary.metrics.values().map(|metric| metric.last).collect(),
            warnings: problems.into_iter().map(Problem::into_warning).collect(),
            codes,
            parent,
            step: None,
            dir,
        }
    }

    fn settings(&mut self, snapshots: &[Stored], dir: &Path) -> Result<Vec<Settings>> {
        let mut found = Vec::new();
        for same in snapshots.chunk_by(has_same_settings) {
            let mut settings = Settings::new(&same[same.len() - 1], dir)?;
            match self
                .descriptions
                .iter()
                .rfind(|known| **known == settings.description)
            {
                Some(known) => settings.description = known.clone(),
                None => self.descriptions.push(settings.description.clone()),
            }
            found.push(settings);
        }
        Ok(found)
    }

    fn names(&mut self, summary: &Summary) -> Arc<IndexSet<String>> {
        /// Runs that log alike are near one another.
        const REMEMBERED: usize = 16;
        if let Some(known) = self
            .names
            .iter()
            .find(|known| known.iter().eq(summary.metrics.keys()))
        {
            return Arc::clone(known);
        }
        let names = Arc::new(IndexSet::from_iter(summary.metrics.keys().cloned()));
        self.names.truncate(REMEMBERED - 1);
        self.names.push_front(Arc::clone(&names));
        names
    }
}

impl RunSummary {
    /// Its folder.
    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// How it stands. If that record is damaged, it is lost.
    pub fn state(&self) -> State {
        self.state
    }

    /// The config behind its latest results, as it was saved, unless that is damaged.
    ///
    /// A start that has no value in the run's history does not count, if any other start has one.
    pub fn settings(&self) -> Option<&Value> {
        Some(&self.all_settings().last()?.config)
    }

    /// Each setting that changed while the run produced its results, with its values in order.
    /// It is empty for a run that had one config throughout.
    pub fn changed(&self) -> IndexMap<String, Vec<Value>> {
        changes(self.all_settings())
    }

    /// That config, brought up to date if the struct has changed. No variable is read.
    ///
    /// # Errors
    ///
    /// If it is damaged or does not load as `T`. For a type with a required secret, use [`loader`](Self::loader).
    pub fn config<T: Config>(&self) -> Result<Loaded<T>> {
        self.loader()?.load()
    }

    /// A loader of that config, to which more layers can be added.
    ///
    /// # Errors
    ///
    /// If the config is damaged.
    pub fn loader<T: Setting>(&self) -> Result<Loader<T>> {
        let last = self.settings.as_ref().map_err(Error::clone)?.last();
        Ok(last
            .into_iter()
            .fold(Loader::new().without_layers(), |loader, last| {
                loader.saved(&last.file)
            }))
    }

    /// The last value of a metric.
    pub fn metric(&self, name: &str) -> Option<f64> {
        self.values.get(self.names.get_index_of(name)?).copied()
    }

    /// The last value of each metric, in the order in which they were first logged.
    pub fn metrics(&self) -> impl Iterator<Item = (&str, f64)> {
        self.names
            .iter()
            .map(String::as_str)
            .zip(self.values.iter().copied())
    }

    /// Each step in a metric's history, with its value. This reads the whole file.
    ///
    /// # Errors
    ///
    /// If the file cannot be read.
    pub fn history(&self, name: &str) -> Result<Vec<(u64, f64)>> {
        metrics::curve(&self.dir, name)
    }

    /// The history of all its metrics, step by step. It is read as it is needed.
    ///
    /// # Errors
    ///
    /// If the file cannot be read.
    pub fn steps(&self) -> Result<impl Iterator<Item = Result<Step>> + use<>> {
        metrics::steps(&self.dir)
    }

    /// What is damaged in it.
    pub fn warnings(&self) -> &[Problem] {
        &self.warnings
    }

    /// For a point that has opened no run, and so has no results to read.
    #[cfg(feature = "sweep")]
    pub(crate) fn empty(dir: PathBuf) -> Self {
        let (names, values) = Default::default();
        Self {
            dir,
            state: State::Queued,
            settings: Ok(Vec::new()),
            can_count: true,
            names,
            values,
            warnings: Vec::new(),
            codes: Vec::new(),
            parent: None,
            step: None,
        }
    }

    /// Adds each of the `measures` as a metric. With a step to be `at`, its other values become those at that step.
    pub(crate) fn measure(&mut self, measures: &[Measure], at: Option<&At>) -> Result<()> {
        let mut added = Vec::new();
        for measure in measures.iter().filter(|measure| {
            self.metric(&measure.text).is_none() && self.metric(&measure.metric).is_some()
        }) {
            added.extend(
                measure
                    .of(&self.dir)?
                    .map(|(_, value)| (measure.text.clone(), value)),
            );
        }
        if let Some(at) = at {
            self.step = match at {
                At::Step(step) => Some(*step),
                At::Measure(measure) => measure.of(&self.dir)?.map(|(step, _)| step),
            };
            let there = self
                .step
                .map(|step| metrics::at_step(&self.dir, step))
                .transpose()?
                .unwrap_or_default();
            let (names, values): (IndexSet<_>, _) = self
                .names
                .iter()
                .filter_map(|name| Some((name.clone(), *there.get(name)?)))
                .unzip();
            (self.names, self.values) = (Arc::new(names), values);
        }
        for (name, value) in added {
            self.values
                .extend(Arc::make_mut(&mut self.names).insert(name).then_some(value));
        }
        Ok(())
    }

    /// Whether its results are those of one config, which is known.
    #[cfg(feature = "sweep")]
    pub(crate) fn has_one_config(&self) -> bool {
        self.can_count() && self.changed().is_empty()
    }

    /// Empty if they are damaged.
    pub(crate) fn all_settings(&self) -> &[Settings] {
        self.settings.as_deref().unwrap_or_default()
    }

    /// Whether it can be in a mean, or be taken for a point.
    pub(crate) fn can_count(&self) -> bool {
        self.settings.is_ok() && self.can_count
    }

    /// How a sweep's point has left the config that the sweep gave it: each such key, with its values in order.
    #[cfg(feature = "sweep")]
    pub(crate) fn departures(&self) -> Result<IndexMap<String, Vec<Value>>> {
        let planned = Stored::read(&self.dir, 0)?;
        if Stored::last(&self.dir)?.is_some_and(|last| has_same_settings(&planned, &last)) {
            return Ok(IndexMap::new());
        }
        Ok(changes(
            &[&[Settings::new(&planned, &self.dir)?], self.all_settings()].concat(),
        ))
    }
}

/// `known` are the snapshots that have been read already. The others have left their mark on the weights too.
fn codes_of(known: &[Stored], dir: &Path) -> Result<Vec<Identity>> {
    let mut codes = Vec::new();
    for (number, _) in folder::by_number(&dir.join(SNAPSHOTS), "")? {
        let code = |snapshot: &Stored| Identity::of(&snapshot.record[code::KEY]);
        codes.extend(
            match known.iter().find(|snapshot| snapshot.number == number) {
                Some(snapshot) => code(snapshot),
                None => Stored::read(dir, number).ok().as_ref().and_then(code),
            },
        );
    }
    codes.dedup_by(|a, b| a.is(b));
    Ok(codes)
}

/// Each config is read by its own type and by the later ones.
fn changes(all: &[Settings]) -> IndexMap<String, Vec<Value>> {
    let types = Vec::from_iter(all.iter().map(|settings| &settings.description));
    settings::changes(
        all.iter()
            .enumerate()
            .map(|(position, settings)| settings.lasting(&types[position..])),
    )
}
