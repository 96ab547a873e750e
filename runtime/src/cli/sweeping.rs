//! Answering a command line that asks for a sweep.

use std::cell::RefCell;

use hyperconf_core::{Problem, ProblemKind, Result};

use super::flags::{Flags, Request};
use super::{Call, Outcome, starting, sweep_flags, terminal};
use crate::cli_builder::Cli;
use crate::config::Config;
use crate::sweep::caller::Caller;
use crate::sweep::console::Console;
use crate::sweep::prepared::Prepared;
use crate::sweep::program::Program;
use crate::sweep::request::SweepRequest;

impl<T: Config> Cli<T> {
    /// A config that takes keys which it does not declare may take the name of a search's flag.
    /// If the arguments work so, that is what they mean. Otherwise this gives `None`.
    pub(super) fn respond_with_flags_as_keys(
        &self,
        call: &Call<'_>,
        warnings: &mut Vec<Problem>,
    ) -> Option<Result<Outcome<T>>> {
        let name = call
            .arguments
            .iter()
            .find_map(|it| sweep_flags::yielding(it, T::SCHEMA))?;
        let numbered = (1..).zip(call.arguments.clone()).collect();
        let flags = Flags::read_yielding(
            numbered,
            &self.program,
            &self.loader.storage(),
            T::SCHEMA,
            true,
        )
        .ok()?;
        // Standard input cannot be read a second time, and a sweep that has started must not start again.
        let can_retry = flags.sweep.is_some() && flags.files.iter().all(|it| it.as_os_str() != "-");
        let is_of_launch =
            |it: &Problem| matches!(it.kind(), ProblemKind::Custom | ProblemKind::Io);
        let problem = Problem::new(
            ProblemKind::Ignored,
            format!("`--{name}` sets a key of the config"),
        );
        warnings.extend(flags.sweep.as_ref().map(|_| {
            problem
                .with_help(format!("for the flag, write `--sweep-{name}`"))
                .into_warning()
        }));
        match self.answer(&flags, call, warnings) {
            Err(error) if can_retry && !error.problems().iter().any(is_of_launch) => {
                warnings.clear();
                None
            }
            outcome => Some(outcome),
        }
    }

    /// If the call may exit, it does so after it has launched a sweep.
    pub(super) fn answer_sweep(
        &self,
        sweep: &SweepRequest,
        flags: &Flags,
        call: &Call<'_>,
        warnings: &mut Vec<Problem>,
    ) -> Result<Outcome<T>> {
        let only_checks = match flags.request {
            _ if !flags.run.is_empty() => {
                let problem = Problem::invalid("`--resume` and `--run-name` are for a single run");
                Err(problem.with_help("a sweep has `--resume-sweep` and `--sweep-dir`"))?
            }
            None => false,
            Some(Request::Check) if sweep.is_new() => true,
            Some(_) => {
                let problem = Problem::invalid("this flag is for a single config");
                Err(problem.with_help("to see a sweep's points, use `--dry-run`"))?
            }
        };
        let loader = |flags: &Flags| Ok(flags.add_given_files(self.layers(flags)?));
        let remake = |words: Vec<_>| {
            loader(&Flags::read(
                (1..).zip(words).collect(),
                &self.program,
                &self.loader.storage(),
                T::SCHEMA,
            )?)
        };
        let caller = Caller {
            loader: loader(flags)?,
            flags: flags.of_layers(),
            remake: &remake,
            overrides: &flags.overrides,
            author: self.author(),
            accepts_program: flags.accepts_program,
        };
        let launch = match (sweep.prepare(&caller, only_checks, warnings)?, call.runs) {
            (Prepared::Point(point), None) => return point.into_config().map(Outcome::Run),
            (Prepared::Point(point), Some(parent)) => {
                let opened = self.with_start(parent, flags, call, |start| point.start(start))?;
                return Ok(starting::started(opened, warnings));
            }
            (Prepared::Text(text), _) => return Ok(Outcome::Print(text)),
            (Prepared::Launch(launch), _) => launch,
        };
        let program = Program::given(&call.arguments).ok_or_else(|| {
            Problem::unsupported("this program cannot run a sweep")
                .with_help("it must give hyperconf the last of its own arguments, unchanged")
        })?;
        if call.may_exit {
            terminal::warn(warnings);
            terminal::exit(launch(&program, &terminal::Terminal))
        }
        let transcript = Transcript::default();
        let code = launch(&program, &transcript)?;
        let text = transcript.0.into_inner();
        match code {
            0 => Ok(Outcome::Print(text)),
            _ => Err(text
                .lines()
                .fold(
                    Problem::new(ProblemKind::Custom, "not every point has succeeded"),
                    Problem::note,
                )
                .into()),
        }
    }
}

/// Keeps what a sweep would print.
#[derive(Default)]
struct Transcript(RefCell<String>);

impl Console for Transcript {
    fn report(&self, line: &str) {
        self.0.borrow_mut().extend([line, "\n"]);
    }

    fn print(&self, text: &str) -> Result<()> {
        self.0.borrow_mut().push_str(text);
        Ok(())
    }

    fn progress(&self, _: usize) -> Box<dyn FnMut(bool)> {
        Box::new(|_| {})
    }
}
