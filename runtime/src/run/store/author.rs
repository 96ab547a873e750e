//! The program that a run belongs to.

use std::path::Path;

use hyperconf_core::{Problem, ProblemExt, Value};

pub(crate) const KEY: &str = "program";

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Author {
    /// The name that its command line has, and that of its executable if that is another.
    names: Vec<String>,
    /// The package that derives its config.
    package: Option<String>,
}

impl Author {
    /// This program.
    pub fn new(name: Option<&str>, package: Option<&str>) -> Self {
        let executable = std::env::args_os().next().unwrap_or_default();
        let executable = Path::new(&executable)
            .file_stem()
            .unwrap_or_default()
            .display();
        let mut names = Vec::from_iter(name.map(str::to_owned));
        names.push(executable.to_string());
        names.dedup();
        Self {
            names,
            package: package.map(str::to_owned),
        }
    }

    /// `None` for a record of version 1, which names no program.
    pub fn of_record(record: &Value) -> Option<Self> {
        let names = record[KEY]["names"].extract::<Vec<String>>().ok();
        Some(Self {
            names: names.filter(|names| !names.is_empty())?,
            package: record[KEY]["package"].as_str().map(str::to_owned),
        })
    }

    pub fn entry(&self) -> (&'static str, Value) {
        let entries = [
            ("names", Value::from(self.names.clone())),
            ("package", self.package.clone().into()),
        ];
        (KEY, Value::from_iter(entries))
    }

    pub fn is(&self, other: &Self) -> bool {
        let packages = self.package.as_ref().zip(other.package.as_ref());
        self.names.iter().any(|name| other.names.contains(name))
            && packages.is_none_or(|(a, b)| a == b)
    }

    /// Its name, with its package if that is needed to tell it from one of the `others`.
    pub fn name_among<'a>(&self, mut others: impl Iterator<Item = &'a Self>) -> String {
        match &self.package {
            Some(package)
                if others.any(|other| other.names[0] == self.names[0] && !other.is(self)) =>
            {
                format!("{} of {package}", self.names[0])
            }
            _ => self.names[0].clone(),
        }
    }

    /// Refuses to go on in `dir` if another program wrote that.
    pub fn check(&self, writer: Option<&Self>, dir: &Path) -> Result<(), Problem> {
        let Some(writer) = writer.filter(|writer| !writer.is(self)) else {
            return Ok(());
        };
        let [theirs, ours] =
            [writer, self].map(|author| author.name_among([writer, self].into_iter()));
        let message = format!(
            "`{}` was written by the program `{theirs}`, and this is `{ours}`",
            dir.display()
        );
        Err(Problem::invalid(message)
            .with_help("if it is the same program under a new name, add `--accept program`"))
    }
}
