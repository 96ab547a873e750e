//! The paths that `#[config(input)]` marks.

use std::path::PathBuf;

use hyperconf_core::schema::TextType;
use hyperconf_core::{KeyPath, Schema, Trail, Value, ValueExt};

use super::shape::Shape;

/// What the attribute says of a value.
#[derive(Clone, Copy, PartialEq)]
enum Mark {
    None,
    /// It is in a section that has it, where only a value with the type of a path is one.
    Inherited,
    /// It is the field that has it, or an item of that.
    Own,
}

/// Those of an encoded `config`, each with its key.
pub(crate) fn inputs(schema: &'static Schema, config: &Value) -> Vec<(KeyPath, PathBuf)> {
    let mut found = Vec::new();
    gather(
        Shape::of(schema),
        Mark::None,
        config,
        &Trail::ROOT,
        &mut found,
    );
    found
}

fn gather(
    shape: Shape,
    mark: Mark,
    value: &Value,
    at: &Trail<'_>,
    found: &mut Vec<(KeyPath, PathBuf)>,
) {
    let (mark, schema) = (
        if shape.is_input { Mark::Own } else { mark },
        shape.schema.core(),
    );
    if shape.is_volatile
        || shape.is_version
        || value.is_secret()
        || value.is_null()
        || value.is_unset()
    {
        return;
    }
    let is_path = match schema {
        Schema::Text(kind) if *kind != TextType::String => mark != Mark::None,
        Schema::Enum(_) => false,
        _ => mark == Mark::Own,
    };
    if value.is_map() {
        let is_section = matches!(schema, Schema::Record(_) | Schema::Enum(_));
        let mark = if is_section && mark == Mark::Own {
            Mark::Inherited
        } else {
            mark
        };
        for (key, entry) in value.pairs() {
            gather(
                shape.entry(value, key.as_str()),
                mark,
                entry,
                &at.key(key.as_str()),
                found,
            );
        }
    } else if let Some(items) = value.as_list() {
        for (index, item) in items.iter().enumerate() {
            gather(shape.item(index), mark, item, &at.index(index), found);
        }
    } else if is_path {
        let path = value
            .extract::<PathBuf>()
            .unwrap_or_else(|_| value.to_string().into());
        found.extend((!path.as_os_str().is_empty()).then(|| (at.path(), path)));
    }
}
