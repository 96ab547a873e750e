//! What every dataset can do.

use std::fmt;
use std::sync::Arc;

use hyperconf_core::{Error, Input, InputExt, Problem, ProblemExt, Result, Schema, Setting, Value};

use super::ids::SampleIds;

/// Items that can be reached by their row's index.
///
/// It works as a trait object. Every method takes `&self`, so a reference or an
/// [`Arc`] shares a dataset between threads, and is a dataset itself.
/// The [module's page](crate::data) has an example.
pub trait Dataset: Send + Sync {
    /// What one row gives.
    type Item;

    /// How many rows it has.
    fn len(&self) -> usize;

    /// The item in a row, counted from 0.
    ///
    /// # Errors
    ///
    /// If there is no such row, or it cannot be read. [`Error::custom`] makes an error of your own.
    fn get(&self, index: usize) -> Result<Self::Item>;

    /// Whether it has no rows.
    fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The id of each row, if the data has them.
    fn ids(&self) -> Option<&SampleIds> {
        None
    }

    /// The names of the classes, if items are labelled with a position among them.
    fn classes(&self) -> Option<&[String]> {
        None
    }

    /// The names of the features, if items have them in columns.
    fn columns(&self) -> Option<&[String]> {
        None
    }

    /// What it is for.
    fn kind(&self) -> Kind {
        Kind::Local
    }

    /// The mode that it is in, or `None` if it is the same in both.
    fn mode(&self) -> Option<Mode> {
        None
    }

    /// Switches between training and evaluation, for a dataset that augments its items.
    fn set_mode(&self, _mode: Mode) {}
}

/// Forwards the methods that do not depend on rows to an inner dataset.
macro_rules! forward_properties {
    ($this:ident => $inner:expr) => {
        fn classes(&$this) -> Option<&[String]> {
            $inner.classes()
        }

        fn columns(&$this) -> Option<&[String]> {
            $inner.columns()
        }

        fn kind(&$this) -> $crate::data::Kind {
            $inner.kind()
        }

        fn mode(&$this) -> Option<$crate::data::Mode> {
            $inner.mode()
        }

        fn set_mode(&$this, mode: $crate::data::Mode) {
            $inner.set_mode(mode);
        }
    };
}
pub(super) use forward_properties;

macro_rules! pointers {
    ($($pointer:ty),*) => {$(
        impl<D: Dataset + ?Sized> Dataset for $pointer {
            type Item = D::Item;

            fn len(&self) -> usize {
                (**self).len()
            }

            fn get(&self, index: usize) -> Result<D::Item> {
                (**self).get(index)
            }

            fn ids(&self) -> Option<&SampleIds> {
                (**self).ids()
            }

            forward_properties!(self => **self);
        }
    )*};
}
pointers!(&D, Box<D>, Arc<D>);

pub(super) fn no_such_row(index: usize, rows: usize) -> Error {
    Problem::invalid(format!("there is no row {index} in a dataset of {rows}")).into()
}

/// Whether a dataset serves training or evaluation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mode {
    /// Items are augmented, if the dataset does that.
    Train,
    /// Items are not augmented.
    Eval,
}

/// What a dataset is for. It is also the prefix of generated ids. A config gives it by name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// `local`
    #[default]
    Local,
    /// `train`
    Train,
    /// `predict`
    Predict,
    /// Any other name.
    Other(String),
}

impl From<&str> for Kind {
    fn from(name: &str) -> Self {
        match name {
            "local" => Self::Local,
            "train" => Self::Train,
            "predict" => Self::Predict,
            _ => Self::Other(name.to_owned()),
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Local => "local",
            Self::Train => "train",
            Self::Predict => "predict",
            Self::Other(name) => name,
        })
    }
}

#[diagnostic::do_not_recommend]
impl Setting for Kind {
    const SCHEMA: &'static Schema = String::SCHEMA;

    fn decode(input: Input<'_>) -> Result<Self> {
        input.text("a name such as `train`").map(Self::from)
    }

    fn encode(&self) -> Value {
        self.to_string().into()
    }

    fn stand_in() -> Option<Self> {
        Some(Self::Local)
    }
}
