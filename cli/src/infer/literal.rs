//! Values as Rust expressions.

use hyperconf::Value;

use super::samples::is_pending;
use super::shape::{Definition, Shape, Types, as_float};
use super::tuple;
use super::variants::entries;

pub const WIDTH: usize = 100;
pub const INDENT: &str = "    ";

pub enum Literal {
    Word(String),
    /// What opens it, its items, and what closes it.
    Group(String, Vec<Literal>, &'static str),
}

impl Literal {
    /// A group, unless one of its items cannot be written.
    fn group(
        open: &str,
        items: impl IntoIterator<Item = Option<Self>>,
        close: &'static str,
    ) -> Option<Self> {
        let items = items.into_iter().collect::<Option<_>>()?;
        Some(Self::Group(open.to_owned(), items, close))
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
                let inside = Vec::from_iter(items.iter().map(Self::one_line)).join(", ");
                format!("{open}{inside}{close}")
            }
        }
    }

    /// The expression on as many lines as it needs, when indented by `depth` levels.
    pub fn lines(&self, depth: usize) -> String {
        let line = self.one_line();
        let (outer, inner) = (INDENT.repeat(depth), INDENT.repeat(depth + 1));
        let Self::Group(open, items, close) = self else {
            return line;
        };
        if outer.len() + line.len() < WIDTH {
            return line;
        }
        // rustfmt fills each line with short items.
        let is_short = |it: &Self| matches!(it, Self::Word(word) if word.len() <= 12);
        let is_packed = items.iter().all(is_short);
        let mut rows: Vec<String> = Vec::new();
        for item in items.iter().map(|it| it.lines(depth + 1) + ",") {
            match rows.last_mut() {
                Some(row) if is_packed && row.len() + item.len() < WIDTH => {
                    *row += &format!(" {item}")
                }
                _ => rows.push(format!("{inner}{item}")),
            }
        }
        let (open, close) = (open.trim_end(), close.trim_start());
        format!("{open}\n{}\n{outer}{close}", rows.join("\n"))
    }
}

impl Types {
    /// What follows `default =`. It can be shorter than a literal, as the derive converts text and lists.
    pub fn default(&self, shape: &Shape, value: &Value) -> Option<Literal> {
        match shape {
            Shape::Text => Some(Literal::Word(format!("{:?}", value.as_str()?))),
            Shape::List(item) if item.is_scalar() => {
                let items = tuple::items(value)?;
                Literal::group("[", items.iter().map(|it| self.default(item, it)), "]")
            }
            Shape::Optional(_) if value.is_null() => None,
            Shape::Optional(inner) if matches!(**inner, Shape::Named(_)) => self
                .has_default(inner)
                .then(|| Literal::Word("Some(Default::default())".into())),
            Shape::Named(_) | Shape::Deferred(_) => None,
            _ => self.literal(shape, value),
        }
    }

    fn has_default(&self, shape: &Shape) -> bool {
        let Shape::Named(index) = shape else {
            return true;
        };
        let definition = &self.definitions[*index];
        let fields = &definition.variants[0].fields;
        fields.iter().all(|field| {
            self.has_default(&field.shape) && (field.default.is_some() || !field.shape.is_scalar())
        })
    }

    /// `None` if a part of `value` has a tag or is unresolved.
    fn literal(&self, shape: &Shape, value: &Value) -> Option<Literal> {
        if value.tag().is_some() || is_pending(value) {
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
                return Literal::group("Some(", [self.literal(inner, value)], ")");
            }
            Shape::Deferred(inner) => {
                return Literal::group("Deferred::from(", [self.literal(inner, value)], ")");
            }
            Shape::List(item) => {
                let items = tuple::items(value)?;
                return Literal::group("vec![", items.iter().map(|it| self.literal(item, it)), "]");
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
            let pair = [Some(Literal::Word(key)), self.literal(values, value)];
            Literal::group("(", pair, ")")
        };
        Literal::group(open, entries(map).map(entry), "])")
    }

    fn constructor(&self, definition: &Definition, value: &Value) -> Option<Literal> {
        let chosen = definition.tag.map_or(Some(""), |tag| value[tag].as_str())?;
        let variant = definition.variants.iter().find(|it| it.key == chosen)?;
        let path = match definition.tag {
            Some(_) => format!("{}::{}", definition.name, variant.name),
            None => definition.name.clone(),
        };
        if variant.fields.is_empty() {
            return Some(Literal::Word(path));
        }
        let fields = variant.fields.iter().map(|field| {
            let literal = self.literal(&field.shape, &value[field.key.as_str()])?;
            Some(literal.after(&format!("{}: ", field.name)))
        });
        Literal::group(&format!("{path} {{ "), fields, " }")
    }

    fn untyped(&self, value: &Value) -> Option<Literal> {
        if let Some(items) = value.as_list().filter(|items| !items.is_empty()) {
            let items = items.iter().map(|it| self.literal(&Shape::Any, it));
            return Literal::group("Value::from(vec![", items, "])");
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
    Some(if let Some(flag) = value.as_bool() {
        flag.to_string()
    } else if let Some(text) = value.as_str() {
        format!("{text:?}")
    } else if let Some(small) = value.as_i64().and_then(|it| i32::try_from(it).ok()) {
        small.to_string()
    } else if let Some(number) = as_float(value) {
        float(number)
    } else {
        format!("{}_i128", value.extract::<i128>().ok()?)
    })
}

fn float(number: f64) -> String {
    match number {
        f64::INFINITY => "f64::INFINITY".into(),
        f64::NEG_INFINITY => "f64::NEG_INFINITY".into(),
        _ if number.is_nan() => "f64::NAN".into(),
        _ => format!("{number:?}"),
    }
}
