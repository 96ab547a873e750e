//! Asking git about a repository. Nothing here writes to it.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use hyperconf_core::origin::url;
use hyperconf_core::{Problem, ProblemExt, ProblemKind};

/// The endings of the files that count as source.
#[rustfmt::skip]
const SOURCES: [&str; 15] = ["rs", "toml", "c", "cc", "cpp", "h", "hpp", "cu", "cuh", "wgsl", "glsl", "metal", "proto", "py", "sh"];

pub(super) struct Repository {
    pub root: PathBuf,
    pub commit: String,
}

fn git(dir: &Path, words: &str) -> Command {
    let mut command = Command::new("git");
    command
        .current_dir(dir)
        .arg("--no-optional-locks")
        .args(words.split(' '))
        .env("LC_ALL", "C")
        .stdin(Stdio::null());
    command
}

fn answer(command: &mut Command) -> Option<String> {
    let output = command
        .output()
        .ok()
        .filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).into_owned())
}

fn names(command: &mut Command) -> Option<Vec<String>> {
    Some(
        answer(command)?
            .split_terminator('\0')
            .map(str::to_owned)
            .collect(),
    )
}

impl Repository {
    /// The one that `dir` is in, if that has a commit. The error is a warning.
    pub fn at(dir: &Path) -> Result<Option<Self>, Problem> {
        let Ok(output) = git(dir, "rev-parse --show-toplevel --verify --quiet HEAD").output()
        else {
            return Ok(None);
        };
        let complaint = String::from_utf8_lossy(&output.stderr);
        if !output.status.success()
            && !complaint.is_empty()
            && !complaint.contains("not a git repository")
        {
            let problem = Problem::new(
                ProblemKind::Io,
                "the snapshot has no commit, since `git` failed",
            );
            let lines = complaint
                .lines()
                .map(str::trim)
                .filter(|line| !line.is_empty());
            return Err(lines.fold(problem, Problem::note));
        }
        let text = String::from_utf8_lossy(&output.stdout);
        let parts = text
            .trim_end()
            .rsplit_once('\n')
            .filter(|_| output.status.success());
        Ok(parts.map(|(root, commit)| Self {
            root: Path::new(root)
                .canonicalize()
                .unwrap_or_else(|_| root.into()),
            commit: commit.to_owned(),
        }))
    }

    /// The address of `origin`, with no login.
    pub fn remote(&self) -> Option<String> {
        let address = answer(&mut git(&self.root, "config --get remote.origin.url"))?;
        let (scheme, rest) = address
            .trim()
            .split_once("://")
            .unwrap_or(("", address.trim()));
        let rest = match rest.rsplit_once('@') {
            Some((login, place)) if login != "git" => place,
            _ => rest,
        };
        Some(url::redact(
            &[scheme, if scheme.is_empty() { "" } else { "://" }, rest].concat(),
        ))
    }

    /// The tracked files that differ from `commit`. `None` if it has no such commit.
    pub fn changed_since(&self, commit: &str) -> Option<Vec<String>> {
        let is_commit = commit.chars().all(|c| c.is_ascii_hexdigit());
        names(
            git(&self.root, "diff --name-only --no-renames --no-ext-diff -z")
                .args([is_commit.then_some(commit)?, "--"]),
        )
    }

    /// The source files that it tracks, or those that it neither tracks nor ignores.
    pub fn sources(&self, are_tracked: bool) -> Vec<String> {
        let words = if are_tracked {
            "ls-files -z --"
        } else {
            "ls-files -z --others --exclude-standard --"
        };
        names(git(&self.root, words).args(SOURCES.map(|ending| format!("*.{ending}"))))
            .unwrap_or_default()
    }

    /// The patch for these `files`, whatever the user's settings for diffs are. It stops after `limit` bytes.
    pub fn diff(&self, files: &[&String], limit: usize) -> Option<Vec<u8>> {
        let words = "--literal-pathspecs -c core.quotePath=false -c diff.suppressBlankEmpty=false diff --binary --unified=3 --no-color \
            --no-ext-diff --no-textconv --no-renames --submodule=short --src-prefix=a/ --dst-prefix=b/ HEAD --";
        let mut child = git(&self.root, words)
            .args(files)
            .env_remove("GIT_DIFF_OPTS")
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .ok()?;
        let mut bytes = Vec::new();
        let read = child
            .stdout
            .take()
            .map(|output| output.take(limit as u64).read_to_end(&mut bytes));
        // With its pipe closed, it ends.
        let has_succeeded = child.wait().is_ok_and(|status| status.success());
        (read?.is_ok() && (has_succeeded || bytes.len() == limit)).then_some(bytes)
    }
}
