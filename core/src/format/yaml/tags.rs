//! What YAML's tags do to a value.

use crate::value::number;
use crate::{Node, Problem, ProblemExt, Value, ValueExt, View};

/// Applies a standard tag, keeps a custom one, and refuses the rest.
pub(super) fn apply(tag: &str, mut value: Value) -> Result<Value, Problem> {
    let standard = match tag.strip_prefix("!!") {
        Some(standard) => standard,
        None if tag == "!" => return Ok(value),
        None => {
            value.tag = Some(Value::spell_tag(tag));
            return Ok(value);
        }
    };
    let node = match (standard, value.spelling()) {
        ("seq" | "python/tuple", _) => value.as_list().map(|_| value.node.clone()),
        ("map", _) => value.as_map().map(|_| value.node.clone()),
        ("str" | "timestamp", text) => text.map(|text| Node::Text(text.into())),
        ("null" | "bool" | "int" | "float", text) => text.and_then(|text| scalar(standard, text)),
        _ => {
            let message = format!("the tag `{tag}` is not supported");
            let problem = Problem::unsupported(message).at(&value.origin);
            let runs_code = standard.starts_with("python/");
            let help = "a config never runs code; write the resulting value out";
            return Err(problem.maybe_help(runs_code.then_some(help)));
        }
    };
    match node {
        Some(node) => Ok(Value::new(node, value.origin)),
        None => {
            let message = format!("this value does not fit its tag `{tag}`");
            Err(Problem::syntax(message, &value.origin))
        }
    }
}

fn scalar(standard: &str, text: &str) -> Option<Node> {
    match (standard, View::of_plain(text)) {
        ("null", View::Null) => Some(Node::Null),
        ("bool", View::Bool(flag)) => Some(Node::Bool(flag)),
        // The spelling is kept, so that `!!float 5e4` can still be an exact integer.
        ("int", View::Integer(_)) | ("float", View::Float(_)) => Some(Node::Plain(text.into())),
        ("float", _) => number::float(text).ok().map(Node::Float),
        _ => None,
    }
}
