//! The narrowest types that hold every value seen at each place.

use std::collections::{BTreeSet, HashMap, HashSet};

use hyperconf::{IndexMap, Value};

use super::names::{Scope, singular};
use super::private::Private;
use super::samples::Samples;
use super::tuple;

/// Keys that become an enum's tag if their values differ.
const TAGS: [&str; 2] = ["_target_", "type"];
/// Past this, a float would round an integer.
const EXACT_IN_FLOAT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

/// The maps of each variant, under its name.
type Variants<'v> = IndexMap<String, Vec<&'v Value>>;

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
    /// The first is the default, unless the enum is untagged.
    pub variants: Vec<Variant>,
}

impl Definition {
    pub fn is_enum(&self) -> bool {
        !self.variants[0].name.is_empty()
    }

    /// Such an enum has no default variant, whose keys would merge with those of the chosen option.
    pub fn is_untagged(&self) -> bool {
        self.is_enum() && self.tag.is_none()
    }
}

pub struct Variant {
    pub name: String,
    pub key: String,
    pub fields: Vec<Field>,
}

pub struct Field {
    pub name: String,
    pub key: String,
    pub shape: Shape,
    /// The first file's value, or null if a file lacks the key. There is none if it would leak into another file, or is private.
    pub default: Option<Value>,
}

pub struct Types {
    /// The root is first, and each comes before those of its fields.
    pub definitions: Vec<Definition>,
    /// Where each definition is used, which gives it its name.
    locations: Vec<Location>,
    is_resolved: bool,
    private: Private,
    /// The dotted keys that config groups fill.
    groups: HashSet<String>,
}

#[derive(Clone)]
struct Location {
    key: String,
    /// With all the keys above it. It is `None` inside a list or a map.
    path: Option<String>,
    depth: usize,
    /// The indices of the definition and the variant that hold it.
    parent: (usize, usize),
}

impl Location {
    fn of_item(&self) -> Self {
        Self {
            key: singular(&self.key),
            path: None,
            ..*self
        }
    }
}

pub fn entries(map: &Value) -> impl Iterator<Item = (&str, &Value)> {
    // mmengine leaves this directive in an untyped dict that had nothing to replace.
    let all = map.entries().into_iter().flatten();
    all.filter(|(key, _)| *key != "_delete_")
}

/// Whether `first`, as a default, would add keys to one of `values`, since maps merge.
fn leaks(first: &Value, values: &[&Value]) -> bool {
    let is_covered = |other: &Value| {
        let own = IndexMap::<_, _>::from_iter(entries(other));
        entries(first).all(|(key, inner)| own.get(key).is_some_and(|it| !leaks(inner, &[it])))
    };
    values.iter().any(|it| !it.is_null() && !is_covered(it))
}

/// Whether a file changes the `tag` of its base, yet keeps a value from it. An enum would drop that value.
fn keeps_base_value(tag: &str, maps: &[&Value]) -> bool {
    let mut tags_at = HashMap::<_, &Value>::new();
    let mut inherited = Vec::new();
    for map in maps {
        let (name, file) = (&map[tag], map[tag].origin().file());
        for (key, value) in entries(map) {
            let place = (value.origin().file(), key);
            if place.0 == file {
                tags_at.entry(place).or_insert(name);
            // A Python file is merged with its bases before any type sees it.
            } else if file.is_some() && !tuple::is_python(name) {
                inherited.push((place, name));
            }
        }
    }
    inherited
        .into_iter()
        .any(|(place, name)| *tags_at.entry(place).or_insert(name) != name)
}

/// The options of a config group, by their sets of keys, each named after the file that has most of its values.
///
/// The smallest come first, since an untagged enum takes the first variant that fits.
fn options<'v>(maps: &[&'v Value]) -> Variants<'v> {
    let mut by_keys = IndexMap::<_, Vec<_>>::new();
    for &map in maps {
        by_keys
            .entry(BTreeSet::from_iter(entries(map).map(|it| it.0)))
            .or_default()
            .push(map);
    }
    by_keys.sort_by(|a, _, b, _| a.len().cmp(&b.len()));
    let mut variants = Variants::new();
    for maps in by_keys.into_values() {
        let mut files = IndexMap::<_, usize>::new();
        for origin in entries(maps[0])
            .map(|it| it.1.origin())
            .chain([maps[0].origin()])
        {
            *files
                .entry(
                    origin
                        .file()
                        .and_then(|it| it.file_stem()?.to_str())
                        .unwrap_or("other"),
                )
                .or_default() += 1;
        }
        files.sort_by(|_, a, _, b| b.cmp(a));
        let numbered = (2..).map(|number| format!("{}_{number}", files.keys()[0]));
        let mut names = files.keys().map(ToString::to_string).chain(numbered);
        variants.insert(
            names
                .find(|it| !variants.contains_key(it))
                .unwrap_or_default(),
            maps,
        );
    }
    variants
}

impl Types {
    pub fn of(root: &str, samples: &Samples) -> Self {
        let mut types = Self {
            definitions: Vec::new(),
            locations: Vec::new(),
            is_resolved: samples.is_resolved,
            private: samples.private.clone(),
            groups: samples.groups.clone(),
        };
        let top = Location {
            key: String::new(),
            path: Some(String::new()),
            depth: 0,
            parent: (0, 0),
        };
        types.define(&top, &Vec::from_iter(&samples.configs));
        types.name(root);
        types
    }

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

    /// Whether the value is an unresolved `${...}` or `???`, whose type is unknown.
    pub fn is_pending(&self, value: &Value) -> bool {
        value
            .as_str()
            .is_some_and(|text| text == "???" || text.contains("${"))
    }

    fn shape(&mut self, values: &[&Value], is_ever_absent: bool, at: &Location) -> Shape {
        if self.is_resolved && values.iter().any(|it| self.is_pending(it)) {
            let known = Vec::from_iter(values.iter().copied().filter(|it| !self.is_pending(it)));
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
        let is_untyped = |it: &&Value| it.tag().is_some() || self.is_pending(it);
        match () {
            () if values.is_empty() || values.iter().any(is_untyped) => Shape::Any,
            () if all(|it| it.as_bool().is_some()) => Shape::Bool,
            () if all(|it| it.as_u64().is_some()) => Shape::Unsigned,
            () if all(|it| it.as_i64().is_some()) => Shape::Signed,
            () if all(fits_float) => Shape::Float,
            () if all(|it| tuple::items(it).is_some()) => {
                let items =
                    Vec::from_iter(values.iter().filter_map(|it| tuple::items(it)).flatten());
                Shape::List(
                    self.shape(&Vec::from_iter(&items), false, &at.of_item())
                        .into(),
                )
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
        Shape::Map([keys, self.shape(&values, false, &at.of_item())].into())
    }

    /// The maps for each value of `tag`, if that key makes them an enum.
    fn variants<'v>(&self, tag: &str, maps: &[&'v Value]) -> Option<Variants<'v>> {
        let mut groups = Variants::new();
        for &map in maps {
            let name = map[tag].as_str().filter(|_| !self.is_pending(&map[tag]))?;
            groups.entry(name.to_owned()).or_default().push(map);
        }
        (groups.len() > 1 && !keeps_base_value(tag, maps)).then_some(groups)
    }

    fn define(&mut self, at: &Location, maps: &[&Value]) -> Shape {
        let by_tag = |&tag| Some((Some(tag), self.variants(tag, maps)?));
        let is_group = at.path.as_ref().is_some_and(|it| self.groups.contains(it));
        // An empty option leaves every key out, which a struct of options says as well.
        let has_keys = maps.iter().all(|it| entries(it).next().is_some());
        // Options that hold only sections are made to be listed together, as in `callbacks=[a,b]`.
        let can_combine = maps
            .iter()
            .flat_map(|it| entries(it))
            .all(|it| it.1.entries().is_some());
        let can_tell_apart = is_group && has_keys && !can_combine;
        let by_keys = || {
            Some((
                None,
                can_tell_apart
                    .then(|| options(maps))
                    .filter(|it| it.len() > 1)?,
            ))
        };
        let as_struct = || (None, [(String::new(), maps.to_vec())].into());
        let (tag, groups) = TAGS
            .iter()
            .find_map(by_tag)
            .or_else(by_keys)
            .unwrap_or_else(as_struct);
        let is_enum = groups.len() > 1;
        let index = self.definitions.len();
        self.definitions.push(Definition {
            name: String::new(),
            tag,
            variants: Vec::new(),
        });
        self.locations.push(at.clone());
        let mut scope = Scope::of_members();
        for (position, (key, maps)) in groups.into_iter().enumerate() {
            let name = if is_enum {
                scope.variant_for(&key)
            } else {
                String::new()
            };
            let fields = self.fields(&maps, tag, (index, position));
            let variant = Variant { name, key, fields };
            self.definitions[index].variants.push(variant);
        }
        Shape::Named(index)
    }

    fn fields(&mut self, maps: &[&Value], tag: Option<&str>, parent: (usize, usize)) -> Vec<Field> {
        let mut groups = IndexMap::<_, Vec<_>>::new();
        for (key, value) in maps.iter().flat_map(|it| entries(it)) {
            if Some(key) != tag {
                groups.entry(key).or_default().push(value);
            }
        }
        let depth = self.locations[parent.0].depth + 1;
        let above = self.locations[parent.0].path.clone();
        let (mut scope, mut fields) = (Scope::of_members(), Vec::new());
        for (key, values) in groups {
            let is_ever_absent = values.len() < maps.len();
            let at = Location {
                key: key.to_owned(),
                path: above
                    .as_ref()
                    .map(|it| format!("{it}.{key}").trim_start_matches('.').to_owned()),
                depth,
                parent,
            };
            let shape = self.shape(&values, is_ever_absent, &at);
            let default = match is_ever_absent {
                true => Some(None::<bool>.into()),
                false => (shape.is_named()
                    || (!leaks(values[0], &values) && !self.private.is_in(values[0])))
                .then(|| values[0].clone()),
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

fn fits_float(value: &Value) -> bool {
    as_float(value).is_some() || value.as_f64().is_some_and(|it| it.abs() < EXACT_IN_FLOAT)
}
