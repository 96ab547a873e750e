//! A value that may be lacking until it is used.

use std::fmt;

use super::{HasDefaults, Input, Setting};
use crate::merge::{self, Context};
use crate::rules::{Bounded, Walk};
use crate::schema::Form;
use crate::value::UNSET;
use crate::{
    Error, ErrorExt, Field, InputExt, Origin, OriginExt, ProblemKind, Record, Result, Schema,
    Trail, Value, ValueExt,
};

/// A field that may be `???`, or have a reference with no value, until it is read. That is how Hydra treats every value.
///
/// It can hold a whole section. Any other mistake in it, such as a wrong type or an unknown key,
/// still fails the load. What it lacks is saved as `???`.
///
/// ```
/// use hyperconf::{Config, Deferred, Format};
///
/// #[derive(Config)]
/// struct Train {
///     use_teacher: bool,
///     teacher: Deferred<String>,
/// }
///
/// let mut train = Train::from_text("use_teacher: false\nteacher: ???", Format::Yaml)?;
/// assert!(train.teacher.get().is_err());
/// train.override_with("teacher=large.pt")?;
/// assert_eq!(train.teacher.get()?, "large.pt");
/// # Ok::<(), hyperconf::Error>(())
/// ```
#[derive(Clone)]
pub struct Deferred<T>(Result<T, Box<Lacking>>);

#[derive(Clone)]
struct Lacking {
    error: Error,
    /// As much as was given.
    tree: Value,
}

impl<T> Deferred<T> {
    /// The value.
    ///
    /// # Errors
    ///
    /// The error that the load would have given, with its place in the file.
    pub fn get(&self) -> Result<&T> {
        self.0.as_ref().map_err(|it| it.error.clone())
    }
}

impl<T> From<T> for Deferred<T> {
    fn from(value: T) -> Self {
        Self(Ok(value))
    }
}

impl From<&str> for Deferred<String> {
    fn from(text: &str) -> Self {
        Self(Ok(text.to_owned()))
    }
}

impl<T: fmt::Debug> fmt::Debug for Deferred<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Ok(value) => value.fmt(f),
            Err(_) => f.write_str(UNSET),
        }
    }
}

impl<T: PartialEq> PartialEq for Deferred<T> {
    fn eq(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            (Ok(a), Ok(b)) => a == b,
            (Err(a), Err(b)) => a.tree == b.tree,
            _ => false,
        }
    }
}

impl<T: Setting> Setting for Deferred<T> {
    const SCHEMA: &'static Schema = &Schema::Record(Record {
        name: "Deferred",
        form: Form::Newtype,
        fields: &[Field::new("0", T::SCHEMA)],
        is_deferred: true,
        ..Record::EMPTY
    });

    fn decode(mut input: Input<'_>) -> Result<Self> {
        // A placeholder must not pass for the value.
        input.uses_placeholders = false;
        let mut problems = match input.decode() {
            Ok(value) => return Ok(Self(Ok(value))),
            Err(error) => error.into_problems(),
        };
        if problems.iter().any(|it| it.kind() != ProblemKind::Missing) {
            problems.retain(|it| it.kind() != ProblemKind::Missing);
            return Err(Error::new(problems));
        }
        let (error, tree) = (
            input.with_reasons(Error::new(problems)),
            input.value.clone().with_origin(&Origin::CODE),
        );
        Ok(Self(Err(Lacking { error, tree }.into())))
    }

    fn encode(&self) -> Value {
        self.0.as_ref().map_or_else(|it| it.tree.clone(), T::encode)
    }

    fn settle(&mut self, walk: Walk<'_>) {
        if let Ok(value) = &mut self.0 {
            value.settle(walk);
        }
    }

    fn check(&self, walk: Walk<'_>) {
        if let Ok(value) = &self.0 {
            value.check(walk);
        }
    }
}

impl<T: Setting> HasDefaults for Deferred<T> {
    fn defaults() -> Self {
        let tree = merge::defaults(Self::SCHEMA);
        let decoded = Self::decode(Input::new(&tree, Trail::ROOT, &Context::default()));
        decoded.unwrap_or_else(|error| Self(Err(Lacking { error, tree }.into())))
    }
}

impl<T: Bounded> Bounded for Deferred<T> {
    type Number = T::Number;

    fn each(&self, walk: Walk<'_>, visit: &dyn Fn(&T::Number, Walk<'_>)) {
        if let Ok(value) = &self.0 {
            value.each(walk, visit);
        }
    }
}
