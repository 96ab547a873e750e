//! Equality, order and membership.

use std::cmp::Ordering;

use super::{Data, Heap, Object, Part};
use crate::budget::{Outcome, WRITE_IT_OUT, raise, unsupported};

impl Heap {
    pub fn compare(&mut self, a: &Data, operator: &str, b: &Data) -> Outcome<bool> {
        match operator {
            "==" | "!=" => Ok(self.equal(a, b, 0)? == (operator == "==")),
            "in" | "not in" => Ok(self.contains(b, a)? == (operator == "in")),
            "is" | "is not" => Ok(is_same(a, b)? == (operator == "is")),
            _ => Ok(self.order(a, b, 0)?.is_some_and(|order| match order {
                Ordering::Less => operator.starts_with('<'),
                Ordering::Equal => operator.ends_with('='),
                Ordering::Greater => operator.starts_with('>'),
            })),
        }
    }

    /// Whether an item of a collection equals `wanted`, as `in` and `index` test it.
    pub fn matches(&mut self, item: &Data, wanted: &Data) -> Outcome<bool> {
        self.equal(item, wanted, 1)
    }

    fn equal(&mut self, a: &Data, b: &Data, depth: usize) -> Outcome<bool> {
        let inner = self.budget.deeper(depth)?;
        match (a, b) {
            // Inside a collection, Python takes a NaN to equal itself if it is the same object.
            (Data::Float(a), Data::Float(b)) if depth > 0 && a.is_nan() && b.is_nan() => {
                Err(unsupported("comparing NaN in a collection", WRITE_IT_OUT))
            }
            // Two paths that end alike may lead to one thing, which only importing them could tell.
            (Data::Imported(a), Data::Imported(b))
                if a.path == b.path || a.path.rsplit('.').next() != b.path.rsplit('.').next() =>
            {
                self.budget.scan(&a.path).map(|()| a.path == b.path)
            }
            (Data::Function(a), Data::Function(b)) => Ok(a == b),
            (Data::Closure(a), Data::Closure(b)) => Ok(a == b),
            (Data::None, Data::None) => Ok(true),
            (Data::Text(a), Data::Text(b)) => self.budget.scan(a).map(|()| a == b),
            (&Data::List(a), &Data::List(b)) | (&Data::Tuple(a), &Data::Tuple(b)) => {
                Ok(self.lists[a].len() == self.lists[b].len()
                    && self.first_difference(a, b, inner)?.is_none())
            }
            (&Data::Dict(a), &Data::Dict(b)) | (&Data::Set(a), &Data::Set(b)) => {
                Ok(self.dicts[a].entries.len() == self.dicts[b].entries.len()
                    && self.is_within(a, b, inner)?)
            }
            (Data::Range(_), Data::Range(_))
            | (Data::View(..) | Data::Iterator(_), _)
            | (_, Data::View(..) | Data::Iterator(_)) => Err(unsupported(
                format_args!("comparing {} with {}", a.noun(), b.noun()),
                "make a `list` of each",
            )),
            _ => Ok(a
                .known()?
                .number()
                .zip(b.known()?.number())
                .is_some_and(|(a, b)| a.compare(b) == Some(Ordering::Equal))),
        }
    }

    fn first_difference(&mut self, a: usize, b: usize, depth: usize) -> Outcome<Option<[Data; 2]>> {
        for index in 0..self.lists[a].len().min(self.lists[b].len()) {
            let pair = [a, b].map(|list| self.lists[list][index].data.clone());
            if !self.equal(&pair[0], &pair[1], depth)? {
                return Ok(Some(pair));
            }
        }
        Ok(None)
    }

    /// Whether each entry of one dict or set is in another.
    fn is_within(&mut self, a: usize, b: usize, depth: usize) -> Outcome<bool> {
        for entry in self.entries(a)? {
            let other = self.lookup(b, &entry.key.data)?;
            if !other.map_or(Ok(false), |other| {
                self.equal(&entry.value.data, &other.data, depth)
            })? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// `None` if neither comes first and they are not equal, as with NaN.
    fn order(&mut self, a: &Data, b: &Data, depth: usize) -> Outcome<Option<Ordering>> {
        let inner = self.budget.deeper(depth)?;
        match (a, b) {
            (Data::Text(a), Data::Text(b)) => self.budget.scan(a).map(|()| Some(a.cmp(b))),
            (&Data::List(a), &Data::List(b)) | (&Data::Tuple(a), &Data::Tuple(b)) => {
                match self.first_difference(a, b, inner)? {
                    Some([a, b]) => self.order(&a, &b, inner),
                    None => Ok(Some(self.lists[a].len().cmp(&self.lists[b].len()))),
                }
            }
            (&Data::Set(a), &Data::Set(b)) => {
                let size = |set: usize| self.dicts[set].entries.len();
                let order = size(a).cmp(&size(b));
                let (smaller, larger) = if order.is_gt() { (b, a) } else { (a, b) };
                Ok(self.is_within(smaller, larger, inner)?.then_some(order))
            }
            _ => match a.known()?.number().zip(b.known()?.number()) {
                Some((a, b)) => Ok(a.compare(b)),
                None => Err(raise(format!(
                    "{} and {} have no order",
                    a.noun(),
                    b.noun()
                ))),
            },
        }
    }

    fn contains(&mut self, collection: &Data, wanted: &Data) -> Outcome<bool> {
        match *collection {
            Data::Text(ref text) => self
                .budget
                .scan(text)
                .and(wanted.as_text().map(|wanted| text.contains(wanted))),
            Data::Dict(id) | Data::Set(id) | Data::View(id, Part::Keys) => {
                Ok(self.lookup(id, wanted)?.is_some())
            }
            _ => {
                let cursor = self.cursor(collection, false)?;
                while let Some(item) = self.next(cursor)? {
                    if self.matches(&item.data, wanted)? {
                        return Ok(true);
                    }
                }
                Ok(false)
            }
        }
    }

    /// A stable merge sort by key. The standard sort cannot be used, since a comparison can fail.
    pub fn sort(&mut self, mut pairs: Vec<(Data, Object)>) -> Outcome<Vec<(Data, Object)>> {
        if pairs.len() < 2 {
            return Ok(pairs);
        }
        let second = pairs.split_off(pairs.len() / 2);
        let [mut first, mut second] =
            [self.sort(pairs)?, self.sort(second)?].map(|it| it.into_iter().peekable());
        let mut merged = Vec::with_capacity(first.len() + second.len());
        while let (Some(a), Some(b)) = (first.peek(), second.peek()) {
            let order = self
                .order(&a.0, &b.0, 0)?
                .ok_or_else(|| unsupported("sorting what has no full order", WRITE_IT_OUT))?;
            merged.extend(if order.is_gt() {
                second.next()
            } else {
                first.next()
            });
        }
        merged.extend(first.chain(second));
        Ok(merged)
    }
}

/// Pairs each item with itself as its sort key.
pub(crate) fn self_keyed(items: Vec<Object>) -> Vec<(Data, Object)> {
    items.into_iter().map(|it| (it.data.clone(), it)).collect()
}

fn is_same(a: &Data, b: &Data) -> Outcome<bool> {
    match (a, b) {
        (Data::Imported(a), Data::Imported(b)) if a.path == b.path => Ok(true),
        (Data::None, Data::None) => Ok(true),
        (Data::Bool(a), Data::Bool(b)) => Ok(a == b),
        (Data::List(a), Data::List(b))
        | (Data::Dict(a), Data::Dict(b))
        | (Data::Set(a), Data::Set(b)) => Ok(a == b),
        _ if a.known()?.noun() != b.known()?.noun() => Ok(false),
        _ => Err(unsupported(
            format_args!("`is` with {}", a.noun()),
            "use `==`",
        )),
    }
}
