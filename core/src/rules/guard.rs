//! The operators of a rule, which record a fault instead of panicking.
//!
//! The derive turns `a % b == 0` into calls of these. After a fault they return a
//! placeholder, because `?` would not work inside a rule's closures.

use std::borrow::Borrow;
use std::cell::Cell;
use std::cmp::Ordering;
use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasher, Hash};
use std::ops::Index;
use std::slice::SliceIndex;

use indexmap::IndexMap;

use super::Fault;
use super::arithmetic::{Arithmetic, Negate, Shift};
use crate::Value;

#[derive(Default)]
pub struct Guard(Cell<Option<Fault>>);

impl Guard {
    #[inline]
    pub(super) fn run<T>(expression: &dyn Fn(&Self) -> Option<T>) -> Result<T, Fault> {
        let guard = Self::default();
        let value = expression(&guard);
        match guard.0.get() {
            Some(fault) => Err(fault),
            None => value.ok_or(Fault::NoSuchItem),
        }
    }

    #[inline]
    fn or_stand_in<T: Default>(&self, outcome: Result<T, Fault>) -> T {
        outcome.unwrap_or_else(|fault| {
            self.0.set(self.0.get().or(Some(fault)));
            T::default()
        })
    }

    /// What a rule, or a closure in it, returns when an index finds nothing.
    #[inline]
    pub fn no_such_item<T: StandIn>(&self) -> T {
        self.or_stand_in(Err(Fault::NoSuchItem))
    }

    #[inline]
    pub fn arithmetic<const OPERATOR: char, A: Arithmetic<OPERATOR, B>, B>(
        &self,
        a: A,
        b: B,
    ) -> A::Output {
        self.or_stand_in(a.apply(b))
    }

    #[inline]
    pub fn negate<A: Negate>(&self, a: A) -> A::Output {
        self.or_stand_in(a.negate())
    }

    /// `a << b` for `'<'`, and `a >> b` for `'>'`.
    #[inline]
    pub fn shift<const OPERATOR: char, A: Shift, B: TryInto<u32>>(&self, a: A, b: B) -> A {
        let shifted = b.try_into().ok().and_then(|bits| a.shift(OPERATOR, bits));
        self.or_stand_in(shifted.ok_or(Fault::Overflow))
    }

    #[inline]
    pub fn equal<A: Equates<B> + ?Sized, B: ?Sized>(&self, a: &A, b: &B) -> bool {
        self.or_stand_in(a.equates(b).ok_or(Fault::NotANumber))
    }

    #[inline]
    pub fn unequal<A: Equates<B> + ?Sized, B: ?Sized>(&self, a: &A, b: &B) -> bool {
        !self.equal(a, b)
    }

    /// Whether the ordering of `a` and `b` passes `test`.
    #[inline]
    pub fn order<A: Orders<B> + ?Sized, B: ?Sized>(
        &self,
        a: &A,
        b: &B,
        test: fn(Ordering) -> bool,
    ) -> bool {
        self.or_stand_in(a.orders(b).map(test).ok_or(Fault::NotANumber))
    }
}

#[diagnostic::on_unimplemented(
    message = "this closure indexes, and has no `{Self}` to give if the item is missing",
    label = "the settings may hold no such item",
    note = "use `get`, as in `layers.get(i).is_some_and(...)`, or give a type that has a `Default`"
)]
pub trait StandIn: Default {}

#[diagnostic::do_not_recommend]
impl<T: Default> StandIn for T {}

#[diagnostic::on_unimplemented(
    message = "a rule cannot compare `{Self}` with `{B}`",
    label = "the two sides have unlike types",
    note = "convert one side, as in `steps as f64`, `1.0` for `1`, or `Some(1.0)` for an option"
)]
pub trait Equates<B: ?Sized> {
    /// `None` if either side holds a NaN.
    fn equates(&self, other: &B) -> Option<bool>;
}

#[diagnostic::do_not_recommend]
impl<A: PartialEq<B> + PartialEq + ?Sized, B: PartialEq + ?Sized> Equates<B> for A {
    #[inline]
    #[expect(clippy::eq_op, reason = "only a NaN differs from itself")]
    fn equates(&self, other: &B) -> Option<bool> {
        (self == self && other == other).then(|| self == other)
    }
}

#[diagnostic::on_unimplemented(
    message = "a rule cannot order `{Self}` and `{B}`",
    label = "the two sides have unlike types, or no order",
    note = "convert one side, as in `steps as f64`, `1.0` for `1`, or `clip.is_none_or(|clip| clip > 0.0)` for an option"
)]
pub trait Orders<B: ?Sized> {
    fn orders(&self, other: &B) -> Option<Ordering>;
}

#[diagnostic::do_not_recommend]
impl<A: PartialOrd<B> + ?Sized, B: ?Sized> Orders<B> for A {
    #[inline]
    fn orders(&self, other: &B) -> Option<Ordering> {
        self.partial_cmp(other)
    }
}

/// Indexing that does not panic. It is called as a method, to look through references.
pub trait Lookup<I> {
    type Item: ?Sized;

    fn index_in_rule(&self, index: I) -> Option<&Self::Item>;
}

/// The brackets hold the impl's generic parameters.
macro_rules! lookup_by_get {
    ($([$($generic:tt)*] $container:ty, $index:ty => $item:ty;)*) => {$(
        impl<$($generic)*> Lookup<$index> for $container {
            type Item = $item;

            fn index_in_rule(&self, index: $index) -> Option<&Self::Item> {
                self.get(index)
            }
        }
    )*};
}
lookup_by_get! {
    [T, I: SliceIndex<[T]>] [T], I => I::Output;
    [I: SliceIndex<str>] str, I => I::Output;
    [K: Borrow<Q> + Ord, V, Q: ?Sized + Ord] BTreeMap<K, V>, &Q => V;
    [K: Borrow<Q> + Hash + Eq, V, Q: ?Sized + Hash + Eq, S: BuildHasher] HashMap<K, V, S>, &Q => V;
    [K: Borrow<Q> + Hash + Eq, V, Q: ?Sized + Hash + Eq, S: BuildHasher] IndexMap<K, V, S>, &Q => V;
}

impl<I> Lookup<I> for Value
where
    Self: Index<I, Output = Self>,
{
    type Item = Self;

    fn index_in_rule(&self, index: I) -> Option<&Self> {
        Some(&self[index])
    }
}
