//! What later layers do to the values of a Python file, which has run before them.

use std::collections::HashSet;
use std::sync::Arc;

use hyperconf_core::merge::Derivation;
use hyperconf_core::{
    KeyPath, Origin, OriginExt, Problem, ProblemExt, ProblemKind, Schema, Segment, Trail, Value,
    ValueExt,
};

use crate::files::Script;

/// A Python file among the layers.
pub(super) struct ScriptLayer {
    pub script: Arc<Script>,
    pub package: Vec<String>,
    pub value: Value,
    /// The later files that are built on it. They may change what it has computed from, as in mmengine.
    pub children: Vec<Origin>,
}

/// A value that a later layer has set.
struct Override<'a> {
    /// Below the part that was searched.
    path: Vec<String>,
    value: &'a Value,
    is_same: bool,
}

impl ScriptLayer {
    /// The problems with the file in the `merged` config.
    pub fn problems(&self, schema: &'static Schema, merged: &Value) -> Vec<Problem> {
        let Some(merged) = find(schema, merged, &self.package) else {
            return Vec::new();
        };
        let schema = schema
            .at(&KeyPath::default().join(&self.package).0)
            .unwrap_or(&Schema::Any);
        let mut problems = self.left_out(schema, merged);
        if !self.overrides(schema, merged, &[]).is_empty() {
            for derivation in self.between_settings(schema, merged) {
                problems.extend(self.stale(schema, merged, &derivation));
            }
        }
        problems
    }

    /// The derivations of the values that are still the file's, with their whole keys.
    #[cfg(feature = "run")]
    pub fn standing(&self, schema: &'static Schema, merged: &Value) -> Vec<Derivation> {
        let Some(merged) = find(schema, merged, &self.package) else {
            return Vec::new();
        };
        let schema = schema
            .at(&KeyPath::default().join(&self.package).0)
            .unwrap_or(&Schema::Any);
        let mut standing = self.between_settings(schema, merged);
        standing.retain_mut(|derivation| {
            let is_equal =
                find(schema, merged, &derivation.key) == find(schema, merged, &derivation.source);
            let is_own = self.overrides(schema, merged, &derivation.key).is_empty();
            derivation.is_copy &= is_equal;
            for path in [&mut derivation.key, &mut derivation.source] {
                *path = [&self.package[..], &main_keys(schema, path)].concat();
            }
            is_own || derivation.is_copy
        });
        standing
    }

    /// One problem for each field that would take its default, since the file's value for it is no data.
    fn left_out(&self, schema: &'static Schema, merged: &Value) -> Vec<Problem> {
        let mut problems = Vec::new();
        for name in &self.script.left_out {
            let key = [name.as_str().to_owned()];
            if find(schema, merged, &key)
                .is_some_and(|value| !value.any(&|part| !part.origin.is_default()))
                && !schema.core().is_untyped()
            {
                let predicate = "is a function or an import here, so it would take its default";
                let problem = Problem::about(ProblemKind::Ignored, self.whole(&key), predicate);
                problems.push(problem.at(&name.origin).with_help(
                    "give it a value, or call the function or the import something else",
                ));
            }
        }
        problems
    }

    fn whole(&self, path: &[String]) -> KeyPath {
        KeyPath::default().join(&self.package).join(path)
    }

    /// The derivations of one setting from another, also through names that are no settings.
    fn between_settings(&self, schema: &'static Schema, merged: &Value) -> Vec<Derivation> {
        let all = &self.script.derivations;
        // A path that the file does not have, such as `dims.-1`, stands for what holds it.
        let as_setting = |path: &[String]| {
            let is_there = |length: &usize| {
                self.value.follow(&path[..*length]).is_ok()
                    && find(schema, merged, &path[..*length]).is_some()
            };
            (1..=path.len())
                .rfind(is_there)
                .map(|length| path[..length].to_vec())
        };
        let mut found = Vec::new();
        for derivation in all
            .iter()
            .filter(|derivation| as_setting(&derivation.key).as_ref() == Some(&derivation.key))
        {
            let (mut waiting, mut seen) = (
                vec![(&derivation.source, derivation.is_copy)],
                HashSet::new(),
            );
            while let Some((path, is_copy)) = waiting.pop() {
                if let Some(source) = as_setting(path) {
                    let (key, is_copy) = (derivation.key.clone(), is_copy && source == *path);
                    found.push(Derivation {
                        key,
                        source,
                        is_copy,
                    });
                } else if let Some(name) = path.first().filter(|name| seen.insert(*name)) {
                    // They are sorted by their keys.
                    let of_name = all[all.partition_point(|other| other.key[0] < *name)..]
                        .iter()
                        .take_while(|other| other.key[0] == *name);
                    waiting.extend(of_name.map(|other| (&other.source, false)));
                }
            }
        }
        found.retain(|derivation| {
            !derivation
                .key
                .iter()
                .zip(&derivation.source)
                .all(|(a, b)| a == b)
        });
        found
    }

    /// The problem with a `derivation` whose source has changed, and whose value has not.
    fn stale(
        &self,
        schema: &'static Schema,
        merged: &Value,
        derivation: &Derivation,
    ) -> Option<Problem> {
        let is_child = |origin: &Origin| {
            self.children.iter().any(|child| {
                child
                    .document()
                    .zip(origin.document())
                    .is_some_and(|(a, b)| std::ptr::eq(a, b))
            })
        };
        for change in self.overrides(schema, merged, &derivation.source) {
            let source = [&derivation.source[..], &change.path].concat();
            let key = [
                &derivation.key[..],
                if derivation.is_copy {
                    &change.path
                } else {
                    &[]
                },
            ]
            .concat();
            let [old, copy] = [&source, &key].map(|path| self.value.follow(path).ok());
            let is_given = match copy {
                Some(_) => !self.overrides(schema, merged, &key).is_empty(),
                None => find(schema, merged, &key).is_some(),
            };
            if change.is_same
                || is_child(&change.value.origin)
                || is_given
                || (derivation.is_copy && old != copy)
            {
                continue;
            }
            let (source, key) = (self.whole(&source), self.whole(&key));
            let (section, last) = derivation.key.split_at(derivation.key.len() - 1);
            let holder = self.value.follow(section).ok()?;
            let written = holder
                .as_map()
                .and_then(|entries| entries.entry(&last[0]))
                .map_or(&holder.origin, |(key, _)| &key.origin);
            let problem = Problem::about(
                ProblemKind::Ignored,
                source,
                format!("changes, but `{key}` was computed from it and does not"),
            );
            return Some(
                problem
                    .at(&change.value.origin)
                    .note_at("it is computed", written)
                    .with_help(format!("give `{key}` too, with its new value or its old one, or edit the Python file")),
            );
        }
        None
    }

    /// What later layers have set at or below `path`.
    fn overrides<'a>(
        &self,
        schema: &'static Schema,
        merged: &'a Value,
        path: &[String],
    ) -> Vec<Override<'a>> {
        let mut found = Vec::new();
        if let Some((own, now)) = self.value.follow(path).ok().zip(find(schema, merged, path)) {
            add_overrides(own, now, &Trail::ROOT, &mut found);
        }
        found
    }
}

fn add_overrides<'a>(own: &Value, now: &'a Value, at: &Trail<'_>, found: &mut Vec<Override<'a>>) {
    let at_path = |at: &Trail<'_>, value, is_same| Override {
        path: at.path().keys(),
        value,
        is_same,
    };
    let is_own = now.origin.is_same_place(&own.origin);
    if own.is_map() && now.is_map() {
        for (key, part) in now.pairs() {
            match own.child(key.as_str()) {
                Some(own) => add_overrides(own, part, &at.key(key.as_str()), found),
                None if part.origin.argument().is_some() => {
                    found.push(at_path(&at.key(key.as_str()), part, false))
                }
                None => {}
            }
        }
    } else if is_own && own.items().len() == now.items().len() {
        for (index, (own, now)) in own.items().iter().zip(now.items()).enumerate() {
            add_overrides(own, now, &at.index(index), found);
        }
    } else if !now.origin.is_default()
        && !now.origin.is_computed()
        && (!is_own || now.as_list().is_some())
    {
        found.push(at_path(at, now, now.revealed().means_the_same(own)));
    }
}

/// `path` with each field's own key in the place of an alias.
fn main_keys(mut schema: &'static Schema, path: &[String]) -> Vec<String> {
    let main = |key: &String| {
        let main = schema
            .fields_called(key)
            .first()
            .map_or(key.as_str(), |field| field.key)
            .to_owned();
        schema = schema
            .at(&[Segment::Key(key.clone())])
            .unwrap_or(&Schema::Any);
        main
    };
    path.iter().map(main).collect()
}

fn find<'a>(schema: &'static Schema, merged: &'a Value, path: &[String]) -> Option<&'a Value> {
    main_keys(schema, path)
        .iter()
        .try_fold(merged, |value, key| value.child(key))
}
