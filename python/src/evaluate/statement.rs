//! Statements, and the targets that they assign to.

use hyperconf_core::ProblemExt;

use super::Evaluator;
use super::variable::Binding;
use crate::budget::{Outcome, raise};
use crate::heap::{Data, Object, Subscript};
use crate::syntax::tree::{Action, Expression, Form, Loop, Span, Statement, Suffix};

pub(super) enum Flow {
    Next,
    Break,
    Continue,
    Return(Box<Object>),
}

impl Evaluator<'_> {
    pub(super) fn block(&mut self, statements: &[Statement]) -> Outcome<Flow> {
        self.heap.depth += 1;
        let flow = self.statements(statements);
        self.heap.depth -= 1;
        flow
    }

    fn statements(&mut self, statements: &[Statement]) -> Outcome<Flow> {
        for statement in statements {
            self.at(statement.span).budget.step(1)?;
            self.usage.begin(&statement.action);
            let flow = match &statement.action {
                Action::Break => Flow::Break,
                Action::Continue => Flow::Continue,
                Action::Return(Some(value)) => Flow::Return(self.evaluate(value)?.into()),
                Action::Return(None) => Flow::Return(self.heap.object(Data::None).into()),
                Action::If(branches, otherwise) => self.branch(branches, otherwise)?,
                Action::For(each, body, otherwise) => self.repeat(each, body, otherwise)?,
                action => self.simple(action, statement.span).map(|()| Flow::Next)?,
            };
            if !matches!(flow, Flow::Next) {
                return Ok(flow);
            }
        }
        Ok(Flow::Next)
    }

    fn branch(
        &mut self,
        branches: &[(Expression, Vec<Statement>)],
        otherwise: &[Statement],
    ) -> Outcome<Flow> {
        for (condition, body) in branches {
            if self.holds(condition)? {
                return self.block(body);
            }
        }
        self.block(otherwise)
    }

    fn repeat(
        &mut self,
        each: &Loop,
        body: &[Statement],
        otherwise: &[Statement],
    ) -> Outcome<Flow> {
        let cursor = self.cursor(&each.items)?;
        while let Some(item) = self.at(each.items.span).next(cursor)? {
            self.assign(&each.target, item, Binding::Loop)?;
            match self.block(body)? {
                Flow::Break => return Ok(Flow::Next),
                flow @ Flow::Return(_) => return Ok(flow),
                Flow::Next | Flow::Continue => {}
            }
        }
        self.block(otherwise)
    }

    fn simple(&mut self, action: &Action, span: Span) -> Outcome<()> {
        match action {
            Action::Evaluate(expression) => self.evaluate(expression).map(drop),
            Action::Assign(targets, value) => {
                let value = self.evaluate(value)?;
                for target in targets {
                    self.assign(target, value.clone(), Binding::Assignment)?;
                }
                Ok(())
            }
            Action::Augment(target, operator, value) => self.augment(target, operator, value, span),
            Action::Delete(target) => self.delete(target),
            Action::Assert(condition, _) if self.holds(condition)? => Ok(()),
            Action::Assert(condition, message) => {
                let message = message
                    .as_ref()
                    .map(|it| self.evaluate(it).and_then(|it| self.heap.str(&it.data)))
                    .transpose()?;
                self.at(condition.span);
                Err(raise("this assertion fails").maybe_help(message))
            }
            Action::Raise => Err(raise("the file raises an exception")),
            Action::Import(imports) => imports.iter().try_for_each(|import| {
                let (name, span) = (&import.variable.text, import.variable.span);
                let data = self.at(span).import(
                    import.path.clone(),
                    import.shown.to_string(),
                    name.to_string(),
                )?;
                self.bind(name, span, self.object(data, span), Binding::Import)
            }),
            _ => Ok(()),
        }
    }

    fn augment(
        &mut self,
        target: &Expression,
        operator: &str,
        value: &Expression,
        span: Span,
    ) -> Outcome<()> {
        let place = match &target.form {
            Form::Access(first, suffixes) => Some(self.place(first, suffixes)?),
            _ => None,
        };
        let old = match &place {
            Some((owner, subscript)) => self.at(target.span).get(owner, subscript)?,
            None => self.evaluate(target)?,
        };
        let value = self.evaluate(value)?;
        let new = match (&old.data, operator) {
            (Data::Text(template), "%") => self.at(span).percent(template, &value.data)?,
            _ => self.at(span).in_place(&old.data, operator, &value.data)?,
        };
        let new = self.object(new, span);
        match place {
            Some((owner, subscript)) => self.at(target.span).put(&owner, &subscript, Some(new)),
            None => self.assign(target, new, Binding::Assignment),
        }
    }

    /// Splits a target such as `a.b[0]` into the container and the last subscript.
    fn place(
        &mut self,
        first: &Expression,
        suffixes: &[(Suffix, Span)],
    ) -> Outcome<(Data, Subscript)> {
        let (before, last) = suffixes.split_at(suffixes.len() - 1);
        let owner = self.access(first, before)?.data;
        Ok((owner, self.subscript(&last[0].0)?))
    }

    pub(super) fn assign(
        &mut self,
        target: &Expression,
        value: Object,
        binding: Binding,
    ) -> Outcome<()> {
        match &target.form {
            Form::Name(name) => self.bind(name, target.span, value, binding),
            Form::Starred(inner) => self.assign(inner, value, binding),
            Form::Access(first, suffixes) => {
                let (owner, subscript) = self.place(first, suffixes)?;
                self.at(target.span).put(&owner, &subscript, Some(value))
            }
            Form::Collection(_, targets) => {
                let items = self.unpack(targets, &value.data, target.span)?;
                targets
                    .iter()
                    .zip(items)
                    .try_for_each(|(target, item)| self.assign(target, item, binding))
            }
            _ => Ok(()),
        }
    }

    /// One item for each target, where a starred one gets a list of those left over.
    fn unpack(&mut self, targets: &[Expression], value: &Data, span: Span) -> Outcome<Vec<Object>> {
        let mut items = self.at(span).items(value)?;
        let (wanted, found) = (targets.len(), items.len());
        match targets
            .iter()
            .position(|it| matches!(it.form, Form::Starred(_)))
        {
            Some(star) if found + 1 >= wanted => {
                let rest = self
                    .heap
                    .store(items.drain(star..star + found + 1 - wanted).collect())?;
                items.insert(star, self.object(Data::List(rest), span));
                Ok(items)
            }
            None if found == wanted => Ok(items),
            _ => Err(raise(format!(
                "cannot unpack {found} values into {wanted} targets"
            ))),
        }
    }

    fn delete(&mut self, target: &Expression) -> Outcome<()> {
        match &target.form {
            Form::Access(first, suffixes) => {
                let (owner, subscript) = self.place(first, suffixes)?;
                self.at(target.span).put(&owner, &subscript, None)
            }
            Form::Collection(_, targets) => {
                targets.iter().try_for_each(|target| self.delete(target))
            }
            Form::Name(name) => {
                self.at(target.span);
                self.unbind(name)
            }
            _ => Err(raise("this cannot be deleted")),
        }
    }
}
