//! What each column of a table is for.

use std::collections::HashSet;

use hyperconf_core::{Origin, Problem, ProblemExt, ProblemKind, suggest};

use super::number::is_digits;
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

/// Whether `name` is `wanted` behind the `#` that `numpy.savetxt` puts before a header.
pub(super) fn is_commented(name: &str, wanted: &str) -> bool {
    let name = name.strip_prefix('#').filter(|it| !it.is_empty());
    name.is_some_and(|it| is_same_name(it, wanted))
}

/// The columns that `wanted` names.
pub(super) fn matching(names: &[String], wanted: &str) -> Vec<usize> {
    let mut columns: Vec<_> = (0..names.len()).collect();
    columns.retain(|&it| is_same_name(&names[it], wanted));
    if columns.is_empty() && names.first().is_some_and(|it| is_commented(it, wanted)) {
        columns.push(0);
    }
    columns
}

/// The names of the features, without the `# ` of `numpy.savetxt`.
pub(super) fn feature_names(names: &[String], roles: &[Role]) -> Vec<String> {
    let mut features = Vec::new();
    for (column, name) in names.iter().enumerate() {
        match name.strip_prefix("# ") {
            _ if roles[column] != Role::Feature => {}
            // In `# of rooms`, the sign is part of the name.
            Some(word)
                if column == 0 && !word.contains(' ') && !names.iter().any(|it| it == word) =>
            {
                features.push(word.to_owned())
            }
            _ => features.push(name.clone()),
        }
    }
    features
}

/// Whether it is the name that pandas, Arrow or readr gives a column of row labels that had none.
fn is_saved_index(name: &str) -> bool {
    let copy = name.strip_prefix("Unnamed: 0.");
    matches!(name, "Unnamed: 0" | "__index_level_0__" | "...1")
        || copy.is_some_and(|it| it.split('.').all(is_digits))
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
    for name in &settings.rounded {
        named_by("rounded", name)?;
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
        match (
            &wanted.iter().flat_map(free).collect::<Vec<_>>()[..],
            configured,
        ) {
            (&[column], _) => roles[column] = role,
            (&[first, second, ..], _) => {
                let message = format!(
                    "both `{}` and `{}` could be the {setting}",
                    names[first], names[second]
                );
                let problem =
                    Problem::new(ProblemKind::DuplicateKey, message).at(&origin(first.max(second)));
                return Err(problem.with_help(format!("set `{setting}` to one of them; the other is then a feature, unless `drop` names it")));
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
    let has_ids = roles.contains(&Role::Id);
    for (column, name) in names.iter().enumerate() {
        if roles[column] != Role::Feature || !is_saved_index(name) {
            continue;
        } else if !has_ids {
            let problem = Problem::invalid(format!(
                "the column `{name}` is a saved index, not a feature"
            ));
            return Err(problem
                .at(&origin(column))
                .with_help("name it in `id` or `drop`, or rename it"));
        }
        roles[column] = Role::Dropped;
        let message = format!("the column `{name}` is a saved index, and is left out");
        Problem::new(ProblemKind::Ignored, message)
            .at(&origin(column))
            .logged();
    }
    Ok(roles)
}
