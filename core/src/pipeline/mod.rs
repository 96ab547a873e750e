//! The one way that a config is made: merge, decode, settle, check.

mod from_code;

pub use from_code::{deserialize, from_assignments, replace, serialize, settled, validate};

use crate::error::{self, Error, Problem, ProblemKind, Result};
use crate::key::{KeyPath, Trail};
use crate::merge::{Context, History, Merger, References, Trace, escape};
use crate::rules::{Inspection, Subject, TextRule};
use crate::schema::Schema;
use crate::setting::{Input, Setting};
use crate::value::Value;

/// The layers of one load, read but not yet merged.
pub struct Pipeline<'a> {
    pub context: &'a Context,
    pub history: History,
    /// What was wrong with the layers, short of being unreadable.
    pub problems: Vec<Problem>,
    pub rules: Vec<TextRule>,
    /// See [`Merger::variables_rank`].
    pub variables_rank: Option<usize>,
    pub references: Option<References>,
    pub keeps_unset: bool,
    /// Where to leave the story of each key, if it is wanted.
    pub trace: Option<&'a mut Trace>,
}

/// Where the decoded config goes, with its type erased so that the pipeline is compiled once.
trait Target {
    fn decode(&mut self, input: Input<'_>) -> Result<()>;
    fn subject(&mut self) -> Option<&mut dyn Subject>;
}

impl<T: Setting> Target for Option<T> {
    fn decode(&mut self, input: Input<'_>) -> Result<()> {
        input.decode().map(|config| *self = Some(config))
    }

    fn subject(&mut self) -> Option<&mut dyn Subject> {
        self.as_mut().map(|config| config as _)
    }
}

impl<'a> Pipeline<'a> {
    pub fn new(context: &'a Context, history: History) -> Self {
        Self {
            context,
            history,
            problems: Vec::new(),
            rules: Vec::new(),
            variables_rank: None,
            references: None,
            keeps_unset: false,
            trace: None,
        }
    }

    /// Makes the config, and gives the merged tree too, which knows the origins.
    pub fn run<T: Setting>(self, at: &Trail<'_>) -> Result<(T, Value)> {
        let mut target = None::<T>;
        let (merged, problems) = self.run_erased(T::SCHEMA, &mut target, at);
        match target {
            Some(config) if problems.is_empty() => Ok((config, merged)),
            _ => Err(Error::new(problems)),
        }
    }

    fn run_erased(
        self,
        schema: &'static Schema,
        target: &mut dyn Target,
        at: &Trail<'_>,
    ) -> (Value, Vec<Problem>) {
        let mut merger = Merger::new(self.context);
        merger.variables_rank = self.variables_rank;
        merger.references = self.references;
        merger.keeps_unset = self.keeps_unset;
        merger.trace = self.trace.as_ref().map(|_| Trace::default());
        merger.problems = self.problems;
        let merged = merger.merge(schema, self.history, at);
        let mut merged = merger.resolve(merged);
        let mut problems = merger.problems;
        if let (Some(wanted), Some(trace)) = (self.trace, merger.trace) {
            *wanted = trace;
        }

        let mut refused = invalid_keys(&problems);
        refused.extend(merger.references.into_iter().flat_map(|it| it.unresolved));
        if let Err(error) = decode(target, &mut merged, at, self.context) {
            // A value that was refused is not also missing.
            let is_echo = |problem: &Problem| {
                problem.kind() == ProblemKind::Missing
                    && (refused.len() > MOST_INVALID
                        || refused.iter().any(|it| it.overlaps(problem.path())))
            };
            problems.extend(error.into_problems().into_iter().filter(|it| !is_echo(it)));
            let mut input = Input::new(&merged, *at, self.context);
            input.uses_placeholders = true;
            // If even that fails, the rules go unchecked until the types are right.
            let _ = target.decode(input);
        }

        if let Some(config) = target
            .subject()
            .filter(|_| problems.len() + refused.len() <= MOST_INVALID)
        {
            let inspection =
                Inspection::of(&merged, at, [refused, invalid_keys(&problems)].concat());
            inspection.run(config, at);
            if !self.rules.is_empty() || !merger.given_for_computed.is_empty() {
                let encoded = config.encode();
                self.rules
                    .iter()
                    .for_each(|rule| rule.check(&encoded, &inspection));
                for (path, given) in merger
                    .given_for_computed
                    .into_iter()
                    .filter(|(path, _)| !inspection.is_invalid(path))
                {
                    let (computed, found) = encoded.nearest(&path.0[at.depth()..]);
                    if found && !is_same(&given, computed) {
                        self.context.warn(replaced(path, &given, computed));
                    }
                }
            }
            problems.extend(inspection.into_problems());
        }
        (merged, problems)
    }
}

/// Past this many problems, sorting out which rules they touch would take quadratic time.
const MOST_INVALID: usize = 1000;

/// The values that are not what the user meant them to be.
fn invalid_keys(problems: &[Problem]) -> Vec<KeyPath> {
    let is_about_a_value = |problem: &&Problem| {
        match problem.kind() {
            ProblemKind::UnknownKey | ProblemKind::DuplicateKey => false,
            // A malformed argument or rule is about no value.
            ProblemKind::Syntax => problem.key().is_some(),
            _ => true,
        }
    };
    problems
        .iter()
        .filter(is_about_a_value)
        .map(|it| it.path().clone())
        .collect()
}

/// Decodes. A serde type finds its unknown keys only now, so a lenient load drops them and retries.
fn decode(
    target: &mut dyn Target,
    merged: &mut Value,
    at: &Trail<'_>,
    context: &Context,
) -> Result<()> {
    loop {
        let error = match target.decode(Input::new(merged, *at, context)) {
            Err(error) if context.lenient => error,
            outcome => return outcome,
        };
        let mut has_dropped = false;
        for problem in error
            .problems()
            .iter()
            .filter(|it| it.kind() == ProblemKind::UnknownKey)
        {
            if merged.take(&problem.path().0[at.depth()..]).is_some() {
                context.warn(problem.clone());
                has_dropped = true;
            }
        }
        if !has_dropped {
            return Err(error);
        }
    }
}

fn is_same(given: &Value, computed: &Value) -> bool {
    given == computed
        || given.view() == computed.view()
        || given
            .view()
            .compare_numbers(computed.view())
            .is_some_and(|it| it.is_eq())
        || given
            .spelling()
            .zip(computed.spelling())
            .is_some_and(|(saved, text)| saved == escape(text).as_deref().unwrap_or(text))
}

fn replaced(path: KeyPath, given: &Value, computed: &Value) -> Problem {
    let problem = Problem::about(
        ProblemKind::Ignored,
        path,
        "is computed, so this value is replaced",
    );
    problem
        .at(&given.origin)
        .with_help(format!("it comes to {}", computed.cited()))
}

/// Ends a load: orders its problems, keeps secrets out of them, and logs its warnings.
pub fn conclude<T>(
    schema: &'static Schema,
    context: &Context,
    outcome: Result<T>,
) -> Result<(T, Vec<Problem>)> {
    let mut warnings = context.warnings.take();
    match outcome {
        Ok(config) => {
            tidy(schema, context, &mut Vec::new(), &mut warnings);
            Ok((config, warnings))
        }
        Err(error) => {
            let mut problems = error.into_problems();
            tidy(schema, context, &mut problems, &mut warnings);
            Err(Error::new(problems))
        }
    }
}

fn tidy(
    schema: &'static Schema,
    context: &Context,
    problems: &mut Vec<Problem>,
    warnings: &mut Vec<Problem>,
) {
    if problems.is_empty() && warnings.is_empty() {
        return;
    }
    let secret_keys = schema.secret_keys();
    for origin in problems.iter().chain(&*warnings).flat_map(Problem::origins) {
        if let Some((document, _)) = origin.span() {
            document.conceal_after(&secret_keys);
        }
    }
    for list in [problems, &mut *warnings] {
        error::sort(list);
        list.dedup_by(|a, b| a.repeats(b));
    }
    if !context.is_sweep {
        *warnings = warnings.drain(..).map(Problem::logged).collect();
    }
}
