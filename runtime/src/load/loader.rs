//! The builder that stacks layers.

use std::ffi::OsStr;
use std::fmt::Display;
use std::marker::PhantomData;
use std::path::Path;
use std::sync::Arc;

use hyperconf_core::merge::{Environment, Resolver, Trace};
use hyperconf_core::pipeline::conclude;
use hyperconf_core::{
    Format, Limits, Medium, Origin, OriginExt, Problem, Result, Setting, Trail, Value, ValueExt,
    key,
};

use super::explain::explain;
use super::plan::Plan;
use super::source::Kind;
use super::{Loaded, Source};
use crate::files::{Files, Mount, Storage};

/// Loads a config from layers. Made by [`Config::loader`](crate::Config::loader).
///
/// Whatever the order of the calls, the layers are, lowest first: the defaults, a
/// preset, the files and texts in order (each after its bases), the environment, and
/// the arguments. References are resolved after all of them.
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
    pub(super) plan: Plan,
    config: PhantomData<fn() -> T>,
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
        loader.plan.base = Some(config.encode());
        loader.plan.is_override = true;
        loader.plan.sources.push(source);
        loader
    }

    /// Lets the first arguments be values in field order.
    pub(crate) fn positional(mut self) -> Self {
        self.plan.takes_positional = true;
        self
    }

    /// Starts from `config` in place of the defaults. Origins and errors call it by `name`.
    pub fn preset(mut self, name: &str, config: &T) -> Self {
        self.plan.base = Some(config.encode().with_origin(&Origin::preset(name)));
        self
    }

    /// Adds a file, whose extension gives its format. It can be a URL, if a [`scheme`](Self::scheme) serves that.
    pub fn file(self, path: impl AsRef<Path>) -> Self {
        self.source(Kind::File(path.as_ref().to_owned(), None))
    }

    /// Adds a file in this format, whatever its extension.
    pub fn file_as(self, path: impl AsRef<Path>, format: Format) -> Self {
        self.source(Kind::File(path.as_ref().to_owned(), Some(format)))
    }

    /// Adds a file if it exists, such as a `local.yaml` that is not committed.
    ///
    /// A file that is there but cannot be read is still an error.
    pub fn optional_file(self, path: impl AsRef<Path>) -> Self {
        self.source(Kind::Optional(path.as_ref().to_owned()))
    }

    /// Adds a config that a program saved, perhaps before the struct changed.
    ///
    /// A field that it lacks takes its `added` value, a `removed` key is dropped with a warning, and
    /// with no `_version_` it is version 1. The snapshot of a run or a sweep is read so by
    /// [`file`](Self::file) too.
    ///
    /// ```
    /// use hyperconf::Config;
    ///
    /// #[derive(Config)]
    /// #[config(moved("learning_rate" => lr))]
    /// struct Train {
    ///     lr: f64,
    ///     #[config(default = 0.1, added = 0.0)]
    ///     dropout: f64,
    /// }
    ///
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("old.yaml");
    /// std::fs::write(&path, "learning_rate: 0.5")?;
    /// let old = Train::loader().saved(&path).load()?;
    /// assert_eq!((old.lr, old.dropout), (0.5, 0.0));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn saved(self, path: impl AsRef<Path>) -> Self {
        self.source(Kind::Saved(path.as_ref().to_owned()))
    }

    /// Adds text from memory, as if it were a file.
    pub fn text(self, text: impl AsRef<str>, format: Format) -> Self {
        self.named_text("<text>", text, format)
    }

    /// As [`text`](Self::text), with a name for origins and errors.
    ///
    /// ```
    /// use hyperconf::{Config, Format, Value};
    ///
    /// let config = Value::loader().named_text("small.yaml", "lr: 0.1", Format::Yaml).load()?;
    /// assert_eq!(config.origin("lr").unwrap().to_string(), "small.yaml:1:5");
    /// # Ok::<(), hyperconf::Error>(())
    /// ```
    pub fn named_text(
        self,
        name: impl Into<String>,
        text: impl AsRef<str>,
        format: Format,
    ) -> Self {
        self.source(Kind::Text(
            Medium::Text(name.into()),
            text.as_ref().to_owned(),
            format,
        ))
    }

    /// Adds a tree from the program, in order among the files. It is plain data, with no bases or references.
    pub fn value(self, value: impl Into<Value>) -> Self {
        self.source(Kind::Value(value.into()))
    }

    /// Serves the paths `name://...` from `files`, wherever a file can be named. [`Files`] has an example.
    ///
    /// Such a file's bases and groups are found beside it, and are never files on the disk.
    pub fn scheme(self, name: impl Into<String>, files: impl Files + 'static) -> Self {
        let files: Arc<dyn Files> = Arc::new(files);
        self.mount(name.into(), Arc::new(move |_, _| Arc::clone(&files)))
    }

    pub(crate) fn mount(mut self, name: String, mount: Mount) -> Self {
        self.plan.schemes.push((name, mount));
        self
    }

    /// Adds standard input, which is read by `load`. With no format, it is JSON or YAML.
    pub fn stdin(self, format: Option<Format>) -> Self {
        self.source(Kind::StandardInput(format))
    }

    pub(super) fn source(mut self, kind: Kind) -> Self {
        self.plan.sources.push(Source(kind));
        self
    }

    /// Reads the variables that start with `prefix` and `_`. With `APP`, both
    /// `APP_DATA_BATCH_SIZE` and `APP_DATA__BATCH_SIZE` set `data.batch_size`.
    ///
    /// A name that fits two keys, or nearly fits one, is an error. One that is like no key is a warning.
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

    /// Adds arguments, without the program's name: `lr=0.1`, `--lr 0.1`, `--no-amp`,
    /// `tags+=[b]`, `+key=1`, `~key`, and Hydra's `group=option`.
    pub fn args(mut self, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Self {
        let numbers = self.plan.arguments.last().map_or(0, |(number, _)| *number) + 1..;
        let owned = arguments.into_iter().map(|it| it.as_ref().to_owned());
        self.plan.arguments.extend(numbers.zip(owned));
        self
    }

    /// Adds a resolver, which `${name:a,b}` calls with its arguments. It may replace a built-in one.
    ///
    /// ```
    /// use hyperconf::{Config, Format, Value};
    ///
    /// let config = Value::loader()
    ///     .resolver("sum", |terms| terms.iter().map(Value::extract::<f64>).sum::<Result<f64, _>>())
    ///     .text("warmup: 5\nend: ${sum:${warmup},0.5}", Format::Yaml)
    ///     .load()?;
    /// assert_eq!(config["end"], 5.5);
    /// # Ok::<(), hyperconf::Error>(())
    /// ```
    pub fn resolver<V: Into<Value>, E: Display>(
        mut self,
        name: impl Into<String>,
        resolver: impl Fn(&[Value]) -> Result<V, E> + Send + Sync + 'static,
    ) -> Self {
        let erased: Resolver = Arc::new(move |call| match resolver(call.arguments) {
            Ok(value) => Ok(value.into()),
            Err(error) => Err(Some(call.failed(&error))),
        });
        self.plan.resolvers.push((name.into(), erased));
        self
    }

    /// Says where a Python package's folder is, for `pkg://{name}` in Hydra's search path, for a base
    /// `{name}::path`, and for `from {name}.module import ...` under `read_base()`.
    pub fn package(mut self, name: impl Into<String>, folder: impl AsRef<Path>) -> Self {
        self.plan
            .packages
            .push((name.into(), folder.as_ref().to_owned()));
        self
    }

    /// Makes an import in a Python file its full path, such as `torch.nn.ReLU`, as mmengine's `to_dict()` does.
    #[cfg(feature = "python")]
    pub fn full_import_paths(mut self) -> Self {
        self.plan.writes_full_paths = true;
        self
    }

    /// Reads no file but those added here: `_base_`, `defaults` and `hydra` are ordinary keys,
    /// and `@file` is text.
    ///
    /// With [`no_references`](Self::no_references), this is for text from a stranger.
    pub fn no_bases(mut self) -> Self {
        self.plan.skips_bases = true;
        self
    }

    /// Leaves `${...}`, and Python's `{{$NAME:default}}`, as written, so that no text can read a variable. In an
    /// untyped value, `???` stays too.
    pub fn no_references(mut self) -> Self {
        self.plan.skips_references = true;
        self
    }

    /// Reads files as plain data, with no directive at all, not even `_delete_`.
    pub fn raw(mut self) -> Self {
        self.plan.is_raw = true;
        self.no_bases().no_references()
    }

    /// Adds a rule as text, such as `warmup <= steps` or `ckpt != None`, for an
    /// untyped config or a rule that is known only at run time.
    ///
    /// It is checked in this load only, and not by later overrides.
    ///
    /// ```
    /// use hyperconf::{Config, Value};
    ///
    /// let loader = Value::loader().restrict("warmup <= steps");
    /// assert!(loader.args(["+warmup=200", "+steps=100"]).load().is_err());
    /// ```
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
    /// the load early, since the others cannot be checked without it.
    pub fn load(self) -> Result<Loaded<T>> {
        self.load_tracing(None)
    }

    /// Loads, and tells for each value at or below the dotted `key` which layers set
    /// it, and which won. An empty key is the whole config. The text is for people.
    ///
    /// ```
    /// use hyperconf::{Config, Format, Value};
    ///
    /// let loader = Value::loader().text("lr: 0.1", Format::Yaml).args(["lr=0.2"]);
    /// assert_eq!(
    ///     loader.explain("lr")?,
    ///     "lr = 0.2\n  0.1  <text>:1:5\n  0.2  argument 1: lr=0.2  <- wins\n"
    /// );
    /// # Ok::<(), hyperconf::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`load`](Self::load), and if there is no such key.
    pub fn explain(self, key: &str) -> Result<String> {
        self.explain_with_warnings(key).map(|(text, _)| text)
    }

    pub(crate) fn explain_with_warnings(mut self, key: &str) -> Result<(String, Vec<Problem>)> {
        // The trace and the report take as much memory again as the load.
        self.plan.limits.values /= 2;
        let mut trace = Trace::of(key::parse(key).unwrap_or_default());
        let loaded = self.load_tracing(Some(&mut trace))?;
        let text = explain(&loaded.config.encode(), &loaded.merged, &trace, key)?;
        Ok((text, loaded.warnings))
    }

    fn load_tracing(self, trace: Option<&mut Trace>) -> Result<Loaded<T>> {
        let context = self.plan.context();
        #[cfg(feature = "run")]
        let is_recorded = self.plan.now.is_some();
        let outcome = self
            .plan
            .read(T::SCHEMA, &context)
            .and_then(|(mut pipeline, derived)| {
                pipeline.trace = trace;
                let (config, merged) = pipeline.run(&Trail::ROOT)?;
                derived.check(T::SCHEMA, &merged)?;
                Ok(((config, merged), derived))
            });
        #[cfg_attr(not(feature = "run"), expect(unused_variables))]
        let (((config, merged), derived), warnings) = conclude(T::SCHEMA, &context, outcome)?;
        Ok(Loaded {
            config,
            #[cfg(feature = "run")]
            references: match is_recorded {
                true => super::stored::references(
                    T::SCHEMA,
                    &merged,
                    &context.links.take(),
                    &derived.followed,
                    &derived.scripts,
                ),
                false => Vec::new(),
            },
            merged,
            warnings,
        })
    }
}

#[cfg(feature = "cli")]
impl<T: Setting> Loader<T> {
    /// Puts what the preset from `make` sets above the files so far.
    pub(crate) fn chosen_preset(self, name: &str, make: &dyn Fn() -> Result<T>) -> Result<Self> {
        let (config, named) =
            hyperconf_core::pipeline::keys_named(std::any::type_name::<T>(), make);
        if self.plan.sources.is_empty() {
            return Ok(self.preset(name, &config?));
        }
        let config = config?.encode().with_origin(&Origin::preset(name));
        Ok(self.source(Kind::Preset(super::preset::Preset { config, named })))
    }
}

impl Loader<Value> {
    /// Says that nothing will run with the config. So settings of Hydra's that would change a run, such as
    /// `hydra.job.env_set`, are only warnings.
    pub fn for_display(mut self) -> Self {
        self.plan.purpose = hyperconf_core::merge::Purpose::Display;
        self
    }

    /// Resolves what it can. A `???`, and a reference that has no value, stay as they were written, with a warning.
    ///
    /// ```
    /// use hyperconf::{Config, Format, Value};
    ///
    /// let config = Value::loader().partial().text("{a: 1, b: '${a}', c: '???', d: 'to ${c}'}", Format::Yaml).load()?;
    /// assert!(config["b"] == 1 && config["c"] == "???" && config["d"] == "to ${c}");
    /// assert_eq!(config.warnings().len(), 2);
    /// # Ok::<(), hyperconf::Error>(())
    /// ```
    pub fn partial(mut self) -> Self {
        self.plan.is_partial = true;
        self
    }
}

impl<T> Loader<T> {
    /// Says that a program will work with the config.
    #[cfg(feature = "cli")]
    pub(crate) fn for_launch(mut self) -> Self {
        self.plan.environment.learn_credentials();
        self.plan.purpose = hyperconf_core::merge::Purpose::Launch;
        self
    }

    /// A loader of another type, with the same limits and schemes.
    #[cfg(feature = "cli")]
    pub(crate) fn for_type<U: Setting>(&self) -> Loader<U> {
        let mut loader = Loader::new().limits(self.plan.limits);
        loader.plan.storage = Some(self.storage());
        loader
    }

    pub(crate) fn storage(&self) -> Arc<Storage> {
        self.plan.storage()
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
