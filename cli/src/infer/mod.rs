//! From config files to the Rust types that load them.
//!
//! `names` spells identifiers, `shape` works out the types, `literal` writes values, and `source` the code.

mod literal;
mod names;
mod shape;
mod source;
mod tuple;

use hyperconf::{Error, Result, Value};

pub use self::names::type_name;
use self::shape::Types;

/// The types of `configs`, with the root called `name`. If `is_resolved`, `${...}` and `???` are only text.
pub fn source(name: &str, configs: &[Value], is_resolved: bool) -> Result<String> {
    for config in configs {
        if config
            .entries()
            .is_none_or(|mut it| it.any(|(key, _)| key.is_empty()))
        {
            let origin = config.origin();
            let message = format!("the config at {origin} is not a map of named settings");
            return Err(Error::custom(message));
        }
    }
    Ok(Types::of(name, configs, is_resolved).source())
}
