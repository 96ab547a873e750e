//! Whether the types hold a config, as far as that can be told without compiling them.

use hyperconf::Value;

use super::samples::is_pending;
use super::shape::{Definition, Shape, Types, fits_float};
use super::tuple;
use super::variants::entries;

pub struct Misfit {
    pub key: String,
    pub reason: &'static str,
}

pub const NO_TAG: &str = "has no tag that names a variant";

fn misfit(reason: &'static str) -> Result<(), Misfit> {
    Err(Misfit {
        key: String::new(),
        reason,
    })
}

impl Misfit {
    fn under(self, key: &str) -> Self {
        Self {
            key: format!("{key}.{}", self.key)
                .trim_end_matches('.')
                .to_owned(),
            ..self
        }
    }
}

impl Types {
    pub fn check(&self, config: &Value) -> Result<(), Misfit> {
        self.check_section(&self.definitions[0], config)
    }

    fn check_value(&self, shape: &Shape, value: &Value) -> Result<(), Misfit> {
        let fits = match shape {
            Shape::Deferred(_) if is_pending(value) => true,
            Shape::Optional(_) if value.is_null() => true,
            Shape::Deferred(inner) | Shape::Optional(inner) => {
                return self.check_value(inner, value);
            }
            Shape::Any => true,
            Shape::Bool => value.as_bool().is_some(),
            Shape::Unsigned => value.as_u64().is_some(),
            Shape::Signed => value.as_i64().is_some(),
            Shape::Float => fits_float(value),
            Shape::Text => value.as_str().is_some() && !is_pending(value),
            Shape::List(item) => match tuple::items(value) {
                Some(items) => {
                    return items
                        .iter()
                        .try_for_each(|inner| self.check_value(item, inner));
                }
                None => false,
            },
            _ if value.entries().is_none() => false,
            Shape::Map(shapes) => {
                return entries(value).try_for_each(|(key, entry)| {
                    self.check_value(&shapes[1], entry)
                        .map_err(|misfit| misfit.under(key))
                });
            }
            Shape::Named(index) => return self.check_section(&self.definitions[*index], value),
        };
        if fits {
            Ok(())
        } else {
            misfit("has a value of another type")
        }
    }

    fn check_section(&self, definition: &Definition, map: &Value) -> Result<(), Misfit> {
        let chosen = definition.tag.map_or(Some(""), |tag| map[tag].as_str());
        let Some(variant) = definition
            .variants
            .iter()
            .find(|variant| Some(&*variant.key) == chosen)
        else {
            return misfit(NO_TAG);
        };
        for (key, value) in entries(map).filter(|(key, _)| Some(*key) != definition.tag) {
            let field = variant.fields.iter().find(|field| field.key == key);
            field
                .map_or_else(
                    || misfit("is no field"),
                    |field| self.check_value(&field.shape, value),
                )
                .map_err(|misfit| misfit.under(key))?;
        }
        let mut lacking = variant.fields.iter().filter(|field| {
            field.default.is_none() && entries(map).all(|(key, _)| key != field.key)
        });
        lacking.next().map_or(Ok(()), |field| {
            misfit("is missing").map_err(|misfit| misfit.under(&field.key))
        })
    }
}
