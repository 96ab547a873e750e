//! A program's command line: it turns words into a request, and prints the answer.

mod completions;
mod flags;
mod help;
mod overview;
#[cfg(feature = "sweep")]
mod sweep_flags;
mod terminal;
mod version;
mod words;

use std::ffi::OsStr;

use hyperconf_core::{Format, Problem, Result};

use self::flags::{Flags, Request};
use self::overview::Overview;
use self::words::Numbered;
use crate::cli_builder::Cli;
use crate::config::Config;
use crate::export;
use crate::load::{Loaded, Loader};
#[cfg(feature = "sweep")]
use crate::sweep::request::Prepared;

/// What a command line asks of the program. Made by [`Cli::try_parse`].
#[derive(Debug)]
#[non_exhaustive]
pub enum Outcome<T> {
    /// To do its work, with this config.
    Run(Loaded<T>),
    /// To print this text and stop, as for `--help` or `--print-config`. If loading the config
    /// gave warnings, the text starts with them, as `#` comments.
    Print(String),
}

impl<T: Config> Cli<T> {
    /// Reads the program's arguments, and prints the first twenty warnings.
    ///
    /// For `--help` and similar flags it prints and exits with 0. For bad input it prints
    /// the problems and exits with 2. For a sweep it starts this program again for each point,
    /// and then exits.
    ///
    /// ```no_run
    /// # use hyperconf::Config;
    /// # #[derive(Config)]
    /// # struct Train { lr: f64 }
    /// let train = Train::cli().file("train.yaml").parse();
    /// assert!(train.origin("lr").is_some());
    /// ```
    pub fn parse(self) -> Loaded<T> {
        let mut warnings = Vec::new();
        let arguments = (1..).zip(std::env::args_os().skip(1));
        let outcome = self.respond(arguments.collect(), true, &mut warnings);
        terminal::warn(&warnings);
        terminal::exit(match outcome {
            Ok(Outcome::Run(loaded)) => return loaded,
            Ok(Outcome::Print(text)) => terminal::print(&text).map(|()| 0),
            Err(error) => Err(error),
        })
    }

    /// Reads these arguments, without the program's name. It never prints or exits.
    ///
    /// ```
    /// # use hyperconf::{Config, Outcome};
    /// #[derive(Config)]
    /// struct Train {
    ///     lr: f64,
    /// }
    ///
    /// let outcome = Train::cli().try_parse(["lr=0.1", "--print-config"])?;
    /// assert!(matches!(outcome, Outcome::Print(text) if text == "lr: 0.1\n"));
    /// assert!(Train::cli().try_parse(["lr=fast"]).is_err());
    /// # Ok::<(), hyperconf::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Lists every problem with the arguments and the config. A sweep can be checked or
    /// listed here, but only [`parse`](Self::parse) can run one.
    pub fn try_parse(self, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Result<Outcome<T>> {
        let arguments = arguments.into_iter().map(|it| it.as_ref().to_owned());
        let mut warnings = Vec::new();
        let mut outcome = self.respond((1..).zip(arguments).collect(), false, &mut warnings)?;
        if let Outcome::Print(text) = &mut outcome {
            // They are comments, so that a printed config can still be loaded.
            let mut comments = String::new();
            terminal::list_warnings(&warnings, &mut |warning| {
                comments += &format!("# {}\n", warning.to_string().replace('\n', "\n# "));
            });
            text.insert_str(0, &comments);
        }
        Ok(outcome)
    }

    /// Reads the arguments and answers them, unless `--version` takes over.
    fn respond(
        &self,
        given: Numbered,
        may_exit: bool,
        warnings: &mut Vec<Problem>,
    ) -> Result<Outcome<T>> {
        let flags = Flags::read(given, &self.program, &self.loader.storage(), T::SCHEMA)?;
        let mut answer = || self.answer(&flags, may_exit, warnings);
        let Some(version) = flags.version.clone() else {
            return answer();
        };
        match version::may_be_key(T::SCHEMA).then(answer) {
            Some(outcome) if !outcome.as_ref().is_err_and(version::is_no_key) => outcome,
            _ => Ok(Outcome::Print(version)),
        }
    }

    /// With `may_exit`, a sweep is launched, and the process then exits.
    fn answer(
        &self,
        flags: &Flags,
        may_exit: bool,
        warnings: &mut Vec<Problem>,
    ) -> Result<Outcome<T>> {
        #[cfg(feature = "sweep")]
        if let Some(sweep) = &flags.sweep {
            let layers = self.layers(flags)?;
            let only_checks = match flags.request {
                None => false,
                Some(Request::Check) if sweep.is_new() => true,
                Some(_) => {
                    let problem = Problem::invalid("this flag is for a single config");
                    Err(problem.with_help("to see a sweep's points, use `--dry-run`"))?
                }
            };
            return match sweep.prepare(layers, &flags.overrides, only_checks, warnings)? {
                Prepared::Point(config) => Ok(Outcome::Run(config)),
                Prepared::Text(text) => Ok(Outcome::Print(text)),
                Prepared::Launch(launch) if may_exit => {
                    terminal::warn(warnings);
                    terminal::exit(launch(&terminal::Terminal))
                }
                Prepared::Launch(_) => Err(Problem::unsupported("this program cannot run a sweep")
                    .with_help("it must call `parse`, not `try_parse`")
                    .into()),
            };
        }
        let overrides = || flags.overrides.clone();
        let loader = || self.layers(flags).map(|it| it.numbered_args(overrides()));
        let mut load = || -> Result<_> {
            let loaded = loader()?.load()?;
            *warnings = loaded.warnings().to_vec();
            Ok(loaded)
        };
        let overview = || Overview::new(self, &flags.files);
        Ok(Outcome::Print(match &flags.request {
            None => return load().map(Outcome::Run),
            Some(Request::Check) => load().map(|_| "The config is valid.\n".to_owned())?,
            Some(Request::PrintConfig) => load()?.to_text(Format::Yaml)?,
            Some(Request::Explain(key)) => {
                let (text, found) = loader()?.explain_with_warnings(key)?;
                // `try_parse` returns the report alone, and its warnings only go to `log`.
                warnings.extend(found.into_iter().filter(|_| may_exit));
                text
            }
            Some(Request::Template) => export::template::<T>(),
            Some(Request::Schema) => Format::Json.write(&export::json_schema::<T>())?,
            Some(Request::Help) => help::help(&overview(), terminal::width()),
            Some(Request::Completions(shell)) => completions::script(*shell, &overview()),
        }))
    }

    /// A loader with every layer but the overrides.
    fn layers(&self, flags: &Flags) -> Result<Loader<T>> {
        let mut loader = self.loader.clone();
        if let Some(index) = flags.preset(&self.program)? {
            loader = loader.preset(&self.program.presets[index], &self.presets[index]()?);
        }
        for (position, file) in flags.files.iter().enumerate() {
            loader = match file.to_str() {
                _ if flags.saved.contains(&position) => loader.saved(file),
                Some("-") => loader.stdin(None),
                _ => loader.file(file),
            };
        }
        if let Some(prefix) = &self.program.prefix {
            loader = loader.env(prefix);
        }
        if flags.lenient {
            loader = loader.lenient();
        }
        Ok(loader)
    }
}
