//! Which traits a field's type has. A macro cannot see that, so the generated code asks the compiler.
//!
//! `Abilities::<T>::DEBUG` is the inherent item if `T: Debug`. Otherwise it is the item of [`Lacking`].

use std::fmt::{Debug, Display};
use std::marker::PhantomData;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::bridge::Reader;
use super::codec::Own;
use super::serde_setting::SerdeSetting;
use super::serializer::encode_serialized;
use super::spelling::Write;
use crate::{Schema, Setting};

pub struct Abilities<T>(PhantomData<T>);

pub trait Lacking<T> {
    const SETTING: Write<T> = None;
    const SERIALIZE: Write<T> = None;
    const DEBUG: Write<T> = None;
    const DISPLAY: Write<T> = None;
    const DESERIALIZE: Option<Reader<T>> = None;
    const SCHEMA: Option<&'static Schema> = None;
    const SERDE_SCHEMA: Option<&'static Schema> = None;

    /// Its own codec if it is a `Setting`, and otherwise the `other`.
    fn setting_or<C>(other: impl FnOnce() -> C) -> C {
        other()
    }

    fn serde_setting_or<C>(other: impl FnOnce() -> C) -> C {
        other()
    }
}

impl<T> Lacking<T> for Abilities<T> {}

impl<T: Setting> Abilities<T> {
    pub const SETTING: Write<T> = Some(T::encode);
    pub const SCHEMA: Option<&'static Schema> = Some(T::SCHEMA);

    pub fn setting_or<C>(_: impl FnOnce() -> C) -> Own {
        Own
    }
}

impl<T: SerdeSetting> Abilities<T> {
    pub const SERDE_SCHEMA: Option<&'static Schema> = Some(T::SCHEMA);

    pub fn serde_setting_or<C>(_: impl FnOnce() -> C) -> Own {
        Own
    }
}

impl<T: Serialize> Abilities<T> {
    pub const SERIALIZE: Write<T> = Some(encode_serialized);
}

impl<T: Debug> Abilities<T> {
    pub const DEBUG: Write<T> = Some(|value| format!("{value:?}").into());
}

impl<T: Display> Abilities<T> {
    pub const DISPLAY: Write<T> = Some(|value| value.to_string().into());
}

impl<T: DeserializeOwned> Abilities<T> {
    pub const DESERIALIZE: Option<Reader<T>> = Some(Reader::BY_TRAIT);
}
