//! What a search keeps in order to load a new point later, in another process.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use hyperconf_core::{Error, Format, Problem, Result};

use super::tpe::Draws;
use crate::Config;
use crate::arguments::Head;
use crate::files::Storage;
use crate::run::arguments::Mask;
use crate::run::records::{self, Record};
use crate::sweep::axis::AxisValues;
use crate::sweep::grid::Grid;
use crate::sweep::secrets::Argument;
use crate::sweep::settings::{Pruning, SweepSettings};

pub(super) const RECORD: &str = "search.json";

#[derive(Config, Clone)]
#[config(crate = crate, no_serde)]
pub(in crate::sweep) struct SavedSearch {
    pub seed: u64,
    pub prune: Option<Pruning>,
    pub prune_after: Option<u64>,
    /// The time for `${now}`, in microseconds.
    pub now: u64,
    /// The flags that choose the layers, such as `-c FILE`.
    pub flags: Vec<String>,
    /// The overrides with their numbers on the command line. That of an axis ends before its value.
    pub arguments: Vec<(usize, String)>,
    pub axes: Vec<SavedAxis>,
    /// The position and the key of each argument that holds a secret. It is empty here, or its options are masked.
    #[config(default)]
    pub withheld: Vec<(usize, String)>,
    /// The keys of the secrets in its configs.
    pub secrets: Vec<String>,
    /// A search of version 1 has none.
    #[config(default)]
    pub witnesses: Vec<Witness>,
    /// The text of each config file, so that an edit changes no later point.
    pub files: Vec<(PathBuf, String)>,
}

/// A config as it loaded when the search started. There is one for every option of every axis.
#[derive(Config, Clone)]
#[config(crate = crate, no_serde)]
pub(in crate::sweep) struct Witness {
    pub draws: Draws,
    /// As it is saved.
    pub config: String,
}

#[derive(Config, Clone)]
#[config(crate = crate, no_serde)]
pub(in crate::sweep) struct SavedAxis {
    pub key: String,
    /// Its position among the arguments.
    pub argument: usize,
    /// Its values if they are listed, since a `glob` could later match others.
    pub options: Vec<String>,
    /// Otherwise the range or the interval.
    pub text: String,
}

impl SavedSearch {
    /// Its arguments still have their secrets.
    pub fn new(
        grid: &Grid,
        settings: &SweepSettings,
        flags: &[OsString],
        now: u64,
    ) -> Result<Self> {
        let text = |word: &OsString| {
            let refusal = || {
                Problem::unsupported(format!(
                    "a search cannot save `{}`, which is not Unicode",
                    word.display()
                ))
            };
            word.to_str().map(str::to_owned).ok_or_else(refusal)
        };
        let mut arguments = Vec::new();
        for (number, argument) in &grid.arguments {
            arguments.push((*number, text(argument)?));
        }
        let mut axes = Vec::new();
        for axis in &grid.axes {
            let (options, text) = match &axis.values {
                AxisValues::Listed(options) if !options.is_empty() => {
                    (options.clone(), String::new())
                }
                AxisValues::Random(_) => (Vec::new(), axis.text.clone()),
                AxisValues::Range(range) if range.count > 0 => (Vec::new(), axis.text.clone()),
                _ => {
                    return Err(Problem::invalid(format!("`{}` has no values", axis.key))
                        .at(&axis.origin)
                        .into());
                }
            };
            axes.push(SavedAxis {
                key: axis.key.clone(),
                argument: axis.argument,
                options,
                text,
            });
        }
        Ok(Self {
            seed: settings.seed,
            prune: settings.prune,
            prune_after: settings.prune_after,
            now,
            flags: flags.iter().map(text).collect::<Result<_, _>>()?,
            arguments,
            axes,
            withheld: Vec::new(),
            secrets: Vec::new(),
            witnesses: Vec::new(),
            files: Vec::new(),
        })
    }

    /// Takes out the arguments that hold a secret, and gives them. `closed` is for the options that no witness has.
    pub fn withhold(&mut self, mask: &Mask, closed: &Mask) -> Vec<Argument> {
        self.flags = mask.arguments(&self.flags);
        let texts = Vec::from_iter(self.arguments.iter().map(|(_, text)| text.clone()));
        let mut withheld = Vec::new();
        for (position, (text, masked)) in texts.iter().zip(mask.assignments(&texts)).enumerate() {
            let Some(head) = Head::parse(text, false) else {
                continue;
            };
            let (start, value) = text.split_at(head.length);
            let values = match self.axes.iter().position(|axis| axis.argument == position) {
                Some(axis) => self.mask_options(axis, start, [mask, closed]),
                None => (masked != *text).then(|| {
                    self.arguments[position].1.clear();
                    vec![value.to_owned()]
                }),
            };
            if let Some(values) = values {
                let (number, key) = (self.arguments[position].0, text[head.key].to_owned());
                self.withheld.push((position, key.clone()));
                withheld.push(Argument {
                    number,
                    key,
                    start: start.to_owned(),
                    values,
                });
            }
        }
        withheld
    }

    /// Gives the options as they were, if one of them holds a secret.
    fn mask_options(
        &mut self,
        axis: usize,
        start: &str,
        [mask, closed]: [&Mask; 2],
    ) -> Option<Vec<String>> {
        let mut masked = Vec::new();
        for (position, option) in self.axes[axis].options.iter().enumerate() {
            let has_loaded = self
                .witnesses
                .iter()
                .any(|witness| witness.draws[axis] == Some(position as f64));
            let text = [format!("{start}{option}")];
            let shown = if has_loaded { mask } else { closed }.assignments(&text);
            // The number keeps the options distinct.
            masked.push(if shown == text {
                option.clone()
            } else {
                format!("{} ({position})", shown.concat().trim_start_matches(start))
            });
        }
        let options = &mut self.axes[axis].options;
        (masked != *options).then(|| std::mem::replace(options, masked))
    }

    /// Copies the files that `storage` has read. One that may hold a secret is read again instead.
    pub fn copy_files(&mut self, storage: &Storage, mask: &Mask) {
        for (path, _) in storage.uses() {
            if path.is_file()
                && self.files.iter().all(|(copied, _)| *copied != path)
                && let Ok((source, _)) = storage.open(&path, Some(Format::Yaml))
                && !mask.may_be_in(source.text())
            {
                self.files.push((path, source.text().to_owned()));
            }
        }
    }

    pub fn write(&self, dir: &Path) -> Result<()> {
        records::write(&dir.join(RECORD), [("search", self.to_value()?)])
    }

    pub fn read(dir: &Path) -> Result<Self> {
        let (path, way_out) = (dir.join(RECORD), "restore it, or start a new search");
        let record = Record::read(&path, way_out)?;
        let record =
            record.ok_or_else(|| Error::from(records::damaged(&path, "it is missing", way_out)))?;
        let saved: Self = record.get("search")?;
        let mut positions = saved
            .axes
            .iter()
            .map(|axis| axis.argument)
            .chain(saved.withheld.iter().map(|(position, _)| *position));
        match !saved.axes.is_empty() && positions.all(|position| position < saved.arguments.len()) {
            true => Ok(saved),
            false => Err(record.lacks("axes").into()),
        }
    }
}
