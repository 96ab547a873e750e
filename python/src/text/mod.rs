//! Values as text: `str`, `repr`, format specs, `%` and `.format`.

mod percent;
mod spec;
mod template;

use hyperconf_core::View;
use hyperconf_core::value::python;

use super::budget::{Outcome, unsupported};
use super::heap::{Data, Heap, Range};

impl Heap {
    /// Adds to text that is being built, within the budget.
    pub fn append(&mut self, out: &mut String, more: &str) -> Outcome<()> {
        self.budget
            .reserve::<u8>(more.len())
            .map(|()| out.push_str(more))
    }

    pub fn str(&mut self, data: &Data) -> Outcome<String> {
        let mut text = String::new();
        match data {
            Data::Text(itself) => self.append(&mut text, itself)?,
            _ => self.repr(&mut text, data, 0)?,
        }
        Ok(text)
    }

    /// `str`, `repr` or `ascii`, by its first letter.
    pub fn converted(&mut self, data: &Data, conversion: char) -> Outcome<String> {
        let mut text = String::new();
        match conversion {
            's' => return self.str(data),
            'r' => self.repr(&mut text, data, 0)?,
            _ => {
                for c in self.converted(data, 'r')?.chars() {
                    // Writing to a string cannot fail.
                    if c.is_ascii() {
                        text.push(c)
                    } else {
                        python::escape(&mut text, c).unwrap_or_default()
                    }
                }
            }
        }
        Ok(text)
    }

    /// What a field of an f-string or of `.format` gives.
    pub fn field(&mut self, data: &Data, conversion: Option<char>, spec: &str) -> Outcome<String> {
        match conversion {
            Some(conversion) => self
                .converted(data, conversion)
                .and_then(|text| self.format(&Data::Text(text.into()), spec)),
            None => self.format(data, spec),
        }
    }

    fn repr(&mut self, out: &mut String, data: &Data, depth: usize) -> Outcome<()> {
        let depth = self.budget.deeper(depth)?;
        let (brackets, entries): (_, Vec<_>) = match *data.known()? {
            Data::List(id) | Data::Tuple(id) => {
                let close = if self.lists[id].len() == 1 { ",)" } else { ")" };
                let brackets = if matches!(data, Data::List(_)) {
                    ["[", "]"]
                } else {
                    ["(", close]
                };
                (
                    brackets,
                    self.items(data)?
                        .into_iter()
                        .map(|item| (None, item))
                        .collect(),
                )
            }
            Data::Dict(id) => (
                ["{", "}"],
                self.entries(id)?
                    .into_iter()
                    .map(|it| (Some(it.key), it.value))
                    .collect(),
            ),
            Data::Set(id) if self.dicts[id].entries.is_empty() => (["set(", ")"], Vec::new()),
            Data::Set(_) => (
                ["{", "}"],
                self.items(data)?
                    .into_iter()
                    .map(|item| (None, item))
                    .collect(),
            ),
            _ => return self.append(out, &scalar(data)?),
        };
        self.append(out, brackets[0])?;
        for (position, (key, value)) in entries.iter().enumerate() {
            self.append(out, if position > 0 { ", " } else { "" })?;
            if let Some(key) = key {
                self.repr(out, &key.data, depth)?;
                self.append(out, ": ")?;
            }
            self.repr(out, &value.data, depth)?;
        }
        self.append(out, brackets[1])
    }
}

fn scalar(data: &Data) -> Outcome<String> {
    let view = match *data {
        Data::None => View::Null,
        Data::Bool(flag) => View::Bool(flag),
        Data::Float(number) => View::Float(number),
        Data::Text(ref text) => View::Text(text),
        Data::Int(number) => return Ok(number.to_string()),
        Data::Range(Range {
            start,
            stop,
            step: 1,
        }) => return Ok(format!("range({start}, {stop})")),
        Data::Range(Range { start, stop, step }) => {
            return Ok(format!("range({start}, {stop}, {step})"));
        }
        _ => {
            return Err(unsupported(
                format_args!("making text of {}", data.noun()),
                "write the text out",
            ));
        }
    };
    let mut text = String::new();
    python::repr(&mut text, view).unwrap_or_default();
    Ok(text)
}
