//! What each column of a table is for.

use hyperconf_core::error::{Problem, ProblemKind, suggest};
use hyperconf_core::origin::Origin;

use super::TableSettings;
use crate::data::dataset::invalid;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Feature,
    Id,
    Label,
    Dropped,
    /// It has no name, so it must be empty.
    Blank,
}

pub(super) fn id_names(settings: &TableSettings) -> Vec<&str> {
    settings
        .id
        .as_deref()
        .map_or(vec!["id", "sid"], |name| vec![name])
}

pub(super) fn label_names(settings: &TableSettings) -> Vec<&str> {
    settings
        .label
        .as_deref()
        .map_or(vec!["y", "label", "target"], |name| vec![name])
}

/// Letter case and stray spaces do not count.
pub(super) fn is_same_name(a: &str, b: &str) -> bool {
    let words = |name: &str| {
        name.split_whitespace()
            .map(str::to_lowercase)
            .collect::<Vec<_>>()
    };
    words(a) == words(b)
}

/// The role of each of the columns `names`. `at` points at one of them.
pub(super) fn roles(
    names: &[String],
    settings: &TableSettings,
    at: impl Fn(usize) -> Origin,
) -> Result<Vec<Role>, Problem> {
    let mut roles: Vec<_> = names
        .iter()
        .map(|name| {
            if name.is_empty() {
                Role::Blank
            } else {
                Role::Feature
            }
        })
        .collect();
    let matching = |wanted: &str| {
        Vec::from_iter((0..names.len()).filter(|&column| is_same_name(&names[column], wanted)))
    };
    let unknown = |setting: &str, name: &str| {
        let known: Vec<_> = names.iter().map(String::as_str).collect();
        let problem = Problem::new(
            ProblemKind::UnknownKey,
            format!("there is no column `{name}`, which `{setting}` names"),
        );
        problem
            .at(&at(0))
            .maybe_help(suggest::for_key(name, &known))
    };
    for name in &settings.drop {
        let columns = Some(matching(name))
            .filter(|it| !it.is_empty())
            .ok_or_else(|| unknown("drop", name))?;
        columns
            .into_iter()
            .for_each(|column| roles[column] = Role::Dropped);
    }
    let mut seen = std::collections::HashSet::new();
    let twice = |column: usize| {
        Problem::new(
            ProblemKind::DuplicateKey,
            format!("two columns are named `{}`", names[column]),
        )
        .at(&at(column))
    };
    if let Some(column) =
        (0..names.len()).find(|&it| roles[it] == Role::Feature && !seen.insert(&names[it]))
    {
        return Err(twice(column));
    }
    let mut special = [
        (Role::Id, "id", &settings.id, id_names(settings)),
        (Role::Label, "label", &settings.label, label_names(settings)),
    ];
    // A column that is configured for one role is not taken for the other by its name.
    special.sort_by_key(|(_, _, configured, _)| configured.is_none());
    for (role, setting, configured, wanted) in special {
        let free = |name: &&str| {
            let mut columns = matching(name);
            columns.retain(|&column| matches!(roles[column], Role::Feature | Role::Blank));
            // Of `Y` and `y`, a setting means the one that it spells.
            let exact = columns
                .iter()
                .copied()
                .find(|&column| configured.as_ref() == Some(&names[column]));
            exact.map_or(columns, |column| vec![column])
        };
        match (
            wanted.iter().map(free).find(|it| !it.is_empty()).as_deref(),
            configured,
        ) {
            (Some(&[column]), _) => roles[column] = role,
            (Some(&[_, second, ..]), _) => {
                return Err(twice(second).with_help(format!("set `{setting}` to one of them")));
            }
            (_, Some(name)) if matching(name).is_empty() => return Err(unknown(setting, name)),
            (_, Some(name)) => {
                return Err(invalid(format!(
                    "the column `{name}` cannot be the `{setting}`, as another setting names it"
                )));
            }
            _ => {}
        }
    }
    Ok(roles)
}
