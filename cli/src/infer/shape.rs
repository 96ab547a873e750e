//! The narrowest types that hold every value seen at each place.

use std::collections::HashMap;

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
    /// For an enum. A struct has none, and one variant with no name.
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
    /// Where each definition stands, from which it is named.
    places: Vec<Place>,
    is_resolved: bool,
}

#[derive(Clone)]
struct Place {
    key: String,
    depth: usize,
    /// The indices of the definition and the variant that hold it.
    parent: (usize, usize),
}

impl Place {
    fn of_item(&self) -> Self {
        Self {
            key: singular(&self.key),
            ..*self
        }
    }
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

/// Whether a file changes the `tag` of its base, yet keeps a value from it. An enum would drop that value.
fn carries_over(tag: &str, maps: &[&Value]) -> bool {
    let mut tags_at = HashMap::<_, &Value>::new();
    let mut inherited = Vec::new();
    for map in maps {
        let (name, file) = (&map[tag], map[tag].origin().file());
        for (key, value) in entries(map) {
            let place = (value.origin().file(), key);
            if place.0 == file {
                tags_at.entry(place).or_insert(name);
            // A Python file is merged with its bases before any type sees it.
            } else if file.is_some_and(|it| it.extension().is_none_or(|it| it != "py")) {
                inherited.push((place, name));
            }
        }
    }
    inherited
        .into_iter()
        .any(|(place, name)| *tags_at.entry(place).or_insert(name) != name)
}

impl<'a> Types<'a> {
    pub fn of(root: &str, configs: &'a [Value], is_resolved: bool) -> Self {
        let mut types = Self {
            definitions: Vec::new(),
            places: Vec::new(),
            is_resolved,
        };
        let top = Place {
            key: String::new(),
            depth: 0,
            parent: (0, 0),
        };
        types.define(&top, &Vec::from_iter(configs));
        types.name(root);
        types
    }

    /// Of the types for one key, the outermost gets the short name.
    fn name(&mut self, root: &str) {
        let mut names = Scope::of_types(root);
        root.clone_into(&mut self.definitions[0].name);
        let mut others = Vec::from_iter(self.places.iter().enumerate().skip(1));
        others.sort_by_key(|(_, place)| place.depth);
        for (index, Place { key, parent, .. }) in others {
            let holder = &self.definitions[parent.0];
            let parent = holder
                .tag
                .map_or(&holder.name, |_| &holder.variants[parent.1].name);
            self.definitions[index].name = names.type_for(key, parent);
        }
    }

    /// Whether the value is yet to come, so that its type is unknown.
    pub fn is_pending(&self, value: &Value) -> bool {
        !self.is_resolved
            && value
                .as_str()
                .is_some_and(|text| text == "???" || text.contains("${"))
    }

    fn shape(&mut self, values: &[&'a Value], is_ever_absent: bool, at: &Place) -> Shape {
        let given = Vec::from_iter(
            values
                .iter()
                .copied()
                .filter(|it| !it.is_null() || it.tag().is_some()),
        );
        if given.len() == values.len() && !is_ever_absent {
            return self.shape_of_given(&given, at);
        }
        // An option would not read this as the text that it is.
        if given.iter().any(|it| it.as_str() == Some("None")) {
            return Shape::Any;
        }
        Shape::Optional(self.shape_of_given(&given, at).into())
    }

    fn shape_of_given(&mut self, values: &[&'a Value], at: &Place) -> Shape {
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
                Shape::List(self.shape(&items, false, &at.of_item()).into())
            }
            () if all(|it| it.entries().is_some()) => self.shape_of_maps(values, at),
            () => Shape::Any,
        }
    }

    fn shape_of_maps(&mut self, maps: &[&'a Value], at: &Place) -> Shape {
        let (keys, values): (Vec<_>, Vec<_>) = maps.iter().flat_map(|it| entries(it)).unzip();
        let is_integer = |key: &&str| {
            key.parse::<i64>()
                .is_ok_and(|number| number.to_string() == *key)
        };
        let keys = match () {
            // No field can have the empty key.
            () if keys.is_empty() || keys.contains(&"") => Shape::Text,
            () if keys.iter().all(is_integer) => Shape::Signed,
            () => return self.define(at, maps),
        };
        Shape::Map([keys, self.shape(&values, false, &at.of_item())].into())
    }

    fn define(&mut self, at: &Place, maps: &[&'a Value]) -> Shape {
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
            (groups.len() > 1 && !carries_over(tag, maps)).then_some((Some(tag), groups))
        };
        let (tag, groups) = TAGS
            .into_iter()
            .find_map(by_tag)
            .unwrap_or_else(|| (None, [("", maps.to_vec())].into()));
        let index = self.definitions.len();
        self.definitions.push(Definition {
            name: String::new(),
            tag,
            variants: Vec::new(),
        });
        self.places.push(at.clone());
        let mut scope = Scope::of_members();
        for (position, (key, maps)) in groups.into_iter().enumerate() {
            let name = tag.map(|_| scope.variant_for(key)).unwrap_or_default();
            let fields = self.fields(&maps, tag, (index, position));
            self.definitions[index]
                .variants
                .push(Variant { name, key, fields });
        }
        Shape::Named(index)
    }

    fn fields(
        &mut self,
        maps: &[&'a Value],
        tag: Option<&str>,
        parent: (usize, usize),
    ) -> Vec<Field<'a>> {
        let settings = maps
            .iter()
            .flat_map(|it| entries(it))
            .filter(|(key, _)| Some(*key) != tag);
        let (mut scope, depth) = (Scope::of_members(), self.places[parent.0].depth + 1);
        let field = |(key, values): (&'a str, Vec<&'a Value>)| {
            let is_ever_absent = values.len() < maps.len();
            let at = Place {
                key: key.to_owned(),
                depth,
                parent,
            };
            let shape = self.shape(&values, is_ever_absent, &at);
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
