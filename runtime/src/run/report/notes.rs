//! What sets runs apart besides their settings: their code, their inputs and their parents.

use indexmap::IndexSet;

use super::rows::Row;
use crate::run::provenance::code::Identity;
use crate::run::summary::RunSummary;

pub(super) const CODE: &str = "code";
pub(super) const INPUTS: &str = "inputs";
pub(super) const PARENT: &str = "parent";
pub(super) const ALL: [&str; 3] = [PARENT, INPUTS, CODE];

/// Adds each note in which the rows of single runs differ, and the parent of each fork.
pub(crate) fn add(rows: &mut [Row<'_>]) {
    let mut codes = Vec::<(&Identity, String)>::new();
    for code in rows.iter().flat_map(|row| &row.first().codes) {
        if !codes.iter().any(|(known, _)| known.is(code)) {
            let name = match &code.commit {
                Some(commit)
                    if !commit.ends_with('+') && codes.iter().all(|(_, name)| name != commit) =>
                {
                    commit.clone()
                }
                Some(commit) => format!("{}+{}", commit.trim_end_matches('+'), code.short_hash()),
                None => format!("binary {}", code.short_hash()),
            };
            codes.push((code, name));
        }
    }
    let distinct = IndexSet::<_>::from_iter(
        rows.iter()
            .filter(|row| row.first().settings().is_some())
            .map(|row| inputs(row.first())),
    );
    for row in rows {
        let run = row.first();
        let name =
            |code: &Identity| Some(codes.iter().find(|(known, _)| known.is(code))?.1.as_str());
        let notes = [
            (
                PARENT,
                run.parent
                    .as_ref()
                    .map(|parent| parent.display().to_string()),
            ),
            (INPUTS, (distinct.len() > 1).then(|| inputs(run))),
            (
                CODE,
                (codes.len() > 1)
                    .then(|| Vec::from_iter(run.codes.iter().filter_map(name)).join(" -> ")),
            ),
        ];
        row.notes = notes
            .into_iter()
            .filter_map(|(kind, text)| Some((kind, text.filter(|text| !text.is_empty())?)))
            .collect();
    }
}

/// The start of each digest.
fn inputs(run: &RunSummary) -> String {
    let digests = run
        .all_settings()
        .last()
        .into_iter()
        .flat_map(|last| last.inputs.0.values());
    Vec::from_iter(digests.filter_map(|digest| digest.split_once(':')?.1.get(..7))).join(" ")
}

/// Adds the notes of another run to those of its `group`.
pub(super) fn merge(group: &mut Row<'_>, other: &Row<'_>) {
    for (kind, text) in &other.notes {
        match group.notes.iter_mut().find(|(own, _)| own == kind) {
            Some((_, known)) if known.split(", ").any(|known| known == text) => {}
            Some((_, known)) => *known += &format!(", {text}"),
            None => group.notes.push((kind, text.clone())),
        }
    }
}
