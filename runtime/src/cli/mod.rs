//! A program's command line: it turns words into a request, and prints the answer.

mod completions;
mod flags;
mod help;
mod overview;
mod request;
#[cfg(feature = "run")]
mod starting;
#[cfg(feature = "sweep")]
mod sweeping;
mod terminal;
#[cfg(feature = "clap")]
mod with_clap;
#[cfg(not(feature = "run"))]
mod without_run;

use std::ffi::{OsStr, OsString};

use hyperconf_core::format::write;
use hyperconf_core::{Format, Problem, Result};

use self::flags::Topic;
use self::overview::Overview;
use self::request::Request;
use crate::cli_builder::Cli;
use crate::config::Config;
use crate::export;
use crate::load::Loaded;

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
        self.respond_or_exit(|outcome| match outcome {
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
        self.arguments(arguments).respond_quietly()
    }

    /// Gives the config or the run. For any other outcome, it prints and exits.
    fn respond_or_exit<R>(&self, pick: fn(Outcome<T>) -> Option<R>) -> R {
        let mut warnings = Vec::new();
        let outcome = self.respond(true, &mut warnings);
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

    fn respond_quietly(&self) -> Result<Outcome<T>> {
        let mut warnings = Vec::new();
        let mut outcome = self.respond(false, &mut warnings)?;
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

    fn respond(&self, may_exit: bool, warnings: &mut Vec<Problem>) -> Result<Outcome<T>> {
        #[cfg(feature = "clap")]
        if let Some(clap) = self.program.clap {
            return match with_clap::request(self, clap, &self.own_arguments(), may_exit)? {
                std::ops::ControlFlow::Continue(request) => {
                    self.answer(request, may_exit, warnings)
                }
                std::ops::ControlFlow::Break(text) => Ok(Outcome::Print(text)),
            };
        }
        self.answer(
            Request::parse(&self.own_arguments(), &self.program, T::SCHEMA)?,
            may_exit,
            warnings,
        )
    }

    fn answer(
        &self,
        mut request: Request,
        may_exit: bool,
        warnings: &mut Vec<Problem>,
    ) -> Result<Outcome<T>> {
        request.layers.complete_tree(self.program.file.as_deref())?;
        let (layers, topic) = (
            &request.layers,
            request
                .topic
                .as_ref()
                .map(|(topic, value)| (*topic, value.as_str())),
        );
        #[cfg(feature = "sweep")]
        if request.sweep.is_asked_for() && !matches!(topic, Some((Topic::Help | Topic::Version, _)))
        {
            return self.answer_sweep(&request, may_exit, warnings);
        }
        #[cfg(feature = "run")]
        if let Some(start) = self.starter(&request).filter(|_| topic.is_none()) {
            let opened = start.open()?;
            #[cfg(feature = "sweep")]
            crate::sweep::search::tell_of_end(&opened.1);
            return Ok(starting::started(opened, warnings));
        }
        let loader = || {
            #[cfg(feature = "run")]
            if let Some(start) = self
                .starter(&request)
                .filter(|_| request.run.resume.is_some() || request.run.earlier.is_some())
            {
                return start.preview();
            }
            self.own_layers(layers).map(|own| own.layers(layers))
        };
        let mut load = || {
            loader()?
                .load()
                .inspect(|loaded| *warnings = loaded.warnings().to_vec())
        };
        Ok(Outcome::Print(match topic {
            None => return load().map(Outcome::Run),
            Some((Topic::Check, _)) => load().map(|_| "The config is valid.\n".to_owned())?,
            Some((Topic::Config, _)) => load()?.to_text(Format::Yaml)?,
            Some((Topic::Explanation, key)) => {
                let (text, found) = loader()?.explain_with_warnings(key)?;
                // `try_parse` returns the report alone, and its warnings only go to `log`.
                warnings.extend(found.into_iter().filter(|_| may_exit));
                text
            }
            Some((Topic::Template, _)) => export::template::<T>(),
            Some((Topic::Schema, _)) => write::document(Format::Json, &export::json_schema::<T>())?,
            Some((Topic::Help, _)) => help::help(&Overview::new(self, layers), terminal::width()),
            Some((Topic::Version, _)) => format!(
                "{} {}\n",
                self.program.name,
                self.program.version.as_deref().unwrap_or_default()
            ),
            Some((Topic::Completions, shell)) => {
                completions::script(shell, &Overview::new(self, layers))
            }
        }))
    }
}
