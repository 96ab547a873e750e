//! The run that a fork was started from. Each snapshot of the fork names it.

use std::path::{Component, Path, PathBuf};

use hyperconf_core::{Value, ValueExt};

use super::stored::Stored;

pub(crate) const KEY: &str = "parent";

pub(crate) struct Parent {
    pub dir: PathBuf,
    /// Whether that folder still has the run. A name can be used again.
    pub is_there: bool,
}

impl Parent {
    /// The entry for the fork in `dir`, of the `snapshot` of the run in `parent`.
    pub fn entry(parent: &Path, snapshot: &Stored, dir: &Path) -> Value {
        let (parent, dir) = (real(parent), real(dir));
        let shared = parent.iter().zip(&dir).take_while(|(a, b)| a == b).count();
        let up = dir.iter().skip(shared).map(|_| "..".as_ref());
        Value::from_iter([
            ("dir", Value::from_path(&parent)),
            (
                "from_here",
                Value::from_path(&PathBuf::from_iter(up.chain(parent.iter().skip(shared)))),
            ),
            ("start", snapshot.number.into()),
            ("timestamp", snapshot.record["timestamp"].clone()),
        ])
    }

    /// That of the run in `dir`, which has this `record`. The two may have been moved together.
    pub fn of(record: &Value, dir: &Path) -> Option<Self> {
        let entry = &record[KEY];
        let (absolute, relative) = (
            entry["dir"].extract::<PathBuf>().ok()?,
            entry["from_here"].extract::<PathBuf>().ok()?,
        );
        let mut beside = dir.to_owned();
        for part in relative.components() {
            match (part, beside.components().next_back()) {
                (Component::ParentDir, Some(Component::Normal(_))) => drop(beside.pop()),
                _ => beside.push(part),
            }
        }
        let has_it = |dir: &&PathBuf| Self::snapshot(entry, dir).is_some();
        let found = [&beside, &absolute].into_iter().find(has_it);
        Some(Self {
            is_there: found.is_some(),
            dir: found.unwrap_or(&absolute).clone(),
        })
    }

    /// The snapshot that an `entry` means, if the run in `dir` has it.
    pub fn snapshot(entry: &Value, dir: &Path) -> Option<Stored> {
        Stored::read(dir, entry["start"].as_u64()?)
            .ok()
            .filter(|snapshot| snapshot.record["timestamp"] == entry["timestamp"])
    }
}

/// With no link in the part that exists.
fn real(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let resolved = |folder: &Path| {
        Some(
            folder
                .canonicalize()
                .ok()?
                .join(path.strip_prefix(folder).ok()?),
        )
    };
    path.ancestors()
        .find_map(resolved)
        .unwrap_or(path.clone())
        .components()
        .collect()
}
