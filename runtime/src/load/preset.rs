//! A preset that the user chose, as a layer above the program's own files.
//!
//! A preset is a whole config. Its layer has only what it sets: the keys that its code names, and the values that are not the defaults.

use hyperconf_core::merge::{self, Action, Change, Layer, LayerKind};
use hyperconf_core::schema::VERSION;
use hyperconf_core::{Key, KeyPath, Map, Role, Schema, Segment, Trail, Value, ValueExt};

use crate::arguments::path_of;

#[derive(Clone)]
pub(super) struct Preset {
    pub config: Value,
    pub named: Vec<KeyPath>,
}

impl Preset {
    pub fn changes(&self, schema: &'static Schema, rank: usize) -> Vec<Change> {
        let mut layer = PresetLayer {
            named: &self.named,
            rank,
            changes: Vec::new(),
        };
        layer.add(
            schema,
            &self.config,
            Some(&merge::defaults(schema)),
            &Trail::ROOT,
        );
        layer.changes
    }
}

struct PresetLayer<'a> {
    named: &'a [KeyPath],
    rank: usize,
    changes: Vec<Change>,
}

impl PresetLayer<'_> {
    fn add(
        &mut self,
        schema: &'static Schema,
        value: &Value,
        default: Option<&Value>,
        at: &Trail<'_>,
    ) {
        let path = at.path();
        if default == Some(value) && !self.named.iter().any(|named| named.overlaps(&path)) {
            return;
        }
        let mut push = |action, part: Value, kind| {
            let keys = path_of(&path.0, &value.origin);
            self.changes
                .push(Change::new(keys, action, part, Layer::new(self.rank, kind)));
        };
        let section = |entries| Value::map(entries, value.origin.clone());
        let default = default.filter(|default| default.is_map());
        let has_removed_keys = default.is_some_and(|default| {
            default
                .pairs()
                .iter()
                .any(|(key, _)| value.child(key.as_str()).is_none())
        });
        let (default, tag) = match schema.core() {
            _ if !value.is_map() || self.named.contains(&path) => {
                return push(Action::Put, value.clone(), LayerKind::Value);
            }
            Schema::Enum(variants) if variants.written_tag().is_some() => {
                let name = variants.name_in(value);
                push(
                    Action::Set,
                    section(Map::of(variants.tag, name.clone())),
                    LayerKind::WholeConfig,
                );
                let same = default
                    .filter(|default| variants.name_in(default) == name)
                    .cloned();
                (
                    same.unwrap_or_else(|| merge::defaults_under(schema, name.clone())),
                    variants.tag,
                )
            }
            core if (core.section().is_some() || matches!(core, Schema::Any))
                && !has_removed_keys =>
            {
                push(Action::Set, section(Map::default()), LayerKind::Value);
                (
                    default.cloned().unwrap_or_else(|| merge::defaults(core)),
                    VERSION,
                )
            }
            _ => return push(Action::Put, value.clone(), LayerKind::Value),
        };
        let is_set = |(key, _): &&(Key, Value)| {
            !key.is(tag)
                && !key.is(VERSION)
                && schema
                    .fields_called(key.as_str())
                    .iter()
                    .all(|field| field.role != Role::Computed)
        };
        for (key, part) in value.pairs().iter().filter(is_set) {
            let (key, inner) = (
                key.as_str(),
                schema.at(&[Segment::Key(key.as_str().to_owned())]),
            );
            self.add(
                inner.unwrap_or(&Schema::Any),
                part,
                default.child(key),
                &at.key(key),
            );
        }
    }
}
