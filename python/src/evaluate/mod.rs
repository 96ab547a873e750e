//! Running a file's statements.

mod expression;
mod function;
mod statement;
mod usage;
mod variable;

use std::collections::HashSet;
use std::rc::Rc;

pub(super) use self::function::call;
pub(super) use self::usage::Usage;
use super::budget::Outcome;
use super::heap::{Data, Entry, Heap, Object, Scopes, Site};
use super::syntax::tree::{Span, Statement};

/// The variable that holds what the bases set.
pub(super) const BASE: &str = "_base_";

/// Runs the top of one file, or one call.
pub(super) struct Evaluator<'a> {
    heap: &'a mut Heap,
    pub scopes: Scopes,
    is_call: bool,
    pub has_touched_base: bool,
    /// The global variables that hold imports, and so are no settings.
    pub imports: HashSet<Rc<str>>,
    pub usage: Usage,
}

impl<'a> Evaluator<'a> {
    /// For the top of a file.
    pub fn new(heap: &'a mut Heap, document: u32, base: Option<usize>) -> Outcome<Self> {
        let scopes = Scopes {
            document,
            base,
            globals: heap.new_dict(0)?,
            locals: Vec::new(),
        };
        Ok(Self::within(heap, scopes))
    }

    fn within(heap: &'a mut Heap, scopes: Scopes) -> Self {
        Self {
            heap,
            is_call: !scopes.locals.is_empty(),
            scopes,
            has_touched_base: false,
            imports: HashSet::new(),
            usage: Usage::default(),
        }
    }

    /// Sets global variables, of which those named in `imports` are no settings.
    pub fn start_with(&mut self, variables: Vec<Entry>, imports: HashSet<Rc<str>>) -> Outcome<()> {
        self.imports = imports;
        self.heap.update(self.scopes.globals, variables, 0)
    }

    /// If it fails, the heap's `here` says where.
    pub fn run(&mut self, statements: &[Statement]) -> Outcome<()> {
        self.block(statements).map(drop)
    }

    fn site(&self, span: Span) -> Site {
        Site {
            document: self.scopes.document,
            span,
        }
    }

    /// The heap, with `span` as the location of new objects and problems.
    fn at(&mut self, span: Span) -> &mut Heap {
        self.heap.here = self.site(span);
        self.heap
    }

    fn object(&self, data: Data, span: Span) -> Object {
        data.at(self.site(span))
    }
}
