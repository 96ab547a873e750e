//! From config files to the Rust types that load them.
//!
//! `samples` loads the configs, `shape` works out the types, `check` tries them on the configs, and `source` writes the code.

mod check;
mod literal;
mod names;
mod private;
mod samples;
mod shape;
mod source;
mod tuple;
mod variants;

use hyperconf::run::report::{printable, shell_word};
use hyperconf::{Error, Result};

pub use self::names::type_name;
use self::samples::Sample;
pub use self::samples::Samples;
use self::shape::Types;
use crate::output;

const MOST_WARNINGS: usize = 10;

/// The types of the samples, with the root called `name`.
pub fn source(name: &str, mut samples: Samples) -> Result<String> {
    for Sample { config, .. } in &samples.learned {
        if config
            .entries()
            .is_none_or(|mut entries| entries.any(|(key, _)| key.is_empty()))
        {
            let message = format!(
                "the config at {} is not a map of named settings",
                config.origin()
            );
            return Err(Error::custom(message));
        }
    }
    let mut types = Types::of(name, &samples);
    // To learn from a line that has no tag would make a struct of the enum.
    let teaches = |sample: &mut Sample| {
        types
            .check(&sample.config)
            .is_err_and(|misfit| misfit.reason != check::NO_TAG)
    };
    let more = Vec::from_iter(samples.spare.extract_if(.., teaches));
    if !more.is_empty() {
        samples.learned.extend(more);
        types = Types::of(name, &samples);
    }
    warn_of_misfits(&types, &samples);
    Ok(types.source())
}

fn warn_of_misfits(types: &Types, samples: &Samples) {
    let all = samples.learned.iter().chain(&samples.spare);
    let misfits = Vec::from_iter(
        all.filter_map(|sample| Some((&sample.arguments, types.check(&sample.config).err()?))),
    );
    for (arguments, misfit) in misfits.iter().take(MOST_WARNINGS) {
        let line = Vec::from_iter(arguments.iter().map(|word| shell_word(word.as_ref()))).join(" ");
        output::report(
            &printable(&format!(
                "warning: the types will not load `{line}`: `{}` {}",
                misfit.key, misfit.reason
            )),
            "\n",
        );
    }
    if let Some(more) = misfits
        .len()
        .checked_sub(MOST_WARNINGS)
        .filter(|&more| more > 0)
    {
        output::report(
            &format_args!("warning: nor will they load {more} more of the lines that were tried"),
            "\n",
        );
    }
}
