//! One thing that a layer does to a config.

use std::ffi::OsString;

use crate::origin::credential;
use crate::{Key, Medium, Node, Origin, OriginExt, Value, ValueExt};

/// Where a change comes from, which decides how it is read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LayerKind {
    /// A file, or text from memory.
    File,
    /// A Python file. It has no `${references}` or `???`, but `_delete_` counts.
    PythonFile,
    Environment,
    Argument,
    /// One assignment of an `a=1,b=2` string, where a comma may also end the value.
    OverrideString,
    /// A value from the program. It has no directives.
    Value,
    /// As `Value`, but its maps replace those of the defaults.
    WholeConfig,
}

#[derive(Clone, Copy)]
pub struct Layer {
    /// Its place among the layers, lowest first.
    pub rank: usize,
    /// For a file that the layer includes as a section: its number among all such files. Otherwise 0.
    pub(super) included: u32,
    pub kind: LayerKind,
    /// Whether it may add keys to an untyped value.
    pub adds: bool,
    /// Whether its value came from a reference. Such a value is not expanded again.
    is_resolved: bool,
    /// Whether its text is taken as it is, even `${x}` or `???`.
    pub(super) is_literal: bool,
    /// Whether a program stored it, so that a key which it lacks did not exist then.
    pub is_saved: bool,
    /// Whether it is the config of a run or of a point, which has every field that its type had.
    pub is_stored: bool,
}

impl Layer {
    pub const fn new(rank: usize, kind: LayerKind) -> Self {
        Self {
            rank,
            included: 0,
            kind,
            adds: true,
            is_resolved: false,
            is_literal: false,
            is_saved: false,
            is_stored: false,
        }
    }

    /// The same layer, but it can only set keys that exist.
    pub const fn strict(mut self) -> Self {
        self.adds = false;
        self
    }

    pub const fn saved(mut self) -> Self {
        self.is_saved = true;
        self
    }

    pub const fn stored(mut self) -> Self {
        self.is_stored = true;
        self.saved()
    }

    pub const fn resolved(mut self) -> Self {
        (self.adds, self.is_resolved) = (true, true);
        self
    }

    /// Whether both are one file, or one command line.
    pub(super) fn is(self, other: Self) -> bool {
        (self.rank, self.included) == (other.rank, other.included)
    }

    /// Whether its maps replace the ones below, rather than merge with them.
    pub fn is_whole(self) -> bool {
        self.is_resolved || self.kind == LayerKind::WholeConfig
    }

    pub fn is_argument(self) -> bool {
        matches!(self.kind, LayerKind::Argument | LayerKind::OverrideString)
    }

    /// Whether it is an argument or a variable.
    pub fn is_from_shell(self) -> bool {
        self.is_argument() || self.kind == LayerKind::Environment
    }

    /// Whether `???`, `_delete_` and their like mean something in it.
    pub fn has_directives(self) -> bool {
        !self.is_resolved
            && !self.is_literal
            && (self.kind == LayerKind::File || self.is_argument())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Set,
    /// `key+=items`
    Append,
    /// `~key`
    Remove,
    /// Replaces all earlier changes, with a value that was encoded from the field's own type.
    Put,
}

#[derive(Clone)]
pub struct Change {
    /// The keys still to follow, the next one last.
    pub(super) path: Vec<Key>,
    pub(super) action: Action,
    pub(super) value: Value,
    /// Whether the value is still an argument's text. It is parsed once its type is known.
    pub(super) is_unparsed: bool,
    /// Whether it is a flag that repeats an earlier one, and so adds to a list.
    pub is_repeat: bool,
    /// The last key that was followed.
    pub(super) key: Origin,
    pub(super) layer: Layer,
}

impl Change {
    pub fn new(mut path: Vec<Key>, action: Action, value: Value, layer: Layer) -> Self {
        path.reverse();
        Self {
            path,
            action,
            key: value.origin.clone(),
            value,
            is_unparsed: false,
            is_repeat: false,
            layer,
        }
    }

    /// Merges a whole tree in.
    pub fn set(value: Value, layer: Layer) -> Self {
        Self::new(Vec::new(), Action::Set, value, layer)
    }

    /// Applies the text of `value`, an argument's or a variable's.
    pub fn unparsed(path: Vec<Key>, action: Action, value: Value, layer: Layer) -> Self {
        Self {
            is_unparsed: true,
            ..Self::new(path, action, value, layer)
        }
    }

    /// Sets `keys` from an environment variable.
    pub fn from_variable(name: &str, text: OsString, keys: &[String], rank: usize) -> Self {
        let layer = Layer::new(rank, LayerKind::Environment).strict();
        let medium = Medium::Variable(name.to_owned());
        let origin = Origin::whole(medium, text.to_string_lossy().into_owned());
        if credential::learn(name, origin.text()) {
            origin.conceal();
        }
        let path = keys
            .iter()
            .map(|key| Key::plain(key, origin.clone()))
            .collect();
        match text.to_str() {
            Some(text) => Self::unparsed(path, Action::Set, Value::plain(text, origin), layer),
            None => Self::new(
                path,
                Action::Set,
                Value::new(Node::RawPath(text.into()), origin),
                layer,
            ),
        }
    }

    pub fn value(&self) -> &Value {
        &self.value
    }

    /// Whether it is a bare `key:`, or an empty document.
    pub fn is_blank(&self) -> bool {
        self.sets_here() && self.value.is_blank()
    }

    /// Whether it changes the current value itself, and not one inside it.
    pub(super) fn is_here(&self) -> bool {
        self.path.is_empty()
    }

    pub(super) fn sets_here(&self) -> bool {
        self.is_here() && self.action == Action::Set
    }

    /// Whether a file gives the current value as a map, a list or a bare `key:`.
    pub(super) fn is_file_section(&self) -> bool {
        let is_file = matches!(self.layer.kind, LayerKind::File | LayerKind::PythonFile);
        is_file
            && self.sets_here()
            && (self.value.is_map() || self.value.is_blank() || self.value.as_list().is_some())
    }

    /// Whether it sets the value being visited to `text`, in quotes or not.
    pub(super) fn spells(&self, text: &str) -> bool {
        self.sets_here() && self.value.spelling() == Some(text)
    }

    pub(super) fn is_empty_variable(&self) -> bool {
        self.layer.kind == LayerKind::Environment && self.is_unparsed && self.is_blank()
    }

    pub(super) fn is_unparsed_map(&self) -> bool {
        let text = self.value.spelling().unwrap_or_default();
        self.is_unparsed && text.starts_with('{')
    }

    /// Whether it gives an enum's whole section. In a file, a map with only the `tag` is the way to write `opt.type=sgd`.
    pub(super) fn gives_section(&self, tag: &str) -> bool {
        let is_meant_whole =
            self.layer.is_from_shell() || self.layer.is_whole() || self.value.tag.is_some();
        self.sets_here()
            && self.value.is_map()
            && (is_meant_whole || self.value.pairs().iter().any(|(key, _)| !key.is(tag)))
    }

    /// Whether it can be split into changes to a map's entries.
    pub(super) fn has_entries(&self) -> bool {
        !self.is_here() || (self.action == Action::Set && self.value.is_map())
    }

    /// The change that one entry of a map makes. `key` is where the entry's key was written.
    pub(super) fn of_entry(key: Origin, value: Value, layer: Layer) -> Self {
        Self {
            path: Vec::new(),
            action: Action::Set,
            value,
            is_unparsed: false,
            is_repeat: false,
            key,
            layer,
        }
    }

    /// Moves one key along its path, if it has one left, and gives that key.
    pub(super) fn follow(&mut self) -> Option<Key> {
        let key = self.path.pop()?;
        self.key = key.origin.clone();
        Some(key)
    }

    /// The changes that it makes to each of a map's entries.
    pub(super) fn into_entries(mut self) -> Vec<(Key, Self)> {
        if let Some(key) = self.follow() {
            return vec![(key, self)];
        }
        let mut changes = Vec::with_capacity(self.value.pairs().len());
        for (key, value) in self.value.into_entries() {
            let change = Self::of_entry(key.origin.clone(), value, self.layer);
            changes.push((key, change));
        }
        changes
    }

    /// The reverse of `into_entries`, for one entry.
    pub fn under(mut self, key: Key) -> Self {
        self.path.push(key);
        self
    }
}
