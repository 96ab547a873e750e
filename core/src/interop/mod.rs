//! The bridges to serde: configs as serde data, and serde types as fields.

mod abilities;
mod aliases;
mod bridge;
pub mod codec;
mod deserializer;
mod foreign;
mod overlooked;
mod probe;
pub(crate) mod secrets;
mod serde_field;
mod serde_setting;
mod serialize;
mod serializer;
mod spelling;
mod visitor;

pub use abilities::{Abilities, Lacking};
pub use bridge::{Bridge, Reader};
pub use foreign::Foreign;
pub use secrets::only_masks;
pub use serde_field::SerdeField;
pub use serde_setting::SerdeSetting;
pub use serializer::{encode_serialized, encode_with, to_value};
pub use spelling::{Spelling, Write};
pub use visitor::read;
