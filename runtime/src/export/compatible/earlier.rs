//! An earlier type, as its JSON Schema describes it.

use hyperconf_core::schema::{Redirect, VERSION};
use hyperconf_core::{Key, Map, Origin, Value, ValueExt};

use crate::hydra::PARTIAL;

/// The forms that a value could have.
pub(super) type Forms = Vec<Form>;

#[derive(Clone)]
pub(super) enum Form {
    /// An untyped value, or a serde type.
    Any,
    Null,
    /// The mask of a secret.
    Mask,
    Bool,
    Integer(Bounds),
    Float {
        bounds: Bounds,
        is_f64: bool,
    },
    /// With the name of its notation, if the schema has it.
    Text(Option<String>),
    Names(Vec<String>),
    List(Forms),
    Tuple(Vec<Forms>),
    Map(Forms),
    Section(Section),
}

#[derive(Clone, Default)]
pub(super) struct Section {
    pub version: Option<u64>,
    pub fields: Map<Forms>,
    /// The forms of the keys that no field had, if they were kept.
    pub extra: Option<Forms>,
    /// Whether a key has been moved out of it.
    has_lost_keys: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Bounds {
    least: f64,
    most: f64,
}

impl Bounds {
    pub fn of(number: &Value) -> Self {
        let limit = |keyword: &str| number[keyword].as_f64();
        let is_integer = number["type"] == "integer";
        let below = |end: f64| {
            if is_integer {
                end - 1.0
            } else {
                end.next_down()
            }
        };
        let most = limit("exclusiveMaximum").map(below).or(limit("maximum"));
        Self {
            least: limit("minimum").unwrap_or(f64::NEG_INFINITY),
            most: most.unwrap_or(f64::INFINITY),
        }
    }

    pub fn contain(self, other: Self) -> bool {
        self.least <= other.least && other.most <= self.most
    }
}

/// Reads what `json_schema` has written.
pub(super) fn read(document: &Value) -> Forms {
    let (definitions, open) = (&document["definitions"], Vec::new());
    Reader { definitions, open }.forms(document)
}

struct Reader<'a> {
    definitions: &'a Value,
    /// The recursive types being read. Each is opened once.
    open: Vec<&'a str>,
}

impl<'a> Reader<'a> {
    fn forms(&mut self, json: &'a Value) -> Forms {
        if let Some(pointer) = json["$ref"].as_str() {
            let name = pointer.trim_start_matches("#/definitions/");
            if self.open.contains(&name) {
                return Vec::new();
            }
            self.open.push(name);
            let forms = self.forms(&self.definitions[name]);
            self.open.pop();
            return forms;
        }
        match json.child("anyOf").or(json.child("allOf")) {
            Some(choices) => choices
                .items()
                .iter()
                .flat_map(|it| self.forms(it))
                .collect(),
            None => Vec::from_iter(self.form(json)),
        }
    }

    /// `None` for a spelling that only people use, such as `1_000` or a reference.
    fn form(&mut self, json: &'a Value) -> Option<Form> {
        let (kind, comment) = (&json["type"], json["$comment"].as_str());
        Some(match kind.as_str().or(kind[0].as_str()) {
            _ if json.child("pattern").is_some() => return None,
            Some("boolean") => Form::Bool,
            Some("integer") => Form::Integer(Bounds::of(json)),
            Some("number") => Form::Float {
                bounds: Bounds::of(json),
                is_f64: comment == Some("f64"),
            },
            Some("string") => Form::Text(comment.map(str::to_owned)),
            Some("array") => match json["items"].as_list() {
                Some(items) => Form::Tuple(items.iter().map(|it| self.forms(it)).collect()),
                None => Form::List(self.forms(&json["items"])),
            },
            Some(_) if json["properties"].child(PARTIAL).is_some() => {
                Form::Section(self.section(json))
            }
            Some(_) => Form::Map(self.forms(&json["additionalProperties"])),
            None if json.child("const").is_some() => Form::Mask,
            None => match json["enum"].items() {
                [] => Form::Any,
                [first, ..] if first.is_null() => Form::Null,
                names => Form::Names(
                    names
                        .iter()
                        .map(|it| it.as_str().map(str::to_owned))
                        .collect::<Option<_>>()?,
                ),
            },
        })
    }

    fn section(&mut self, json: &'a Value) -> Section {
        let (properties, others) = (&json["properties"], &json["additionalProperties"]);
        let mut fields = Map::default();
        // A directive such as `_delete_` has one form, and a field has several.
        for (key, field) in properties
            .pairs()
            .iter()
            .filter(|it| it.1.child("anyOf").is_some())
        {
            fields.push(key.clone(), self.forms(field));
        }
        Section {
            version: properties[VERSION]["maximum"].as_u64(),
            fields,
            extra: others.is_map().then(|| self.forms(others)),
            has_lost_keys: false,
        }
    }
}

fn sections(forms: &mut Forms) -> impl Iterator<Item = &mut Section> {
    forms.iter_mut().filter_map(|form| match form {
        Form::Section(section) => Some(section),
        _ => None,
    })
}

impl Section {
    /// Does to the type what `moved` and `removed` do to a saved config.
    pub fn redirect(&mut self, redirects: &[Redirect]) {
        for _ in redirects {
            for Redirect { from, to } in redirects {
                if let (Some((key, forms)), Ok((keys, _))) = (self.take(from), to) {
                    self.put(keys, &key.origin, forms);
                }
            }
        }
    }

    fn take(&mut self, keys: &[&str]) -> Option<(Key, Forms)> {
        let (first, rest) = keys.split_first()?;
        if rest.is_empty() {
            self.has_lost_keys |= self.fields.contains(first);
            return self.fields.remove_entry(first);
        }
        let mut taken =
            Vec::from_iter(sections(self.fields.get_mut(first)?).filter_map(|it| it.take(rest)));
        let (key, mut forms) = taken.pop()?;
        self.has_lost_keys = true;
        forms.extend(taken.into_iter().flat_map(|it| it.1));
        Some((key, forms))
    }

    fn put(&mut self, keys: &[&str], origin: &Origin, mut forms: Forms) {
        let Some((first, rest)) = keys.split_first() else {
            for section in sections(&mut forms) {
                self.version = self.version.or(section.version);
                self.extra = self.extra.take().or(section.extra.take());
                for (key, forms) in std::mem::take(&mut section.fields) {
                    self.put(&[key.as_str()], &key.origin, forms);
                }
            }
            return;
        };
        let mut there = self.fields.remove(first).unwrap_or_default();
        if sections(&mut there).next().is_none() {
            if rest.is_empty() {
                there.append(&mut forms);
            } else {
                there.push(Form::Section(Self::default()));
            }
        }
        for section in sections(&mut there) {
            section.put(rest, origin, forms.clone());
        }
        self.fields.push(Key::text(*first, origin.clone()), there);
    }
}

/// Whether nothing is left of a section whose keys have moved.
pub(super) fn is_emptied(forms: &Forms) -> bool {
    let is_empty = |form: &Form| match form {
        Form::Section(it) => {
            it.has_lost_keys && it.fields.iter().all(|(_, forms)| is_emptied(forms))
        }
        _ => false,
    };
    forms.iter().any(is_empty)
        && forms
            .iter()
            .all(|it| is_empty(it) || matches!(it, Form::Null))
}
