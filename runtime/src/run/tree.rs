//! A config as the indented tree that BasicSR logs.

use hyperconf_core::value::python;
use hyperconf_core::{Result, Value, ValueExt, printable};

use crate::config::Config;

/// Formats a config for a log, as BasicSR's `dict2str` does. Secrets are masked, and
/// control characters are escaped.
///
/// ```
/// use hyperconf::{Config, Format, Value};
///
/// let config = Value::from_text("{amp: true, model: {dims: [8, 16]}}", Format::Yaml)?;
/// let tree = hyperconf::run::tree(&config)?;
/// assert_eq!(tree, "  amp: True\n  model:[\n    dims: [8, 16]\n  ]\n");
/// # Ok::<(), hyperconf::Error>(())
/// ```
///
/// # Errors
///
/// As [`Config::to_value`].
pub fn tree(config: &impl Config) -> Result<String> {
    let config = config.to_value()?.masked();
    let mut lines = Vec::new();
    match config.as_map() {
        Some(_) => branch(&mut lines, &config, "  "),
        None => lines.push(format!("  {}", python::str(config.view()))),
    }
    Ok(lines.iter().map(|line| printable(line) + "\n").collect())
}

fn branch(lines: &mut Vec<String>, map: &Value, indent: &str) {
    for (key, value) in map.as_map().into_iter().flatten() {
        let tag = value.tag().map_or(String::new(), |tag| format!(" {tag}"));
        let start = format!("{indent}{}:{tag}", python::str(key.view()));
        if value.as_map().is_some() {
            lines.push(start + "[");
            branch(lines, value, &format!("{indent}  "));
            lines.push(format!("{indent}]"));
        } else {
            lines.push(format!("{start} {}", python::str(value.view())));
        }
    }
}
