//! A sweep on disk. `docs/sweeps.md` defines the format.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use hyperconf_core::origin::stored::{CONFIG, POINT_RECORD};
use hyperconf_core::{Format, Origin, Problem, ProblemKind, Result, Schema, Setting, Value};
use indexmap::IndexMap;

use super::points::{Point, Points};
use super::secrets::{self, Secrets};
use super::settings::{LaunchSettings, Objective, SweepSettings};
use crate::atomic_write::write_and_sync;
use crate::config::Config;
use crate::export;
use crate::load::{Loaded, Loader};
use crate::run::folder::{absolute, claim, numbered};
use crate::run::records::{self, Record};
use crate::run::restore::current_key;
use crate::run::stored::{self, Stored};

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
    /// These are kept in memory only.
    pub secrets: Secrets,
}

impl SweepFolder {
    /// Makes a new folder, which `fill` writes the points into. If its name is taken, it ends in `_2` and so on.
    pub fn create(
        settings: &SweepSettings,
        keys: Vec<String>,
        fill: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<Self> {
        // The default is the name that Hydra gives, but in UTC.
        let dated = || records::now("multirun/%Y-%m-%d/%H-%M-%S").into();
        let wanted = absolute(&settings.dir.clone().unwrap_or_else(dated))?;
        let take = &mut |dir: &Path| {
            Ok(take_if_empty(dir).map_err(|error| Problem::io("create", dir, error))?)
        };
        let mut folder = Self {
            dir: claim(&|number| numbered(&wanted, number), take)?,
            count: 0,
            keys,
            working_dir: absolute(".".as_ref())?,
            launch: settings.launch.to_value()?,
            objective: settings.objective(),
            is_search: settings.is_search(),
            secrets: Secrets::default(),
        };
        // The record is written last, so a folder that has one is complete.
        fill(&mut folder)
            .and_then(|()| folder.save())
            .inspect_err(|_| {
                // A failure to clean up must not hide the first error.
                let _ = (0..=folder.count).try_for_each(|it| fs::remove_dir_all(folder.point(it)));
            })?;
        Ok(folder)
    }

    pub fn save(&self) -> Result<()> {
        let mut record = vec![
            ("points", self.count.into()),
            ("axes", self.keys.clone().into()),
            ("working_dir", Value::from_path(&self.working_dir)),
            ("launch", self.launch.clone()),
        ];
        if let Some(objective) = &self.objective {
            record.extend([
                ("objective", objective.to_value()?),
                ("is_search", self.is_search.into()),
            ]);
        }
        records::write(&self.dir.join(RECORD), record)
    }

    pub fn fill<T: Config>(&mut self, mut points: Points<T>) -> Result<()> {
        points.folder = Some(self.dir.clone());
        for point in points {
            self.write(&point?, None)?;
            self.count += 1;
        }
        Ok(())
    }

    /// Whether a search has yet to pick this point.
    pub fn is_unpicked(&self, index: usize) -> bool {
        self.is_search && index < self.count && !self.point(index).join(POINT_RECORD).exists()
    }

    /// Writes a point, with one `more` entry in its record.
    pub fn write<T: Config>(
        &mut self,
        point: &Point<T>,
        more: Option<(&'static str, Value)>,
    ) -> Result<()> {
        let config = point.to_value()?;
        let mut record = vec![
            ("overrides", point.overrides().to_vec().into()),
            ("secrets", Value::from_iter(self.secrets.learn(&config))),
        ];
        let config = export::to_text(T::SCHEMA, config, Format::Yaml)?;
        let dir = self.point(point.index());
        record.extend(
            stored::describe(&config, &point.config.links, &dir)
                .into_iter()
                .chain(more),
        );
        let file = fs::create_dir_all(&dir).and_then(|()| fs::File::create(dir.join(CONFIG)));
        file.and_then(|it| write_and_sync(it, &config, None))
            .map_err(|error| Problem::io("write", &dir, error))?;
        records::write(&dir.join(POINT_RECORD), record)
    }

    pub fn open(dir: &Path) -> Result<Self> {
        let path = dir.join(RECORD);
        let way_out = "restore it, or run each point by itself with `-c POINT/config.yaml` or `--resume POINT`";
        let record = Record::read(&path, way_out)?.ok_or_else(|| {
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
            secrets: Secrets::inherited()?,
        })
    }

    pub fn point(&self, index: usize) -> PathBuf {
        self.dir.join(index.to_string())
    }

    /// One entry of a point's record, if that can be read.
    pub fn recorded<T: Setting>(&self, index: usize, key: &str) -> Option<T> {
        let path = self.point(index).join(POINT_RECORD);
        Record::read(&path, "").ok()??.get(key).ok()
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
        if !stored.has_checksum() {
            // Then only another point can show that the file was cut at the end of a line.
            let storage = Loader::<Value>::new().storage();
            let [own, other] = [index, usize::from(index == 0)]
                .map(|it| storage.peek(&self.point(it).join(CONFIG)));
            let is_saved_always = |key: &str| {
                schema
                    .fields_called(key)
                    .iter()
                    .any(|it| it.deprecated.is_none())
            };
            let is_lost = |key: &&str| {
                own.child(key).is_none() && schema.section().is_some() && is_saved_always(key)
            };
            if let Some(key) = other
                .pairs()
                .iter()
                .map(|it| it.0.as_str())
                .next_back()
                .filter(is_lost)
            {
                let reason = format!("it lacks `{key}`, which the other points have");
                return Err(
                    records::damaged(&stored.file, &reason, "restore it from a copy").into(),
                );
            }
        }
        Ok(stored)
    }

    /// Loads a point from its saved config and its secrets, and from nothing else.
    ///
    /// If one of its secrets was not inherited, they are read from `layers`, and kept.
    pub fn load<T: Config>(&mut self, index: usize, layers: &Loader<T>) -> Result<Loaded<T>> {
        let Stored { file, record, .. } = self.stored(index, T::SCHEMA)?;
        let mut positions = IndexMap::new();
        for (key, position) in record["secrets"]
            .extract::<Option<IndexMap<String, u16>>>()?
            .unwrap_or_default()
        {
            positions.extend(current_key(T::SCHEMA, &key).map(|key| (key, position)));
        }
        let secrets = &mut self.secrets;
        if positions.values().any(|&it| secrets.get(it).is_none()) {
            let given = layers.clone().file_first(&file).load()?.encode();
            for (key, secret) in secrets::of(&given) {
                if let Some(&position) = positions.get(&key) {
                    secrets.set(position, secret);
                }
            }
        }
        let mut known = Vec::new();
        for (key, position) in positions {
            if let Some(secret) = secrets.get(position) {
                known.push((key, secret.clone().with_origin(&Origin::CODE)));
            }
        }
        let loader = T::loader().limits(layers.current_limits()).saved(file);
        let point = loader.environment::<&str, &str>([]).values(known).load()?;
        // A point must not run without a secret that it was checked with, even an optional one.
        match point
            .warnings()
            .iter()
            .find(|it| it.kind() == ProblemKind::Missing)
        {
            Some(lost) => {
                let key = lost.key().unwrap_or_default();
                let problem = Problem::new(
                    ProblemKind::Missing,
                    format!("`{key}` is required, but missing"),
                );
                Err(problem
                    .with_help("a saved secret is only a mask; give it again")
                    .into())
            }
            None => Ok(point),
        }
    }
}

/// Takes `dir` for a new sweep, if it does not exist or is empty.
fn take_if_empty(dir: &Path) -> io::Result<bool> {
    let created = fs::create_dir_all(dir).and_then(|()| match fs::read_dir(dir)?.next() {
        Some(_) => Err(ErrorKind::AlreadyExists.into()),
        // Of several processes, only one can create the first point's folder.
        None => fs::create_dir(dir.join("0")),
    });
    match created {
        Err(error) if error.kind() == ErrorKind::AlreadyExists && dir.exists() => Ok(false),
        created => created.map(|()| true),
    }
}
