//! Expressions. Each form has a function of its own, which keeps the frames of the recursion small.

use std::rc::Rc;

use super::Evaluator;
use super::variable::Binding;
use crate::budget::{Outcome, raise};
use crate::heap::{Arguments, Data, Entry, Object, Slice, Subscript};
use crate::syntax::tree::{
    Argument, Collection, Comprehension, Expression, Form, Loop, Piece, Span, Suffix,
};

/// How many repeated keys are warned of. A loop could repeat one without end.
const MOST_REPEATS: usize = 100;

impl Evaluator<'_> {
    pub fn evaluate(&mut self, expression: &Expression) -> Outcome<Object> {
        self.heap.depth += 1;
        let value = self.value_of(expression);
        self.heap.depth -= 1;
        value
    }

    fn value_of(&mut self, expression: &Expression) -> Outcome<Object> {
        let span = expression.span;
        self.at(span).budget.step(1)?;
        let data = match &expression.form {
            Form::None => Ok(Data::None),
            Form::Bool(flag) => Ok(Data::Bool(*flag)),
            Form::Int(number) => Ok(Data::Int(*number)),
            Form::Float(number) => Ok(Data::Float(*number)),
            Form::Text(text) => Ok(Data::Text(Rc::clone(text))),
            Form::Inherited(path) => self.inherited(path),
            Form::Format(pieces) => self.pieces(pieces, span).map(|text| text.as_str().into()),
            Form::Collection(collection, items) => self.collection(*collection, items, span),
            Form::Function(definition) => self.define(definition),
            Form::Dict(entries) => self.dict(entries, span),
            Form::Comprehension(comprehension) => self.comprehension(comprehension, span),
            Form::Unary(operator, operand) => self
                .evaluate(operand)
                .and_then(|it| self.at(span).unary(operator, &it.data)),
            Form::Comparison(first, rest) => self.comparison(first, rest, span).map(Data::Bool),
            // These pass a value on, with the place that it came from.
            Form::Name(name) => return self.variable(name),
            Form::Binary(first, rest) => return self.binary(first, rest, span),
            Form::Access(first, suffixes) => return self.access(first, suffixes),
            Form::Conditional(parts) => {
                return self
                    .holds(&parts[0])
                    .and_then(|holds| self.evaluate(&parts[if holds { 1 } else { 2 }]));
            }
            Form::Starred(_) => Err(raise("`*` cannot stand here")),
        };
        data.map(|data| self.object(data, span))
    }

    pub(super) fn holds(&mut self, condition: &Expression) -> Outcome<bool> {
        let value = self.evaluate(condition)?;
        self.at(condition.span).truth(&value.data)
    }

    pub(super) fn cursor(&mut self, items: &Expression) -> Outcome<usize> {
        let value = self.evaluate(items)?;
        self.at(items.span).cursor(&value.data, false)
    }

    fn inherited(&mut self, path: &Rc<str>) -> Outcome<Data> {
        self.heap.budget.scan(path)?;
        self.usage
            .read(&path.split('.').next().unwrap_or_default().into(), true);
        Ok(Data::Inherited(Rc::clone(path)))
    }

    fn pieces(&mut self, pieces: &[Piece<Expression>], span: Span) -> Outcome<String> {
        let mut out = String::new();
        for piece in pieces {
            match piece {
                Piece::Text(text) => self.at(span).append(&mut out, text)?,
                Piece::Field {
                    value,
                    conversion,
                    spec,
                } => {
                    let (data, spec) = (self.evaluate(value)?.data, self.pieces(spec, span)?);
                    let text = self.at(value.span).field(&data, *conversion, &spec)?;
                    self.heap.append(&mut out, &text)?;
                }
            }
        }
        Ok(out)
    }

    /// Adds an item, or all those of a starred one.
    fn gather(&mut self, item: &Expression, items: &mut Vec<Object>) -> Outcome<()> {
        match &item.form {
            Form::Starred(inner) => self
                .evaluate(inner)
                .and_then(|it| self.at(item.span).items(&it.data))
                .map(|more| items.extend(more)),
            _ => self.evaluate(item).map(|item| items.push(item)),
        }
    }

    fn collection(
        &mut self,
        collection: Collection,
        written: &[Expression],
        span: Span,
    ) -> Outcome<Data> {
        let mut items = Vec::with_capacity(written.len());
        for item in written {
            self.gather(item, &mut items)?;
        }
        self.at(span).collection(collection, items)
    }

    /// The entries that `**other` unpacks.
    fn spread(&mut self, other: &Expression) -> Outcome<Vec<Entry>> {
        let value = self.evaluate(other)?.data;
        let heap = self.at(other.span);
        let Data::Dict(dict) = value else {
            return Err(value.is_not("a dict"));
        };
        heap.budget
            .reserve::<Entry>(heap.dicts[dict].entries.len())?;
        heap.entries(dict)
    }

    fn dict(&mut self, entries: &[(Option<Expression>, Expression)], span: Span) -> Outcome<Data> {
        let dict = self.at(span).new_dict(entries.len())?;
        let overrides_on_purpose = entries.iter().any(|(key, _)| key.is_none());
        for (key, value) in entries {
            let Some(key) = key else {
                self.spread(value)
                    .and_then(|entries| self.heap.update(dict, entries, 0))?;
                continue;
            };
            let (name, value) = (self.evaluate(key)?, self.evaluate(value)?);
            let first = self.at(key.span).insert(dict, name, value)?;
            if let Some(first) = first
                .filter(|_| !overrides_on_purpose && self.heap.repeated_keys.len() < MOST_REPEATS)
            {
                let second = self.site(key.span);
                self.heap.repeated_keys.push([first.site, second]);
            }
        }
        Ok(Data::Dict(dict))
    }

    fn comprehension(&mut self, comprehension: &Comprehension, span: Span) -> Outcome<Data> {
        let mut items = Vec::new();
        // A stack of cursors, one for each open loop, avoids recursion.
        let mut cursors = vec![self.cursor(&comprehension.loops[0].items)?];
        self.scopes.locals.push((self.heap.new_dict(0)?, None));
        while let Some(&cursor) = cursors.last() {
            let each = &comprehension.loops[cursors.len() - 1];
            match self.at(each.items.span).next(cursor)? {
                None => drop(cursors.pop()),
                Some(item) if !self.passes_conditions(each, item.clone())? => {}
                Some(_) if cursors.len() < comprehension.loops.len() => {
                    cursors.push(self.cursor(&comprehension.loops[cursors.len()].items)?)
                }
                Some(_) => {
                    for part in std::iter::once(&comprehension.item).chain(&comprehension.value) {
                        self.at(span).budget.reserve::<Object>(1)?;
                        items.push(self.evaluate(part)?);
                    }
                }
            }
        }
        self.scopes.locals.pop();
        let heap = self.at(span);
        if comprehension.value.is_none() {
            return heap.collection(comprehension.collection, items);
        }
        let dict = heap.new_dict(0)?;
        for pair in items.chunks(2) {
            heap.insert(dict, pair[0].clone(), pair[1].clone())?;
        }
        Ok(Data::Dict(dict))
    }

    /// Binds a comprehension's item, and says whether it meets the conditions.
    fn passes_conditions(&mut self, each: &Loop, item: Object) -> Outcome<bool> {
        self.assign(&each.target, item, Binding::Loop)?;
        for condition in &each.conditions {
            if !self.holds(condition)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn binary(
        &mut self,
        first: &Expression,
        rest: &[(&str, Expression)],
        span: Span,
    ) -> Outcome<Object> {
        let mut left = self.evaluate(first)?;
        for (operator, right) in rest {
            let span = Span {
                end: right.span.end,
                ..span
            };
            if matches!(*operator, "and" | "or") {
                self.at(span).budget.step(1)?;
                if self.heap.truth(&left.data)? == (*operator == "and") {
                    left = self.evaluate(right)?;
                }
                continue;
            }
            let right = self.evaluate(right)?.data;
            let data = match (&left.data, *operator) {
                (Data::Text(template), "%") => self.at(span).percent(template, &right),
                _ => self.at(span).binary(&left.data, operator, &right),
            };
            left = self.object(data?, span);
        }
        Ok(left)
    }

    fn comparison(
        &mut self,
        first: &Expression,
        rest: &[(&str, Expression)],
        span: Span,
    ) -> Outcome<bool> {
        let mut left = self.evaluate(first)?.data;
        for (operator, right) in rest {
            let right = self.evaluate(right)?.data;
            if !self.at(span).compare(&left, operator, &right)? {
                return Ok(false);
            }
            left = right;
        }
        Ok(true)
    }

    pub(super) fn access(
        &mut self,
        first: &Expression,
        mut suffixes: &[(Suffix, Span)],
    ) -> Outcome<Object> {
        let mut value = self.evaluate(first)?;
        loop {
            self.heap.budget.step(1)?;
            let is_imported = matches!(value.data, Data::Imported(_));
            (value, suffixes) = match suffixes {
                [] => return Ok(value),
                [
                    (Suffix::Attribute(name), _),
                    (Suffix::Call(arguments), span),
                    rest @ ..,
                ] if !is_imported => (
                    self.arguments(arguments)
                        .and_then(|it| self.at(*span).call_method(&value.data, &name.text, it))?,
                    rest,
                ),
                [(Suffix::Call(arguments), span), rest @ ..] => (
                    self.arguments(arguments)
                        .and_then(|it| self.call(&value.data, it, *span))?,
                    rest,
                ),
                [(suffix, span), rest @ ..] => (self.part(&value.data, suffix, *span)?, rest),
            };
        }
    }

    fn call(&mut self, callee: &Data, arguments: Arguments, span: Span) -> Outcome<Object> {
        self.at(span);
        match callee {
            Data::Function(name @ ("globals" | "locals"))
                if arguments.positional.is_empty() && arguments.named.is_empty() =>
            {
                self.namespace(name)
            }
            _ => self.heap.call(callee, arguments),
        }
    }

    fn part(&mut self, owner: &Data, suffix: &Suffix, span: Span) -> Outcome<Object> {
        if let (Data::Imported(it), Suffix::Attribute(name)) = (owner, suffix) {
            let data = self.at(span).import(
                format!("{}.{}", it.path, name.text),
                format!("{}.{}", it.shown, name.text),
                format!("{}.{}", it.written, name.text),
            )?;
            return Ok(self.object(data, span));
        }
        let subscript = self.subscript(suffix)?;
        if let (&Data::Dict(dict), Subscript::Attribute(key) | Subscript::Index(key)) =
            (owner, &subscript)
            && let (Data::Text(key), true) = (&key.data, self.scopes.base == Some(dict))
        {
            self.usage.read(key, true);
        }
        self.at(span).get(owner, &subscript)
    }

    pub(super) fn subscript(&mut self, suffix: &Suffix) -> Outcome<Subscript> {
        match suffix {
            Suffix::Attribute(name) => Ok(Subscript::Attribute(
                self.object(Data::Text(Rc::clone(&name.text)), name.span),
            )),
            Suffix::Index(index) => self.evaluate(index).map(Subscript::Index),
            Suffix::Slice(bounds) => {
                let mut slice = Slice([None; 3]);
                for (number, bound) in slice.0.iter_mut().zip(&**bounds) {
                    let Some(bound) = bound else { continue };
                    *number = match self.evaluate(bound)?.data {
                        Data::None => None,
                        data => Some(data.as_int()?),
                    };
                }
                Ok(Subscript::Slice(slice))
            }
            Suffix::Call(_) => Err(raise("a call cannot be assigned to")),
        }
    }

    fn arguments(&mut self, written: &[Argument]) -> Outcome<Arguments> {
        let mut arguments = Arguments::default();
        if let [Argument::Named(..), ..] = written {
            arguments.named.reserve_exact(written.len());
        }
        for argument in written {
            match argument {
                Argument::Positional(value) => self.gather(value, &mut arguments.positional)?,
                Argument::Named(name, value) => {
                    let key = self.object(Data::Text(Rc::clone(&name.text)), name.span);
                    let value = self.evaluate(value)?;
                    arguments.named.push(Entry { key, value });
                }
                Argument::Spread(other) => {
                    for entry in self.spread(other)? {
                        entry.key.data.as_text()?;
                        arguments.named.push(entry);
                    }
                }
            }
        }
        Ok(arguments)
    }
}
