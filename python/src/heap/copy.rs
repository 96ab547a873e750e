//! The ways in which values are copied.

use std::collections::HashMap;

use super::{Data, Heap, Object};
use crate::budget::{Outcome, WRITE_IT_OUT, unsupported};

impl Heap {
    /// A new list or dict, with `each` of the values of the old.
    pub fn rebuilt(
        &mut self,
        data: &Data,
        mut each: impl FnMut(&mut Self, Object) -> Outcome<Object>,
    ) -> Outcome<Data> {
        match *data {
            Data::List(id) | Data::Tuple(id) => {
                self.budget.step(self.lists[id].len())?;
                let items = self.lists[id]
                    .clone()
                    .into_iter()
                    .map(|item| each(self, item))
                    .collect::<Outcome<_>>()?;
                self.store(items).map(if matches!(data, Data::List(_)) {
                    Data::List
                } else {
                    Data::Tuple
                })
            }
            Data::Dict(id) | Data::Set(id) => {
                let mut dict = self.dicts[id].clone();
                self.budget.step(dict.entries.capacity())?;
                for entry in dict.entries.values_mut() {
                    entry.value = each(self, entry.value.clone())?;
                }
                self.store_dict(dict).map(if matches!(data, Data::Dict(_)) {
                    Data::Dict
                } else {
                    Data::Set
                })
            }
            Data::Iterator(_) | Data::View(..) => Err(unsupported(
                format_args!("copying {}", data.noun()),
                "make a `list` of it first",
            )),
            _ => Ok(data.clone()),
        }
    }

    pub fn is_config(&self, data: &Data) -> bool {
        matches!(*data, Data::Dict(id) if self.dicts[id].is_config)
    }

    pub fn mark_as_config(&mut self, data: &Data) {
        if let Data::Dict(id) = *data {
            self.dicts[id].is_config = true;
        }
    }

    /// What a base's dict stores for a value: lists and plain dicts are copied, and the latter become like it.
    pub fn adopted(&mut self, object: Object) -> Outcome<Object> {
        self.adopted_at(object, 0)
    }

    fn adopted_at(&mut self, mut object: Object, depth: usize) -> Outcome<Object> {
        if matches!(object.data, Data::List(_) | Data::Tuple(_) | Data::Dict(_))
            && !self.is_config(&object.data)
        {
            let depth = self.budget.deeper(depth)?;
            object.data =
                self.rebuilt(&object.data, |heap, inner| heap.adopted_at(inner, depth))?;
            self.mark_as_config(&object.data);
        }
        Ok(object)
    }

    pub fn copy(&mut self, data: &Data) -> Outcome<Data> {
        let is_config = self.is_config(data);
        self.rebuilt(data, |heap, inner| {
            if is_config {
                heap.adopted(inner)
            } else {
                Ok(inner)
            }
        })
    }

    /// As `copy.deepcopy`, where what was shared is shared in the copy too.
    pub fn deep_copy(&mut self, object: Object) -> Outcome<Object> {
        self.deep_copy_at(object, &mut HashMap::new(), 0)
    }

    fn deep_copy_at(
        &mut self,
        mut object: Object,
        copies: &mut HashMap<(bool, usize), Data>,
        depth: usize,
    ) -> Outcome<Object> {
        let identity = match object.data {
            Data::List(id) | Data::Tuple(id) => (true, id),
            Data::Dict(id) | Data::Set(id) => (false, id),
            Data::Iterator(_) | Data::View(..) => {
                return Err(unsupported("copying an iterator or a view", WRITE_IT_OUT));
            }
            _ => return Ok(object),
        };
        if !copies.contains_key(&identity) {
            let (depth, is_config) = (self.budget.deeper(depth)?, self.is_config(&object.data));
            let copy = self.rebuilt(&object.data, |heap, inner| {
                let inner = heap.deep_copy_at(inner, copies, depth)?;
                if is_config {
                    heap.adopted(inner)
                } else {
                    Ok(inner)
                }
            })?;
            copies.insert(identity, copy);
        }
        object.data = copies[&identity].clone();
        Ok(object)
    }
}
