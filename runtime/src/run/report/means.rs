//! `--mean-over`.

use hyperconf_core::{Schema, Value, ValueExt, key};
use indexmap::IndexMap;

use super::names::Name;
use super::notes::{self, INPUTS, PARENT};
use super::rows::{Mean, Member, Row};
use crate::export::fingerprint;
use crate::run::settings::{self, Flat};
use crate::run::store::state::State;

/// One row for each group of finished runs that differ only in what `over` names.
pub(super) fn group<'a>(rows: Vec<Row<'a>>, over: &[Name]) -> Vec<Row<'a>> {
    let mut groups = IndexMap::<_, Vec<Row<'a>>>::new();
    for mut row in rows {
        if row.first().state() != State::Finished || !row.first().can_count() {
            continue;
        }
        let shared = shared_settings(&row.members[0], over);
        // A path in the run's own folder is the same setting in each run, but has no one value to show.
        let (shows_inputs, inputs) = (
            row.note(INPUTS).is_some(),
            &row.first().all_settings().last().map(|last| &last.inputs),
        );
        let is_shown = |key: &String, value: &Value| {
            let is_input = shows_inputs
                && shared.contains_key(key)
                && inputs
                    .is_some_and(|inputs| inputs.0.keys().any(|input| key::overlap(input, key)));
            shared.get(key) == Some(value) || settings::is_version(key) || is_input
        };
        row.params
            .retain(|key, value| is_shown(key, value) || row.changed.contains_key(key));
        let program = row
            .program
            .clone()
            .filter(|_| !over.contains(&Name::Program));
        // A fork is never one of a kind with a run that has trained from the start.
        let parent = row.note(PARENT).map(|parent| {
            if over.contains(&Name::Note(PARENT)) {
                ""
            } else {
                parent
            }
        });
        let identity = [
            parent.into(),
            Value::from_iter(shared),
            Value::from_iter(row.changed.clone()),
        ];
        groups
            .entry((program, digest(identity.to_vec())))
            .or_default()
            .push(row);
    }
    groups
        .into_iter()
        .filter_map(|((program, _), rows)| {
            Some(Row {
                program,
                ..merged(rows, over)?
            })
        })
        .collect()
}

fn digest(values: Vec<Value>) -> String {
    fingerprint(&Schema::Any, &values.into())
}

/// A version is always among them, since the same key may mean something else in another.
fn shared_settings(member: &Member<'_>, over: &[Name]) -> Flat {
    let varying = Vec::from_iter(over.iter().filter_map(|name| {
        if let Name::Setting(keys) = name {
            Some(keys.clone())
        } else {
            None
        }
    }));
    let last = member
        .run
        .all_settings()
        .last()
        .map(|last| last.with_templates(&varying).lasting(&member.types));
    let mut shared = settings::flatten(&last.unwrap_or_default());
    shared.retain(|key, _| {
        settings::is_version(key)
            || !key::parse(key)
                .is_some_and(|keys| varying.iter().any(|section| keys.starts_with(section)))
    });
    shared
}

/// Of the runs that agree in `over` too, only the latest counts.
fn merged<'a>(rows: Vec<Row<'a>>, over: &[Name]) -> Option<Row<'a>> {
    let mut samples = IndexMap::<_, Vec<Row<'a>>>::new();
    for row in rows {
        let first = &row.members[0];
        let config = first
            .run
            .all_settings()
            .last()?
            .with_templates(&[])
            .upgraded(&first.types);
        let value = |name: &Name| match name {
            Name::Setting(keys) => config.follow(keys).ok().cloned(),
            _ => name.value(&row, first, None),
        };
        let sample = digest(over.iter().map(|name| value(name).into()).collect());
        samples.entry(sample).or_default().push(row);
    }
    let mut group = None::<Row<'a>>;
    for mut same in samples.into_values() {
        same.sort_by_key(|row| {
            row.first()
                .all_settings()
                .last()
                .map(|settings| &settings.time)
        });
        let mut latest = same.pop()?;
        latest.repeats = same
            .iter()
            .map(|earlier| [earlier.first(), latest.first()])
            .collect();
        match &mut group {
            Some(group) => {
                notes::merge(group, &latest);
                group.members.append(&mut latest.members);
                group.repeats.append(&mut latest.repeats);
            }
            None => group = Some(latest),
        }
    }
    let mut group = group?;
    let mut all = IndexMap::<_, Vec<f64>>::new();
    for (name, value) in group.runs().flat_map(|run| run.metrics()) {
        all.entry(name).or_default().push(value);
    }
    group.means = Some(
        all.into_iter()
            .map(|(name, values)| (name, Mean::of(&values)))
            .collect(),
    );
    Some(group)
}
