//! What a command line can ask of a sweep.

use std::ffi::OsStr;
use std::path::PathBuf;

use hyperconf_core::merge::Action;
use hyperconf_core::{
    Error, ErrorExt, Origin, OriginExt, Problem, ProblemExt, Result, Segment, Value, ValueExt,
};

use super::caller::{Answer, Caller, ThisPoint};
use super::folder::SweepFolder;
use super::launch::{self, local, supervisor};
use super::outcome::has_ended;
use super::queue::Queue;
use super::reopened::Reopened;
use super::secrets::Secrets;
use super::settings::{Launcher, SweepSettings};
use super::{new, report, search};
use crate::arguments::Assignment;
use crate::config::Config;
use crate::load::{Loaded, Loader};
use crate::run::provenance::inputs::Digests;

/// The settings that decide which points a sweep has, and where it is saved.
const FIXED_ONCE_SAVED: &str = "zip seed skip_broken skip_done mean_over prune prune_after dir";

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Mode {
    /// Start a new sweep, from a file too if there is one.
    New,
    /// Run the points of a saved sweep that have not succeeded.
    Resume,
    /// Start one point of a saved sweep, and record how it ends.
    RunPoint,
    /// This process is the point.
    AsPoint,
}

#[derive(Default)]
pub(crate) struct SweepRequest {
    mode: Option<Mode>,
    /// The sweep's folder, or the file of a new one.
    path: Option<PathBuf>,
    index: usize,
    /// Overrides of the sweep's settings.
    settings: Vec<Assignment>,
}

impl SweepRequest {
    pub fn is_asked_for(&self) -> bool {
        self.mode.is_some()
    }

    pub fn is_new(&self) -> bool {
        self.mode == Some(Mode::New)
    }

    /// Says whether it fits the flags so far. Only `--multirun` and `--sweep` go together.
    pub fn set_mode(&mut self, mode: Mode, path: Option<PathBuf>, index: usize) -> bool {
        let fits = self.mode.is_none()
            || (self.is_new() && mode == Mode::New && (self.path.is_none() || path.is_none()));
        (self.mode, self.path, self.index) = (Some(mode), path.or(self.path.take()), index);
        fits
    }

    /// Adds the `values` of a flag that overrides a setting.
    pub fn set(&mut self, flag: &str, values: &[&OsStr], origin: Origin) {
        let (key, text) = (flag.replace('-', "_"), values[0].to_string_lossy());
        let key = key.trim_start_matches('_').trim_start_matches("sweep_");
        let (action, value) = match key {
            "zip" => (
                Action::Append,
                vec![Vec::from_iter(text.split(',').map(str::trim))].into(),
            ),
            "mean_over" => (
                Action::Append,
                Vec::from_iter(text.split(',').map(str::trim)).into(),
            ),
            "skip_done" => (
                Action::Append,
                Vec::from_iter(values.iter().map(|dir| Value::from_path(dir.as_ref()))).into(),
            ),
            "slurm.options" => (Action::Append, vec![&*text].into()),
            "dir" | "minimize" | "maximize" => (Action::Set, Value::from_path(values[0].as_ref())),
            "skip_broken" | "dry_run" | "print_script" if text.is_empty() => {
                (Action::Set, true.into())
            }
            _ => (Action::Set, Value::plain(&*text, Origin::CODE)),
        };
        let value =
            value.with_origin(&origin.slice(origin.text().len() - text.len()..origin.text().len()));
        let path = key
            .split('.')
            .map(|key| Segment::Key(key.to_owned()))
            .collect();
        self.settings.push(Assignment {
            adds: false,
            is_repeat: false,
            is_parsed: false,
            action,
            path,
            key: origin.slice(2..flag.len()),
            value,
        });
    }

    pub fn answer<T: Config>(
        &self,
        caller: &Caller<'_, T>,
        warnings: &mut Vec<Problem>,
    ) -> Result<Answer<T>> {
        let (Some(dir), false) = (&self.path, self.is_new()) else {
            let settings = self.load_settings(
                self.path
                    .iter()
                    .fold(caller.loader.for_type(), Loader::file),
            )?;
            return new::answer(&settings, caller, warnings);
        };
        let folder = SweepFolder::open(dir)?;
        match self.mode {
            Some(Mode::Resume) => self.resume(folder, caller),
            Some(Mode::RunPoint) => self.supervise(folder, caller).map(Answer::Exit),
            _ => {
                let additions = folder.additions(Secrets::received()?);
                Ok(Answer::Point(Box::new(ThisPoint {
                    config: folder.load(self.index, &additions, &caller.loader)?,
                    dir: folder.point(self.index),
                    pruner: search::pruner(&folder, self.index)?,
                    additions,
                    author: folder.author,
                })))
            }
        }
    }

    fn supervise<T: Config>(&self, mut folder: SweepFolder, caller: &Caller<'_, T>) -> Result<i32> {
        let unused = |flag: &Assignment| {
            Problem::invalid(format!(
                "`--{}` has no effect on one point",
                flag.key.text()
            ))
        };
        Error::check(self.settings.iter().map(unused).collect())?;
        // A launcher has checked the program, and may start it under another name.
        let is_launched =
            Secrets::are_handed_over() || std::env::var_os("SLURM_ARRAY_TASK_ID").is_some();
        if !is_launched && !caller.accepts_program {
            caller.author.check(folder.author.as_ref(), &folder.dir)?;
        }
        folder.secrets = Secrets::inherited()?;
        let mut sweep = Reopened::new(folder, caller)?;
        sweep.advance(self.index)?;
        let secrets = sweep.check(self.index)?;
        sweep.has_changed.then(|| sweep.folder.save()).transpose()?;
        let code = supervisor::run(&sweep.folder, self.index, &secrets, &caller.invocation)?;
        sweep.advance(self.index).map(|()| code)
    }

    fn resume<T: Config>(
        &self,
        mut folder: SweepFolder,
        caller: &Caller<'_, T>,
    ) -> Result<Answer<T>> {
        let settings = self.load_settings(
            SweepSettings::loader().preset("sweep.json", &folder.launch.extract()?),
        )?;
        let mut fixed = FIXED_ONCE_SAVED.split(' ').chain(if folder.is_search {
            ["minimize", "maximize"]
        } else {
            ["samples"; 2]
        });
        if let Some(key) = fixed.find(|key| {
            settings
                .origin(key)
                .is_some_and(|origin| origin.argument().is_some())
        }) {
            return Err(Problem::invalid(format!("`{key}` cannot change a saved sweep")).into());
        }
        let count = settings.samples.map_or(Ok(folder.count), |samples| {
            new::sample_count(samples.get(), &folder.repeats, &caller.loader)
        })?;
        if count < folder.count {
            return Err(Problem::invalid(format!(
                "the search has {} samples already",
                folder.count / folder.repeats.count()
            ))
            .with_help("give the new total")
            .into());
        }
        let has_grown = std::mem::replace(&mut folder.count, count) < count;
        folder.objective = settings.objective().or(folder.objective);
        let queue = Queue::read(&folder)?;
        let table = |folder: &SweepFolder| {
            Ok(Answer::Text(
                report::results(folder, &queue, &caller.invocation).0,
            ))
        };
        if settings.dry_run && caller.layers.overrides.is_empty() {
            return table(&folder);
        } else if caller.accepts_program {
            folder.author = Some(caller.author.clone());
        }
        caller.author.check(folder.author.as_ref(), &folder.dir)?;
        let mut sweep = Reopened::new(folder, caller)?;
        if settings.dry_run {
            return table(&sweep.folder);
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
        let digests = Digests {
            runs: caller.cli.program.runs.clone(),
            may_be_missing: settings.launch.launcher == Launcher::Slurm,
            ..sweep.folder.digests.borrow().clone()
        };
        if let Some((path, index)) = left
            .first()
            .and_then(|index| digests.first_changed().zip(Some(index)))
        {
            let problem = Problem::invalid(format!(
                "the input `{path}` has changed or moved since the sweep began"
            ));
            let point = caller
                .invocation
                .line("--resume", &sweep.folder.point(*index));
            Err(problem.with_help(format!("put the data back, or a link to it; to run a point on other data, use `{point} --accept inputs`")))?;
        }
        caller.invocation.prefix()?;
        (sweep.has_changed || has_grown || caller.accepts_program)
            .then(|| sweep.folder.save())
            .transpose()?;
        for (index, problem) in sweep
            .search
            .as_mut()
            .map_or(Ok(Vec::new()), |search| search.catch_up(&sweep.folder))?
        {
            left.retain(|&other| other != index);
            damage.push(problem.into());
        }
        damage
            .iter()
            .for_each(|error| caller.console.report(&error.to_string()));
        let code = launch::run(
            &sweep.folder,
            &left,
            &settings,
            &caller.invocation,
            caller.console,
        )?;
        // Points that Slurm still has are no failure of this command.
        let has_only_waiting = left.is_empty() && (0..count).any(|index| queue.has(index));
        Ok(Answer::Exit(
            if has_only_waiting { 0 } else { code }.max(i32::from(!damage.is_empty())),
        ))
    }

    /// Adds the flags to `loader`, and refuses those that the chosen launcher would ignore.
    fn load_settings(&self, loader: Loader<SweepSettings>) -> Result<Loaded<SweepSettings>> {
        let loader = loader.no_references().assignments(self.settings.clone());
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
