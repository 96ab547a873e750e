//! From a point's number to its arguments.

use std::ffi::OsString;

use hyperconf_core::error::{Error, Problem, ProblemKind, Result, suggest};
use hyperconf_core::key;
use hyperconf_core::origin::{Medium, Origin};
use hyperconf_core::schema::Schema;
use hyperconf_core::value::Value;

use super::Sweep;
use super::axis::{self, Values};
use crate::export::spell_argument;
use crate::load::{FROM_SWEEP_FILE, assignment};

pub(super) struct Space {
    /// In the order that they are given to the loader.
    arguments: Vec<Argument>,
    pub axes: Vec<Axis>,
    /// The size of each dimension. The last changes fastest, as in Hydra.
    sizes: Vec<u64>,
    pub count: u64,
    seed: u64,
}

enum Argument {
    Fixed(usize, OsString),
    /// Its number, what stands before its value, and its axis.
    Swept(usize, String, usize),
}

pub(super) struct Axis {
    pub key: String,
    values: Values,
    origin: Origin,
    dimension: usize,
}

struct Builder<'a> {
    schema: &'static Schema,
    options: &'a dyn Fn(&str) -> Vec<String>,
    space: Space,
    problems: Vec<Problem>,
}

impl Space {
    /// `options` gives those of a config group.
    pub fn new(
        sweep: &Sweep,
        schema: &'static Schema,
        options: &dyn Fn(&str) -> Vec<String>,
        limit: usize,
    ) -> Result<Self> {
        let space = Self {
            arguments: Vec::new(),
            axes: Vec::new(),
            sizes: Vec::new(),
            count: 0,
            seed: sweep.settings.seed,
        };
        let mut builder = Builder {
            schema,
            options,
            space,
            problems: Vec::new(),
        };
        let typed = typed_assignments(&sweep.arguments);
        for (key, values) in &sweep.settings.axes {
            if !typed
                .iter()
                .flatten()
                .any(|(other, _)| is_same_key(key, other))
            {
                builder.add_from_file(key, values);
            }
        }
        for ((number, argument), assignment) in sweep.arguments.iter().zip(&typed) {
            let Some((key, start)) = *assignment else {
                builder
                    .space
                    .arguments
                    .push(Argument::Fixed(*number, argument.clone()));
                continue;
            };
            let text = argument.to_string_lossy();
            let origin = Origin::whole(Medium::Argument(*number), text.to_string());
            if let Some(axis) = builder
                .space
                .axes
                .iter()
                .find(|axis| is_same_key(&axis.key, key))
            {
                let problem = Problem::new(
                    ProblemKind::DuplicateKey,
                    format!("`{key}` is swept, and then set again"),
                );
                builder
                    .problems
                    .push(problem.at(&origin).note_at("it is swept", &axis.origin));
            }
            builder.add(*number, key, &text[..start], &text[start..], &origin);
        }
        let Builder {
            mut space,
            problems,
            ..
        } = builder;
        Error::check(problems)?;
        space.lay_out(sweep, limit)?;
        Ok(space)
    }

    /// Gives each axis its dimension, which zipped axes share, and so do random ones.
    fn lay_out(&mut self, sweep: &Sweep, limit: usize) -> Result<(), Problem> {
        let (zips, invalid) = (&sweep.settings.zip, |message: String| {
            Problem::invalid(message)
        });
        let gridded = || {
            self.axes
                .iter()
                .filter(|axis| !matches!(axis.values, Values::Random(_)))
                .map(|axis| axis.key.as_str())
        };
        for (position, key) in zips.iter().flatten().enumerate() {
            if !gridded().any(|it| is_same_key(it, key)) {
                return Err(invalid(format!(
                    "`{key}` is zipped, but has no list or range of values"
                ))
                .maybe_help(suggest::did_you_mean(key, gridded())));
            } else if zips
                .iter()
                .flatten()
                .take(position)
                .any(|it| is_same_key(it, key))
            {
                return Err(invalid(format!("`{key}` is zipped twice")));
            }
        }
        if sweep.settings.samples.is_some() && gridded().count() == self.axes.len() {
            return Err(invalid(
                "there are samples to draw, but no `interval` or `log_uniform` to draw from"
                    .to_owned(),
            ));
        }
        // For each dimension: what its axes have in common, the first of them, and its size.
        let mut dimensions: Vec<(Option<usize>, String, u128)> = Vec::new();
        for axis in &mut self.axes {
            let zip = zips
                .iter()
                .position(|keys| keys.iter().any(|key| is_same_key(key, &axis.key)));
            let (group, size) = match (&axis.values, sweep.settings.samples) {
                (Values::Listed(values), _) => (zip, values.len() as u128),
                (Values::Range(range), _) => (zip, range.count),
                (Values::Random(_), Some(samples)) => (Some(zips.len()), samples.get().into()),
                (Values::Random(_), None) => {
                    return Err(invalid("an interval needs a number of samples".to_owned())
                        .at(&axis.origin)
                        .with_help("add `--samples N`"));
                }
            };
            axis.dimension = dimensions
                .iter()
                .position(|it| group.is_some() && it.0 == group)
                .unwrap_or(dimensions.len());
            match dimensions.get(axis.dimension) {
                _ if size == 0 => {
                    return Err(invalid(format!("`{}` has no values", axis.key)).at(&axis.origin));
                }
                Some((_, first, wanted)) if *wanted != size => {
                    return Err(invalid(format!(
                        "`{}` has {size} values, and is zipped with `{first}`, which has {wanted}",
                        axis.key
                    ))
                    .at(&axis.origin));
                }
                Some(_) => {}
                None => dimensions.push((group, axis.key.clone(), size)),
            }
        }
        let count = dimensions
            .iter()
            .try_fold(1, |count: u128, it| count.checked_mul(it.2));
        let Some(count) = count.filter(|&it| it <= limit as u128) else {
            let count = count.map_or("countless".to_owned(), |it| it.to_string());
            return Err(Problem::limit(format!(
                "the sweep has {count} points, which is past the limit of {limit}"
            )));
        };
        (self.count, self.sizes) = (
            count as u64,
            dimensions.iter().map(|it| it.2 as u64).collect(),
        );
        Ok(())
    }

    /// The value of each axis at a point.
    pub fn values(&self, point: u64) -> Vec<String> {
        let value = |axis: &Axis| {
            let index = point / self.sizes[axis.dimension + 1..].iter().product::<u64>()
                % self.sizes[axis.dimension];
            match &axis.values {
                Values::Listed(values) => values[index as usize].clone(),
                Values::Range(range) => range.at(index),
                Values::Random(interval) => interval.draw(self.seed, &axis.key, index),
            }
        };
        self.axes.iter().map(value).collect()
    }

    pub fn arguments(&self, values: &[String]) -> impl Iterator<Item = (usize, OsString)> {
        self.arguments.iter().map(|argument| match argument {
            Argument::Fixed(number, text) => (*number, text.clone()),
            Argument::Swept(number, start, axis) => {
                (*number, format!("{start}{}", values[*axis]).into())
            }
        })
    }
}

impl Builder<'_> {
    fn add_from_file(&mut self, written: &str, values: &Value) {
        let (key, start) = (written.trim_start_matches('+'), format!("{written}="));
        match (values.as_list(), values.as_str()) {
            (Some(items), _) => {
                let listed = Values::Listed(items.iter().map(spell_argument).collect());
                self.add_axis(FROM_SWEEP_FILE, key, &start, listed, &values.origin);
            }
            (_, Some(text)) => self.add(FROM_SWEEP_FILE, key, &start, text, &values.origin),
            _ => self.space.arguments.push(Argument::Fixed(
                FROM_SWEEP_FILE,
                (start + &spell_argument(values)).into(),
            )),
        }
    }

    fn add(&mut self, number: usize, key: &str, start: &str, value: &str, origin: &Origin) {
        let schema = key::scan(key).and_then(|(path, _)| self.schema.at(&path));
        let options = || match ((self.options)(key), schema.map(Schema::core)) {
            (options, Some(Schema::Enum(it))) if options.is_empty() => {
                it.keys().map(str::to_owned).collect()
            }
            (options, _) => options,
        };
        // A comma in a password makes no sweep.
        let parsed = if schema.is_some_and(Schema::is_secret) {
            Ok(None)
        } else {
            axis::parse(value, origin, &options)
        };
        if let Some((document, _)) = origin.span() {
            document.conceal_after(&self.schema.secret_keys());
        }
        match parsed {
            Ok(Some(values)) => self.add_axis(number, key, start, values, origin),
            Ok(None) => self
                .space
                .arguments
                .push(Argument::Fixed(number, format!("{start}{value}").into())),
            Err(problem) => self.problems.push(problem),
        }
    }

    fn add_axis(&mut self, number: usize, key: &str, start: &str, values: Values, origin: &Origin) {
        self.space.arguments.push(Argument::Swept(
            number,
            start.to_owned(),
            self.space.axes.len(),
        ));
        self.space.axes.push(Axis {
            key: key.to_owned(),
            values,
            origin: origin.clone(),
            dimension: 0,
        });
    }
}

/// For each argument that holds a value: its key, and where the value starts. That of `--key value` is all of the second.
fn typed_assignments(arguments: &[(usize, OsString)]) -> Vec<Option<(&str, usize)>> {
    let mut flag = None;
    let read = |(_, argument)| {
        let text = OsString::as_os_str(argument).to_str();
        let key = std::mem::replace(
            &mut flag,
            text.and_then(|it| it.strip_prefix("--"))
                .filter(|it| !it.contains('=')),
        );
        assignment(argument).or(key
            .filter(|_| text.is_some_and(|it| !it.starts_with(['~']) && !it.starts_with("--")))
            .map(|key| (key, 0)))
    };
    arguments
        .iter()
        .map(|(number, argument)| (number, argument))
        .map(read)
        .collect()
}

fn is_same_key(a: &str, b: &str) -> bool {
    let plain = |key: &str| key.trim_start_matches('+').replace('-', "_");
    plain(a) == plain(b)
}
