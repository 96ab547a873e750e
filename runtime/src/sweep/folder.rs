//! A sweep on disk. `docs/sweeps.md` defines the format.

use std::cell::RefCell;
use std::fs;
use std::path::{Path, PathBuf};

use hyperconf_core::origin::stored::{CONFIG, POINT_RECORD};
use hyperconf_core::{
    ErrorExt, Problem, ProblemExt, ProblemKind, Result, Schema, Setting, Value, ValueExt, clock,
};

use super::caller::Caller;
use super::done::DonePoint;
use super::older;
use super::points::{Point, Points};
use super::repeats::Repeats;
use super::secrets::Secrets;
use super::settings::{LaunchSettings, Launcher, Objective, SavedLayers, SweepSettings};
use crate::atomic_write::write_and_sync;
use crate::config::Config;
use crate::load::{Loaded, Loader};
use crate::run::by_command::Additions;
use crate::run::mask::Mask;
use crate::run::provenance::code::{self, Code};
use crate::run::provenance::inputs::{self, Digests};
use crate::run::store::author::Author;
use crate::run::store::folder::{self, absolute};
use crate::run::store::records::{self, JsonRecord};
use crate::run::store::stored::{NewConfig, Stored};

const RECORD: &str = "sweep.json";

pub(super) struct SweepFolder {
    /// Absolute.
    pub dir: PathBuf,
    pub count: usize,
    /// The key of each axis.
    pub keys: Vec<String>,
    /// Where the sweep was started. Relative paths in its configs start there.
    pub working_dir: PathBuf,
    pub launch: Value,
    pub objective: Option<Objective>,
    /// Whether its points are written one by one, as they are picked.
    pub is_search: bool,
    /// A sweep of version 1 names no program.
    pub author: Option<Author>,
    /// A sweep of version 1 does not have them.
    pub layers: Option<SavedLayers>,
    /// The `removed` keys that the user has let go.
    pub dropped: Vec<String>,
    pub done: Vec<DonePoint>,
    pub repeats: Repeats,
    /// The record of the code that started it, which its points share.
    pub code: Value,
    /// It knows the inputs as they were when the sweep started.
    pub digests: RefCell<Digests>,
    /// These are kept in memory only.
    pub secrets: Secrets,
}

impl SweepFolder {
    /// One that has no points yet, and is not on the disk.
    pub fn new<T>(
        settings: &SweepSettings,
        keys: Vec<String>,
        caller: &Caller<'_, T>,
    ) -> Result<Self> {
        // The default is the name that Hydra gives, but in UTC.
        let dated = || {
            clock::format(clock::now(), "multirun/%Y-%m-%d/%H-%M-%S")
                .unwrap_or_default()
                .into()
        };
        Ok(Self {
            dir: absolute(&settings.dir.clone().unwrap_or_else(dated))?,
            count: 0,
            keys,
            working_dir: absolute(".".as_ref())?,
            launch: settings.launch.to_value()?,
            objective: settings.objective(),
            is_search: settings.is_search(),
            author: Some(caller.author.clone()),
            layers: Some(SavedLayers::of(caller.layers)),
            dropped: Vec::new(),
            done: Vec::new(),
            repeats: Repeats::default(),
            code: None::<bool>.into(),
            digests: RefCell::new(Digests {
                runs: caller.cli.program.runs.clone(),
                may_be_missing: settings.launch.launcher == Launcher::Slurm,
                ..Digests::default()
            }),
            secrets: Secrets::default(),
        })
    }

    /// Makes the folder, which `fill` writes the points into, giving what hides their secrets. If its name is taken, it ends in `_2` and so on.
    pub fn create(mut self, fill: impl FnOnce(&mut Self) -> Result<Mask>) -> Result<Self> {
        // Of several processes, only one can create the first point's folder.
        self.dir = folder::first_free(&self.dir, &mut |dir| folder::take_if_empty(dir, "0"))?;
        // The record is written last, so a folder that has one is complete.
        fill(&mut self)
            .and_then(|mask| {
                let code = Code::here(Some(&mask));
                code.store(&self.dir)?;
                self.code = code.record;
                self.save()
            })
            .inspect_err(|_| {
                // A failure to clean up must not hide the first error.
                let _ =
                    (0..=self.count).try_for_each(|index| fs::remove_dir_all(self.point(index)));
            })?;
        Ok(self)
    }

    pub fn save(&self) -> Result<()> {
        let mut record = vec![
            ("points", self.count.into()),
            ("axes", self.keys.clone().into()),
            ("working_dir", Value::from_path(&self.working_dir)),
            ("launch", self.launch.clone()),
            ("layers", self.layers.encode()),
            ("dropped", self.dropped.clone().into()),
            ("done", self.done.encode()),
            ("mean_over", self.repeats.encode()),
            (code::KEY, self.code.clone()),
            (
                inputs::KEY,
                Value::from_iter(self.digests.borrow().known.clone()),
            ),
        ];
        record.extend(self.author.as_ref().map(Author::entry));
        if let Some(objective) = &self.objective {
            record.extend([
                ("objective", objective.to_value()?),
                ("is_search", self.is_search.into()),
            ]);
        }
        records::write(&self.dir.join(RECORD), record)
    }

    pub fn fill<T: Config>(&mut self, mut points: Points<T>) -> Result<Mask> {
        let mut mask = Mask::of(T::SCHEMA, &Value::default());
        points.folder = Some(self.dir.clone());
        for point in points {
            let point = point?;
            let config = point.encode();
            let positions = self.secrets.learn(&config);
            mask.learn(&config);
            self.write(&point, positions)?;
            self.count += 1;
        }
        Ok(mask)
    }

    /// Whether a search has yet to pick this point.
    pub fn is_unpicked(&self, index: usize) -> bool {
        self.is_search && index < self.count && !self.point(index).join(POINT_RECORD).exists()
    }

    /// Writes a point. `secrets` has the position of each among those of a grid.
    pub fn write<T: Config>(&self, point: &Point<T>, secrets: Vec<(String, usize)>) -> Result<()> {
        let (dir, unnamed) = (
            self.point(point.index()),
            Author::new(None, T::__PACKAGE_NAME),
        );
        let value = point.to_value()?;
        let new = NewConfig {
            schema: T::SCHEMA,
            inputs: self.digests.borrow_mut().of(T::SCHEMA, &value)?,
            value,
            references: point.config.references.clone(),
            author: self.author.clone().unwrap_or(unnamed),
        };
        let (config, mut record) = new.store(&dir)?;
        record.splice(
            ..0,
            [
                ("axes", point.axes.encode()),
                point.place.clone(),
                ("secrets", Value::from_iter(secrets)),
            ],
        );
        let file = fs::create_dir_all(&dir).and_then(|()| fs::File::create(dir.join(CONFIG)));
        file.and_then(|it| write_and_sync(it, config.as_bytes(), None))
            .map_err(|error| Problem::io("write", &dir, error))?;
        records::write(&dir.join(POINT_RECORD), record)
    }

    pub fn open(dir: &Path) -> Result<Self> {
        let path = dir.join(RECORD);
        let way_out = "restore it, or run each point by itself with `-c POINT/config.yaml` or `--resume POINT`";
        let record = JsonRecord::read(&path, way_out)?.ok_or_else(|| {
            let problem = Problem::new(
                ProblemKind::Io,
                format!("there is no sweep in `{}`", dir.display()),
            );
            problem.with_help(format!(
                "a sweep's folder has a `{RECORD}`, once it is written whole"
            ))
        })?;
        Ok(Self {
            dir: absolute(dir)?,
            count: record.get("points")?,
            keys: record.get("axes")?,
            working_dir: record.get("working_dir")?,
            launch: record.get::<LaunchSettings>("launch")?.to_value()?,
            objective: record.get("objective")?,
            is_search: record.get::<Option<bool>>("is_search")? == Some(true),
            author: Author::of_record(&record.value),
            layers: record.get("layers")?,
            dropped: record.get::<Option<_>>("dropped")?.unwrap_or_default(),
            done: record.get::<Option<_>>("done")?.unwrap_or_default(),
            repeats: record.get::<Option<_>>("mean_over")?.unwrap_or_default(),
            code: record.value[code::KEY].clone(),
            digests: RefCell::new(Digests {
                runs: Some(absolute(dir)?),
                base: record.get("working_dir")?,
                known: record.get::<Option<_>>(inputs::KEY)?.unwrap_or_default(),
                may_be_missing: true,
            }),
            secrets: Secrets::default(),
        })
    }

    pub fn point(&self, index: usize) -> PathBuf {
        self.dir.join(index.to_string())
    }

    /// A point's record, which is empty if it cannot be read.
    pub fn record(&self, index: usize) -> Value {
        let path = self.point(index).join(POINT_RECORD);
        JsonRecord::read(&path, "")
            .ok()
            .flatten()
            .map(|record| record.value)
            .unwrap_or_default()
    }

    /// A point's saved config, checked for damage.
    pub fn stored(&self, index: usize, schema: &'static Schema) -> Result<Stored> {
        let count = self.count;
        if index >= count {
            let message =
                format!("there is no point {index}: the sweep has {count}, counted from 0");
            return Err(Problem::invalid(message).into());
        }
        let stored = Stored::read(&self.point(index), 0)?;
        older::check_whole(&stored, &self.point(usize::from(index == 0)), schema)?;
        Ok(stored)
    }

    pub fn additions(&self, secrets: Secrets) -> Additions {
        Additions {
            secrets: secrets.named,
            dropped: self.dropped.clone(),
        }
    }

    /// Loads a point from its saved config and the `additions`. Of the `program`'s loader, no layer is read.
    pub fn load<T: Config>(
        &self,
        index: usize,
        additions: &Additions,
        program: &Loader<T>,
    ) -> Result<Loaded<T>> {
        let file = self.stored(index, T::SCHEMA)?.file;
        let loader = program
            .clone()
            .without_layers()
            .for_resume()
            .run_dir(&self.point(index));
        let way_out = |problem: Problem| {
            match problem.message().contains("is not in the stored config") {
            true => problem.with_help("add that attribute, or resume each point by itself with `--resume POINT` and the value"),
            false => problem,
        }
        };
        additions
            .apply(loader.saved(file))
            .load()
            .map_err(|error| error.map(&way_out))
    }
}
