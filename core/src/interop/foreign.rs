//! A field of a type that has only `Deserialize`.

use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;

use serde::de::DeserializeOwned;

use super::deserializer::{Reads, ValueDeserializer};
use super::serde_field::{MOST_PROBES, with_nonsense};
use super::{probe, secrets};
use crate::merge::hide;
use crate::schema::Form;
use crate::{
    Field, Input, InputExt, Node, Origin, OriginExt, Problem, ProblemExt, ProblemKind, Record,
    Result, Schema, Setting, Trail, Value, ValueExt,
};

/// A read-only field of someone else's type that has only `Deserialize`. It derefs to that type.
///
/// It keeps the tree that it was read from, and that tree is what is saved and overridden. As under
/// `#[config(ignore_unknown)]`, a file may have keys that the type lacks, but an argument may not.
///
/// ```
/// use hyperconf::{Config, Foreign, Format};
///
/// # use full_serde as serde;
/// #[derive(serde::Deserialize)]
/// # #[serde(crate = "full_serde")]
/// struct Bert {
///     num_hidden_layers: usize,
/// }
///
/// #[derive(Config)]
/// struct Train {
///     model: Foreign<Bert>,
/// }
///
/// let file = "model: {model_type: bert, num_hidden_layers: 12}";
/// let mut train = Train::from_text(file, Format::Yaml)?;
/// train.override_with("model.num_hidden_layers=2")?;
/// assert_eq!(train.model.num_hidden_layers, 2);
/// assert!(train.override_with("model.layers=2").is_err());
/// # Ok::<(), hyperconf::Error>(())
/// ```
#[derive(Clone)]
pub struct Foreign<T> {
    value: T,
    tree: Value,
}

impl<T> Foreign<T> {
    /// The value itself.
    pub fn into_inner(self) -> T {
        self.value
    }
}

impl<T> Deref for Foreign<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

/// Shows the tree, so that `T` need not be `Debug`.
impl<T> fmt::Debug for Foreign<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.tree.fmt(f)
    }
}

/// Compares the trees, so that `T` need not be `PartialEq`.
impl<T> PartialEq for Foreign<T> {
    fn eq(&self, other: &Self) -> bool {
        self.tree == other.tree
    }
}

impl<T: DeserializeOwned> Setting for Foreign<T> {
    // It merges as a newtype around a `#[config(serde)]` field does.
    const SCHEMA: &'static Schema = &Schema::Record(Record {
        name: "Foreign",
        form: Form::Newtype,
        fields: &[Field {
            serde: Some(probe::shape::<T>),
            ..Field::new("0", &Schema::Opaque)
        }],
        ..Record::EMPTY
    });

    fn decode(input: Input<'_>) -> Result<Self> {
        let (mut tree, reads) = (input.value.clone(), Reads::default());
        let shape = probe::shape::<T>();
        // Its own secrets are hidden from references.
        let mut given_secrets = Vec::new();
        tree.walk(&Trail::ROOT, &mut |part, _| {
            given_secrets.extend(part.is_secret().then(|| part.revealed().clone()));
        });
        if !shape.secrets.is_empty() || shape.may_hide_secrets {
            tree.reveal();
        }
        let read = |tree: &Value, reads: &Reads| {
            ValueDeserializer(input.with(tree), Some(reads)).read(PhantomData::<T>)
        };
        let (value, found) = secrets::watch(|| read(&tree, &reads));
        let value = value
            .map_err(|error| secrets::conceal_on_failure(&tree, &shape, error.located(&input)))?;
        warn_of_unread(input.with(&tree), &reads, &|it| {
            read(it, &Reads::default()).is_ok()
        });
        // Text such as `1.10` must not be saved as a number.
        for path in reads.texts.take() {
            if let Some(scalar) = tree.at_mut(&path.0[input.trail.depth()..]) {
                scalar.node = Node::Text(scalar.spelling().unwrap_or_default().into());
            }
        }
        hide(&mut tree, "", &shape.secrets);
        if shape.may_hide_secrets {
            secrets::hide(&mut tree, &[found, given_secrets].concat());
        }
        Ok(Self {
            value,
            tree: tree.with_origin(&Origin::CODE),
        })
    }

    fn encode(&self) -> Value {
        self.tree.clone()
    }
}

/// Under `tag`, `untagged` and `flatten`, serde drops unknown keys without telling us. So where an
/// argument sets a key there, this tests whether the type `accepts` nonsense as well.
fn warn_of_unread(input: Input<'_>, reads: &Reads, accepts: &dyn Fn(&Value) -> bool) {
    let mut unchecked = Vec::new();
    input.value.walk(&Trail::ROOT, &mut |part, at| {
        for (key, value) in part.pairs() {
            let is_checked = || {
                reads
                    .structs
                    .borrow()
                    .contains(&input.trail.along(&at.path()).path())
            };
            if value.origin.is_from_shell() && !value.is_map() && !is_checked() {
                unchecked.push((at.key(key.as_str()).path(), value.origin.clone()));
            }
        }
    });
    for (path, origin) in unchecked.iter().take(MOST_PROBES) {
        // The trials would repeat the warnings of the first reading.
        let warnings = input.context.warnings.take();
        let is_unread = accepts(&with_nonsense(input.value, path));
        input.context.warnings.replace(warnings);
        if is_unread {
            let predicate = "takes any value, so it may be a key that the type ignores";
            let problem = Problem::about(
                ProblemKind::Ignored,
                input.trail.along(path).path(),
                predicate,
            );
            input.context.warn(problem.at(origin));
        }
    }
}
