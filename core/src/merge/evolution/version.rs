//! `version` and `migrate`.

use super::paths::{Path, Position, gather};
use crate::merge::{Action, Change, Layer, LayerKind, Merger};
use crate::schema::{Evolution, Migrate, VERSION};
use crate::{
    Error, ErrorExt, Origin, OriginExt, Problem, ProblemExt, ProblemKind, Result, Trail, Value,
    ValueExt,
};

impl Merger<'_> {
    /// Takes `_version_` out of one layer's changes to the struct `name`, and migrates them if they are older.
    pub(super) fn migrate(
        &mut self,
        name: &str,
        evolution: &Evolution,
        changes: &mut Vec<Change>,
        at: &Trail<'_>,
    ) {
        let (Some(current), Some(first)) = (evolution.version, changes.first()) else {
            return;
        };
        let (layer, place) = (first.layer, place_of(first));
        let outcome = match self.take_version(changes, at) {
            Some(written) => {
                read_version(&written, name, current).map(|it| (it, written.value.origin))
            }
            // The saved config has no such section at all.
            None if layer.is_saved && place.is_default() => return,
            None if layer.is_saved => Ok((1, place)),
            None => match evolution.migrate.filter(|_| is_file(layer, &place)) {
                Some(step) if would_change(step, current, changes, &place) => {
                    Err(needs_version(name, current, &place, at))
                }
                _ => return,
            },
        };
        let outcome = outcome.map_err(Error::from).and_then(|(from, place)| {
            match evolution.migrate.filter(|_| from < current) {
                Some(step) => run_steps(name, step, from..current, changes, &place),
                None => Ok(()),
            }
        });
        if let Err(error) = outcome {
            // Its keys would only give more errors.
            changes.clear();
            for problem in error.into_problems() {
                self.report(problem.for_key(at.path()));
            }
        }
    }

    fn take_version(&mut self, changes: &mut Vec<Change>, at: &Trail<'_>) -> Option<Change> {
        let path = Path::new(None, &[VERSION]);
        self.split_along(&path, changes, at);
        let is_version =
            |it: &mut Change| matches!(path.position(it), Some(Position::Inside { .. }));
        changes.extract_if(.., is_version).last()
    }
}

fn is_file(layer: Layer, place: &Origin) -> bool {
    matches!(layer.kind, LayerKind::File | LayerKind::PythonFile)
        && !layer.is_whole()
        && (layer.adds || place.file().is_some())
}

/// Whether a file's `changes` would mean something else if they were written for an earlier version.
fn would_change(step: Migrate, current: u32, changes: &[Change], place: &Origin) -> bool {
    let written = gather(
        changes
            .iter()
            .filter(|change| change.has_entries())
            .cloned()
            .collect(),
        place,
    );
    (1..current).any(|first| {
        let mut section = written.clone();
        match (first..current).try_for_each(|from| step(from, &mut section)) {
            Ok(()) => {
                section.take_key(VERSION);
                section != written
            }
            // A file that a migration cannot read is not of that version, unless a reference hides the value.
            Err(error) => error
                .problems()
                .iter()
                .filter_map(Problem::origin)
                .any(|origin| {
                    origin.text().contains("${") && !origin.is_same_place(&written.origin)
                }),
        }
    })
}

fn needs_version(name: &str, current: u32, place: &Origin, at: &Trail<'_>) -> Problem {
    let predicate = format!(
        "has no `{VERSION}`, and would mean something else in an earlier version of `{name}`"
    );
    Problem::about(ProblemKind::Missing, at.path(), predicate)
        .at(place)
        .with_help(format!(
            "add `{VERSION}: {current}`, or the version that it was written for"
        ))
}

/// Where a change to a struct was written.
fn place_of(change: &Change) -> Origin {
    change
        .path
        .last()
        .map_or(&change.key, |key| &key.origin)
        .clone()
}

fn read_version(written: &Change, name: &str, current: u32) -> Result<u32, Problem> {
    let is_assigned = written.action == Action::Set && written.path.len() == 1;
    let problem = match written.value.as_u64().filter(|&it| it > 0 && is_assigned) {
        Some(version) => match u32::try_from(version) {
            Ok(version) if version <= current => return Ok(version),
            _ => Problem::unsupported(format!(
                "this is version {version} of `{name}`, and this program knows only up to version {current}"
            ))
            .with_help("use a later build of the program"),
        },
        None => Problem::invalid(format!("`{VERSION}` must be an integer from 1 to {current}")),
    };
    Err(problem.at(&written.value.origin))
}

/// Replaces `changes` with one that sets the migrated section.
fn run_steps(
    name: &str,
    step: Migrate,
    versions: std::ops::Range<u32>,
    changes: &mut Vec<Change>,
    place: &Origin,
) -> Result<()> {
    let Some(layer) = changes.first().map(|it| it.layer) else {
        return Ok(());
    };
    if changes
        .iter()
        .any(|it| it.is_unparsed || it.action != Action::Set)
    {
        let problem = Problem::unsupported("arguments cannot be migrated").at(place);
        return Err(problem
            .with_help(format!("write `{VERSION}` in the file that it describes"))
            .into());
    }
    let mut section = gather(
        changes.extract_if(.., |it| it.has_entries()).collect(),
        place,
    );
    for from in versions {
        let failed = |problem: Problem| {
            let (to, reason) = (from + 1, problem.message());
            let message = format!("cannot migrate `{name}` from version {from} to {to}: {reason}");
            let origin = problem.origin().filter(|it| it.is_written());
            Problem::invalid(message)
                .at(origin.unwrap_or(place))
                .maybe_help(problem.help())
        };
        step(from, &mut section).map_err(|error| error.map(&failed))?;
    }
    section.take_key(VERSION);
    locate(&mut section, place);
    changes.push(Change::set(section, layer));
    Ok(())
}

/// Points what `migrate` made at the nearest thing that was written.
fn locate(value: &mut Value, place: &Origin) {
    if !value.origin.is_written() {
        value.origin = place.clone();
    }
    let place = value.origin.clone();
    value.each_child(&mut |child| locate(child, &place));
    if let Some(entries) = value.as_map_mut() {
        for (mut key, child) in std::mem::take(entries) {
            if !key.origin.is_written() {
                key.origin = child.origin.clone();
            }
            entries.push(key, child);
        }
    }
}
