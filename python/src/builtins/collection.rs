//! The methods of lists, dicts and sets.

use super::arguments::Call;
use super::{function, no_method};
use crate::budget::{Outcome, raise};
use crate::heap::{Data, Entry, Heap, Object, Part, Slice, Subscript};
use crate::inherit::DELETE;

pub(super) fn of_list(heap: &mut Heap, list: usize, name: &str, call: Call<'_>) -> Outcome<Object> {
    let (itself, length) = (Data::List(list), heap.lists[list].len());
    match name {
        "append" => call
            .exactly()
            .and_then(|[item]| heap.extend(list, vec![item]))?,
        "extend" => {
            let [items] = call.exactly()?;
            heap.in_place(&itself, "+", &items.data)?;
        }
        "insert" => {
            let [index, item] = call.exactly()?;
            let at = Slice([Some(index.data.as_int()?), None, None])
                .positions(length)?
                .start as usize;
            heap.splice(list, at..at, vec![item])?;
        }
        "pop" => {
            let index = call.fit([""]).map(|([], [index])| {
                Subscript::Index(index.unwrap_or(heap.object(Data::Int(-1))))
            })?;
            let item = heap.get(&itself, &index)?;
            return heap.put(&itself, &index, None).map(|()| item);
        }
        "remove" | "index" | "count" => {
            let ([wanted], mut count) = (call.exactly()?, 0);
            for at in 0..length {
                let item = heap.lists[list][at].data.clone();
                match name {
                    _ if !heap.matches(&item, &wanted.data)? => {}
                    "remove" => {
                        heap.splice(list, at..at + 1, Vec::new())?;
                        return Ok(heap.object(Data::None));
                    }
                    "index" => return Ok(heap.object(Data::Int(at as i128))),
                    _ => count += 1,
                }
            }
            return if name == "count" {
                Ok(heap.object(Data::Int(count)))
            } else {
                Err(raise("the sequence has no such item"))
            };
        }
        "sort" => heap.lists[list] = function::sorted(heap, &itself, call)?,
        "reverse" => call
            .exactly()
            .and_then(|[]| heap.budget.step(length))
            .map(|()| heap.lists[list].reverse())?,
        "clear" => call.exactly().map(|[]| heap.lists[list].clear())?,
        "copy" => {
            let [] = call.exactly()?;
            return heap.copy(&itself).map(|copy| heap.object(copy));
        }
        _ => return Err(no_method("a list", name)),
    }
    Ok(heap.object(Data::None))
}

pub(super) fn of_dict(heap: &mut Heap, dict: usize, name: &str, call: Call<'_>) -> Outcome<Object> {
    let none = heap.object(Data::None);
    let data = match name {
        "keys" | "values" | "items" => {
            let [] = call.exactly()?;
            let view = match name {
                "keys" => Data::View(dict, Part::Keys),
                "values" => Data::View(dict, Part::Values),
                _ => Data::View(dict, Part::Items),
            };
            // mmengine's `ConfigDict` returns its values and items as lists.
            if heap.dicts[dict].is_config && name != "keys" {
                let items = heap.items(&view)?;
                Data::List(heap.store(items)?)
            } else {
                view
            }
        }
        "get" | "pop" | "setdefault" => {
            let ([key], [default]) = call.fit([""])?;
            let found = if name == "pop" {
                heap.remove(dict, &key.data)?
            } else {
                heap.lookup(dict, &key.data)?
            };
            return match (found, default) {
                (Some(found), _) => Ok(found),
                (None, None) if name == "pop" && !heap.dicts[dict].is_config => {
                    Err(heap.no_key(dict, &key.data))
                }
                (None, default) => {
                    let default = default.unwrap_or(none);
                    if name == "setdefault" {
                        heap.insert(dict, key, default.clone())?;
                    }
                    Ok(default)
                }
            };
        }
        "update" => {
            let entries = function::dict(heap, call).and_then(|other| heap.entries(other))?;
            heap.update(dict, entries, 0).map(|()| Data::None)?
        }
        "copy" => call.exactly().and_then(|[]| heap.copy(&Data::Dict(dict)))?,
        "merge" if heap.dicts[dict].is_config => {
            let [other] = call.exactly()?;
            let Data::Dict(other) = heap.deep_copy(other)?.data else {
                return Err(raise("`merge` takes a dict"));
            };
            let merged = heap.deep_copy(heap.object(Data::Dict(dict)))?;
            let merged = merged_into(heap, other, Some(merged.data), 0)?;
            heap.dicts[dict].entries.clear();
            heap.entries(merged)
                .and_then(|entries| heap.update(dict, entries, 0))
                .map(|()| Data::None)?
        }
        "deepcopy" if heap.dicts[dict].is_config => {
            let [] = call.exactly()?;
            return heap.deep_copy(heap.object(Data::Dict(dict)));
        }
        "clear" => {
            let ([], dict) = (call.exactly()?, &mut heap.dicts[dict]);
            (dict.entries, dict.version) = (Default::default(), dict.version.wrapping_add(1));
            Data::None
        }
        _ => return Err(no_method("a dict", name)),
    };
    Ok(heap.object(data))
}

/// What mmengine's `merge` makes of the dict `new` over `old`. Both are copies, which it may change.
fn merged_into(heap: &mut Heap, new: usize, old: Option<Data>, depth: usize) -> Outcome<usize> {
    let flag = heap.remove(new, &DELETE.into())?;
    let replaces = flag.map_or(Ok(false), |it| heap.truth(&it.data))?;
    let Some(Data::Dict(old)) = old else {
        return Ok(new);
    };
    let (depth, merged) = (
        heap.budget.deeper(depth)?,
        if replaces { heap.new_dict(0)? } else { old },
    );
    heap.remove(merged, &DELETE.into())?;
    for Entry { key, mut value } in heap.entries(new)? {
        if let Data::Dict(inner) = value.data {
            let old = heap.lookup(merged, &key.data)?.map(|it| it.data);
            value.data = Data::Dict(merged_into(heap, inner, old, depth)?);
        }
        heap.insert(merged, key, value)?;
    }
    Ok(merged)
}

pub(super) fn of_set(heap: &mut Heap, set: usize, name: &str, call: Call<'_>) -> Outcome<Data> {
    let itself = Data::Set(set);
    let operator = match name {
        "add" => {
            let [item] = call.exactly()?;
            return heap.add(set, item).map(|()| Data::None);
        }
        "remove" | "discard" => {
            let [item] = call.exactly()?;
            return match heap.remove(set, &item.data)? {
                None if name == "remove" => Err(raise("the set has no such item")),
                _ => Ok(Data::None),
            };
        }
        "copy" => return call.exactly().and_then(|[]| heap.copy(&itself)),
        "union" | "update" => "|",
        "intersection" => "&",
        "difference" => "-",
        _ => return Err(no_method("a set", name)),
    };
    let [other] = call.exactly()?;
    let members = heap.members(&other.data)?;
    let other = heap.set(members)?;
    match name {
        "update" => heap.in_place(&itself, operator, &other).map(|_| Data::None),
        _ => heap.binary(&itself, operator, &other),
    }
}
