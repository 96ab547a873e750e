//! What a command line can ask of a sweep, and the checks before anything starts.

use std::ffi::OsString;
use std::path::PathBuf;

use hyperconf_core::{Error, Origin, Problem, Result, Schema, Value};

use super::console::{Console, shown};
use super::definition::Sweep;
use super::folder::SweepFolder;
use super::points::Points;
use super::program::Program;
use super::queue::Queue;
use super::settings::{Launcher, SweepSettings};
use super::table::{self, counted};
use super::{launch, local, report, secrets, supervisor};
use crate::config::Config;
use crate::load::{Loaded, Loader};
use crate::run::start::Start;
use crate::run::{Run, arguments, records};

/// The settings that decide which points a sweep has, and where it is saved.
const FIXED_ONCE_SAVED: [&str; 5] = ["zip", "samples", "seed", "skip_broken", "dir"];

pub(crate) enum SweepMode {
    /// Start a new sweep, from this file too if there is one.
    New(Option<PathBuf>),
    /// Run the points of a saved sweep that have not succeeded.
    Resume(PathBuf),
    /// Start one point of a saved sweep, and record how it ends.
    RunPoint(PathBuf, usize),
    /// This process is the point.
    AsPoint(PathBuf, usize),
}

pub(crate) struct SweepRequest {
    pub mode: SweepMode,
    /// Overrides of the sweep's settings, each with its number on the command line.
    pub settings: Vec<(usize, OsString)>,
}

/// What is left to do once a request has been checked.
pub(crate) enum Prepared<'a, T> {
    /// Do the program's work, as this point.
    Point(ThisPoint<T>),
    /// Print this, and stop.
    Text(String),
    Launch(Launch<'a>),
}

pub(crate) struct ThisPoint<T> {
    pub config: Loaded<T>,
    pub dir: PathBuf,
}

impl<T: Config> ThisPoint<T> {
    pub fn start(self, start: Start<'_, T>) -> Result<(Loaded<T>, Run)> {
        start.open_point(self.dir, secrets::of(&self.config.encode()))
    }
}

/// Work that writes files and starts processes. It gives the exit code.
type Launch<'a> = Box<dyn FnOnce(&Program, &dyn Console) -> Result<i32> + 'a>;

impl SweepRequest {
    pub fn is_new(&self) -> bool {
        matches!(self.mode, SweepMode::New(_))
    }

    /// Checks the request, and writes nothing. `layers` has every layer but the `overrides`.
    pub fn prepare<'a, T: Config + 'a>(
        &self,
        layers: Loader<T>,
        overrides: &[(usize, OsString)],
        only_checks: bool,
        warnings: &mut Vec<Problem>,
    ) -> Result<Prepared<'a, T>> {
        let dir = match &self.mode {
            SweepMode::New(file) => {
                let loader = file.iter().fold(layers.for_type(), Loader::file);
                let sweep = Sweep {
                    settings: self.load_settings(loader)?.into_inner(),
                    arguments: overrides.to_vec(),
                };
                let points = sweep.points(layers)?;
                warnings.extend_from_slice(points.warnings());
                return start(points, sweep.settings, only_checks);
            }
            SweepMode::AsPoint(dir, index) => {
                let mut folder = SweepFolder::open(dir)?;
                let config = folder.load(*index, &layers)?;
                return Ok(Prepared::Point(ThisPoint {
                    config,
                    dir: folder.point(*index),
                }));
            }
            SweepMode::Resume(dir) | SweepMode::RunPoint(dir, _) => dir,
        };
        allow_only_secrets(overrides, T::SCHEMA)?;
        let mut folder = SweepFolder::open(dir)?;
        let layers = layers.numbered_args(overrides.to_vec());
        let SweepMode::RunPoint(_, index) = self.mode else {
            return self.resume(folder, &layers);
        };
        let unused = |(_, flag): &(_, OsString)| {
            Problem::invalid(format!("`{}` has no effect on one point", flag.display()))
        };
        Error::check(self.settings.iter().map(unused).collect())?;
        folder.load(index, &layers)?;
        Ok(Prepared::Launch(Box::new(move |program, console| {
            supervisor::run(&folder, index, program, console)
        })))
    }

    fn resume<'a, T: Config>(
        &self,
        mut folder: SweepFolder,
        layers: &Loader<T>,
    ) -> Result<Prepared<'a, T>> {
        let saved = SweepSettings::loader().preset("sweep.json", &folder.launch.extract()?);
        let settings = self.load_settings(saved)?;
        for key in FIXED_ONCE_SAVED {
            if settings.origin(key).and_then(Origin::argument).is_some() {
                return Err(cannot_change(key).into());
            }
        }
        let queue = Queue::read(&folder)?;
        if settings.dry_run {
            return Ok(Prepared::Text(report::results(&folder, &queue).0));
        }
        let (mut left, mut damage) = (Vec::new(), Vec::new());
        for index in (0..folder.count).filter(|&it| !queue.has(it)) {
            match queue.status(&folder, index) {
                Ok(status) if supervisor::is_done(status.0) => {}
                status => match status.and_then(|_| folder.stored(index, T::SCHEMA)) {
                    Ok(_) => left.push(folder.load(index, layers).map(|_| index)?),
                    Err(error) => damage.push(error),
                },
            }
        }
        Ok(Prepared::Launch(Box::new(move |program, console| {
            damage.iter().for_each(|it| console.report(&it.to_string()));
            let code = launch::run(&folder, &left, &settings, program, console)?;
            // Points that Slurm still has are no failure of this command.
            let has_only_waiting = left.is_empty() && (0..folder.count).any(|it| queue.has(it));
            Ok(if has_only_waiting { 0 } else { code }.max(i32::from(!damage.is_empty())))
        })))
    }

    /// Adds the flags to `loader`, and refuses those that the chosen launcher would ignore.
    fn load_settings(&self, loader: Loader<SweepSettings>) -> Result<Loaded<SweepSettings>> {
        let loader = loader.no_references().numbered_args(self.settings.clone());
        let settings = loader.load()?;
        let on_slurm = "on Slurm, use `--slurm.throttle` and `--slurm.gpus`";
        let (ignored, help) = match settings.launch.launcher {
            Launcher::Local => (["slurm", "print_script"], "add `--launcher slurm`"),
            Launcher::Slurm => (["jobs", "gpus"], on_slurm),
        };
        let mut problems = Vec::new();
        for key in ignored {
            if let Some(origin) = settings.origin(key).filter(|it| it.argument().is_some()) {
                let problem = Problem::invalid("this flag is for another launcher");
                problems.push(problem.at(origin).with_help(help));
            }
        }
        if settings.launch.launcher == Launcher::Local && !settings.dry_run {
            problems.extend(local::gpus(&settings.launch).err());
        }
        Error::check(problems).map(|()| settings)
    }
}

fn start<'a, T: Config + 'a>(
    points: Points<T>,
    settings: SweepSettings,
    only_checks: bool,
) -> Result<Prepared<'a, T>> {
    let mut count = counted(points.len());
    if points.skipped() > 0 {
        count += &format!(", and {} skipped for breaking a rule", points.skipped());
    }
    if only_checks {
        return Ok(Prepared::Text(format!("The sweep is valid: {count}.\n")));
    } else if settings.dry_run {
        let keys = points.keys();
        let mut rows = Vec::new();
        for point in points {
            let point = point?;
            rows.push(table::row(point.index(), point.overrides()));
        }
        return Ok(Prepared::Text(table::text(&keys, rows) + &count + "\n"));
    }
    Ok(Prepared::Launch(Box::new(move |program, console| {
        // The default is the name that Hydra gives, but in UTC.
        let dated = || records::now("multirun/%Y-%m-%d/%H-%M-%S").into();
        let dir = settings.dir.clone().unwrap_or_else(dated);
        let folder = SweepFolder::create(&dir, points, &settings.launch)?;
        console.report(&format!("{count}, in {}", shown(&folder.dir)));
        let all = Vec::from_iter(0..folder.count);
        launch::run(&folder, &all, &settings, program, console)
    })))
}

fn cannot_change(argument: &str) -> Problem {
    Problem::invalid(format!("`{argument}` cannot change a saved sweep"))
}

/// Refuses an override that sets anything but a secret, since the points are already saved.
fn allow_only_secrets(
    overrides: &[(usize, OsString)],
    schema: &'static Schema,
) -> Result<(), Problem> {
    let texts = Vec::from_iter(overrides.iter().map(|(_, it)| it.display().to_string()));
    let masked = arguments::masked(&texts, schema, &Value::default());
    for (text, masked) in texts.iter().zip(&masked) {
        if text == masked && text.contains(['=', '~']) {
            return Err(cannot_change(text).with_help("only its secrets can be given again"));
        }
    }
    Ok(())
}
