//! Making one dataset number its classes and order its columns as another does.

use std::collections::HashMap;
use std::path::Path;

use hyperconf_core::{Problem, ProblemExt, Value};

use super::dataset::Dataset;

/// The classes and columns that a dataset is to take from another. [`Load::arrange`](super::Load::arrange) gets one.
#[derive(Debug)]
pub struct Arrangement {
    /// The other's names, and the position among them of each of the dataset's own.
    classes: Option<(Vec<String>, Vec<usize>)>,
    columns: Option<(Vec<String>, Vec<usize>)>,
}

impl Arrangement {
    /// The other dataset's classes, if both have classes.
    pub fn classes(&self) -> Option<&[String]> {
        Some(&self.classes.as_ref()?.0)
    }

    /// The other dataset's columns, if both have columns.
    pub fn columns(&self) -> Option<&[String]> {
        Some(&self.columns.as_ref()?.0)
    }

    /// The position among [`classes`](Self::classes) of the class that the dataset has at `own`.
    pub fn new_class(&self, own: usize) -> usize {
        moved(self.classes.as_ref(), own)
    }

    /// The position among [`columns`](Self::columns) of the column that the dataset has at `own`.
    pub fn new_column(&self, own: usize) -> usize {
        moved(self.columns.as_ref(), own)
    }

    /// Refuses a dataset of the type `name` that has not taken it on.
    pub(super) fn check(&self, taken: &Names, name: &str) -> Result<(), Problem> {
        let has = |wanted: Option<&[String]>, own: &Option<Vec<String>>| {
            wanted.is_none() || wanted == own.as_deref()
        };
        if has(self.classes(), &taken.classes) && has(self.columns(), &taken.columns) {
            return Ok(());
        }
        let message =
            format!("the `{name}` dataset cannot take the classes and columns of another");
        Err(Problem::unsupported(message).with_help("implement `Load::arrange` for it"))
    }
}

fn moved(order: Option<&(Vec<String>, Vec<usize>)>, own: usize) -> usize {
    order
        .and_then(|(_, positions)| positions.get(own).copied())
        .unwrap_or(own)
}

/// The classes and columns of a dataset.
#[derive(Clone, PartialEq)]
pub(super) struct Names {
    pub classes: Option<Vec<String>>,
    pub columns: Option<Vec<String>>,
}

impl Names {
    pub fn of<D: Dataset + ?Sized>(dataset: &D) -> Self {
        Self {
            classes: dataset.classes().map(<[_]>::to_vec),
            columns: dataset.columns().map(<[_]>::to_vec),
        }
    }

    /// How the dataset at `path`, which has these names, can become `like` another.
    pub fn arranged_like(&self, like: &Self, path: &Path) -> Result<Arrangement, Problem> {
        let misfit = |what: &str| {
            Problem::invalid(format!(
                "`{}` does not fit the other dataset: {what}",
                path.display()
            ))
        };
        let order = |own: &Option<Vec<String>>, other: &Option<Vec<String>>, noun: &str| {
            let Some((own, other)) = own.as_ref().zip(other.as_ref()) else {
                return Ok(None);
            };
            let found = positions(own, other);
            match found.iter().position(Option::is_none) {
                Some(extra) => Err(misfit(&format!("only it has the {noun} `{}`", own[extra]))),
                None => Ok(Some((
                    other.clone(),
                    Vec::from_iter(found.into_iter().flatten()),
                ))),
            }
        };
        let columns = order(&self.columns, &like.columns, "column")
            .map_err(|problem| problem.with_help("to leave it out, name it in `drop`"))?;
        if let Some((names, found)) = &columns {
            let mut is_found = vec![false; names.len()];
            found.iter().for_each(|&position| is_found[position] = true);
            match is_found.iter().position(|is_found| !is_found) {
                Some(lacking) => {
                    return Err(misfit(&format!("it lacks the column `{}`", names[lacking])));
                }
                None if found.len() > names.len() => {
                    return Err(misfit(
                        "two of its columns differ only in their letter case",
                    ));
                }
                None => {}
            }
        }
        Ok(Arrangement {
            columns,
            classes: order(&self.classes, &like.classes, "class")?,
        })
    }

    /// How two datasets that seem to belong together disagree, if they do.
    pub fn disagreement(&self, other: &Self) -> Option<String> {
        let compare = |own: &Option<Vec<String>>, other: &Option<Vec<String>>| {
            Some(Comparison::of(own.as_ref()?, other.as_ref()?))
        };
        let (columns, classes) = (
            compare(&self.columns, &other.columns),
            compare(&self.classes, &other.classes),
        );
        let has_same_columns = columns.as_ref().is_some_and(|columns| {
            columns.is_subset
                && self.columns.as_ref().map(Vec::len) == other.columns.as_ref().map(Vec::len)
        });
        if let Some((name, [own, other])) = columns
            .as_ref()
            .filter(|_| has_same_columns)
            .and_then(|columns| columns.moved.as_ref())
        {
            return Some(format!(
                "`{name}` is feature {own} in this one, and {other} in the other"
            ));
        }
        let may_be_related = columns.is_none_or(|columns| columns.shared > 0 || has_same_columns);
        let (name, [own, other]) = classes
            .filter(|classes| has_same_columns || (classes.is_subset && may_be_related))?
            .moved?;
        Some(format!(
            "`{name}` is class {own} in this one, and {other} in the other"
        ))
    }

    pub fn to_value(&self) -> Value {
        vec![
            Value::from(self.classes.clone()),
            Value::from(self.columns.clone()),
        ]
        .into()
    }

    pub fn from_value(value: &Value) -> Self {
        let names = |list: &Value| {
            Some(
                list.as_list()?
                    .iter()
                    .filter_map(Value::as_str)
                    .map(str::to_owned)
                    .collect(),
            )
        };
        Self {
            classes: names(&value[0]),
            columns: names(&value[1]),
        }
    }
}

struct Comparison {
    shared: usize,
    /// Whether one list has all the names of the other.
    is_subset: bool,
    /// The first name that both have at different positions.
    moved: Option<(String, [usize; 2])>,
}

impl Comparison {
    fn of(own: &[String], other: &[String]) -> Self {
        let found = positions(own, other);
        let shared = found.iter().flatten().count();
        let moved = found.iter().enumerate().find_map(|(position, found)| {
            found
                .filter(|&found| found != position)
                .map(|found| (own[position].clone(), [position, found]))
        });
        Self {
            shared,
            is_subset: shared == own.len().min(other.len()),
            moved,
        }
    }
}

/// Where `other` has each of the `own` names. One that it lacks may be there as `1.0` for `1`, or in other capitals.
fn positions(own: &[String], other: &[String]) -> Vec<Option<usize>> {
    let loose = |name: &str| match name.split_once('.') {
        Some((whole, zeros))
            if whole.parse::<i64>().is_ok() && zeros.bytes().all(|byte| byte == b'0') =>
        {
            whole.to_owned()
        }
        _ => name.to_lowercase(),
    };
    let exact: HashMap<&String, usize> = other.iter().zip(0..).collect();
    let mut alike = HashMap::new();
    for (position, name) in other.iter().enumerate() {
        alike
            .entry(loose(name))
            .and_modify(|only| *only = None)
            .or_insert(Some(position));
    }
    own.iter()
        .map(|name| {
            exact
                .get(name)
                .copied()
                .or_else(|| *alike.get(&loose(name))?)
        })
        .collect()
}
