//! What a command line can ask of a sweep, and the checks before anything starts.

use std::ffi::OsString;
use std::path::PathBuf;

use hyperconf_core::{Error, Problem, Result};

use super::again::GivenAgain;
use super::caller::Caller;
use super::definition::Sweep;
use super::folder::SweepFolder;
use super::outcome::has_ended;
use super::prepared::{Prepared, ThisPoint};
use super::queue::Queue;
use super::reopened::Reopened;
use super::secrets::Secrets;
use super::settings::{Launcher, SweepSettings};
use super::{launch, local, new, report, search, supervisor};
use crate::config::Config;
use crate::load::{Loaded, Loader};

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

    /// Checks the request, and writes nothing.
    pub fn prepare<'a, T: Config + 'a>(
        &self,
        caller: &Caller<'_, T>,
        only_checks: bool,
        warnings: &mut Vec<Problem>,
    ) -> Result<Prepared<'a, T>> {
        match &self.mode {
            SweepMode::New(file) => {
                let settings =
                    self.load_settings(file.iter().fold(caller.loader.for_type(), Loader::file))?;
                let sweep = Sweep {
                    settings: settings.into_inner(),
                    arguments: caller.overrides.to_vec(),
                };
                new::prepare(sweep, caller, only_checks, warnings)
            }
            SweepMode::Resume(dir) => self.resume(SweepFolder::open(dir)?, caller),
            SweepMode::RunPoint(dir, index) => {
                self.supervise(SweepFolder::open(dir)?, *index, caller)
            }
            SweepMode::AsPoint(dir, index) => {
                let folder = SweepFolder::open(dir)?;
                let additions = folder.additions(Secrets::received()?);
                Ok(Prepared::Point(ThisPoint {
                    config: folder.load(*index, &additions, &caller.loader)?,
                    dir: folder.point(*index),
                    pruner: search::pruner(&folder, *index)?,
                    additions,
                    author: folder.author,
                }))
            }
        }
    }

    fn supervise<'a, T: Config + 'a>(
        &self,
        mut folder: SweepFolder,
        index: usize,
        caller: &Caller<'_, T>,
    ) -> Result<Prepared<'a, T>> {
        let unused = |(_, flag): &(_, OsString)| {
            Problem::invalid(format!("`{}` has no effect on one point", flag.display()))
        };
        Error::check(self.settings.iter().map(unused).collect())?;
        // A launcher has checked the program, and may start it under another name.
        let is_launched =
            Secrets::are_handed_over() || std::env::var_os("SLURM_ARRAY_TASK_ID").is_some();
        if !is_launched && !caller.accepts_program {
            caller.author.check(folder.author.as_ref(), &folder.dir)?;
        }
        folder.secrets = Secrets::inherited()?;
        let again = GivenAgain::read(caller)?;
        let drops_keys = !again.dropped.is_empty();
        let mut sweep = Reopened::new(folder, again, caller)?;
        let checked = (!sweep.folder.is_unpicked(index))
            .then(|| sweep.check(index))
            .transpose()?;
        Ok(Prepared::Launch(Box::new(move |program, console| {
            drops_keys.then(|| sweep.folder.save()).transpose()?;
            if let Some(search) = &mut sweep.search {
                search.advance(&sweep.folder, index, console)?;
            }
            let secrets = checked.map_or_else(|| sweep.check(index), Ok)?;
            let code = supervisor::run(&sweep.folder, index, &secrets, program, console)?;
            if let Some(search) = &mut sweep.search {
                search.advance(&sweep.folder, index, console)?;
            }
            Ok(code)
        })))
    }

    fn resume<'a, T: Config + 'a>(
        &self,
        mut folder: SweepFolder,
        caller: &Caller<'_, T>,
    ) -> Result<Prepared<'a, T>> {
        let again = GivenAgain::read(caller)?;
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
                return Err(
                    Problem::invalid(format!("`{key}` cannot change a saved sweep")).into(),
                );
            }
        }
        folder.objective = settings.objective().or(folder.objective);
        let count = settings.samples.map_or(Ok(folder.count), |it| {
            new::sample_count(it.get(), &caller.loader)
        })?;
        if count < folder.count {
            let problem =
                Problem::invalid(format!("the search has {} samples already", folder.count));
            return Err(problem.with_help("give the new total").into());
        }
        let must_be_saved = std::mem::replace(&mut folder.count, count) < count
            || caller.accepts_program
            || !again.dropped.is_empty();
        let queue = Queue::read(&folder)?;
        if settings.dry_run && again.arguments.is_empty() {
            return Ok(Prepared::Text(report::results(&folder, &queue, None).0));
        } else if caller.accepts_program {
            folder.author = Some(caller.author.clone());
        }
        caller.author.check(folder.author.as_ref(), &folder.dir)?;
        let mut sweep = Reopened::new(folder, again, caller)?;
        if settings.dry_run {
            return Ok(Prepared::Text(
                report::results(&sweep.folder, &queue, None).0,
            ));
        }
        let (mut left, mut damage) = (Vec::new(), Vec::new());
        for index in (0..count).filter(|&index| !queue.has(index)) {
            match queue.status(&sweep.folder, index) {
                _ if sweep.folder.is_unpicked(index) => left.push(index),
                Ok(status) if has_ended(&sweep.folder, status) => {}
                status => match status.and_then(|_| sweep.folder.stored(index, T::SCHEMA)) {
                    Ok(_) => left.push(sweep.check(index).map(|_| index)?),
                    Err(error) => damage.push(error),
                },
            }
        }
        Ok(Prepared::Launch(Box::new(move |program, console| {
            let folder = sweep.folder;
            must_be_saved.then(|| folder.save()).transpose()?;
            if let Some(search) = &mut sweep.search {
                for (index, problem) in search.catch_up(&folder, console)? {
                    left.retain(|&other| other != index);
                    damage.push(problem.into());
                }
            }
            damage
                .iter()
                .for_each(|error| console.report(&error.to_string()));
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
