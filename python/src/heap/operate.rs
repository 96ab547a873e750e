//! Operators, except for formatting text with `%`.

use super::{Data, Heap, Number, Object};
use crate::budget::{Outcome, raise, too_large};

impl Heap {
    pub fn unary(&mut self, operator: &str, data: &Data) -> Outcome<Data> {
        if operator == "not" {
            return Ok(Data::Bool(!self.truth(data)?));
        }
        Ok(match (operator, data.as_number()?) {
            ("~", _) => Data::Int(!data.as_int()?),
            ("-", Number::Int(number)) => Data::Int(number.checked_neg().ok_or_else(too_large)?),
            ("-", Number::Float(number)) => Data::Float(-number),
            (_, Number::Int(number)) => Data::Int(number),
            (_, Number::Float(number)) => Data::Float(number),
        })
    }

    pub fn binary(&mut self, a: &Data, operator: &str, b: &Data) -> Outcome<Data> {
        if let (Some(x), Some(y)) = (a.number(), b.number()) {
            return x.operate(operator, y).map(|result| match (a, b, result) {
                (Data::Bool(_), Data::Bool(_), Data::Int(bit))
                    if matches!(operator, "&" | "|" | "^") =>
                {
                    Data::Bool(bit != 0)
                }
                (_, _, result) => result,
            });
        }
        match (a.known()?, operator, b.known()?) {
            (Data::Text(a), "+", Data::Text(b)) => self.text(&[&**a, b].concat()),
            (Data::List(_), "+", Data::List(_)) | (Data::Tuple(_), "+", Data::Tuple(_)) => {
                let items = [self.items(a)?, self.items(b)?].concat();
                self.sequence_like(a, items)
            }
            (Data::Text(_) | Data::List(_) | Data::Tuple(_), "*", _) => self.repeat(a, b.as_int()?),
            (_, "*", Data::Text(_) | Data::List(_) | Data::Tuple(_)) => self.repeat(b, a.as_int()?),
            (Data::Dict(_), "|", Data::Dict(_)) if !self.is_config(a) && !self.is_config(b) => {
                let (dict, entries) =
                    (self.new_dict(0)?, [self.pairs(a)?, self.pairs(b)?].concat());
                self.update(dict, entries, 0).map(|()| Data::Dict(dict))
            }
            (&Data::Set(a), "|" | "&" | "-" | "^", &Data::Set(b)) => self.combine(a, operator, b),
            _ => Err(raise(format!(
                "`{operator}` cannot be applied to {} and {}",
                a.noun(),
                b.noun()
            ))),
        }
    }

    /// As [`binary`](Self::binary), but a list, a dict or a set changes for all that share it.
    pub fn in_place(&mut self, a: &Data, operator: &str, b: &Data) -> Outcome<Data> {
        match (a, operator) {
            (&Data::List(list), "+") => self.items(b).and_then(|items| self.extend(list, items))?,
            (&Data::Dict(dict), "|") if !self.is_config(a) => self
                .pairs(b)
                .and_then(|entries| self.update(dict, entries, 0))?,
            _ => match (a, self.binary(a, operator, b)?) {
                (&Data::List(old), Data::List(new)) => self.lists.swap(old, new),
                (&Data::Set(old), Data::Set(new)) => {
                    self.dicts[new].version = self.dicts[old].version.wrapping_add(1);
                    self.dicts.swap(old, new);
                }
                (_, result) => return Ok(result),
            },
        }
        Ok(a.clone())
    }

    /// A list of `items` if `model` is one, and otherwise a tuple.
    pub fn sequence_like(&mut self, model: &Data, items: Vec<Object>) -> Outcome<Data> {
        self.store(items).map(if matches!(model, Data::List(_)) {
            Data::List
        } else {
            Data::Tuple
        })
    }

    fn repeat(&mut self, sequence: &Data, times: i128) -> Outcome<Data> {
        let times = i64::try_from(times)
            .map(|times| usize::try_from(times.max(0)).unwrap_or(usize::MAX))
            .map_err(|_| too_large())?;
        if let Data::Text(text) = sequence {
            self.budget
                .reserve::<u8>(text.len().saturating_mul(times))?;
            return self.text(&text.repeat(times));
        }
        let items = self.items(sequence)?;
        let length = items.len().saturating_mul(times);
        self.budget.reserve::<Object>(length)?;
        self.sequence_like(
            sequence,
            items.iter().cycle().take(length).cloned().collect(),
        )
    }

    pub fn combine(&mut self, a: usize, operator: &str, b: usize) -> Outcome<Data> {
        let mut members = Vec::new();
        for (these, others, is_first) in [(a, b, true), (b, a, false)] {
            for entry in self.entries(these)? {
                let is_kept = match (self.lookup(others, &entry.key.data)?.is_some(), is_first) {
                    (true, _) => is_first && matches!(operator, "|" | "&"),
                    (false, true) => operator != "&",
                    (false, false) => matches!(operator, "|" | "^"),
                };
                members.extend(is_kept.then_some(entry.key));
            }
        }
        self.set(members)
    }
}
