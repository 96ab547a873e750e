//! The builder that stacks layers.

use std::ffi::{OsStr, OsString};
use std::marker::PhantomData;
use std::path::Path;
use std::sync::Arc;

use super::pipeline::{Job, conclude};
use super::source::Kind;
use super::{Loaded, Source, arguments, environment};
use crate::error::{Error, Result};
use crate::format::Format;
use crate::key::Trail;
use crate::limits::Limits;
use crate::merge::{Context, Environment, History};
use crate::rules::TextRule;
use crate::schema::Schema;
use crate::setting::Setting;
use crate::value::Value;

/// Loads a config from layers. Made by [`Config::loader`](crate::Config::loader).
///
/// Whatever the order of the calls, the layers are, lowest first: the defaults,
/// the files and texts in order, the environment, and the arguments.
///
/// ```
/// use hyperconf::{Config, Format};
///
/// #[derive(Config)]
/// struct Train {
///     lr: f64,
///     steps: u32,
///     seed: u64,
/// }
///
/// let train = Train::loader()
///     .text("{lr: 0.1, steps: 10, seed: 1}", Format::Yaml)
///     .env("APP")
///     .environment([("APP_STEPS", "20")])
///     .args(["seed=7"])
///     .load()?;
/// assert_eq!((train.lr, train.steps, train.seed), (0.1, 20, 7));
/// assert_eq!(train.origin("steps").unwrap().variable(), Some("APP_STEPS"));
/// # Ok::<(), hyperconf::Error>(())
/// ```
#[must_use = "a loader does nothing until `load` is called"]
pub struct Loader<T> {
    plan: Plan,
    config: PhantomData<fn() -> T>,
}

/// All that a loader was told, apart from the type.
#[derive(Clone, Default)]
struct Plan {
    /// The config being overridden, which stands in for the defaults.
    current: Option<Value>,
    sources: Vec<Source>,
    prefixes: Vec<String>,
    arguments: Vec<OsString>,
    takes_positional: bool,
    rules: Vec<String>,
    environment: Environment,
    limits: Limits,
    lenient: bool,
}

impl<T: Setting> Loader<T> {
    pub(crate) fn new() -> Self {
        Self {
            plan: Plan::default(),
            config: PhantomData,
        }
    }

    /// A loader that applies `source` to `config`.
    pub(crate) fn overriding(config: &T, source: Source) -> Self {
        let mut loader = Self::new();
        loader.plan.current = Some(config.encode());
        loader.plan.sources.push(source);
        loader
    }

    /// Lets the first arguments be values in field order.
    pub(crate) fn positional(mut self) -> Self {
        self.plan.takes_positional = true;
        self
    }

    /// Adds a file, whose extension gives its format.
    pub fn file(self, path: impl AsRef<Path>) -> Self {
        self.source(Kind::File(path.as_ref().to_owned(), None))
    }

    /// Adds a file in this format, whatever its extension.
    pub fn file_as(self, path: impl AsRef<Path>, format: Format) -> Self {
        self.source(Kind::File(path.as_ref().to_owned(), Some(format)))
    }

    /// Adds text from memory, as if it were a file.
    pub fn text(self, text: impl AsRef<str>, format: Format) -> Self {
        self.source(Kind::Text(text.as_ref().to_owned(), format))
    }

    fn source(mut self, kind: Kind) -> Self {
        self.plan.sources.push(Source(kind));
        self
    }

    /// Reads the variables that start with `prefix` and `_`. With `APP`, both
    /// `APP_DATA_BATCH_SIZE` and `APP_DATA__BATCH_SIZE` set `data.batch_size`.
    ///
    /// A name that fits two keys is an error, and one that fits none is a warning.
    pub fn env(mut self, prefix: impl Into<String>) -> Self {
        self.plan.prefixes.push(prefix.into());
        self
    }

    /// Uses these variables in place of the process's own, so that a test need not change them.
    pub fn environment<K: AsRef<OsStr>, V: AsRef<OsStr>>(
        mut self,
        variables: impl IntoIterator<Item = (K, V)>,
    ) -> Self {
        let owned = |(name, text): (K, V)| (name.as_ref().to_owned(), text.as_ref().to_owned());
        self.plan.environment =
            Environment::Given(Arc::new(variables.into_iter().map(owned).collect()));
        self
    }

    /// Adds arguments such as `lr=0.1`, `tags+=[b]`, `+key=1` and `~key`, without the program's name.
    pub fn args(mut self, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Self {
        let owned = arguments.into_iter().map(|it| it.as_ref().to_owned());
        self.plan.arguments.extend(owned);
        self
    }

    /// Adds a rule as text, such as `warmup <= steps` or `ckpt != None`, for an
    /// untyped config or a rule that is known only at run time.
    ///
    /// It holds for this load; later overrides do not know it.
    pub fn restrict(mut self, rule: impl Into<String>) -> Self {
        self.plan.rules.push(rule.into());
        self
    }

    /// Makes unknown and duplicate keys warnings. Of duplicates, the last wins.
    pub fn lenient(mut self) -> Self {
        self.plan.lenient = true;
        self
    }

    /// Changes the limits on the size of the input.
    pub fn limits(mut self, limits: Limits) -> Self {
        self.plan.limits = limits;
        self
    }

    /// Reads and merges the layers, and checks the result.
    ///
    /// # Errors
    ///
    /// Lists every problem together. Only a layer that cannot be read at all ends
    /// the load early, since without it the others cannot be judged.
    pub fn load(self) -> Result<Loaded<T>> {
        let context = self.plan.context();
        let outcome = self
            .plan
            .read(T::SCHEMA, &context)
            .and_then(|job| job.run(&Trail::ROOT));
        let ((config, sources), warnings) = conclude(T::SCHEMA, &context, outcome)?;
        Ok(Loaded {
            config,
            sources,
            warnings,
        })
    }
}

impl Plan {
    fn context(&self) -> Context {
        Context {
            limits: self.limits,
            environment: self.environment.clone(),
            lenient: self.lenient,
            ..Context::default()
        }
    }

    fn read<'a>(self, schema: &'static Schema, context: &'a Context) -> Result<Job<'a>> {
        let is_override = self.current.is_some();
        let (mut changes, mut problems, mut is_readable) = (Vec::new(), Vec::new(), true);
        // Rank 0 is the defaults'.
        let mut ranks = 1..;
        let mut rank = || ranks.next().unwrap_or(usize::MAX);
        for source in self.sources {
            match source.read(rank(), is_override, context, &mut problems) {
                Ok(layer) => changes.extend(layer),
                Err(error) => {
                    problems.extend(error.into_problems());
                    is_readable = false;
                }
            }
        }
        let variables_rank = (!is_override).then(&mut rank);
        for prefix in &self.prefixes {
            changes.extend(environment::read(
                schema,
                prefix,
                rank(),
                context,
                &mut problems,
            ));
        }
        let positional = self.takes_positional.then_some(schema);
        changes.extend(arguments::read(
            &self.arguments,
            positional,
            rank(),
            &mut problems,
        ));
        let parsed = self.rules.iter().map(|rule| TextRule::parse(rule));
        let rules = parsed
            .filter_map(|it| it.map_err(|problem| problems.push(problem)).ok())
            .collect();
        if !is_readable {
            return Err(Error::new(problems));
        }
        let base = self.current;
        Ok(Job {
            context,
            history: History { base, changes },
            problems,
            rules,
            variables_rank,
        })
    }
}

impl<T> Clone for Loader<T> {
    fn clone(&self) -> Self {
        Self {
            plan: self.plan.clone(),
            config: PhantomData,
        }
    }
}

/// Shows nothing of the layers, which may hold secrets.
impl<T> std::fmt::Debug for Loader<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Loader").finish_non_exhaustive()
    }
}
