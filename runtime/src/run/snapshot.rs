//! What a run was started with. `docs/runs.md` defines the format.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{SystemTime, UNIX_EPOCH};

use hyperconf_core::error::{Problem, Result};
use hyperconf_core::format::Format;
use hyperconf_core::schema::Schema;
use hyperconf_core::value::Value;

use super::folder::{self, Draft};
use super::{Layout, arguments};
use crate::export::{self, Diff};
use crate::load::Loader;

const VERSION: u64 = 1;
const SNAPSHOTS: &str = "snapshots";
const CONFIG: &str = "config.yaml";
const RECORD: &str = "record.json";

/// The config and the circumstances of one start of a run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Snapshot {
    dir: PathBuf,
    arguments: Vec<String>,
    time: String,
    fingerprint: String,
    git_commit: Option<String>,
    git_dirty: Option<bool>,
}

impl Snapshot {
    /// The resolved config, which loads back equal but for its secrets.
    pub fn config_file(&self) -> PathBuf {
        self.dir.join(CONFIG)
    }

    /// The program and its arguments, with secrets masked.
    pub fn arguments(&self) -> &[String] {
        &self.arguments
    }

    /// When it started, in UTC: `2026-01-31T09:30:00Z`.
    pub fn time(&self) -> &str {
        &self.time
    }

    /// The config's [fingerprint](crate::Config::fingerprint).
    pub fn fingerprint(&self) -> &str {
        &self.fingerprint
    }

    /// The commit of the git repository that the working directory was in.
    pub fn git_commit(&self) -> Option<&str> {
        self.git_commit.as_deref()
    }

    /// Whether tracked files differed from that commit.
    pub fn git_dirty(&self) -> Option<bool> {
        self.git_dirty
    }

    fn read(dir: PathBuf) -> Result<Self> {
        let record = read_versioned(&dir.join(RECORD), VERSION)?;
        Ok(Self {
            arguments: record.get("arguments")?.extract()?,
            time: record.get("time")?.extract()?,
            fingerprint: record.get("fingerprint")?.extract()?,
            git_commit: record["git_commit"].extract()?,
            git_dirty: record["git_dirty"].extract()?,
            dir,
        })
    }
}

pub(crate) fn read_json(path: &Path) -> Result<Value> {
    Ok(Loader::<Value>::new().raw().file(path).load()?.into_inner())
}

/// Reads a JSON file of ours, unless a later release wrote it.
pub(crate) fn read_versioned(path: &Path, known: u64) -> Result<Value> {
    let record = read_json(path)?;
    let version = &record["version"];
    if version
        .as_u64()
        .is_some_and(|version| (1..=known).contains(&version))
    {
        return Ok(record);
    }
    let message = format!(
        "`{}` has the format version {version}, and this program knows {known}",
        path.display()
    );
    Err(Problem::unsupported(message)
        .at(version.origin())
        .with_help("build it with a later hyperconf")
        .into())
}

impl Layout {
    /// The snapshot of each start of the run in this folder, oldest first.
    ///
    /// # Errors
    ///
    /// If one cannot be read, or is from a later version of the format.
    pub fn snapshots(&self) -> Result<Vec<Snapshot>> {
        let found = folder::by_number(&self.dir.join(SNAPSHOTS), "")?;
        found
            .into_iter()
            .map(|(_, dir)| Snapshot::read(dir))
            .collect()
    }
}

/// A snapshot's two texts, made before anything is written.
pub(super) struct Contents {
    config: String,
    record: String,
}

impl Contents {
    pub fn new(schema: &'static Schema, config: Value) -> Result<Self> {
        let given = std::env::args_os().map(|it| it.to_string_lossy().into_owned());
        let now = SystemTime::now()
            .duration_since(UNIX_EPOCH)
            .unwrap_or_default();
        let (commit, is_dirty) = git().unzip();
        let record = Value::from_iter([
            ("version", Value::from(VERSION)),
            (
                "time",
                hyperconf_core::clock::format(now, "%FT%TZ").ok().into(),
            ),
            (
                "arguments",
                arguments::masked(given, schema, &config).into(),
            ),
            ("fingerprint", export::fingerprint(schema, &config).into()),
            ("git_commit", commit.into()),
            ("git_dirty", is_dirty.into()),
        ]);
        Ok(Self {
            config: export::to_text(schema, config, Format::Yaml)?,
            record: Format::Json.write(&record)?,
        })
    }

    /// Writes it as the first snapshot of a run that is not yet published.
    pub fn write_first(&self, run: &Draft) -> Result<(), Problem> {
        let dir = Path::new(SNAPSHOTS).join("1");
        run.add_folder(&dir)?;
        self.write(run, &dir)
    }

    /// Writes it after the snapshots that the run in `dir` has.
    pub fn write_next(&self, dir: &Path) -> Result<(), Problem> {
        let snapshots = dir.join(SNAPSHOTS);
        let last = folder::by_number(&snapshots, "")?
            .pop()
            .map_or(0, |(number, _)| number);
        let name = |number| snapshots.join(last.saturating_add(number).to_string());
        let draft = Draft::beside(&name(1))?;
        self.write(&draft, Path::new(""))?;
        draft.publish(name).map(drop)
    }

    fn write(&self, draft: &Draft, dir: &Path) -> Result<(), Problem> {
        draft.add_file(&dir.join(CONFIG), &self.config)?;
        draft.add_file(&dir.join(RECORD), &self.record)
    }

    /// Both are read as saved and untyped, since the config's type may have changed since.
    pub fn changes_since(&self, earlier: &Snapshot, schema: &'static Schema) -> Result<Diff> {
        let loader = || Loader::<Value>::new().no_bases();
        let before = loader().file(earlier.config_file()).load()?;
        let after = loader().text(&self.config, Format::Yaml).load()?;
        Ok(Diff::new(schema, before.into_inner(), after.into_inner()))
    }
}

/// The commit that is checked out, and whether tracked files differ from it.
fn git() -> Option<(String, bool)> {
    let status = [
        "--no-optional-locks",
        "status",
        "--porcelain=v2",
        "--branch",
        "--untracked-files=no",
    ];
    let output = Command::new("git")
        .args(status)
        .stdin(Stdio::null())
        .output()
        .ok()?;
    let text = String::from_utf8_lossy(&output.stdout);
    let commit = text
        .lines()
        .find_map(|line| line.strip_prefix("# branch.oid "))
        .filter(|it| *it != "(initial)")?;
    Some((
        commit.to_owned(),
        text.lines().any(|line| !line.starts_with('#')),
    ))
}
