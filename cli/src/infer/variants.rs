//! Whether the maps at one place are an enum, and which of its keys every config has.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use hyperconf::{Config, IndexMap, Value};
use hyperconf_core::{Trail, ValueExt};

use super::samples::{Samples, is_pending};
use super::tuple;

/// Keys that become an enum's tag if their values differ.
const TAGS: [&str; 2] = ["_target_", "type"];

/// The maps of each variant, under its name.
pub type Variants<'v> = IndexMap<String, Vec<&'v Value>>;

pub struct Tagged<'v> {
    pub tag: &'static str,
    pub variants: Variants<'v>,
    /// The config group whose options choose the variant.
    pub group: Option<String>,
}

pub fn entries(map: &Value) -> impl Iterator<Item = (&str, &Value)> {
    // mmengine leaves this directive in an untyped dict that had nothing to replace.
    let all = map.entries().into_iter().flatten();
    all.filter(|(key, _)| *key != "_delete_")
}

/// The files that have given `value` or a part of it.
pub fn files_of(value: &Value) -> HashSet<&Path> {
    match value.entries() {
        Some(inner) if inner.len() > 0 => inner.flat_map(|(_, entry)| files_of(entry)).collect(),
        _ => value.origin().file().into_iter().collect(),
    }
}

pub fn is_in_group(file: &Path, group: &str) -> bool {
    file.ancestors()
        .skip(1)
        .any(|folder| folder.ends_with(group))
}

/// The enum that `maps` are, if any. They `are_composed` if several files of a Hydra tree can add to each.
pub fn tagged<'v>(maps: &[&'v Value], are_composed: bool, samples: &Samples) -> Option<Tagged<'v>> {
    TAGS.into_iter().find_map(|tag| {
        let mut variants = Variants::new();
        for &map in maps {
            let name = map[tag].as_str().filter(|_| !is_pending(&map[tag]))?;
            variants.entry(name.to_owned()).or_default().push(map);
        }
        // Two groups that both set the tag would switch the variant, and drop the first one's values.
        let has_all_tags = |group: &&String| {
            maps.iter().all(|map| {
                map[tag]
                    .origin()
                    .file()
                    .is_some_and(|file| is_in_group(file, group))
            })
        };
        let group = samples
            .groups
            .iter()
            .rfind(has_all_tags)
            .filter(|_| are_composed);
        let is_safe = match are_composed {
            true => group.is_some() && !replaces_a_tag(tag, maps),
            false => !keeps_base_value(tag, maps),
        };
        (variants.len() > 1 && is_safe).then(|| Tagged {
            tag,
            variants,
            group: group.cloned(),
        })
    })
}

/// Whether one of `maps` has a value from a file which gives that section another `tag`.
fn replaces_a_tag(tag: &str, maps: &[&Value]) -> bool {
    let mut files = HashMap::new();
    maps.iter().any(|map| {
        entries(map).any(|(key, value)| {
            let Some(file) = value
                .origin()
                .file()
                .filter(|file| Some(*file) != map[tag].origin().file())
            else {
                return false;
            };
            let raw = files
                .entry(file)
                .or_insert_with(|| Value::loader().raw().file(file).load().ok());
            let mut has_other = false;
            raw.iter().for_each(|raw| {
                raw.walk(&Trail::ROOT, &mut |part, _| {
                    let place = |value: &Value| (value.origin().line(), value.origin().column());
                    has_other |= place(&part[key]) == place(value)
                        && part[tag].as_str().is_some()
                        && part[tag] != map[tag];
                });
            });
            has_other
        })
    })
}

/// Whether a file changes the `tag` of its base, yet keeps a value from it. An enum would drop that value.
fn keeps_base_value(tag: &str, maps: &[&Value]) -> bool {
    let mut tags_at = HashMap::<_, &Value>::new();
    let mut inherited = Vec::new();
    for map in maps {
        let (name, file) = (&map[tag], map[tag].origin().file());
        for (key, value) in entries(map) {
            let place = (value.origin().file(), key);
            if place.0 == file {
                tags_at.entry(place).or_insert(name);
            // A Python file is merged with its bases before any type sees it.
            } else if file.is_some() && !tuple::is_python(name) {
                inherited.push((place, name));
            }
        }
    }
    inherited
        .into_iter()
        .any(|(place, name)| *tags_at.entry(place).or_insert(name) != name)
}
