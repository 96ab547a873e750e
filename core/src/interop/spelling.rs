//! Writing a value that can only be read: one with `Deserialize` alone, a `deserialize_with` or clap's `value_parser`.
//!
//! Each way to write it is a guess, which counts if reading it gives the same value. If none does, the value is
//! written as it was read. It cannot remember that itself, so the process keeps a list.

use std::any::type_name;
use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use crate::{Origin, OriginExt, Value, ValueExt};

/// One way to write a `T`, if the type has it.
pub type Write<T> = Option<fn(&T) -> Value>;

/// The type that has a field, the field, and the identity of a value.
type Whose = (&'static str, &'static str, String);

static SOURCES: Mutex<BTreeMap<Whose, Value>> = Mutex::new(BTreeMap::new());

pub struct Spelling<T> {
    /// The names of the type that has the field, and of the field.
    pub field: (&'static str, &'static str),
    /// The inverse of the field's reader, which needs no check.
    pub trusted: Write<T>,
    /// The function of `serialize_with`.
    pub offered: Write<T>,
    pub setting: Write<T>,
    pub serialize: Write<T>,
    pub debug: Write<T>,
    pub display: Write<T>,
}

impl<T> Spelling<T> {
    /// For the `field` of the type `Owner`.
    pub fn of<Owner>(
        field: &'static str,
        [setting, serialize, debug, display]: [Write<T>; 4],
    ) -> Self {
        Self {
            field: (type_name::<Owner>(), field),
            trusted: None,
            offered: None,
            setting,
            serialize,
            debug,
            display,
        }
    }

    pub(super) fn trusting(write: fn(&T) -> Value) -> Self {
        Self {
            trusted: Some(write),
            ..Self::of::<T>("", [None; 4])
        }
    }

    /// What tells `value` from the other values of its type.
    pub fn identify(&self, value: &T) -> Option<Value> {
        let ways = [
            self.trusted,
            self.setting,
            self.debug,
            self.serialize,
            self.offered,
            self.display,
        ];
        ways.into_iter()
            .flatten()
            .map(|write| write(value))
            .find(is_writable)
    }

    fn whose(&self, identity: &Value) -> Whose {
        let mut identity = identity.clone();
        identity.reveal();
        (self.field.0, self.field.1, identity.to_string())
    }

    /// Notes that `value` was read from `source`.
    pub fn remember(&self, value: &T, source: Value) {
        let needs_source = self.trusted.is_none_or(|write| !is_writable(&write(value)));
        let Some(identity) = needs_source.then(|| self.identify(value)).flatten() else {
            return;
        };
        let (whose, mut source) = (self.whose(&identity), source.with_origin(&Origin::CODE));
        let mut sources = SOURCES.lock().unwrap_or_else(PoisonError::into_inner);
        if is_redacted(&identity) && sources.get(&whose).is_some_and(|other| *other != source) {
            source = Value::unwritable(
                "it hides its contents, and has been read from two different values",
            );
        }
        sources.insert(whose, source);
    }

    /// `read` gives the value that a guess stands for, and the guess as it was understood.
    pub fn encode(&self, value: &T, read: &dyn Fn(&Value) -> Option<(T, Value)>) -> Value {
        let trusted = self.trusted.map(|write| write(value));
        let needs_guess = !trusted.as_ref().is_some_and(is_writable);
        let Some(identity) = needs_guess.then(|| self.identify(value)).flatten() else {
            return trusted
                .unwrap_or_else(|| self.refusal("it has neither `Serialize` nor `Debug`"));
        };
        let confirmed = |guess: Value| {
            let (again, source) =
                (is_writable(&guess) && !is_redacted(&identity)).then(|| read(&guess))??;
            (self.identify(&again)? == identity).then_some(source)
        };
        let first = |ways: &[Write<T>]| {
            ways.iter()
                .flatten()
                .find_map(|write| confirmed(write(value)))
        };
        let recalled = || {
            SOURCES
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .get(&self.whose(&identity))
                .cloned()
        };
        first(&[self.offered, self.setting, self.serialize])
            .or_else(recalled)
            .or_else(|| first(&[self.display, self.debug]))
            .or(trusted)
            .unwrap_or_else(|| self.refusal("no text is known that gives this value"))
    }

    fn refusal(&self, reason: &str) -> Value {
        let name = type_name::<T>();
        Value::unwritable(format!(
            "{reason}; the field needs a `serialize_with`, or `{name}` a `Serialize` or a `Display`, that can be read back"
        ))
    }
}

fn is_writable(value: &Value) -> bool {
    value.unwritable_parts().is_empty()
}

/// Whether `Debug` has hidden the contents, as it does for a secret. Different values then look the same.
fn is_redacted(identity: &Value) -> bool {
    let hides = |text: &str| text.contains("***") || text.to_uppercase().contains("REDACTED");
    identity.spelling().is_some_and(hides)
}
