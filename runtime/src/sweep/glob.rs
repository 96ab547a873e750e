//! `glob(...)`, which picks among a group's options or an enum's variants.

use hyperconf_core::{Problem, ProblemKind, suggest};

/// The `options` that match one of the patterns to `include`, and none to `exclude`.
pub(super) fn glob(
    include: &[&str],
    exclude: &[&str],
    mut options: Vec<String>,
) -> Result<Vec<String>, Problem> {
    let any_matches = |patterns: &[&str], name: &str| {
        patterns
            .iter()
            .any(|it| matches(it.trim_matches(['\'', '"']), name))
    };
    let known = suggest::choices(&suggest::borrowed(&options));
    options.retain(|name| any_matches(include, name) && !any_matches(exclude, name));
    if options.is_empty() {
        let help = format!("it picks among a group's options or an enum's variants: here, {known}");
        return Err(Problem::new(ProblemKind::Syntax, "`glob` matches nothing").with_help(help));
    }
    Ok(options)
}

/// `*` is any text, and `?` any one character.
fn matches(pattern: &str, name: &str) -> bool {
    let name: Vec<_> = name.chars().collect();
    // `reached[n]` says whether the pattern so far matches the first `n` characters of the name.
    let mut reached = Vec::from_iter((0..=name.len()).map(|length| length == 0));
    for wanted in pattern.chars() {
        let step = |length: usize| match wanted {
            '*' => reached[..=length].contains(&true),
            _ => length > 0 && reached[length - 1] && (wanted == '?' || wanted == name[length - 1]),
        };
        reached = (0..=name.len()).map(step).collect();
    }
    reached[name.len()]
}
