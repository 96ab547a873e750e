//! Reading, setting and deleting variables.

use std::rc::Rc;

use hyperconf_core::{Problem, ProblemExt, suggest};

use super::{BASE, Evaluator};
use crate::budget::{Outcome, WRITE_IT_OUT, no_open, raise, unsupported};
use crate::builtins;
use crate::heap::{Data, Object};
use crate::syntax::tree::Span;

/// What sets a variable.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Binding {
    Assignment,
    Import,
    Loop,
}

impl Evaluator<'_> {
    pub(super) fn variable(&mut self, name: &Rc<str>) -> Outcome<Object> {
        let key = Data::Text(Rc::clone(name));
        self.heap.budget.step(self.scopes.locals.len())?;
        for (dict, function) in self.scopes.locals.iter().rev() {
            if let Some(value) = self.heap.lookup(*dict, &key)? {
                return Ok(value);
            } else if function.as_ref().is_some_and(|it| it.locals.contains(name)) {
                return Err(raise(format!(
                    "the function's own `{name}` has no value yet"
                )));
            }
        }
        if let Some(value) = self.heap.lookup(self.scopes.globals, &key)? {
            match self.is_call {
                true => self
                    .heap
                    .read_in_calls
                    .extend([(self.scopes.globals, Rc::clone(name))]),
                false => self.usage.read(name, false),
            }
            return Ok(value);
        }
        if &**name == "__name__" {
            // As under mmengine, so that `if __name__ == "__main__":` is passed over.
            return Ok(self.heap.object("builtins".into()));
        }
        let base = self.scopes.base.filter(|_| &**name == BASE);
        self.has_touched_base |= base.is_some();
        let own = ["globals", "locals"]
            .into_iter()
            .find(|it| *it == &**name)
            .map(Data::Function);
        match base
            .map(Data::Dict)
            .or(own)
            .or_else(|| builtins::function(name))
        {
            Some(data) => Ok(self.heap.object(data)),
            None => Err(self.undefined(name)),
        }
    }

    #[cold]
    fn undefined(&mut self, name: &str) -> Problem {
        if name == "open" {
            return no_open();
        }
        let is_inherited = self
            .scopes
            .base
            .is_some_and(|base| matches!(self.heap.lookup(base, &name.into()), Ok(Some(_))));
        let known = self.heap.dicts[self.scopes.globals]
            .entries
            .values()
            .filter_map(|it| it.key.data.as_text().ok());
        let known = known.take(1000).chain(["True", "False", "None"]);
        let help = match suggest::did_you_mean(name, &Vec::from_iter(known)) {
            _ if is_inherited => format!("a base sets it; write `_base_.{name}`"),
            help => help.unwrap_or(format!(
                "only some of Python's built-ins exist here; {WRITE_IT_OUT}"
            )),
        };
        raise(format!("`{name}` is not defined")).with_help(help)
    }

    /// The result of `globals()` or `locals()`.
    pub(super) fn namespace(&mut self, function: &str) -> Outcome<Object> {
        if function == "locals" && !self.scopes.locals.is_empty() {
            return Err(unsupported(
                "`locals()` in a function or a comprehension's body",
                "use `globals()`, or name the variables",
            ));
        }
        Ok(self.heap.object(Data::Dict(self.scopes.globals)))
    }

    fn innermost(&self) -> usize {
        self.scopes
            .locals
            .last()
            .map_or(self.scopes.globals, |it| it.0)
    }

    pub(super) fn bind(
        &mut self,
        name: &Rc<str>,
        span: Span,
        value: Object,
        binding: Binding,
    ) -> Outcome<()> {
        self.at(span).budget.step(1)?;
        if self.scopes.locals.is_empty() {
            if &**name == BASE && self.scopes.base.is_some() {
                return Err(unsupported(
                    "setting `_base_` here",
                    "set it once, outside any block",
                ));
            }
            self.imports.remove(name);
            match binding {
                Binding::Loop => self.usage.helpers.extend([Rc::clone(name)]),
                Binding::Import => self.imports.extend([Rc::clone(name)]),
                Binding::Assignment => {}
            }
        }
        let key = self.object(Data::Text(Rc::clone(name)), span);
        self.heap.insert(self.innermost(), key, value).map(drop)
    }

    pub(super) fn unbind(&mut self, name: &Rc<str>) -> Outcome<()> {
        let removed = self
            .heap
            .remove(self.innermost(), &Data::Text(Rc::clone(name)))?;
        let help = "for a variable of a base, write `del _base_.name`";
        removed
            .map(drop)
            .ok_or_else(|| raise("there is no such variable to delete").with_help(help))
    }
}
