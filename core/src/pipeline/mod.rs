//! The one way that a config is made: merge, decode, run `computed` and `finalize`, check the rules.

mod copied_secrets;
mod from_code;
mod named;
mod partial;

use std::cmp::Ordering;

pub use from_code::{deserialize, from_assignments, replace, serialize, settled, validate};
pub use named::keys_named;

use crate::merge::{Context, DELETE, GivenForComputed, History, Merger, Trace, escape};
use crate::origin::credential;
use crate::rules::{Inspection, Subject, TextRule};
use crate::value::UNSET;
use crate::value::credentials::note_landings;
use crate::{
    Error, ErrorExt, Input, InputExt, KeyPath, OriginExt, Problem, ProblemExt, ProblemKind, Result,
    Schema, Setting, Trail, Value, ValueExt, View, error,
};

/// The layers of one load, read but not yet merged.
pub struct Pipeline<'a> {
    context: &'a Context,
    history: History,
    /// It may start with problems that were found in reading the layers.
    pub merger: Merger<'a>,
    pub rules: Vec<TextRule>,
    /// Where to record what each layer did to each key, for `explain`.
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
            merger: Merger::new(context),
            rules: Vec::new(),
            trace: None,
        }
    }

    /// Makes the config, and gives the merged tree too, which knows the origins.
    pub fn run<T: Setting>(self, at: &Trail<'_>) -> Result<(T, Value)> {
        let mut target = None::<T>;
        let (merged, problems) = self.run_erased(T::SCHEMA, &mut target, at);
        note_written(std::any::type_name::<T>(), &merged);
        match target {
            Some(config) if problems.is_empty() => Ok((config, merged)),
            _ => Err(Error::new(problems)),
        }
    }

    /// The merged tree alone, whatever problems it has.
    pub fn merge(mut self, schema: &'static Schema) -> Value {
        self.merger.try_out(schema, self.history)
    }

    fn run_erased(
        self,
        schema: &'static Schema,
        target: &mut dyn Target,
        at: &Trail<'_>,
    ) -> (Value, Vec<Problem>) {
        let (mut merger, context) = (self.merger, self.context);
        let mut trace = self.trace;
        merger.trace = trace.as_deref_mut().map(std::mem::take);
        let merged = merger.merge(schema, self.history, at);
        let mut merged = merger.resolve(schema, merged);
        if merger.is_partial {
            partial::leave_as_written(&mut merged, context);
        }
        merger.refuse_unmarked_files();
        if credential::are_any() {
            note_landings(&merged, &merged, at);
        }
        if let (Some(wanted), Some(filled)) = (trace.as_deref_mut(), merger.trace) {
            *wanted = filled;
        }
        let mut problems = merger.problems;
        let has_references = merger.references.is_some();
        let mut invalid = merger.references.map_or(Vec::new(), |it| it.unresolved);
        add_invalid_keys(&problems, &mut invalid);

        if let Err(error) = decode(target, &mut merged, at, context) {
            // A value that the merge refused is not also missing.
            let was_refused = |it: &Problem| {
                invalid.len() > MOST_INVALID || invalid.iter().any(|key| key.overlaps(it.path()))
            };
            let mut more = error.into_problems();
            more.retain(|it| it.kind() != ProblemKind::Missing || !was_refused(it));
            add_invalid_keys(&more, &mut invalid);
            problems.append(&mut more);
            let mut input = Input::new(&merged, *at, context);
            input.uses_placeholders = true;
            // If even this fails, the rules go unchecked until the types are right.
            let _ = target.decode(input);
        }

        if let Some(config) = target.subject().filter(|_| invalid.len() <= MOST_INVALID) {
            let inspection = Inspection::of(&merged, at, invalid);
            let before = trace.is_some().then(|| config.encode());
            inspection.run(config, at);
            if let (Some(trace), Some(before)) = (trace, before) {
                trace.add_finalized(&before, &config.encode());
            }
            if !self.rules.is_empty() || !merger.given_for_computed.is_empty() {
                let encoded = config.encode();
                self.rules
                    .iter()
                    .for_each(|it| it.check(&encoded, &inspection));
                for given in merger.given_for_computed {
                    let (computed, found) = encoded.nearest(&given.key.0[at.depth()..]);
                    if !found
                        || inspection.is_invalid(&given.key)
                        || is_same(&given.value, computed)
                    {
                        continue;
                    } else if given.may_be_outdated {
                        context.warn(replaced(given, computed));
                    } else {
                        problems.push(replaced(given, computed));
                    }
                }
            }
            problems.append(&mut inspection.into_problems());
            if credential::are_any() {
                note_landings(&config.encode(), &merged, at);
            }
            if has_references && schema.has_serde_field() {
                copied_secrets::refuse(&config.encode(), &context.links.borrow(), &mut problems);
            }
        }
        (merged, problems)
    }
}

fn note_written(name: &str, merged: &Value) {
    named::note(name, &|keys| {
        merged.walk(&Trail::ROOT, &mut |part, at| {
            if part.origin.is_written() && !part.is_map() {
                keys.push(at.path());
            }
        });
    });
}

/// With more invalid values than this, no rule is checked: finding those that can be would take quadratic time.
const MOST_INVALID: usize = 1000;

/// Adds the keys whose values are wrong or missing because of `problems`.
fn add_invalid_keys(problems: &[Problem], keys: &mut Vec<KeyPath>) {
    for problem in problems {
        match problem.kind() {
            ProblemKind::UnknownKey | ProblemKind::DuplicateKey => {}
            // A malformed argument or rule is about no value.
            ProblemKind::Syntax if problem.key().is_none() => {}
            _ => keys.push(problem.path().clone()),
        }
    }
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
    let is_saved_as = |(saved, text)| saved == escape(text).as_deref().unwrap_or(text);
    // A reference is not resolved here, and says that the value comes from elsewhere.
    let has_no_value = |text: &str| text.contains("${") || text == UNSET;
    let are_parts_same = match (given.view(), computed.view()) {
        (View::List(given), View::List(computed)) => {
            given.len() == computed.len() && given.iter().zip(computed).all(|(a, b)| is_same(a, b))
        }
        (View::Map(given), View::Map(computed)) => given.iter().all(|(key, part)| {
            key.is(DELETE)
                || computed
                    .get(key.as_str())
                    .is_some_and(|other| is_same(part, other))
        }),
        // An `f32` has other digits than a person would write.
        (View::Float(given), View::Float(computed)) => {
            (given - computed).abs() <= computed.abs() * 1e-6
        }
        _ => false,
    };
    are_parts_same
        || given == computed
        || given.spelling().is_some_and(has_no_value)
        || given.view() == computed.view()
        || given.view().compare_numbers(computed.view()) == Some(Ordering::Equal)
        || given
            .spelling()
            .zip(computed.spelling())
            .is_some_and(is_saved_as)
}

fn replaced(given: GivenForComputed, computed: &Value) -> Problem {
    let predicate = format!("is computed, and comes to {}", computed.cited());
    Problem::about(ProblemKind::Ignored, given.key, predicate)
        .at(&given.value.origin)
        .with_help("leave it out, and set the values that it is computed from")
}

/// Ends a load. Gives its warnings too, which are logged whether or not it failed.
pub fn conclude<T>(
    schema: &'static Schema,
    context: &Context,
    outcome: Result<T>,
) -> Result<(T, Vec<Problem>)> {
    let outcome = outcome.map_err(|error| Error::new(tidy(schema, error.into_problems())));
    let warnings = take_warnings(schema, context);
    Ok((outcome?, warnings))
}

fn take_warnings(schema: &'static Schema, context: &Context) -> Vec<Problem> {
    let warnings = tidy(schema, context.warnings.take());
    if !context.is_sweep {
        error::log(&warnings);
    }
    warnings
}

/// Sorts problems, drops repeats, and hides the secrets in the lines that they quote.
fn tidy(schema: &'static Schema, mut problems: Vec<Problem>) -> Vec<Problem> {
    if !problems.is_empty() {
        let secret_keys = schema.secret_keys();
        problems
            .iter()
            .for_each(|it| it.conceal_after(&secret_keys));
        error::sort(&mut problems);
        problems.dedup_by(|a, b| a.repeats(b));
    }
    problems
}
