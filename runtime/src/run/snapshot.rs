//! What a run was started with. `docs/runs.md` defines the format.

use std::path::{Path, PathBuf};
use std::process::Command;

use hyperconf_core::merge::{Context, upgrade_saved};
use hyperconf_core::origin::stored::{CONFIG, SNAPSHOT_RECORD as RECORD};
use hyperconf_core::pipeline::conclude;
use hyperconf_core::{Format, Problem, Result, Schema, Value};

use super::layout::Layout;
use super::{arguments, folder, records};
use crate::export::{self, Diff};
use crate::load::Loader;

const VERSION: u64 = 1;
const SNAPSHOTS: &str = "snapshots";

/// The record of one start of a run: its config, arguments, time and git commit.
///
/// ```
/// # use hyperconf::{Config, Format, Value, run::Layout};
/// # let root = tempfile::tempdir()?;
/// let config = Value::from_text("lr: 0.1", Format::Yaml)?;
/// let run = Layout::new(&root, "baseline")?.create(&config)?;
/// let snapshots = run.layout().snapshots()?;
/// assert_eq!(Value::from_file(snapshots[0].config_file())?, config);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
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
    /// The resolved config. It loads back as an equal config, except for its secrets.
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
        let record = records::read_versioned(&dir.join(RECORD), VERSION)?;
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

impl Layout {
    /// The snapshot of each start of the run in this folder, oldest first.
    ///
    /// # Errors
    ///
    /// If one cannot be read, or is from a later version of the format.
    pub fn snapshots(&self) -> Result<Vec<Snapshot>> {
        let found = folder::by_number(&self.dir.join(SNAPSHOTS), "")?;
        found.into_iter().map(|it| Snapshot::read(it.1)).collect()
    }
}

/// The text of a snapshot's two files, made before anything is written.
pub(super) struct SnapshotFiles {
    config: String,
    record: String,
}

impl SnapshotFiles {
    pub fn new(schema: &'static Schema, config: Value) -> Result<Self> {
        let given = Vec::from_iter(std::env::args_os().map(|it| it.display().to_string()));
        let masked = arguments::masked(&given, schema, &config);
        let (commit, is_dirty) = git().unzip();
        let record = Value::from_iter([
            ("version", Value::from(VERSION)),
            ("time", records::now("%FT%TZ").into()),
            ("arguments", masked.into()),
            ("fingerprint", export::fingerprint(schema, &config).into()),
            ("git_commit", commit.into()),
            ("git_dirty", is_dirty.into()),
        ]);
        Ok(Self {
            config: export::to_text(schema, config, Format::Yaml)?,
            record: Format::Json.write(&record)?,
        })
    }

    /// Creates the run's folder, with this as its first snapshot.
    pub fn create_run(&self, layout: &Layout) -> Result<PathBuf, Problem> {
        let first = Path::new(SNAPSHOTS).join("1");
        let files = self.inside(&first);
        let folders = [&[first], &layout.subfolders[..]].concat();
        let name = |number| folder::numbered(&layout.dir, number);
        folder::create(&name, &folders, &files)
    }

    /// Writes it after the snapshots that the run in `dir` has.
    pub fn append_to(&self, dir: &Path) -> Result<PathBuf, Problem> {
        let snapshots = dir.join(SNAPSHOTS);
        let last = folder::by_number(&snapshots, "")?.pop();
        let last = last.map_or(0, |(number, _)| number);
        let name = |number| snapshots.join(last.saturating_add(number).to_string());
        folder::create(&name, &[], &self.inside(Path::new("")))
    }

    fn inside(&self, dir: &Path) -> [(PathBuf, &str); 2] {
        [
            (dir.join(CONFIG), &self.config),
            (dir.join(RECORD), &self.record),
        ]
    }

    /// Compares the two saved texts without loading them as the type, which may have changed.
    /// Gives the warnings of bringing the earlier one up to date, too.
    pub fn changes_since(
        &self,
        earlier: &Snapshot,
        schema: &'static Schema,
    ) -> Result<(Diff, Vec<Problem>)> {
        let context = Context::default();
        let read = |loader: Loader<Value>| {
            upgrade_saved(schema, loader.no_bases().load()?.into_inner(), &context)
        };
        let compare = || {
            let before = read(Loader::new().file(earlier.config_file()))?;
            let after = read(Loader::new().text(&self.config, Format::Yaml))?;
            Ok(Diff::new(schema, before, after))
        };
        conclude(schema, &context, compare())
    }
}

/// The commit that is checked out, and whether tracked files differ from it.
fn git() -> Option<(String, bool)> {
    let status = "--no-optional-locks status --porcelain=v2 --branch --untracked-files=no";
    let output = Command::new("git").args(status.split(' ')).output().ok()?;
    let text = String::from_utf8_lossy(&output.stdout);
    let commit = text
        .lines()
        .find_map(|it| it.strip_prefix("# branch.oid "))?;
    let is_dirty = text.lines().any(|line| !line.starts_with('#'));
    (commit != "(initial)").then(|| (commit.to_owned(), is_dirty))
}
