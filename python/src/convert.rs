//! Between Python's objects and [`Value`]s.

use hyperconf_core::{
    Key, Map, Node, Origin, OriginExt, Problem, ProblemExt, ProblemKind, Value, ValueExt, View,
};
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
    /// For each text that an import has become: its full path, and where it was first used.
    imports: IndexMap<String, (String, Option<Origin>)>,
    pub warnings: Vec<Problem>,
}

impl<'a> Export<'a> {
    pub fn new(documents: &'a Documents, writes_full_paths: bool) -> Self {
        Self {
            documents,
            writes_full_paths,
            imports: IndexMap::new(),
            warnings: Vec::new(),
        }
    }

    /// The text for an import. It warns, once, if another import has the same.
    fn text_of<'i>(&mut self, import: &'i Imported, site: Site) -> &'i str {
        if self.writes_full_paths {
            return &import.path;
        }
        let origin = self.documents.origin(site);
        let (path, first) = self
            .imports
            .entry(import.shown.clone())
            .or_insert_with(|| (import.path.clone(), Some(origin.clone())));
        if let Some(first) = first.take_if(|_| *path != import.path) {
            let message = format!(
                "`{path}` and `{}` both become the text `{}`",
                import.path, import.shown
            );
            let problem = Problem::new(ProblemKind::Ignored, message)
                .at(&origin)
                .note_at("the first is imported", &first);
            self.warnings.push(
                problem
                    .with_help(
                        "`Loader::full_import_paths` or `--full-import-paths` keeps them apart",
                    )
                    .into_warning(),
            );
        }
        &import.shown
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
            Data::Imported(ref it) => Node::Name(self.owned(to.text_of(it, object.site))?.into()),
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
