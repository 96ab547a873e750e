//! Which values of a file are computed from which, as its syntax tree shows.

use std::collections::HashMap;
use std::rc::Rc;

use hyperconf_core::merge::Derivation;

use super::budget::{Budget, Outcome};
use super::evaluate::BASE;
use super::syntax::tree::{
    Action, Argument, Collection, Expression, Form, Loop, Piece, Span, Statement, Suffix,
};

/// A variable, and the keys and positions below it.
type Path = Vec<String>;

/// Goes through `statements`, which start with the `inherited` derivations.
pub(super) fn of(
    statements: &[Statement],
    inherited: Vec<Derivation>,
    budget: &mut Budget,
) -> Outcome<Vec<Derivation>> {
    let mut finder = Finder {
        found: HashMap::new(),
        conditions: Vec::new(),
        depth: 0,
        budget,
    };
    for derivation in inherited {
        finder
            .found
            .entry(derivation.key[0].clone())
            .or_default()
            .push(derivation);
    }
    finder.block(statements)?;
    let mut found = Vec::from_iter(finder.found.into_values().flatten());
    hyperconf_core::sort::by(&mut found, &|a, b| a.key.cmp(&b.key));
    Ok(found)
}

struct Finder<'a> {
    /// By their variable.
    found: HashMap<String, Vec<Derivation>>,
    /// What decides whether the current block runs.
    conditions: Vec<Path>,
    /// How many blocks the current statement is in.
    depth: usize,
    budget: &'a mut Budget,
}

impl Finder<'_> {
    fn block(&mut self, statements: &[Statement]) -> Outcome<()> {
        for statement in statements {
            match &statement.action {
                Action::Assign(targets, value) => targets
                    .iter()
                    .try_for_each(|target| self.assign(target, value))?,
                Action::Augment(target, _, value) => self.change(target, &reads(value))?,
                Action::Evaluate(call) => self.method(call)?,
                Action::If(branches, otherwise) => {
                    let conditions =
                        Vec::from_iter(branches.iter().flat_map(|(condition, _)| reads(condition)));
                    self.nested(
                        conditions,
                        &mut branches.iter().map(|(_, body)| body).chain([otherwise]),
                    )?;
                }
                Action::For(each, body, otherwise) => {
                    self.change(&each.target, &reads(&each.items))?;
                    self.nested(reads(&each.items), &mut [body, otherwise].into_iter())?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn nested(
        &mut self,
        mut conditions: Vec<Path>,
        blocks: &mut dyn Iterator<Item = &Vec<Statement>>,
    ) -> Outcome<()> {
        let outer = self.conditions.len();
        self.conditions.append(&mut conditions);
        self.depth += 1;
        for block in blocks {
            self.block(block)?;
        }
        self.depth -= 1;
        self.conditions.truncate(outer);
        Ok(())
    }

    fn assign(&mut self, target: &Expression, value: &Expression) -> Outcome<()> {
        let Some((key, [])) = path_of(target) else {
            return self.change(target, &reads(value));
        };
        if self.depth == 0
            && !key.is_empty()
            && !reads(value).iter().any(|source| overlap(source, &key))
            && let Some(earlier) = self.found.get_mut(&key[0])
        {
            self.budget.step(earlier.len() / 64)?;
            earlier.retain(|derivation| !derivation.key.starts_with(&key));
        }
        self.add(&key, &[], false)?;
        self.fill(key, value)
    }

    /// Notes that some part of `target` depends on the `sources`.
    fn change(&mut self, target: &Expression, sources: &[Path]) -> Outcome<()> {
        match (&target.form, path_of(target)) {
            (Form::Collection(_, targets), _) => targets
                .iter()
                .try_for_each(|target| self.change(target, sources)),
            (Form::Starred(inner), _) => self.change(inner, sources),
            (_, Some((key, rest))) => {
                let mut sources = sources.to_vec();
                rest.iter()
                    .for_each(|(suffix, _)| add_suffix_reads(suffix, &mut sources));
                self.add(&key, &sources, false)
            }
            _ => Ok(()),
        }
    }

    /// A statement such as `model.update(depth=depth)` changes its owner.
    fn method(&mut self, call: &Expression) -> Outcome<()> {
        match path_of(call) {
            Some((key, [(Suffix::Attribute(name), _), (Suffix::Call(arguments), _)]))
                if &*name.text == "update" =>
            {
                self.entries(&key, arguments)
            }
            Some((_, [(Suffix::Attribute(_), _), ..])) => self.change(call, &[]),
            _ => Ok(()),
        }
    }

    /// Notes what each part of the `value` at `key` reads.
    fn fill(&mut self, key: Path, value: &Expression) -> Outcome<()> {
        let below = |name: String| [&key[..], &[name]].concat();
        match (&value.form, path_of(value)) {
            (Form::Dict(entries), _) => {
                entries
                    .iter()
                    .try_for_each(|(name, value)| match name.as_ref().map(constant) {
                        Some(Some(name)) => self.fill(below(name), value),
                        Some(None) => self.add(
                            &key,
                            &[name.iter().flat_map(reads).collect(), reads(value)].concat(),
                            false,
                        ),
                        None => self.fill(key.clone(), value),
                    })
            }
            (Form::Collection(Collection::List | Collection::Tuple, items), _)
                if !items
                    .iter()
                    .any(|item| matches!(item.form, Form::Starred(_))) =>
            {
                let is_literal = |item: &Expression| {
                    matches!(item.form, Form::Int(_) | Form::Float(_) | Form::Text(_))
                };
                let mut others = items
                    .iter()
                    .enumerate()
                    .filter(|(_, item)| !is_literal(item));
                others.try_for_each(|(index, item)| self.fill(below(index.to_string()), item))
            }
            (_, Some((name, [(Suffix::Call(arguments), _)])))
                if name == ["dict"] || name == ["deepcopy"] =>
            {
                self.entries(&key, arguments)
            }
            (_, Some((name, [(Suffix::Attribute(_), _), (Suffix::Call(arguments), _)])))
                if name == ["copy"] =>
            {
                self.entries(&key, arguments)
            }
            (_, Some((source, []))) => self.add(&key, &[source], true),
            (_, Some((source, [(Suffix::Attribute(name), _), (Suffix::Call(_), _)])))
                if &*name.text == "copy" =>
            {
                self.add(&key, &[source], true)
            }
            _ => self.add(&key, &reads(value), false),
        }
    }

    /// The arguments of `dict` or of `update`.
    fn entries(&mut self, key: &Path, arguments: &[Argument]) -> Outcome<()> {
        arguments.iter().try_for_each(|argument| match argument {
            Argument::Named(name, value) => {
                let key = [&key[..], &[name.text.to_string()]].concat();
                self.add(&key, &[], false)
                    .and_then(|()| self.fill(key, value))
            }
            Argument::Positional(value) | Argument::Spread(value) => self.fill(key.clone(), value),
        })
    }

    fn add(&mut self, key: &Path, sources: &[Path], is_copy: bool) -> Outcome<()> {
        let conditions = self.conditions.iter().map(|source| (source, false));
        for (source, is_copy) in sources
            .iter()
            .map(|source| (source, is_copy))
            .chain(conditions)
        {
            if !overlap(source, key) {
                self.budget.reserve::<String>(key.len() + source.len())?;
                let derivation = Derivation {
                    key: key.clone(),
                    source: source.clone(),
                    is_copy,
                };
                self.found
                    .entry(key[0].clone())
                    .or_default()
                    .push(derivation);
            }
        }
        Ok(())
    }
}

fn overlap(a: &[String], b: &[String]) -> bool {
    a.iter().zip(b).all(|(a, b)| a == b)
}

fn constant(expression: &Expression) -> Option<String> {
    match &expression.form {
        Form::Text(text) => Some(text.to_string()),
        Form::Int(number) => Some(number.to_string()),
        _ => None,
    }
}

type Suffixes<'a> = &'a [(Suffix, Span)];

/// Splits `model.head['depth'].keys()` into its path, and the suffixes after that.
fn path_of(expression: &Expression) -> Option<(Path, Suffixes<'_>)> {
    let (name, mut rest): (&Rc<str>, Suffixes<'_>) = match &expression.form {
        Form::Name(name) => (name, &[]),
        Form::Inherited(path) => return Some((path.split('.').map(str::to_owned).collect(), &[])),
        Form::Access(first, suffixes) => match &first.form {
            Form::Name(name) => (name, suffixes),
            _ => return None,
        },
        _ => return None,
    };
    let mut path = Vec::from_iter((&**name != BASE).then(|| name.to_string()));
    loop {
        path.push(match rest {
            [(Suffix::Attribute(_), _), (Suffix::Call(_), _), ..] => break,
            [(Suffix::Attribute(name), _), ..] => name.text.to_string(),
            [(Suffix::Index(index), _), ..] => match constant(index) {
                Some(key) => key,
                None => break,
            },
            _ => break,
        });
        rest = &rest[1..];
    }
    Some((path, rest))
}

fn reads(expression: &Expression) -> Vec<Path> {
    let mut paths = Vec::new();
    add_reads(expression, &mut paths);
    paths
}

fn add_reads(expression: &Expression, paths: &mut Vec<Path>) {
    if let Some((path, rest)) = path_of(expression) {
        paths.push(path);
        return rest
            .iter()
            .for_each(|(suffix, _)| add_suffix_reads(suffix, paths));
    }
    let mut add = |inner: &Expression| add_reads(inner, paths);
    match &expression.form {
        Form::Format(pieces) => add_field_reads(pieces, paths),
        Form::Collection(_, items) => items.iter().for_each(add),
        Form::Dict(entries) => entries
            .iter()
            .flat_map(|(key, value)| key.iter().chain([value]))
            .for_each(add),
        Form::Starred(inner) | Form::Unary(_, inner) => add(inner),
        Form::Binary(first, rest) | Form::Comparison(first, rest) => {
            add(first);
            rest.iter().for_each(|(_, operand)| add(operand));
        }
        Form::Conditional(parts) => parts.iter().for_each(add),
        Form::Access(first, suffixes) => {
            add(first);
            suffixes
                .iter()
                .for_each(|(suffix, _)| add_suffix_reads(suffix, paths));
        }
        Form::Comprehension(parts) => {
            let mut inner = Vec::from_iter(
                [&parts.item]
                    .into_iter()
                    .chain(&parts.value)
                    .flat_map(reads),
            );
            for Loop {
                target,
                items,
                conditions,
            } in parts.loops.iter().rev()
            {
                conditions
                    .iter()
                    .for_each(|condition| add_reads(condition, &mut inner));
                let bound = reads(target);
                inner.retain(|path| !bound.iter().any(|name| overlap(name, path)));
                add_reads(items, &mut inner);
            }
            paths.append(&mut inner);
        }
        Form::Function(function) => {
            let mut inner = Vec::new();
            add_block_reads(&function.body, &mut inner);
            let is_own = |name: &String| {
                function.locals.contains(&**name)
                    || function
                        .parameters
                        .iter()
                        .any(|parameter| *parameter.name.text == **name)
            };
            paths.extend(
                inner
                    .into_iter()
                    .filter(|path| !path.first().is_some_and(is_own)),
            );
            paths.extend(
                function
                    .parameters
                    .iter()
                    .flat_map(|parameter| &parameter.default)
                    .flat_map(reads),
            );
        }
        _ => {}
    }
}

fn add_suffix_reads(suffix: &Suffix, paths: &mut Vec<Path>) {
    match suffix {
        Suffix::Attribute(_) => {}
        Suffix::Index(index) => add_reads(index, paths),
        Suffix::Slice(bounds) => bounds
            .iter()
            .flatten()
            .for_each(|bound| add_reads(bound, paths)),
        Suffix::Call(arguments) => {
            for Argument::Positional(value) | Argument::Named(_, value) | Argument::Spread(value) in
                arguments
            {
                add_reads(value, paths);
            }
        }
    }
}

fn add_field_reads(pieces: &[Piece<Expression>], paths: &mut Vec<Path>) {
    for piece in pieces {
        if let Piece::Field { value, spec, .. } = piece {
            add_reads(value, paths);
            add_field_reads(spec, paths);
        }
    }
}

fn add_block_reads(statements: &[Statement], paths: &mut Vec<Path>) {
    for statement in statements {
        match &statement.action {
            Action::Evaluate(value)
            | Action::Assign(_, value)
            | Action::Augment(_, _, value)
            | Action::Return(Some(value)) => add_reads(value, paths),
            Action::If(branches, otherwise) => {
                for (condition, body) in branches {
                    add_reads(condition, paths);
                    add_block_reads(body, paths);
                }
                add_block_reads(otherwise, paths);
            }
            Action::For(each, body, otherwise) => {
                add_reads(&each.items, paths);
                [body, otherwise]
                    .into_iter()
                    .for_each(|block| add_block_reads(block, paths));
            }
            _ => {}
        }
    }
}
