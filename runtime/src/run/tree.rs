//! A config as the indented tree that BasicSR logs.

use std::fmt::Write;

use hyperconf_core::error::Result;
use hyperconf_core::value::{Value, python};

use crate::config::Config;

/// Spells a config for a log, as BasicSR's `dict2str` does. Secrets are masked.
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
    let (config, mut text) = (config.to_value()?, String::new());
    // Writing to a string cannot fail.
    let _ = match config.as_map() {
        Some(_) => branch(&mut text, &config, 2),
        None => writeln!(text, "  {}", python::str(config.view())),
    };
    Ok(text)
}

fn branch(out: &mut String, map: &Value, indent: usize) -> std::fmt::Result {
    for (key, value) in map.as_map().into_iter().flatten() {
        write!(out, "{:indent$}{}:", "", python::str(key.view()))?;
        out.extend(value.tag().into_iter().flat_map(|tag| [" ", tag]));
        if value.as_map().is_some() {
            out.push_str("[\n");
            branch(out, value, indent + 2)?;
            writeln!(out, "{:indent$}]", "")?;
        } else {
            writeln!(out, " {}", python::str(value.view()))?;
        }
    }
    Ok(())
}
