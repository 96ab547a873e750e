//! From config files to the Rust types that load them.
//!
//! `names` spells identifiers, `shape` works out the types, `literal` writes values, and `source` the code.

mod literal;
mod names;
mod shape;
mod source;

use hyperconf::{Error, Result, Value};

pub use self::names::type_name;
use self::shape::Types;

/// The types of `configs`, with the root called `name`. If `is_resolved`, `${...}` and `???` are only text.
pub fn source(name: &str, configs: &[Value], is_resolved: bool) -> Result<String> {
    let fits_struct = |config: &Value| {
        config
            .entries()
            .is_some_and(|mut it| it.all(|(key, _)| !key.is_empty()))
    };
    match configs.iter().find(|config| !fits_struct(config)) {
        Some(config) => Err(Error::custom(format_args!(
            "the config at {} is not a map of named settings",
            config.origin()
        ))),
        None => Ok(source::of(&Types::of(name, configs, is_resolved))),
    }
}
