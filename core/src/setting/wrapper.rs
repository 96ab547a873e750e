//! `Option`, `Box`, `Arc`, and `Value` itself.

use std::sync::Arc;

use super::{HasDefaults, Input, Setting};
use crate::merge::{Context, History, Merger};
use crate::rules::Walk;
use crate::{Error, ErrorExt, InputExt, Node, Result, Role, Schema, Trail, Value, ValueExt};

impl<T: Setting> Setting for Option<T> {
    const SCHEMA: &'static Schema = &Schema::Optional(T::SCHEMA);

    fn decode(input: Input<'_>) -> Result<Self> {
        match input.value.node {
            Node::Null => Ok(None),
            _ => input.decode().map(Some),
        }
    }

    fn encode(&self) -> Value {
        self.as_ref().map(T::encode).into()
    }

    fn stand_in() -> Option<Self> {
        Some(None)
    }

    #[inline]
    fn settle(&mut self, walk: Walk<'_>) {
        if let Some(inner) = self {
            inner.settle(walk);
        }
    }

    #[inline]
    fn check(&self, walk: Walk<'_>) {
        if let Some(inner) = self {
            inner.check(walk);
        }
    }
}

#[diagnostic::do_not_recommend]
impl<T> HasDefaults for Option<T> {
    fn defaults() -> Self {
        None
    }
}

macro_rules! pointer {
    ($pointer:ident, $settle:expr) => {
        impl<T: Setting> Setting for $pointer<T> {
            const SCHEMA: &'static Schema = &Schema::Boxed(|| T::SCHEMA);

            fn decode(input: Input<'_>) -> Result<Self> {
                T::decode(input).map(Self::new)
            }

            fn encode(&self) -> Value {
                T::encode(self)
            }

            fn settle(&mut self, walk: Walk<'_>) {
                $settle(self, walk);
            }

            fn check(&self, walk: Walk<'_>) {
                T::check(self, walk);
            }
        }

        impl<T: HasDefaults> HasDefaults for $pointer<T> {
            fn defaults() -> Self {
                Self::new(T::defaults())
            }
        }
    };
}
pointer!(Box, T::settle);
pointer!(Arc, settle_shared);

/// Runs `settle` on a copy of a shared value, and keeps the copy only if it changed.
fn settle_shared<T: Setting>(shared: &mut Arc<T>, walk: Walk<'_>) {
    if let Some(inner) = Arc::get_mut(shared) {
        return inner.settle(walk);
    }
    if !T::SCHEMA.reaches(&mut can_change_itself) {
        return;
    }
    // `T` need not be `Clone`, so the copy is made by decoding.
    let (before, context) = (T::encode(shared), Context::default());
    let history = History::whole(before.clone());
    let merged = Merger::new(&context).merge(T::SCHEMA, history, &Trail::ROOT);
    if let Ok(mut copy) = Input::new(&merged, Trail::ROOT, &context).decode::<T>() {
        copy.settle(walk);
        if copy.encode() != before {
            *shared = Arc::new(copy);
        }
    }
}

/// Whether a type has a `finalize` function or a computed field of its own.
pub(super) fn can_change_itself(schema: &'static Schema) -> bool {
    let has_finalize = match schema {
        Schema::Record(record) => record.has_finalize,
        Schema::Enum(enumeration) => enumeration.has_finalize,
        _ => false,
    };
    let fields = schema.own_fields();
    has_finalize || fields.iter().any(|it| it.role == Role::Computed)
}

#[diagnostic::do_not_recommend]
impl Setting for Value {
    const SCHEMA: &'static Schema = &Schema::Any;

    fn decode(input: Input<'_>) -> Result<Self> {
        let mut problems = Vec::new();
        input.value.walk(&input.trail, &mut |value, &trail| {
            if value.is_unset() {
                crate::error::keep(&mut problems, input.at(trail, value).missing(Self::SCHEMA));
            }
        });
        Error::check(problems).map(|()| input.value.clone())
    }

    fn encode(&self) -> Value {
        self.clone()
    }

    fn stand_in() -> Option<Self> {
        Some(Self::default())
    }
}

#[diagnostic::do_not_recommend]
impl HasDefaults for Value {
    fn defaults() -> Self {
        Self::default()
    }
}
