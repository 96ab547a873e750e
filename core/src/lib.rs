//! The core of [hyperconf](https://docs.rs/hyperconf): values, formats, the merge and the rules.
//!
//! Use it through that crate. Only what `hyperconf` re-exports and documents is stable.

#![allow(
    missing_docs,
    reason = "most items are public only for hyperconf's other crates"
)]

pub mod clock;
pub mod error;
pub mod format;
pub mod interop;
pub mod key;
pub mod limits;
pub mod merge;
pub mod origin;
pub mod pipeline;
pub mod proof;
pub mod rules;
pub mod schema;
pub mod setting;
pub mod sort;
pub mod value;

// The names that most files need.
pub use crate::error::{
    Error, ErrorExt, Problem, ProblemExt, ProblemKind, Result, Severity, suggest,
};
pub use crate::format::{Format, FormatExt, Reader};
pub use crate::key::{KeyPath, Segment, Trail};
pub use crate::limits::Limits;
pub use crate::origin::{Medium, Origin, OriginExt, printable};
pub use crate::schema::{Enum, Field, Record, Role, Schema, Variant};
pub use crate::setting::{Input, InputExt, Setting};
pub use crate::value::{Key, Map, Node, Value, ValueExt, View};
