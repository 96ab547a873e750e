//! Where variables live, and the functions that keep hold of them.

use std::rc::Rc;

use super::{Entry, Heap, Object};
use crate::budget::Outcome;
use crate::syntax::tree::Definition;

/// The variables that some code can see. Each scope is a dict, as in Python.
#[derive(Clone)]
pub(crate) struct Scopes {
    pub document: u32,
    /// The dict that `_base_` is.
    pub base: Option<usize>,
    pub globals: usize,
    /// Those of the calls and comprehensions around the code, innermost last. A call's has its function.
    pub locals: Vec<(usize, Option<Rc<Definition>>)>,
}

pub(crate) struct Closure {
    pub definition: Rc<Definition>,
    /// One for each parameter.
    pub defaults: Vec<Option<Object>>,
    pub scopes: Scopes,
}

#[derive(Default)]
pub(crate) struct Arguments {
    pub positional: Vec<Object>,
    pub named: Vec<Entry>,
}

/// Runs a closure. `sorted` must be able to, and the evaluator that can is above it.
pub(crate) type CallClosure = fn(&mut Heap, &Closure, Arguments) -> Outcome<Object>;
