//! Checking a new sweep or search, and then saving and launching it.

use hyperconf_core::{Problem, ProblemExt, Result, Setting};

use super::caller::{Answer, Caller};
use super::console::{counted, shown};
use super::folder::SweepFolder;
use super::points::Points;
use super::queue::Queue;
use super::repeats::Repeats;
use super::search::NewSearch;
use super::settings::SweepSettings;
use super::{launch, report};
use crate::config::Config;
use crate::load::Loader;
use crate::run::mask::Mask;

pub(super) fn answer<T: Config>(
    settings: &SweepSettings,
    caller: &Caller<'_, T>,
    warnings: &mut Vec<Problem>,
) -> Result<Answer<T>> {
    if (settings.prune.is_some() && !settings.is_search())
        || (settings.prune_after.is_some() && settings.prune.is_none())
    {
        let help =
            "give `--prune asha`, `--samples N`, and `--minimize METRIC` or `--maximize METRIC`";
        return Err(Problem::invalid("only a search can prune")
            .with_help(help)
            .into());
    } else if let Some((objective, samples)) = settings.objective().zip(settings.samples) {
        let search = NewSearch::check(settings, objective, caller, warnings)?;
        let count = sample_count(samples.get(), search.repeats(), &caller.loader)?;
        if caller.only_checks || settings.dry_run {
            return Ok(Answer::Text(format!(
                "The search is valid: {}, each picked from the results so far.\n",
                counted(count)
            )));
        }
        let folder = SweepFolder {
            count,
            repeats: search.repeats().clone(),
            ..SweepFolder::new(settings, search.keys(), caller)?
        };
        let fill = |folder: &mut SweepFolder| search.fill(folder);
        return save_and_launch(folder, fill, &counted(count), warnings, settings, caller);
    }
    let points = Points::checked(
        settings,
        caller.layers,
        caller.loader.clone(),
        &caller.author,
        caller.cli.program.runs.clone(),
    )?;
    warnings.extend_from_slice(points.warnings());
    let mut count = counted(points.len());
    for (skipped, reason) in [
        (points.skipped(), "for breaking a rule"),
        (points.done.len(), "as done"),
    ] {
        if skipped > 0 {
            count += &format!(", and {skipped} skipped {reason}");
        }
    }
    let folder = SweepFolder {
        repeats: points.repeats.clone(),
        done: points.done.values().cloned().collect(),
        ..SweepFolder::new(settings, points.keys(), caller)?
    };
    Ok(Answer::Text(match points.len() {
        _ if caller.only_checks => format!("The sweep is valid: {count}.\n"),
        0 => format!(
            "{count}\n{}",
            report::results(&folder, &Queue::default(), &caller.invocation).0
        ),
        _ if settings.dry_run => format!("{}{count}\n", report::planned(points)?),
        _ => {
            let fill = |folder: &mut SweepFolder| folder.fill(points);
            return save_and_launch(folder, fill, &count, warnings, settings, caller);
        }
    }))
}

fn save_and_launch<T: Config>(
    folder: SweepFolder,
    fill: impl FnOnce(&mut SweepFolder) -> Result<Mask>,
    count: &str,
    warnings: &[Problem],
    settings: &SweepSettings,
    caller: &Caller<'_, T>,
) -> Result<Answer<T>> {
    let Caller {
        invocation,
        console,
        ..
    } = caller;
    // A program that cannot start itself again fails before anything is written.
    invocation.prefix()?;
    console.warn(warnings);
    let (wanted, folder) = (folder.dir.clone(), folder.create(fill)?);
    if settings.dir.is_some() && folder.dir != wanted {
        console.report(&format!(
            "`{}` is taken, so this sweep gets a new folder.",
            shown(&wanted)
        ));
    }
    console.report(&format!("{count}, in {}", shown(&folder.dir)));
    let points = Vec::from_iter(0..folder.count);
    launch::run(&folder, &points, settings, invocation, *console).map(Answer::Exit)
}

/// How many points a search has, with each repeat as one.
pub(super) fn sample_count<T: Setting>(
    samples: u64,
    repeats: &Repeats,
    loader: &Loader<T>,
) -> Result<usize, Problem> {
    let samples = samples.saturating_mul(repeats.count() as u64);
    let limit = loader.current_limits().points;
    let count = usize::try_from(samples)
        .ok()
        .filter(|&count| count <= limit);
    count.ok_or_else(|| {
        Problem::limit(format!(
            "the search has {samples} points, which is past the limit of {limit}"
        ))
    })
}
