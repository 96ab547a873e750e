//! Answering a command line that asks for a sweep.

use std::cell::RefCell;

use hyperconf_core::{Problem, ProblemExt, ProblemKind, Result};

use super::flags::Topic;
use super::request::Request;
use super::{Outcome, starting, terminal};
use crate::cli_builder::Cli;
use crate::config::Config;
use crate::run::store::author::Author;
use crate::sweep::caller::{Answer, Caller};
use crate::sweep::console::Console;
use crate::sweep::invocation::Invocation;

impl<T: Config> Cli<T> {
    /// If the call may exit, it does so after it has launched a sweep.
    pub(super) fn answer_sweep(
        &self,
        request: &Request,
        may_exit: bool,
        warnings: &mut Vec<Problem>,
    ) -> Result<Outcome<T>> {
        let only_checks = match request.topic {
            _ if request.run.name.is_some() || request.run.resume.is_some() => {
                let problem = Problem::invalid("`--resume` and `--run-name` are for a single run");
                Err(problem.with_help("a sweep has `--resume-sweep` and `--sweep-dir`"))?
            }
            _ if request.run.earlier.is_some() || request.run.accepted.inputs => {
                let problem = Problem::invalid(
                    "`--from`, `--reproduce` and `--accept inputs` are for a single run",
                );
                Err(problem.with_help("each point is a run; to sweep around a run's config, give its snapshot with `-c`"))?
            }
            None => false,
            Some((Topic::Check, _)) if request.sweep.is_new() => true,
            Some(_) => Err(Problem::invalid("this flag is for a single config")
                .with_help("to see a sweep's points, use `--dry-run`"))?,
        };
        let transcript = Transcript::default();
        let caller = Caller {
            cli: self,
            layers: &request.layers,
            loader: self.own_layers(&request.layers)?.files_of(&request.layers),
            author: Author::new(Some(&self.program.name), T::__PACKAGE_NAME),
            accepts_program: request.run.accepted.program,
            only_checks,
            invocation: Invocation::new(&self.own_arguments()),
            console: if may_exit {
                &terminal::Terminal
            } else {
                &transcript
            },
        };
        match request.sweep.answer(&caller, warnings)? {
            Answer::Point(point) => match self.starter(request) {
                Some(start) => Ok(starting::started(point.start(start)?, warnings)),
                None => point.into_config().map(Outcome::Run),
            },
            Answer::Text(text) => Ok(Outcome::Print(text)),
            Answer::Exit(code) if may_exit => terminal::exit(Ok(code)),
            Answer::Exit(0) => Ok(Outcome::Print(transcript.0.take())),
            Answer::Exit(_) => {
                let problem = Problem::new(ProblemKind::Custom, "not every point has succeeded");
                Err(transcript
                    .0
                    .take()
                    .lines()
                    .fold(problem, Problem::note)
                    .into())
            }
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

    fn warn(&self, _: &[Problem]) {}

    fn print(&self, text: &str) -> Result<()> {
        self.0.borrow_mut().push_str(text);
        Ok(())
    }

    fn progress(&self, _: usize) -> Box<dyn FnMut(bool)> {
        Box::new(|_| {})
    }
}
