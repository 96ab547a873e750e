//! `'{} {name:.2f}'.format(...)`

use hyperconf_core::ProblemExt;

use super::spec::take;
use crate::budget::{Outcome, raise};
use crate::heap::{Data, Heap, Object, Subscript};

/// The arguments of `format`, and how its fields have been numbered so far.
struct Values<'a> {
    positional: &'a [Object],
    named: usize,
    next: usize,
    has_numbers: bool,
}

impl Heap {
    /// `named` is the dict of the arguments with names.
    pub fn template(
        &mut self,
        template: &str,
        positional: &[Object],
        named: usize,
    ) -> Outcome<Data> {
        let text = self.expand(
            template,
            &mut Values {
                positional,
                named,
                next: 0,
                has_numbers: false,
            },
            0,
        )?;
        self.text(&text)
    }

    fn expand(
        &mut self,
        mut template: &str,
        values: &mut Values<'_>,
        depth: usize,
    ) -> Outcome<String> {
        let malformed = || {
            raise("the text to format has a malformed field")
                .with_help("for a brace, write it twice")
        };
        let mut out = String::new();
        while let Some(at) = template.find(['{', '}']) {
            self.budget.step(1)?;
            let (brace, rest) = template[at..].split_at(1);
            self.append(&mut out, &template[..at])?;
            if let Some(rest) = rest.strip_prefix(brace) {
                out.push_str(brace);
                template = rest;
                continue;
            }
            let mut open = 1;
            let end = rest.find(|c| {
                open += i32::from(c == '{') - i32::from(c == '}');
                open == 0
            });
            let field = &rest[..end
                .filter(|_| brace == "{" && depth < 2)
                .ok_or_else(malformed)?];
            let (name, mut after) = field.split_at(field.find(['!', ':']).unwrap_or(field.len()));
            let conversion = take(&mut after, "!")
                .map(|_| take(&mut after, "sra").ok_or_else(malformed))
                .transpose()?;
            if take(&mut after, ":").is_none() && !after.is_empty() {
                return Err(malformed());
            }
            let value = self.named_by(name, values)?;
            let spec = self.expand(after, values, depth + 1)?;
            let text = self.field(&value, conversion, &spec)?;
            self.append(&mut out, &text)?;
            template = &rest[field.len() + 1..];
        }
        self.append(&mut out, template).map(|()| out)
    }

    /// The value of `0`, `name`, `name[key]` or nothing at all.
    fn named_by(&mut self, name: &str, values: &mut Values<'_>) -> Outcome<Data> {
        let number = |text: &str| {
            text.parse::<usize>()
                .ok()
                .filter(|_| !text.starts_with('+'))
        };
        let (first, mut rest) = name.split_at(name.find('[').unwrap_or(name.len()));
        values.has_numbers |= number(first).is_some();
        values.next += usize::from(first.is_empty());
        if values.has_numbers && values.next > 0 {
            return Err(raise(
                "either all fields of the text to format have numbers, or none",
            ));
        }
        let found = match if first.is_empty() {
            Some(values.next - 1)
        } else {
            number(first)
        } {
            Some(position) => values.positional.get(position).cloned(),
            None => self
                .text(first)
                .and_then(|key| self.lookup(values.named, &key))?,
        };
        let missing = || raise(format!("`format` has no argument for `{{{name}}}`"));
        let mut value = found.ok_or_else(missing)?.data;
        while !rest.is_empty() {
            let key;
            (key, rest) = rest
                .strip_prefix('[')
                .and_then(|it| it.split_once(']'))
                .filter(|(key, _)| !key.is_empty())
                .ok_or_else(missing)?;
            let key =
                number(key).map_or_else(|| self.text(key), |index| Ok(Data::Int(index as i128)))?;
            value = self.get(&value, &Subscript::Index(self.object(key)))?.data;
        }
        Ok(value)
    }
}
