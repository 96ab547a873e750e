//! Checking a new search, and saving it.

use std::time::Duration;

use hyperconf_core::{Problem, ProblemExt, Result, Value, ValueExt, clock};
use indexmap::IndexSet;

use super::configs::Configs;
use super::pick::pick;
use super::saved::{SavedSearch, Witness};
use crate::config::Config;
use crate::export;
use crate::run::mask::Mask;
use crate::sweep::caller::Caller;
use crate::sweep::folder::SweepFolder;
use crate::sweep::repeats::Repeats;
use crate::sweep::sample::tpe::Draws;
use crate::sweep::secrets;
use crate::sweep::settings::{Objective, SavedLayers, SweepSettings};
use crate::sweep::space::{Override, Space};

/// A search that has been checked, and not yet saved.
pub(in crate::sweep) struct NewSearch<T> {
    configs: Configs<T>,
    /// Its overrides still have their secrets.
    saved: SavedSearch,
    objective: Objective,
    mask: Mask,
    /// An encoded config for each option of each axis.
    examples: Vec<Value>,
}

impl<T: Config> NewSearch<T> {
    pub fn check(
        settings: &SweepSettings,
        objective: Objective,
        caller: &Caller<'_, T>,
        warnings: &mut Vec<Problem>,
    ) -> Result<Self> {
        let now = clock::now().as_micros() as u64;
        let loader = caller
            .loader
            .clone()
            .with_copies(Vec::new())
            .at_time(Duration::from_micros(now))
            .for_many_loads();
        let space = Space::read(settings, caller.layers, &loader)?;
        let configs = Configs {
            repeats: Repeats::of(&space, settings)?,
            space,
            loader,
            added: Vec::new(),
        };
        if configs.space.axes.is_empty() {
            Err(Problem::invalid(
                "a search needs an axis, such as `lr=log_uniform(1e-5,1e-1)`",
            ))?;
        } else if !settings.zip.is_empty() || !settings.skip_done.is_empty() {
            Err(Problem::invalid(
                "`--zip` and `--skip-done` cannot go with a search",
            ))?;
        } else if caller
            .layers
            .files
            .iter()
            .any(|(file, _)| file.as_os_str() == "-")
        {
            Err(Problem::invalid(
                "a search cannot read its config from standard input",
            ))?;
        }
        let (mut mask, mut keys) = (
            Mask::of(T::SCHEMA, &Value::default()),
            IndexSet::<String>::new(),
        );
        let mut witnesses = Vec::<(Draws, Value)>::new();
        let mut see = |draws: &Draws, config: &T| {
            let config = config.encode();
            mask.learn(&config);
            keys.extend(secrets::of(&config).into_iter().map(|(key, _)| key));
            if configs
                .space
                .has_new_option(draws, witnesses.iter().map(|(known, _)| known))
            {
                witnesses.push((draws.clone(), config));
            }
        };
        warnings.append(&mut configs.check(&mut see)?);
        let (first, draws) = pick(&configs, settings.seed, &[], &objective, 0, None)?;
        see(&draws, &first);
        let examples = witnesses.iter().map(|(_, config)| config.clone()).collect();
        let witness = |(draws, config)| {
            Ok(Witness {
                draws,
                config: export::to_own_text(T::SCHEMA, config)?,
            })
        };
        let saved = SavedSearch {
            seed: settings.seed,
            prune: settings.prune,
            prune_after: settings.prune_after,
            now,
            layers: SavedLayers::of(caller.layers),
            defaults: caller
                .layers
                .defaults
                .iter()
                .filter(|default| !default.value.any(&Value::is_secret))
                .map(Override::of)
                .collect(),
            overrides: configs.space.overrides.clone(),
            secrets: keys.into_iter().collect(),
            witnesses: witnesses.into_iter().map(witness).collect::<Result<_>>()?,
            files: Vec::new(),
        };
        Ok(Self {
            configs,
            saved,
            objective,
            mask,
            examples,
        })
    }

    pub fn keys(&self) -> Vec<String> {
        self.configs.space.keys()
    }

    pub fn repeats(&self) -> &Repeats {
        &self.configs.repeats
    }

    /// Writes the search into its folder, with its first point. It gives what hides the points' secrets.
    pub fn fill(mut self, folder: &mut SweepFolder) -> Result<Mask> {
        // Later points are held to the inputs as they are now.
        for config in &self.examples {
            folder.digests.get_mut().of(T::SCHEMA, config)?;
        }
        let (point, _) = pick(
            &self.configs,
            self.saved.seed,
            &[],
            &self.objective,
            0,
            Some(&folder.point(0)),
        )?;
        folder.secrets.overrides = self.saved.withhold(&self.mask, &Mask::closed(T::SCHEMA));
        self.saved
            .copy_files(&self.configs.loader.storage(), &self.mask);
        folder.write(&point, Vec::new())?;
        self.saved.write(&folder.dir).map(|()| self.mask)
    }
}
