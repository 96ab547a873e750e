//! What a command line that asks for a sweep does.

use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use hyperconf_core::error::{Error, Problem, Result};
use indicatif::{ProgressBar, ProgressStyle};

use super::flags::{Flags, Request};
use super::sweep_flags::{Mode, Numbered, SweepFlags};
use super::{Answer, Outcome, terminal};
use crate::config::Config;
use crate::load::{Loaded, Loader};
use crate::run::arguments;
use crate::sweep::folder::{Folder, Status};
use crate::sweep::secrets::Secrets;
use crate::sweep::settings::{Launcher, Settings};
use crate::sweep::table::Table;
use crate::sweep::{Points, Sweep, local, slurm, supervisor};

/// The exit code after Ctrl-C, as a shell has it.
const INTERRUPTED: i32 = 130;

/// `layers` has all but the overrides.
pub(super) fn answer<'a, T: Config + 'a>(
    sweep: SweepFlags,
    flags: Flags,
    layers: Loader<T>,
    warnings: &mut Vec<Problem>,
) -> Result<Answer<'a, T>> {
    let only_checks = match flags.request {
        None => false,
        Some(Request::Check) if matches!(sweep.mode, Mode::New(_)) => true,
        Some(_) => {
            return Err(invalid("this flag is for a single config")
                .with_help("to see a sweep's points, use `--dry-run`")
                .into());
        }
    };
    let (dir, point) = match sweep.mode {
        Mode::New(file) => {
            let settings = read_settings(
                file.iter().fold(Settings::loader(), Loader::file),
                sweep.settings,
            )?
            .into_inner();
            let points = Sweep {
                settings: settings.clone(),
                arguments: flags.overrides,
            }
            .points(layers)?;
            warnings.extend_from_slice(points.warnings());
            return start(points, settings, only_checks);
        }
        Mode::AsPoint(dir, index) => {
            let config = Folder::open(&dir)?.load(index, &mut Secrets::inherited()?, &layers)?;
            return Ok(Answer::Now(Outcome::Run(config)));
        }
        Mode::Resume(dir) => (dir, None),
        Mode::RunPoint(dir, index) => (dir, Some(index)),
    };
    let texts = Vec::from_iter(
        flags
            .overrides
            .iter()
            .map(|(_, it)| it.to_string_lossy().into_owned()),
    );
    let masked = arguments::masked(texts.iter().cloned(), T::SCHEMA, &crate::Value::default());
    if let Some((text, _)) = texts
        .iter()
        .zip(&masked)
        .find(|(text, masked)| text == masked && text.contains(['=', '~']))
    {
        return Err(invalid(&format!("`{text}` cannot change a saved sweep"))
            .with_help("only its secrets can be given again")
            .into());
    }
    let (folder, layers, mut secrets) = (
        Folder::open(&dir)?,
        layers.numbered_args(flags.overrides),
        Secrets::inherited()?,
    );
    if let Some(index) = point {
        Error::check(
            sweep
                .settings
                .iter()
                .map(|(_, it)| invalid(&format!("`{}` has no effect on one point", it.display())))
                .collect(),
        )?;
        folder.load(index, &mut secrets, &layers)?;
        return Ok(Answer::Launch(Box::new(move || {
            Ok(supervisor::run(&folder, index, &secrets)?.code())
        })));
    }
    let settings = read_settings(
        Settings::loader().preset("sweep.json", &folder.launch.extract()?),
        sweep.settings,
    )?;
    if let Some(key) = ["zip", "samples", "seed", "skip_broken", "dir"]
        .into_iter()
        .find(|key| {
            settings
                .origin(key)
                .is_some_and(|it| it.argument().is_some())
        })
    {
        return Err(invalid(&format!("`{key}` cannot change a saved sweep")).into());
    } else if settings.dry_run {
        return Ok(Answer::Now(Outcome::Print(results(&folder)?.0)));
    }
    let mut left = Vec::new();
    for index in 0..folder.count {
        if folder.status(index)? != Status::SUCCESS {
            left.push(folder.load(index, &mut secrets, &layers).map(|_| index)?);
        }
    }
    Ok(Answer::Launch(Box::new(move || {
        launch(&folder, &left, &settings, &secrets)
    })))
}

fn invalid(message: &str) -> Problem {
    Problem::invalid(message)
}

/// Refuses flags that the chosen launcher would pass over.
fn read_settings(loader: Loader<Settings>, flags: Numbered) -> Result<Loaded<Settings>> {
    let settings = loader.no_references().numbered_args(flags).load()?;
    let (idle, help): (&[_], _) = match settings.launch.launcher {
        Launcher::Local => (&["slurm", "print_script"], "add `--launcher slurm`"),
        Launcher::Slurm => (
            &["jobs", "gpus"],
            "on Slurm, use `--slurm.throttle` and `--slurm.gpus`",
        ),
    };
    let given = idle
        .iter()
        .filter_map(|key| settings.origin(key))
        .filter(|origin| origin.argument().is_some());
    Error::check(
        given
            .map(|origin| {
                invalid("this flag is for another launcher")
                    .at(origin)
                    .with_help(help)
            })
            .collect(),
    )
    .map(|()| settings)
}

fn start<'a, T: Config + 'a>(
    points: Points<T>,
    settings: Settings,
    only_checks: bool,
) -> Result<Answer<'a, T>> {
    let count = match points.skipped() {
        0 => counted(points.len()),
        skipped => format!(
            "{}, and {skipped} skipped for breaking a rule",
            counted(points.len())
        ),
    };
    if only_checks {
        return Ok(Answer::Now(Outcome::Print(format!(
            "The sweep is valid: {count}.\n"
        ))));
    } else if settings.dry_run {
        let mut table = Table::new(&points.keys(), false);
        for point in points {
            point.map(|point| table.add(point.index(), point.overrides(), None))?;
        }
        return Ok(Answer::Now(Outcome::Print(format!(
            "{}{count}\n",
            table.text()
        ))));
    }
    Ok(Answer::Launch(Box::new(move || {
        let (folder, secrets) = Folder::create(
            &settings.dir.clone().unwrap_or_else(dated_dir),
            points,
            &settings.launch,
        )?;
        terminal::report(&format_args!(
            "{count}, in {}",
            shown(&folder.dir).display()
        ));
        launch(
            &folder,
            &Vec::from_iter(0..folder.count),
            &settings,
            &secrets,
        )
    })))
}

fn counted(points: usize) -> String {
    format!("{points} point{}", if points == 1 { "" } else { "s" })
}

/// As Hydra names it, but in UTC.
fn dated_dir() -> PathBuf {
    let now = SystemTime::now()
        .duration_since(UNIX_EPOCH)
        .unwrap_or_default();
    hyperconf_core::clock::format(now, "multirun/%Y-%m-%d/%H-%M-%S")
        .unwrap_or_default()
        .into()
}

fn shown(path: &Path) -> &Path {
    std::env::current_dir()
        .ok()
        .and_then(|here| path.strip_prefix(here).ok())
        .filter(|it| !it.as_os_str().is_empty())
        .unwrap_or(path)
}

/// Gives the exit code.
fn launch(
    folder: &Folder,
    points: &[usize],
    settings: &Settings,
    secrets: &Secrets,
) -> Result<i32> {
    if settings.launch.launcher == Launcher::Slurm && !points.is_empty() {
        return submit(folder, points, settings, secrets).map(|()| 0);
    }
    // It hides itself unless standard error is a terminal.
    let bar = ProgressBar::new(points.len() as u64);
    bar.set_style(
        ProgressStyle::with_template("{wide_bar} {pos}/{len} points, {elapsed} {msg}")
            .unwrap_or_else(|_| ProgressStyle::default_bar()),
    );
    bar.enable_steady_tick(std::time::Duration::from_secs(1));
    let mut failed = 0;
    let was_interrupted = local::run(folder, points, &settings.launch, secrets, &mut |index| {
        if !folder.status(index).is_ok_and(|it| it == Status::SUCCESS) {
            failed += 1;
            bar.set_message(format!("({failed} failed)"));
        }
        bar.inc(1);
    });
    bar.finish_and_clear();
    let (was_interrupted, (text, is_whole)) = (was_interrupted?, results(folder)?);
    terminal::print(&text)?;
    Ok(if was_interrupted {
        INTERRUPTED
    } else {
        i32::from(!is_whole)
    })
}

/// The table of a saved sweep, and whether all its points have succeeded.
fn results(folder: &Folder) -> Result<(String, bool)> {
    let (mut table, mut succeeded) = (Table::new(&folder.keys, true), 0);
    for index in 0..folder.count {
        let status = folder.status(index)?;
        succeeded += usize::from(status == Status::SUCCESS);
        table.add(index, &folder.overrides(index)?, Some(status.to_string()));
    }
    let (dir, is_whole) = (shown(&folder.dir).display(), succeeded == folder.count);
    let advice = if is_whole {
        String::new()
    } else {
        format!("Run the rest with --resume-sweep {dir}\n")
    };
    let summary = format!(
        "{succeeded} of {} succeeded. Their output is in {dir}/<point>/{}",
        counted(folder.count),
        supervisor::OUTPUT
    );
    Ok((format!("{}{summary}\n{advice}", table.text()), is_whole))
}

fn submit(folder: &Folder, points: &[usize], settings: &Settings, secrets: &Secrets) -> Result<()> {
    let (slurm, mut previous) = (&settings.launch.slurm, None);
    for script in slurm::scripts(folder, points, slurm)? {
        if settings.print_script {
            terminal::report(&format_args!(
                "Saved as {}",
                shown(&folder.dir.join(&script.name)).display()
            ));
            terminal::print(&script.text)?;
            continue;
        }
        let (id, remarks) = slurm::submit(folder, &script, slurm, secrets, previous.as_deref())?;
        remarks.lines().for_each(|line| terminal::report(&line));
        terminal::print(&format!(
            "Submitted {} as job {id}\n",
            counted(script.points)
        ))?;
        previous = Some(id);
    }
    if !settings.print_script {
        terminal::report(&format_args!(
            "See how they stand with --resume-sweep {} --dry-run",
            shown(&folder.dir).display()
        ));
    }
    Ok(())
}
