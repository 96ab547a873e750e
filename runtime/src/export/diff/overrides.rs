//! The overrides that turn one encoded config into another.

use hyperconf_core::merge::{self, DELETE};
use hyperconf_core::value::spell;
use hyperconf_core::{
    Error, Format, Key, Node, Problem, ProblemKind, Result, Schema, Trail, Value, View,
};

use crate::export::saved;
use crate::export::shape::Shape;

pub(super) fn between(
    schema: &'static Schema,
    before: &Value,
    after: &Value,
) -> Result<Vec<String>> {
    let mut found = Overrides::default();
    found.change(Shape::of(schema), before, after, &Trail::ROOT);
    Error::check(found.problems).map(|()| found.overrides)
}

#[derive(Default)]
struct Overrides {
    overrides: Vec<String>,
    problems: Vec<Problem>,
}

impl Overrides {
    fn change(&mut self, shape: Shape, before: &Value, after: &Value, at: &Trail<'_>) {
        if shape.is_computed || before == after {
            return;
        }
        match (&before.node, &after.node) {
            _ if before.tag != after.tag => self.set(shape, Some(before), after, at),
            (Node::List(old), Node::List(new)) => self.list(shape, (before, old), (after, new), at),
            (_, Node::Map(_)) => self.map(shape, Some(before), after, at),
            _ => self.set(shape, Some(before), after, at),
        }
    }

    fn list(
        &mut self,
        shape: Shape,
        (before, old): (&Value, &[Value]),
        (after, new): (&Value, &[Value]),
        at: &Trail<'_>,
    ) {
        let mut edits = Self::default();
        if let Some(more) = new.strip_prefix(old).filter(|_| !old.is_empty()) {
            edits.write(shape, None, &more.to_vec().into(), ["", "+="], at);
        } else if old.len() == new.len() {
            for (index, (old, new)) in old.iter().zip(new).enumerate() {
                edits.change(shape.item(index), old, new, &at.index(index));
            }
        }
        if edits.overrides.len() == 1 && edits.problems.is_empty() {
            self.overrides.append(&mut edits.overrides);
        } else {
            self.set(shape, Some(before), after, at);
        }
    }

    /// Makes the map `after`, where there was `before` or nothing.
    fn map(&mut self, shape: Shape, before: Option<&Value>, after: &Value, at: &Trail<'_>) {
        let old = before.filter(|it| it.is_map());
        let start = match shape.schema.core() {
            Schema::Enum(it) if !it.names_its_variant() => None,
            Schema::Enum(it) if old.is_none_or(|old| it.name_in(old) != it.name_in(after)) => {
                let name = it.name_in(after);
                let at = if at.depth() == 0 { at.key(it.tag) } else { *at };
                self.write(Shape::of(&Schema::Any), None, name, ["", "="], &at);
                Some(merge::defaults_under(shape.schema, name.clone()))
            }
            section @ Schema::Record(_) if old.is_none() => {
                let written = self.overrides.len();
                self.entries(shape, &merge::defaults(section), after, at);
                if self.overrides.len() == written {
                    self.overrides.push(format!("{}={{}}", path(at)));
                }
                return;
            }
            _ => old.cloned(),
        };
        match start {
            Some(start) => self.entries(shape, &start, after, at),
            None => self.set(shape, before, after, at),
        }
    }

    fn entries(&mut self, shape: Shape, before: &Value, after: &Value, at: &Trail<'_>) {
        for (key, _) in before.pairs() {
            if after.child(key.as_str()).is_none() {
                self.overrides
                    .push(format!("~{}", path(&at.key(key.as_str()))));
            }
        }
        for (key, value) in after.pairs() {
            let (shape, at) = (shape.entry(after, key.as_str()), at.key(key.as_str()));
            match before.child(key.as_str()) {
                Some(old) => self.change(shape, old, value, &at),
                None => self.set(shape, None, value, &at),
            }
        }
    }

    /// Sets the whole value.
    fn set(&mut self, shape: Shape, before: Option<&Value>, after: &Value, at: &Trail<'_>) {
        let core = shape.schema.core();
        let is_free_form = core.is_untyped() && !matches!(core, Schema::Opaque);
        let adds = before.is_none() || (is_free_form && after.is_map());
        let under = before.filter(|it| it.is_map() && after.is_map());
        self.write(shape, under, after, [if adds { "+" } else { "" }, "="], at);
    }

    fn write(
        &mut self,
        shape: Shape,
        under: Option<&Value>,
        value: &Value,
        [sign, operator]: [&str; 2],
        at: &Trail<'_>,
    ) {
        let saved = saved::part(shape.schema, value.clone(), under, Format::Yaml);
        let reason = match saved.map(|it| shape.without(&it, |shape, _| shape.is_computed)) {
            _ if value.any(&Value::is_secret) => "it holds a secret".to_owned(),
            _ if at.depth() == 0 => "only a map's keys can be set".to_owned(),
            _ if value.tag.is_some() || under.is_some_and(|it| it.tag.is_some()) => {
                "an argument cannot change a tag".to_owned()
            }
            Ok(value) => {
                let (path, value) = (path(at), spell_argument(&value));
                return self
                    .overrides
                    .push(format!("{sign}{path}{operator}{value}"));
            }
            Err(_) => format!("it has a key that would be read as a path or as `{DELETE}`"),
        };
        let predicate = "cannot be written as an override";
        let problem = Problem::about(ProblemKind::Unwritable, at.path(), predicate);
        self.problems.push(problem.note(reason));
    }
}

/// The path, in quotes at its start if that would be read as a flag or a group.
fn path(at: &Trail<'_>) -> String {
    let path = at.path().to_string();
    let (first, rest) = path.split_at(path.find(['.', '[']).unwrap_or(path.len()));
    if first.starts_with(['-', '/']) {
        format!("\"{first}\"{rest}")
    } else {
        path
    }
}

pub(crate) fn spell_argument(value: &Value) -> String {
    spell(value, false)
}

/// An argument has more special characters than YAML, so all but the simplest text is quoted.
fn spell(value: &Value, in_brackets: bool) -> String {
    let is_simple = |text: &str| {
        text.chars()
            .all(|c| c.is_alphanumeric() || "_-./".contains(c))
    };

    let unquoted = value
        .spelling()
        .filter(|text| matches!(value.node, Node::Plain(_)) && !text.is_empty() && is_simple(text));
    let spelled = match value.view() {
        // Only the field's type can tell what `1.10` or `no` is.
        _ if unquoted.is_some() => unquoted.unwrap_or_default().to_owned(),
        View::List(items) => {
            let items = Vec::from_iter(items.iter().map(|it| spell(it, true)));
            format!("[{}]", items.join(", "))
        }
        View::Map(entries) => {
            let entry =
                |(key, value): &(Key, _)| spell(&key.to_value(), true) + ": " + &spell(value, true);
            format!(
                "{{{}}}",
                Vec::from_iter(entries.iter().map(entry)).join(", ")
            )
        }
        View::Text(text) if is_simple(text) && !value.to_string().contains('"') => text.to_owned(),
        // Only single quotes mean the same in an argument as in a string of overrides.
        View::Text(text) if !in_brackets => format!("'{}'", text.replace('\'', "''")),
        View::Text(text) => {
            let mut quoted = String::new();
            let _ = spell::quoted(&mut quoted, text);
            quoted
        }
        _ => return value.to_string(),
    };
    value
        .tag()
        .map_or(spelled.clone(), |tag| format!("{tag} {spelled}"))
}
