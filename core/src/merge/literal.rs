//! Text that is taken as it is: in a `verbatim` field, and in the files of a type that follows serde.

use super::{Change, History, LayerKind};
use crate::origin::credential::is_credential;
use crate::{Format, FormatExt, Node, Schema, Value, ValueExt};

/// Whether `text` has a reference such as `${env:HF_TOKEN}`. A credential is saved so, and it is a reference even in literal text.
pub fn refers_to_credential(text: &str) -> bool {
    let mut names = text
        .split("${env:")
        .skip(1)
        .filter_map(|rest| rest.split_once('}'));
    names.any(|(name, _)| is_credential(name, "0123456789abcdef"))
}

impl Change {
    /// A stored config is our own format, and has escapes.
    fn can_be_literal(&self) -> bool {
        let is_credential = |part: &Value| part.spelling().is_some_and(refers_to_credential);
        !self.layer.is_stored && (self.is_unparsed || !self.value.any(&is_credential))
    }

    /// Makes it fit a `verbatim` field with this `schema`.
    pub(super) fn take_verbatim(&mut self, schema: &'static Schema) {
        self.layer.is_literal = self.can_be_literal();
        let is_text = matches!(schema.core(), Schema::Text(_));
        if is_text && self.is_unparsed && self.sets_here() && !self.is_empty_variable() {
            self.value.node = Node::Text(self.value.spelling().unwrap_or_default().into());
            self.is_unparsed = false;
        }
    }
}

impl History {
    /// Makes each scalar that a file sets here mean what it does to serde.
    pub(super) fn take_as_serde(&mut self, schema: &'static Schema) {
        let is_scalar = |change: &&mut Change| {
            change.layer.kind == LayerKind::File
                && change.sets_here()
                && change.value.spelling().is_some()
        };
        for change in self.changes.iter_mut().filter(is_scalar) {
            if schema.may_be_text() && change.can_be_literal() {
                change.layer.is_literal = true;
                change.value.keep_word_as_text();
                // Only TOML has numbers such as `1_000`.
                let is_yaml = change
                    .value
                    .origin
                    .file()
                    .is_some_and(|file| matches!(Format::of(file), Ok(Format::Yaml)));
                if let Some(text) = change
                    .value
                    .spelling()
                    .filter(|text| is_yaml && text.contains('_'))
                {
                    change.value.node = Node::Text(text.into());
                }
            }
            // A bare `key:` is empty.
            match schema {
                _ if !change.is_blank() => {}
                Schema::Text(_) => change.value.node = Node::Text("".into()),
                Schema::List(_) => change.value.node = Node::List(Vec::new().into()),
                Schema::Map { .. } => change.value.node = Value::default().node,
                _ => {}
            }
        }
    }
}
