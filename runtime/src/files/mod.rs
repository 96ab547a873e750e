//! Where config files are kept, and reading one.

mod embedded;
mod parse;
mod source;
mod storage;

pub use embedded::Embedded;
pub(crate) use parse::{Parsed, Script, parse};
pub use source::Files;
pub(crate) use storage::{Entry, Mount, Storage, Use, real};
