//! The words for fields that are marked `short` or `positional`. Each is spelled out as the override that it stands for.

use std::ffi::OsString;

use hyperconf_core::{
    Field, KeyPath, Medium, Origin, OriginExt, Problem, ProblemExt, Schema, key, suggest,
};

/// The fields that pass `test`, in the config and in its sections.
pub(crate) fn fields(
    schema: &'static Schema,
    test: fn(&Field) -> bool,
) -> Vec<(KeyPath, &'static Field)> {
    let mut found = Vec::new();
    add_fields(
        schema,
        test,
        &mut Vec::new(),
        &KeyPath::default(),
        &mut found,
    );
    found
}

/// `open` are the types above, so that a recursive one is entered once.
fn add_fields(
    schema: &'static Schema,
    test: fn(&Field) -> bool,
    open: &mut Vec<&'static str>,
    at: &KeyPath,
    found: &mut Vec<(KeyPath, &'static Field)>,
) {
    if !schema.has_keys() || open.contains(&schema.name()) {
        return;
    }
    open.push(schema.name());
    let mut sections = Vec::from_iter(schema.core().section().map(|section| (None, section)));
    if let Some(enumeration) = schema.as_enum() {
        sections.extend(
            enumeration.variants.iter().filter_map(|variant| {
                Some((enumeration.contents_key(variant), variant.section()?))
            }),
        );
    }
    for (above, section) in sections {
        for field in section
            .keyed_fields()
            .into_iter()
            .filter(|field| test(field) || field.schema.has_keys())
        {
            let path = at.clone().join(above.as_slice()).join(&[field.key]);
            if test(field) && found.iter().all(|(other, _)| *other != path) {
                found.push((path.clone(), field));
            }
            add_fields(field.schema, test, open, &path, found);
        }
    }
    open.pop();
}

pub(crate) fn has_positional(schema: &'static Schema) -> bool {
    !fields(schema, |field| field.positional).is_empty()
}

/// The fields whose short flag `word` starts with.
pub(crate) fn with_short(word: &str, schema: &'static Schema) -> Vec<(KeyPath, &'static Field)> {
    let Some(letter) = word
        .strip_prefix('-')
        .and_then(|rest| rest.chars().next())
        .filter(char::is_ascii_alphabetic)
    else {
        return Vec::new();
    };
    let mut found = fields(schema, |field| field.short.is_some());
    found.retain(|(_, field)| field.short == Some(letter));
    found
}

/// Whether `word` is neither a flag nor an override.
fn is_bare(word: &str) -> bool {
    let is_flag = word
        .strip_prefix('-')
        .is_some_and(|rest| rest.starts_with(|c: char| c == '-' || c.is_alphabetic()));
    let key = word.trim_start_matches(['+', '~']);
    let is_override = key::scan(key).is_some_and(|(_, length)| match &key[length..] {
        "" => word.starts_with('~') && !key.starts_with('/'),
        rest => rest.starts_with('=') || rest.starts_with("+="),
    });
    !is_flag && !is_override
}

/// Whether `word` is a flag that takes the next one as its value.
fn takes_value(word: &str, schema: &'static Schema) -> bool {
    let path = word
        .strip_prefix("--")
        .and_then(key::scan)
        .filter(|(_, length)| length + 2 == word.len());
    path.and_then(|(path, _)| schema.at(&path))
        .is_some_and(|target| !matches!(target.core(), Schema::Bool))
}

/// `None` if no word is short or positional.
pub(super) fn spell_out(
    arguments: &[(usize, OsString)],
    schema: &'static Schema,
    problems: &mut Vec<Problem>,
) -> Option<Vec<(usize, OsString)>> {
    arguments
        .iter()
        .filter_map(|(_, word)| word.to_str())
        .find(|word| word.starts_with('-') || is_bare(word))?;
    let positional = fields(schema, |field| field.positional);
    let (mut spelled, mut values) = (Vec::<(usize, OsString)>::new(), Vec::new());
    let (mut is_past_flags, mut is_value) = (false, false);
    for (number, argument) in arguments {
        let word = argument.to_str().unwrap_or("--not-unicode");
        let origin = Origin::whole(Medium::Argument(*number), word.to_owned());
        if std::mem::take(&mut is_value) || argument.to_str().is_none() {
            spelled.push((*number, argument.clone()));
            continue;
        } else if word == "--" && !is_past_flags && !positional.is_empty() {
            is_past_flags = true;
            continue;
        } else if is_past_flags || (is_bare(word) && !positional.is_empty()) {
            values.push(origin);
            continue;
        }
        match long_flags(&origin, schema) {
            Ok(flags) => {
                is_value = flags.last().is_some_and(|last| takes_value(last, schema));
                spelled.extend(flags.into_iter().map(|flag| (*number, flag.into())));
            }
            Err(problem) => problems.push(problem),
        }
    }
    let mut values = values.into_iter().peekable();
    let mut given = Vec::new();
    for (path, field) in &positional {
        let Some(first) = values.peek() else { break };
        let number = first.argument().unwrap_or_default();
        let text = match field.schema.core() {
            // One word is one item, even if it has a comma.
            Schema::List(_) => format!(
                "[{}]",
                Vec::from_iter(
                    values
                        .by_ref()
                        .map(|value| format!("'{}'", value.text().replace('\'', "''")))
                )
                .join(",")
            ),
            _ => values
                .next()
                .map(|value| value.text().to_owned())
                .unwrap_or_default(),
        };
        given.push((number, format!("{path}={text}").into()));
    }
    let too_many = |value| {
        Problem::syntax("too many positional values", &value)
            .with_help(format!("the config takes {}", positional.len()))
    };
    problems.extend(values.next().map(too_many));
    Some([given, spelled].concat())
}

/// The long flags that a word such as `-vn5` stands for. Any other word stays as it is.
fn long_flags(word: &Origin, schema: &'static Schema) -> Result<Vec<String>, Problem> {
    let (mut rest, mut flags) = (word.text().to_owned(), Vec::new());
    loop {
        let (path, field) = match &with_short(&rest, schema)[..] {
            [] if flags.is_empty() => return Ok(vec![rest]),
            [] => return Err(Problem::syntax(format!("unknown flag `{rest}`"), word)),
            [only] => only.clone(),
            several => {
                let keys = Vec::from_iter(several.iter().map(|(path, _)| format!("--{path}")));
                let problem = Problem::syntax(format!("`{}` fits several keys", &rest[..2]), word);
                return Err(problem.with_help(format!(
                    "write {}",
                    suggest::choices(&suggest::borrowed(&keys))
                )));
            }
        };
        let (value, is_switch) = (&rest[2..], matches!(field.schema.core(), Schema::Bool));
        flags.push(match value {
            _ if is_switch && !value.starts_with('=') => format!("--{path}=true"),
            "" => format!("--{path}"),
            _ => format!("--{path}={}", value.strip_prefix('=').unwrap_or(value)),
        });
        if !is_switch || value.is_empty() || value.starts_with('=') {
            return Ok(flags);
        }
        rest = format!("-{value}");
    }
}
