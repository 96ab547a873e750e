//! Generated code in a hostile scope, in edition 2021.

#![forbid(unsafe_code)]
#![deny(warnings, missing_docs, clippy::pedantic)]

#[path = "../hostile.rs"]
pub mod hostile;
