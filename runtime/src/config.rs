//! The trait that users call. It only delegates.

use std::ffi::OsStr;
use std::path::Path;

use hyperconf_core::{
    Error, ErrorExt, Format, FormatExt, Problem, Result, Setting, Value, ValueExt, pipeline,
};

#[cfg(feature = "cli")]
use crate::cli_builder::Cli;
use crate::export::{self, Diff, Flat, FlatOptions};
use crate::load::{Loaded, Loader, Source};
use crate::locked::Locked;

/// A whole config: something that can be loaded, overridden, checked and saved.
///
/// Derive it; the [macro's page](macro@crate::Config) lists the attributes.
/// [`Value`] implements it too, for configs with no struct.
///
/// Every call that makes or changes a config runs `computed` and `finalize`, checks
/// all rules, and fails with an [`Error`] that lists every problem. Warnings go to
/// the `log` facade.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a config",
    note = "for your own struct or enum, add `#[derive(Config)]` to it",
    note = "for a `Loaded` or `Locked` config, pass `&*config`"
)]
pub trait Config: Setting {
    /// The version of the package that derives the config, for `--version`.
    #[doc(hidden)]
    const __PACKAGE_VERSION: Option<&'static str> = None;
    /// The name of that package.
    #[doc(hidden)]
    const __PACKAGE_NAME: Option<&'static str> = None;
    #[doc(hidden)]
    #[cfg(feature = "clap")]
    const __CLAP: Option<crate::clap_type::ClapProgram> = None;

    /// Starts a load from layers: files, the environment and arguments.
    ///
    /// ```
    /// # use hyperconf::Config;
    /// #[derive(Config)]
    /// struct Train {
    ///     #[config(default = 0.1)]
    ///     lr: f64,
    /// }
    ///
    /// let train = Train::loader().args(["lr=0.5"]).load()?;
    /// assert_eq!(train.lr, 0.5);
    /// # Ok::<(), hyperconf::Error>(())
    /// ```
    fn loader() -> Loader<Self> {
        Loader::new()
    }

    /// The defaults, then a file and its bases. Its extension gives its format.
    ///
    /// ```
    /// # use hyperconf::Config;
    /// #[derive(Config)]
    /// struct Train {
    ///     #[config(default = 0.1)]
    ///     lr: f64,
    /// }
    ///
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("train.toml");
    /// std::fs::write(&path, "lr = 0.5")?;
    /// assert_eq!(Train::from_file(&path)?.lr, 0.5);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the extension is unknown, or a file cannot be read or parsed. Otherwise it lists
    /// every unknown key, bad or missing value, and broken rule.
    fn from_file(path: impl AsRef<Path>) -> Result<Self> {
        load(Self::loader().file(path))
    }

    /// The defaults, then a YAML file, whatever its extension.
    ///
    /// ```
    /// # use hyperconf::{Config, Format};
    /// # #[derive(Config)]
    /// # struct Train { #[config(default = 0.1)] lr: f64 }
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("train.txt");
    /// std::fs::write(&path, "lr: 0.5")?;
    /// assert_eq!(Train::from_yaml(&path)?.lr, 0.5);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`from_file`](Self::from_file), but any extension will do.
    fn from_yaml(path: impl AsRef<Path>) -> Result<Self> {
        load(Self::loader().file_as(path, Format::Yaml))
    }

    /// The defaults, then a JSON file, whatever its extension.
    ///
    /// ```
    /// # use hyperconf::{Config, Format};
    /// # #[derive(Config)]
    /// # struct Train { #[config(default = 0.1)] lr: f64 }
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("train.txt");
    /// std::fs::write(&path, r#"{"lr": 0.5}"#)?;
    /// assert_eq!(Train::from_json(&path)?.lr, 0.5);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`from_file`](Self::from_file), but any extension will do.
    fn from_json(path: impl AsRef<Path>) -> Result<Self> {
        load(Self::loader().file_as(path, Format::Json))
    }

    /// The defaults, then text from memory.
    ///
    /// ```
    /// # use hyperconf::{Config, Format};
    /// # #[derive(Config)]
    /// # struct Train { #[config(default = 0.1)] lr: f64 }
    /// assert_eq!(Train::from_text("lr: 0.5", Format::Yaml)?.lr, 0.5);
    /// # Ok::<(), hyperconf::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the text cannot be parsed. Otherwise it lists every unknown key, bad or missing
    /// value, and broken rule.
    fn from_text(text: impl AsRef<str>, format: Format) -> Result<Self> {
        load(Self::loader().text(text, format))
    }

    /// The defaults, then arguments: first values in field order, then `key=value`.
    /// The first argument is not taken for the program's name.
    ///
    /// ```
    /// # use hyperconf::Config;
    /// #[derive(Config)]
    /// struct Train {
    ///     name: String,
    ///     lr: f64,
    ///     #[config(default = 1000)]
    ///     steps: u32,
    /// }
    ///
    /// let train = Train::from_args(["run1", "3e-4", "steps=5_000"])?;
    /// assert_eq!((&*train.name, train.lr, train.steps), ("run1", 3e-4, 5000));
    /// # Ok::<(), hyperconf::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Lists every malformed argument, unknown key, bad or missing value, and broken rule.
    fn from_args(arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Result<Self> {
        load(Self::loader().positional().args(arguments))
    }

    /// Reads the program's whole command line: files, overrides, `--help` and the rest.
    ///
    /// For `--help` and similar flags it prints and exits with 0. For bad input it prints
    /// every problem and exits with 2, before the program does any work.
    ///
    /// ```no_run
    /// # use hyperconf::Config;
    /// #[derive(Config)]
    /// struct Train {
    ///     #[config(default = 0.1, range = 0.0..=1.0)]
    ///     lr: f64,
    /// }
    ///
    /// let train = Train::from_cli(); // as in `train -c base.yaml lr=0.5`
    /// assert!(train.lr <= 1.0);
    /// ```
    #[cfg(feature = "cli")]
    fn from_cli() -> Self {
        Self::cli().parse().into_inner()
    }

    /// Starts a command line that has a default file, variables or presets.
    ///
    /// ```
    /// # use hyperconf::{Config, Outcome};
    /// # #[derive(Config)]
    /// # struct Train { #[config(default = 0.1)] lr: f64 }
    /// let outcome = Train::cli().env("TRAIN").try_parse(["--lr", "0.5"])?;
    /// assert!(matches!(outcome, Outcome::Run(train) if train.lr == 0.5));
    /// # Ok::<(), hyperconf::Error>(())
    /// ```
    #[cfg(feature = "cli")]
    fn cli() -> Cli<Self> {
        let cli = Cli::new(Self::loader(), Self::__PACKAGE_VERSION);
        #[cfg(feature = "clap")]
        let cli = cli.parsed_by(Self::__CLAP);
        cli
    }

    /// A changed and checked copy.
    ///
    /// ```
    /// # use hyperconf::Config;
    /// #[derive(Config, Clone)]
    /// struct Train {
    ///     #[config(default = 0.1, range = 0.0..=1.0)]
    ///     lr: f64,
    /// }
    ///
    /// let train = Train::default();
    /// assert_eq!(train.replace(|train| train.lr = 0.5)?.lr, 0.5);
    /// assert!(train.replace(|train| train.lr = 5.0).is_err());
    /// # Ok::<(), hyperconf::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Lists every range and rule that the copy breaks.
    fn replace(&self, change: impl FnOnce(&mut Self)) -> Result<Self>
    where
        Self: Clone,
    {
        let mut copy = self.clone();
        change(&mut copy);
        pipeline::replace(copy, &[])
    }

    /// Applies a [`Source`] in place, all or nothing. An unknown key is an error.
    ///
    /// ```
    /// # use hyperconf::Config;
    /// #[derive(Config)]
    /// struct Model {
    ///     #[config(default = 18)]
    ///     depth: u32,
    ///     #[config(default = [8, 16])]
    ///     dims: Vec<u32>,
    /// }
    ///
    /// let mut model = Model::default();
    /// model.override_with("depth=50,dims[0]=4")?;
    /// assert!(model.override_with("depth=101,dimz=[1]").is_err());
    /// assert_eq!((model.depth, model.dims), (50, vec![4, 16]));
    /// # Ok::<(), hyperconf::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the source cannot be read. Otherwise it lists every unknown key, bad value and
    /// broken rule. The config is then unchanged.
    fn override_with(&mut self, source: impl Into<Source>) -> Result<()> {
        *self = load(Loader::overriding(self, source.into()))?;
        Ok(())
    }

    /// As [`override_with`](Self::override_with), but an unknown key is only one of
    /// the returned warnings. A struct ignores it; a [`Value`] adds it.
    ///
    /// ```
    /// # use hyperconf::Config;
    /// # #[derive(Config)]
    /// # struct Train { #[config(default = 0.1)] lr: f64 }
    /// let mut train = Train::default();
    /// let warnings = train.override_lenient("lr=0.5,momentum=0.9")?;
    /// assert_eq!((train.lr, warnings[0].key()), (0.5, Some("momentum")));
    /// # Ok::<(), hyperconf::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`override_with`](Self::override_with), except for unknown and duplicate keys.
    fn override_lenient(&mut self, source: impl Into<Source>) -> Result<Vec<Problem>> {
        let loaded = Loader::overriding(self, source.into()).lenient().load()?;
        let warnings = loaded.warnings().to_vec();
        *self = loaded.into_inner();
        Ok(warnings)
    }

    /// Checks every rule, for a config that came from `default()` or was assigned to.
    ///
    /// ```
    /// # use hyperconf::Config;
    /// #[derive(Config)]
    /// struct Train {
    ///     #[config(default = 0.1, range = 0.0..=1.0)]
    ///     lr: f64,
    /// }
    ///
    /// assert!(Train { lr: 0.5 }.validate().is_ok());
    /// assert!(Train { lr: 5.0 }.validate().is_err());
    /// ```
    ///
    /// # Errors
    ///
    /// Lists every range and rule that the config breaks.
    fn validate(&self) -> Result<()> {
        pipeline::validate(self)
    }

    /// Makes it read-only and cheap to clone.
    ///
    /// ```
    /// # use hyperconf::Config;
    /// # #[derive(Config)]
    /// # struct Train { #[config(default = 0.1)] lr: f64 }
    /// let train = Train::default().lock();
    /// let shared = train.clone();
    /// assert_eq!(std::thread::spawn(move || shared.lr).join().unwrap(), train.lr);
    /// ```
    fn lock(self) -> Locked<Self> {
        Locked::new(self)
    }

    /// The untyped form, in field order. A secret is shown as a mask, but keeps its
    /// value for [`Value::extract`] and overrides.
    ///
    /// ```
    /// # use hyperconf::Config;
    /// # #[derive(Config)]
    /// # struct Train { #[config(default = 0.1)] lr: f64 }
    /// assert_eq!(Train::default().to_value()?["lr"], 0.1);
    /// # Ok::<(), hyperconf::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If a field has no untyped form, such as a path that is not valid Unicode.
    fn to_value(&self) -> Result<Value> {
        let value = self.encode();
        Error::check(value.unwritable_parts()).map(|()| value)
    }

    /// Text that loads back as an equal config, except for secrets, which are masked.
    ///
    /// ```
    /// # use hyperconf::{Config, Format};
    /// #[derive(Config)]
    /// struct Train {
    ///     #[config(default = "no")]
    ///     name: String,
    ///     #[config(default = [0.9, 1e-7])]
    ///     betas: Vec<f32>,
    /// }
    ///
    /// let text = Train::default().to_text(Format::Yaml)?;
    /// assert_eq!(text, "name: \"no\"\nbetas: [0.9, 1.0e-7]\n");
    /// # Ok::<(), hyperconf::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`to_value`](Self::to_value), and if the format cannot express a value. For example,
    /// TOML has no `None` to put over a `Some` default. The error names the key.
    fn to_text(&self, format: Format) -> Result<String> {
        export::to_text(Self::SCHEMA, self.to_value()?, format)
    }

    /// Writes [`to_text`](Self::to_text) to a file, whose extension gives the format.
    ///
    /// It is atomic: a crash leaves the old file or the new one. A symbolic link stays, and
    /// the file that it names is written, or created.
    ///
    /// ```
    /// # use hyperconf::Config;
    /// # #[derive(Config)]
    /// # struct Train { #[config(default = 0.1)] lr: f64 }
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("train.json");
    /// Train { lr: 0.5 }.save(&path)?;
    /// assert_eq!(Train::from_file(&path)?.lr, 0.5);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`to_text`](Self::to_text), and if the extension is unknown, the folder does not
    /// exist, or the file cannot be written. A file that holds a real secret is not replaced, since only a mask would be left.
    fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        export::write_config(
            Self::SCHEMA,
            &self.encode(),
            path,
            &self.to_text(Format::of(path)?)?,
        )
    }

    /// Its values under keys such as `model/depth`, in field order, for a logger.
    /// [`FlatOptions`] offers other delimiters, a prefix, and unflattening.
    ///
    /// ```
    /// # use hyperconf::{Config, Format, Value};
    /// let config = Value::from_text("{model: {dims: [8, 16]}, lr: 1e-5}", Format::Yaml)?;
    /// assert_eq!(config.flatten()?.to_string(), "model/dims: [8, 16]\nlr: 1e-05\n");
    /// # Ok::<(), hyperconf::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`FlatOptions::flatten`].
    fn flatten(&self) -> Result<Flat> {
        FlatOptions::default().flatten(self)
    }

    /// The differences from this config to `other`.
    ///
    /// ```
    /// # use hyperconf::Config;
    /// #[derive(Config)]
    /// struct Train {
    ///     #[config(default = 0.1)]
    ///     lr: f64,
    ///     #[config(default = [8, 16])]
    ///     dims: Vec<u32>,
    /// }
    ///
    /// let diff = Train::default().diff(&Train::from_args(["dims=8,32"])?)?;
    /// assert_eq!(diff.to_string(), "~ dims: [8, 16] -> [8, 32]\n");
    /// assert_eq!(diff.overrides()?, ["dims[1]=32"]);
    /// # Ok::<(), hyperconf::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`to_value`](Self::to_value), for either config.
    fn diff(&self, other: &Self) -> Result<Diff> {
        Ok(Diff::new(Self::SCHEMA, self.to_value()?, other.to_value()?))
    }

    /// A SHA-256 of its values, as 64 hexadecimal digits, for caches and for finding repeated runs.
    ///
    /// It is the same on every machine and in every release, whatever the format and the
    /// key order that the config came in. `volatile` fields and secrets do not count.
    ///
    /// ```
    /// # use hyperconf::{Config, Format, Value};
    /// let yaml = Value::from_text("{lr: 1e-4, steps: 10}", Format::Yaml)?;
    /// let json = Value::from_text(r#"{"steps": 10, "lr": 0.0001}"#, Format::Json)?;
    /// assert_eq!(yaml.fingerprint()?, json.fingerprint()?);
    /// # Ok::<(), hyperconf::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`to_value`](Self::to_value).
    fn fingerprint(&self) -> Result<String> {
        Ok(export::fingerprint(Self::SCHEMA, &self.to_value()?))
    }
}

fn load<T: Setting>(loader: Loader<T>) -> Result<T> {
    loader.load().map(Loaded::into_inner)
}

#[diagnostic::do_not_recommend]
impl Config for Value {}
