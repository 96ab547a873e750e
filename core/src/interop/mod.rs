//! The bridges to serde: configs as serde data, and serde types as fields.

mod capture;
mod deserializer;
mod foreign;
mod seed;
mod serialize;

pub use capture::to_value;
pub use foreign::Foreign;
pub use seed::read;
