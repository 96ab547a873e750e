//! Switching the variant of an enum inside a serde type, which has no schema to show its enums.
//!
//! The layers are merged once on trial. Where one changes a map, the type is given nonsense there,
//! and its complaint tells whether that map is an enum. The old variant's keys are then removed before that layer.

use super::switch::{add_values_set, by_layer, resetting};
use super::{Action, Change, History, Merger};
use crate::schema::Verdict;
use crate::{
    Field, Key, KeyPath, Map, Origin, OriginExt, Problem, ProblemExt, ProblemKind, Schema, Segment,
    Trail, Value, ValueExt,
};

/// A change of variant.
struct Switch {
    /// Where the enum is, below the field.
    path: KeyPath,
    /// The key that names the variant, and its new value. An enum in serde's default layout has none.
    tag: Option<(String, Value)>,
    /// The keys of the old variant.
    keys: Vec<String>,
}

/// A serde type, and a tree of it to ask about.
struct Oracle<'a> {
    read: fn(&Value) -> Verdict,
    tree: &'a Value,
}

impl Merger<'_> {
    /// Makes each layer that switches a variant in the serde `field` first remove the old variant's keys.
    pub(super) fn switch_serde_variants(
        &mut self,
        field: &Field,
        history: &mut History,
        at: &Trail<'_>,
    ) {
        let has_earlier = history.base.is_some() || by_layer(&history.changes).nth(1).is_some();
        let Some(read) = (has_earlier && !history.changes.is_empty())
            .then(|| field.serde_shape().try_reading)
            .flatten()
        else {
            return;
        };
        let context = self.context.trial();
        let on_trial = |base: Option<Value>, changes: &[Change]| {
            let history = History {
                base,
                changes: changes.to_vec(),
            };
            Merger::new(&context).untyped(&Schema::Opaque, history, at)
        };
        let (mut tree, mut changes, mut by_name) = (history.base.clone(), Vec::new(), Vec::new());
        for layer in by_layer(&history.changes) {
            let (start, mut switches) = (changes.len(), Vec::new());
            if let Some(old) = &tree {
                // What the layer does not set then has the origin of a default.
                let new = on_trial(Some(old.clone().with_origin(&Origin::DEFAULT)), layer);
                Oracle { read, tree: old }.find(old, &new, &Trail::ROOT, &mut switches);
                for switch in switches {
                    changes.extend(switch.removals(&layer[0]));
                    self.problems.extend(switch.by_reference(&new, at));
                    if switch.is_by_name(layer, &new) {
                        by_name.push((old.clone(), switch));
                    }
                }
            }
            changes.extend_from_slice(layer);
            tree = Some(on_trial(tree, &changes[start..]));
        }
        history.changes = changes;
        for (old, switch) in by_name {
            let oracle = tree.as_ref().map(|tree| Oracle { read, tree });
            self.problems
                .extend(oracle.and_then(|oracle| oracle.reset(field, &old, &switch, at)));
        }
    }
}

impl Switch {
    fn removals<'a>(&'a self, next: &'a Change) -> impl Iterator<Item = Change> + 'a {
        self.keys.iter().map(|key| {
            let segments = self.path.clone().join(&[key]).0.into_iter();
            let path = segments
                .map(|segment| Key::of_segment(segment, next.key.clone()))
                .collect();
            Change::new(
                path,
                Action::Remove,
                Value::plain("", next.key.clone()),
                next.layer,
            )
        })
    }

    /// A reference has no value yet, so nothing tells whether the variant stays, and with it the keys that `new` inherits.
    fn by_reference(&self, new: &Value, at: &Trail<'_>) -> Option<Problem> {
        let (tag, name) = self
            .tag
            .as_ref()
            .filter(|(_, name)| name.spelling().is_some_and(super::reference::is_template))?;
        let section = new.nearest(&self.path.0).0;
        let inherited = self
            .keys
            .iter()
            .find(|key| section[key.as_str()].origin.is_default())?;
        let predicate = format!("is a reference, so `{inherited}` may belong to another variant");
        let problem = Problem::about(
            ProblemKind::Reference,
            at.along(&self.path).key(tag).path(),
            predicate,
        );
        Some(
            problem
                .at(&name.origin)
                .with_help(format!("give `{inherited}` too, or add `_delete_: true`")),
        )
    }

    /// Whether `layer`, which has made the tree `new`, gives the tag and no whole section.
    fn is_by_name(&self, layer: &[Change], new: &Value) -> bool {
        let Some((_, name)) = &self.tag else {
            return false;
        };
        let entries = new.nearest(&self.path.0).0.pairs().iter();
        let is_alone = entries
            .filter(|(_, value)| !value.origin.is_default())
            .count()
            == 1;
        layer.iter().any(|change| {
            change.path.len() > self.path.0.len() && change.value.origin.is_same_place(&name.origin)
        }) || (is_alone && !name.origin.is_from_shell())
    }
}

impl Oracle<'_> {
    /// What the type says if `part` is at `path`.
    fn with(&self, path: &KeyPath, part: Value) -> Verdict {
        (self.read)(&leading(self.tree, &path.0, part))
    }

    /// Adds the switches between the parts `old` and `new`.
    fn find(&self, old: &Value, new: &Value, at: &Trail<'_>, switches: &mut Vec<Switch>) {
        for (index, (old, new)) in old.items().iter().zip(new.items()).enumerate() {
            self.find(old, new, &at.index(index), switches);
        }
        let (Some(before), Some(after)) = (old.as_map(), new.as_map()) else {
            return;
        };
        let switch = self.switch(before, after, at.path());
        for (key, old) in before {
            let is_left = switch
                .as_ref()
                .is_some_and(|switch| switch.keys.iter().any(|other| key.is(other)));
            if let Some(new) = after.get(key.as_str()).filter(|_| !is_left) {
                self.find(old, new, &at.key(key.as_str()), switches);
            }
        }
        switches.extend(switch);
    }

    fn switch(&self, before: &Map, after: &Map, path: KeyPath) -> Option<Switch> {
        let map = |entries: &[(&str, Value)]| Value::from_iter(entries.iter().cloned());
        if before.len() == 1
            && after.len() > 1
            && self.with(&path, map(&[("?", Value::default())])) == Verdict::UnknownVariant
        {
            return Some(Switch {
                path,
                tag: None,
                keys: vec![before.keys()[0].to_owned()],
            });
        }
        let expects = |part: Value, words: &str| matches!(self.with(&path, part), Verdict::Expected(text) if text.contains(words));
        let nonsense = || Value::from(vec![Value::from(vec![Value::default()])]);
        let has_changed = |(key, name): &&(Key, Value)| {
            name.as_str().is_some()
                && before
                    .get(key.as_str())
                    .is_some_and(|old| old.spelling() != name.spelling())
        };
        for (tag, name) in after.iter().filter(has_changed) {
            let (tag, mut keys) = (tag.as_str(), before.keys());
            keys.retain(|key| *key != tag);
            if !expects(true.into(), " tagged enum ") {
                // An enum under `flatten` shares the map. Its own keys are those that are read after its tag.
                let names_variant = |first: &[(&str, Value)]| {
                    expects(
                        map(&[first, &[(tag, nonsense())]].concat()),
                        "variant identifier",
                    )
                };
                let is_read = |key: &str| {
                    let mut entries = before.clone();
                    entries.insert(Key::text(key, Origin::CODE), nonsense());
                    !matches!(
                        self.with(&path, Value::map(entries, Origin::CODE)),
                        Verdict::Accepted(_)
                    )
                };
                let others = |key: &str| {
                    Vec::from_iter(
                        before
                            .iter()
                            .filter(|(other, _)| !other.is(tag) && !other.is(key))
                            .map(|(other, value)| (other.as_str(), value.clone())),
                    )
                };
                if !names_variant(&others(tag)) {
                    continue;
                }
                keys.retain(|key| {
                    is_read(key) && names_variant(&[others(key), vec![(key, nonsense())]].concat())
                });
            } else if self.with(&path, map(&[])) != Verdict::Missing(tag.to_owned()) {
                continue;
            }
            // An alias names the same variant.
            let mut renamed = before.clone();
            renamed.insert(Key::text(tag, Origin::CODE), name.clone());
            let same = self.with(&path, Value::map(renamed, Origin::CODE));
            if matches!(same, Verdict::Accepted(Some(_))) && same == (self.read)(self.tree) {
                return None;
            }
            let (tag, keys) = (
                Some((tag.to_owned(), name.clone())),
                keys.into_iter().map(str::to_owned).collect(),
            );
            return Some(Switch { path, tag, keys });
        }
        None
    }

    /// The problem with a `switch` by name from the tree `old`, if the final variant would read a value that was set there.
    fn reset(
        &self,
        field: &Field,
        old: &Value,
        switch: &Switch,
        at: &Trail<'_>,
    ) -> Option<Problem> {
        let (path, (tag, name)) = (&switch.path, switch.tag.as_ref()?);
        let (section, default) = (
            self.tree.nearest(&path.0).0.as_map()?,
            field.default_or_null(),
        );
        let outcome = Some((self.read)(self.tree))
            .filter(|verdict| matches!(verdict, Verdict::Accepted(_)))?;
        let with_entry = |key: &Key, value: Value| {
            let mut entries = section.clone();
            entries.insert(key.clone(), value);
            self.with(path, Value::map(entries, Origin::CODE))
        };
        let mut left = old.nearest(&path.0).0.clone().into_entries();
        left.retain(&mut |key, value| {
            !section.contains(key.as_str())
                && with_entry(key, vec![Value::from(vec![Value::default()])].into()) != outcome
                && (outcome == Verdict::Accepted(None) || with_entry(key, value.clone()) != outcome)
        });
        let (at, mut lost) = (at.along(path), Vec::new());
        add_values_set(&left, default.nearest(&path.0).0.as_map(), &at, &mut lost);
        // Any of them may be a secret.
        for (_, value) in lost
            .iter_mut()
            .filter(|(_, value)| value.as_str().is_some())
        {
            *value = value.clone().into_secret();
        }
        resetting(Some(tag), name, &lost, &at)
    }
}

/// `tree` with `part` at `path`, and with that path first in each map, so that no other mistake is found before it.
fn leading(tree: &Value, path: &[Segment], part: Value) -> Value {
    let Some((step, rest)) = path.split_first() else {
        return part;
    };
    let inner = leading(tree.nearest(&path[..1]).0, rest, part);
    let mut tree = tree.clone();
    if let (Segment::Key(key), Some(entries)) = (step, tree.as_map_mut()) {
        entries.remove(key);
        let others = std::mem::replace(entries, Map::of(key, inner));
        entries.extend(others);
    } else if let Some(item) = tree.at_mut(&path[..1]) {
        *item = inner;
    }
    tree
}
