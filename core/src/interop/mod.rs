//! The bridges to serde: configs as serde data, and serde types as fields.

mod aliases;
mod deserializer;
mod foreign;
mod overlooked;
mod probe;
pub(crate) mod secrets;
mod serde_field;
mod serialize;
mod serializer;
mod visitor;

pub use foreign::Foreign;
pub use serde_field::SerdeField;
pub use serializer::to_value;
pub use visitor::read;
