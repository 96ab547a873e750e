//! Finding the helpers: variables that others are computed from, which need not be settings.

use std::collections::HashSet;
use std::rc::Rc;

use super::BASE;
use crate::syntax::tree::{Action, Expression, Form, Suffix};

#[derive(Default)]
pub(crate) struct Usage {
    /// The variables that another was computed from, or that a loop went through.
    pub helpers: HashSet<Rc<str>>,
    /// The helpers among the variables of the bases.
    pub inherited_helpers: HashSet<Rc<str>>,
    /// The variables that were set to a part of another, and can change it.
    aliases: HashSet<Rc<str>>,
    /// The variables that the current statement changes. Reading one does not make it a helper.
    subjects: Vec<Rc<str>>,
    is_computing: bool,
}

impl Usage {
    pub(super) fn begin(&mut self, action: &Action) {
        self.subjects.clear();
        self.is_computing = true;
        match action {
            Action::Assign(targets, value) => {
                targets.iter().for_each(|target| self.changes(target));
                if let (Form::Name(name), Some(_)) =
                    (&targets[0].form, root(value).filter(|_| !is_call(value)))
                {
                    self.aliases.insert(Rc::clone(name));
                }
            }
            Action::Augment(target, ..) | Action::Delete(target) => self.changes(target),
            Action::Evaluate(call)
                if is_call(call) && root(call).is_some_and(|it| &**it != "print") =>
            {
                self.changes(call)
            }
            Action::If(..) | Action::For(..) => {}
            _ => self.is_computing = false,
        }
    }

    fn changes(&mut self, target: &Expression) {
        // Every read searches the subjects, so only a few are kept.
        let Some(name) = root(target).filter(|_| self.subjects.len() < 8) else {
            return;
        };
        if matches!(target.form, Form::Access(..)) && self.aliases.contains(name) {
            self.helpers.insert(Rc::clone(name));
        }
        self.subjects.push(Rc::clone(name));
    }

    pub(super) fn read(&mut self, name: &Rc<str>, is_inherited: bool) {
        if self.is_computing && !self.subjects.contains(name) {
            match is_inherited {
                true => self.inherited_helpers.insert(Rc::clone(name)),
                false => self.helpers.insert(Rc::clone(name)),
            };
        }
    }
}

fn is_call(expression: &Expression) -> bool {
    matches!(&expression.form, Form::Access(_, suffixes) if matches!(suffixes.last(), Some((Suffix::Call(_), _))))
}

/// The `a` of `a`, `a.b[0]` and `_base_.a.b`.
fn root(expression: &Expression) -> Option<&Rc<str>> {
    match &expression.form {
        Form::Name(name) => Some(name),
        Form::Access(first, suffixes) => match (root(first)?, &suffixes.first()?.0) {
            (name, Suffix::Attribute(key)) if &**name == BASE => Some(&key.text),
            (
                name,
                Suffix::Index(Expression {
                    form: Form::Text(key),
                    ..
                }),
            ) if &**name == BASE => Some(key),
            (name, _) => Some(name),
        },
        _ => None,
    }
}
