//! The config of a run that resumes: its last snapshot, and what the snapshot cannot hold.

use hyperconf_core::origin::MASK;
use hyperconf_core::{
    KeyPath, Origin, OriginExt, Problem, ProblemExt, ProblemKind, Schema, Setting, Trail, Value,
    ValueExt,
};

use super::store::stored::Stored;
use crate::export::without_volatile;
use crate::load::Loader;

/// What the program's layers hold besides the snapshot.
#[derive(Default)]
pub(super) struct ResumeOverrides {
    /// Secrets, and the `volatile` values that come from variables.
    pub values: Vec<(String, Value)>,
    /// A warning for each other variable, unless it agrees with the snapshot.
    pub ignored: Vec<Problem>,
}

impl ResumeOverrides {
    /// `occasion` says when the variables are not read.
    pub fn read<T: Setting>(layers: &Loader<T>, stored: &Stored, occasion: &str) -> Self {
        let merge = |loader: Loader<T>| loader.saved(&stored.file).merged();
        // The files that the run started from need not exist any more.
        let all = merge(layers.clone()).or_else(|| merge(layers.clone().without_files()));
        let saved = merge(layers.clone().without_layers());
        all.zip(saved).map_or_else(Self::default, |(all, saved)| {
            Self::pick(T::SCHEMA, &all, &saved, occasion)
        })
    }

    fn pick(schema: &'static Schema, all: &Value, saved: &Value, occasion: &str) -> Self {
        let (mut outside, lasting) = (Self::default(), without_volatile(schema, all));
        let mut last_seen = None::<KeyPath>;
        all.walk(&Trail::ROOT, &mut |part, at| {
            let (path, mut value) = (at.path(), part.revealed().clone());
            let variable = value
                .origin
                .variable()
                .filter(|_| !part.is_map())
                .map(str::to_owned);
            // The merge cannot see all the secrets of a serde type, but they were stored as masks.
            let is_secret = part.is_secret()
                || (saved.nearest(&path.0).0.spelling() == Some(MASK) && !part.is_map());
            let is_inside = last_seen.as_ref().is_some_and(|it| it.overlaps(&path));
            // Of a list that holds secrets, only those are taken.
            let holds_secrets = !is_secret
                && saved.nearest(&path.0).0.any(&|stored| {
                    stored.is_secret() || stored.is_unset() || stored.spelling() == Some(MASK)
                });
            if is_inside
                || (holds_secrets && part.as_list().is_some())
                || value.is_unset()
                || value.spelling() == Some(MASK)
                || (variable.is_none() && !is_secret)
            {
                return;
            }
            if is_secret || !lasting.nearest(&path.0).1 {
                value.reveal();
                outside.values.push((path.to_string(), value));
            } else if let Some(name) =
                variable.filter(|_| !part.means_the_same(saved.nearest(&path.0).0))
            {
                let problem = Problem::new(
                    ProblemKind::Ignored,
                    format!("`{name}` is not read {occasion}"),
                );
                outside
                    .ignored
                    .push(problem.with_help(format!("to change the run, give `{path}=...`")));
            }
            last_seen = Some(path);
        });
        outside
    }
}

/// The warning for an argument that would choose a config group in a new run.
pub(super) fn chooses_no_group(argument: &Origin, occasion: &str) -> Problem {
    let message = format!(
        "the group `{}` cannot be chosen {occasion}",
        argument.text()
    );
    let problem = Problem::new(ProblemKind::Ignored, message).at(argument);
    problem
        .note(
            "the run keeps the values of its own options, so this can only set a key of that name",
        )
        .with_help("set the keys one by one, or start a new run")
}

/// Adds the way out to a problem, if the struct has lost a key that `stored` has.
pub(super) fn suggest_moved(stored: &Stored, problem: Problem) -> Problem {
    let is_stored = problem.origin().and_then(Origin::file) == Some(&stored.file);
    match is_stored && problem.kind() == ProblemKind::UnknownKey {
        true => problem.note("if the struct has changed since, say how with `#[config(moved(..))]` or `#[config(removed(..))]`"),
        false => problem,
    }
}
