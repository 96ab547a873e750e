//! Finds the changes to a type that would orphan an earlier run, or give it other values.

mod earlier;
mod enums;
mod sections;

use std::path::Path;

use hyperconf_core::schema::literal::Range;
use hyperconf_core::{
    Error, ErrorExt, Field, Format, Origin, Problem, ProblemExt, ProblemKind, Record, Result,
    Schema, Setting, Trail, Value, ValueExt,
};

use self::earlier::{Bounds, Form, Forms};
use super::json_schema::{bounded, integer};
use super::outline::describe;
use crate::load::Loader;

impl<T: Setting> Loader<T> {
    /// Checks that the configs which were saved under an earlier type still load as they ran.
    ///
    /// `schema` is a file with what `--schema` printed for that type. Commit it, and call this in a
    /// test. It needs the features `cli` and `json`.
    ///
    /// ```
    /// use hyperconf::{Config, json_schema, save_plain};
    ///
    /// #[derive(Config)]
    /// struct Before {
    ///     learning_rate: f64,
    /// }
    ///
    /// #[derive(Config)]
    /// struct After {
    ///     lr: f64,
    /// }
    ///
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("schema.json");
    /// save_plain(&json_schema::<Before>(), &path)?;
    /// let error = After::loader().check_compatible(&path).unwrap_err();
    /// assert!(error.to_string().contains(r#"moved("learning_rate" => lr)"#));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Lists each key or variant that is gone, each type that has narrowed and each new field with no
    /// `added`, with the attribute that would mend it. It also fails if the file is no such schema.
    pub fn check_compatible(&self, schema: impl AsRef<Path>) -> Result<()> {
        let document = self
            .for_type::<Value>()
            .raw()
            .file_as(schema, Format::Json)
            .load()?;
        check(&document, T::SCHEMA)
    }
}

fn check(document: &Value, schema: &'static Schema) -> Result<()> {
    if document["definitions"].child("reference").is_none() {
        let problem = Problem::invalid("this is not a schema that hyperconf wrote");
        return Err(problem
            .at(document.origin())
            .with_help("write one with `--schema`")
            .into());
    }
    let site = Site {
        at: Trail::ROOT,
        origin: &document["title"].origin,
        owner: None,
        range: None,
    };
    Error::check(site.forms(&earlier::read(document), schema))
}

/// A value that both the earlier type and today's have.
#[derive(Clone, Copy)]
struct Site<'a> {
    at: Trail<'a>,
    /// Its key in the schema's file.
    origin: &'a Origin,
    /// The struct whose field it is.
    owner: Option<&'static Record>,
    range: Option<&'static Range>,
}

impl Site<'_> {
    fn problem(&self, kind: ProblemKind, predicate: &str) -> Problem {
        Problem::about(kind, self.at.path(), predicate).at(self.origin)
    }

    /// A problem that only a migration can mend.
    fn needs_migration(&self, predicate: &str) -> Vec<Problem> {
        let version = self.owner.and_then(Record::version).unwrap_or(1) + 1;
        let owner = self
            .owner
            .map_or("the struct".to_owned(), |it| format!("`{}`", it.name));
        let help = format!(
            "change it back, or convert it with `#[config(version = {version}, migrate = upgrade)]` on {owner}"
        );
        vec![
            self.problem(ProblemKind::InvalidValue, predicate)
                .with_help(help),
        ]
    }

    fn narrowed(&self, schema: &'static Schema) -> Vec<Problem> {
        let range = self
            .range
            .map_or(String::new(), |it| format!(", {}", it.text));
        self.needs_migration(&format!(
            "has narrowed: not every earlier value fits its type ({}{range})",
            describe(schema)
        ))
    }

    fn forms(&self, forms: &Forms, schema: &'static Schema) -> Vec<Problem> {
        let mut problems = Vec::<Problem>::new();
        for problem in forms.iter().flat_map(|form| self.form(form, forms, schema)) {
            if !problems.iter().any(|it| it.message() == problem.message()) {
                problems.push(problem);
            }
        }
        problems
    }

    /// Checks one of the `forms` that a value had.
    fn form(&self, form: &Form, forms: &Forms, schema: &'static Schema) -> Vec<Problem> {
        let items = Site {
            at: self.at.key("*"),
            ..*self
        };
        let fits = match (form, schema) {
            (Form::Null, Schema::Optional(_)) | (Form::Mask, Schema::Secret(_)) => true,
            (_, Schema::Any | Schema::Opaque) => true,
            (_, Schema::Optional(inner) | Schema::Secret(inner)) => {
                return self.form(form, forms, inner);
            }
            (_, Schema::Boxed(inner)) => return self.form(form, forms, inner()),
            (_, Schema::Record(record)) if record.wrapped().is_some() => {
                let Field { range, schema, .. } = record.fields[0];
                return Site { range, ..*self }.form(form, forms, schema);
            }
            (Form::Mask, _) => {
                return self.needs_migration(
                    "is no secret any more, and earlier runs saved only its mask",
                );
            }
            (_, Schema::Enum(it)) if !it.names_its_variant() => {
                return self.untagged(form, forms, schema, it);
            }
            (Form::Names(names), Schema::Enum(it)) => return self.names(names, forms, it),
            (Form::Section(section), Schema::Enum(it)) => return self.tagged(section, it),
            (Form::Section(section), Schema::Record(record)) if record.section().is_some() => {
                return self.section(section.clone(), record);
            }
            (Form::List(item), Schema::List(schema)) => return items.forms(item, schema()),
            (Form::Map(entry), Schema::Map { value, .. }) => {
                return Site {
                    range: None,
                    ..items
                }
                .forms(entry, value());
            }
            (Form::Tuple(parts), _) => return self.tuple(parts, schema),
            _ => self.scalar_fits(form, schema),
        };
        if fits {
            Vec::new()
        } else {
            self.narrowed(schema)
        }
    }

    fn scalar_fits(&self, form: &Form, schema: &Schema) -> bool {
        let within =
            |number, earlier: &Bounds| Bounds::of(&bounded(number, self.range)).contain(*earlier);
        match (form, schema) {
            (Form::Bool, Schema::Bool) | (Form::Text(_) | Form::Names(_), Schema::Text(_)) => true,
            (Form::Text(earlier), Schema::Notation(name)) => {
                earlier.as_ref().is_none_or(|it| it == name)
            }
            (Form::Integer(bounds), Schema::Integer(it)) => within(integer(*it), bounds),
            (Form::Integer(bounds), Schema::Float(_)) => within(Value::default(), bounds),
            (Form::Float { bounds, is_f64 }, Schema::Float(bits)) => {
                (*bits == 64 || !is_f64) && within(Value::default(), bounds)
            }
            _ => false,
        }
    }

    fn tuple(&self, parts: &[Forms], schema: &'static Schema) -> Vec<Problem> {
        let is_longer = !matches!(schema, Schema::List(_)) && schema.item(parts.len()).is_some();
        let mut problems = Vec::new();
        for (index, part) in parts.iter().enumerate() {
            let Some(item) = schema.item(index).filter(|_| !is_longer) else {
                return self.narrowed(schema);
            };
            let range = match schema {
                Schema::Record(record) => record.fields[index].range,
                _ => self.range,
            };
            problems.append(
                &mut Site {
                    at: self.at.index(index),
                    range,
                    ..*self
                }
                .forms(part, item),
            );
        }
        problems
    }
}
