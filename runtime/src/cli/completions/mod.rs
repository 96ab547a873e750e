//! `--completions`. Keys and names are quoted in these scripts, so that a shell never runs them.

use hyperconf_core::Schema;

use super::overview::Overview;

pub(super) fn script(shell: &str, overview: &Overview<'_>) -> String {
    let mut keys = Vec::new();
    let mut choices = Vec::new();
    let mut add = |key: &str, values: &[String]| {
        keys.push(format!("{key}="));
        for value in values {
            choices.push(format!("{key}={value}"));
        }
    };
    for section in &overview.sections {
        for entry in &section.entries {
            let is_hidden =
                matches!(entry.field, Some(it) if it.formula.is_some() || it.deprecated.is_some());
            if !entry.is_pattern && !is_hidden {
                add(&entry.key, &values(entry.schema));
            }
        }
    }
    for (group, options) in &overview.groups {
        add(group, options);
    }
    for words in [&mut keys, &mut choices] {
        words.sort();
        words.dedup();
    }
    let mut flags = Vec::new();
    for (_, listed) in &overview.flags {
        for (usage, _) in listed {
            flags.extend(
                usage
                    .split(' ')
                    .find(|word| word.starts_with("--"))
                    .map(|long| long.trim_end_matches("KEY").to_owned()),
            );
        }
    }
    let name = &overview.program.name;
    let identifier = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    let template = match shell {
        "bash" => include_str!("script.bash"),
        "zsh" => include_str!("script.zsh"),
        _ => include_str!("script.fish"),
    };
    // The placeholders are filled in one pass, so that a key is never taken for one.
    let mut script = String::new();
    for part in template.split("%%") {
        script += &match part {
            "FUNCTION" => format!("_hyperconf_{identifier}"),
            "PROGRAM" => quoted(shell, std::slice::from_ref(name)),
            "FLAGS" => quoted(shell, &flags),
            "PRESETS" => quoted(shell, &overview.program.presets),
            "KEYS" => quoted(shell, &keys),
            "CHOICES" => quoted(shell, &choices),
            code => code.to_owned(),
        };
    }
    script
}

/// Each of `words` in single quotes, safe from every kind of expansion.
fn quoted(shell: &str, words: &[String]) -> String {
    let mut quoted = Vec::new();
    for word in words {
        let escaped = match shell {
            "fish" => word.replace('\\', r"\\").replace('\'', r"\'"),
            _ => word.replace('\'', r"'\''"),
        };
        quoted.push(format!("'{escaped}'"));
    }
    quoted.join(" ")
}

/// The values of a type that has few enough to list.
fn values(schema: &'static Schema) -> Vec<String> {
    match schema.core() {
        Schema::Bool => vec!["true".to_owned(), "false".to_owned()],
        Schema::Enum(it) => {
            let named = it.variants.iter().filter(|v| it.is_chosen_by_name(v));
            named.map(|variant| variant.key.to_owned()).collect()
        }
        _ => Vec::new(),
    }
}
