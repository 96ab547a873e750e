//! The config of a snapshot or of a sweep's point, and what the record beside it says about it.

use std::path::{Path, PathBuf};

use hyperconf_core::merge::{Context, upgrade_saved};
use hyperconf_core::origin::stored::{CONFIG, POINT_RECORD, SNAPSHOT_RECORD};
use hyperconf_core::pipeline::conclude;
use hyperconf_core::{Format, Problem, ProblemKind, Result, Schema, Value};

use super::folder;
use super::records::{self, Record};
use crate::export::{Diff, sha256};
use crate::load::Loader;

pub(crate) const SNAPSHOTS: &str = "snapshots";
const CHECKSUM: &str = "sha256";

/// For each reference: the key that has it, and the key or `resolver:` that it reads.
pub(crate) type Links = Vec<(String, String)>;

/// A stored config that has been checked for damage.
pub(crate) struct Stored {
    pub file: PathBuf,
    text: String,
    /// The snapshot's number, or 0 for a point's own config.
    pub number: u64,
    pub links: Links,
    /// Where the run's folder was then. It is known if a reference may have read it.
    pub run_dir: Option<PathBuf>,
    /// The whole record, which is empty if it has been deleted.
    pub record: Value,
}

/// The entries of a record that describe the config beside it.
pub(crate) fn describe(config: &str, links: &Links, run_dir: &Path) -> Vec<(&'static str, Value)> {
    let mut entries = vec![(CHECKSUM, sha256(config).into())];
    if !links.is_empty() {
        let pairs = links.iter().map(|(key, source)| vec![key.as_str(), source]);
        entries.push(("references", Vec::from_iter(pairs).into()));
    }
    if reads_run_dir(links) {
        entries.push(("run_dir", run_dir.to_str().into()));
    }
    entries
}

pub(super) fn reads_run_dir(links: &Links) -> bool {
    links.iter().any(|(_, source)| source == "hydra:")
}

impl Stored {
    /// The config that the run in `dir` had last. `None` if it is not a run.
    pub fn last(dir: &Path) -> Result<Option<Self>> {
        match folder::by_number(&dir.join(SNAPSHOTS), "")?.pop() {
            Some((number, _)) => Self::read(dir, number).map(Some),
            None if is_point(dir) => Self::read(dir, 0).map(Some),
            None => Ok(None),
        }
    }

    /// The snapshot or the point whose config is `file`, unless it has been edited.
    pub fn of_file(file: &Path) -> Option<Self> {
        let point = file
            .parent()
            .filter(|it| file.ends_with(CONFIG) && is_point(it));
        let (run, number) = snapshot_at(file).or(point.map(|it| (it, 0)))?;
        Self::read(run, number).ok()
    }

    pub fn read(run: &Path, number: u64) -> Result<Self> {
        let (dir, name) = match number {
            0 => (run.to_owned(), POINT_RECORD),
            _ => (
                run.join(SNAPSHOTS).join(number.to_string()),
                SNAPSHOT_RECORD,
            ),
        };
        let (file, path) = (dir.join(CONFIG), dir.join(name));
        let record = Record::read(
            &path,
            "restore it, or delete it to use the config beside it unchecked",
        )?;
        let bytes = records::read_bytes(&file)?.unwrap_or_default();
        let damaged = |reason, way_out: &str| {
            let earlier = format!(
                ", or delete `{}` to go back to the snapshot before it",
                dir.display()
            );
            let way_out = way_out.to_owned() + if number > 1 { &earlier } else { "" };
            Err(records::damaged(&file, reason, &way_out).into())
        };
        let mut stored = Self {
            file: file.clone(),
            // A copy through Windows or git may have changed the line endings.
            text: String::from_utf8_lossy(&bytes).replace("\r\n", "\n"),
            number,
            links: Links::new(),
            run_dir: None,
            record: Value::default(),
        };
        if !bytes.ends_with(b"\n") {
            return damaged(
                "it is missing, empty or cut short",
                "restore it from a copy",
            );
        } else if let Some(record) = record {
            let found = sha256(&stored.text);
            if record
                .get::<Option<String>>(CHECKSUM)?
                .is_some_and(|it| it != found)
            {
                let way_out = format!(
                    "restore it, or take `{CHECKSUM}` out of `{name}` if you meant to edit it"
                );
                return damaged("it has changed since it was saved", &way_out);
            }
            stored.links = record
                .get::<Option<Links>>("references")?
                .unwrap_or_default();
            stored.run_dir = record.get("run_dir")?;
            stored.record = record.value;
        }
        Ok(stored)
    }

    #[cfg(feature = "sweep")]
    pub fn has_checksum(&self) -> bool {
        self.record.child(CHECKSUM).is_some()
    }

    /// The config as plain data, with today's keys, and the warnings of bringing it up to date.
    /// It is not loaded as the type, which may refuse it.
    pub fn upgraded(&self, schema: &'static Schema) -> Result<(Value, Vec<Problem>)> {
        upgraded(self.plain()?, schema)
    }

    /// The config as plain data, as it was saved.
    pub fn plain(&self) -> Result<Value> {
        plain(&self.file.to_string_lossy(), &self.text)
    }

    /// How the saved text `config` differs from it, and the warnings of bringing it up to date.
    pub fn changes_to(
        &self,
        config: &str,
        schema: &'static Schema,
    ) -> Result<(Diff, Vec<Problem>)> {
        let (before, warnings) = self.upgraded(schema)?;
        Ok((
            Diff::new(schema, before, read_back(config, schema)?),
            warnings,
        ))
    }

    /// The problem, if another rank's saved text `config` is not this config of rank 0.
    pub fn mismatch(
        &self,
        config: &str,
        schema: &'static Schema,
        rank: u32,
    ) -> Result<Option<Problem>> {
        let changes = self.changes_to(config, schema)?.0.without_volatile();
        let problem = Problem::invalid(format!(
            "the config of rank {rank} differs from that of rank 0"
        ));
        let problem = problem.with_help("mark a field that may differ as `volatile`");
        let notes = changes.differences().iter().map(ToString::to_string);
        Ok((!changes.is_empty()).then(|| notes.fold(problem, Problem::note)))
    }
}

/// A config's saved text, in the form that [`Stored::upgraded`] gives.
pub(crate) fn read_back(config: &str, schema: &'static Schema) -> Result<Value> {
    Ok(upgraded(plain(CONFIG, config)?, schema)?.0)
}

fn plain(name: &str, text: &str) -> Result<Value> {
    Ok(Loader::<Value>::new()
        .no_bases()
        .keeping_unset()
        .named_text(name, text, Format::Yaml)
        .load()?
        .into_inner())
}

fn upgraded(saved: Value, schema: &'static Schema) -> Result<(Value, Vec<Problem>)> {
    let context = Context::default();
    conclude(schema, &context, upgrade_saved(schema, saved, &context))
}

pub(super) fn is_point(dir: &Path) -> bool {
    dir.join(POINT_RECORD).is_file()
}

/// The run and the number of the snapshot whose folder or config is at `path`.
pub(super) fn snapshot_at(path: &Path) -> Option<(&Path, u64)> {
    let dir = if path.ends_with(CONFIG) {
        path.parent()?
    } else {
        path
    };
    let run = dir
        .parent()
        .filter(|it| it.ends_with(SNAPSHOTS))?
        .parent()?;
    Some((run, dir.file_name()?.to_str()?.parse().ok()?))
}

pub(super) fn no_run(dir: &Path) -> Problem {
    Problem::new(
        ProblemKind::Io,
        format!("there is no run to resume in `{}`", dir.display()),
    )
}
