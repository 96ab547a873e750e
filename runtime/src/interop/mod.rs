//! The bridges to serde: configs as serde data, and serde types as fields.

mod capture;
mod deserializer;
mod foreign;
mod seed;
mod serialize;

pub(crate) use capture::to_value;
pub use foreign::Foreign;
pub(crate) use seed::read;
