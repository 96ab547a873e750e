//! The narrowest types that hold every value seen at each place.

use std::collections::HashSet;
use std::path::Path;

use hyperconf::{IndexMap, Value};

use super::names::{Scope, singular};
use super::samples::{Samples, is_pending};
use super::tuple;
use super::variants::{self, Tagged, entries, files_of, is_in_group};

/// Past this, a float would round an integer.
const EXACT_IN_FLOAT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

#[derive(PartialEq)]
pub enum Shape {
    Bool,
    Unsigned,
    Signed,
    Float,
    Text,
    Any,
    Optional(Box<Shape>),
    Deferred(Box<Shape>),
    List(Box<Shape>),
    /// Its keys, and its values.
    Map(Box<[Shape; 2]>),
    /// The definition at this index.
    Named(usize),
}

pub struct Definition {
    pub name: String,
    /// An enum's tag, if it has one. A struct has a single variant, with no name.
    pub tag: Option<&'static str>,
    /// The first is the default, if the types have defaults.
    pub variants: Vec<Variant>,
}

impl Definition {
    pub fn is_enum(&self) -> bool {
        !self.variants[0].name.is_empty()
    }
}

#[derive(PartialEq)]
pub struct Variant {
    pub name: String,
    pub key: String,
    pub fields: Vec<Field>,
}

#[derive(PartialEq)]
pub struct Field {
    pub name: String,
    pub key: String,
    pub shape: Shape,
    /// The first file's value, or null if a file lacks the key. There is none if it would leak into another file, is private, or is in a Hydra tree.
    pub default: Option<Value>,
}

pub struct Types {
    /// The root is first, and each comes before those of its fields.
    pub definitions: Vec<Definition>,
    /// The files of a Hydra tree have all its values. A default could only supply one that a command line has removed.
    pub has_defaults: bool,
}

struct Learner<'a> {
    samples: &'a Samples,
    definitions: Vec<Definition>,
    /// Where each definition is first used, which gives it its name.
    locations: Vec<Location>,
}

#[derive(Clone)]
struct Location {
    key: String,
    /// Whether several files of a Hydra tree can add to it. A list's item comes whole from one.
    is_composed: bool,
    depth: usize,
    /// The indices of the definition and the variant that hold it.
    parent: (usize, usize),
}

/// Whether `first`, as a default, would add keys to one of `values`, since maps merge.
fn leaks(first: &Value, values: &[&Value]) -> bool {
    let is_covered = |other: &Value| {
        let own = IndexMap::<_, _>::from_iter(entries(other));
        entries(first).all(|(key, inner)| own.get(key).is_some_and(|it| !leaks(inner, &[it])))
    };
    values.iter().any(|it| !it.is_null() && !is_covered(it))
}

impl Types {
    pub fn of(root: &str, samples: &Samples) -> Self {
        let mut learner = Learner {
            samples,
            definitions: Vec::new(),
            locations: Vec::new(),
        };
        let top = Location {
            key: String::new(),
            is_composed: samples.is_tree(),
            depth: 0,
            parent: (0, 0),
        };
        learner.define(
            &top,
            &Vec::from_iter(samples.learned.iter().map(|sample| &sample.config)),
        );
        learner.name(root);
        Self {
            definitions: learner.definitions,
            has_defaults: !samples.is_tree(),
        }
    }
}

impl Learner<'_> {
    /// Names the types. If several have the same key, the outermost gets the short name.
    fn name(&mut self, root: &str) {
        let mut names = Scope::of_types(root);
        root.clone_into(&mut self.definitions[0].name);
        let mut others = Vec::from_iter(self.locations.iter().enumerate().skip(1));
        others.sort_by_key(|(_, place)| place.depth);
        for (index, Location { key, parent, .. }) in others {
            let holder = &self.definitions[parent.0];
            let parent = if holder.is_enum() {
                &holder.variants[parent.1].name
            } else {
                &holder.name
            };
            self.definitions[index].name = names.type_for(key, parent);
        }
    }

    fn shape(&mut self, values: &[&Value], is_ever_absent: bool, at: &Location) -> Shape {
        if self.samples.is_resolved && values.iter().any(|it| is_pending(it)) {
            let known = Vec::from_iter(values.iter().copied().filter(|it| !is_pending(it)));
            return Shape::Deferred(self.shape(&known, is_ever_absent, at).into());
        }
        let mut given = values.to_vec();
        given.retain(|it| !it.is_null() || it.tag().is_some());
        if given.len() == values.len() && !is_ever_absent {
            return self.shape_of_given(&given, at);
        }
        // An `Option<String>` would read the text `None` as null.
        if given.iter().any(|it| it.as_str() == Some("None")) {
            return Shape::Any;
        }
        Shape::Optional(self.shape_of_given(&given, at).into())
    }

    fn shape_of_given(&mut self, values: &[&Value], at: &Location) -> Shape {
        let all = |test: fn(&Value) -> bool| values.iter().all(|it| test(it));
        let is_untyped = |it: &&Value| it.tag().is_some() || is_pending(it);
        match () {
            () if values.is_empty() || values.iter().any(is_untyped) => Shape::Any,
            () if all(|it| it.as_bool().is_some()) => Shape::Bool,
            () if all(|it| it.as_u64().is_some()) => Shape::Unsigned,
            () if all(|it| it.as_i64().is_some()) => Shape::Signed,
            () if all(fits_float) => Shape::Float,
            () if all(|it| tuple::items(it).is_some()) => {
                let items =
                    Vec::from_iter(values.iter().filter_map(|it| tuple::items(it)).flatten());
                let at = Location {
                    key: singular(&at.key),
                    is_composed: false,
                    ..*at
                };
                Shape::List(self.shape(&Vec::from_iter(&items), false, &at).into())
            }
            () if all(|it| it.as_str().is_some()) => Shape::Text,
            () if all(|it| it.entries().is_some()) => self.shape_of_maps(values, at),
            () => Shape::Any,
        }
    }

    fn shape_of_maps(&mut self, maps: &[&Value], at: &Location) -> Shape {
        let (keys, values): (Vec<_>, Vec<_>) = maps.iter().flat_map(|it| entries(it)).unzip();
        let is_integer = |key: &&str| key.parse::<i64>().is_ok_and(|it| it.to_string() == *key);
        let keys = match () {
            // No field can have the empty key.
            () if keys.is_empty() || keys.contains(&"") => Shape::Text,
            () if keys.iter().all(is_integer) => Shape::Signed,
            () => return self.define(at, maps),
        };
        Shape::Map(
            [
                keys,
                self.shape(
                    &values,
                    false,
                    &Location {
                        key: singular(&at.key),
                        ..*at
                    },
                ),
            ]
            .into(),
        )
    }

    fn define(&mut self, at: &Location, maps: &[&Value]) -> Shape {
        let (tag, variants, group) = match variants::tagged(maps, at.is_composed, self.samples) {
            Some(Tagged {
                tag,
                variants,
                group,
            }) => (Some(tag), variants, group),
            None => (None, [(String::new(), maps.to_vec())].into(), None),
        };
        let (index, mut scope) = (self.definitions.len(), Scope::of_members());
        self.definitions.push(Definition {
            name: String::new(),
            tag,
            variants: Vec::new(),
        });
        self.locations.push(at.clone());
        let mut shared = Shared {
            values: by_key(maps, tag),
            keys: Vec::new(),
        };
        shared.values.retain(|key, values| {
            let Some(group) = &group else { return false };
            // What another group's file puts here comes with any option.
            let is_foreign = values
                .iter()
                .flat_map(|value| files_of(value))
                .any(|file| !is_in_group(file, group));
            shared.keys.extend(is_foreign.then_some(*key));
            // One option's `0` is no integer if another has a fraction there.
            is_foreign || values.iter().all(|value| fits_float(value))
        });
        for (position, (key, maps)) in variants.into_iter().enumerate() {
            let name = tag.map_or(String::new(), |_| scope.variant_for(&key));
            let fields = self.fields(&maps, tag, &shared, (index, position));
            self.definitions[index]
                .variants
                .push(Variant { name, key, fields });
        }
        Shape::Named(self.shared_with_earlier(index))
    }

    /// The index of an earlier definition that is like the one at `index`, which it then replaces. Otherwise, that index.
    fn shared_with_earlier(&mut self, index: usize) -> usize {
        let (own, key) = (&self.definitions[index], &self.locations[index].key);
        // Two sections with one field each are often alike by chance.
        let is_like = |&other: &usize| {
            let (earlier, is_large) = (
                &self.definitions[other],
                own.variants.len() > 1 || own.variants[0].fields.len() > 1,
            );
            earlier.tag == own.tag
                && earlier.variants == own.variants
                && (is_large || self.locations[other].key == *key)
        };
        let Some(earlier) = (1..index).find(is_like) else {
            return index;
        };
        self.definitions.truncate(index);
        self.locations.truncate(index);
        earlier
    }

    fn fields(
        &mut self,
        maps: &[&Value],
        tag: Option<&str>,
        shared: &Shared<'_>,
        parent: (usize, usize),
    ) -> Vec<Field> {
        let (above, mut keys) = (self.locations[parent.0].clone(), by_key(maps, tag));
        shared
            .keys
            .iter()
            .for_each(|key| _ = keys.entry(key).or_default());
        // Any one of these files is enough for the section to be there.
        let makers = HashSet::<&Path>::from_iter(
            maps.iter()
                .filter(|_| above.is_composed)
                .flat_map(|map| files_of(tag.map_or(map, |tag| &map[tag]))),
        );
        let (mut scope, mut fields) = (Scope::of_members(), Vec::new());
        for (key, values) in keys {
            let givers = HashSet::<&Path>::from_iter(
                values
                    .iter()
                    .filter(|_| above.is_composed)
                    .flat_map(|value| files_of(value)),
            );
            let is_certain = givers.is_superset(&makers)
                || givers
                    .iter()
                    .any(|&file| self.samples.primaries.contains(file));
            let is_ever_absent = values.len() < maps.len() || !is_certain;
            let at = Location {
                key: key.to_owned(),
                depth: above.depth + 1,
                parent,
                ..above
            };
            let shape = self.shape(
                shared.values.get(key).unwrap_or(&values),
                is_ever_absent,
                &at,
            );
            let default = match values.first().filter(|_| !is_ever_absent) {
                None => Some(None::<bool>.into()),
                Some(_) if self.samples.is_tree() => None,
                Some(&first) => (shape.is_named()
                    || (!leaks(first, &values) && !self.samples.private.is_in(first)))
                .then(|| first.clone()),
            };
            fields.push(Field {
                name: scope.field_for(key),
                key: at.key,
                shape,
                default,
            });
        }
        fields
    }
}

type ByKey<'v> = IndexMap<&'v str, Vec<&'v Value>>;

/// What the variants of a group's enum have in common.
struct Shared<'v> {
    /// Every variant must take these.
    keys: Vec<&'v str>,
    /// The keys that have one type in all variants, each with its values in all of them.
    values: ByKey<'v>,
}

/// The values of `maps` under each key but the `tag`.
fn by_key<'v>(maps: &[&'v Value], tag: Option<&str>) -> ByKey<'v> {
    let mut keys = ByKey::new();
    for (key, value) in maps
        .iter()
        .flat_map(|map| entries(map))
        .filter(|(key, _)| Some(*key) != tag)
    {
        keys.entry(key).or_default().push(value);
    }
    keys
}

impl Shape {
    pub fn is_scalar(&self) -> bool {
        use Shape::*;
        matches!(self, Bool | Unsigned | Signed | Float | Text)
    }

    fn is_named(&self) -> bool {
        match self {
            Self::Optional(inner) => inner.is_named(),
            _ => matches!(self, Self::Named(_)),
        }
    }
}

/// The value's number, if it is a float and not an integer.
pub fn as_float(value: &Value) -> Option<f64> {
    let number = value.as_f64()?;
    let float = Value::from(number);
    (number.is_nan() || float == *value).then_some(number)
}

pub fn fits_float(value: &Value) -> bool {
    as_float(value).is_some() || value.as_f64().is_some_and(|it| it.abs() < EXACT_IN_FLOAT)
}
