//! Matching a call's arguments to a function's parameters.

use hyperconf_core::Problem;

use crate::budget::{Outcome, raise};
use crate::heap::{Arguments, Data, Entry, Heap, Object};

/// The arguments of one function.
pub(super) struct Call<'a> {
    function: &'a str,
    pub positional: Vec<Object>,
    pub named: Vec<Entry>,
}

impl Arguments {
    pub(super) fn of(self, function: &str) -> Call<'_> {
        Call {
            function,
            positional: self.positional,
            named: self.named,
        }
    }
}

impl Call<'_> {
    fn wrong_arguments(&self) -> Problem {
        raise(format!("`{}` cannot take these arguments", self.function))
    }

    /// Removes and returns the keyword argument of this name.
    pub fn option(&mut self, name: &str) -> Option<Object> {
        let position = self
            .named
            .iter()
            .position(|it| matches!(&it.key.data, Data::Text(key) if **key == *name))?;
        Some(self.named.remove(position).value)
    }

    /// Splits into `R` required and `O` optional arguments. An empty name makes one positional only.
    pub fn fit<const R: usize, const O: usize>(
        mut self,
        names: [&str; O],
    ) -> Outcome<([Object; R], [Option<Object>; O])> {
        let mut given = std::mem::take(&mut self.positional).into_iter();
        let required = Vec::from_iter(given.by_ref().take(R))
            .try_into()
            .map_err(|_| self.wrong_arguments())?;
        let optional = names.map(|name| {
            given
                .next()
                .or_else(|| self.option(name).filter(|_| !name.is_empty()))
        });
        if given.len() + self.named.len() > 0 {
            Err(self.wrong_arguments())
        } else {
            Ok((required, optional))
        }
    }

    pub fn exactly<const R: usize>(self) -> Outcome<[Object; R]> {
        self.fit([]).map(|(required, [])| required)
    }

    /// Any number of positional arguments.
    pub fn all(self) -> Outcome<Vec<Object>> {
        if self.named.is_empty() {
            Ok(self.positional)
        } else {
            Err(self.wrong_arguments())
        }
    }

    /// Moves the keyword arguments into a new dict, after `entries`.
    pub fn named_as_dict(&mut self, heap: &mut Heap, entries: Vec<Entry>) -> Outcome<usize> {
        let named = heap.new_dict(self.named.len())?;
        for Entry { key, value } in self.named.drain(..) {
            let site = key.site;
            if let Some(first) = heap.insert(named, key, value)? {
                heap.here = site;
                return Err(raise(format!(
                    "the argument `{}` is given twice",
                    first.data.as_text()?
                )));
            }
        }
        if entries.is_empty() {
            return Ok(named);
        }
        let (dict, entries) = (heap.new_dict(0)?, [entries, heap.entries(named)?].concat());
        heap.update(dict, entries, 0).map(|()| dict)
    }
}

/// An optional argument, where `None` counts as not given.
pub(super) fn given(argument: Option<Object>) -> Option<Data> {
    argument
        .map(|it| it.data)
        .filter(|data| !matches!(data, Data::None))
}
