//! The checks that the compiler runs, as `const fn`s over the constant schema.
//!
//! Each gives the message for a mistake, and the derive panics with it in a
//! constant that has the span of the user's own tokens. Whatever cannot be known
//! here counts as right: the same rules run again when the program does.

mod call;
mod defaults;
mod evaluate;
mod keys;
mod message;
mod scope;

pub use call::{argument, call, positional};
pub use defaults::{changed_defaults, range, rule};
pub use keys::{extra, flatten, tag};
pub use message::Message;

use crate::schema::{Record, Schema};

/// A struct's record, or that of an enum's variant.
pub const fn record(schema: &'static Schema, variant: usize) -> &'static Record {
    match schema {
        Schema::Record(record) => record,
        Schema::Enum(enumeration) => enumeration.variants[variant].record(),
        _ => &Record::EMPTY,
    }
}

/// `for item in slice`, which a `const fn` cannot write.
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

/// Returns the message, if there is one: `?` in reverse.
macro_rules! report {
    ($message:expr) => {
        if let Some(message) = $message {
            return Some(message);
        }
    };
}
use report;

const fn same(a: &str, b: &str) -> bool {
    let (mut a, mut b) = (a.as_bytes(), b.as_bytes());
    while let ([x, rest_a @ ..], [y, rest_b @ ..]) = (a, b) {
        if *x != *y {
            return false;
        }
        (a, b) = (rest_a, rest_b);
    }
    a.is_empty() && b.is_empty()
}
