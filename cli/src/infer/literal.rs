//! Values as Rust expressions.

use hyperconf::Value;

use super::shape::{Definition, Shape, Types, as_float};

pub const WIDTH: usize = 100;
pub const INDENT: &str = "    ";

pub enum Literal {
    Word(String),
    /// What opens it, its items, and what closes it.
    Group(String, Vec<Literal>, &'static str),
}

impl Literal {
    fn group(
        open: impl Into<String>,
        items: impl Iterator<Item = Option<Self>>,
        close: &'static str,
    ) -> Option<Self> {
        Some(Self::Group(
            open.into(),
            items.collect::<Option<_>>()?,
            close,
        ))
    }

    pub fn after(self, prefix: &str) -> Self {
        match self {
            Self::Word(word) => Self::Word(format!("{prefix}{word}")),
            Self::Group(open, items, close) => Self::Group(format!("{prefix}{open}"), items, close),
        }
    }

    pub fn one_line(&self) -> String {
        match self {
            Self::Word(word) => word.clone(),
            Self::Group(open, items, close) => {
                format!(
                    "{open}{}{close}",
                    Vec::from_iter(items.iter().map(Self::one_line)).join(", ")
                )
            }
        }
    }

    /// On as many lines as it needs, for a place that is `depth` levels in.
    pub fn lines(&self, depth: usize) -> String {
        let (line, outer, inner) = (
            self.one_line(),
            INDENT.repeat(depth),
            INDENT.repeat(depth + 1),
        );
        let Self::Group(open, items, close) = self else {
            return line;
        };
        if outer.len() + line.len() < WIDTH {
            return line;
        }
        let is_packed = items
            .iter()
            .all(|it| matches!(it, Self::Word(word) if word.len() <= 12));
        let mut rows: Vec<String> = Vec::new();
        for item in items.iter().map(|it| it.lines(depth + 1) + ",") {
            match rows
                .last_mut()
                .filter(|row| is_packed && row.len() + item.len() < WIDTH)
            {
                Some(row) => *row += &format!(" {item}"),
                None => rows.push(format!("{inner}{item}")),
            }
        }
        format!(
            "{}\n{}\n{outer}{}",
            open.trim_end(),
            rows.join("\n"),
            close.trim_start()
        )
    }
}

impl Types<'_> {
    /// What follows `default =`, where the derive converts text and lists itself.
    pub fn default(&self, shape: &Shape, value: &Value) -> Option<Literal> {
        match shape {
            Shape::Text => Some(Literal::Word(format!("{:?}", value.as_str()?))),
            Shape::List(item)
                if matches!(
                    **item,
                    Shape::Bool | Shape::Unsigned | Shape::Signed | Shape::Float | Shape::Text
                ) =>
            {
                Literal::group(
                    "[",
                    value.as_list()?.iter().map(|it| self.default(item, it)),
                    "]",
                )
            }
            Shape::Optional(_) if value.is_null() => None,
            Shape::Optional(inner) if matches!(**inner, Shape::Named(_)) => {
                Some(Literal::Word("Some(Default::default())".into()))
            }
            Shape::Named(_) => None,
            _ => self.literal(shape, value),
        }
    }

    /// Nothing, if a part of `value` has a tag or is yet to come.
    fn literal(&self, shape: &Shape, value: &Value) -> Option<Literal> {
        if value.tag().is_some() || self.is_pending(value) {
            return None;
        }
        Some(Literal::Word(match shape {
            Shape::Bool => value.as_bool()?.to_string(),
            Shape::Unsigned => value.as_u64()?.to_string(),
            Shape::Signed => value.as_i64()?.to_string(),
            Shape::Float => float(value.as_f64()?),
            Shape::Text => format!("{:?}.into()", value.as_str()?),
            Shape::Optional(_) if value.is_null() => "None".into(),
            Shape::Optional(inner) => {
                return Literal::group("Some(", [self.literal(inner, value)].into_iter(), ")");
            }
            Shape::List(item) => {
                return Literal::group(
                    "vec![",
                    value.as_list()?.iter().map(|it| self.literal(item, it)),
                    "]",
                );
            }
            Shape::Map(shapes) => return self.map("IndexMap::from([", shapes, value),
            Shape::Named(index) => return self.constructor(&self.definitions[*index], value),
            Shape::Any => return self.untyped(value),
        }))
    }

    fn map(&self, open: &str, [keys, values]: &[Shape; 2], map: &Value) -> Option<Literal> {
        let entry = |(key, value): (&str, _)| {
            let key = match keys {
                Shape::Signed => key.to_owned(),
                Shape::Text => format!("{key:?}.into()"),
                _ => format!("{key:?}"),
            };
            Literal::group(
                "(",
                [Some(Literal::Word(key)), self.literal(values, value)].into_iter(),
                ")",
            )
        };
        Literal::group(
            open,
            map.entries()?
                .filter(|(key, _)| *key != "_delete_")
                .map(entry),
            "])",
        )
    }

    fn constructor(&self, definition: &Definition<'_>, value: &Value) -> Option<Literal> {
        let is_chosen = |key| {
            definition
                .tag
                .is_none_or(|tag| value[tag].as_str() == Some(key))
        };
        let variant = definition.variants.iter().find(|it| is_chosen(it.key))?;
        let path = match definition.tag {
            Some(_) => format!("{}::{}", definition.name, variant.name),
            None => definition.name.clone(),
        };
        if variant.fields.is_empty() {
            return Some(Literal::Word(path));
        }
        let fields = variant.fields.iter().map(|field| {
            Some(
                self.literal(&field.shape, &value[field.key])?
                    .after(&format!("{}: ", field.name)),
            )
        });
        Literal::group(format!("{path} {{ "), fields, " }")
    }

    fn untyped(&self, value: &Value) -> Option<Literal> {
        if let Some(items) = value.as_list().filter(|items| !items.is_empty()) {
            return Literal::group(
                "Value::from(vec![",
                items.iter().map(|it| self.literal(&Shape::Any, it)),
                "])",
            );
        }
        let inside = match value.entries().map(|entries| entries.len()) {
            Some(0) => return Some(Literal::Word("Value::default()".into())),
            Some(_) => return self.map("Value::from_iter([", &[Shape::Any, Shape::Any], value),
            None if value.is_null() => "None::<Value>".to_owned(),
            None if value.as_list().is_some() => "Vec::<Value>::new()".to_owned(),
            None => untyped_scalar(value)?,
        };
        Some(Literal::Word(format!("Value::from({inside})")))
    }
}

fn untyped_scalar(value: &Value) -> Option<String> {
    let text = || value.as_str().map(|text| format!("{text:?}"));
    let small = || {
        value
            .as_i64()
            .and_then(|it| i32::try_from(it).ok())
            .map(|it| it.to_string())
    };
    let real = || as_float(value).map(float);
    let large = || value.extract::<i128>().ok().map(|it| format!("{it}_i128"));
    value
        .as_bool()
        .map(|it| it.to_string())
        .or_else(text)
        .or_else(small)
        .or_else(real)
        .or_else(large)
}

fn float(number: f64) -> String {
    match number {
        f64::INFINITY => "f64::INFINITY".into(),
        f64::NEG_INFINITY => "f64::NEG_INFINITY".into(),
        _ if number.is_nan() => "f64::NAN".into(),
        _ => format!("{number:?}"),
    }
}
