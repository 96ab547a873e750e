//! What a search keeps in order to load a new point later, in another process.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use hyperconf_core::{Error, Format, Problem, Result, Schema, Value};

use crate::Config;
use crate::files::Storage;
use crate::run::arguments;
use crate::run::records::{self, Record};
use crate::sweep::axis::AxisValues;
use crate::sweep::grid::Grid;
use crate::sweep::settings::{Pruning, SweepSettings};

const RECORD: &str = "search.json";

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
    /// The keys of the secrets that come from no file. A new point takes them from point 0.
    pub secrets: Vec<String>,
    /// The text of each config file, so that an edit changes no later point.
    pub files: Vec<(PathBuf, String)>,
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
            // `--lr a,b` becomes one argument, which is left out where the axis has no effect.
            if arguments[axis.argument].1.is_empty() && axis.argument > 0 {
                arguments[axis.argument].1 =
                    std::mem::take(&mut arguments[axis.argument - 1].1) + "=";
            }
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
            secrets: Vec::new(),
            files: Vec::new(),
        })
    }

    /// Takes the secrets out, and copies the files that `storage` has read. `config` is point 0, encoded.
    pub fn prepare_to_save(&mut self, storage: &Storage, schema: &'static Schema, config: &Value) {
        self.flags = arguments::masked(&self.flags, schema, config);
        let texts = Vec::from_iter(self.arguments.iter().map(|it| it.1.clone()));
        for (position, masked) in arguments::masked(&texts, schema, &Value::default())
            .iter()
            .enumerate()
        {
            if *masked != texts[position] {
                // In `--token VALUE`, the flag goes with its value.
                let first = position - usize::from(!masked.contains(['=', ':']) && position > 0);
                self.arguments[first..=position]
                    .iter_mut()
                    .for_each(|it| it.1.clear());
            }
        }
        // A file that may hold a secret is read again instead.
        let secrets = [
            arguments::secret_texts(config),
            schema
                .secret_keys()
                .iter()
                .map(ToString::to_string)
                .collect(),
        ]
        .concat();
        for (path, _) in storage.uses() {
            if path.is_file()
                && self.files.iter().all(|it| it.0 != path)
                && let Ok((source, _)) = storage.open(&path, Some(Format::Yaml))
                && !secrets.iter().any(|it| source.text().contains(it))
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
        match !saved.axes.is_empty()
            && saved
                .axes
                .iter()
                .all(|it| it.argument < saved.arguments.len())
        {
            true => Ok(saved),
            false => Err(record.lacks("axes").into()),
        }
    }
}
