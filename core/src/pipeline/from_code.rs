//! The ways into the pipeline that read no file: `from_args!`, `replace`, serde and `Value::extract`.

use std::any::type_name;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Pipeline, conclude, named};
use crate::merge::{Change, Context, History, Layer, LayerKind};
use crate::rules::{Inspection, Subject};
use crate::schema::FieldChange;
use crate::setting::{ExpandedPath, ResolvedPath, Secret};
use crate::{
    Error, ErrorExt, Input, KeyPath, OriginExt, Problem, ProblemExt, ProblemKind, Result, Role,
    Schema, Setting, Trail, Value, interop,
};

fn make<T: Setting>(history: History, variables_rank: Option<usize>) -> Result<T> {
    let context = Context::default();
    let mut pipeline = Pipeline::new(&context, history);
    pipeline.merger.variables_rank = variables_rank;
    let ((config, _), _) = conclude(T::SCHEMA, &context, pipeline.run(&Trail::ROOT))?;
    Ok(config)
}

impl Value {
    /// Reads this value as a `T`, with its defaults, strictness and rules.
    ///
    /// ```
    /// use hyperconf::{Config, Format, Value};
    ///
    /// let config = Value::from_text("{version: 1.10, dims: [8, -1]}", Format::Yaml)?;
    /// assert_eq!(config["version"].extract::<String>()?, "1.10");
    /// assert!(config["dims"].extract::<Vec<u32>>().is_err());
    /// # Ok::<(), hyperconf::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Lists every problem. Keys are counted from this value, and origins point
    /// into the files that it was read from.
    pub fn extract<T: Setting>(&self) -> Result<T> {
        match T::SCHEMA.evolves() && self.origin.is_stored() {
            true => make(History::saved(self.clone()), None),
            false => make(History::whole(self.clone()), None),
        }
    }
}

impl Input<'_> {
    /// Reads the value as a `T`, with its defaults, strictness and rules.
    ///
    /// # Errors
    ///
    /// Lists every problem, each with its full key and its origin.
    pub fn read<T: Setting>(&self) -> Result<T> {
        let pipeline = Pipeline::new(self.context, History::whole(self.value.clone()));
        pipeline.run(&self.trail).map(|(value, _)| value)
    }
}

/// What `from_args!` calls.
pub fn from_assignments<T: Setting>(assignments: Vec<FieldChange>) -> Result<T> {
    make(assigned(type_name::<T>(), T::SCHEMA, assignments), Some(1))
}

/// Notes the key of the field with these Rust `names`, which code has set in a config of the type `name`.
fn note_assigned(name: &str, schema: &'static Schema, names: &[&'static str]) {
    named::note(name, &|paths| {
        let mut keys = Vec::new();
        schema.locate(names, &mut keys);
        paths.extend((!keys.is_empty()).then(|| KeyPath::default().join(&keys)));
    });
}

fn assigned(name: &str, schema: &'static Schema, assignments: Vec<FieldChange>) -> History {
    let (mut history, layer) = (History::default(), Layer::new(2, LayerKind::Argument));
    for (names, value) in assignments {
        note_assigned(name, schema, names);
        history
            .changes
            .append(&mut Change::put(schema, names, value, layer));
    }
    history
}

/// Settles and checks a config that code has changed. `assigned` names the fields, if they are known.
pub fn replace<T: Setting>(mut config: T, assigned: &[&[&'static str]]) -> Result<T> {
    recheck(type_name::<T>(), T::SCHEMA, &mut config, assigned).map(|()| config)
}

fn recheck(
    name: &str,
    schema: &'static Schema,
    config: &mut dyn Subject,
    assigned: &[&[&'static str]],
) -> Result<()> {
    let mut problems = Vec::new();
    for names in assigned {
        note_assigned(name, schema, names);
        let mut keys = Vec::new();
        if schema
            .locate(names, &mut keys)
            .is_some_and(|it| it.role == Role::Computed)
        {
            let (path, predicate) = (
                KeyPath::default().join(&keys),
                "is computed, so it cannot be set",
            );
            problems.push(Problem::about(ProblemKind::InvalidValue, path, predicate));
        }
    }
    let inspection = Inspection::default();
    inspection.run(config, &Trail::ROOT);
    problems.append(&mut inspection.into_problems());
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
    let config: T = make(History::saved(value), None)
        .map_err(|error| serde::de::Error::custom(format!("{error:?}")))?;
    interop::secrets::note(&|| config.encode());
    Ok(config)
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
