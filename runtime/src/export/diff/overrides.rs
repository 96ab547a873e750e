//! The overrides that turn one encoded config into another.

use std::fmt::{self, Write};

use hyperconf_core::merge::{self, DELETE};
use hyperconf_core::setting::select;
use hyperconf_core::value::spell::{Style, needs_escape};
use hyperconf_core::{
    Key, Node, Origin, OriginExt, Problem, ProblemExt, ProblemKind, Schema, Trail, Value, ValueExt,
    View,
};

use crate::export::saved::{self, Target};
use crate::export::shape::Shape;

#[derive(Default)]
pub(super) struct Overrides {
    pub overrides: Vec<String>,
    pub problems: Vec<Problem>,
}

impl Overrides {
    pub fn change(&mut self, shape: Shape, before: &Value, after: &Value, at: &Trail<'_>) {
        if shape.is_computed || before == after {
            return;
        }
        match (&before.node, &after.node) {
            _ if before.tag != after.tag => self.set(shape, Some(before), after, at),
            (Node::List(_), Node::List(_)) => self.list(shape, before, after, at),
            (_, Node::Map(_)) => self.map(shape, before, after, at),
            _ => self.set(shape, Some(before), after, at),
        }
    }

    /// Appends to the list or edits one item, if one override can do so. Otherwise sets the whole list.
    fn list(&mut self, shape: Shape, before: &Value, after: &Value, at: &Trail<'_>) {
        let (old, new) = (before.items(), after.items());
        let mut edits = Self::default();
        if let Some(more) = new.strip_prefix(old).filter(|_| !old.is_empty()) {
            edits.write(shape, None, &more.to_vec().into(), ["", "+="], at);
        } else if old.len() == new.len() {
            for (index, old) in old.iter().enumerate() {
                edits.change(shape.item(index), old, &new[index], &at.index(index));
            }
        }
        if edits.overrides.len() == 1 && edits.problems.is_empty() {
            self.overrides.append(&mut edits.overrides);
        } else {
            self.set(shape, Some(before), after, at);
        }
    }

    /// Turns `before`, which may be of any type, into the map `after`.
    fn map(&mut self, shape: Shape, before: &Value, after: &Value, at: &Trail<'_>) {
        let old = Some(before).filter(|it| it.is_map());
        let start = match shape.schema.core() {
            Schema::Enum(it) if !it.names_its_variant() => None,
            Schema::Enum(variants) if variants.is_named_by_key() => old
                .filter(|old| variants.name_in(old) == variants.name_in(after))
                .cloned(),
            Schema::Enum(variants)
                if old.is_none_or(|old| variants.name_in(old) != variants.name_in(after)) =>
            {
                let name = variants.name_in(after);
                let tag = if at.depth() == 0 {
                    at.key(variants.tag)
                } else {
                    *at
                };
                self.write(Shape::of(&Schema::Any), None, &name, ["", "="], &tag);
                let mut start = merge::defaults_under(shape.schema, name.clone());
                // A field that both variants have must be given again, unless it stays as it is.
                for (key, _) in before
                    .pairs()
                    .iter()
                    .filter(|(key, _)| !key.is(variants.tag))
                {
                    let (key, inner) = (key.as_str(), shape.entry(after, key.as_str()));
                    if let Some(value) = after
                        .child(key)
                        .filter(|value| **value != before[key] && !inner.is_computed)
                    {
                        self.set(inner, start.child(key), value, &at.key(key));
                        start.as_map_mut().map(|entries| {
                            entries.insert(Key::text(key, Origin::CODE), value.clone())
                        });
                    }
                }
                Some(start)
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
            None => self.set(shape, Some(before), after, at),
        }
    }

    fn entries(&mut self, shape: Shape, before: &Value, after: &Value, at: &Trail<'_>) {
        let before = &without_other_variant(shape.schema, before, after);
        for (key, _) in before.pairs() {
            let key = key.as_str();
            if after.child(key).is_none() {
                self.overrides.push(format!("~{}", path(&at.key(key))));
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
        let adds = before.is_none_or(|old| is_free_form && (after.is_map() || old.is_map()));
        // Over text that needs its quotes, a bare number would be text too.
        let needs_quotes = |old: &Value| {
            old.as_str().is_some_and(|text| {
                !text.is_empty() && !matches!(View::of_plain(text), View::Text(_))
            })
        };
        if is_free_form
            && before.is_some_and(needs_quotes)
            && matches!(
                after.view(),
                View::Bool(_) | View::Integer(_) | View::Float(_)
            )
        {
            return self
                .overrides
                .push(format!("{}=${{oc.decode:{after}}}", path(at)));
        }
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
        let saved = saved::part(
            shape.schema,
            value.clone(),
            under,
            shape.field,
            Target::Argument,
        );
        let reason = match saved.map(|it| shape.without(&it, |shape, _| shape.is_computed)) {
            _ if value.any(&Value::is_secret) => "it holds a secret".to_owned(),
            _ if at.depth() == 0 => "only a map's keys can be set".to_owned(),
            _ if value.tag.is_some() || under.is_some_and(|it| it.tag.is_some()) => {
                "an argument cannot change a tag".to_owned()
            }
            Ok(value)
                if shape.field.is_some_and(|field| field.verbatim)
                    && matches!(shape.schema.core(), Schema::Text(_)) =>
            {
                let set = |text| format!("{}={text}", path(at));
                return self
                    .overrides
                    .push(value.as_str().map_or_else(|| format!("~{}", path(at)), set));
            }
            Ok(mut value) => {
                settle_words(&mut value);
                let text = format!("{sign}{}{operator}{}", path(at), spell_argument(&value));
                return self.overrides.push(text);
            }
            Err(_) => format!("it has a key that would be read as a path or as `{DELETE}`"),
        };
        let predicate = "cannot be written as an override";
        let problem = Problem::about(ProblemKind::Unwritable, at.path(), predicate);
        self.problems.push(problem.note(reason));
    }
}

/// `before` without the keys of its flattened enum, if `after` has another variant. The switch drops them.
fn without_other_variant(schema: &'static Schema, before: &Value, after: &Value) -> Value {
    let Some((section, variants)) = schema
        .core()
        .section()
        .and_then(|section| Some((section, section.rest()?.schema.as_enum()?)))
    else {
        return before.clone();
    };
    let name = |value| variants.name_in(&select(value, &|key| section.field(key).is_none()));
    let is_kept = !variants.names_its_variant() || name(before) == name(after);
    select(before, &|key| is_kept || section.field(key).is_some())
}

/// Types each unquoted word that an argument would read otherwise than its file did, such as `no`.
fn settle_words(value: &mut Value) {
    if let Node::Plain(word) = &value.node
        && View::of_argument(word) != value.view()
    {
        value.node = match value.view() {
            View::Null => Node::Null,
            View::Bool(flag) => Node::Bool(flag),
            View::Integer(whole) => Node::Plain(whole.to_string().into()),
            View::Float(number) => Node::Float(number),
            _ => Node::Text(word.clone()),
        };
    }
    value.each_child(&mut settle_words);
}

/// The path as text. Its first key is quoted if it would be read as a flag or a group.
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
    let mut text = String::new();
    // Writing to a string cannot fail.
    let _ = spell(&mut text, value, false);
    text
}

const ARGUMENT: Style = Style {
    non_finite: [".nan", ".inf"],
    key: |out, key| spell(out, &key.to_value(), true),
    value: |out, value| spell(out, value, true),
    ..Style::JSON
};

/// An argument has more special characters than YAML, so all but the simplest text is quoted.
fn spell(out: &mut dyn Write, value: &Value, in_brackets: bool) -> fmt::Result {
    let is_safe = |c: char| c.is_alphanumeric() || "_-./".contains(c);
    let written = value.spelling().unwrap_or_default();
    let is_simple = !written.is_empty() && written.chars().all(is_safe);
    // Only the field's type can tell what an unquoted `1.10` or `no` is, so it stays as it was written.
    let is_plain = matches!(value.node, Node::Plain(_));
    if let Some(tag) = value.tag() {
        write!(out, "{tag} ")?;
    }
    match value.view() {
        _ if is_simple
            && (is_plain
                || (!value.to_string().contains('"')
                    && View::of_argument(written) == value.view())) =>
        {
            out.write_str(written)
        }
        // Only single quotes mean the same in an argument as in a string of overrides.
        View::Text(text) if !in_brackets => write!(out, "'{}'", text.replace('\'', "''")),
        // An argument keeps the `\n` of what may be a path, but never a numbered escape.
        View::Text(text) => {
            out.write_char('"')?;
            for c in text.chars() {
                match c {
                    '"' | '\\' => write!(out, "\\{c}")?,
                    _ if needs_escape(c) => write!(out, "\\u{:04x}", u32::from(c))?,
                    _ => out.write_char(c)?,
                }
            }
            out.write_char('"')
        }
        View::Null if written == "~" => out.write_char('~'),
        view => ARGUMENT.write(out, view),
    }
}
