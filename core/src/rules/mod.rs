//! What runs on a typed config after every change: `computed`, `finalize` and the rules.

mod arithmetic;
mod guard;
mod range;
mod text;
mod walk;

use std::cell::{Cell, RefCell};

pub use guard::{Guard, Lookup};
pub use range::Bounded;
pub use text::TextRule;
pub use walk::Walk;

use crate::{KeyPath, Origin, OriginExt, Problem, ProblemExt, ProblemKind, Trail, Value, ValueExt};

/// A config with its type erased, so that the code here is compiled only once.
pub trait Subject {
    fn settle(&mut self, walk: Walk<'_>);
    fn check(&self, walk: Walk<'_>);
    fn encode(&self) -> Value;
}

/// Gives the value of the operand at an index as text for a message, if there is one to show.
type Cite<'a> = &'a dyn Fn(usize) -> Option<String>;

/// One run of the rules over one config.
#[derive(Default)]
pub struct Inspection<'a> {
    /// The tree that the config was decoded from, which knows the origins.
    sources: Option<&'a Value>,
    /// How deep in the whole config that tree stands.
    depth: usize,
    /// The values that could not be decoded or computed, and hold placeholders. No rule or
    /// function of the user's runs if it could read one.
    invalid: RefCell<Vec<KeyPath>>,
    problems: RefCell<Vec<Problem>>,
    skips_finalize: Cell<bool>,
    /// The most `finalize` functions met on one path from the root.
    finalizers: Cell<usize>,
}

impl<'a> Inspection<'a> {
    pub fn of(sources: &'a Value, at: &Trail<'_>, invalid: Vec<KeyPath>) -> Self {
        Self {
            sources: Some(sources),
            depth: at.depth(),
            invalid: invalid.into(),
            ..Self::default()
        }
    }

    /// Runs `computed` and `finalize` often enough that each sees the results of the others.
    ///
    /// A pass goes from the leaves up. A `finalize` may also change the sections below it, so
    /// there is one pass for each level of nested `finalize` functions, and a last one for `computed`.
    pub fn settle(&self, subject: &mut dyn Subject, at: &Trail<'_>) {
        let invalid = self.invalid.borrow().len();
        subject.settle(Walk::new(self, at));
        for remaining in (0..self.finalizers.get()).rev() {
            self.invalid.borrow_mut().truncate(invalid);
            self.problems.borrow_mut().clear();
            self.skips_finalize.set(remaining == 0);
            subject.settle(Walk::new(self, at));
        }
    }

    pub fn check(&self, subject: &dyn Subject, at: &Trail<'_>) {
        subject.check(Walk::new(self, at));
    }

    /// Settles and checks.
    pub fn run(&self, subject: &mut dyn Subject, at: &Trail<'_>) {
        self.settle(subject, at);
        self.check(subject, at);
    }

    pub fn into_problems(self) -> Vec<Problem> {
        self.problems.into_inner()
    }

    pub fn is_invalid(&self, path: &KeyPath) -> bool {
        self.invalid.borrow().iter().any(|it| it.overlaps(path))
    }

    fn has_invalid(&self) -> bool {
        !self.invalid.borrow().is_empty()
    }

    fn origin(&self, path: &KeyPath) -> Option<&Origin> {
        let below = path.0.get(self.depth..)?;
        Some(&self.sources?.nearest(below).0.origin)
    }

    /// Reports `problem` with a note on the value and origin of each operand. It points at the
    /// first operand that the user set.
    fn report_about(&self, mut problem: Problem, operands: &[KeyPath], cite: Cite<'_>) {
        for (index, path) in operands.iter().enumerate() {
            let origin = self.origin(path);
            let is_better = |new: &&Origin| {
                problem
                    .origin()
                    .is_none_or(|old| !old.is_written() && new.is_written())
            };
            if let Some(origin) = origin.filter(is_better) {
                problem = problem.at(origin);
            }
            if let Some(value) = cite(index) {
                let note = format!("{} is {value}", path.subject());
                problem = match origin {
                    Some(origin) => problem.note_at(note, origin),
                    None => problem.note(note),
                };
            }
            if problem.key().is_none() {
                problem = problem.for_key(path.clone());
            }
        }
        self.report(problem);
    }

    fn report(&self, problem: Problem) {
        crate::error::keep(&mut self.problems.borrow_mut(), problem);
    }
}

/// Why an expression has no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    Overflow,
    DivisionByZero,
    NotANumber,
    NoSuchItem,
}

impl Fault {
    fn predicate(self) -> &'static str {
        match self {
            Self::Overflow => "overflows",
            Self::DivisionByZero => "divides by zero",
            Self::NotANumber => "compares NaN",
            Self::NoSuchItem => "reads an item that is not there",
        }
    }
}

/// The headline for a rule that is false, or that has no value.
fn broken(text: &str, why: Option<&str>, fault: Option<Fault>) -> Problem {
    let why = why.map_or(String::new(), |why| format!(": {why}"));
    let problem = Problem::new(
        ProblemKind::BrokenRule,
        format!("broken rule `{text}`{why}"),
    );
    match fault {
        Some(fault) => problem.note(format!("the rule {}", fault.predicate())),
        None => problem,
    }
}
