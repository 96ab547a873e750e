//! What a run was started with. `docs/runs.md` defines the format.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use hyperconf_core::origin::stored::{CONFIG, SNAPSHOT_RECORD as RECORD};
use hyperconf_core::{Problem, Result, Value, ValueExt, clock};

use super::folder;
use super::metrics::Summary;
use super::records::{self, JsonRecord};
use super::stored::{NewConfig, SNAPSHOTS, Stored};
use crate::export;
use crate::run::mask::Mask;
use crate::run::provenance::code::{self, Code};
use crate::run::provenance::{inputs, machine};

/// How a record writes its `time`.
pub(crate) const TIME: &str = "%FT%TZ";
/// The number of the earliest snapshot since which the settings have not changed. A point's own config is 0.
pub(crate) const SAME_AS: &str = "same_settings_since";

/// How the start before this one ended.
pub(crate) const STATE_BEFORE: &str = "state_before";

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

    pub(crate) fn read(dir: PathBuf) -> Result<Self> {
        let path = dir.join(RECORD);
        let way_out = "restore it, or delete the snapshot's folder";
        let record = JsonRecord::read(&path, way_out)?;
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

/// What a snapshot says besides its config. It is made before anything is written.
pub(crate) struct NewSnapshot {
    pub warnings: Vec<Problem>,
    pub record: Vec<(&'static str, Value)>,
}

impl NewSnapshot {
    /// `command` is the program and its arguments.
    pub fn new(config: &NewConfig, command: &[OsString], code: &Code) -> Self {
        let given = Vec::from_iter(command.iter().map(|word| word.display().to_string()));
        let ((commit, is_dirty), now) = (code.checked_out.clone().unzip(), clock::now());
        let fingerprint = export::fingerprint(
            config.schema,
            &config
                .value
                .without_credentials()
                .unwrap_or(config.value.clone()),
        );
        let mut record = vec![
            ("time", clock::format(now, TIME).unwrap_or_default().into()),
            ("timestamp", now.as_secs_f64().into()),
            (
                "arguments",
                Mask::of(config.schema, &config.value)
                    .arguments(&given)
                    .into(),
            ),
            ("fingerprint", fingerprint.into()),
            ("git_commit", commit.into()),
            ("git_dirty", is_dirty.into()),
            (code::KEY, code.record.clone()),
        ];
        record.extend(machine::entries());
        Self {
            warnings: Vec::from_iter(code.warning.clone()),
            record,
        }
    }

    /// Creates a run with this as its first snapshot. Returns `false` if `dir` is taken.
    pub fn create_run(
        &self,
        config: &NewConfig,
        dir: &Path,
        subfolders: &[PathBuf],
    ) -> Result<bool> {
        let (first, [config, record]) = (Path::new(SNAPSHOTS).join("1"), self.texts(config, dir)?);
        let files = [
            (first.join(CONFIG), &*config),
            (first.join(RECORD), &record),
        ];
        folder::create(dir, &[&[first], subfolders].concat(), &files)
    }

    /// Says that it has the settings of the `last` snapshot. Only the type can tell, if it has changed since.
    pub fn repeat(&mut self, last: &Stored) {
        let first = last.record[SAME_AS].as_u64().unwrap_or(last.number);
        self.record.push((SAME_AS, first.into()));
    }

    /// Writes it after the snapshots that the run in `dir` has, and gives its number.
    pub fn append_to(&self, config: &NewConfig, dir: &Path) -> Result<u64> {
        // The values of a start whose snapshot has been deleted must not be taken for those of this one.
        let logged = Summary::read(dir)?.starts().pop_last().unwrap_or(0);
        let [config, record] = self.texts(config, dir)?;
        let files = [(CONFIG.into(), &*config), (RECORD.into(), &record)];
        folder::append(&dir.join(SNAPSHOTS), logged, &files)
    }

    fn texts(&self, config: &NewConfig, dir: &Path) -> Result<[String; 2]> {
        let (text, about_config) = config.store(dir)?;
        Ok([
            text,
            records::text(RECORD, [self.record.clone(), about_config].concat())?,
        ])
    }
}

/// Whether the program that wrote them has found no difference that could change a result.
pub(crate) fn has_same_settings(earlier: &Stored, later: &Stored) -> bool {
    let fingerprints = [earlier, later].map(|snapshot| snapshot.record["fingerprint"].as_str());
    later.record[SAME_AS]
        .as_u64()
        .is_some_and(|first| first <= earlier.number)
        || (fingerprints[0].is_some()
            && fingerprints[0] == fingerprints[1]
            && earlier.record[inputs::KEY] == later.record[inputs::KEY])
}
