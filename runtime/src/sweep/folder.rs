//! A sweep on disk. `docs/sweeps.md` defines the format.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::{fmt, fs};

use hyperconf_core::error::{Problem, ProblemKind, Result};
use hyperconf_core::format::Format;
use hyperconf_core::value::Value;

use super::Points;
use super::secrets::{self, Secrets};
use super::settings::Launch;
use crate::config::Config;
use crate::export::{self, write_atomically};
use crate::load::{Loaded, Loader};
use crate::run::folder::numbered;
use crate::run::{read_json, read_versioned};

const VERSION: u64 = 1;
const RECORD: &str = "sweep.json";
const POINT: &str = "point.json";
const CONFIG: &str = "config.yaml";
const STATUS: &str = "status.json";

pub(crate) struct Folder {
    /// Absolute.
    pub dir: PathBuf,
    pub count: usize,
    pub keys: Vec<String>,
    /// Where the sweep was started, which its relative paths count from.
    pub working_dir: PathBuf,
    pub launch: Value,
}

/// How a point's last run ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Status {
    Unfinished,
    Exited(i32),
    Signalled(i32),
}

impl Folder {
    /// Writes every point into a new folder: `wanted`, or if that is taken, `wanted_2` and so on.
    pub fn create<T: Config>(
        wanted: &Path,
        points: Points<T>,
        launch: &Launch,
    ) -> Result<(Self, Secrets)> {
        let working_dir =
            std::env::current_dir().map_err(|error| Problem::io("read", ".".as_ref(), error))?;
        let dir = claim(&working_dir.join(wanted).components().collect::<PathBuf>())?;
        let mut folder = Self {
            dir,
            count: 0,
            keys: points.keys(),
            working_dir,
            launch: launch.to_value()?,
        };
        match folder.fill(points) {
            Ok(secrets) => Ok((folder, secrets)),
            Err(error) => {
                // The first error is the one to report.
                let _ = (0..=folder.count)
                    .try_for_each(|index| fs::remove_dir_all(folder.point(index)));
                Err(error)
            }
        }
    }

    fn fill<T: Config>(&mut self, mut points: Points<T>) -> Result<Secrets> {
        let mut secrets = Secrets::default();
        points.folder = Some(self.dir.clone());
        for point in points {
            let (point, dir) = (point?, self.point(self.count));
            let config = point.to_value()?;
            let record = [
                ("overrides", point.overrides().to_vec().into()),
                ("secrets", Value::from_iter(secrets.learn(&config))),
            ];
            let files = [
                (CONFIG, export::to_text(T::SCHEMA, config, Format::Yaml)?),
                (POINT, Format::Json.write(&Value::from_iter(record))?),
            ];
            let written = fs::create_dir_all(&dir).and_then(|()| {
                files
                    .iter()
                    .try_for_each(|(name, text)| fs::write(dir.join(name), text))
            });
            written.map_err(|error| Problem::io("write", &dir, error))?;
            self.count += 1;
        }
        let record = Value::from_iter([
            ("version", Value::from(VERSION)),
            ("points", self.count.into()),
            ("axes", self.keys.clone().into()),
            ("working_dir", Value::from_path(&self.working_dir)),
            ("launch", self.launch.clone()),
        ]);
        // Written last, it marks the folder as whole.
        write_atomically(&self.dir.join(RECORD), &Format::Json.write(&record)?).map(|()| secrets)
    }

    pub fn open(dir: &Path) -> Result<Self> {
        if !dir.join(RECORD).is_file() {
            let problem = Problem::new(
                ProblemKind::Io,
                format!("there is no sweep in `{}`", dir.display()),
            );
            return Err(problem
                .with_help(format!(
                    "a sweep's folder has a `{RECORD}`, once it is written whole"
                ))
                .into());
        }
        let record = read_versioned(&dir.join(RECORD), VERSION)?;
        Ok(Self {
            dir: std::path::absolute(dir).map_err(|error| Problem::io("read", dir, error))?,
            count: record.get("points")?.extract()?,
            keys: record.get("axes")?.extract()?,
            working_dir: record.get("working_dir")?.extract()?,
            launch: record.get("launch")?.clone(),
        })
    }

    pub fn point(&self, index: usize) -> PathBuf {
        self.dir.join(index.to_string())
    }

    /// `key=value` for each axis.
    pub fn overrides(&self, index: usize) -> Result<Vec<String>> {
        read_json(&self.point(index).join(POINT))?
            .get("overrides")?
            .extract()
    }

    /// Loads a point from its saved config, and from nothing else but its secrets.
    ///
    /// Those that `secrets` lacks are taken from `layers`, and added to it.
    pub fn load<T: Config>(
        &self,
        index: usize,
        secrets: &mut Secrets,
        layers: &Loader<T>,
    ) -> Result<Loaded<T>> {
        if index >= self.count {
            let message = format!(
                "there is no point {index}: the sweep has {}, counted from 0",
                self.count
            );
            return Err(Problem::invalid(message).into());
        }
        let file = self.point(index).join(CONFIG);
        let numbers: indexmap::IndexMap<String, u16> = read_json(&self.point(index).join(POINT))?
            .get("secrets")?
            .extract()?;
        if numbers
            .values()
            .any(|&number| secrets.get(number.into()).is_none())
        {
            for (key, secret) in secrets::of(&layers.clone().file_first(&file).load()?.encode()) {
                numbers
                    .get(&key)
                    .into_iter()
                    .for_each(|&number| secrets.set(number.into(), secret.clone()));
            }
        }
        let known = numbers.into_iter().filter_map(|(key, number)| {
            Some((
                key,
                secrets
                    .get(number.into())?
                    .clone()
                    .with_origin(&crate::Origin::CODE),
            ))
        });
        let loader = T::loader()
            .limits(layers.current_limits())
            .environment::<&str, &str>([]);
        loader.file(file).values(known.collect()).load()
    }

    pub fn status(&self, index: usize) -> Result<Status> {
        let file = self.point(index).join(STATUS);
        if !file.exists() {
            return Ok(Status::Unfinished);
        }
        let status = read_json(&file)?;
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
                return Ok(
                    fs::remove_file(&file).map_err(|error| Problem::io("remove", &file, error))?
                );
            }
            Status::Unfinished => return Ok(()),
        };
        write_atomically(&file, &Format::Json.write(&Value::from_iter([entry]))?)
    }
}

/// Creates the first of `wanted`, `wanted_2` and so on that does not exist or is empty.
fn claim(wanted: &Path) -> Result<PathBuf, Problem> {
    let mut number = 1;
    loop {
        let dir = numbered(wanted, number);
        let is_empty = || fs::read_dir(&dir).map(|mut entries| entries.next().is_none());
        // Of several processes, only one can create the first point's folder.
        match fs::create_dir_all(&dir).and_then(|()| {
            is_empty()?
                .then(|| fs::create_dir(dir.join("0")))
                .transpose()
        }) {
            Ok(Some(())) => return Ok(dir),
            Err(error) if error.kind() != ErrorKind::AlreadyExists || !dir.exists() => {
                return Err(Problem::io("create", &dir, error));
            }
            _ => number += 1,
        }
    }
}

impl Status {
    pub const SUCCESS: Self = Self::Exited(0);

    /// As a shell gives it.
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
