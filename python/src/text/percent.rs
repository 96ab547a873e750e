//! `'%05.2f' % value`

use hyperconf_core::ProblemExt;

use super::spec::{Spec, take, take_count};
use crate::budget::{Outcome, raise};
use crate::heap::{Data, Heap, Number, to_integer};

impl Heap {
    pub fn percent(&mut self, mut template: &str, values: &Data) -> Outcome<Data> {
        let mut waiting: Vec<_> = match values {
            Data::Tuple(_) => self
                .items(values)?
                .into_iter()
                .map(|item| item.data)
                .rev()
                .collect(),
            _ => vec![values.known()?.clone()],
        };
        let mut out = String::new();
        while let Some((before, mut rest)) = template.split_once('%') {
            self.budget.step(1)?;
            self.append(&mut out, before)?;
            if take(&mut rest, "%").is_some() {
                out.push('%');
                template = rest;
                continue;
            }
            if let Some((key, after)) = rest.strip_prefix('(').and_then(|it| it.split_once(')')) {
                let (key, &Data::Dict(dict)) = (self.text(key)?, values) else {
                    return Err(values.is_not("a dict"));
                };
                waiting = vec![
                    self.lookup(dict, &key)?
                        .ok_or_else(|| self.no_key(dict, &key))?
                        .data,
                ];
                rest = after;
            }
            let (spec, kind) = parse(&mut rest).ok_or_else(|| {
                raise("the text has a `%` that cannot be filled in")
                    .with_help("for a percent sign, write `%%`")
            })?;
            self.afford(spec)?;
            let value = waiting
                .pop()
                .ok_or_else(|| raise("there are too few values for the text's `%`"))?;
            let text = self
                .fill_in(spec, kind, &value)?
                .ok_or_else(|| raise(format!("cannot format {} with `%{kind}`", value.noun())))?;
            self.append(&mut out, &text)?;
            template = rest;
        }
        // Python does not complain of an unused argument that could be a mapping.
        if !waiting.is_empty() && !matches!(values, Data::Dict(_) | Data::List(_)) {
            return Err(raise("there are too many values for the text's `%`"));
        }
        self.text(&(out + template))
    }

    fn fill_in(&mut self, spec: Spec, kind: char, value: &Data) -> Outcome<Option<String>> {
        let of_kind = |kind| Spec {
            kind: Some(kind),
            ..spec
        };
        Ok(match kind {
            's' | 'r' | 'a' => {
                let plain = Spec {
                    align: spec.align.or(Some('>')),
                    width: spec.width,
                    precision: spec.precision,
                    ..Spec::default()
                };
                plain.text(&self.converted(value, kind)?)
            }
            'd' | 'i' | 'u' => match value.as_number()? {
                Number::Int(number) => of_kind('d').integer(number),
                Number::Float(number) => of_kind('d').integer(to_integer(number)?),
            },
            'o' | 'x' | 'X' => of_kind(kind).integer(value.as_int()?),
            _ => of_kind(kind).float(value.as_number()?.float()),
        })
    }
}

fn parse(text: &mut &str) -> Option<(Spec, char)> {
    let flags = String::from_iter(std::iter::from_fn(|| take(text, "-+ #0")));
    let spec = Spec {
        align: flags.contains('-').then_some('<'),
        sign: ['+', ' '].into_iter().find(|&sign| flags.contains(sign)),
        is_alternate: flags.contains('#'),
        pads_with_zeros: flags.contains('0') && !flags.contains('-'),
        width: take_count(text).unwrap_or(0),
        precision: take(text, ".").map(|_| take_count(text).unwrap_or(0)),
        ..Spec::default()
    };
    Some((spec, take(text, "sradiuoxXeEfFgG")?))
}
