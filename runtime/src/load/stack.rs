//! The layers of one load, as changes for the merge.

use hyperconf_core::merge::{Action, Change, Includer, Layer, LayerKind, UnmarkedFile};
use hyperconf_core::{Key, Origin, OriginExt, Schema, Value, ValueExt};

use super::compose::{Composer, Fragment, is_directive};
use super::scripts::ScriptLayer;
use crate::arguments::{Assignment, path_of};
use crate::hydra::HYDRA;

/// The layers so far, lowest first.
pub(super) struct Stack<'a> {
    pub schema: &'static Schema,
    pub composer: Composer<'a>,
    /// Whether the key `hydra` is Hydra's, and not the config's own.
    pub knows_hydra: bool,
    /// Whether files can only set keys that exist, as in an override.
    pub is_strict: bool,
    pub has_python_file: bool,
    /// Whether the type has changed, so that it matters which files are saved configs.
    pub evolves: bool,
    /// Whether the source being read was given as a saved config.
    pub is_saved: bool,
    pub unmarked_files: Vec<UnmarkedFile>,
    /// Each stored config, with the position of the change after its own, and the rank that is kept for its references.
    pub stored: Vec<(Value, usize, usize)>,
    pub scripts: Vec<ScriptLayer>,
    pub changes: Vec<Change>,
    /// That of the last layer. The defaults have 0.
    pub rank: usize,
}

/// The change that puts a file's `value` under the keys of its `package`.
fn change_at(package: &[String], mut value: Value, layer: Layer) -> Change {
    if value.is_blank() {
        value = Value::default().with_origin(&value.origin);
    }
    let path = package
        .iter()
        .map(|key| Key::text(key, value.origin.clone()));
    Change::new(path.collect(), Action::Set, value, layer)
}

pub(super) fn includer(mut composer: Composer<'_>) -> Includer<'_> {
    Box::new(move |path, schema, is_first| {
        let mut changes = Vec::new();
        for Fragment {
            package,
            value,
            kind,
            ..
        } in composer.section(path, schema, is_first)?
        {
            // The merge gives it the rank of the layer that names it.
            let mut layer = Layer::new(0, kind);
            if composer.storage.is_stored(&value.origin, schema.evolves()) {
                layer = layer.stored();
            }
            changes.push(change_at(&package, value, layer));
        }
        Ok(changes)
    })
}

impl Stack<'_> {
    pub fn next_rank(&mut self) -> usize {
        self.rank += 1;
        self.rank
    }

    pub fn push(&mut self, package: &[String], value: Value, kind: LayerKind) {
        if value.is_blank() && package.is_empty() {
            return;
        }
        let mut layer = Layer::new(self.next_rank(), kind);
        layer.adds = !self.is_strict;
        layer.is_saved = self.is_saved && self.evolves;
        if self.composer.storage.is_stored(&value.origin, self.evolves) {
            layer = layer.stored();
            if package.is_empty() && kind == LayerKind::File {
                let rank = self.next_rank();
                self.stored
                    .push((value.clone(), self.changes.len() + 1, rank));
            }
        } else if self.evolves
            && !layer.is_saved
            && layer.adds
            && package.is_empty()
            && !value.pairs().is_empty()
        {
            self.unmarked_files
                .extend(UnmarkedFile::new(layer.rank, value.origin.clone()));
        }
        self.has_python_file |= kind == LayerKind::PythonFile;
        self.changes.push(change_at(package, value, layer));
    }

    /// Adds the fragments of one file that the user has named.
    pub fn push_fragments(&mut self, fragments: Vec<Fragment>) {
        let known = self.scripts.len();
        for fragment in fragments {
            for script in &mut self.scripts[known..] {
                script.children.push(fragment.value.origin.clone());
            }
            self.scripts
                .extend(fragment.script.clone().map(|script| ScriptLayer {
                    script,
                    package: fragment.package.clone(),
                    value: fragment.value.clone(),
                    children: Vec::new(),
                }));
            self.push_fragment(fragment);
        }
    }

    fn push_fragment(&mut self, mut fragment: Fragment) {
        let (hydra, value) = (&mut self.composer.hydra, &mut fragment.value);
        match &fragment.package[..] {
            _ if !self.knows_hydra => {}
            [first, rest @ ..] if first == HYDRA => return hydra.add_file(rest, value),
            [] if fragment.kind == LayerKind::File
                && is_directive(self.schema, HYDRA, &value[HYDRA]) =>
            {
                hydra.add_file(&[], &value.take_key(HYDRA).unwrap_or_default());
            }
            _ => {}
        }
        self.push(&fragment.package, fragment.value, fragment.kind);
    }

    /// Adds clap's defaults, as the lowest layer.
    pub fn push_defaults(&mut self, defaults: &[Assignment]) {
        for default in defaults {
            // One that is not parsed is the reference of a `from_global` field.
            let kind = if default.is_parsed {
                LayerKind::Value
            } else {
                LayerKind::Argument
            };
            let (path, value) = (
                path_of(&default.path, &Origin::DEFAULT),
                default.value.clone().with_origin(&Origin::DEFAULT),
            );
            self.changes
                .push(Change::new(path, Action::Set, value, Layer::new(0, kind)));
        }
    }

    pub fn push_arguments(&mut self, assignments: &[Assignment], kind: LayerKind) {
        let layer = Layer::new(self.next_rank(), kind);
        for assignment in assignments {
            if !(self.knows_hydra && self.composer.hydra.add_argument(assignment, layer)) {
                self.changes
                    .push(assignment.to_change(&assignment.path, layer));
            }
        }
    }

    #[cfg(feature = "run")]
    pub fn push_values(&mut self, values: &[(String, Value)]) {
        use hyperconf_core::key;

        let layer = Layer::new(self.next_rank(), LayerKind::WholeConfig);
        for (key, value) in values {
            let (steps, _) = key::scan(key).unwrap_or_default();
            let path = path_of(&steps, &Origin::CODE);
            self.changes
                .push(Change::new(path, Action::Set, value.clone(), layer));
        }
    }
}
