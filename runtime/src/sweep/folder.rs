//! A sweep on disk. `docs/sweeps.md` defines the format.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::{fmt, fs};

use hyperconf_core::origin::stored::{CONFIG, POINT_RECORD as POINT};
use hyperconf_core::{Format, KeyPath, Origin, Problem, ProblemKind, Result, Schema, Value, key};
use indexmap::IndexMap;

use super::points::Points;
use super::secrets::{self, Secrets};
use super::settings::LaunchSettings;
use crate::atomic_write::write_atomically;
use crate::config::Config;
use crate::export;
use crate::load::{Loaded, Loader};
use crate::run::folder::{claim, numbered};
use crate::run::records;

const VERSION: u64 = 1;
const RECORD: &str = "sweep.json";

const STATUS: &str = "status.json";

pub(super) struct SweepFolder {
    /// Absolute.
    pub dir: PathBuf,
    pub count: usize,
    /// The key of each axis.
    pub keys: Vec<String>,
    /// Where the sweep was started. Relative paths in its configs start there.
    pub working_dir: PathBuf,
    pub launch: Value,
    /// These are kept in memory only.
    pub secrets: Secrets,
}

/// How a point's last run ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Status {
    Unfinished,
    Exited(i32),
    Signalled(i32),
}

impl SweepFolder {
    /// Writes every point into a new folder: `wanted`, or if that is taken, `wanted_2` and so on.
    pub fn create<T: Config>(
        wanted: &Path,
        points: Points<T>,
        launch: &LaunchSettings,
    ) -> Result<Self> {
        let working_dir =
            std::env::current_dir().map_err(|error| Problem::io("read", ".".as_ref(), error))?;
        let wanted: PathBuf = working_dir.join(wanted).components().collect();
        let mut folder = Self {
            dir: claim(&|number| numbered(&wanted, number), &take_if_empty)?,
            count: 0,
            keys: points.keys(),
            working_dir,
            launch: launch.to_value()?,
            secrets: Secrets::default(),
        };
        folder.fill(points).inspect_err(|_| {
            // A failure to clean up must not hide the first error.
            let _ = (0..=folder.count).try_for_each(|it| fs::remove_dir_all(folder.point(it)));
        })?;
        Ok(folder)
    }

    fn fill<T: Config>(&mut self, mut points: Points<T>) -> Result<()> {
        points.folder = Some(self.dir.clone());
        for point in points {
            let point = point?;
            let config = point.to_value()?;
            let record = Value::from_iter([
                ("overrides", point.overrides().to_vec().into()),
                ("secrets", Value::from_iter(self.secrets.learn(&config))),
            ]);
            let config = export::to_text(T::SCHEMA, config, Format::Yaml)?;
            let dir = self.point(self.count);
            let failed = |error| Problem::io("write", &dir, error);
            fs::create_dir_all(&dir).map_err(failed)?;
            fs::write(dir.join(CONFIG), config).map_err(failed)?;
            fs::write(dir.join(POINT), Format::Json.write(&record)?).map_err(failed)?;
            self.count += 1;
        }
        let record = Value::from_iter([
            ("version", Value::from(VERSION)),
            ("points", self.count.into()),
            ("axes", self.keys.clone().into()),
            ("working_dir", Value::from_path(&self.working_dir)),
            ("launch", self.launch.clone()),
        ]);
        // The record is written last, so a folder that has one is complete.
        write_atomically(&self.dir.join(RECORD), &Format::Json.write(&record)?)
    }

    pub fn open(dir: &Path) -> Result<Self> {
        if !dir.join(RECORD).is_file() {
            let message = format!("there is no sweep in `{}`", dir.display());
            let help = format!("a sweep's folder has a `{RECORD}`, once it is written whole");
            let problem = Problem::new(ProblemKind::Io, message);
            return Err(problem.with_help(help).into());
        }
        let record = records::read_versioned(&dir.join(RECORD), VERSION)?;
        Ok(Self {
            dir: std::path::absolute(dir).map_err(|error| Problem::io("read", dir, error))?,
            count: record.get("points")?.extract()?,
            keys: record.get("axes")?.extract()?,
            working_dir: record.get("working_dir")?.extract()?,
            launch: record.get("launch")?.clone(),
            secrets: Secrets::inherited()?,
        })
    }

    pub fn point(&self, index: usize) -> PathBuf {
        self.dir.join(index.to_string())
    }

    /// `key=value` for each axis.
    pub fn overrides(&self, index: usize) -> Result<Vec<String>> {
        let record = records::read(&self.point(index).join(POINT))?;
        record.get("overrides")?.extract()
    }

    /// Loads a point from its saved config and its secrets, and from nothing else.
    ///
    /// If one of its secrets was not inherited, they are read from `layers`, and kept.
    pub fn load<T: Config>(&mut self, index: usize, layers: &Loader<T>) -> Result<Loaded<T>> {
        let count = self.count;
        if index >= count {
            let message =
                format!("there is no point {index}: the sweep has {count}, counted from 0");
            return Err(Problem::invalid(message).into());
        }
        let file = self.point(index).join(CONFIG);
        let record = records::read(&self.point(index).join(POINT))?;
        let mut positions = IndexMap::new();
        for (key, position) in record.get("secrets")?.extract::<IndexMap<String, u16>>()? {
            positions.extend(current_key(T::SCHEMA, key).map(|key| (key, position)));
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
        let loader = T::loader().limits(layers.current_limits()).file(file);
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

    pub fn status(&self, index: usize) -> Result<Status> {
        let file = self.point(index).join(STATUS);
        if !file.exists() {
            return Ok(Status::Unfinished);
        }
        let status = records::read(&file)?;
        match status["signal"].extract()? {
            Some(signal) => Ok(Status::Signalled(signal)),
            None => status.get("exit_code")?.extract().map(Status::Exited),
        }
    }

    pub fn set_status(&self, index: usize, status: Status) -> Result<()> {
        let file = self.point(index).join(STATUS);
        let entry = match status {
            Status::Exited(code) => ("exit_code", code),
            Status::Signalled(signal) => ("signal", signal),
            Status::Unfinished if file.exists() => {
                let removed = fs::remove_file(&file);
                return Ok(removed.map_err(|error| Problem::io("remove", &file, error))?);
            }
            Status::Unfinished => return Ok(()),
        };
        write_atomically(&file, &Format::Json.write(&Value::from_iter([entry]))?)
    }
}

/// Where a dotted key has moved since the sweep was saved. `None` if it was removed.
fn current_key(schema: &'static Schema, key: String) -> Option<String> {
    let keys = key::parse(&key).unwrap_or_default();
    let current = schema.current_keys(&keys).ok()?;
    Some(if current == keys {
        key
    } else {
        KeyPath::default().join(&current).to_string()
    })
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

impl Status {
    pub const SUCCESS: Self = Self::Exited(0);

    /// The exit code that a shell would report.
    pub fn code(self) -> i32 {
        match self {
            Self::Unfinished => 1,
            Self::Exited(code) => code,
            Self::Signalled(signal) => 128 + signal,
        }
    }
}

impl From<ExitStatus> for Status {
    fn from(status: ExitStatus) -> Self {
        #[cfg(unix)]
        if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
            return Self::Signalled(signal);
        }
        status.code().map_or(Self::Unfinished, Self::Exited)
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Unfinished => f.write_str("not finished"),
            Self::SUCCESS => f.write_str("ok"),
            Self::Exited(code) => write!(f, "failed: exit code {code}"),
            Self::Signalled(signal) => write!(f, "failed: signal {signal}"),
        }
    }
}
