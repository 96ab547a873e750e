//! The config of a snapshot or of a sweep's point, and what the record beside it says about it.

use std::convert::Infallible;
use std::path::{Path, PathBuf};

use hyperconf_core::merge::{Context, upgrade_saved};
use hyperconf_core::origin::MASK;
use hyperconf_core::origin::stored::{CONFIG, POINT_RECORD, SNAPSHOT_RECORD};
use hyperconf_core::pipeline::conclude;
use hyperconf_core::{
    Format, Node, Problem, ProblemExt, ProblemKind, Result, Schema, Value, ValueExt,
};

use super::author::Author;
use super::records::{self, JsonRecord};
use super::{evolution, folder};
use crate::digest::sha256;
use crate::export::{self, Diff};
use crate::load::{Loader, Reference, references_in_text, with_templates};
use crate::run::provenance::inputs::{self, Inputs};

pub(crate) const SNAPSHOTS: &str = "snapshots";
const CHECKSUM: &str = "sha256";

/// A stored config that has been checked for damage.
pub(crate) struct Stored {
    pub file: PathBuf,
    pub text: String,
    /// The snapshot's number, or 0 for a point's own config.
    pub number: u64,
    /// The whole record, which is empty if it has been deleted.
    pub record: Value,
}

/// A config that is about to be stored, for a snapshot or for a point.
#[derive(Clone)]
pub(crate) struct NewConfig {
    pub schema: &'static Schema,
    /// Encoded.
    pub value: Value,
    pub references: Vec<Reference>,
    pub author: Author,
    /// They are read only by the process that stores it.
    pub inputs: Inputs,
}

impl NewConfig {
    /// Its text for the run in `dir`, and the entries that describe it in the record beside it.
    pub fn store(&self, dir: &Path) -> Result<(String, Vec<(&'static str, Value)>)> {
        let dir = folder::absolute(dir)?;
        let text = export::to_stored_text(
            self.schema,
            self.value.clone(),
            &self.references,
            Some(&dir),
        )?;
        let mut entries = vec![
            (CHECKSUM, sha256(&text).into()),
            ("run_dir", dir.to_str().into()),
            self.author.entry(),
            (evolution::KEY, evolution::describe(self.schema)),
        ];
        entries.extend(
            (!self.inputs.0.is_empty())
                .then(|| (inputs::KEY, Value::from_iter(self.inputs.0.clone()))),
        );
        Ok((text, entries))
    }

    /// In the form that [`Stored::upgraded`] gives.
    pub fn read_back(&self) -> Result<Value> {
        read_back(self.schema, self.value.clone())
    }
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

    pub fn read(run: &Path, number: u64) -> Result<Self> {
        let (dir, name) = match number {
            0 => (run.to_owned(), POINT_RECORD),
            _ => (
                run.join(SNAPSHOTS).join(number.to_string()),
                SNAPSHOT_RECORD,
            ),
        };
        let (file, path) = (dir.join(CONFIG), dir.join(name));
        let record = JsonRecord::read(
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
            stored.record = record.value;
        }
        Ok(stored)
    }

    #[cfg(feature = "sweep")]
    pub fn has_checksum(&self) -> bool {
        self.record.child(CHECKSUM).is_some()
    }

    /// Where the run's folder was then, if that is known.
    pub fn run_dir(&self) -> Option<&str> {
        self.record["run_dir"].as_str()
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

    /// How a `new` config differs from it, and the warnings of bringing it up to date.
    pub fn changes_to(&self, new: &NewConfig) -> Result<(Diff, Vec<Problem>)> {
        let (before, warnings) = self.upgraded(new.schema)?;
        Ok((Diff::new(new.schema, before, new.read_back()?), warnings))
    }

    /// As that, in what can change a result. An input stands as its digest, and the run's own folder as one name.
    /// `dir` is the folder of the `new` config's run. If that `is_other` than this one's, texts made from the time are the same too.
    pub fn lasting_changes_to(
        &self,
        new: &NewConfig,
        dir: &Path,
        is_other: bool,
    ) -> Result<(Diff, Vec<Problem>)> {
        let (mut before, mut after) = (self.plain()?, new.read_back()?);
        if is_other {
            before = with_templates(before, &references_in_text(&self.text), &[]);
            after = with_templates(after, &new.references, &[]);
        }
        if !new.inputs.0.is_empty() {
            before = Inputs::of_record(&self.record).in_place_of_paths(before);
        }
        let (before, dropped) = upgraded(before, new.schema)?;
        let after = new.inputs.known_to(&before).in_place_of_paths(after);
        let before = without_folders(before, self.run_dir().as_slice());
        let after = without_folders(after, folder::absolute(dir)?.to_str().as_slice());
        Ok((
            Diff::new(new.schema, before, after).without_volatile(),
            dropped,
        ))
    }

    /// The problem, if another rank's `config` is not this config of rank 0.
    pub fn mismatch(&self, config: &NewConfig, rank: u32) -> Result<Option<Problem>> {
        let changes = self.changes_to(config)?.0.without_volatile();
        let problem = Problem::invalid(format!(
            "the config of rank {rank} differs from that of rank 0"
        ));
        let problem = problem.with_help("mark a field that may differ as `volatile`");
        let notes = changes.differences().iter().map(ToString::to_string);
        Ok((!changes.is_empty()).then(|| notes.fold(problem, Problem::note)))
    }
}

/// An encoded `config`, in the form that [`Stored::upgraded`] gives.
pub(crate) fn read_back(schema: &'static Schema, config: Value) -> Result<Value> {
    let text = export::to_own_text(schema, config)?;
    Ok(upgraded(plain(CONFIG, &text)?, schema)?.0)
}

/// A saved `text` as plain data. A credential is stored as its variable, and is the mask here.
pub(crate) fn plain(name: &str, text: &str) -> Result<Value> {
    Ok(Loader::<Value>::new()
        .no_bases()
        .keeping_unset()
        .resolver("env", |_| Ok::<_, Infallible>(MASK))
        .named_text(name, text, Format::Yaml)
        .load()?
        .into_inner())
}

/// `config` with one name in the place of each of these `folders`, which are those of one run.
pub(crate) fn without_folders(mut config: Value, folders: &[&str]) -> Value {
    fn replace(value: &mut Value, folder: &str) {
        value.each_child(&mut |child| replace(child, folder));
        let Some(text) = value.as_str().filter(|text| text.contains(folder)) else {
            return;
        };
        let mut pieces = text.split(folder);
        let mut replaced = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            // `runs/a_2` is not in `runs/a`.
            let is_other = piece.starts_with(|c: char| c.is_alphanumeric() || "_-".contains(c));
            replaced.extend([if is_other { folder } else { "${hydra:run.dir}" }, piece]);
        }
        value.node = Node::Text(replaced.into());
    }
    folders
        .iter()
        .for_each(|folder| replace(&mut config, folder));
    config
}

pub(crate) fn upgraded(saved: Value, schema: &'static Schema) -> Result<(Value, Vec<Problem>)> {
    let context = Context::default();
    conclude(schema, &context, upgrade_saved(schema, saved, &context))
}

pub(crate) fn is_point(dir: &Path) -> bool {
    dir.join(POINT_RECORD).is_file()
}

/// The run and the number of the snapshot whose folder or config is at `path`.
pub(crate) fn snapshot_at(path: &Path) -> Option<(&Path, u64)> {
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

pub(crate) fn no_run(dir: &Path) -> Problem {
    Problem::new(
        ProblemKind::Io,
        format!("there is no run to resume in `{}`", dir.display()),
    )
}

/// The sweep that has the point `dir`, if it is one.
pub(crate) fn sweep_of(dir: &Path) -> Option<PathBuf> {
    let sweep = Some(dir)
        .filter(|dir| is_point(dir))?
        .canonicalize()
        .ok()?
        .parent()?
        .to_owned();
    sweep.join("sweep.json").exists().then_some(sweep)
}
