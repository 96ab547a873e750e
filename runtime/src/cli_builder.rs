//! The builder of a command line. [`Config::cli`](crate::Config::cli) returns it, so it must
//! not import `config`. Its methods that parse need `config`, and are in `cli`.

use std::ffi::{OsStr, OsString};
use std::fmt;
use std::path::{Path, PathBuf};

use hyperconf_core::{Origin, Problem, ProblemExt, Result, Setting, suggest};

use crate::load::{Layers, Loader};

/// Sets up a program's command line. Made by [`Config::cli`](crate::Config::cli).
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
    pub(crate) loader: Loader<T>,
    pub(crate) program: Program,
    /// The function for each name in `program.presets`.
    pub(crate) presets: Vec<Box<dyn Fn() -> Result<T>>>,
    #[cfg(feature = "run")]
    pub(crate) run_name: Option<RunName<T>>,
}

#[cfg(feature = "run")]
type RunName<T> = Box<dyn Fn(&T) -> String>;

/// The part of a [`Cli`] that does not depend on the config's type.
#[derive(Default)]
pub(crate) struct Program {
    pub name: String,
    pub version: Option<String>,
    pub file: Option<PathBuf>,
    pub prefix: Option<String>,
    pub presets: Vec<String>,
    pub arguments: Option<Vec<OsString>>,
    /// The folder of its runs, if it opens one as `start` does.
    pub runs: Option<PathBuf>,
    #[cfg(feature = "clap")]
    pub clap: Option<crate::clap_type::ClapProgram>,
}

impl Program {
    pub fn is_parsed_by_clap(&self) -> bool {
        #[cfg(feature = "clap")]
        return self.clap.is_some();
        #[cfg(not(feature = "clap"))]
        false
    }

    /// The position of a preset. Of two with one name, the last wins.
    fn preset(&self, name: &str, origin: &Origin) -> Result<usize, Problem> {
        self.presets
            .iter()
            .rposition(|known| known == name)
            .ok_or_else(|| {
                let names = suggest::borrowed(&self.presets);
                let note = match names.len() {
                    0 => "this program has none".to_owned(),
                    _ => format!("it can be {}", suggest::choices(&names)),
                };
                let problem = Problem::invalid(format!("unknown preset `{name}`")).at(origin);
                problem
                    .note(note)
                    .maybe_help(suggest::did_you_mean(name, &names))
            })
    }
}

impl<T: Setting> Cli<T> {
    pub(crate) fn new(loader: Loader<T>, version: Option<&str>) -> Self {
        let executable = std::env::args_os().next().unwrap_or_default();
        let name = Path::new(&executable).file_stem();
        let program = Program {
            name: name.unwrap_or("program".as_ref()).display().to_string(),
            version: version.map(str::to_owned),
            ..Program::default()
        };
        Self {
            loader,
            program,
            presets: Vec::new(),
            #[cfg(feature = "run")]
            run_name: None,
        }
    }

    #[cfg(feature = "clap")]
    pub(crate) fn parsed_by(mut self, clap: Option<crate::clap_type::ClapProgram>) -> Self {
        self.program.clap = clap;
        self
    }

    /// The program's own layers, below the files and the overrides of a command line.
    pub(crate) fn own_layers(&self, given: &Layers) -> Result<Loader<T>> {
        let mut loader = self.loader.clone().for_launch().surroundings_of(given);
        if let Some(file) = self.program.file.clone().filter(|_| !given.has_files()) {
            loader = loader.files_of(&Layers {
                files: vec![(file, false)],
                ..Layers::default()
            });
        }
        if let Some((name, origin)) = &given.preset {
            loader =
                loader.chosen_preset(name, &self.presets[self.program.preset(name, origin)?])?;
        }
        if let Some(prefix) = &self.program.prefix {
            loader = loader.env(prefix);
        }
        Ok(if given.lenient {
            loader.lenient()
        } else {
            loader
        })
    }

    /// The program's name in help, completions and `--version`, if not that of its executable.
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.program.name = name.into();
        self
    }

    /// The version that `--version` prints, if not that of the package which derives the config.
    ///
    /// If the config has a field named `version`, `--version` sets that instead.
    ///
    /// ```
    /// # use hyperconf::{Config, Outcome};
    /// # #[derive(Config)]
    /// # struct Train { lr: f64 }
    /// let outcome = Train::cli().name("train").version("2.1").try_parse(["--version"])?;
    /// assert!(matches!(outcome, Outcome::Print(text) if text == "train 2.1\n"));
    /// # Ok::<(), hyperconf::Error>(())
    /// ```
    pub fn version(mut self, version: impl Into<String>) -> Self {
        self.program.version = Some(version.into());
        self
    }

    /// The file to read when no `--config` is given.
    pub fn file(mut self, path: impl AsRef<Path>) -> Self {
        self.program.file = Some(path.as_ref().to_owned());
        self
    }

    /// Reads environment variables, as [`Loader::env`] does.
    pub fn env(mut self, prefix: impl Into<String>) -> Self {
        self.program.prefix = Some(prefix.into());
        self
    }

    /// Adds a named experiment for `--preset`. What it sets beats the program's [`file`](Self::file), and `-c` beats it.
    /// `make` returns a `T` or a `Result<T>`, and is called only if it is picked.
    pub fn preset<R: IntoConfig<T>>(
        mut self,
        name: impl Into<String>,
        make: impl Fn() -> R + 'static,
    ) -> Self {
        self.program.presets.push(name.into());
        self.presets.push(Box::new(move || make().into_config()));
        self
    }

    /// Reads these in place of the program's arguments, as under a subcommand of `clap`.
    ///
    /// For a sweep they must be the last of the program's arguments. It starts each point with
    /// the ones before them, such as `train` in `app train -m lr=0.1,0.2`.
    pub fn arguments(mut self, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Self {
        self.program.arguments = Some(
            arguments
                .into_iter()
                .map(|it| it.as_ref().to_owned())
                .collect(),
        );
        self
    }

    /// Names a new run after its config, unless `--run-name` is given. It needs the feature `run`.
    #[cfg(feature = "run")]
    pub fn run_name<S: Into<String>>(mut self, name: impl Fn(&T) -> S + 'static) -> Self {
        self.run_name = Some(Box::new(move |config| name(config).into()));
        self
    }

    /// Starts from this loader, for its resolvers, rules, limits or environment.
    pub fn loader(mut self, loader: Loader<T>) -> Self {
        self.loader = loader;
        self
    }
}

impl<T> fmt::Debug for Cli<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cli")
            .field("file", &self.program.file)
            .finish_non_exhaustive()
    }
}

/// What the function of a [preset](Cli::preset) can return: a config, or the result of making one.
///
/// Name it to pass such a function on:
///
/// ```
/// use hyperconf::{Cli, Config, IntoConfig, Outcome};
///
/// #[derive(Config)]
/// struct Train {
///     #[config(default = 18)]
///     depth: u32,
/// }
///
/// fn with_baseline<R: IntoConfig<Train> + 'static>(make: fn() -> R) -> Cli<Train> {
///     Train::cli().preset("baseline", make)
/// }
///
/// let cli = with_baseline(|| Train::from_args(["depth=50"]));
/// let outcome = cli.try_parse(["--preset", "baseline"])?;
/// assert!(matches!(outcome, Outcome::Run(train) if train.depth == 50));
/// # Ok::<(), hyperconf::Error>(())
/// ```
pub trait IntoConfig<T> {
    /// The config.
    ///
    /// # Errors
    ///
    /// If making the config failed.
    fn into_config(self) -> Result<T>;
}

impl<T: Setting> IntoConfig<T> for T {
    fn into_config(self) -> Result<T> {
        Ok(self)
    }
}

impl<T: Setting> IntoConfig<T> for Result<T> {
    fn into_config(self) -> Self {
        self
    }
}
