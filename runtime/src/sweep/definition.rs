//! A sweep as its user gave it.

use std::ffi::{OsStr, OsString};
use std::num::NonZero;
use std::path::Path;

use hyperconf_core::{Problem, ProblemExt, Result};

use super::points::Points;
use super::settings::SweepSettings;
use crate::arguments;
use crate::config::Config;
use crate::load::{Layers, Loader};
use crate::run::store::author::Author;

/// The axes of a sweep, and how they combine.
///
/// ```
/// use hyperconf::{Config, sweep::Sweep};
///
/// #[derive(Config)]
/// struct Train {
///     lr: f64,
///     batch: u32,
/// }
///
/// let sweep = Sweep::from_args(["lr=0.1,0.2", "batch=32,64"]);
/// assert_eq!(sweep.points(Train::loader())?.len(), 4);
/// assert_eq!(sweep.zip(["lr", "batch"]).points(Train::loader())?.len(), 2);
/// # Ok::<(), hyperconf::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Sweep {
    settings: SweepSettings,
    /// The overrides, each with its number on the command line.
    arguments: Vec<(usize, OsString)>,
}

impl Sweep {
    /// From overrides as `--multirun` takes them, such as `lr=1e-3,1e-4` or `seed=range(5)`.
    pub fn from_args(arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Self {
        let arguments = arguments.into_iter().map(|it| it.as_ref().to_owned());
        Self {
            settings: SweepSettings::default(),
            arguments: (1..).zip(arguments).collect(),
        }
    }

    /// From a file, as `--sweep` takes it.
    ///
    /// ```
    /// # use hyperconf::{Config, Value, sweep::Sweep};
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("sweep.yaml");
    /// std::fs::write(&path, "axes: {+seed: range(3)}")?;
    /// assert_eq!(Sweep::from_file(&path)?.points(Value::loader())?.len(), 3);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the file cannot be read, or has an unknown key or a bad value.
    /// The axes are checked by [`points`](Self::points).
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self> {
        // A reference in an axis is resolved later, in each point's config.
        let loader = SweepSettings::loader().no_references().file(path);
        Ok(Self {
            settings: loader.load()?.into_inner(),
            arguments: Vec::new(),
        })
    }

    /// Makes these axes advance together, and not through all their combinations.
    pub fn zip(mut self, keys: impl IntoIterator<Item: Into<String>>) -> Self {
        let keys = keys.into_iter().map(Into::into).collect();
        self.settings.zip.push(keys);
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
        if self.settings.is_search() {
            let problem = Problem::unsupported("a search has no points until it has results");
            return Err(problem
                .with_help("run it from the command line, with `--sweep`")
                .into());
        }
        let mut given = Layers::default();
        given.overrides = arguments::read(&self.arguments, T::SCHEMA, false, &mut given.mistakes);
        Points::checked(
            &self.settings,
            &given,
            loader,
            &Author::new(None, T::__PACKAGE_NAME),
            None,
        )
    }
}

/// Shows nothing of the arguments, which may hold secrets.
impl std::fmt::Debug for Sweep {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Sweep").finish_non_exhaustive()
    }
}
