//! Writing a value that can only be read: one with `Deserialize` alone, a `deserialize_with` or clap's `value_parser`.
//!
//! Each way to write it is a guess, which counts if reading it gives the same value. If none does, the value is
//! written as it was read. It cannot remember that itself, so the process keeps a list.

use std::any::type_name;
use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::secrets;
use crate::{KeyPath, Origin, OriginExt, Result, Trail, Value, ValueExt};

/// One way to write a `T`, if the type has it.
pub type Write<T> = Option<fn(&T) -> Value>;

/// Gives the value that a tree stands for, and the tree as it was understood.
pub type Read<'a, T> = &'a dyn Fn(&Value) -> Option<(T, Value)>;

/// The type that has a field, the field, and the identity of a value.
type Whose = (&'static str, &'static str, String);

static SOURCES: Mutex<BTreeMap<Whose, Value>> = Mutex::new(BTreeMap::new());

pub struct Spelling<T> {
    /// The names of the type that has the field, and of the field.
    pub field: (&'static str, &'static str),
    /// The inverse of the field's reader. It is used unless it has lost a part of a value that was read.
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

    /// For a `#[config(serde)]` field of a type of ours, which is always written by its `Serialize`.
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

    fn whose(&self, value: &T, identity: &Value) -> Whose {
        let mut identity = identity.clone();
        identity.reveal();
        let shown = self.shown(value);
        (self.field.0, self.field.1, format!("{identity} {shown}"))
    }

    fn shown(&self, value: &T) -> String {
        let shown = self.debug.map(|write| write(value)).unwrap_or_default();
        shown.as_str().unwrap_or_default().to_owned()
    }

    /// Whether `Debug` shows the same words for both. A hash map shows its own in any order.
    fn look_alike(&self, first: &T, second: &T) -> bool {
        let words = |value| {
            let shown = self.shown(value);
            let mut words = Vec::from_iter(shown.split(|c| " ,{}".contains(c)).map(str::to_owned));
            words.sort();
            words
        };
        words(first) == words(second)
    }

    /// Whether `Debug` has hidden the contents, as it does for a secret. Different values then look the same.
    fn is_redacted(&self, value: &T, identity: &Value) -> bool {
        let hides = |text: &str| text.contains("***") || text.to_uppercase().contains("REDACTED");
        identity.spelling().is_some_and(hides) || hides(&self.shown(value))
    }

    /// Whether the trusted way keeps all of `value`. A `Serialize` may skip a field that is read.
    fn keeps_all(&self, value: &T, source: &Value, read: Read<'_, T>) -> bool {
        let Some(written) = self.trusted.map(|write| write(value)).filter(is_writable) else {
            return false;
        };
        match self.debug {
            _ if self.field.1.is_empty() => true,
            Some(_) => read(&written).is_some_and(|(again, _)| self.look_alike(&again, value)),
            None => lost_keys(source, &written).is_empty(),
        }
    }

    /// Notes that `value` was read from `source`, which is `at` that place. It fails if a secret in it is only a mask.
    pub fn remember(
        &self,
        value: &T,
        mut source: Value,
        at: &Trail<'_>,
        read: Read<'_, T>,
    ) -> Result<()> {
        let Some(identity) = self.identify(value) else {
            return Ok(());
        };
        let (whose, is_redacted) = (
            self.whose(value, &identity),
            self.is_redacted(value, &identity),
        );
        if self.keeps_all(value, &source, read) {
            sources().remove(&whose);
            return Ok(());
        }
        let is_unseen = |changed: &Value, is_named: bool| {
            read(changed).is_some_and(|(other, _)| {
                (is_named || self.look_alike(&other, value))
                    && self.identify(&other).as_ref() == Some(&identity)
            })
        };
        secrets::hide_unseen(&mut source, is_redacted, &is_unseen, at)?;
        let (mut source, mut sources) = (source.with_origin(&Origin::CODE), sources());
        let is_hidden = is_redacted && source.any(&Value::is_secret);
        if is_hidden && sources.get(&whose).is_some_and(|other| *other != source) {
            source = Value::unwritable(
                "it hides its contents, and has been read from two different values",
            );
        }
        sources.insert(whose, source);
        Ok(())
    }

    pub fn encode(&self, value: &T, read: Read<'_, T>) -> Value {
        let trusted = self.trusted.map(|write| write(value));
        let Some(identity) = self.identify(value) else {
            return trusted
                .unwrap_or_else(|| self.refusal("it has neither `Serialize` nor `Debug`"));
        };
        let mut recalled = sources().get(&self.whose(value, &identity)).cloned();
        if trusted.as_ref().is_some_and(is_writable) {
            return recalled.unwrap_or(identity);
        }
        let is_redacted = identity.spelling().is_some() && self.is_redacted(value, &identity);
        let confirmed = |guess: Value| {
            let (again, source) = is_writable(&guess).then(|| read(&guess))??;
            (self.identify(&again)? == identity && self.look_alike(&again, value)).then_some(source)
        };
        let first = |ways: &[Write<T>]| {
            ways.iter()
                .flatten()
                .find_map(|write| confirmed(write(value)))
        };
        recalled
            .take_if(|source| is_redacted || source.any(&secrets::is_private))
            .or_else(|| first(&[self.offered, self.setting, self.serialize]))
            .or(recalled)
            .or_else(|| (!is_redacted).then(|| first(&[self.display, self.debug]))?)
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

fn sources() -> MutexGuard<'static, BTreeMap<Whose, Value>> {
    SOURCES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The keys that the user wrote in `given` and that `encoded` lacks.
pub(super) fn lost_keys(given: &Value, encoded: &Value) -> Vec<(KeyPath, Origin)> {
    let mut lost = Vec::new();
    given.walk(&Trail::ROOT, &mut |part, at| {
        if !part.is_map() {
            return;
        }
        // Where `encoded` has another shape, any key may be lost.
        let kept = match encoded.nearest(&at.path().0) {
            (kept, true) => kept,
            (nearest, false) if nearest.spelling().is_some() => nearest,
            _ => return,
        };
        for (key, value) in part.pairs() {
            if !value.origin.is_default() && kept.child(key.as_str()).is_none() {
                lost.push((at.key(key.as_str()).path(), key.origin.clone()));
            }
        }
    });
    lost
}
