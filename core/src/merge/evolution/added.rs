//! `added`: what a saved config means by the fields that it lacks.

use crate::merge::fields::{FieldHistories, Slot};
use crate::merge::{Action, Change, History, Layer, LayerKind, Merger};
use crate::{
    Field, Format, FormatExt, KeyPath, Map, Origin, OriginExt, Problem, ProblemExt, ProblemKind,
    Role, Schema, Trail, Value, ValueExt, suggest,
};

/// A file that was not given as a saved config, and that has had every other key so far.
pub struct UnmarkedFile {
    rank: usize,
    origin: Origin,
    /// The added fields that it lacks, and that therefore take another value than they had.
    lacks: Vec<KeyPath>,
}

impl UnmarkedFile {
    /// `None` for a file that starts as `{key:`, since only a person writes that.
    pub fn new(rank: usize, origin: Origin) -> Option<Self> {
        let inside = origin.document()?.text.strip_prefix('{');
        let is_by_hand = inside.is_some_and(|inside| !inside.trim_start().starts_with('"'));
        (!is_by_hand).then(|| Self {
            rank,
            origin,
            lacks: Vec::new(),
        })
    }

    /// Whether saving leaves this field out.
    fn may_omit(&self, field: &Field) -> bool {
        let is_toml = |path| matches!(Format::of(path), Ok(Format::Toml));
        field.role == Role::Computed
            || field.deprecated.is_some()
            || (matches!(field.schema, Schema::Optional(_))
                && self.origin.file().is_some_and(is_toml))
    }
}

/// The layers that say something about a struct, as far as `added` cares.
pub(in crate::merge) struct Writers {
    /// With where it wrote the struct.
    saved: Option<(Layer, Origin)>,
    /// The ranks of the unmarked files.
    unmarked: Vec<usize>,
}

impl Merger<'_> {
    #[inline]
    pub(in crate::merge) fn writers(&self, changes: &[Change]) -> Writers {
        let mut unmarked = Vec::new();
        for file in &self.unmarked_files {
            if changes.iter().any(|it| it.layer.rank == file.rank) {
                unmarked.push(file.rank);
            }
        }
        let saved = changes
            .iter()
            .find(|change| change.layer.is_saved && change.key.is_written());
        let last = changes.iter().rfind(|change| change.layer.is_saved);
        let saved = last.map(|last| (last.layer, saved.unwrap_or(last).key.clone()));
        Writers { saved, unmarked }
    }

    pub(in crate::merge) fn fill_added(
        &mut self,
        fields: &mut FieldHistories,
        writers: Writers,
        at: &Trail<'_>,
    ) {
        for rank in writers.unmarked {
            self.unmarked_files
                .retain_mut(|file| file.rank != rank || is_complete(file, fields, at));
        }
        let Some((layer, place)) = writers.saved else {
            return;
        };
        for Slot { field, history } in &mut fields.slots {
            let changes = &mut history.changes;
            let Some(make) = field.added else {
                mark_as_saved(field.schema, changes, layer, &Origin::DEFAULT);
                if layer.is_stored && !self.is_accounted_for(field, history) {
                    self.unknown(lacking(&place, &at.key(field.key)));
                }
                continue;
            };
            if !changes.iter().any(|it| it.layer.is_saved && it.is_here()) {
                let value = make().with_origin(&Origin::ADDED);
                let position = changes.partition_point(|it| it.layer.rank < layer.rank);
                changes.insert(position, Change::new(Vec::new(), Action::Put, value, layer));
            }
        }
    }

    /// Whether a stored config can be read, whatever it says of this field: some layer sets it, or
    /// its value cannot change a result.
    fn is_accounted_for(&self, field: &Field, history: &History) -> bool {
        let is_in_preset = |base: &Value| !base.origin.is_default();
        let is_in_variable = |name| self.context.environment.get(name).is_some();
        history.changes.iter().any(|change| change.layer.rank > 0)
            || history.base.as_ref().is_some_and(is_in_preset)
            || (self.variables_rank.is_some() && field.env.is_some_and(is_in_variable))
            || field.role == Role::Computed
            || field.deprecated.is_some()
            || field.volatile
            || field.may_be_left_out
            || field.schema.is_secret()
    }

    /// Refuses each file that has every key but the added ones.
    pub(crate) fn refuse_unmarked_files(&mut self) {
        for file in self.unmarked_files.iter().filter(|it| !it.lacks.is_empty()) {
            let mut keys = Vec::from_iter(file.lacks.iter().take(3).map(KeyPath::to_string));
            keys.dedup();
            let keys = suggest::choices(&suggest::borrowed(&keys));
            let message =
                format!("this looks like a config that was saved before {keys} was added");
            let problem = Problem::new(ProblemKind::Missing, message).at(&file.origin);
            self.problems.push(
                problem
                    .for_key(file.lacks[0].clone())
                    .note("today's default is not the value that it had then")
                    .with_help("to load it as it ran, use `--saved` or `Loader::saved`; otherwise set what it lacks"),
            );
        }
    }
}

/// The problem that the stored config at `place` has no value for a field.
fn lacking(place: &Origin, at: &Trail<'_>) -> Problem {
    let key = at.path();
    let help = format!("give `{key}=...`, with the value that the run had");
    let predicate = "is not in the stored config, and its default may not be what the run had";
    Problem::about(ProblemKind::Missing, key, predicate)
        .at(place)
        .note("if the field is new, `#[config(added = ...)]` gives that value for all earlier runs")
        .with_help(help)
}

/// Gives a section an empty change from the saved `layer`, if it has none, so that it fills its added fields.
pub(in crate::merge) fn mark_as_saved(
    schema: &'static Schema,
    changes: &mut Vec<Change>,
    mut layer: Layer,
    origin: &Origin,
) {
    if !changes.iter().any(|it| it.layer.is_saved)
        && schema.section().is_some()
        && (layer.is_stored || schema.evolves())
    {
        layer.kind = LayerKind::Value;
        let position = changes.partition_point(|it| it.layer.rank < layer.rank);
        changes.insert(
            position,
            Change::set(Value::map(Map::default(), origin.clone()), layer),
        );
    }
}

/// Whether `file` has each of these fields but the added ones, which it then notes.
fn is_complete(file: &mut UnmarkedFile, fields: &FieldHistories, at: &Trail<'_>) -> bool {
    for Slot { field, history } in &fields.slots {
        if history.changes.iter().any(|it| it.layer.rank == file.rank) {
            continue;
        }
        let Some(added) = field.added_value() else {
            if file.may_omit(field) {
                continue;
            }
            return false;
        };

        if history.changes.is_empty() && added != field.default_or_null() {
            file.lacks.push(at.key(field.key).path());
        }
    }
    true
}
