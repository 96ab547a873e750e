//! From config files to the Rust types that load them.
//!
//! `samples` loads the configs, `names` spells identifiers, `shape` works out the types, `literal` writes values, and `source` the code.

mod literal;
mod names;
mod private;
mod samples;
mod shape;
mod source;
mod tuple;

use hyperconf::{Error, Result};

pub use self::names::type_name;
pub use self::samples::Samples;
use self::shape::Types;

/// The types of the samples, with the root called `name`.
pub fn source(name: &str, samples: &Samples) -> Result<String> {
    for config in &samples.configs {
        if config
            .entries()
            .is_none_or(|mut it| it.any(|(key, _)| key.is_empty()))
        {
            let origin = config.origin();
            let message = format!("the config at {origin} is not a map of named settings");
            return Err(Error::custom(message));
        }
    }
    Ok(Types::of(name, samples).source())
}
