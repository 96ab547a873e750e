//! How a sweep's axes combine: from the number of a point to its arguments.

use std::ffi::OsString;

use hyperconf_core::{
    Error, Medium, Origin, Problem, ProblemKind, Result, Schema, Value, key, suggest,
};

use super::axis::{self, AxisValues, Given, Scope};
use super::settings::SweepSettings;
use crate::arguments::{FROM_SWEEP_FILE, assignment};
use crate::export::spell_argument;
use crate::run::arguments::closed_keys;

#[derive(Default)]
pub(super) struct Grid {
    /// The arguments for the loader, with their numbers on the command line. An axis's
    /// argument ends before its value, which each point appends.
    pub arguments: Vec<(usize, OsString)>,
    pub axes: Vec<Axis>,
    /// The size of each dimension. The last changes fastest, as in Hydra.
    sizes: Vec<u64>,
    pub count: u64,
    seed: u64,
}

pub(super) struct Axis {
    pub key: String,
    pub values: AxisValues,
    /// Its values as the user wrote them, unless a file gave a list.
    pub text: String,
    pub origin: Origin,
    /// Its position among the grid's arguments.
    pub argument: usize,
    dimension: usize,
}

impl Grid {
    /// `options` gives the options of a config group, and `limit` is the most points allowed.
    pub fn new(
        settings: &SweepSettings,
        arguments: &[(usize, OsString)],
        schema: &'static Schema,
        options: &dyn Fn(&str) -> Vec<String>,
        limit: usize,
    ) -> Result<Self> {
        let mut grid = Self::read(settings, arguments, schema, options, limit)?;
        grid.check_settings(settings)?;
        grid.lay_out(settings, limit)?;
        Ok(grid)
    }

    /// Only reads the axes, and does not combine them.
    pub fn read(
        settings: &SweepSettings,
        arguments: &[(usize, OsString)],
        schema: &'static Schema,
        options: &dyn Fn(&str) -> Vec<String>,
        limit: usize,
    ) -> Result<Self> {
        let read = |key: &str, text: &str, origin: &Origin| {
            if let Some((document, _)) = origin.span() {
                document.conceal_after(&[schema.secret_keys(), closed_keys(schema)].concat());
            }
            let target = key::scan(key).and_then(|(path, _)| schema.at(&path));
            if target.is_some_and(Schema::is_secret) {
                // A secret is never split at its commas.
                return Ok(Given::Fixed(text.to_owned()));
            }
            let names = || match (options(key), target.map(Schema::core)) {
                (options, Some(Schema::Enum(it))) if options.is_empty() => {
                    it.keys().into_iter().map(str::to_owned).collect()
                }
                (options, _) => options,
            };
            axis::parse(
                text,
                Scope {
                    names: &names,
                    seed: settings.seed,
                    limit,
                },
            )
            .map_err(|problem| problem.at(origin))
        };
        let mut grid = Self::default();
        let mut problems = Vec::new();
        let assignments = assignments(arguments);
        for (written, values) in &settings.axes {
            // An argument replaces the file's axis for the same key.
            let mut assigned = assignments.iter().flatten();
            if assigned.any(|(key, _)| is_same_key(key, written)) {
                continue;
            }
            let key = written.trim_start_matches('+');
            let given = if let Some(items) = values.as_list() {
                let items = items.iter().map(spell_argument).collect();
                Ok(Given::Swept(AxisValues::Listed(items)))
            } else if let Some(text) = values.as_str() {
                read(key, text, &values.origin)
            } else {
                Ok(Given::Fixed(spell_argument(values)))
            };
            let start = format!("{written}=");
            match given {
                Ok(given) => grid.add(
                    FROM_SWEEP_FILE,
                    key,
                    (&start, values.as_str().unwrap_or_default()),
                    given,
                    &values.origin,
                ),
                Err(problem) => problems.push(problem),
            }
        }
        for ((number, argument), assignment) in arguments.iter().zip(assignments) {
            let Some((key, start)) = assignment else {
                grid.arguments.push((*number, argument.clone()));
                continue;
            };
            let text = argument.to_string_lossy();
            let origin = Origin::whole(Medium::Argument(*number), text.to_string());
            if let Some(axis) = grid.axes.iter().find(|axis| is_same_key(&axis.key, key)) {
                let message = format!("`{key}` is swept, and then set again");
                let problem = Problem::new(ProblemKind::DuplicateKey, message).at(&origin);
                problems.push(problem.note_at("it is swept", &axis.origin));
            }
            match read(key, &text[start..], &origin) {
                Ok(given) => grid.add(*number, key, text.split_at(start), given, &origin),
                Err(problem) => problems.push(problem),
            }
        }
        Error::check(problems).map(|()| grid)
    }

    /// Adds an argument, which is split before its value, as in `lr=` and `0.1,0.2`.
    fn add(
        &mut self,
        number: usize,
        key: &str,
        (start, written): (&str, &str),
        given: Given,
        origin: &Origin,
    ) {
        let mut text = OsString::from(start);
        match given {
            Given::Fixed(value) => text.push(value),
            Given::Swept(values) => self.axes.push(Axis {
                key: key.to_owned(),
                values,
                text: written.to_owned(),
                origin: origin.clone(),
                argument: self.arguments.len(),
                dimension: 0,
            }),
        }
        self.arguments.push((number, text));
    }

    /// Checks that `zip` and `samples` have axes to work on.
    fn check_settings(&self, settings: &SweepSettings) -> Result<(), Problem> {
        let is_listed = |axis: &&Axis| !matches!(axis.values, AxisValues::Random(_));
        let listed = Vec::from_iter(self.axes.iter().filter(is_listed).map(|it| &*it.key));
        let zipped = settings.zip.concat();
        for (position, key) in zipped.iter().enumerate() {
            if !listed.iter().any(|it| is_same_key(it, key)) {
                let message = format!("`{key}` is zipped, but has no list or range of values");
                let help = suggest::did_you_mean(key, &listed);
                return Err(Problem::invalid(message).maybe_help(help));
            } else if zipped[..position].iter().any(|it| is_same_key(it, key)) {
                return Err(Problem::invalid(format!("`{key}` is zipped twice")));
            }
        }
        if settings.samples.is_some() && listed.len() == self.axes.len() {
            return Err(Problem::invalid(
                "there are samples to draw, but no `interval` or `log_uniform` to draw from",
            ));
        }
        Ok(())
    }

    /// Gives each axis its dimension. Zipped axes share one, and so do all the random ones.
    fn lay_out(&mut self, settings: &SweepSettings, limit: usize) -> Result<(), Problem> {
        let zips = &settings.zip;
        // For each dimension: the group that shares it, the key of its first axis, and its size.
        let mut dimensions: Vec<(Option<usize>, &str, u128)> = Vec::new();
        for axis in &mut self.axes {
            let key = axis.key.as_str();
            let invalid = |message: &str| Problem::invalid(message).at(&axis.origin);
            let has_key = |keys: &Vec<String>| keys.iter().any(|it| is_same_key(it, key));
            let zip = zips.iter().position(has_key);
            let (group, size) = match (&axis.values, settings.samples) {
                (AxisValues::Listed(values), _) => (zip, values.len() as u128),
                (AxisValues::Range(range), _) => (zip, range.count),
                (AxisValues::Random(_), Some(samples)) => (Some(zips.len()), samples.get().into()),
                (AxisValues::Random(_), None) => {
                    let problem = invalid("an interval needs a number of samples");
                    return Err(problem.with_help("add `--samples N`"));
                }
            };
            let shared = dimensions.iter().position(|it| it.0 == group);
            axis.dimension = group.and(shared).unwrap_or(dimensions.len());
            match dimensions.get(axis.dimension) {
                _ if size == 0 => return Err(invalid(&format!("`{key}` has no values"))),
                Some((_, first, wanted)) if *wanted != size => {
                    return Err(invalid(&format!(
                        "`{key}` has {size} values, and is zipped with `{first}`, which has {wanted}"
                    )));
                }
                Some(_) => {}
                None => dimensions.push((group, key, size)),
            }
        }
        let mut sizes = dimensions.iter().map(|it| it.2);
        let count = sizes.try_fold(1, u128::checked_mul);
        let Some(count) = count.filter(|&it| it <= limit as u128) else {
            let count = count.map_or("countless".to_owned(), |it| it.to_string());
            let message =
                format!("the sweep has {count} points, which is past the limit of {limit}");
            return Err(Problem::limit(message));
        };
        self.count = count as u64;
        self.sizes = dimensions.iter().map(|it| it.2 as u64).collect();
        self.seed = settings.seed;
        Ok(())
    }

    /// Which of its values an axis has at a point.
    fn index(&self, axis: &Axis, point: u64) -> u64 {
        let stride: u64 = self.sizes[axis.dimension + 1..].iter().product();
        point / stride % self.sizes[axis.dimension]
    }

    /// The value of each axis at a point.
    pub fn values(&self, point: u64) -> Vec<String> {
        let value = |axis: &Axis| {
            let index = self.index(axis, point);
            match &axis.values {
                AxisValues::Listed(values) => values[index as usize].clone(),
                AxisValues::Range(range) => range.at(index),
                AxisValues::Random(interval) => interval.draw(self.seed, &axis.key, index),
            }
        };
        self.axes.iter().map(value).collect()
    }

    /// For the key of each axis, the position of its value at a point.
    pub fn choices(&self, point: u64) -> Value {
        self.axes
            .iter()
            .map(|axis| (axis.key.as_str(), self.index(axis, point)))
            .collect()
    }

    /// The arguments of the point that has these [`values`](Self::values).
    pub fn arguments(&self, values: &[String]) -> Vec<(usize, OsString)> {
        let mut arguments = self.arguments.clone();
        for (axis, value) in self.axes.iter().zip(values) {
            arguments[axis.argument].1.push(value);
        }
        arguments
    }
}

/// For each argument that holds a value: its key, and where the value starts.
/// In `--key value`, the second argument holds the value, from its start.
fn assignments(arguments: &[(usize, OsString)]) -> Vec<Option<(&str, usize)>> {
    let mut found = Vec::new();
    let mut flag = None;
    for (_, argument) in arguments {
        let text = argument.to_str();
        let is_value = text.is_some_and(|it| !it.starts_with('~') && !it.starts_with("--"));
        let after_flag = flag.filter(|_| is_value).map(|key| (key, 0));
        found.push(assignment(argument).or(after_flag));
        flag = text.and_then(|it| it.strip_prefix("--").filter(|key| !key.contains('=')));
    }
    found
}

/// The same arguments, with each `--key value` as one.
pub(super) fn joined(
    arguments: &[(usize, OsString)],
    schema: &'static Schema,
) -> Vec<(usize, OsString)> {
    let (assignments, mut joined) = (assignments(arguments), Vec::<(usize, OsString)>::new());
    for ((number, argument), found) in arguments.iter().zip(assignments) {
        let flag = joined.last_mut().filter(|(_, flag)| {
            flag.to_str()
                .is_some_and(|flag| flag.starts_with("--") && !flag.contains('='))
        });
        // The value of `--token abc==` looks like an override itself.
        let takes_it = |flag: &(usize, OsString)| {
            let mut problems = Vec::new();
            let pair = [flag.clone(), (*number, argument.clone())];
            crate::arguments::read(&pair, schema, false, &mut problems).len() == 1
                && problems.is_empty()
        };
        match flag.filter(|flag| matches!(found, Some((_, 0))) || takes_it(flag)) {
            Some((_, flag)) => flag.extend(["=".as_ref(), argument.as_os_str()]),
            None => joined.push((*number, argument.clone())),
        }
    }
    joined
}

pub(super) fn is_same_key(a: &str, b: &str) -> bool {
    let plain = |key: &str| key.trim_start_matches('+').replace('-', "_");
    plain(a) == plain(b)
}
