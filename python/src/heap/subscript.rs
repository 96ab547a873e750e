//! Reading, setting and deleting items, slices, and the attributes of a base's dicts.

use hyperconf_core::{Problem, ProblemExt, suggest};

use super::{Data, Heap, Object, Range};
use crate::budget::{Outcome, raise, too_large, unsupported};

/// The attributes of mmengine's `ConfigDict`, which hide keys of these names.
const RESERVED: [&str; 20] = [
    "build_lazy",
    "clear",
    "copy",
    "deepcopy",
    "freeze",
    "fromkeys",
    "get",
    "items",
    "keys",
    "lazy",
    "merge",
    "pop",
    "popitem",
    "scope",
    "setdefault",
    "to_dict",
    "unfreeze",
    "update",
    "values",
    "__class__",
];

pub(crate) enum Subscript {
    Index(Object),
    Slice(Slice),
    Attribute(Object),
}

/// The start, the stop and the step.
#[derive(Clone, Copy)]
pub(crate) struct Slice(pub [Option<i128>; 3]);

impl Slice {
    /// The positions that it picks among `length`.
    pub fn positions(self, length: usize) -> Outcome<Range> {
        let ([start, stop, step], length) = (self.0, length as i128);
        let step = step.unwrap_or(1).clamp(i64::MIN.into(), i64::MAX.into());
        let (first, end) = match step {
            0 => return Err(raise("the step of a slice cannot be zero")),
            1.. => (0, length),
            _ => (length - 1, -1),
        };
        let (least, most) = (first.min(end), first.max(end));
        let bound = |index: i128| if index < 0 { index + length } else { index }.clamp(least, most);
        Ok(Range {
            start: start.map_or(first, bound) as i64,
            stop: stop.map_or(end, bound) as i64,
            step: step as i64,
        })
    }
}

fn each(positions: Range) -> impl DoubleEndedIterator<Item = usize> {
    (0..positions.len()).map(move |index| positions.at(index) as usize)
}

impl Heap {
    /// The position that `index` means among `length`.
    pub fn position(&self, index: &Data, length: i128) -> Outcome<i128> {
        let index = index.as_int()?;
        let position = if index < 0 { index + length } else { index };
        if !(0..length).contains(&position) {
            let message = format!("the index {index} is out of range for a length of {length}");
            return Err(raise(message));
        }
        Ok(position)
    }

    pub fn no_key(&self, dict: usize, key: &Data) -> Problem {
        let keys = self.dicts[dict]
            .entries
            .values()
            .filter_map(|entry| entry.key.data.as_text().ok());
        match key {
            Data::Text(key) => raise(format!("there is no key `{key}`"))
                .maybe_help(suggest::did_you_mean(key, &Vec::from_iter(keys.take(1000)))),
            Data::Int(key) => raise(format!("there is no key {key}")),
            _ => raise("there is no such key"),
        }
    }

    /// The dict and the key that a subscript means, if `owner` is a dict.
    fn entry<'a>(
        &self,
        owner: &Data,
        subscript: &'a Subscript,
    ) -> Outcome<Option<(usize, &'a Object)>> {
        match (owner.known()?, subscript) {
            (&Data::Dict(dict), Subscript::Index(key)) => Ok(Some((dict, key))),
            (_, Subscript::Attribute(key)) => {
                let name = key.data.as_text()?;
                let instead = format!("write `['{name}']`");
                match *owner {
                    Data::Dict(_) if RESERVED.contains(&name) => Err(unsupported(
                        format_args!("`.{name}` without a call"),
                        &instead,
                    )),
                    Data::Dict(dict) if self.dicts[dict].is_config => Ok(Some((dict, key))),
                    Data::Dict(_) => Err(raise(
                        "only the dicts of `_base_` have their keys as attributes",
                    )
                    .with_help(instead)),
                    _ => Err(raise(format!(
                        "{} has no attribute `{name}` here",
                        owner.noun()
                    ))),
                }
            }
            _ => Ok(None),
        }
    }

    pub fn get(&mut self, owner: &Data, subscript: &Subscript) -> Outcome<Object> {
        if let Some((dict, key)) = self.entry(owner, subscript)? {
            return self
                .lookup(dict, &key.data)?
                .ok_or_else(|| self.no_key(dict, &key.data));
        }
        let length = match owner {
            Data::List(_) | Data::Tuple(_) | Data::Text(_) | Data::Range(_) => self.len(owner)?,
            _ => return Err(owner.is_not("a sequence or a dict")),
        };
        let positions = match subscript {
            Subscript::Slice(slice) => {
                slice.positions(i64::try_from(length).map_err(|_| too_large())? as usize)?
            }
            Subscript::Index(index) | Subscript::Attribute(index) => {
                let position = self.position(&index.data, length)?;
                let data = match *owner {
                    Data::List(id) | Data::Tuple(id) => {
                        return Ok(self.lists[id][position as usize].clone());
                    }
                    Data::Range(range) => Data::Int(range.at(position)),
                    _ => self.text(&String::from_iter(
                        owner.as_text()?.chars().nth(position as usize),
                    ))?,
                };
                return Ok(self.object(data));
            }
        };
        let data = match *owner {
            Data::List(id) | Data::Tuple(id) => self.sequence_like(
                owner,
                each(positions)
                    .map(|at| self.lists[id][at].clone())
                    .collect(),
            )?,
            Data::Range(range) => {
                let parts = [
                    range.at(positions.start.into()),
                    range.at(positions.stop.into()),
                    i128::from(range.step) * i128::from(positions.step),
                ];
                let [Ok(start), Ok(stop), Ok(step)] = parts.map(i64::try_from) else {
                    return Err(too_large());
                };
                Data::Range(Range { start, stop, step })
            }
            _ => {
                self.budget.reserve::<char>(length as usize)?;
                let letters: Vec<_> = owner.as_text()?.chars().collect();
                self.text(&String::from_iter(each(positions).map(|at| letters[at])))?
            }
        };
        Ok(self.object(data))
    }

    /// Sets what the subscript names, or with no `value` deletes it.
    pub fn put(
        &mut self,
        owner: &Data,
        subscript: &Subscript,
        value: Option<Object>,
    ) -> Outcome<()> {
        if let Some((dict, key)) = self.entry(owner, subscript)? {
            return match value {
                Some(value) => self.insert(dict, key.clone(), value).map(drop),
                None => self
                    .remove(dict, &key.data)?
                    .map(drop)
                    .ok_or_else(|| self.no_key(dict, &key.data)),
            };
        }
        let Data::List(list) = *owner else {
            return Err(raise(format!(
                "the items of {} cannot be changed",
                owner.noun()
            )));
        };
        match (subscript, value) {
            (Subscript::Slice(slice), value) => {
                let items = value.map(|value| self.items(&value.data)).transpose()?;
                self.put_slice(list, slice.positions(self.lists[list].len())?, items)
            }
            (Subscript::Index(index) | Subscript::Attribute(index), value) => {
                let at = self.position(&index.data, self.lists[list].len() as i128)? as usize;
                match value {
                    Some(value) => self.lists[list][at] = value,
                    None => self.splice(list, at..at + 1, Vec::new())?,
                }
                Ok(())
            }
        }
    }

    fn put_slice(
        &mut self,
        list: usize,
        positions: Range,
        items: Option<Vec<Object>>,
    ) -> Outcome<()> {
        match items {
            _ if positions.step == 1 => self.splice(
                list,
                positions.start as usize..positions.stop.max(positions.start) as usize,
                items.unwrap_or_default(),
            ),
            Some(items) if items.len() as i128 == positions.len() => {
                each(positions)
                    .zip(items)
                    .for_each(|(at, item)| self.lists[list][at] = item);
                Ok(())
            }
            Some(items) => Err(raise(format!(
                "{} items cannot replace a slice of {}",
                items.len(),
                positions.len()
            ))),
            None => {
                let mut is_kept = vec![true; self.lists[list].len()];
                each(positions).for_each(|at| is_kept[at] = false);
                let mut is_kept = is_kept.into_iter();
                self.budget.step(is_kept.len())?;
                self.lists[list].retain(|_| is_kept.next() == Some(true));
                Ok(())
            }
        }
    }
}
