//! The ways in which values are copied.

use std::collections::HashMap;

use super::{Data, Heap, Object};
use crate::budget::{Outcome, WRITE_IT_OUT, unsupported};

impl Heap {
    /// A copy of a collection, with `each` applied to its values.
    pub fn rebuilt(
        &mut self,
        data: &Data,
        mut each: impl FnMut(&mut Self, Object) -> Outcome<Object>,
    ) -> Outcome<Data> {
        match *data {
            Data::List(id) | Data::Tuple(id) => {
                self.budget.step(self.lists[id].len())?;
                let mut items = self.lists[id].clone();
                for item in &mut items {
                    *item = each(self, item.clone())?;
                }
                self.sequence_like(data, items)
            }
            Data::Dict(id) | Data::Set(id) => {
                let mut dict = self.dicts[id].clone();
                self.budget.step(dict.entries.capacity())?;
                for entry in dict.entries.values_mut() {
                    entry.value = each(self, entry.value.clone())?;
                }
                let copy = self.store_dict(dict)?;
                Ok(match data {
                    Data::Dict(_) => Data::Dict(copy),
                    _ => Data::Set(copy),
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

    /// The value as a dict stores it. A `ConfigDict` copies lists, and turns plain dicts into `ConfigDict`s.
    pub fn stored(&mut self, object: Object, in_config: bool) -> Outcome<Object> {
        match in_config {
            true => self.convert_for_config(object, 0),
            false => Ok(object),
        }
    }

    fn convert_for_config(&mut self, mut object: Object, depth: usize) -> Outcome<Object> {
        if matches!(object.data, Data::List(_) | Data::Tuple(_) | Data::Dict(_))
            && !self.is_config(&object.data)
        {
            let depth = self.budget.deeper(depth)?;
            object.data = self.rebuilt(&object.data, |heap, inner| {
                heap.convert_for_config(inner, depth)
            })?;
            self.mark_as_config(&object.data);
        }
        Ok(object)
    }

    pub fn copy(&mut self, data: &Data) -> Outcome<Data> {
        let is_config = self.is_config(data);
        self.rebuilt(data, |heap, inner| heap.stored(inner, is_config))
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
                heap.stored(inner, is_config)
            })?;
            copies.insert(identity, copy);
        }
        object.data = copies[&identity].clone();
        Ok(object)
    }
}
