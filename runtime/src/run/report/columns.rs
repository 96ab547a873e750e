//! The columns of a table or a CSV file, each with a heading of its own.

use hyperconf_core::Value;
use indexmap::{IndexMap, IndexSet};

use super::notes;
use super::rows::{self, Mean, Row};
use crate::run::settings::Flat;
use crate::run::store::metrics::Step;

/// What the columns are for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// It leaves out a metric's count where that is the count of the runs.
    Table,
    Csv,
    /// A mean and its deviation share a cell.
    Paper,
    /// A line for each step, with every setting.
    History,
}

enum Column<'a> {
    Dir,
    State,
    Runs,
    Step,
    Time,
    Program,
    Note(&'static str),
    Setting(String),
    /// A value as it was typed.
    #[cfg(feature = "sweep")]
    Axis(String),
    Metric(&'a str),
    Mean(&'a str),
    Deviation(&'a str),
    Count(&'a str),
}

pub enum Cell<'a> {
    Text(String),
    Setting(&'a Value),
    Changed(&'a [Value]),
    Number(f64),
    /// With whether some runs of the group lack the metric.
    Mean(Mean, bool),
    Count(u64),
    Empty,
}

pub struct Columns<'a>(IndexMap<String, Column<'a>>);

impl<'a> Columns<'a> {
    pub fn new(rows: &[Row<'a>], purpose: Purpose) -> Self {
        let are_groups = rows.iter().any(|row| row.means.is_some());
        let own = match purpose {
            Purpose::History => vec![
                ("dir", Column::Dir),
                ("step", Column::Step),
                ("time", Column::Time),
            ],
            _ if are_groups => vec![("count", Column::Runs)],
            _ => vec![("dir", Column::Dir), ("state", Column::State)],
        };
        let mut columns = Self(
            own.into_iter()
                .map(|(heading, column)| (heading.to_owned(), column))
                .collect(),
        );
        if rows.iter().any(|row| row.program.is_some()) {
            columns.add("run", "program", Column::Program);
        }
        columns.add_notes(rows);
        let mut keys = IndexSet::<String>::new();
        for row in rows {
            keys.extend(
                (purpose == Purpose::History)
                    .then(|| row.settings())
                    .into_iter()
                    .flat_map(Flat::into_keys),
            );
            keys.extend(row.params.keys().chain(row.changed.keys()).cloned());
        }
        for key in keys {
            columns.add("params", &key.clone(), Column::Setting(key));
        }
        if rows.iter().any(|row| row.step().is_some()) {
            columns.add("run", "step", Column::Step);
        }
        for name in rows::metric_names(rows) {
            if are_groups && purpose == Purpose::Paper {
                columns.add("metrics", name, Column::Mean(name));
                continue;
            }
            let heading = columns.add("metrics", name, Column::Metric(name));
            let is_lacking = |row: &Row<'_>| {
                row.means
                    .as_ref()
                    .and_then(|means| means.get(name))
                    .is_some_and(|mean| mean.count < row.members.len())
            };
            if are_groups {
                columns.add(
                    "metrics",
                    &format!("{heading} std"),
                    Column::Deviation(name),
                );
            }
            if are_groups && (purpose == Purpose::Csv || rows.iter().any(is_lacking)) {
                columns.add("metrics", &format!("{heading} count"), Column::Count(name));
            }
        }
        columns
    }

    /// For a sweep's points: these axes, any other key that has changed, these metrics, and then the state.
    #[cfg(feature = "sweep")]
    pub(crate) fn of_points(rows: &[Row<'a>], axes: &[String], metrics: &[&'a str]) -> Self {
        let mut columns = Self(IndexMap::from([
            ("point".to_owned(), Column::Dir),
            ("status".to_owned(), Column::State),
        ]));
        for key in IndexSet::<&String>::from_iter(
            axes.iter()
                .chain(rows.iter().flat_map(|row| row.changed.keys())),
        ) {
            columns.add("params", key, Column::Axis(key.clone()));
        }
        columns.add_notes(rows);
        for name in metrics {
            columns.add("metrics", name, Column::Metric(name));
        }
        columns.0.move_index(1, columns.0.len() - 1);
        // Points that are only planned have no state.
        columns
            .0
            .truncate(columns.0.len() - usize::from(rows.iter().all(|row| row.state.is_empty())));
        columns
    }

    fn add_notes(&mut self, rows: &[Row<'a>]) {
        for kind in notes::ALL
            .into_iter()
            .filter(|kind| rows.iter().any(|row| row.note(kind).is_some()))
        {
            // A setting keeps its own name.
            let is_taken = rows
                .iter()
                .any(|row| row.params.contains_key(kind) || row.metric(kind).is_some());
            self.add(
                "run",
                &if is_taken {
                    format!("run.{kind}")
                } else {
                    kind.to_owned()
                },
                Column::Note(kind),
            );
        }
    }

    /// Gives the heading, which is `name` unless that is taken.
    fn add(&mut self, kind: &str, name: &str, column: Column<'a>) -> String {
        let mut heading = name.to_owned();
        while self.0.contains_key(&heading) {
            heading = format!("{kind}.{heading}");
        }
        self.0.insert(heading.clone(), column);
        heading
    }

    pub fn headings(&self) -> impl Iterator<Item = Cell<'static>> {
        self.0.keys().cloned().map(Cell::Text)
    }

    /// The cells of a row, or those of one step of its run. `settings` are the ones to show.
    pub fn cells<'r>(
        &'r self,
        row: &'r Row<'_>,
        settings: &'r Flat,
        step: Option<&'r Step>,
    ) -> impl Iterator<Item = Cell<'r>> {
        let at_step = step.map(|step| {
            IndexMap::<_, _>::from_iter(
                step.metrics
                    .iter()
                    .map(|(name, value)| (name.as_str(), *value)),
            )
        });
        let mean = |name: &str| row.means.as_ref()?.get(name);
        let cell = move |column: &Column<'_>| {
            Some(match column {
                Column::Dir => Cell::Text(row.members[0].name.clone()),
                Column::State => Cell::Text(row.state.clone()),
                Column::Runs => Cell::Count(row.members.len() as u64),
                Column::Step => Cell::Count(step.map(|step| step.step).or(row.step())?),
                Column::Time => Cell::Number(step?.time),
                Column::Program => Cell::Text(row.program.clone()?),
                Column::Note(kind) => Cell::Text(row.note(kind)?.to_owned()),
                Column::Mean(name) => {
                    Cell::Mean(*mean(name)?, mean(name)?.count < row.members.len())
                }
                Column::Setting(key) => match row.changed.get(key) {
                    Some(values) => Cell::Changed(values),
                    None => Cell::Setting(settings.get(key)?),
                },
                #[cfg(feature = "sweep")]
                Column::Axis(key) => match row.changed.get(key) {
                    Some(values) => Cell::Changed(values),
                    None => Cell::Text(settings.get(key)?.as_str()?.to_owned()),
                },
                Column::Metric(name) => Cell::Number(match &at_step {
                    Some(values) => *values.get(name)?,
                    None => row.metric(name)?,
                }),
                Column::Deviation(name) => Cell::Number(mean(name)?.deviation?),
                Column::Count(name) => Cell::Count(mean(name).map_or(0, |mean| mean.count as u64)),
            })
        };
        self.0
            .values()
            .map(move |column| cell(column).unwrap_or(Cell::Empty))
    }
}
