//! A type with `#[config(clap)]`: its fields' codecs, and turning what clap has matched into layers.

#![allow(missing_docs, reason = "its items are public only for generated code")]

mod abilities;
mod argument;
mod constraints;
mod foreign;
mod gather;
mod word;

pub use abilities::{ClapAbilities, ClapProgram, LackingClap, default_of_flags, first_of};
pub use argument::{Argument, Builder, Owner, WORD};
pub use foreign::{ForeignFlags, gather_foreign};
pub(crate) use gather::Gathered;
pub use gather::{FromClap, Place};
