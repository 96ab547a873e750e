//! What each column of a table is for.

use std::collections::HashSet;

use hyperconf_core::{Origin, Problem, ProblemKind, suggest};

use super::settings::TableSettings;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Feature,
    Id,
    Label,
    Dropped,
    /// Its cells must be empty.
    Unnamed,
}

pub(super) fn id_names(settings: &TableSettings) -> Vec<&str> {
    let name = settings.id.as_deref();
    name.map_or(vec!["id", "sid"], |name| vec![name])
}

pub(super) fn label_names(settings: &TableSettings) -> Vec<&str> {
    let name = settings.label.as_deref();
    name.map_or(vec!["y", "label", "target"], |name| vec![name])
}

/// Compares without regard to letter case or stray spaces.
pub(super) fn is_same_name(a: &str, b: &str) -> bool {
    let [a, b] = [a, b].map(|name| name.split_whitespace().map(str::to_lowercase));
    a.eq(b)
}

/// The columns that `wanted` names.
fn matching(names: &[String], wanted: &str) -> Vec<usize> {
    let columns = 0..names.len();
    columns
        .filter(|&it| is_same_name(&names[it], wanted))
        .collect()
}

/// The role of each column. `origin` locates a column's name, for messages.
pub(super) fn roles(
    names: &[String],
    settings: &TableSettings,
    origin: &dyn Fn(usize) -> Origin,
) -> Result<Vec<Role>, Problem> {
    let named_by = |setting: &str, name: &str| {
        let columns = matching(names, name);
        if !columns.is_empty() {
            return Ok(columns);
        }
        let known: Vec<_> = names.iter().map(String::as_str).collect();
        let message = format!("there is no column `{name}`, which `{setting}` names");
        let problem = Problem::new(ProblemKind::UnknownKey, message).at(&origin(0));
        Err(problem.maybe_help(suggest::for_key(name, &known)))
    };
    let repeated = |column: usize| {
        let message = format!("two columns are named `{}`", names[column]);
        Problem::new(ProblemKind::DuplicateKey, message).at(&origin(column))
    };
    let mut roles = vec![Role::Feature; names.len()];
    for name in &settings.drop {
        for column in named_by("drop", name)? {
            roles[column] = Role::Dropped;
        }
    }
    let mut seen = HashSet::new();
    for (column, name) in names.iter().enumerate() {
        match roles[column] {
            Role::Feature if name.is_empty() => roles[column] = Role::Unnamed,
            Role::Feature if !seen.insert(name) => return Err(repeated(column)),
            _ => {}
        }
    }
    let mut special = [
        (Role::Id, "id", &settings.id, id_names(settings)),
        (Role::Label, "label", &settings.label, label_names(settings)),
    ];
    // A setting goes first, so that `label: id` is not overruled by the usual meaning of `id`.
    if settings.id.is_none() && settings.label.is_some() {
        special.reverse();
    }
    for (role, setting, configured, wanted) in special {
        let free = |name: &&str| {
            let mut columns = matching(names, name);
            columns.retain(|&it| matches!(roles[it], Role::Feature | Role::Unnamed));
            // With columns `Y` and `y`, a setting means the one that it spells exactly.
            let exact = columns
                .iter()
                .find(|&&it| configured.as_ref() == Some(&names[it]));
            exact.copied().map_or(columns, |column| vec![column])
        };
        let found = wanted.iter().map(free).find(|it| !it.is_empty());
        match (found.as_deref(), configured) {
            (Some(&[column]), _) => roles[column] = role,
            (Some(&[_, second, ..]), _) => {
                return Err(repeated(second).with_help(format!("set `{setting}` to one of them")));
            }
            (_, Some(name)) => {
                named_by(setting, name)?;
                return Err(Problem::invalid(format!(
                    "the column `{name}` cannot be the `{setting}`, as another setting names it"
                )));
            }
            _ => {}
        }
    }
    Ok(roles)
}
