//! Environment variables, whose names are found through the schema.

use hyperconf_core::merge::{Change, Context};
use hyperconf_core::{Limits, Medium, Origin, Problem, ProblemKind, Schema, suggest};

/// How deep the names offered as suggestions go. A recursive type has no last name.
const SUGGESTION_DEPTH: usize = 6;
const MOST_SUGGESTIONS: usize = 5000;

/// The changes that the variables named `{prefix}_...` make.
pub(super) fn read(
    schema: &'static Schema,
    prefix: &str,
    rank: usize,
    context: &Context,
    problems: &mut Vec<Problem>,
) -> Vec<Change> {
    let prefix = format!("{}_", prefix.trim_end_matches('_'));
    let mut changes = Vec::new();
    for (name, text) in context.environment.starting_with(&prefix) {
        let name = name.to_string_lossy();
        if is_declared(schema, &name) {
            continue;
        }
        let (rest, mut paths) = (&name[prefix.len()..], Vec::new());
        find(
            schema,
            rest.trim_start_matches('_'),
            &mut Vec::new(),
            &mut paths,
        );
        if let [keys] = &paths[..] {
            changes.push(Change::from_variable(&name, text, keys, rank));
            continue;
        }
        // Nobody knows what it is for, so it may be a secret.
        let medium = Medium::Variable(name.to_string());
        let origin = Origin::whole(medium, text.to_string_lossy().into_owned());
        origin.conceal();
        if paths.is_empty() {
            context.warn(unknown(schema, &prefix, rest).at(&origin));
        } else {
            problems.push(ambiguous(&name, &paths).at(&origin));
        }
    }
    changes
}

/// Whether a field reads this variable through `env = "NAME"`.
fn is_declared(schema: &'static Schema, name: &str) -> bool {
    schema.reaches(&mut |schema| {
        schema
            .own_fields()
            .iter()
            .any(|field| field.env == Some(name))
    })
}

/// A key as part of a variable's name.
fn in_variable(key: &str) -> String {
    key.to_uppercase()
        .replace(|c: char| !c.is_alphanumeric(), "_")
}

/// Adds to `paths` each path that `name` can stand for, below `keys`.
fn find(schema: &'static Schema, name: &str, keys: &mut Vec<String>, paths: &mut Vec<Vec<String>>) {
    let mut descend = |key: String, child, rest: &str| {
        keys.push(key);
        if rest.is_empty() && !paths.contains(keys) {
            paths.push(keys.clone());
        }
        // A key may itself start with an underscore, so both separators are tried.
        let is_shallow = keys.len() <= Limits::default().nesting;
        for separator in &["__", "_"] {
            if let Some(rest) = rest
                .strip_prefix(separator)
                .filter(|it| is_shallow && !it.is_empty())
            {
                let is_declared = !Schema::children(child).is_empty();
                if is_declared || !rest.starts_with('_') {
                    find(child, rest, keys, paths);
                }
            }
        }
        keys.pop();
    };
    let (free_key, after_free_key) = name.split_at(name.find("__").unwrap_or(name.len()));
    let after_digits = name.trim_start_matches(|c: char| c.is_ascii_digit());
    let digits = &name[..name.len() - after_digits.len()];
    // A name in capitals stands for a key in lower case. Any other is used as it is.
    let free_key = if free_key == free_key.to_uppercase() {
        free_key.to_lowercase()
    } else {
        free_key.to_owned()
    };
    match schema.core() {
        Schema::Map { value, .. } => descend(free_key, value(), after_free_key),
        schema @ (Schema::Any | Schema::Opaque) => descend(free_key, schema, after_free_key),
        Schema::List(item) if !digits.is_empty() => {
            descend(digits.to_owned(), item(), after_digits)
        }
        Schema::Tuple(items) => {
            if let Ok(Some(item)) = digits.parse().map(|index: usize| items.get(index)) {
                descend(digits.to_owned(), item, after_digits);
            }
        }
        _ => {
            for (key, child) in schema.children() {
                let upper = in_variable(key);
                if let Some((start, rest)) = name.split_at_checked(upper.len())
                    && start.to_uppercase() == upper
                {
                    descend(key.to_owned(), child, rest);
                }
            }
        }
    }
}

fn unknown(schema: &'static Schema, prefix: &str, name: &str) -> Problem {
    // A name may be like an alias, but the suggestion has the field's own key.
    let (mut spellings, mut names) = (Vec::new(), Vec::new());
    let mut level = vec![(String::new(), schema)];
    for _ in 0..SUGGESTION_DEPTH {
        level.truncate(MOST_SUGGESTIONS);
        for (above, schema) in std::mem::take(&mut level) {
            for (key, child) in schema.children() {
                let name = format!("{above}{}", in_variable(schema.main_key(key)));
                level.push((format!("{name}_"), child));
                spellings.push(format!("{above}{}", in_variable(key)));
                names.push(name);
            }
        }
    }
    let nearest = suggest::nearest(name, &suggest::borrowed(&spellings));
    let nearest = nearest.and_then(|it| names.get(spellings.iter().position(|known| known == it)?));
    Problem::new(
        ProblemKind::UnknownKey,
        format!("`{prefix}{name}` names no setting"),
    )
    .maybe_help(nearest.map(|nearest| format!("did you mean `{prefix}{nearest}`?")))
}

fn ambiguous(name: &str, paths: &[Vec<String>]) -> Problem {
    let keys: Vec<_> = paths.iter().map(|keys| keys.join(".")).collect();
    let choices = suggest::choices(&suggest::borrowed(&keys));
    let message = format!("`{name}` could be {choices}");
    Problem::new(ProblemKind::DuplicateKey, message)
        .with_help("write `__` between keys, or use an argument")
}
