//! The checks that the compiler runs, as `const fn`s over the constant schema.
//!
//! A check returns a message if it finds a mistake. The derive then panics with that
//! message in a constant, whose span points at the user's own tokens. A check passes
//! whatever it cannot know, since the same rules run again in the program.
//!
//! The public functions are `#[inline]` so that no machine code is generated for them
//! or their helpers: only the compiler calls them.

mod call;
mod defaults;
mod evaluate;
mod evolution;
mod keys;
mod message;
mod scope;

pub use call::{argument, call, positional};
pub use defaults::{changed_defaults, range, rule};
pub use evolution::{added, old_key, target};
pub use keys::{
    extra, flatten, has_distinct_keys, role_of_flags, role_of_flattened, tag, tag_of_subcommands,
};
pub use message::Message;

use crate::{Record, Schema};

/// A struct's record, or that of an enum's variant.
#[inline]
pub const fn record(schema: &'static Schema, variant: usize) -> &'static Record {
    match schema {
        Schema::Record(record) => record,
        Schema::Enum(enumeration) => enumeration.variants[variant].record(),
        _ => &Record::EMPTY,
    }
}

/// Fails with the message unless a field's type `has` what it needs.
#[inline]
pub const fn ability(has: bool, message: &str) -> Option<Message> {
    if has {
        None
    } else {
        Some(Message::new(&[message]))
    }
}

/// `for item in slice`, which a `const fn` cannot use.
macro_rules! each {
    ($item:pat in $slice:expr => $body:block) => {
        let mut rest = $slice;
        while let [$item, tail @ ..] = rest {
            rest = tail;
            $body
        }
    };
}
use each;

/// Returns early if a check gave a message.
macro_rules! report {
    ($message:expr) => {
        if let Some(message) = $message {
            return Some(message);
        }
    };
}
use report;
