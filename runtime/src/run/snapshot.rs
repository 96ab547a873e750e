//! What a run was started with. `docs/runs.md` defines the format.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use hyperconf_core::origin::stored::{CONFIG, SNAPSHOT_RECORD as RECORD};
use hyperconf_core::{Format, Problem, ProblemKind, Result, Schema, Value};

use super::layout::Layout;
use super::records::{self, Record};
use super::stored::{self, Links, SNAPSHOTS};
use super::{arguments, folder, process};
use crate::export;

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
        let path = dir.join(RECORD);
        let way_out = "restore it, or delete the snapshot's folder";
        let record = Record::read(&path, way_out)?;
        let record = record.ok_or_else(|| records::damaged(&path, "it is missing", way_out))?;
        Ok(Self {
            arguments: record.get("arguments")?,
            time: record.get("time")?,
            fingerprint: record.get("fingerprint")?,
            git_commit: record.get("git_commit")?,
            git_dirty: record.get("git_dirty")?,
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

/// A snapshot, made before anything is written.
pub(super) struct NewSnapshot {
    /// As saved.
    pub config: String,
    pub links: Links,
    pub warnings: Vec<Problem>,
    record: Vec<(&'static str, Value)>,
}

impl NewSnapshot {
    /// `command` is the program and its arguments.
    pub fn new(schema: &'static Schema, config: Value, command: &[OsString]) -> Result<Self> {
        let given = Vec::from_iter(command.iter().map(|it| it.display().to_string()));
        let git = git();
        let (commit, is_dirty) = git.clone().ok().flatten().unzip();
        let record = vec![
            ("time", records::now("%FT%TZ").into()),
            (
                "arguments",
                arguments::masked(&given, schema, &config).into(),
            ),
            ("fingerprint", export::fingerprint(schema, &config).into()),
            ("git_commit", commit.into()),
            ("git_dirty", is_dirty.into()),
            process::entry(),
        ];
        Ok(Self {
            config: export::to_text(schema, config, Format::Yaml)?,
            links: Links::new(),
            warnings: Vec::from_iter(git.err().map(Problem::logged)),
            record,
        })
    }

    /// Creates a run with this as its first snapshot. Returns `false` if `dir` is taken.
    pub fn create_run(&self, dir: &Path, subfolders: &[PathBuf]) -> Result<bool> {
        let (first, record) = (Path::new(SNAPSHOTS).join("1"), self.record_in(dir)?);
        let files = [
            (first.join(CONFIG), &*self.config),
            (first.join(RECORD), &record),
        ];
        folder::create(dir, &[&[first], subfolders].concat(), &files)
    }

    /// Writes it after the snapshots that the run in `dir` has.
    pub fn append_to(&self, dir: &Path) -> Result<()> {
        let record = self.record_in(dir)?;
        let files = [(CONFIG.into(), &*self.config), (RECORD.into(), &record)];
        folder::append(&dir.join(SNAPSHOTS), &files).map(drop)
    }

    fn record_in(&self, dir: &Path) -> Result<String> {
        let about_config = stored::describe(&self.config, &self.links, &folder::absolute(dir)?);
        records::text([self.record.clone(), about_config].concat())
    }
}

/// The commit that is checked out, and whether tracked files differ from it. The error is a warning.
fn git() -> Result<Option<(String, bool)>, Problem> {
    let status = "--no-optional-locks status --porcelain=v2 --branch --untracked-files=no";
    let Ok(output) = Command::new("git")
        .args(status.split(' '))
        .env("LC_ALL", "C")
        .output()
    else {
        return Ok(None);
    };
    let complaint = String::from_utf8_lossy(&output.stderr);
    if !output.status.success() && !complaint.contains("not a git repository") {
        let problem = Problem::new(
            ProblemKind::Io,
            "the snapshot has no commit, since `git` failed",
        );
        let lines = complaint.lines().map(str::trim).filter(|it| !it.is_empty());
        return Err(lines.fold(problem, Problem::note));
    }
    let text = String::from_utf8_lossy(&output.stdout);
    let commit = text.lines().find_map(|it| it.strip_prefix("# branch.oid "));
    let is_dirty = text.lines().any(|line| !line.starts_with('#'));
    Ok(commit
        .filter(|it| *it != "(initial)")
        .map(|it| (it.to_owned(), is_dirty)))
}
