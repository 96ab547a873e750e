//! OmegaConf's resolvers that work on values: `oc.decode`, `oc.create`, `oc.dict.*` and `oc.deprecated`.

use super::{Failure, Site};
use crate::merge::Merger;
use crate::{
    Format, FormatExt, Medium, Node, Origin, OriginExt, Problem, ProblemExt, ProblemKind, Reader,
    Value, ValueExt,
};

const DEPRECATION: &str = "'$OLD_KEY' is deprecated. Change your code and config to use '$NEW_KEY'";

/// OmegaConf reads fewer words as values than YAML does, and `inf` and `nan` too.
fn retype(value: &mut Value) {
    if let Node::Plain(word) = &value.node {
        let lower = word.to_lowercase();
        let is_number =
            !lower.contains(['x', 'o', 'b']) && !lower.contains(".inf") && !lower.contains(".nan");
        value.node = match lower.trim_start_matches(['+', '-']) {
            "inf" | "nan" => Node::Float(lower.parse().unwrap_or(f64::NAN)),
            _ if matches!(&*lower, "true" | "false") => Node::Bool(lower == "true"),
            _ if lower == "null" => Node::Null,
            _ if value.as_f64().is_some() && is_number => return,
            _ => Node::Text(word.clone()),
        };
    }
    value.each_child(&mut retype);
}

impl Merger<'_> {
    pub(super) fn decode(&mut self, text: &Value, site: &Site<'_>) -> Result<Value, Failure> {
        let Some(text) = text.spelling().filter(|_| !text.is_null()) else {
            return Ok(text.clone());
        };
        // The text can call `oc.decode` again.
        self.go_deeper((0, 0))?;
        self.references().depth += 1;
        let value = self.argument(text.trim(), site);
        self.references().depth -= 1;
        let mut value = value?;
        // A reference gives a value that has its type already.
        if !text.contains("${") {
            retype(&mut value);
        }
        Ok(value)
    }

    pub(super) fn create(&self, value: &Value, site: &Site<'_>) -> Result<Value, Problem> {
        let Some(text) = value.as_str() else {
            return Ok(value.clone());
        };
        let source = Origin::whole(Medium::text("oc.create"), text.to_owned());
        let read = Format::Yaml.read(&source, &mut Reader::new(&self.context.limits, false));
        read.map_err(|problem| {
            site.problem("gives `oc.create` text that is not YAML")
                .maybe_help((!site.is_secret).then(|| problem.message()))
        })
    }

    /// The keys of the map at `key`, or else its values.
    pub(super) fn listed(
        &mut self,
        key: &str,
        wants_keys: bool,
        site: &Site<'_>,
    ) -> Result<Value, Failure> {
        let map = self.required(key, site)?;
        let Some(entries) = map.revealed().as_map() else {
            return Err(Some(site.problem(format!("needs `{key}` to be a map"))));
        };
        let mut items = Vec::new();
        for (key, value) in entries {
            items.push(if wants_keys {
                key.to_value()
            } else {
                value.clone()
            });
        }
        let list = Value::from(items);
        Ok(if map.is_secret() {
            list.into_secret()
        } else {
            list
        })
    }

    /// The value at `key`, with a warning.
    pub(super) fn deprecated(
        &mut self,
        key: &str,
        message: Option<&Value>,
        site: &Site<'_>,
    ) -> Result<Value, Failure> {
        let message = message.and_then(Value::as_str).unwrap_or(DEPRECATION);
        let message = message
            .replace("$OLD_KEY", &site.path.to_string())
            .replace("$NEW_KEY", key.trim_start_matches('.'));
        self.context.warn(
            Problem::new(ProblemKind::Deprecated, message)
                .for_key(site.path.clone())
                .at(site.origin),
        );
        self.required(key, site)
    }
}
