//! How the code here differs from that of an earlier start, and the commands that bring that back.

use std::path::{Path, PathBuf};

use hyperconf_core::{Problem, ProblemExt, ProblemKind, Value, ValueExt};
use indexmap::IndexSet;

use super::binary::{LOCK, MANIFEST};
use super::code::{Code, Identity, KEY, state_of};
use super::git::Repository;
use super::inputs::Inputs;
use crate::run::words::{shell_word, some_of};

pub(crate) enum Likeness {
    Same,
    /// The working trees are the same, but nothing shows that both binaries were built from them.
    Likely(Problem),
    Different(Problem),
}

fn texts(list: &Value) -> Vec<String> {
    list.extract().unwrap_or_default()
}

/// The inputs of a stored `config` that were in the repository of its `record`, each with its place in the one here.
pub(crate) fn inputs_in_this_clone(record: &Value, config: &Value) -> Vec<(String, Value)> {
    let (keys, then) = (
        Inputs::of_record(record).0.into_keys(),
        record[KEY]["root"].extract::<PathBuf>().ok(),
    );
    let here = |key: String| {
        let path = config.get(&key).ok()?.extract::<PathBuf>().ok()?;
        let inside = match path.is_absolute() {
            true => path.strip_prefix(then.as_ref()?).ok()?.to_owned(),
            false => Path::new(record[KEY]["working_dir"].as_str()?).join(&path),
        };
        let moved = Repository::at(".".as_ref())
            .ok()??
            .root
            .join(inside)
            .canonicalize()
            .ok()?;
        (path.canonicalize().ok().as_ref() != Some(&moved)).then(|| (key, Value::from_path(&moved)))
    };
    keys.filter_map(here).collect()
}

impl Code {
    /// `record` is that of an earlier start, and `store` the folder that has its files.
    pub fn likeness(&self, record: &Value, store: &Path) -> Likeness {
        let then = &record[KEY];
        let commit = then["commit"].as_str().or(record["git_commit"].as_str());
        let compared = self.repository.as_ref().zip(commit);
        let files =
            compared.map(|(repository, commit)| self.differing_files(repository, commit, then));
        let identities = Identity::of(then).zip(Identity::of(&self.record));
        let (are_same, has_same_files) = (
            identities.as_ref().is_some_and(|(a, b)| a.is(b)),
            files == Some(Some(Vec::new())),
        );
        if are_same && (self.is_listed || files.is_none() || has_same_files) {
            return Likeness::Same;
        }
        let mut notes = Vec::new();
        match (&files, commit) {
            (Some(Some(files)), _) if !files.is_empty() => {
                notes.push(format!("these files differ: {}", some_of(files)))
            }
            (Some(Some(_)), _) => {}
            (Some(None), Some(commit)) => {
                notes.push(format!("this repository lacks the commit {commit}"))
            }
            (_, Some(_)) => {
                notes.push("the binary differs, and this is no git repository".to_owned())
            }
            (_, None) => notes.push("the binary differs, and the run has no commit".to_owned()),
        }
        for (code, whose) in [
            (then, "the run's binary was"),
            (&self.record, "this binary is"),
        ] {
            let mut newer = texts(&code["newer_than_binary"]);
            // Cargo builds nothing after most changes to these, so the binary would stay older for good.
            newer.retain(|file| !file.ends_with(MANIFEST) && !file.ends_with(LOCK));
            if !newer.is_empty() && !are_same {
                notes.push(format!(
                    "{whose} older than {}, so what it was built from is not known",
                    some_of(&newer)
                ));
            }
        }
        if !texts(&self.record["newer_than_binary"]).is_empty() && !notes.is_empty() {
            notes.push(
                "if Cargo has nothing to build, `touch` the program's main source file first"
                    .to_owned(),
            );
        }
        if let Some((root, commit)) = then["sources_in"]["root"]
            .as_str()
            .zip(then["sources_in"]["commit"].as_str())
        {
            notes.push(format!("the run was started outside its code's repository, which was `{root}` at the commit {commit}"));
        }
        if identities.is_none() {
            notes.push("the run has no record of its binary".to_owned());
        } else if notes.is_empty()
            && [then, &self.record]
                .iter()
                .all(|code| !code["sources"].is_null())
        {
            notes.push("a source that the repository does not track differs, such as that of a `path` dependency".to_owned());
        } else if notes.is_empty() {
            let problem = Problem::new(
                ProblemKind::Ignored,
                "the repository's files are the same, but the binary differs",
            );
            return Likeness::Likely(problem.note("its sources are not known for sure if it was copied out of Cargo's folder, or is older than `Cargo.toml` or `Cargo.lock`"));
        }
        let steps = commit
            .filter(|_| !has_same_files)
            .map(|commit| self.steps(commit, then, store));
        let problem = notes
            .into_iter()
            .chain(steps.into_iter().flatten())
            .fold(Problem::invalid("the code differs"), Problem::note);
        Likeness::Different(
            problem.with_help("restore the code and build it again, or add `--accept code`"),
        )
    }

    /// `None` if the repository lacks the commit.
    fn differing_files(
        &self,
        repository: &Repository,
        commit: &str,
        then: &Value,
    ) -> Option<Vec<String>> {
        let mut names = IndexSet::<String>::from_iter(repository.changed_since(commit)?);
        let keys = |code: &Value| {
            Vec::from_iter(
                code["files"]
                    .pairs()
                    .iter()
                    .map(|(file, _)| file.as_str().to_owned()),
            )
        };
        let untracked = texts(&self.record["untracked"]);
        names.extend(
            keys(then).into_iter().chain(
                keys(&self.record)
                    .into_iter()
                    .filter(|file| untracked.contains(file)),
            ),
        );
        let differs = |file: &String| {
            let state = then["files"][file.as_str()].as_str();
            state.is_none() || state != state_of(&repository.root.join(file)).as_deref()
        };
        Some(names.into_iter().filter(differs).collect())
    }

    /// The notes that say how to get the tree of an earlier start.
    fn steps(&self, commit: &str, then: &Value, store: &Path) -> Vec<String> {
        let (quoted, root) = (
            |text: &str| shell_word(text.as_ref()),
            self.repository.as_ref().map(|repository| &repository.root),
        );
        let stored = |key: &str| {
            Some(shell_word(
                std::path::absolute(store.join(then[key].as_str()?))
                    .ok()?
                    .as_os_str(),
            ))
        };
        let mut commands = Vec::new();
        match (root, then["remote"].as_str()) {
            (Some(root), _) if Path::new(".").canonicalize().ok().as_ref() != Some(root) => {
                commands.push(format!("cd {}", shell_word(root.as_os_str())))
            }
            (None, Some(remote)) => {
                commands.push(format!("git clone -- {} code && cd code", quoted(remote)))
            }
            _ => {}
        }
        let is_dirty = root.is_some()
            && self
                .repository
                .as_ref()
                .and_then(|repository| repository.changed_since(&repository.commit))
                .is_some_and(|changed| !changed.is_empty());
        commands.extend(is_dirty.then(|| "git stash".to_owned()));
        commands.push(format!("git checkout {}", quoted(commit)));
        commands.extend(stored("patch").map(|patch| format!("git apply --index {patch}")));
        let lock = stored("lock")
            .zip(then["lock_path"].as_str())
            .filter(|_| then["lock"] != self.record["lock"]);
        commands.extend(lock.map(|(lock, path)| format!("cp -- {lock} {}", quoted(path))));

        let is_lost = |key: &&str| {
            then[*key]
                .as_str()
                .is_some_and(|file| !store.join(file).exists())
        };
        let mut steps = vec![match ["patch", "lock"].iter().find(|key| is_lost(key)) {
            Some(key) => format!(
                "it was at the commit {commit}, and its `{}` is gone; a point's is in its sweep's folder",
                then[*key].as_str().unwrap_or_default()
            ),
            None => format!("to restore it: {}", commands.join(" && ")),
        }];
        let is_built_in = |file: &String| then["files"].child(file).is_some();
        let untracked = Vec::from_iter(texts(&then["untracked"]).into_iter().filter(is_built_in));
        steps.extend((!untracked.is_empty()).then(|| {
            format!(
                "these were not tracked, so the run has no copy: {}",
                some_of(&untracked)
            )
        }));
        let left_out = then["left_out"].pairs().iter().map(|(file, reason)| {
            format!(
                "{} ({})",
                file.as_str(),
                reason.as_str().unwrap_or_default()
            )
        });
        let left_out = Vec::from_iter(left_out);
        steps.extend(
            (!left_out.is_empty())
                .then(|| format!("the patch lacks the changes to {}", some_of(&left_out))),
        );
        steps
    }
}
