//! What a command line can ask of a sweep, and the checks before anything starts.

use std::ffi::OsString;
use std::path::PathBuf;

use hyperconf_core::{Error, Problem, Result, Schema, Value};

use super::definition::Sweep;
use super::folder::SweepFolder;
use super::prepared::{Prepared, ThisPoint};
use super::queue::Queue;
use super::search::{self, Layers, Search};
use super::settings::{Launcher, SweepSettings};
use super::{launch, local, new, report, supervisor};
use crate::config::Config;
use crate::load::{Loaded, Loader};
use crate::run::arguments;

/// The settings that decide which points a sweep has, and where it is saved.
const FIXED_ONCE_SAVED: [&str; 7] = [
    "zip",
    "seed",
    "skip_broken",
    "skip_done",
    "prune",
    "prune_after",
    "dir",
];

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

impl SweepRequest {
    pub fn is_new(&self) -> bool {
        matches!(self.mode, SweepMode::New(_))
    }

    /// Checks the request, and writes nothing. `loader` has every layer but the `overrides`.
    pub fn prepare<'a, T: Config + 'a>(
        &self,
        loader: Loader<T>,
        layers: &Layers<'_, T>,
        overrides: &[(usize, OsString)],
        only_checks: bool,
        warnings: &mut Vec<Problem>,
    ) -> Result<Prepared<'a, T>> {
        let dir = match &self.mode {
            SweepMode::New(file) => {
                let settings =
                    self.load_settings(file.iter().fold(loader.for_type(), Loader::file))?;
                let sweep = Sweep {
                    settings: settings.into_inner(),
                    arguments: overrides.to_vec(),
                };
                return new::prepare(sweep, loader, &layers.flags, only_checks, warnings);
            }
            SweepMode::AsPoint(dir, index) => {
                let mut folder = SweepFolder::open(dir)?;
                let (config, pruner) = (
                    folder.load(*index, &loader)?,
                    search::pruner(&folder, *index)?,
                );
                return Ok(Prepared::Point(ThisPoint {
                    config,
                    dir: folder.point(*index),
                    pruner,
                }));
            }
            SweepMode::Resume(dir) | SweepMode::RunPoint(dir, _) => dir,
        };
        allow_only_secrets(overrides, T::SCHEMA)?;
        let mut folder = SweepFolder::open(dir)?;
        let loader = loader.numbered_args(overrides.to_vec());
        let SweepMode::RunPoint(_, index) = self.mode else {
            return self.resume(folder, &loader, layers);
        };
        let unused = |(_, flag): &(_, OsString)| {
            Problem::invalid(format!("`{}` has no effect on one point", flag.display()))
        };
        Error::check(self.settings.iter().map(unused).collect())?;
        let search = Search::open(&mut folder, &loader, layers)?;
        if !folder.is_unpicked(index) {
            folder.load(index, &loader)?;
        }
        Ok(Prepared::Launch(Box::new(move |program, console| {
            let advance = |folder: &mut _| {
                search
                    .as_ref()
                    .map_or(Ok(()), |it| it.advance(folder, index, console))
            };
            advance(&mut folder)?;
            let code = supervisor::run(&folder, index, program, console)?;
            advance(&mut folder).map(|()| code)
        })))
    }

    fn resume<'a, T: Config + 'a>(
        &self,
        mut folder: SweepFolder,
        loader: &Loader<T>,
        layers: &Layers<'_, T>,
    ) -> Result<Prepared<'a, T>> {
        let saved = SweepSettings::loader().preset("sweep.json", &folder.launch.extract()?);
        let settings = self.load_settings(saved)?;
        let fixed: &[_] = if folder.is_search {
            &["minimize", "maximize"]
        } else {
            &["samples"]
        };
        for key in FIXED_ONCE_SAVED.iter().chain(fixed) {
            if settings
                .origin(key)
                .is_some_and(|it| it.argument().is_some())
            {
                return Err(cannot_change(key).into());
            }
        }
        folder.objective = settings.objective().or(folder.objective);
        let count = settings
            .samples
            .map_or(Ok(folder.count), |it| new::sample_count(it.get(), loader))?;
        if count < folder.count {
            let problem =
                Problem::invalid(format!("the search has {} samples already", folder.count));
            return Err(problem.with_help("give the new total").into());
        }
        let has_grown = std::mem::replace(&mut folder.count, count) < count;
        let queue = Queue::read(&folder)?;
        if settings.dry_run {
            return Ok(Prepared::Text(report::results(&folder, &queue, None).0));
        }
        let search = Search::open(&mut folder, loader, layers)?;
        let (mut left, mut damage) = (Vec::new(), Vec::new());
        for index in (0..folder.count).filter(|&it| !queue.has(it)) {
            match queue.status(&folder, index) {
                _ if folder.is_unpicked(index) => left.push(index),
                Ok(status) if report::has_ended(&folder, status) => {}
                status => match status.and_then(|_| folder.stored(index, T::SCHEMA)) {
                    Ok(_) => left.push(folder.load(index, loader).map(|_| index)?),
                    Err(error) => damage.push(error),
                },
            }
        }
        Ok(Prepared::Launch(Box::new(move |program, console| {
            damage.iter().for_each(|it| console.report(&it.to_string()));
            has_grown.then(|| folder.save()).transpose()?;
            search
                .map(|it| it.advance(&mut folder, 0, console))
                .transpose()?;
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
