//! Environment variables, whose names are found through the schema.

use hyperconf_core::merge::{Change, Context};
use hyperconf_core::schema::Redirect;
use hyperconf_core::{
    Limits, Medium, Origin, OriginExt, Problem, ProblemExt, ProblemKind, Schema, suggest,
};

/// How deep the names offered as suggestions go. A recursive type has no last name.
const SUGGESTION_DEPTH: usize = 6;
const MOST_SUGGESTIONS: usize = 5000;
const SEPARATORS: [&str; 2] = ["__", "_"];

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
        let rest = &name[prefix.len()..];
        // `OPTIM_LR` may fit both an old `optim_lr` and today's `optim.lr`.
        let mut paths = Search::run(schema, rest, false);
        if paths.is_empty() {
            paths = Search::run(schema, rest, true);
        }
        if let [keys] = &paths[..] {
            changes.push(Change::from_variable(&name, text, keys, rank));
            continue;
        }
        // Nobody knows what it is for, so it may be a secret.
        let medium = Medium::Variable(name.to_string());
        let origin = Origin::whole(medium, text.to_string_lossy().into_owned());
        origin.conceal();
        if !paths.is_empty() {
            problems.push(ambiguous(&name, &paths).at(&origin));
            continue;
        }
        match unknown(schema, &prefix, rest) {
            (problem, true) if !context.lenient => problems.push(problem.at(&origin)),
            (problem, _) => context.warn(problem.at(&origin)),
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

/// The search for the paths that a name can stand for.
struct Search {
    takes_old_keys: bool,
    /// The keys that the name's first parts stand for.
    keys: Vec<String>,
    paths: Vec<Vec<String>>,
}

impl Search {
    fn run(schema: &'static Schema, name: &str, takes_old_keys: bool) -> Vec<Vec<String>> {
        let (keys, paths) = (Vec::new(), Vec::new());
        let mut search = Self {
            takes_old_keys,
            keys,
            paths,
        };
        search.find(schema, name.trim_start_matches('_'));
        search.paths
    }

    /// Follows `keys` to a `child`, in which the `rest` of the name is to be found.
    fn descend(&mut self, keys: &[&str], child: &'static Schema, rest: &str) {
        let depth = self.keys.len();
        self.keys.extend(keys.iter().map(|&key| key.to_owned()));
        if rest.is_empty() && !self.paths.contains(&self.keys) {
            self.paths.push(self.keys.clone());
        }
        // A key may itself start with an underscore, so both separators are tried.
        let is_shallow = self.keys.len() <= Limits::default().nesting;
        for separator in SEPARATORS {
            if let Some(rest) = rest
                .strip_prefix(separator)
                .filter(|it| is_shallow && !it.is_empty())
            {
                let is_declared = !child.children().is_empty();
                if is_declared || !rest.starts_with('_') {
                    self.find(child, rest);
                }
            }
        }
        self.keys.truncate(depth);
    }

    /// Descends if `name` starts with `keys`.
    fn try_keys(&mut self, keys: &[&str], child: &'static Schema, name: &str) {
        for separator in &SEPARATORS[..keys.len().min(2)] {
            let upper = in_variable(&keys.join(separator));
            if let Some((start, rest)) = name.split_at_checked(upper.len())
                && start.to_uppercase() == upper
            {
                self.descend(keys, child, rest);
            }
        }
    }

    fn find(&mut self, schema: &'static Schema, name: &str) {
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
            Schema::Map { value, .. } => self.descend(&[&free_key], value(), after_free_key),
            schema @ (Schema::Any | Schema::Opaque) => {
                self.descend(&[&free_key], schema, after_free_key)
            }
            Schema::List(item) if !digits.is_empty() => {
                self.descend(&[digits], item(), after_digits)
            }
            Schema::Tuple(items) => {
                if let Ok(Some(item)) = digits.parse().map(|index: usize| items.get(index)) {
                    self.descend(&[digits], item, after_digits);
                }
            }
            _ => {
                for (key, child) in schema.children() {
                    self.try_keys(&[key], child, name);
                }
                if self.takes_old_keys {
                    for Redirect { from, to } in schema.redirects() {
                        self.try_keys(from, to.map_or(&Schema::Opaque, |it| it.1), name);
                    }
                }
            }
        }
    }
}

/// The problem with a `name` that fits no key, and whether it was surely meant for one.
fn unknown(schema: &'static Schema, prefix: &str, name: &str) -> (Problem, bool) {
    // A name may be like an alias, but the suggestion has the field's own key.
    let (mut spellings, mut names, mut meant) = (Vec::new(), Vec::new(), None);
    let (given, mut level) = (name.replace("__", "_"), vec![(String::new(), schema)]);
    for _ in 0..SUGGESTION_DEPTH {
        level.truncate(MOST_SUGGESTIONS);
        for (above, schema) in std::mem::take(&mut level) {
            for (key, child) in schema.children() {
                let spelling = format!("{above}{}", in_variable(key));
                if meant.is_none() && is_near(&given, &spelling, above.len()) {
                    meant = Some(names.len());
                }
                let name = format!("{above}{}", in_variable(schema.main_key(key)));
                level.push((format!("{name}_"), child));
                spellings.push(spelling);
                names.push(name);
            }
        }
    }
    let nearest = meant.or_else(|| {
        let nearest = suggest::nearest(name, &suggest::borrowed(&spellings))?;
        spellings.iter().position(|known| known == nearest)
    });
    let problem = Problem::new(
        ProblemKind::UnknownKey,
        format!("`{prefix}{name}` names no setting"),
    );
    let help = nearest.map(|position| format!("did you mean `{prefix}{}`?", names[position]));
    (problem.maybe_help(help), meant.is_some())
}

/// Whether `name` is a key's `spelling` with a slip, without its sections, or without its last words.
/// The key's own part starts at `own`.
fn is_near(name: &str, spelling: &str, own: usize) -> bool {
    let is_start = spelling
        .strip_prefix(name)
        .is_some_and(|rest| rest.starts_with('_'));
    suggest::is_slip(name, spelling)
        || name == &spelling[own..]
        || (is_start && name.len() >= own + 4)
}

fn ambiguous(name: &str, paths: &[Vec<String>]) -> Problem {
    let keys: Vec<_> = paths.iter().map(|keys| keys.join(".")).collect();
    let choices = suggest::choices(&suggest::borrowed(&keys));
    let message = format!("`{name}` could be {choices}");
    Problem::new(ProblemKind::DuplicateKey, message)
        .with_help("write `__` between keys, or use an argument")
}
