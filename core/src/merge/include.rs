//! A file as one section of a config: `model=@config.json`, or `_base_` inside the section.

use super::directive::DELETE;
use super::{Action, Change, History, Layer, LayerKind, Merger};
use crate::format::BASE_KEYS;
use crate::origin::Document;
use crate::{
    ErrorExt, Map, Node, OriginExt, ProblemExt, Record, Result, Schema, Trail, Value, ValueExt,
    Variant,
};

/// Reads the file at a written path for a section of this type. It gives a change for that file
/// and for each of its bases, lowest first. Unless it is told that the section starts afresh, it leaves out the bases that it has given.
pub type Includer<'a> = Box<dyn FnMut(&Value, &'static Schema, bool) -> Result<Vec<Change>> + 'a>;

fn mentions_base(text: &str) -> bool {
    // Every load asks this of every file. One pass with no early exit is vectorized, and rules out most.
    let from = |offset| text.as_bytes().get(offset..).unwrap_or_default();
    let windows = from(0).iter().zip(from(1)).zip(from(5));
    let is_likely = windows.fold(false, |found, ((&first, &second), &last)| {
        found | ((first == b'_') & (second | 0x20 == b'b') & (last == b'_'))
    });
    is_likely && BASE_KEYS.iter().any(|key| text.contains(key))
}

impl Change {
    /// Whether it may name a file for a section.
    pub fn mentions_include(&self) -> bool {
        if self.is_unparsed {
            let text = self.value.spelling().unwrap_or_default();
            return text.starts_with('@')
                || mentions_base(text)
                || self.path.iter().any(|key| mentions_base(key.as_str()));
        }
        // Searching a file's text is quicker than searching its tree. A Python file's tree has its bases in it.
        let may_have_base =
            |file: &Document| self.layer.kind == LayerKind::PythonFile || mentions_base(&file.text);
        let has_base = |value: &Value| {
            value
                .pairs()
                .iter()
                .any(|(key, _)| mentions_base(key.as_str()))
        };
        self.may_include()
            && self.value.origin.document().is_none_or(may_have_base)
            && self.value.any(&has_base)
    }

    fn may_include(&self) -> bool {
        let is_written = self.layer.has_directives() || self.layer.kind == LayerKind::PythonFile;
        is_written || (self.layer.kind == LayerKind::Environment && self.is_unparsed)
    }

    /// The path in `key=@path`.
    fn path_after_at(&self) -> Option<Value> {
        let is_bare = self.sets_here()
            && self.layer.is_from_shell()
            && matches!(self.value.node, Node::Plain(_));
        let path = self
            .value
            .spelling()
            .filter(|_| is_bare)?
            .strip_prefix('@')?;
        Some(Value::text(path, self.value.origin.clone()))
    }

    /// Takes out what must come before the section's bases: `_delete_`, and the choice of a variant.
    fn take_start(&mut self, schema: &'static Schema) -> Self {
        let mut entries = Map::default();
        if let Some((key, flag)) = self
            .value
            .as_map_mut()
            .and_then(|it| it.remove_entry(DELETE))
        {
            entries.push(key, flag);
        }
        if let Some((key, name)) = schema.tag().and_then(|tag| self.value.as_map()?.entry(tag)) {
            entries.push(key.clone(), name.clone());
        }
        let start = Value {
            tag: self.value.tag.clone(),
            ..Value::map(entries, self.value.origin.clone())
        };
        Self::of_entry(self.key.clone(), start, self.layer)
    }
}

impl Schema {
    /// Whether `_base_` in it can only be a directive, since no field would keep the key.
    pub fn takes_base(&'static self) -> bool {
        let is_free = |it: &Record| {
            it.extra().is_none() && BASE_KEYS.iter().all(|key| it.field(key).is_none())
        };
        match self {
            Self::Record(record) => record.section().is_some_and(is_free),
            Self::Enum(it) => {
                it.written_tag().is_some()
                    && it.variants.iter().filter_map(Variant::section).all(is_free)
            }
            _ => false,
        }
    }
}

impl Merger<'_> {
    /// Puts the files that `history` names into it, if `schema` is a section. Says whether there were any.
    pub(super) fn include_in_section(
        &mut self,
        schema: &'static Schema,
        history: &mut History,
        at: &Trail<'_>,
    ) -> bool {
        self.includer.is_some()
            && (schema.section().is_some() || schema.takes_base())
            && self.include(schema, schema.takes_base(), history, at)
    }

    pub(super) fn include(
        &mut self,
        schema: &'static Schema,
        takes_base: bool,
        history: &mut History,
        at: &Trail<'_>,
    ) -> bool {
        let (before, mut is_first) = (self.files_included, true);
        for mut change in std::mem::take(&mut history.changes) {
            let (changes, layer) = (&mut history.changes, change.layer);
            let names_base = matches!(&change.path[..], [key] if BASE_KEYS.contains(&key.as_str()));
            is_first |= change.value.child(DELETE).is_some();
            if !change.may_include() {
                changes.push(change);
            } else if let Some(path) = change.path_after_at() {
                self.read_included(&path, schema, layer, changes, &mut is_first, at);
            } else if takes_base && names_base && change.action == Action::Set {
                self.read_included(&change.value, schema, layer, changes, &mut is_first, at);
            } else {
                for key in BASE_KEYS {
                    if takes_base && change.sets_here() && change.value.child(key).is_some() {
                        let paths = change.value.take_key(key).unwrap_or_default();
                        changes.push(change.take_start(schema));
                        self.read_included(&paths, schema, layer, changes, &mut is_first, at);
                    }
                }
                changes.push(change);
            }
        }
        self.files_included > before
    }

    /// Adds the files at one or more `paths`, which `layer` names, to `changes`.
    fn read_included(
        &mut self,
        paths: &Value,
        schema: &'static Schema,
        layer: Layer,
        changes: &mut Vec<Change>,
        is_first: &mut bool,
        at: &Trail<'_>,
    ) {
        let single = std::slice::from_ref(paths);
        for path in paths
            .as_list()
            .unwrap_or(if paths.is_null() { &[] } else { single })
        {
            match self.includer.as_mut().map_or(Ok(Vec::new()), |read| {
                read(path, schema, std::mem::take(is_first))
            }) {
                Ok(files) => {
                    for mut file in files {
                        self.files_included += 1;
                        (file.layer.rank, file.layer.included) = (layer.rank, self.files_included);
                        changes.push(file);
                    }
                }
                // With the section's key, its fields are not also reported as missing.
                Err(error) => error
                    .into_problems()
                    .into_iter()
                    .for_each(|it| self.report(it.for_key(at.path()))),
            }
        }
    }
}
