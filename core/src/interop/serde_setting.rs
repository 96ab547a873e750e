//! The settings that read all that their `Deserialize` does, and write what it reads.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV4, SocketAddrV6};
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

use crate::setting::{ExpandedPath, ResolvedPath, Secret};
use crate::{Setting, Value};

/// A type that follows serde sees through a field of such a type, and reads any other through serde.
/// `Duration` is none, since serde writes it as `{secs, nanos}`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the parameter of a `#[config(serde)]` type",
    note = "add `#[derive(Config)] #[config(serde)]` to it, or wrap it in a newtype that has these"
)]
pub trait SerdeSetting: Setting {}

macro_rules! serde_settings {
    ($([$($parameter:ident),*] [$($other:tt)*] $($setting:ty),*;)*) => {$(
        serde_settings!(@each [$($parameter: SerdeSetting,)* $($other)*] $($setting),*);
    )*};
    (@each $parameters:tt $($setting:ty),*) => {$(
        serde_settings!(@one $parameters $setting);
    )*};
    (@one [$($parameters:tt)*] $setting:ty) => {
        #[diagnostic::do_not_recommend]
        impl<$($parameters)*> SerdeSetting for $setting where Self: Setting {}
    };
}

serde_settings! {
    [] [] bool, char, f32, f64, String, Box<str>, Arc<str>, PathBuf, ExpandedPath, ResolvedPath, Value;
    [] [] u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize;
    [] [] NonZero<u8>, NonZero<u16>, NonZero<u32>, NonZero<u64>, NonZero<usize>, NonZero<i32>, NonZero<i64>;
    [] [] IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV4, SocketAddrV6;
    [T] [] Option<T>, Box<T>, Arc<T>, Secret<T>, Vec<T>, VecDeque<T>, BTreeSet<T>, (T,);
    [T] [const N: usize] [T; N];
    [T] [S] HashSet<T, S>, IndexSet<T, S>;
    [K, V] [] BTreeMap<K, V>, (K, V);
    [K, V] [S] HashMap<K, V, S>, IndexMap<K, V, S>;
    [A, B, C] [] (A, B, C);
    [A, B, C, D] [] (A, B, C, D);
}
