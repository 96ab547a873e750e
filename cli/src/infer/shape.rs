//! The narrowest types that hold every value seen at each place.

use hyperconf::{IndexMap, Value};

use super::names::{Scope, singular};

/// The keys that name a variant, where their values differ.
const TAGS: [&str; 2] = ["_target_", "type"];
/// Past this, a float would round an integer.
const EXACT_IN_FLOAT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

pub enum Shape {
    Bool,
    Unsigned,
    Signed,
    Float,
    Text,
    Any,
    Optional(Box<Shape>),
    List(Box<Shape>),
    /// Its keys, and its values.
    Map(Box<[Shape; 2]>),
    /// The definition at this index.
    Named(usize),
}

pub struct Definition<'a> {
    pub name: String,
    /// For an enum. A struct has none, and one variant with its own name.
    pub tag: Option<&'static str>,
    /// The first is the default.
    pub variants: Vec<Variant<'a>>,
}

pub struct Variant<'a> {
    pub name: String,
    pub key: &'a str,
    pub fields: Vec<Field<'a>>,
}

pub struct Field<'a> {
    pub name: String,
    pub key: &'a str,
    pub shape: Shape,
    /// The first value, unless it would show in a file that has another. Null, if a file has none.
    pub default: Option<&'a Value>,
}

pub struct Types<'a> {
    /// The root is first, and each comes before those of its fields.
    pub definitions: Vec<Definition<'a>>,
    names: Scope,
    is_resolved: bool,
}

fn entries(map: &Value) -> impl Iterator<Item = (&str, &Value)> {
    // mmengine leaves this directive in an untyped dict that had nothing to replace.
    map.entries()
        .into_iter()
        .flatten()
        .filter(|(key, _)| *key != "_delete_")
}

fn grouped<'a>(
    pairs: impl Iterator<Item = (&'a str, &'a Value)>,
) -> IndexMap<&'a str, Vec<&'a Value>> {
    let mut groups = IndexMap::<_, Vec<_>>::new();
    pairs.for_each(|(key, value)| groups.entry(key).or_default().push(value));
    groups
}

/// Whether `first`, as a default, would leave some of itself in one of `values`, since maps merge.
fn shows_through(first: &Value, values: &[&Value]) -> bool {
    let is_covered = |other: &Value| {
        let own = IndexMap::<_, _>::from_iter(entries(other));
        entries(first)
            .all(|(key, inner)| own.get(key).is_some_and(|it| !shows_through(inner, &[it])))
    };
    !values
        .iter()
        .all(|other| other.is_null() || is_covered(other))
}

impl<'a> Types<'a> {
    pub fn of(root: &str, configs: &'a [Value], is_resolved: bool) -> Self {
        let mut types = Self {
            definitions: Vec::new(),
            names: Scope::of_types(root),
            is_resolved,
        };
        types.define(root.to_owned(), &Vec::from_iter(configs));
        types
    }

    /// Whether the value is yet to come, so that its type is unknown.
    pub fn is_pending(&self, value: &Value) -> bool {
        !self.is_resolved
            && value
                .as_str()
                .is_some_and(|text| text == "???" || text.contains("${"))
    }

    fn shape(
        &mut self,
        values: &[&'a Value],
        is_ever_absent: bool,
        key: &str,
        parent: &str,
    ) -> Shape {
        let given = Vec::from_iter(
            values
                .iter()
                .copied()
                .filter(|it| !it.is_null() || it.tag().is_some()),
        );
        if given.len() == values.len() && !is_ever_absent {
            return self.shape_of_given(&given, key, parent);
        }
        // An option would not read this as the text that it is.
        if given.iter().any(|it| it.as_str() == Some("None")) {
            return Shape::Any;
        }
        Shape::Optional(self.shape_of_given(&given, key, parent).into())
    }

    fn shape_of_given(&mut self, values: &[&'a Value], key: &str, parent: &str) -> Shape {
        let all = |test: fn(&Value) -> bool| values.iter().all(|it| test(it));
        match () {
            () if values.is_empty()
                || values
                    .iter()
                    .any(|it| it.tag().is_some() || self.is_pending(it)) =>
            {
                Shape::Any
            }
            () if all(|it| it.as_bool().is_some()) => Shape::Bool,
            () if all(|it| it.as_u64().is_some()) => Shape::Unsigned,
            () if all(|it| it.as_i64().is_some()) => Shape::Signed,
            () if all(fits_float) => Shape::Float,
            () if all(|it| it.as_str().is_some()) => Shape::Text,
            () if all(|it| it.as_list().is_some()) => {
                let items = Vec::from_iter(values.iter().filter_map(|it| it.as_list()).flatten());
                Shape::List(self.shape(&items, false, &singular(key), parent).into())
            }
            () if all(|it| it.entries().is_some()) => self.shape_of_maps(values, key, parent),
            () => Shape::Any,
        }
    }

    fn shape_of_maps(&mut self, maps: &[&'a Value], key: &str, parent: &str) -> Shape {
        let (keys, values): (Vec<_>, Vec<_>) = maps.iter().flat_map(|it| entries(it)).unzip();
        let is_integer = |key: &&str| {
            key.parse::<i64>()
                .is_ok_and(|number| number.to_string() == *key)
        };
        let keys = match () {
            // No field can have the empty key.
            () if keys.is_empty() || keys.contains(&"") => Shape::Text,
            () if keys.iter().all(is_integer) => Shape::Signed,
            () => {
                let name = self.names.type_for(key, parent);
                return self.define(name, maps);
            }
        };
        Shape::Map([keys, self.shape(&values, false, &singular(key), parent)].into())
    }

    fn define(&mut self, name: String, maps: &[&'a Value]) -> Shape {
        let by_tag = |tag: &'static str| {
            let named = |map: &&'a Value| {
                Some((
                    map[tag].as_str().filter(|_| !self.is_pending(&map[tag]))?,
                    *map,
                ))
            };
            let groups = grouped(
                maps.iter()
                    .map(named)
                    .collect::<Option<Vec<_>>>()?
                    .into_iter(),
            );
            (groups.len() > 1).then_some((Some(tag), groups))
        };
        let (tag, groups) = TAGS
            .into_iter()
            .find_map(by_tag)
            .unwrap_or_else(|| (None, [("", maps.to_vec())].into()));
        let index = self.definitions.len();
        self.definitions.push(Definition {
            name: name.clone(),
            tag,
            variants: Vec::new(),
        });
        let mut scope = Scope::of_members();
        for (key, maps) in groups {
            let name = tag.map_or_else(|| name.clone(), |_| scope.variant_for(key));
            let fields = self.fields(&maps, tag, &name);
            self.definitions[index]
                .variants
                .push(Variant { name, key, fields });
        }
        Shape::Named(index)
    }

    fn fields(&mut self, maps: &[&'a Value], tag: Option<&str>, parent: &str) -> Vec<Field<'a>> {
        let settings = maps
            .iter()
            .flat_map(|it| entries(it))
            .filter(|(key, _)| Some(*key) != tag);
        let mut scope = Scope::of_members();
        let field = |(key, values): (&'a str, Vec<&'a Value>)| {
            let is_ever_absent = values.len() < maps.len();
            let shape = self.shape(&values, is_ever_absent, key, parent);
            let default = match maps.iter().map(|map| &map[key]).find(|it| it.is_null()) {
                Some(null) if is_ever_absent => Some(null),
                _ => Some(values[0])
                    .filter(|first| shape.is_named() || !shows_through(first, &values)),
            };
            Field {
                name: scope.field_for(key),
                key,
                shape,
                default,
            }
        };
        grouped(settings).into_iter().map(field).collect()
    }
}

impl Shape {
    fn is_named(&self) -> bool {
        match self {
            Self::Optional(inner) => inner.is_named(),
            _ => matches!(self, Self::Named(_)),
        }
    }
}

/// Its number, unless that is an integer or there is none.
pub fn as_float(value: &Value) -> Option<f64> {
    let number = value.as_f64()?;
    let float = Value::from(number);
    (number.is_nan() || float == *value).then_some(number)
}

fn fits_float(value: &Value) -> bool {
    as_float(value).is_some() || value.as_f64().is_some_and(|it| it.abs() < EXACT_IN_FLOAT)
}
