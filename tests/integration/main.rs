//! hyperconf, through its public API alone.

mod arguments;
mod bases;
mod command_line;
mod comparing;
mod compile_time;
mod derive;
mod environment;
mod field_types;
mod flat;
mod hydra;
mod layers;
mod limits;
mod messages;
mod params_dict;
mod properties;
mod reading;
mod references;
mod rules;
mod runs;
mod scalars;
mod secrets;
mod serde_interop;
mod support;
mod value;
mod variants;
mod writing;
