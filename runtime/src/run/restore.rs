//! The config of a run that resumes: its last snapshot, and what the snapshot cannot hold.

use std::path::Path;

use hyperconf_core::merge::escape;
use hyperconf_core::{KeyPath, Origin, Problem, ProblemKind, Schema, Setting, Trail, Value, key};

use super::stored::{Links, Stored};
use crate::export::{Diff, without_volatile};
use crate::load::Loader;

/// What the program's layers hold besides the snapshot.
#[derive(Default)]
pub(super) struct Outside {
    /// Secrets, and the `volatile` values that come from variables.
    pub values: Vec<(String, Value)>,
    /// A warning for each other variable, unless it agrees with the snapshot.
    pub ignored: Vec<Problem>,
}

impl Outside {
    pub fn read<T: Setting>(layers: &Loader<T>, stored: &Stored) -> Self {
        let merge = |loader: Loader<T>| loader.saved(&stored.file).merged();
        // The files that the run started from need not exist any more.
        let all = merge(layers.clone()).or_else(|| merge(layers.clone().without_files()));
        let saved = merge(layers.clone().without_layers());
        all.zip(saved).map_or_else(Self::default, |(all, saved)| {
            Self::pick(T::SCHEMA, &all, &saved)
        })
    }

    fn pick(schema: &'static Schema, all: &Value, saved: &Value) -> Self {
        let (mut outside, lasting) = (Self::default(), without_volatile(schema, all));
        let mut last_seen = None::<KeyPath>;
        all.walk(&Trail::ROOT, &mut |part, at| {
            let (path, mut value) = (at.path(), part.revealed().clone());
            let variable = value
                .origin
                .variable()
                .filter(|_| !part.is_map())
                .map(str::to_owned);
            let is_inside = last_seen.as_ref().is_some_and(|it| it.overlaps(&path));
            if is_inside || value.is_unset() || (variable.is_none() && !part.is_secret()) {
                return;
            }
            if part.is_secret() || !lasting.nearest(&path.0).1 {
                value.reveal();
                outside.values.push((path.to_string(), value));
            } else if let Some(name) = variable.filter(|_| !is_same(part, saved.nearest(&path.0).0))
            {
                let problem = Problem::new(
                    ProblemKind::Ignored,
                    format!("`{name}` is not read on resuming"),
                );
                outside
                    .ignored
                    .push(problem.with_help(format!("to change the run, give `{path}=...`")));
            }
            last_seen = Some(path);
        });
        outside
    }
}

fn is_same(a: &Value, b: &Value) -> bool {
    a.view() == b.view()
        || a.view()
            .compare_numbers(b.view())
            .is_some_and(|it| it.is_eq())
        || (a.spelling().is_some() && a.spelling() == b.spelling())
}

/// The values that were made from the run's folder, with a reference in the folder's place.
pub(crate) fn relocated(stored: &Stored, schema: &'static Schema) -> Vec<(String, Value)> {
    const FOLDER: &str = "${hydra:runtime.output_dir}";
    let mut values = Vec::new();
    if let Some(old) = stored.run_dir.as_deref().and_then(Path::to_str)
        && let Ok((config, _)) = stored.upgraded(schema)
    {
        for (key, _) in current_links(stored, schema) {
            let text = config.get(&key).ok().and_then(Value::as_str);
            // Any other `${` in it is only text.
            if let Some(escaped) = text
                .filter(|it| it.contains(old))
                .and_then(|it| escape(&it.replace(old, FOLDER)))
            {
                values.push((key, escaped.replace(&format!("\\{FOLDER}"), FOLDER).into()));
            }
        }
    }
    values
}

/// The warning for an argument that would choose a config group in a new run.
pub(super) fn chooses_no_group(argument: &Origin) -> Problem {
    let message = format!(
        "the group `{}` cannot be chosen on resuming",
        argument.text()
    );
    let problem = Problem::new(ProblemKind::Ignored, message).at(argument);
    problem
        .note(
            "the run keeps the values of its own options, so this can only set a key of that name",
        )
        .with_help("set the keys one by one, or start a new run")
}

/// Adds the way out to a problem, if the struct has lost a key that `stored` has.
pub(super) fn suggest_moved(stored: &Stored, problem: Problem) -> Problem {
    let is_stored = problem.origin().and_then(Origin::file) == Some(&stored.file);
    match is_stored && problem.kind() == ProblemKind::UnknownKey {
        true => problem.note("if the struct has changed since, say how with `#[config(moved(..))]` or `#[config(removed(..))]`"),
        false => problem,
    }
}

/// Where a dotted key has moved since it was saved. `None` if it was removed.
pub(crate) fn current_key(schema: &'static Schema, key: &str) -> Option<String> {
    let keys = key::parse(key).unwrap_or_default();
    let current = schema.current_keys(&keys).ok()?;
    Some(if current == keys {
        key.to_owned()
    } else {
        KeyPath::default().join(&current).to_string()
    })
}

fn current_links(stored: &Stored, schema: &'static Schema) -> Links {
    let current = |(key, source): &(String, String)| {
        Some((current_key(schema, key)?, current_key(schema, source)?))
    };
    stored.links.iter().filter_map(current).collect()
}

fn overlap(a: &str, b: &str) -> bool {
    let both = key::parse(a).zip(key::parse(b));
    both.is_some_and(|(a, b)| a.iter().zip(&b).all(|(a, b)| a == b))
}

/// Adds the references of `stored` that still hold after `changes` to those of the `new` config.
/// Gives a warning for each that is now stale. `is_given` tells if the user has set a key anew.
pub(super) fn follow_changes(
    stored: &Stored,
    schema: &'static Schema,
    changes: &Diff,
    is_given: &dyn Fn(&str) -> bool,
    new: &mut Links,
) -> Vec<Problem> {
    let mut links = current_links(stored, schema);
    links.retain(|(key, _)| !is_given(key));
    let follows_folder = |changed: &&str| {
        new.iter()
            .any(|(key, _)| overlap(key, changed) && !is_given(key))
    };
    let changed = changes.differences().iter().map(|it| it.key());
    // Each key that is out of date, with the changed key that is the cause.
    let mut moved = Vec::from_iter(changed.filter(|it| !follows_folder(it)).map(|it| (it, it)));
    let mut warnings = Vec::new();
    let mut next = 0;
    while let Some(&(changed, cause)) = moved.get(next) {
        for (key, source) in &links {
            if overlap(source, changed) && moved.iter().all(|it| it.0 != key) {
                moved.push((key, cause));
                let message = format!(
                    "`{key}` came from `${{{source}}}`, and keeps its old value though `{cause}` has changed"
                );
                let problem = Problem::new(ProblemKind::Ignored, message);
                warnings.push(
                    problem
                        .with_help(format!("to change it too, give `{key}=...`"))
                        .logged(),
                );
            }
        }
        next += 1;
    }
    links.retain(|it| !new.contains(it));
    new.extend(links);
    warnings
}
