//! The `range` attribute.

use std::fmt::Debug;
use std::num::NonZero;
use std::ops::Bound::{self, Excluded, Included, Unbounded};
use std::ops::RangeBounds;
use std::sync::Arc;
use std::time::Duration;

use super::Walk;

#[diagnostic::on_unimplemented(
    message = "`range` does not apply to `{Self}`",
    label = "not a number, nor an option or a list of numbers",
    note = "state the rule as `#[config(restrict(...))]` on the struct"
)]
pub trait Bounded {
    type Number: PartialOrd + Debug;

    /// Calls `visit` with each number that the range applies to.
    fn each(&self, walk: Walk<'_>, visit: &dyn Fn(&Self::Number, Walk<'_>));
}

type Each<T, N> = fn(&T, Walk<'_>, &dyn Fn(&N, Walk<'_>));

impl Walk<'_> {
    /// Checks a `range`. It takes [`Bounded::each`] as an argument, and has no trait bound, so that
    /// the compiler reports an unsuitable type only once.
    #[inline]
    pub fn range<T, N: PartialOrd + Debug>(
        self,
        value: &T,
        each: Each<T, N>,
        start: Option<N>,
        end: Option<N>,
        inclusive: bool,
    ) {
        let start = start.map_or(Unbounded, Included);
        let end = end.map_or(Unbounded, if inclusive { Included } else { Excluded });
        let range = (start, end);
        each(value, self, &|number, walk| {
            if !range.contains(number) && walk.is_final() {
                let (start, end) = (erased(&range.0), erased(&range.1));
                walk.report_value(requirement(start, end), Some(format!("{number:?}")));
            }
        });
    }
}

fn erased<T: Debug>(bound: &Bound<T>) -> Bound<&dyn Debug> {
    bound.as_ref().map(|number| number as &dyn Debug)
}

fn requirement(start: Bound<&dyn Debug>, end: Bound<&dyn Debug>) -> String {
    match (start, end) {
        (Included(start), Included(end)) => format!("must be in the range {start:?}..={end:?}"),
        (Included(start), Excluded(end)) => format!("must be in the range {start:?}..{end:?}"),
        (Included(start), Unbounded) => format!("must be at least {start:?}"),
        (_, Included(end)) => format!("must be at most {end:?}"),
        (_, Excluded(end)) => format!("must be less than {end:?}"),
        (_, Unbounded) => "is out of range".to_owned(),
    }
}

macro_rules! bounded {
    ($($setting:ty),* => $number:ty) => {$(
        #[diagnostic::do_not_recommend]
        impl Bounded for $setting {
            type Number = $number;

            #[inline]
            fn each(&self, walk: Walk<'_>, visit: &dyn Fn(&$number, Walk<'_>)) {
                visit(&(*self).into(), walk);
            }
        }
    )*};
    (integers $($integer:ty)*) => {$(bounded!($integer, NonZero<$integer> => $integer);)*};
    (others $($other:ty)*) => {$(bounded!($other => $other);)*};
}
bounded!(integers i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);
bounded!(others f32 f64 char Duration);

macro_rules! bounded_inside {
    ($([$($parameter:tt)*] $holder:ty => |$it:ident, $walk:ident, $visit:ident| $each:expr;)*) => {$(
        impl<T: Bounded, $($parameter)*> Bounded for $holder {
            type Number = T::Number;

            #[inline]
            fn each(&self, $walk: Walk<'_>, $visit: &dyn Fn(&T::Number, Walk<'_>)) {
                let $it = self;
                $each;
            }
        }
    )*};
}
bounded_inside! {
    [] Option<T> => |it, walk, visit| it.iter().for_each(|inner| inner.each(walk, visit));
    [] Box<T> => |it, walk, visit| T::each(it, walk, visit);
    [] Arc<T> => |it, walk, visit| T::each(it, walk, visit);
    [] Vec<T> => |it, walk, visit| each_item(it, walk, visit);
    [const N: usize] [T; N] => |it, walk, visit| each_item(it, walk, visit);
    [] (T, T) => |it, walk, visit| each_item([&it.0, &it.1], walk, visit);
}

fn each_item<'a, T: Bounded + 'a>(
    items: impl IntoIterator<Item = &'a T>,
    walk: Walk<'_>,
    visit: &dyn Fn(&T::Number, Walk<'_>),
) {
    for (index, item) in items.into_iter().enumerate() {
        item.each(walk.item(index), visit);
    }
}
