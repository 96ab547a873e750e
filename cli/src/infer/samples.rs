//! The configs that the types must load: each file, or what the command lines of a Hydra tree compose.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

use hyperconf::{Loader, ProblemKind, Result, Value};
use hyperconf_core::{Trail, ValueExt};

use super::private::Private;
use crate::output;

/// Each load composes the whole tree, so a large one has only some of its pairs tried.
const MOST_PAIRS: usize = 600;

pub struct Sample {
    pub arguments: Vec<String>,
    pub config: Value,
}

#[derive(Default)]
pub struct Samples {
    pub learned: Vec<Sample>,
    /// Those that remove one group and choose from another. Such a line may leave an enum with no tag.
    pub spare: Vec<Sample>,
    /// The folders of the config groups, as `server/db`. There are none unless it is a Hydra tree.
    pub groups: BTreeSet<String>,
    /// Where the primary files' own values are.
    pub primaries: HashSet<PathBuf>,
    pub private: Private,
    /// Whether the references have been resolved, as far as they can be.
    pub is_resolved: bool,
}

/// Whether the value is an unresolved `${...}` or `???`, whose type is unknown.
pub fn is_pending(value: &Value) -> bool {
    value
        .as_str()
        .is_some_and(|text| text == "???" || text.contains("${"))
}

/// The group that an argument such as `+server/db@backup=mysql` is about, with its package.
fn key_of(argument: &str) -> &str {
    argument
        .trim_start_matches(['+', '~'])
        .split('=')
        .next()
        .unwrap_or_default()
}

fn pending_keys(config: &Value) -> Vec<String> {
    let mut keys = Vec::new();
    config.walk(&Trail::ROOT, &mut |part, at| {
        keys.extend(is_pending(part).then(|| at.path().to_string()))
    });
    keys
}

impl Samples {
    /// Each loader comes with whether it reads a pipe.
    pub fn load(loaders: Vec<(Loader<Value>, bool)>, is_resolved: bool) -> Result<Self> {
        let mut samples = Self {
            is_resolved,
            ..Self::default()
        };
        let (mut warnings, mut shown) = (Vec::new(), HashSet::new());
        for (loader, is_pipe) in loaders {
            let (choices, loader, mut singles) =
                (loader.group_choices(), loader.partial(), Vec::new());
            let is_tree = choices.len() > 1;
            for arguments in choices {
                let own = loader.clone().args(&arguments);
                match own.clone().load() {
                    Ok(config) => {
                        // A `???` needs no warning, since it becomes a `Deferred`.
                        let news = config
                            .warnings()
                            .iter()
                            .filter(|warning| warning.kind() != ProblemKind::Missing);
                        warnings.extend(
                            news.filter(|warning| shown.insert(warning.message().to_owned()))
                                .cloned(),
                        );
                        if !is_tree {
                            samples.private.add(&config, (!is_pipe).then_some(own));
                        }
                        singles.push(arguments.clone());
                        samples.learned.push(Sample {
                            arguments,
                            config: config.into_inner(),
                        });
                    }
                    Err(error) if singles.is_empty() => return Err(error),
                    Err(error) => {
                        let reason = error
                            .problems()
                            .first()
                            .map_or("", |problem| problem.message());
                        output::report(
                            &format_args!(
                                "warning: `{}` is left out: {reason}",
                                arguments.join(" ").escape_debug()
                            ),
                            "\n\n",
                        );
                    }
                }
            }
            if is_tree {
                samples.combine(&loader, singles);
            }
        }
        output::warn(&warnings);
        Ok(samples)
    }

    pub fn is_tree(&self) -> bool {
        !self.groups.is_empty()
    }

    /// Adds the lines that remove a group, and those that join two lines. The first of the `singles` has only what every line needs.
    fn combine(&mut self, loader: &Loader<Value>, mut singles: Vec<Vec<String>>) {
        let (base, pending) = (
            singles.remove(0),
            HashSet::<String>::from_iter(
                self.learned
                    .iter()
                    .flat_map(|sample| pending_keys(&sample.config)),
            ),
        );
        // A line that breaks a reference is one that `show` refuses too.
        let load = |arguments: Vec<String>| {
            let config = loader.clone().args(&arguments).load().ok()?.into_inner();
            pending_keys(&config)
                .iter()
                .all(|key| pending.contains(key))
                .then_some(Sample { arguments, config })
        };
        let mut removals = BTreeSet::new();
        for arguments in &singles {
            let added = arguments.iter().filter(|argument| !base.contains(argument));
            self.groups.extend(
                arguments
                    .iter()
                    .filter_map(|argument| key_of(argument).split('@').next())
                    .map(str::to_owned),
            );
            for (position, argument) in added
                .enumerate()
                .filter(|(_, argument)| !argument.starts_with('+'))
            {
                let before = arguments
                    .iter()
                    .take(base.len() + position)
                    .filter(|other| key_of(other) != key_of(argument));
                removals.insert(Vec::from_iter(
                    before.cloned().chain([format!("~{}", key_of(argument))]),
                ));
            }
        }
        self.primaries.extend(own_files(loader, &removals));
        let removed = Vec::from_iter(removals.into_iter().filter_map(load));
        singles.extend(removed.iter().map(|sample| sample.arguments.clone()));
        self.learned.extend(removed);

        let mut pairs = Vec::new();
        for (position, first) in singles.iter().enumerate() {
            pairs.extend(
                singles[..position]
                    .iter()
                    .filter_map(|second| joined(&base, first, second)),
            );
        }
        let stride = pairs.len().div_ceil(MOST_PAIRS).max(1);
        for sample in pairs.into_iter().step_by(stride).filter_map(load) {
            match sample
                .arguments
                .iter()
                .any(|argument| argument.starts_with('~'))
            {
                true => self.spare.push(sample),
                false => self.learned.push(sample),
            }
        }
    }
}

/// The files that give values whichever group one of these `lines` removes.
fn own_files(loader: &Loader<Value>, lines: &BTreeSet<Vec<String>>) -> HashSet<PathBuf> {
    let files = |line: &Vec<String>| {
        let mut files = HashSet::new();
        let config = loader.clone().args(line).load().ok()?;
        config.walk(&Trail::ROOT, &mut |part, _| {
            files.extend(part.origin().file().map(ToOwned::to_owned))
        });
        Some(files)
    };
    lines
        .iter()
        .filter_map(files)
        .reduce(|first, second| &first & &second)
        .unwrap_or_default()
}

/// One line with the choices of both, unless they choose from one group.
fn joined(base: &[String], first: &[String], second: &[String]) -> Option<Vec<String>> {
    let mut line = Vec::from_iter(
        first
            .iter()
            .chain(second)
            .filter(|argument| !base.contains(argument))
            .cloned(),
    );
    line.sort();
    line.dedup();
    let keys =
        HashSet::<String>::from_iter(line.iter().map(|argument| key_of(argument).to_owned()));
    let needed = base
        .iter()
        .filter(|argument| !keys.contains(key_of(argument)))
        .cloned();
    (keys.len() == line.len()).then(|| needed.chain(line).collect())
}
