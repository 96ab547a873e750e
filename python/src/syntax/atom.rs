//! Literals, brackets, and what follows them: attributes, subscripts and calls.

use hyperconf_core::ProblemExt;

use super::expression::Level;
use super::parser::Parser;
use super::token::{END, Kind, Token};
use super::tree::{Argument, Collection, Comprehension, Expression, Form, Loop, Piece, Suffix};
use crate::budget::{Outcome, unsupported};

/// How many `for` clauses a comprehension may have.
const MOST_LOOPS: usize = 8;

impl Parser<'_> {
    pub fn access(&mut self) -> Outcome<Expression> {
        let start = self.here();
        let form = self.atom()?;
        let (first, mut suffixes) = (self.finish(form, start), Vec::new());
        while let Some(suffix) = self.suffix()? {
            // Most have a single suffix, as `dict(...)` does, so room for more would be wasted.
            suffixes.reserve_exact(usize::from(suffixes.is_empty()));
            suffixes.push((suffix, self.since(start)));
        }
        Ok(if suffixes.is_empty() {
            first
        } else {
            self.finish(Form::Access(first.into(), suffixes), start)
        })
    }

    fn suffix(&mut self) -> Outcome<Option<Suffix>> {
        let parse = match self.symbol() {
            "." => |parser: &mut Self| parser.name().map(Suffix::Attribute),
            "(" => Self::arguments,
            "[" => Self::subscript,
            _ => return Ok(None),
        };
        self.next();
        parse(self).map(Some)
    }

    fn atom(&mut self) -> Outcome<Form> {
        match self.symbol() {
            "(" => self.brackets(Collection::Tuple, ")"),
            "[" => self.brackets(Collection::List, "]"),
            "{" => self.brackets(Collection::Set, "}"),
            "" | "None" | "True" | "False" => self.literal(),
            _ => Err(self.expected("a value")),
        }
    }

    pub fn literal(&mut self) -> Outcome<Form> {
        let is_string =
            |parser: &Self| matches!(parser.peek(0), Some(Kind::Text(_) | Kind::Format(_)));
        let mut pieces = Vec::new();
        loop {
            match self.next() {
                Some(Kind::Text(text)) if pieces.is_empty() && !is_string(self) => {
                    return Ok(Form::Text(text));
                }
                Some(Kind::Text(text)) => pieces.push(Piece::Text(text.to_string())),
                Some(Kind::Format(more)) => pieces.extend(self.pieces(more)?),
                Some(Kind::Name(name)) => return Ok(Form::Name(name)),
                Some(Kind::Int(number)) => return Ok(Form::Int(number)),
                Some(Kind::Float(number)) => return Ok(Form::Float(number)),
                Some(Kind::Inherited(path)) => return Ok(Form::Inherited(path)),
                Some(Kind::Symbol("None")) | None => return Ok(Form::None),
                Some(Kind::Symbol(word)) => return Ok(Form::Bool(word == "True")),
            }
            if !is_string(self) {
                return Ok(Form::Format(pieces));
            }
        }
    }

    fn pieces(&mut self, pieces: Vec<Piece<Vec<Token>>>) -> Outcome<Vec<Piece<Expression>>> {
        let parse = |piece| match piece {
            Piece::Text(text) => Ok(Piece::Text(text)),
            Piece::Field {
                value,
                conversion,
                spec,
            } => {
                let mut inner = self.inner(value);
                let value = inner.several(Self::expression)?;
                match inner.symbol() {
                    END => Ok(Piece::Field {
                        value,
                        conversion,
                        spec: self.pieces(spec)?,
                    }),
                    _ => Err(inner.expected("`}`")),
                }
            }
        };
        pieces.into_iter().map(parse).collect()
    }

    fn brackets(&mut self, collection: Collection, close: &str) -> Outcome<Form> {
        let is_argument = self.argument_start == Some(self.here().start);
        self.next();
        if collection == Collection::Set && matches!(self.symbol(), "}" | "**") {
            return self.dict(None);
        } else if self.eat(close) {
            return Ok(Form::Collection(collection, Vec::new()));
        }
        let first = self.starred(Self::expression)?;
        match (collection, self.symbol()) {
            (Collection::Set, ":") => self.dict(Some(first)),
            (Collection::Tuple, "for") => {
                let (keyword, generator) =
                    (self.here(), self.comprehension(collection, first, None)?);
                self.expect(close)?;
                match is_argument && matches!(self.symbol(), "," | ")") {
                    true => Ok(generator),
                    false => Err(unsupported("a generator outside a call", "use `[...]`")
                        .at(&self.origin(keyword))),
                }
            }
            (_, "for") => self
                .comprehension(collection, first, None)
                .and_then(|form| self.expect(close).map(|()| form)),
            (Collection::Tuple, ")") => self
                .expect(close)
                .and(self.unstarred(first))
                .map(|inner| inner.form),
            _ => {
                let mut items = vec![first];
                while self.continues(close)? {
                    items.push(self.starred(Self::expression)?);
                }
                Ok(Form::Collection(collection, items))
            }
        }
    }

    /// Reads what follows an item, and says whether another comes.
    fn continues(&mut self, close: &str) -> Outcome<bool> {
        match (self.eat(","), self.eat(close)) {
            (false, false) => Err(self.expected(&format!("`,` or `{close}`"))),
            (_, has_closed) => Ok(!has_closed),
        }
    }

    fn dict(&mut self, mut first_key: Option<Expression>) -> Outcome<Form> {
        let mut entries = Vec::new();
        let mut has_more = !self.eat("}");
        while has_more {
            if first_key.is_none() && self.eat("**") {
                entries.push((None, self.operand()?));
            } else {
                let key = match first_key.take() {
                    Some(key) => self.unstarred(key)?,
                    None => self.expression()?,
                };
                self.expect(":")?;
                let value = self.expression()?;
                if entries.is_empty() && self.symbol() == "for" {
                    return self
                        .comprehension(Collection::Set, key, Some(value))
                        .and_then(|form| self.expect("}").map(|()| form));
                }
                entries.push((Some(key), value));
            }
            has_more = self.continues("}")?;
        }
        Ok(Form::Dict(entries))
    }

    fn comprehension(
        &mut self,
        collection: Collection,
        item: Expression,
        value: Option<Expression>,
    ) -> Outcome<Form> {
        let (item, mut loops) = (self.unstarred(item)?, Vec::new());
        while loops.len() < MOST_LOOPS && self.eat("for") {
            let mut each = Loop {
                target: self.loop_target()?,
                items: self.operators(Level::Or)?,
                conditions: Vec::new(),
            };
            while self.eat("if") {
                each.conditions.push(self.operators(Level::Or)?);
            }
            loops.push(each);
        }
        let comprehension = Comprehension {
            collection,
            item,
            value,
            loops,
        };
        Ok(Form::Comprehension(comprehension.into()))
    }

    fn subscript(&mut self) -> Outcome<Suffix> {
        let bound = |parser: &mut Self| match parser.starts_expression() {
            true => parser.expression().map(Some),
            false => Ok(None),
        };
        let first = match self.symbol() {
            ":" => None,
            _ => Some(self.several(Self::expression)?),
        };
        let suffix = match (first, self.eat(":")) {
            (Some(index), false) => Suffix::Index(index),
            (start, _) => {
                let stop = bound(self)?;
                let step = if self.eat(":") { bound(self)? } else { None };
                Suffix::Slice([start, stop, step].into())
            }
        };
        self.expect("]").map(|()| suffix)
    }

    fn arguments(&mut self) -> Outcome<Suffix> {
        let mut arguments = Vec::new();
        let mut has_more = !self.eat(")");
        while has_more {
            let argument = self.argument()?;
            if let (Argument::Positional(value), Some(Argument::Named(..) | Argument::Spread(_))) =
                (&argument, arguments.last())
            {
                return Err(self.invalid(
                    "an argument with no name cannot follow one with a name",
                    value.span,
                ));
            }
            arguments.push(argument);
            has_more = self.continues(")")?;
        }
        Ok(Suffix::Call(arguments))
    }

    fn argument(&mut self) -> Outcome<Argument> {
        if self.eat("**") {
            return self.expression().map(Argument::Spread);
        } else if self.symbol_after(1) == "=" {
            let name = self.name()?;
            self.next();
            return Ok(Argument::Named(name, self.expression()?));
        }
        self.argument_start = Some(self.here().start);
        let (start, value) = (self.here(), self.starred(Self::expression)?);
        if self.symbol() != "for" {
            return Ok(Argument::Positional(value));
        }
        let generator = self.comprehension(Collection::Tuple, value, None)?;
        Ok(Argument::Positional(self.finish(generator, start)))
    }
}
