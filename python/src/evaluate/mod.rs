//! Running a file's statements.

mod expression;
mod statement;
mod usage;

use std::rc::Rc;

use indexmap::IndexMap;

pub(super) use self::usage::Usage;
use super::budget::Outcome;
use super::heap::{Data, Heap, Object, Site};
use super::syntax::tree::{Span, Statement};

/// The variable that holds what the bases set.
pub(super) const BASE: &str = "_base_";

pub(super) struct Variable {
    pub value: Object,
    /// Where it was first assigned.
    pub site: Site,
    pub is_import: bool,
}

pub(super) struct Evaluator<'a> {
    heap: &'a mut Heap,
    document: u32,
    /// The dict that `_base_` is.
    base: Option<usize>,
    pub has_touched_base: bool,
    pub globals: IndexMap<Rc<str>, Variable, foldhash::fast::RandomState>,
    /// The variables of the comprehensions under way, innermost last.
    locals: Vec<(Rc<str>, Object)>,
    pub usage: Usage,
    /// Both places of each key that a dict has twice.
    pub repeated_keys: Vec<[Site; 2]>,
}

impl<'a> Evaluator<'a> {
    pub fn new(heap: &'a mut Heap, document: u32, base: Option<usize>) -> Self {
        Self {
            heap,
            document,
            base,
            has_touched_base: false,
            globals: IndexMap::default(),
            locals: Vec::new(),
            usage: Usage::default(),
            repeated_keys: Vec::new(),
        }
    }

    /// If it fails, the heap's `here` says where.
    pub fn run(&mut self, statements: &[Statement]) -> Outcome<()> {
        self.block(statements).map(drop)
    }

    fn site(&self, span: Span) -> Site {
        Site {
            document: self.document,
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
