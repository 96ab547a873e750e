//! Python's values, and what the language does with them.
//!
//! Lists and dicts live in the heap, and objects refer to them by index. So they are
//! shared as in Python, and one that contains itself is freed with the rest.

mod arithmetic;
mod closure;
mod compare;
mod copy;
mod dict;
mod iterate;
mod object;
mod operate;
mod subscript;

use std::collections::HashSet;
use std::rc::Rc;

use hyperconf_core::merge::Environment;

pub(super) use self::arithmetic::{Number, to_integer};
pub(super) use self::closure::{Arguments, CallClosure, Closure, Scopes};
pub(super) use self::compare::self_keyed;
pub(super) use self::dict::{Dict, Entry, Hashed};
pub(super) use self::iterate::Cursor;
pub(super) use self::object::{Data, Imported, Object, Part, Range, Site};
pub(super) use self::subscript::{Slice, Subscript};
use super::budget::{Budget, Outcome};
use super::syntax::tree::Collection;

pub(super) struct Heap {
    pub budget: Budget,
    /// The current expression, which is the location of new objects and problems.
    pub here: Site,
    /// Lists and tuples.
    pub lists: Vec<Vec<Object>>,
    /// Dicts, and sets as their keys.
    pub dicts: Vec<Dict>,
    cursors: Vec<Cursor>,
    pub closures: Vec<Rc<Closure>>,
    pub call_closure: CallClosure,
    /// What `os.getenv` reads, unless that is switched off.
    pub environment: Option<Environment>,
    /// How many expressions and blocks are being evaluated, each inside the last.
    pub depth: usize,
    /// Each variable that a function has read, with the dict of globals that it is in.
    pub read_in_calls: HashSet<(usize, Rc<str>)>,
    /// Both places of each key that a dict has twice.
    pub repeated_keys: Vec<[Site; 2]>,
}

impl Heap {
    pub fn new(budget: Budget, call_closure: CallClosure) -> Self {
        Self {
            budget,
            here: Site::default(),
            lists: Vec::new(),
            dicts: Vec::new(),
            cursors: Vec::new(),
            closures: Vec::new(),
            call_closure,
            environment: None,
            depth: 0,
            read_in_calls: HashSet::new(),
            repeated_keys: Vec::new(),
        }
    }

    pub fn object(&self, data: Data) -> Object {
        data.at(self.here)
    }

    pub fn text(&mut self, text: &str) -> Outcome<Data> {
        self.budget
            .reserve::<u8>(text.len() + size_of::<Object>())?;
        Ok(Data::Text(Rc::from(text)))
    }

    pub fn store(&mut self, items: Vec<Object>) -> Outcome<usize> {
        self.budget.reserve::<Object>(items.len() + 1)?;
        self.lists.push(items);
        Ok(self.lists.len() - 1)
    }

    pub fn collection(&mut self, collection: Collection, items: Vec<Object>) -> Outcome<Data> {
        match collection {
            Collection::List => self.store(items).map(Data::List),
            Collection::Tuple => self.store(items).map(Data::Tuple),
            Collection::Set => self.set(items),
        }
    }

    pub fn tuple(&mut self, items: impl IntoIterator<Item = Data>) -> Outcome<Data> {
        self.store(items.into_iter().map(|data| self.object(data)).collect())
            .map(Data::Tuple)
    }

    /// Replaces a range of a list's items.
    pub fn splice(
        &mut self,
        list: usize,
        range: std::ops::Range<usize>,
        items: Vec<Object>,
    ) -> Outcome<()> {
        self.budget.reserve::<Object>(items.len())?;
        self.budget
            .step((self.lists[list].len() - range.start) / 8)?;
        self.lists[list].splice(range, items);
        Ok(())
    }

    pub fn extend(&mut self, list: usize, items: Vec<Object>) -> Outcome<()> {
        let end = self.lists[list].len();
        self.splice(list, end..end, items)
    }
}
