//! Checking that a search's later points would be made as its earlier ones were.
//!
//! Variables, presets, the program's defaults and the files that hold secrets are not saved. If one of them
//! has changed, a config that was saved at the start no longer loads as it did.

use std::path::PathBuf;

use hyperconf_core::origin::stored::CONFIG;
use hyperconf_core::{ErrorExt, OriginExt, Problem, ProblemExt, Result, Trail, Value, ValueExt};

use super::configs::Configs;
use super::saved::SavedSearch;
use crate::config::Config;
use crate::export::Diff;
use crate::run::store::stored;
use crate::sweep::folder::SweepFolder;
use crate::sweep::sample::tpe::Draws;

struct Earlier {
    draws: Draws,
    /// As it was saved.
    config: Value,
    /// The folder that it was loaded for.
    dir: Option<PathBuf>,
}

/// Checks every option of every axis, and gives `configs` the fields that were added since.
pub(super) fn check<T: Config>(
    configs: &mut Configs<T>,
    saved: &SavedSearch,
    folder: &SweepFolder,
) -> Result<()> {
    let mut all = earlier(configs, saved, folder)?;
    for earlier in &mut all {
        let dropped;
        (earlier.config, dropped) = stored::upgraded(earlier.config.clone(), T::SCHEMA)?;
        let mut keys = dropped.iter().filter_map(Problem::key);
        if let Some(key) = keys.find(|key| !folder.dropped.iter().any(|dropped| dropped == key)) {
            let problem = Problem::invalid(format!(
                "`{key}` was removed, so new points would run without the value that the earlier ones had"
            ));
            return Err(problem
                .with_help(format!("to go on without it, give `'~{key}'`"))
                .into());
        }
        earlier.config.walk(&Trail::ROOT, &mut |value, at| {
            let key = || at.path().to_string();
            let is_known = |(known, _): &(String, _)| {
                key()
                    .strip_prefix(known)
                    .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
            };
            if value.origin.is_added() && !configs.added.iter().any(is_known) {
                configs.added.push((key(), value.clone()));
            }
        });
    }
    all.into_iter()
        .try_for_each(|earlier| compare(configs, saved, earlier))
}

/// A search of version 1 has no witnesses, so its points serve.
fn earlier<T: Config>(
    configs: &Configs<T>,
    saved: &SavedSearch,
    folder: &SweepFolder,
) -> Result<Vec<Earlier>> {
    let (axes, mut all) = (&configs.space, Vec::<Earlier>::new());
    for witness in &saved.witnesses {
        all.push(Earlier {
            draws: witness.draws.clone(),
            config: stored::plain(CONFIG, &witness.config)?,
            dir: None,
        });
    }
    let points = if all.is_empty() {
        0..folder.count
    } else {
        0..0
    };
    for stored in points
        .filter(|&index| !folder.is_unpicked(index))
        .filter_map(|index| folder.stored(index, T::SCHEMA).ok())
    {
        let draws = axes.recorded(&stored.record);
        if let Some(draws) = draws
            .filter(|draws| axes.has_new_option(draws, all.iter().map(|earlier| &earlier.draws)))
        {
            all.push(Earlier {
                draws,
                config: stored.plain()?,
                dir: stored.run_dir().map(PathBuf::from),
            });
        }
    }
    if all.is_empty() {
        folder.stored(0, T::SCHEMA)?;
    }
    Ok(all)
}

fn compare<T: Config>(
    configs: &Configs<T>,
    saved: &SavedSearch,
    mut earlier: Earlier,
) -> Result<()> {
    let mut withheld = Vec::from_iter(saved.withheld().map(|given| format!("`{}=...`", given.key)));
    // Version 1 does not say which arguments it has left out.
    withheld.extend(
        saved
            .secrets
            .iter()
            .filter(|_| saved.witnesses.is_empty())
            .map(|key| format!("`{key}=...`")),
    );
    let add_note = |problem: Problem| match withheld.is_empty() {
        true => problem,
        false => problem.note(format!(
            "an argument that holds a secret is not saved, so give {} again",
            withheld.join(" and ")
        )),
    };
    let config = configs
        .load(&mut earlier.draws, earlier.dir.as_deref())
        .map_err(|error| error.map(&add_note))?;
    let changes = Diff::new(
        T::SCHEMA,
        earlier.config,
        stored::read_back(T::SCHEMA, config.encode())?,
    )
    .without_volatile();
    let problem =
        Problem::invalid("new points would differ from the earlier ones in more than their axes");
    let problem = problem.with_help("bring back the variables, files and defaults that the search started with; a new field needs `#[config(added = ...)]`");
    match changes.differences() {
        [] => Ok(()),
        differences => Err(add_note(
            differences
                .iter()
                .map(ToString::to_string)
                .fold(problem, Problem::note),
        )
        .into()),
    }
}
