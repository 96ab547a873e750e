//! The configs that the types must load: each file, and each option of its config groups.

use std::collections::HashSet;

use hyperconf::{Error, Loader, ProblemKind, Result, Value};

use super::private::Private;
use crate::output;

pub struct Samples {
    pub configs: Vec<Value>,
    /// The dotted keys that config groups fill.
    pub groups: HashSet<String>,
    pub private: Private,
    /// Whether the references have been resolved, as far as they can be.
    pub is_resolved: bool,
}

impl Samples {
    /// Each loader comes with whether it reads a pipe.
    pub fn load(
        loaders: impl Iterator<Item = (Loader<Value>, bool)>,
        is_resolved: bool,
    ) -> Result<Self> {
        let mut samples = Self {
            configs: Vec::new(),
            groups: HashSet::new(),
            private: Private::default(),
            is_resolved,
        };
        let (mut warnings, mut shown) = (Vec::new(), HashSet::new());
        for (loader, is_pipe) in loaders {
            for (position, arguments) in loader.group_choices().into_iter().enumerate() {
                samples
                    .groups
                    .extend(arguments.iter().filter_map(|it| place_of(it)));
                let loader = loader.clone().partial().args(&arguments);
                match loader.clone().load() {
                    Ok(config) => {
                        // A `???` needs no warning, since it becomes a `Deferred`.
                        let news = config
                            .warnings()
                            .iter()
                            .filter(|it| it.kind() != ProblemKind::Missing);
                        warnings.extend(
                            news.filter(|it| shown.insert(it.message().to_owned()))
                                .cloned(),
                        );
                        samples.private.add(&config, (!is_pipe).then_some(loader));
                        samples.configs.push(config.into_inner());
                    }
                    Err(error) if position == 0 => return Err(error),
                    Err(error) => {
                        let reason = error.problems().first().map_or("", |it| it.message());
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
        }
        output::warn(&warnings);
        match samples.configs.is_empty() {
            true => Err(Error::custom("`infer` needs a file")),
            false => Ok(samples),
        }
    }
}

/// Where the option in an argument such as `+server/db@backup=mysql` goes, unless its file says otherwise.
fn place_of(argument: &str) -> Option<String> {
    let key = argument.trim_start_matches('+').split_once('=')?.0;
    Some(
        key.split_once('@')
            .map_or(key, |(_, package)| package)
            .replace('/', "."),
    )
}
