//! `def` and `lambda`.

use std::collections::HashSet;
use std::rc::Rc;

use super::parser::Parser;
use super::tree::{Action, Definition, Expression, Form, Parameter, Passing, Statement};
use crate::budget::Outcome;

impl Parser<'_> {
    pub fn def(&mut self) -> Outcome<Action> {
        let start = self.here();
        self.next();
        let name = self.name()?;
        self.expect("(")?;
        let parameters = self.parameters(")")?;
        // An annotation has no bearing on the value.
        if self.eat("-") {
            self.expect(">")?;
            self.expression()?;
        }
        let outer = (
            std::mem::take(&mut self.loops),
            std::mem::replace(&mut self.is_in_function, true),
        );
        let body = self.block()?;
        (self.loops, self.is_in_function) = outer;
        let target = Expression {
            form: Form::Name(Rc::clone(&name.text)),
            span: name.span,
        };
        Ok(Action::Assign(
            vec![target],
            Expression {
                form: function(name.text, parameters, body),
                span: start,
            },
        ))
    }

    pub fn lambda(&mut self) -> Outcome<Expression> {
        let start = self.here();
        self.next();
        let parameters = self.parameters(":")?;
        let value = self.expression()?;
        let body = vec![Statement {
            span: value.span,
            action: Action::Return(Some(value)),
        }];
        Ok(self.finish(function("lambda".into(), parameters, body), start))
    }

    /// Reads up to and including `end`.
    fn parameters(&mut self, end: &str) -> Outcome<Vec<Parameter>> {
        let (mut parameters, mut names) = (Vec::<Parameter>::new(), HashSet::new());
        let mut plain = Passing::Either;
        while !self.eat(end) {
            let mut passing = plain;
            if self.eat("**") {
                passing = Passing::OtherNames;
            } else if plain == Passing::Either && self.eat("*") {
                plain = Passing::ByName;
                passing = if self.eat(",") {
                    plain
                } else {
                    Passing::OtherPositions
                };
            }
            let name = self.name()?;
            if end == ")" && self.eat(":") {
                self.expression()?;
            }
            let default = (passing == plain && self.eat("="))
                .then(|| self.nested(Self::expression))
                .transpose()?;
            let is_misplaced = parameters.last().is_some_and(|last| {
                last.passing == Passing::OtherNames
                    || (passing == Passing::Either && last.default.is_some() && default.is_none())
            });
            if is_misplaced || !names.insert(Rc::clone(&name.text)) {
                return Err(self.invalid("this parameter is repeated or out of order", name.span));
            }
            parameters.push(Parameter {
                name,
                passing,
                default,
            });
            if self.symbol() != end {
                self.expect(",")?;
            }
        }
        Ok(parameters)
    }
}

fn function(name: Rc<str>, parameters: Vec<Parameter>, body: Vec<Statement>) -> Form {
    let mut locals = HashSet::from_iter(parameters.iter().map(|it| Rc::clone(&it.name.text)));
    add_assigned(&body, &mut locals);
    Form::Function(Rc::new(Definition {
        name,
        parameters,
        body,
        locals,
    }))
}

fn add_assigned(block: &[Statement], names: &mut HashSet<Rc<str>>) {
    for statement in block {
        match &statement.action {
            Action::Assign(targets, _) => targets.iter().for_each(|it| add_target(it, names)),
            Action::Augment(target, ..) | Action::Delete(target) => add_target(target, names),
            Action::Import(imports) => {
                names.extend(imports.iter().map(|it| Rc::clone(&it.variable.text)))
            }
            Action::If(branches, otherwise) => {
                branches
                    .iter()
                    .map(|it| &it.1)
                    .chain([otherwise])
                    .for_each(|it| add_assigned(it, names));
            }
            Action::For(each, body, otherwise) => {
                add_target(&each.target, names);
                [body, otherwise]
                    .into_iter()
                    .for_each(|it| add_assigned(it, names));
            }
            _ => {}
        }
    }
}

fn add_target(target: &Expression, names: &mut HashSet<Rc<str>>) {
    match &target.form {
        Form::Name(name) => names.extend([Rc::clone(name)]),
        Form::Starred(inner) => add_target(inner, names),
        Form::Collection(_, targets) => targets.iter().for_each(|it| add_target(it, names)),
        _ => {}
    }
}
