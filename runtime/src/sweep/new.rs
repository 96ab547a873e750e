//! Checking a new sweep or search, and then saving and launching it.

use hyperconf_core::{Problem, Result, Setting};

use super::caller::Caller;
use super::console::shown;
use super::definition::Sweep;
use super::folder::SweepFolder;
use super::prepared::Prepared;
use super::queue::Queue;
use super::search::NewSearch;
use super::settings::SweepSettings;
use super::table::{self, counted};
use super::{launch, report};
use crate::config::Config;
use crate::load::Loader;

pub(super) fn prepare<'a, T: Config + 'a>(
    sweep: Sweep,
    caller: &Caller<'_, T>,
    only_checks: bool,
    warnings: &mut Vec<Problem>,
) -> Result<Prepared<'a, T>> {
    let settings = &sweep.settings;
    let new_folder = |keys| SweepFolder::new(settings, keys, &caller.author, caller.masked_flags());
    if (settings.prune.is_some() && !settings.is_search())
        || (settings.prune_after.is_some() && settings.prune.is_none())
    {
        let problem = Problem::invalid("only a search can prune");
        return Err(problem.with_help("give `--prune asha`, `--samples N`, and `--minimize METRIC` or `--maximize METRIC`").into());
    } else if let (Some(objective), Some(samples)) = (settings.objective(), settings.samples) {
        let count = sample_count(samples.get(), &caller.loader)?;
        let mut search = NewSearch::check(&sweep, objective, caller)?;
        warnings.append(&mut search.warnings);
        if only_checks || settings.dry_run {
            return Ok(Prepared::Text(format!(
                "The search is valid: {}, each picked from the results so far.\n",
                counted(count)
            )));
        }
        let folder = SweepFolder {
            count,
            ..new_folder(search.keys())?
        };
        return Ok(launching(sweep.settings, counted(count), move || {
            folder.create(|folder| search.fill(folder))
        }));
    }
    let points = sweep.points_of(&caller.author, caller.loader.clone())?;
    warnings.extend_from_slice(points.warnings());
    let (mut count, keys) = (counted(points.len()), points.keys());
    for (skipped, reason) in [
        (points.skipped(), "for breaking a rule"),
        (points.done.len(), "as done"),
    ] {
        if skipped > 0 {
            count += &format!(", and {skipped} skipped {reason}");
        }
    }
    let folder = SweepFolder {
        done: points.done.values().cloned().collect(),
        ..new_folder(keys.clone())?
    };
    if only_checks {
        Ok(Prepared::Text(format!("The sweep is valid: {count}.\n")))
    } else if points.len() == 0 {
        Ok(Prepared::Text(format!(
            "{count}\n{}",
            report::results(&folder, &Queue::default(), None).0
        )))
    } else if settings.dry_run {
        let rows =
            points.map(|point| point.map(|it| table::row(it.index(), &keys, it.overrides())));
        Ok(Prepared::Text(
            table::text(&keys, rows.collect::<Result<_>>()?) + &count + "\n",
        ))
    } else {
        Ok(launching(sweep.settings, count, move || {
            folder.create(|folder| folder.fill(points))
        }))
    }
}

fn launching<'a, T>(
    settings: SweepSettings,
    count: String,
    save: impl FnOnce() -> Result<SweepFolder> + 'a,
) -> Prepared<'a, T> {
    Prepared::Launch(Box::new(move |program, console| {
        let folder = save()?;
        console.report(&format!("{count}, in {}", shown(&folder.dir)));
        launch::run(
            &folder,
            &Vec::from_iter(0..folder.count),
            &settings,
            program,
            console,
        )
    }))
}

pub(super) fn sample_count<T: Setting>(samples: u64, loader: &Loader<T>) -> Result<usize, Problem> {
    let limit = loader.current_limits().points;
    let count = usize::try_from(samples).ok().filter(|&it| it <= limit);
    count.ok_or_else(|| {
        Problem::limit(format!(
            "the search has {samples} points, which is past the limit of {limit}"
        ))
    })
}
