//! The flags that a program has only under `start`.

use std::path::PathBuf;

use hyperconf_core::{Error, Problem, Result, Schema};

use super::words::{self, Flag, Numbered, Word};

#[rustfmt::skip]
pub(super) const FLAGS: [Flag; 2] = [
    Flag("--run-name NAME", "Name the run's folder."),
    Flag("--resume DIR", "Go on with this run and its own config. Files and overrides change it."),
];

const ACCEPT: Flag = Flag(
    "--accept program",
    "Resume what this program wrote under another name.",
);

/// Takes `--accept program` out. With any other value, `--accept` is left to be a key.
pub(super) fn take_accept(
    arguments: Numbered,
    schema: &'static Schema,
    is_given: &mut bool,
) -> Numbered {
    let (mut others, mut rest) = (Vec::new(), arguments.into_iter().peekable());
    while let Some(word) = rest.next().map(Word::new) {
        let is_flag = word.name == "--run-accept"
            || (ACCEPT.is(&word.name) && !words::is_declared("accept", schema));
        let has_value = is_flag
            && match &word.attached {
                Some(value) => value == ACCEPT.parts().1,
                None => rest
                    .next_if(|(_, value)| value == ACCEPT.parts().1)
                    .is_some(),
            };
        *is_given |= has_value;
        others.extend((!has_value).then_some((word.number, word.whole)));
    }
    others
}

/// Each flag as it can be written for this config, which may have a key of its name.
pub(super) fn listed(schema: &'static Schema) -> Vec<Flag> {
    let others = [
        ("run_name", "--run-run-name NAME"),
        ("resume", "--run-resume DIR"),
        ("accept", "--run-accept program"),
    ];
    let usable = |(flag, (key, other)): (Flag, _)| match words::is_declared(key, schema) {
        true => Flag(other, flag.1),
        false => flag,
    };
    FLAGS
        .into_iter()
        .chain([ACCEPT])
        .zip(others)
        .map(usable)
        .collect()
}

#[derive(Default)]
pub(super) struct RunFlags {
    /// Whether the program has them.
    pub is_offered: bool,
    pub name: Option<String>,
    pub resume: Option<PathBuf>,
}

impl RunFlags {
    /// Reads them, and returns the other arguments. Each can also be written with `--run-` in place of `--`.
    pub fn take(&mut self, arguments: Numbered, schema: &'static Schema) -> Result<Numbered> {
        self.is_offered = true;
        if words::asks_for_help(&arguments) {
            return Ok(arguments);
        }
        let (mut others, mut problems) = (Vec::new(), Vec::new());
        let mut rest = arguments.into_iter().peekable();
        while let Some(mut word) = rest.next().map(Word::new) {
            let name = word.name.replace('_', "-");
            let Some(flag) = FLAGS
                .iter()
                .find(|it| it.is(&name) || it.is(&name.replacen("--run-", "--", 1)))
            else {
                others.push((word.number, word.whole));
                continue;
            };
            let ((long, kind), origin) = (flag.parts(), word.origin(&word.name));
            let refusal = |message: &str| Problem::syntax(format!("`{name}` {message}"), &origin);
            let key = name[2..].replace('-', "_");
            let value = word.value(&mut rest, words::is_no_long_flag);
            let is_repeated = match (long, value) {
                _ if words::is_declared(&key, schema) => {
                    let help = format!(
                        "write `{key}=...` for the key, or `--run-{}` for the flag",
                        &long[2..]
                    );
                    problems.push(
                        refusal("could be a key of the config or a flag of the run")
                            .with_help(help),
                    );
                    continue;
                }
                (_, None) => {
                    problems.push(refusal(&format!("needs a {kind}")));
                    continue;
                }
                ("--resume", Some(dir)) => self.resume.replace(dir.into()).is_some(),
                (_, Some(name)) => self.name.replace(name.display().to_string()).is_some(),
            };
            if is_repeated {
                problems.push(refusal("is given twice"));
            } else if self.name.is_some() && self.resume.is_some() {
                problems.push(
                    Problem::syntax("`--resume` cannot go with `--run-name`", &origin)
                        .with_help("to rename a run, move its folder"),
                );
            }
        }
        Error::check(problems).map(|()| others)
    }

    #[cfg(feature = "sweep")]
    pub fn is_empty(&self) -> bool {
        self.name.is_none() && self.resume.is_none()
    }
}
