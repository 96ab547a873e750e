//! Lists, arrays, sets and tuples.

use std::cmp::Ordering;
use std::collections::{BTreeSet, HashSet, VecDeque};
use std::hash::{BuildHasher, Hash};

use indexmap::IndexSet;

use super::input::gather;
use super::{Input, Setting};
use crate::rules::Walk;
use crate::{Error, ErrorExt, InputExt, Origin, OriginExt, Result, Schema, Value, ValueExt, View};

fn decode_items<T: Setting>(input: Input<'_>, length: Option<usize>) -> Result<Vec<T>> {
    let items = input.items(length)?;
    let (mut decoded, mut problems) = (Vec::with_capacity(items.len()), Vec::new());
    for (index, item) in items.iter().enumerate() {
        decoded.extend(gather(input.item(index, item).decode(), &mut problems));
    }
    Error::check(problems).map(|()| decoded)
}

/// The order in which hash maps and sets are written: integers by value, the rest by spelling.
pub(super) fn natural_order(a: &Value, b: &Value) -> Ordering {
    let rank = |view| match view {
        View::Text(_) => 2,
        View::Integer(_) => 1,
        _ => 0,
    };
    match (a.view(), b.view()) {
        (View::Text(a), View::Text(b)) => a.cmp(b),
        (x, y) if rank(x) != rank(y) => rank(x).cmp(&rank(y)),
        (x @ View::Integer(_), y) => x.compare_numbers(y).unwrap_or(Ordering::Equal),
        _ => a.to_string().cmp(&b.to_string()),
    }
}

fn encode_items<'a, T: Setting + 'a>(items: impl IntoIterator<Item = &'a T>) -> Vec<Value> {
    items.into_iter().map(T::encode).collect()
}

macro_rules! sequence {
    ([$($parameter:tt)*] $sequence:ty, $decode:expr, $stand_in:expr) => {
        impl<T: Setting, $($parameter)*> Setting for $sequence {
            const SCHEMA: &'static Schema = &Schema::List(|| T::SCHEMA);

            fn decode(input: Input<'_>) -> Result<Self> {
                $decode(input)
            }

            fn encode(&self) -> Value {
                Value::list(encode_items(self), Origin::CODE)
            }

            fn stand_in() -> Option<Self> {
                $stand_in
            }

            #[inline]
            fn settle(&mut self, walk: Walk<'_>) {
                for (index, item) in self.iter_mut().enumerate() {
                    item.settle(walk.item(index));
                }
            }

            #[inline]
            fn check(&self, walk: Walk<'_>) {
                for (index, item) in self.iter().enumerate() {
                    item.check(walk.item(index));
                }
            }
        }
    };
}
sequence!([] Vec<T>, |input| decode_items(input, None), Some(Self::new()));
sequence!([] VecDeque<T>, |input| decode_items(input, None).map(Self::from), Some(Self::new()));
sequence!([const N: usize] [T; N], decode_array, array_of(T::stand_in));

fn decode_array<T: Setting, const N: usize>(input: Input<'_>) -> Result<[T; N]> {
    let mut items = decode_items(input, Some(N))?.into_iter();
    array_of(|| items.next()).ok_or_else(|| input.invalid("a list"))
}

fn array_of<T, const N: usize>(next: impl FnMut() -> Option<T>) -> Option<[T; N]> {
    let items: Vec<T> = std::iter::from_fn(next).take(N).collect();
    items.try_into().ok()
}

macro_rules! set {
    ($set:ty, $sorts:literal, $($bounds:tt)*) => {
        impl<$($bounds)*> Setting for $set {
            const SCHEMA: &'static Schema = &Schema::List(|| T::SCHEMA);

            fn decode(input: Input<'_>) -> Result<Self> {
                decode_items(input, None).map(Self::from_iter)
            }

            fn encode(&self) -> Value {
                let mut items = encode_items(self);
                if $sorts {
                    crate::sort::by(&mut items, &natural_order);
                }
                Value::list(items, Origin::CODE)
            }

            fn stand_in() -> Option<Self> {
                Some(Self::default())
            }

            fn settle(&mut self, walk: Walk<'_>) {
                if T::SCHEMA.reaches(&mut super::wrapper::can_change_itself) {
                    let settled = |mut item: T| {
                        item.settle(walk);
                        item
                    };
                    *self = std::mem::take(self).into_iter().map(settled).collect();
                }
            }

            // Items have no position in a set, so problems are the whole set's.
            fn check(&self, walk: Walk<'_>) {
                self.iter().for_each(|item| item.check(walk));
            }
        }
    };
}
set!(BTreeSet<T>, false, T: Setting + Ord);
set!(HashSet<T, S>, true, T: Setting + Hash + Eq, S: BuildHasher + Default);
set!(IndexSet<T, S>, false, T: Setting + Hash + Eq, S: BuildHasher + Default);

macro_rules! tuples {
    ($(($($index:tt $item:ident),+))*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($item: Setting),+> Setting for ($($item,)+) {
            const SCHEMA: &'static Schema = &Schema::Tuple(&[$($item::SCHEMA),+]);

            fn decode(input: Input<'_>) -> Result<Self> {
                let items = input.items(Some([$($index),+].len()))?;
                let mut problems = Vec::new();
                let parts = ($(gather(input.item($index, &items[$index]).decode::<$item>(), &mut problems),)+);
                let whole = || Some(($(parts.$index?,)+));
                whole().ok_or(Error::new(problems))
            }

            fn encode(&self) -> Value {
                vec![$(self.$index.encode()),+].into()
            }

            fn stand_in() -> Option<Self> {
                Some(($($item::stand_in()?,)+))
            }

            fn settle(&mut self, walk: Walk<'_>) {
                $(self.$index.settle(walk.item($index));)+
            }

            fn check(&self, walk: Walk<'_>) {
                $(self.$index.check(walk.item($index));)+
            }
        }
    )*};
}
tuples! {
    (0 A)
    (0 A, 1 B)
    (0 A, 1 B, 2 C)
    (0 A, 1 B, 2 C, 3 D)
    (0 A, 1 B, 2 C, 3 D, 4 E)
    (0 A, 1 B, 2 C, 3 D, 4 E, 5 F)
    (0 A, 1 B, 2 C, 3 D, 4 E, 5 F, 6 G)
    (0 A, 1 B, 2 C, 3 D, 4 E, 5 F, 6 G, 7 H)
}
