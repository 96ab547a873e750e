//! hyperconf, through its public API alone.

mod arguments;
mod compile_time;
mod derive;
mod environment;
mod field_types;
mod layers;
mod messages;
mod params_dict;
mod rules;
mod scalars;
mod secrets;
mod serde_interop;
mod support;
mod value;
