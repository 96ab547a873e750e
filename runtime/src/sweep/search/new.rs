//! Checking a new search, and saving it.

use std::time::Duration;

use hyperconf_core::{Format, Problem, Result, Value, clock};

use super::axes::Axes;
use super::pick;
use super::saved::{SavedSearch, Witness};
use super::space::Space;
use super::tpe::{Dimension, Draws};
use crate::config::Config;
use crate::export;
use crate::run::arguments::Mask;
use crate::sweep::caller::Caller;
use crate::sweep::definition::Sweep;
use crate::sweep::folder::SweepFolder;
use crate::sweep::secrets;
use crate::sweep::settings::Objective;

/// A search that has been checked, and not yet saved.
pub(in crate::sweep) struct NewSearch<T> {
    space: Space<T>,
    objective: Objective,
    mask: Mask,
    pub warnings: Vec<Problem>,
}

impl<T: Config> NewSearch<T> {
    pub fn check(sweep: &Sweep, objective: Objective, caller: &Caller<'_, T>) -> Result<Self> {
        let (settings, now) = (&sweep.settings, clock::now().as_micros() as u64);
        let loader = caller
            .loader
            .clone()
            .with_copies(Vec::new())
            .at_time(Duration::from_micros(now))
            .for_many_loads();
        let grid = sweep.axes(&loader)?;
        let refusal = if grid.axes.is_empty() {
            "a search needs an axis, such as `lr=log_uniform(1e-5,1e-1)`"
        } else if !settings.zip.is_empty() || !settings.skip_done.is_empty() {
            "`--zip` and `--skip-done` cannot go with a search"
        } else if caller.flags.iter().any(|flag| flag == "--config=-") {
            "a search cannot read its config from standard input"
        } else {
            let axes = Axes::new(SavedSearch::new(&grid, settings, &caller.flags, now)?)?;
            return Self::probe(
                Space {
                    axes,
                    loader,
                    added: Vec::new(),
                },
                objective,
            );
        };
        Err(Problem::invalid(refusal).into())
    }

    fn probe(mut space: Space<T>, objective: Objective) -> Result<Self> {
        let (mut mask, mut keys) = (Mask::of(T::SCHEMA, &Value::default()), Vec::new());
        let mut witnesses = Vec::<(Draws, Value)>::new();
        let mut see = |draws: &Draws, config: &T| {
            let config = config.encode();
            mask.learn(&config);
            keys.extend(secrets::of(&config).into_iter().map(|(key, _)| key));
            if has_new_option(&space.axes, draws, witnesses.iter().map(|(known, _)| known)) {
                witnesses.push((draws.clone(), config));
            }
        };
        let warnings = space.check(&mut see)?;
        let (first, draws) = pick::pick(&space, &[], &objective, 0, None)?;
        see(&draws, &first);
        keys.sort();
        keys.dedup();
        space.axes.saved.secrets = keys;
        for (draws, config) in witnesses {
            let config = export::to_text(T::SCHEMA, config, Format::Yaml)?;
            space.axes.saved.witnesses.push(Witness { draws, config });
        }
        Ok(Self {
            space,
            objective,
            mask,
            warnings,
        })
    }

    pub fn keys(&self) -> Vec<String> {
        self.space
            .axes
            .saved
            .axes
            .iter()
            .map(|axis| axis.key.clone())
            .collect()
    }

    /// Writes the search into its folder, with its first point.
    pub fn fill(self, folder: &mut SweepFolder) -> Result<()> {
        let (point, _) = pick::pick(&self.space, &[], &self.objective, 0, Some(&folder.point(0)))?;
        let mut saved = self.space.axes.saved;
        folder.secrets.arguments = saved.withhold(&self.mask, &Mask::closed(T::SCHEMA));
        saved.copy_files(&self.space.loader.storage(), &self.mask);
        folder.write(&point, Vec::new())?;
        saved.write(&folder.dir)
    }
}

/// Whether `draws` are the first, or have an option of some axis that none of the `known` ones has.
pub(super) fn has_new_option<'a>(
    axes: &Axes,
    draws: &Draws,
    known: impl Iterator<Item = &'a Draws> + Clone,
) -> bool {
    let is_new = |(axis, dimension)| {
        matches!(dimension, &Dimension::Choice(_))
            && known
                .clone()
                .all(|other| other.get(axis) != draws.get(axis))
    };
    known.clone().next().is_none() || axes.dimensions.iter().enumerate().any(is_new)
}
