//! A field of a type that has only `Deserialize`.

use std::fmt;
use std::ops::Deref;

use serde::de::DeserializeOwned;

use super::deserializer::{self, Reads, by_trait, try_reading};
use super::overlooked::Search;
use super::{aliases, probe, secrets};
use crate::merge::hide;
use crate::schema::{Form, SerdeShape, Verdict};
use crate::{
    Error, ErrorExt, Field, Input, InputExt, Origin, OriginExt, Record, Result, Schema, Setting,
    Trail, Value, ValueExt,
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
            serde: Some(shape::<T>),
            ..Field::new("0", &Schema::Opaque)
        }],
        ..Record::EMPTY
    });

    fn decode(input: Input<'_>) -> Result<Self> {
        let (mut tree, reads) = (input.value.clone(), Reads::new(true));
        let shape = shape::<T>();
        // Its own secrets are hidden from references.
        let mut given_secrets = Vec::new();
        tree.walk(&Trail::ROOT, &mut |part, _| {
            given_secrets.extend(part.is_secret().then(|| part.revealed().clone()));
        });
        if !shape.secrets.is_empty() || shape.may_hide_secrets {
            tree.reveal();
        }
        let read = |input: Input<'_>| {
            Ok((
                deserializer::read(by_trait::<T>, input, &reads)?,
                input.value.clone(),
            ))
        };
        let (outcome, found) = secrets::watch(|| aliases::read_once(input.with(&tree), &read));
        let (value, mut tree) =
            outcome.map_err(|error| secrets::conceal_on_failure(&tree, &shape, error))?;
        let mut search = Search {
            input: input.with(&tree),
            reads: &reads,
            read: read_on_trial::<T>,
            probes: 0,
            problems: Vec::new(),
        };
        search.visit(&tree, &Trail::ROOT);
        if input.context.lenient {
            search
                .problems
                .drain(..)
                .for_each(|problem| input.context.warn(problem));
        }
        Error::check(search.problems)
            .map_err(|error| secrets::conceal_on_failure(&tree, &shape, error))?;
        reads.settle_texts(&mut tree, input.trail.depth());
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

fn read_on_trial<T: DeserializeOwned>(tree: &Value) -> Verdict {
    try_reading(by_trait::<T>, tree, &|_| None).0
}

fn shape<T: DeserializeOwned>() -> SerdeShape {
    SerdeShape {
        try_reading: Some(read_on_trial::<T>),
        ..probe::shape::<T>()
    }
}
