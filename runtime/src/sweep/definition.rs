//! A sweep as its user gave it.

use std::ffi::{OsStr, OsString};
use std::num::NonZero;
use std::path::Path;

use hyperconf_core::error::Result;

use super::Points;
use super::settings::Settings;
use super::space::Space;
use crate::config::Config;
use crate::load::Loader;

/// The axes of a sweep, and how they combine.
#[derive(Clone)]
#[must_use]
pub struct Sweep {
    pub(crate) settings: Settings,
    /// Each with its number on the command line.
    pub(crate) arguments: Vec<(usize, OsString)>,
}

impl Sweep {
    /// From overrides as `--multirun` takes them, such as `lr=1e-3,1e-4` or `seed=range(5)`.
    pub fn from_args(arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Self {
        let arguments = (1..)
            .zip(arguments)
            .map(|(number, it)| (number, it.as_ref().to_owned()));
        Self {
            settings: Settings::default(),
            arguments: arguments.collect(),
        }
    }

    /// From a file, as `--sweep` takes it.
    ///
    /// # Errors
    ///
    /// As any load. The axes are checked by [`points`](Self::points).
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self> {
        // A reference in an axis is for the config to resolve.
        Ok(Self {
            settings: Settings::loader()
                .no_references()
                .file(path)
                .load()?
                .into_inner(),
            arguments: Vec::new(),
        })
    }

    /// Makes these axes advance together, and not through all their combinations.
    pub fn zip(mut self, keys: impl IntoIterator<Item: Into<String>>) -> Self {
        self.settings
            .zip
            .push(keys.into_iter().map(Into::into).collect());
        self
    }

    /// Draws this many times from the random axes. The same seed gives the same draws.
    pub fn samples(mut self, count: u64, seed: u64) -> Self {
        (self.settings.samples, self.settings.seed) = (NonZero::new(count), seed);
        self
    }

    /// Leaves out the points that break a rule, which otherwise fail the sweep.
    pub fn skip_broken(mut self) -> Self {
        self.settings.skip_broken = true;
        self
    }

    /// Checks every point as an override of `loader`'s layers, and gives them in order.
    ///
    /// Each file is read once, and memory does not grow with the number of points.
    ///
    /// # Errors
    ///
    /// Lists each problem once, with how many points have it. A sweep of more points than
    /// the loader's [`Limits`](crate::Limits) allow is refused before any is loaded.
    pub fn points<T: Config>(&self, loader: Loader<T>) -> Result<Points<T>> {
        let space = Space::new(
            self,
            T::SCHEMA,
            &|group| loader.options(group),
            loader.current_limits().points,
        )?;
        Points::checked(space, loader.for_many_loads(), self.settings.skip_broken)
    }
}

/// Shows nothing of the arguments, which may hold secrets.
impl std::fmt::Debug for Sweep {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Sweep").finish_non_exhaustive()
    }
}
