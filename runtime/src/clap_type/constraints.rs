//! What clap demands of a command line, checked on the config, where files have given values too.

use clap::{Arg, ArgAction, Command};
use hyperconf_core::{KeyPath, OriginExt, Problem, ProblemExt, ProblemKind, Value, ValueExt};

/// An argument, and its place in the config.
pub(super) struct Constrained {
    /// How many subcommands deep it is.
    depth: usize,
    argument: Arg,
    /// The ids of the arguments that cannot go with it.
    conflicts: Vec<clap::Id>,
    is_waivable: bool,
    pub path: KeyPath,
    default: Value,
}

impl Constrained {
    pub fn new(
        command: &Command,
        depth: usize,
        argument: &Arg,
        path: KeyPath,
        is_waivable: bool,
        default: Value,
    ) -> Self {
        let (id, mut conflicts) = (argument.get_id(), Vec::new());
        // For a global argument, clap cannot list a conflict with a group.
        if !argument.is_global_set() {
            conflicts.extend(
                command
                    .get_arg_conflicts_with(argument)
                    .iter()
                    .map(|other| other.get_id().clone()),
            );
        }
        for group in command.get_groups().filter(|&group| {
            !group.clone().is_multiple() && group.get_args().any(|member| member == id)
        }) {
            conflicts.extend(
                group
                    .get_args()
                    .filter(|&other| other.as_str() > id.as_str())
                    .cloned(),
            );
        }
        Self {
            depth,
            argument: argument.clone(),
            conflicts,
            is_waivable,
            path,
            default,
        }
    }

    pub fn is_global(&self, id: &str) -> bool {
        self.argument.is_global_set() && self.argument.get_id() == id
    }

    /// Its value in the `merged` layers, if one of them has given it another than its default.
    fn value<'a>(&self, merged: &'a Value) -> Option<&'a Value> {
        let (value, is_there) = merged.nearest(&self.path.0);
        let is_set = !value.origin.is_default()
            && !value.revealed().is_null()
            && !value.means_the_same(&self.default);
        (is_there && is_set).then_some(value)
    }

    /// Whether clap's text for something that is missing, such as `<--a|--b <B>>`, names it.
    fn is_named_in(&self, missing: &str) -> bool {
        let argument = &self.argument;
        let name = match (
            argument.get_long(),
            argument.get_short(),
            argument.get_value_names(),
        ) {
            (Some(long), ..) => format!("--{long}"),
            (_, Some(short), _) => format!("-{short}"),
            (.., Some([name, ..])) => name.to_string(),
            _ => argument.get_id().to_string(),
        };
        // In `--input <DATA>`, the second word names no positional argument.
        let mut choices = missing.split('|').filter_map(|choice| {
            choice
                .trim_start_matches(['<', '['])
                .split(['>', ']', ' ', '=', '['])
                .next()
        });
        choices.any(|choice| choice.trim_end_matches('.') == name)
    }

    /// The problem with a list that has not as many items as the argument takes values.
    fn miscounted(&self, merged: &Value) -> Option<Problem> {
        let (value, range) = (self.value(merged)?, self.argument.get_num_args()?);
        let (count, least, most) = (
            value.as_list()?.len(),
            range.min_values(),
            range.max_values(),
        );
        let fits = match self.argument.get_action() {
            ArgAction::Append => {
                count >= least && (least < most || count.is_multiple_of(least.max(1)))
            }
            _ => (least..=most).contains(&count),
        };
        let predicate = format!("has {count} items, and its flag takes {range}");
        let problem = Problem::about(ProblemKind::InvalidValue, self.path.clone(), predicate)
            .at(&value.origin);
        (!fits && count > 0 && self.argument.get_value_delimiter().is_none()).then_some(problem)
    }
}

/// `missing` are clap's texts for what the command line lacks.
pub(super) fn problems(
    arguments: &[Constrained],
    missing: &[String],
    merged: &Value,
) -> Vec<Problem> {
    let mut problems = Vec::from_iter(
        arguments
            .iter()
            .filter_map(|argument| argument.miscounted(merged)),
    );
    for text in missing {
        let named = Vec::from_iter(
            arguments
                .iter()
                .filter(|argument| argument.is_named_in(text)),
        );
        if let Some(first) = named.first().filter(|_| {
            named
                .iter()
                .all(|argument| !argument.is_waivable && argument.value(merged).is_none())
        }) {
            let problem = Problem::about(
                ProblemKind::Missing,
                first.path.clone(),
                "is required, but missing",
            );
            problems.push(problem.with_help(format!("give `{text}`, or set it in a file")));
        }
    }
    for first in arguments {
        let conflicts = |second: &&Constrained| {
            second.depth == first.depth && first.conflicts.contains(second.argument.get_id())
        };
        for second in arguments.iter().filter(conflicts) {
            // A default may depend on other flags, so two stored values need not have been given.
            if let Some((own, other)) = first
                .value(merged)
                .zip(second.value(merged))
                .filter(|(own, other)| !own.origin.is_stored() || !other.origin.is_stored())
            {
                let problem = Problem::about(
                    ProblemKind::BrokenRule,
                    first.path.clone(),
                    format!("cannot go with `{}`", second.path),
                );
                problems.push(
                    problem
                        .at(&own.origin)
                        .note_at(format!("`{}` is set", second.path), &other.origin),
                );
            }
        }
    }
    problems
}
