//! Environment variables, whose names are found through the schema.

use hyperconf_core::error::{Problem, ProblemKind, suggest};
use hyperconf_core::limits::Limits;
use hyperconf_core::merge::{Change, Context};
use hyperconf_core::origin::{Medium, Origin};
use hyperconf_core::schema::Schema;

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
    for (name, text) in context.environment.all().iter() {
        let name = name.to_string_lossy();
        let Some(rest) = name
            .strip_prefix(&prefix)
            .filter(|_| !is_declared(schema, &name))
        else {
            continue;
        };
        let mut paths = Vec::new();
        find(
            schema,
            rest.trim_start_matches('_'),
            &mut Vec::new(),
            &mut paths,
        );
        if let [keys] = &paths[..] {
            changes.push(Change::from_variable(&name, text.clone(), keys, rank));
            continue;
        }
        // Nobody knows what it is for, so it may be a secret.
        let origin = Origin::whole(
            Medium::Variable(name.to_string()),
            text.to_string_lossy().into_owned(),
        );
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
    schema.reaches(&mut |schema| schema.own_fields().any(|field| field.env == Some(name)))
}

/// A key as part of a variable's name.
fn shout(key: &str) -> String {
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
        for separator in ["__", "_"].into_iter().filter(|_| is_shallow) {
            if let Some(rest) = rest.strip_prefix(separator).filter(|it| !it.is_empty()) {
                let is_declared = !Schema::children(child).is_empty();
                if is_declared || !rest.starts_with('_') {
                    find(child, rest, keys, paths);
                }
            }
        }
        keys.pop();
    };
    let (free_key, after_free_key) = name.split_at(name.find("__").unwrap_or(name.len()));
    let (digits, after_digits) = name.split_at(
        name.find(|c: char| !c.is_ascii_digit())
            .unwrap_or(name.len()),
    );
    // A name in capitals has lost its case. Any other is taken at its word.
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
            if let Some(item) = digits
                .parse()
                .ok()
                .and_then(|index: usize| items.get(index))
            {
                descend(digits.to_owned(), item, after_digits);
            }
        }
        _ => {
            for (key, child) in schema.children() {
                let shouted = shout(key);
                if let Some((start, rest)) = name.split_at_checked(shouted.len())
                    && start.to_uppercase() == shouted
                {
                    descend(key.to_owned(), child, rest);
                }
            }
        }
    }
}

fn unknown(schema: &'static Schema, prefix: &str, name: &str) -> Problem {
    let mut names = Vec::new();
    let mut level = vec![(String::new(), schema)];
    for _ in 0..SUGGESTION_DEPTH {
        let below = |(above, schema): (String, _)| {
            Schema::children(schema)
                .into_iter()
                .map(move |(key, child)| (format!("{above}{}_", shout(key)), child))
        };
        level = level
            .into_iter()
            .flat_map(below)
            .take(MOST_SUGGESTIONS)
            .collect();
        names.extend(
            level
                .iter()
                .map(|(name, _)| name[..name.len() - 1].to_owned()),
        );
    }
    let nearest = suggest::nearest(name, names.iter().map(String::as_str));
    Problem::new(
        ProblemKind::UnknownKey,
        format!("`{prefix}{name}` names no setting"),
    )
    .maybe_help(nearest.map(|nearest| format!("did you mean `{prefix}{nearest}`?")))
}

fn ambiguous(name: &str, paths: &[Vec<String>]) -> Problem {
    let keys: Vec<_> = paths.iter().map(|keys| keys.join(".")).collect();
    let message = format!(
        "`{name}` could be {}",
        suggest::choices(keys.iter().map(String::as_str))
    );
    Problem::new(ProblemKind::DuplicateKey, message)
        .with_help("write `__` between keys, or use an argument")
}
