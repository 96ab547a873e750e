//! What version 1 of a sweep and of a search stored otherwise.

use std::path::Path;

use hyperconf_core::origin::stored::CONFIG;
use hyperconf_core::{Problem, Schema, Setting, Value, ValueExt};
use indexmap::IndexMap;

use super::settings::SavedLayers;
use super::space::axis::AxisValues;
use super::space::{Axis, Kind, Override};
use crate::arguments::{self, Assignment};
use crate::load::Loader;
use crate::run::store::records;
use crate::run::store::stored::Stored;

/// The value of each axis in a point's `record`. Version 1 has them as `key=value`.
pub(super) fn axes(record: &Value, keys: &[String]) -> IndexMap<String, String> {
    let words = Vec::from_iter(record["overrides"].items().iter().filter_map(Value::as_str));
    let value = |key: &String| {
        Some((
            key.clone(),
            words
                .iter()
                .find_map(|word| word.strip_prefix(key)?.strip_prefix('='))?
                .to_owned(),
        ))
    };
    record["axes"]
        .extract()
        .unwrap_or_else(|_| keys.iter().filter_map(value).collect())
}

/// A point with no checksum may have been cut at the end of a line. Only an `other` point can show that.
pub(super) fn check_whole(
    point: &Stored,
    other: &Path,
    schema: &'static Schema,
) -> Result<(), Problem> {
    if point.has_checksum() || schema.section().is_none() {
        return Ok(());
    }
    let storage = Loader::<Value>::new().storage();
    let (own, other) = (storage.peek(&point.file), storage.peek(&other.join(CONFIG)));
    let is_lost = |key: &&str| {
        own.child(key).is_none()
            && schema
                .fields_called(key)
                .iter()
                .any(|field| field.deprecated.is_none())
    };
    let lost = other
        .pairs()
        .last()
        .map(|(key, _)| key.as_str())
        .filter(is_lost);
    lost.map_or(Ok(()), |key| {
        Err(records::damaged(
            &point.file,
            &format!("it lacks `{key}`, which the other points have"),
            "restore it from a copy",
        ))
    })
}

/// Gives the entry of a `search.json` its layers and its overrides, which were words.
pub(super) fn upgrade_search(search: &mut Value, schema: &'static Schema) -> Option<()> {
    let mut layers = SavedLayers::default();
    for flag in search.take_key("flags")?.items() {
        match flag.as_str()?.split_once('=') {
            Some(("--preset", name)) => layers.preset = Some(name.to_owned()),
            Some((flag, file)) => layers.files.push((file.into(), flag == "--saved")),
            None => layers.lenient = true,
        }
    }
    let words = search
        .take_key("arguments")?
        .extract::<Vec<(usize, String)>>()
        .ok()?;
    let words = Vec::from_iter(
        words
            .into_iter()
            .filter(|(_, word)| !word.is_empty())
            .map(|(number, word)| (number, word.into())),
    );
    let mut overrides = Vec::from_iter(
        arguments::read(&words, schema, false, &mut Vec::new())
            .into_iter()
            // A repeated flag replaced the list then.
            .map(|given| {
                Override::of(&Assignment {
                    is_repeat: false,
                    ..given
                })
            }),
    );
    for axis in search.take_key("axes")?.items() {
        // The word of an axis ends before its value.
        let own = overrides
            .iter_mut()
            .find(|given| axis["key"] == given.name() && given.values == [""])?;
        (own.kind, own.values) = match axis["text"].as_str()? {
            "" => (Kind::Options, axis["options"].extract().ok()?),
            text => (Kind::Numbers, vec![text.to_owned()]),
        };
    }
    search
        .insert("layers", layers.encode())
        .and(search.insert("overrides", overrides.encode()))
        .ok()
        .map(drop)
}

/// A draw in a point's `record`, as it is today. An interval of integers ended below its top.
pub(super) fn draw(record: &Value, axis: &Axis, draw: f64) -> f64 {
    match &axis.values {
        AxisValues::Random(interval) if records::version(record) == 1 => interval.upgrade(draw),
        _ => draw,
    }
}
