//! Between Python's objects and [`Value`]s.

use std::rc::Rc;

use hyperconf_core::{Key, Map, Node, Origin, OriginExt, Value, ValueExt, View};
use indexmap::IndexMap;

use super::budget::{Outcome, WRITE_IT_OUT, raise, too_large, unsupported};
use super::heap::{Data, Heap, Imported, Object, Site, self_keyed};
use super::inherit::DELETE;
use super::syntax::tree::Span;

/// The documents that have been read, by their numbers.
#[derive(Default)]
pub(super) struct Documents(pub Vec<Origin>);

impl Documents {
    pub fn origin(&self, site: Site) -> Origin {
        self.0
            .get(site.document as usize)
            .map_or(Origin::CODE, |source| source.slice(site.span.range()))
    }
}

/// The state of turning one object into a value.
pub(super) struct Export<'a> {
    documents: &'a Documents,
    writes_full_paths: bool,
    /// For each name that an import has, the imports that have it.
    imports: IndexMap<String, Vec<Rc<Imported>>>,
    keeps_imports_apart: bool,
}

impl<'a> Export<'a> {
    pub fn new(documents: &'a Documents, writes_full_paths: bool) -> Self {
        Self {
            documents,
            writes_full_paths,
            imports: IndexMap::new(),
            keeps_imports_apart: false,
        }
    }

    /// Says whether two imports have become one text. If so, the next export tells them apart.
    pub fn keep_imports_apart(&mut self) -> bool {
        let clash = |same: &Vec<Rc<Imported>>| same.iter().any(|other| other.path != same[0].path);
        self.keeps_imports_apart = self.imports.values().any(clash);
        self.keeps_imports_apart
    }

    /// An import's own name. If another has that too, it is the name after `as`, or else its full path.
    fn text_of<'i>(&mut self, import: &'i Rc<Imported>) -> &'i str {
        if self.writes_full_paths {
            return &import.path;
        }
        let same = self.imports.entry(import.shown.clone()).or_default();
        if !self.keeps_imports_apart {
            if !same
                .iter()
                .any(|other| (&other.path, &other.written) == (&import.path, &import.written))
            {
                same.push(Rc::clone(import));
            }
            return &import.shown;
        }
        let mut rivals = same
            .iter()
            .filter(|other| other.path != import.path)
            .peekable();
        match (
            rivals.peek().is_some(),
            rivals.any(|other| other.written == import.written),
        ) {
            (false, _) => &import.shown,
            (true, false) => &import.written,
            (true, true) => &import.path,
        }
    }
}

impl Heap {
    pub fn export(&mut self, object: &Object, to: &mut Export<'_>, depth: usize) -> Outcome<Value> {
        self.here = object.site;
        self.budget.reserve::<Value>(1)?;
        let node = match object.data {
            Data::None => Node::Null,
            Data::Bool(flag) => Node::Bool(flag),
            Data::Int(number) => Value::from(number).node,
            Data::Float(number) => Node::Float(number),
            Data::Text(ref text) => Node::Text(self.owned(text)?.into()),
            Data::Function(name) => Node::Name(name.into()),
            Data::Imported(ref it) if it.path.starts_with("math.") => {
                return Err(unsupported(format_args!("`{}`", it.path), WRITE_IT_OUT));
            }
            Data::Imported(ref it) => Node::Name(self.owned(to.text_of(it))?.into()),
            Data::Closure(_) => {
                return Err(unsupported(
                    "a function as a value",
                    "call it, or give its name as text",
                ));
            }
            Data::Dict(dict) => Node::Map(self.export_dict(dict, to, depth)?.into()),
            Data::Iterator(_) => {
                return Err(unsupported(
                    "an iterator as a value",
                    "put `list(...)` around it",
                ));
            }
            Data::Inherited(_) => return Err(object.data.is_not("a value")),
            _ => {
                let (depth, mut items) = (self.budget.deeper(depth)?, self.members(&object.data)?);
                if matches!(object.data, Data::Set(_)) {
                    // A set has no order, so any will do where there is no natural one.
                    if let Ok(sorted) = self.sort(self_keyed(items.clone())) {
                        items = sorted.into_iter().map(|(_, item)| item).collect();
                    }
                }
                let mut values = Vec::with_capacity(items.len());
                for item in &items {
                    values.push(self.export(item, to, depth)?);
                }
                self.budget.release::<Object>(items.len());
                Node::List(values.into())
            }
        };
        Ok(Value::new(node, to.documents.origin(object.site)))
    }

    fn owned(&mut self, text: &str) -> Outcome<String> {
        self.budget
            .reserve::<u8>(text.len())
            .map(|()| text.to_owned())
    }

    fn export_dict(&mut self, dict: usize, to: &mut Export<'_>, depth: usize) -> Outcome<Map> {
        let (depth, length) = (self.budget.deeper(depth)?, self.dicts[dict].entries.len());
        let mut map = Map::with_capacity(length);
        for index in 0..length {
            let entry = self.dicts[dict].entries[index].clone();
            let key = match &entry.key.data {
                Data::Text(text) => Some(Key::text(
                    self.owned(text)?,
                    to.documents.origin(entry.key.site),
                )),
                _ => Key::from_value(self.export(&entry.key, to, depth)?),
            };
            let key =
                key.ok_or_else(|| unsupported("a tuple as a key of the config", "use a str"))?;
            let value = self.export(&entry.value, to, depth)?;
            if map.insert(key, value).is_some() {
                self.here = entry.key.site;
                return Err(raise(
                    "this key is spelled as another of its dict, and a config cannot tell them apart",
                ));
            }
        }
        // `_delete_` goes back in, so that the dict also replaces a default or an earlier layer.
        // Its origin in code shows that it has already been applied.
        if self.dicts[dict].replaces && !map.contains(DELETE) {
            map.push(Key::text(DELETE, Origin::CODE), true.into());
        }
        Ok(map)
    }

    /// The object for a value of a YAML, JSON or TOML base.
    pub fn of_value(&mut self, value: &Value, document: u32) -> Outcome<Object> {
        let range = value.origin.span().map_or(0..0, |(_, range)| range);
        let span = Span::of(range);
        let site = Site { document, span };
        self.here = site;
        self.budget.step(1)?;
        let data = match value.view() {
            _ if value.tag.is_some() => {
                return Err(unsupported(
                    "a YAML tag in the base of a Python file",
                    "use a `type` key",
                ));
            }
            View::Null => Data::None,
            View::Bool(flag) => Data::Bool(flag),
            View::Integer(whole) => Data::Int(whole.to().ok_or_else(too_large)?),
            View::Float(number) => Data::Float(number),
            View::Text(text) => self.text(text)?,
            View::List(items) => {
                let items = items
                    .iter()
                    .map(|item| self.of_value(item, document))
                    .collect::<Outcome<_>>()?;
                Data::List(self.store(items)?)
            }
            View::Map(entries) => {
                let dict = self.new_dict(entries.len())?;
                for (key, value) in entries {
                    let key = self.of_value(&key.to_value(), document)?;
                    let value = self.of_value(value, document)?;
                    self.insert(dict, key, value)?;
                }
                Data::Dict(dict)
            }
        };
        Ok(Object { data, site })
    }
}
