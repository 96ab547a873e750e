//! A program's whole command line.

mod completions;
mod flags;
mod help;
#[cfg(feature = "sweep")]
mod sweep_flags;
#[cfg(feature = "sweep")]
mod sweeping;
mod terminal;

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use hyperconf_core::error::{Problem, Result, suggest};
use hyperconf_core::format::Format;
use hyperconf_core::merge;
use hyperconf_core::origin::Origin;

use self::flags::{Flags, Request};
use crate::config::Config;
use crate::export;
use crate::load::{self, Loaded, Loader};

/// Sets up a program's command line. Made by [`Config::cli`].
///
/// ```
/// use hyperconf::{Config, Outcome, from_args};
///
/// #[derive(Config)]
/// struct Train {
///     #[config(default = 18)]
///     depth: u32,
///     #[config(default = 0.1)]
///     lr: f64,
/// }
///
/// let cli = Train::cli().env("TRAIN").preset("resnet50", || from_args!(Train, depth = 50));
/// // A program ends with `.parse()`, which reads its own arguments and may exit.
/// let Outcome::Run(train) = cli.try_parse(["--preset", "resnet50", "--lr", "0.4"])? else {
///     unreachable!("nothing asked for help");
/// };
/// assert_eq!((train.depth, train.lr), (50, 0.4));
/// # Ok::<(), hyperconf::Error>(())
/// ```
#[must_use = "a command line does nothing until `parse` is called"]
pub struct Cli<T> {
    loader: Loader<T>,
    name: Option<String>,
    file: Option<PathBuf>,
    prefix: Option<String>,
    presets: Vec<(String, Preset<T>)>,
}

type Preset<T> = Box<dyn Fn() -> Result<T>>;

/// What a command line asks of the program.
#[derive(Debug)]
#[non_exhaustive]
pub enum Outcome<T> {
    /// To do its work, with this config.
    Run(Loaded<T>),
    /// To print this text and stop, as for `--help` or `--print-config`.
    Print(String),
}

enum Answer<'a, T> {
    Now(Outcome<T>),
    /// Work that starts processes and prints, and gives the exit code.
    #[cfg_attr(not(feature = "sweep"), expect(dead_code))]
    Launch(Box<dyn FnOnce() -> Result<i32> + 'a>),
}

/// What a preset's function can return: a config, or the result of making one.
pub trait IntoConfig<T> {
    fn into_config(self) -> Result<T>;
}

impl<T: Config> IntoConfig<T> for T {
    fn into_config(self) -> Result<T> {
        Ok(self)
    }
}

impl<T: Config> IntoConfig<T> for Result<T> {
    fn into_config(self) -> Self {
        self
    }
}

/// What help and completions tell of, besides the schema.
struct Program {
    name: String,
    file: Option<PathBuf>,
    prefix: Option<String>,
    presets: Vec<String>,
    groups: Vec<(String, Vec<String>)>,
}

impl<T: Config> Cli<T> {
    pub(crate) fn new() -> Self {
        Self {
            loader: T::loader(),
            name: None,
            file: None,
            prefix: None,
            presets: Vec::new(),
        }
    }

    /// The program's name in help and completions, if not that of its executable.
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        self
    }

    /// The file to read when no `--config` is given.
    pub fn file(mut self, path: impl AsRef<Path>) -> Self {
        self.file = Some(path.as_ref().to_owned());
        self
    }

    /// Reads environment variables, as [`Loader::env`] does.
    pub fn env(mut self, prefix: impl Into<String>) -> Self {
        self.prefix = Some(prefix.into());
        self
    }

    /// Adds a named experiment, which `--preset` makes the lowest layer. `make`
    /// returns a `T` or a `Result<T>`, and is called only if it is picked.
    pub fn preset<R: IntoConfig<T>>(
        mut self,
        name: impl Into<String>,
        make: impl Fn() -> R + 'static,
    ) -> Self {
        self.presets
            .push((name.into(), Box::new(move || make().into_config())));
        self
    }

    /// Starts from this loader, for its resolvers, rules, limits or environment.
    pub fn loader(mut self, loader: Loader<T>) -> Self {
        self.loader = loader;
        self
    }

    /// Reads the program's arguments, and prints any warnings.
    ///
    /// For `--help` and its like it prints and exits with 0. For bad input it
    /// prints every problem and exits with 2. For a sweep it runs the points, each of which is
    /// this program again, and exits.
    pub fn parse(self) -> Loaded<T> {
        let mut warnings = Vec::new();
        let outcome = self.answer(std::env::args_os().skip(1).collect(), &mut warnings);
        warnings
            .iter()
            .for_each(|warning| terminal::report(warning));
        terminal::exit(match outcome {
            Ok(Answer::Now(Outcome::Run(loaded))) => return loaded,
            Ok(Answer::Now(Outcome::Print(text))) => terminal::print(&text).map(|()| 0),
            Ok(Answer::Launch(work)) => work(),
            Err(error) => Err(error),
        })
    }

    /// Reads these arguments, without the program's name. It never prints or exits.
    ///
    /// # Errors
    ///
    /// Lists every problem with the arguments and the config. A sweep can be checked or
    /// listed here, but only [`parse`](Self::parse) can run one.
    pub fn try_parse(self, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Result<Outcome<T>> {
        let arguments = arguments.into_iter().map(|it| it.as_ref().to_owned());
        match self.answer(arguments.collect(), &mut Vec::new())? {
            Answer::Now(outcome) => Ok(outcome),
            Answer::Launch(_) => Err(Problem::unsupported("this program cannot run a sweep")
                .with_help("it must call `parse`, not `try_parse`")
                .into()),
        }
    }

    fn answer<'a>(
        self,
        arguments: Vec<OsString>,
        warnings: &mut Vec<Problem>,
    ) -> Result<Answer<'a, T>>
    where
        T: 'a,
    {
        #[cfg_attr(not(feature = "sweep"), expect(unused_mut))]
        let mut arguments = Vec::from_iter((1..).zip(arguments));
        #[cfg(feature = "sweep")]
        if !arguments.iter().any(|(_, it)| it == "--help" || it == "-h")
            && let Some(sweep) = sweep_flags::SweepFlags::take(&mut arguments, T::SCHEMA)?
        {
            let flags = Flags::read(arguments, T::SCHEMA)?;
            let layers = self.layers(&flags)?;
            return sweeping::answer(sweep, flags, layers, warnings);
        }
        self.outcome(Flags::read(arguments, T::SCHEMA)?, warnings)
            .map(Answer::Now)
    }

    fn outcome(self, flags: Flags, warnings: &mut Vec<Problem>) -> Result<Outcome<T>> {
        let loader = || {
            self.layers(&flags)
                .map(|it| it.numbered_args(flags.overrides.iter().cloned()))
        };
        let mut load = || {
            let loaded = loader()?.load()?;
            warnings.extend_from_slice(loaded.warnings());
            Result::<_>::Ok(loaded)
        };
        Ok(Outcome::Print(match &flags.request {
            None => return load().map(Outcome::Run),
            Some(Request::Check) => load().map(|_| "The config is valid.\n".to_owned())?,
            Some(Request::PrintConfig) => load()?.to_text(Format::Yaml)?,
            Some(Request::Explain(key)) => loader()?.explain(key)?,
            Some(Request::Template) => export::template(T::SCHEMA),
            Some(Request::Schema) => Format::Json.write(&export::json_schema(T::SCHEMA))?,
            Some(Request::Help) => help::help(
                &self.program(&flags),
                T::SCHEMA,
                &self.outline(&flags),
                terminal::width(),
            ),
            Some(Request::Completions(shell)) => {
                completions::script(*shell, &self.program(&flags), &self.outline(&flags))
            }
        }))
    }

    fn files<'a>(&'a self, flags: &'a Flags) -> &'a [PathBuf] {
        if flags.files.is_empty() {
            self.file.as_slice()
        } else {
            &flags.files
        }
    }

    /// All but the overrides.
    fn layers(&self, flags: &Flags) -> Result<Loader<T>> {
        let mut loader = self.loader.clone();
        if let Some((name, origin)) = &flags.preset {
            loader = loader.preset(name, &self.make_preset(name, origin)?);
        }
        for file in self.files(flags) {
            loader = if file.as_os_str() == "-" {
                loader.stdin(None)
            } else {
                loader.file(file)
            };
        }
        loader = self.prefix.iter().fold(loader, Loader::env);
        Ok(if flags.lenient {
            loader.lenient()
        } else {
            loader
        })
    }

    fn make_preset(&self, name: &str, origin: &Origin) -> Result<T> {
        if let Some((_, make)) = self.presets.iter().rfind(|(known, _)| known == name) {
            return make();
        }
        let names = || self.presets.iter().map(|(name, _)| name.as_str());
        let note = match self.presets.is_empty() {
            true => "this program has none".to_owned(),
            false => format!("it can be {}", suggest::choices(names())),
        };
        let problem = Problem::invalid(format!("unknown preset `{name}`"));
        Err(problem
            .at(origin)
            .note(note)
            .maybe_help(suggest::did_you_mean(name, names()))
            .into())
    }

    /// With files, their values are what a user gets by default. Standard input is not waited for.
    fn outline(&self, flags: &Flags) -> Vec<export::Section> {
        let files = self.files(flags);
        let loader = files.iter().fold(self.loader.clone(), Loader::file);
        let is_at_hand = !files.is_empty() && files.iter().all(|file| file.is_file());
        let loaded = is_at_hand.then(|| loader.load().ok()).flatten();
        let defaults = loaded.map_or_else(|| merge::defaults(T::SCHEMA), |it| it.encode());
        export::outline(T::SCHEMA, &defaults)
    }

    fn program(&self, flags: &Flags) -> Program {
        let executable = || {
            Some(
                Path::new(&std::env::args_os().next()?)
                    .file_stem()?
                    .to_string_lossy()
                    .into_owned(),
            )
        };
        Program {
            name: self
                .name
                .clone()
                .or_else(executable)
                .unwrap_or_else(|| "program".to_owned()),
            file: self.file.clone(),
            prefix: self.prefix.clone(),
            presets: self.presets.iter().map(|(name, _)| name.clone()).collect(),
            groups: self
                .files(flags)
                .iter()
                .flat_map(|file| load::groups(T::SCHEMA, file))
                .collect(),
        }
    }
}

impl<T> std::fmt::Debug for Cli<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Cli")
            .field("file", &self.file)
            .finish_non_exhaustive()
    }
}
