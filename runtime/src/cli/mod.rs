//! A program's command line: it turns words into a request, and prints the answer.

mod completions;
mod flags;
mod help;
mod overview;
#[cfg(feature = "run")]
mod run_flags;
#[cfg(feature = "run")]
mod starting;
#[cfg(feature = "sweep")]
mod sweep_flags;
#[cfg(feature = "sweep")]
mod sweeping;
mod terminal;
mod version;
mod words;

use std::ffi::{OsStr, OsString};
use std::path::Path;

use hyperconf_core::{Format, Problem, Result};

use self::flags::{Flags, Request};
use self::overview::Overview;
use crate::cli_builder::Cli;
use crate::config::Config;
use crate::export;
use crate::load::{Loaded, Loader};

/// What a command line asks of the program. Made by [`Cli::try_parse`].
#[derive(Debug)]
#[non_exhaustive]
#[allow(
    clippy::large_enum_variant,
    reason = "there is one for a whole program"
)]
pub enum Outcome<T> {
    /// To do its work, with this config.
    Run(Loaded<T>),
    /// To print this text and stop, as for `--help` or `--print-config`. If loading the config
    /// gave warnings, the text starts with them, as `#` comments.
    Print(String),
    /// To do its work, with this config and in this run. Only [`Cli::try_start`] gives it.
    #[cfg(feature = "run")]
    Start(Loaded<T>, crate::run::Run),
}

/// One call of `parse`, `start` or their `try_` forms.
#[cfg_attr(not(feature = "run"), expect(dead_code))]
struct Call<'a> {
    arguments: Vec<OsString>,
    may_exit: bool,
    /// The folder of the runs, under `start`.
    runs: Option<&'a Path>,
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
        self.respond_or_exit(None, |outcome| match outcome {
            Outcome::Run(config) => Some(config),
            _ => None,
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
    /// Lists every problem with the arguments and the config. A sweep runs only if these are the
    /// last of the program's own arguments. Its table is then the text to print, or the error if a point failed.
    pub fn try_parse(self, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Result<Outcome<T>> {
        self.arguments(arguments).respond_quietly(None)
    }

    /// Gives the config or the run. For any other outcome, it prints and exits.
    fn respond_or_exit<R>(&self, runs: Option<&Path>, pick: fn(Outcome<T>) -> Option<R>) -> R {
        let mut warnings = Vec::new();
        let outcome = self.respond(
            Call {
                arguments: self.own_arguments(),
                may_exit: true,
                runs,
            },
            &mut warnings,
        );
        terminal::warn(&warnings);
        terminal::exit(match outcome {
            Ok(Outcome::Print(text)) => terminal::print(&text).map(|()| 0),
            Ok(outcome) => match pick(outcome) {
                Some(picked) => return picked,
                None => Ok(0),
            },
            Err(error) => Err(error),
        })
    }

    fn respond_quietly(&self, runs: Option<&Path>) -> Result<Outcome<T>> {
        let mut warnings = Vec::new();
        let mut outcome = self.respond(
            Call {
                arguments: self.own_arguments(),
                may_exit: false,
                runs,
            },
            &mut warnings,
        )?;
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

    fn own_arguments(&self) -> Vec<OsString> {
        let given = self.program.arguments.clone();
        given.unwrap_or_else(|| std::env::args_os().skip(1).collect())
    }

    /// Reads the arguments and answers them, unless `--version` takes over.
    fn respond(&self, call: Call<'_>, warnings: &mut Vec<Problem>) -> Result<Outcome<T>> {
        #[cfg(feature = "sweep")]
        if let Some(outcome) = self.respond_with_flags_as_keys(&call, warnings) {
            return outcome;
        }
        let given = (1..).zip(call.arguments.clone()).collect();
        let flags = Flags::read(given, &self.program, &self.loader.storage(), T::SCHEMA)?;
        let mut answer = || self.answer(&flags, &call, warnings);
        let Some(version) = flags.version.clone() else {
            return answer();
        };
        match version::may_be_key(T::SCHEMA).then(answer) {
            Some(outcome) if !outcome.as_ref().is_err_and(version::is_no_key) => outcome,
            _ => Ok(Outcome::Print(version)),
        }
    }

    fn answer(
        &self,
        flags: &Flags,
        call: &Call<'_>,
        warnings: &mut Vec<Problem>,
    ) -> Result<Outcome<T>> {
        #[cfg(feature = "sweep")]
        if let Some(sweep) = &flags.sweep {
            return self.answer_sweep(sweep, flags, call, warnings);
        }
        #[cfg(feature = "run")]
        if let (Some(parent), None) = (call.runs, &flags.request) {
            let opened = self.with_start(parent, flags, call, |start| start.open())?;
            #[cfg(feature = "sweep")]
            crate::sweep::search::tell_of_end(&opened.1);
            return Ok(starting::started(opened, warnings));
        }
        let loader = || {
            #[cfg(feature = "run")]
            if let (Some(parent), Some(dir)) = (call.runs, &flags.run.resume) {
                return self.with_start(parent, flags, call, |start| start.preview(dir));
            }
            self.layers(flags).map(|it| flags.add_given(it))
        };
        let may_exit = call.may_exit;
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

    /// A loader with every layer but the files and overrides of the command line.
    fn layers(&self, flags: &Flags) -> Result<Loader<T>> {
        let mut loader = self.loader.clone().for_launch();
        if let Some(index) = flags.preset(&self.program)? {
            loader = loader.preset(&self.program.presets[index], &self.presets[index]()?);
        }
        if flags.has_default_file {
            loader = flags.add_files(loader);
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
