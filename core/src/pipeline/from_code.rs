//! Configs that are made from values in the program: code, serde and `Value`.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Pipeline, conclude};
use crate::error::{Error, Problem, ProblemKind, Result};
use crate::interop;
use crate::key::{KeyPath, Trail};
use crate::merge::{Change, Context, History, Layer, LayerKind};
use crate::rules::{Inspection, Subject};
use crate::schema::{FieldChange, Role, Schema};
use crate::setting::{ExpandedPath, Input, ResolvedPath, Secret, Setting};
use crate::value::Value;

fn snapshot(value: Value) -> History {
    History::of(Change::set(value, Layer::new(1, LayerKind::WholeConfig)))
}

fn make<T: Setting>(history: History, variables_rank: Option<usize>) -> Result<T> {
    let context = Context::default();
    let pipeline = Pipeline {
        variables_rank,
        ..Pipeline::new(&context, history)
    };
    let ((config, _), _) = conclude(T::SCHEMA, &context, pipeline.run(&Trail::ROOT))?;
    Ok(config)
}

impl Value {
    /// Reads this value as a `T`, with its defaults, strictness and rules.
    ///
    /// # Errors
    ///
    /// Lists every problem. Keys are counted from this value, and origins point
    /// into the files that it was read from.
    pub fn extract<T: Setting>(&self) -> Result<T> {
        make(snapshot(self.clone()), None)
    }
}

impl Input<'_> {
    /// Reads the value as a `T`, with its defaults, strictness and rules.
    ///
    /// # Errors
    ///
    /// Lists every problem, each with its full key and its origin.
    pub fn read<T: Setting>(&self) -> Result<T> {
        let pipeline = Pipeline::new(self.context, snapshot(self.value.clone()));
        pipeline.run(&self.trail).map(|(value, _)| value)
    }
}

/// What `from_args!` calls.
pub fn from_assignments<T: Setting>(assignments: Vec<FieldChange>) -> Result<T> {
    let put =
        |(names, value)| Change::put(T::SCHEMA, names, value, Layer::new(2, LayerKind::Argument));
    let changes = assignments.into_iter().flat_map(put).collect();
    make(
        History {
            base: None,
            changes,
        },
        Some(1),
    )
}

/// Settles and checks a config that code has changed. `assigned` names the fields, if they are known.
pub fn replace<T: Setting>(mut config: T, assigned: &[&[&'static str]]) -> Result<T> {
    recheck(T::SCHEMA, &mut config, assigned).map(|()| config)
}

fn recheck(
    schema: &'static Schema,
    config: &mut dyn Subject,
    assigned: &[&[&'static str]],
) -> Result<()> {
    let computed = |names: &&[&'static str]| {
        let mut keys = Vec::new();
        schema
            .locate(names, &mut keys)
            .filter(|field| field.role == Role::Computed)?;
        let path = keys
            .into_iter()
            .fold(KeyPath::default(), KeyPath::join_key_or_index);
        Some(Problem::about(
            ProblemKind::InvalidValue,
            path,
            "is computed, so it cannot be set",
        ))
    };
    let mut problems: Vec<_> = assigned.iter().filter_map(computed).collect();
    let inspection = Inspection::default();
    inspection.run(config, &Trail::ROOT);
    problems.extend(inspection.into_problems());
    Error::check(problems)
}

pub fn validate(config: &dyn Subject) -> Result<()> {
    let inspection = Inspection::default();
    inspection.check(config, &Trail::ROOT);
    Error::check(inspection.into_problems())
}

/// What `T::default()` does to the defaults: `computed` and `finalize`, but no rules.
pub fn settled<T: Setting>(mut config: T) -> T {
    Inspection::default().settle(&mut config, &Trail::ROOT);
    config
}

/// The derived `Serialize`.
pub fn serialize<T: Setting, S: Serializer>(config: &T, serializer: S) -> Result<S::Ok, S::Error> {
    Setting::encode(config).serialize(serializer)
}

/// The derived `Deserialize`.
pub fn deserialize<'de, T: Setting, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
    let value = interop::read(T::SCHEMA, deserializer)?;
    make(snapshot(value), None).map_err(|error| serde::de::Error::custom(format!("{error:?}")))
}

macro_rules! deserializable {
    ($([$($parameter:tt)*] $setting:ty,)*) => {$(
        impl<'de, $($parameter)*> Deserialize<'de> for $setting {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                deserialize(deserializer)
            }
        }
    )*};
}
deserializable! {
    [] Value,
    [] ExpandedPath,
    [] ResolvedPath,
    [T: Setting] Secret<T>,
}
